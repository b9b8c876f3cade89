//! One pass from the ends of an arena back to its start.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::arena::{Arena, Board, Bounds, Picks, Role, Stakes};
use super::cyclic;
use crate::graph::NodeId;
use crate::limits::{Limit, Pace};
use crate::walk::each_component;

/// What solving a component takes at the least, for each of its nodes.
const BYTES_TO_SOLVE: usize = 5 * Board::BYTES;

/// If a limit stops it, the bounds that it gives are wide but true.
#[derive(Clone, Copy)]
pub struct Solver<'a> {
    pub pace: &'a Pace<'a>,
    /// The width of the bounds that it aims for.
    pub precision: f64,
}

pub struct Solution {
    /// The cost from the start, when both players do their best.
    pub start: Bounds,
    /// The same from each node that was reached, and 0 elsewhere.
    pub costs: Vec<Bounds>,
    /// With them, the seeker pays at most the high bound, and the opponent gets at least the low one.
    pub picks: Picks,
}

impl Solver<'_> {
    pub fn solve(self, arena: &impl Arena, stakes: Stakes) -> Solution {
        self.solve_from(arena, stakes, 0..1)
    }

    /// The same, unless a limit stops it.
    pub fn finish(self, arena: &impl Arena, stakes: Stakes, roots: Range<NodeId>) -> Result<Solution, Limit> {
        let solution = self.solve_from(arena, stakes, roots);
        self.pace.stopped_by().map_or(Ok(solution), Err)
    }

    pub fn finer(self, factor: f64) -> Self {
        Self { precision: self.precision * factor, ..self }
    }

    fn solve_from(self, arena: &impl Arena, stakes: Stakes, roots: Range<NodeId>) -> Solution {
        let (pace, count) = (self.pace, arena.node_count());
        let unknown = || Solution { start: stakes.unknown(), costs: Vec::new(), picks: Vec::new() };
        let (Ok(mut costs), Ok(mut picks)) =
            (pace.table(Bounds::exactly(0.0), count), pace.table(None, count))
        else {
            return unknown();
        };
        let visit = |members: &[NodeId]| match *members {
            [node] if !arena.successors(node).contains(&node) => {
                (costs[node as usize], picks[node as usize]) = step_back(arena, stakes, node, &costs);
            }
            _ if pace.grow(members.len(), BYTES_TO_SOLVE * members.len()).is_err()
                || pace.stopped_by().is_some() =>
            {
                members.iter().for_each(|&node| costs[node as usize] = stakes.unknown());
            }
            _ => {
                let (board, originals) = cut_out(arena, members, |exit| Some(costs[exit as usize]));
                let share = (members.len() as f64 / count as f64).max(0.01);
                let (found, picked) = cyclic::solve(board, stakes, self, share);
                for (local, &node) in originals[..members.len()].iter().enumerate() {
                    costs[node as usize] = found[local];
                    picks[node as usize] = picked[local].map(|it| originals[it as usize]);
                }
            }
        };
        // Once a component has been left with wide bounds, one quick pass carries them to the start.
        let go_on = |steps| if pace.stopped_by().is_some() { Ok(()) } else { pace.step(steps) };
        match each_component(count, roots, |node| arena.successors(node), go_on, visit) {
            Ok(()) => Solution { start: costs[0], costs, picks },
            Err(_) => unknown(),
        }
    }
}

