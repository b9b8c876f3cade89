//! Noticing that a run has stopped letting time pass.

use std::collections::BTreeSet;

use brahms_model::ir::{ConceptId, DetectableKey, FrameKey};
use rustc_hash::FxHashMap;

use crate::event::Event;
use crate::state::{Snapshot, System, prefetch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub kind: DivergenceKind,
    /// The frames that were starting again and again.
    pub frames: BTreeSet<(ConceptId, FrameKey)>,
    /// The detectables that were acting on them.
    pub detectables: BTreeSet<(ConceptId, DetectableKey)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivergenceKind {
    /// A state came back with no branching in between, so the run can never leave the loop.
    Recurrence,
    /// This performer fired the most rules allowed at one instant.
    TooManyRules(ConceptId),
}

/// Counts the rules of an instant, and compares states only once they are suspiciously many.
#[derive(Default)]
pub(super) struct Watch {
    /// For each performer, the instant of its latest rule, and how many it has fired in it.
    counts: Vec<(u32, u32)>,
    instant: u32,
    /// The state to compare with, which moves on at each power of two (Brent, 1980).
    marked: Option<Marked>,
    last_marked: u64,
    frames: FxHashMap<(ConceptId, FrameKey), u64>,
    detectables: FxHashMap<(ConceptId, DetectableKey), u64>,
    ticks: u64,
}

struct Marked {
    who: ConceptId,
    snapshot: Snapshot,
    waiting: Vec<ConceptId>,
    tick: u64,
}

/// A performer's rules at one instant are not looked into until there have been this many.
pub(super) const SUSPICIOUS: u32 = 64;

impl Watch {
    pub fn next_instant(&mut self) {
        self.instant = self.instant.wrapping_add(1);
        if self.instant == 0 {
            self.counts.clear();
        }
        if self.ticks > 0 {
            *self =
                Self { counts: std::mem::take(&mut self.counts), instant: self.instant, ..Self::default() };
        }
    }

    /// The run has branched, so an earlier state proves nothing by coming back.
    pub fn branch(&mut self) {
        if self.marked.is_some() {
            self.marked = None;
        }
    }

    /// How many rules the performer has fired at this instant, for the caller to add to.
    #[inline]
    pub fn count(&mut self, who: ConceptId) -> &mut u32 {
        if who.index() >= self.counts.len() {
            self.counts.resize(who.index() + 1, (self.instant, 0));
        }
        let (instant, count) = &mut self.counts[who.index()];
        if std::mem::replace(instant, self.instant) != self.instant {
            *count = 0;
        }
        count
    }

    pub fn prefetch(&self, who: ConceptId) {
        prefetch(self.counts.as_ptr().wrapping_add(who.index()), 1);
    }

    /// Looks into one of suspiciously many rules.
    #[cold]
    pub fn examine(&mut self, system: &System, seen: Suspect<'_>, events: &[Event]) -> Option<Divergence> {
        let Suspect { who, count, most, selected, waiting } = seen;
        self.ticks += 1;
        self.frames.extend(selected.map(|frame| ((who, frame), self.ticks)));
        for event in events {
            if let Event::Detect { who, detectable } = event {
                self.detectables.insert((*who, *detectable), self.ticks);
            }
        }
        if count >= most {
            return Some(self.report(DivergenceKind::TooManyRules(who), self.ticks / 2));
        }
        if let Some(marked) =
            self.marked.as_ref().filter(|marked| marked.who == who && waiting == Some(&marked.waiting[..]))
        {
            let (beliefs, work, _) = &marked.snapshot.performers[who.index()];
            let performer = system.performer(who);
            if performer.work == *work && performer.beliefs == *beliefs && system.matches(&marked.snapshot) {
                return Some(self.report(DivergenceKind::Recurrence, marked.tick));
            }
        }
        // Copying the state must not cost more than the rules that came before it.
        if let Some(waiting) = waiting
            && self.ticks >= 2 * self.last_marked
            && self.ticks * 8 >= system.performers.len() as u64
        {
            self.marked = Some(Marked {
                who,
                snapshot: system.snapshot(),
                waiting: waiting.to_vec(),
                tick: self.ticks,
            });
            self.last_marked = self.ticks;
        }
        None
    }

    fn report(&self, kind: DivergenceKind, since: u64) -> Divergence {
        fn recent<K: Copy + Ord>(ticks: &FxHashMap<K, u64>, since: u64) -> BTreeSet<K> {
            ticks.iter().filter(|(_, tick)| **tick > since).map(|(key, _)| *key).collect()
        }
        Divergence {
            kind,
            frames: recent(&self.frames, since),
            detectables: recent(&self.detectables, since),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Suspect<'a> {
    pub who: ConceptId,
    pub count: u32,
    pub most: u32,
    pub selected: Option<FrameKey>,
    /// After a think rule, those with a turn still to come in this round.
    pub waiting: Option<&'a [ConceptId]>,
}

impl System<'_> {
    fn matches(&self, snapshot: &Snapshot) -> bool {
        self.population == snapshot.population
            && self.facts == snapshot.facts
            && self.performers.iter().zip(&snapshot.performers).all(|(performer, (beliefs, work, left))| {
                performer.work == *work
                    && performer.beliefs == *beliefs
                    && self.time_left(performer.identity) == *left
            })
    }
}
