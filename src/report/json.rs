//! A report as JSON: its numbers, with the conditions, the answer and the account of each result.

use brahms_export::report::{Finding, Report};
use serde_json::{Map, Value, json};

use super::Reported;

/// The document of `verify` or `sample`.
pub fn of_all(all: &mut [Reported], is_sweep: bool, is_complete: bool) -> Value {
    let mut documents = all.iter_mut().map(|Reported { report, data, .. }| {
        let mut document = Map::new();
        if is_sweep {
            document.insert("set".to_owned(), report.settings.iter().cloned().collect());
        }
        if let Value::Object(mut data) = data.take() {
            add_findings(&mut data, report);
            data.insert("conditions".to_owned(), json!(report.conditions));
            document.extend(data);
        }
        Value::Object(document)
    });
    if !is_sweep {
        return documents.next().unwrap_or_default();
    }
    let mut whole = json!({"format": 1, "sweep": documents.collect::<Value>()});
    if !is_complete {
        whole["complete"] = false.into();
    }
    whole
}

/// The document of `refines`, which is its own one result.
pub fn of_one(mut data: Value, report: &Report) -> Value {
    data.as_object_mut().into_iter().for_each(|data| add_findings(data, report));
    report.results.iter().for_each(|result| add_finding(&mut data, result, report));
    data
}

/// The last event of `run` or `replay`.
pub fn of_run(Reported { report, data, .. }: &Reported) -> Value {
    let mut end = data.as_object().cloned().unwrap_or_default();
    add_findings(&mut end, report);
    end.into()
}

fn add_findings(data: &mut Map<String, Value>, report: &Report) {
    for (key, findings) in [("problems", &report.problems), ("results", &report.results)] {
        let entries = data.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
        entries.zip(findings).for_each(|(entry, finding)| add_finding(entry, finding, report));
    }
}

fn add_finding(entry: &mut Value, finding: &Finding, report: &Report) {
    entry["answer"] = json!(finding.answer.text);
    entry["conditions"] = json!(Vec::from_iter(finding.conditions.iter().chain(&report.conditions)));
    if !finding.definitions.is_empty() {
        entry["definitions"] = json!(finding.definitions);
    }
    for (case, key) in finding.cases.iter().zip(["account", "other_account"]) {
        if let Some(account) = &case.account {
            entry[key] =
                json!({"lines": account.lines, "conclusion": case.conclusion.text, "notes": case.notes});
        }
    }
}
