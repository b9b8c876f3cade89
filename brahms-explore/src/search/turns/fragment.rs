//! All the ways that a turn, or a group of turns, can go; and the cache of them.

use hashbrown::HashTable;

use super::notes::Note;
use super::subgraph::{Kind, Subgraph};
use super::visibility::{Shift, order_shows};
use crate::search::packing::bits::Bits;
use crate::search::packing::cells::Growth;
use crate::search::packing::machine::Footprint;
use crate::search::packing::masks::Mask;

/// It holds for every state that agrees, on the cells read and written, with the one it was made from.
pub struct Fragment<B: Bits> {
    tag: u64,
    key: B::Mask,
    pub reads: B::Mask,
    pub writes: B::Mask,
    /// For one that is `sure`, what it writes.
    pub values: B::Mask,
    /// Who may have something to do after it.
    pub wakes: <B::Actors as Bits>::Mask,
    /// For one that is `sure`, its decisions.
    pub note: Note,
    /// No rule fires.
    pub idle: bool,
    /// It has one outcome, and no property sees it.
    pub sure: bool,
    /// A property can see it, or it can fail, or go on for ever.
    pub visible: bool,
    pub shifts: Vec<Shift>,
    pub may_not_end: bool,
    pub has_chance: bool,
    pub has_free_choice: bool,
    /// Each state has only the bits of `writes`. Empty for one that is `sure`.
    pub subgraph: Subgraph<B::Mask>,
}

impl<B: Bits> Fragment<B> {
    /// `subgraph` has been simplified, and `seen` says whether it writes an atom.
    pub fn new(
        subgraph: &Subgraph<B::Mask>,
        cyclic: bool,
        footprint: Footprint<B>,
        seen: bool,
        wakes: <B::Actors as Bits>::Mask,
        idle: bool,
        shifts: Vec<Shift>,
    ) -> Self {
        let Footprint { reads, writes } = footprint;
        let has = |wanted: fn(Kind) -> bool| subgraph.nodes.iter().any(|node| wanted(node.kind));
        let may_not_end = cyclic || has(|kind| matches!(kind, Kind::Error(_)));
        let visible = may_not_end || seen;
        let sure = !visible && subgraph.nodes.len() == 2 && subgraph.edges.len() == 1;
        Self {
            tag: 0,
            key: B::Mask::empty(),
            values: subgraph.nodes[subgraph.nodes.len() - 1].state.clone(),
            note: subgraph.edges.first().map_or_else(Note::default, |edge| edge.note),
            has_chance: has(|kind| kind == Kind::Chance),
            has_free_choice: has(|kind| matches!(kind, Kind::Order | Kind::Tie(_))),
            reads,
            writes,
            wakes,
            idle,
            sure,
            visible,
            shifts,
            may_not_end,
            subgraph: if sure { Subgraph::default() } else { subgraph.clone() },
        }
    }

    /// For one that is `sure`.
    #[inline]
    pub fn apply(&self, state: &mut B) {
        self.writes.remove_from(state);
        self.values.add_to(state);
    }

    /// Whether the order of the two can matter to the state, or to a property.
    #[inline]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let agree = || {
            let differing = |index| self.values.word(index) ^ other.values.word(index);
            self.sure
                && other.sure
                && self
                    .writes
                    .words()
                    .all(|(index, word)| word & other.writes.word(index) & differing(index) == 0)
        };
        self.writes.overlaps(&other.reads)
            || self.reads.overlaps(&other.writes)
            || (self.visible
                && other.visible
                && (self.may_not_end || other.may_not_end || order_shows(&self.shifts, &other.shifts)))
            || (self.writes.overlaps(&other.writes) && !agree())
    }
}

/// Fragments by situation. A *tag* names a kind of situation, and has a mask of all the cells that have
/// mattered in it. The mask may grow: an older entry still matches only states that agree on its own cells.
pub struct Fragments<B: Bits> {
    all: Vec<Fragment<B>>,
    table: HashTable<u32>,
    bytes: usize,
}

