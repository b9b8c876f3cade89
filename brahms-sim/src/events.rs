//! The events of a run, by name, as they appear in JSON.

use std::ops::ControlFlow;

use brahms_model::ir::{ConceptId, Time, Value};
use brahms_semantics::{Binding, Ending, Event, Instance, Interest, Moment, Observer, Phase, System};
use brahms_syntax::SourceMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::wording::divergence_text;

/// One line of `run --json`. `depth` counts the composites around a workframe.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum JsonEvent {
    Start {
        format: u32,
        #[serde(serialize_with = "optional_seed")]
        seed: Option<u64>,
    },
    Workframe {
        time: Time,
        who: String,
        name: String,
        phase: Phase,
        #[serde(skip_serializing_if = "Map::is_empty")]
        bindings: Map<String, Json>,
        #[serde(skip_serializing_if = "is_zero")]
        depth: usize,
    },
    Activity {
        time: Time,
        who: String,
        name: String,
        phase: Phase,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        arguments: Vec<Json>,
        #[serde(skip_serializing_if = "is_zero")]
        depth: usize,
    },
    Thoughtframe {
        time: Time,
        who: String,
        name: String,
        #[serde(skip_serializing_if = "Map::is_empty")]
        bindings: Map<String, Json>,
    },
    Fact {
        time: Time,
        who: String,
        slot: String,
        value: Json,
    },
    Belief {
        time: Time,
        who: String,
        slot: String,
        value: Json,
    },
    /// `who` performs the activity `name`.
    Message {
        time: Time,
        who: String,
        name: String,
        from: String,
        to: String,
        slot: String,
        value: Json,
    },
    /// `action` is `notice`, with the fact that was copied, or the action that the detectable took.
    Detect {
        time: Time,
        who: String,
        name: String,
        action: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        slot: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Json>,
    },
    Create {
        time: Time,
        who: String,
        name: String,
    },
    Delete {
        time: Time,
        who: String,
        name: String,
    },
    Print {
        time: Time,
        who: String,
        text: String,
    },
    Warning {
        time: Time,
        who: String,
        message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<String>,
    },
    /// A host has served the activity `name`, and bound these of its parameters.
    Call {
        time: Time,
        who: String,
        name: String,
        class: String,
        #[serde(skip_serializing_if = "Map::is_empty")]
        bindings: Map<String, Json>,
    },
    /// It comes before the events that the rule caused.
    Rule {
        time: Time,
        who: String,
        name: &'static str,
    },
    End {
        time: Time,
        reason: Reason,
        activities: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Finished,
    Until,
    Diverged,
    Error,
    /// By Ctrl-C, or at the end of a trace.
    Stopped,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Until => "until",
            Self::Diverged => "diverged",
            Self::Error => "error",
            Self::Stopped => "stopped",
        }
    }
}

impl From<&Ending> for Reason {
    fn from(ending: &Ending) -> Self {
        match ending {
            Ending::Finished => Self::Finished,
            Ending::Until => Self::Until,
            Ending::Diverged(_) => Self::Diverged,
            Ending::Error(_) => Self::Error,
            Ending::Stopped => Self::Stopped,
        }
    }
}

impl JsonEvent {
    pub fn start(seed: Option<u64>) -> Self {
        Self::Start { format: 1, seed }
    }

    pub fn end(system: &System, ending: &Ending, sources: Option<&SourceMap>) -> Self {
        let message = match (ending, sources) {
            (Ending::Diverged(divergence), _) => Some(divergence_text(system, divergence)),
            (Ending::Error(error), Some(sources)) => {
                Some(format!("{}: {error}", sources.location(error.span())))
            }
            (Ending::Error(error), None) => Some(error.to_string()),
            _ => None,
        };
        Self::End {
            time: system.clock(),
            reason: ending.into(),
            activities: system.finished_activities(),
            message,
        }
    }

