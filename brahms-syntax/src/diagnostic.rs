//! Errors and warnings, as data.

use serde::Serialize;

use crate::{Location, SourceMap, Span};

/// An error or a warning about something that a user wrote.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The cause, in one line, with the offending name as the user spelt it.
    pub message: String,
    /// The first is the place of the fault; the others are related places. A missing file has none.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// A diagnostic with lines and columns in place of spans, as editors want it.
#[derive(Clone, Debug, Serialize)]
pub struct LocatedDiagnostic<'a> {
    pub severity: Severity,
    pub message: &'a str,
    #[serde(flatten)]
    pub location: Option<Location<'a>>,
    pub labels: Vec<LocatedLabel<'a>>,
    pub hint: Option<&'a str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocatedLabel<'a> {
    #[serde(flatten)]
    pub start: Location<'a>,
    pub end_line: usize,
    /// The column just after the labelled text.
    pub end_column: usize,
    pub message: &'a str,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), hint: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    #[must_use]
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        self.with_optional_hint(Some(hint.into()))
    }

    #[must_use]
    pub fn with_optional_hint(self, hint: Option<String>) -> Self {
        Self { hint: hint.or(self.hint), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The place of the fault.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub fn located<'a>(&'a self, sources: &'a SourceMap) -> LocatedDiagnostic<'a> {
        let locate = |label: &'a Label| {
            let end = sources.location(Span { start: label.span.end, ..label.span });
            let start = sources.location(label.span);
            LocatedLabel { start, end_line: end.line, end_column: end.column, message: &label.message }
        };
        LocatedDiagnostic {
            severity: self.severity,
            message: &self.message,
            location: self.span().map(|span| sources.location(span)),
            labels: self.labels.iter().map(locate).collect(),
            hint: self.hint.as_deref(),
        }
    }
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}
