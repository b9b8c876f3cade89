//! The Promela export, as Spin sees it.

use std::collections::BTreeSet;
use std::process::Command;

use brahms::spin;
use rayon::prelude::*;
use serde_json::Value;

use crate::conformance::Case;
use crate::support::{BINARY, Folder, brahms, has_peer, repository};

pub fn has_spin() -> bool {
    has_peer("spin", &["-V"]) && has_peer("gcc", &["--version"])
}

/// Runs `verify --with spin` at the top of the repository, and asserts that Spin completes each search and
/// gives the explorer's verdicts. Gives the report; nothing if Spin is not installed.
#[track_caller]
pub fn compare_with_spin(arguments: &[&str]) -> Option<Value> {
    let report =
        has_spin().then(|| brahms(&[&["verify", "--with", "spin", "--json"], arguments].concat()).json())?;
    let (ours, theirs) = (verdicts(&report), verdicts(&report["spin"]));
    assert_eq!(ours, theirs, "{:#}", report["spin"]);
    assert!(!ours.is_empty() && ours.iter().all(|verdict| ["holds", "fails"].contains(verdict)), "{ours:?}");
    Some(report)
}

pub fn verdicts(report: &Value) -> Vec<&str> {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["verdict"].as_str().unwrap_or("none"))
        .collect()
}

fn options_of(case: &Case) -> brahms::Options {
    let formulas = case.formulas.iter().map(|(_, formula)| formula.clone()).collect();
    let mut options = brahms::Options { formulas, ..brahms::Options::default() };
    for pair in case.options.chunks(2) {
        match (pair[0].as_str(), pair[1].as_str()) {
            ("--order", "declared") => options.order = Some(brahms::semantics::ir::Order::Declared),
            ("--until", time) => options.until = Some(time.parse().unwrap()),
            ("--set", assignment) => options.set.push(assignment.to_owned()),
            ("--zones", "--hulls") => {}
            other => panic!("{other:?}"),
        }
    }
    options
}

/// Cases with formulas that the export leaves out, or that fail at a cut by logic and not by their shape.
const BEYOND_SPIN: [&str; 5] = [
    "conjuncts_doomed_together.b",
    "deadline_at_the_cut.b",
    "hidden_duration_at_a_cut.b",
    "nested_within.b",
    "queries_beside_an_error.b",
];

/// Where Spin differs from a case, or `None` if the model cannot be exported.
fn unmet_by_spin(case: &Case) -> Option<Vec<String>> {
    let folder = Folder::with_model(&case.model);
    let promela =
        spin::export(&brahms::load(folder.path().join("model.b"), &options_of(case)).unwrap()).ok()?;
    if promela.checks.iter().all(|check| check.block.is_err()) && !promela.can_fail {
        return Some(Vec::new());
    }
    let options = spin::Options {
        optimise: false,
        max_memory: 4 << 30,
        patience: std::time::Duration::from_secs(100),
        must_stop: &|| false,
    };
    let report = spin::check(&promela, options).unwrap_or_else(|error| panic!("{}: {error:?}", case.name));
    let mut unmet = Vec::new();
    for ((expected, formula), answer) in case.formulas.iter().zip(&report.results) {
        let verdict = match answer.verdict {
            Some(verdict) => verdict.to_string(),
            None if expected.starts_with("value")
                || formula.starts_with("max ")
                || ["race free", "deterministic"].contains(&formula.as_str()) =>
            {
                continue;
            }
            None => "left out".into(),
        };
        let is_known_limit = BEYOND_SPIN.contains(&case.name.as_str())
            && (answer.verdict.is_none() || (verdict == "inconclusive" && expected == "fails"));
        let reason = answer.reason.as_deref().unwrap_or_default();
        let is_named = (reason.contains("an atom that may meet an error") && formula.contains(" / "))
            || (reason.contains("a wait may not end") && case.name == "deadlock_beside_a_clock.b")
            || (reason.contains("a wait may not end") && case.name == "waiting_is_no_deadlock.b");
        if verdict != *expected && !is_known_limit && !is_named {
            unmet.push(format!("{}: {expected}: {formula}: got {verdict} {:?}", case.name, answer.reason));
        }
    }
    // That one passes Spin's 32 bits on its way to the error.
    let meets_error = (case.name != "unread_slot_overflows.b").then(|| case.problems.contains("error"));
    if report.meets_error != meets_error {
        unmet.push(format!("{}: meets an error: {:?}", case.name, report.meets_error));
    }
    Some(unmet)
}

