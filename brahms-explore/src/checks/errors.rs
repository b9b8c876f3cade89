//! Whether a property reads an atom that meets an error.

use brahms_model::analysis::Errorless;
use brahms_model::ir::{Formula, Property};

use crate::ltl::{self, Counterexample};
use crate::subject::{Finding, Stop, Subject};

/// It fails with a run that does, and the formula that the run breaks.
pub fn errorless(subject: &Subject, property: &Property) -> Result<Finding<(Counterexample, Formula)>, Stop> {
    let Errorless { assumptions, claim } = Errorless::of(subject.properties, property);
    let mut finding = Finding::Holds;
    for (assumed, formula) in [(&[][..], assumptions), (&property.assumptions[..], claim)] {
        let Some(formula) = formula.filter(|it| can_err(subject, it)) else { continue };
        match ltl::check(subject, assumed, &formula)? {
            Finding::Fails(found) => return Ok(Finding::Fails((found, ltl::assuming(assumed, formula)))),
            Finding::Open => finding = Finding::Open,
            Finding::Holds | Finding::HoldsUpToCut => {}
        }
    }
    Ok(finding)
}

/// The assumptions under which a run decides a property, where some run reads an error: these, and that it reads none
/// before it is decided.
pub fn without_errors(subject: &Subject, property: &Property, assumptions: &[Formula]) -> Vec<Formula> {
    assumptions.iter().chain(Errorless::of(subject.properties, property).formulas()).cloned().collect()
}

/// Whether any of the formula's atoms meets an error in some state.
pub fn can_err(subject: &Subject, formula: &Formula) -> bool {
    let errs = formula.atoms().into_iter().filter(|&it| subject.properties.is_error(it));
    subject.shapes_where(&Formula::Or(errs.map(Formula::Atom).collect()), true).contains(&true)
}
