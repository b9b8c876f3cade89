//! `sample --rare`, against the exact values of `verify`.

use brahms::model::load::{model_from_text, properties_from_formulas};
use brahms::semantics::Program;
use brahms::sim::rare::{Question, estimate};
use serde_json::{Value, json};

use crate::generator::seeds;
use crate::planning::plan;
use crate::support::{Finished, Folder};

const COINS: &str = include_str!("../models/three_coins.b");
const FLOODS: &str = "probability (eventually fact (Plant.flooded = true))";
const BACKLOG: &str = include_str!("../models/backlog.b");
const CLIMBS: &str = "probability (eventually fact (Desk.backlog >= 12))";

fn exact(folder: &Folder, query: &str) -> f64 {
    let report =
        folder.brahms(&["verify", "model.b", "-p", &format!("max {query}"), "--json"]).exits(0).json();
    report["results"][0]["value"].as_f64().unwrap()
}

fn rare(folder: &Folder, options: &str, question: &str) -> Finished {
    let words = ["sample", "model.b", "--rare", "--seed", "1", "-p", question];
    folder.brahms(&Vec::from_iter(words.into_iter().chain(options.split_whitespace())))
}

#[track_caller]
fn assert_near(result: &Value, exact: f64) {
    let [value, lower, upper] = ["value", "lower", "upper"].map(|it| result[it].as_f64().unwrap());
    assert!((value - exact).abs() <= upper - lower && upper - lower < exact / 2.0, "{exact} and {result}");
}

/// With `BRAHMS_MODELS=100`, it makes the full 50,000 runs for each of that many seeds.
#[test]
fn a_coincidence_and_a_climb_are_within_30_percent_and_mostly_covered() {
    let runs = if std::env::var_os("BRAHMS_MODELS").is_some() { 50_000 } else { 12_000 };
    for (text, query, size) in [(COINS, FLOODS, 1e-7), (BACKLOG, CLIMBS, 1e-9)] {
        let exact = exact(&Folder::with_model(text), query);
        assert!((0.3..3.0).contains(&(exact / size)), "{exact}");
        let mut model = model_from_text(text).unwrap();
        let properties = properties_from_formulas(&mut model, &[query]).unwrap();
        let (program, property) = (Program::new(model), &properties.properties[0]);
        let question =
            Question { property, formula: &property.claim.formula().unwrap(), is_query: true, towards: None };
        let (mut covered, mut worst, all) = (0, 0.0_f64, seeds(3).count());
        for seed in seeds(3) {
            let found = estimate(&plan(&program, &properties, seed, runs), question).unwrap();
            assert_eq!((found.doubt, found.runs), (None, runs), "{query}, seed {seed}");
            worst = worst.max((found.estimate.value.unwrap() / exact - 1.0).abs());
            covered += usize::from((found.estimate.lower..=found.estimate.upper).contains(&exact));
        }
        println!("{query} is {exact:e}: {covered} of {all} cover it, and the worst is {worst:.3} out");
        assert!(worst < 0.3 && covered >= all * 9 / 10, "{query}: {covered}, {worst}");
    }
}

#[test]
fn a_number_that_the_formula_does_not_name_can_be_given() {
    let (folder, swamps) =
        (Folder::with_model(BACKLOG), "probability (eventually fact (Desk.swamped = true))");
    let report = rare(&folder, "--runs 6000 --rare-towards Desk.backlog --json", swamps).exits(0).json();
    assert_near(&report["results"][0], exact(&folder, swamps));
    rare(&folder, "--rare-towards Desk.swamped", swamps).exits(2).says("holds no number");
}

#[test]
fn neither_of_two_ways_to_the_event_is_lost() {
    let desks = BACKLOG
        .replace("object Desk instanceof BaseClass", "class Desk")
        .replace("minutes = 30", "minutes = 12");
    let folder =
        Folder::with_model(&format!("{desks} object A instanceof Desk {{}} object B instanceof Desk {{}}"));
    let either = "probability (eventually (fact (A.backlog >= 8) or fact (B.backlog >= 8)))";
    assert_near(
        &rare(&folder, "--runs 10000 --json", either).exits(0).json()["results"][0],
        exact(&folder, either),
    );
}

#[test]
fn a_bound_that_is_no_help_is_not_climbed_to() {
    let folder = Folder::with_model(COINS);
    let in_time = "probability (eventually (fact (Plant.flooded = true) and fact (Plant.hours > -5)))";
    let result = &rare(&folder, "--runs 3000 --json", in_time).exits(0).json()["results"][0];
    assert_near(result, exact(&folder, FLOODS));
    assert!(result["account"]["conclusion"].as_str().unwrap().starts_with("it is true at"), "{result}");
}

