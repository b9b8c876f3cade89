//! Activities in Java: those of `tests/java`, and the manual's.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{BINARY, Finished, Folder, brahms, has_peer, repository};

const MODEL: &str = "depot/depot.b";

/// The folder of the compiled activities.
static CLASSES: LazyLock<String> = LazyLock::new(|| {
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("java");
    std::fs::remove_dir_all(&build).ok();
    let [api, classes] = ["api", "classes"].map(|name| build.join(name).to_str().unwrap().to_owned());
    brahms(&["java-api", &api]).exits(0);
    let mut javac = Command::new("javac");
    javac.args(["-sourcepath", &api, "-d", &classes, "tests/java/Activities.java"]).current_dir(repository());
    assert!(javac.status().unwrap().success());
    classes
});

fn has_jdk() -> bool {
    has_peer("javac", &["-version"])
}

/// A folder whose model calls this class once.
fn calling(class: &str) -> Folder {
    let folder = Folder::new();
    folder.write(MODEL, include_str!("../java/depot.b").replace("CLASS", class));
    folder
}

fn hosted(folder: &Folder, command: &str, options: &[&str]) -> Finished {
    folder.brahms(&[&[command, MODEL, "--java", &CLASSES], options].concat())
}

/// The last value that a run gave this slot, in the facts or in someone's beliefs.
#[track_caller]
fn last(events: &[Value], store: &str, slot: &str) -> Value {
    let event = events.iter().rfind(|event| event["event"] == store && event["slot"] == slot);
    event.unwrap_or_else(|| panic!("no {store} {slot} in {events:#?}"))["value"].clone()
}

/// A run that must stop with an error at the activity.
fn failing(class: &str, options: &[&str]) -> Finished {
    hosted(&calling(class), "run", options).exits(1).says("depot.b:40:")
}

#[test]
fn the_api_reads_and_writes_what_the_model_holds() {
    if !has_jdk() {
        return;
    }
    let run = hosted(&calling("Tour"), "run", &["--json"]).exits(0);
    let printed = [
        "names: [work, depot.Cart, 5]",
        "same: true",
        "types: [true, false]",
        "contents: [true, true]",
        "map: {2=depot.Case, 10=dock}",
        "whole map: {2=depot.Case, 3=null, 10=dock}",
        "relation: [depot.Crate]",
        "any: [true, false]",
        "absent: UnknownValueException: `Cart.got` has no value",
        "mistyped: InvalidTypeException: `Cart.load` is depot.Crate, which is not an int",
        "unbound: VariableNotBoundException: `out` was passed a variable that has no value",
        "no parameter: ExternalException: `work` has no parameter `m`; it has [n, out]",
        "own writes: [true, 1.7976931348623157E308, [depot.Case], 42]",
    ];
    assert!(run.stderr.contains(&printed.join("\n")), "{}", run.stderr);
    let events = run.events();
    for (store, slot, value) in [
        ("belief", "Cart.got", json!(42)),
        ("belief", "Crate.weight", json!(0.1 + 0.2)),
        ("belief", "Cart.stops(11)", json!(1_i64 << 40)),
        ("belief", "Cart tows Crate", Value::Null),
        ("belief", "Cart tows Case", json!(true)),
        ("belief", "Cart.load", Value::Null),
        ("fact", "Crate.weight", json!(f64::MAX)),
        ("fact", "Crate.label", json!("\"café\"\\\n🚀")),
    ] {
        assert_eq!(last(&events, store, slot), value, "{slot}");
    }
}

#[test]
fn each_run_of_a_sample_has_fresh_statics() {
    if !has_jdk() {
        return;
    }
    let first = "eventually Cart believes (Cart.got = 1)";
    let options = ["--runs", "20", "--threads", "1", "--json", "-p", first];
    assert_eq!(hosted(&calling("Count"), "sample", &options).exits(0).json()["results"][0]["value"], 1.0);
}

