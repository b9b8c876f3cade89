//! The explored state graph: all that the checks and the solvers know of a model.

use brahms_model::ir::{AtomId, ConceptId, Double, Formula, Time};

use crate::interner::Interner;

pub type NodeId = u32;

/// Every run as a path from [`Graph::START`].
///
/// Each settled state is one node. The nodes between two settled ones stand for the states within an
/// instant, of which any may be left out if it has the valuation of the one before it.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Record>,
    targets: Vec<NodeId>,
    /// Most nodes are alike but for their successors, so they share a shape.
    shapes: Interner<Shape>,
    valuations: Interner<Valuation>,
    /// Only a graph of zones has these. By edge, an index into `timer_maps`, or `None` if it changes no timer.
    timers: Vec<Option<u32>>,
    timer_maps: Interner<Vec<u8>>,
}

#[derive(Clone, Copy, Debug)]
struct Record {
    shape: u32,
    first_target: u32,
}

/// All that is known of a node except where its edges lead.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// An index into [`Graph::valuations`].
    pub valuation: u32,
    pub settled: bool,
    /// The seconds until its successors; above 0 exactly when it is settled and has any. A property sees
    /// the node, with this one valuation, at each of those seconds but the last.
    pub delay: Time,
    pub branching: Branching,
    pub degree: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Branching {
    /// One successor, or branches of any kind where the graph's detail does not tell them apart.
    Plain,
    /// Who takes the next turn.
    Order,
    /// A performer's own free choice.
    Tie(ConceptId),
    /// The odds of each successor, all above 0. A successor may be listed twice.
    Chance(Box<[Double]>),
    /// No successors.
    End(End),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// The run stays here for ever. With `deadlock`, some workframe is still under way.
    Finished { deadlock: bool },
    /// The settled state at the time `until`, with more to come.
    Until,
    /// The next rule meets a run-time error. The valuation is that of the last good state.
    Error,
    /// The search did not go on from here. Its valuation means nothing, and must not be read.
    Unexplored,
}

/// Which atoms are true.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Valuation(Vec<bool>);

impl Valuation {
    pub fn get(&self, atom: AtomId) -> bool {
        self.0.get(atom.index()).is_some_and(|&truth| truth)
    }

    pub fn set(&mut self, atom: AtomId, truth: bool) {
        self.0.resize(self.0.len().max(atom.index() + 1), false);
        self.0[atom.index()] = truth;
    }

    /// Whether a formula with no temporal operator is true.
    pub fn satisfies(&self, formula: &Formula) -> bool {
        formula.is_true(&|atom| self.get(atom))
    }
}

impl FromIterator<bool> for Valuation {
    fn from_iter<I: IntoIterator<Item = bool>>(truths: I) -> Self {
        Self(truths.into_iter().collect())
    }
}

impl Graph {
    /// The state at the start, which is not settled.
    pub const START: NodeId = 0;

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn successors(&self, node: NodeId) -> &[NodeId] {
        let first = self.nodes[node as usize].first_target as usize;
        &self.targets[first..first + self.shape(node).degree as usize]
    }

    pub fn shape(&self, node: NodeId) -> &Shape {
        &self.shapes.items[self.shape_index(node)]
    }

    /// An index into [`Graph::shapes`], for tables that are worked out once for each shape.
    pub fn shape_index(&self, node: NodeId) -> usize {
        self.nodes[node as usize].shape as usize
    }

