//! `brahms verify` and `brahms prove`: what they report beyond the verdict.

mod limits;
mod natural_size;
mod prove;
mod verdicts;

use serde_json::{Value, json};

use crate::support::{Finished, Folder};

const WAITER: &str = "
agent Waiter {
  attributes: public boolean ordered; public boolean served; public boolean tipped; public boolean open;
  initial_facts: (current.open = true);
  activities:
    primitive_activity listen() { max_duration: 20; }
    primitive_activity fetch() { random: true; min_duration: 10; max_duration: 30; }
  workframes:
    workframe table {
      detectables: detectable tip { detect((current.tipped = true)) then abort; }
      do { listen(); conclude((current.ordered = true)); fetch(); conclude((current.served = true)); }
    }
    workframe thank { when(knownval(current.tipped = true)) do { listen(); } }
}";

/// It looks again each minute, and half the time does not notice.
const LOOKOUT: &str = "
agent Lookout {
  attributes: public boolean seen;
  initial_beliefs: (current.seen = false);
  activities: primitive_activity scan() { max_duration: 60; }
  workframes:
    workframe look {
      repeat: true; when(knownval(current.seen = false))
      do { scan(); conclude((current.seen = true), bc:50, fc:0); }
    }
}";

const SIGNERS: &str = "
object Board instanceof BaseClass { attributes: public Cooks signedBy; }
agent Abe {
  attributes: public boolean rested;
  activities: primitive_activity rest() { max_duration: 10; }
  workframes: workframe lunch { do { rest(); conclude((current.rested = true)); } }
}
group Cooks {
  activities: primitive_activity cook() { max_duration: 10; }
  workframes: workframe lunch { do { cook(); conclude((Board.signedBy = current), bc:0); } }
}
agent Ada memberof Cooks {}
agent Ben memberof Cooks {}";

const ORDERED: &str = "fact (Waiter.ordered = true)";
const SERVED: &str = "fact (Waiter.served = true)";
const TIPPED: &str = "fact (Waiter.tipped = true)";

fn verify(model: &str, formulas: &[&str], options: &[&str]) -> Finished {
    let formulas = formulas.iter().flat_map(|formula| ["-p", formula]);
    let arguments = ["verify", "model.b"].into_iter().chain(formulas).chain(options.iter().copied());
    Folder::with_model(model).brahms(&Vec::from_iter(arguments))
}

/// The result for one formula, with the reductions and without.
fn results(model: &str, formula: &str, code: i32) -> [Value; 2] {
    [&["--json"][..], &["--json", "--unreduced"]]
        .map(|options| verify(model, &[formula], options).exits(code).json()["results"][0].take())
}

fn with_props(model: &str, props: &str, options: &[&str]) -> Finished {
    let folder = Folder::with_model(model);
    folder.write("model.props", props);
    folder.brahms(&[&["verify", "model.b", "--props", "model.props"], options].concat())
}

#[test]
fn a_vacuous_property_comes_with_its_reason() {
    for (formula, reason) in [
        (format!("always ({TIPPED} -> eventually {SERVED})"), "is never true"),
        (format!("always (settled -> ({TIPPED} -> {SERVED}))"), "is never true"),
        (format!("always (eventually {SERVED} or not {TIPPED})"), "is never true"),
        (format!("not eventually ({TIPPED} and always not {SERVED})"), "is never true"),
        (format!("whenever ({TIPPED}) (within 5 ({SERVED}))"), "is never true"),
        (format!("{ORDERED} -> eventually {TIPPED}"), "false at the start"),
        (format!("always ({ORDERED} -> eventually fact (Waiter.open = true))"), "is always true"),
        (format!("always {ORDERED} -> eventually {ORDERED}"), "any model"),
    ] {
        for result in results(WAITER, &formula, 0) {
            assert_eq!(result["vacuous"], true, "{result}");
            assert!(result["reason"].as_str().unwrap().contains(reason), "{result}");
        }
    }
}

#[test]
fn a_conjunction_is_vacuous_if_one_part_is_valid_and_the_other_never_triggered() {
    let formula = format!("({SERVED} or not {SERVED}) and always ({TIPPED} -> within 5 ({ORDERED}))");
    assert_eq!(results(WAITER, &formula, 0).map(|it| it["vacuous"] == true), [true; 2]);
    let true_at_first = format!("always ({SERVED} or time <= 50)");
    assert_eq!(results(WAITER, &true_at_first, 0).map(|it| it["vacuous"] == true), [false; 2]);
}

#[test]
fn a_property_that_says_something_is_not_vacuous() {
    for formula in [
        format!("always ({ORDERED} -> eventually {SERVED})"),
        format!("always (settled -> not {TIPPED})"),
        "always (finished -> not Waiter does fetch)".to_owned(),
        format!("always not {TIPPED}"),
    ] {
        results(WAITER, &formula, 0)
            .iter()
            .for_each(|result| assert_eq!(result["vacuous"], false, "{result}"));
    }
}

