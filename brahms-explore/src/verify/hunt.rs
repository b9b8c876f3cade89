//! Hunts for failures with guided runs, once a search has turned out to be large.
//!
//! How much is hunted depends only on how many states there are, so the output does not depend on the threads.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use brahms_model::ir::{Claim, Time};

use super::guide::Guide;
use super::judge::Judge;
use super::witness::{Course, Witness};
use super::{Judgement, Problem, Refusal, Verification, runaway};
use crate::limits::{Counts, Limit, Limits};
use crate::subject::Subject;

/// A hunt fires one rule for this many states of the search, which grows fourfold from one hunt to the next.
const STATES_FOR_A_RULE: u64 = 24;
const LEAST_EFFORT: u64 = 400;
/// A search with over a quarter of its states still to expand will be large, and gets its first hunt this much sooner.
const HEAD_START: u64 = 16;

pub(super) struct Hunter<'a> {
    verification: Verification<'a>,
    hunts: AtomicU32,
    quarry: Mutex<Quarry>,
    runaway: OnceLock<Option<Problem>>,
}

#[derive(Default)]
pub(super) struct Quarry {
    runs: u64,
    /// By property: its judgement, and the hunt that gave it.
    pub found: Vec<Option<(Judgement, u32)>>,
    pub problems: Vec<Problem>,
    pub refusal: Option<Refusal>,
}

impl<'a> Hunter<'a> {
    pub fn new(verification: Verification<'a>) -> Self {
        let found = vec![None; verification.plan.properties.properties.len()];
        Self {
            verification,
            hunts: 0.into(),
            quarry: Mutex::new(Quarry { found, ..Quarry::default() }),
            runaway: OnceLock::new(),
        }
    }

    pub fn quarry(&self) -> MutexGuard<'_, Quarry> {
        self.quarry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn runaway(&self) -> Option<&Problem> {
        self.runaway.get()?.as_ref()
    }

    /// Whether a property is decided by as many hunts as a search of this size calls for.
    pub fn has_decided(&self, property: usize, hunts: u32) -> bool {
        let options = self.verification.plan.options;
        if hunts == 0 || options.unreduced || options.reductions.hunting_from.is_none() {
            return false;
        }
        let mut quarry = self.quarry();
        while self.hunts.load(Relaxed) < hunts && quarry.found[property].is_none() {
            let hunt = self.hunts.fetch_add(1, Relaxed) + 1;
            let refusal = self.hunt(&mut quarry, hunt).err();
            quarry.refusal = quarry.refusal.take().or(refusal);
        }
        quarry.found[property].as_ref().is_some_and(|(_, hunt)| *hunt <= hunts)
    }

