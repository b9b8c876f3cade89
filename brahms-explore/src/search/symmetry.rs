//! Symmetry: sorts the members that are alike, so that states which differ only in who is who become one.
//!
//! Members are ordered by a hash of all that the state says of each. Where that leaves a tie between two that
//! cannot be swapped, the order is imperfect, which costs states and changes no answer.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use brahms_model::analysis::swappable;
use brahms_model::ir::{Atom, ConceptId, Permutation, Renaming, Value};
use brahms_semantics::{Holder, Level, Population};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::packing::layout::{Codes, Layout, Part};
use super::packing::{bits, timers};
use super::shared::Shared;
use crate::interner::Interner;

/// From this many on, it pays to look for symmetry within an instant too.
pub const CROWD: usize = 5;

pub struct Symmetry<'s, 'a> {
    shared: &'s Shared<'a>,
    /// By declared concept, its set.
    set_of: Vec<Option<u32>>,
    atoms: Interner<Atom>,
    /// By cell and code. A cell that holds a number has one entry for all.
    mentions: Vec<Vec<Option<Mentions>>>,
    /// By cell, entry and what the members mentioned become.
    images: FxHashMap<(usize, usize, Members), (usize, u64)>,
    /// Of the state last surveyed: each cell that mentions a member, with its entry and its code.
    filled: Vec<(usize, usize, u64)>,
    signatures: Vec<u64>,
    timed: Vec<ConceptId>,
}

type Members = SmallVec<[ConceptId; 2]>;

#[derive(Clone)]
struct Mentions {
    /// Each with a hash of what is said of it.
    members: SmallVec<[(ConceptId, u64); 2]>,
    /// Whose token it holds.
    timed: Option<ConceptId>,
}

#[derive(Hash)]
enum Content {
    Number,
    Atom(Atom),
    Value(Option<Value>),
    Work(Level),
    Population(Population),
}

impl<'s, 'a> Symmetry<'s, 'a> {
    pub fn new(shared: &'s Shared<'a>) -> Self {
        let mut set_of =
            vec![
                None;
                if shared.alike.0.is_empty() { 0 } else { shared.question.program.model().concepts.len() }
            ];
        for (set, index) in shared.alike.0.iter().zip(0..) {
            set.iter().for_each(|member| set_of[member.index()] = Some(index));
        }
        let mut atoms = Interner::default();
        for named in shared.question.properties.atoms.iter().filter(|_| !set_of.is_empty()) {
            atoms.intern(&named.atom.renamed(&mut |concept| concept));
        }
        let (mentions, images, filled, timed) = Default::default();
        Self { shared, signatures: vec![0; set_of.len()], set_of, atoms, mentions, images, filled, timed }
    }

    pub fn is_trivial(&self) -> bool {
        self.set_of.is_empty()
    }

    /// Returns what each member has become. The state may grow longer.
    pub fn sort(&mut self, state: &mut Vec<u64>) -> Permutation {
        self.sort_some(state, |_| true)
    }

    pub fn sort_some(&mut self, state: &mut Vec<u64>, may_move: impl Fn(&ConceptId) -> bool) -> Permutation {
        self.survey(state);
        let mut pairs = Vec::new();
        for set in self.shared.alike.0.iter().map(|set| set.iter().copied().filter(&may_move)) {
            if !set.clone().is_sorted_by_key(|it| self.signatures[it.index()]) {
                let mut sorted = Vec::from_iter(set.clone());
                sorted.sort_by_key(|member| self.signatures[member.index()]);
                pairs.extend(sorted.into_iter().zip(set));
            }
        }
        let permutation = Permutation::new(pairs);
        if !permutation.is_identity() {
            *state = self.permuted(state, &permutation);
        }
        permutation
    }

