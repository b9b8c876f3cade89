//! Storm reads the `prism` and `explicit` exports, and must find the values that `verify` does.

use std::process::Command;

use serde_json::Value;

use super::{MOST_STATES, asking, is_near, number, verify};
use crate::conformance::Case;
use crate::generator::{Mode, generate, seeds};
use crate::support::{Folder, has_peer, repository};

/// Gathers cases, so that Python starts once.
pub struct Storm {
    python: String,
    folder: Folder,
    /// The arguments, and the value of each query that the export has.
    cases: Vec<(String, Vec<Value>)>,
}

impl Storm {
    /// `None` if Storm is not installed, and the test is to be skipped.
    pub fn find() -> Option<Self> {
        let python = std::env::var("BRAHMS_PYTHON").unwrap_or("python3".to_owned());
        has_peer(&python, &["-c", "import stormpy"]).then(|| Self {
            python,
            folder: Folder::new(),
            cases: Vec::new(),
        })
    }

    /// The arguments are those of `verify`: the model's full path, its settings, and properties with no game.
    pub fn add(&mut self, arguments: &[&str]) {
        let (stem, file) = (self.cases.len().to_string(), format!("{}.prism", self.cases.len()));
        let report = self.folder.brahms(&[&["verify", "--json"], arguments].concat()).json();
        let errs = report["problems"].as_array().unwrap().iter().any(|problem| problem["kind"] == "error");
        for (format, output) in [("prism", &file), ("explicit", &stem)] {
            self.folder
                .brahms(&[&["export", "--to", format, "-o", output], arguments].concat())
                .exits(errs.into());
        }
        let export = self.folder.read(&file);
        let asked = export.lines().filter(|line| line.starts_with("//? ") || line.starts_with("// ratio "));
        let indexes = asked.filter_map(|line| line.split_once('q')?.1.split('_').next()?.parse().ok());
        let values = indexes.map(|index: usize| report["results"][index]["value"].clone()).collect();
        self.cases.push((format!("{arguments:?}"), values));
    }

    /// Gives how many values were compared that are neither 0, 1 nor infinite.
    pub fn assert_agrees(self) -> usize {
        let names =
            (0..self.cases.len()).flat_map(|index| [format!("{index}.prism"), format!("{index}.pctl")]);
        let files = names.map(|name| self.folder.path().join(name));
        let output = Command::new(self.python)
            .arg(repository().join("tests/peers/storm.py"))
            .args(files)
            .output()
            .unwrap();
        let (stdout, stderr) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        // Storm writes its warnings to standard output.
        let answers: Vec<Vec<Value>> =
            stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        assert!(
            !answers.is_empty() && answers.len() == 2 * self.cases.len(),
            "{:?}\n{stdout}{stderr}",
            self.cases.get(answers.len() / 2)
        );
        let mut compared = 0;
        for ((arguments, ours), theirs) in self.cases.iter().flat_map(|case| [case; 2]).zip(answers) {
            let pairs = || ours.iter().zip(&theirs).filter(|it| it.1 != "skipped");
            // Storm is asked only of the ways whose rewards are finite.
            let agree = ours.len() == theirs.len()
                && pairs().all(|(ours, theirs)| match theirs {
                    Value::Null => ours.is_null() || ours == "infinity",
                    _ => !ours.is_null() && is_near(number(ours), number(theirs)),
                });
            compared += pairs().filter(|it| it.0.as_f64().is_some_and(|it| it != 0.0 && it != 1.0)).count();
            assert!(agree && !ours.is_empty(), "{arguments}\nbrahms: {ours:?}\nStorm:  {theirs:?}");
        }
        compared
    }

    /// Of some queries, those that have an answer.
    fn add_measures(&mut self, name: &str, model: &str, queries: &[String], options: &[String]) {
        let limited = Vec::from_iter(options.iter().map(String::as_str).chain(["--max-states", "1500"]));
        let report = verify(&Folder::with_model(model), queries, &limited);
        // Storm refuses an automaton whose clock can stop.
        let diverges = report["problems"].as_array().unwrap().iter().any(|it| it["kind"] == "divergence");
        let each = queries.iter().zip(report["results"].as_array().unwrap());
        let answered =
            each.filter(|(query, it)| it["verdict"].is_null() && !(diverges && query.contains("long run")));
        let queries = Vec::from_iter(answered.map(|it| it.0));
        if report["complete"] == true && !queries.is_empty() {
            self.add_text(name, model, &queries, options);
        }
    }