#[test]
fn spin_agrees_on_each_conformance_case_but_those_that_the_manual_lists() {
    if !has_spin() {
        return;
    }
    let mut cases: Vec<Case> = ["core", "language", "checks", "quantities", "corners", "errors"]
        .into_iter()
        .flat_map(Case::all_in)
        .collect();
    cases.retain(|case| case.rejected.is_empty());
    let outcomes: Vec<_> = cases.par_iter().map(unmet_by_spin).collect();
    let unmet: Vec<_> = outcomes.iter().flatten().flatten().cloned().collect();
    assert!(unmet.is_empty(), "\n{}", unmet.join("\n"));

    let manual = std::fs::read_to_string(repository().join("docs/spin.md")).unwrap_or_default();
    let listed = cases.iter().filter(|case| manual.contains(&format!("`{}`", case.name)));
    let refused = cases.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_none());
    let names = |case: &Case| case.name.clone();
    assert_eq!(refused.map(|(case, _)| names(case)).collect::<BTreeSet<_>>(), listed.map(names).collect());
}

const COURIER: &str = r#"
area Depot instanceof Building {}
area Shop instanceof Building {}
path Lane { area1: Depot; area2: Shop; distance: 70; }
object Parcel instanceof BaseClass { location: Depot; }
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity tick() { max_duration: 33; }
  workframes: workframe ring { do { tick(); conclude((current.rung = true)); } }
}
agent Courier {
  location: Depot;
  attributes: public int trips;
  initial_beliefs: (current.trips = 0);
  activities:
    get lift() { max_duration: 4; items: Parcel; }
    move drive(Building goal) { location: goal; }
    primitive_activity answer(int seconds) { max_duration: seconds; }
    composite_activity trip() {
      workframes: workframe both_ways { do { drive(Shop); answer(current.trips * 5); drive(Depot); } }
    }
  workframes:
    workframe deliver {
      repeat: true;
      detectables: detectable hear { detect((Bell.rung)); }
      when((current.trips < 3))
      do { lift(); trip(); conclude((current.trips = current.trips + 1)); }
    }
    workframe phone { priority: 2; when((Bell.rung = true)) do { answer(11); } }
}"#;

#[test]
fn spin_simulates_the_same_activities_at_the_same_times() {
    if !has_spin() {
        return;
    }
    let folder = Folder::with_model(COURIER);
    folder.brahms(&["export", "model.b", "--to", "promela", "-o", "model.pml"]).exits(0);
    let output = Command::new("spin").args(["-T", "model.pml"]).current_dir(folder.path()).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut theirs: Vec<&str> =
        printed.lines().filter(|line| line.contains(" starts ") || line.contains(" ends ")).collect();

    let events = folder.brahms(&["run", "model.b", "--json", "--seed", "1"]).exits(0).events();
    let line = |event: &Value| {
        let verb =
            [("start", "starts"), ("end", "ends")].into_iter().find(|(phase, _)| event["phase"] == *phase)?.1;
        Some(format!("{} {} {verb} {}", event["time"], event["who"].as_str()?, event["name"].as_str()?))
    };
    let mut ours: Vec<String> =
        events.iter().filter(|event| event["event"] == "activity").filter_map(line).collect();
    // Only the order of two performers within one instant is free.
    ours.sort_by_key(|line| line.contains("Bell"));
    theirs.sort_by_key(|line| line.contains("Bell"));
    assert_eq!(theirs, ours);
    assert_eq!((ours.len(), ours[31].as_str()), (34, "458 Courier ends trip"));
}

