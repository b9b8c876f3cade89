//! The corners of rewards, thresholds and two objectives, and `verify`'s uniform values against samples.

use rayon::prelude::*;
use serde_json::json;

use super::{MOST_STATES, asking, assert_values, number, verify};
use crate::generator::{Mode, generate, seeds};
use crate::support::Folder;

/// Each try takes 10 s, slips one time in a hundred, and gets up one time in two. It may give up instead, and rest for ever.
const CLIMBER: &str = "object Climber instanceof BaseClass {
  attributes: public boolean up; public boolean slipped; public boolean resting; public int zero;
  initial_facts: (current.zero = 0);
  activities: primitive_activity climb() { max_duration: 10; }
  workframes:
    workframe attempt { repeat: true; when(unknown(current.up) and unknown(current.resting))
      do { climb(); conclude((current.slipped = true), fc: 1); conclude((current.up = true), fc: 50); } }
    workframe rest { when(unknown(current.up)) do { conclude((current.resting = true)); } }
}";

const UP: &str = "fact (Climber.up = true)";
const SLIPPED: &str = "fact (Climber.slipped = true)";

/// Five who are alike take 1 or 3 s each, as they choose, and whoever finishes last signs the board.
const CREW: &str = "object Board instanceof BaseClass { attributes: public Crew last; }
group Crew {
  attributes: public boolean done;
  activities: primitive_activity work(int seconds) { max_duration: seconds; }
  workframes:
    workframe quick { when(unknown(current.done)) do { work(1); conclude((current.done = true)); conclude((Board.last = current)); } }
    workframe slow { when(unknown(current.done)) do { work(3); conclude((current.done = true)); conclude((Board.last = current)); } }
}
agent A memberof Crew {} agent B memberof Crew {} agent C memberof Crew {} agent D memberof Crew {} agent E memberof Crew {}";

#[test]
fn a_sum_over_members_is_earned_by_each() {
    let [busy, slow] = ["1 per second while (x does work)", "1 each time (x does slow)"];
    let expected = [
        (format!("expected (sum x in Crew: {busy}) until (finished)"), 10.0),
        (format!("max expected (sum x in Crew: {busy}) until (finished)"), 15.0),
        (format!("expected (sum x in Crew: {slow}) until (finished)"), 2.5),
        (
            format!("<<A, B>> min expected (sum x in Crew: {busy} + sum x in Crew: {slow}) until (finished)"),
            14.0,
        ),
        ("expected (7 each time (true) + 2 each time (finished)) until (finished)".to_owned(), 9.0),
        ("probability (eventually (finished and fact (Board.last = A)))".to_owned(), 0.2),
        ("expected time until (finished)".to_owned(), 3.0 - 2.0 / 32.0),
    ];
    assert_values(CREW, &[], &expected[..]);
    let report = verify(&Folder::with_model(CREW), &[&expected[0].0], &[]);
    assert_eq!(report["searches"][0]["alike"], json!([["A", "B", "C", "D", "E"]]));
}

#[test]
fn what_is_rare_is_not_impossible() {
    let tosses =
        "object Coin instanceof BaseClass { attributes: public int heads; initial_facts: (current.heads = 0);
      workframes: workframe toss { do { TOSSES } } }"
            .replace("TOSSES", &"conclude((current.heads = current.heads + 1), bc: 0, fc: 1);".repeat(6));
    let [ever, never] =
        ["eventually", "always not"].map(|it| format!("probability ({it} fact (Coin.heads = 6))"));
    let asked = [
        (&ever, "<= 0"),
        (&ever, "<= 1e-13"),
        (&ever, "= 1e-12"),
        (&ever, "> 0"),
        (&never, ">= 1"),
        (&never, "< 1"),
    ];
    let report =
        verify(&Folder::with_model(&tosses), &asked.map(|(query, bound)| format!("{query} {bound}")), &[]);
    let verdicts = Vec::from_iter(report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]));
    assert_eq!(verdicts, ["fails", "fails", "holds", "holds", "fails", "holds"]);
}

#[test]
fn a_threshold_is_decided_by_the_bounds() {
    let folder = Folder::with_model(CLIMBER);
    for (query, options, code, words) in [
        (format!("max probability (eventually {UP}) >= 0.7"), &["--until", "20"][..], 0, "holds"),
        (format!("max probability (eventually {UP}) >= 0.8"), &["--until", "20"], 3, "inconclusive"),
        (
            "max time from (Climber does climb) to (not Climber does climb) <= 9".to_owned(),
            &[],
            1,
            "fails, with 10 s",
        ),
        ("max time from (false) to (true) <= 1m".to_owned(), &[], 0, "vacuous"),
        ("max time from (false) to (true) >= 1m".to_owned(), &[], 1, "fails"),
        (format!("waits from (true) to ({UP})"), &[], 0, "needs sample"),
        (format!("waits from (true) to ({UP}) <= 5"), &[], 3, "needs sample"),
        ("long run (time) per (1 each time (Climber does climb)) <= 100".to_owned(), &[], 1, "infinity"),
        (
            "long run (1 each time (Climber does climb)) per (1 each time (true))".to_owned(),
            &[],
            3,
            "neither reward",
        ),
        ("long run (1 per second while (fact (1 / Climber.zero > 0)))".to_owned(), &[], 3, "meets an error"),
        (
            format!("max probability (eventually {UP}) subject to min expected time until ({UP}) <= 3 >= 0"),
            &["--until", "5"],
            3,
            "inconclusive",
        ),
        ("long run (time)".to_owned(), &["--until", "20"], 3, "comes after"),
        (
            format!(
                "max expected time until ({UP}) subject to min probability (eventually {SLIPPED}) <= 0.5"
            ),
            &[],
            3,
            "infinite",
        ),
    ] {
        folder.brahms(&[&["verify", "model.b", "-p", &query], options].concat()).exits(code).says(words);
    }
}

