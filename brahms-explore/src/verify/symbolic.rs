//! Answers a plan by zones. Their graph proves what is true of every run; all else takes a run of the simulator.
//!
//! A path that cannot be given a timing is a *doubt*. The search is then made again, more finely where that path
//! went; and what the finest search leaves in doubt is handed back, to be searched by seconds.

use std::cell::OnceCell;

use brahms_model::analysis::{Errorless, Trigger, promises_for_ever};
use brahms_model::ir::{ActivityKey, Claim, Formula, Optimum, Property, Time};

use super::hunt::Chase;
use super::judge::Judge;
use super::plan::{Plan, as_formula, waiters};
use super::rehearsal::Path;
use super::untimed::Untimed;
use super::verdicts::Verdicts;
use super::witness::Witness;
use super::{Judgement, Outcome, Refusal, Verification};
use crate::checks::{self, Seconds, TimeBounds};
use crate::graph::{End, Graph, NodeId};
use crate::ltl;
use crate::search::zones::{self, Precision, Purpose, Stopwatch, Suspension, Zones};
use crate::space::{Decision, Detail, Question, Space};
use crate::subject::{FINISHED, Finding, Run, Stop, Subject};

/// Why a search cannot answer.
enum Doubt {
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

/// A result that is `None` is still in doubt. `properties` are those of the whole verification that it is for.
pub(super) fn answer(verification: Verification, chase: &Chase) -> Result<Outcome, Refusal> {
    let mut plan = verification.plan.clone();
    let until = verification.plan.options.until;
    let untimed =
        verification.plan.properties.properties.iter().map(|it| Untimed::of(&mut plan.properties, it, until));
    let untimed: Vec<Untimed> = untimed.collect::<Option<_>>().expect("each was found to suit zones");
    let plan = &plan;
    let mut prover = Prover {
        verification: Verification { plan, ..verification },
        chase,
        untimed: &untimed,
        outcome: Outcome { results: vec![None; untimed.len()], ..Outcome::default() },
        precision: Precision::default(),
        stopwatches: untimed.iter().flat_map(|it| it.stopwatches.clone()).collect(),
    };
    if let [Property { claim: Claim::TimeFrom { optimum, from, to }, .. }] = &plan.properties.properties[..] {
        // The longest wait is timed only once it is known to be finite.
        if *optimum == Optimum::Max && !prover.refine()? {
            return Ok(prover.outcome);
        }
        let purpose = Purpose::Measure(*optimum);
        prover.stopwatches =
            vec![Stopwatch { trigger: Trigger::Rise(from.clone()), response: to.clone(), purpose }];
        prover.precision.every_zone = false;
        if prover.outcome.results[0].is_some() {
            return Ok(prover.outcome);
        }
    }
    prover.refine()?;
    Ok(prover.outcome)
}

struct Prover<'a, 'h> {
    verification: Verification<'a>,
    chase: &'a Chase<'a, 'h>,
    untimed: &'a [Untimed],
    outcome: Outcome,
    precision: Precision,
    stopwatches: Vec<Stopwatch>,
}

impl Prover<'_, '_> {
    /// Searches more and more finely. Says whether no doubt is left.
    fn refine(&mut self) -> Result<bool, Refusal> {
        let Verification { program, plan, search_limits, .. } = self.verification;
        let question = Question { detail: Detail::Paths, ..plan.question(program) };
        let mut hulls_from = plan.options.reductions.hulls_from.filter(|_| !self.is_measuring());
        self.precision.hulls = hulls_from.take_if(|least| *least == 0).is_some();
        loop {
            let (precision, stopwatches, verification) =
                (self.precision.clone(), self.stopwatches.clone(), self.verification);
            let open: Vec<usize> =
                (0..self.untimed.len()).filter(|&it| self.outcome.results[it].is_none()).collect();
            let (chase, untimed, is_measuring) = (self.chase, self.untimed, self.is_measuring());
            let (mut values, stray) = (None, OnceCell::new());
            let mut decided = |zones: &mut Zones| {
                let narrow = zones.narrow_graph();
                let subject = Subject::new(&narrow, &plan.properties, false, search_limits);
                let is_broken = |&index: &usize| {
                    let (Untimed { assumptions, formula, .. }, property) =
                        (&untimed[index], &plan.properties.properties[index]);
                    let formula =
                        formula.clone().or_else(|| sign_of_failure(plan, property).filter(|_| !is_measuring));
                    chase.has_decided(chase.properties[index])
                        || formula.is_some_and(|it| super::has_breach(&subject, property, assumptions, &it))
                };
                if if untimed.is_empty() { subject.erring } else { open.iter().all(is_broken) } {
                    return true;
                }
                if zones.is_crowded() && hulls_from.take_if(|least| zones.counts().states >= *least).is_some()
                {
                    return stray.set(Doubt::Crowded).is_ok();
                }
                // A forgotten time left can let a count grow for ever, which in the model is bounded.
                let earlier = values.replace(zones.count_of_values());
                if precision.hulls
                    || zones.blurred.is_empty()
                    || earlier.is_none_or(|it| it == zones.count_of_values())
                {
                    return false;
                }
                let newest = Run { path: zones.path_to(zones.newest()), loop_from: None };
                let astray = Inquiry { zones, narrow, verification }.script(&newest, None).err();
                astray.is_some_and(|doubt| stray.set(doubt).is_ok())
            };
            let doubts = zones::explore(
                question,
                &stopwatches,
                &precision,
                verification.search_limits,
                &mut decided,
                |zones| {
                    self.outcome.counts = self.outcome.counts + zones.counts();
                    if stray.get().is_some() {
                        return Vec::new();
                    } else if zones.is_astray {
                        return vec![Doubt::Inclusion];
                    }
                    self.conclude(&mut Inquiry { narrow: zones.narrow_graph(), zones, verification }, &open)
                },
            );
            let doubts: Vec<_> = doubts.into_iter().chain(stray.into_inner()).collect();
            let may_be_hulls = |doubt: &Doubt| precision.hulls && !matches!(doubt, Doubt::Refusal(_));
            if doubts.iter().any(|doubt| matches!(doubt, Doubt::Crowded) || may_be_hulls(doubt)) {
                self.precision.hulls = !precision.hulls;
                continue;
            }
            let (mut is_finer, mut needs_every_zone, is_sure) = (false, false, doubts.is_empty());
            for doubt in doubts {
                match doubt {
                    Doubt::Refusal(refusal) => return Err(refusal),
                    Doubt::Inclusion => needs_every_zone = true,
                    Doubt::Suspension(activities) => {
                        for activity in activities {
                            let finer = if precision.suspensions.contains_key(&activity) {
                                Suspension::Split
                            } else {
                                Suspension::Bounded
                            };
                            is_finer |= precision.suspensions.get(&activity) != Some(&finer);
                            self.precision.suspensions.insert(activity, finer);
                        }
                    }
                    Doubt::Crowded | Doubt::Seconds => {}
                }
            }
            self.precision.every_zone = !is_finer && !is_measuring;
            hulls_from.take_if(|_| self.precision.every_zone);
            if !(is_finer || (needs_every_zone && !precision.every_zone && !is_measuring)) {
                return Ok(is_sure);
            }
        }
    }

