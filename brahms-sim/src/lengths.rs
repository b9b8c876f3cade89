//! The lengths of waits over many runs: their mean and their quantiles, with intervals that rest on whole runs.

use std::collections::BTreeMap;

use brahms_model::ir::Time;
use rustc_hash::FxHashMap;

use crate::estimate::Estimate;
use crate::statistics::{NORMAL_QUANTILE, Spread, proportion_interval, student_quantile};

/// Runs are dealt into this many groups, which are independent though the waits of one run are not.
const GROUPS: usize = 100;

/// The length of a wait that never ends.
pub const FOR_EVER: Time = Time::MAX;

/// Its size grows with the number of distinct lengths, and not with the number of runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lengths {
    /// How many had each length, and how many of those were open, and so are only known to be at least as long.
    pub counts: BTreeMap<Time, [u64; 2]>,
    pub open_ages: Spread,
    /// All runs, and those that had any wait.
    runs: u64,
    runs_with_waits: u64,
    groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Group {
    count: u64,
    sum: f64,
    /// By [`class_of`] their lengths.
    classes: FxHashMap<u32, u64>,
}

/// An estimate that open waits could raise, if it is a lower bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistic {
    pub estimate: Estimate,
    pub is_lower_bound: bool,
}

impl Lengths {
    /// Takes those of one run, each with whether it is open.
    pub fn add(&mut self, lengths: impl IntoIterator<Item = (Time, bool)>) {
        if self.groups.len() < GROUPS {
            self.groups.push(Group::default());
        }
        let group = &mut self.groups[(self.runs % GROUPS as u64) as usize];
        let before = group.count;
        for (length, is_open) in lengths {
            let [count, open] = self.counts.entry(length).or_default();
            (*count, *open) = (*count + 1, *open + u64::from(is_open));
            (group.count, group.sum) = (group.count + 1, group.sum + length as f64);
            *group.classes.entry(class_of(length)).or_default() += 1;
            if is_open {
                self.open_ages.add(length as f64);
            }
        }
        self.runs += 1;
        self.runs_with_waits += u64::from(group.count > before);
    }

    /// With the open ones.
    pub fn count(&self) -> u64 {
        self.groups.iter().map(|group| group.count).sum()
    }

    pub fn most(&self) -> Option<Time> {
        self.counts.keys().next_back().copied()
    }

    /// With each open wait counted as its age, in the interval too.
    pub fn mean_so_far(&self) -> Estimate {
        let (mean, margin) = self.ratio(|group| group.sum);
        Estimate {
            value: (self.count() > 0).then_some(mean),
            lower: (mean - margin).max(0.0),
            upper: mean + margin,
        }
    }

    pub fn mean(&self) -> Statistic {
        let (so_far, is_lower_bound) = (self.mean_so_far(), self.open_ages.count > 0);
        let upper = if is_lower_bound { f64::INFINITY } else { so_far.upper };
        Statistic { estimate: Estimate { upper, ..so_far }, is_lower_bound }
    }

    /// The least length that this share of the waits do not exceed. The value and the lower end take an open wait to
    /// end at once, and the upper end takes it never to.
    pub fn quantile(&self, share: f64) -> Statistic {
        let all = self.count() as f64;
        // Each length with the share of waits that are no longer, after 0 with none.
        let [at_once, never] = [0, 1].map(|dropped| {
            let running = self.counts.iter().scan(0, |sum, (&length, [count, open])| {
                *sum += count - dropped * open;
                Some((length, *sum as f64 / all))
            });
            Vec::from_iter([(0, 0.0)].into_iter().chain(running))
        });
        let least = |shares: &[(Time, f64)], is_enough: &dyn Fn(f64) -> bool| {
            shares.get(shares.partition_point(|it| !is_enough(it.1))).map_or(FOR_EVER, |it| it.0)
        };
        let [value, at_most] = [&at_once, &never].map(|shares| least(shares, &|seen| seen >= share));
        // The interval for a share in clustered data (Korn and Graubard, 1998), turned into one for a length.
        let trials = self.worth(value).round();
        let interval = |seen: f64| proportion_interval((seen * trials).round() as u64, trials as u64);
        let lower = least(&at_once, &|seen| interval(seen).1 >= share).min(value);
        let upper = least(&never, &|seen| interval(seen).0 >= share).max(at_most);
        let [value, lower, upper] = [value, lower, upper].map(seconds);
        Statistic {
            estimate: Estimate {
                value: (all > 0.0).then_some(value),
                lower: if all > 0.0 { lower } else { 0.0 },
                upper,
            },
            is_lower_bound: seconds(at_most) > value,
        }
    }

