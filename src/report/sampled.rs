//! The report of `sample`.

use brahms_export::report::{Case, Finding, Report, Tone};
use brahms_model::ir::Time;
use brahms_semantics::Ending;
use brahms_sim::account::Topic;
use brahms_sim::{Estimator, Figure, FigureLayout, Plan, Problem, Reason, Summary, strategy};
use indicatif::HumanCount;
use serde_json::{Map, Value, json};

use super::estimated::Estimated;
use super::{Basis, Purpose, Reported};
use crate::outcome::{Exit, Failure};
use crate::simulation::{figures, problem};
use crate::terminal::{self, counted};

pub struct Sampled<'a> {
    pub basis: Basis<'a>,
    pub plan: &'a Plan<'a>,
    pub summary: &'a Summary,
    /// With this, the figures are shown.
    pub layout: Option<&'a FigureLayout<'a>>,
    /// The command that, with a seed added, repeats one run.
    pub command: String,
    /// For each property, the option that asks it of that run.
    pub asked: Vec<String>,
}

impl Sampled<'_> {
    pub fn report(&self) -> Result<Reported, Failure> {
        let mut reported = Reported { report: self.basis.report(), data: self.data(), exit: Exit::Done };
        let Reported { report, data, exit } = &mut reported;
        for Problem { seed, ending, message } in &self.summary.problems {
            let (mut problem, purpose) =
                super::problem(matches!(ending, Ending::Error(_)), self.basis.placed(ending, message));
            problem.remarks.push(format!(
                "in {}, such as: {} --seed {seed}",
                counted(self.count(ending.into()), "run"),
                self.command
            ));
            problem.cases.push(self.case(purpose, Topic::Problem, *seed, &problem.claim)?);
            report.problems.push(problem);
            *exit = Exit::Fails;
        }
        let mut entries = Vec::new();
        for index in 0..self.summary.estimators.len() {
            let (result, entry, own) = self.result(index)?;
            let percentiles = result.percentiles.iter();
            report.gist.extend(
                percentiles
                    .map(|(name, _, text)| (format!("{}: {name}", result.name), Tone::Plain.saying(text))),
            );
            report.results.push(result);
            entries.push(entry);
            *exit = own.max(*exit);
        }
        data["results"] = entries.into();
        if !self.is_complete() {
            super::interrupted(report, self.summary.runs);
            *exit = Exit::Inconclusive.max(*exit);
        }
        self.sum_up(report);
        Ok(reported)
    }

    /// Shows the first divergence and the first error on standard error.
    pub fn diagnose(&self) {
        self.summary.problems.iter().for_each(|it| {
            problem::report(self.basis.loaded, &it.ending, &it.message);
            terminal::note(format!("To see this run: {} --seed {}", self.command, it.seed));
        });
    }

    fn sum_up(&self, report: &mut Report) {
        let Self { summary, plan, .. } = self;
        let from =
            if plan.runs.start > 0 { format!(", from run {}", plan.runs.start) } else { String::new() };
        let choices = if plan.strategy.is_some() { "follow the strategy, or else are" } else { "are" };
        let (time, activities) =
            (figures::text(Figure::Working, &summary.time), figures::text(Figure::Sent, &summary.activities));
        let sentences = [
            format!("{} with seed {}{from}: {}.", counted(summary.runs, "run"), plan.seed, self.endings()),
            format!("Length of a run: {time}. Activities finished: {activities}."),
            format!("The seed is {}. Free choices {choices} drawn uniformly.", plan.seed),
            "Brackets give 95% intervals, and ± a standard deviation.".to_owned(),
        ];
        // A sweep has the first two as columns.
        let [whole, lengths, method, key] = sentences.map(|text| Tone::Plain.saying(text));
        report.summary.extend(if report.settings.is_empty() {
            vec![
                whole,
                lengths,
                Tone::Plain.saying(format!("Free choices {choices} drawn uniformly. {}", key.text)),
            ]
        } else {
            vec![method, key]
        });
        report.summary.extend(summary.warnings.iter().map(|(&span, it)| {
            let (place, runs) = (self.basis.loaded.sources.location(span), counted(it.runs, "run"));
            Tone::Doubtful.saying(format!(
                "Warning: {place}: {}, in {runs}, such as: {} --seed {}",
                it.message, self.command, it.seed
            ))
        }));
        let tone = if summary.problems.is_empty() { Tone::Plain } else { Tone::Bad };
        report.gist.extend([
            ("run time".to_owned(), Tone::Plain.saying(time)),
            ("runs".to_owned(), tone.saying(self.endings())),
        ]);
        for layout in self.layout.iter().filter(|_| summary.runs > 0) {
            report.figures = figures::table(layout, &summary.figures, true);
            for subject in &layout.subjects {
                report.gist.extend(layout.figures_of(subject).map(|(index, figure)| {
                    (
                        format!("{}: {}", subject.name, figure.name()),
                        Tone::Plain.saying(figures::text(figure, &summary.figures[index])),
                    )
                }));
            }
        }
    }

    fn result(&self, index: usize) -> Result<(Finding, Value, Exit), Failure> {
        let (property, estimator) =
            (&self.basis.loaded.properties.properties[index], &self.summary.estimators[index]);
        let errs = self.summary.erring_seeds[index].is_some();
        let estimated = Estimated { property, estimator, cut_at: self.cut_at(), errs };
        let mut result = self.basis.finding(property);
        let (data, exit) = estimated.answer(&mut result);
        if *estimator == Estimator::NeedsVerify {
            return Ok((result, data, exit));
        }
        let failing = estimated.failing_seed().map(|seed| (seed, "fails", Purpose::Breaks(&property.name)));
        let erring = self.summary.erring_seeds[index]
            .map(|seed| (seed, "an atom meets an error", Purpose::AtomErrs(&property.name)));
        for (seed, what, purpose) in failing.into_iter().chain(erring) {
            result.remarks.push(format!("{what} on: {} --seed {seed}{}", self.command, self.asked[index]));
            if result.cases.is_empty() {
                let topic = Topic::Property(&self.basis.loaded.properties, index);
                result.cases.push(self.case(purpose, topic, seed, "it is false of the run as a whole")?);
            }
        }
        Ok((result, data, exit))
    }

    fn case(&self, purpose: Purpose, topic: Topic, seed: u64, reason: &str) -> Result<Case, Failure> {
        let Plan { program, options, strategy, .. } = *self.plan;
        let trace = self
            .basis
            .inquiry(topic)
            .record(options, &mut *strategy::chooser(strategy, program, options, seed));
        let case = self.basis.case(purpose, topic, trace, reason)?;
        Ok(Case { title: format!("{} (seed {seed})", case.title), ..case })
    }

    fn is_complete(&self) -> bool {
        self.summary.runs == self.plan.runs.end - self.plan.runs.start
    }

    fn count(&self, reason: Reason) -> u64 {
        self.summary.endings.get(&reason).copied().unwrap_or(0)
    }

    fn endings(&self) -> String {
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

    /// `until`, if some run reached it.
    fn cut_at(&self) -> Option<Time> {
        self.basis.until.filter(|_| self.count(Reason::Until) > 0)
    }

    fn data(&self) -> Value {
        let Self { summary, plan, .. } = self;
        let reasons = [Reason::Finished, Reason::Until, Reason::Diverged, Reason::Error];
        let endings = Map::from_iter(reasons.map(|it| (it.name().to_owned(), self.count(it).into())));
        let problems = summary.problems.iter().map(|it| {
            let (kind, message) = (super::problem_kind(&it.ending), self.basis.placed(&it.ending, &it.message));
            json!({"kind": kind, "message": message, "seed": it.seed, "runs": self.count((&it.ending).into())})
        });
        let warnings = (summary.warnings.iter())
            .map(|(&span, it)| json!({"message": it.message, "place": self.basis.loaded.sources.location(span).to_string()}));
        let mut data = json!({
            "format": 1,
            "complete": self.is_complete(),
            "seed": brahms_sim::json_seed(plan.seed),
            "first_run": plan.runs.start,
            "runs": summary.runs,
            "free_choices": if plan.strategy.is_some() { "strategy" } else { "uniform" },
            "endings": endings,
            "time": figures::spread_json(&summary.time),
            "activities": figures::spread_json(&summary.activities),
            "problems": problems.collect::<Value>(),
            "warnings": warnings.collect::<Value>(),
            "results": [],
        });
        if let Some(layout) = self.layout.filter(|_| summary.runs > 0) {
            data["figures"] = figures::json(layout, |index| figures::spread_json(&summary.figures[index]));
        }
        data
    }
}
