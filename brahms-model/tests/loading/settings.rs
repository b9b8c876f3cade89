//! `set` and `stubs`.

use brahms_model::ir::{ActivityKind, Expr, Model, Value};
use brahms_model::load::{Assignment, Settings, model_from_text_with};

use crate::{EVERYTHING, called, concept, model, start};

fn with(set: &[&str]) -> Model {
    let set = set.iter().map(|&text| Assignment::new("--set", text)).collect();
    model_from_text_with(EVERYTHING, &Settings { set, ..Settings::default() }).unwrap()
}

#[test]
fn a_setting_replaces_each_initial_value_of_its_slot_and_adds_none() {
    let cases: [(&[&str], &[&str]); 7] = [
        (&["Ada.luck=7.0"], &["Ada: Ada.luck = 7"]),
        (&["Staff.luck=1", "Ben.luck=2"], &["Ada: Ada.luck = 1", "Ben: Ben.luck = 2"]),
        (&["Crate.weight = -4"], &["fact Box.weight = -4.0"]),
        (
            &["Box.state=open", "Ben.tally(a)=\"new\""],
            &["Ben: Ben.tally(\"a\") = \"new\"", "fact Box.state = \"open\""],
        ),
        (&["Staff.location=Yard"], &["Ada in Yard", "Ben in Yard"]),
        (&["Ada owns Box"], &["Ada: Ada.owns(Box) = true"]),
        (&["Box.state=none"], &["fact Box.state = \"none\""]),
    ];
    let plain = with(&[]);
    for (set, expected) in cases {
        let changed = with(set);
        let new: Vec<String> =
            start(&changed).into_iter().filter(|line| !start(&plain).contains(line)).collect();
        assert_eq!(new, expected);
        assert_eq!(start(&changed).len(), start(&plain).len());
        assert_ne!(changed.fingerprint.get(), plain.fingerprint.get());
    }
}

#[test]
fn a_setting_for_a_group_reaches_members_created_later() {
    let model = with(&["Staff.luck=1", "Staff.location=Yard"]);
    let template = &model.templates[model.concept(concept(&model, "Staff")).template.unwrap()];
    assert_eq!(template.location, Some(concept(&model, "Yard")));
    assert!(template.beliefs.iter().any(|(_, value)| *value == Expr::Value(Value::Integer(1))));
}

#[test]
fn a_stub_is_a_primitive_activity() {
    let ring = |model: &Model| {
        called(model, "Ada").into_iter().find(|each| each.name == "ring").unwrap().kind.clone()
    };
    let settings = Settings { stubs: vec!["org.example.Bell".into()], ..Settings::default() };
    let (plain, stubbed) = (model(EVERYTHING), model_from_text_with(EVERYTHING, &settings).unwrap());
    assert!(matches!((ring(&plain), ring(&stubbed)), (ActivityKind::Java { .. }, ActivityKind::Primitive)));
    assert_ne!(plain.fingerprint.get(), stubbed.fingerprint.get());
}
