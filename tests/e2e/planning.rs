//! `sample` on a planner's questions: waits, rewards, long runs, quantiles and thresholds.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use brahms::model::load::{
    Assignment, Settings, model_from_text, model_from_text_with, properties_from_formulas,
};
use brahms::semantics::ir::{Atom, Properties};
use brahms::semantics::{Interest, Moment, Program, RunOptions, Standing, simulate};
use brahms::sim::{Estimate, Estimator, Plan, Seeded, Summary, Valuation, sample, watching};
use serde_json::{Value, json};

use crate::generator::{Mode, generate, seeds};
use crate::support::{Finished, Folder};

/// One arrives every 10 s, and they are served in turn, each for 2 to 16 s.
const QUEUE: &str = "object Desk instanceof BaseClass {
  attributes: public int issued; public int called; initial_facts: (current.issued = 0); (current.called = 0); }
class Customer {
  attributes: public int ticket; public int due; public boolean waiting;
  activities:
    primitive_activity come(int seconds) { max_duration: seconds; }
    primitive_activity talk() { random: true; min_duration: 2; max_duration: 16; }
  workframes:
    workframe arrive { do {
      conclude((current.ticket = Desk.issued)); conclude((current.due = Desk.issued * 10));
      conclude((Desk.issued = Desk.issued + 1)); come(current.due); conclude((current.waiting = true)); } }
    workframe be_served { when(knownval(current.waiting = true) and knownval(Desk.called = current.ticket)) do {
      talk(); conclude((current.waiting = false)); conclude((Desk.called = Desk.called + 1)); } } }";
const STAYS: &str = "waits of c in Customer from (fact (c.waiting = true)) to (fact (c.waiting = false))";

/// The bell rings at 10, 30, 50 and so on, and each second ring is answered 5 s later.
const BELL: &str = "object Bell instanceof BaseClass {
  attributes: public boolean rings; public boolean answered; public int laps; public string motto;
  initial_facts: (current.laps = 0); (current.motto = \"=1+1\");
  activities: primitive_activity wait(int seconds) { max_duration: seconds; }
  workframes: workframe lap { repeat: true; do {
    wait(10); conclude((current.rings = true)); wait(1); conclude((current.rings = false));
    wait(19); conclude((current.rings = true)); wait(1); conclude((current.rings = false));
    wait(4); conclude((current.answered = true));
    wait(5); conclude((current.answered = false)); conclude((current.laps = current.laps + 1)); } } }";
const RINGS: &str = "waits from (fact (Bell.rings = true)) to (fact (Bell.answered = true))";

/// Each try takes 10 s, and docks one time in two.
const ROVER: &str = "object Rover instanceof BaseClass {
  attributes: public boolean docked;
  activities: primitive_activity drive() { max_duration: 10; }
  workframes: workframe approach {
    repeat: true; when(unknown(current.docked)) do { drive(); conclude((current.docked = true), fc: 50); } } }";
const DOCKED: &str = "(fact (Rover.docked = true))";

/// It breaks after one shift of 60 s in four, and a free choice mends it in 10 or in 20.
const PRESS: &str = "object Press instanceof BaseClass {
  attributes: public boolean broken; initial_facts: (current.broken = false);
  activities: primitive_activity stamp() { max_duration: 60; } primitive_activity mend(int s) { max_duration: s; }
  workframes:
    workframe work { repeat: true; when(knownval(current.broken = false)) do { stamp(); conclude((current.broken = true), fc: 25); } }
    workframe patch { repeat: true; when(knownval(current.broken = true)) do { mend(10); conclude((current.broken = false)); } }
    workframe overhaul { repeat: true; when(knownval(current.broken = true)) do { mend(20); conclude((current.broken = false)); } } }";

fn sampled(folder: &Folder, options: &str, questions: &[&str]) -> Finished {
    let words = "sample model.b --seed 1".split(' ').chain(options.split_whitespace());
    folder.brahms(&Vec::from_iter(words.chain(questions.iter().flat_map(|it| ["-p", it]))))
}

