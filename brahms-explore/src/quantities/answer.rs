//! The value of a query, with how far it is known.

use super::arena::{Bounds, Stakes};
use crate::limits::Limit;

/// The most by which the bounds of a conclusive answer differ; relative, above 1.
pub const PRECISION: f64 = 1e-6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// It may be infinite. It counts only what came before any cut, and has no more digits than are known.
    pub value: Option<f64>,
    /// The bounds allow for anything beyond a cut.
    pub lower: f64,
    pub upper: f64,
    /// Whether the bounds are within [`PRECISION`], the curve is close enough, or there is surely no value.
    pub conclusive: bool,
    /// The curve of a `pareto`, which has no value.
    pub points: Option<Vec<[f64; 2]>>,
    /// Why it has no value or wide bounds, if no cut is to blame.
    pub doubt: Option<Doubt>,
    /// The limit that stopped the solver.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    NoWay,
    NoMost,
    NoRatio,
    ClockStops,
    GameStopsTheClock,
    GameGoesOn,
    Creeps,
    NoTable,
}

impl Doubt {
    pub fn text(self) -> &'static str {
        match self {
            Self::NoWay => "no way of choosing keeps the second objective within its bound",
            Self::NoMost => {
                "some way of choosing may miss the goal of a reward that is to be great, which makes it infinite"
            }
            Self::NoRatio => "some run comes to earn neither reward, so its ratio depends on how it began",
            Self::ClockStops => {
                "however the choices are made, the clock may stop, and then there is no long run"
            }
            Self::GameStopsTheClock => {
                "the players can stop the clock, and a game in which they can has no long run"
            }
            Self::GameGoesOn => {
                "the bounds of a game with two objectives are sure to meet only if all its runs end"
            }
            Self::NoTable => "the best choices that a table can hold may stop the clock",
            Self::Creeps => "that probability is the most there can be, and time may only approach it",
        }
    }
}

impl Answer {
    pub(super) fn between(lower: f64, upper: f64) -> Self {
        let conclusive = are_close(lower, upper);
        Self {
            value: conclusive.then(|| shortest_decimal(lower, upper)),
            lower,
            upper,
            conclusive,
            ..Self::default()
        }
    }

    /// From the costs with each cut taken as it stands, as a goal and as a miss.
    pub(super) fn of_costs(
        stakes: Stakes,
        negated: bool,
        so_far: Bounds,
        best: Bounds,
        worst: Bounds,
    ) -> Self {
        let as_asked = |Bounds { low, high }: Bounds| match stakes {
            Stakes::Reward | Stakes::Balance => (low, high),
            Stakes::Probability if !negated => (0.0 - high, 0.0 - low),
            Stakes::Probability if low == high && (low == 0.0 || low == -1.0) => (1.0 + low, 1.0 + low),
            Stakes::Probability => ((1.0 + low).next_down().max(0.0), (1.0 + high).next_up().min(1.0)),
        };
        let (lower, upper) = as_asked(Bounds { low: best.low, high: worst.high });
        let (low, high) = as_asked(so_far);
        let mut value = shortest_decimal(low, high);
        if stakes == Stakes::Probability && low < high {
            // Only the graph may say "never" or "surely".
            value = value.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down());
        }
        Self { value: Some(value), ..Self::between(lower, upper) }
    }
}

/// Whether bounds are within [`PRECISION`].
pub fn are_close(lower: f64, upper: f64) -> bool {
    Bounds { low: lower, high: upper }.width() <= PRECISION
}

pub(super) fn shortest_decimal(low: f64, high: f64) -> f64 {
    if low == high || high.is_infinite() {
        return low;
    }
    if low < 0.0 && 0.0 <= high {
        return 0.0;
    }
    let middle = low.midpoint(high);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.into_iter().find(|number| (low..=high).contains(number)).unwrap_or(middle)
}
