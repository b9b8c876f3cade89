//! `sample --rare`.

use std::path::{Path, PathBuf};

use brahms::{Loaded, Refusal};
use brahms_model::ir::{Claim, Measure, Property};
use brahms_sim::Plan;
use brahms_sim::rare::{self, Question};
use brahms_syntax::Diagnostic;
use clap::Args;

use super::needs_until;
use crate::outcome::Failure;
use crate::report::rare::Rare;
use crate::report::{Basis, Reported};
use crate::terminal;

const HEADING: &str = "Options for rare events";

#[derive(Args)]
pub struct RareArguments {
    /// Estimate chances that are too small for plain runs to see
    #[arg(long, help_heading = HEADING)]
    #[arg(conflicts_with_all = ["csv", "episodes", "warm_up", "figures", "first_run", "strategy"])]
    pub rare: bool,

    /// A number that must climb for the event to come about, if the formula does not name it
    #[arg(long, value_name = "SLOT", requires = "rare", help_heading = HEADING)]
    rare_towards: Option<String>,

    /// Save a run that shows the event, for `brahms replay`
    #[arg(long, value_name = "FILE", requires = "rare", conflicts_with = "sweep", help_heading = HEADING)]
    trace: Option<PathBuf>,
}

impl RareArguments {
    pub fn trace(&self) -> Option<&Path> {
        self.trace.as_deref()
    }

    /// The questions share the plan's runs equally.
    pub fn estimate(&self, basis: Basis, plan: &Plan) -> Result<(Reported, bool), Failure> {
        let questions = self.questions(basis.loaded)?;
        let runs = plan.runs.end / questions.iter().flatten().count() as u64;
        let each =
            questions.iter().map(|it| it.map(|it| rare::estimate(&Plan { runs: 0..runs, ..*plan }, it)));
        let mut found = each.map(Option::transpose).collect::<Result<Vec<_>, _>>().map_err(needs_until)?;
        for trace in found.iter_mut().flatten().filter_map(|it| it.trace.as_mut()) {
            basis.loaded.sign(trace);
        }
        basis.loaded.audit_hosts(&brahms_explore::limits::Unlimited)?;
        match (self.trace(), found.iter().flatten().find_map(|it| it.trace.as_ref())) {
            (Some(path), Some(trace)) => terminal::save(path, |file| trace.write(file))?,
            (Some(_), None) => terminal::note("No run met the event, so no trace is saved."),
            (None, _) => {}
        }
        let rare = Rare { basis, seed: plan.seed, found: &found, saved_as: self.trace() };
        Ok((rare.report()?, rare.is_complete()))
    }

    /// One for each property that has a chance to estimate.
    fn questions<'a>(&self, loaded: &'a Loaded) -> Result<Vec<Option<Question<'a>>>, Failure> {
        let towards =
            self.rare_towards.as_ref().map(|it| loaded.slot("--rare-towards", it, true)).transpose()?;
        let question = |property: &'a Property| match (&property.claim, property.claim.lone_measure()) {
            (Claim::Formula(formula), _) => Some(Question { property, formula, is_query: false, towards }),
            (_, Some(Measure::Probability(formula))) => {
                Some(Question { property, formula, is_query: true, towards })
            }
            _ => None,
        };
        let questions = Vec::from_iter(loaded.properties.properties.iter().map(question));
        let asked = Vec::from_iter(questions.iter().flatten().map(|it| it.property));
        let error = if let Some(assuming) = asked.iter().find(|it| !it.assumptions.is_empty()) {
            Diagnostic::error("`--rare` cannot estimate a chance under an `assume`")
                .with_label(assuming.span, "")
                .with_hint("ask for the chance of `ASSUMPTION -> FORMULA`")
        } else if asked.is_empty() {
            Diagnostic::error("`--rare` needs a formula or a `probability` query")
        } else if asked.len() > 1 && self.trace.is_some() {
            Diagnostic::error("`--trace` saves the run for one formula or query, and there are several")
                .with_hint("give the one with `-p`")
        } else {
            return Ok(questions);
        };
        Err(Refusal { diagnostics: vec![error], sources: loaded.sources.clone() }.into())
    }
}
