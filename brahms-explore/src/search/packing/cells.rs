//! One thread's copy of the layout, with the masks that follow from it.

use brahms_model::analysis::{Reach, effects};
use brahms_model::ir::{Atom, AtomId, ConceptId, Slot};
use brahms_semantics::{Holder, Region};
use rustc_hash::FxHashMap;

use super::bits::Bits;
use super::layout::{Cell, Field, Layout, Part};
use super::masks::Mask;
use crate::search::shared::Shared;

pub struct Cells<B: Bits> {
    pub zero: B,
    pub cells: Vec<Cell>,
    pub parts: Vec<Part>,
    /// For each bit, its cell.
    pub owners: Vec<u32>,
    pub slots: FxHashMap<(Holder, Slot), usize>,
    /// For each area, the cell of each concept that has come or gone.
    pub residents: FxHashMap<ConceptId, FxHashMap<ConceptId, usize>>,
    /// For each concept, the cells of its work, its beliefs and the facts about it.
    pub owned: FxHashMap<ConceptId, Vec<usize>>,
    pub actors: Vec<Actor>,
    pub actor_of: FxHashMap<ConceptId, usize>,
    pub clock: usize,
    pub population: usize,
    pub atoms: B,
    pub atom_mask: B::Mask,
    /// The atoms that are true in any settled state, and also in a finished one.
    pub when_settled: B,
    pub when_finished: B,
    /// The cells that each of the shared `watched` and `deferred` atoms reads.
    pub watched: Vec<B>,
    pub deferred: Vec<B>,
    /// Whether any duration has been hidden.
    pub has_spread: bool,
    regions: FxHashMap<(Holder, Region), B::Mask>,
    fields_seen: usize,
    /// The declared actors that some slots may wake, with those slots, by their owner if they have only one. Any may
    /// wake a created actor.
    wakers: FxHashMap<Option<ConceptId>, Vec<(usize, Reach)>>,
    declared_actors: usize,
    /// By cell, those of them that it may.
    woken: Vec<<B::Actors as Bits>::Mask>,
}

/// A performer that can take turns.
pub struct Actor {
    pub who: ConceptId,
    /// Its work's cell. Those of its time left follow.
    pub first_cell: usize,
    /// Copies of the first two, which every state reads.
    pub work: Cell,
    pub earliest: Cell,
}

/// What caches must do about a change of layout.
#[derive(Default)]
pub struct Growth {
    /// A slot that was taken for a constant is not one, or there is a new actor: nothing cached is safe.
    pub new_cells: bool,
    /// Each new field of an old cell, after that cell's first, in order of the word of that.
    pub widened: Vec<(Field, Field)>,
}

impl Growth {
    pub fn widen<B: Bits>(&self, mask: &mut B::Mask) {
        let added = mask.words().flat_map(|(index, word)| {
            let later = &self.widened[self.widened.partition_point(|it| (it.0.word as usize) < index)..];
            later
                .iter()
                .take_while(move |it| it.0.word as usize == index)
                .filter(move |it| it.0.mask() & word != 0)
        });
        Vec::from_iter(added).into_iter().for_each(|(_, new)| mask.add_word(new.word as usize, new.mask()));
    }
}

impl<B: Bits> Cells<B> {
    pub fn new(shared: &Shared, words: usize) -> Self {
        let zero = B::zero(words);
        let atoms = &shared.question.properties.atoms;
        let mask = |wanted: &dyn Fn(&Atom) -> bool| {
            let mut mask = zero.clone();
            atoms.iter().enumerate().for_each(|(bit, named)| mask.put(bit, wanted(&named.atom)));
            mask
        };
        Self {
            cells: Vec::new(),
            parts: Vec::new(),
            owners: vec![0; zero.as_ref().len() * 64],
            slots: FxHashMap::default(),
            residents: FxHashMap::default(),
            owned: FxHashMap::default(),
            actors: Vec::new(),
            actor_of: FxHashMap::default(),
            clock: atoms.len(),
            population: atoms.len() + 1,
            atoms: mask(&|_| true),
            atom_mask: B::Mask::of(&mask(&|_| true)),
            when_settled: mask(&|atom| *atom == Atom::Settled),
            when_finished: mask(&|atom| matches!(atom, Atom::Settled | Atom::Finished)),
            watched: vec![zero.clone(); shared.watched.len()],
            deferred: vec![zero.clone(); shared.deferred.len()],
            has_spread: false,
            regions: FxHashMap::default(),
            fields_seen: 0,
            wakers: FxHashMap::default(),
            declared_actors: 0,
            woken: Vec::new(),
            zero,
        }
    }

    /// Catches up with the layout. `None` if that no longer fits in `B`, or in `most_actors`.
    pub fn follow(&mut self, shared: &Shared, most_actors: usize) -> Option<Growth> {
        let layout = shared.layout();
        let mut growth = Growth::default();
        if self.has_followed(&layout) {
            return Some(growth);
        }
        if layout.words() > self.zero.as_ref().len() || layout.actors.len() > most_actors {
            return None;
        }
        for &part in &layout.parts[self.parts.len()..] {
            self.add_cell(shared, part);
        }
        for &(cell, field) in &layout.fields[self.fields_seen..] {
            match self.cells[cell].fields.first() {
                Some(&first) => growth.widened.push((first, field)),
                None => growth.new_cells = true,
            }
            self.add_field(shared, cell, field);
        }
        growth.widened.sort_by_key(|(first, _)| first.word);
        self.fields_seen = layout.fields.len();
        self.regions.clear();
        Some(growth)
    }

