//! What a survey records of each name.

use std::collections::BTreeSet;

use brahms_model::analysis::{Cast, effects};
use brahms_model::index::{HOLE, Role};
use brahms_model::load::{MemorySources, Settings, Survey, survey};
use brahms_syntax::{SourceMap, TokenKind, tokens_and_comments};

use crate::{EVERYTHING, EVERYTHING_PROPERTIES};

fn surveyed(model: &str, properties: &str) -> (Survey, SourceMap) {
    let mut map = SourceMap::default();
    let properties = map.add("model.props", properties);
    let files = MemorySources::from_iter([("model.b", model)]);
    (survey(&files, "model.b".as_ref(), &Settings::default(), Some(properties), &mut map), map)
}

/// From the line of each mention of a name to the line of its declaration.
fn lines(model: &str, name: &str, role: Role) -> Vec<(usize, usize)> {
    let (survey, map) = surveyed(model, "");
    let mentions = survey.index.mentions.iter().filter(|it| it.role == role && map.snippet(it.span) == name);
    mentions.map(|it| (map.location(it.span).line, map.location(it.declaration).line)).collect()
}

#[test]
fn each_token_that_is_spelt_as_a_declaration_is_indexed_unless_it_is_a_word_of_the_language() {
    let measures =
        "reward toil = sum b in Order: 1 each time (fact (b.number = 1)); query rate: long run (toil);";
    let (survey, map) = surveyed(EVERYTHING, &format!("{EVERYTHING_PROPERTIES}{measures}"));
    assert_eq!(survey.errors, []);
    let mentions = &survey.index.mentions;
    assert!(mentions.iter().all(|it| map.snippet(it.span) == map.snippet(it.declaration)));
    let declared = BTreeSet::from_iter(mentions.iter().map(|it| map.snippet(it.declaration)));
    let mut missed = BTreeSet::new();
    for file in map.files().filter(|&file| !map.path(file).starts_with('<')) {
        for token in tokens_and_comments(map.text(file)).filter(|token| token.kind == TokenKind::Name) {
            let is_indexed =
                mentions.iter().any(|it| (it.span.file, it.span.start) == (file, token.span.start));
            missed.extend(
                Some(token.text(map.text(file))).filter(|word| !is_indexed && declared.contains(word)),
            );
        }
    }
    assert_eq!(Vec::from_iter(missed), ["attribute", "gesture", "location"]);
}

#[test]
fn an_attribute_is_its_nearest_declaration_and_tied_to_those_that_it_hides() {
    let model = "group A { attributes: int n; }
        group B memberof A { attributes: double n; }
        group C { attributes: int n; }
        agent X memberof B { initial_beliefs: (current.n = 1); }
        class Unrelated { attributes: int n; }
        agent Y memberof A, C { initial_beliefs: (X.n = 1); (current.n = 1); }";
    assert_eq!(lines(model, "n", Role::Uses), [(4, 2), (6, 2), (6, 1)]);
    assert_eq!(lines(model, "n", Role::Overrides), [(1, 3), (2, 1)]);
}

#[test]
fn attributes_are_tied_where_one_type_is_passed_as_another() {
    let model = "class A { attributes: int n; }
        class B { attributes: int n; } object Thing instanceof B {}
        agent X { activities: communicate ask(A a) { with: a; about: receive(a.n); }
          workframes: workframe w { do { ask(Thing); } } }";
    assert_eq!(lines(model, "n", Role::Overrides), [(2, 1)]);
}

#[test]
fn overloads_are_apart_and_an_attribute_may_be_named_in_a_string() {
    let model = "agent X memberof SystemGroup { attributes: int n; activities:
        primitive_activity f() {}
        primitive_activity f(int n) { max_duration: n; }
        workframes: workframe w { do { f(1); f();
          retractBelief(current, \"n\"); println(\"n\"); } } }";
    assert_eq!(lines(model, "f", Role::Uses), [(4, 3), (4, 2)]);
    assert_eq!(lines(model, "n", Role::Uses), [(3, 3), (5, 1)]);
}

#[test]
fn the_hole_is_offered_what_could_stand_there() {
    let offers = |frame: &str, formula: &str| {
        let model = format!(
            "group G {{ attributes: int n; activities: move go(Area to) {{ location: to; }} }}
             class Other {{ attributes: int m; }}
             agent X memberof G {{ workframes: workframe w {{ variables: forone(G) g; {frame} }} }}"
        );
        let (survey, _) = surveyed(&model.replace('§', HOLE), &formula.replace('§', HOLE));
        Vec::from_iter(survey.index.offers.into_keys()).join(" ")
    };
    assert_eq!(offers("do { conclude((g.§)); }", ""), "contains gesture location n");
    assert_eq!(offers("do { §(); }", ""), "go");
    assert_eq!(offers("do { go(§); }", ""), "X current false g true unknown");
    assert_eq!(offers("repeat: §; do {}", ""), "false true");
    assert_eq!(offers("do {}", "let a = X does §;"), "go w");
    assert_eq!(offers("do {}", "let a = true; let b = §;"), "X a false finished settled true");
}

#[test]
fn a_damaged_model_is_still_surveyed_and_its_effects_can_be_read() {
    let tokens = Vec::from_iter(tokens_and_comments(EVERYTHING));
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| at % 2 == 0) {
        let (before, after) =
            (&EVERYTHING[..token.span.start as usize], &EVERYTHING[token.span.end as usize..]);
        let other = tokens[at * 7919 % tokens.len()].text(EVERYTHING);
        let text = format!("{before} {} {after}", ["", other, HOLE][at % 3]);
        let (Survey { model, index, .. }, _) = surveyed(&text, EVERYTHING_PROPERTIES);
        Cast::all(&model)
            .iter()
            .flat_map(|cast| cast.frames(&model))
            .for_each(|frame| drop(effects(&model, frame)));
        assert!(!index.mentions.is_empty());
    }
}
