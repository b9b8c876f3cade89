//! The store: puts the threads' expansions together, in the order of their states, whichever thread made each.

pub mod table;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use self::table::{MOST_STATES, Table};
use crate::graph::{Graph, NodeId, Shape};
use crate::limits::{Counts, Limit};
use crate::search::instants::Step;
use crate::search::instants::blocks::{Expansion, Observation, SUCCESSOR};
use crate::search::shared::{Halt, Shared};
use crate::search::successors::{Purpose, Successors};
use crate::space::Detail;

pub struct Store {
    pub table: Table,
    /// How many states have been expanded.
    pub expanded: usize,
    transitions: u64,
    pub stored: StoredGraph,
    /// `None` where the whole graph is kept.
    tree: Option<Parents>,
    numbers: Vec<u32>,
}

/// A graph, and which stored state each of some of its nodes is.
#[derive(Default)]
pub struct StoredGraph {
    pub graph: Graph,
    /// The node of each state that has one, ascending.
    nodes: Vec<NodeId>,
    /// Those states, if they are not simply the first so many.
    states: Option<Vec<u32>>,
    /// For each node that is an error, an index into the findings' errors.
    pub errors: FxHashMap<NodeId, u32>,
    /// For each of the findings' shapes, the graph's own number for it, and its error.
    shapes: Vec<Option<(u32, Option<u32>)>>,
}

/// Enough to draw a shortest way to everything that was seen.
#[derive(Default)]
struct Parents {
    parents: Vec<u32>,
    observations: FxHashSet<Observation>,
    states: Vec<u32>,
    drawn: usize,
}

impl Store {
    pub fn new(detail: Detail) -> Self {
        let mut stored = StoredGraph::default();
        stored.nodes.push(stored.graph.add_node());
        let tree = (detail == Detail::Reachable).then(|| Parents { parents: vec![0], ..Parents::default() });
        Self { table: Table::new(), expanded: 0, transitions: 0, stored, tree, numbers: Vec::new() }
    }

    pub fn purpose(&self) -> Purpose {
        if self.tree.is_some() { Purpose::Observations } else { Purpose::Blocks }
    }

    pub fn counts(&self) -> Counts {
        let states = self.table.len() as u64;
        Counts {
            states,
            settled_states: states - 1,
            transitions: self.transitions,
            waiting: states - self.expanded as u64,
        }
    }

    /// Takes in the expansion of the next states.
    pub fn add(&mut self, shared: &Shared, expansion: &Expansion) -> Result<(), Halt> {
        let (count, stride) = (expansion.hashes.len(), shared.layout().words().max(1));
        let graph = &self.stored.graph;
        if self.table.len().max(graph.node_count()).max(graph.edge_count()) + count + expansion.blocks.len()
            > MOST_STATES
        {
            return Err(Halt::Limit(Limit::States));
        }
        let extra_bytes = self.table.bytes_to_reserve(count, stride) + 16 * count as u64;
        shared.pace().store(self.table.len(), extra_bytes as usize)?;
        self.table.reserve(count, stride);
        self.table.fetch(&expansion.hashes);
        let mut successors =
            expansion.successors.chunks_exact(expansion.stride.max(1)).zip(&expansion.hashes);
        let mut blocks = &expansion.blocks[..];
        if let Some(tree) = &mut self.tree {
            let new = expansion
                .observations
                .iter()
                .filter(|(_, observation)| tree.observations.insert(observation.clone()));
            tree.states.extend(new.map(|(offset, _)| self.expanded as u32 + offset));
        }
        for &degree in &expansion.degrees {
            self.numbers.clear();
            let each = successors.by_ref().take(degree as usize);
            self.numbers.extend(each.map(|(state, &hash)| self.table.insert(state, hash)));
            if let Some(tree) = &mut self.tree {
                tree.parents.resize(self.table.len(), self.expanded as u32);
            } else {
                let stored = &mut self.stored;
                while stored.nodes.len() < self.table.len() {
                    stored.nodes.push(stored.graph.add_node());
                }
                self.numbers.iter_mut().for_each(|number| *number = stored.nodes[*number as usize]);
                stored.add_block(shared, stored.nodes[self.expanded], &mut blocks, &self.numbers);
            }
            self.expanded += 1;
        }
        self.transitions += count as u64;
        expansion.halt.map_or(Ok(()), Err)
    }

