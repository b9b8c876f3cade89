//! Strongly connected components, and end components.

use super::arena::{Arena, Board, Role};
use crate::graph::NodeId;

/// Visits each strongly connected component that the roots reach, after all those that it reaches. Its
/// nodes come in the order in which a depth-first search left them, so most edges point to earlier ones.
///
/// This is Pearce's form of Tarjan's algorithm (Information Processing Letters 116, 2016).
pub fn each_component<'a>(
    node_count: usize,
    roots: impl IntoIterator<Item = NodeId>,
    successors: impl Fn(NodeId) -> &'a [NodeId],
    mut visit: impl FnMut(&[NodeId]),
) {
    const DONE: u32 = u32::MAX;
    let mut lowest = vec![0_u32; node_count];
    let mut entered = 0;
    let mut left: Vec<NodeId> = Vec::new();
    // A node, its number, how many nodes had been left before it, and its edges still to follow.
    let mut path: Vec<(NodeId, u32, usize, &[NodeId])> = Vec::new();
    for root in roots {
        let mut next = (lowest[root as usize] == 0).then_some(root);
        loop {
            if let Some(node) = next.take() {
                entered += 1;
                lowest[node as usize] = entered;
                path.push((node, entered, left.len(), successors(node)));
            }
            let Some((node, number, first, edges)) = path.last_mut() else { break };
            while let [target, rest @ ..] = *edges {
                if lowest[*target as usize] == 0 {
                    next = Some(*target);
                    break;
                }
                lowest[*node as usize] = lowest[*node as usize].min(lowest[*target as usize]);
                *edges = rest;
            }
            if next.is_none() {
                left.push(*node);
                if lowest[*node as usize] == *number {
                    visit(&left[*first..]);
                    left.drain(*first..).for_each(|member| lowest[member as usize] = DONE);
                }
                path.pop();
            }
        }
    }
}

/// The largest sets of allowed nodes in which the players together can stay for ever, visiting every node,
/// whatever chance does (de Alfaro's maximal end components).
pub fn end_components(board: &Board, allowed: impl Fn(NodeId) -> bool) -> Vec<Vec<NodeId>> {
    const OUT: u32 = u32::MAX;
    let predecessors = board.predecessors();
    let mut part: Vec<u32> = board.nodes().map(|node| if allowed(node) { 0 } else { OUT }).collect();
    let mut edges_inside = vec![0; board.node_count()];
    loop {
        let alive: Vec<NodeId> = board.nodes().filter(|&node| part[node as usize] != OUT).collect();
        let mut found: Vec<Vec<NodeId>> = Vec::new();
        let successors = |node: NodeId| if part[node as usize] == OUT { &[] } else { board.successors(node) };
        each_component(board.node_count(), alive, successors, |members| {
            if members.len() > 1 || successors(members[0]).contains(&members[0]) {
                found.push(members.to_vec());
            }
        });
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
            return found;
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
