//! The loops that runs can keep up, and whether only endless bad luck breaks a claim.

use brahms_model::analysis::{Pattern, Response, Trigger};
use brahms_model::ir::{Claim, Optimum};

use super::arena::{Role, Stakes};
use super::backward::Solver;
use super::ledger::{Ledger, View};
use super::loops::Loops;
use super::response::Product;
use super::{Beyond, Form, PRECISION, Query};
use crate::graph::{Branching, End, Graph, NodeId};
use crate::limits::{Limit, Limits, Pace};

/// Whether [`fails_only_with_probability_zero`] can be true of a claim.
pub fn can_fail_by_luck(claim: &Claim) -> bool {
    match claim {
        Claim::Terminates | Claim::DivergenceFree => true,
        Claim::Formula(formula) => {
            let patterns = Pattern::split(formula);
            let is_solved = |pattern: &Pattern| {
                matches!(pattern, Pattern::Response(Response { trigger: Trigger::Start, .. }))
                    || Form::of(pattern.clone()).is_some()
            };
            // What breaks `always a` is a finite path, which has some chance.
            patterns.iter().all(is_solved) && patterns.iter().any(|it| !matches!(it, Pattern::Invariant(_)))
        }
        _ => false,
    }
}

/// Whether a claim is known to be true with probability 1, however the free choices are made.
/// The graph must tell chance from free choice.
pub fn fails_only_with_probability_zero(graph: &Graph, claim: &Claim, limits: &dyn Limits) -> bool {
    let pace = &Pace::new(limits);
    let solver = Solver { pace, precision: PRECISION };
    let is_sure = |pattern| match pattern {
        Pattern::Response(Response { trigger: Trigger::Start, response, deadline: deadline @ Some(_) }) => {
            let mut product = Product::new(graph, None, &response, deadline, true, pace);
            product.solve(Some(Beyond::Goal), solver).low == 0.0
        }
        _ => Form::of(pattern)
            .is_some_and(|form| Query::new(form, Optimum::Min).solve(graph, limits).lower == 1.0),
    };
    match claim {
        Claim::Formula(formula) => Pattern::split(formula).into_iter().all(is_sure),
        Claim::Terminates => {
            solver.solve(&until_finished(&Ledger::empty(graph)), Stakes::Reward).start.high.is_finite()
        }
        Claim::DivergenceFree => {
            graph.nodes().all(|node| graph.end(node) != Some(End::Unexplored))
                && standstills(graph, |_| true, pace).is_ok_and(|loops| loops.is_empty())
        }
        _ => false,
    }
}

/// Whether some instant can go on for ever, by choice or by luck. It is true if a limit keeps us from knowing.
pub fn has_loop_in_an_instant(graph: &Graph, limits: &dyn Limits) -> bool {
    let is_still = |node| graph.shape(node).delay == 0;
    let ledger = Ledger::empty(graph);
    !Loops::find(&ledger.view(0, |_| Role::Seeker), is_still, &Pace::new(limits))
        .is_ok_and(|it| it.all.is_empty())
}

/// The largest sets of allowed nodes in which the free choices can keep the clock still, whatever chance does.
pub(crate) fn standstills(
    graph: &Graph,
    allowed: impl Fn(NodeId) -> bool,
    pace: &Pace,
) -> Result<Vec<Vec<NodeId>>, Limit> {
    end_components(graph, |node| graph.shape(node).delay == 0 && allowed(node), pace)
}

/// The same, whatever the clock does.
pub(crate) fn end_components(
    graph: &Graph,
    allowed: impl Fn(NodeId) -> bool,
    pace: &Pace,
) -> Result<Vec<Vec<NodeId>>, Limit> {
    Ok(Loops::find(&until_finished(&Ledger::empty(graph)), allowed, pace)?.all)
}

fn until_finished<'a>(ledger: &'a Ledger) -> View<'a> {
    ledger.view(0, |shape| match shape.branching {
        Branching::End(End::Finished { .. }) => Role::stop(0.0),
        Branching::End(_) => Role::stop(f64::INFINITY),
        Branching::Chance(_) => Role::Chance,
        _ => Role::Opponent,
    })
}