    /// Brings the stored up to date, where only the ways to the observations are drawn.
    pub fn draw(&mut self, shared: &Shared) {
        let Some(tree) = self.tree.as_mut().filter(|it| it.drawn < it.states.len()) else { return };
        tree.drawn = tree.states.len();
        let mut chosen = BTreeSet::new();
        for mut state in tree.states.iter().copied() {
            while chosen.insert(state) {
                state = tree.parents[state as usize];
            }
        }
        let states: Vec<u32> = chosen.into_iter().collect();
        let mut stored = StoredGraph::default();
        stored.nodes = states.iter().map(|_| stored.graph.add_node()).collect();
        let elsewhere = stored.graph.add_node();
        let (mut worker, mut expansion) = (Successors::new(shared, Purpose::Blocks), Expansion::default());
        let was_retracing = shared.retracing.swap(true, Ordering::Relaxed);
        for (&state, node) in states.iter().zip(0..) {
            let number = state as usize;
            worker.expand(
                self.table.states(number..number + 1),
                self.table.stride,
                if state == 0 { Step::Start } else { Step::Wait },
                &mut expansion,
            );
            let successors = expansion.successors.chunks_exact(expansion.stride).zip(&expansion.hashes);
            let targets: Vec<NodeId> = successors
                .map(|(state, &hash)| {
                    self.table.find(state, hash).and_then(|it| states.binary_search(&it).ok())
                })
                .map(|place| place.map_or(elsewhere, |place| place as NodeId))
                .collect();
            stored.add_block(shared, node, &mut &expansion.blocks[..], &targets);
        }
        shared.retracing.store(was_retracing, Ordering::Relaxed);
        stored.states = Some(states);
        self.stored = stored;
    }

    /// Frees what only a search in progress needs.
    pub fn close(&mut self) {
        self.table.close();
        self.tree = None;
    }
}

impl StoredGraph {
    /// The stored state that a node is, if it is one.
    pub fn state(&self, node: NodeId) -> Option<usize> {
        let place = self.nodes.binary_search(&node).ok()?;
        Some(self.states.as_ref().map_or(place, |states| states[place] as usize))
    }

    /// Defines `node` by the first of `blocks`, and moves past that.
    #[inline]
    fn add_block(&mut self, shared: &Shared, node: NodeId, blocks: &mut &[u32], successors: &[NodeId]) {
        let count = blocks[0];
        let before_inner = self.graph.node_count() as NodeId - 1;
        (1..count).for_each(|_| _ = self.graph.add_node());
        let place = |index| if index == 0 { node } else { before_inner + index };
        let mut successors = successors.iter().copied();
        *blocks = &blocks[1..];
        for index in 0..count {
            let (shape, error) = self.shape(shared, blocks[0] as usize);
            if let Some(error) = error {
                self.errors.insert(place(index), error);
            }
            let (targets, rest) = blocks[2..].split_at(blocks[1] as usize);
            *blocks = rest;
            let target =
                |&it: &u32| if it == SUCCESSOR { successors.next().unwrap_or(node) } else { place(it) };
            self.graph.define(place(index), shape, targets.iter().map(target));
        }
    }

    #[inline]
    fn shape(&mut self, shared: &Shared, index: usize) -> (u32, Option<u32>) {
        if let Some(&Some(known)) = self.shapes.get(index) {
            return known;
        }
        let (shape, valuation, error) = shared.findings().shapes.items[index].clone();
        let valuation = self.graph.intern_valuation(&valuation);
        self.shapes.resize(self.shapes.len().max(index + 1), None);
        *self.shapes[index].insert((self.graph.intern_shape(&Shape { valuation, ..shape }), error))
    }
}