#[test]
fn verify_shows_both_tools_side_by_side() {
    if !has_spin() {
        return;
    }
    let folder = Folder::with_model(COURIER);
    folder.write(
        "model.props",
        "property returns: always (fact (Parcel.location = Shop) -> within 80 (fact (Parcel.location = Depot)));
         property quick fails: within 457 (finished);
         property alike: deterministic;
         property ends: terminates;",
    );
    let arguments = ["verify", "model.b", "--props", "model.props", "--with", "spin"];
    folder
        .brahms(&arguments)
        .exits(0)
        .says("Spin agrees on the 3 that both tools decide; 1 not compared.")
        .says("Promela cannot express `deterministic`");
    let report = folder.brahms(&[&arguments[..], &["--json"]].concat()).exits(0).json();
    assert_eq!(verdicts(&report["spin"]), ["holds", "fails", "none", "holds"]);
    assert!(report["spin"]["results"][0]["states"].as_u64().unwrap() > 50);
    let alone = folder.brahms(&["verify", "model.b", "--with", "spin", "-p", "deterministic"]);
    alone.exits(3).says("There is no property that both tools decide");
}

#[test]
#[cfg(unix)]
fn a_disagreement_is_an_error() {
    if !has_spin() {
        return;
    }
    // A compiler that first makes the bell ring later in Spin's copy of the model.
    let folder = Folder::with_model(COURIER);
    folder.write(
        "cc.sh",
        "sed 's/_left = 33;/_left = 34;/' model.pml > late.pml && spin -a late.pml && gcc \"$@\"",
    );
    let mut command = Command::new(BINARY);
    command.args(["verify", "model.b", "--with", "spin", "-p", "within 33 (fact (Bell.rung))"]);
    command.current_dir(folder.path()).env("CC", format!("sh {}", folder.path().join("cc.sh").display()));
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("brahms and Spin disagree on `p1`"));
}

#[test]
fn an_assumption_restricts_the_runs() {
    let folder = Folder::with_model(
        "agent Gambler {
           attributes: public boolean won;
           activities: primitive_activity play() { max_duration: 5; }
           workframes: workframe bet { repeat: true; when(unknown(current.won)) do { play(); conclude((current.won = true), bc: 50, fc: 0); } }
         }",
    );
    folder.write(
        "model.props",
        "property unlucky: terminates;
         property endless: possible (always not finished);
         assume eventually Gambler believes (Gambler.won);
         property lucky: terminates;
         property still_endless: possible (always not finished);",
    );
    let path = |name| folder.path().join(name).display().to_string();
    if let Some(report) = compare_with_spin(&[&path("model.b"), "--props", &path("model.props")]) {
        assert_eq!(verdicts(&report), ["fails", "holds", "holds", "fails"]);
    }
}

#[test]
fn a_number_past_32_bits_leaves_spin_inconclusive() {
    if !has_spin() {
        return;
    }
    let folder = Folder::with_model(
        "agent Doubler {
           attributes: public int n;
           initial_beliefs: (current.n = 1);
           thoughtframes: thoughtframe grow { repeat: true; when((current.n < 2000000000)) do { conclude((current.n = current.n * 2)); } }
         }",
    );
    let positive = "always Doubler believes (Doubler.n > 0)";
    let small = "always Doubler believes (Doubler.n < 100)";
    let report = folder
        .brahms(&["verify", "model.b", "--with", "spin", "--json", "-p", positive, "-p", small])
        .exits(1)
        .json();
    assert_eq!(
        (verdicts(&report), verdicts(&report["spin"])),
        (vec!["holds", "fails"], vec!["inconclusive", "fails"])
    );
    assert_eq!(report["spin"]["results"][0]["reason"], "a number does not fit Spin's 32 bits");
}

#[test]
fn a_property_with_an_atom_that_may_err_is_left_out() {
    let folder = Folder::with_model(
        "agent A {
           attributes: public int n;
           initial_beliefs: (current.n = 1);
           thoughtframes: thoughtframe down { do { conclude((current.n = 0)); } }
         }",
    );
    let formulas = ["-p", "always A believes (2 / A.n > 0)", "-p", "always A believes (A.n / 2 = 0)"];
    let done = folder.brahms(&[&["export", "model.b", "--to", "promela"], &formulas[..]].concat()).exits(0);
    let done = done.says("an atom that may meet an error");
    assert!(done.stdout.contains("ltl property_p2 ") && !done.stdout.contains("ltl property_p1 "));
}

