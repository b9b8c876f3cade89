//! Explores a model, and answers each property and query.
//!
//! `parts` divides them among searches, which `campaign` makes in turn: `symbolic` by zones, `explicit` by seconds,
//! each with a `hunt` beside it. A path becomes a `script` by a `rehearsal`, and `replay` shows it.

mod campaign;
mod contrast;
mod explicit;
mod guide;
mod hunt;
mod inquiry;
mod judge;
mod likeness;
mod open_lengths;
mod parts;
mod plan;
pub mod refinement;
mod rehearsal;
mod replay;
mod report;
mod runaway;
mod script;
mod symbolic;
mod timing;
mod untimed;
mod unused;
mod verdicts;
mod witness;
mod wording;

use std::convert::Infallible;

use brahms_model::analysis::Pattern;
use brahms_model::ir::{Claim, Formula, Property};
use brahms_model::program::Program;
use brahms_syntax::{Diagnostic, SourceMap};
pub use contrast::{Contrast, Difference};
pub use plan::{Options, Plan, Reductions, as_formula};
pub use replay::Shown;
pub use report::{Judgement, Place, Problem, ProblemKind, Quantity, Report, Searched, Verdict};
pub use wording::{limit_text, stop_text};

use crate::graph::Graph;
use crate::limits::{Counts, Limit, Limits};
use crate::space::{Coverage, Question, Space, Width};
use crate::subject::{Finding, Stop, Subject};
use crate::{checks, ltl};

#[derive(Clone, Copy)]
pub struct Verification<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan,
    /// For the places in messages.
    pub sources: &'a SourceMap,
    pub search_limits: &'a dyn Limits,
    /// On checking what the search found. They should outlast the search's, so that failures are kept.
    pub check_limits: &'a dyn Limits,
}

/// Why there is no report.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// No run satisfies the assumptions.
    Input(Diagnostic),
    /// The simulator does not bear out a run that the search found. This is a fault in the verifier.
    Internal(String),
}

impl From<Refusal> for Diagnostic {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Input(diagnostic) => diagnostic,
            Refusal::Internal(fault) => {
                Self::error(format!("internal error, so no verdict is given: {fault}"))
            }
        }
    }
}

/// What one search has found.
#[derive(Default)]
struct Outcome {
    /// `None` for a property that it has left in doubt.
    results: Vec<Option<Judgement>>,
    problems: Vec<Problem>,
    coverage: Coverage,
    is_complete: bool,
    /// Where free choices have odds, a loop that they could keep up looks like bad luck.
    may_hide_divergence: bool,
    counts: Counts,
    limit: Option<Limit>,
    widest: Vec<Width>,
}

impl<'a> Verification<'a> {
    pub fn run(self) -> Result<Report, Refusal> {
        campaign::run(self)
    }

    /// By seconds.
    pub fn explore<'q>(
        &self,
        question: Question<'q>,
        decided: &mut dyn FnMut(&Graph) -> bool,
    ) -> Box<dyn Space<'q> + 'q>
    where
        'a: 'q,
    {
        if self.plan.options.unreduced {
            Box::new(crate::unreduced::Unreduced::explore(question, self.search_limits, decided))
        } else {
            crate::search::explore(question, self.search_limits, decided)
        }
    }

    fn subject<'g>(&self, graph: &'g Graph, complete: bool) -> Subject<'g>
    where
        'a: 'g,
    {
        Subject::new(graph, &self.plan.properties, complete, self.check_limits)
    }
}

/// Whether some runs are enough to break a property, or to show it possible.
fn is_broken(subject: &Subject, property: &Property) -> bool {
    match (&property.claim, as_formula(&property.claim)) {
        (_, Some(formula)) => has_breach(subject, property, &property.assumptions, &formula),
        (Claim::DeadlockFree, _) => {
            matches!(checks::deadlock_free(subject, &property.assumptions), Ok(Finding::Fails(_)))
        }
        _ => false,
    }
}

/// Whether a run breaks the formula, and reads no error of the property.
fn has_breach(subject: &Subject, property: &Property, assumptions: &[Formula], formula: &Formula) -> bool {
    let assumptions = match checks::errorless(subject, property) {
        Ok(Finding::Fails(_)) => checks::without_errors(subject, property, assumptions),
        _ => assumptions.to_vec(),
    };
    matches!(ltl::find_breach(subject, &assumptions, formula), Ok(Finding::Fails(_)))
}

/// `none` is the finding that no run satisfies a property's assumptions. If that is so only up to the time `until`,
/// and one may yet, this is false; otherwise it is an error.
fn is_satisfiable(
    property: &Property,
    none: &Result<Finding<Infallible>, Stop>,
    is_errorless: impl FnOnce() -> bool,
) -> Result<bool, Refusal> {
    let all = Formula::And(property.assumptions.clone());
    let up_to_cut = *none == Ok(Finding::HoldsUpToCut);
    if (*none == Ok(Finding::Holds) || up_to_cut && Pattern::are_invariants(&all)) && is_errorless() {
        let refusal = Diagnostic::error(format!("no run satisfies the assumptions of `{}`", property.name))
            .with_label(property.span, "this would hold of nothing")
            .with_hint("check each `assume` above it with `-p`, or with `possible`");
        return Err(Refusal::Input(refusal));
    }
    Ok(!up_to_cut)
}
