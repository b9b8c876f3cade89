//! Splits the nodes into blocks until those of each block have one signature.
//!
//! Only a node whose successors have moved is looked at again, and the largest part of a block stays put (Jacobs and
//! Wißmann, 2023). A signature names those of the silent steps after it, and does not copy them (Martens and
//! Laveaux, 2025).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use brahms_model::ir::{AtomId, Time};

use super::unfolding::{Sketch, unfold_with_images};
use super::{Kept, Quotient};
use crate::graph::{Branching, End, Graph, NodeId, Predecessors, Valuation, summed_odds};
use crate::interner::Interner;
use crate::limits::{Limit, Pace};
use crate::space::Detail;
use crate::subject::SETTLED;
use crate::walk::Components;

/// A graph, as far as it is to be kept.
pub struct Seen<'a> {
    graph: &'a Graph,
    kept: &'a Kept,
    labels: Interner<(Valuation, Option<End>, bool)>,
    /// By shape.
    label_of: Vec<u32>,
    /// By node, its component of silent steps. Such a step never leads to a higher one.
    ranks: Vec<u32>,
    /// The components with several nodes.
    pub loops: Vec<Vec<NodeId>>,
}

impl<'a> Seen<'a> {
    pub fn new(graph: &'a Graph, kept: &'a Kept, pace: &Pace) -> Result<Self, Limit> {
        let count = kept.atoms.iter().filter(|&&it| it != SETTLED).map(|it| it.0 + 1).max().unwrap_or(0);
        let is_kept = Vec::from_iter((0..count).map(|atom| kept.atoms.contains(&AtomId(atom))));
        let valuations = Vec::from_iter(graph.valuations().iter().map(|whole| {
            Valuation::from_iter((0..).zip(&is_kept).map(|(atom, &kept)| kept && whole.get(AtomId(atom))))
        }));
        let (mut labels, tells_settled) = (Interner::default(), kept.atoms.contains(&SETTLED));
        let label_of = Vec::from_iter(graph.shapes().iter().map(|shape| {
            let end = if let Branching::End(end) = shape.branching { Some(end) } else { None };
            labels.intern(&(
                valuations[shape.valuation as usize].clone(),
                end,
                tells_settled && shape.settled,
            ))
        }));
        let mut seen = Self { graph, kept, labels, label_of, ranks: Vec::new(), loops: Vec::new() };
        let mut loops = Vec::new();
        let components = Components::find(
            pace.table(0, graph.node_count())?,
            graph.nodes(),
            |node| if seen.delay(node) == 0 { graph.shape(node).degree } else { 0 },
            |node, edge| {
                Some(graph.successors(node)[edge as usize]).filter(|&it| seen.label(it) == seen.label(node))
            },
            |degree| pace.step(1 + degree as usize),
            |members, _| {
                loops.extend((members.len() > 1).then(|| members.to_vec()));
                Ok(())
            },
        )?;
        (seen.ranks, seen.loops) = (graph.nodes().map(|node| components.of(node) as u32).collect(), loops);
        Ok(seen)
    }

    fn label(&self, node: NodeId) -> u32 {
        self.label_of[self.graph.shape_index(node)]
    }

    fn delay(&self, node: NodeId) -> Time {
        if self.kept.seconds { self.graph.shape(node).delay } else { 0 }
    }

