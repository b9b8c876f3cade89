//! Two objectives at once.
//!
//! Each is made a cost, of which less is better. Once a run has decided one, all that is left is to do best by the
//! other; so play stops there, with a pair of costs. With one player, the corners of the curve are found by `weights`.
//! In a `game`, each node has a curve of its own.

mod frontier;
mod game;
mod weights;

use brahms_model::ir::{Bound, Optimum, Unit};

use super::answer::shortest_decimal;
use super::arena::{Arena, Board, Bounds, Picks, Role, Stakes};
use super::backward::{Solution, Solver};
use super::ledger::{Ledger, View};
use super::{Answer, Doubt, Query, Way, follow};
use crate::graph::NodeId;
use crate::limits::Limit;
use frontier::{Frontier, Point};

/// How far a curve may be from the true one, along either axis.
pub const CURVE_PRECISION: f64 = 1e-3;

/// The chance of `always` is 1 less that of its failure, which has too few digits to be held to a lower bound.
const LEAST_BOUND_ON_A_COMPLEMENT: f64 = 1e-7;

/// One objective, solved alone.
struct Side<'a> {
    query: &'a Query,
    view: View<'a>,
    alone: Solution,
    at_start: f64,
    /// What is added to the cost of a goal that is sought. With 1, "surely" costs 0 and what is nearly sure keeps its
    /// digits; with 0, what is rare does.
    offset: f64,
}

struct Trade<'a> {
    sides: [Side<'a>; 2],
    solver: Solver<'a>,
}

/// The ways, if they are wanted, are those between which a coin is tossed.
pub fn solve(
    queries: [&Query; 2],
    bound: Option<Bound>,
    ledger: &Ledger,
    solver: Solver,
    wants_ways: bool,
) -> Result<(Answer, Vec<Way>), Limit> {
    let side = |index: usize| {
        let (query, stakes) = (queries[index], queries[index].stakes());
        let view = ledger.view(index, |shape| query.role(ledger.graph, shape, Role::Stop(stakes.unknown())));
        let alone = solver.finer(1.0 / 16.0).finish(&view, stakes, 0..1)?;
        let level = bound
            .filter(|_| index == 1)
            .map_or(-alone.start.low, |it| if query.is_negated() { 1.0 - it.number } else { it.number });
        let offset = f64::from(stakes == Stakes::Probability && level >= 0.5);
        Ok(Side { query, view, alone, at_start: ledger.at_start[index], offset })
    };
    let trade = Trade { sides: [side(0)?, side(1)?], solver };
    let unknown = |doubt| Ok((Answer { doubt, ..queries[0].unknown() }, Vec::new()));
    if trade.sides.iter().any(|side| side.alone.costs.contains(&side.query.stakes().unknown())) {
        return unknown(None);
    }
    if trade
        .sides
        .iter()
        .any(|side| side.alone.costs.iter().any(|&it| side.cost(it).low == f64::NEG_INFINITY))
    {
        return unknown(Some(Doubt::NoMost));
    }
    let is_game =
        trade.nodes().any(|node| trade.role(node) == Role::Opponent && trade.sides[0].view.is_choice(node));
    let Some(bound) = bound else {
        let (frontier, conclusive) = if is_game { game::curve(&trade)? } else { weights::curve(&trade)? };
        let doubt = (is_game && !conclusive).then_some(Doubt::GameGoesOn);
        return Ok((
            Answer { points: Some(trade.points(frontier)), conclusive, doubt, ..queries[0].unknown() },
            Vec::new(),
        ));
    };
    let second = &trade.sides[1];
    if second.query.is_negated() && 0.0 < bound.number && bound.number < LEAST_BOUND_ON_A_COMPLEMENT {
        return unknown(None);
    }
    let (most, best) = (second.cost_of(bound.number), second.best());
    let limit = Bounds { low: most, high: most + bound.tolerance(second.unit()) };
    if best.low > limit.high {
        return Ok((
            Answer { conclusive: true, doubt: Some(Doubt::NoWay), ..queries[0].unknown() },
            Vec::new(),
        ));
    } else if best.high > limit.high {
        return unknown(None);
    }
    let (cost, mixture) =
        if is_game { (game::least(&trade, limit)?, Vec::new()) } else { weights::least(&trade, limit)? };
    if cost.low.is_infinite() && trade.sides[0].unit() == Unit::Chance {
        return unknown(None);
    }
    let Bounds { low, high } = trade.sides[0].as_asked(cost);
    let most = queries[0].unknown().upper;
    let mut answer = Answer::between(low.clamp(0.0, most), high.clamp(0.0, most));
    answer.doubt = (is_game && !answer.conclusive).then_some(Doubt::GameGoesOn);
    let ways = mixture.into_iter().filter(|_| wants_ways).map(|(odds, picks)| trade.way(odds, picks));
    Ok((answer, ways.collect::<Result<_, _>>()?))
}