impl<B: Bits> Default for Fragments<B> {
    fn default() -> Self {
        Self { all: Vec::new(), table: HashTable::new(), bytes: 0 }
    }
}

impl<B: Bits> std::ops::Index<u32> for Fragments<B> {
    type Output = Fragment<B>;

    #[inline]
    fn index(&self, id: u32) -> &Fragment<B> {
        &self.all[id as usize]
    }
}

impl<B: Bits> Fragments<B> {
    #[inline]
    pub fn find(&self, tag: u64, mask: &B::Mask, state: &B) -> Option<u32> {
        let is_it = |&id: &u32| self[id].tag == tag && self[id].key.is_selected(mask, state);
        self.table.find(mask.hash_of(state, tag), is_it).copied()
    }

    /// Adds the fragment that was made from `state`, and adds its cells to the tag's mask.
    pub fn insert(&mut self, tag: u64, mask: &mut B::Mask, state: &B, mut fragment: Fragment<B>) -> u32 {
        mask.include(&fragment.reads);
        mask.include(&fragment.writes);
        fragment.tag = tag;
        fragment.key.select(mask, state);
        let (id, all) = (self.push(fragment), &self.all);
        let hash = |&id: &u32| Mask::<B>::own_hash(&all[id as usize].key, all[id as usize].tag);
        self.table.insert_unique(hash(&id), id, hash);
        id
    }

    /// Adds one that will not be found again.
    pub fn push(&mut self, fragment: Fragment<B>) -> u32 {
        let masks =
            [&fragment.key, &fragment.reads, &fragment.writes, &fragment.values].map(Mask::<B>::bytes);
        let nodes = fragment.subgraph.nodes.iter().map(|node| size_of_val(node) + node.state.bytes() + 24);
        self.bytes += size_of::<Fragment<B>>() + nodes.chain(masks).sum::<usize>();
        self.all.push(fragment);
        self.all.len() as u32 - 1
    }

    /// Roughly.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn widen(&mut self, growth: &Growth) {
        for fragment in &mut self.all {
            growth.widen::<B>(&mut fragment.reads);
            growth.widen::<B>(&mut fragment.writes);
        }
    }
}

/// The turns that were looked up lately, each at one place in a table that fits in the processor's cache.
/// Its tags are whole actors, so no cell need be unpacked to find the mask.
pub struct Recent<B: Bits> {
    masks: Vec<B::Mask>,
    /// A key, its tag and its fragment.
    entries: Vec<(B::Mask, u32, u32)>,
}

impl<B: Bits> Default for Recent<B> {
    fn default() -> Self {
        Self { masks: Vec::new(), entries: Vec::new() }
    }
}

impl<B: Bits> Recent<B> {
    pub fn fit(&mut self, tags: usize, words: usize) {
        let entries = (tags * 512).min((1 << 15) / words).next_power_of_two();
        self.masks.resize(tags, B::Mask::empty());
        self.entries.resize(entries, (B::Mask::empty(), u32::MAX, 0));
    }

    #[inline(always)]
    pub fn find(&self, tag: usize, state: &B) -> Option<u32> {
        let entry = &self.entries[self.place(tag, state)];
        (entry.1 == tag as u32 && entry.0.is_selected(&self.masks[tag], state)).then_some(entry.2)
    }

    pub fn insert(&mut self, tag: usize, state: &B, id: u32, fragment: &Fragment<B>) {
        self.masks[tag].include(&fragment.reads);
        self.masks[tag].include(&fragment.writes);
        let place = self.place(tag, state);
        let entry = &mut self.entries[place];
        entry.0.select(&self.masks[tag], state);
        (entry.1, entry.2) = (tag as u32, id);
    }

    #[inline(always)]
    fn place(&self, tag: usize, state: &B) -> usize {
        self.masks[tag].hash_of(state, tag as u64) as usize & (self.entries.len() - 1)
    }
}
