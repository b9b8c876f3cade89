//! Turns what the checks find in one graph into verdicts, with reasons and runs to show.

use brahms_model::ir::{Atom, Claim, Formula, Properties, Property};
use brahms_sim::listed;

use super::replay::{Claimed, Replayer, Shown};
use super::verdicts::Verdicts;
use super::{
    Contrast, Judgement, Plan, Problem, ProblemKind, Quantity, Refusal, Verdict, Verification, plan,
};
use crate::checks::Fork;
use crate::graph::{End, Graph};
use crate::limits::Limit;
use crate::ltl::{Breach, Counterexample};
use crate::quantities::Query;
use crate::space::Space;
use crate::subject::{Finding, Run, SETTLED, Stop};
use crate::{checks, ltl};

pub(super) struct Judge<'a, 'q> {
    pub verdicts: Verdicts<'a>,
    verification: Verification<'a>,
    space: &'a dyn Space<'q>,
    replayer: Replayer<'a, 'q>,
}

impl<'a, 'q> Judge<'a, 'q> {
    pub fn new(verification: Verification<'a>, space: &'a dyn Space<'q>) -> Self {
        Self::stopped_by(verification, space, None)
    }

    pub fn stopped_by(
        verification: Verification<'a>,
        space: &'a dyn Space<'q>,
        limit: Option<Limit>,
    ) -> Self {
        let verdicts =
            Verdicts::new(verification, verification.subject(space.graph(), space.complete()), limit);
        Self { verdicts, verification, space, replayer: Replayer { verification, space } }
    }

    pub fn problems(&self) -> Result<Vec<Problem>, Refusal> {
        let mut problems = Vec::new();
        let errors = checks::runs_to_errors(&self.verdicts.subject, |node| self.space.error(node).span());
        for run in errors.inspect_err(|&stop| self.verdicts.note(stop)).unwrap_or_default() {
            let trace = self.replayer.show(&run, Claimed::Ending)?;
            let error = trace.error.clone().unwrap_or_else(|| self.space.error(run.path[run.path.len() - 1]));
            let place = self.verification.sources.location(error.span());
            let message = format!("{place}: {error}, at {}", self.verdicts.clock(trace.end_time));
            problems.push(Problem { kind: ProblemKind::Error, message, trace });
        }
        if let Ok(Some(run)) =
            checks::divergence(&self.verdicts.subject).inspect_err(|&stop| self.verdicts.note(stop))
        {
            let trace = self.replayer.show(&run, Claimed::Ending)?;
            let mut message =
                format!("the model diverges at {}: time never passes", self.verdicts.clock(trace.end_time));
            if !trace.in_loop.is_empty() {
                message += &format!(", and these repeat: {}", listed(trace.in_loop.clone(), 12));
            }
            problems.push(Problem { kind: ProblemKind::Divergence, message, trace });
        }
        Ok(problems)
    }

    /// The one run of a graph that has no branch and no loop.
    pub fn whole_run(&self) -> Result<Shown, Refusal> {
        let graph = self.space.graph();
        let path = std::iter::successors(Some(Graph::START), |&node| graph.successors(node).first().copied())
            .collect();
        self.replayer.show(&Run { path, loop_from: None }, Claimed::Ending)
    }

    /// `satisfiable` is false if no run satisfies the property's assumptions up to the time `until`.
    pub fn judge(&self, index: usize, satisfiable: bool) -> Result<Judgement, Refusal> {
        let (plan, subject) = (self.verification.plan, &self.verdicts.subject);
        let property = &plan.properties.properties[index];
        let errorless = match checks::errorless(subject, property) {
            Ok(Finding::Fails((found, broken))) => {
                let assumptions = checks::without_errors(subject, property, &property.assumptions);
                let decided = plan::as_formula(&property.claim)
                    .map(|formula| self.formula(index, &assumptions, formula, satisfiable));
                return match decided.transpose()?.filter(|it| it.trace.is_some()) {
                    Some(result) => Ok(result),
                    None => self.erring(self.verdicts.blank(index), property, &found, &broken),
                };
            }
            other => other,
        };
        let result = match (&property.claim, plan::as_formula(&property.claim), &plan.queries[index]) {
            (_, _, Some(query)) => self.solve(index, query, &property.claim),
            (Claim::TimeFrom { optimum, from, to }, ..) => {
                self.verdicts.timed(index, checks::time_from(subject, *optimum, from, to), from)
            }
            (_, Some(formula), _) => self.formula(index, &property.assumptions, formula, satisfiable)?,
            (Claim::DeadlockFree, ..) => self.deadlock(index, property, satisfiable)?,
            (Claim::RaceFree, ..) => self.fork(index, checks::race_free(subject), true)?,
            _ => self.fork(index, checks::deterministic(subject), false)?,
        };
        // Where a run that is cut has read an error, only a run that is shown can decide.
        if errorless.is_err()
            || (errorless == Ok(Finding::Open) && result.trace.is_none() && result.quantity.is_none())
        {
            return Ok(Judgement { quantity: result.quantity, ..self.verdicts.open(index, errorless.err()) });
        }
        Ok(result)
    }

