//! Turns what the checks find in one search into verdicts, with reasons and runs to show.

use std::cell::Cell;

use brahms_model::ir::{Atom, Claim, Formula, Optimum, Order, Properties, Property, Time};

use super::replay::{Claimed, Replayer, Shown};
use super::wording::{formula_text, limit_text, listed, stop_text, vacuity_text};
use super::{
    Contrast, Judgement, Plan, Problem, ProblemKind, Quantity, Refusal, Verdict, Verification, plan,
};
use crate::checks::{Fork, Seconds};
use crate::graph::End;
use crate::limits::Limit;
use crate::ltl::{Breach, Counterexample};
use crate::quantities::Query;
use crate::space::Space;
use crate::subject::{Finding, Run, SETTLED, Stop, Subject};
use crate::{checks, ltl};

const UNSATISFIED: &str = "no run satisfies its assumptions by then";

pub(super) struct Judge<'a, 'q> {
    pub subject: Subject<'a>,
    verification: Verification<'a>,
    space: &'a dyn Space<'q>,
    replayer: Replayer<'a, 'q>,
    check_stopped_by: Cell<Option<Limit>>,
}

impl<'a, 'q> Judge<'a, 'q> {
    pub fn new(verification: Verification<'a>, space: &'a dyn Space<'q>, order: Order) -> Self {
        let Verification { plan, check_limits, .. } = verification;
        Self {
            subject: Subject::new(space.graph(), &plan.properties, space.complete(), check_limits),
            verification,
            space,
            replayer: Replayer { verification, space, order },
            check_stopped_by: Cell::new(None),
        }
    }

    /// The limit that stopped the search, or any check so far.
    pub fn limit(&self) -> Option<Limit> {
        self.space.limit().or(self.check_stopped_by.get())
    }

    pub fn problems(&self) -> Result<Vec<Problem>, Refusal> {
        let mut problems = Vec::new();
        let errors = checks::runs_to_errors(&self.subject, |node| self.space.error(node).span());
        for run in errors.inspect_err(|&stop| self.note(stop)).unwrap_or_default() {
            let error = self.space.error(run.path[run.path.len() - 1]);
            let trace = self.replayer.show(&run, Claimed::Ending)?;
            let place = self.verification.sources.location(error.span());
            let message = format!("{place}: {error}, at {}", self.clock(trace.end_time));
            problems.push(Problem { kind: ProblemKind::Error, message, trace });
        }
        if let Ok(Some(run)) = checks::divergence(&self.subject).inspect_err(|&stop| self.note(stop)) {
            let trace = self.replayer.show(&run, Claimed::Ending)?;
            let mut message =
                format!("the model diverges at {}: time never passes", self.clock(trace.end_time));
            if !trace.in_loop.is_empty() {
                message += &format!(", and these repeat: {}", listed(&trace.in_loop, 12));
            }
            problems.push(Problem { kind: ProblemKind::Divergence, message, trace });
        }
        Ok(problems)
    }

