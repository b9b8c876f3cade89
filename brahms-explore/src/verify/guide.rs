//! A chooser that steers a run towards where failures hide.
//!
//! It takes each side of a coin equally often, and favours the ends of a range and finishes that coincide, or miss
//! by a second. Some runs answer each question the same way every time, so that they come to loop.

use std::hash::{BuildHasher, Hash};

use brahms_model::ir::{ConceptId, Time};
use brahms_semantics::{Chooser, Draw, FreeChoice, RandomDuration, Ranker, System};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(super) struct Guide {
    dice: ChaCha8Rng,
    seed: u64,
    /// Of each four questions, how many it answers by habit.
    habit: u64,
}

impl Guide {
    pub fn new(seed: u64) -> Self {
        Self { dice: ChaCha8Rng::seed_from_u64(seed), seed, habit: [0, 4, 0, 3][seed as usize % 4] }
    }

    pub fn never_varies(&self) -> bool {
        self.habit == 4
    }

    fn number(&mut self, question: impl Hash) -> u64 {
        if self.dice.random_range(0..4) >= self.habit {
            return self.dice.random();
        }
        brahms_sim::seed_of_run(self.seed, rustc_hash::FxBuildHasher.hash_one(question))
    }
}

impl Chooser for Guide {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        self.number((choice.who, choice.options)) as usize % choice.options.len()
    }

    fn chance(&mut self, _: &System, draw: &Draw) -> bool {
        self.number((draw.who, draw.span)).is_multiple_of(2)
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let RandomDuration { who, activity, min, max, .. } = *duration;
        let number = self.number((who, activity));
        let (kind, rest) = (number % if self.never_varies() { 4 } else { 8 }, number / 8);
        let finishes = system
            .concepts()
            .filter_map(|other| system.time_left(other))
            .map(|left| (left.latest + rest % 3).saturating_sub(1));
        let near: Vec<_> =
            finishes.filter(|seconds| kind > 4 && (min..=max).contains(seconds)).take(64).collect();
        Some(match kind {
            0 | 1 => min,
            2 | 3 => max,
            _ if near.is_empty() => min + rest % (max - min + 1),
            _ => near[(rest / 3) as usize % near.len()],
        })
    }
}

impl Ranker for Guide {
    fn rank(&mut self, _: &System, who: ConceptId) -> u32 {
        (self.number(who) >> 32) as u32
    }
}
