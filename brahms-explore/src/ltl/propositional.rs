//! Satisfiability of a formula with no temporal operator.

use brahms_model::ir::{AtomId, Formula};
use brahms_sim::monitor::atoms_of;

use super::automaton::Effort;
use crate::subject::Stop;

/// Atoms that make the formula true if all the others are false, leaving out those that are `given`.
pub(super) fn satisfy(
    formula: &Formula,
    given: &dyn Fn(AtomId) -> Option<bool>,
    effort: &Effort,
) -> Result<Option<Vec<AtomId>>, Stop> {
    let mut free = atoms_of(formula);
    free.retain(|&atom| given(atom).is_none());
    // The values of the first few free atoms, tried false and then true.
    let mut chosen: Vec<bool> = Vec::new();
    loop {
        effort.spend(1 + free.len())?;
        let value = |atom| given(atom).or_else(|| chosen.get(free.binary_search(&atom).ok()?).copied());
        match truth(formula, &value) {
            None => chosen.push(false),
            Some(true) => {
                return Ok(Some(free.iter().zip(chosen).filter(|it| it.1).map(|it| *it.0).collect()));
            }
            Some(false) => {
                while chosen.pop_if(|value| *value).is_some() {}
                let Some(last) = chosen.last_mut() else { return Ok(None) };
                *last = true;
            }
        }
    }
}

/// The truth of a formula, if the atoms that have values settle it.
pub(super) fn truth(formula: &Formula, value: &dyn Fn(AtomId) -> Option<bool>) -> Option<bool> {
    let junction = |decisive: bool, truths: &mut dyn Iterator<Item = Option<bool>>| {
        let mut result = Some(!decisive);
        for truth in truths {
            if truth == Some(decisive) {
                return truth;
            }
            result = result.and(truth);
        }
        result
    };
    match formula {
        Formula::Constant(constant) => Some(*constant),
        Formula::Atom(atom) => value(*atom),
        Formula::Not(only) => truth(only, value).map(|it| !it),
        Formula::And(all) => junction(false, &mut all.iter().map(|each| truth(each, value))),
        Formula::Or(any) => junction(true, &mut any.iter().map(|each| truth(each, value))),
        Formula::Implies(left, right) => {
            junction(true, &mut [truth(left, value).map(|it| !it), truth(right, value)].into_iter())
        }
        Formula::Iff(left, right) => Some(truth(left, value)? == truth(right, value)?),
        _ => None,
    }
}
