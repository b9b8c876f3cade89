//! `sample`: its estimates, its rows and its sweeps.

use std::collections::BTreeMap;
use std::process::Command;

use brahms::semantics::ir::Order;
use brahms::semantics::load::{model_from_text, properties_from_formulas};
use brahms::semantics::{Position, Program, RunOptions, Stepped, System};
use brahms::sim::Seeded;
use serde_json::json;

use crate::planning::{plan, summary};
use crate::support::{BINARY, Finished, Folder, has_peer};

/// The parcel is sent with the chance `skill`, after 15 s on average.
const MODEL: &str = "agent Porter {
  attributes: public int skill; public boolean sent; public boolean back; public string motto;
  initial_beliefs: (current.skill = 30); (current.motto = \"\");
  activities: primitive_activity carry() { random: true; min_duration: 10; max_duration: 20; }
  workframes: workframe post {
    do { carry(); conclude((current.sent = true), fc: current.skill); conclude((current.back = true)); } } }";
const SENT: &str = "eventually fact (Porter.sent = true)";
const CHANCE: &str = "max probability (eventually fact (Porter.sent = true))";
const TIME: &str = "min expected time until (fact (Porter.back = true))";

fn sampled(folder: &Folder, arguments: &[&str]) -> Finished {
    folder.brahms(&[&["sample", "model.b", "--seed", "1"], arguments].concat())
}

#[test]
fn the_report() {
    let longest = "max time from (Porter does carry) to (Porter idle)";
    let game = "<<Porter>> max probability (eventually Porter idle)";
    let questions = [SENT, CHANCE, TIME, longest, game, "race free"].map(|it| ["-p", it]).concat();
    let done = sampled(&Folder::with_model(MODEL), &[&questions[..], &["--figures"]].concat()).exits(1);
    // A game is not estimated, and so is given as it was asked.
    let mut estimates = done.stdout.lines().filter(|line| !line.contains("needs verify"));
    assert!(estimates.all(|line| !line.contains("min ") && !line.contains("max ")));
    insta::assert_snapshot!(done.stdout);
}

#[test]
fn intervals_cover_the_exact_value_about_95_times_in_100() {
    let mut model = model_from_text(MODEL).unwrap();
    let properties = properties_from_formulas(&mut model, &[CHANCE, TIME]).unwrap();
    let (program, mut covered) = (Program::new(model), [0, 0]);
    for seed in 0..400 {
        let summary = summary(&plan(&program, &properties, seed, 300));
        for (index, exact) in [0.3, 15.0].into_iter().enumerate() {
            let estimate = summary.estimators[index].estimate().unwrap();
            covered[index] += u32::from((estimate.lower..=estimate.upper).contains(&exact));
        }
    }
    assert!(covered.iter().all(|count| (368..=393).contains(count)), "{covered:?} of 400");
}

/// News passes down a chain of idle performers, and races with one that counts the rounds.
const CHAIN: &str = "
class Link { attributes: public int n; public int heard; }
object A instanceof Link { workframes: workframe w { do { conclude((A.n = 1)); } } }
object B instanceof Link { workframes: workframe w { when(knownval(A.n = 1)) do { conclude((B.n = 1)); } } }
object C instanceof Link { workframes: workframe w { when(knownval(B.n = 1)) do { conclude((C.heard = D.n)); } } }
object D instanceof Link {
  initial_facts: (D.n = 0);
  activities: primitive_activity blink() {}
  workframes: workframe w { repeat: true; when(knownval(D.n < 3)) do { conclude((D.n = D.n + 1)); blink(); } }
}";

#[test]
fn the_odds_of_turn_orders_are_those_of_a_run_that_skips_no_turn() {
    const RUNS: u64 = 20_000;
    let program = Program::new(model_from_text(CHAIN).unwrap());
    let mut counts: BTreeMap<Vec<_>, [f64; 2]> = BTreeMap::new();
    for seed in 0..RUNS {
        let (quick, _) = brahms::sim::run(&program, RunOptions::default(), seed);
        counts.entry(quick.facts().collect()).or_default()[0] += 1.0;
        let (mut literal, mut chooser) = (System::new(&program), Seeded::new(RUNS + seed));
        let mut position = Position::think(&literal);
        while position.step(&mut literal, Order::Any, 1, &mut chooser, None).unwrap() != Stepped::Finished {}
        counts.entry(literal.facts().collect()).or_default()[1] += 1.0;
    }
    assert_eq!(counts.len(), 4, "C hears 0, 1, 2 or 3");
    let chi_square: f64 =
        counts.values().map(|[quick, literal]| (quick - literal).powi(2) / (quick + literal)).sum();
    assert!(chi_square < 16.3, "{counts:?}");
}

