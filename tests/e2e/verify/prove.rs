use serde_json::json;

use crate::support::brahms;

#[test]
fn valid_formulas_are_proved() {
    for formula in [
        "always p -> eventually p",
        "eventually always p -> always eventually p",
        "(p until q) <-> ((p unless q) and eventually q)",
        "always (p -> within 5 (q)) -> always (p -> within 1m (q))",
        "always (p -> eventually q) -> whenever (p) (eventually q)",
    ] {
        brahms(&["prove", formula]).exits(0).says("valid");
    }
}

#[test]
fn a_refutation_is_a_lasso() {
    let answer = brahms(&["prove", "--json", "always eventually p -> eventually always p"]).exits(1).json();
    let states = answer["lasso"]["states"].as_array().unwrap();
    let in_loop = &states[answer["lasso"]["loop_from"].as_u64().unwrap() as usize..];
    let shown = |atoms| in_loop.iter().any(|state| state["true"] == atoms);
    assert!(in_loop.len() == 2 && shown(json!(["p"])) && shown(json!([])), "{answer}");
    brahms(&["prove", "eventually p -> within 1h (p)"]).exits(1).says("3601 s  p").says("the loop begins");
}

#[test]
fn what_is_no_formula_is_refused() {
    for text in ["always (", "terminates", "min probability (eventually p)", ""] {
        brahms(&["prove", text]).exits(2);
    }
}
