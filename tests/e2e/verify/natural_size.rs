//! The cost of a search follows a model's logic, not its durations or its headcount.

use std::process::Command;

use serde_json::{Value, json};

use super::verify;
use crate::support::{BINARY, has_peer, repository};

/// `bench/team` checks the answers. This is how many states they took.
fn states_of(team: &[&str]) -> u64 {
    let mut command = Command::new("python3");
    let done =
        command.arg("-B").arg(repository().join("bench/team")).arg(BINARY).args(team).output().unwrap();
    assert!(done.status.success(), "{team:?}: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn each_team_has_its_answers_and_its_size_whatever_the_unit_of_time() {
    if !has_peer("python3", &["--version"]) || !has_peer("time", &["--version"]) {
        return;
    }
    for (family, size) in [("doorway", "3"), ("lift", "3"), ("ward", "2")] {
        let [minutes, longer] = ["60", "600"].map(|unit| states_of(&[family, size, unit]));
        assert!(minutes < 5_000 && 10 * longer <= 11 * minutes, "{family}: {minutes} and {longer}");
        states_of(&[family, size, "60", "--bug"]);
        states_of(&[family, size, "60", "--distinct"]);
    }
    assert!(states_of(&["doorway", "12", "60", "--bug"]) < 20_000, "it is hunted down");
}

/// Each does a chore, perhaps spills, and goes home.
fn porters(size: usize, chore: &str) -> String {
    let members: String = (1..=size).map(|it| format!("agent Porter{it} memberof Porters {{}}\n")).collect();
    format!(
        "area Yard instanceof Building {{}} area Home instanceof Building {{}}
        group Porters {{
          location: Yard;
          attributes: public boolean done; public boolean spilt;
          activities: primitive_activity chore() {{ {chore} }} move leave() {{ location: Home; max_duration: 5; }}
          workframes:
            workframe day {{
              do {{ chore(); conclude((current.spilt = true), bc: 0, fc: 10); conclude((current.done = true)); leave(); }}
            }}
        }}
        {members}"
    )
}

const MINUTES: &str = "random: true; min_duration: 60; max_duration: 600;";
const ALL_DONE: &str = "eventually (forall p in Porters: fact (p.done = true))";

fn states(report: &Value) -> u64 {
    report["states"].as_u64().unwrap()
}

#[test]
fn many_may_finish_together_move_into_one_area_and_change_a_forall() {
    let home = "eventually (count (p in Porters: fact (p.location = Home)) = 24)";
    let options = ["--json", "--max-states", "20000"];
    let report = verify(&porters(24, "max_duration: 60;"), &[ALL_DONE, home], &options).exits(0).json();
    assert_eq!(report["searches"][0]["alike"][0].as_array().unwrap().len(), 24);
}

/// No two are alike, as each has a frame of its own.
fn strangers(size: usize, chore: &str) -> String {
    (1..=size).fold(porters(size, chore), |model, it| {
        let own =
            format!("Porter{it} memberof Porters {{ thoughtframes: thoughtframe own{it} {{ do {{}} }} }}");
        model.replace(&format!("Porter{it} memberof Porters {{}}"), &own)
    })
}

#[test]
fn many_who_are_not_alike_may_see_one_another_arrive() {
    let greet = "workframe greet { variables: foreach(Porters) other;
        when (knownval(current.location = Home) and knownval(other.location = Home)) do {} }
        workframe day {";
    let model =
        strangers(24, "max_duration: 60;").replace("workframe day {", greet).replace(", fc: 10", ", fc: 0");
    let model = model.replace("foreach(Porters)", "collectall(Porters)");
    for search in ["--zones", "--no-zones"] {
        let options = ["--json", "--max-states", "2000", search];
        let report = verify(&model, &["terminates"], &options).exits(0).json();
        assert_eq!((&report["searches"][0]["alike"], &report["never_started"]), (&json!([]), &json!([])));
    }
}

#[test]
fn many_who_are_not_alike_may_set_off_at_any_time() {
    let model = strangers(9, MINUTES).replace(
        "chore(); conclude((current.spilt = true), bc: 0, fc: 10); conclude((current.done = true)); leave();",
        "chore(); leave(); conclude((current.done = true));",
    );
    let soonest = "always (time < 65 -> not fact (Porter1.done = true))";
    let report = verify(&model, &[ALL_DONE, soonest], &["--json", "--max-states", "25000"]).exits(0).json();
    assert_eq!(report["searches"][0]["alike"], json!([]));
}

#[test]
fn what_would_follow_an_activity_sooner_is_not_taken_to_happen() {
    let model = "agent A {
          attributes: public boolean early; public boolean done;
          initial_beliefs: (current.early = true);
          activities:
            primitive_activity one() { random: true; min_duration: 40; max_duration: 60; }
            primitive_activity two() { max_duration: 0; }
          workframes:
            workframe both { do { one(); two(); conclude((current.done = true)); } }
            workframe never { when (knownval(current.done = true) and knownval(current.early = true)) do {} }
        }
        agent B {
          initial_beliefs: (A.early = false);
          activities: communicate tell() { max_duration: 10; with: A; about: send(A.early = false); }
          workframes: workframe call { do { tell(); } }
        }";
    let report = verify(model, &["terminates"], &["--json", "--hulls"]).exits(0).json();
    assert!(report["never_started"].to_string().contains("A.never"), "{report}");
}

