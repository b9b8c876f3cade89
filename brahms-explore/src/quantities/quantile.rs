//! The least time within which a goal has a given probability.
//!
//! Each node's chance of the goal within d seconds is kept as d grows. Only what changes is worked out again,
//! and d leaps to the next time at which anything does.

use std::collections::BTreeMap;
use std::ops::Range;

use brahms_model::ir::{Bound, Comparison, Time, Unit};
use rustc_hash::FxHashMap;

use super::arena::{Arena, Bounds, Predecessors, Role, Stakes};
use super::backward::{Solver, cut_out};
use super::cyclic;
use super::ledger::View;
use crate::graph::NodeId;
use crate::limits::Limit;
use crate::walk::each_component;

/// In seconds, and whether the probability may be one that time only approaches. The view is that for the
/// probability of the goal.
pub fn solve(view: &View, probability: f64, solver: Solver) -> (Bounds, bool) {
    let ever = solver.solve(view, Stakes::Probability).start;
    let bound = |comparison| Bound { comparison, number: probability };
    let is_ever = |comparison| bound(comparison).is_met(0.0 - ever.high, 0.0 - ever.low, Unit::Chance);
    if is_ever(Comparison::GreaterOrEqual) == Some(false) {
        return (Bounds::exactly(f64::INFINITY), false);
    }
    let may_creep = probability > 0.0 && probability < 1.0 && is_ever(Comparison::Greater) != Some(true);
    let at_least = |time: Time| (Bounds { low: time as f64, high: f64::INFINITY }, may_creep);
    let Ok(mut chances) = Chances::new(view, probability, solver.finer(1e-4)) else { return at_least(0) };
    let tolerance = bound(Comparison::Equal).tolerance(Unit::Chance);
    let enough = chances.never - probability + tolerance;
    let (mut time, mut first) = (0, None);
    loop {
        if chances.update(time).is_err() {
            return at_least(first.map_or(time, |(time, _)| time));
        }
        let cost = chances.costs[0];
        match first {
            Some((time, earlier)) if cost < earlier => return at_least(time),
            None if cost - chances.blur <= enough
                && chances.blur > tolerance
                && cost + chances.blur > enough =>
            {
                return at_least(time);
            }
            None if cost <= enough => first = Some((time, cost)),
            _ => {}
        }
        match (first, chances.coming.first_key_value()) {
            (Some((time, _)), next) if next.is_none() || !may_creep => {
                return (Bounds::exactly(time as f64), false);
            }
            (_, Some((&next, _))) => time = next,
            _ if chances.is_sure => return (Bounds::exactly(f64::INFINITY), false),
            _ => return at_least(time),
        }
    }
}

struct Chances<'a> {
    view: &'a View<'a>,
    solver: Solver<'a>,
    /// Whether any chance short of 1 counts as none.
    is_sure: bool,
    /// The cost where the goal has no chance: 1 if that keeps more digits of the probability asked for, or else 0.
    never: f64,
    /// That, less each node's chance.
    costs: Vec<f64>,
    /// The most by which loops may have put them out.
    blur: f64,
    /// By time, the costs that nodes with a wait will then have.
    coming: BTreeMap<Time, Vec<(NodeId, f64)>>,
    /// Each node comes after its successors that take no time, unless they are in a loop together.
    order: Vec<NodeId>,
    places: Vec<u32>,
    loops: FxHashMap<u32, Range<usize>>,
    predecessors: Predecessors,
    /// A bit for each place at which some successor has changed.
    stale: Vec<u64>,
}