    /// Splits performers into sets, in each of which any two can be swapped with no change to the state. A token
    /// stands for a time that the state does not show, so unless `timed`, one who holds any stays alone.
    pub fn interchangeable(
        &mut self,
        state: &[u64],
        performers: impl Iterator<Item = ConceptId>,
        timed: bool,
    ) -> Vec<Vec<ConceptId>> {
        let mut state = state.to_vec();
        self.survey(&mut state);
        self.timed.sort_unstable();
        // Each member with each index into `filled` that mentions it, so that a swap looks at no other cell.
        let mut places = Vec::new();
        for (index, &(cell, entry, _)) in self.filled.iter().enumerate() {
            places.extend(self.members(cell, entry).map(|member| (member, index)));
        }
        places.sort_unstable();
        let of = |who| {
            let later = &places[places.partition_point(|it| it.0 < who)..];
            later.iter().take_while(move |it| it.0 == who).map(|it| it.1)
        };
        let keyed = Vec::from_iter(performers.map(|who| {
            let may_swap = timed || self.timed.binary_search(&who).is_err();
            let set = self.set_of.get(who.index()).copied().flatten().filter(|_| may_swap);
            // One who must stay alone is its own key.
            (who, set.map(|set| (set, self.signatures[who.index()])).ok_or(who))
        }));
        swappable(keyed, |one, other| {
            let moved = self.moved(of(one).chain(of(other)), &Permutation::swap(one, other));
            let layout = self.shared.layout();
            state.resize(state.len().max(layout.words()), 0);
            moved.iter().all(|&(_, target, code)| layout.cells[target].get(&state) == code)
        })
    }

    fn survey(&mut self, state: &mut Vec<u64>) {
        if self.is_trivial() {
            return;
        }
        let layout = self.shared.layout();
        state.resize(state.len().max(layout.words()), 0);
        self.mentions.resize(layout.parts.len(), Vec::new());
        self.filled.clear();
        self.timed.clear();
        self.shared.alike.0.iter().flatten().for_each(|member| self.signatures[member.index()] = 0);
        for (cell, code) in layout.cells.iter().map(|cell| cell.get(state)).enumerate().filter(|it| it.1 != 0)
        {
            let is_number = matches!(layout.codes[cell], Codes::Number);
            let entry = if is_number { 0 } else { code as usize };
            if self.mentions[cell].get(entry).is_none_or(Option::is_none) {
                let (mentions, length) =
                    (self.find_mentions(&layout, cell, entry), self.mentions[cell].len());
                self.mentions[cell].resize(length.max(entry + 1), None);
                self.mentions[cell][entry] = Some(mentions);
            }
            let Some(Mentions { members, timed }) = &self.mentions[cell][entry] else { continue };
            for &(member, hash) in members {
                let signature = &mut self.signatures[member.index()];
                *signature = signature.wrapping_add(bits::hash(&[hash], if is_number { code } else { 0 }));
            }
            self.filled.extend((!members.is_empty()).then_some((cell, entry, code)));
            self.timed.extend(*timed);
        }
    }

    /// Codes depend on the order in which threads met the values, so the hashes are of the values themselves.
    fn find_mentions(&self, layout: &Layout, cell: usize, entry: usize) -> Mentions {
        let set_of = |concept: ConceptId| self.set_of.get(concept.index()).copied().flatten();
        let mut members = Vec::new();
        let (part, content) = self.renamed(layout, cell, entry, &mut |concept| {
            members.extend(set_of(concept).map(|_| concept));
            concept
        });
        members.sort_unstable();
        members.dedup();
        let hash = |member| {
            let mut blur = |concept| match set_of(concept) {
                Some(_) if concept == member => ConceptId(u32::MAX),
                Some(set) => ConceptId(u32::MAX - 1 - set),
                None => concept,
            };
            (member, FxBuildHasher.hash_one(self.renamed(layout, cell, entry, &mut blur)))
        };
        let timed = match (part, content) {
            (Part::Token(who), _) => Some(who),
            (Part::Work(who), Content::Work(work))
                if work.begun().iter().any(|it| timers::of_token(it.left).is_some()) =>
            {
                Some(who)
            }
            _ => None,
        };
        Mentions { members: members.into_iter().map(hash).collect(), timed }
    }