#[test]
fn a_look_in_mid_activity_costs_the_same_whatever_the_unit_of_time() {
    let look = "workframe day { detectables: detectable glance { when(30) detect((Porter1.done = true)) then abort; }";
    let [minutes, longer] = [1, 10].map(|unit| {
        let chore = format!("random: true; min_duration: {}; max_duration: {};", 60 * unit, 600 * unit);
        let model = porters(3, &chore).replace("workframe day {", look);
        let longest = "max time from (time >= 0) to (fact (Porter1.done = true))";
        let report = verify(&model, &["terminates", longest, ALL_DONE], &["--json"]).exits(1).json();
        let results = &report["results"];
        assert_eq!([&results[0]["verdict"], &results[2]["verdict"]], ["holds", "fails"]);
        assert_eq!(results[1]["value"], 600 * unit);
        states(&report)
    });
    assert!(minutes < 5_000 && 10 * longer <= 11 * minutes, "{minutes} and {longer}");
}

#[test]
fn many_may_toss_coins_and_perhaps_finish_together() {
    let any = ["max probability (eventually (exists p in Porters: fact (p.spilt = true)))"];
    let model = porters(20, "random: true; min_duration: 3; max_duration: 4;");
    let report = verify(&model, &any, &["--json", "--max-states", "20000"]).exits(0).json();
    assert!((report["results"][0]["value"].as_f64().unwrap() - (1.0 - 0.9_f64.powi(20))).abs() < 1e-9);
}

#[test]
fn a_failure_is_shown_though_a_division_is_guarded() {
    let model =
        porters(1, MINUTES).replace("public boolean done;", "public boolean done; public int n;").replace(
            "conclude((current.done = true));",
            "conclude((current.n = 0)); chore(); conclude((current.n = 2));",
        );
    let guarded = ["always (fact (Porter1.n != 0) and fact (Porter1.n) -> fact (4 / Porter1.n < 2))"];
    assert_eq!(verify(&model, &guarded, &["--json"]).exits(1).json()["results"][0]["verdict"], "fails");
}

#[test]
fn a_trigger_with_a_deadline_is_vacuous_only_if_it_is_false() {
    let soon = "within 5 (fact (Porter1.done = true))";
    let formulas = [format!("(not {soon}) -> eventually finished"), format!("({soon}) -> always finished")];
    let report = verify(&porters(1, MINUTES), &[&formulas[0], &formulas[1]], &["--json"]).exits(0).json();
    assert_eq!([0, 1].map(|it| &report["results"][it]["vacuous"]), [false, true]);
}

#[test]
fn odds_are_the_same_with_symmetry_in_far_fewer_states() {
    let model = porters(5, "random: true; min_duration: 1; max_duration: 4;");
    let query = ["max probability (eventually (count (p in Porters: fact (p.spilt = true)) >= 2))"];
    let [with, without] =
        [&["--json"][..], &["--json", "--no-symmetry"]].map(|it| verify(&model, &query, it).exits(0).json());
    let wanted = 1.0 - 0.9_f64.powi(5) - 0.5 * 0.9_f64.powi(4);
    for report in [&with, &without] {
        assert!((report["results"][0]["value"].as_f64().unwrap() - wanted).abs() < 1e-9);
    }
    assert!(20 * states(&with) <= states(&without), "{} and {}", states(&with), states(&without));
}

#[test]
fn the_report_says_who_is_not_alike_and_where() {
    let model = porters(3, MINUTES)
        .replace("Porter3 memberof Porters {}", "Porter3 memberof Porters { location: Home; }");
    let report = verify(&model, &[ALL_DONE], &["--json"]).exits(0).json();
    assert_eq!(report["searches"][0]["alike"], json!([["Porter1", "Porter2"]]));
    let why = &report["unalike"][0];
    assert!(why["message"].as_str().unwrap().starts_with("`Porter3` "), "{why}");
    assert!(why["place"].as_str().unwrap().starts_with("model.b:13:"), "{why}");
}

#[test]
fn odds_that_are_out_of_reach_hold_up_no_other_answer() {
    let odds = "max probability (eventually (forall p in Porters: fact (p.spilt = true)))";
    let longest = "max time from (time >= 0) to (forall p in Porters: fact (p.done = true))";
    let options = ["--json", "--max-states", "30000"];
    let report = verify(&porters(4, MINUTES), &[odds, ALL_DONE, longest], &options).exits(3).json();
    let results = &report["results"];
    assert_eq!((&results[1]["verdict"], &results[2]["value"]), (&json!("holds"), &json!(600)));
    let notes = results[0]["notes"].to_string();
    assert!(notes.contains("second by second") && notes.contains("brahms sample"), "{notes}");
}

#[test]
fn a_hunted_failure_is_the_same_on_any_number_of_threads() {
    let model = (1..=9).fold(porters(9, MINUTES), |model, it| {
        let own = format!("Porter{it} memberof Porters {{ initial_beliefs: (current.shift = {it}); }}");
        model.replace(&format!("Porter{it} memberof Porters {{}}"), &own)
    });
    let model = model
        .replace("public boolean done;", "public boolean done; public int shift;")
        .replace("chore() {", "chore(int most) {")
        .replace("max_duration: 600", "max_duration: most")
        .replace("min_duration: 60", "min_duration: 0")
        .replace("do { chore()", "do { chore(current.shift)");
    let never = ["always not (forall p in Porters: fact (p.location = Home))"];
    let [one, two] =
        ["1", "2"].map(|it| verify(&model, &never, &["--json", "--threads", it]).exits(1).json());
    assert_eq!(one, two);
    assert_eq!((&one["complete"], &one["stopped_by"]), (&json!(false), &Value::Null));
}
