//! The report of a sample, as text and as JSON.

use std::io::{self, Write};

use brahms::Loaded;
use brahms_model::ir::{Claim, Optimum, Property, Time};
use brahms_semantics::Ending;
use brahms_sim::{Estimate, Estimator, Figure, FigureLayout, Reason, Summary, duration_text, printable};
use indicatif::HumanCount;
use serde_json::{Map, Value, json};

use super::{figures, problem, start_only};
use crate::outcome::Exit;
use crate::table::{number_text, seconds_text};
use crate::terminal;
use crate::terminal::{BAD, BOLD, DIM, DOUBTFUL, counted};

pub struct Report<'a> {
    pub loaded: &'a Loaded,
    pub summary: &'a Summary,
    /// With this, the figures are shown.
    pub layout: Option<&'a FigureLayout<'a>>,
    pub seed: u64,
    pub first_run: u64,
    /// False if the sample was interrupted.
    pub complete: bool,
    /// The command that, with a seed added, repeats one run.
    pub command: String,
    pub follows_strategy: bool,
}

impl Report<'_> {
    pub fn exit(&self) -> Exit {
        let whole = match self.complete {
            _ if !self.summary.problems.is_empty() => Exit::Fails,
            true => Exit::Done,
            false => Exit::Inconclusive,
        };
        self.results().map(|(property, estimator)| exit_of(property, estimator)).fold(whole, Exit::max)
    }

    pub fn json(&self) -> Value {
        let summary = self.summary;
        let count = |reason| summary.endings.get(&reason).copied().unwrap_or(0);
        let reasons = [Reason::Finished, Reason::Until, Reason::Diverged, Reason::Error];
        let endings: Map<_, _> =
            reasons.into_iter().map(|it| (it.name().to_owned(), count(it).into())).collect();
        let problems = summary.problems.iter().map(|problem| {
            let (kind, message) = match &problem.ending {
                Ending::Error(error) => ("error", format!("{}: {error}", self.loaded.sources.location(error.span()))),
                _ => ("divergence", problem.message.clone()),
            };
            json!({"kind": kind, "message": message, "seed": problem.seed, "runs": count((&problem.ending).into())})
        });
        let warnings = (summary.warnings.iter())
            .map(|(&span, it)| json!({"message": it.message, "place": self.loaded.sources.location(span).to_string()}));
        let mut report = json!({
            "format": 1,
            "complete": self.complete,
            "seed": self.seed,
            "first_run": self.first_run,
            "runs": summary.runs,
            "free_choices": if self.follows_strategy { "strategy" } else { "uniform" },
            "endings": endings,
            "time": figures::spread_json(&summary.time),
            "activities": figures::spread_json(&summary.activities),
            "problems": problems.collect::<Value>(),
            "warnings": warnings.collect::<Value>(),
            "results": self.results().map(|(it, estimator)| self.result_json(it, estimator)).collect::<Value>(),
        });
        if let Some(layout) = self.layout.filter(|_| summary.runs > 0) {
            report["figures"] = figures::json(layout, |index| figures::spread_json(&summary.figures[index]));
        }
        report
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let summary = self.summary;
        if !self.complete {
            writeln!(output, "{DOUBTFUL}Interrupted:{DOUBTFUL:#} only the runs below were made.")?;
        }
        let from = if self.first_run > 0 { format!(", from run {}", self.first_run) } else { String::new() };
        writeln!(
            output,
            "{BOLD}{}{BOLD:#} with seed {}{from}: {}.",
            counted(summary.runs, "run"),
            self.seed,
            self.endings()
        )?;
        writeln!(output, "{}", self.method())?;
        for (property, estimator) in self.results() {
            self.write_result(output, property, estimator)?;
        }
        for (warning, command) in self.warnings() {
            writeln!(output, "\n{DOUBTFUL}warning{DOUBTFUL:#}  {warning}\n  seen on: {command}")?;
        }
        let needing =
            self.results().filter(|it| *it.1 == Estimator::NeedsVerify).map(|it| it.0.name.as_str());
        let needing: Vec<_> = needing.collect();
        if !needing.is_empty() {
            writeln!(
                output,
                "\nGames and whole-model properties need `brahms verify`: {}.",
                needing.join(", ")
            )?;
        }
        let time = figures::text(Figure::Working, &summary.time);
        let activities = figures::text(Figure::Sent, &summary.activities);
        writeln!(
            output,
            "\nLength of a run: {time}. Activities finished: {activities}. (Mean ± standard deviation.)"
        )?;
        if let Some(layout) = self.layout {
            figures::write(output, layout, &summary.figures, true)?;
        }
        output.flush()
    }

    pub fn method(&self) -> &'static str {
        if self.follows_strategy { Self::STRATEGY_METHOD } else { Self::METHOD }
    }

    const STRATEGY_METHOD: &'static str =
        "Free choices follow the strategy, or else are drawn uniformly. Brackets give 95% intervals.";
    pub const METHOD: &'static str = "Free choices are drawn uniformly. Brackets give 95% intervals.";

    /// Its line of a sweep's table: each heading with its cell.
    pub fn cells(&self) -> Vec<(String, String)> {
        let mut cells: Vec<_> = (self.results())
            .map(|(property, estimator)| (property.name.clone(), self.estimate_text(estimator)))
            .collect();
        cells.push(("run time".to_owned(), figures::text(Figure::Working, &self.summary.time)));
        cells.push(("runs".to_owned(), self.endings()));
        for layout in self.layout.iter().filter(|_| self.summary.runs > 0) {
            for subject in &layout.subjects {
                cells.extend(layout.figures_of(subject).map(|(index, figure)| {
                    (
                        format!("{}: {}", subject.name, figure.name()),
                        figures::text(figure, &self.summary.figures[index]),
                    )
                }));
            }
        }
        cells
    }

    /// For each property that failed, how to see it fail.
    pub fn failures(&self) -> Vec<String> {
        let seed = |(property, estimator): (&Property, _)| {
            Some((property.name.clone(), failing_seed(property, estimator)?))
        };
        let failures = self.results().filter_map(seed);
        failures.map(|(name, seed)| format!("{name} fails on: {} --seed {seed}", self.command)).collect()
    }

    /// Each run-time warning that some run met, with the command that shows it.
    pub fn warnings(&self) -> impl Iterator<Item = (String, String)> {
        self.summary.warnings.iter().map(|(&span, it)| {
            let (place, runs) = (self.loaded.sources.location(span), counted(it.runs, "run"));
            let warning = printable(&format!("{place}: {}, in {runs}", it.message));
            (warning, format!("{} --seed {}", self.command, it.seed))
        })
    }

    /// Shows the first divergence and the first error on standard error.
    pub fn diagnose(&self) {
        for problem in &self.summary.problems {
            problem::report(self.loaded, &problem.ending, &problem.message);
            terminal::note(format!("To see this run: {} --seed {}", self.command, problem.seed));
        }
    }

    pub fn results(&self) -> impl Iterator<Item = (&Property, &Estimator)> {
        self.loaded.properties.properties.iter().zip(&self.summary.estimators)
    }

    pub fn endings(&self) -> String {
        let each = self.summary.endings.iter().map(|(reason, &count)| {
            let how = match reason {
                Reason::Until => "reached `until`",
                Reason::Error => "met an error",
                other => other.name(),
            };
            format!("{} {how}", HumanCount(count))
        });
        if self.summary.runs == 0 { "none ended".to_owned() } else { each.collect::<Vec<_>>().join(", ") }
    }

    /// The value and its interval. One that runs left undecided says how far it reaches.
    pub fn estimate_text(&self, estimator: &Estimator) -> String {
        let Some(Estimate { value, lower, upper }) = estimator.estimate() else {
            return "needs verify".to_owned();
        };
        let is_time = matches!(estimator, Estimator::Time(_));
        let show = if is_time { seconds_text } else { number_text };
        let value = match (value, self.cut_at()) {
            (None, _) => "unknown".to_owned(),
            (Some(value), _) if estimator.undecided() == 0 || value.is_infinite() => show(value),
            (Some(value), _) if is_time => format!("at least {}", show(value)),
            (Some(value), Some(until)) => format!("{} by {}", show(value), duration_text(until)),
            (Some(value), None) => format!("{} so far", show(value)),
        };
        format!("{value} [{}, {}]", show(lower), show(upper))
    }

    /// `until`, if some run reached it.
    fn cut_at(&self) -> Option<Time> {
        self.loaded.until.filter(|_| self.summary.endings.contains_key(&Reason::Until))
    }

    /// How many runs went each way.
    pub fn counts_text(&self, property: &Property, estimator: &Estimator) -> String {
        let when = start_only::suffix(&property.claim);
        let counts = match estimator {
            Estimator::NeedsVerify => Vec::new(),
            Estimator::Frequency(it) => vec![
                (it.holds, format!("true{when}")),
                (it.holds_up_to_cut, format!("true up to {}", duration_text(self.loaded.until.unwrap_or(0)))),
                (it.fails, format!("false{when}")),
                (it.undecided, "cut off undecided".to_owned()),
                (it.excluded, "left out by an assumption".to_owned()),
            ],
            Estimator::Time(it) => vec![
                (
                    it.times.count,
                    format!("from {} to {}", seconds_text(it.times.least), seconds_text(it.times.most)),
                ),
                (it.undecided, "an open wait counts as its age".to_owned()),
                (it.infinite, "infinite".to_owned()),
                (it.excluded, "never triggered".to_owned()),
            ],
        };
        let counts = counts.iter().filter(|it| it.0 > 0);
        Vec::from_iter(counts.map(|(count, what)| format!("{what} in {}", counted(*count, "run")))).join("; ")
    }

    fn write_result(
        &self,
        output: &mut impl Write,
        property: &Property,
        estimator: &Estimator,
    ) -> io::Result<()> {
        let what = match estimator {
            Estimator::NeedsVerify => return Ok(()),
            Estimator::Frequency(_) => "chance",
            Estimator::Time(_) => "mean",
        };
        writeln!(
            output,
            "\n{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}",
            property.name,
            printable(&question(property))
        )?;
        writeln!(
            output,
            "  {what} {}  {}",
            self.estimate_text(estimator),
            self.counts_text(property, estimator)
        )?;
        start_only::hint(&property.claim).into_iter().try_for_each(|hint| writeln!(output, "  {hint}"))?;
        match (failing_seed(property, estimator), property.expected_to_fail) {
            (Some(seed), false) => writeln!(output, "  {BAD}fails{BAD:#} on: {} --seed {seed}", self.command),
            (Some(seed), true) => {
                writeln!(output, "  fails, as expected, on: {} --seed {seed}", self.command)
            }
            (None, true) => {
                writeln!(output, "  {DOUBTFUL}expected to fail{DOUBTFUL:#}, and no run has shown that")
            }
            (None, false) => Ok(()),
        }
    }

    fn result_json(&self, property: &Property, estimator: &Estimator) -> Value {
        let number = |it: f64| if it.is_finite() { json!(it) } else { json!("infinity") };
        let Some(Estimate { value, lower, upper }) = estimator.estimate() else {
            return json!({"name": property.name, "value": null, "lower": null, "upper": null, "needs": "verify"});
        };
        let mut result = json!({
            "name": property.name,
            "question": question(property),
            "value": value.map(number),
            "lower": number(lower),
            "upper": number(upper),
        });
        match estimator {
            Estimator::Frequency(it) => {
                let holds = it.holds + it.holds_up_to_cut;
                result["runs"] = json!({"true": holds, "false": it.fails, "undecided": it.undecided, "excluded": it.excluded});
                if let Some(until) = self.cut_at().filter(|_| it.holds_up_to_cut + it.undecided > 0) {
                    result["up_to"] = json!(until);
                }
            }
            Estimator::Time(it) => {
                result["runs"] = json!({
                    "measured": it.times.count - it.undecided, "infinite": it.infinite, "undecided": it.undecided, "excluded": it.excluded,
                });
                result["measured"] = json!((it.times.count > 0).then(|| figures::spread_json(&it.times)));
            }
            Estimator::NeedsVerify => {}
        }
        if let Some(seed) = failing_seed(property, estimator) {
            (result["verdict"], result["seed"]) = (json!("fails"), json!(seed));
        } else if exit_of(property, estimator) == Exit::Inconclusive {
            result["verdict"] = json!("inconclusive");
        }
        result
    }
}

