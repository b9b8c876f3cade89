//! The bundled scenarios: every verdict and value, the gist of each counterexample, and the peers' agreement.

mod case_studies;
mod hospital_courier;
mod hospital_ward;
mod pages;
mod peers;
mod robot_house;
mod robot_house_full;
mod sizes;
mod warnings;

use serde_json::Value;

use crate::support::{Folder, brahms, repository};

/// The JSON of one `verify`.
struct Report(Value);

impl Report {
    /// Verifies a bundled scenario, whose properties must all be as it expects.
    #[track_caller]
    fn of(scenario: &str, options: &[&str]) -> Self {
        let path = format!("scenarios/{scenario}");
        let json = brahms(&[&["verify", &path, "--json"], options].concat()).exits(0).json();
        if options.is_empty() {
            assert_eq!(json["states"], sizes::of(scenario), "the states of {scenario}");
        }
        Self::new(json)
    }

    #[track_caller]
    fn new(json: Value) -> Self {
        assert_eq!(json["problems"], serde_json::json!([]));
        Self(json)
    }

    fn results(&self) -> &[Value] {
        self.0["results"].as_array().unwrap()
    }

    #[track_caller]
    fn result(&self, name: &str) -> &Value {
        self.results().iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no result {name}"))
    }

    /// These are all the verdicts, and no property holds for want of a trigger.
    #[track_caller]
    fn assert_verdicts(&self, holding: &[&str], failing: &[&str]) {
        let named = |verdict: &str| -> Vec<&str> {
            let results = self.results().iter().filter(|it| it["verdict"] == verdict);
            results.map(|it| it["name"].as_str().unwrap()).collect()
        };
        assert_eq!((&named("holds")[..], &named("fails")[..]), (holding, failing));
        assert!(named("inconclusive").is_empty());
        for name in holding {
            assert_ne!(self.result(name)["vacuous"], true, "{name}");
        }
    }

    #[track_caller]
    fn assert_value(&self, name: &str, wanted: f64) {
        let found = self.result(name)["value"].as_f64().unwrap();
        assert!((found - wanted).abs() <= 1e-6 * wanted.max(1.0), "{name} is {found}, not {wanted}");
    }

    #[track_caller]
    fn assert_never_started(&self, wanted: &[&str]) {
        let mut found: Vec<String> = serde_json::from_value(self.0["never_started"].clone()).unwrap();
        found.sort();
        assert_eq!(found, wanted);
    }

    #[track_caller]
    fn counterexample(&self, name: &str) -> Run {
        let trace = &self.result(name)["trace"];
        let events = trace["events"].as_array().unwrap_or_else(|| panic!("{name} has no run"));
        let lines = events.iter().map(|event| (event["time"].as_u64().unwrap_or(0), line(event))).collect();
        Run { lines, loop_from: trace["loop_from"].as_u64().map(|index| index as usize) }
    }
}

/// `Robot start wf_name`, `Robot abort wf_name`, `Robot believes a.x = 1`, `fact a.x = 1`, `A tells B a.x = 1`.
fn line(event: &Value) -> String {
    let field = |name: &str| event[name].as_str().map_or_else(|| event[name].to_string(), str::to_owned);
    let change = format!("{} = {}", field("slot"), field("value"));
    match &field("event")[..] {
        "workframe" | "activity" => format!("{} {} {}", field("who"), field("phase"), field("name")),
        "belief" => format!("{} believes {change}", field("who")),
        "fact" => format!("fact {change}"),
        "message" => format!("{} tells {} {change}", field("from"), field("to")),
        other => other.to_owned(),
    }
}

#[derive(Debug)]
struct Run {
    lines: Vec<(u64, String)>,
    loop_from: Option<usize>,
}

impl Run {
    fn has(&self, wanted: &str) -> bool {
        self.lines.iter().any(|(_, line)| line == wanted)
    }

    #[track_caller]
    fn time_of(&self, wanted: &str) -> u64 {
        self.lines
            .iter()
            .find(|(_, line)| line == wanted)
            .unwrap_or_else(|| panic!("no {wanted} in {self:?}"))
            .0
    }

    /// These happen in this order, with anything between them.
    #[track_caller]
    fn tells(self, gist: &[&str]) -> Self {
        let mut rest = self.lines.iter();
        for wanted in gist {
            assert!(rest.any(|(_, line)| line == wanted), "no {wanted} in its place in {self:?}");
        }
        self
    }

    #[track_caller]
    fn lacks(self, unwanted: &str) -> Self {
        assert!(!self.has(unwanted), "{unwanted} in {self:?}");
        self
    }

    /// The part that repeats for ever.
    #[track_caller]
    fn its_loop(mut self) -> Self {
        Self { lines: self.lines.split_off(self.loop_from.expect("the run loops")), loop_from: None }
    }
}

/// A copy of a scenario, with a text that occurs once in one file replaced.
#[track_caller]
fn edited(scenario: &str, file: &str, old: &str, new: &str) -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(repository().join("scenarios").join(scenario)).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    replace_once(&folder, file, old, new);
    folder
}

#[track_caller]
fn replace_once(folder: &Folder, file: &str, old: &str, new: &str) {
    let text = folder.read(file);
    assert_eq!(text.matches(old).count(), 1, "{old:?} in {file}");
    folder.write(file, text.replace(old, new));
}
