//! One pass from the ends of an arena back to its start.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Board, Bounds, Measure, Role};
use super::components::each_component;
use super::{Advice, cyclic};
use crate::graph::NodeId;
use crate::limits::{Limit, Limits, Pace};

pub struct Solution {
    /// The cost from the start, when both players do their best.
    pub start: Bounds,
    /// Following it, the seeker pays at most the high bound, and the opponent gets at least the low one.
    pub advice: Vec<Advice>,
    pub limit: Option<Limit>,
}

pub fn solve(arena: &impl Arena, measure: Measure, limits: &dyn Limits) -> Solution {
    let mut costs = vec![Bounds::exactly(0.0); arena.node_count()];
    let mut advice = vec![Advice::Decided; arena.node_count()];
    let pace = Pace::new(limits);
    let visit = |members: &[NodeId]| match *members {
        [node] if !arena.successors(node).contains(&node) => {
            (costs[node as usize], advice[node as usize]) = step_back(arena, measure, node, &costs);
        }
        _ => {
            let (board, originals) = cut_out(arena, members, &costs);
            let (found, picked) = cyclic::solve(board, measure, &pace);
            for (local, &node) in members.iter().enumerate() {
                costs[node as usize] = found[local];
                advice[node as usize] =
                    picked[local].map_or(Advice::Any, |it| Advice::Take(originals[it as usize]));
            }
        }
    };
    // Once a component has been left with wide bounds, one quick pass carries them to the start.
    let go_on = |steps| if pace.stopped_by().is_some() { Ok(()) } else { pace.step(steps) };
    let walked = each_component(arena.node_count(), [0], |node| arena.successors(node), go_on, visit);
    let start = walked.map_or(Bounds { low: measure.best(), high: measure.worst() }, |()| costs[0]);
    Solution { start, advice, limit: pace.stopped_by() }
}

/// The cost and the advice at a node whose successors are all solved.
fn step_back(arena: &impl Arena, measure: Measure, node: NodeId, costs: &[Bounds]) -> (Bounds, Advice) {
    let role = arena.role(node);
    if let Role::Stop(cost) = role {
        return (cost, Advice::Decided);
    }
    let successors = arena.successors(node);
    let mut pick = successors[0];
    let mut cost = costs[pick as usize];
    let mut matters = false;
    if role == Role::Chance {
        if successors.iter().any(|&target| costs[target as usize] != cost) {
            let mut sum = Bounds::exactly(0.0);
            for (&target, odds) in successors.iter().zip(arena.odds(node)) {
                sum.low += odds.get() * costs[target as usize].low;
                sum.high += odds.get() * costs[target as usize].high;
            }
            cost = if sum.low.is_infinite() { sum } else { measure.rounded(sum, successors.len() + 1) };
        }
    } else {
        for &target in &successors[1..] {
            let Bounds { low, high } = costs[target as usize];
            let kept = costs[pick as usize];
            let (kept, offered) = if role == Role::Seeker { (kept.high, high) } else { (kept.low, low) };
            if differ(measure, kept, offered) {
                matters = true;
                if (offered < kept) == (role == Role::Seeker) {
                    pick = target;
                }
            }
            let better = if role == Role::Seeker { f64::min } else { f64::max };
            cost = Bounds { low: better(cost.low, low), high: better(cost.high, high) };
        }
    }
    let delay = arena.delay(node);
    if delay > 0.0 && cost.low.is_finite() {
        let whole = cost.low == cost.high && cost.low.fract() == 0.0;
        cost =
            measure.rounded(Bounds { low: cost.low + delay, high: cost.high + delay }, usize::from(!whole));
    }
    (cost, if matters { Advice::Take(pick) } else { Advice::Any })
}

/// Whether two costs differ by more than rounding, which would fill a strategy with choices that do not matter.
fn differ(measure: Measure, left: f64, right: f64) -> bool {
    let is_exact = |cost: f64| cost == measure.best() || cost == measure.worst();
    left != right && (is_exact(left) || is_exact(right) || (left - right).abs() > 1e-12 * left.abs())
}

/// A component on a board of its own, followed by a stop for each node that it leads to; and which node of
/// the arena each one is.
fn cut_out(arena: &impl Arena, members: &[NodeId], costs: &[Bounds]) -> (Board, Vec<NodeId>) {
    let mut originals = members.to_vec();
    let mut locals: FxHashMap<NodeId, NodeId> = members.iter().copied().zip(0..).collect();
    let mut board = Board::default();
    for &node in members {
        let successors = arena.successors(node).iter().map(|&target| {
            *locals.entry(target).or_insert_with(|| {
                originals.push(target);
                originals.len() as NodeId - 1
            })
        });
        board.push(arena.role(node), arena.delay(node), successors, arena.odds(node));
    }
    originals[members.len()..].iter().for_each(|&exit| board.push_stop(costs[exit as usize]));
    (board, originals)
}
