//! Searches with pure activities, against twins in plain Brahms and against sums done by hand.

use serde_json::Value;

use super::{CART, lines, python, shell, with_python, with_shell};
use crate::support::{Finished, Folder};

const SEARCHES: [&[&str]; 3] = [&[], &["--unreduced"], &["--threads", "1", "--zones"]];

/// A route is chosen, and then may go badly: the steep one with odds of 0.3, the flat one of 0.1.
const ROUTES: &str = "steep = call.choose(['steep', 'flat']) == 'steep'
bad = call.chance(0.3 if steep else 0.1)
call.bind('after', call.args['before'] - (call.fact('Ramp.slope') if steep else 3) - 5 * bad)";

fn twin() -> String {
    let route = |name: &str, cost: &str, odds: u32| {
        format!(
            "workframe {name} {{ repeat: true; when (knownval(current.trips < 3)) do {{
               go();
               conclude((current.extra = 0)); conclude((current.extra = 5), bc: {odds}, fc: 0);
               conclude((current.charge = current.charge - {cost} - current.extra));
               conclude((current.trips = current.trips + 1));
             }} }}"
        )
    };
    format!(
        "agent Cart {{
           attributes: public int charge; public int trips; public int extra;
           initial_beliefs: (current.charge = 20); (current.trips = 0);
           activities: primitive_activity go() {{ max_duration: 10; }}
           workframes: {} {}
         }}",
        route("steep", "2", 30),
        route("flat", "3", 10)
    )
}

fn answers(finished: &Finished) -> Vec<Value> {
    let rounded =
        |it: &Value| it["value"].as_f64().map_or(it["verdict"].clone(), |it| format!("{it:.9}").into());
    finished.json()["results"].as_array().unwrap().iter().map(rounded).collect()
}

fn asking<'a>(formulas: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    formulas.iter().flat_map(|&it| ["-p", it]).chain(["--json"]).chain(more.iter().copied()).collect()
}

#[test]
fn a_pure_activity_gives_the_answers_of_its_plain_twin() {
    let Some(folder) = with_python(CART, true, ROUTES) else { return };
    let formulas = [
        "max probability (eventually Cart believes (Cart.charge < 8))",
        "min probability (eventually Cart believes (Cart.charge < 8))",
        "<<Cart>> min probability (eventually Cart believes (Cart.charge < 3))",
        "min expected time until (finished or Cart believes (Cart.charge < 12))",
        "always not Cart believes (Cart.charge < -4)",
        "always not Cart believes (Cart.charge < -3)",
        "deterministic",
    ];
    let plain = answers(
        &Folder::with_model(&twin()).brahms(&[&["verify", "model.b"], &asking(&formulas, &[])[..]].concat()),
    );
    assert_eq!(plain[4..], ["holds", "fails", "fails"]);
    assert!(
        plain[0] != plain[1] && plain[..3].iter().all(|it| it.as_str().unwrap().starts_with("0.")),
        "{plain:?}"
    );
    for search in SEARCHES {
        let found = python(&folder, "verify", &asking(&formulas, search)).exits(1);
        assert_eq!(answers(&found), plain, "{search:?}");
        assert_eq!(found.json()["conditions"][0]["text"], "with test.Code taken to be pure");
    }
}

/// The charge falls only if the guess is the same as the toss.
fn guessing(toss_first: bool) -> Option<Folder> {
    let (toss, guess) = ("toss = call.chance(0.25)", "guess = call.choose([True, False])");
    let (first, second) = if toss_first { (toss, guess) } else { (guess, toss) };
    let rest = "call.bind('after', call.args['before'] - (toss == guess and call.chance(0.5)))";
    with_python(CART, true, &format!("{first}\n{second}\n{rest}"))
}

const ALL_THREE: &str = "max probability (eventually Cart believes (Cart.charge = 17))";

#[test]
fn a_choice_sees_the_chance_before_it_and_not_that_after() {
    for (toss_first, odds) in [(true, 0.5_f64), (false, 0.375)] {
        let Some(folder) = guessing(toss_first) else { return };
        for search in SEARCHES {
            let asked = asking(&[ALL_THREE, "always not Cart believes (Cart.charge = 17)"], search);
            let found = python(&folder, "verify", &asked).exits(1);
            assert_eq!(answers(&found), [format!("{:.9}", odds.powi(3)), "fails".to_owned()], "{search:?}");
        }
    }
}