#[test]
fn a_curve_may_end_at_infinity_and_a_bound_may_be_out_of_reach() {
    let [time, safe] =
        [format!("min expected time until ({UP})"), format!("max probability (always not {SLIPPED})")];
    let queries = [
        format!("pareto ({time}, {safe})"),
        format!("{time} subject to {safe} >= 0.99"),
        format!("{safe} subject to {time} <= 19"),
    ];
    let results = &verify(&Folder::with_model(CLIMBER), &queries, &[])["results"];
    let [finite, endless] = &results[0]["points"].as_array().unwrap()[..] else { panic!("{results}") };
    assert!(finite[0] == 20 && (number(&finite[1]) - 99.0 / 101.0).abs() < 1e-6, "{finite}");
    assert_eq!((endless, &results[1]["value"]), (&json!(["infinity", 1]), &json!("infinity")));
    assert!(results[2]["value"].is_null() && results[2]["verdict"].is_null(), "{results}");
}

#[test]
fn uniform_choices_hide_no_divergence() {
    let ditherer = "agent Ditherer { attributes: public int mind; initial_beliefs: (current.mind = 0); thoughtframes:
      thoughtframe doubt { repeat: true; when(knownval(current.mind = 0)) do { conclude((current.mind = 1)); } }
      thoughtframe again { repeat: true; when(knownval(current.mind = 1)) do { conclude((current.mind = 0)); } }
      thoughtframe decide { when(knownval(current.mind = 0)) do { conclude((current.mind = 2)); } } }";
    let report = verify(&Folder::with_model(ditherer), &["probability (eventually finished)"], &[]);
    assert_eq!(
        (&report["results"][0]["value"], &report["problems"][0]["kind"]),
        (&json!(1), &json!("divergence"))
    );
}

#[test]
fn a_faulty_query_is_refused_with_its_cause() {
    let folder = Folder::with_model(CLIMBER);
    for (query, cause) in [
        ("probability (eventually finished) >= 95", "at most 1"),
        ("long run (1e16 each time (finished))", "more than 1e15"),
        ("long run (time) per (1e-322 each time (finished))", "at least 1e-15"),
        ("long run (enrgy)", "no `reward` before this defines `enrgy`"),
        ("long run (1 each time (eventually finished))", "no temporal operator"),
        ("pareto (min long run (time), max probability (eventually finished))", "one of two objectives"),
        ("pareto (expected time until (finished), max probability (eventually finished))", "`min` or `max`"),
        (
            "min expected time until (finished) subject to max probability (always (Climber idle -> eventually finished)) >= 1",
            "cannot be traded",
        ),
    ] {
        folder.brahms(&["verify", "model.b", "-p", query]).exits(2).says(cause);
    }
}

#[test]
fn samples_cover_the_uniform_values_as_often_as_they_should() {
    let covers = |seed: u64| {
        let generated = generate(seed, Mode::Dynamic);
        let options = Vec::from_iter(generated.options.iter().map(String::as_str));
        let folder = Folder::with_model(&generated.model);
        let report =
            verify(&folder, &generated.uniform, &[&options[..], &["--max-states", MOST_STATES]].concat());
        if report["complete"] == false || report["problems"] != json!([]) {
            return Vec::new();
        }
        let until: &[&str] = if options.contains(&"--until") { &[] } else { &["--until", "400"] };
        let seed = seed.to_string();
        let sample = ["sample", "model.b", "--json", "--runs", "200", "--seed", &seed];
        let sample =
            folder.brahms(&[&sample, &options[..], until, &asking(&generated.uniform)].concat()).json();
        let each = report["results"].as_array().unwrap().iter().zip(sample["results"].as_array().unwrap());
        let compared = each.filter(|(exact, found)| exact["verdict"].is_null() && found["lower"].is_number());
        Vec::from_iter(compared.filter(|(exact, _)| exact["value"].is_number()).map(|(exact, found)| {
            let [value, lower, upper] = [&exact["value"], &found["lower"], &found["upper"]].map(number);
            let miss = (lower - value).max(value - upper) - 1e-6;
            // Where every run gave the same, a rare one may have been missed.
            let is_far = miss > (upper - lower).max(0.05 * value.max(1.0));
            assert!(!is_far, "seed {seed}: {} is {value}, but {found}", exact["text"]);
            (
                lower < value + 1e-6 && value - 1e-6 < upper,
                lower > 0.0 && lower < upper && upper != 1.0 && upper.is_finite(),
            )
        }))
    };
    let all: Vec<(bool, bool)> = seeds(40).into_par_iter().flat_map_iter(covers).collect();
    let uncertain = Vec::from_iter(all.iter().filter(|it| it.1));
    let [missed, missed_uncertain] =
        [all.iter().filter(|it| !it.0).count(), uncertain.iter().filter(|it| !it.0).count()];
    println!(
        "{missed} of {} intervals miss; {missed_uncertain} of the {} that chance moves",
        all.len(),
        uncertain.len()
    );
    let expected = 0.05 * uncertain.len() as f64;
    assert!(uncertain.len() >= 5 && missed_uncertain as f64 <= expected + 3.0 * expected.sqrt() + 1.0);
}