#[test]
fn a_failure_has_its_chance_and_a_trace_that_replays() {
    let (folder, dry) = (Folder::with_model(COINS), "always not fact (Plant.flooded = true)");
    let outputs = ["1", "3"]
        .map(|it| rare(&folder, &format!("--runs 3000 --trace t.ron --json --threads {it}"), dry).exits(1));
    assert_eq!(outputs[0], outputs[1]);
    assert_near(&outputs[0].json()["results"][0], exact(&folder, FLOODS));
    folder.brahms(&["replay", "model.b", "t.ron", "-p", dry]).exits(1).says("p1 on this run: false");
    rare(&folder, "--runs 3000", dry).says("fails: chance of failing").says("A run that breaks p1");

    let mut result =
        rare(&folder, "--runs 3000 --json", &format!("probability ({dry})")).exits(0).json()["results"][0]
            .take();
    [result["value"], result["lower"], result["upper"]] =
        ["value", "upper", "lower"].map(|it| json!(1.0 - result[it].as_f64().unwrap()));
    assert_near(&result, exact(&folder, FLOODS));
    rare(&folder, "--runs 3000", &format!("{FLOODS} <= 0.000001")).exits(0);
    rare(&folder, "--runs 3000", &format!("{FLOODS} <= 0.00000001")).exits(1);
}

#[test]
fn an_estimate_that_fails_its_checks_says_so() {
    let folder = Folder::with_model(COINS);
    let never = "probability (eventually fact (Plant.hours < 0))";
    rare(&folder, "--trace t.ron", never)
        .exits(3)
        .says("cannot be trusted: no run")
        .says("no trace is saved");
    for runs in [1, 9, 60] {
        let result = &rare(&folder, &format!("--runs {runs} --json"), FLOODS).exits(3).json()["results"][0];
        assert_eq!(json!([result["trusted"], result["lower"], result["upper"]]), json!([false, 0.0, 1.0]));
    }
    rare(&folder, "--runs 3000 --until 5h", FLOODS).exits(3).says(" by 5h [");
    rare(&folder, "--set Plant.risk=101", FLOODS).exits(1).says("a certainty must be");
}

#[test]
fn what_it_cannot_estimate_is_refused() {
    let folder = Folder::with_model(COINS);
    folder.write("a.props", "assume always true; property dry: always not fact (Plant.flooded = true);");
    rare(&folder, "--props a.props", FLOODS).exits(2).says("under an `assume`");
    rare(&folder, "", "terminates").exits(2).says("needs a formula");
    rare(&folder, "--trace t.ron -p true", FLOODS).exits(2).says("there are several");
    rare(&folder, "--csv rows.csv", FLOODS).exits(2);
}

#[test]
fn what_a_run_has_met_is_not_rounded_away() {
    let toss = "conclude((current.heads = current.heads + 1), bc: 0, fc: 0.0001);";
    let folder = Folder::with_model(&format!(
        "object Coin instanceof BaseClass {{ attributes: public int heads; initial_facts: (current.heads = 0);
           workframes: workframe toss {{ do {{ {} }} }} }}",
        toss.repeat(3)
    ));
    let report = rare(&folder, "--runs 3000 --json", "probability (always fact (Coin.heads < 3)) >= 1")
        .exits(1)
        .json();
    assert!((report["results"][0]["complement"].as_f64().unwrap() / 1e-18 - 1.0).abs() < 0.3, "{report}");
}

const MEET: &str =
    "probability (eventually (fact (A.bad = true) or (A does pass and B does pass and settled)))";

/// A fault that is far rarer than that two are at the door in the same second.
fn door(first: &str, second: &str) -> Folder {
    let walker = |name, wait, body| {
        format!(
            "object {name} instanceof BaseClass {{ attributes: public boolean bad;
               activities: primitive_activity wait() {{ {wait} }} primitive_activity pass() {{ max_duration: 1; }}
               workframes: workframe go {{ do {{ {body} wait(); pass(); }} }} }}"
        )
    };
    let fault = "conclude((current.bad = true), fc: 0.0000001);";
    Folder::with_model(&(walker("A", first, fault) + &walker("B", second, "")))
}

