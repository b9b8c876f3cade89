//! Follows each path of the new model with the set of states in which the old could be.
//!
//! A pair is passed over if the same node has been met with a subset (De Wulf, Doyen, Henzinger and Raskin's
//! antichains, 2006), or if its set has a state that is bisimilar to its node.

use std::collections::VecDeque;

use brahms_model::ir::Time;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::traces::{Traces, labels};
use crate::graph::{End, Graph, NodeId};
use crate::interner::Interner;
use crate::limits::{Limit, Pace};
use crate::minimise::Quotient;
use crate::subject::{Run, Stop};
use crate::walk::{self, Path, Restricted};

/// The ways to go on with no change of label: for ever, up to `until`, or up to what is not known.
const ENDLESS: u8 = 1;
const CUT: u8 = 1 << 1;
const UNKNOWN: u8 = 1 << 2;

/// What the old model allows is listed no further than this many waits, or this many entries.
const MOST_WAITS: usize = 100_000;
const MOST_ALLOWED: usize = 1_000;

/// An antichain keeps only so many sets. With time, a node is met at many seconds, whose sets have nothing in common.
const WIDEST: usize = 4;

/// How many members of sets may be looked at, where the new model is followed by sets too.
const MOST_MEMBERS: usize = 8_000_000;
const MEMBERS_FOR_EACH_NODE: usize = 500;

/// Within a shorter wait, each pair is kept, so that others can be passed over.
const LONG_WAIT: Time = 1000;

/// What is taken to follow where a run is cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cuts {
    /// Whatever would keep the two together.
    Open,
    /// The last state, for ever.
    Repeated,
}

impl Cuts {
    /// The ways to go on that count as falling silent.
    fn silent(self) -> u8 {
        if self == Self::Open { ENDLESS } else { ENDLESS | CUT }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The run's last entry cannot follow the others.
    Entry,
    Silence,
    /// The run is cut, later than the last time for an entry.
    Overdue,
}

/// A label, with the first and the last second at which it can follow an entry.
type Allowed = (u32, Time, Time);

pub struct Parting {
    /// Of the new model's search.
    pub run: Run,
    pub kind: Kind,
    /// After the last entry that the two share.
    pub allowed: Vec<Allowed>,
    pub can_fall_silent: bool,
    pub allowed_in_full: bool,
}

pub struct Comparison<'a> {
    traces: &'a Traces,
    quotient: Quotient,
    /// By node of the quotient.
    silences: Vec<u8>,
    pace: &'a Pace<'a>,
}

#[derive(Clone, Copy)]
struct Pair {
    node: NodeId,
    /// Of the node's delay.
    waited: Time,
    set: u32,
    parent: usize,
}

/// The pairs from the root to the one that parts.
type Way = (Kind, Vec<Pair>);

impl<'a> Comparison<'a> {
    pub fn new(traces: &'a Traces, pace: &'a Pace<'a>) -> Result<Self, Limit> {
        let quotient = traces.quotient(pace)?;
        Ok(Self { traces, silences: silences(&quotient.graph, pace)?, quotient, pace })
    }

    pub fn parts(&self, cuts: Cuts) -> Result<bool, Limit> {
        let Quotient { graph, images } = &self.quotient;
        if graph.shapes().iter().any(|shape| shape.delay > 0) {
            match self.parts_by_sets(cuts) {
                Ok(Some(parts)) => return Ok(parts),
                // The search by nodes may need far less.
                Ok(None) | Err(Limit::Memory) => {}
                Err(limit) => return Err(limit),
            }
        }
        Ok(self
            .search(graph, images[self.traces.root as usize], &|node| node, cuts, &mut self.sets())?
            .is_some())
    }