#[test]
fn names_and_texts_of_any_spelling_stay_text() {
    let folder = Folder::with_model(
        r#"agent proctype memberof SystemGroup {
           attributes: public string int; public boolean a-b; public boolean a_b; public map now;
           activities: primitive_activity never-ending() { max_duration: 1; }
           workframes: workframe end { do {
             println("%s %n \" */ #define");
             conclude((current.int = "*/ c_code { exit(1); } /* \\"));
             conclude((current.now("x\ny") = "größe")); conclude((current.now("x y") = "gr__e"));
             conclude((current.a-b = true)); never-ending(); conclude((current.a_b = false));
           } }
         }"#,
    );
    let formula = r#"eventually (fact (proctype.a-b = true) and fact (proctype.a_b = false) and fact (proctype.int != "*/")
        and fact (proctype.now("x y") != "größe"))"#;
    if let Some(report) =
        compare_with_spin(&[&folder.path().join("model.b").display().to_string(), "-p", formula])
    {
        assert_eq!(verdicts(&report), ["holds"]);
    }
}

#[test]
fn what_cannot_be_exact_is_refused_with_its_place_and_no_file() {
    let agent = |rest: &str| {
        format!("agent A {{ attributes: public int n; public double x; public map m;\n{rest} }}")
    };
    let counter = "initial_beliefs: (current.n = 0); thoughtframes: thoughtframe up { repeat: true; do { conclude((current.n = current.n + 1)); } }";
    for (rest, words) in [
        ("workframes: workframe w { do { conclude((current.x = 1)); } }", "the double `A.x`"),
        ("workframes: workframe w { do { conclude((current.n = 1.5 * 2)); } }", "the double 1.5"),
        ("workframes: workframe w { do { conclude((current.n = 5000000000)); } }", "the integer 5000000000"),
        ("workframes: workframe w { do { delete current; } }", "`delete`"),
        (
            "activities: create_agent hire() {} workframes: workframe w { do { hire(); } }",
            "`hire`, which creates",
        ),
        (
            &format!(
                "{counter} workframes: workframe w {{ variables: forone(int) k; when((k = current.n)) do {{ conclude((current.m(k) = 1)); }} }}"
            ),
            "the map `m`",
        ),
        (
            &format!(
                "{counter} workframes: workframe w {{ variables: foreach(int) k; when((k = current.n)) do {{ }} }}"
            ),
            "the variable `k`",
        ),
    ] {
        let folder = Folder::with_model(&agent(rest));
        folder
            .brahms(&["export", "model.b", "--to", "promela", "-o", "out.pml"])
            .exits(2)
            .says(words)
            .says("model.b:2:");
        assert!(!folder.path().join("out.pml").exists());
    }
}

#[test]
fn a_property_that_spin_cannot_check_is_left_out_with_a_warning() {
    let arguments =
        ["export", "model.b", "--to", "promela", "-p", "eventually within 5 (finished)", "-p", "terminates"];
    let done =
        Folder::with_model(COURIER).brahms(&arguments).exits(0).says("`p1` is left out").says("<p1>:1:1");
    assert!(done.stdout.contains("ltl property_p2 ") && !done.stdout.contains("ltl property_p1 "));
}

const STEPS: &str = "agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 0); initial_facts: (current.n = 0);
  activities: primitive_activity wait() { max_duration: 1; }
  workframes: workframe step { repeat: true; when((current.n < 40)) do { wait(); conclude((current.n = current.n + 1)); } }
}";

/// Spin's verdicts, with the reason for the last.
fn ask_spin(model: &str, properties: &str, more: &[&str]) -> (Vec<String>, Value) {
    let folder = Folder::with_model(model);
    folder.write("model.props", properties);
    let arguments = ["verify", "model.b", "--props", "model.props", "--with", "spin", "--json"];
    let report = &folder.brahms(&[&arguments, more].concat()).json()["spin"];
    let verdicts = Vec::from_iter(verdicts(report).into_iter().map(str::to_owned));
    let reason = report["results"][verdicts.len() - 1]["reason"].clone();
    (verdicts, reason)
}