#[track_caller]
fn assert_covers(result: &Value, exact: f64) {
    let [lower, upper] = ["lower", "upper"].map(|it| result[it].as_f64().unwrap());
    assert!(lower <= exact && exact <= upper && upper - lower < exact / 5.0, "{exact} and {result}");
}

pub fn plan<'a>(program: &'a Program, properties: &'a Properties, seed: u64, runs: u64) -> Plan<'a> {
    static GO_ON: AtomicBool = AtomicBool::new(false);
    let options = RunOptions::default();
    let (strategy, figures, warm_up, recorded) = (None, None, 0, &[]);
    Plan {
        program,
        properties,
        options,
        seed,
        strategy,
        runs: 0..runs,
        figures,
        warm_up,
        recorded,
        stop: &GO_ON,
        progress: &|| {},
    }
}

pub fn summary(plan: &Plan) -> Summary {
    let mut summary = Summary::new(plan.properties);
    let take = |run| {
        summary.add(&run);
        ControlFlow::Continue(())
    };
    sample(plan, take).unwrap();
    summary
}

/// The mean and the 95th percentile of a stay in [`QUEUE`], by Lindley's recursion.
fn stays_of(customers: usize) -> [f64; 2] {
    let (mut delays, mut stays) = (vec![1.0], vec![0.0; 16 * customers + 17]);
    for _ in 0..customers {
        let mut next = vec![0.0; delays.len() + 6];
        for (stay, odds) in delays
            .iter()
            .enumerate()
            .flat_map(|(delay, odds)| (2..=16).map(move |it| (delay + it, odds / 15.0)))
        {
            stays[stay] += odds / customers as f64;
            next[stay.saturating_sub(10)] += odds;
        }
        delays = next;
    }
    let percentile = (0..stays.len()).find(|&stay| stays[..=stay].iter().sum::<f64>() >= 0.95).unwrap();
    [stays.iter().enumerate().map(|(stay, odds)| stay as f64 * odds).sum(), percentile as f64]
}

#[test]
fn the_intervals_of_a_queue_cover_its_mean_and_its_95th_percentile() {
    let settings = Settings { members: vec![Assignment::new("size", "Customer=8")], ..Settings::default() };
    let mut model = model_from_text_with(QUEUE, &settings).unwrap();
    let properties = properties_from_formulas(&mut model, &[STAYS]).unwrap();
    let (program, exact) = (Program::new(model), stays_of(8));
    let estimates = |seed, runs| -> [Estimate; 2] {
        let summary = summary(&plan(&program, &properties, seed, runs));
        let Estimator::Waits(lengths, _) = &summary.estimators[0] else { unreachable!() };
        [lengths.mean().estimate, lengths.quantile(0.95).estimate]
    };
    let [mean, percentile] = estimates(1000, 4000).map(|it| it.value.unwrap());
    assert!(
        (mean / exact[0] - 1.0).abs() < 0.02 && (percentile - exact[1]).abs() <= 1.0,
        "{mean} {percentile} {exact:?}"
    );
    let all = Vec::from_iter((0..100).map(|seed| estimates(seed, 150)));
    let covered =
        [0, 1].map(|at| all.iter().filter(|it| (it[at].lower..=it[at].upper).contains(&exact[at])).count());
    println!("of 100 seeds, {covered:?} cover {exact:?}");
    // An interval of whole seconds covers more often than it must.
    assert!((90..=99).contains(&covered[0]) && covered[1] >= 92, "{covered:?}");
}