#[test]
fn the_seed_decides_the_generator_and_a_trace_needs_no_host() {
    if !has_jdk() {
        return;
    }
    let folder = calling("Roll");
    let got = |run: Finished| last(&run.exits(0).events(), "belief", "Cart.got");
    let roll = |seed| got(hosted(&folder, "run", &["--json", "--seed", seed, "--trace", "trace.ron"]));
    let [one, two, again] = ["1", "2", "1"].map(roll);
    assert!(one == again && one != two, "{one} {two} {again}");
    assert_eq!(got(folder.brahms(&["replay", MODEL, "trace.ron", "--json"])), one);
}

#[test]
fn verify_takes_the_chances_and_choices_of_a_pure_activity_only() {
    if !has_jdk() {
        return;
    }
    let [least, most] =
        ["min", "max"].map(|end| format!("{end} probability (eventually Cart believes (Cart.got = 1))"));
    let verify = |class| hosted(&calling(class), "verify", &["--json", "-p", &least, "-p", &most]);
    let report = verify("Gamble").exits(0).json();
    assert_eq!([&report["results"][0]["value"], &report["results"][1]["value"]], [0.25, 0.5]);
    verify("HeirOfGamble").exits(2).says("HeirOfGamble").says("pure");
    verify("PureRoll").exits(2).says("`PureRoll` uses `random`");
}

#[test]
fn what_an_activity_prints_is_not_protocol() {
    if !has_jdk() {
        return;
    }
    let run = hosted(&calling("Print"), "run", &["--json"]).exits(0);
    assert_eq!(last(&run.events(), "belief", "Cart.got"), 1);
    assert!(
        [r#"{"type":"done"}"#, r#""message":"no""#, "no newline"]
            .iter()
            .all(|text| run.stderr.contains(text))
    );
}

#[test]
fn an_exception_is_told_with_its_cause_and_the_users_frames() {
    if !has_jdk() {
        return;
    }
    let run = failing("Raise", &[]).says("java.lang.IllegalStateException: flat battery");
    let run =
        run.says("at Raise.doActivity(Activities.java:").says("caused by java.lang.NumberFormatException");
    assert!(!(run.stdout + &run.stderr).contains("brahms.host"));
}

#[test]
fn an_exit_and_a_wrong_type_are_errors() {
    if !has_jdk() {
        return;
    }
    failing("Exit", &[]).says("7");
    failing("WrongType", &[]).says("`out`").says("seven");
}

#[test]
fn what_we_lack_stops_the_run_even_if_it_is_caught() {
    if !has_jdk() {
        return;
    }
    failing("Lacking", &[]).says("IClock.getActualTime is not supported");
    failing("NotFinite", &[]).says("NaN is not a finite number");
}

#[test]
fn a_host_that_hangs_is_ended() {
    if !has_jdk() {
        return;
    }
    let run = failing("Hang", &["--host-timeout", "10s"]).says("--host-timeout");
    let pid = run.stderr.lines().find_map(|line| line.strip_prefix("pid ")).unwrap();
    assert!(!Command::new("sh").args(["-c", &format!("kill -0 {pid}")]).output().unwrap().status.success());
}

#[test]
fn a_class_or_a_classpath_that_will_not_do_is_refused_by_name() {
    if !has_jdk() {
        return;
    }
    hosted(&calling("Tally"), "run", &[]).exits(2).says("`Tally` does not extend");
    hosted(&calling("Count"), "run", &["--java", "missing.jar"]).exits(2).says("missing.jar");
}

#[test]
fn the_example_of_the_manual_runs() {
    if !has_jdk() {
        return;
    }
    let page = include_str!("../../docs/java.md");
    let block = |kind: &str| page.split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::new();
    folder.write("cart.b", block("brahms"));
    folder.write("Battery.java", block("java"));
    let script = format!("brahms() {{ \"$0\" \"$@\"; }}\n{}", block("shell"));
    let output =
        Command::new("sh").args(["-ec", &script, BINARY]).current_dir(folder.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    assert!(text.lines().any(|line| line.contains("p1") && line.contains("0.1")), "{text}");
}
