//! The costs that follow from the graph alone: probabilities of 0 and 1, and rewards of 0 and infinity.

use super::arena::{Arena, Board, Predecessors, Role, Stakes};
use crate::graph::NodeId;

/// Makes play stop wherever the cost is the best or the worst, and picks the moves that make it so.
/// From every node that is left, the seeker can make play stop with probability 1, at a finite cost.
pub fn settle(board: &mut Board, stakes: Stakes, picks: &mut [NodeId]) {
    let predecessors = board.predecessors();
    let stops = |wanted: &dyn Fn(f64, f64) -> bool| -> Vec<bool> {
        board.nodes().map(|node| board.role(node).cost().is_some_and(|it| wanted(it.low, it.high))).collect()
    };
    let goals = stops(&|_, high| high == stakes.best());
    let hopes = stops(&|low, _| low < stakes.worst());

    let mut best_picks = picks.to_vec();
    let best = match goals.contains(&true) {
        true => almost_sure(board, &predecessors, &goals, |node| board.price(node) != 0.0, &mut best_picks),
        false => goals,
    };
    let mut worst_picks = picks.to_vec();
    let hopeful = match stakes {
        Stakes::Reward | Stakes::Balance => {
            almost_sure(board, &predecessors, &hopes, |_| false, &mut worst_picks)
        }
        Stakes::Probability => {
            let hopeful = attract(board, &predecessors, Role::Seeker, hopes, |_| false, &mut worst_picks);
            for node in board.nodes().filter(|&node| !hopeful[node as usize]) {
                stay_outside(board, node, &hopeful, &mut worst_picks);
            }
            hopeful
        }
    };
    for node in board.nodes() {
        let index = node as usize;
        if board.role(node).cost().is_some() {
            continue;
        }
        if best[index] {
            picks[index] = best_picks[index];
            board.stop(node, stakes.best());
        } else if !hopeful[index] {
            picks[index] = worst_picks[index];
            board.stop(node, stakes.worst());
        }
    }
}

/// The nodes from which a player can give the seeds some chance, passing no barred node. The player's picks
/// there lead ever closer.
pub fn attract(
    board: &Board,
    predecessors: &Predecessors,
    player: Role,
    seeds: Vec<bool>,
    barred: impl Fn(NodeId) -> bool,
    picks: &mut [NodeId],
) -> Vec<bool> {
    let mut queue: Vec<NodeId> = board.nodes().filter(|&node| seeds[node as usize]).collect();
    let mut inside = seeds;
    let mut escapes: Vec<usize> = board.nodes().map(|node| board.successors(node).len()).collect();
    let mut next = 0;
    while let Some(&node) = queue.get(next) {
        next += 1;
        for &source in predecessors.of(node) {
            let (index, role) = (source as usize, board.role(source));
            escapes[index] -= 1;
            if !inside[index]
                && !barred(source)
                && (role == player || role == Role::Chance || escapes[index] == 0)
            {
                inside[index] = true;
                queue.push(source);
                if role == player {
                    picks[index] = node;
                }
            }
        }
    }
    inside
}

/// The nodes from which the seeker can reach a goal with probability 1, passing no barred node. The seeker's
/// picks inside do so, and the opponent's outside prevent it.
fn almost_sure(
    board: &Board,
    predecessors: &Predecessors,
    goals: &[bool],
    barred: impl Fn(NodeId) -> bool,
    picks: &mut [NodeId],
) -> Vec<bool> {
    let is_lost = |node: NodeId| !goals[node as usize] && (barred(node) || board.role(node).cost().is_some());
    let mut lost: Vec<bool> = board.nodes().map(is_lost).collect();
    loop {
        lost = attract(board, predecessors, Role::Opponent, lost, |_| false, picks);
        let hopeful =
            attract(board, predecessors, Role::Seeker, goals.to_vec(), |it| lost[it as usize], picks);
        let trapped: Vec<NodeId> =
            board.nodes().filter(|&it| !hopeful[it as usize] && !lost[it as usize]).collect();
        if trapped.is_empty() {
            return hopeful;
        }
        for node in trapped {
            stay_outside(board, node, &hopeful, picks);
            lost[node as usize] = true;
        }
    }
}

fn stay_outside(board: &Board, node: NodeId, region: &[bool], picks: &mut [NodeId]) {
    if let Some(&target) = board.successors(node).iter().find(|&&target| !region[target as usize]) {
        picks[node as usize] = target;
    }
}
