//! How the runs of a sample were distributed, as histograms.

use std::collections::BTreeMap;

use brahms_export::report::{Bin, Finding, Plot, PlotData};
use brahms_model::ir::{Claim, Properties, Time, Unit};
use brahms_semantics::Ending;
use brahms_sim::monitor::{Measure, Outcome, Reading};
use brahms_sim::{Estimator, RunResult, Summary};

use crate::simulation::rows::reading_text;

const MOST_BINS: Time = 40;

/// How many runs gave each outcome.
#[derive(Default)]
pub struct Distributions {
    lengths: Tally,
    /// One for each property.
    readings: Vec<Tally>,
}

/// Each count comes with how many of it are open.
#[derive(Default)]
struct Tally {
    seconds: BTreeMap<Time, [u64; 2]>,
    /// Outcomes that are no time.
    others: BTreeMap<String, [u64; 2]>,
}

impl Distributions {
    pub fn add(&mut self, properties: &Properties, run: &RunResult) {
        let count =
            |counts: &mut [u64; 2], is_open: bool| *counts = [counts[0] + 1, counts[1] + u64::from(is_open)];
        count(self.lengths.seconds.entry(run.time).or_default(), run.ending == Ending::Until);
        self.readings.resize_with(run.readings.len(), Tally::default);
        for ((tally, &reading), property) in
            self.readings.iter_mut().zip(&run.readings).zip(&properties.properties)
        {
            let text = || reading_text(&property.claim, reading);
            match reading {
                Reading::Measure(Measure::Exactly(seconds) | Measure::Rate { whole: seconds, .. }) => {
                    count(tally.seconds.entry(seconds as Time).or_default(), false)
                }
                Reading::Measure(Measure::AtLeast(seconds)) => {
                    count(tally.seconds.entry(seconds as Time).or_default(), true)
                }
                Reading::Outcome(Outcome::HoldsUpToCut) => {
                    count(tally.others.entry("true so far".to_owned()).or_default(), true)
                }
                Reading::Outcome(Outcome::Undecided) | Reading::Errs => {
                    count(tally.others.entry(text()).or_default(), true)
                }
                _ => count(tally.others.entry(text()).or_default(), false),
            }
        }
    }

    pub fn plots(&self, properties: &Properties) -> Vec<Plot> {
        let estimated = self.readings.iter().zip(&properties.properties);
        let estimated = estimated.filter(|(_, it)| {
            // Waits have a plot of their own, and a reward's values need not be whole.
            !matches!(it.claim, Claim::Waits(_))
                && it.claim.unit() != Some(Unit::Amount)
                && Estimator::new(&it.claim) != Estimator::NeedsVerify
        });
        let plots =
            estimated.filter_map(|(tally, it)| tally.plot(&it.name, "an open wait counts as its age"));
        plots.chain(self.lengths.plot("How long a run lasts", "the run was cut at `until`")).collect()
    }
}

/// For each `waits` query, how long they were.
pub fn of_waits(summary: &Summary, results: &[Finding]) -> Vec<Plot> {
    let plot = |(estimator, result): (&Estimator, &Finding)| {
        let Estimator::Waits(lengths, _) = estimator else { return None };
        let tally = Tally { seconds: lengths.counts.clone(), others: BTreeMap::new() };
        let mut plot = tally.plot(&result.name, "the run ended first, and the wait counts as its age")?;
        let percentiles = result.percentiles.iter().map(|(name, _, text)| format!("{name}: {text}"));
        plot.notes.insert(0, Vec::from_iter(percentiles).join("; "));
        plot.axes[1] = "waits".to_owned();
        Some(plot)
    };
    summary.estimators.iter().zip(results).filter_map(plot).collect()
}

impl Tally {
    /// `None` if every run gave the same, which the table already says.
    fn plot(&self, title: &str, why_open: &str) -> Option<Plot> {
        if self.seconds.len() + self.others.len() < 2 {
            return None;
        }
        let (mut bins, mut across, mut notes) = (Vec::new(), "outcome".to_owned(), Vec::new());
        if let Some(((&least, _), (&most, _))) =
            self.seconds.first_key_value().zip(self.seconds.last_key_value())
        {
            let mut widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * Time::pow(10, power)));
            let width = widths.find(|width| most / width - least / width < MOST_BINS).unwrap_or(Time::MAX);
            bins.extend((least / width..=most / width).map(|index| index * width).map(|from| {
                let [count, open] = [0, 1].map(|it| {
                    self.seconds.range(from..from.saturating_add(width)).map(|(_, counts)| counts[it]).sum()
                });
                Bin { label: from.to_string(), count, open }
            }));
            across = match width {
                1 => "seconds".to_owned(),
                _ => format!("seconds (each bar is the {width} s from its label on)"),
            };
            let open: u64 = bins.iter().map(|bin| bin.open).sum();
            notes.extend(
                (open > 0).then(|| format!("Hollow bars are only lower bounds: in {open} {why_open}.")),
            );
        }
        bins.extend(self.others.iter().rev().map(|(label, &[count, open])| Bin {
            label: label.clone(),
            count,
            open,
        }));
        Some(Plot {
            title: title.to_owned(),
            axes: [across, "runs".to_owned()],
            notes,
            data: PlotData::Histogram { bins },
        })
    }
}
