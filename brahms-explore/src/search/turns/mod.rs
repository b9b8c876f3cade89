//! Turns: all the ways that one can go, as a fragment that is cached by the cells that it touches, and the orders
//! that must be tried among those of a round.

pub mod fragment;
mod gatherings;
mod groups;
pub mod notes;
pub mod rounds;
pub mod simplify;
pub mod subgraph;
mod ties;
pub mod visibility;

use std::sync::atomic::Ordering;

use brahms_semantics::{Asked, RoundKind};
use rustc_hash::FxHashMap;

use self::fragment::{Fragment, Fragments, Recent};
use self::notes::{Note, Notes};
use self::simplify::{Simplifier, Style};
use self::subgraph::{Kind, Subgraph, node_bytes};
use self::ties::TieBreaker;
use crate::limits::{Limit, Pace};
use crate::search::packing::bits::Bits;
use crate::search::packing::machine::{Fired, Footprint, Machine};
use crate::search::packing::masks::Mask;
use crate::search::shared::{Halt, Shared};
use crate::search::symmetry::Symmetry;
use crate::space::{Decision, Detail};

/// A thread's cache is emptied when it has grown past this.
const MOST_CACHED_BYTES: usize = 96 << 20;
/// Or past this, if memory is short, or if it serves only one path.
const ALWAYS_CACHED_BYTES: usize = 2 << 20;

pub struct Turns<'s, 'a, B: Bits> {
    pub machine: Machine<'s, 'a, B>,
    pub detail: Detail,
    /// A round with more turns that conflict is given up.
    pub largest_group: usize,
    pub fragments: Fragments<B>,
    pub notes: Notes,
    pub nobody: B::Actors,
    /// By the tag of an actor, a kind of turn and a code of its work.
    turn_masks: FxHashMap<u64, B::Mask>,
    recent: Recent<B>,
    /// The tag and the mask of each group.
    group_masks: FxHashMap<(B::Actors, RoundKind), (u64, B::Mask)>,
    pub symmetry: Symmetry<'s, 'a>,
    pub simplifier: Simplifier,
    simplified: Subgraph<B::Mask>,
}

/// One way in which a rule went.
struct Outcome<S> {
    asked: Vec<Asked>,
    note: Note,
    fired: Fired<S>,
}

impl<'s, 'a, B: Bits> Turns<'s, 'a, B> {
    pub fn new(shared: &'s Shared<'a>, detail: Detail, words: usize, actor_words: usize) -> Self {
        Self {
            machine: Machine::new(shared, words),
            detail,
            largest_group: usize::MAX,
            fragments: Fragments::default(),
            notes: Notes::default(),
            nobody: Bits::zero(actor_words),
            turn_masks: FxHashMap::default(),
            recent: Recent::default(),
            group_masks: FxHashMap::default(),
            symmetry: Symmetry::new(shared),
            simplifier: Simplifier::default(),
            simplified: Subgraph::default(),
        }
    }

    /// Catches up with the layout, if that still fits. No fragment may be in use.
    pub fn follow_layout(&mut self) -> Option<()> {
        let growth = self.machine.cells.follow(self.machine.shared, self.nobody.as_ref().len() * 64)?;
        if growth.new_cells || self.is_cache_full() {
            self.notes.clear();
            self.fragments = Fragments::default();
            self.turn_masks.clear();
            self.recent = Recent::default();
            self.group_masks.clear();
        } else if !growth.widened.is_empty() {
            self.fragments.widen(&growth);
            self.recent = Recent::default();
            let masks = self.turn_masks.values_mut().chain(self.group_masks.values_mut().map(|it| &mut it.1));
            masks.for_each(|mask| growth.widen::<B>(mask));
        }
        self.recent.fit(2 * self.machine.cells.actors.len(), self.machine.cells.zero.as_ref().len());
        Some(())
    }

