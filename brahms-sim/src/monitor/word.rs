//! The meaning of a formula, worked out directly on a recorded run.

use brahms_model::analysis::promises_for_ever;
use brahms_model::ir::{Atom, AtomId, Formula, Properties, Time};

use super::{Ending, Outcome};

/// The changes that a run makes to one formula's atoms. Each state is seen at its own time, and at each
/// second before the time of the next.
#[derive(Clone, Debug)]
pub struct Word {
    atoms: Vec<AtomId>,
    times: Vec<Time>,
    /// A row for each time.
    truths: Vec<bool>,
    loop_from: Option<usize>,
}

impl Word {
    pub fn new(formula: &Formula) -> Self {
        Self { atoms: formula.atoms(), times: Vec::new(), truths: Vec::new(), loop_from: None }
    }

    pub fn push(&mut self, time: Time, truth: impl Fn(AtomId) -> bool) {
        self.truths.extend(self.atoms.iter().map(|&atom| truth(atom)));
        self.times.push(time);
        // Of a stretch of like states, only the first and the last matter.
        let newest = self.times.len() - 1;
        if newest >= self.loop_from.unwrap_or(0) + 2
            && self.row(newest) == self.row(newest - 1)
            && self.row(newest) == self.row(newest - 2)
        {
            self.times.swap_remove(newest - 1);
            self.truths.truncate(newest * self.atoms.len());
        }
    }

    pub(super) fn states(&self) -> usize {
        self.times.len()
    }

    /// Says that the last state begins a loop. The word must then end with that state again.
    pub fn mark_loop(&mut self) {
        self.loop_from = self.times.len().checked_sub(1);
    }

    /// The formula's truth if the marked loop repeats for ever, or, with no loop, the last state does.
    pub fn satisfies(&self, formula: &Formula) -> bool {
        let Some(last) = self.times.len().checked_sub(1) else { return false };
        let (length, loop_from) = match self.loop_from {
            Some(from) if from < last => (last, from),
            _ => (last + 1, last),
        };
        let positions =
            (0..length).map(|row| Position { row: Some(row), delay: self.delay(row, 0) }).collect();
        Lasso { word: self, positions, loop_from, beyond: Vec::new() }.truth(formula) == Truth::True
    }

    pub fn outcome(&self, properties: &Properties, formula: &Formula, ending: Ending) -> Outcome {
        if self.times.is_empty() {
            return Outcome::Undecided;
        }
        let whole = match ending {
            Ending::Finished => true,
            Ending::Diverged | Ending::Loops => self.loop_from.is_some(),
            Ending::Until | Ending::Error => false,
        };
        if whole {
            return if self.satisfies(formula) { Outcome::Holds } else { Outcome::Fails };
        }
        let cut = ending == Ending::Until;
        match (
            self.whatever_follows(properties, formula, self.times.len(), Time::from(cut)),
            self.satisfies(formula),
        ) {
            (Truth::True, true) => Outcome::Holds,
            (_, true) if cut && !promises_for_ever(formula) => Outcome::HoldsUpToCut,
            (Truth::False, false) => Outcome::Fails,
            _ => Outcome::Undecided,
        }
    }

    /// Whether the formula is broken before `errorless` is.
    pub(super) fn is_broken_first(
        &self,
        properties: &Properties,
        formula: &Formula,
        errorless: &Formula,
    ) -> bool {
        let is_errorless =
            |&rows: &usize| self.whatever_follows(properties, errorless, rows, 0) != Truth::False;
        let rows = Vec::from_iter(1..=self.times.len()).partition_point(is_errorless);
        self.is_broken_before(properties, formula, rows)
    }

    /// Whether the formula is broken whatever the last state is.
    pub fn is_broken_in_the_last_wait(&self, properties: &Properties, formula: &Formula) -> bool {
        self.is_broken_before(properties, formula, self.times.len().saturating_sub(1))
    }

    fn is_broken_before(&self, properties: &Properties, formula: &Formula, row: usize) -> bool {
        row > 0 && self.whatever_follows(properties, formula, row, self.delay(row - 1, 0)) == Truth::False
    }

    /// The truth if unknown states with no error follow so many rows, from `pause` seconds after the last.
    fn whatever_follows(
        &self,
        properties: &Properties,
        formula: &Formula,
        rows: usize,
        pause: Time,
    ) -> Truth {
        let from = self.times[rows - 1].saturating_add(pause);
        let beyond =
            self.atoms.iter().map(|&atom| match properties.atoms.get(atom.index()).map(|it| &it.atom) {
                Some(&Atom::Time(comparison, bound)) if from > bound => {
                    comparison.accepts(from.cmp(&bound)).into()
                }
                Some(Atom::Errs(_)) => Truth::False,
                _ => Truth::Unknown,
            });
        let delay = |row| if row + 1 == rows { pause } else { self.delay(row, 0) };
        let known = (0..rows).map(|row| Position { row: Some(row), delay: delay(row) });
        let positions = known.chain([Position { row: None, delay: 0 }]).collect();
        Lasso { word: self, positions, loop_from: rows, beyond: beyond.collect() }.truth(formula)
    }

    fn delay(&self, row: usize, after_last: Time) -> Time {
        self.times.get(row + 1).map_or(after_last, |next| next - self.times[row])
    }

