//! The one interface through which every search asks what follows a state.

use brahms_model::ir::ConceptId;
use brahms_semantics::{Enumerator, RoundKind, System};

use super::instants::blocks::{Expansion, Recorder};
use super::instants::{Instant, Step};
use super::packing::bits::{self, Bits, Wide};
use super::packing::machine::{Fired, Footprint};
use super::packing::masks::Mask;
use super::shared::{Halt, Shared};
use super::turns::Turns;
use crate::space::Detail;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Observations,
    Blocks,
    Explanation,
    /// Only to ask what turns would do, in states that may not be reachable.
    Groups,
}

/// What must be free of one another, among sets of those who may be due.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Freedom {
    /// Their finish turns. A set that is not free of all the others is left out.
    Finishes,
    /// All that follows, until the state settles. The first set is bound up with those who have finished.
    Instants,
}

/// To find out whether more turns than this are free of the others would cost more than it could save.
const LARGEST_GROUP: usize = 4;

/// One thread's part of a search.
pub struct Successors<'s, 'a> {
    shared: &'s Shared<'a>,
    purpose: Purpose,
    expander: Option<Box<dyn Expand<'a> + 's>>,
}

impl<'s, 'a> Successors<'s, 'a> {
    pub fn new(shared: &'s Shared<'a>, purpose: Purpose) -> Self {
        Self { shared, purpose, expander: None }
    }

    /// Each of `states` has `stride` words. With [`Step::Start`], the first stands for the start, and the rest wait.
    pub fn expand(&mut self, states: &[u64], stride: usize, step: Step, expansion: &mut Expansion) {
        loop {
            expansion.clear();
            if self.expander.as_mut().and_then(|it| it.expand(states, stride, step, expansion)).is_some() {
                return;
            }
            self.expander = None;
            self.expander = Some(self.fitting());
        }
    }

    pub fn system(&mut self, state: &[u64]) -> System<'a> {
        self.ask(|expander| expander.system(state))
    }

    /// Divides those who may be due. `None` if that is not cheap.
    pub fn divide(
        &mut self,
        state: &[u64],
        due: &[ConceptId],
        by: Freedom,
    ) -> Result<Option<Vec<Vec<ConceptId>>>, Halt> {
        match self.ask(|expander| expander.divide(state, due, by)) {
            Err(Halt::Crowded) => Ok(None),
            sets => sets.map(Some),
        }
    }

    /// The state after the performer's finish turn and the first rule of its think turn, unless one meets an error.
    pub fn skip(&mut self, state: &[u64], who: ConceptId) -> Result<Option<Vec<u64>>, Halt> {
        self.ask(|expander| expander.skip(state, who))
    }

    fn ask<T>(&mut self, question: impl Fn(&mut dyn Expand<'a>) -> Option<T>) -> T {
        loop {
            if let Some(answer) = self.expander.as_mut().and_then(|expander| question(&mut **expander)) {
                return answer;
            }
            self.expander = Some(self.fitting());
        }
    }

    fn fitting(&self) -> Box<dyn Expand<'a> + 's> {
        let (words, actors) = {
            let layout = self.shared.layout();
            (layout.words(), layout.actors.len())
        };
        let (shared, purpose) = (self.shared, self.purpose);
        match (words, actors) {
            (..=2, ..=64) => Box::new(Expander::<[u64; 2]>::new(shared, purpose, 2, 1)),
            (..=4, ..=64) => Box::new(Expander::<[u64; 4]>::new(shared, purpose, 4, 1)),
            (..=8, ..=64) => Box::new(Expander::<[u64; 8]>::new(shared, purpose, 8, 1)),
            // The words to spare cost time in each round, and to outgrow them costs a fresh start.
            _ => Box::new(Expander::<Wide<24>>::new(
                shared,
                purpose,
                words + (words / 2).min(16 + words / 16),
                actors / 56 + 1,
            )),
        }
    }
}

/// Each method gives `None` once the layout has outgrown its width.
trait Expand<'a>: Send {
    fn expand(&mut self, states: &[u64], stride: usize, step: Step, expansion: &mut Expansion) -> Option<()>;

    fn system(&mut self, state: &[u64]) -> Option<System<'a>>;

    fn skip(&mut self, state: &[u64], who: ConceptId) -> Option<Result<Option<Vec<u64>>, Halt>>;

    fn divide(
        &mut self,
        state: &[u64],
        due: &[ConceptId],
        by: Freedom,
    ) -> Option<Result<Vec<Vec<ConceptId>>, Halt>>;
}

struct Expander<'s, 'a, B: Bits> {
    purpose: Purpose,
    sorts: bool,
    usual: Instant<'s, 'a, B>,
    /// For an instant with a cycle, which must keep its odds.
    careful: Instant<'s, 'a, B>,
    recorder: Recorder<B>,
    order: Vec<u32>,
}

impl<'s, 'a, B: Bits> Expander<'s, 'a, B> {
    fn new(shared: &'s Shared<'a>, purpose: Purpose, words: usize, actor_words: usize) -> Self {
        let instant = |detail, careful| {
            let mut instant = Instant::new(Turns::new(shared, detail, words, actor_words));
            instant.turns.notes.wanted = purpose == Purpose::Explanation;
            instant.careful = careful;
            if purpose == Purpose::Groups {
                (instant.turns.machine.notes_coverage, instant.turns.largest_group) = (false, LARGEST_GROUP);
            }
            instant
        };
        let detail = shared.question.detail;
        Self {
            purpose,
            sorts: shared.zones.is_none() && !shared.alike.0.is_empty(),
            usual: instant(detail, false),
            careful: instant(detail.max(Detail::Odds), true),
            recorder: Recorder::default(),
            order: Vec::new(),
        }
    }

