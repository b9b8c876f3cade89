//! Answers a plan by zones. Their graph proves what is true of every run; all else takes a run of the simulator.
//!
//! A path that cannot be given a timing is a *doubt*. The search is then made again, more finely where that path
//! went; and what the finest search leaves in doubt is handed back, to be searched by seconds.

use brahms_model::analysis::{Errorless, Trigger};
use brahms_model::ir::{Atom, Claim, Formula, Optimum, Property};

use super::hunt::Chase;
use super::inquiry::{Doubt, Inquiry, sign_of_failure};
use super::judge::Judge;
use super::plan::as_formula;
use super::untimed::Untimed;
use super::witness::Witness;
use super::{Judgement, Outcome, Refusal, Verification};
use crate::checks::{self, Seconds, TimeBounds};
use crate::search::zones::{self, Precision, Purpose, Stopwatch, Suspension, Zones};
use crate::space::{Detail, Question};
use crate::subject::{Finding, Run, Stop, Subject};

/// A result that is `None` is still in doubt. `properties` are those of the whole verification that it is for.
pub(super) fn answer(verification: Verification, chase: &Chase) -> Result<Outcome, Refusal> {
    let mut plan = verification.plan.clone();
    let until = verification.plan.options.until;
    let untimed =
        verification.plan.properties.properties.iter().map(|it| Untimed::of(&mut plan.properties, it, until));
    let untimed: Vec<Untimed> = untimed.collect::<Option<_>>().expect("each was found to suit zones");
    let plan = &plan;
    let reads = |is_it: fn(&Atom) -> bool| plan.properties.atoms.iter().any(|named| is_it(&named.atom));
    let counts_instants = reads(|atom| matches!(atom, Atom::Settled))
        && (plan.detail > Detail::Reachable || reads(|atom| matches!(atom, Atom::Time(..))));
    let mut prover = Prover {
        verification: Verification { plan, ..verification },
        chase,
        untimed: &untimed,
        outcome: Outcome { results: vec![None; untimed.len()], ..Outcome::default() },
        precision: Precision { counts_instants, ..Precision::default() },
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
            let mut values = None;
            // It stops with every property decided, or with a doubt.
            let mut decided = |zones: &mut Zones| {
                let narrow = zones.narrow_graph();
                let subject = Subject::new(&narrow, &plan.properties, false, search_limits);
                let is_broken = |&index: &usize| {
                    let (Untimed { assumptions, formula, .. }, property) =
                        (&untimed[index], &plan.properties.properties[index]);
                    // Only a whole graph shows that no run reads an error, which a value needs.
                    let is_errorless =
                        || Errorless::of(&plan.properties, property).formulas().next().is_none();
                    let sign = || sign_of_failure(plan, property).filter(|_| !is_measuring && is_errorless());
                    let formula = formula.clone().or_else(sign);
                    chase.has_decided(chase.properties[index])
                        || formula.is_some_and(|it| super::has_breach(&subject, property, assumptions, &it))
                };
                if (subject.erring || !untimed.is_empty()) && open.iter().all(is_broken) {
                    return Some(None);
                }
                if zones.is_crowded() && hulls_from.take_if(|least| zones.counts().states >= *least).is_some()
                {
                    return Some(Some(Doubt::Crowded));
                }
                // A forgotten time left can let a count grow for ever, which in the model is bounded.
                let earlier = values.replace(zones.count_of_values());
                if zones.blurred.is_empty() || earlier.is_none_or(|it| it == zones.count_of_values()) {
                    return None;
                }
                let newest = Run { path: zones.path_to(zones.newest), loop_from: None };
                Inquiry { zones, narrow, verification }.script(&newest, None).err().map(Some)
            };
            let doubts = zones::explore(
                question,
                &stopwatches,
                &precision,
                verification.search_limits,
                &mut decided,
                |zones, stop| {
                    self.outcome.counts = self.outcome.counts + zones.counts();
                    if !zones.disturbed().is_empty() {
                        return vec![Doubt::Suspension(zones.disturbed())];
                    } else if let Some(Some(doubt)) = stop {
                        return vec![doubt];
                    } else if zones.is_astray {
                        return vec![Doubt::Inclusion];
                    }
                    self.conclude(&mut Inquiry { narrow: zones.narrow_graph(), zones, verification }, &open)
                },
            );
            if let [Doubt::Crowded] = doubts[..] {
                self.precision.hulls = true;
                continue;
            }
            let is_sure = doubts.is_empty();
            if !self.sharpen(doubts)? {
                return Ok(is_sure);
            }
            hulls_from.take_if(|_| self.precision.every_zone);
        }
    }

    /// Says whether there is a finer search that could settle some of these.
    fn sharpen(&mut self, doubts: Vec<Doubt>) -> Result<bool, Refusal> {
        let (before, mut is_finer, mut needs_every_zone) = (self.precision.clone(), false, false);
        let may_be_hulls = before.hulls && !doubts.is_empty();
        for doubt in doubts {
            match doubt {
                Doubt::Refusal(refusal) => return Err(refusal),
                Doubt::Inclusion => needs_every_zone = true,
                Doubt::Suspension(activities) => {
                    for activity in activities {
                        let known = before.suspensions.get(&activity);
                        let finer = if known.is_some() { Suspension::Split } else { Suspension::Bounded };
                        is_finer |= known != Some(&finer);
                        self.precision.suspensions.insert(activity, finer);
                    }
                }
                Doubt::Crowded | Doubt::Seconds => {}
            }
        }
        if may_be_hulls {
            self.precision.hulls = is_finer;
            return Ok(true);
        }
        self.precision.every_zone = !is_finer && !self.is_measuring();
        Ok(is_finer || (needs_every_zone && self.precision.every_zone && !before.every_zone))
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