#[test]
fn timings_that_meet_in_the_middle_of_a_range_are_not_hidden_by_a_rarer_way() {
    let (any, half) = ("random: true; min_duration: 1; max_duration: 3600;", "max_duration: 1800;");
    for folder in [door(any, half), door(half, any), door(any, any)] {
        assert_near(&rare(&folder, "--runs 10000 --json", MEET).exits(0).json()["results"][0], 1.0 / 3600.0);
    }
}

#[test]
fn a_way_that_only_plain_runs_meet_is_not_passed_over() {
    let query = "probability (eventually (fact (A.bad = true) or (A does pass and time = 1000 and settled)))";
    let folder = door("random: true; min_duration: 1; max_duration: 2000;", "max_duration: 1;");
    let result = &rare(&folder, "--runs 50000 --json", query).json()["results"][0];
    assert!(result["upper"].as_f64().unwrap() >= 1.0 / 2000.0, "{result}");
}

#[test]
fn timings_meet_after_a_fixed_walk() {
    let folder = door("random: true; min_duration: 1; max_duration: 86400;", "max_duration: 40000;");
    let rest = "primitive_activity rest() { random: true; min_duration: 1; max_duration: 600; }";
    let text = folder.read("model.b").replace("activities:", &format!("activities: {rest}"));
    folder.write("model.b", text.replace("do {  wait();", "do { rest(); wait();"));
    assert_near(&rare(&folder, "--runs 50000 --json", MEET).exits(0).json()["results"][0], 1.0 / 86_400.0);
}

#[test]
fn timings_meet_whichever_is_drawn_first() {
    for latest in [43_010, 43_060, 43_600] {
        let folder = door(
            "random: true; min_duration: 1; max_duration: 86400;",
            &format!("random: true; min_duration: 43000; max_duration: {latest};"),
        );
        assert_near(
            &rare(&folder, "--runs 20000 --json", MEET).exits(0).json()["results"][0],
            1.0 / 86_400.0,
        );
    }
}

#[test]
fn a_clock_hides_no_meeting() {
    let folder = door("random: true; min_duration: 1; max_duration: 86400;", "max_duration: 43217;");
    let clock = "object Clock instanceof BaseClass { attributes: public int n; initial_facts: (current.n = 0);
        activities: primitive_activity tick() { max_duration: 60; }
        workframes: workframe go { repeat: true; when((current.n < 300)) do { tick(); conclude((current.n = current.n + 1)); } } }";
    folder.write("model.b", folder.read("model.b") + clock);
    let result = &rare(&folder, "--runs 3000 --json", MEET).json()["results"][0];
    assert!(result["upper"].as_f64().unwrap() >= 1.0 / 86_400.0, "{result}");
}

#[test]
fn a_meeting_is_found_after_an_optional_activity_and_near_a_span_and_in_few_runs() {
    let (any, rate) = ("random: true; min_duration: 1; max_duration: 86400;", 1.0 / 86_400.0);
    let check = |folder: &Folder, query: &str, exact: f64| {
        let result = &rare(folder, "--runs 50000 --json", query).json()["results"][0];
        let [lower, upper] = ["lower", "upper"].map(|it| result[it].as_f64().unwrap());
        assert!(0.9 * lower <= exact && exact <= 1.1 * upper, "{exact} and {result}");
    };
    let with = |folder: Folder, edits: &[(&str, &str)]| {
        let text = edits.iter().fold(folder.read("model.b"), |text, (old, new)| text.replacen(old, new, 1));
        Folder::with_model(&text)
    };
    let tea = "workframes: workframe toss { priority: 2; do { conclude((current.thirsty = true), fc: 50); } }
        workframe drink { priority: 1; when((current.thirsty = true)) do { tea(); } }";
    let activities = "activities: primitive_activity tea() { max_duration: 7; } primitive_activity walk() { max_duration: 500; }";
    let edits = [
        ("attributes:", "attributes: public boolean thirsty;"),
        ("activities:", activities),
        ("workframes:", tea),
        ("wait(); pass();", "wait(); walk(); pass();"),
    ];
    check(&with(door(any, "max_duration: 43000;"), &edits), MEET, rate);

    let narrow = door(any, "random: true; min_duration: 43000; max_duration: 43002;");
    check(&narrow, &MEET.replace("B does pass", "time = 43020"), rate);

    let seldom =
        "conclude((current.bad = true), fc: 20); } } workframe on { when((current.bad = true)) do { wait();";
    check(
        &with(door(any, "max_duration: 43000;"), &[("do {  wait();", &format!("do {{ {seldom}"))]),
        MEET,
        rate / 5.0,
    );

    rare(&door(any, any), "--runs 1000", MEET).exits(3).says("too few runs");
}