impl Side<'_> {
    fn unit(&self) -> Unit {
        if self.query.stakes() == Stakes::Probability { Unit::Chance } else { Unit::Amount }
    }

    /// What a cost of the side's own game comes to.
    fn cost(&self, Bounds { low, high }: Bounds) -> Bounds {
        if !self.query.asker_seeks() {
            return Bounds { low: 0.0 - high, high: 0.0 - low };
        }
        // Only the graph may say "surely".
        let least = if self.offset > 0.0 && low < high { f64::MIN_POSITIVE } else { f64::NEG_INFINITY };
        Bounds { low: (self.offset + low).max(least), high: self.offset + high }
    }

    /// Whether any cost may be below 0.
    fn gains(&self) -> bool {
        if self.unit() == Unit::Chance {
            self.query.asker_seeks() && self.offset == 0.0
        } else {
            !self.query.asker_seeks()
        }
    }

    fn cost_from_the_start(&self, own: Bounds) -> Bounds {
        self.cost(self.query.stakes().after(self.at_start, own))
    }

    fn best(&self) -> Bounds {
        self.cost_from_the_start(self.alone.start)
    }

    /// The query's value where the cost is 0.
    fn origin(&self) -> f64 {
        f64::from(self.unit() == Unit::Chance && (self.query.optimum == Optimum::Max) != self.gains())
    }

    fn as_asked(&self, Bounds { low, high }: Bounds) -> Bounds {
        let (origin, is_least) = (self.origin(), self.query.optimum == Optimum::Min);
        let error = if low < high { origin * f64::EPSILON } else { 0.0 };
        let (low, high) = if is_least { (low, high) } else { (-high, -low) };
        Bounds { low: origin + low - error, high: origin + high + error }
    }

    fn cost_of(&self, value: f64) -> f64 {
        if self.query.optimum == Optimum::Min { value - self.origin() } else { self.origin() - value }
    }

    /// For a step of the side's own game.
    fn price(&self, own: f64) -> f64 {
        if self.query.asker_seeks() { own } else { -own }
    }
}

