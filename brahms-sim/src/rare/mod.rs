//! The chance of an event that plain runs would not see, by importance sampling.
//!
//! Pilot runs learn odds that favour the event. The estimate rests only on fresh runs by those odds, each weighed
//! by how much it was favoured, and so is unbiased whatever was learnt. Scouts and plain runs then look for what the
//! odds neglect.

mod biased;
mod gauge;
mod landmarks;
mod lengths;
mod odds;
mod pilots;
mod trial;

use std::collections::BTreeMap;

use brahms_model::ir::{Claim, Formula, Properties, Property, Slot};
use brahms_semantics::{Ending, Holder};
use brahms_syntax::Span;
use rayon::prelude::*;

use self::biased::{Approach, Biased, Manner, Method};
use self::gauge::Number;
use self::trial::{Bench, Trial};
use crate::estimate::Estimate;
use crate::judge::alone;
use crate::monitor::Outcome;
use crate::sample::{NeverEnds, Plan};
use crate::seeded::seed_of_run;
use crate::statistics::{Spread, proportion_interval};
use crate::trace::Trace;

/// The shares of the runs that the pilots may take, and that the last scouts and plain runs do.
const PILOTS: f64 = 0.45;
const SCOUTS: f64 = 0.1;
const PLAIN: f64 = 0.2;
/// An estimate is trusted if its hits are worth this many of equal weight, and this share of their number; if none
/// has more than this share of it; and if other runs find that it neglects no more than this share.
const FEWEST_EFFECTIVE_RUNS: f64 = 100.0;
const LEAST_EFFICIENCY: f64 = 0.02;
const LARGEST_SHARE: f64 = 0.05;
const MOST_NEGLECTED: f64 = 0.1;
const RUNS_AT_ONCE: u64 = 4096;

/// What is to be estimated.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub property: &'a Property,
    pub formula: &'a Formula,
    /// The chance that the formula is true; or else, that it fails.
    pub is_query: bool,
    /// A number that must climb, in place of those that the formula compares.
    pub towards: Option<Slot>,
}

#[derive(Debug, Default)]
pub struct Found {
    pub estimate: Estimate,
    /// The chance of the event itself, which for a complement has the more digits.
    pub event: f64,
    pub doubt: Option<Doubt>,
    /// All that were made, and those that the estimate rests on.
    pub runs: u64,
    pub counted: u64,
    /// Those by the true odds that looked for other ways to the event.
    pub plain: u64,
    /// The chance of those that they or the scouts met.
    pub neglected: f64,
    /// How many of those that count met the event, and how many of equal weight they are worth.
    pub hits: u64,
    pub effective_runs: f64,
    /// Whether the event is that a query's formula is false.
    pub is_complement: bool,
    /// Whether `until` cut some run before it had decided the formula.
    pub is_cut: bool,
    /// A run that meets the event.
    pub trace: Option<Trace>,
    /// The first divergence or error.
    pub problem: Option<(Ending, String, Trace)>,
    pub warnings: BTreeMap<Span, String>,
}

/// Why an estimate cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    Interrupted,
    /// Some run met an error or diverged before it had decided the formula.
    Undecided,
    NeverMet,
    /// A few runs carry most of the weight.
    FewRuns,
    /// Scouts or plain runs met the event in ways that the learnt odds would miss.
    Neglected,
    /// One number was brought to its bound, and another only part of the way.
    Stranded,
    /// The formula has more numbers to bring to their bounds than can each have runs of its own.
    TooManyNumbers,
}

/// Makes the plan's runs, and no more. Nothing depends on the threads.
pub fn estimate(plan: &Plan, question: Question) -> Result<Found, NeverEnds> {
    let claim = Claim::Formula(question.formula.clone());
    let properties = alone(plan.properties, Property { claim, ..question.property.clone() });
    let mut study = Study {
        plan,
        bench: Bench::new(plan, &properties),
        question,
        method: Method {
            approaches: vec![Approach::default()],
            gauges: Vec::new(),
            numbers: numbers(&properties, question),
            usual_draws: 0,
            landmarks: Default::default(),
            is_surveying: true,
        },
        found: Found::default(),
    };
    let runs = plan.runs.end - plan.runs.start;
    let share = |share: f64| (runs as f64 * share) as u64;
    study.learn((runs / 25).clamp(runs.min(500) / 10, 5000), share(PILOTS))?;
    study.found.plain = share(PLAIN);
    study.count(runs.saturating_sub(study.found.runs + share(SCOUTS) + share(PLAIN)), share(SCOUTS))?;
    Ok(study.found)
}

fn numbers<'a>(properties: &'a Properties, question: Question) -> Vec<Number<'a>> {
    match question.towards {
        Some(slot) => [Holder::Facts, Holder::Beliefs(slot.subject)].map(|it| Number::Slot(it, slot)).into(),
        None => {
            question.formula.atoms().into_iter().map(|it| Number::Margin(it, properties.atom(it))).collect()
        }
    }
}

struct Study<'a> {
    plan: &'a Plan<'a>,
    bench: Bench<'a>,
    question: Question<'a>,
    method: Method<'a>,
    found: Found,
}

