//! Satisfiability of a formula with no temporal operator.

use brahms_model::ir::{AtomId, Formula};

use super::automaton::Effort;
use crate::subject::Stop;

/// Atoms that make the formula true if all the others are false, leaving out those that are `given`.
pub(super) fn satisfy(
    formula: &Formula,
    given: &dyn Fn(AtomId) -> Option<bool>,
    effort: &Effort,
) -> Result<Option<Vec<AtomId>>, Stop> {
    let mut free = formula.atoms();
    free.retain(|&atom| given(atom).is_none());
    // The values of the first few free atoms, tried false and then true.
    let mut chosen: Vec<bool> = Vec::new();
    loop {
        effort.spend(1 + free.len())?;
        let value = |atom| given(atom).or_else(|| chosen.get(free.binary_search(&atom).ok()?).copied());
        match formula.truth(&value) {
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
