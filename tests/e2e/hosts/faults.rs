//! Hosts that misbehave, and code that must not start.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::{CART, python, shell, with_python, with_shell};
use crate::support::{BINARY, Folder};

/// Notes the host, and a child of it that ignores polite signals and holds the pipes open.
const SPAWN: &str =
    "(trap '' HUP INT TERM; exec sleep 900) >/dev/null 2>&1 & echo $! $$ >>new; cp new noted; mv noted pids";

fn signal(name: &str, pid: &str) -> bool {
    let script = format!("kill -{name} {pid}");
    Command::new("sh").args(["-c", &script]).stderr(Stdio::null()).status().unwrap().success()
}

#[track_caller]
fn eventually(mut is_so: impl FnMut() -> bool) {
    assert!((0..3000).any(|_| is_so() || {
        std::thread::sleep(Duration::from_millis(20));
        false
    }));
}

#[track_caller]
fn assert_none_is_left(folder: &Folder) {
    let pids = folder.read("pids");
    assert!(pids.split_whitespace().count() >= 2);
    // Where nothing reaps an orphan, its entry stays.
    let is_dead =
        |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|it| it.contains(") Z"));
    eventually(|| pids.split_whitespace().all(|pid| !signal("0", pid) || is_dead(pid)));
}

fn start_and_hang(folder: &Folder, command: &str) -> Child {
    let mut brahms = Command::new(BINARY);
    brahms
        .args([command, "model.b", "--host", "sh host.sh", "--host-timeout", "10m"])
        .current_dir(folder.path());
    let child = brahms.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| folder.path().join("pids").exists());
    child
}

