//! The search stores no state within an instant, so one that several instants pass through has a node for each.

use crate::graph::{Graph, NodeId, renumbering};
use crate::limits::{Limit, Pace};

const NONE: NodeId = NodeId::MAX;
/// Bounds the work where many nodes begin with the same successor.
const MOST_COMPARED: usize = 8;

/// The graph in which those nodes are one that have the same shape and the same successors, if they are
/// worth a copy.
pub fn merged(graph: &Graph, pace: &Pace) -> Result<Option<Graph>, Limit> {
    pace.grow(graph.node_count(), 16 * graph.node_count())?;
    let mut twins = Vec::from_iter(graph.nodes());
    // Lists of the nodes that are kept, by their first successors.
    let [mut heads, mut tails] = [(); 2].map(|()| vec![NONE; graph.node_count()]);
    // Within an instant, most edges lead to later nodes.
    for node in graph.nodes().skip(1).rev().filter(|&node| !graph.shape(node).settled) {
        pace.step(1)?;
        let successors = |node| graph.successors(node).iter().map(|&it| twins[it as usize]);
        let Some(first) = successors(node).next() else { continue };
        let listed = |node: NodeId| Some(node).filter(|&it| it != NONE);
        let others = std::iter::successors(listed(heads[first as usize]), |&it| listed(tails[it as usize]));
        let is_twin = |&other: &NodeId| {
            graph.shape_index(other) == graph.shape_index(node) && successors(other).eq(successors(node))
        };
        match others.take(MOST_COMPARED).find(is_twin) {
            Some(twin) => twins[node as usize] = twin,
            None => tails[node as usize] = std::mem::replace(&mut heads[first as usize], node),
        }
    }
    drop((heads, tails));
    let (kept, places) = renumbering(&twins);
    if kept.len() > graph.node_count() - graph.node_count().div_ceil(8) {
        return Ok(None);
    }
    pace.grow(kept.len(), 8 * kept.len() + 4 * graph.edge_count())?;
    Ok(Some(graph.renumbered(&kept, |node| places[node as usize])))
}