impl Trade<'_> {
    fn nodes(&self) -> std::ops::Range<NodeId> {
        self.sides[0].view.nodes()
    }

    /// The costs, if play stops at a node.
    fn stop(&self, node: NodeId) -> Option<[Bounds; 2]> {
        let is_decided = self.sides.iter().any(|side| side.view.role(node).cost().is_some());
        is_decided.then(|| self.sides.each_ref().map(|side| side.cost(side.alone.costs[node as usize])))
    }

    /// Here the asker is the seeker. The cost of a stop means nothing.
    fn role(&self, node: NodeId) -> Role {
        let Side { query, view, .. } = &self.sides[0];
        match view.role(node) {
            _ if self.stop(node).is_some() => Role::stop(0.0),
            Role::Chance => Role::Chance,
            _ if view.ledger.shape(node).is_none_or(|shape| query.chooses(&shape.branching)) => Role::Seeker,
            _ => Role::Opponent,
        }
    }

    fn prices(&self, node: NodeId) -> [f64; 2] {
        self.sides.each_ref().map(|side| side.price(side.view.price(node)))
    }

    /// Each side's own game, with the asker's picks fixed until play stops.
    fn outcomes(
        &self,
        picks: &Picks,
        solver: Solver,
        roots: std::ops::Range<NodeId>,
    ) -> Result<[Solution; 2], Limit> {
        let outcome = |Side { query, view, alone, .. }: &Side| {
            let cast = |node: NodeId| match self.role(node) {
                Role::Stop(_) => (Role::Stop(alone.costs[node as usize]), 0.0, None),
                role => {
                    let pick = picks[node as usize].unwrap_or(view.successors(node)[0]);
                    (view.role(node), view.price(node), (role == Role::Seeker).then_some(pick))
                }
            };
            solver.finish(&Board::recast(view, solver.pace, cast)?, query.stakes(), roots.clone())
        };
        Ok([outcome(&self.sides[0])?, outcome(&self.sides[1])?])
    }

    /// The picks that matter, up to where play stops and beyond.
    fn way(&self, odds: f64, mut picks: Picks) -> Result<Way, Limit> {
        let (view, outcomes) = (&self.sides[0].view, self.outcomes(&picks, self.solver, self.nodes())?);
        // Two successors that were alike by weight may yet trade one objective for the other.
        for node in self.nodes().filter(|&node| self.role(node) == Role::Seeker) {
            let successors = view.successors(node);
            let differs = |&target: &NodeId| {
                outcomes.iter().zip(&self.sides).any(|(outcome, side)| {
                    let [first, other] = [successors[0], target].map(|it| outcome.costs[it as usize].high);
                    super::backward::differ(side.query.stakes(), first, other)
                })
            };
            picks[node as usize] =
                picks[node as usize].or(successors.iter().any(differs).then_some(successors[0]));
        }
        let mut choices = Vec::new();
        let stops = follow(
            self.sides[0].query,
            view,
            &picks,
            vec![0],
            |node| self.stop(node).is_some(),
            &mut choices,
        );
        for Side { query, view, alone, .. } in &self.sides {
            follow(query, view, &alone.picks, stops.clone(), |_| false, &mut choices);
        }
        Ok(Way { odds, choices })
    }

    /// How far a curve may be out, along each axis of a [`Point`]. A short axis is finer, and a long one has fewer digits.
    fn tolerance(&self, frontier: &Frontier) -> Point {
        let (Some(first), Some(last)) = (frontier.0.first(), frontier.0.last()) else { return [0.0; 2] };
        [0, 1].map(|axis| {
            let size = first[axis].abs().max(last[axis].abs()).max(1.0);
            (CURVE_PRECISION * (first[axis] - last[axis]).abs().min(1.0)).max(self.solver.precision * size)
        })
    }

    /// As asked. Where the best of one objective needs infinitely much of the other, that is an end of the curve too.
    fn points(&self, frontier: Frontier) -> Vec<[f64; 2]> {
        let (little, Frontier(mut points)) = (self.tolerance(&frontier), frontier);
        // What only rounding puts ahead is no trade.
        let is_level = |left: f64, right: f64| (left - right).abs() <= 1e-9 * left.abs().max(right.abs());
        points.dedup_by(|later, earlier| {
            let is_same = is_level(later[0], earlier[0]);
            *earlier = if is_same { *later } else { *earlier };
            is_same || is_level(later[1], earlier[1])
        });
        let [first, second] = self.sides.each_ref().map(|side| side.best().high);
        if second.is_finite() && points.first().is_none_or(|it| second + little[0] < it[0]) {
            points.insert(0, [second, f64::INFINITY]);
        }
        if points.last().is_none_or(|it| first + little[1] < it[1]) {
            points.push([f64::INFINITY, first]);
        }
        let value = |side: &Side, cost: f64, little: f64| {
            let Bounds { low, high } = side.as_asked(Bounds::exactly(cost));
            let blur = (1e-4 * little).min(1e-7 * cost.abs());
            shortest_decimal(low - blur, high + blur)
        };
        let mut points: Vec<_> = points
            .iter()
            .map(|it| [value(&self.sides[0], it[1], little[1]), value(&self.sides[1], it[0], little[0])])
            .collect();
        points.sort_by(|left, right| left[0].total_cmp(&right[0]));
        points
    }
}
