//! `run`: its story, its events, its figures and its endings.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{BINARY, Folder};

const DOCK: &str = "
area Hall instanceof Building {}
area Dock instanceof Building {}
path corridor { area1: Hall; area2: Dock; distance: 40; }
object Trolley instanceof BaseClass { cost: 6; time_unit: 60; }
agent Porter memberof SystemGroup {
  location: Hall; cost: 30; time_unit: 60;
  attributes: public boolean called;
  activities:
    move walk() { location: Dock; resources: Trolley; }
    primitive_activity answer() { max_duration: 5; }
  workframes:
    workframe fetch { do { walk(); println(\"here\"); } }
    workframe phone { priority: 1; when(knownval(current.called = true)) do { answer(); } }
}
agent Clerk {
  initial_beliefs: (Porter.called = true);
  activities: communicate call() { max_duration: 10; with: Porter; about: send(Porter.called = true); }
  workframes: workframe ring { do { call(); } }
}";

const TICKING: &str = "agent Clock memberof SystemGroup {
  activities: primitive_activity tick() { random: true; min_duration: 1; max_duration: 99; }
  workframes: workframe go { repeat: true; do { tick(); println(\"tock\"); } } }";

#[test]
fn the_story_and_the_figures() {
    let done = Folder::with_model(DOCK).brahms(&[
        "run",
        "model.b",
        "--seed",
        "1",
        "--order",
        "declared",
        "--figures",
    ]);
    insta::assert_snapshot!(done.exits(0).stdout);
}

#[test]
fn the_events() {
    let done =
        Folder::with_model(DOCK).brahms(&["run", "model.b", "--seed", "7", "--order", "declared", "--json"]);
    insta::assert_snapshot!(done.exits(0).stdout);
}

#[test]
fn quiet_json_keeps_the_first_event_and_the_last() {
    let events =
        Folder::with_model(DOCK).brahms(&["run", "model.b", "--seed", "7", "--json", "--quiet"]).events();
    let end = json!({"event": "end", "time": 45, "reason": "finished", "activities": 4});
    assert_eq!(events, [json!({"event": "start", "format": 1, "seed": 7}), end]);
}

#[test]
fn figures_count_time_interruptions_messages_and_cost() {
    let events =
        Folder::with_model(DOCK).brahms(&["run", "model.b", "--json", "--quiet", "--figures"]).events();
    let [trolley, porter, clerk] = &events[1]["figures"].as_array().unwrap()[..] else {
        panic!("{events:?}")
    };
    let wanted = json!({
        "who": "Porter", "working": 45.0, "idle": 0.0, "interruptions": 1.0, "sent": 0.0, "received": 1.0, "cost": 22.5,
        "workframes": {"fetch": 40.0, "phone": 5.0}, "activities": {"walk": 40.0, "println": 0.0, "answer": 5.0},
    });
    assert_eq!(*porter, wanted);
    assert_eq!(json!([clerk["idle"], clerk["sent"], trolley["cost"]]), json!([35.0, 1.0, 4.0]));
}

#[test]
fn rules_are_shown_by_name() {
    let done = Folder::with_model(DOCK).brahms(&["run", "model.b", "--rules"]);
    done.says("[Wf_Select]").says("[Pop_MASend]").says("[Wf_Suspend]").says("believes Porter.called = true");
}

#[test]
fn the_story_is_brief_about_repetitions_and_about_frames_with_no_activity() {
    let folder = Folder::with_model(
        "agent Clock { attributes: public int n;
           activities: primitive_activity tick() { max_duration: 1; }
           workframes: workframe wind { priority: 2; do { conclude((current.n = 1)); } }
             workframe set { priority: 1; do { conclude((current.n = 2)); } }
             workframe go { repeat: true; do { tick(); } } }",
    );
    let done = folder.brahms(&["run", "model.b", "--until", "1h"]).exits(0);
    let story: Vec<_> =
        done.stdout.lines().take_while(|line| !line.is_empty()).map(|line| &line[17..]).collect();
    let start = "starts go: tick for 1s";
    assert_eq!(story, ["goes through wind and set", start, start, "goes on repeating go"]);
}

#[test]
fn a_seed_fixes_the_run_however_it_is_watched() {
    let folder = Folder::with_model(TICKING);
    let run = |seed, more: &[&str]| {
        folder.brahms(&[&["run", "model.b", "--until", "1h", "--seed", seed], more].concat())
    };
    assert_eq!(run("1", &[]).exits(0), run("1", &[]));
    assert_ne!(run("1", &[]).stdout.lines().nth(1), run("2", &[]).stdout.lines().nth(1));
    let end = run("1", &["--json"]).events().pop().unwrap();
    assert_eq!(end, run("1", &["--json", "--quiet"]).events()[1]);
    assert_eq!(json!([end["time"], end["reason"]]), json!([3600, "until"]));
}

#[test]
fn a_fresh_seed_is_printed_and_repeats_the_run() {
    let folder = Folder::with_model(TICKING);
    let first = folder.brahms(&["run", "model.b", "--until", "1h", "--json"]);
    let seed = first.events()[0]["seed"].to_string();
    assert_eq!(folder.brahms(&["run", "model.b", "--until", "1h", "--json", "--seed", &seed]), first);
}

#[test]
fn a_loop_that_takes_no_time_is_named_and_told_briefly() {
    let folder = Folder::with_model(
        "agent Lamp { attributes: public int n; initial_beliefs: (current.n = 0);
           workframes:
             workframe up { repeat: true; when(knownval(current.n = 0)) do { conclude((current.n = 1)); } }
             workframe down { repeat: true; when(knownval(current.n = 1)) do { conclude((current.n = 0)); } } }",
    );
    folder.brahms(&["run", "model.b"]).exits(1).says("a state recurs").says("`Lamp.up` and `Lamp.down`");
    folder.write("model.b", folder.read("model.b").replace("(current.n = 0));", "(current.n = 0), bc: 50);"));
    let done =
        folder.brahms(&["run", "model.b", "--max-rules", "20000"]).exits(1).says("the most rules allowed");
    assert!(done.stdout.lines().count() < 100);
    assert_eq!(
        folder.brahms(&["run", "model.b", "--max-rules", "99", "--json", "--quiet"]).events()[1]["reason"],
        "diverged"
    );
}

#[test]
fn a_workframe_that_is_aborted_at_once_names_its_detectable() {
    let folder = Folder::with_model(
        "agent Cook { attributes: public boolean fire; initial_facts: (current.fire = true);
           activities: primitive_activity stir() { max_duration: 9; }
           workframes: workframe cook { repeat: true;
             detectables: detectable smoke { detect((current.fire = true)) then abort; } do { stir(); } } }",
    );
    folder
        .brahms(&["run", "model.b", "--quiet"])
        .exits(1)
        .says("`Cook.cook`")
        .says("detectable `Cook.smoke`");
}

#[test]
fn an_error_shows_its_source_line() {
    let folder = Folder::with_model(
        "agent Clerk { attributes: public int n; initial_beliefs: (current.n = 0);\n\
         workframes: workframe share { do { conclude((current.n = 6 / current.n)); } } }",
    );
    folder
        .brahms(&["run", "model.b"])
        .exits(1)
        .says("model.b:2:")
        .says("6 / current.n")
        .says("goes through share");
    let end = folder.brahms(&["run", "model.b", "--json"]).exits(1).events().pop().unwrap();
    assert_eq!(end["reason"], "error");
}

#[test]
fn a_java_activity_gives_the_whole_stubs_list() {
    let folder = Folder::with_model(
        "agent Pilot {
           activities: java beep() { class: \"org.example.Beep\"; } java log() { class: \"org.example.Log\"; }
           workframes: workframe fly { do { beep(); log(); } } }",
    );
    let stderr = folder.brahms(&["run", "model.b"]).exits(1).stderr;
    let list = &stderr[stderr.rfind("stubs: [").unwrap()..];
    folder.write("scenario.ron", format!("(model: \"model.b\", {list})"));
    folder.brahms(&["run", "."]).exits(0).says("2 activities");
}

#[test]
fn printed_text_cannot_steer_the_terminal() {
    let model = "agent A memberof SystemGroup { workframes: workframe w { do { println(\"a\\rb\\nc\"); } } }";
    Folder::with_model(model).brahms(&["run", "model.b"]).says(r"prints: a\rb\nc");
}

#[test]
fn a_formula_is_judged_on_the_run() {
    let folder = Folder::with_model(DOCK);
    let judge = |formula| folder.brahms(&["run", "model.b", "--quiet", "-p", formula]);
    judge("within 45 (fact (Porter.location = Dock))").exits(0).says("p1 on this run: true");
    judge("within 44 (fact (Porter.location = Dock))").exits(1).says("p1 on this run: false");
}

/// A run that has begun to print, and will not end by itself.
fn endless_run(folder: &Folder) -> (Child, impl Read + use<>) {
    let mut command = Command::new(BINARY);
    command.args(["run", "model.b", "--until", "1000000d"]).current_dir(folder.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    (child, output)
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with_model(TICKING);
    let (child, output) = endless_run(&folder);
    drop(output);
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(141), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_run_with_its_summary() {
    let folder = Folder::with_model(TICKING);
    let (mut child, output) = endless_run(&folder);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(std::io::read_to_string(output).unwrap().contains("interrupted"));
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