#[test]
fn a_strategy_makes_the_choices_of_a_host() {
    let Some(folder) = guessing(true) else { return };
    python(&folder, "verify", &["-p", ALL_THREE, "--strategy", "best.ron"]).exits(0);
    let asked = asking(&[ALL_THREE], &["--strategy", "best.ron", "--runs", "2000", "--seed", "1"]);
    let value = python(&folder, "sample", &asked).exits(0).json()["results"][0]["value"].as_f64().unwrap();
    assert!((value - 0.125).abs() < 0.025, "{value}");
}

#[test]
fn a_strategy_is_not_followed_on_the_word_of_an_activity_that_is_not_pure() {
    let Some(folder) = with_python(CART, true, "call.bind('after', 1)") else { return };
    let query = "max probability (eventually Cart believes (Cart.charge = 1))";
    python(&folder, "verify", &["-p", query, "--strategy", "best.ron"]).exits(0);
    let fickle = "state.append(1); call.bind('after', len(state) % 2)";
    folder.write("code.py", folder.read("code.py").replace("call.bind('after', 1)", fickle));
    python(&folder, "sample", &["-p", query, "--strategy", "best.ron", "--runs", "50"]).exits(2).says("pure");
    python(&folder, "run", &["--strategy", "best.ron"]).exits(2).says("pure");
}

#[test]
fn a_counterexample_replays_with_no_host_and_a_graph_is_exported() {
    let Some(folder) = with_python(CART, true, ROUTES) else { return };
    let formula = "always not Cart believes (Cart.charge < 0)";
    python(&folder, "verify", &["-p", formula, "--traces", "found"]).exits(1).says("draws true in drain");
    folder.brahms(&["replay", "model.b", "found/p1.ron", "-p", formula]).exits(1).says("from drain");
    python(&folder, "export", &["--to", "prism", "-p", ALL_THREE]).exits(0).says("9/10");
    python(&folder, "export", &["--to", "dot"]).exits(0).says("digraph");
}

#[test]
fn no_reduction_forgets_what_a_host_reads_and_whom_it_tells_apart() {
    // Only the host reads `Ramp.laps`, only it writes `Ramp.worn`, and only it knows `B` from `A`.
    let model = r#"object Ramp instanceof BaseClass { attributes: public int laps; public boolean worn; initial_facts: (current.laps = 0); }
        group Crew { activities: java look() { random: true; min_duration: 1; max_duration: 12; class: "test.Code"; }
          workframes: workframe shift { do { look(); } } }
        agent A memberof Crew {} agent B memberof Crew {}
        agent Porter { activities: primitive_activity walk() { max_duration: 11; }
          workframes: workframe lap { do { walk(); conclude((Ramp.laps = 1), bc: 0); } } }"#;
    let body =
        "if str(call.performer) == 'B' and call.fact('Ramp.laps') == 1: call.set_fact('Ramp.worn', True)";
    let Some(folder) = with_python(model, true, body) else { return };
    let worn = "(eventually fact (Ramp.worn = true))";
    let formulas = [
        "always not fact (Ramp.worn = true)",
        &format!("max probability {worn}"),
        &format!("min probability {worn}"),
    ];
    for search in SEARCHES {
        let found = python(&folder, "verify", &asking(&formulas, search)).exits(1);
        assert_eq!(answers(&found), ["fails", "0.166666667", "0.083333333"], "{search:?}");
    }
}

#[test]
fn what_cannot_be_explored_is_refused_with_no_verdict() {
    for (pure, body, wanted) in [
        (false, "pass", "`drain` (test.Code) is not pure"),
        (true, "call.random.random()", "`test.Code` uses `random`"),
        (true, "call.time", "`test.Code` reads the time"),
        (true, "state.append(1)\ncall.bind('after', len(state))", "two different answers"),
        // Only the audit at the end can catch this one.
        (
            true,
            "state.append(1)\ncall.bind('after', call.args['before'] - 1 - (len(state) > 6))",
            "two different answers",
        ),
    ] {
        let Some(folder) = with_python(CART, pure, body) else { return };
        for (command, more) in [
            ("verify", &["--threads", "1"][..]),
            ("verify", &["--unreduced"]),
            ("export", &["--to", "prism", "--threads", "1"]),
        ] {
            let refused = python(&folder, command, &[&["-p", "always true"], more].concat()).exits(2);
            assert_eq!(refused.says(wanted).says("model.b:").stdout, "");
        }
    }
}

#[test]
fn a_search_asks_each_new_call_at_most_three_times() {
    let folder =
        with_shell(&CART.replace("< 3", "< 50"), r#"say '{"type":"bind","parameter":"after","value":20}'"#);
    shell(&folder, "verify", &["-p", "terminates", "--threads", "1"]).exits(0);
    let calls = lines(&folder, "calls");
    assert!(calls.len() == 3 && calls.iter().all(|it| *it == calls[0] && it["time"].is_null()), "{calls:?}");
}
