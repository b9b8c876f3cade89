//! Strongly connected components.

use crate::graph::NodeId;
use crate::limits::Limit;
use crate::walk::Components;

/// As [`Components::find`], unless `go_on`, which is told of each node's edges, names a limit.
pub fn each_component<'a>(
    node_count: usize,
    roots: impl IntoIterator<Item = NodeId>,
    successors: impl Fn(NodeId) -> &'a [NodeId],
    go_on: impl Fn(usize) -> Result<(), Limit>,
    mut visit: impl FnMut(&[NodeId]),
) -> Result<(), Limit> {
    let degree = |node| successors(node).len() as u32;
    let target = |node, edge| Some(successors(node)[edge as usize]);
    let visit = |members: &[NodeId], _: &_| {
        visit(members);
        Ok(())
    };
    Components::find(vec![0; node_count], roots, degree, target, |edges| go_on(1 + edges as usize), visit)
        .map(drop)
}
