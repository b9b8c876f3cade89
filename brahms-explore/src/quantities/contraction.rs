//! Leaves out each node whose edges all lead to one place at no cost, as most orders of turns do.

use super::arena::{Arena, Board};
use crate::graph::{NodeId, renumbering};

pub struct Contraction {
    pub board: Board,
    /// Where each node is on that board.
    places: Vec<NodeId>,
    /// The node that each place was.
    pub kept: Vec<NodeId>,
}

impl Contraction {
    /// With `finite_only`, it leaves out the edges to an infinite cost too.
    pub fn new(board: &Board, finite_only: bool) -> Self {
        let mut same_as: Vec<NodeId> = board.nodes().collect();
        for node in (0..3).flat_map(|_| board.nodes()) {
            let [first, rest @ ..] = board.successors(node) else { continue };
            if board.price(node) != 0.0 || same_as[node as usize] != node {
                continue;
            }
            let target = resolve(&mut same_as, *first);
            if rest.iter().all(|&other| resolve(&mut same_as, other) == target) {
                same_as[node as usize] = target;
            }
        }
        for node in board.nodes() {
            same_as[node as usize] = resolve(&mut same_as, node);
        }
        let (kept, places) = renumbering(&same_as);
        let mut core = Board::default();
        for &node in &kept {
            let finite = |target: &&NodeId| {
                !finite_only || board.role(**target).cost().is_none_or(|cost| cost.low.is_finite())
            };
            let successors = board.successors(node).iter().filter(finite).map(|&it| places[it as usize]);
            core.push(board.role(node), board.price(node), successors, board.odds(node));
        }
        Self { board: core, places, kept }
    }

    pub fn place(&self, node: NodeId) -> usize {
        self.places[node as usize] as usize
    }

    /// The successor of a node of the larger board that is at a place of this one, if its choice matters.
    pub fn lift(&self, larger: &Board, node: NodeId, wanted: Option<NodeId>) -> Option<NodeId> {
        let (successors, wanted) = (larger.successors(node), wanted? as usize);
        let matters = successors.iter().any(|&target| self.place(target) != self.place(successors[0]));
        successors.iter().copied().find(|&target| matters && self.place(target) == wanted)
    }
}

fn resolve(same_as: &mut [NodeId], mut node: NodeId) -> NodeId {
    while same_as[node as usize] != node {
        same_as[node as usize] = same_as[same_as[node as usize] as usize];
        node = same_as[node as usize];
    }
    node
}
