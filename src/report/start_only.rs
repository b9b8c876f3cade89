//! A formula with no temporal operator speaks only of the start, and its verdict must not pass for an invariant's.

use brahms_model::ir::Claim;

/// What follows the verdict, as in `holds at the start`.
pub fn suffix(claim: &Claim) -> &'static str {
    if hint(claim).is_some() { " at the start" } else { "" }
}

pub fn hint(claim: &Claim) -> Option<&'static str> {
    let hint =
        "it has no temporal operator, so it speaks only of the start; for every state, write `always (…)`";
    matches!(claim, Claim::Formula(formula) if !formula.is_temporal()).then_some(hint)
}
