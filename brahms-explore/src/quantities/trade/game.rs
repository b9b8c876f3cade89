//! In a game, each node's curve follows from those of its successors (Chen, Forejt, Kwiatkowska, Simaitis and
//! Wiltsche, MFCS 2013). One set of curves has only what can be guaranteed, and another has all of that.
//! They close in on each other if all runs end, or if going on for ever costs without end.

use super::Trade;
use super::frontier::{Frontier, Point};
use crate::graph::NodeId;
use crate::limits::Limit;
use crate::quantities::arena::{Arena, Bounds, Role};
use crate::walk::each_component;

/// Each try is ten times as fine as the last, and may sweep a component twice as often.
const TRIES: i32 = 9;
/// So many tries in a row may fail to bring the curves closer.
const FRUITLESS_TRIES: usize = 3;

/// Far above the error of a sum of corners, relative to their size.
const ROUNDING: f64 = 1e-12;

/// As [`super::weights::least`].
pub fn least(trade: &Trade, limit: Bounds) -> Result<Bounds, Limit> {
    let bounds = |[inner, outer]: &[Frontier; 2]| {
        let slack = ROUNDING * limit.low.abs();
        // A limit at the very edge of what can be had is moved just inside, as far as counts as equal.
        let (surely, perhaps) = match inner.0.first().map(|it| it[0]) {
            Some(edge) if (limit.low - slack..=limit.high).contains(&edge) => {
                let inside = (limit.low.max(edge) + slack).min(limit.high);
                (inside, inside)
            }
            _ => (limit.low - slack, limit.low + slack),
        };
        let (low, high) = (outer.at(perhaps), inner.at(surely));
        let error = 100.0 * ROUNDING * low.abs().min(f64::MAX);
        Bounds { low: low.min(high) - error, high: high + error }
    };
    let (precision, size) = (trade.solver.precision, trade.sides[0].best().low.abs().clamp(1.0, f64::MAX));
    Ok(bounds(&close_in(trade, precision * size, |curves| bounds(curves).width() / precision)?))
}

/// The curve, and whether it is close enough.
pub fn curve(trade: &Trade) -> Result<(Frontier, bool), Limit> {
    let gap = |[inner, outer]: &[Frontier; 2]| {
        let [across, up] = trade.tolerance(inner).map(|it| it / 2.0);
        inner.excess(outer, across) / up.max(f64::MIN_POSITIVE)
    };
    let curves = close_in(trade, super::CURVE_PRECISION / 100.0, gap)?;
    let (is_close, [mut inner, _]) = (gap(&curves) <= 1.0, curves);
    inner.thin(trade.tolerance(&inner)[1] / 2.0);
    Ok((inner, is_close))
}

/// The inner and the outer curve of the start. They are close enough when their gap is at most 1.
fn close_in(
    trade: &Trade,
    tolerance: f64,
    gap: impl Fn(&[Frontier; 2]) -> f64,
) -> Result<[Frontier; 2], Limit> {
    let (view, pace) = (&trade.sides[0].view, trade.solver.pace);
    let successors = |node| if trade.stop(node).is_some() { &[] } else { view.successors(node) };
    let mut components = Vec::new();
    pace.grow(view.node_count(), 200 * view.node_count())?;
    each_component(
        view.node_count(),
        [0],
        successors,
        |steps| pace.step(steps),
        |it| components.push(it.to_vec()),
    )?;
    let is_cyclic = |members: &Vec<NodeId>| members.len() > 1 || successors(members[0]).contains(&members[0]);

    // At first: what each objective's own best picks guarantee, and both bests at once.
    let mut curves = vec![[Frontier::default(), Frontier::default()]; view.node_count()];
    if components.iter().any(is_cyclic) {
        let outcomes = |side: usize| {
            trade.outcomes(&trade.sides[side].alone.picks, trade.solver.finer(1e-3), trade.nodes())
        };
        let outcomes = [outcomes(0)?, outcomes(1)?];
        for &node in components.iter().filter(|it| is_cyclic(it)).flatten() {
            let cost = |side: usize, costs: &[Bounds]| trade.sides[side].cost(costs[node as usize]);
            let had = outcomes.iter().map(|outcome| [1, 0].map(|side| cost(side, &outcome[side].costs).high));
            let ideal = [1, 0].map(|side| cost(side, &trade.sides[side].alone.costs).low);
            curves[node as usize] = [Frontier::hull(had), Frontier::hull([ideal])];
        }
    }
    let mut found: [Frontier; 2] = Default::default();
    let (mut least_gap, mut fruitless) = (f64::INFINITY, 0);
    for attempt in 0..TRIES {
        let (little, most_sweeps) = (tolerance * 10_f64.powi(1 - attempt), 40 << attempt);
        for members in &components {
            for _ in 0..if is_cyclic(members) { most_sweeps } else { 1 } {
                let mut is_still = true;
                for &node in members {
                    let [inner, outer] = [0, 1].map(|which| step(trade, node, &curves, which, little));
                    let [old_inner, old_outer] = &curves[node as usize];
                    is_still &=
                        old_inner.excess(&inner, little / 1e3).max(outer.excess(old_outer, little / 1e3))
                            <= 2.0 * little;
                    pace.grow(8 * (inner.0.len() + outer.0.len()), 64 * members.len() * inner.0.len())?;
                    curves[node as usize] = [inner, outer];
                }
                if is_still {
                    break;
                }
            }
        }
        found = curves[0].clone();
        let at_start: Point = [1, 0].map(|side| trade.sides[side].price(trade.sides[side].at_start));
        found.iter_mut().for_each(|curve: &mut Frontier| curve.shift(at_start));
        let gap = gap(&found);
        (least_gap, fruitless) = if gap < 0.7 * least_gap { (gap, 0) } else { (least_gap, fruitless + 1) };
        if gap <= 1.0 || fruitless == FRUITLESS_TRIES {
            break;
        }
    }
    Ok(found)
}

/// A node's inner curve, if `which` is 0, or its outer one.
fn step(trade: &Trade, node: NodeId, curves: &[[Frontier; 2]], which: usize, little: f64) -> Frontier {
    if let Some(costs) = trade.stop(node) {
        return Frontier::hull([[1, 0].map(|side| [costs[side].high, costs[side].low][which])]);
    }
    let view = &trade.sides[0].view;
    let next = view.successors(node).iter().map(|&target| &curves[target as usize][which]);
    let mut curve = match trade.role(node) {
        Role::Chance => Frontier::mean(next.zip(view.odds(node).iter().map(|odds| odds.get()))),
        Role::Seeker => Frontier::hull(next.flat_map(|it| it.0.iter().copied())),
        _ => next.cloned().reduce(|all, it| all.meet(&it)).unwrap_or_default(),
    };
    let (risen, [first, second]) = (curve.thin(little), trade.prices(node));
    curve.shift([second, first - which as f64 * risen]);
    curve
}