/// No sample shows that a property holds, so one that is expected to fail and has not is left open.
pub fn exit_of(property: &Property, estimator: &Estimator) -> Exit {
    let is_all_excluded = match estimator {
        Estimator::Frequency(it) => it.holds + it.holds_up_to_cut + it.fails + it.undecided == 0,
        _ => false,
    };
    match (failing_seed(property, estimator), property.expected_to_fail) {
        _ if *estimator == Estimator::NeedsVerify => Exit::Done,
        (Some(_), false) => Exit::Fails,
        (None, expected) if expected || is_all_excluded || estimator.undecided() > 0 => Exit::Inconclusive,
        _ => Exit::Done,
    }
}

pub fn failing_seed(property: &Property, estimator: &Estimator) -> Option<u64> {
    match (&property.claim, estimator) {
        (Claim::Formula(_), Estimator::Frequency(frequency)) => frequency.failing_seed,
        _ => None,
    }
}

/// What is estimated. A query's `min` or `max` is left out, since a sample gives neither.
pub fn question(property: &Property) -> String {
    let text = property.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let rest = text.split_once(' ').map_or("", |(_, rest)| rest);
    match property.claim {
        Claim::Probability { .. } | Claim::ExpectedTime { .. } => rest.to_owned(),
        Claim::TimeFrom { optimum: Optimum::Min, .. } => format!("mean of each run's shortest {rest}"),
        Claim::TimeFrom { optimum: Optimum::Max, .. } => format!("mean of each run's longest {rest}"),
        _ => text,
    }
}
