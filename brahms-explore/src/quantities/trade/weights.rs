//! With one player, each corner of the curve is the best by some weights (Forejt, Kwiatkowska and Parker, ATVA 2012).
//! Its picks show what can be had, and the bound on the weighted cost shows what cannot.

use super::frontier::{Frontier, Point, between};
use super::{Side, Trade};
use crate::limits::Limit;
use crate::quantities::arena::{Board, Bounds, Picks, Role, Stakes};
use crate::quantities::backward::Solver;
use crate::quantities::loops::Loops;

/// Each weighing finds a new corner, so few are needed unless rounding keeps the bounds apart.
const MOST_WEIGHINGS: usize = 2000;

struct Corner {
    /// What its picks cost, at most.
    point: Point,
    picks: Picks,
    /// No way of choosing has a lower weighted cost.
    floor: f64,
}

struct Scales<'t, 'a> {
    trade: &'t Trade<'a>,
    /// Where play may go on for ever, if both objectives are chances. For a reward that would be infinite.
    loops: Option<Loops>,
}

/// The least first cost while the second keeps within a limit, whose high end counts as equal to its low one; and
/// the picks to toss between.
pub fn least(trade: &Trade, limit: Bounds) -> Result<(Bounds, Vec<(f64, Picks)>), Limit> {
    let (scales, solver) = (Scales::new(trade)?, trade.solver.finer(1.0 / 8.0));
    let infinite = Ok((Bounds::exactly(f64::INFINITY), Vec::new()));
    let Some(mut greedy) = scales.weigh([0.0, 1.0], solver)? else { return infinite };
    let mut low = greedy.floor;
    if greedy.point[0] <= limit.high {
        return Ok((Bounds { low, high: greedy.point[1] }, vec![(1.0, greedy.picks)]));
    }
    let Some(mut careful) = scales.weigh([1.0, 0.0], solver)?.filter(|it| it.floor <= limit.high) else {
        return infinite;
    };
    if careful.point[0] > limit.high {
        return Ok((Bounds { low, high: f64::INFINITY }, Vec::new()));
    }
    let most = |careful: &Corner| limit.low.max(careful.point[0]);
    let high = |careful: &Corner, greedy: &Corner| between(careful.point, greedy.point, most(careful));
    for _ in 0..MOST_WEIGHINGS {
        let before = Bounds { low, high: high(&careful, &greedy) };
        if before.width() <= solver.precision * 4.0 {
            break;
        }
        let slope = ((careful.point[1] - greedy.point[1]) / (greedy.point[0] - careful.point[0])).max(0.0);
        let size = before.high.abs().max(1.0);
        let finer = solver.finer(size / (size + slope * limit.low.abs().max(1.0)));
        let Some(corner) = scales.weigh([slope, 1.0], finer)? else { break };
        low =
            low.max(corner.floor - slope * most(&careful) * (1.0 + 4.0 * f64::EPSILON * limit.low.signum()));
        if corner.point[1] >= between(careful.point, greedy.point, corner.point[0]) - 1e-12 * size {
            break;
        }
        let end = if corner.point[0] <= limit.high { &mut careful } else { &mut greedy };
        *end = corner;
    }
    let high = high(&careful, &greedy);
    let odds = (most(&careful) - careful.point[0]) / (greedy.point[0] - careful.point[0]);
    let mixture = [(1.0 - odds, careful.picks), (odds, greedy.picks)].into_iter().filter(|it| it.0 > 1e-12);
    Ok((Bounds { low: low.min(high), high: high + 4.0 * f64::EPSILON * high.abs() }, mixture.collect()))
}

