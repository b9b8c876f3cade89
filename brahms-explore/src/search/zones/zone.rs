//! A zone: every way in which some timers may stand, as bounds on their differences in whole seconds.
//!
//! A timer is a time left, as in the state classes of Berthomieu and Menasche (1983). Row 0 is the present.

/// Row-major and closed: each entry is the least bound on one timer less another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Zone {
    size: usize,
    bounds: Vec<i64>,
}

/// Where a row of a new zone comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Row(usize),
    /// A new timer, with any length from the first to the second.
    Fresh(i64, i64),
}

/// Three of these still add up within 64 bits.
const UNBOUNDED: i64 = 1 << 61;

impl Zone {
    /// With no timer.
    pub fn present() -> Self {
        Self { size: 1, bounds: vec![0] }
    }

    pub fn bounds(&self) -> &[i64] {
        &self.bounds
    }

    pub fn load(&mut self, bounds: &[i64]) {
        self.size = bounds.len().isqrt();
        self.bounds.clear();
        self.bounds.extend_from_slice(bounds);
    }

    /// The most by which one timer can exceed another.
    pub fn most(&self, row: usize, other: usize) -> i64 {
        self.bounds[row * self.size + other]
    }

    /// Whether `row` can be at most each other row plus its margin.
    pub fn allows(&self, row: usize, margins: &[(usize, i64)]) -> bool {
        margins.iter().all(|&(other, margin)| margin + self.most(other, row) >= 0)
    }

    /// Keeps the part in which it is. If there is none, it says so and changes nothing.
    pub fn require(&mut self, row: usize, margins: &[(usize, i64)]) -> bool {
        if !self.allows(row, margins) {
            return false;
        }
        let (size, mut changed) = (self.size, false);
        for &(other, margin) in margins {
            if margin < self.most(row, other) {
                changed = true;
                self.pass_through(row, other, margin);
            }
        }
        for other in (0..size).filter(|&other| changed && other != row) {
            self.pass_through(other, row, self.most(other, row));
        }
        true
    }

    /// The zone of these rows, once the timer `now` has run out.
    pub fn advance(&self, now: usize, rows: &[Origin], result: &mut Self) {
        let source = |origin: &Origin| match *origin {
            Origin::Row(row) => (row, 0, 0),
            Origin::Fresh(least, most) => (now, least, most),
        };
        let rows: smallvec::SmallVec<[_; 32]> =
            std::iter::once((now, 0, 0)).chain(rows.iter().map(source)).collect();
        result.size = rows.len();
        result.bounds.clear();
        for (index, &(row, _, most)) in rows.iter().enumerate() {
            let bounds = &self.bounds[row * self.size..][..self.size];
            result.bounds.extend(rows.iter().map(|&(other, least, _)| sum(bounds[other], most - least)));
            result.bounds[index * rows.len() + index] = 0;
        }
    }

    /// Adds each way in which one timer has more time left, or each in which it has less.
    pub fn relax(&mut self, row: usize, upwards: bool) {
        for other in (0..self.size).filter(|&other| other != row) {
            self.bounds[if upwards { row * self.size + other } else { other * self.size + row }] = UNBOUNDED;
        }
    }

    /// Of two timers, the one that is sure to run out first has the lower rank.
    pub fn rank(&self, row: usize) -> (i64, i64, i64) {
        let lead = (0..self.size).map(|other| [self.most(row, other), -self.most(other, row)]);
        (self.most(row, 0), -self.most(0, row), lead.flatten().filter(|it| it.abs() < UNBOUNDED).sum())
    }

    fn pass_through(&mut self, row: usize, other: usize, distance: i64) {
        if distance < UNBOUNDED {
            let Ok([own, others]) =
                self.bounds.get_disjoint_mut([row, other].map(|it| it * self.size..(it + 1) * self.size))
            else {
                return;
            };
            own.iter_mut().zip(others).for_each(|(own, other)| *own = (*own).min(sum(*other, distance)));
        }
    }
}

/// The two have the same rows.
pub fn includes(larger: &[i64], smaller: &[i64]) -> bool {
    larger.iter().zip(smaller).all(|(larger, smaller)| larger >= smaller)
}

fn sum(bound: i64, change: i64) -> i64 {
    if bound == UNBOUNDED { UNBOUNDED } else { bound + change }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;

    fn points(zone: &Zone) -> BTreeSet<[i64; 4]> {
        let all = (0..8 * 8 * 8).map(|code| [0, code % 8, code / 8 % 8, code / 64]);
        let pairs = || (0..4).flat_map(|row| (0..4).map(move |other| (row, other)));
        all.filter(|point| pairs().all(|(row, other)| point[row] - point[other] <= zone.most(row, other)))
            .collect()
    }

    #[test]
    fn a_zone_holds_exactly_the_timings_that_seconds_reach() {
        let mut dice = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..200 {
            let mut window = || {
                let least = dice.random_range(1..6);
                (least, least + dice.random_range(0..3))
            };
            let (first, later) = ([(); 3].map(|()| window()), [(); 6].map(|()| window()));
            let mut zone = Zone::default();
            Zone::present().advance(0, &first.map(|(least, most)| Origin::Fresh(least, most)), &mut zone);
            for (step, (least, most)) in later.into_iter().enumerate() {
                let (row, before) = (1 + step % 3, points(&zone));
                let others: Vec<_> = (1..4).filter(|&it| it != row).map(|other| (other, -1)).collect();
                let is_first = |point: &&[i64; 4]| others.iter().all(|&(other, _)| point[row] < point[other]);
                let after = |point: &[i64; 4], length| {
                    [0, 1, 2, 3].map(|it| if it == row { length } else { (point[it] - point[row]).max(0) })
                };
                let each = before
                    .iter()
                    .filter(is_first)
                    .flat_map(|it| (least..=most).map(|length| after(it, length)));
                let expected: BTreeSet<_> = each.collect();
                assert_eq!(zone.require(row, &others), !expected.is_empty());
                if !expected.is_empty() {
                    let rows = [1, 2, 3]
                        .map(|it| if it == row { Origin::Fresh(least, most) } else { Origin::Row(it) });
                    zone.clone().advance(row, &rows, &mut zone);
                    assert_eq!(points(&zone), expected);
                    assert_eq!(expected.iter().map(|point| point[1] - point[2]).max(), Some(zone.most(1, 2)));
                }
            }
        }
    }
}