impl<'a> Chances<'a> {
    fn new(view: &'a View<'a>, probability: f64, solver: Solver<'a>) -> Result<Self, Limit> {
        let (count, graph) = (view.node_count(), view.ledger.graph);
        solver.pace.grow(count, 48 * count)?;
        let waits = |node| graph.shape(node).delay > 0;
        let successors = |node| if waits(node) { &[] } else { view.successors(node) };
        let (mut order, mut places, mut loops) = (Vec::new(), vec![0; count], FxHashMap::default());
        let visit = |members: &[NodeId]| {
            let first = order.len();
            order.extend(members.iter().filter(|&&node| !waits(node)));
            members.iter().for_each(|&node| places[node as usize] = first as u32);
            if members.len() > 1 || successors(members[0]).contains(&members[0]) {
                loops.insert(first as u32, first..order.len());
            }
        };
        each_component(count, view.nodes().rev(), successors, |steps| solver.pace.step(steps), visit)?;
        for node in view.nodes().filter(|&node| waits(node)) {
            places[node as usize] = order.len() as u32;
            order.push(node);
        }
        let never = f64::from(probability > 0.5);
        let goals = view.nodes().filter(|&node| view.role(node).cost().is_some_and(|cost| cost.low < 0.0));
        Ok(Self {
            view,
            solver,
            is_sure: probability == 1.0,
            never,
            costs: vec![never; count],
            blur: 0.0,
            coming: BTreeMap::from([(0, goals.map(|node| (node, never - 1.0)).collect())]),
            order,
            places,
            loops,
            predecessors: view.predecessors(),
            stale: vec![0; count.div_ceil(64)],
        })
    }

    fn update(&mut self, time: Time) -> Result<(), Limit> {
        let (view, pace) = (self.view, self.solver.pace);
        let arrived = self.coming.remove(&time).unwrap_or_default();
        pace.grow(1 + arrived.len() + self.stale.len() / 16, 64 * arrived.len())?;
        arrived.into_iter().for_each(|(node, cost)| self.set(node, cost));
        for word in 0..self.stale.len() {
            while self.stale[word] != 0 {
                let bit = self.stale[word].trailing_zeros();
                let place = word as u32 * 64 + bit;
                let node = self.order[place as usize];
                match (self.loops.get(&place), view.ledger.graph.shape(node).delay) {
                    (Some(members), _) => self.solve_loop(members.clone())?,
                    (None, 0) => self.set(node, self.step(node)),
                    (None, delay) => {
                        let cost = self.step(node);
                        if cost < self.costs[node as usize] {
                            self.coming.entry(time.saturating_add(delay)).or_default().push((node, cost));
                        }
                    }
                }
                self.stale[word] &= !(1 << bit);
            }
        }
        Ok(())
    }

    #[inline]
    fn step(&self, node: NodeId) -> f64 {
        let next = self.view.successors(node).iter().map(|&target| self.costs[target as usize]);
        match self.view.role(node) {
            Role::Seeker => next.fold(self.never, f64::min),
            Role::Chance if !self.is_sure => {
                next.zip(self.view.odds(node)).map(|(cost, odds)| cost * odds.get()).sum()
            }
            _ => next.fold(-1.0, f64::max),
        }
    }

    fn solve_loop(&mut self, places: Range<usize>) -> Result<(), Limit> {
        let cost =
            |exit: NodeId| Some(Bounds::exactly((self.costs[exit as usize] - self.never).clamp(-1.0, 0.0)));
        let (board, originals) = cut_out(self.view, &self.order[places.clone()], cost);
        let (found, _) = cyclic::solve(board, Stakes::Probability, self.solver, 1.0);
        let mut widest = self.never * f64::EPSILON;
        for (&node, cost) in originals.iter().zip(found).take(places.len()) {
            self.set(
                node,
                self.never + if self.is_sure { cost.high.ceil() } else { cost.low.midpoint(cost.high) },
            );
            widest = widest.max(cost.width());
        }
        self.blur += if self.is_sure { 0.0 } else { widest };
        self.solver.pace.step(16 * places.len())?;
        self.solver.pace.stopped_by().map_or(Ok(()), Err)
    }

    #[inline]
    fn set(&mut self, node: NodeId, cost: f64) {
        if cost < self.costs[node as usize] {
            self.costs[node as usize] = cost;
            for &source in self.predecessors.of(node) {
                let place = self.places[source as usize] as usize;
                self.stale[place / 64] |= 1 << (place % 64);
            }
        }
    }
}