    #[inline]
    fn expand_one(&mut self, step: Step, state: &B, expansion: &mut Expansion) -> Option<Result<(), Halt>> {
        let mut instant = &mut self.usual;
        let mut source = match retry(instant, |it| it.expand(step, state))? {
            Ok(source) => source,
            Err(halt) => return Some(Err(halt)),
        };
        let cyclic = instant.subgraph.goes_back && !instant.subgraph.sort_backwards(&mut self.order);
        if cyclic {
            instant = &mut self.careful;
            instant.turns.follow_layout()?;
            source = match retry(instant, |it| it.expand(step, state))? {
                Ok(source) => source,
                Err(halt) => return Some(Err(halt)),
            };
        }
        let before = expansion.hashes.len();
        if self.purpose == Purpose::Observations {
            self.recorder.note_observations(instant, source, cyclic, expansion);
        } else {
            self.recorder.write_block(instant, source, expansion);
        }
        if self.sorts {
            self.sort(before, expansion)?;
        }
        expansion.degrees.push((expansion.hashes.len() - before) as u32);
        Some(Ok(()))
    }

    /// Sorts the members in the successors from this one on.
    fn sort(&mut self, first: usize, expansion: &mut Expansion) -> Option<()> {
        let successors = expansion.successors.chunks_exact_mut(expansion.stride).zip(&mut expansion.hashes);
        let mut sorted = Vec::new();
        for (state, hash) in successors.skip(first) {
            sorted.clear();
            sorted.extend_from_slice(state);
            let permutation = self.usual.turns.symmetry.sort(&mut sorted);
            if !permutation.is_identity() {
                let (own, beyond) = sorted.split_at(state.len());
                beyond.iter().all(|&word| word == 0).then(|| state.copy_from_slice(own))?;
                *hash = bits::hash(state, 0);
            }
            expansion.permutations.extend((self.purpose == Purpose::Explanation).then_some(permutation));
        }
        Some(())
    }

    fn unpack(&self, words: &[u64]) -> B {
        let mut state = self.usual.turns.machine.cells.zero.clone();
        state.as_mut().iter_mut().zip(words).for_each(|(word, stored)| *word = *stored);
        state
    }
}

#[inline]
fn retry<B: Bits, T>(
    instant: &mut Instant<B>,
    attempt: impl Fn(&mut Instant<B>) -> Result<T, Halt>,
) -> Option<Result<T, Halt>> {
    let mut retries = 0;
    loop {
        match attempt(instant) {
            Ok(source) => return Some(Ok(source)),
            Err(Halt::Stale) => {
                // Each retry stands for a new state, which is how an instant that creates for ever is stopped.
                retries += 1;
                let states = if retries > 255 { retries } else { 0 };
                if let Err(limit) = instant.turns.machine.shared.pace().store(states, 0) {
                    return Some(Err(Halt::Limit(limit)));
                }
                instant.turns.follow_layout()?;
            }
            Err(halt) => return Some(Err(halt)),
        }
    }
}

impl<'a, B: Bits> Expand<'a> for Expander<'_, 'a, B> {
    fn expand(&mut self, states: &[u64], stride: usize, step: Step, expansion: &mut Expansion) -> Option<()> {
        self.usual.turns.follow_layout()?;
        expansion.stride = self.usual.turns.machine.cells.zero.as_ref().len();
        for (index, words) in states.chunks_exact(stride).enumerate() {
            let state = self.unpack(words);
            let step = if step == Step::Start && index > 0 { Step::Wait } else { step };
            expansion.halt = self.expand_one(step, &state, expansion)?.err();
            if expansion.halt.is_some() {
                break;
            }
        }
        Some(())
    }

    fn divide(
        &mut self,
        state: &[u64],
        due: &[ConceptId],
        by: Freedom,
    ) -> Option<Result<Vec<Vec<ConceptId>>, Halt>> {
        self.usual.turns.follow_layout()?;
        let state = self.unpack(state);
        retry(&mut self.usual, |instant| match by {
            Freedom::Finishes => instant.finish_groups(&state, due),
            Freedom::Instants => instant.sides(&state, due),
        })
    }

    fn skip(&mut self, state: &[u64], who: ConceptId) -> Option<Result<Option<Vec<u64>>, Halt>> {
        self.usual.turns.follow_layout()?;
        let state = self.unpack(state);
        retry(&mut self.usual, |Instant { turns, .. }| {
            let (mut state, mut drift, mut footprint) =
                (state.clone(), B::Mask::empty(), Footprint::default());
            turns.machine.restore(&state);
            let actor = turns.machine.cells.actor_of[&who];
            for kind in [RoundKind::Finish, RoundKind::Think] {
                match turns.machine.fire(&drift, actor, kind, &mut Enumerator::default(), &mut footprint)? {
                    Fired::Rule(next) => drift = next,
                    Fired::Nothing | Fired::Error(_) => return Ok(None),
                }
            }
            drift.flip_in(&mut state);
            Ok(Some(state.as_ref().to_vec()))
        })
    }

    fn system(&mut self, state: &[u64]) -> Option<System<'a>> {
        self.usual.turns.follow_layout()?;
        let state = self.unpack(state);
        let machine = &mut self.usual.turns.machine;
        machine.restore(&state);
        Some(System::from_snapshot(machine.shared.question.program, machine.system.snapshot(), 0))
    }
}