    /// `satisfiable` is false if no run satisfies the property's assumptions up to the time `until`.
    pub fn judge(&self, index: usize, satisfiable: bool) -> Result<Judgement, Refusal> {
        let plan = self.verification.plan;
        let property = &plan.properties.properties[index];
        let mut result = Judgement {
            name: property.name.clone(),
            text: property.text.clone(),
            expected_to_fail: property.expected_to_fail,
            ..Judgement::default()
        };
        let errorless = match checks::errorless(&self.subject, property) {
            Ok(Finding::Fails((found, broken))) => return self.erring(result, property, &found, &broken),
            other => other,
        };
        match (&property.claim, plan::as_formula(&property.claim), &plan.queries[index]) {
            (_, _, Some(query)) => self.solve(&mut result, query, &property.claim),
            (Claim::TimeFrom { optimum, from, to }, ..) => self.time_from(&mut result, *optimum, from, to),
            (Claim::Possible(_), Some(never), _) => self.possible(&mut result, property, never)?,
            (_, Some(formula), _) => self.formula(&mut result, property, formula, satisfiable)?,
            (Claim::DeadlockFree, ..) => self.deadlock(&mut result, property, satisfiable)?,
            (Claim::RaceFree, ..) => self.fork(&mut result, checks::race_free(&self.subject), true)?,
            _ => self.fork(&mut result, checks::deterministic(&self.subject), false)?,
        }
        // Where a run that is cut has read an error, only a run that is shown can decide.
        if errorless.is_err()
            || (errorless == Ok(Finding::Open) && result.trace.is_none() && result.quantity.is_none())
        {
            (result.up_to, result.vacuous) = (None, None);
            self.leave_open(&mut result, errorless.err());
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
                format!("it reads an atom that meets an error: {place}: {error}, at {}", self.clock(*time))
            }
            None => "it reads an atom that meets an error".to_owned(),
        });
        let anything = |upper: f64| Quantity {
            value: None,
            lower: Some(0.0),
            upper: Some(upper),
            in_seconds: upper.is_infinite(),
        };
        result.quantity = match property.claim {
            Claim::Probability { .. } => Some(anything(1.0)),
            Claim::ExpectedTime { .. } | Claim::TimeFrom { .. } => Some(anything(f64::INFINITY)),
            _ => None,
        };
        Ok(Judgement { verdict: Some(Verdict::Inconclusive), trace: Some(trace), ..result })
    }

    fn deadlock(
        &self,
        result: &mut Judgement,
        property: &Property,
        satisfiable: bool,
    ) -> Result<(), Refusal> {
        let Subject { properties, .. } = self.subject;
        let found = checks::deadlock_free(&self.subject, &property.assumptions);
        let later = properties.atom_ids().find(|&atom| matches!(properties.atom(atom), Atom::WaitsFrom(_)));
        let is_seen = |atom| self.subject.shapes_where(&Formula::Atom(atom), true).contains(&true);
        if let Some(found) = self.record(result, found) {
            let for_ever = Formula::And(found.stuck.iter().copied().map(Formula::Atom).collect()).always();
            let never = Formula::And(vec![Formula::Atom(SETTLED), for_ever]).negated().always();
            let trace = self
                .replayer
                .show(&found.run, Claimed::Broken(&ltl::assuming(&property.assumptions, never)))?;
            let since = self.clock(self.subject.time_after(&found.run.path[..=found.since]));
            let is_stuck = |who| found.stuck.iter().any(|&atom| *properties.atom(atom) == Atom::Waits(who));
            let work = trace.under_way.iter().filter(|(who, _)| is_stuck(*who)).map(|(_, work)| work.clone());
            let work =
                if trace.truncated { "a performer".to_owned() } else { listed(&Vec::from_iter(work), 6) };
            result.reason =
                Some(format!("from {since}, {work} can never go on: {}", self.fate(&found.run, &trace)));
            result.trace = Some(trace);
        } else if self.space.complete() && later.is_some_and(is_seen) {
            // One that waits has no atom of its own, so the search is made again with more.
            let mut properties = Properties { properties: vec![property.clone()], ..properties.clone() };
            properties.tell_apart_waiters(3 * properties.atoms.len() as u32);
            let plan =
                &Plan::new(properties, self.verification.plan.options).expect("only a query is refused");
            let mut report = Verification { plan, ..self.verification }.run()?;
            report.stopped_by.inspect(|&limit| self.note(Stop::Limit(limit)));
            *result = report.results.remove(0);
        } else if result.verdict == Some(Verdict::Holds) && !satisfiable {
            (result.vacuous, result.reason) = (Some(true), Some(UNSATISFIED.to_owned()));
        }
        Ok(())
    }

    fn formula(
        &self,
        result: &mut Judgement,
        property: &Property,
        formula: Formula,
        satisfiable: bool,
    ) -> Result<(), Refusal> {
        let assumptions = &property.assumptions;
        if let Some(found) = self.record(result, ltl::check(&self.subject, assumptions, &formula)) {
            let trace =
                self.replayer.show(&found.run, Claimed::of(&found, &ltl::assuming(assumptions, formula)))?;
            result.reason = Some(self.breach_text(&property.claim, &found, &trace));
            result.trace = Some(trace);
        } else if result.verdict == Some(Verdict::Holds) && !satisfiable {
            (result.vacuous, result.reason) = (Some(true), Some(UNSATISFIED.to_owned()));
        } else if result.verdict == Some(Verdict::Holds) && matches!(property.claim, Claim::Formula(_)) {
            let parts = ltl::vacuity(&self.subject, assumptions, &formula);
            let mut reasons: Vec<_> =
                parts.iter().flatten().map(|it| vacuity_text(self.subject.properties, it)).collect();
            reasons.dedup();
            if parts.iter().all(Option::is_some) {
                (result.vacuous, result.reason) = (Some(true), Some(reasons.join("; ")));
            } else {
                result.notes.extend(reasons.iter().map(|reason| format!("one part is vacuous: {reason}")));
            }
        }
        Ok(())
    }

    /// A witness is a counterexample to `never`.
    fn possible(&self, result: &mut Judgement, property: &Property, never: Formula) -> Result<(), Refusal> {
        match ltl::check(&self.subject, &property.assumptions, &never) {
            Ok(Finding::Fails(found)) => {
                let never = ltl::assuming(&property.assumptions, never);
                result.trace = Some(self.replayer.show(&found.run, Claimed::of(&found, &never))?);
                (result.verdict, result.vacuous) = (Some(Verdict::Holds), Some(false));
            }
            Ok(Finding::Holds) => {
                result.verdict = Some(Verdict::Fails);
                result.reason = Some("it is true nowhere in any run".to_owned());
            }
            Ok(Finding::HoldsUpToCut | Finding::Open) => self.leave_open(result, None),
            Err(stop) => self.leave_open(result, Some(stop)),
        }
        Ok(())
    }

    fn fork(
        &self,
        result: &mut Judgement,
        found: Result<Finding<Fork>, Stop>,
        is_race: bool,
    ) -> Result<(), Refusal> {
        let Some(fork) = self.record(result, found) else { return Ok(()) };
        let (one, other) = (
            self.replayer.show(&fork.runs[0], Claimed::Outcome)?,
            self.replayer.show(&fork.runs[1], Claimed::Outcome)?,
        );
        let contrast = Contrast::of(self.space, &fork, [&one, &other], is_race);
        let (time, first) = (self.clock(contrast.time), &contrast.differences[0]);
        let (what, [this, that]) = (&first.what, &first.outcomes);
        let cause = match &contrast.performers[..] {
            [] => "two runs differ".to_owned(),
            [only] => format!("it matters when {only} takes a turn"),
            [first, others @ ..] => {
                format!("it matters whether {first} goes before {}", others.join(" and "))
            }
        };
        result.reason = Some(format!("at {time} {cause}: {what} ends as `{this}` or as `{that}`"));
        (result.contrast, result.trace, result.other_trace) = (Some(contrast), Some(one), Some(other));
        Ok(())
    }

    fn time_from(&self, result: &mut Judgement, optimum: Optimum, from: &Formula, to: &Formula) {
        let number = |seconds| match seconds {
            Seconds::Finite(seconds) => seconds as f64,
            Seconds::Infinite => f64::INFINITY,
        };
        let bounds = checks::time_from(&self.subject, optimum, from, to);
        let value = bounds.ok().and_then(|bounds| bounds.value).map(number);
        let (lower, upper) = match bounds.map(|bounds| bounds.open) {
            Ok(None) => (value, value),
            Ok(Some((lower, upper))) => (Some(number(lower)), Some(number(upper))),
            Err(_) => (Some(0.0), Some(f64::INFINITY)),
        };
        result.quantity = Some(Quantity { value, lower, upper, in_seconds: true });
        if lower != upper {
            self.leave_open(result, bounds.err());
        } else if value.is_none() {
            result.reason = Some(format!("`{}` is never true", formula_text(self.subject.properties, from)));
        }
    }

    fn solve(&self, result: &mut Judgement, query: &Query, claim: &Claim) {
        let answer = query.solve(self.space.graph(), self.verification.check_limits);
        let [value, lower, upper] = [answer.value, answer.lower, answer.upper].map(Some);
        let in_seconds = matches!(claim, Claim::ExpectedTime { .. });
        result.quantity = Some(Quantity { value, lower, upper, in_seconds });
        if !answer.conclusive {
            self.leave_open(result, answer.limit.map(Stop::Limit));
        }
    }

    /// Gives the result its verdict, and hands back any counterexample.
    fn record<T>(&self, result: &mut Judgement, found: Result<Finding<T>, Stop>) -> Option<T> {
        match found {
            Ok(Finding::Fails(counterexample)) => {
                result.verdict = Some(Verdict::Fails);
                return Some(counterexample);
            }
            Ok(holds @ (Finding::Holds | Finding::HoldsUpToCut)) => {
                (result.verdict, result.vacuous) = (Some(Verdict::Holds), Some(false));
                let until = self.verification.plan.options.until;
                result.up_to = until.filter(|_| matches!(holds, Finding::HoldsUpToCut));
            }
            Ok(Finding::Open) => self.leave_open(result, None),
            Err(stop) => self.leave_open(result, Some(stop)),
        }
        None
    }

    fn leave_open(&self, result: &mut Judgement, stop: Option<Stop>) {
        stop.inspect(|&stop| self.note(stop));
        result.verdict = Some(Verdict::Inconclusive);
        result.reason = Some(match (stop, self.space.limit(), self.verification.plan.options.until) {
            (Some(stop), ..) => stop_text(stop),
            (_, Some(limit), _) => format!("{} stopped the search", limit_text(limit)),
            _ if self.subject.erring => {
                "some run meets a run-time error, and is known only that far".to_owned()
            }
            (.., Some(until)) if self.subject.cut_at_until => {
                format!("it depends on what comes after {}", self.clock(until))
            }
            _ => "its bounds could not be brought close enough".to_owned(),
        });
    }

    fn note(&self, stop: Stop) {
        if let Stop::Limit(limit) = stop {
            self.check_stopped_by.set(Some(limit));
        }
    }

    fn fate(&self, run: &Run, trace: &Shown) -> String {
        let end = self.clock(trace.end_time);
        match run.loop_from {
            Some(from) if self.subject.time_after(&run.path[from..]) == 0 => {
                format!("the run diverges at {end}")
            }
            Some(_) => "the run goes round a loop for ever".to_owned(),
            None if self.finishes(run) => format!("the run ends at {end}"),
            None => format!("the run is at {end}"),
        }
    }

    fn finishes(&self, run: &Run) -> bool {
        matches!(self.subject.graph.end(run.path[run.path.len() - 1]), Some(End::Finished { .. }))
    }

    fn breach_text(&self, claim: &Claim, found: &Counterexample, trace: &Shown) -> String {
        let (end, fate) = (self.clock(trace.end_time), self.fate(&found.run, trace));
        match (claim, found.breach) {
            (Claim::Terminates | Claim::DivergenceFree, _) => fate,
            (_, Breach::AtTheEnd | Breach::Doomed) => format!("it is broken at {end}"),
            (_, Breach::WholeRun) => format!("it is false when {fate}"),
            (_, Breach::Unanswered { since, deadline: None }) => {
                format!("the response awaited since {} never comes: {fate}", self.clock(since))
            }
            (_, Breach::Unanswered { since, deadline: Some(deadline) }) => {
                let due = since.saturating_add(deadline);
                let late = format!(
                    "the response awaited since {} does not come by {}",
                    self.clock(since),
                    self.clock(due)
                );
                if trace.end_time > due || !(self.finishes(&found.run) || found.run.loop_from.is_some()) {
                    late
                } else {
                    format!("{late}: {fate}")
                }
            }
        }
    }

    fn clock(&self, time: Time) -> String {
        brahms_sim::time_of_day(self.verification.plan.options.start, time)
    }
}
