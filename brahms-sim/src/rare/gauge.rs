//! The numbers that may have to climb for an event to come about.

use brahms_model::ir::{Atom, AtomId, Formula, Slot};
use brahms_semantics::{Holder, Standing, System};

/// The way from a number's first value to its bound is cut into this many.
pub const BANDS: f64 = 40.0;
/// With no bound, as far as plain runs climb is cut into this many.
const BANDS_OF_PLAIN_RUNS: f64 = 8.0;

#[derive(Clone, Copy)]
pub enum Number<'a> {
    /// The left side of a comparison less the right, which must come to 0.
    Margin(AtomId, &'a Atom),
    /// It must rise.
    Slot(Holder, Slot),
}

/// A number, with where it starts and the width of a band, which is negative if it must fall.
#[derive(Clone, Copy)]
pub struct Gauge<'a> {
    number: Number<'a>,
    start: f64,
    width: f64,
}

/// The values that a number took in one run.
#[derive(Clone, Copy)]
pub struct Extent {
    first: f64,
    /// Whether its comparison was true then.
    was_true: bool,
    least: f64,
    most: f64,
    is_whole: bool,
}

impl Number<'_> {
    fn read(self, system: &System) -> Option<f64> {
        match self {
            Self::Margin(_, atom) => system.margin(atom),
            Self::Slot(holder, slot) => system.peek(holder, slot)?.number(),
        }
    }

    pub fn extend(self, extent: &mut Option<Extent>, system: &System) {
        let Some(value) = self.read(system) else { return };
        let it = extent.get_or_insert_with(|| {
            let was_true = matches!(self, Self::Margin(_, atom) if system.is_true(atom, Standing::default()));
            Extent { first: value, was_true, least: value, most: value, is_whole: true }
        });
        (it.least, it.most) = (it.least.min(value), it.most.max(value));
        it.is_whole &= value.fract() == 0.0;
    }
}

impl Extent {
    pub fn varies(&self) -> bool {
        self.least < self.most
    }
}

impl<'a> Gauge<'a> {
    /// `None` if plain runs show that it is no number, or that its bound is easy to reach or no help to the event.
    pub fn of(number: Number<'a>, extents: &[Extent], event: &Formula) -> Option<Self> {
        let start = extents.first()?.first;
        let width = match number {
            Number::Margin(atom, _) if !is_helped_by(event, atom)[usize::from(!extents[0].was_true)] => {
                return None;
            }
            Number::Margin(..) => {
                let reached = extents.iter().filter(|it| it.least <= 0.0 && 0.0 <= it.most).count();
                (start != 0.0 && reached * 10 <= extents.len()).then_some(-start / BANDS)?
            }
            Number::Slot(..) => {
                let climb = extents.iter().map(|it| it.most - start).fold(0.0, f64::max);
                let is_whole = climb == 0.0 || extents.iter().all(|it| it.is_whole);
                (climb / BANDS_OF_PLAIN_RUNS).max(if is_whole { 1.0 } else { 0.0 })
            }
        };
        Some(Self { number, start, width })
    }

    /// How many bands it has climbed.
    pub fn read(&self, system: &System) -> f64 {
        self.number.read(system).map_or(0.0, |value| (value - self.start) / self.width + 1e-9)
    }

    /// Which gauge is to climb next, and the height so far, from their readings. One goes first; an event may need
    /// others too, so once it is at its bound, they add to it.
    pub fn progress(gauges: &[Self], readings: &[f64], first: usize) -> (usize, f64) {
        let is_done =
            |&index: &usize| matches!(gauges[index].number, Number::Margin(..)) && readings[index] >= BANDS;
        if first < gauges.len() && !is_done(&first) {
            return (first, readings[first]);
        }
        let done = (0..gauges.len()).filter(is_done).count() as f64 * BANDS;
        let next =
            (0..gauges.len()).filter(|it| !is_done(it)).max_by(|&a, &b| readings[a].total_cmp(&readings[b]));
        next.map_or((first, done), |next| (next, done + readings[next]))
    }
}

/// Whether the formula can be made true by the atom's turning false, and by its turning true.
fn is_helped_by(formula: &Formula, atom: AtomId) -> [bool; 2] {
    let each = formula.operands().into_iter().enumerate().map(|(index, operand)| {
        let [by_false, by_true] = is_helped_by(operand, atom);
        match (formula, index) {
            (Formula::Not(_) | Formula::Implies(..), 0) => [by_true, by_false],
            (Formula::Iff(..), _) | (Formula::Whenever(..), 0) => [by_false || by_true; 2],
            _ => [by_false, by_true],
        }
    });
    each.fold([false, *formula == Formula::Atom(atom)], |[a, b], [c, d]| [a || c, b || d])
}
