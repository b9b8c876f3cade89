//! The report of `sample`.

use brahms_export::report::{Amount, Case, ConditionKind, Finding, Report, Tone};
use brahms_model::ir::{Claim, Optimum, Property, Time};
use brahms_semantics::Ending;
use brahms_sim::account::Topic;
use brahms_sim::{
    Estimate, Estimator, Figure, FigureLayout, Plan, Problem, Reason, Summary, duration_text, strategy,
};
use indicatif::HumanCount;
use serde_json::{Map, Value, json};

use super::{Basis, Purpose, Reported, start_only};
use crate::outcome::{Exit, Failure};
use crate::simulation::{figures, problem};
use crate::table::{number_text, seconds_text};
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
        let Reported { report, exit, .. } = &mut reported;
        for met @ Problem { seed, ending, .. } in &self.summary.problems {
            let (mut problem, purpose) =
                super::problem(matches!(ending, Ending::Error(_)), self.message(met));
            problem.remarks.push(format!(
                "in {}, such as: {} --seed {seed}",
                counted(self.count(ending.into()), "run"),
                self.command
            ));
            problem.cases.push(self.case(purpose, Topic::Problem, *seed, &problem.claim)?);
            report.problems.push(problem);
            *exit = Exit::Fails;
        }
        for (index, (property, estimator)) in self.results().enumerate() {
            report.results.push(self.result(index, property, estimator)?);
            *exit = exit_of(property, estimator).max(*exit);
        }
        if !self.is_complete() {
            let text = format!("Ctrl-C stopped the sample after {}", counted(self.summary.runs, "run"));
            report.summary.push(Tone::Doubtful.saying(format!("Interrupted: {text}.")));
            report.conditions.push(ConditionKind::Cut.saying(text));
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
        report.gist = vec![
            ("run time".to_owned(), Tone::Plain.saying(time)),
            ("runs".to_owned(), tone.saying(self.endings())),
        ];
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

    fn result(&self, index: usize, property: &Property, estimator: &Estimator) -> Result<Finding, Failure> {
        let mut result = Finding { claim: question(property), ..self.basis.finding(property) };
        let Some(estimate @ Estimate { value, lower, upper }) = estimator.estimate() else {
            result.answer = Tone::Plain.saying("needs verify");
            return Ok(result);
        };
        let (seed, is_open) = (failing_seed(property, estimator), estimator.undecided() > 0);
        result.amount = value.map(|value| match value {
            f64::INFINITY => Amount::Infinite,
            _ if matches!(estimator, Estimator::Frequency(it) if it.holds_up_to_cut > 0) => {
                Amount::Open { lower: 0.0, upper }
            }
            _ if is_open => Amount::Open { lower, upper },
            _ => Amount::Value { value, lower, upper },
        });
        let (tone, verdict) = match (seed, property.expected_to_fail, estimator) {
            (Some(_), false, _) => (Tone::Bad, "fails: "),
            (Some(_), true, _) => (Tone::Expected, "fails, as expected: "),
            _ if exit_of(property, estimator) == Exit::Inconclusive => (Tone::Doubtful, ""),
            (.., Estimator::Frequency(it)) if it.holds_up_to_cut > 0 => (Tone::Partial, ""),
            _ => (Tone::Plain, ""),
        };
        result.answer = tone.saying(format!("{verdict}{}", self.estimate_text(estimator, estimate)));

        let (when, cut) = (start_only::suffix(&property.claim), duration_text(self.basis.until.unwrap_or(0)));
        let undecided =
            if self.summary.erring_seeds[index].is_some() { "undecided" } else { "cut off undecided" };
        let counts = match estimator {
            Estimator::NeedsVerify => Vec::new(),
            Estimator::Frequency(it) => vec![
                (None, it.holds, format!("true{when}")),
                (None, it.fails, format!("false{when}")),
                (Some(ConditionKind::Until), it.holds_up_to_cut, format!("true up to {cut}")),
                (Some(ConditionKind::Undecided), it.undecided, undecided.to_owned()),
                (Some(ConditionKind::Excluded), it.excluded, "left out by an assumption".to_owned()),
            ],
            Estimator::Time(it) => vec![
                (
                    None,
                    it.times.count,
                    format!("from {} to {}", seconds_text(it.times.least), seconds_text(it.times.most)),
                ),
                (None, it.infinite, "infinite".to_owned()),
                (Some(ConditionKind::Undecided), it.undecided, "an open wait counts as its age".to_owned()),
                (Some(ConditionKind::Excluded), it.excluded, "never triggered".to_owned()),
            ],
        };
        let mut decided = Vec::new();
        for (kind, count, what) in counts.into_iter().filter(|it| it.1 > 0) {
            let text = format!("{what} in {}", counted(count, "run"));
            match kind {
                Some(kind) => result.conditions.push(kind.saying(text)),
                None => decided.push(text),
            }
        }
        result.remarks.extend((!decided.is_empty()).then(|| decided.join("; ")));
        result.remarks.extend(start_only::hint(&property.claim).map(str::to_owned));
        result.remarks.extend(
            (property.expected_to_fail && seed.is_none())
                .then(|| "expected to fail, and no run has shown that".to_owned()),
        );
        let failing = seed.map(|seed| (seed, "fails", Purpose::Breaks(&property.name)));
        let erring = self.summary.erring_seeds[index]
            .map(|seed| (seed, "an atom meets an error", Purpose::AtomErrs(&property.name)));
        for (seed, what, purpose) in failing.into_iter().chain(erring) {
            result.remarks.push(format!("{what} on: {} --seed {seed}{}", self.command, self.asked[index]));
            if result.cases.is_empty() {
                let topic = Topic::Property(&self.basis.loaded.properties, index);
                result.cases.push(self.case(purpose, topic, seed, "it is false of the run as a whole")?);
            }
        }
        Ok(result)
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

    /// The value and its interval. One that runs were cut off from says how far it reaches.
    fn estimate_text(&self, estimator: &Estimator, Estimate { value, lower, upper }: Estimate) -> String {
        let is_time = matches!(estimator, Estimator::Time(_));
        let (what, show): (_, fn(f64) -> String) =
            if is_time { ("mean", seconds_text) } else { ("chance", number_text) };
        let is_whole = estimator.undecided() == 0
            && !matches!(estimator, Estimator::Frequency(it) if it.holds_up_to_cut > 0);
        let value = match (value, self.cut_at()) {
            (None, _) => "unknown".to_owned(),
            (Some(value), _) if is_whole || value.is_infinite() => show(value),
            (Some(value), _) if is_time => format!("at least {}", show(value)),
            (Some(value), Some(until)) if estimator.undecided() == 0 => {
                format!("{} up to {}", show(value), duration_text(until))
            }
            (Some(value), Some(until)) => format!("{} by {}", show(value), duration_text(until)),
            (Some(value), None) => format!("{} so far", show(value)),
        };
        format!("{what} {value} [{}, {}]", show(lower), show(upper))
    }

    fn results(&self) -> impl Iterator<Item = (&Property, &Estimator)> {
        self.basis.loaded.properties.properties.iter().zip(&self.summary.estimators)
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

    fn message(&self, problem: &Problem) -> String {
        match &problem.ending {
            Ending::Error(error) => format!("{}: {error}", self.basis.loaded.sources.location(error.span())),
            _ => problem.message.clone(),
        }
    }

    fn data(&self) -> Value {
        let Self { summary, plan, .. } = self;
        let reasons = [Reason::Finished, Reason::Until, Reason::Diverged, Reason::Error];
        let endings = Map::from_iter(reasons.map(|it| (it.name().to_owned(), self.count(it).into())));
        let problems = summary.problems.iter().map(|it| {
            let kind = if matches!(it.ending, Ending::Error(_)) { "error" } else { "divergence" };
            json!({"kind": kind, "message": self.message(it), "seed": it.seed, "runs": self.count((&it.ending).into())})
        });
        let warnings = (summary.warnings.iter())
            .map(|(&span, it)| json!({"message": it.message, "place": self.basis.loaded.sources.location(span).to_string()}));
        let mut data = json!({
            "format": 1,
            "complete": self.is_complete(),
            "seed": plan.seed,
            "first_run": plan.runs.start,
            "runs": summary.runs,
            "free_choices": if plan.strategy.is_some() { "strategy" } else { "uniform" },
            "endings": endings,
            "time": figures::spread_json(&summary.time),
            "activities": figures::spread_json(&summary.activities),
            "problems": problems.collect::<Value>(),
            "warnings": warnings.collect::<Value>(),
            "results": self.results().map(|(it, estimator)| self.result_data(it, estimator)).collect::<Value>(),
        });
        if let Some(layout) = self.layout.filter(|_| summary.runs > 0) {
            data["figures"] = figures::json(layout, |index| figures::spread_json(&summary.figures[index]));
        }
        data
    }

    fn result_data(&self, property: &Property, estimator: &Estimator) -> Value {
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
fn exit_of(property: &Property, estimator: &Estimator) -> Exit {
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

fn failing_seed(property: &Property, estimator: &Estimator) -> Option<u64> {
    match (&property.claim, estimator) {
        (Claim::Formula(_), Estimator::Frequency(frequency)) => frequency.failing_seed,
        _ => None,
    }
}

/// What is estimated. A query's `min` or `max` is left out, since a sample gives neither.
fn question(property: &Property) -> String {
    let text = property.text.clone();
    let rest = text.split_once(' ').map_or("", |(_, rest)| rest);
    match &property.claim {
        Claim::Query(query) if query.lone_measure().is_some() => query.objective.text.clone(),
        Claim::TimeFrom { optimum: Optimum::Min, .. } => format!("mean of each run's shortest {rest}"),
        Claim::TimeFrom { optimum: Optimum::Max, .. } => format!("mean of each run's longest {rest}"),
        _ => text,
    }
}