#[test]
fn nothing_depends_on_the_threads() {
    let folder = Folder::with_model(MODEL);
    let outputs = ["1", "2", "7"].map(|threads| {
        let arguments =
            ["-p", SENT, "-p", TIME, "--figures", "--json", "--csv", "rows.csv", "--threads", threads];
        (sampled(&folder, &arguments).exits(1), folder.read("rows.csv"))
    });
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
    assert_eq!(outputs[0].1.lines().count(), 1001);
}

#[test]
fn a_failing_seed_fails_alone() {
    let folder = Folder::with_model(MODEL);
    let arguments = ["--set", "Porter.skill=99", "-p", SENT];
    let result = &sampled(&folder, &[&arguments[..], &["--json"]].concat()).exits(1).json()["results"][0];
    let seed = result["seed"].to_string();
    assert_eq!(result["verdict"], "fails");
    sampled(&folder, &arguments).says(&format!("brahms run model.b --set Porter.skill=99 --seed {seed}"));
    folder.brahms(&[&["run", "model.b", "--seed", &seed], &arguments[..]].concat()).exits(1).says("false");
}

#[test]
fn a_run_that_is_cut_off_widens_the_interval() {
    let folder = Folder::with_model(MODEL);
    let never = "min probability (always not fact (Porter.sent = true))";
    let report =
        sampled(&folder, &["--until", "15", "-p", CHANCE, "-p", TIME, "-p", never, "--json"]).exits(3).json();
    let [chance, time, never] = &report["results"].as_array().unwrap()[..] else { panic!("{report}") };
    let count = |word: &str| chance["runs"][word].as_f64().unwrap();
    assert_eq!(chance["runs"]["undecided"], report["endings"]["until"]);
    assert_eq!(chance["value"], count("true") / 1000.0);
    assert!(chance["lower"].as_f64().unwrap() < count("true") / 1000.0);
    assert!(chance["upper"].as_f64().unwrap() > (count("true") + count("undecided")) / 1000.0);
    assert_eq!(time["upper"], "infinity");
    assert!(never["lower"].as_f64().unwrap() < count("false") / 1000.0);
}

#[test]
fn a_rare_event_is_counted_among_all_runs_though_the_others_are_undecided() {
    let folder = Folder::with_model(include_str!("../models/stove.b"));
    let fire = ["--until", "1h", "-p", "max probability (eventually fact (Stove.fire = true))"];
    let with = |more: &[&str]| sampled(&folder, &[&fire, more].concat()).exits(3);
    let result = &with(&["--json", "--csv", "rows.csv"]).json()["results"][0];
    let fires = folder.read("rows.csv").matches(",true,").count() as f64;
    assert!((8.0..35.0).contains(&fires), "{fires}");
    assert_eq!(
        json!([result["value"], result["upper"], result["up_to"]]),
        json!([fires / 1000.0, 1.0, 3600])
    );
    let text = format!("{} by 1h [", fires / 1000.0);
    with(&["--html", "page.html"]).says(&text).says("cut off undecided in 9");
    assert!(folder.read("page.html").contains(&text));
    with(&["--sweep", "Stove.risk=0,2"]).says(" 0 by 1h [0, 1]").says(&text);
}

#[test]
fn a_wait_that_is_still_open_counts_as_its_age() {
    let folder = Folder::with_model(include_str!("../models/waits.b"));
    let longest = "max time from (fact (A.waiting = true)) to (fact (A.waiting = false))";
    let with = |more: &[&str]| {
        sampled(&folder, &[&["--until", "5m", "--runs", "200", "-p", longest], more].concat())
    };
    let result = &with(&["--json", "--csv", "rows.csv", "--html", "page.html"]).exits(3).json()["results"][0];
    let rows = folder.read("rows.csv");
    let cells = rows.lines().skip(1).map(|row| row.split(',').nth(5).unwrap());
    let sum: f64 = cells.map(|cell| cell.trim_start_matches("at least ").parse::<f64>().unwrap()).sum();
    let open = rows.matches("at least ").count();
    assert!(open > 150, "{open}");
    assert_eq!(json!([result["value"], result["runs"]["undecided"]]), json!([sum / 200.0, open]));
    assert!(folder.read("page.html").contains(&format!("in {open} an open wait counts as its age")));
    with(&[]).says("mean at least ").says("in 200 runs");
}

