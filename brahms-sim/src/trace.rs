//! A run as a list of choices by name, and its stored form.

use std::{fmt, io};

use brahms_model::host::Message;
use brahms_model::ir::{Order, Time};
use brahms_semantics::{Moment, RunOptions, System};
use serde::{Deserialize, Serialize};

use crate::events::Reason;
use crate::steps::Steps;

/// All that is needed to make a run happen again.
///
/// A performer with no `Turn` in a round goes first, and must have nothing to do. In the last round, which
/// may be cut short, it goes last. So a trace does not depend on which idle turns a scheduler skips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trace {
    pub format: u32,
    /// The fingerprint of the model, with its settings.
    pub model: String,
    /// The initial values that were given beyond the scenario's, so that a replay can give them again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<String>,
    /// The same for the sizes of groups and classes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// The Java classes that hosts served.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub served: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    pub order: Order,
    pub until: Option<Time>,
    pub max_rules: u32,
    pub end: Reason,
    /// The last state of the run.
    pub stop: Point,
    /// If the run goes round for ever: the earlier state to which it has come back at `stop`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loop_from: Option<Point>,
    pub steps: Steps,
}

/// A state of a run. Later states are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub time: Time,
    /// How many rules have fired since the start.
    pub rules: u64,
    pub settled: bool,
}

impl Point {
    /// Follows a run, from the default, for an observer that hears of every rule.
    pub fn advance(&mut self, system: &System, moment: Moment) {
        self.time = system.clock();
        self.rules += u64::from(matches!(moment, Moment::Rule(..)));
        self.settled = matches!(moment, Moment::Settled | Moment::Finished);
    }
}

/// A round, a turn in it, or a choice in that turn.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    /// A think round begins, at this time.
    Think(Time),
    Finish(Time),
    Turn(String),
    /// The instance that won a tie.
    Tie(String),
    /// The instance, with the values that its `forone` variables took.
    Forone(String),
    /// The slot of a conclude, and whether the belief changed.
    Belief(String, bool),
    Fact(String, bool),
    /// A detectable, a slot, and whether it was noticed.
    Notice(String, String, bool),
    /// An activity, and how long it is to take.
    Duration(String, Time),
    /// An activity, and one thing that its host said.
    Host(String, Message),
    /// How the host's `chance` fell.
    Chance(bool),
    /// The option that its `choose` took.
    Choice(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TraceError {
    Malformed { line: usize, column: usize, cause: String },
    OtherFormat(u32),
}

impl Trace {
    pub const LATEST_FORMAT: u32 = 3;

    /// The first that has all its fields, so that as many versions as possible can read it.
    pub fn earliest_format(&self) -> u32 {
        match (&self.members[..], &self.served[..]) {
            ([], []) => 1,
            ([], _) => 2,
            _ => 3,
        }
    }

    pub fn options(&self) -> RunOptions {
        RunOptions { order: self.order, until: self.until, max_rules: self.max_rules }
    }

    /// RON, with a step on each line.
    pub fn to_text(&self) -> String {
        ron::ser::to_string_pretty(self, style().depth_limit(2)).expect("a trace is plain data") + "\n"
    }

    /// The same, with no copy in memory.
    pub fn write(&self, output: &mut dyn io::Write) -> io::Result<()> {
        let written = ron::Options::default().to_io_writer_pretty(&mut *output, self, style().depth_limit(2));
        written.map_err(io::Error::other).and_then(|()| writeln!(output))
    }

    pub fn from_text(text: &str) -> Result<Self, TraceError> {
        #[derive(Deserialize)]
        #[serde(rename = "Trace")]
        struct Version {
            format: u32,
        }
        let read = ron::from_str::<Self>(text);
        // A later format may be malformed by the standards of this one.
        let format =
            read.as_ref().map(|it| it.format).or_else(|_| ron::from_str(text).map(|it: Version| it.format));
        match format {
            Ok(format) if !(1..=Self::LATEST_FORMAT).contains(&format) => {
                Err(TraceError::OtherFormat(format))
            }
            _ => read.map_err(|error| TraceError::Malformed {
                line: error.span.start.line,
                column: error.span.start.col,
                cause: error.code.to_string(),
            }),
        }
    }
}

pub(crate) fn style() -> ron::ser::PrettyConfig {
    ron::ser::PrettyConfig::new().new_line("\n").indentor("  ")
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&ron::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Display for TraceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed { cause, .. } => write!(formatter, "this is not a well-formed trace: {cause}"),
            Self::OtherFormat(format) => write!(
                formatter,
                "this trace is in format {format}, and this version of brahms reads formats 1 to {}",
                Trace::LATEST_FORMAT
            ),
        }
    }
}

impl std::error::Error for TraceError {}