    fn erring(
        &self,
        mut result: Judgement,
        property: &Property,
        found: &Counterexample,
        broken: &Formula,
    ) -> Result<Judgement, Refusal> {
        let trace = self.replayer.show(&found.run, Claimed::of(found, broken))?;
        result.reason = Some(match &trace.atom_error {
            Some((time, error)) => {
                let place = self.verification.sources.location(error.span());
                format!(
                    "it reads an atom that meets an error: {place}: {error}, at {}",
                    self.verdicts.clock(*time)
                )
            }
            None => "it reads an atom that meets an error".to_owned(),
        });
        result.quantity = property.claim.unit().map(Quantity::unknown);
        Ok(Judgement { verdict: Some(Verdict::Inconclusive), trace: Some(trace), ..result })
    }

    fn deadlock(&self, index: usize, property: &Property, satisfiable: bool) -> Result<Judgement, Refusal> {
        let properties = self.verdicts.subject.properties;
        let later = properties.atom_ids().find(|&atom| matches!(properties.atom(atom), Atom::WaitsFrom(_)));
        let is_seen = |atom| self.verdicts.subject.shapes_where(&Formula::Atom(atom), true).contains(&true);
        match checks::deadlock_free(&self.verdicts.subject, &property.assumptions) {
            Ok(Finding::Fails(found)) => {
                let for_ever =
                    Formula::And(found.stuck.iter().copied().map(Formula::Atom).collect()).always();
                let never = Formula::And(vec![Formula::Atom(SETTLED), for_ever]).negated().always();
                let trace = self
                    .replayer
                    .show(&found.run, Claimed::Broken(&ltl::assuming(&property.assumptions, never)))?;
                let since =
                    self.verdicts.clock(self.verdicts.subject.time_after(&found.run.path[..=found.since]));
                let is_stuck =
                    |who| found.stuck.iter().any(|&atom| *properties.atom(atom) == Atom::Waits(who));
                let work =
                    trace.under_way.iter().filter(|(who, _)| is_stuck(*who)).map(|(_, work)| work.clone());
                let work = if trace.truncated { "a performer".to_owned() } else { listed(work.collect(), 6) };
                let reason =
                    format!("from {since}, {work} can never go on: {}", self.fate(&found.run, &trace));
                Ok(self.fails(index, reason, trace))
            }
            _ if self.space.complete() && later.is_some_and(is_seen) => {
                // One that waits has no atom of its own, so the search is made again with more.
                let mut properties = Properties { properties: vec![property.clone()], ..properties.clone() };
                properties.tell_apart_waiters(3 * properties.atoms.len() as u32);
                let plan =
                    &Plan::new(properties, self.verification.plan.options).expect("only a query is refused");
                let mut report = Verification { plan, ..self.verification }.run()?;
                report.stopped_by.inspect(|&limit| self.verdicts.note(Stop::Limit(limit)));
                Ok(report.results.remove(0))
            }
            other => Ok(self.verdicts.unbroken(index, other.map(Finding::unbroken), &[], satisfiable)),
        }
    }

    /// The witness of a `possible` is a counterexample to its formula.
    fn formula(
        &self,
        index: usize,
        assumptions: &[Formula],
        formula: Formula,
        satisfiable: bool,
    ) -> Result<Judgement, Refusal> {
        let property = &self.verification.plan.properties.properties[index];
        let found = match ltl::check(&self.verdicts.subject, assumptions, &formula) {
            Ok(Finding::Fails(found)) => found,
            other => {
                return Ok(self.verdicts.unbroken(
                    index,
                    other.map(Finding::unbroken),
                    assumptions,
                    satisfiable,
                ));
            }
        };
        let trace =
            self.replayer.show(&found.run, Claimed::of(&found, &ltl::assuming(assumptions, formula)))?;
        Ok(if matches!(property.claim, Claim::Possible(_)) {
            Judgement {
                verdict: Some(Verdict::Holds),
                vacuous: Some(false),
                trace: Some(trace),
                ..self.verdicts.blank(index)
            }
        } else {
            self.fails(index, self.breach_text(&property.claim, &found, &trace), trace)
        })
    }

