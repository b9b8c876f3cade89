//! A report as JSON: its numbers, with the conditions, the answer and the account of each result.

use brahms::Loaded;
use brahms_export::report::{Finding, Report};
use brahms_semantics::Interest;
use brahms_sim::{JsonEvent, Trace, replay, watching};
use serde::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::{Map, Value, json};

use super::Reported;

/// Until it is written, a run whose events were left out has its index among the long runs under this key.
const LONG_RUN: &str = "left_out";

/// A document that is written with the events of its long runs, though they are never all in memory.
#[derive(Clone, Copy)]
pub struct Streamed<'a> {
    pub value: &'a Value,
    pub long_runs: &'a [(&'a Loaded, Trace)],
}

/// Those of a replay, and then the others.
struct Events<'a>(&'a Loaded, &'a Trace, &'a [Value]);

/// Gives each run whose events were left out its index in `long_runs`.
pub fn list_long_runs<'a>(
    reported: &mut Reported,
    loaded: &'a Loaded,
    long_runs: &mut Vec<(&'a Loaded, Trace)>,
) {
    let Reported { report, data, .. } = reported;
    for_each_finding(data, report, |entry, finding| {
        for (case, key) in finding.cases.iter().zip(["trace", "other_trace"]) {
            list_long_run(entry.get_mut(key), loaded, &case.trace, long_runs);
        }
    });
}

pub fn list_long_run<'a>(
    run: Option<&mut Value>,
    loaded: &'a Loaded,
    trace: &Trace,
    long_runs: &mut Vec<(&'a Loaded, Trace)>,
) {
    if let Some(index) = run.and_then(|run| run.get_mut(LONG_RUN)) {
        *index = long_runs.len().into();
        long_runs.push((loaded, trace.clone()));
    }
}

impl Serialize for Streamed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = match self.value {
            Value::Array(items) => {
                return serializer.collect_seq(items.iter().map(|value| Self { value, ..*self }));
            }
            Value::Object(fields) => fields,
            other => return other.serialize(serializer),
        };
        let index = fields.get(LONG_RUN).and_then(Value::as_u64).filter(|_| fields.contains_key("events"));
        let run = index.and_then(|index| self.long_runs.get(index as usize));
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in fields {
            match (run, key.as_str(), value) {
                (Some(_), LONG_RUN, _) => {}
                (Some((loaded, trace)), "events", Value::Array(last)) => {
                    map.serialize_entry(key, &Events(loaded, trace, last))?
                }
                _ => map.serialize_entry(key, &Self { value, ..*self })?,
            }
        }
        map.end()
    }
}

impl Serialize for Events<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(loaded, trace, last), mut list, mut written) =
            (self, serializer.serialize_seq(None)?, Ok(()));
        let mut writer = watching(Interest::Events, |system, _, events| {
            let mut events = events.iter().map(|event| JsonEvent::new(system, event, Some(&loaded.sources)));
            written = events.try_for_each(|event| list.serialize_element(&event));
            written.is_ok()
        });
        replay(&loaded.program, trace, &mut writer).map_err(S::Error::custom)?;
        drop(writer);
        written?;
        last.iter().try_for_each(|event| list.serialize_element(event))?;
        list.end()
    }
}

/// The document of `verify` or `sample`.
pub fn of_all(all: &mut [Reported], is_sweep: bool, is_complete: bool) -> Value {
    let mut documents = all.iter_mut().map(|Reported { report, data, .. }| {
        let mut document = Map::new();
        if is_sweep {
            document.insert("set".to_owned(), report.settings.iter().cloned().collect());
        }
        add_findings(data, report);
        if let Value::Object(mut data) = data.take() {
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
    add_findings(&mut data, report);
    report.results.iter().for_each(|result| add_finding(&mut data, result, report));
    data
}

/// The last event of `run` or `replay`.
pub fn of_run(Reported { report, data, .. }: &Reported) -> Value {
    let mut end = data.clone();
    add_findings(&mut end, report);
    end
}

fn add_findings(data: &mut Value, report: &Report) {
    for_each_finding(data, report, |entry, finding| add_finding(entry, finding, report));
}

fn for_each_finding(data: &mut Value, report: &Report, mut visit: impl FnMut(&mut Value, &Finding)) {
    for (key, findings) in [("problems", &report.problems), ("results", &report.results)] {
        let entries = data.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
        entries.zip(findings).for_each(|(entry, finding)| visit(entry, finding));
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
