//! How a command ends.

use std::io;
use std::process::ExitCode;

use brahms::Refusal;
use brahms_explore::verify::Verdict;
use brahms_syntax::{Diagnostic, SourceMap};

use crate::terminal;

pub type Outcome = Result<Exit, Failure>;

/// In rising order of severity, so that the exit of several results is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    Inconclusive,
    /// A property fails, or the model diverges or meets a run-time error.
    Fails,
    BadInput,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Done,
            Verdict::Fails => Self::Fails,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Fails => 1,
            Self::BadInput => 2,
            Self::Inconclusive => 3,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// What stops a command before it has done its work.
#[derive(Debug)]
pub enum Failure {
    Refused(Refusal),
    /// Whoever was reading the output has gone, as `head` does.
    ClosedPipe,
}

/// What a shell reports for a program that a closed pipe has ended. 0 could be taken for a verdict.
const CLOSED_PIPE: u8 = 141;

impl Failure {
    /// Bad input that has no place in a source.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::Refused(refusal) => {
                terminal::diagnose(&refusal.diagnostics, &refusal.sources);
                Exit::BadInput.into()
            }
            Self::ClosedPipe => CLOSED_PIPE.into(),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// For a diagnostic with no labels. One that has them needs a [`Refusal`], with its sources.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(Refusal { diagnostics: vec![diagnostic], sources: SourceMap::default() })
    }
}

/// For an error in writing to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format!("cannot write the output: {error}")),
        }
    }
}