    fn add_text(&mut self, name: &str, model: &str, queries: &[impl AsRef<str>], options: &[String]) {
        self.folder.write(name, model);
        let options: Vec<&str> = options.iter().map(String::as_str).collect();
        self.add(&[&[name], &asking(queries)[..], &options].concat());
    }
}

#[test]
fn storm_agrees_on_the_conformance_cases() {
    let Some(mut storm) = Storm::find() else { return };
    for case in Case::all_in("quantities") {
        let queries: Vec<&String> =
            case.formulas.iter().map(|it| &it.1).filter(|it| it.starts_with('m')).collect();
        if !queries.is_empty() {
            storm.add_text(&case.name, &case.model, &queries, &case.options);
        }
    }
    storm.assert_agrees();
}

#[test]
fn storm_reads_a_goal_with_a_part_that_is_constant() {
    let Some(mut storm) = Storm::find() else { return };
    let model = "group Nobody { } agent A { attributes: public boolean p; initial_facts: (current.p = false);
      workframes: workframe w { do { conclude((current.p = true), bc: 0, fc: 30); } } }";
    let goals = ["not (forall x in Nobody: x idle)", "not true", "(true and false)"];
    let queries = goals.map(|it| format!("max probability (eventually (fact (A.p = true) or {it}))"));
    storm.add_text("constant.b", model, &queries, &[]);
    assert_eq!(storm.assert_agrees(), 6);
}

#[test]
fn storm_agrees_on_generated_models() {
    let Some(mut storm) = Storm::find() else { return };
    for seed in seeds(50) {
        let generated = generate(seed, Mode::Dynamic);
        let options: Vec<&str> = generated.options.iter().map(String::as_str).collect();
        let options = [&options[..], &["--max-states", MOST_STATES]].concat();
        let report = verify(&Folder::with_model(&generated.model), &generated.queries, &options);
        if report["complete"] == true {
            // The export refuses one that reads an error, and only such a query has a run to show.
            let each = generated.queries.iter().zip(report["results"].as_array().unwrap());
            let queries = Vec::from_iter(each.filter(|(_, it)| it["trace"].is_null()).map(|it| it.0));
            if !queries.is_empty() {
                storm.add_text(&format!("seed{seed}.b"), &generated.model, &queries, &generated.options);
            }
        }

        let game = super::games::Game::new(seed);
        let queries = game.queries();
        let alone: Vec<&str> =
            queries.iter().filter_map(|(query, _)| query.strip_prefix("<<Red>> ")).collect();
        storm.add_text(&format!("game{seed}.b"), &game.model(), &alone, &[]);
    }
    storm.assert_agrees();
}

#[test]
fn storm_agrees_on_measures() {
    let Some(mut storm) = Storm::find() else { return };
    for seed in seeds(16) {
        let generated = generate(seed, Mode::Dynamic);
        storm.add_measures(
            &format!("seed{seed}.b"),
            &generated.model,
            &generated.measures,
            &generated.options,
        );
        storm.add_measures(
            &format!("even{seed}.b"),
            &generated.model,
            &generated.uniform,
            &generated.options,
        );
        let game = super::games::Game::new(seed);
        storm.add_measures(&format!("game{seed}.b"), &game.model(), &game.measures(), &[]);
    }
    let (models, compared) = (storm.cases.len(), storm.assert_agrees());
    println!("{models} exports were compared, with {compared} values that are not 0, 1 or infinite");
    assert!(compared > 2 * models, "{compared} values of {models} models");
}

#[test]
fn storm_agrees_on_small_settings_of_the_scenarios() {
    let Some(mut storm) = Storm::find() else { return };
    let path = |name: &str| repository().join("scenarios").join(name).display().to_string();
    storm.add(&[&path("imaging-downlink")]);
    storm.add(&[&path("imaging-downlink/fixed.ron")]);
    storm.add(&[&path("cooperative-transport"), "--set", "Carrier.slowest=12"]);
    storm.add(&[&path("robot-house"), "--props", &path("robot-house/questions.props"), "--until", "1h"]);
    let surveyed = "Drone believes (Drone.waypointsLeft = 0)";
    let queries = ["min", "max"].map(|optimum| {
        [
            format!("{optimum} expected time until ({surveyed})"),
            format!("{optimum} probability (not fact (Drone.location = Airfield) until {surveyed})"),
        ]
    });
    storm.add(&[&[&*path("uav-operator")], &asking(queries.as_flattened())[..]].concat());
    storm.assert_agrees();
}
