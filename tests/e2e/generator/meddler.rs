//! A pure host that reads and writes, at random, the slots that a generated model starts with.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use brahms::explore::pure::Pure;
use brahms::semantics::host::{Datum, Host, Message, Session, SlotName, StoreName};
use brahms::semantics::ir::{Double, Value};
use brahms::semantics::{Program, System};
use brahms::syntax::Span;

use super::Generated;

const CLASS: &str = "test.Meddler";

/// The same model, with two of each three primitive activities served by the meddler.
pub fn hosted(generated: &Generated) -> Generated {
    let mut parts = generated.model.split("primitive_activity");
    let mut model = parts.next().unwrap().to_owned();
    for (part, number) in parts.zip(generated.seed..) {
        model += &match ["start", "end"].get(number as usize % 3) {
            Some(when) => {
                format!("java{}", part.replacen('{', &format!("{{ class: \"{CLASS}\"; when: {when};"), 1))
            }
            None => format!("primitive_activity{part}"),
        };
    }
    Generated { model, ..generated.clone() }
}

/// It leaves a model with no Java activity alone.
pub fn serve(program: &mut Program, seed: u64) {
    if program.model().java_calls().next().is_none() {
        return;
    }
    let (system, model) = (System::new(program), program.model());
    let datum = |value| match value {
        Value::Unknown => Datum::Unknown,
        Value::Boolean(truth) => Datum::Boolean(truth),
        Value::Integer(number) => Datum::Integer(number),
        Value::Double(number) => Datum::Double(number),
        Value::Text(_) => Datum::Text(system.value_text(value)),
        Value::Concept(_) => Datum::Concept(system.value_text(value)),
    };
    let facts = model.start.facts.iter().map(|&(slot, value)| (StoreName::Facts, slot, value));
    let beliefs = (model.start.beliefs.iter())
        .map(|&(who, slot, value)| (StoreName::Beliefs(system.name(who).to_owned()), slot, value));
    let statements = facts.chain(beliefs).map(|(store, slot, value)| {
        let (subject, attribute) =
            (system.name(slot.subject).to_owned(), model.attribute(slot.attribute).name.clone());
        (store, SlotName(subject, attribute, slot.key.value().map(datum)), datum(value))
    });
    let (classes, statements) = ([(CLASS.to_owned(), true)].into(), statements.collect());
    drop(system);
    program.serve(Arc::new(Pure::new(Arc::new(Meddler { classes, statements, seed, heard: 0, said: 0 }))));
}

#[derive(Clone)]
struct Meddler {
    classes: BTreeMap<String, bool>,
    statements: Arc<[(StoreName, SlotName, Datum)]>,
    seed: u64,
    /// A hash of all that it has been told in this call, on which each message depends.
    heard: u64,
    said: u64,
}

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Host for Meddler {
    fn classes(&self) -> &BTreeMap<String, bool> {
        &self.classes
    }

    fn open(self: Arc<Self>, _: bool) -> Box<dyn Session> {
        Box::new((*self).clone())
    }
}

impl Session for Meddler {
    fn call(&mut self, _: &str, _: Span, line: String) {
        (self.heard, self.said) = (hash((self.seed, line)), 0);
    }

    fn answer(&mut self, line: String) {
        self.heard = hash((self.heard, line));
    }

    fn hear(&mut self) -> Message {
        self.said += 1;
        let dice = |what: &str, sides: usize| hash((self.heard, self.said, what)) as usize % sides;
        if self.said > 4 || self.statements.is_empty() {
            return if dice("fails", 200) == 0 {
                Message::Error("meddled".to_owned())
            } else {
                Message::Done
            };
        }
        // Each model has a few slots that are meddled with, so that its states stay few.
        let (store, slot, value) =
            self.statements[hash((self.seed, dice("slot", 3))) as usize % self.statements.len()].clone();
        match (self.said, dice("message", 8)) {
            (..=2, 0) => Message::Chance(Double::new(0.25).unwrap()),
            (..=3, 1) => Message::Choose(vec!["this".to_owned(), "that".to_owned()]),
            (..=3, 2) => Message::Find(store, None, Some(slot.1), None),
            (..=2, _) | (3, ..5) => Message::Get(store, slot),
            (_, choice) => {
                let other = match value {
                    Datum::Boolean(truth) => Datum::Boolean(!truth),
                    Datum::Integer(number) => Datum::Integer(number ^ 1),
                    _ => Datum::Unknown,
                };
                Message::Set(store, slot, Some(if choice % 2 == 0 { value } else { other }), None)
            }
        }
    }
}