    fn is_cache_full(&self) -> bool {
        let (shared, bytes) = (self.machine.shared, self.fragments.bytes() + self.notes.bytes());
        bytes > ALWAYS_CACHED_BYTES
            && (bytes > MOST_CACHED_BYTES
                || shared.retracing.load(Ordering::Relaxed)
                || shared.pace().reserve(2 * bytes) == Err(Limit::Memory))
    }

    #[inline(always)]
    pub fn turn(&mut self, actor: usize, kind: RoundKind, state: &B) -> Result<u32, Halt> {
        let tag = 2 * actor + kind as usize;
        if let Some(id) = self.recent.find(tag, state) {
            return Ok(id);
        }
        let id = self.turn_by_work(actor, kind, state)?;
        self.recent.insert(tag, state, id, &self.fragments[id]);
        Ok(id)
    }

    #[inline(never)]
    fn turn_by_work(&mut self, actor: usize, kind: RoundKind, state: &B) -> Result<u32, Halt> {
        let tag = 2 * actor + kind as usize;
        let code = self.machine.cells.actors[actor].work.get(state);
        let tag_and_code = code << 32 | tag as u64;
        match self
            .turn_masks
            .get(&tag_and_code)
            .and_then(|mask| self.fragments.find(tag_and_code, mask, state))
        {
            Some(id) => Ok(id),
            None => self.learn_turn(actor, kind, state, tag_and_code),
        }
    }

    #[inline(never)]
    fn learn_turn(&mut self, actor: usize, kind: RoundKind, state: &B, tag: u64) -> Result<u32, Halt> {
        // With many performers, one round can fill the memory with its turns.
        if self.machine.cells.actors.len() > 64 {
            self.machine.shared.pace().reserve(0)?;
        }
        let (mut fragment, skipped_orders) = self.run_turn(actor, kind, state, true)?;
        if skipped_orders && fragment.may_not_end {
            // What went first may have kept a visible thoughtframe from ever running.
            fragment = self.run_turn(actor, kind, state, false)?.0;
        }
        Ok(self.fragments.insert(
            tag,
            self.turn_masks.entry(tag).or_insert_with(B::Mask::empty),
            state,
            fragment,
        ))
    }