    pub fn new(system: &System, event: &Event, sources: Option<&SourceMap>) -> Self {
        let (time, model) = (system.clock(), system.model());
        let name = |concept: &ConceptId| system.name(*concept).to_owned();
        match event {
            Event::Workframe { who, instance, depth, phase } => Self::Workframe {
                time,
                who: name(who),
                name: model.frames[instance.frame].name.clone(),
                phase: *phase,
                bindings: bindings(system, instance),
                depth: *depth,
            },
            Event::Activity { who, activity, arguments, depth, phase } => Self::Activity {
                time,
                who: name(who),
                name: model.activities[*activity].name.clone(),
                phase: *phase,
                arguments: arguments.iter().map(|&value| json_value(system, value)).collect(),
                depth: *depth,
            },
            Event::Thoughtframe { who, instance } => Self::Thoughtframe {
                time,
                who: name(who),
                name: model.frames[instance.frame].name.clone(),
                bindings: bindings(system, instance),
            },
            Event::Fact { who, slot, value, .. } => Self::Fact {
                time,
                who: name(who),
                slot: system.slot_text(*slot),
                value: json_value(system, *value),
            },
            Event::Belief { who, slot, value, .. } => Self::Belief {
                time,
                who: name(who),
                slot: system.slot_text(*slot),
                value: json_value(system, *value),
            },
            Event::Message { by, from, to, activity, slot, value } => Self::Message {
                time,
                who: name(by),
                name: model.activities[*activity].name.clone(),
                from: name(from),
                to: name(to),
                slot: system.slot_text(*slot),
                value: json_value(system, Some(*value)),
            },
            Event::Notice { who, detectable, slot, value } => Self::Detect {
                time,
                who: name(who),
                name: model.detectables[*detectable].name.clone(),
                action: "notice",
                slot: Some(system.slot_text(*slot)),
                value: Some(json_value(system, Some(*value))),
            },
            Event::Detect { who, detectable } => Self::Detect {
                time,
                who: name(who),
                name: model.detectables[*detectable].name.clone(),
                action: model.detectables[*detectable].action.word(),
                slot: None,
                value: None,
            },
            Event::Created { who, concept } => Self::Create { time, who: name(who), name: name(concept) },
            Event::Deleted { who, concept } => Self::Delete { time, who: name(who), name: name(concept) },
            Event::Served(served) => {
                let activity = &model.activities[served.activity];
                let binding = |&(index, value): &(usize, Value)| {
                    (activity.parameters[index].name.clone(), json_value(system, Some(value)))
                };
                Self::Call {
                    time,
                    who: name(&served.who),
                    name: activity.name.clone(),
                    class: served.class.clone(),
                    bindings: served.bound.iter().map(binding).collect(),
                }
            }
            Event::Print { who, text } => Self::Print { time, who: name(who), text: text.clone() },
            Event::Warning { who, span, message } => Self::Warning {
                time,
                who: name(who),
                message: message.clone(),
                place: sources.map(|sources| sources.location(*span).to_string()),
            },
        }
    }
}

/// Collects the events of a run, between its `start` and its `end`.
#[derive(Default)]
pub struct EventLog<'s> {
    pub events: Vec<JsonEvent>,
    /// Whether to add a `rule` event for each rule.
    pub rules: bool,
    /// Gives warnings their places.
    pub sources: Option<&'s SourceMap>,
}

impl Observer for EventLog<'_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        if let (true, Moment::Rule(who, rule) | Moment::TurnEnded(who, rule)) = (self.rules, moment) {
            let who = system.name(who).to_owned();
            self.events.push(JsonEvent::Rule { time: system.clock(), who, name: rule.name() });
        }
        self.events.extend(events.iter().map(|event| JsonEvent::new(system, event, self.sources)));
        ControlFlow::Continue(())
    }
}

/// No value is `null`, and `unknown` is `{"unknown": true}`.
pub fn json_value(system: &System, value: Option<Value>) -> Json {
    system.value_json(value)
}

/// A seed that JavaScript and jq would round is a string.
pub fn json_seed(seed: u64) -> Json {
    if seed > 1 << f64::MANTISSA_DIGITS { seed.to_string().into() } else { seed.into() }
}

fn optional_seed<S: serde::Serializer>(seed: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    seed.map(json_seed).serialize(serializer)
}

fn bindings(system: &System, instance: &Instance) -> Map<String, Json> {
    let variables = system.model().frames[instance.frame].variables.iter().zip(&instance.bindings);
    let bound = variables.filter_map(|(variable, binding)| {
        let value = match binding {
            Binding::Unbound => return None,
            Binding::One(value) => json_value(system, Some(*value)),
            Binding::All(values) => values.iter().map(|&value| json_value(system, Some(value))).collect(),
        };
        Some((variable.name.clone(), value))
    });
    bound.collect()
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
