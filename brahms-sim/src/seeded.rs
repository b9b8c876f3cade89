//! Choosing at random, repeatably.

use brahms_model::ir::{ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, Ending, FreeChoice, RandomDuration, Ranker, RunOptions, Stepper, System, simulate,
};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::observers::Silent;

/// Draws chance by its odds, and free choices uniformly.
#[derive(Clone, Debug)]
pub struct Seeded(pub(crate) ChaCha8Rng);

impl Seeded {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

/// How many seeds a run of a sample may have.
pub(crate) const SEEDS: u64 = 1 << 49;

/// The seed of run `index` of a sample. It has at most 15 digits, so spreadsheets and JSON readers keep it.
pub fn seed_of_run(seed: u64, index: u64) -> u64 {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(index);
    generator.next_u64() >> (u64::BITS - SEEDS.ilog2())
}

/// One run that nobody watches.
pub fn run(program: &Program, options: RunOptions, seed: u64) -> (System<'_>, Ending) {
    simulate(program, options, &mut Seeded::new(seed), &mut Silent)
}

impl Chooser for Seeded {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        self.0.random_range(0..choice.options.len())
    }

    fn chance(&mut self, _: &System, draw: &Draw) -> bool {
        self.0.random::<f64>() < draw.odds
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        Some(self.0.random_range(duration.min..=duration.max))
    }

    fn seed(&mut self) -> Option<u64> {
        Some(self.0.next_u64())
    }
}

impl Ranker for Seeded {
    fn rank(&mut self, _: &System, _: ConceptId) -> u32 {
        (self.0.next_u64() >> 32) as u32
    }
}

impl Stepper for Seeded {
    fn next_turn(&mut self, _: &System, pending: &[ConceptId]) -> usize {
        self.0.random_range(0..pending.len())
    }

    fn is_over(&mut self, _: &System, _: ConceptId, odds: f64) -> bool {
        self.0.random::<f64>() < odds
    }
}
