//! Strongly connected components, and end components.

use super::arena::{Arena, Role};
use crate::graph::NodeId;
use crate::limits::{Limit, Pace};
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

/// The largest sets of allowed nodes in which the players together can stay for ever, visiting every node,
/// whatever chance does (de Alfaro's maximal end components).
pub fn end_components(
    board: &impl Arena,
    allowed: impl Fn(NodeId) -> bool,
    pace: &Pace,
) -> Result<Vec<Vec<NodeId>>, Limit> {
    const OUT: u32 = u32::MAX;
    let predecessors = board.predecessors();
    let mut part: Vec<u32> = board.nodes().map(|node| if allowed(node) { 0 } else { OUT }).collect();
    let mut edges_inside = vec![0; board.node_count()];
    loop {
        let alive: Vec<NodeId> = board.nodes().filter(|&node| part[node as usize] != OUT).collect();
        let mut found: Vec<Vec<NodeId>> = Vec::new();
        let successors = |node: NodeId| if part[node as usize] == OUT { &[] } else { board.successors(node) };
        each_component(
            board.node_count(),
            alive,
            successors,
            |steps| pace.step(steps),
            |members| {
                if members.len() > 1 || successors(members[0]).contains(&members[0]) {
                    found.push(members.to_vec());
                }
            },
        )?;
        part.fill(OUT);
        for (index, members) in found.iter().enumerate() {
            members.iter().for_each(|&member| part[member as usize] = index as u32);
        }
        let mut leaking = Vec::new();
        for &node in found.iter().flatten() {
            let successors = board.successors(node);
            let inside =
                successors.iter().filter(|&&target| part[target as usize] == part[node as usize]).count();
            edges_inside[node as usize] = inside;
            if board.role(node) == Role::Chance && inside < successors.len() {
                leaking.push(node);
            }
        }
        if leaking.is_empty() {
            return Ok(found);
        }
        while let Some(node) = leaking.pop() {
            let own = std::mem::replace(&mut part[node as usize], OUT);
            for &source in predecessors.of(node).iter().filter(|&&it| own != OUT && part[it as usize] == own)
            {
                edges_inside[source as usize] -= 1;
                if board.role(source) == Role::Chance || edges_inside[source as usize] == 0 {
                    leaking.push(source);
                }
            }
        }
    }
}