/// The curve, and whether it is close enough.
pub fn curve(trade: &Trade) -> Result<(Frontier, bool), Limit> {
    let (scales, solver) = (Scales::new(trade)?, trade.solver.finer(0.25));
    let (Some(left), Some(right)) = (scales.weigh([1.0, 0.0], solver)?, scales.weigh([0.0, 1.0], solver)?)
    else {
        return Ok((Frontier::default(), true));
    };
    let mut points = vec![left.point, right.point];
    let (little, mut stretches) =
        (trade.tolerance(&Frontier::hull(points.clone())), vec![[left.point, right.point]]);
    // What is known to be out of reach: below each of these lines.
    let mut floors = vec![([1.0, 0.0], left.floor), ([0.0, 1.0], right.floor)];
    let mut is_close = true;
    while let Some([left, right]) = stretches.pop() {
        let weights = [left[1] - right[1], right[0] - left[0]].map(|it| it.max(0.0));
        let weights = weights.map(|it| it / weights[0].max(weights[1]).max(f64::MIN_POSITIVE));
        let weighed = |point: Point| weights[0] * point[0] + weights[1] * point[1];
        let is_near = |floor: f64| weighed(left).max(weighed(right)) - floor <= weighed(little);
        if weights.contains(&0.0) || is_near(floor_between(&floors, weights)) {
            continue;
        }
        let Some(corner) = scales.weigh(weights, solver)? else { continue };
        floors.push((weights, corner.floor));
        points.push(corner.point);
        if !is_near(corner.floor) {
            let is_new = weighed(corner.point) < weighed(left) - weighed(little) / 2.0
                && points.len() < MOST_WEIGHINGS;
            stretches.extend([[left, corner.point], [corner.point, right]].into_iter().filter(|_| is_new));
            is_close &= is_new;
        }
    }
    Ok((Frontier::hull(points), is_close))
}

/// The floor for some weights that follows from the nearest known ones on either side.
fn floor_between(floors: &[(Point, f64)], weights: Point) -> f64 {
    let cross = |left: Point, right: Point| left[0] * right[1] - left[1] * right[0];
    let nearest = |side: f64| {
        let others = floors.iter().filter(|it| side * cross(it.0, weights) > 0.0);
        others.copied().reduce(|old, new| if side * cross(old.0, new.0) > 0.0 { new } else { old })
    };
    let (Some(before), Some(after)) = (nearest(1.0), nearest(-1.0)) else { return f64::NEG_INFINITY };
    (cross(weights, after.0) * before.1 + cross(before.0, weights) * after.1) / cross(before.0, after.0)
}

impl<'t, 'a> Scales<'t, 'a> {
    fn new(trade: &'t Trade<'a>) -> Result<Self, Limit> {
        let may_stay = trade.sides.iter().all(|side| side.query.stakes() == Stakes::Probability);
        let is_open = |node| trade.stop(node).is_none();
        let loops = may_stay.then(|| Loops::find(&trade.sides[0].view, is_open, trade.solver.pace));
        Ok(Self { trade, loops: loops.transpose()? })
    }

    /// The weights are for the axes of a [`Point`]. `None` if every way of choosing has an infinite cost.
    fn weigh(&self, weights: Point, solver: Solver) -> Result<Option<Corner>, Limit> {
        let trade = self.trade;
        let weighed = |[first, second]: [f64; 2]| match first.max(second) {
            f64::INFINITY => f64::INFINITY,
            _ => weights[1] * first + weights[0] * second,
        };
        let stop = |costs: [Bounds; 2]| Bounds {
            low: weighed(costs.map(|it| it.low)),
            high: weighed(costs.map(|it| it.high)),
        };
        let cast = |node| match (trade.stop(node), trade.role(node)) {
            (Some(costs), _) => (Role::Stop(stop(costs)), 0.0, None),
            (None, role) => {
                (if role == Role::Chance { role } else { Role::Seeker }, weighed(trade.prices(node)), None)
            }
        };
        let board = Board::recast(&trade.sides[0].view, solver.pace, cast)?;
        let stakes = if trade.sides.iter().any(Side::gains) { Stakes::Balance } else { Stakes::Reward };
        let (cost, picks) = match self.loops.as_ref().filter(|loops| !loops.all.is_empty()) {
            None => solver.finish(&board, stakes, 0..1).map(|it| (it.start, it.picks))?,
            Some(loops) => {
                let staying = stop(trade.sides.each_ref().map(|side| side.cost(Bounds::exactly(0.0))));
                let collapsed = loops.collapse(&board, Role::Seeker, |_| Some(staying));
                let solution = solver.finish(&collapsed, stakes, 0..1)?;
                (solution.start, loops.expand(&board, &collapsed, solution.picks, |_| None))
            }
        };
        if cost.low == f64::INFINITY {
            return Ok(None);
        }
        let outcomes = trade.outcomes(&picks, solver, 0..1)?;
        let point = [1, 0].map(|index| trade.sides[index].cost_from_the_start(outcomes[index].start).high);
        let floor = cost.low + weighed(trade.sides.each_ref().map(|side| side.price(side.at_start)));
        // The weighted prices were rounded.
        let error = 8.0 * f64::EPSILON * (weights[0] * point[0].abs() + weights[1] * point[1].abs());
        Ok(Some(Corner { point, picks, floor: floor - error }))
    }
}