    pub fn has_followed(&self, layout: &Layout) -> bool {
        layout.fields.len() == self.fields_seen && layout.parts.len() == self.parts.len()
    }

    /// The cells of the slots in a region.
    pub fn region(&mut self, holder: Holder, region: Region) -> &B::Mask {
        self.regions.entry((holder, region)).or_insert_with(|| {
            let mut mask = B::Mask::empty();
            let add = |cell: usize| {
                if matches!(self.parts[cell], Part::Slot(of, slot) if of == holder && region.contains(slot)) {
                    self.cells[cell].add_to(&mut mask);
                }
            };
            match holder.believer().or(region.subject) {
                Some(owner) => self.owned.get(&owner).into_iter().flatten().copied().for_each(add),
                None => (0..self.cells.len()).for_each(add),
            }
            mask
        })
    }

    /// Those who may have something to do once these bits have been written.
    pub fn woken_by(&self, writes: &B::Mask) -> <B::Actors as Bits>::Mask {
        let (mut actors, mut all_from, mut last) = (<B::Actors as Bits>::Mask::empty(), usize::MAX, None);
        let cells = writes.bits().map(|bit| self.owners[bit] as usize);
        for cell in cells.filter(|&cell| last.replace(cell) != Some(cell)) {
            actors.include(&self.woken[cell]);
            match self.parts[cell] {
                Part::Population => all_from = 0,
                Part::Slot(..) => all_from = all_from.min(self.declared_actors),
                Part::Work(who) => actors.add_bit(self.actor_of[&who]),
                _ => {}
            }
        }
        (all_from..self.actors.len()).for_each(|actor| actors.add_bit(actor));
        actors
    }

    #[inline]
    pub fn spread(&self, actor: usize) -> &Cell {
        &self.cells[self.actors[actor].first_cell + 2]
    }

    /// Its `Earliest`, `Spread` and `Token`.
    pub fn time_left(&self, actor: usize) -> [&Cell; 3] {
        [1, 2, 3].map(|offset| &self.cells[self.actors[actor].first_cell + offset])
    }

    fn add_cell(&mut self, shared: &Shared, part: Part) {
        let cell = self.cells.len();
        self.cells.push(Cell::default());
        self.parts.push(part);
        self.woken.push(Mask::<B::Actors>::empty());
        if let Some(owner) = part.owner() {
            self.owned.entry(owner).or_default().push(cell);
        }
        match part {
            Part::Slot(holder, slot) => {
                self.slots.insert((holder, slot), cell);
                let slot = Reach::exactly(holder.believer(), slot);
                let wakers = [None, part.owner()].into_iter().filter_map(|it| self.wakers.get(&it)).flatten();
                for (actor, _) in wakers.filter(|(_, reach)| reach.overlaps(&slot)) {
                    self.woken[cell].add_bit(*actor);
                }
            }
            Part::Resides(concept, area) => self.residents.entry(area).or_default().extend([(concept, cell)]),
            Part::Work(who) => {
                let model = shared.question.program.model();
                if let Some(behaviour) = model.concepts.get(who.index()).and_then(|it| it.behaviour) {
                    let frames = model.frames_within(behaviour).into_iter();
                    let effects = frames.flat_map(|frame| effects(model, &model.frames[frame]));
                    let mut wakers = Vec::from_iter(
                        effects.filter(|it| it.wakes()).map(|it| it.reach.for_performer(Some(who))),
                    );
                    wakers.dedup();
                    for reach in wakers {
                        let owner = reach.believer.unwrap_or(reach.subject).as_concept();
                        self.wakers.entry(owner).or_default().push((self.actors.len(), reach));
                    }
                    self.declared_actors += 1;
                }
                let actor = Actor { who, first_cell: cell, work: Cell::default(), earliest: Cell::default() };
                self.actor_of.insert(who, self.actors.len());
                self.actors.push(actor);
            }
            _ => {}
        }
    }

    fn add_field(&mut self, shared: &Shared, cell: usize, field: Field) {
        self.cells[cell].fields.push(field);
        field.bits().for_each(|bit| self.owners[bit] = cell as u32);
        let part = self.parts[cell];
        let reaches = |reaches: &[Reach]| matches!(part, Part::Slot(holder, slot) if reaches.iter().any(|reach| reach.overlaps(&Reach::exactly(holder.believer(), slot))));
        match part {
            Part::Work(who) => self.actors[self.actor_of[&who]].work.fields.push(field),
            Part::Earliest(who) => self.actors[self.actor_of[&who]].earliest.fields.push(field),
            Part::Spread(_) => self.has_spread = true,
            _ => {}
        }
        let reads_part = |id: &AtomId| {
            let reads = || shared.question.properties.atom(*id).reads();
            match part {
                Part::Work(who) => reads().work.iter().any(|read| read.is_none_or(|read| read == who)),
                Part::Population => reads().population,
                _ => false,
            }
        };
        let atoms = shared
            .watched
            .iter()
            .zip(&mut self.watched)
            .chain(shared.deferred.iter().zip(&mut self.deferred));
        atoms
            .filter(|((id, slots), _)| reads_part(id) || reaches(slots))
            .for_each(|(_, mask)| field.add_to(mask));
    }
}
