//! Asks one graph of zones, and finds a run of the simulator for each answer that rests on a path.

use brahms_model::analysis::promises_for_ever;
use brahms_model::ir::{ActivityKey, Claim, Formula, Property, Time};

use super::judge::Judge;
use super::plan::{Plan, waiters};
use super::rehearsal::Path;
use super::verdicts::Verdicts;
use super::witness::Witness;
use super::{Refusal, Verification};
use crate::checks::{self, Seconds};
use crate::graph::{End, Graph, NodeId};
use crate::ltl;
use crate::search::zones::Zones;
use crate::space::{Decision, Space};
use crate::subject::{FINISHED, Finding, Run, Stop, Subject};

/// Why a search cannot answer.
pub(super) enum Doubt {
    /// Some edge into a larger zone may be to blame.
    Inclusion,
    /// A path with no such edge has no timing, and these were suspended on it.
    Suspension(Vec<ActivityKey>),
    /// There are so many zones that their hulls are worth a try.
    Crowded,
    /// No zones could tell.
    Seconds,
    Refusal(Refusal),
}

impl From<Refusal> for Doubt {
    fn from(refusal: Refusal) -> Self {
        Self::Refusal(refusal)
    }
}

/// For a claim that is no formula, one whose breach decides it: an endless wait, or a run that ends in a deadlock.
pub(super) fn sign_of_failure(plan: &Plan, property: &Property) -> Option<Formula> {
    match &property.claim {
        Claim::TimeFrom { .. } => property.claim.formula(),
        Claim::DeadlockFree => Some(
            Formula::And(vec![Formula::Atom(FINISHED), Formula::Or(waiters(&plan.properties))])
                .negated()
                .always(),
        ),
        _ => None,
    }
}

/// Assumptions, and a formula.
type Goal<'f> = (&'f [Formula], &'f Formula);
type Found = Result<Finding<Witness>, Stop>;

/// One finished search.
pub(super) struct Inquiry<'z, 's, 'a> {
    pub zones: &'z mut Zones<'s, 'a>,
    pub narrow: Graph,
    pub verification: Verification<'z>,
}

