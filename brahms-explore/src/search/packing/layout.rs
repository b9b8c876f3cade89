//! Where each part of a state lies in its packed form.
//!
//! The layout is learnt during the search, and only ever grows: a part gets a cell when a rule first writes
//! it, and a cell gets another field when it runs out of codes. Zero stands for the value at the start, so
//! states that were packed earlier stay valid.

use std::sync::Arc;

use brahms_model::ir::{ConceptId, Slot, Value};
use brahms_semantics::{Holder, Level, Population, Window};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bits::Bits;
use super::masks::Mask;
use super::timers;
use crate::interner::Interner;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The bit of an atom. Atoms come first, in order.
    Atom(u32),
    Clock,
    Population,
    Work(ConceptId),
    /// One more than the least time left, or 0 outside an activity.
    Earliest(ConceptId),
    /// The most time left, less the least.
    Spread(ConceptId),
    /// Whether those two are of a token.
    Token(ConceptId),
    Slot(Holder, Slot),
    /// Whether a concept's location fact is an area. Asking who is in one area reads only these, so moves
    /// between other areas do not conflict with it.
    Resides(ConceptId, ConceptId),
}

impl Part {
    /// The concept with which a system keeps it.
    pub fn owner(self) -> Option<ConceptId> {
        match self {
            Self::Work(who) | Self::Earliest(who) | Self::Spread(who) | Self::Token(who) => Some(who),
            Self::Slot(holder, slot) => Some(holder.believer().unwrap_or(slot.subject)),
            Self::Atom(_) | Self::Clock | Self::Population | Self::Resides(..) => None,
        }
    }
}

/// Some bits of a cell, all in one word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    pub word: u32,
    shift: u8,
    /// The lowest bit of the code that it holds.
    from: u8,
    ones: u64,
}

impl Field {
    pub fn add_to<B: Bits>(self, mask: &mut B) {
        mask.as_mut()[self.word as usize] |= self.mask();
    }

    /// Within its word.
    pub fn mask(self) -> u64 {
        self.ones << self.shift
    }

    pub fn bits(self) -> impl Iterator<Item = usize> {
        let first = self.word as usize * 64 + usize::from(self.shift);
        first..first + self.ones.count_ones() as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub fields: SmallVec<[Field; 2]>,
}

impl Cell {
    #[inline]
    pub fn get(&self, state: &(impl AsRef<[u64]> + ?Sized)) -> u64 {
        let state = state.as_ref();
        self.fields
            .iter()
            .fold(0, |code, it| code | (state[it.word as usize] >> it.shift & it.ones) << it.from)
    }

    #[inline]
    pub fn set(&self, state: &mut impl AsMut<[u64]>, code: u64) {
        for field in &self.fields {
            let word = &mut state.as_mut()[field.word as usize];
            *word = *word & !(field.ones << field.shift) | (code >> field.from & field.ones) << field.shift;
        }
    }

    pub fn add_to<B: Bits>(&self, mask: &mut impl Mask<B>) {
        self.fields.iter().for_each(|field| mask.add_word(field.word as usize, field.mask()));
    }

    /// Sets it as [`Self::set`] does, and flips in `flips` the bits that this changes.
    pub fn change<B: Bits>(&self, state: &mut B, code: u64, flips: &mut B::Mask) {
        for field in &self.fields {
            let word = &mut state.as_mut()[field.word as usize];
            let changed = (*word ^ (code >> field.from << field.shift)) & field.mask();
            *word ^= changed;
            flips.flip_word(field.word as usize, changed);
        }
    }

    pub fn fits(&self, code: u64) -> bool {
        width_of(code) <= self.width()
    }

    fn width(&self) -> u32 {
        self.fields.iter().map(|field| field.ones.count_ones()).sum()
    }
}

fn width_of(code: u64) -> u32 {
    u64::BITS - code.leading_zeros()
}

/// The values that a cell's codes stand for.
pub enum Codes {
    /// The code is the number.
    Number,
    Values(Interner<Option<Value>>),
    Work(Interner<Arc<Level>>),
    Populations(Interner<Arc<Population>>),
}

/// Shared by all threads, each of which follows it with a copy of the cells.
#[derive(Default)]
pub struct Layout {
    pub parts: Vec<Part>,
    pub codes: Vec<Codes>,
    /// Each field with its cell, in the order in which they were added.
    pub fields: Vec<(usize, Field)>,
    /// The performers that can take turns, in declaration order, then the created concepts up to the last that can.
    pub actors: Vec<ConceptId>,
    pub cells: Vec<Cell>,
    index: FxHashMap<Part, usize>,
    /// The bits taken in each word.
    taken: Vec<u8>,
}

impl Layout {
    pub fn words(&self) -> usize {
        self.taken.len()
    }

