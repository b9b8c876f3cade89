//! Traces, explanations and samples of runs with hosts.

use std::process::Command;

use super::{CART, changes, lines, python, shell, with_python, with_shell};
use crate::support::{BINARY, Folder};

const VARIED: &str = "state.append(1)
used = call.fact('Ramp.slope') + call.chance(0.5) + call.choose([0, 2]) + call.random.randrange(3) + len(state)
call.bind('after', call.args['before'] - used)";

#[test]
fn a_replay_needs_no_host_and_tells_what_the_run_told() {
    let Some(folder) = with_python(CART, false, VARIED) else { return };
    for seed in ["1", "2", "3"] {
        let run = python(&folder, "run", &["--rules", "--seed", seed, "--trace", "t.ron"]).exits(0);
        assert_eq!(python(&folder, "run", &["--rules", "--seed", seed]), run);
        assert_eq!(folder.brahms(&["replay", "model.b", "t.ron", "--rules"]), run);
    }
    let trace = folder.read("t.ron");
    assert_eq!(brahms::sim::Trace::from_text(&trace).unwrap().to_text(), trace);
    folder.write("t.ron", trace.replacen("Host(\"drain\", Done),", "", 1));
    folder.brahms(&["replay", "model.b", "t.ron"]).exits(2).says("needs the host of `drain`");
}

#[test]
fn a_run_is_the_same_though_a_property_names_a_text_that_a_host_makes() {
    let model = r#"agent A { attributes: public map m;
        activities: java fill() { max_duration: 5; class: "test.Code"; } primitive_activity look() { max_duration: 3; }
        workframes: workframe first { priority: 2; do { fill(); } }
          workframe second { detectables: detectable any { detect((current.m = ?), dc: 50); } do { look(); } } }"#;
    let body = "for key in ('aa', 'bb', 'cc'): call.set_fact('A.m(\"%s\")' % key, 1)";
    let Some(folder) = with_python(model, true, body) else { return };
    for key in ["aa", "bb", "cc"] {
        let never = format!("always not A believes (A.m(\"{key}\") = 1)");
        python(&folder, "verify", &["-p", &never, "--traces", key]).exits(1);
        let replayed = folder.brahms(&["replay", "model.b", &format!("{key}/p1.ron")]);
        assert_ne!(replayed.code, 2, "{}", replayed.stderr);
    }
}

#[test]
fn a_stored_trace_of_format_2_opens_whole() {
    let folder = Folder::with_model(CART);
    folder.write("t.ron", include_str!("../../traces/format-2.ron"));
    let replayed = folder.brahms(&["replay", "model.b", "t.ron", "--json"]).exits(1).says("flat tyre");
    let wanted =
        ["10 Cart fact Ramp.slope 3", "10 Cart belief Cart.trips 1", "10 Cart belief Cart.charge null"];
    assert_eq!(changes(&replayed)[..3], wanted);
    assert_eq!(changes(&replayed)[3], "10 Cart fact Cart.charge 12");
}

#[test]
fn a_run_with_no_host_keeps_format_1_even_once_its_scenario_has_one() {
    let folder = with_shell(CART, "");
    let run = folder
        .brahms(&["run", "model.b", "--json", "--trace", "t.ron"])
        .exits(1)
        .says("needs the Java class");
    assert!(folder.read("t.ron").contains("format: 1,") && !folder.read("t.ron").contains("served"));
    folder.write("scenario.ron", r#"(format: 1, model: "model.b", host: ["sh", "host.sh"])"#);
    assert_eq!(
        folder.brahms(&["replay", ".", "t.ron", "--json"]).exits(1).stdout.replace("./", ""),
        run.stdout
    );
}

#[test]
fn provenance_names_the_activity_and_what_it_read() {
    let body =
        "call.bind('after', call.args['before'] - call.fact('Ramp.slope'))\ncall.believe('Ramp.slope', 9)";
    let Some(folder) = with_python(CART, false, body) else { return };
    let explain = |belief| python(&folder, "explain", &["--at", "15", "--belief", belief]).exits(0);
    let charge =
        explain("Cart: Cart.charge").says("concluded by Cart in drive, from what the activity drain gave");
    charge.says("from: the fact Ramp.slope = 2").says("from: Cart believes Cart.charge = 20");
    explain("Cart: Ramp.slope")
        .says("an effect of Cart's activity drain")
        .says("from: the fact Ramp.slope = 2");
}

#[test]
fn the_account_of_a_run_calls_no_impure_code_again() {
    let body = "print('called')\ncall.bind('after', 5 + call.chance(0.5))";
    let Some(folder) = with_python(CART, false, body) else { return };
    let run = python(&folder, "run", &["-p", "always not Cart believes (Cart.charge < 10)"]).exits(1);
    assert_eq!(run.says("from drain").says("were not tried another way").stderr, "called\n".repeat(3));
}

#[test]
fn each_run_of_a_sample_has_a_fresh_host_on_any_number_of_threads() {
    let Some(folder) =
        with_python(CART, false, &format!("{VARIED}\nassert len(state) == call.belief('Cart.trips') + 1"))
    else {
        return;
    };
    let sample = |threads| {
        let query = "max probability (eventually Cart believes (Cart.charge < 1))";
        python(
            &folder,
            "sample",
            &["--runs", "40", "--seed", "1", "--csv", "-", "-p", query, "--threads", threads],
        )
        .exits(0)
    };
    let one = sample("1");
    assert!(one.stdout.contains("true") && one.stdout.contains("false"), "{}", one.stdout);
    assert_eq!(sample("3"), one);
}

#[test]
fn a_host_that_cannot_reset_is_started_for_each_run() {
    let folder = with_shell(CART, "");
    shell(&folder, "sample", &["--runs", "4", "--threads", "1", "--sweep", "Ramp.slope=1,2"]).exits(0);
    assert_eq!((lines(&folder, "hellos").len(), lines(&folder, "calls").len()), (8, 24));
}

#[test]
fn threads_share_a_host_that_is_already_running() {
    let folder = with_shell(CART, "");
    let host = folder.read("host.sh").replace("true}}}", r#"true}},"resets":true}"#);
    folder.write("host.sh", host.replace(">>calls", ">>calls; case $call in *reset*) continue; esac"));
    let script = r#"mkfifo to from; sh host.sh 3<to 4>from &
        "$0" sample model.b --runs 6 --threads 3 --host-pipes 6,5 5>to 6<from; code=$?; wait; exit $code"#;
    let output = Command::new("sh").args(["-c", script, BINARY]).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let kinds = lines(&folder, "calls").into_iter().map(|it| it["type"].as_str().unwrap().to_owned());
    assert_eq!(Vec::from_iter(kinds).join(" "), ["call call call"; 6].join(" reset "));
}

#[test]
fn a_state_that_comes_back_is_no_divergence_while_a_host_counts() {
    let model = r#"agent Ann { attributes: public boolean over; activities: java poll() { class: "test.Code"; }
        workframes: workframe spin { repeat: true; when (unknown(current.over)) do { poll(); } } }"#;
    let body = "state.append(1)\nif len(state) == 1000: call.believe('current.over', True)";
    let Some(folder) = with_python(model, false, body) else { return };
    python(&folder, "run", &["--quiet"]).exits(0).says("1,000 activities");
}