#[test]
fn each_rise_begins_an_episode_and_an_open_one_is_told() {
    let folder = Folder::with_model(BELL);
    let options =
        "--runs 2 --until 92 --episodes waits.csv --csv rows.csv --record Bell.laps --record Bell.motto";
    let result = &sampled(&folder, &format!("{options} --json"), &[RINGS]).exits(3).json()["results"][0];
    let fields = ["value", "upper", "most", "episodes", "open"].map(|it| &result[it]);
    assert_eq!(json!(fields), json!([12.4, "infinity", 25, 10, 2]));
    assert_eq!(result["quantiles"], json!({"0.5": 5.0, "0.9": 25.0, "0.95": 25.0, "0.99": 25.0}));
    assert_eq!(json!([result["open_ages"]["most"], result["lower_bounds"][0]]), json!([2.0, "value"]));
    let waits = folder.read("waits.csv");
    assert!(waits.starts_with("run,seed,query,member,start,end,wait,open,Bell.laps,Bell.motto\n"), "{waits}");
    let cells = Vec::from_iter(waits.lines().skip(1).take(5).map(|row| row.split_once(",p1,,").unwrap().1));
    let wanted = ["10,35,25,false", "30,35,5,false", "50,75,25,false", "70,75,5,false", "90,,2,true"];
    assert_eq!(cells, wanted.map(|it| format!("{it},2,'=1+1")));
    assert!(folder.read("rows.csv").contains(",at least 12.4,2,'=1+1,"));
    sampled(&folder, options, &[RINGS]).exits(3).says("mean at least 12.4s").says("2 waits still open");

    let warmed = sampled(&folder, "--runs 2 --until 80 --warm-up 30 --json", &[RINGS]).exits(0).json();
    assert_eq!(
        json!([warmed["results"][0]["episodes"], warmed["results"][0]["value"]]),
        json!([6, 35.0 / 3.0])
    );
}

#[test]
fn the_episodes_of_members_are_theirs_at_every_size() {
    let folder = Folder::with_model(QUEUE);
    let options = "--runs 3 --sweep members(Customer)=1,2 --episodes waits.csv";
    sampled(&folder, options, &[STAYS]).exits(0).says("p1: 95%");
    let waits = folder.read("waits.csv");
    assert!(waits.starts_with("members(Customer),run,"), "{waits}");
    assert_eq!([",Customer_1,", ",Customer_2,"].map(|it| waits.matches(it).count()), [6, 3]);
}

#[test]
fn bad_options_are_refused_and_write_nothing() {
    let folder = Folder::with_model(BELL);
    folder.write("notes.csv", "mine");
    for (options, message) in [
        ("--warm-up 1m --csv rows.csv", "must end before `until`"),
        ("--record Bell.laps", "--csv"),
        ("--record Bell.lap --csv rows.csv", "<--record>:1:"),
        ("--record Bell.laps=1 --csv rows.csv", "must be one slot"),
        ("--episodes notes.csv", "is no table of waits"),
        ("--episodes rows.csv --csv rows.csv", "another output"),
    ] {
        sampled(&folder, &format!("--until 1m {options}"), &[RINGS]).exits(2).says(message);
        assert!(!folder.path().join("rows.csv").exists());
    }
}

#[test]
fn rewards_and_quantiles_are_those_of_retries() {
    let folder = Folder::with_model(ROVER);
    let questions = [
        format!(
            "expected (2 per second while (Rover does drive) + 53 each time (Rover does drive)) until {DOCKED}"
        ),
        format!("expected (7 each time {DOCKED} + 1 per second while (time >= 15)) until {DOCKED}"),
        format!("time until {DOCKED} with probability 0.95"),
        format!("time until {DOCKED} with probability 1"),
        "time until (false) with probability 0.1".to_owned(),
        format!("long run (3 per second while ({DOCKED} and time < 1d) + 1 each time (Rover idle))"),
    ];
    let questions = questions.each_ref().map(String::as_str);
    let results = &sampled(&folder, "--runs 4000 --json", &questions).exits(0).json()["results"];
    assert_covers(&results[0], 146.0);
    // Half of the runs go on beyond 15 s, and then for 15 s on average.
    assert_covers(&results[1], 14.5);
    assert_eq!(
        json!([results[2]["value"], results[3]["upper"], results[4]["value"], results[5]["value"]]),
        json!([50.0, "infinity", "infinity", 3.0])
    );

    let cut = &sampled(&folder, "--until 25 --json", &questions[..3]).exits(3).json()["results"];
    assert_eq!(
        json!([cut[0]["upper"], cut[2]["value"], cut[2]["upper"]]),
        json!(["infinity", 25.0, "infinity"])
    );
    let no_ratio = "long run (1 each time (Rover idle)) per (1 each time (Rover does drive))";
    sampled(&folder, "", &[no_ratio]).exits(3).says("no rate is known");
    let median = format!("time until {DOCKED} with probability 0.6");
    sampled(&folder, "--until 25", &[&median]).exits(0).says("20s [20s, 20s]");
}

