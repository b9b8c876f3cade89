//! Formulas against a model.

use brahms_model::ir::{Atom, AtomId, Claim, Comparison, Formula, Properties};
use brahms_model::load::{
    Questions, load_properties, load_propositions, properties_from_formulas, properties_from_text,
};
use brahms_syntax::SourceMap;

use crate::{EVERYTHING, EVERYTHING_PROPERTIES, model};

fn atoms(properties: &Properties) -> Vec<&str> {
    properties.atoms.iter().map(|atom| &*atom.text).collect()
}

#[test]
fn each_distinct_atom_is_listed_once_with_its_variables_filled_in() {
    let properties = properties_from_text(&mut model(EVERYTHING), EVERYTHING_PROPERTIES).unwrap();
    let expected = [
        "Ada believes (Ada.busy = true)",
        "fact (Box.state = open)",
        "Ada does carry",
        "time >= 17:00",
        "Ben idle",
        "settled",
        "finished",
        "(exists x in Staff: (exists y in Crate: x believes (x owns y is false)))",
        "(exists y in Crate: fact (y.weight * 2 > 1))",
        "fact (Ada.tally(\"b\"))",
        "an error in (exists y in Crate: fact (y.weight * 2 > 1))",
    ];
    assert_eq!(atoms(&properties), expected);
    let assumptions: Vec<usize> = properties.properties.iter().map(|each| each.assumptions.len()).collect();
    assert_eq!(assumptions, [1, 1, 1, 1, 0, 0, 0, 0]);

    let mut fixed =
        model("group G { relations: public G likes; } agent A memberof G {} agent B memberof G {}");
    let text = "property p: forall x in G: exists y in G: x believes (x likes y) unless y idle;";
    let expected = [
        "A believes (A likes A)",
        "A idle",
        "A believes (A likes B)",
        "B idle",
        "B believes (B likes A)",
        "B believes (B likes B)",
    ];
    assert_eq!(atoms(&properties_from_text(&mut fixed, text).unwrap()), expected);
}

#[test]
fn what_no_property_uses_adds_no_atom() {
    let text = "let late = time > 5; query q: max probability (eventually finished); assume always Ada idle;";
    assert_eq!(atoms(&properties_from_text(&mut model(EVERYTHING), text).unwrap()), ["finished"]);
}

#[test]
fn command_line_formulas_follow_the_file_and_see_its_lets_but_not_its_assumptions() {
    let mut map = SourceMap::default();
    let file = map
        .add("model.props", "let late = time > 17:00; assume true; property first: always /* ! */\n  true;");
    let questions =
        Questions { file: Some(file), formulas: vec!["late".into()], start: 12 * 3600, are_observed: false };
    let properties = load_properties(&mut model(EVERYTHING), &questions, &mut map).0.unwrap();
    let summary: Vec<_> =
        properties.properties.iter().map(|it| (&*it.name, &*it.text, it.assumptions.len())).collect();
    assert_eq!(summary, [("first", "always true", 1), ("p1", "late", 0)]);
    assert_eq!(properties.atoms[0].atom, Atom::Time(Comparison::Greater, 5 * 3600));
}

#[test]
fn quoting_a_string_does_not_make_it_a_symbol_of_the_model() {
    let mut model = model(EVERYTHING);
    assert!(
        properties_from_formulas(&mut model, &["fact (Box.state = \"torn\")", "fact (Ada.gesture = none)"])
            .is_ok()
    );
    for symbol in ["torn", "copy"] {
        assert!(properties_from_formulas(&mut model, &[&format!("fact (Box.state = {symbol})")]).is_err());
    }
}

#[test]
fn an_activity_that_nothing_calls_can_still_be_asked_about() {
    assert!(properties_from_formulas(&mut model(EVERYTHING), &["always not Ada does println"]).is_ok());
}

#[test]
fn with_no_model_names_are_propositions() {
    let questions = Questions { formulas: vec!["p && q && (settled U p)".into()], ..Questions::default() };
    let properties = load_propositions(&questions, &mut SourceMap::default()).0.unwrap();
    let atom = |index| Formula::Atom(AtomId(index));
    let expected = Formula::And(vec![atom(0), atom(1), Formula::Until(atom(2).into(), atom(0).into())]);
    assert!(matches!(&properties.properties[0].claim, Claim::Formula(formula) if *formula == expected));
    assert_eq!(properties.atoms[2].atom, Atom::Proposition("settled".into()));
}
