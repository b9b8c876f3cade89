//! Every command within its limits, and models that are large along one axis within little memory.

use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Finished, Folder, has_peer, repository};

const DONE: &str = "-p 'eventually fact (A.done = true)' --threads 1";
const NEVER_DONE: &str = "-p 'always not fact (A.done = true)' --threads 1";
const AT_ONCE: &str = "ended the command at once";

fn has_tools() -> bool {
    has_peer("python3", &["--version"]) && has_peer("time", &["--version"])
}

/// With a model from `bench/grow`.
fn grown(axis: &str, size: u32) -> Folder {
    let mut grow = Command::new("python3");
    let model = grow.arg(repository().join("bench/grow")).args([axis, &size.to_string()]).output().unwrap();
    Folder::with_model(str::from_utf8(&model.stdout).unwrap())
}

/// All of them finish as `A` does, and notice what it has done.
fn watchful_crowd(size: u32) -> Folder {
    let folder = grown("agents", size);
    let watch = "workframe go { detectables: detectable d { detect((A.done = true)) then abort; }";
    folder.write("model.b", folder.read("model.b").replace("workframe go {", watch));
    folder
}

fn counter() -> Folder {
    Folder::with_model(include_str!("../models/counter.b"))
}

/// Asserts that it needs no more than so many megabytes. One that heeds no limit is killed.
#[track_caller]
fn within(megabytes: u64, folder: &Folder, arguments: &str) -> Finished {
    capped(2000, megabytes, folder, arguments)
}

