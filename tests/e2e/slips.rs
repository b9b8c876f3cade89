//! A first user's slips, each of which must get an answer that points to it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{BINARY, Folder};

const MODEL: &str = "agent Rob {
  attributes: public symbol mode; public boolean charged; public boolean done;
  initial_beliefs: (current.mode = resting);
  initial_facts: (current.charged = true);
  activities: primitive_activity work() { max_duration: 10; }
  workframes:
    workframe first { do { work(); conclude((current.done = true)); } }
    workframe second { when (knownval(current.done = true)) do { work(); } } }";

#[test]
fn an_atom_that_reads_the_wrong_store_gets_a_warning_and_a_note() {
    let folder = Folder::with_model(MODEL);
    for (atom, cause) in [
        ("fact (Rob.mode = resting)", "there is never a fact about `Rob.mode`"),
        ("Rob believes (Rob.charged = true)", "`Rob` never has a belief about `Rob.charged`"),
    ] {
        let formula = format!("always not {atom}");
        folder.brahms(&["check", "model.b", "-p", &formula]).exits(0).says(cause);
        let report =
            folder.brahms(&["verify", "model.b", "--json", "-p", "terminates", "-p", &formula]).json();
        assert!(!report["results"][0].to_string().contains(cause));
        assert_eq!(report["results"][1]["notes"], json!([format!("`{atom}` is never true: {cause}")]));
    }
    let sound = "eventually (fact (Rob.done = Rob.charged) and Rob believes (current.mode = resting))";
    folder.brahms(&["check", "model.b", "-p", sound]).exits(0).says(" 0 warnings");
}

#[test]
fn a_formula_in_another_tools_style_gets_a_hint() {
    let folder = Folder::with_model(MODEL);
    for (formula, hint) in [
        ("[] (Rob.done = true)", "`fact (a.x = 1)`"),
        ("<> Rob.done", "`fact (a.x = 1)`"),
        ("always probability (eventually finished)", "cannot be part of a formula"),
        ("<<Rob>> expected time until (finished)", "`min` or `max`"),
        ("time from (Rob idle) to (finished)", "`min` or `max`"),
        ("X Rob idle", "no next operator"),
        ("G (Rob idle)", "`always`"),
        ("always not late", "`--props`"),
    ] {
        folder.brahms(&["verify", "model.b", "-p", formula]).exits(2).says(hint);
    }
}

#[test]
fn an_error_is_not_buried_in_warnings() {
    let folder = Folder::with_model(&MODEL.replace("knownval(current.done", "knownval(current.charged"));
    let refused = folder.brahms(&["verify", "model.b", "-p", "always"]).exits(2).says("1 warning");
    assert!(!refused.stderr.contains("can never start"));
}

#[test]
fn coverage_under_until_says_by_when() {
    let folder = Folder::with_model(MODEL);
    folder.brahms(&["verify", "model.b", "--until", "5"]).says("Not started by 00:00:05: Rob.second.");
}

#[test]
fn a_sample_whose_runs_are_all_excluded_is_inconclusive() {
    let folder = Folder::with_model(MODEL);
    for (assumption, code) in [("false", 3), ("true", 0)] {
        folder.write("model.props", format!("assume {assumption}; property ends: eventually finished;"));
        folder.brahms(&["sample", "model.b", "--props", "model.props", "--runs", "3"]).exits(code);
    }
}

#[test]
fn a_property_does_not_share_its_column_heading() {
    let folder = Folder::with_model(MODEL);
    folder.write("model.props", "property seed: true; property other: true;");
    let rows = folder.brahms(&["sample", "model.b", "--props", "model.props", "--runs", "1", "--csv", "-"]);
    rows.says("run,seed,end,end time,activities finished,property seed,other,");
}

#[test]
fn a_slot_that_a_scenario_sets_twice_is_refused() {
    let folder = Folder::with_model(MODEL);
    folder.write("scenario.ron", r#"(model: "model.b", set: {"Rob.done": "true", "Rob.done": "false"})"#);
    folder.brahms(&["check", "."]).exits(2).says("`Rob.done` is set twice");
}

#[test]
fn a_huge_file_is_not_read_as_a_trace() {
    let folder = Folder::with_model(MODEL);
    std::fs::File::create(folder.path().join("film")).unwrap().set_len((1 << 30) + 1).unwrap();
    folder.brahms(&["replay", "model.b", "film"]).exits(2).says("1 GiB");
}

#[test]
fn a_long_run_with_no_until_says_so() {
    let folder = Folder::with_model(&MODEL.replace("second {", "second { repeat: true;"));
    let mut command = Command::new(BINARY);
    // Nobody reads the events, so the run cannot end first.
    command.current_dir(folder.path()).args(["run", "model.b", "--json"]).stdout(Stdio::piped());
    let mut run = command.stderr(Stdio::piped()).spawn().unwrap();
    let note = BufReader::new(run.stderr.take().unwrap()).lines().next();
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(note.unwrap().unwrap().contains("no `until`"));
}
