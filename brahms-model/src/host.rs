//! Users' own code, which serves Java activities. `docs/protocol.md` says what each message means.

use std::collections::BTreeMap;
use std::sync::Arc;

use brahms_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::ir::Double;

/// All the hosts of a program, as one.
pub trait Host: Send + Sync {
    /// Each class that is served, and whether it is pure.
    fn classes(&self) -> &BTreeMap<String, bool>;

    /// With `fresh`, the session sees no state that an earlier one left.
    fn open(self: Arc<Self>, fresh: bool) -> Box<dyn Session>;

    /// Whether a call gets the same answer each time, at any time. A search needs that.
    fn is_timeless(&self) -> bool {
        false
    }
}

/// The calls of one run. The lines are those of the protocol.
pub trait Session: Send {
    fn call(&mut self, class: &str, place: Span, line: String);

    fn answer(&mut self, line: String);

    /// A host that fails in any way gives [`Message::Error`].
    fn hear(&mut self) -> Message;
}

/// What a host says during a call. Traces store these.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    Get(StoreName, SlotName),
    /// A subject, an attribute and a key.
    Find(StoreName, Option<String>, Option<String>, Option<Datum>),
    Concept(String),
    Members(String),
    Time,
    Chance(Double),
    Choose(Vec<String>),
    Seed,
    /// With what is wrong with it.
    BadRequest(String),
    /// Each effect ends with its place in the user's code, which is only for an error.
    Bind(String, Datum, #[serde(skip)] Option<String>),
    Set(StoreName, SlotName, Option<Datum>, #[serde(skip)] Option<String>),
    BadEffect(String),
    Done,
    Error(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StoreName {
    Facts,
    Beliefs(String),
}

/// A subject, an attribute and a key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SlotName(pub String, pub String, pub Option<Datum>);

/// A value by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Datum {
    Unknown,
    Boolean(bool),
    Integer(i64),
    Double(Double),
    Text(String),
    Concept(String),
    /// A bare key: a concept if there is one of that name, and else a symbol.
    Word(String),
}

impl Message {
    /// The error of a call that Ctrl-C has cut short.
    pub const INTERRUPTED: &str = "the wait for its host was interrupted";

    pub fn bad_effect(cause: String, place: Option<&str>) -> Self {
        Self::BadEffect(place.into_iter().fold(cause, |cause, place| format!("{cause} ({place})")))
    }

    pub fn ends_call(&self) -> bool {
        matches!(self, Self::Done | Self::Error(_))
    }
}

/// Stands in for the hosts of a recorded run, whose trace has all that they said.
pub struct Absent(BTreeMap<String, bool>);

impl Absent {
    pub fn serving(classes: &[String]) -> Self {
        Self(classes.iter().map(|class| (class.clone(), false)).collect())
    }
}

impl Host for Absent {
    fn classes(&self) -> &BTreeMap<String, bool> {
        &self.0
    }

    fn open(self: Arc<Self>, _: bool) -> Box<dyn Session> {
        Box::new(Self(BTreeMap::new()))
    }
}

impl Session for Absent {
    fn call(&mut self, _: &str, _: Span, _: String) {}

    fn answer(&mut self, _: String) {}

    fn hear(&mut self) -> Message {
        Message::Error("no host is running".to_owned())
    }
}