impl Study<'_> {
    /// The estimate, and the checks on it.
    fn count(&mut self, runs: u64, scouts: u64) -> Result<(), NeverEnds> {
        // In units of the first hit's weight, whose square might be too small for a float.
        let (mut weights, mut unit, mut hits) = (Spread::default(), None, 0);
        self.stream(runs, Manner::Biased, |trial, is_hit| {
            let weight = trial.course.weight();
            weights.add(if is_hit { (weight - *unit.get_or_insert(weight)).exp() } else { 0.0 });
            hits += u64::from(is_hit);
        })?;
        let (unit, count) = (unit.unwrap_or(0.0), weights.count as f64);
        let sum = weights.mean() * count;

        // A run that would have had so large a share is too seldom drawn to be counted on.
        let (mut neglected, too_heavy) = (0.0_f64, (sum * LARGEST_SHARE).ln() + unit);
        for (manner, runs) in [(Manner::Scout, scouts), (Manner::Plain, self.found.plain)] {
            let mut met = 0.0;
            self.stream(runs, manner, |Trial { course, .. }, is_hit| {
                if is_hit && course.weight_by_biases() > too_heavy {
                    met += (course.weight() - unit).exp() / runs as f64;
                }
            })?;
            neglected = neglected.max(met);
        }

        let found = &mut self.found;
        let squares = weights.deviation().powi(2) * (count - 1.0) + sum * weights.mean();
        (found.counted, found.hits) = (weights.count, hits);
        found.effective_runs = if hits == 0 { 0.0 } else { sum * sum / squares };
        found.doubt = found.doubt.or(match () {
            () if hits == 0 => Some(Doubt::NeverMet),
            () if found.effective_runs < FEWEST_EFFECTIVE_RUNS.max(LEAST_EFFICIENCY * hits as f64) => {
                Some(Doubt::FewRuns)
            }
            () if weights.most > LARGEST_SHARE * sum => Some(Doubt::FewRuns),
            () if neglected > MOST_NEGLECTED * weights.mean() => Some(Doubt::Neglected),
            () => None,
        });
        // Student's interval has no width if all weights are equal, and that of the share of hits has.
        let (of_weights, of_hits) = (weights.interval(), proportion_interval(hits, weights.count));
        let each = sum / hits.max(1) as f64;
        // Weights are skewed, so the upper end allows for one more like the heaviest.
        let beyond = neglected + weights.most / count;
        let (lower, upper) =
            (of_weights.0.min(of_hits.0 * each), of_weights.1.max(of_hits.1 * each) + beyond);
        let [value, lower, upper] =
            [weights.mean(), lower, upper].map(|it| (it * unit.exp()).clamp(0.0, 1.0));
        let (lower, upper) = if found.doubt.is_some() { (0.0, 1.0) } else { (lower, upper) };
        (found.event, found.neglected) = (value, neglected * unit.exp());
        found.estimate = match found.is_complement {
            true => {
                // What some run has met is not impossible, however it rounds.
                let rest =
                    |chance: f64| if chance > 0.0 { (1.0 - chance).min(1.0_f64.next_down()) } else { 1.0 };
                Estimate { value: (hits > 0).then_some(rest(value)), lower: rest(upper), upper: rest(lower) }
            }
            false => Estimate { value: (hits > 0).then_some(value), lower, upper },
        };
        Ok(())
    }

    fn stream(
        &mut self,
        runs: u64,
        manner: Manner,
        mut take: impl FnMut(&Trial, bool),
    ) -> Result<(), NeverEnds> {
        self.method.approaches.iter_mut().for_each(|approach| approach.manner = manner);
        for first in (0..runs).step_by(RUNS_AT_ONCE as usize) {
            let trials = self.make(RUNS_AT_ONCE.min(runs - first))?;
            // The run to show is a typical one of the estimate, if that has any.
            if first == 0 && manner == Manner::Biased && trials.iter().any(|it| self.is_hit(it)) {
                self.found.trace = None;
            }
            self.note(&trials);
            trials.iter().for_each(|trial| take(trial, self.is_hit(trial)));
            if self.found.doubt == Some(Doubt::Interrupted) {
                break;
            }
        }
        Ok(())
    }

    /// Fewer than were asked for, if the plan's flag is set.
    fn make(&mut self, runs: u64) -> Result<Vec<Trial>, NeverEnds> {
        let first = self.plan.runs.start + self.found.runs;
        let run = |index| {
            let seed = seed_of_run(self.plan.seed, index);
            self.bench.run(seed, Biased::new(&self.method, seed))
        };
        // The first goes alone, so that a model which never ends is soon found out.
        let mut all = Vec::from_iter((runs > 0).then(|| run(first)).transpose()?);
        all.extend((first + 1..first + runs).into_par_iter().map(run).collect::<Result<Vec<_>, _>>()?);
        let trials = Vec::from_iter(all.into_iter().map_while(|trial| trial));
        self.found.runs += trials.len() as u64;
        if (trials.len() as u64) < runs {
            self.found.doubt = Some(Doubt::Interrupted);
        }
        Ok(trials)
    }

    /// Keeps what the report tells of runs that the present method has made.
    fn note(&mut self, trials: &[Trial]) {
        for trial in trials {
            let trace = || self.bench.trace(Biased::new(&self.method, trial.seed));
            if self.found.trace.is_none() && self.is_hit(trial) {
                self.found.trace = Some(trace());
            }
            if let (None, Some((ending, message))) = (&self.found.problem, &trial.problem) {
                self.found.problem = Some((ending.clone(), message.clone(), trace()));
            }
            if trial.errs || trial.problem.is_some() && trial.outcome == Outcome::Undecided {
                self.found.doubt.get_or_insert(Doubt::Undecided);
            } else {
                self.found.is_cut |= matches!(trial.outcome, Outcome::Undecided | Outcome::HoldsUpToCut);
            }
            for (span, message) in &trial.warnings {
                self.found.warnings.entry(*span).or_insert_with(|| message.clone());
            }
        }
    }

    fn is_hit(&self, trial: &Trial) -> bool {
        match self.question.is_query {
            true => (trial.outcome >= Outcome::HoldsUpToCut) != self.found.is_complement,
            false => trial.outcome == Outcome::Fails,
        }
    }
}
