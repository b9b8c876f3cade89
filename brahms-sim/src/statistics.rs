//! Means, spreads and 95% intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::beta_reg;

const TAIL: f64 = 0.025;
pub(crate) const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;

/// A 95% interval for a chance, from `hits` in `trials`.
///
/// It is exact (Clopper and Pearson, 1934), so that rare events are not made to look rarer. With thousands of
/// both hits and misses, Wilson's (1927) is as good, and unlike the beta function it stays accurate.
pub fn proportion_interval(hits: u64, trials: u64) -> (f64, f64) {
    if hits > trials - hits {
        let (lower, upper) = proportion_interval(trials - hits, trials);
        return (1.0 - upper, 1.0 - lower);
    }
    let (k, n) = (hits as f64, trials as f64);
    if hits > 2000 {
        let z = NORMAL_QUANTILE;
        let (centre, margin) = (k + z * z / 2.0, z * (k * (n - k) / n + z * z / 4.0).sqrt());
        return ((centre - margin) / (n + z * z), (centre + margin) / (n + z * z));
    }
    let lower = if hits == 0 { 0.0 } else { beta_quantile(k, n - k + 1.0, TAIL) };
    (lower, if trials == 0 { 1.0 } else { beta_quantile(k + 1.0, n - k, 1.0 - TAIL) })
}

fn beta_quantile(a: f64, b: f64, probability: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..80 {
        let middle = f64::midpoint(low, high);
        *(if beta_reg(a, b, middle) < probability { &mut low } else { &mut high }) = middle;
    }
    high
}

/// How many standard errors a 95% interval reaches to each side.
pub(crate) fn student_quantile(freedom: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
    Some(if freedom > 1e5 { NORMAL_QUANTILE } else { distribution.inverse_cdf(1.0 - TAIL) })
}

/// The mean and spread of a series, in constant memory (Welford, 1962).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    pub count: u64,
    pub least: f64,
    pub most: f64,
    sum: f64,
    squares: f64,
}

impl Spread {
    /// A series of one value.
    pub fn of(value: f64) -> Self {
        Self { count: 1, least: value, most: value, sum: value, squares: 0.0 }
    }

    pub fn add(&mut self, value: f64) {
        let before = if self.count == 0 {
            (self.least, self.most) = (value, value);
            value
        } else {
            self.mean()
        };
        self.count += 1;
        self.sum += value;
        (self.least, self.most) = (self.least.min(value), self.most.max(value));
        self.squares += (value - before) * (value - self.mean());
    }

    /// 0 for an empty series.
    pub fn mean(&self) -> f64 {
        if self.least == self.most { self.least } else { self.sum / self.count as f64 }
    }

    /// The standard deviation of the sample; 0 for fewer than two values.
    pub fn deviation(&self) -> f64 {
        if self.least == self.most { 0.0 } else { (self.squares.max(0.0) / (self.count - 1) as f64).sqrt() }
    }

    /// A 95% interval for the mean, by Student's t. Fewer than two values bound nothing.
    pub fn interval(&self) -> (f64, f64) {
        let Some(quantile) = student_quantile(self.count as f64 - 1.0) else {
            return (f64::NEG_INFINITY, f64::INFINITY);
        };
        let margin = quantile * self.deviation() / (self.count as f64).sqrt();
        (self.mean() - margin, self.mean() + margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: (f64, f64), wanted: (f64, f64)) {
        let near = |a: f64, b: f64| (a - b).abs() <= 1e-3 * b.abs();
        assert!(near(found.0, wanted.0) && near(found.1, wanted.1), "{found:?}");
    }

    #[test]
    fn proportions_match_the_tables() {
        assert_near(proportion_interval(5, 10), (0.1871, 0.8129));
        assert_near(proportion_interval(0, 100), (0.0, 0.03622));
        assert_near(proportion_interval(100, 100), (0.96378, 1.0));
        assert_near(proportion_interval(0, 0), (0.0, 1.0));
        assert_near(proportion_interval(50_000, 100_000), (0.4969, 0.5031));
    }

    #[test]
    fn rare_events_in_many_runs_match_poisson_limits() {
        assert_near(proportion_interval(0, 1_000_000_000), (0.0, 3.689e-9));
        assert_near(proportion_interval(10, 1_000_000_000), (4.795e-9, 18.39e-9));
        assert_near(proportion_interval(2000, 1_000_000_000), (1913.3e-9, 2089.6e-9));
    }

    #[test]
    fn a_mean_has_students_interval() {
        let mut spread = Spread::default();
        [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().for_each(|value| spread.add(value));
        assert_near((spread.mean(), spread.deviation()), (5.0, 2.138));
        assert_near(spread.interval(), (3.2125, 6.7875));
        assert_eq!((spread.least, spread.most), (2.0, 9.0));
    }
}