    /// It may list shapes that no node has.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes.items
    }

    pub fn end(&self, node: NodeId) -> Option<End> {
        if let Branching::End(end) = self.shape(node).branching { Some(end) } else { None }
    }

    pub fn valuation(&self, node: NodeId) -> &Valuation {
        &self.valuations.items[self.shape(node).valuation as usize]
    }

    /// It may list valuations that no node has, and their order may differ from one search to the next.
    pub fn valuations(&self) -> &[Valuation] {
        &self.valuations.items
    }

    /// Adds a node that is [`End::Unexplored`] until it is defined.
    pub fn add_node(&mut self) -> NodeId {
        if self.nodes.is_empty() {
            let valuation = self.intern_valuation(&Valuation::default());
            let branching = Branching::End(End::Unexplored);
            let shape =
                self.intern_shape(&Shape { valuation, settled: false, delay: 0, branching, degree: 0 });
            debug_assert_eq!(shape, 0, "a node is added before any shape");
        }
        self.nodes.push(Record { shape: 0, first_target: 0 });
        self.nodes.len() as NodeId - 1
    }

    /// Edges are numbered in the order in which they are defined.
    pub fn first_edge(&self, node: NodeId) -> usize {
        self.nodes[node as usize].first_target as usize
    }

    /// Says of the next edge, for each timer after it from 1 on, which it was before: 0 for one that is new.
    pub fn note_timers(&mut self, sources: Option<&[u8]>) {
        let map = sources
            .map(|it| self.timer_maps.find(it).unwrap_or_else(|| self.timer_maps.intern(&it.to_vec())));
        self.timers.push(map);
    }

    pub fn has_timers(&self) -> bool {
        !self.timers.is_empty()
    }

    pub fn timers(&self, node: NodeId, edge: u32) -> Option<&[u8]> {
        let map = (*self.timers.get(self.first_edge(node) + edge as usize)?)?;
        Some(&self.timer_maps.items[map as usize])
    }

    /// A copy with no timers, in which some edges lead to what is unexplored.
    pub fn without_edges(&self, is_cut: &[bool]) -> Self {
        let (nodes, shapes, valuations) = (self.nodes.clone(), self.shapes.clone(), self.valuations.clone());
        let mut graph = Self { nodes, shapes, valuations, ..Self::default() };
        let elsewhere = graph.add_node();
        graph.targets = self
            .targets
            .iter()
            .zip(is_cut)
            .map(|(&target, &is_cut)| if is_cut { elsewhere } else { target })
            .collect();
        graph
    }

    /// A copy with no timers, of some nodes only. `place` says where in it an edge to any node leads.
    pub fn renumbered(&self, kept: &[NodeId], place: impl Fn(NodeId) -> NodeId) -> Self {
        let (shapes, valuations) = (self.shapes.clone(), self.valuations.clone());
        let nodes = vec![Record { shape: 0, first_target: 0 }; kept.len()];
        let mut graph = Self { nodes, shapes, valuations, ..Self::default() };
        for (&node, new) in kept.iter().zip(0..) {
            graph.define(
                new,
                self.nodes[node as usize].shape,
                self.successors(node).iter().map(|&it| place(it)),
            );
        }
        graph
    }

    pub fn intern_valuation(&mut self, valuation: &Valuation) -> u32 {
        self.valuations.intern(valuation)
    }

    pub fn intern_shape(&mut self, shape: &Shape) -> u32 {
        self.shapes.intern(shape)
    }

    /// Gives a node an interned shape, and as many successors as that shape's degree.
    pub fn define(&mut self, node: NodeId, shape: u32, successors: impl IntoIterator<Item = NodeId>) {
        let first_target = self.targets.len();
        self.targets.extend(successors);
        debug_assert_eq!(
            self.targets.len() - first_target,
            self.shapes.items[shape as usize].degree as usize
        );
        self.nodes[node as usize] = Record { shape, first_target: first_target as u32 };
    }
}

/// Each node is the same as one that stands for itself. Gives those, and for each node the index of its own among them.
pub(crate) fn renumbering(same_as: &[NodeId]) -> (Vec<NodeId>, Vec<NodeId>) {
    let kept = Vec::from_iter((0..same_as.len() as NodeId).filter(|&node| same_as[node as usize] == node));
    let mut places = vec![0; same_as.len()];
    kept.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
    same_as.iter().enumerate().for_each(|(node, &same)| places[node] = places[same as usize]);
    (kept, places)
}

/// The odds of each distinct target, in the order of the targets.
pub fn summed_odds<T: Copy + Ord>(targets: &[T], odds: &[Double]) -> Box<[Double]> {
    let mut edges = Vec::from_iter(targets.iter().zip(odds).map(|(&target, odds)| (target, odds.get())));
    // The same odds in another order must have the same sum.
    edges.sort_unstable_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1)));
    let sum = |same: &[(T, f64)]| Double::new(same.iter().map(|it| it.1).sum::<f64>().min(1.0));
    edges.chunk_by(|left, right| left.0 == right.0).filter_map(sum).collect()
}

pub struct Predecessors {
    first: Vec<u32>,
    sources: Vec<NodeId>,
}

impl Predecessors {
    pub fn new<'a>(node_count: usize, successors: impl Fn(NodeId) -> &'a [NodeId]) -> Self {
        let mut first = vec![0; node_count + 1];
        for &target in (0..node_count as NodeId).flat_map(&successors) {
            first[target as usize] += 1;
        }
        for node in 1..first.len() {
            first[node] += first[node - 1];
        }
        let mut sources = vec![0; first[node_count] as usize];
        for node in 0..node_count as NodeId {
            for &target in successors(node) {
                first[target as usize] -= 1;
                sources[first[target as usize] as usize] = node;
            }
        }
        Self { first, sources }
    }

    /// Once for each edge.
    pub fn of(&self, node: NodeId) -> &[NodeId] {
        &self.sources[self.first[node as usize] as usize..self.first[node as usize + 1] as usize]
    }
}
