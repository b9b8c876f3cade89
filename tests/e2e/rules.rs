//! `docs/semantics.md` and `brahms-semantics` have the same rules, by the same names.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use crate::support::repository;

const FAMILIES: [&str; 7] = ["Sch_", "Set_", "Tf_", "Det_", "Wf_", "Var_", "Pop_"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

fn names_in(text: &str) -> BTreeSet<String> {
    let is_name =
        |word: &&str| FAMILIES.iter().any(|it| word.strip_prefix(it).is_some_and(|rest| !rest.is_empty()));
    words(text).filter(is_name).map(str::to_owned).collect()
}

/// The rules that have a function, whose comment opens with the rule's name.
fn rules_in(source: &str) -> BTreeSet<String> {
    let (mut rules, mut announced) = (BTreeSet::new(), None);
    for line in source.lines().map(str::trim) {
        if let Some((name, _)) = line.strip_prefix("/// `").and_then(|rest| rest.split_once("`: ")) {
            announced = names_in(name).pop_first();
        } else if let Some(function) = line.split_once("fn ").and_then(|(_, rest)| words(rest).next()) {
            match announced.take() {
                Some(rule) => {
                    assert_eq!(function, rule.to_lowercase());
                    rules.insert(rule);
                }
                // Many a function that is no rule sets something.
                None => assert!(
                    !FAMILIES.iter().any(|&it| it != "Set_" && function.starts_with(&it.to_lowercase())),
                    "`{function}` is named as a rule is"
                ),
            }
        }
    }
    rules
}

#[test]
fn the_page_and_the_code_have_the_same_rules() {
    let code = repository().join("brahms-semantics/src");
    let on_the_page = names_in(&read_to_string(repository().join("docs/semantics.md")).unwrap());
    let entries = ["rules", "rules/external"].into_iter().flat_map(|it| code.join(it).read_dir().unwrap());
    let files = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let files = files.chain([code.join("scheduler/literal.rs")]);
    let in_the_code: BTreeSet<_> = files.flat_map(|path| rules_in(&read_to_string(path).unwrap())).collect();
    assert_eq!(on_the_page, in_the_code);

    let reported = names_in(&read_to_string(code.join("event.rs")).unwrap());
    assert!(!reported.is_empty() && reported.is_subset(&on_the_page), "{reported:?}");
}
