//! The page of `brahms sample`: each estimate, and how the runs were distributed.

use std::collections::BTreeMap;

use brahms_export::timeline::{Bin, Page, Plot, Row, Tone};
use brahms_model::ir::{Properties, Time};
use brahms_sim::monitor::{Measure, Reading};
use brahms_sim::{Estimator, RunResult};

use crate::outcome::Exit;
use crate::simulation::estimates::{Report, exit_of, failing_seed, question};
use crate::simulation::rows::reading_text;
use crate::simulation::start_only;
use crate::terminal::counted;

const MOST_BINS: Time = 40;

/// How many runs gave each outcome.
#[derive(Default)]
pub struct Distributions {
    lengths: Tally,
    /// One for each property.
    readings: Vec<Tally>,
}

#[derive(Default)]
struct Tally {
    seconds: BTreeMap<Time, u64>,
    /// How many of those times are of a wait that was still open.
    open: u64,
    /// Outcomes that are no time.
    others: BTreeMap<String, u64>,
}

impl Distributions {
    pub fn add(&mut self, properties: &Properties, run: &RunResult) {
        *self.lengths.seconds.entry(run.time).or_default() += 1;
        self.readings.resize_with(run.readings.len(), Tally::default);
        for ((tally, &reading), property) in
            self.readings.iter_mut().zip(&run.readings).zip(&properties.properties)
        {
            tally.open += u64::from(matches!(reading, Reading::Measure(Measure::AtLeast(_))));
            *match reading {
                Reading::Measure(Measure::Seconds(seconds) | Measure::AtLeast(seconds)) => {
                    tally.seconds.entry(seconds).or_default()
                }
                _ => tally.others.entry(reading_text(&property.claim, reading)).or_default(),
            } += 1;
        }
    }
}

pub fn of_sample(report: &Report, distributions: &Distributions) -> Page {
    let runs = counted(report.summary.runs, "run");
    let interrupted = if report.complete { "" } else { "The sample was interrupted. " };
    let summary = vec![format!("{interrupted}{runs}: {}.", report.endings()), report.method().to_owned()];
    let mut page = Page { subtitle: format!("sample, seed {}", report.seed), summary, ..Page::default() };
    let repeat = |seed| format!("To see such a run: {} --seed {seed} --html run.html", report.command);
    page.rows.extend(report.summary.problems.iter().map(|problem| Row {
        name: "problem".to_owned(),
        claim: problem.message.clone(),
        result: "seen".to_owned(),
        tone: Tone::Bad,
        remarks: vec![repeat(problem.seed)],
        runs: Vec::new(),
    }));
    for (index, (property, estimator)) in report.results().enumerate() {
        page.rows.push(Row {
            name: property.name.clone(),
            claim: question(property),
            result: report.estimate_text(estimator),
            tone: match exit_of(property, estimator) {
                Exit::Done => Tone::Plain,
                Exit::Inconclusive => Tone::Doubtful,
                Exit::Fails | Exit::BadInput => Tone::Bad,
            },
            remarks: [
                (estimator.undecided() > 0).then(|| report.counts_text(property, estimator)),
                start_only::hint(&property.claim).map(str::to_owned),
                failing_seed(property, estimator).map(|seed| format!("It fails. {}", repeat(seed))),
            ]
            .into_iter()
            .flatten()
            .collect(),
            runs: Vec::new(),
        });
        let tally = distributions.readings.get(index).filter(|_| *estimator != Estimator::NeedsVerify);
        page.plots.extend(tally.and_then(|tally| tally.plot(&property.name)));
    }
    page.rows.extend(report.warnings().map(|(warning, command)| Row {
        name: "warning".to_owned(),
        claim: warning,
        result: "seen".to_owned(),
        tone: Tone::Doubtful,
        remarks: vec![format!("To see such a run: {command} --html run.html")],
        runs: Vec::new(),
    }));
    page.plots.extend(distributions.lengths.plot("How long a run lasts"));
    page
}

impl Tally {
    /// `None` if every run gave the same, which the table already says.
    fn plot(&self, title: &str) -> Option<Plot> {
        if self.seconds.len() + self.others.len() < 2 {
            return None;
        }
        let (mut bins, mut axis) = (Vec::new(), "runs, by outcome".to_owned());
        if let Some(((&least, _), (&most, _))) =
            self.seconds.first_key_value().zip(self.seconds.last_key_value())
        {
            let mut widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * Time::pow(10, power)));
            let width = widths.find(|width| most / width - least / width < MOST_BINS).unwrap_or(Time::MAX);
            bins.extend((least / width..=most / width).map(|index| index * width).map(|from| Bin {
                label: from.to_string(),
                count: self.seconds.range(from..from.saturating_add(width)).map(|(_, count)| count).sum(),
            }));
            axis = match width {
                1 => "runs, by seconds".to_owned(),
                _ => format!("runs, by seconds (each bar is the {width} s from its label on)"),
            };
            axis.extend(
                (self.open > 0).then(|| format!("; in {} an open wait counts as its age", self.open)),
            );
        }
        let others = self.others.iter().rev().map(|(label, &count)| Bin { label: label.clone(), count });
        if bins.is_empty() {
            bins.extend(others);
        } else {
            axis.extend(others.map(|Bin { label, count }| format!("; {count} {label}")));
        }
        Some(Plot::Histogram { title: title.to_owned(), axis, bins })
    }
}
