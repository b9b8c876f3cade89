//! Run-time errors, and what else may cut a rule short.

use std::sync::atomic::{AtomicBool, Ordering};

use brahms_model::ir::ConceptId;
use brahms_syntax::Span;

/// What stops a run: the rule that meets one has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunError(Box<(Option<ConceptId>, Span, String)>);

const ALARM: &str = "it was stopped from outside";

/// Asked now and then by a rule that is taking long, which is given up if it is raised.
pub trait Alarm: Sync {
    fn is_raised(&self) -> bool;
}

impl Alarm for AtomicBool {
    fn is_raised(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

impl RunError {
    pub(crate) fn alarm(span: Span) -> Self {
        Self::new(span, ALARM)
    }

    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Box::new((None, span, message.into())))
    }

    /// Whose turn it was; nobody's for an error in an atom.
    pub fn performer(&self) -> Option<ConceptId> {
        self.0.0
    }

    pub fn span(&self) -> Span {
        self.0.1
    }

    pub fn message(&self) -> &str {
        &self.0.2
    }

    /// Whether a rule was given up for the system's [`Alarm`].
    pub fn is_alarm(&self) -> bool {
        self.message() == ALARM
    }

    /// Whether it is no fault of the model's: a rule, or the wait for a host, was given up.
    pub fn is_interruption(&self) -> bool {
        self.is_alarm() || self.message().ends_with(brahms_model::host::Message::INTERRUPTED)
    }

    pub(crate) fn in_turn_of(mut self, who: ConceptId) -> Self {
        self.0.0 = Some(who);
        self
    }
}

impl std::fmt::Display for RunError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.message())
    }
}

impl std::error::Error for RunError {}

pub(crate) type Result<T> = std::result::Result<T, RunError>;