    /// For an atom, the part says nothing: the content tells which it is.
    fn renamed(&self, layout: &Layout, cell: usize, entry: usize, renaming: Renaming) -> (Part, Content) {
        let part = match layout.parts[cell] {
            Part::Atom(id) => {
                return (
                    Part::Atom(0),
                    Content::Atom(self.shared.question.properties.atoms[id as usize].atom.renamed(renaming)),
                );
            }
            part @ (Part::Clock | Part::Population) => part,
            Part::Work(who) => Part::Work(renaming(who)),
            Part::Earliest(who) => Part::Earliest(renaming(who)),
            Part::Spread(who) => Part::Spread(renaming(who)),
            Part::Token(who) => Part::Token(renaming(who)),
            Part::Slot(holder, slot) => Part::Slot(
                holder.believer().map_or(holder, |who| Holder::Beliefs(renaming(who))),
                slot.renamed(renaming),
            ),
            Part::Resides(who, area) => Part::Resides(renaming(who), area),
        };
        let content = match &layout.codes[cell] {
            Codes::Number => Content::Number,
            Codes::Values(values) => Content::Value(values.items[entry].map(|value| value.renamed(renaming))),
            Codes::Work(levels) => Content::Work(levels.items[entry].renamed(renaming)),
            Codes::Populations(populations) => {
                Content::Population(populations.items[entry].renamed(renaming))
            }
        };
        (part, content)
    }

    fn members(&self, cell: usize, entry: usize) -> impl Iterator<Item = ConceptId> {
        self.mentions[cell][entry].iter().flat_map(|it| &it.members).map(|it| it.0)
    }

    /// Of some entries of the last survey, those that a permutation changes: each cell, its image, and the code there.
    fn moved(
        &mut self,
        indexes: impl Iterator<Item = usize>,
        permutation: &Permutation,
    ) -> SmallVec<[(usize, usize, u64); 64]> {
        let mut moved = SmallVec::new();
        for index in indexes {
            let (cell, entry, code) = self.filled[index];
            let key =
                (cell, entry, Members::from_iter(self.members(cell, entry).map(|it| permutation.of(it))));
            if self.members(cell, entry).eq(key.2.iter().copied()) {
                continue;
            }
            let (target, image) = self.images.get(&key).copied().unwrap_or_else(|| {
                let image = self.find_image(cell, entry, permutation);
                *self.images.entry(key).or_insert(image)
            });
            moved.push((cell, target, if entry == 0 { code } else { image }));
        }
        moved
    }

    /// The state must be the one last surveyed. The start is its own image, so cells that hold 0 can be left.
    fn permuted(&mut self, state: &[u64], permutation: &Permutation) -> Vec<u64> {
        let moved = self.moved(0..self.filled.len(), permutation);
        let mut layout = self.shared.layout();
        if moved.iter().any(|&(_, target, code)| !layout.cells[target].fits(code)) {
            drop(layout);
            moved.iter().for_each(|&(_, target, code)| self.shared.layout_mut().make_room(target, code));
            layout = self.shared.layout();
        }
        let mut result = state.to_vec();
        result.resize(result.len().max(layout.words()), 0);
        moved.iter().for_each(|&(cell, ..)| layout.cells[cell].set(&mut result, 0));
        moved.iter().for_each(|&(_, target, code)| layout.cells[target].set(&mut result, code));
        result
    }

    fn find_image(&self, cell: usize, entry: usize, permutation: &Permutation) -> (usize, u64) {
        let mut layout = self.shared.layout_mut();
        let (mut part, content) = self.renamed(&layout, cell, entry, &mut |concept| permutation.of(concept));
        match (&content, part, &layout.codes[cell]) {
            (Content::Atom(atom), ..) => {
                part = Part::Atom(self.atoms.find(atom).expect("a question has the image of each atom"))
            }
            (_, Part::Slot(holder, slot), _) => {
                layout.add_cell(part, Codes::Values(Interner::of(self.shared.start(holder, slot))), 1);
            }
            (_, Part::Resides(..), Codes::Values(values)) => {
                let start = values.items[0];
                layout.add_cell(part, Codes::Values(Interner::of(start)), 1);
            }
            _ => {}
        }
        let target = layout.cell_of(part);
        let code = match (&mut layout.codes[target], content) {
            (Codes::Values(values), Content::Value(value)) => values.intern(&value),
            (Codes::Work(levels), Content::Work(work)) => levels.intern(&Arc::new(work)),
            (Codes::Populations(populations), Content::Population(it)) => populations.intern(&Arc::new(it)),
            _ => 0,
        };
        (target, code.into())
    }
}