    /// Follows the new model by sets too. With time, a node is met at many seconds, and all that are met at one share the
    /// old model's set. There may be far more sets than nodes, though, so it gives up after a while.
    fn parts_by_sets(&self, cuts: Cuts) -> Result<Option<bool>, Limit> {
        let (Quotient { graph, images }, mut sets) = (&self.quotient, self.sets());
        let [new, old] =
            [images[self.traces.root as usize], Graph::START].map(|it| sets.closure(Vec::new(), [it], None));
        let (mut open, mut met) = (VecDeque::from([(new?, old?, true)]), FxHashSet::default());
        let (mut spent, most) = (0, MOST_MEMBERS.min(MEMBERS_FOR_EACH_NODE * graph.node_count()));
        while let Some((new, old, is_entry)) = open.pop_front() {
            let [own, other] = [new, old].map(|set| &sets.sets.items[set as usize]);
            let is_at_until = || own.members.iter().any(|it| graph.end(it.0) == Some(End::Until));
            if other.parting(is_entry, own.silences & cuts.silent() != 0, is_at_until).is_some() {
                return Ok(Some(true));
            }
            if (cuts == Cuts::Open && other.is_cut) || !met.insert((new, old)) || sets.is_within(new, old) {
                continue;
            }
            spent += 1 + own.members.len() + other.members.len();
            self.pace.grow(1, spent * size_of::<(NodeId, Time)>())?;
            if spent > most {
                return Ok(None);
            }
            let wait =
                own.soonest.map(|seconds| Step::Wait(other.soonest.map_or(seconds, |it| it.min(seconds))));
            for step in sets.entries(new).into_iter().map(Step::Entry).chain(wait) {
                open.push_back((
                    sets.after(new, step)?,
                    sets.after(old, step)?,
                    matches!(step, Step::Entry(_)),
                ));
            }
        }
        Ok(Some(false))
    }

    /// One that nothing beyond a cut could mend, through the fewest instants.
    pub fn shortest_parting(&self) -> Result<Option<Parting>, Limit> {
        if !self.parts(Cuts::Open)? {
            return Ok(None);
        }
        let (Traces { graph, root, .. }, mut sets) = (self.traces, self.sets());
        let (image, label) = (|node: NodeId| self.quotient.images[node as usize], labels(graph));
        let (kind, pairs) =
            self.search(graph, *root, &image, Cuts::Open, &mut sets)?.expect("it is bisimilar");
        let nodes = Vec::from_iter(pairs.iter().filter(|pair| pair.waited == 0).map(|pair| pair.node));
        let mut path = Path { edges: vec![0; nodes.len() - 1], nodes, loop_from: None };
        if kind == Kind::Silence {
            let last = path.last();
            let keep =
                |node| label(node) == label(last) && self.silences[image(node) as usize] & ENDLESS != 0;
            let endless = walk::accepted(&Restricted { graph, keep }, last, self.pace).map_err(limit)?;
            path.extend(endless.expect("each node that is kept has a successor that is"));
        }
        let shared = &pairs[..pairs.len() - usize::from(kind == Kind::Entry)];
        let latest = shared.chunk_by(|left, right| label(left.node) == label(right.node)).next_back();
        let entered = latest.expect("the root is shared")[0].set;
        let (allowed, allowed_in_full) = sets.allowed(entered)?;
        let can_fall_silent = sets.sets.items[entered as usize].silences & ENDLESS != 0;
        let run = self.traces.original(path.into_run());
        Ok(Some(Parting { run, kind, allowed, can_fall_silent, allowed_in_full }))
    }