    /// Follows a turn rule by rule. Also says whether it left out an order of tied thoughtframes.
    fn run_turn(
        &mut self,
        actor: usize,
        kind: RoundKind,
        state: &B,
        reduce: bool,
    ) -> Result<(Fragment<B>, bool), Halt> {
        let (shared, who) = (self.machine.shared, self.machine.cells.actors[actor].who);
        let mut footprint = Footprint::<B>::default();
        let visible = reduce.then_some(&shared.visible[..]);
        let mut chooser = TieBreaker {
            visible,
            keeps_odds: self.detail >= Detail::Odds,
            split: shared.zones.as_deref(),
            ..TieBreaker::default()
        };
        // Each node has the bits in which its state differs from the first.
        self.machine.restore(state);
        let mut subgraph = Subgraph::default();
        let mut known = FxHashMap::default();
        let mut reach =
            |subgraph: &mut Subgraph<B::Mask>, waiting: &mut Vec<u32>, state: B::Mask, over: bool| {
                *known.entry((state.clone(), over)).or_insert_with(|| {
                    let node = subgraph.add(state, if over { Kind::Exit } else { Kind::Plain });
                    waiting.extend((!over).then_some(node));
                    node
                })
            };
        let entry = subgraph.add(Mask::empty(), Kind::Plain);
        let mut waiting = Vec::new();
        let first = reach(&mut subgraph, &mut waiting, Mask::empty(), false);
        subgraph.open(entry, Kind::Plain, Note::default());
        subgraph.link(entry, first, self.notes.then(Note::default(), Decision::Turn(who)), 1.0);
        let (mut next, mut steps, mut idle, mut skipped_orders) = (0, 0, true, false);
        while let Some(&node) = waiting.get(next) {
            next += 1;
            let here = subgraph.nodes[node as usize].state.clone();
            let mut outcomes = Vec::new();
            loop {
                steps += 1;
                shared.pace_chain(steps, node_bytes(size_of_val(&here) + here.bytes()))?;
                (chooser.forced, chooser.left_open) = (None, false);
                let fired = self.machine.fire(&here, actor, kind, &mut chooser, &mut footprint)?;
                idle &= matches!(fired, Fired::Nothing);
                for (activity, options) in chooser.widths.drain(..) {
                    self.machine.note_width(who, activity, options);
                }
                skipped_orders |= chooser.forced.is_some();
                outcomes.push(self.outcome(&chooser, fired));
                if !chooser.enumerator.advance() {
                    break;
                }
            }
            // Each has outcomes that agree on so many answers. Only a host makes a free choice after a draw.
            let mut open = vec![(node, &outcomes[..], 0)];
            while let Some((node, outcomes, depth)) = open.pop() {
                let mut branches = Vec::new();
                for (option, free) in alike_in(outcomes, depth, Asked::free_choices) {
                    let (branch, depth) = (subgraph.add(here.clone(), Kind::Plain), depth + free.len());
                    subgraph.open(
                        branch,
                        if option.len() > 1 { Kind::Chance } else { Kind::Plain },
                        Note::default(),
                    );
                    for (fall, draws) in alike_in(option, depth, Asked::draws) {
                        let odds = draws.iter().filter_map(Asked::odds).product();
                        let [outcome] = fall else {
                            let next = subgraph.add(here.clone(), Kind::Plain);
                            subgraph.link(branch, next, Note::default(), odds);
                            open.push((next, fall, depth + draws.len()));
                            continue;
                        };
                        let target = match &outcome.fired {
                            Fired::Nothing => reach(&mut subgraph, &mut waiting, here.clone(), true),
                            Fired::Rule(state) => {
                                reach(&mut subgraph, &mut waiting, state.clone(), kind == RoundKind::Finish)
                            }
                            Fired::Error(error) => {
                                subgraph.add(here.clone(), Kind::Error(shared.intern_error(error.clone())))
                            }
                        };
                        subgraph.link(branch, target, outcome.note, odds);
                    }
                    branches.push((branch, free.iter().map(|asked| 1.0 / asked.options as f64).product()));
                }
                self.link_choice(&mut subgraph, node, Kind::Tie(who), &branches);
            }
        }
        let subgraph = subgraph
            .map(|drift| footprint.writes.and_with(|index| state.as_ref()[index] ^ drift.word(index)));
        let mut wakes = self.machine.cells.woken_by(&footprint.writes);
        wakes.put_bit(actor, kind == RoundKind::Finish);
        Ok((self.finish(&subgraph, footprint, wakes, idle), skipped_orders))
    }

    /// Gives a node the options of a free choice, each with its odds if that is made uniformly.
    fn link_choice<S>(&self, subgraph: &mut Subgraph<S>, node: u32, kind: Kind, options: &[(u32, f64)]) {
        let kind = match options.len() {
            1 => Kind::Plain,
            _ if self.machine.shared.question.is_uniform => Kind::Chance,
            _ => kind,
        };
        subgraph.open(node, kind, Note::default());
        for &(option, odds) in options {
            subgraph.link(node, option, Note::default(), if kind == Kind::Chance { odds } else { 1.0 });
        }
    }

    fn outcome<S>(&mut self, chooser: &TieBreaker, fired: Fired<S>) -> Outcome<S> {
        let asked = chooser.enumerator.asked();
        let answers = chooser.forced.into_iter().chain(asked.iter().map(|asked| asked.answer));
        let mut note =
            answers.fold(Note::default(), |note, answer| self.notes.then(note, Decision::Answer(answer)));
        if chooser.left_open {
            note = self.notes.then(note, Decision::LeftOpen);
        }
        if !matches!(fired, Fired::Nothing) {
            note = self.notes.then(note, Decision::Rule);
        }
        Outcome { asked: asked.to_vec(), note, fired }
    }

