//! Whether a formula is true of every run of a graph.
//!
//! A formula is split into conjuncts. Invariants and responses are checked on the graph itself; any other
//! conjunct on the product of the graph with an automaton for its negation.

mod automaton;
mod free;
mod normal;
mod prefix;
mod product;
mod propositional;
#[cfg(test)]
pub(crate) mod tests;
mod vacuity;

use brahms_model::analysis::{Pattern, Response, promises_for_ever};
use brahms_model::ir::{Atom, Formula, Properties, Time};

pub use free::{Refutation, Step, prove};
pub(crate) use product::Product;
pub use vacuity::{Vacuity, outlines, vacuity};

use crate::graph::Graph;
use crate::limits::Pace;
use crate::subject::{Finding, Run, Stop, Subject};
use crate::waits::Waits;
use crate::walk;

/// The most steps spent on building the automaton of one conjunct.
pub const MAX_STEPS: u64 = 200_000_000;
/// The same, for a question whose answer only refines a verdict.
const MAX_OPTIONAL_STEPS: u64 = 20_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub run: Run,
    pub breach: Breach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    /// By its last state, the run has broken the formula, whatever follows.
    AtTheEnd,
    /// The same, but it takes logic to see that: no one part of the formula is broken yet.
    Doomed,
    /// The response to the trigger at the time `since` comes too late, or never.
    Unanswered { since: Time, deadline: Option<Time> },
    /// It takes the whole run, which loops or finishes, to break the formula.
    WholeRun,
}

/// Checks a formula on the runs that satisfy the assumptions.
///
/// Where [`needs_every_instant`] says so, the graph must have the first state of each instant.
pub fn check(
    subject: &Subject,
    assumptions: &[Formula],
    formula: &Formula,
) -> Result<Finding<Counterexample>, Stop> {
    let finding = find_breach(subject, assumptions, formula)?;
    if finding == Finding::Open
        && !can_always_be_mended(subject.properties, &subject.pace, assumptions, formula)
    {
        match prefix::doomed_run(subject, &assuming(assumptions, formula.clone())) {
            Ok(Some(run)) => return Ok(Finding::Fails(Counterexample { run, breach: Breach::Doomed })),
            Ok(None) | Err(Stop::TooLarge) => {}
            Err(stop) => return Err(stop),
        }
    }
    Ok(if finding == Finding::HoldsUpToCut && promises_for_ever(formula) { Finding::Open } else { finding })
}

/// As [`check`], but a run that is cut counts against the formula only if the breach is plain to see.
pub fn find_breach(
    subject: &Subject,
    assumptions: &[Formula],
    formula: &Formula,
) -> Result<Finding<Counterexample>, Stop> {
    let mut result = Ok(subject.unbroken());
    for pattern in Pattern::split(formula) {
        match check_pattern(subject, assumptions, &pattern) {
            Ok(Part::Broken(counterexample)) => return Ok(Finding::Fails(counterexample)),
            Ok(Part::Unbroken) => {}
            Ok(Part::OpenAtCut) => result = result.and(Ok(Finding::Open)),
            Err(stop) => result = Err(stop),
        }
    }
    result
}

/// Whether the check counts seconds in a way that can tell if the first state of an instant is left out.
pub fn needs_every_instant(assumptions: &[Formula], formula: &Formula) -> bool {
    let general = |pattern: &Pattern| !assumptions.is_empty() || matches!(pattern, Pattern::General(_));
    assumptions.iter().any(Formula::counts_seconds)
        || Pattern::split(formula)
            .iter()
            .any(|pattern| general(pattern) && pattern.formula().counts_seconds())
}

/// `assumptions -> formula`.
pub fn assuming(assumptions: &[Formula], formula: Formula) -> Formula {
    match assumptions {
        [] => formula,
        _ => Formula::Implies(Box::new(Formula::And(assumptions.to_vec())), Box::new(formula)),
    }
}

enum Part {
    Unbroken,
    /// False on a run that is cut at `until`, if its last state repeats.
    OpenAtCut,
    Broken(Counterexample),
}