    fn is_measuring(&self) -> bool {
        self.stopwatches.iter().any(|it| matches!(it.purpose, Purpose::Measure(_)))
    }

    fn conclude(&mut self, inquiry: &mut Inquiry, open: &[usize]) -> Vec<Doubt> {
        let (outcome, zones) = (&mut self.outcome, &*inquiry.zones);
        let limit = self.chase.limit(zones.limit);
        outcome.limit = limit;
        outcome.widest = if limit.is_some() { zones.widest() } else { Vec::new() };
        let mut doubts = Vec::new();
        // What rests on a thing's being reachable needs a run to it. Past a limit, a finer search would be no use.
        let subject = self.verification.subject(&inquiry.narrow, false);
        let runs = checks::runs_to_errors(&subject, |node| zones.error_place(node))
            .and_then(|errors| Ok(errors.into_iter().chain(checks::divergence(&subject)?).collect()));
        if let Err(Stop::Limit(limit)) = runs {
            outcome.limit = Some(limit);
        }
        if zones.precision().hulls && checks::divergence(&inquiry.subject()) != Ok(None) && limit.is_none() {
            return vec![Doubt::Inclusion];
        }
        let problems = inquiry.problems(runs.unwrap_or_default());
        let problems = problems.and_then(|problems| inquiry.confirm_examples().map(|()| problems));
        let is_sound = problems.is_ok();
        match problems {
            Ok(problems) if !outcome.is_complete => {
                outcome.is_complete = inquiry.zones.is_complete();
                (outcome.problems, outcome.coverage) = (problems, inquiry.zones.coverage());
            }
            Ok(_) => {}
            Err(doubt) => doubts.push(doubt),
        }
        for &index in open {
            match self.judge(inquiry, index, limit) {
                Ok(Some(judgement)) if is_sound || judgement.trace.is_some() || limit.is_some() => {
                    self.outcome.results[index] = Some(judgement);
                }
                Ok(_) => {}
                Err(Doubt::Refusal(refusal)) => return vec![Doubt::Refusal(refusal)],
                Err(_)
                    if limit.is_some() || self.chase.hunter.has_decided(self.chase.properties[index], 2) =>
                {
                    self.outcome.results[index] = Some(inquiry.verdicts(limit, |it| it.open(index, None)));
                }
                Err(doubt) => doubts.push(doubt),
            }
        }
        doubts.retain(|doubt| limit.is_none() || matches!(doubt, Doubt::Refusal(_)));
        doubts
    }

