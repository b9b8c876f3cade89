//! The layers under [`Successors`], one step at a time.

use std::collections::BTreeSet;

use brahms_model::analysis::{Alike, Relevance, Values};
use brahms_model::ir::Order;
use brahms_model::load::{model_from_text, properties_from_formulas};
use brahms_model::program::Program;

use super::instants::Step;
use super::instants::blocks::Expansion;
use super::shared::Shared;
use super::successors::{Purpose, Successors};
use crate::limits::Unlimited;
use crate::space::Question;
use crate::verify::{Options, Plan};

/// How many different states four clerks can be in after the start, and after each of so many waits.
fn widths(duration: &str, deed: &str, sorted: bool, waits: usize) -> Vec<usize> {
    let mut model = model_from_text(&format!(
        "object Desk instanceof BaseClass {{ attributes: public Clerks last; }}
         group Clerks {{
           attributes: public boolean lucky;
           activities: primitive_activity work() {{ {duration} }} primitive_activity rest() {{ max_duration: 100; }}
           workframes:
             workframe day {{ do {{ work(); {deed} rest(); }} }}
             workframe stay {{ when(knownval(current.lucky = true) and knownval(Desk.last = current)) do {{ rest(); }} }}
         }}
         agent A memberof Clerks {{}} agent B memberof Clerks {{}}
         agent C memberof Clerks {{}} agent D memberof Clerks {{}}"
    ))
    .unwrap();
    let formulas = ["always (count (c in Clerks: c believes (Desk.last = c)) >= 0)"];
    let plan =
        Plan::new(properties_from_formulas(&mut model, &formulas).unwrap(), Options::default()).unwrap();
    let values = Values::new(&model);
    let (alike, _) = Alike::new(&model, &values, Order::Any, &Relevance::new(&model, &values, &[], true));
    let program = Program::new(model);
    let question = Question { alike: sorted.then_some(&alike), ..plan.question(&program) };
    let shared = Shared::new(question, &Unlimited, true);
    let (mut successors, mut expansion) = (Successors::new(&shared, Purpose::Blocks), Expansion::default());
    let (mut states, mut stride) = (vec![0], 1);
    let mut take = |step| {
        successors.expand(&states, stride, step, &mut expansion);
        assert_eq!(expansion.halt, None);
        stride = expansion.stride;
        let different: BTreeSet<_> = expansion.successors.chunks(stride).collect();
        states = different.iter().copied().flatten().copied().collect();
        different.len()
    };
    [Step::Start].into_iter().chain(vec![Step::Wait; waits]).map(&mut take).collect()
}

const FIXED: &str = "max_duration: 10;";
const TOSS: &str = "conclude((current.lucky = true), bc: 50, fc: 0);";

#[test]
fn an_instant_has_a_successor_for_each_outcome_and_none_for_each_order() {
    assert_eq!(widths(FIXED, "", false, 1), [1, 1]);
    assert_eq!(widths(FIXED, TOSS, false, 1), [1, 16]);
}

#[test]
fn a_hidden_duration_branches_only_when_it_may_be_over() {
    assert_eq!(widths("random: true; min_duration: 10; max_duration: 600;", "", false, 1), [1, 16]);
}

#[test]
fn sorting_keeps_how_many_and_forgets_who() {
    assert_eq!(widths(FIXED, TOSS, true, 1), [1, 5]);
    let signs = "conclude((Desk.last = current), bc: 50, fc: 0);";
    assert_eq!([false, true].map(|sorted| widths(FIXED, signs, sorted, 1)[1]), [16, 5]);
}