fn check_pattern(subject: &Subject, assumptions: &[Formula], pattern: &Pattern) -> Result<Part, Stop> {
    let on_every_run = match pattern {
        Pattern::Invariant(invariant) => Some(check_invariant(subject, invariant)?),
        Pattern::Response(response) => Some(check_response(subject, response)?),
        Pattern::General(_) => None,
    };
    match on_every_run {
        // A wait may seem endless only by a loop of zones that some timer would break.
        Some(Part::Broken(found)) if found.run.loop_from.is_some() && subject.graph.has_timers() => {
            product::check(subject, &assuming(assumptions, pattern.formula()))
        }
        Some(part) if assumptions.is_empty() || matches!(part, Part::Unbroken) => Ok(part),
        _ => product::check(subject, &assuming(assumptions, pattern.formula())),
    }
}

fn check_invariant(subject: &Subject, invariant: &Formula) -> Result<Part, Stop> {
    let graph = subject.graph;
    let broken = subject.shapes_where(invariant, false);
    if !broken.contains(&true) {
        return Ok(Part::Unbroken);
    }
    let goal = |node| broken[graph.shape_index(node)];
    let path = walk::route_to(&walk::whole(graph), Graph::START, &subject.pace, goal)?;
    Ok(path.map_or(Part::Unbroken, |path| {
        Part::Broken(Counterexample { run: path.into_run(), breach: Breach::AtTheEnd })
    }))
}

fn check_response(subject: &Subject, pattern: &Response) -> Result<Part, Stop> {
    let deadline = pattern.deadline;
    // The instant at `until` is run in full, so a response that has not come is at least a second away.
    let waits = Waits::new(subject, &pattern.trigger, &pattern.response)?.follow(deadline.map(|_| 1))?;
    let late =
        |node| waits.is_endless(node) || deadline.is_some_and(|deadline| waits.longest(node) > deadline);
    let Some(mut path) = waits.route_to_trigger(late)? else {
        let open = waits.triggers().any(|node| waits.reaches_cut(node));
        return Ok(if open { Part::OpenAtCut } else { Part::Unbroken });
    };
    let (trigger, since) = (path.last(), subject.time_after(&path.nodes));
    path.extend(if waits.is_endless(trigger) {
        waits.endless_wait(trigger)?
    } else {
        waits.longest_wait(trigger)
    });
    let mut run = path.into_run();
    if let Some(due) = deadline.map(|deadline| since.saturating_add(deadline)) {
        let mut clock: Time = 0;
        let overdue = run.path.iter().position(|&node| {
            let time = clock;
            clock = clock.saturating_add(subject.graph.shape(node).delay);
            time > due
        });
        if let Some(last) = overdue {
            run = Run { path: run.path[..=last].to_vec(), loop_from: None };
        }
    }
    Ok(Part::Broken(Counterexample { run, breach: Breach::Unanswered { since, deadline } }))
}

/// Whether one state, repeated, would satisfy whatever is still owed by any run that has broken nothing.
pub(crate) fn can_always_be_mended(
    properties: &Properties,
    pace: &Pace,
    assumptions: &[Formula],
    formula: &Formula,
) -> bool {
    let on_the_clock = formula.atoms().into_iter().any(|atom| {
        properties.atoms.get(atom.index()).is_some_and(|named| matches!(named.atom, Atom::Time(..)))
    });
    let owed = Pattern::split(formula).into_iter().map(|pattern| match pattern {
        Pattern::Invariant(owed) | Pattern::Response(Response { response: owed, .. }) => Some(owed),
        Pattern::General(_) => None,
    });
    let Some(owed) = owed.collect::<Option<Vec<_>>>() else { return false };
    let effort = automaton::Effort::new(pace, MAX_OPTIONAL_STEPS);
    assumptions.is_empty()
        && !on_the_clock
        && matches!(propositional::satisfy(&Formula::And(owed), &|_| None, &effort), Ok(Some(_)))
}