    /// Whether a step within a block can be passed over. One on a loop cannot, or the loop would be lost.
    fn is_inert(&self, source: NodeId, target: NodeId) -> bool {
        self.delay(source) == 0 && self.ranks[target as usize] < self.ranks[source as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Signature {
    delay: Time,
    /// `Plain` if there is one target.
    branching: Branching,
    /// In order, each once.
    targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    Block(u32),
    /// The signature of a node in the same block, by its number among those of the present split.
    Inert(u32),
}

#[derive(Default)]
struct Block {
    members: Vec<NodeId>,
    /// That of the members which are not stale. It has no inert target.
    signature: Option<Signature>,
    stale: Vec<NodeId>,
}

pub struct Partition<'a> {
    seen: &'a Seen<'a>,
    predecessors: Predecessors,
    blocks: Vec<Block>,
    nodes: Vec<Member>,
    /// The blocks with stale members.
    waiting: VecDeque<u32>,
}

#[derive(Clone, Copy, Default)]
struct Member {
    block: u32,
    /// Among the block's members.
    place: u32,
    is_stale: bool,
    /// During a split, the number of its signature. The block's own is 0.
    part: u32,
}

impl<'a> Partition<'a> {
    pub fn coarsest(seen: &'a Seen<'a>, pace: &Pace) -> Result<Self, Limit> {
        let graph = seen.graph;
        pace.reserve(256 * graph.node_count() + 4 * graph.edge_count())?;
        let mut partition = Self {
            seen,
            predecessors: Predecessors::new(graph.node_count(), |node| graph.successors(node)),
            blocks: seen.labels.items.iter().map(|_| Block::default()).collect(),
            nodes: vec![Member::default(); graph.node_count()],
            waiting: VecDeque::new(),
        };
        graph.nodes().for_each(|node| partition.put(node, seen.label(node)));
        graph.nodes().for_each(|node| partition.make_stale(node));
        while let Some(block) = partition.waiting.pop_front() {
            let parts = partition.sign(block, pace)?;
            partition.split(block, parts);
        }
        Ok(partition)
    }

    pub fn quotient(&self, roots: &[NodeId], pace: &Pace) -> Result<Quotient, Limit> {
        let Seen { graph, labels, ranks, .. } = self.seen;
        unfold_with_images(
            graph,
            roots,
            |node| self.nodes[node as usize].block,
            pace,
            |block| {
                let members = &self.blocks[block as usize].members;
                // It has no inert step, so its own edges are the block's.
                let lowest =
                    *members.iter().min_by_key(|&&it| ranks[it as usize]).expect("a block has a member");
                let Signature { delay, branching, targets } = self.steps(lowest);
                Sketch {
                    valuation: labels.items[self.seen.label(lowest) as usize].0.clone(),
                    settled: members.iter().any(|&member| graph.shape(member).settled),
                    delay,
                    branching,
                    targets: targets.into_iter().map(|(Target::Block(it) | Target::Inert(it))| it).collect(),
                }
            },
        )
    }

    /// Works out the signatures that may have changed, each after those that it names, and gives the members of each.
    fn sign(&mut self, block: u32, pace: &Pace) -> Result<Vec<(Signature, Vec<NodeId>)>, Limit> {
        let (seen, Block { signature, stale, .. }) = (self.seen, &mut self.blocks[block as usize]);
        let unmatched = Signature { delay: Time::MAX, branching: Branching::Plain, targets: Vec::new() };
        let mut signatures = Interner::of(signature.take().unwrap_or(unmatched));
        let ranked = |node: NodeId| Reverse((seen.ranks[node as usize], node));
        let mut open = BinaryHeap::from_iter(std::mem::take(stale).into_iter().map(ranked));
        let mut parts = vec![Vec::new()];
        while let Some(Reverse((_, node))) = open.pop() {
            pace.step(1 + seen.graph.successors(node).len())?;
            let own = self.steps(node);
            let part = stutters_into(&own, &signatures.items).unwrap_or_else(|| signatures.intern(&own));
            (self.nodes[node as usize].is_stale, self.nodes[node as usize].part) = (false, part);
            if part == 0 {
                continue;
            }
            parts.resize_with(signatures.items.len(), Vec::new);
            parts[part as usize].push(node);
            for &source in self.predecessors.of(node) {
                let member = &mut self.nodes[source as usize];
                if member.block == block && seen.is_inert(source, node) && !member.is_stale {
                    member.is_stale = true;
                    open.push(ranked(source));
                }
            }
        }
        Ok(signatures.items.into_iter().zip(parts).collect())
    }

    /// The first part lists no members: it has all the rest.
    fn split(&mut self, block: u32, mut parts: Vec<(Signature, Vec<NodeId>)>) {
        let members = &self.blocks[block as usize].members;
        let rest = members.len() - parts.iter().map(|it| it.1.len()).sum::<usize>();
        let size = |part: usize| if part == 0 { rest } else { parts[part].1.len() };
        let largest = (0..parts.len()).max_by_key(|&part| size(part)).unwrap_or(0);
        if largest != 0 {
            parts[0].1 = members.iter().copied().filter(|&it| self.nodes[it as usize].part == 0).collect();
        }
        parts.iter().flat_map(|it| &it.1).for_each(|&node| self.nodes[node as usize].part = 0);
        let (signature, _) = parts.swap_remove(largest);
        let lasts = signature.targets.iter().all(|it| matches!(it, Target::Block(_)));
        self.blocks[block as usize].signature = lasts.then_some(signature);
        for (_, moving) in parts.iter().filter(|it| !it.1.is_empty()) {
            self.blocks.push(Block::default());
            for &node in moving {
                let (members, place) =
                    (&mut self.blocks[block as usize].members, self.nodes[node as usize].place);
                self.nodes[members[members.len() - 1] as usize].place = place;
                members.swap_remove(place as usize);
                self.put(node, self.blocks.len() as u32 - 1);
            }
        }
        for node in parts.into_iter().flat_map(|it| it.1) {
            self.make_stale(node);
            for index in 0..self.predecessors.of(node).len() {
                self.make_stale(self.predecessors.of(node)[index]);
            }
        }
    }

    fn put(&mut self, node: NodeId, block: u32) {
        let members = &mut self.blocks[block as usize].members;
        self.nodes[node as usize] = Member { block, place: members.len() as u32, is_stale: false, part: 0 };
        members.push(node);
    }

    fn make_stale(&mut self, node: NodeId) {
        let member = &mut self.nodes[node as usize];
        let block = &mut self.blocks[member.block as usize];
        if block.members.len() > 1 && !std::mem::replace(&mut member.is_stale, true) {
            self.waiting.extend(block.stale.is_empty().then_some(member.block));
            block.stale.push(node);
        }
    }

    /// The signature that a node's own edges give it.
    fn steps(&self, node: NodeId) -> Signature {
        let (Seen { graph, kept, .. }, own) = (self.seen, self.nodes[node as usize].block);
        let mut targets = Vec::from_iter(graph.successors(node).iter().map(|&target| {
            let Member { block, part, .. } = self.nodes[target as usize];
            if block == own && self.seen.is_inert(node, target) {
                Target::Inert(part)
            } else {
                Target::Block(block)
            }
        }));
        let branching = match &graph.shape(node).branching {
            Branching::Chance(odds) if kept.detail >= Detail::Odds => {
                Branching::Chance(summed_odds(&targets, odds))
            }
            end @ Branching::End(_) => end.clone(),
            choice if kept.detail == Detail::Game => choice.clone(),
            _ => Branching::Plain,
        };
        targets.sort_unstable();
        targets.dedup();
        let branching = if targets.len() == 1 { Branching::Plain } else { branching };
        Signature { delay: self.seen.delay(node), branching, targets }
    }
}

/// The signature after an inert step, if the node offers nothing that this does not. Only the latest can name the others.
fn stutters_into(own: &Signature, signatures: &[Signature]) -> Option<u32> {
    let (&Target::Inert(part), others) = own.targets.split_last()? else { return None };
    let next = &signatures[part as usize];
    let same_chooser = own.branching == next.branching && !matches!(own.branching, Branching::Chance(_));
    let is_offered = |target| next.delay == 0 && next.targets.binary_search(target).is_ok();
    (others.iter().all(is_offered) && (others.is_empty() || next.targets.len() == 1 || same_chooser))
        .then_some(part)
}