    fn fork(
        &self,
        index: usize,
        found: Result<Finding<Fork>, Stop>,
        is_race: bool,
    ) -> Result<Judgement, Refusal> {
        let fork = match found {
            Ok(Finding::Fails(fork)) => fork,
            other => return Ok(self.verdicts.unbroken(index, other.map(Finding::unbroken), &[], true)),
        };
        let (one, other) = (
            self.replayer.show(&fork.runs[0], Claimed::Outcome)?,
            self.replayer.show(&fork.runs[1], Claimed::Outcome)?,
        );
        let contrast = Contrast::of(self.space, &fork, [&one, &other], is_race);
        let (time, first) = (self.verdicts.clock(contrast.time), &contrast.differences[0]);
        let (what, [this, that]) = (&first.what, &first.outcomes);
        let cause = match &contrast.performers[..] {
            [] => "two runs differ".to_owned(),
            [only] => format!("it matters when {only} takes a turn"),
            [first, others @ ..] => {
                format!("it matters whether {first} goes before {}", others.join(" and "))
            }
        };
        let reason = format!("at {time} {cause}: {what} ends as `{this}` or as `{that}`");
        Ok(Judgement { contrast: Some(contrast), other_trace: Some(other), ..self.fails(index, reason, one) })
    }

    fn solve(&self, index: usize, query: &Query, claim: &Claim) -> Judgement {
        let answer = query.solve(self.space.graph(), self.verification.check_limits);
        let unit = claim.unit().unwrap_or_default();
        let [lower, upper] = [answer.lower, answer.upper]
            .map(|it| Some(it).filter(|_| answer.value.is_some() || !answer.conclusive));
        let is_curve = matches!(query.trade.as_deref(), Some((_, None)));
        let quantity = (!is_curve).then_some(Quantity { value: answer.value, lower, upper, unit });
        let result = if answer.conclusive {
            self.verdicts.blank(index)
        } else {
            self.verdicts.open(index, answer.limit.map(Stop::Limit))
        };
        let reason = answer
            .doubt
            .filter(|_| answer.limit.is_none())
            .map(|it| it.text().to_owned())
            .or(result.reason.clone());
        Judgement { quantity, points: answer.points, reason, ..result }
    }

    fn fails(&self, index: usize, reason: String, trace: Shown) -> Judgement {
        Judgement {
            verdict: Some(Verdict::Fails),
            reason: Some(reason),
            trace: Some(trace),
            ..self.verdicts.blank(index)
        }
    }

    fn fate(&self, run: &Run, trace: &Shown) -> String {
        let end = self.verdicts.clock(trace.end_time);
        match run.loop_from {
            Some(from) if self.verdicts.subject.time_after(&run.path[from..]) == 0 => {
                format!("the run diverges at {end}")
            }
            Some(_) => "the run goes round a loop for ever".to_owned(),
            None if self.finishes(run) => format!("the run ends at {end}"),
            None => format!("the run is at {end}"),
        }
    }

    fn finishes(&self, run: &Run) -> bool {
        matches!(self.verdicts.subject.graph.end(run.path[run.path.len() - 1]), Some(End::Finished { .. }))
    }

    fn breach_text(&self, claim: &Claim, found: &Counterexample, trace: &Shown) -> String {
        let (end, fate) = (self.verdicts.clock(trace.end_time), self.fate(&found.run, trace));
        match (claim, found.breach) {
            (Claim::Terminates | Claim::DivergenceFree, _) => fate,
            (_, Breach::AtTheEnd | Breach::Doomed) => format!("it is broken at {end}"),
            (_, Breach::WholeRun) => format!("it is false when {fate}"),
            (_, Breach::Unanswered { since, deadline: None }) => {
                format!("the response awaited since {} never comes: {fate}", self.verdicts.clock(since))
            }
            (_, Breach::Unanswered { since, deadline: Some(deadline) }) => {
                let due = since.saturating_add(deadline);
                let late = format!(
                    "the response awaited since {} does not come by {}",
                    self.verdicts.clock(since),
                    self.verdicts.clock(due)
                );
                if trace.end_time > due || !(self.finishes(&found.run) || found.run.loop_from.is_some()) {
                    late
                } else {
                    format!("{late}: {fate}")
                }
            }
        }
    }
}