#[test]
fn coverage_lists_what_no_run_uses() {
    let report = verify(WAITER, &[], &["--json"]).exits(0).json();
    assert_eq!(report["never_started"], json!(["Waiter.thank"]));
    assert_eq!(report["never_fired"], json!(["Waiter.tip"]));
    verify(WAITER, &[], &[]).says("Never started: Waiter.thank.");
}

#[test]
fn there_is_no_coverage_from_a_search_that_an_error_cut() {
    let model = WAITER.replace("public boolean open;", "public boolean open; public int share;").replace(
        "do { listen(); conclude((current.ordered",
        "do { conclude((current.share = 0)); conclude((current.share = 1 / current.share)); conclude((current.ordered",
    );
    let report = verify(&model, &[], &["--json"]).exits(1).json();
    assert_eq!((&report["problems"][0]["kind"], &report["never_started"]), (&json!("error"), &Value::Null));
}

#[test]
fn a_warning_that_some_run_meets_stands_beside_the_verdicts() {
    let model = "
    agent Bot {
      attributes: public double charge;
      workframes: workframe trip { variables: forone(double) after; do { conclude((current.charge = after)); } }
    }";
    let report = verify(model, &["terminates"], &["--json"]).exits(0).json();
    assert!(report["warnings"][0]["message"].as_str().unwrap().contains("skipped"), "{report}");
    verify(model, &["terminates"], &[]).says("Some run meets a warning: model.b:4:");
}

#[test]
fn coverage_tells_apart_detectables_of_one_name() {
    let model = WAITER.replace(
        "workframe thank { when(knownval(current.tipped = true))",
        "workframe greet { priority: 1; detectables: detectable tip { detect((current.open = true)) then abort; }",
    );
    assert_eq!(verify(&model, &[], &["--json"]).exits(0).json()["never_fired"], json!(["Waiter.table.tip"]));
}

#[test]
fn a_missed_deadline_shows_the_slow_duration_and_the_moment() {
    verify(WAITER, &[&format!("always ({ORDERED} -> within 29 ({SERVED}))")], &[])
        .exits(1)
        .says("! by chance needs 30s for fetch")
        .says("awaited since 00:00:20 does not come by 00:00:49");
}

#[test]
fn a_hidden_duration_is_replayed_at_the_length_that_the_search_found() {
    for result in results(WAITER, &format!("always not (settled and time = 37 and {SERVED} and finished)"), 1)
    {
        let events = result["trace"]["events"].as_array().unwrap();
        let served = events.iter().find(|event| event["slot"] == "Waiter.served").unwrap();
        assert_eq!(served["time"], 37);
        assert_eq!(result["trace"]["loop_from"], Value::Null);
    }
}

#[test]
fn a_lasso_is_short_marked_and_known_to_be_bad_luck() {
    let formula = "eventually Lookout believes (Lookout.seen = true)";
    for result in results(LOOKOUT, formula, 1) {
        let events = result["trace"]["events"].as_array().unwrap();
        let in_loop = &events[result["trace"]["loop_from"].as_u64().unwrap() as usize..];
        let scans = in_loop.iter().filter(|event| event["name"] == "scan" && event["phase"] == "end");
        assert_eq!(scans.count(), 1, "{result}");
        assert_eq!(result["probability_zero"], true);
    }
    verify(LOOKOUT, &[formula], &[])
        .says("the loop begins")
        .says("by chance (50%) does not")
        .says("probability 1");
}

#[test]
fn a_race_names_the_instant_the_performers_the_slot_and_the_outcomes() {
    for options in [&[][..], &["--unreduced"], &["--order", "declared"]] {
        let report = verify(SIGNERS, &["race free"], &[options, &["--json"]].concat()).exits(1).json();
        let race = &report["results"][0]["contrast"];
        let sorted = |list: &Value| {
            let mut names: Vec<_> = list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
            names.sort_unstable();
            names.join(" ")
        };
        assert_eq!((&race["time"], sorted(&race["performers"])), (&json!(10), "Ada Ben".to_owned()));
        assert_eq!(race["differences"][0]["slot"], "Board.signedBy");
        assert_eq!(sorted(&race["differences"][0]["outcomes"]), "Ada Ben");
    }
}