#[test]
fn a_host_that_fails_is_an_error_at_the_call_and_leaves_no_process() {
    for (script, wanted) in [
        (r#"say '{"type":"error","message":"flat tyre\nin line 3"}'; continue"#, "failed: flat tyre"),
        ("echo last words >&2; exit 7", "has exited (exit status: 7)"),
        ("exec sleep 900", "did not finish within 1s"),
        (
            r#"while :; do ask '{"type":"get","slot":"Ramp.slope"}'; sleep 0.1; done"#,
            "did not finish within 1s",
        ),
        ("say hello", "no message of the protocol here: \"hello\""),
        (r#"say '{"type":"dance"}'"#, "no message of the protocol"),
    ] {
        let limit = if wanted.contains("1s") { "1s" } else { "10m" };
        for (command, more) in [("run", &[][..]), ("sample", &["--runs", "1"]), ("verify", &[])] {
            let folder = with_shell(CART, &format!("{SPAWN}\n{script}"));
            shell(&folder, command, &[&["--host-timeout", limit], more].concat())
                .exits(1)
                .says("model.b:12:9")
                .says(wanted);
            assert_none_is_left(&folder);
        }
    }
}

#[test]
fn what_a_host_prints_goes_to_standard_error() {
    let folder = with_shell(CART, &format!(r#"{SPAWN}; echo '{{"type":"error"}}'; cat"#));
    let run = shell(&folder, "run", &["--json"]).exits(0);
    assert_eq!(run.stderr, "{\"type\":\"error\"}\n".repeat(3));
    assert!(run.events().iter().all(|it| it["event"].is_string()));
    assert_none_is_left(&folder);
}

#[test]
fn an_exception_is_shown_with_its_traceback() {
    let Some(folder) = with_python(CART, true, "print('about to')\n1 / 0") else { return };
    for command in ["run", "verify"] {
        let finished = python(&folder, command, &[]).exits(1).says("model.b:12:9").says("ZeroDivisionError");
        assert!(!finished.says("code.py\", line 6").says("about to").stdout.contains("\\n"));
    }
}

#[test]
fn no_host_outlives_a_command_that_is_killed() {
    let folder = with_shell(CART, &format!("{SPAWN}; trap '' HUP INT TERM; exec sleep 900"));
    let mut brahms = start_and_hang(&folder, "run");
    brahms.kill().unwrap();
    brahms.wait().unwrap();
    assert_none_is_left(&folder);
}

#[test]
fn ctrl_c_stops_the_wait_for_a_host_and_blames_no_model() {
    for (command, code) in [("run", 3), ("sample", 3), ("verify", 2)] {
        let folder = with_shell(CART, &format!("{SPAWN}; exec sleep 900"));
        let mut brahms = start_and_hang(&folder, command);
        assert!(signal("INT", &brahms.id().to_string()));
        assert_eq!(brahms.wait().unwrap().code(), Some(code), "{command}");
        assert_none_is_left(&folder);
    }
}

#[test]
fn a_host_that_cannot_start_is_bad_input() {
    let folder = with_shell(CART, "");
    let run = |options: &[&str]| folder.brahms(&[&["run", "model.b"], options].concat()).exits(2);
    run(&["--host", "./no-such-planner"]).says("`./no-such-planner` has exited");
    run(&["--host", r#"echo '{"type":"ready","protocol":2}' >&4"#]).says("it speaks protocol 2");
    run(&["--host", r#"echo '{"type":"error","message":"no licence"}' >&4"#]).says("no licence");
    run(&["--host", "sh host.sh", "--host", "sh ./host.sh"]).says("`test.Code` is served by both");
    run(&["--python", "missing.py"]).says("there is no Python file `missing.py`");
    run(&["--java", "missing.jar"]).says("there is no folder or jar `missing.jar`");
    run(&["--host-pipes", "53,54"]).says("descriptor 53");
}

#[test]
fn a_scenario_starts_no_code_unless_that_is_allowed() {
    let folder = with_shell(CART, "");
    folder.write("scenario.ron", r#"(model: "model.b", host: ["sh", "host.sh"])"#);
    folder.write("elsewhere/all.ron", r#"(model: "../model.b", python: ["a.py"], java: ["lib"])"#);
    for command in [
        &["run"][..],
        &["sample"],
        &["verify"],
        &["export", "--to", "dot"],
        &["explain", "--at", "5", "--belief", "Cart: Cart.charge"],
    ] {
        let refused = folder.brahms(&[command, &["."]].concat()).exits(2);
        refused
            .says(r#"would run the command ["sh", "host.sh"]"#)
            .says("--allow-code")
            .says("scenario.ron:1:");
    }
    folder.brahms(&["run", "elsewhere/all.ron", "--host", "sh host.sh"]).exits(2).says("a.py").says("lib");
    folder.brahms(&["check", ".", "--allow-code"]).exits(0);
    folder.brahms(&["export", ".", "--allow-code", "--to", "ir"]).exits(0);
    folder
        .brahms(&["export", ".", "--allow-code", "--to", "promela"])
        .exits(2)
        .says("cannot express `drain`");
    assert!(!folder.path().join("hellos").exists());

    // It runs in the scenario's folder, from wherever the command does.
    Folder::new().brahms(&["run", folder.path().to_str().unwrap(), "--allow-code"]).exits(0);
    folder.brahms(&["run", ".", "--host", "sh host.sh", "--trace", "t.ron"]).exits(0);
    folder.brahms(&["replay", ".", "t.ron"]).exits(0);
    folder.brahms(&["explain", ".", "--trace", "t.ron", "--belief", "Cart: Cart.trips"]).exits(0);
    assert_eq!(folder.read("hellos").lines().count(), 2);
}

#[test]
fn the_java_api_replaces_no_file() {
    let folder = Folder::new();
    let file = "api/gov/nasa/arc/brahms/vm/api/jac/AbstractExternalActivity.java";
    for _ in 0..2 {
        folder.brahms(&["java-api", "api"]).exits(0);
        assert!(folder.read(file).contains("class AbstractExternalActivity"));
    }
    folder.write(file, "mine");
    folder.brahms(&["java-api", "api"]).exits(2).says("never overwrites");
    assert_eq!(folder.read(file), "mine");
}