impl Inquiry<'_, '_, '_> {
    pub fn subject(&self) -> Subject<'_> {
        self.verification.subject(&self.zones.graph, self.zones.is_complete())
    }

    pub fn verdicts<T>(&self, limit: Option<crate::limits::Limit>, word: impl FnOnce(&Verdicts) -> T) -> T {
        word(&Verdicts::new(self.verification, self.subject(), limit))
    }

    /// As [`ltl::find_breach`]. A run breaks the goal as it was written, with its deadlines.
    pub fn breach(&mut self, goal: Goal, written: Goal) -> Result<Found, Doubt> {
        let wide = match ltl::find_breach(&self.subject(), goal.0, goal.1) {
            Ok(Finding::Fails(found)) => found.run,
            other => return Ok(other.map(Finding::unbroken)),
        };
        let narrow = ltl::find_breach(&self.verification.subject(&self.narrow, false), goal.0, goal.1);
        let mut doubt = Doubt::Inclusion;
        let narrow = if let Ok(Finding::Fails(found)) = narrow { Some((found.run, true)) } else { None };
        for (run, is_narrow) in narrow.into_iter().chain([(wide, false)]) {
            match self.witness(&run, None) {
                Ok(witness) if matches!(self.check(&witness, written), Ok(Finding::Fails(_))) => {
                    return Ok(Ok(Finding::Fails(witness)));
                }
                Err(Doubt::Suspension(activities)) if is_narrow && !activities.is_empty() => {
                    doubt = Doubt::Suspension(activities)
                }
                _ => {}
            }
        }
        Err(doubt)
    }

    /// As [`ltl::check`]: a run that is cut is looked into further.
    pub fn decide(&mut self, goal: Goal, written: Goal) -> Result<Found, Doubt> {
        match self.breach(goal, written)? {
            Ok(Finding::HoldsUpToCut) if promises_for_ever(written.1) => return Ok(Ok(Finding::Open)),
            Ok(Finding::Open) if self.zones.is_complete() => {}
            found => return Ok(found),
        }
        let subject = self.subject();
        let (is_erring, reads_time) = (subject.erring, goal != written || self.zones.has_clock_atoms());
        let is_doomed = || matches!(ltl::check(&subject, goal.0, goal.1), Ok(Finding::Fails(_)));
        let may_be_doomed =
            !ltl::can_always_be_mended(subject.properties, &subject.pace, written.0, written.1)
                && (reads_time || is_doomed());
        let mut is_open = is_erring || self.zones.is_exact() || promises_for_ever(written.1);
        let graph = &self.zones.graph;
        let cut: Vec<_> =
            graph.nodes().filter(|&node| matches!(graph.end(node), Some(End::Until | End::Error))).collect();
        let mut ends = self.zones.examples().concat();
        ends.retain(|node| cut.binary_search(node).is_ok());
        for node in ends.into_iter().chain(cut.iter().copied().step_by(cut.len() / 32 + 1)).take(256) {
            if is_open && !may_be_doomed {
                break;
            }
            let Ok(witness) = self.witness(&self.run_to(node), None) else { continue };
            match self.check(&witness, written) {
                Ok(Finding::Fails(_)) => return Ok(Ok(Finding::Fails(witness))),
                found => is_open |= found == Ok(Finding::Open) && witness.is_whole(),
            }
        }
        match (is_open, may_be_doomed) {
            (_, true) => Err(Doubt::Seconds),
            (true, _) => Ok(Ok(Finding::Open)),
            (false, _) if self.zones.precision().every_zone => {
                Err(Doubt::Suspension(self.zones.blurred.clone()))
            }
            (false, _) => Err(Doubt::Inclusion),
        }
    }

    /// Nobody is deadlocked if no run leaves anyone waiting for ever. Someone is, if a run comes to where the graph
    /// has no way on. Between those, one timing of a zone may have a way on, and another none.
    pub fn deadlock(&mut self, assumed: &[Formula], property: &Property) -> Result<Found, Doubt> {
        let plan = self.verification.plan;
        let ends = sign_of_failure(plan, property).unwrap_or(Formula::Constant(true));
        if let found @ Ok(Finding::Fails(_)) =
            self.breach((assumed, &ends), (&property.assumptions, &ends))?
        {
            return Ok(found);
        }
        let goes_on = Formula::And(
            waiters(&plan.properties)
                .into_iter()
                .map(|waits| waits.negated().eventually().always())
                .collect(),
        );
        match checks::deadlock_free(&self.subject(), assumed) {
            Ok(Finding::Fails(found)) => {
                self.witness(&found.run, None).map(|it| Ok(Finding::Fails(it))).map_err(|_| Doubt::Inclusion)
            }
            Ok(Finding::Open) if !self.zones.is_complete() || self.subject().cut_at_until => {
                if assumed.is_empty() || !self.zones.is_complete() {
                    Ok(Ok(Finding::Open))
                } else {
                    Err(Doubt::Seconds)
                }
            }
            found => match ltl::find_breach(&self.subject(), assumed, &goes_on) {
                Ok(Finding::Fails(_)) => Err(Doubt::Seconds),
                Ok(Finding::Open) if !matches!(found, Ok(Finding::Open)) => Err(Doubt::Seconds),
                other => Ok(other.and(found).map(Finding::unbroken)),
            },
        }
    }

    /// The measure, once a run has been seen to attain it.
    pub fn measure(&mut self, property: &Property) -> Result<Option<Seconds>, Doubt> {
        let Claim::TimeFrom { optimum, from, to } = &property.claim else { return Ok(None) };
        let Some((seconds, [source, target])) = self.zones.measure else {
            return Ok(self.zones.is_triggered().then_some(Seconds::Infinite));
        };
        let mut path = self.zones.path_to(source);
        path.push(target);
        let witness = self.witness(&Run { path, loop_from: None }, Some(seconds).filter(|&it| it > 0))?;
        let attained =
            checks::time_from(&self.verification.subject(witness.graph(), false), *optimum, from, to);
        let value = Some(Seconds::Finite(seconds));
        if attained.is_ok_and(|bounds| bounds.value == value) { Ok(value) } else { Err(Doubt::Seconds) }
    }

    pub fn problems(&mut self, runs: Vec<Run>) -> Result<Vec<super::Problem>, Doubt> {
        let mut problems = Vec::new();
        for run in runs {
            let found = Judge::new(self.verification, &self.witness(&run, None)?).problems()?;
            problems.push(found.into_iter().next().ok_or(Doubt::Seconds)?);
        }
        Ok(problems)
    }

    pub fn confirm_examples(&mut self) -> Result<(), Doubt> {
        for nodes in if self.zones.blurred.is_empty() { Vec::new() } else { self.zones.examples() } {
            let mut doubt = None;
            if !nodes.into_iter().any(|node| {
                self.script(&self.run_to(node), None).map_err(|it| doubt = doubt.take().or(Some(it))).is_ok()
            }) {
                return doubt.map_or(Ok(()), Err);
            }
        }
        Ok(())
    }

    fn check(&self, witness: &Witness, written: Goal) -> Result<Finding<ltl::Counterexample>, Stop> {
        ltl::check(&self.verification.subject(witness.graph(), witness.is_whole()), written.0, written.1)
    }

    fn run_to(&self, node: NodeId) -> Run {
        Run { path: self.zones.path_to(node), loop_from: None }
    }

    pub fn witness(&mut self, run: &Run, waited: Option<Time>) -> Result<Witness, Doubt> {
        let mut witness = Witness::of_script(self.verification, self.script(run, waited)?);
        witness.relevance = self.zones.relevance();
        Ok(witness)
    }

    /// With `waited`, the wait that is measured has lasted just so long at the end.
    pub fn script(&mut self, run: &Run, waited: Option<Time>) -> Result<super::script::Script, Doubt> {
        let mut run = run.clone();
        // A loop that takes time is begun where it has settled.
        let settles =
            |from: usize| run.path[from..].iter().position(|&node| self.zones.graph.shape(node).settled);
        if let Some((from, later)) = run.loop_from.and_then(|from| Some((from, settles(from)?))) {
            run.path.extend_from_within(from + 1..=from + later);
            run.loop_from = Some(from + later);
        }
        let (mut decisions, blurred) = self.zones.decisions(&run.path);
        // A loop must come back to the very activity that each is in.
        let merged = decisions
            .iter()
            .flatten()
            .filter_map(|it| if let Decision::Merge(_, first) = *it { Some(first) } else { None });
        let merged: Vec<_> = merged.collect();
        if run.loop_from.is_some() && !merged.is_empty() {
            return Err(Doubt::Suspension(merged));
        }
        if let Some((last, seconds)) = decisions.last_mut().zip(waited) {
            let before_marks =
                last.iter().position(|it| matches!(it, Decision::Mark(_))).unwrap_or(last.len());
            last.insert(before_marks, Decision::Since { mark: Some(0), least: seconds, most: seconds });
        }
        Path::new(&self.zones.graph, &run, decisions)
            .script(self.verification.program)
            .ok_or(Doubt::Suspension(blurred))
    }
}