/// The cost and the pick at a node whose successors are all solved.
fn step_back(arena: &impl Arena, stakes: Stakes, node: NodeId, costs: &[Bounds]) -> (Bounds, Option<NodeId>) {
    let role = arena.role(node);
    if let Role::Stop(cost) = role {
        return (cost, None);
    }
    let successors = arena.successors(node);
    let mut pick = successors[0];
    let mut cost = costs[pick as usize];
    let mut matters = false;
    if role == Role::Chance {
        if successors.iter().any(|&target| costs[target as usize] != cost) {
            let [mut sum, mut sizes] = [Bounds::exactly(0.0); 2];
            for (&target, odds) in successors.iter().zip(arena.odds(node)) {
                let Bounds { low, high } = costs[target as usize];
                let (low, high) = (odds.get() * low, odds.get() * high);
                sum = Bounds { low: sum.low + low, high: sum.high + high };
                sizes = Bounds { low: sizes.low + low.abs(), high: sizes.high + high.abs() };
            }
            cost = if sum.low.is_infinite() { sum } else { stakes.rounded(sum, sizes, successors.len() + 1) };
        }
    } else {
        for &target in &successors[1..] {
            let Bounds { low, high } = costs[target as usize];
            let kept = costs[pick as usize];
            let (kept, offered) = if role == Role::Seeker { (kept.high, high) } else { (kept.low, low) };
            if differ(stakes, kept, offered) {
                matters = true;
                if (offered < kept) == (role == Role::Seeker) {
                    pick = target;
                }
            }
            let better = if role == Role::Seeker { f64::min } else { f64::max };
            cost = Bounds { low: better(cost.low, low), high: better(cost.high, high) };
        }
    }
    (stakes.after(arena.price(node), cost), matters.then_some(pick))
}

/// Whether two costs differ by more than rounding, which would fill a strategy with choices that do not matter.
pub fn differ(stakes: Stakes, left: f64, right: f64) -> bool {
    let is_exact = |cost: f64| cost == stakes.best() || cost == stakes.worst();
    left != right && (is_exact(left) || is_exact(right) || (left - right).abs() > 1e-12 * left.abs())
}

/// Some nodes on a board of their own, followed by a stop for each node that they lead to; and which node of the
/// arena each one is. An edge to a node with no cost is left out.
pub fn cut_out(
    arena: &impl Arena,
    members: &[NodeId],
    cost: impl Fn(NodeId) -> Option<Bounds>,
) -> (Board, Vec<NodeId>) {
    let mut originals =
        if members.len() > cyclic::SMALL { farthest_first(arena, members) } else { members.to_vec() };
    let mut locals = Locals::new(arena.node_count(), &originals);
    let (mut board, mut stops) = (Board::default(), Vec::new());
    for index in 0..members.len() {
        let node = originals[index];
        let successors = arena.successors(node).iter().filter_map(|&target| {
            let local = locals.of(target);
            if *local == NodeId::MAX {
                stops.push(cost(target)?);
                *local = originals.len() as NodeId;
                originals.push(target);
            }
            Some(*local)
        });
        board.push(arena.role(node), arena.price(node), successors, arena.odds(node));
    }
    stops.into_iter().for_each(|cost| board.push_stop(cost));
    (board, originals)
}

/// Breadth first from where a component was entered, and then backwards. Sweeps in that order carry a value far, and
/// find neighbours close together.
fn farthest_first(arena: &impl Arena, members: &[NodeId]) -> Vec<NodeId> {
    let (mut unseen, mut order) =
        (Locals::new(arena.node_count(), members), Vec::with_capacity(members.len()));
    let mut is_new = |node: &NodeId| std::mem::replace(unseen.of(*node), NodeId::MAX) != NodeId::MAX;
    order.extend(members.last().copied().filter(&mut is_new));
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        order.extend(arena.successors(node).iter().copied().filter(&mut is_new));
    }
    order.reverse();
    order
}

/// The number of each node on a smaller board.
enum Locals {
    Few(FxHashMap<NodeId, NodeId>),
    Many(Vec<NodeId>),
}

impl Locals {
    fn new(node_count: usize, members: &[NodeId]) -> Self {
        let mut locals = match members.len() > node_count / 32 {
            true => Self::Many(vec![NodeId::MAX; node_count]),
            false => Self::Few(FxHashMap::default()),
        };
        members.iter().zip(0..).for_each(|(&node, local)| *locals.of(node) = local);
        locals
    }

    #[inline]
    fn of(&mut self, node: NodeId) -> &mut NodeId {
        match self {
            Self::Few(locals) => locals.entry(node).or_insert(NodeId::MAX),
            Self::Many(locals) => &mut locals[node as usize],
        }
    }
}
