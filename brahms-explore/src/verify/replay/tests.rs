//! A false claim about a run is caught. Each comes from searching one model and replaying another.

use brahms_model::load::{model_from_text, properties_from_formulas};
use brahms_model::program::Program;
use brahms_syntax::SourceMap;

use super::*;
use crate::graph::Graph;
use crate::limits::Unlimited;
use crate::verify::{Options, Plan};

/// Whether the only run of `searched`, to its end or round its loop, is borne out by `simulated`.
fn is_borne_out(searched: &str, simulated: &str, broken: Option<&str>) -> bool {
    let [(searched, plan), (program, _)] = [searched, simulated].map(|step| {
        let text = format!(
            "agent A {{ attributes: public int n; public int tally;
               initial_beliefs: (current.n = 1); (current.tally = 0);
               activities: primitive_activity tick() {{ max_duration: 5; }}
               workframes: workframe w {{ repeat: true; when((current.n > 0)) do {{
                 tick(); conclude((current.tally = current.tally + 1), fc: 0); conclude((current.n = {step}), fc: 0);
               }} }} }}"
        );
        let mut model = model_from_text(&text).unwrap();
        let formulas = [broken.unwrap_or("always eventually settled"), "terminates"];
        let plan = Plan::new(properties_from_formulas(&mut model, &formulas).unwrap(), Options::default());
        (Program::new(model), plan.unwrap())
    });
    let space = crate::search::explore(plan.question(&searched), &Unlimited, &mut |_| false);
    let mut run = Run { path: vec![Graph::START], loop_from: None };
    while let (None, &[next]) = (run.loop_from, space.graph().successors(run.path[run.path.len() - 1])) {
        run.loop_from = run.path.iter().position(|&node| node == next);
        run.path.push(next);
    }
    let mut sources = SourceMap::default();
    sources.add("model.b", " ".repeat(1000));
    let (sources, limits) = (&sources, &Unlimited);
    let verification =
        Verification { program: &program, plan: &plan, sources, search_limits: limits, check_limits: limits };
    let formula = plan.properties.properties[0].formulas()[0];
    let claimed = if broken.is_some() { Claimed::Broken(formula) } else { Claimed::Ending };
    Replayer { verification, space: &*space }.show(&run, claimed).is_ok()
}

#[test]
fn an_error_must_be_met_with_the_same_place_and_message() {
    let divides = "1 / (current.n - 1)";
    assert!(is_borne_out(divides, divides, None));
    for other in ["0 / (current.n - 0)", "2 ^ (current.n - 2)", " 1 / (current.n - 1)"] {
        assert!(!is_borne_out(divides, other, None), "{other}");
    }
}

#[test]
fn a_loop_must_come_back_to_its_state_but_for_what_nothing_reads() {
    assert!(is_borne_out("current.n + 0", "current.n + 0", None));
    assert!(!is_borne_out("current.n + 0", "current.n + 1", None));
}

#[test]
fn a_formula_must_be_broken_and_not_only_left_open() {
    let divides = "1 / (current.n - 1)";
    assert!(is_borne_out(divides, divides, Some("within 4 (A believes (A.n = 7))")));
    assert!(!is_borne_out(divides, divides, Some("within 6 (A believes (A.n = 7))")));
}