    fn sets(&self) -> Sets<'_> {
        let graph = &self.quotient.graph;
        let (sets, summaries, known) = Default::default();
        let (label, met) = (Box::new(labels(graph)), vec![false; graph.node_count()]);
        Sets { graph, label, silences: &self.silences, pace: self.pace, sets, summaries, known, met }
    }

    /// Breadth first, on the new model's graph or on its quotient.
    fn search(
        &self,
        graph: &Graph,
        root: NodeId,
        image: &dyn Fn(NodeId) -> NodeId,
        cuts: Cuts,
        sets: &mut Sets,
    ) -> Result<Option<Way>, Limit> {
        let label = labels(graph);
        let (mut pairs, mut arriving) = (Vec::<Pair>::new(), Vec::new());
        let mut met = Met::default();
        let (mut now, mut later) = (VecDeque::new(), VecDeque::new());
        arriving.push((
            Pair { node: root, waited: 0, set: sets.closure(Vec::new(), [Graph::START], None)?, parent: 0 },
            true,
        ));
        loop {
            for (pair @ Pair { node, waited, set, .. }, is_entry) in arriving.drain(..) {
                let (own, image) = (&sets.sets.items[set as usize], image(node));
                let can_fall_silent = self.silences[image as usize] & cuts.silent() != 0;
                if let Some(kind) =
                    own.parting(is_entry, can_fall_silent, || graph.end(node) == Some(End::Until))
                {
                    let back =
                        std::iter::successors(Some(pair.parent), |&at| (at > 0).then(|| pairs[at].parent));
                    let mut way =
                        Vec::from_iter([pair].into_iter().chain(back.map_while(|at| pairs.get(at).copied())));
                    way.reverse();
                    return Ok(Some((kind, way)));
                }
                let twin = (image, sets.graph.shape(image).delay - waited);
                if own.members.binary_search(&twin).is_ok() || (cuts == Cuts::Open && own.is_cut) {
                    continue;
                }
                self.pace.before_insert(&met.antichains)?;
                self.pace.grow(1, pairs.len() * size_of::<Pair>())?;
                if met.is_news(pair, sets) {
                    if waited == 0 && graph.shape(node).settled { &mut later } else { &mut now }
                        .push_back(pairs.len());
                    pairs.push(pair);
                }
            }
            if now.is_empty() {
                std::mem::swap(&mut now, &mut later);
            }
            let Some(parent) = now.pop_front() else { return Ok(None) };
            let Pair { node, waited, set, .. } = pairs[parent];
            if let left @ 1.. = graph.shape(node).delay - waited {
                let (set, seconds) = sets.wait(set, left)?;
                arriving.push((Pair { node, waited: waited + seconds, set, parent }, false));
                continue;
            }
            for &target in graph.successors(node) {
                let is_entry = label(target) != label(node);
                let set = if is_entry { sets.after(set, Step::Entry(label(target)))? } else { set };
                arriving.push((Pair { node: target, waited: 0, set, parent }, is_entry));
            }
        }
    }
}

/// The pairs so far.
#[derive(Default)]
struct Met {
    /// For each node and its time waited, the sets that include no other, smallest first.
    antichains: FxHashMap<(NodeId, Time), SmallVec<[u32; 4]>>,
    /// Those for which a chain has no room.
    others: FxHashSet<(NodeId, Time, u32)>,
}

impl Met {
    fn is_news(&mut self, Pair { node, waited, set, .. }: Pair, sets: &Sets) -> bool {
        let antichain = self.antichains.entry((node, waited)).or_default();
        if self.others.contains(&(node, waited, set)) || antichain.iter().any(|&it| sets.is_within(it, set)) {
            return false;
        }
        let size = |set: u32| sets.sets.items[set as usize].members.len();
        antichain.retain(|&mut earlier| !sets.is_within(set, earlier));
        antichain.insert(antichain.partition_point(|&earlier| size(earlier) <= size(set)), set);
        self.others.extend(antichain.drain(antichain.len().min(WIDEST)..).map(|set| (node, waited, set)));
        true
    }
}

/// Where the old model could be, after some trace and some seconds more.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Set {
    /// Each node with what is left of its delay, in order. It has all that follows silently in this instant.
    members: Vec<(NodeId, Time)>,
    /// Those that were open to it at its last entry.
    silences: u8,
    /// Whether nothing is known of what follows some member.
    is_cut: bool,
    /// The least time left that is above 0.
    soonest: Option<Time>,
}