#[track_caller]
fn capped(addresses: u64, megabytes: u64, folder: &Folder, arguments: &str) -> Finished {
    let script =
        format!("ulimit -t 120; ulimit -v {addresses}000; exec time -q -f %M -o peak \"$0\" {arguments}");
    let output =
        Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder.path()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let peak = folder.read("peak").trim().parse::<u64>().unwrap() * 1024;
    assert!(peak <= megabytes * 1_000_000, "{peak} bytes for {arguments}\n{stderr}");
    Finished { code: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn one_guard_heeds_the_timeout() {
    if !has_tools() {
        return;
    }
    let folder = grown("triples", 2000);
    let search = within(60, &folder, &format!("verify model.b {DONE} --timeout 1s --json")).exits(3).json();
    assert_eq!((&search["stopped_by"], &search["problems"]), (&"timeout".into(), &Value::Array(vec![])));
    within(60, &folder, "run model.b --timeout 1s --trace t.ron").exits(3).says("it has met the timeout");
    within(60, &folder, "replay model.b t.ron").exits(0).says("the trace ends here");
    within(60, &folder, "sample model.b --timeout 1s")
        .exits(3)
        .says("the timeout stopped the sample after 0");
    within(60, &folder, "explain model.b --at 1 --belief 'A: A.n' --timeout 1s").exits(3).says("A.n = 0");
}

#[test]
fn one_round_of_a_crowd_heeds_the_timeout() {
    if !has_tools() {
        return;
    }
    let folder = watchful_crowd(10_000);
    let search = within(500, &folder, &format!("verify model.b {DONE} --timeout 4s --json")).exits(3).json();
    assert_eq!(search["stopped_by"], "timeout");
}

#[test]
fn a_crowd_that_fits_in_the_memory_is_not_stopped() {
    if has_tools() {
        within(200, &watchful_crowd(100), &format!("verify model.b {DONE} --max-memory 200M")).exits(0);
    }
}

#[test]
fn one_long_turn_in_a_wide_state_stops_in_good_order() {
    if !has_tools() {
        return;
    }
    let folder = grown("agents", 5000);
    let toggler = "agent T {
      attributes: public int n; public boolean on;
      initial_beliefs: (current.n = 0); (current.on = false);
      thoughtframes:
        thoughtframe up { repeat: true; when((current.n < 20000) and (current.on = false))
          do { conclude((current.on = true)); conclude((current.n = current.n + 1)); } }
        thoughtframe down { repeat: true; when((current.on = true)) do { conclude((current.on = false)); } }
    }";
    folder.write("model.b", folder.read("model.b") + toggler);
    let verify = "verify model.b -p 'always eventually T believes (T.on = false)' --threads 1 --json";
    let search = within(200, &folder, &format!("{verify} --max-memory 200M")).exits(3).json();
    assert_eq!(search["stopped_by"], "memory");
}

#[test]
fn a_run_that_fills_the_memory_keeps_what_it_has() {
    if !has_tools() {
        return;
    }
    let spawn = Folder::with_model(include_str!("../models/spawn.b"));
    // A table that is copied as it doubles would pass at only some limits.
    for most in [100, 300] {
        let command = format!("run model.b --until 30 --quiet --json --max-memory {most}M");
        let end = within(most, &spawn, &command).exits(3).events();
        assert!(end[1]["reason"] == "stopped" && end[1]["time"].as_u64() > Some(10), "{end:?}");
    }
    within(100, &spawn, "sample model.b --until 30 --threads 1 --max-memory 100M")
        .exits(3)
        .says("limit on memory");

    let counter = counter();
    within(80, &counter, "explain model.b --at 30d A.t --max-memory 80M")
        .exits(3)
        .says("where the limit on memory stopped the run")
        .says("It last started at");
    within(80, &counter, "run model.b --quiet --html page.html --trace t.ron --max-memory 80M").exits(3);
    assert!(counter.read("page.html").trim_end().ends_with("</html>"));
    within(40, &counter, "replay model.b t.ron --quiet").exits(0);
}

#[test]
fn the_default_limit_respects_the_address_space() {
    if has_tools() {
        let verify = "verify model.b -p 'always fact (A.n >= 0)' --threads 2 --json";
        assert_eq!(capped(150, 150, &counter(), verify).exits(3).json()["stopped_by"], "memory");
    }
}

#[test]
fn work_that_cannot_stop_is_ended_and_leaves_no_file() {
    if !has_tools() {
        return;
    }
    // Each of the crowd begins by believing where all the others are.
    let crowd = grown("broadcast", 3000);
    within(150, &crowd, &format!("verify model.b {DONE} --max-memory 150M")).exits(3).says(AT_ONCE);
    capped(150, 150, &crowd, "run model.b --max-memory 1G").exits(3).says("the limit on memory");
    within(150, &crowd, "sample model.b --csv rows.csv --threads 1 --max-memory 150M").exits(3).says(AT_ONCE);
    assert_eq!(crowd.path().read_dir().unwrap().count(), ["model.b", "peak"].len());

    // Nobody ever writes to it.
    assert!(Command::new("mkfifo").arg(crowd.path().join("t.ron")).status().unwrap().success());
    within(60, &crowd, "replay model.b t.ron --timeout 1s").exits(3).says("the timeout").says(AT_ONCE);
}

#[test]
fn a_frame_that_creates_for_ever_is_a_divergence() {
    let folder = Folder::with_model(include_str!("../models/create_loop.b"));
    folder.brahms(&["check", "model.b"]).says("once `address` starts, it repeats for ever");
    folder.brahms(&["run", "model.b", "--quiet", "--max-rules", "200000"]).exits(1).says("Diverged");
}

#[test]
fn a_long_counterexample_is_streamed_whole() {
    if !has_tools() {
        return;
    }
    let folder = grown("steps", 20_000);
    let options = format!("{NEVER_DONE} --max-memory 70M --json");
    let report = within(70, &folder, &format!("verify model.b {options} --traces .")).exits(1).json();
    let told = folder.brahms(&["replay", "model.b", "p1.ron", "--json"]).events();
    let trace = &report["results"][0]["trace"];
    assert_eq!((trace.get("truncated"), trace.get("left_out")), (None, None));
    assert!(told.len() > 120_000 && trace["events"].as_array().unwrap()[..] == told[1..told.len() - 1]);

    let sweep =
        within(70, &grown("steps", 4000), &format!("verify model.b {options} --sweep A.n=0,2000")).json();
    let events =
        [0, 1].map(|it| sweep["sweep"][it]["results"][0]["trace"]["events"].as_array().unwrap().len());
    assert_eq!(events[0] - events[1], 6 * 2000);

    let folder = grown("steps", 4000);
    folder.write("old.b", folder.read("model.b").replace("done = true", "done = false"));
    let refines =
        folder.brahms(&["refines", "model.b", "old.b", "--observe", "fact (A.done = true)", "--json"]);
    assert!(refines.exits(1).json()["trace"]["events"].as_array().unwrap().len() > 6 * 4000);
}

/// At these sizes, a square law would take gigabytes or many minutes.
#[test]
fn a_large_model_needs_little_memory() {
    if !has_tools() {
        return;
    }
    for (axis, size, command) in [
        ("jobs", 40_000, "run model.b --quiet"),
        ("foreach", 20_000, "run model.b --quiet"),
        ("frames", 10_000, "run model.b --quiet"),
        ("collect", 4000, "run model.b --quiet --html page.html"),
        ("agents", 4000, &format!("verify model.b {DONE}")),
        ("ring", 4000, &format!("verify model.b {DONE}")),
        ("frames", 4000, &format!("verify model.b {DONE}")),
        ("jobs", 2000, &format!("verify model.b {DONE}")),
        ("chain", 500, "export model.b --to promela"),
    ] {
        within(80, &grown(axis, size), command).exits(0);
    }
}
