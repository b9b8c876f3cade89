//! What a result rests on reaches the terminal, the JSON and the page in the same words.

use serde_json::Value;

use crate::support::Folder;
use crate::timeline::data_of;

/// The parcel is sent with the chance `skill`, after 10 s or more.
pub const POST: &str = "agent Porter {
  attributes: public double skill; public int slowest; public int age; public boolean sent; public boolean back;
  initial_beliefs: (current.skill = 30.0); (current.slowest = 20); (current.age = 0);
  activities: primitive_activity carry(int most) { random: true; min_duration: 10; max_duration: most; }
  workframes: workframe post {
    do { carry(current.slowest); conclude((current.sent = true), fc: current.skill); conclude((current.back = true)); } } }";

const SENT: &str = "max probability (eventually fact (Porter.sent = true))";

pub fn folder() -> Folder {
    let folder = Folder::with_model(POST);
    folder.write(
        "sent.props",
        "let sent = fact (Porter.sent = true); assume eventually sent; property ends: eventually finished;",
    );
    folder.write(
        "count.b",
        include_str!("../models/countdown.b").replace("n > 0", "n < 9").replace("n - 1", "n - 2"),
    );
    folder.brahms(&["verify", "model.b", "-p", SENT, "--strategy", "best.ron"]).exits(0);
    folder
}

/// A command, and the kind and the words of a condition of its first result.
pub fn cases() -> Vec<(Vec<&'static str>, &'static str, &'static str)> {
    let shared: [(&[&str], _, _); 4] = [
        (&["--props", "sent.props"], "assumption", "assuming eventually sent"),
        (&["-p", SENT, "--order", "declared"], "order", "with turns in the declared order only"),
        (&["-p", SENT, "--set", "Porter.slowest=12"], "set", "with Porter.slowest=12"),
        (&["-p", SENT, "--until", "15"], "until", "with no run followed beyond 00:00:15"),
    ];
    let sampled: [(&[&str], _, _); 3] = [
        (&["-p", SENT, "--until", "5"], "undecided", "cut off undecided in 1,000 runs"),
        (
            &["--props", "sent.props", "--set", "Porter.skill=0"],
            "excluded",
            "left out by an assumption in 1,000 runs",
        ),
        (&["-p", SENT, "--strategy", "best.ron"], "strategy", "following the strategy best.ron"),
    ];
    let endless = ["verify", "count.b", "-p", "always fact (C.n < 9)", "--max-states", "100"];
    let mut cases = vec![
        (endless.to_vec(), "cut", "CUT SHORT by the limit on states"),
        (endless.to_vec(), "cut", "no failure in the first 1m"),
        (
            vec!["verify", "model.b", "-p", SENT, "--until", "15"],
            "bounds",
            "all that is known is that it is from 0.1636364 to",
        ),
    ];
    for command in ["run", "sample", "verify"] {
        let own = sampled.iter().filter(|_| command == "sample");
        cases.extend(
            shared
                .iter()
                .chain(own)
                .map(|&(options, kind, text)| ([&[command, "model.b"], options].concat(), kind, text)),
        );
    }
    cases
}

#[test]
fn each_kind_is_in_the_terminal_the_json_and_the_page_with_a_sweep_or_without() {
    let folder = folder();
    for (arguments, kind, text) in cases() {
        let sweep = if arguments[1] == "count.b" { "C.n=4,5" } else { "Porter.age=1,2" };
        let can_sweep = arguments[0] != "run" && kind != "strategy";
        for sweep in [&[][..], &["--sweep", sweep]].into_iter().take(1 + usize::from(can_sweep)) {
            let with = |more: &[&str]| folder.brahms(&[&arguments[..], sweep, more].concat());
            with(&["--html", "page.html"]).says(text);
            let has = |conditions: &Value| {
                let mut all = conditions.as_array().unwrap().iter();
                all.any(|it| it["kind"] == kind && it["text"].as_str().unwrap().starts_with(text))
            };
            let page = &data_of(&folder, "page.html")["reports"][0];
            assert!(has(&page["conditions"]) || has(&page["results"][0]["conditions"]), "{text}: {page}");
            let done = with(&["--json"]);
            let document = if arguments[0] == "run" { done.events().pop().unwrap() } else { done.json() };
            let document = if sweep.is_empty() { &document } else { &document["sweep"][0] };
            assert!(has(&document["results"][0]["conditions"]), "{text}: {document}");
        }
    }
}

#[test]
fn a_verdict_names_what_it_rests_on_and_so_does_a_row() {
    let folder = folder();
    let with = |command, more: &[&str]| {
        folder.brahms(&[&[command, "model.b", "--props", "sent.props", "--order", "declared"], more].concat())
    };
    with("verify", &[]).exits(0).says("holds in the declared order under 1 assumption");
    let rows = with("sample", &["--runs", "20", "--seed", "1", "--csv", "-"]).stdout;
    assert!(rows.lines().next().unwrap().ends_with(",conditions"), "{rows}");
    assert!(rows.lines().skip(1).all(|row| row.ends_with(",with turns in the declared order only; ends assuming eventually sent")), "{rows}");
}

#[test]
fn the_time_that_a_cut_search_covers_is_before_any_failure() {
    let folder = folder();
    let verify =
        |formula| folder.brahms(&["verify", "count.b", "-p", formula, "--max-states", "100", "--json"]);
    let covered = verify("always fact (C.n > -300)").exits(3).json()["covered"].as_u64().unwrap();
    assert!((60..100).contains(&covered), "{covered}");
    let open = folder.brahms(&[
        "verify",
        "count.b",
        "-p",
        "min time from (C does wait) to (finished)",
        "--max-states",
        "1",
    ]);
    assert!(!open.exits(3).stdout.contains("infinity"));
}

#[test]
fn a_cut_search_names_only_the_few_things_most_worth_bounding() {
    let done = Folder::with_model(include_str!("../models/copies.b")).brahms(&[
        "verify",
        "model.b",
        "--max-states",
        "200",
    ]);
    let text = done.exits(3).says("bound what has the most distinct values").stdout;
    assert!(text.lines().count() <= 12, "{text}");
}
