//! What many runs add up to.

use std::collections::BTreeMap;

use brahms_model::ir::{self, Claim, Properties};
use brahms_semantics::Ending;
use brahms_syntax::Span;

use crate::events::Reason;
use crate::monitor::{Measure, Outcome, Reading};
use crate::sample::RunResult;
use crate::statistics::{Spread, proportion_interval};

/// Its size does not grow with the number of runs.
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
    Time(MeanTime),
    /// A game, or a property of the whole model.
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
pub struct MeanTime {
    /// Every finite time. A wait that was cut off counts as long as it had become.
    pub times: Spread,
    pub infinite: u64,
    /// Runs that were cut off while waiting.
    pub undecided: u64,
    /// Runs on which there was nothing to measure.
    pub excluded: u64,
}

/// A value with its 95% interval. There is no value if no run bore on the question.
#[derive(Clone, Copy, Debug, PartialEq)]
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
        for (estimator, &reading) in self.estimators.iter_mut().zip(&run.readings) {
            match estimator {
                Estimator::Frequency(frequency) => frequency.add(reading, run.seed),
                Estimator::Time(time) => time.add(reading),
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
            (_, Some(ir::Measure::Expected { reward, .. })) if reward.is_time() => {
                Self::Time(MeanTime::default())
            }
            (Claim::TimeFrom { .. }, _) => Self::Time(MeanTime::default()),
            _ => Self::NeedsVerify,
        }
    }

    pub fn estimate(&self) -> Option<Estimate> {
        match self {
            Self::Frequency(frequency) => Some(frequency.estimate()),
            Self::Time(time) => Some(time.estimate()),
            Self::NeedsVerify => None,
        }
    }

    /// How many runs were cut off before they had decided it.
    pub fn undecided(&self) -> u64 {
        match self {
            Self::Frequency(it) => it.undecided + if it.is_query { it.holds_up_to_cut } else { 0 },
            Self::Time(time) => time.undecided,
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

impl MeanTime {
    pub fn estimate(&self) -> Estimate {
        if self.infinite > 0 {
            return Estimate { value: Some(f64::INFINITY), lower: f64::INFINITY, upper: f64::INFINITY };
        }
        let (lower, upper) = self.times.interval();
        Estimate {
            value: (self.times.count > 0).then(|| self.times.mean()),
            lower: lower.max(0.0),
            upper: if self.undecided > 0 { f64::INFINITY } else { upper },
        }
    }

    fn add(&mut self, reading: Reading) {
        match reading {
            Reading::Measure(Measure::Seconds(seconds)) => self.times.add(seconds as f64),
            Reading::Measure(Measure::AtLeast(seconds)) => {
                self.times.add(seconds as f64);
                self.undecided += 1;
            }
            Reading::Errs => self.add(Reading::Measure(Measure::AtLeast(0))),
            Reading::Measure(Measure::Infinite) => self.infinite += 1,
            _ => self.excluded += 1,
        }
    }
}
