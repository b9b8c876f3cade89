//! Explores a model once, and answers each property and query.

mod choices;
mod contrast;
mod judge;
mod likeness;
mod plan;
mod replay;
mod report;
mod script;
mod unused;
mod wording;

use brahms_model::analysis::Pattern;
use brahms_model::ir::{Claim, Formula, Order, Properties, Property};
use brahms_model::program::Program;
use brahms_syntax::{Diagnostic, SourceMap};

pub use contrast::{Contrast, Difference};
pub use plan::{Options, Plan};
pub use replay::{Line, LineKind, Shown};
pub use report::{Judgement, Problem, ProblemKind, Quantity, Report, Verdict, Warning};
pub use wording::{formula_text, limit_text, listed, stop_text};

use crate::graph::Graph;
use crate::limits::Limits;
use crate::space::{Detail, Question, Space};
use crate::subject::{Finding, Subject};
use crate::{checks, ltl, quantities};
use judge::Judge;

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

/// A second search, to tell whether only bad luck breaks a property, is made if the first was no larger.
const STATES_WORTH_A_SECOND_SEARCH: u64 = 100_000;

impl<'a> Verification<'a> {
    pub fn run(self) -> Result<Report, Refusal> {
        let Self { program, plan, .. } = self;
        let properties = &plan.properties.properties;
        let space = self.explore(plan.question(program), &mut |graph| self.is_decided(graph));
        let judge = Judge::new(self, &*space, plan.options.order);
        let satisfiable = self.check_assumptions(&judge.subject)?;
        let problems = judge.problems()?;
        let mut results = Vec::new();
        for (index, property) in properties.iter().enumerate() {
            let own_search = plan::needs_own_search(property, plan.options);
            results.push(if own_search { None } else { Some(judge.judge(index, satisfiable[index])?) });
        }
        let (counts, coverage) = (space.counts(), space.coverage());
        let warnings = (coverage.warnings.iter()).map(|(&span, message)| Warning {
            message: message.clone(),
            place: self.sources.location(span).to_string(),
        });
        let [never_started, never_fired] = if space.complete() && !judge.subject.erring {
            unused::unused(program.model(), &coverage).map(Some)
        } else {
            [None, None]
        };
        let mut report = Report {
            format: 1,
            complete: space.complete(),
            states: counts.states,
            settled_states: counts.settled_states,
            transitions: counts.transitions,
            stopped_by: judge.limit(),
            widest: if space.limit().is_some() { space.widest() } else { Vec::new() },
            problems,
            results: Vec::new(),
            never_started,
            never_fired,
            warnings: warnings.collect(),
        };
        self.note_bad_luck(&*space, &mut results);
        drop(judge);
        drop(space);
        self.judge_races(&mut results, &mut report)?;
        report.results = results.into_iter().flatten().collect();
        Ok(report)
    }

