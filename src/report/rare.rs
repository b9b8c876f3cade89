//! The report of `sample --rare`.

use std::path::Path;

use brahms_export::report::{ConditionKind, Finding, Tone};
use brahms_model::ir::{Claim, Formula, Measure};
use brahms_semantics::Ending;
use brahms_sim::account::Topic;
use brahms_sim::rare::{Doubt, Found};
use brahms_sim::{Estimate, duration_text, proportion_interval};
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::estimated::{self, Standing};
use super::{Basis, Purpose, Reported};
use crate::outcome::{Exit, Failure};
use crate::table::number_text;
use crate::terminal::counted;

pub struct Rare<'a> {
    pub basis: Basis<'a>,
    pub seed: u64,
    /// One for each property, if it has a chance to estimate.
    pub found: &'a [Option<Found>],
    pub saved_as: Option<&'a Path>,
}

impl Rare<'_> {
    pub fn report(&self) -> Result<Reported, Failure> {
        let (sources, all) = (&self.basis.loaded.sources, || self.found.iter().flatten());
        let (mut report, mut exit) = (self.basis.report(), Exit::Done);
        let (mut problems, mut results, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        if let Some((ending, message, trace)) = all().find_map(|it| it.problem.as_ref()) {
            let message = self.basis.placed(ending, message);
            let (mut problem, purpose) = super::problem(matches!(ending, Ending::Error(_)), message.clone());
            problem.cases.push(self.basis.case(purpose, Topic::Problem, trace.clone(), &message)?);
            problems.push(json!({"kind": super::problem_kind(ending), "message": message}));
            report.problems.push(problem);
            exit = Exit::Fails;
        }
        for index in 0..self.found.len() {
            let (result, data, own) = self.result(index)?;
            report.results.push(result);
            results.push(data);
            exit = exit.max(own);
        }
        let runs = all().map(|it| it.runs).sum();
        if !self.is_complete() {
            super::interrupted(&mut report, runs);
        }
        report.summary.extend(
            [
                format!("{} with seed {}, by odds that favour the event.", counted(runs, "run"), self.seed),
                "The estimates are for the true odds, with free choices uniform. Brackets give 95% intervals.".to_owned(),
            ]
            .map(|text| Tone::Plain.saying(text)),
        );
        for (&span, message) in std::collections::BTreeMap::from_iter(all().flat_map(|it| &it.warnings)) {
            let place = sources.location(span).to_string();
            report.summary.push(Tone::Doubtful.saying(format!("Warning: {place}: {message}")));
            warnings.push(json!({"message": message, "place": place}));
        }
        let data = json!({
            "format": 1, "complete": self.is_complete(), "rare": true, "seed": brahms_sim::json_seed(self.seed), "runs": runs,
            "free_choices": "uniform", "problems": problems, "warnings": warnings, "results": results,
        });
        Ok(Reported { report, data, exit })
    }

    pub fn is_complete(&self) -> bool {
        self.found.iter().flatten().all(|it| it.doubt != Some(Doubt::Interrupted))
    }

    fn result(&self, index: usize) -> Result<(Finding, Value, Exit), Failure> {
        let properties = &self.basis.loaded.properties;
        let (property, name) = (&properties.properties[index], &properties.properties[index].name);
        let mut result = Finding { claim: estimated::question(property), ..self.basis.finding(property) };
        let Some(found @ &Found { estimate: Estimate { value, lower, upper }, doubt, .. }) =
            self.found[index].as_ref()
        else {
            result.answer = Tone::Plain.saying("not for --rare");
            let data = json!({"name": name, "value": null, "lower": null, "upper": null, "needs": "sample"});
            return Ok((
                result,
                data,
                if property.threshold.is_some() { Exit::Inconclusive } else { Exit::Done },
            ));
        };
        let is_query = !matches!(property.claim, Claim::Formula(_));
        let cut = self.basis.until.filter(|_| found.is_cut);
        // The interval leaves out what follows a cut.
        let standing =
            Standing::of(property, Estimate { value: value.filter(|_| cut.is_none()), ..found.estimate });
        let fails = !is_query && found.trace.is_some() || standing == Some(Standing::Missed);
        let is_in_doubt = cut.is_some() || standing == Some(Standing::Unknown);
        let (tone, verdict, exit) = match estimated::verdict(property, fails, is_in_doubt) {
            (_, verdict, Exit::Done) if doubt.is_some() => (Tone::Doubtful, verdict, Exit::Inconclusive),
            as_it_is => as_it_is,
        };
        let by = cut.map(|cut| format!(" by {}", duration_text(cut))).unwrap_or_default();
        let amount = match (value.map(number_text), doubt) {
            (None, _) => "unknown".to_owned(),
            (Some(value), Some(_)) => format!("perhaps {value}{by}"),
            (Some(value), None) => format!("{value}{by} [{}, {}]", number_text(lower), number_text(upper)),
        };
        result.answer =
            tone.saying(format!("{verdict}chance {}{amount}", if is_query { "" } else { "of failing " }));
        result.amount = estimated::amount(found.estimate, doubt.is_some());
        result.conditions.extend(doubt.map(|it| ConditionKind::Untrusted.saying(doubt_text(it))));
        result.conditions.extend(cut.filter(|_| is_query).map(|_| {
            ConditionKind::Undecided
                .saying("runs were cut off undecided, and the interval leaves out what comes later")
        }));
        let met = match (is_query && !found.is_complement, is_query && cut.is_some()) {
            (true, _) => "true".to_owned(),
            (false, true) => format!("not true{by}"),
            (false, false) => "false".to_owned(),
        };
        result.remarks.push(format!(
            "{} in {} of the {} that count, worth {} of equal weight",
            met,
            HumanCount(found.hits),
            counted(found.counted, "run"),
            HumanCount(found.effective_runs.round() as u64),
        ));
        result.remarks.extend(doubt.is_none().then(|| other_ways(found)));
        if found.is_complement && value.is_some() {
            result.remarks.push(format!("it falls short of 1 by {}", number_text(found.event)));
        }
        result.remarks.extend(standing.map(|it| it.text(property)));
        if let Some(trace) = found.trace.clone() {
            let mut case = match property.claim.lone_measure().and_then(Measure::subject) {
                None => {
                    let topic = Topic::Property(properties, index);
                    self.basis.case(
                        Purpose::Breaks(name),
                        topic,
                        trace,
                        "it is false of the run as a whole",
                    )?
                }
                Some(Formula::Eventually(goal)) if !found.is_complement => {
                    let mut shown = properties.clone();
                    shown.properties[index].claim = Claim::Possible((**goal).clone());
                    self.basis.case(
                        Purpose::Shows(name),
                        Topic::Property(&shown, index),
                        trace,
                        "it has become true",
                    )?
                }
                Some(_) => {
                    let reason = format!("in this run, its formula is {met}");
                    self.basis.bare_case(Purpose::Shows(name), trace, &reason)
                }
            };
            case.file = self.saved_as.map(|path| path.display().to_string());
            result.cases.push(case);
        }
        let mut data = json!({
            "name": name, "question": result.claim, "value": value, "lower": lower, "upper": upper, "trusted": doubt.is_none(),
            "runs": {"all": found.runs, "counted": found.counted, "met": found.hits, "effective": found.effective_runs, "plain": found.plain},
        });
        if found.is_complement && value.is_some() {
            data["complement"] = json!(found.event);
        }
        cut.into_iter().for_each(|cut| data["up_to"] = json!(cut));
        if fails || exit == Exit::Inconclusive {
            data["verdict"] = json!(if fails { "fails" } else { "inconclusive" });
        }
        Ok((result, data, exit))
    }
}

fn other_ways(found: &Found) -> String {
    let met = match found.neglected {
        0.0 => "no other way was met".to_owned(),
        chance => format!("the upper end allows {} for other ways that were met", number_text(chance)),
    };
    let unseen = number_text(proportion_interval(0, found.plain).1);
    format!("{met}; {} may miss one below {unseen}", counted(found.plain, "plain run"))
}

fn doubt_text(doubt: Doubt) -> String {
    let help = "; try more `--runs`, or name a number that must climb with `--rare-towards`";
    let (cause, help) = match doubt {
        Doubt::Interrupted => ("the sample was interrupted", ""),
        Doubt::Undecided => ("some runs meet an error or diverge, and leave it undecided", ""),
        Doubt::NeverMet => ("no run that counts met the event, which may be impossible", help),
        Doubt::FewRuns => ("it rests on too few runs", help),
        Doubt::Stranded => ("a number that it compares could not be brought to its bound", help),
        Doubt::TooManyNumbers => ("it compares too many numbers", "; ask of one member at a time"),
        Doubt::Neglected => ("the event also comes about in ways that these runs would miss", help),
    };
    format!("the estimate cannot be trusted: {cause}{help}")
}