    fn row(&self, row: usize) -> &[bool] {
        &self.truths[row * self.atoms.len()..][..self.atoms.len()]
    }
}

/// Kleene's three values: `and` is the least, and `or` the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

impl From<bool> for Truth {
    fn from(truth: bool) -> Self {
        if truth { Self::True } else { Self::False }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Unknown => Self::Unknown,
            Self::True => Self::False,
        }
    }
}

struct Lasso<'a> {
    word: &'a Word,
    positions: Vec<Position>,
    loop_from: usize,
    /// The atoms at the position that has no row.
    beyond: Vec<Truth>,
}

#[derive(Clone, Copy)]
struct Position {
    row: Option<usize>,
    delay: Time,
}

impl Lasso<'_> {
    fn truth(mut self, formula: &Formula) -> Truth {
        self.split_waits(formula);
        self.truths(formula)[0]
    }

    /// Splits each wait at the second when a `within` turns true, so that nothing changes inside a position.
    fn split_waits(&mut self, formula: &Formula) {
        let Formula::Within(deadline, goal) = formula else {
            return formula.operands().into_iter().for_each(|operand| self.split_waits(operand));
        };
        for least in [Truth::Unknown, Truth::True] {
            let distances = self.distances(&self.truths(goal), least);
            let (mut positions, mut loop_from) = (Vec::new(), 0);
            for (index, (&position, distance)) in self.positions.iter().zip(distances).enumerate() {
                if index == self.loop_from {
                    loop_from = positions.len();
                }
                match distance.map(|distance| distance.saturating_sub(*deadline)) {
                    Some(early) if 0 < early && early < position.delay => positions.extend([
                        Position { delay: early, ..position },
                        Position { delay: position.delay - early, ..position },
                    ]),
                    _ => positions.push(position),
                }
            }
            (self.positions, self.loop_from) = (positions, loop_from);
        }
    }

    /// The seconds from each position to the next where a truth is at least `least`.
    fn distances(&self, truths: &[Truth], least: Truth) -> Vec<Option<Time>> {
        self.fixpoint(None, |at, _, later: Option<Time>| match truths[at] >= least {
            true => Some(0),
            false => later.map(|later| later.saturating_add(self.positions[at].delay)),
        })
    }

    /// Solves `value[at] = step(at, next, value[next])` from a first guess. Twice round the loop is enough.
    fn fixpoint<T: Copy>(&self, guess: T, step: impl Fn(usize, usize, T) -> T) -> Vec<T> {
        let length = self.positions.len();
        let mut values = vec![guess; length];
        for at in (self.loop_from..length).rev().chain((0..length).rev()) {
            let next = if at + 1 == length { self.loop_from } else { at + 1 };
            values[at] = step(at, next, values[next]);
        }
        values
    }

    fn truths(&self, formula: &Formula) -> Vec<Truth> {
        let operands: Vec<Vec<Truth>> = formula.operands().into_iter().map(|it| self.truths(it)).collect();
        let each = |truth: &dyn Fn(usize) -> Truth| (0..self.positions.len()).map(truth).collect();
        let (left, right) = (|at: usize| operands[0][at], |at: usize| operands[1][at]);
        match formula {
            Formula::Constant(truth) => each(&|_| (*truth).into()),
            Formula::Atom(atom) => {
                let column = self.word.atoms.binary_search(atom).expect("the word is of this formula");
                each(&|at| match self.positions[at].row {
                    Some(row) => self.word.row(row)[column].into(),
                    None => self.beyond[column],
                })
            }
            Formula::Not(_) => each(&|at| !left(at)),
            Formula::And(_) => each(&|at| operands.iter().map(|it| it[at]).min().unwrap_or(Truth::True)),
            Formula::Or(_) => each(&|at| operands.iter().map(|it| it[at]).max().unwrap_or(Truth::False)),
            Formula::Implies(..) => each(&|at| (!left(at)).max(right(at))),
            Formula::Iff(..) => each(&|at| left(at).min(right(at)).max(!left(at).max(right(at)))),
            Formula::Always(_) => self.fixpoint(Truth::True, |at, _, later| left(at).min(later)),
            Formula::Eventually(_) => self.fixpoint(Truth::False, |at, _, later| left(at).max(later)),
            Formula::Until(..) | Formula::Unless(..) => {
                let for_ever = matches!(formula, Formula::Unless(..)).into();
                self.fixpoint(for_ever, |at, _, later| right(at).max(left(at).min(later)))
            }
            Formula::Within(deadline, _) => {
                let sure = self.distances(&operands[0], Truth::True);
                let possible = self.distances(&operands[0], Truth::Unknown);
                let in_time = |distance: Option<Time>| distance.is_some_and(|distance| distance <= *deadline);
                each(&|at| match (in_time(sure[at]), in_time(possible[at])) {
                    (true, _) => Truth::True,
                    (false, true) => Truth::Unknown,
                    (false, false) => Truth::False,
                })
            }
            Formula::Whenever(..) => {
                let here = |at| (!left(at)).max(right(at));
                let later = self.fixpoint(Truth::True, |at, next, later| left(at).max(here(next)).min(later));
                each(&|at| here(at).min(later[at]))
            }
        }
    }
}
