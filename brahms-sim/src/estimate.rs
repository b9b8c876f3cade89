//! What many runs add up to.

use std::collections::BTreeMap;

use brahms_model::ir::{self, Claim, Properties, Time};
use brahms_semantics::Ending;
use brahms_syntax::Span;

use crate::events::Reason;
use crate::lengths::{FOR_EVER, Lengths};
use crate::monitor::{Measure, Outcome, Reading};
use crate::sample::RunResult;
use crate::statistics::{Spread, proportion_interval};

/// Its size does not grow with the number of runs, but for the distinct lengths of waits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub runs: u64,
    pub endings: BTreeMap<Reason, u64>,
    /// The first run that diverged, and the first that met an error.
    pub problems: Vec<Problem>,
    /// By their place in the model.
    pub warnings: BTreeMap<Span, Warning>,
    pub time: Spread,
    pub activities: Spread,
    /// One for each property.
    pub estimators: Vec<Estimator>,
    /// For each property, the first run on which it reads an atom that meets an error.
    pub erring_seeds: Vec<Option<u64>>,
    pub figures: Vec<Spread>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub seed: u64,
    pub ending: Ending,
    pub message: String,
}

/// A run-time warning, as the first run to meet it gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub message: String,
    pub seed: u64,
    /// How many runs met one at its place.
    pub runs: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Estimator {
    Frequency(Frequency),
    Mean(Mean),
    /// Of the time until a goal, at this probability.
    Quantile(f64, Lengths),
    /// With the number of runs on which an atom met an error.
    Waits(Lengths, u64),
    /// A game, two objectives, or a property of the whole model.
    NeedsVerify,
}

/// How often a formula was true.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frequency {
    pub holds: u64,
    /// True up to `until`, though what comes later could break it.
    pub holds_up_to_cut: u64,
    pub fails: u64,
    pub undecided: u64,
    /// Runs that break an assumption.
    pub excluded: u64,
    /// Of the first run on which it failed.
    pub failing_seed: Option<u64>,
    /// For a property, `until` is part of the question. A query's interval allows for what lies beyond.
    is_query: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mean {
    /// Every finite value. One that was cut off counts as much as it had become.
    pub values: Spread,
    pub infinite: u64,
    /// Runs that were cut off while waiting.
    pub undecided: u64,
    /// Runs on which there was nothing to measure.
    pub excluded: u64,
    /// Runs that give a long run only as far as `until`.
    pub cut: u64,
    /// By how much the later half of each differs from the whole.
    drifts: Spread,
}

/// A value with its 95% interval. There is no value if no run bore on the question.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: Option<f64>,
    pub lower: f64,
    pub upper: f64,
}

impl Summary {
    pub fn new(properties: &Properties) -> Self {
        Self {
            estimators: properties.properties.iter().map(|it| Estimator::new(&it.claim)).collect(),
            erring_seeds: vec![None; properties.properties.len()],
            ..Self::default()
        }
    }

    pub fn add(&mut self, run: &RunResult) {
        self.runs += 1;
        let count = self.endings.entry(Reason::from(&run.ending)).or_default();
        *count += 1;
        if let (1, Some(message)) = (*count, &run.message) {
            self.problems.push(Problem {
                seed: run.seed,
                ending: run.ending.clone(),
                message: message.clone(),
            });
        }
        for (span, message) in &run.warnings {
            let first = || Warning { message: message.clone(), seed: run.seed, runs: 0 };
            self.warnings.entry(*span).or_insert_with(first).runs += 1;
        }
        self.time.add(run.time as f64);
        self.activities.add(run.activities as f64);
        for ((estimator, &reading), episodes) in
            self.estimators.iter_mut().zip(&run.readings).zip(&run.episodes)
        {
            match estimator {
                Estimator::Frequency(frequency) => frequency.add(reading, run.seed),
                Estimator::Mean(mean) => mean.add(reading),
                Estimator::Quantile(_, lengths) => lengths.add([match reading {
                    Reading::Measure(Measure::Exactly(seconds)) => (seconds as Time, false),
                    Reading::Measure(Measure::AtLeast(seconds)) => (seconds as Time, true),
                    Reading::Measure(Measure::Infinite) => (FOR_EVER, false),
                    _ => (0, true),
                }]),
                Estimator::Waits(lengths, erring) => {
                    lengths.add(episodes.iter().map(|it| (it.length, it.is_open)));
                    *erring += u64::from(reading == Reading::Errs);
                }
                Estimator::NeedsVerify => {}
            }
        }
        for (seed, &reading) in self.erring_seeds.iter_mut().zip(&run.readings) {
            *seed = seed.or((reading == Reading::Errs).then_some(run.seed));
        }
        self.figures.resize(run.figures.len(), Spread::default());
        self.figures.iter_mut().zip(&run.figures).for_each(|(spread, &value)| spread.add(value));
    }
}

