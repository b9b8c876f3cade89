//! Loading, from outside: which files are read, what names come to mean, and what is said of faults.

mod files;
mod index;
mod inheritance;
mod limits;
mod lints;
mod messages;
mod names;
mod properties;
mod settings;

use brahms_model::ir::{Activity, ConceptId, Expr, Frame, Key, Model, Slot, Value};
use brahms_model::load::{MemorySources, Settings, load_model, model_from_text};
use brahms_syntax::{Diagnostic, SourceMap};

/// A model that uses every part of the language, with no warning.
const EVERYTHING: &str = include_str!("everything.b");
const EVERYTHING_PROPERTIES: &str = include_str!("everything.props");

fn model(text: &str) -> Model {
    model_from_text(text).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The first file is the entry.
fn load(files: &[(&str, &str)]) -> (Option<Model>, Vec<Diagnostic>) {
    let sources = MemorySources::from_iter(files.iter().copied());
    load_model(&sources, files[0].0.as_ref(), &Settings::default(), &mut SourceMap::default())
}

fn messages(text: &str) -> Vec<String> {
    load(&[("model.b", text)]).1.into_iter().map(|diagnostic| diagnostic.message).collect()
}

fn concept(model: &Model, name: &str) -> ConceptId {
    model.concept_ids().find(|&id| model.concept(id).name == name).unwrap_or_else(|| panic!("no {name}"))
}

fn frames<'a>(model: &'a Model, performer: &str) -> Vec<&'a Frame> {
    let behaviour = model.concept(concept(model, performer)).behaviour;
    behaviour.into_iter().flat_map(|key| model.frames_within(key)).map(|key| &model.frames[key]).collect()
}

fn called<'a>(model: &'a Model, performer: &str) -> Vec<&'a Activity> {
    let calls = frames(model, performer).into_iter().flat_map(Frame::calls);
    calls.map(|call| &model.activities[call.activity]).collect()
}

/// Tests tell activities apart by their durations.
fn durations(model: &Model, performer: &str) -> Vec<i64> {
    let timed = called(model, performer).into_iter().filter(|activity| activity.composite().is_none());
    let seconds = |activity: &Activity| match activity.max_duration {
        Expr::Value(Value::Integer(seconds)) => seconds,
        ref other => panic!("{other:?}"),
    };
    timed.map(seconds).collect()
}

fn show_value(model: &Model, value: Value) -> String {
    match value {
        Value::Unknown => "unknown".into(),
        Value::Boolean(truth) => truth.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Double(number) => format!("{:?}", number.get()),
        Value::Text(text) => format!("{:?}", model.text(text)),
        Value::Concept(concept) => model.concept(concept).name.clone(),
    }
}

/// Each location, fact and belief, sorted.
fn start(model: &Model) -> Vec<String> {
    let name = |id| &model.concept(id).name;
    let show = |slot: Slot, value| {
        let key = Key::value(slot.key).map_or(String::new(), |key| format!("({})", show_value(model, key)));
        format!(
            "{}.{}{key} = {}",
            name(slot.subject),
            model.attribute(slot.attribute).name,
            show_value(model, value)
        )
    };
    let mut lines: Vec<String> = (model
        .start
        .locations
        .iter()
        .map(|&(who, area)| format!("{} in {}", name(who), name(area))))
    .chain(model.start.facts.iter().map(|&(slot, value)| format!("fact {}", show(slot, value))))
    .chain(
        model.start.beliefs.iter().map(|&(who, slot, value)| format!("{}: {}", name(who), show(slot, value))),
    )
    .collect();
    lines.sort();
    lines
}

#[test]
fn the_manuals_model_loads_with_no_warning() {
    let manual = include_str!("../../../docs/language.md");
    let example = manual.split("```brahms").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(messages(example), [""; 0]);
    assert_eq!(called(&model(example), "Ada").len(), 2);
}