    /// Each state of `subgraph` has only the bits that are written.
    fn finish(
        &mut self,
        subgraph: &Subgraph<B::Mask>,
        footprint: Footprint<B>,
        wakes: <B::Actors as Bits>::Mask,
        idle: bool,
    ) -> Fragment<B> {
        let atoms = footprint.writes.and_with(|index| self.machine.cells.atoms.as_ref()[index]);
        let changes = |before: &B::Mask, after: &B::Mask| {
            atoms.and_with(|index| before.word(index) ^ after.word(index))
        };
        let style = Style {
            look_alike: |left: &B::Mask, right: &B::Mask| changes(left, right).is_empty(),
            keeps_odds: self.detail >= Detail::Odds,
            exits_repeat: true,
        };
        let cyclic = self.simplifier.simplify(subgraph, &style, &mut self.notes, &mut self.simplified);
        let simplified = &self.simplified;
        let (mut risen, mut fallen) = (B::Mask::empty(), B::Mask::empty());
        for (node, index) in simplified.nodes.iter().zip(0..).filter(|_| !atoms.is_empty()) {
            for after in
                simplified.edges_of(index).iter().map(|it| &simplified.nodes[it.target as usize].state)
            {
                for atom in changes(&node.state, after).bits() {
                    if after.has_bit(atom) { &mut risen } else { &mut fallen }.add_bit(atom);
                }
            }
        }
        let changes = risen.bits().map(|it| (it, true)).chain(fallen.bits().map(|it| (it, false)));
        let shifts = self.machine.shared.visibility.shifts(changes);
        Fragment::new(simplified, cyclic, footprint, !atoms.is_empty(), wakes, idle, shifts)
    }
}

/// The runs of outcomes that agree on the questions which `next` takes from `depth` on, each with those questions.
fn alike_in<B>(
    outcomes: &[Outcome<B>],
    depth: usize,
    next: fn(&[Asked]) -> &[Asked],
) -> impl Iterator<Item = (&[Outcome<B>], &[Asked])> {
    let runs =
        outcomes.chunk_by(move |left, right| next(&left.asked[depth..]) == next(&right.asked[depth..]));
    runs.map(move |run| (run, next(&run[0].asked[depth..])))
}

/// Makes `node` the entry of a copy of the fragment, from the node's state. `after` gives the node that
/// follows each exit.
#[inline]
pub fn splice<B: Bits>(
    subgraph: &mut Subgraph<B>,
    node: u32,
    fragment: &Fragment<B>,
    lead: Note,
    pace: &Pace,
    mut after: impl FnMut(&mut Subgraph<B>, B) -> u32,
) -> Result<(), Limit> {
    let mut base = subgraph.nodes[node as usize].state.clone();
    fragment.writes.remove_from(&mut base);
    if fragment.sure {
        fragment.values.add_to(&mut base);
        let target = after(subgraph, base);
        subgraph.open(node, Kind::Plain, lead);
        subgraph.link(node, target, fragment.note, 1.0);
        return Ok(());
    }
    let (count, words) = (fragment.subgraph.nodes.len(), base.as_ref());
    pace.grow(count * words.len(), count * node_bytes(size_of_val(words)))?;
    let mut places = smallvec::SmallVec::<[u32; 16]>::new();
    places.push(node);
    for inner in &fragment.subgraph.nodes[1..] {
        let mut state = base.clone();
        inner.state.add_to(&mut state);
        places.push(if inner.kind == Kind::Exit {
            after(subgraph, state)
        } else {
            subgraph.add(state, inner.kind)
        });
    }
    for ((inner, index), &place) in fragment.subgraph.nodes.iter().zip(0..).zip(&places) {
        if !inner.kind.is_terminal() {
            subgraph.open(place, inner.kind, if index == 0 { lead } else { Note::default() });
            for edge in fragment.subgraph.edges_of(index) {
                subgraph.link(place, places[edge.target as usize], edge.note, edge.odds);
            }
        }
    }
    Ok(())
}
