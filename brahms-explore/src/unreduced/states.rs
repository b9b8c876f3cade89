//! Whole states, stored so that those which are alike share their parts.

use brahms_model::ir::{ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{Level, Population, Position, Snapshot, Store, System, Window};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interner::Interner;
use crate::space::Width;

#[derive(Default)]
pub struct States {
    concepts: Interner<Part>,
    populations: Interner<Population>,
    /// A population, and the part of each concept.
    systems: Interner<(u32, Vec<u32>)>,
    states: Interner<State>,
}

/// For one concept: its beliefs, its work, its time left and the facts about it.
type Part = ((Store, Level, Option<Window>), Store);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    /// From [`States::parts`].
    pub parts: u32,
    pub position: Position,
    pub clock: Time,
}

impl States {
    /// The same number exactly for equal snapshots.
    pub fn parts(&mut self, snapshot: Snapshot) -> u32 {
        let parts = snapshot.performers.into_iter().zip(snapshot.facts);
        let parts = parts.map(|part| self.concepts.intern(&part)).collect();
        self.systems.intern(&(self.populations.intern(&snapshot.population), parts))
    }

    /// Numbers distinct states from 0.
    pub fn add(&mut self, state: &State) -> u32 {
        self.states.intern(state)
    }

    pub fn get(&self, index: u32) -> &State {
        &self.states.items[index as usize]
    }

    pub fn system<'p>(&self, program: &'p Program, state: &State) -> System<'p> {
        let (population, parts) = &self.systems.items[state.parts as usize];
        let (performers, facts) =
            parts.iter().map(|&part| self.concepts.items[part as usize].clone()).unzip();
        let population = self.populations.items[*population as usize].clone();
        System::from_snapshot(program, Snapshot { performers, facts, population }, state.clock)
    }

    /// The slots and times left with the most distinct values.
    pub fn widest(&self, program: &Program) -> Vec<Width> {
        let Some(last) = self.states.items.last() else { return Vec::new() };
        let names = self.system(program, last);
        let each_part = self.systems.items.iter().flat_map(|(_, parts)| (0..).map(ConceptId).zip(parts));
        let (mut slots, mut times) = (FxHashMap::default(), FxHashMap::default());
        for (who, &part) in each_part.collect::<FxHashSet<_>>() {
            let ((beliefs, _, left), facts) = &self.concepts.items[part as usize];
            for (holder, store) in [(Some(who), beliefs), (None, facts)] {
                for (slot, value) in store.iter() {
                    slots.entry((holder, slot)).or_insert_with(FxHashSet::default).insert(value);
                }
            }
            times.entry(who).or_insert_with(FxHashSet::default).insert(left);
        }
        let slots = slots.into_iter().map(|((holder, slot), values)| match holder {
            Some(who) => (format!("{} believes {}", names.name(who), names.slot_text(slot)), values.len()),
            None => (format!("fact {}", names.slot_text(slot)), values.len()),
        });
        let times =
            times.into_iter().map(|(who, left)| (format!("{}'s time left", names.name(who)), left.len()));
        let wide = slots.chain(times).filter(|(_, values)| *values > 1);
        let mut widest: Vec<Width> =
            wide.map(|(what, values)| Width { what, values: values as u64 }).collect();
        widest.sort_by(|left, right| right.values.cmp(&left.values).then_with(|| left.what.cmp(&right.what)));
        widest.truncate(10);
        widest
    }
}