#[test]
fn orders_that_only_a_race_tries_give_no_problem_and_no_coverage() {
    let model = "
    object S instanceof BaseClass { attributes: public int d; public int r; initial_facts: (current.d = 0); }
    object A instanceof BaseClass { workframes: workframe a { when(knownval(S.d = 0)) do { conclude((S.d = 1)); } } }
    object B instanceof BaseClass {
      workframes:
        workframe b { when(knownval(S.d < 5)) do { conclude((S.r = 1 / S.d)); } }
        workframe early { when(knownval(S.d = 0)) do { conclude((S.r = 0)); } }
    }";
    let report = verify(model, &["race free"], &["--order", "declared", "--json"]).exits(1).json();
    assert_eq!((&report["problems"], &report["never_started"]), (&json!([]), &json!(["B.early"])));
}

#[test]
fn each_saved_run_replays() {
    let folder = Folder::with_model(&format!("{LOOKOUT}{SIGNERS}"));
    let formulas = ["-p", "terminates", "-p", "race free", "-p", "always not Abe believes (Abe.rested)"];
    folder.brahms(&[&["verify", "model.b", "--traces", "out/runs"][..], &formulas].concat()).exits(1);
    for name in ["p1", "p2", "p2.other", "p3"] {
        let replayed = folder.brahms(&["replay", "model.b", &format!("out/runs/{name}.ron")]);
        assert!(replayed.code < 2 && replayed.stdout.contains("Lookout"), "{name}: {replayed:?}");
    }
}

#[test]
fn an_assumption_restricts_only_what_follows_it() {
    let props = "let seen = Lookout believes (Lookout.seen = true);
        property before fails: terminates;
        assume eventually seen;
        property after: terminates;
        property looks_once fails: possible (always not seen);
        property quick fails: within 1h (seen);";
    let report = with_props(LOOKOUT, props, &["--json"]).exits(0).json();
    let verdicts = Vec::from_iter(report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]));
    assert_eq!(verdicts, ["fails", "holds", "fails", "fails"]);
}

#[test]
fn assumptions_that_no_run_satisfies_are_an_error() {
    with_props(WAITER, &format!("assume eventually {TIPPED}; property all: always false;"), &[])
        .exits(2)
        .says("no run satisfies the assumptions of `all`");
    let broken_before_the_cut = format!("assume always not {ORDERED}; property all: always false;");
    with_props(WAITER, &broken_before_the_cut, &["--until", "25"]).exits(2).says("no run satisfies");
}

#[test]
fn an_expected_failure_that_holds_is_a_failure() {
    with_props(WAITER, "property stuck fails: terminates;", &[]).exits(1).says("but was expected to fail");
}

#[test]
fn a_cut_gives_up_to_or_bounds() {
    let delay = format!("max time from ({ORDERED}) to ({SERVED})");
    let formulas = [&format!("always not {TIPPED}"), &delay, &format!("eventually (time = 5 and {TIPPED})")];
    let report = verify(WAITER, &formulas.map(String::as_str), &["--until", "35", "--json"]).exits(1).json();
    let [safe, delay, past] = [0, 1, 2].map(|index| &report["results"][index]);
    assert_eq!((&safe["verdict"], &safe["up_to"]), (&json!("holds"), &json!(35)));
    assert_eq!(delay["verdict"], "inconclusive");
    assert_eq!((&delay["lower"], &delay["upper"]), (&json!(15), &json!("infinity")));
    assert_eq!(past["verdict"], "fails");
}

#[test]
fn a_time_from_what_never_happens_is_null() {
    for result in results(WAITER, &format!("min time from ({TIPPED}) to ({SERVED})"), 0) {
        assert_eq!(result.get("value"), Some(&Value::Null));
    }
}

#[test]
fn an_atom_with_an_error_at_the_start_decides_nothing() {
    let model = "agent Clerk { attributes: public int n; initial_facts: (current.n = 0); }";
    for result in results(model, "always fact (1 / Clerk.n = 1)", 3) {
        assert_eq!(result["verdict"], "inconclusive");
    }
}

#[test]
fn a_formula_with_no_temporal_operator_is_said_to_hold_only_at_the_start() {
    let folder = Folder::with_model(include_str!("../../models/countdown.b"));
    let ask = |command, formula| folder.brahms(&[command, "model.b", "--html", "page.html", "-p", formula]);
    ask("run", "fact (C.n = 5)").exits(0).says("true at the start").says("write `always");
    ask("sample", "fact (C.n = 5)").exits(0).says("true at the start").says("write `always");
    ask("verify", "fact (C.n = 4)").exits(1).says("fails at the start");
    ask("verify", "fact (C.n = 5)").exits(0).says("holds at the start").says("write `always");
    assert!(folder.read("page.html").contains("holds at the start"));
    assert!(!ask("verify", "always fact (C.n <= 5)").exits(0).stdout.contains("the start"));
    let cut = folder.brahms(&["run", "model.b", "--until", "3", "-p", "always fact (C.n > 0)"]);
    cut.exits(0).says("true up to 00:00:03");
}
