//! Answers a plan from a graph that has every second.

use brahms_model::ir::{Claim, Formula};

use super::hunt::Chase;
use super::judge::Judge;
use super::{Judgement, Outcome, Refusal, Verification, is_broken, is_satisfiable};
use crate::graph::Graph;
use crate::limits::AtMost;
use crate::space::{Detail, Question, Space};
use crate::subject::{Finding, Subject};
use crate::{checks, ltl, quantities};

/// A second search, to tell whether only bad luck breaks a property, is given up at this many states.
const STATES_WORTH_A_SECOND_SEARCH: u64 = 100_000;

pub(super) fn answer(verification: Verification, chase: &Chase) -> Result<Outcome, Refusal> {
    let Verification { program, plan, .. } = verification;
    let properties = &plan.properties.properties;
    let space =
        verification.explore(plan.question(program), &mut |graph| is_decided(verification, chase, graph));
    let judge = Judge::stopped_by(verification, &*space, chase.limit(space.limit()));
    let subject = &judge.verdicts.subject;
    let mut satisfiable = Vec::new();
    for (index, property) in properties.iter().enumerate() {
        let earlier = properties[..index].iter().position(|it| it.assumptions == property.assumptions);
        satisfiable.push(match earlier {
            _ if property.assumptions.is_empty() => true,
            Some(earlier) => satisfiable[earlier],
            None => {
                let none = Formula::And(property.assumptions.clone()).negated();
                let is_errorless = || checks::errorless(subject, property) == Ok(Finding::Holds);
                is_satisfiable(
                    property,
                    &ltl::find_breach(subject, &[], &none).map(Finding::unbroken),
                    is_errorless,
                )?
            }
        });
    }
    let problems = judge.problems()?;
    let results = (0..properties.len()).map(|index| judge.judge(index, satisfiable[index]).map(Some));
    let mut results = results.collect::<Result<Vec<_>, _>>()?;
    if space.complete() && space.counts().states <= STATES_WORTH_A_SECOND_SEARCH
        || plan.detail >= Detail::Odds
    {
        let has_odds = plan.options.unreduced || plan.detail >= Detail::Odds;
        note_bad_luck(verification, Some(&*space).filter(|_| has_odds), &mut results);
    }
    Ok(Outcome {
        results,
        problems,
        coverage: space.coverage(),
        is_complete: space.complete(),
        may_hide_divergence: plan.is_uniform()
            && quantities::has_loop_in_an_instant(space.graph(), verification.check_limits),
        counts: space.counts(),
        limit: judge.verdicts.limit(),
        widest: if chase.limit(space.limit()).is_some() { space.widest() } else { Vec::new() },
    })
}

/// Whether part of the graph is enough to break, or to bear out, every property; or with none, to show a problem.
fn is_decided(verification: Verification, chase: &Chase, graph: &Graph) -> bool {
    let properties = &verification.plan.properties;
    if properties.properties.iter().any(|property| property.claim.is_query()) {
        return false;
    }
    let subject = Subject::new(graph, properties, false, verification.search_limits);
    let mut each = properties.properties.iter().zip(&chase.properties).peekable();
    if each.peek().is_none() {
        return subject.erring;
    }
    each.all(|(property, &whole)| match property.claim {
        Claim::RaceFree => matches!(checks::race_free(&subject), Ok(Finding::Fails(_))),
        Claim::Deterministic => matches!(checks::deterministic(&subject), Ok(Finding::Fails(_))),
        _ => chase.has_decided(whole) || is_broken(&subject, property),
    })
}

/// Marks the properties that only runs of probability 0 can break.
pub(super) fn note_bad_luck(
    verification: Verification,
    with_odds: Option<&dyn Space>,
    results: &mut [Option<Judgement>],
) {
    let Verification { program, plan, check_limits, .. } = verification;
    let search_limits = &AtMost(verification.search_limits, 2 * STATES_WORTH_A_SECOND_SEARCH);
    let (small, mut second) = (Verification { search_limits, ..verification }, None);
    for (result, property) in results.iter_mut().zip(&plan.properties.properties) {
        let Some(result) =
            result.as_mut().filter(|it| it.trace.as_ref().is_some_and(|it| it.loop_from.is_some()))
        else {
            continue;
        };
        if property.assumptions.is_empty() && quantities::can_fail_by_luck(&property.claim) {
            let question = Question { detail: Detail::Odds, ..plan.question(program) };
            let (graph, is_complete) = with_odds.map(|it| (it.graph(), it.complete())).unwrap_or_else(|| {
                let space = second.get_or_insert_with(|| small.explore(question, &mut |_| true));
                (space.graph(), space.complete())
            });
            result.probability_zero = is_complete
                && quantities::fails_only_with_probability_zero(graph, &property.claim, check_limits);
        }
    }
}