impl Estimator {
    pub fn new(claim: &Claim) -> Self {
        match (claim, claim.lone_measure()) {
            (Claim::Formula(_), _) => Self::Frequency(Frequency::default()),
            (_, Some(ir::Measure::Probability(_))) => {
                Self::Frequency(Frequency { is_query: true, ..Frequency::default() })
            }
            (_, Some(&ir::Measure::Quantile { probability, .. })) => {
                Self::Quantile(probability, Lengths::default())
            }
            (_, Some(_)) | (Claim::TimeFrom { .. }, _) => Self::Mean(Mean::default()),
            (Claim::Waits(_), _) => Self::Waits(Lengths::default(), 0),
            _ => Self::NeedsVerify,
        }
    }

    pub fn estimate(&self) -> Option<Estimate> {
        match self {
            Self::Frequency(frequency) => Some(frequency.estimate()),
            Self::Mean(mean) => Some(mean.estimate()),
            Self::Quantile(probability, lengths) => Some(lengths.quantile(*probability).estimate),
            Self::Waits(lengths, 0) => Some(lengths.mean().estimate),
            Self::Waits(lengths, _) => {
                Some(Estimate { lower: 0.0, upper: f64::INFINITY, ..lengths.mean_so_far() })
            }
            Self::NeedsVerify => None,
        }
    }

    /// How many runs, or waits, were cut off before they had decided it.
    pub fn undecided(&self) -> u64 {
        match self {
            Self::Frequency(it) => it.undecided + if it.is_query { it.holds_up_to_cut } else { 0 },
            Self::Mean(mean) => mean.undecided,
            Self::Quantile(probability, lengths) if !lengths.quantile(*probability).is_lower_bound => 0,
            Self::Quantile(_, lengths) => lengths.open_ages.count,
            Self::Waits(lengths, erring) => lengths.open_ages.count + erring,
            Self::NeedsVerify => 0,
        }
    }
}

impl Frequency {
    /// The value is the share of all runs on which it was true by their end: a run is often cut off undecided
    /// just because nothing has happened on it. The bounds take such a run first as false, then as true.
    pub fn estimate(&self) -> Estimate {
        let true_so_far = self.holds + self.holds_up_to_cut;
        let all = true_so_far + self.fails + self.undecided;
        Estimate {
            value: (all > 0).then(|| true_so_far as f64 / all as f64),
            lower: proportion_interval(if self.is_query { self.holds } else { true_so_far }, all).0,
            upper: proportion_interval(all - self.fails, all).1,
        }
    }

    fn add(&mut self, reading: Reading, seed: u64) {
        *match reading {
            Reading::Outcome(Outcome::Holds) => &mut self.holds,
            Reading::Outcome(Outcome::HoldsUpToCut) => &mut self.holds_up_to_cut,
            Reading::Outcome(Outcome::Undecided) | Reading::Errs => &mut self.undecided,
            Reading::Outcome(Outcome::Fails) => {
                self.failing_seed.get_or_insert(seed);
                &mut self.fails
            }
            _ => &mut self.excluded,
        } += 1;
    }
}

impl Mean {
    pub fn estimate(&self) -> Estimate {
        if self.infinite > 0 {
            return Estimate { value: Some(f64::INFINITY), lower: f64::INFINITY, upper: f64::INFINITY };
        }
        let ((lower, upper), doubt) = (self.values.interval(), 2.0 * self.drift().unwrap_or(0.0).abs());
        Estimate {
            value: (self.values.count > 0).then(|| self.values.mean()),
            lower: (lower - doubt).max(0.0),
            upper: if self.undecided > 0 { f64::INFINITY } else { upper + doubt },
        }
    }

    /// How far the later halves of the runs are from the whole, if by more than luck. A long run has then not been reached.
    pub fn drift(&self) -> Option<f64> {
        let (lower, upper) = self.drifts.interval();
        let is_rounding = self.drifts.mean().abs() <= 1e-12 * self.values.mean();
        ((lower > 0.0 || upper < 0.0) && !is_rounding).then(|| self.drifts.mean())
    }

    fn add(&mut self, reading: Reading) {
        let (value, late) = match reading {
            Reading::Measure(Measure::Exactly(value)) => (value, value),
            Reading::Measure(Measure::Rate { whole, late }) => {
                self.cut += 1;
                (whole, late)
            }
            Reading::Measure(Measure::AtLeast(value)) => {
                self.undecided += 1;
                (value, value)
            }
            Reading::Errs => return self.add(Reading::Measure(Measure::AtLeast(0.0))),
            Reading::Measure(Measure::Infinite) => return self.infinite += 1,
            _ => return self.excluded += 1,
        };
        self.values.add(value);
        self.drifts.add(late - value);
    }
}