    /// `None` for a longest wait that is finite, and is yet to be timed.
    fn judge(
        &self,
        inquiry: &mut Inquiry,
        index: usize,
        limit: Option<crate::limits::Limit>,
    ) -> Result<Option<Judgement>, Doubt> {
        let (plan, untimed) = (self.verification.plan, &self.untimed[index]);
        let property = &plan.properties.properties[index];
        let (assumed, own) = (&untimed.assumptions[..], &property.assumptions[..]);
        let shown = |witness: Witness| {
            let judgement = Judge::new(self.verification, &witness).judge(index, true)?;
            if judgement.trace.is_some() { Ok(Some(judgement)) } else { Err(Doubt::Seconds) }
        };
        let goal = untimed.formula.as_ref().zip(as_formula(&property.claim));
        let Errorless { assumptions, claim } = Errorless::of(&plan.properties, property);
        for (formula, given, written) in [(assumptions, &[][..], &[][..]), (claim, assumed, own)] {
            let Some(formula) = formula.filter(|it| checks::can_err(&inquiry.subject(), it)) else {
                continue;
            };
            let errs = match inquiry.breach((given, &formula), (written, &formula))? {
                Ok(Finding::Fails(witness)) => Some(witness),
                Ok(Finding::Holds | Finding::HoldsUpToCut) => continue,
                _ if inquiry.zones.is_complete() => return Err(Doubt::Seconds),
                _ => None,
            };
            // Only a run that reads no error can decide now.
            if let Some((formula, original)) = &goal {
                let [assumed, own] = [assumed, own].map(|given| match errs {
                    Some(_) => checks::without_errors(&inquiry.subject(), property, given),
                    None => given.to_vec(),
                });
                if let Ok(Finding::Fails(witness)) = inquiry.decide((&assumed, formula), (&own, original))? {
                    return shown(witness);
                }
            }
            return errs.map_or_else(|| Ok(Some(inquiry.verdicts(limit, |it| it.open(index, None)))), shown);
        }
        let found = match (&property.claim, goal) {
            (_, Some((formula, original))) => inquiry.decide((assumed, formula), (own, &original))?,
            (Claim::TimeFrom { optimum, from, .. }, _) => {
                let value = match sign_of_failure(plan, property) {
                    _ if self.is_measuring() => inquiry.measure(property)?,
                    Some(ends)
                        if let Ok(Finding::Fails(_)) = inquiry.breach((&[], &ends), (&[], &ends))? =>
                    {
                        Some(Seconds::Infinite)
                    }
                    _ if inquiry.zones.is_complete() => return Ok(None),
                    _ => {
                        return Ok(Some(inquiry.verdicts(limit, |it| {
                            it.timed(index, Ok(TimeBounds::of(None, *optimum, &it.subject)), from)
                        })));
                    }
                };
                return Ok(Some(inquiry.verdicts(limit, |it| {
                    it.timed(index, Ok(TimeBounds::of(value, *optimum, &it.subject)), from)
                })));
            }
            _ => inquiry.deadlock(assumed, property)?,
        };
        let found = match found {
            Ok(Finding::Fails(witness)) => return shown(witness),
            other => other.map(Finding::unbroken),
        };
        let [none, own_none] = [assumed, own].map(|all| Formula::And(all.to_vec()).negated());
        let none = if own.is_empty() {
            Ok(Finding::Open)
        } else {
            inquiry.breach((&[], &none), (&[], &own_none))?
        };
        let none = none.map(Finding::unbroken);
        Ok(Some(inquiry.verdicts(limit, |it| {
            let satisfiable = super::is_satisfiable(property, &none, || {
                checks::errorless(&it.subject, property) == Ok(Finding::Holds)
            })?;
            Ok::<_, Refusal>(it.unbroken(index, found, assumed, satisfiable))
        })?))
    }
}

/// For a claim that is no formula, one whose breach decides it: an endless wait, or a run that ends in a deadlock.
fn sign_of_failure(plan: &Plan, property: &Property) -> Option<Formula> {
    match &property.claim {
        Claim::TimeFrom { from, to, .. } => {
            Some(Formula::Whenever(from.clone().into(), to.clone().eventually().into()))
        }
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
struct Inquiry<'z, 's, 'a> {
    zones: &'z mut Zones<'s, 'a>,
    narrow: Graph,
    verification: Verification<'z>,
}

impl Inquiry<'_, '_, '_> {
    fn subject(&self) -> Subject<'_> {
        self.verification.subject(&self.zones.graph, self.zones.is_complete())
    }