    pub fn add_cell(&mut self, part: Part, codes: Codes, width: u32) {
        if let std::collections::hash_map::Entry::Vacant(entry) = self.index.entry(part) {
            entry.insert(self.parts.len());
            self.parts.push(part);
            self.codes.push(codes);
            self.cells.push(Cell::default());
            self.widen(self.parts.len() - 1, width);
        }
    }

    pub fn add_actor(&mut self, who: ConceptId) {
        if !self.index.contains_key(&Part::Work(who)) {
            self.actors.push(who);
            self.add_cell(Part::Work(who), Codes::Work(Interner::of(Arc::default())), 5);
            self.add_cell(Part::Earliest(who), Codes::Number, 3);
            self.add_cell(Part::Spread(who), Codes::Number, 0);
            self.add_cell(Part::Token(who), Codes::Number, 0);
        }
    }

    pub fn cell_of(&self, part: Part) -> usize {
        self.index[&part]
    }

    /// Sets a cell of a state that is as long as it needs to be.
    pub fn put(&mut self, cell: usize, state: &mut Vec<u64>, code: u64) {
        self.make_room(cell, code);
        state.resize(state.len().max(self.words()), 0);
        self.cells[cell].set(state, code);
    }

    /// An actor's work, and its time left or its token, in a state of any length.
    pub fn activity(&self, who: ConceptId, state: &mut Vec<u64>) -> (&Arc<Level>, Option<Window>) {
        state.resize(state.len().max(self.words()), 0);
        let first = self.cell_of(Part::Work(who));
        let [work, left @ ..] = [0, 1, 2, 3].map(|it| self.cells[first + it].get(state));
        let Codes::Work(levels) = &self.codes[first] else {
            unreachable!("an actor's first cell is its work")
        };
        (&levels.items[work as usize], timers::window(left))
    }

    pub fn put_time_left(&mut self, who: ConceptId, state: &mut Vec<u64>, left: Window) {
        let cells = self.cell_of(Part::Work(who)) + 1..;
        cells.zip(timers::codes(Some(left))).for_each(|(cell, code)| self.put(cell, state, code));
    }

    /// Widens a cell, if need be, to hold a code.
    pub fn make_room(&mut self, cell: usize, code: u64) {
        self.widen(cell, width_of(code).saturating_sub(self.cells[cell].width()));
    }

    fn widen(&mut self, cell: usize, bits: u32) {
        if bits == 0 {
            return;
        }
        let recent = self.taken.len().saturating_sub(8);
        let roomy = (recent..self.taken.len()).find(|&word| u32::from(self.taken[word]) + bits <= u64::BITS);
        let word = roomy.unwrap_or_else(|| {
            self.taken.push(0);
            self.taken.len() - 1
        });
        let from = self.cells[cell].width() as u8;
        let field =
            Field { word: word as u32, shift: self.taken[word], from, ones: u64::MAX >> (u64::BITS - bits) };
        self.taken[word] += bits as u8;
        self.cells[cell].fields.push(field);
        self.fields.push((cell, field));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_keeps_its_codes_as_the_layout_grows() {
        let (mut layout, mut state) = (Layout::default(), Vec::new());
        (0..30).for_each(|who| layout.add_cell(Part::Earliest(ConceptId(who)), Codes::Number, 1));
        for round in 1..4 {
            let code = |cell: usize| (cell as u64 + 1) << (12 * round);
            (0..30).for_each(|cell| layout.put(cell, &mut state, code(cell)));
            assert!((0..30).all(|cell| layout.cells[cell].get(&state) == code(cell)));
        }
        assert!(layout.cells.iter().all(|cell| cell.fields.len() > 1));
    }
}