impl Set {
    /// How the new model parts from it, if it does.
    fn parting(&self, is_entry: bool, can_fall_silent: bool, is_at_until: impl Fn() -> bool) -> Option<Kind> {
        match (is_entry, self.members.is_empty(), self.silences) {
            (true, true, _) => Some(Kind::Entry),
            (true, _, 0) if can_fall_silent => Some(Kind::Silence),
            (_, true, 0) if is_at_until() => Some(Kind::Overdue),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Entry(u32),
    /// No member has fewer seconds left, unless it has none.
    Wait(Time),
}

/// Those that have been needed.
struct Sets<'a> {
    graph: &'a Graph,
    label: Box<dyn Fn(NodeId) -> u32 + 'a>,
    silences: &'a [u8],
    pace: &'a Pace<'a>,
    sets: Interner<Set>,
    /// By set, a bit for each member. They rule out most inclusions at a glance.
    summaries: Vec<u128>,
    known: FxHashMap<(u32, Step), u32>,
    /// By node. All are false between two closures.
    met: Vec<bool>,
}

impl Sets<'_> {
    fn after(&mut self, set: u32, step: Step) -> Result<u32, Limit> {
        if let Some(&known) = self.known.get(&(set, step)) {
            return Ok(known);
        }
        let Set { members, silences, .. } = &self.sets.items[set as usize];
        self.pace.step(members.len())?;
        let next = match step {
            Step::Entry(label) => {
                let entered = Vec::from_iter(self.next(members).filter(|&node| (self.label)(node) == label));
                self.closure(Vec::new(), entered, None)?
            }
            Step::Wait(seconds) => {
                let left =
                    Vec::from_iter(members.iter().filter_map(|it| Some((it.0, it.1.checked_sub(seconds)?))));
                let label = left.first().map(|it| (self.label)(it.0));
                let silent =
                    Vec::from_iter(self.next(&left).filter(|&node| Some((self.label)(node)) == label));
                self.closure(left, silent, Some(*silences))?
            }
        };
        self.pace.before_insert(&self.known)?;
        self.known.insert((set, step), next);
        Ok(next)
    }

    /// Up to the old model's next step, or through a long wait, in which that may come round to the same set again and
    /// again. It gives the seconds that have passed too.
    fn wait(&mut self, mut set: u32, most: Time) -> Result<(u32, Time), Limit> {
        let (mut left, mut met) = (most, FxHashMap::default());
        loop {
            let seconds = self.soonest(set).map_or(left, |soonest| soonest.min(left));
            (set, left) = (self.after(set, Step::Wait(seconds))?, left - seconds);
            if left >= LONG_WAIT
                && let Some(earlier) = met.insert(set, left)
            {
                left %= earlier - left;
            }
            if left < LONG_WAIT || self.sets.items[set as usize].is_cut {
                return Ok((set, most - left));
            }
            self.pace.step(1)?;
        }
    }

    /// The successors of the members that need wait no longer.
    fn next(&self, members: &[(NodeId, Time)]) -> impl Iterator<Item = NodeId> {
        members.iter().filter(|it| it.1 == 0).flat_map(|it| self.graph.successors(it.0)).copied()
    }

