//! A state of the literal scheduler at a free choice, put into words.

use std::collections::BTreeMap;

use brahms_model::ir::{ConceptId, Time, Value};
use brahms_semantics::{FreeChoice, Level, Marks, Position, Progress, Status, System, Window, Workframe};

use super::Choice;
use crate::is_plain_word;

/// The value of an aspect that a situation does not list, such as a belief that is not held.
pub const ABSENT: &str = "(absent)";

/// Every word that a situation adds to the model's own.
pub(super) const OWN_WORDS: &str = "absent the options time round thinking with nothing done yet finishing settled \
    s turn is to come fact created number part of deleted believes left has started current suspended released in \
    impasse at step priority watching which looked looks held by between and true false unknown";

/// Different states have different aspects, and nothing in them depends on how states are stored.
#[derive(Clone, Debug)]
pub struct Situation {
    /// In the order in which the rules offer them, each different.
    pub options: Vec<String>,
    /// Such as `Cook believes Cook.dish`, with their values.
    pub aspects: BTreeMap<String, String>,
}

impl Choice {
    pub fn of_frame(system: &System, choice: &FreeChoice) -> Self {
        let frames = &system.model().frames;
        let mut among: Vec<String> = choice.options.iter().map(|it| frames[it.frame].name.clone()).collect();
        among.sort();
        among.dedup();
        Self::Frame { who: system.name(choice.who).to_owned(), among }
    }
}

impl Situation {
    /// The position is that before the step which asks.
    pub fn at_frame(system: &System, position: &Position, latest_time: Time, choice: &FreeChoice) -> Self {
        Self::new(system, position, latest_time, choice.options.iter().map(|it| system.instance_name(it)))
    }

    pub fn at_turn(system: &System, position: &Position, latest_time: Time, pending: &[ConceptId]) -> Self {
        Self::new(system, position, latest_time, pending.iter().map(|&who| system.name(who).to_owned()))
    }

    pub fn get(&self, aspect: &str) -> &str {
        self.aspects.get(aspect).map_or(ABSENT, String::as_str)
    }

    fn new(
        system: &System,
        position: &Position,
        latest_time: Time,
        options: impl Iterator<Item = String>,
    ) -> Self {
        let mut situation = Self { options: Vec::new(), aspects: BTreeMap::new() };
        // Frames in different composites can share a name.
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for option in options {
            let count = *uses.entry(option.clone()).and_modify(|count| *count += 1).or_insert(1);
            situation.options.push(if count == 1 { option } else { format!("{option} #{count}") });
        }
        situation.set("the options".to_owned(), situation.options.join(", "));
        situation.set("time".to_owned(), system.clock().min(latest_time));
        let (round, pending) = match position {
            Position::Think { pending, fired: false, .. } => {
                ("thinking, with nothing done yet", &pending[..])
            }
            Position::Think { pending, .. } => ("thinking", &pending[..]),
            Position::Finish { pending, .. } => ("finishing", &pending[..]),
            Position::Settled => ("settled", &[][..]),
        };
        situation.set("the round".to_owned(), round);
        for &who in pending {
            situation.set(format!("{}'s turn is to come", system.name(who)), true);
        }
        for (slot, value) in system.facts() {
            situation.set(format!("fact {}", system.slot_text(slot)), value_text(system, value));
        }
        for who in system.concepts() {
            let (name, performer) = (system.name(who), system.performer(who));
            if let Some(created) = system.created(who) {
                let types: Vec<&str> = created.ancestors.iter().map(|&it| system.name(it)).collect();
                let whole =
                    created.part_of.map(|it| format!(", part of {}", system.name(it))).unwrap_or_default();
                let number = who.index() - system.model().concepts.len() + 1;
                situation.set(
                    format!("{name} is created"),
                    format!("number {number}: {}{whole}", types.join(", ")),
                );
            }
            if !system.is_present(who) {
                situation.set(format!("{name} is deleted"), true);
            }
            for (slot, value) in performer.beliefs.iter() {
                situation
                    .set(format!("{name} believes {}", system.slot_text(slot)), value_text(system, value));
            }
            if let Some(left) = system.time_left(who) {
                situation.set(format!("{name}'s time left"), window_text(left));
            }
            situation.describe_level(system, name, &performer.work);
        }
        situation
    }

    fn set(&mut self, aspect: String, value: impl ToString) {
        self.aspects.insert(aspect, value.to_string());
    }

    fn describe_level(&mut self, system: &System, owner: &str, level: &Level) {
        for instance in level.started.iter() {
            self.set(format!("{owner} has started {}", system.instance_name(instance)), true);
        }
        for workframe in level.under_way() {
            let name = format!("{owner}'s {}", system.instance_name(&workframe.instance));
            self.set(name.clone(), workframe_text(system, workframe));
            if let Some(inner) = workframe.progress.as_ref().and_then(|it| it.inner.as_deref()) {
                self.describe_level(system, &name, inner);
            }
        }
    }
}

fn workframe_text(system: &System, workframe: &Workframe) -> String {
    let status = match workframe.status {
        Status::Current => "current",
        Status::Suspended => "suspended",
        Status::Released => "released",
        Status::Impasse => "in impasse",
    };
    let mut parts = vec![format!("{status} at step {}", workframe.step + 1)];
    if system.program().fixed_priority(workframe.instance.frame).is_none() {
        parts.push(format!("priority {}", workframe.priority));
    }
    if workframe.watching {
        parts.push("watching".to_owned());
    }
    if let Some(Progress { activity, arguments, left, marks, watching, inner: _ }) = &workframe.progress {
        let argument = |it: &Option<Value>| it.map_or("?".to_owned(), |value| value_text(system, value));
        let arguments: Vec<String> = arguments.iter().map(argument).collect();
        parts.push(format!("in {}({})", system.model().activities[*activity].name, arguments.join(", ")));
        if *watching {
            parts.push("which is watching".to_owned());
        }
        if *left != Window::default() {
            parts.push(format!("{} s left", window_text(*left)));
        }
        if let Some(marks) = marks {
            let look = if marks.looked { "has looked" } else { "looks" };
            let duration = marks.duration.latest;
            parts.push(format!("{look} at {} of {duration} s", Marks::seconds(duration, marks.next)));
        }
    }
    let held_by = workframe.held_by.iter().flat_map(|detectables| detectables.iter());
    parts.extend(held_by.map(|&it| format!("held by {}", system.model().detectables[it].name)));
    parts.join(", ")
}

/// A text has quotes unless it is a word that could be no other value.
fn value_text(system: &System, value: Value) -> String {
    let text = system.value_text(value);
    let is_word = || is_plain_word(&text) && system.program().concept_named(&text).is_none();
    if matches!(value, Value::Text(_)) && !is_word() { format!("{text:?}") } else { text }
}

fn window_text(Window { earliest, latest }: Window) -> String {
    if earliest == latest { earliest.to_string() } else { format!("between {earliest} and {latest}") }
}