#[test]
fn a_stub_that_binds_nothing_is_warned_of_and_so_is_the_conclude_that_it_skips() {
    let model = include_str!("../models/battery.b");
    let folder = Folder::with_model(model);
    folder.write("scenario.ron", r#"(model: "model.b", stubs: ["org.me.Battery"])"#);
    folder.brahms(&["check", "."]).exits(0).says("a stub binds nothing").says("`after` stays unbound");
    let with = |more: &[&str]| {
        let arguments = ["sample", ".", "--runs", "7", "-p", "always not Bot believes (Bot.charge < 20.0)"];
        folder.brahms(&[&arguments, more].concat()).exits(0)
    };
    let warnings = with(&["--json", "--html", "page.html"]).json()["warnings"].clone();
    let [warning] = &warnings.as_array().unwrap()[..] else { panic!("{warnings}") };
    assert!(warning["place"].as_str().unwrap().contains("model.b:13:"), "{warning}");
    assert!(warning["message"].as_str().unwrap().starts_with("a conclude was skipped"), "{warning}");
    assert!(folder.read("page.html").contains("a conclude was skipped"));
    with(&[]).says("a conclude was skipped").says(", in 7 runs");
    with(&["--sweep", "Bot.load=1,2"]).says("a conclude was skipped");

    for (old, new) in [("when(", "when(knownval(after = current.charge) and "), ("= after)", "= 50.0)")] {
        folder.write("model.b", model.replace(old, new));
        assert_eq!(folder.brahms(&["check", ".", "--json"]).exits(0).json()["warnings"], 0, "{new}");
        assert_eq!(with(&["--json"]).json()["warnings"], json!([]));
    }
}

#[test]
fn a_model_that_never_ends_is_told_to_give_until() {
    let folder = Folder::with_model(&MODEL.replace("post {", "post { repeat: true;"));
    sampled(&folder, &["--until", "1m", "--csv", "rows.csv", "--runs", "1"]).exits(0);
    let kept = folder.read("rows.csv");
    sampled(&folder, &["-p", "true", "--csv", "rows.csv", "--runs", "1"]).exits(2).says("needs `until`");
    assert_eq!(folder.read("rows.csv"), kept);
}

#[test]
fn runs_that_meet_an_error_are_counted_and_shown() {
    let folder = Folder::with_model(MODEL);
    let done =
        sampled(&folder, &["--set", "Porter.skill=101", "--runs", "5", "--json"]).exits(1).says("model.b:6:");
    assert_eq!(
        json!([done.json()["endings"]["error"], done.json()["problems"][0]["kind"]]),
        json!([5, "error"])
    );
}

#[test]
fn batches_under_gnu_parallel_give_the_rows_of_one_sample() {
    let folder = Folder::with_model(MODEL);
    let whole = sampled(&folder, &["--runs", "30", "--csv", "-"]).exits(0).says("seed 1.").stdout;
    if !has_peer("parallel", &["--version"]) {
        return;
    }
    let mut parallel = Command::new("parallel");
    parallel.current_dir(folder.path()).env("PARALLEL_HOME", folder.path()).args(["--quote", BINARY]);
    parallel
        .args("sample model.b --seed 1 --runs 10 --first-run {} --csv part-{}.csv ::: 0 10 20".split(' '));
    assert!(parallel.output().unwrap().status.success());
    let parts = [0, 10, 20].map(|first| folder.read(&format!("part-{first}.csv")));
    let rows: Vec<_> = parts.iter().flat_map(|part| part.lines().skip(1)).collect();
    assert_eq!(rows, whole.lines().skip(1).collect::<Vec<_>>());
    assert!(parts.iter().all(|part| part.lines().next() == whole.lines().next()));
}

#[test]
fn no_cell_is_a_formula() {
    let folder = Folder::with_model(MODEL);
    let sweeps = ["--sweep", "Porter.motto=\"=1+2,3\"", "--sweep", "Porter.skill=-1"];
    let rows = sampled(&folder, &[&sweeps[..], &["--runs", "1", "--csv", "-"]].concat()).stdout;
    let row = csv::Reader::from_reader(rows.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!((&row[0], &row[1]), ("\"=1+2,3\"", "-1"));
}

#[test]
fn a_sweep_gives_what_each_setting_gives_alone() {
    let folder = Folder::with_model(MODEL);
    let sweep = ["--sweep", "Porter.skill=0,50,100", "-p", CHANCE];
    let swept = sampled(&folder, &[&sweep[..], &["--json"]].concat()).exits(0).json();
    let alone = sampled(&folder, &["--set", "Porter.skill=50", "-p", CHANCE, "--json"]).json();
    assert_eq!(swept["sweep"][1]["set"], json!({"Porter.skill": "50"}));
    assert_eq!(swept["sweep"][1]["results"], alone["results"]);
    let exact = folder.brahms(&[&["verify", "model.b", "-p", SENT], &sweep[..]].concat()).exits(1);
    let cells = |line: &str| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    let table: Vec<_> = exact.stdout.lines().take(4).map(cells).collect();
    assert_eq!(table, ["Porter.skill p1 p2", "0 fails 0", "50 fails 0.5", "100 holds 1"]);
    insta::assert_snapshot!(sampled(&folder, &sweep).stdout);
}

#[test]
fn a_bad_sweep_is_refused_before_any_run() {
    let folder = Folder::with_model(MODEL);
    sampled(&folder, &["--sweep", "Porter.skill"]).exits(2).says("a slot and its values");
    assert_eq!(sampled(&folder, &["--sweep", "Porter.skill=1,true", "--csv", "-"]).exits(2).stdout, "");
}