    /// Adds nodes that have just been reached, and all that follows those silently and at once.
    fn closure(
        &mut self,
        mut members: Vec<(NodeId, Time)>,
        reached: impl IntoIterator<Item = NodeId>,
        silences: Option<u8>,
    ) -> Result<u32, Limit> {
        let (mut open, earlier) = (Vec::from_iter(reached), members.len());
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut self.met[node as usize], true) {
                let (delay, label) = (self.graph.shape(node).delay, (self.label)(node));
                members.push((node, delay));
                open.extend(
                    self.graph.successors(node).iter().filter(|&&it| delay == 0 && (self.label)(it) == label),
                );
            }
        }
        members[earlier..].iter().for_each(|it| self.met[it.0 as usize] = false);
        self.pace.step(1 + members.len())?;
        members.sort_unstable();
        members.dedup();
        let own = || members.iter().fold(0, |all, it| all | self.silences[it.0 as usize]);
        let (silences, is_cut) =
            (silences.unwrap_or_else(own), members.iter().any(|it| self.graph.end(it.0).is_some()));
        let summary = members
            .iter()
            .fold(0, |all, it| all | 1 << (u64::from(it.0).wrapping_add(37 * (it.1 % 128)) % 128));
        let soonest = members.iter().map(|it| it.1).filter(|&left| left > 0).min();
        let set = self.sets.intern(&Set { members, silences, is_cut, soonest });
        self.summaries.resize(self.sets.items.len(), summary);
        Ok(set)
    }

    fn soonest(&self, set: u32) -> Option<Time> {
        self.sets.items[set as usize].soonest
    }

    /// Whether the larger allows all that the smaller does.
    fn is_within(&self, small: u32, large: u32) -> bool {
        let (own, other) = (&self.sets.items[small as usize], &self.sets.items[large as usize]);
        let mut others = other.members.iter();
        small == large
            || own.members.len() <= other.members.len()
                && self.summaries[small as usize] & !self.summaries[large as usize] == 0
                && own.silences & !other.silences == 0
                && own.members.iter().all(|member| others.find(|&it| it >= member) == Some(member))
    }

    /// The labels that can be entered at once.
    fn entries(&self, set: u32) -> Vec<u32> {
        let members = &self.sets.items[set as usize].members;
        let own = members.first().map(|it| (self.label)(it.0));
        let mut labels = Vec::from_iter(self.next(members).map(&self.label).filter(|&it| Some(it) != own));
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// The entries that can come next, and whether those are all.
    fn allowed(&mut self, mut set: u32) -> Result<(Vec<Allowed>, bool), Limit> {
        let (mut allowed, mut time, mut met) = (Vec::<Allowed>::new(), 0 as Time, FxHashSet::default());
        while met.insert(set) && met.len() < MOST_WAITS && (time == 0 || allowed.len() < MOST_ALLOWED) {
            let is_cut = self.sets.items[set as usize].is_cut;
            for label in self.entries(set) {
                match allowed.iter_mut().rfind(|it| it.0 == label && it.2 + 1 == time) {
                    Some(range) => range.2 = time,
                    None => allowed.push((label, time, time)),
                }
            }
            let Some(seconds) = self.soonest(set).filter(|_| !is_cut) else { return Ok((allowed, !is_cut)) };
            (set, time) = (self.after(set, Step::Wait(seconds))?, time.saturating_add(seconds));
        }
        let is_all = allowed.is_empty() && met.len() < MOST_WAITS;
        Ok((allowed, is_all))
    }
}

fn silences(graph: &Graph, pace: &Pace) -> Result<Vec<u8>, Limit> {
    let (label, mut silences) = (labels(graph), pace.table(0, graph.node_count())?);
    let silent =
        |node, edge| Some(graph.successors(node)[edge as usize]).filter(|&it| label(it) == label(node));
    let visit = |members: &[NodeId], component: &walk::Components| {
        let mut all = 0;
        for &node in members {
            all |= graph.end(node).map_or(0, |end| if end == End::Until { CUT } else { UNKNOWN });
            for target in (0..graph.shape(node).degree).filter_map(|edge| silent(node, edge)) {
                all |= if component.of(target) == component.of(node) {
                    ENDLESS
                } else {
                    silences[target as usize]
                };
            }
        }
        members.iter().for_each(|&node| silences[node as usize] = all);
        Ok(())
    };
    let (degree, enter) = (|node| graph.shape(node).degree, |degree| pace.step(1 + degree as usize));
    walk::Components::find(pace.table(0, graph.node_count())?, graph.nodes(), degree, silent, enter, visit)?;
    Ok(silences)
}

fn limit(stop: Stop) -> Limit {
    if let Stop::Limit(limit) = stop { limit } else { unreachable!("only a formula can be too large") }
}