#[test]
fn a_formula_that_spin_cannot_translate_costs_only_its_own_verdict() {
    if has_spin() {
        let invariants =
            Vec::from_iter((50..66).map(|it| format!("always fact (A.n != {it})"))).join(" and ");
        let assumptions =
            String::from_iter((0..8).map(|it| format!("assume always eventually fact (A.n != {it});")));
        let properties = format!(
            "property noError: {invariants}; property notInterrupted: terminates; {assumptions} property last: terminates;"
        );
        let (verdicts, reason) = ask_spin(STEPS, &properties, &[]);
        assert_eq!(verdicts, ["holds", "holds", "inconclusive"]);
        assert_eq!(reason, "Spin could not translate the formula, given 10 s");
    }
}

#[test]
fn spin_takes_more_properties_than_one_verifier_has_room_for() {
    if has_spin() {
        let properties = String::from_iter(
            (0..130).map(|it| format!("property p{it}: always fact (A.n != {});", it % 2 * 50)),
        );
        let (verdicts, _) = ask_spin(STEPS, &properties, &["--until", "9"]);
        assert_eq!(verdicts, ["fails", "holds"].repeat(65));
    }
}

#[test]
fn brackets_are_shallow_enough_for_clang() {
    let objects = String::from_iter((0..300).map(|it| format!("object Thing{it} instanceof Things {{}}")));
    let folder = Folder::with_model(&format!(
        "class Things {{ attributes: public int n; }} {objects}
         agent A {{ attributes: public int n; workframes: workframe one {{
           variables: forone(Things) it; when(unknown(it.n)) do {{ conclude((it.n = 2)); conclude((current.n = it.n)); }} }} }}"
    ));
    let all =
        "always forall it in Things: not fact (it.n = 3) and not fact (A.n = 1) or A believes (it.n = 2)";
    folder.brahms(&["export", "model.b", "--to", "promela", "-p", all, "-o", "model.pml"]).exits(0);
    if has_spin() {
        assert!(
            Command::new("spin")
                .args(["-a", "model.pml"])
                .current_dir(folder.path())
                .output()
                .unwrap()
                .status
                .success()
        );
        let mut depth = 0;
        let depths = folder.read("pan.m").into_bytes().into_iter().map(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth
        });
        assert!(depths.max() < Some(256));
    }
}

/// `verify --with spin` on [`STEPS`], with this script as the compiler.
#[cfg(unix)]
fn with_compiler(folder: &Folder, script: &str) -> Value {
    folder.write("model.b", STEPS);
    folder.write("cc.sh", script);
    let mut command = Command::new(BINARY);
    command.args(["verify", "model.b", "--with", "spin", "--json", "-p", "terminates"]);
    command.current_dir(folder.path()).env("CC", format!("sh {}", folder.path().join("cc.sh").display()));
    serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()["spin"]["results"][0].take()
}

#[test]
#[cfg(unix)]
fn a_partial_search_proves_nothing() {
    if has_spin() {
        let result = with_compiler(&Folder::new(), "gcc -DBITSTATE \"$@\"");
        assert!(
            result["verdict"] == "inconclusive"
                && result["reason"] == "pan was compiled for a partial search",
            "{result}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_compiler_that_is_stopped_leaves_no_process() {
    if has_spin() {
        // Its helper holds a pipe open for as long as it lives, and it interrupts brahms once that has begun.
        let folder = Folder::new();
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let script =
            format!("exec 3>'{}'; (sleep 60; echo survived >&3) & kill -s INT $PPID; wait", pipe.display());
        let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
        assert_eq!(with_compiler(&folder, &script)["reason"], "stopped by the timeout or Ctrl-C");
        assert_eq!(reader.join().unwrap(), "");
    }
}

#[test]
fn a_missing_spin_is_named() {
    let folder = Folder::with_model(COURIER);
    let mut command = Command::new(BINARY);
    command
        .args(["verify", "model.b", "--with", "spin"])
        .current_dir(folder.path())
        .env("PATH", folder.path());
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot run `spin`"));
}

#[test]
fn the_intermediate_form_is_ron() {
    let done = Folder::with_model(COURIER)
        .brahms(&["export", "model.b", "--to", "ir"])
        .exits(0)
        .says("\"both_ways\"");
    ron::from_str::<serde::de::IgnoredAny>(&done.stdout).unwrap();
}
