//! Builds a graph from another.

use std::hash::Hash;

use brahms_model::ir::Time;

use crate::graph::{Branching, Graph, NodeId, Shape, Valuation};
use crate::interner::Interner;
use crate::limits::{Limit, Pace};

/// A node that is yet to be added.
pub struct Sketch<K> {
    pub valuation: Valuation,
    pub settled: bool,
    pub delay: Time,
    pub branching: Branching,
    pub targets: Vec<K>,
}

impl<K> Sketch<K> {
    pub fn of(graph: &Graph, node: NodeId, key: impl Fn(NodeId) -> K) -> Self {
        let Shape { settled, delay, branching, .. } = graph.shape(node).clone();
        let targets = graph.successors(node).iter().copied().map(key).collect();
        Self { valuation: graph.valuation(node).clone(), settled, delay, branching, targets }
    }
}

/// The graph with a node for each key that the first leads to. Nodes beyond as many as `source` has count as states.
pub fn unfold<K: Copy + Eq + Hash>(
    source: &Graph,
    start: K,
    pace: &Pace,
    mut sketch: impl FnMut(K) -> Sketch<K>,
) -> Result<Graph, Limit> {
    let (mut graph, mut keys) = (Graph::default(), Interner::of(start));
    while let Some(&key) = keys.items.get(graph.node_count()) {
        pace.within_instant(graph.node_count().saturating_sub(source.node_count()), 64)?;
        pace.step(1)?;
        let (node, Sketch { valuation, settled, delay, branching, targets }) =
            (graph.add_node(), sketch(key));
        let (valuation, degree) = (graph.intern_valuation(&valuation), targets.len() as u32);
        let shape = graph.intern_shape(&Shape { valuation, settled, delay, branching, degree });
        graph.define(node, shape, targets.iter().map(|target| keys.intern(target)));
    }
    Ok(graph)
}