    fn hunt(&self, quarry: &mut Quarry, hunt: u32) -> Result<(), Refusal> {
        let Verification { plan, search_limits, .. } = self.verification;
        let properties = &plan.properties.properties;
        let open: Vec<usize> = (0..properties.len())
            .filter(|&it| quarry.found[it].is_none() && plan.can_be_decided_early(it))
            .collect();
        // For each property, the shortest run so far that decides it.
        let mut best: Vec<Option<std::rc::Rc<Witness>>> = vec![None; open.len()];
        let first = plan.options.reductions.hunting_from.unwrap_or(0);
        let states = first.saturating_mul(4_u64.saturating_pow(hunt - 1));
        let mut effort = (states / STATES_FOR_A_RULE).max(first / 2).max(LEAST_EFFORT);
        let mut spent = if open.is_empty() && !quarry.problems.is_empty() { effort } else { 0 };
        while spent < effort && search_limits.exceeded(0, 0).is_none() {
            quarry.runs += 1;
            // Most runs are short, and a few long. Once there is one for each property, only shorter ones are sought.
            let usual = (effort / 4).min(256 << (quarry.runs / 4).trailing_zeros().min(12));
            let shortest = best.iter().try_fold(0, |longest, it| Some(it.as_ref()?.rules.max(longest)));
            let mut guide = Guide::new(quarry.runs);
            let course = Course {
                most_rules: shortest.unwrap_or(usual),
                until: Time::MAX,
                lap: None,
                may_recur: guide.never_varies(),
            };
            let witness = std::rc::Rc::new(Witness::new(self.verification, &mut guide, course));
            if shortest.is_some() && !open.is_empty() {
                effort = effort.min(spent * 2);
            }
            spent += (witness.rules + 32) * if shortest.is_some() { 1 + effort / 200_000 } else { 1 };
            let subject =
                Subject::new(crate::space::Space::graph(&*witness), &plan.properties, false, search_limits);
            for (&index, best) in open.iter().zip(&mut best) {
                // One run cannot show that there was no way out of a wait, unless it ends there.
                let counts = witness.finishes() || !matches!(properties[index].claim, Claim::DeadlockFree);
                if counts
                    && best.as_ref().is_none_or(|it| witness.rules < it.rules)
                    && super::is_broken(&subject, &properties[index])
                {
                    *best = Some(witness.clone());
                }
            }
            if subject.erring && quarry.problems.is_empty() {
                quarry.problems = Judge::new(self.verification, &*witness).problems()?;
            }
        }
        for (index, witness) in open.into_iter().zip(best) {
            let Some(witness) = witness else { continue };
            let judgement = Judge::new(self.verification, &*witness).judge(index, true)?;
            if judgement.trace.is_some() {
                search_limits.answered(&judgement);
                quarry.found[index] = Some((judgement, hunt));
            }
        }
        Ok(())
    }
}

/// The limits of one search, which also end it once hunting has decided all that it was for.
pub(super) struct Chase<'h, 'a> {
    pub hunter: &'h Hunter<'a>,
    pub properties: Vec<usize>,
    /// What one of its states costs, in states of a search by seconds.
    weight: u64,
    /// How many hunts it has called for, and been left undecided by.
    hunts: AtomicU32,
    is_caught: AtomicBool,
    is_widening: AtomicBool,
}

impl<'h, 'a> Chase<'h, 'a> {
    pub fn new(hunter: &'h Hunter<'a>, properties: Vec<usize>, weight: u64) -> Self {
        Self {
            hunter,
            properties,
            weight,
            hunts: 0.into(),
            is_caught: false.into(),
            is_widening: false.into(),
        }
    }

    /// What stopped a search, unless that was the hunt's success.
    pub fn limit(&self, limit: Option<Limit>) -> Option<Limit> {
        limit.filter(|_| !self.is_caught.load(Relaxed))
    }

    pub fn has_decided(&self, property: usize) -> bool {
        self.hunter.has_decided(property, self.hunts.load(Relaxed))
    }
}

impl Limits for Chase<'_, '_> {
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit> {
        let limit = self.hunter.verification.search_limits.exceeded(states, extra_bytes);
        let first = self.hunter.verification.plan.options.reductions.hunting_from.unwrap_or(Time::MAX);
        let hunts = (states * self.weight / first).checked_ilog(4).map_or(0, |more| 1 + more);
        let hunts = hunts.max((self.is_widening.load(Relaxed) && states * HEAD_START >= first).into());
        if limit.is_some() || hunts <= self.hunts.load(Relaxed) {
            return limit;
        }
        let undecided = self.properties.iter().filter(|&&it| !self.hunter.has_decided(it, hunts)).count();
        if undecided > 0 || self.properties.is_empty() {
            self.hunts.fetch_max(hunts, Relaxed);
            return None;
        }
        self.is_caught.store(true, Relaxed);
        Some(Limit::Interrupt)
    }

    fn progress(&self, progress: Counts) {
        self.is_widening.store(4 * progress.waiting > progress.states, Relaxed);
        self.hunter.verification.search_limits.progress(progress);
    }

    fn is_runaway(&self) -> bool {
        self.hunter.runaway.get_or_init(|| runaway::find(self.hunter.verification)).is_some()
    }
}
