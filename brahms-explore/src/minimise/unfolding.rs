//! Builds a graph from another.

use std::hash::Hash;

use brahms_model::ir::Time;

use super::Quotient;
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
    sketch: impl FnMut(K) -> Sketch<K>,
) -> Result<Graph, Limit> {
    unfold_from(source, &mut Interner::of(start), pace, sketch)
}

/// The same, where each node of the source has one key.
pub fn unfold_with_images<K: Copy + Eq + Hash>(
    source: &Graph,
    roots: &[NodeId],
    key: impl Fn(NodeId) -> K,
    pace: &Pace,
    sketch: impl FnMut(K) -> Sketch<K>,
) -> Result<Quotient, Limit> {
    let mut keys = Interner::default();
    roots.iter().for_each(|&root| _ = keys.intern(&key(root)));
    let graph = unfold_from(source, &mut keys, pace, sketch)?;
    Ok(Quotient { graph, images: source.nodes().map(|node| keys.find(&key(node)).unwrap_or(0)).collect() })
}

fn unfold_from<K: Copy + Eq + Hash>(
    source: &Graph,
    keys: &mut Interner<K>,
    pace: &Pace,
    mut sketch: impl FnMut(K) -> Sketch<K>,
) -> Result<Graph, Limit> {
    let mut graph = Graph::default();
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
