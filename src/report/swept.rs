//! The reports of a sweep side by side: what they share, a table, what each has of its own, and plots.

use std::collections::HashMap;

use brahms_export::report::{Condition, ConditionKind, Plot, PlotData, Report, Sentence, Series, Tone};
use brahms_model::ir::Properties;

use super::unit_text;
use crate::table;

pub fn all_of_this<'a>(conditions: impl Iterator<Item = &'a Condition>) -> Option<Sentence> {
    let texts =
        Vec::from_iter(conditions.filter(|it| it.kind != ConditionKind::Cut).map(|it| it.text.as_str()));
    (!texts.is_empty()).then(|| Tone::Plain.saying(format!("All of this is {}.", texts.join(", "))))
}

/// A report's conditions, less the values that the sweep gives it.
pub fn unswept(report: &Report) -> impl Iterator<Item = &Condition> {
    let is_swept = |it: &Condition| {
        report.settings.iter().any(|(slot, value)| it.text == format!("with {slot}={value}"))
    };
    report.conditions.iter().filter(move |it| !is_swept(it))
}

/// What is so at every setting.
pub fn summary(reports: &[&Report], cut: &Option<Sentence>) -> Vec<Sentence> {
    let Some(first) = reports.first() else { return Vec::from_iter(cut.clone()) };
    let shared = first.summary.iter().filter(|it| is_shared(reports, it)).cloned();
    let assumed = first.results.iter().flat_map(|result| {
        let assumptions = result.conditions.iter().filter(|it| it.kind == ConditionKind::Assumption);
        assumptions.map(|it| Tone::Plain.saying(format!("{} is answered {}.", result.name, it.text)))
    });
    cut.iter().cloned().chain(shared).chain(all_of_this(unswept(first))).chain(assumed).collect()
}

fn is_shared(reports: &[&Report], sentence: &Sentence) -> bool {
    reports.iter().all(|report| report.summary.contains(sentence))
}

/// The headings, then a row for each setting.
pub fn grid(reports: &[&Report]) -> Vec<Vec<Sentence>> {
    // Teams of different sizes have figures for different members.
    let gist = table::union(reports.iter().map(|it| it.gist.iter().map(|cell| cell.0.clone()).collect()));
    let cells = |report: &Report| -> (Vec<_>, Vec<_>) {
        let settings = report.settings.iter().map(|(slot, value)| (slot, Tone::Plain.saying(value)));
        let answers = report.results.iter().map(|result| (&result.name, result.answer.clone()));
        let own: HashMap<_, _> = report.gist.iter().map(|(heading, cell)| (heading, cell)).collect();
        let gist =
            gist.iter().map(|heading| (heading, own.get(heading).copied().cloned().unwrap_or_default()));
        settings.chain(answers).chain(gist).map(|(heading, cell)| (Tone::Plain.saying(heading), cell)).unzip()
    };
    reports
        .first()
        .map(|first| cells(first).0)
        .into_iter()
        .chain(reports.iter().map(|it| cells(it).1))
        .collect()
}

/// For each setting, what has gone wrong or is in doubt there.
pub fn particulars(reports: &[&Report]) -> Vec<Sentence> {
    let mut lines = Vec::new();
    for report in reports {
        let mut own = Vec::from_iter(
            report.problems.iter().map(|it| Tone::Bad.saying(format!("{}: {}", it.name, it.claim))),
        );
        for result in &report.results {
            let conditions = result.conditions.iter().filter(|it| it.kind != ConditionKind::Assumption);
            let remarks = result.remarks.iter().filter(|_| result.answer.tone != Tone::Plain);
            let texts = conditions.map(|it| &it.text).chain(remarks);
            own.extend(texts.map(|text| Tone::Plain.saying(format!("{}: {text}", result.name))));
        }
        own.extend(
            report.summary.iter().filter(|it| it.tone != Tone::Plain && !is_shared(reports, it)).cloned(),
        );
        lines.extend(
            (!own.is_empty())
                .then(|| Tone::Plain.saying(format!("With {}:", settings_text(&report.settings)))),
        );
        lines.extend(own.into_iter().map(|it| it.tone.saying(format!("  {}", it.text))));
    }
    lines
}

/// One for each result that is a number, and for waits, one of their percentiles.
pub fn plots(reports: &[&Report], properties: &Properties) -> Vec<Plot> {
    let Some(first) = reports.first() else { return Vec::new() };
    let plot = |index: usize, of_percentiles: bool| {
        let (mut labels, mut series) = (Vec::<String>::new(), Vec::<Series>::new());
        for report in reports {
            let (((_, value), others), result) = (report.settings.split_first()?, &report.results[index]);
            if labels.last() != Some(value) {
                labels.push(value.clone());
            }
            let whole = [("", result.amount, result.answer.text.clone())];
            // Further sweeps leave room for only one.
            let is_shown = |name: &str| others.is_empty() || ["", "95%"].contains(&name);
            let parts = if of_percentiles { &result.percentiles[..] } else { &whole };
            for (part, amount, text) in parts.iter().filter(|it| is_shown(it.0)) {
                let name = format!("{part} {}", settings_text(others)).trim().to_owned();
                let place = series.iter().position(|it| it.name == name).unwrap_or_else(|| {
                    series.push(Series { name, points: Vec::new() });
                    series.len() - 1
                });
                series[place].points.push((labels.len() - 1, *amount, text.clone()));
            }
        }
        let result = &first.results[index];
        let unit = unit_text(properties.properties[index].claim.unit().unwrap_or_default());
        let part = match (of_percentiles, result.percentiles.is_empty()) {
            (true, _) => ": percentiles",
            (false, false) => ": mean",
            (false, true) => "",
        };
        let assumed = result.conditions.iter().filter(|it| it.kind == ConditionKind::Assumption);
        let conditions = all_of_this(assumed.chain(unswept(first))).map(|it| it.text);
        series.iter().flat_map(|it| &it.points).any(|point| point.1.is_some()).then(|| Plot {
            title: format!("{}{part}", result.name),
            axes: [first.settings[0].0.clone(), unit.to_owned()],
            notes: [result.claim.clone()].into_iter().chain(conditions).collect(),
            data: PlotData::Sweep { labels, series },
        })
    };
    (0..first.results.len()).flat_map(|index| [plot(index, true), plot(index, false)]).flatten().collect()
}

fn settings_text(settings: &[(String, String)]) -> String {
    Vec::from_iter(settings.iter().map(|(slot, value)| format!("{slot}={value}"))).join(", ")
}