    pub fn explore<'q>(
        &self,
        question: Question<'q>,
        decided: &mut dyn FnMut(&Graph) -> bool,
    ) -> Box<dyn Space<'q> + 'q>
    where
        'a: 'q,
    {
        if self.plan.options.unreduced {
            crate::unreduced::explore(question, self.search_limits, decided)
        } else {
            crate::search::explore(question, self.search_limits, decided)
        }
    }

    /// Whether part of the graph is enough to break, or to bear out, every property.
    fn is_decided(&self, graph: &Graph) -> bool {
        let properties = &self.plan.properties;
        let can_be_decided = |claim| {
            plan::as_formula(claim).is_some()
                || matches!(claim, Claim::RaceFree | Claim::Deterministic | Claim::DeadlockFree)
        };
        let here =
            || properties.properties.iter().filter(|it| !plan::needs_own_search(it, self.plan.options));
        if here().next().is_none() || !here().all(|property| can_be_decided(&property.claim)) {
            return false;
        }
        let subject = Subject::new(graph, properties, false, self.search_limits);
        // Unless the exit code is then sure to be 1, the search must go on to look for problems.
        let is_unexpected = |it: &Property| it.expected_to_fail == matches!(it.claim, Claim::Possible(_));
        if !subject.erring && !here().any(is_unexpected) {
            return false;
        }
        here().all(|property| match (&property.claim, plan::as_formula(&property.claim)) {
            _ if matches!(checks::errorless(&subject, property), Ok(Finding::Fails(_)) | Err(_)) => false,
            (Claim::DeadlockFree, _) => {
                matches!(checks::deadlock_free(&subject, &property.assumptions), Ok(Finding::Fails(_)))
            }
            (_, Some(formula)) => {
                matches!(ltl::find_breach(&subject, &property.assumptions, &formula), Ok(Finding::Fails(_)))
            }
            (Claim::RaceFree, _) => matches!(checks::race_free(&subject), Ok(Finding::Fails(_))),
            _ => matches!(checks::deterministic(&subject), Ok(Finding::Fails(_))),
        })
    }

    /// For each property, false if no run has been seen to satisfy its assumptions, but one may after `until`.
    fn check_assumptions(&self, subject: &Subject) -> Result<Vec<bool>, Refusal> {
        let mut known: Vec<(&[Formula], bool)> = vec![(&[], true)];
        let mut satisfiable = Vec::new();
        for property in &self.plan.properties.properties {
            if let Some(&(_, answer)) =
                known.iter().find(|(assumptions, _)| *assumptions == property.assumptions)
            {
                satisfiable.push(answer);
                continue;
            }
            let all = Formula::And(property.assumptions.clone());
            let never_mended = Pattern::split(&all).iter().all(|it| matches!(it, Pattern::Invariant(_)));
            let none = ltl::find_breach(subject, &[], &ltl::not(all));
            if (none == Ok(Finding::Holds) || none == Ok(Finding::HoldsUpToCut) && never_mended)
                && checks::errorless(subject, property) == Ok(Finding::Holds)
            {
                let refusal =
                    Diagnostic::error(format!("no run satisfies the assumptions of `{}`", property.name))
                        .with_label(property.span, "this would hold of nothing")
                        .with_hint("check each `assume` above it with `-p`, or with `possible`");
                return Err(Refusal::Input(refusal));
            }
            known.push((&property.assumptions, none != Ok(Finding::HoldsUpToCut)));
            satisfiable.push(none != Ok(Finding::HoldsUpToCut));
        }
        Ok(satisfiable)
    }

    /// Marks the properties that only runs of probability 0 can break.
    fn note_bad_luck(&self, space: &dyn Space, results: &mut [Option<Judgement>]) {
        let plan = self.plan;
        let mut with_odds = None;
        for (result, property) in results.iter_mut().zip(&plan.properties.properties) {
            let Some(result) = result else { continue };
            let loops = result.trace.as_ref().is_some_and(|trace| trace.loop_from.is_some());
            if !(loops
                && space.complete()
                && property.assumptions.is_empty()
                && quantities::can_fail_by_luck(&property.claim))
            {
                continue;
            }
            let graph = if plan.options.unreduced || plan.detail >= Detail::Odds {
                space.graph()
            } else if space.counts().states <= STATES_WORTH_A_SECOND_SEARCH {
                let question = Question { detail: Detail::Odds, ..plan.question(self.program) };
                // It gives up the first time that it is asked whether to, and so stays small.
                with_odds.get_or_insert_with(|| self.explore(question, &mut |_| true)).graph()
            } else {
                continue;
            };
            result.probability_zero =
                quantities::fails_only_with_probability_zero(graph, &property.claim, self.check_limits);
        }
    }

    /// Fills in the results of `race free` under a declared order.
    fn judge_races(&self, results: &mut [Option<Judgement>], report: &mut Report) -> Result<(), Refusal> {
        if results.iter().all(Option::is_some) {
            return Ok(());
        }
        let no_atoms = Properties::default();
        let question = Question {
            properties: &no_atoms,
            settled_only: &[],
            order: Order::Any,
            detail: Detail::Game,
            every_slot: true,
            ..self.plan.question(self.program)
        };
        let space = self.explore(question, &mut |graph| {
            matches!(
                checks::race_free(&Subject::new(graph, &no_atoms, false, self.search_limits)),
                Ok(Finding::Fails(_))
            )
        });
        let judge = Judge::new(*self, &*space, Order::Any);
        for (index, result) in results.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
            *result = Some(judge.judge(index, true)?);
        }
        report.complete &= space.complete();
        report.stopped_by = report.stopped_by.or(judge.limit());
        if space.limit().is_some() {
            report.widest = space.widest();
        }
        Ok(())
    }
}