#[test]
fn a_long_run_is_measured_after_the_warm_up() {
    let questions = [
        "long run (1 per second while (not Press does stamp))",
        "long run (time) per (1 each time (Press does stamp))",
    ];
    let results = &sampled(&Folder::with_model(PRESS), "--runs 100 --until 1d --json", &questions)
        .exits(0)
        .json()["results"];
    assert_covers(&results[0], 1.0 / 17.0);
    assert_covers(&results[1], 63.75);
    assert_eq!(results[0]["up_to"], 86_400);

    let (folder, early) =
        (Folder::with_model(BELL), ["long run (1 per second while (fact (Bell.laps = 0)))"]);
    sampled(&folder, "--runs 2 --until 400", &early)
        .says("mean 0.1 up to 6m40s [0, 0.3]")
        .says("give a `--warm-up`");
    sampled(&folder, "--runs 2 --until 400 --warm-up 40", &early).says("mean 0 up to 6m40s [0, 0]");
}

#[test]
fn a_threshold_fails_only_if_no_way_of_choosing_could_save_it() {
    let folder = Folder::with_model(ROVER);
    for (optimum, bound, code) in [
        ("", ">= 0.4", 0),
        ("", ">= 0.5", 3),
        ("", ">= 0.6", 1),
        ("min", ">= 0.6", 1),
        ("min", ">= 0.4", 3),
        ("max", ">= 0.4", 0),
        ("max", ">= 0.6", 3),
        ("max", "< 0.4", 1),
    ] {
        let question = format!("{optimum} probability (within 10 {DOCKED}) {bound}");
        let verdict = &sampled(&folder, "--json", &[&question]).exits(code).json()["results"][0]["verdict"];
        assert_eq!(
            *verdict,
            json!([None, Some("fails"), None, Some("inconclusive")][code as usize]),
            "{question}"
        );
    }
    for (options, question, code) in [
        ("", format!("max time from (true) to {DOCKED} <= 30"), 1),
        ("", format!("max time from (true) to {DOCKED} <= 1h"), 3),
        ("", format!("min time from (true) to {DOCKED} <= 10"), 0),
        ("--until 5", "long run (1 per second while (Rover does drive)) >= 0.9".to_owned(), 3),
        ("", format!("expected (1000 each time (time > 1h)) until {DOCKED} >= 1"), 3),
    ] {
        sampled(&folder, options, &[&question]).exits(code);
    }
    let both = format!("pareto (min expected time until {DOCKED}, max probability (within 10 {DOCKED}))");
    sampled(&folder, "", &[&both]).exits(0).says("needs verify");
}

#[test]
fn on_generated_models_atoms_that_are_not_read_again_have_not_changed() {
    let mut changes = 0;
    for seed in seeds(300) {
        let generated = generate(seed, Mode::Dynamic);
        let mut model = model_from_text(&generated.model).unwrap();
        let formulas =
            Vec::from_iter(generated.invariants.iter().chain(&generated.claims).map(String::as_str));
        let properties = properties_from_formulas(&mut model, &formulas).unwrap();
        let (program, mut valuation) = (Program::new(model), Valuation::new(&properties));
        let mut observer = watching(Interest::Rules, |system, moment, _| {
            let before = valuation.truths.clone();
            valuation.update(system, moment);
            let finished = moment == Moment::Finished;
            let standing =
                Standing { time: system.clock(), settled: finished || moment == Moment::Settled, finished };
            for (named, &truth) in properties.atoms.iter().zip(&valuation.truths) {
                let is_of_waiting = matches!(named.atom, Atom::Waits(_) | Atom::WaitsFrom(_));
                assert!(
                    is_of_waiting || truth == system.is_true(&named.atom, standing),
                    "{seed}: {}",
                    named.text
                );
            }
            changes += usize::from(before != valuation.truths);
            true
        });
        let options = RunOptions { until: Some(200), max_rules: 500, ..RunOptions::default() };
        simulate(&program, options, &mut Seeded::new(seed), &mut observer);
    }
    assert!(changes > 100, "{changes}");
}