    /// How many independent waits would tell as much of the share that are up to this length.
    fn worth(&self, length: Time) -> f64 {
        let (all, runs, class) = (self.count() as f64, self.runs_with_waits as f64, class_of(length));
        let worth = |limit: u32| {
            let below =
                |group: &Group| group.classes.iter().filter(|it| *it.0 < limit).map(|it| it.1).sum::<u64>();
            let (share, margin) = self.ratio(|group| below(group) as f64);
            (0.0 < share && share < 1.0).then(|| share * (1.0 - share) * (NORMAL_QUANTILE / margin).powi(2))
        };
        if all == runs { all } else { worth(class + 1).or_else(|| worth(class)).unwrap_or(runs).min(all) }
    }

    /// A sum over all waits, for each wait, and half the width of its interval.
    fn ratio(&self, sum: impl Fn(&Group) -> f64) -> (f64, f64) {
        let all = self.count().max(1) as f64;
        let ratio = self.groups.iter().map(&sum).sum::<f64>() / all;
        let squares: f64 = self.groups.iter().map(|it| (sum(it) - ratio * it.count as f64).powi(2)).sum();
        let groups = self.groups.iter().filter(|group| group.count > 0).count() as f64;
        let margin =
            student_quantile(groups - 1.0).map(|it| it * (squares * groups / (groups - 1.0)).sqrt() / all);
        (ratio, margin.unwrap_or(f64::INFINITY))
    }
}

/// Lengths within 2% of each other may share one. It never falls as they rise.
fn class_of(length: Time) -> u32 {
    (length as f32).to_bits() >> 17
}

fn seconds(length: Time) -> f64 {
    if length == FOR_EVER { f64::INFINITY } else { length as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures(statistic: Statistic) -> (f64, f64, f64, bool) {
        let Estimate { value, lower, upper } = statistic.estimate;
        (value.unwrap(), lower, upper, statistic.is_lower_bound)
    }

    #[test]
    fn independent_waits_have_the_order_statistics_of_the_tables() {
        let mut lengths = Lengths::default();
        (1..=100).for_each(|length| lengths.add([(length, false)]));
        assert_eq!(figures(lengths.quantile(0.5)), (50.0, 40.0, 61.0, false));
        assert_eq!(figures(lengths.quantile(0.99)), (99.0, 97.0, f64::INFINITY, false));
    }

    #[test]
    fn copies_of_a_wait_in_one_run_narrow_no_interval() {
        let mut lengths = Lengths::default();
        (1..=100).for_each(|length| lengths.add([(length, false); 50]));
        let (_, lower, upper, _) = figures(lengths.quantile(0.5));
        assert!(lower <= 40.0 && upper >= 61.0, "{lower} {upper}");
        let (mean, lower, ..) = figures(lengths.mean());
        assert!(mean == 50.5 && (lower - 44.743).abs() < 1e-3, "{mean} {lower}");
    }

    #[test]
    fn an_open_wait_marks_only_what_it_could_move() {
        let mut lengths = Lengths::default();
        (0..1000).for_each(|run| lengths.add([(if run < 20 { 3 } else { 10 }, run < 20)]));
        assert_eq!(figures(lengths.quantile(0.95)), (10.0, 10.0, 10.0, false));
        assert_eq!(figures(lengths.quantile(0.99)), (10.0, 10.0, f64::INFINITY, true));
        assert_eq!(figures(lengths.mean()).2, f64::INFINITY);
    }
}