    fn verdicts<T>(&self, limit: Option<crate::limits::Limit>, word: impl FnOnce(&Verdicts) -> T) -> T {
        word(&Verdicts::new(self.verification, self.subject(), limit))
    }

    /// As [`ltl::find_breach`]. A run breaks the goal as it was written, with its deadlines.
    fn breach(&mut self, goal: Goal, written: Goal) -> Result<Found, Doubt> {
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
    fn decide(&mut self, goal: Goal, written: Goal) -> Result<Found, Doubt> {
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
    fn deadlock(&mut self, assumed: &[Formula], property: &Property) -> Result<Found, Doubt> {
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
    fn measure(&mut self, property: &Property) -> Result<Option<Seconds>, Doubt> {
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

    fn problems(&mut self, runs: Vec<Run>) -> Result<Vec<super::Problem>, Doubt> {
        let mut problems = Vec::new();
        for run in runs {
            let found = Judge::new(self.verification, &self.witness(&run, None)?).problems()?;
            problems.push(found.into_iter().next().ok_or(Doubt::Seconds)?);
        }
        Ok(problems)
    }

    fn confirm_examples(&mut self) -> Result<(), Doubt> {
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

    fn witness(&mut self, run: &Run, waited: Option<Time>) -> Result<Witness, Doubt> {
        let mut witness = Witness::of_script(self.verification, self.script(run, waited)?);
        witness.relevance = self.zones.relevance();
        Ok(witness)
    }

    /// With `waited`, the wait that is measured has lasted just so long at the end.
    fn script(&mut self, run: &Run, waited: Option<Time>) -> Result<super::script::Script, Doubt> {
        let mut run = run.clone();
        // A loop that takes time is begun where it has settled.
        let settles =
            |from: usize| run.path[from..].iter().position(|&node| self.zones.graph.shape(node).settled);
        if let Some((from, later)) = run.loop_from.and_then(|from| Some((from, settles(from)?))) {
            run.path.extend_from_within(from + 1..=from + later);
            run.loop_from = Some(from + later);
        }
        let (mut decisions, blurred) = self.zones.decisions(&run.path);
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
