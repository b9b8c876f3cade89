//! Run-time errors.

use brahms_model::ir::ConceptId;
use brahms_syntax::Span;

/// What stops a run: the rule that meets one has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunError(Box<(Option<ConceptId>, Span, String)>);

impl RunError {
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

    /// Whether it is no fault of the model's: the wait for a host was given up.
    pub fn is_interruption(&self) -> bool {
        self.message().ends_with(brahms_model::host::Message::INTERRUPTED)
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
