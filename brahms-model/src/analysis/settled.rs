//! Which atoms matter only in settled states.

use super::Errorless;
use crate::ir::{Atom, AtomId, Formula, Properties};

/// The atoms that no property reads once `settled` and `finished` are folded to false.
pub fn settled_only(properties: &Properties) -> Vec<AtomId> {
    let (mut read, mut read_unsettled) = (Vec::new(), vec![false; properties.atoms.len()]);
    for property in &properties.properties {
        let errorless = Errorless::of(properties, property);
        read.extend(property.formulas().into_iter().chain(errorless.formulas()).flat_map(Formula::atoms));
        for formula in property.formulas_of_every_state().into_iter().chain(errorless.formulas()) {
            for atom in atoms_seen_unsettled(properties, formula) {
                read_unsettled[atom.index()] = true;
            }
        }
    }
    // The clock's atoms are left whole, since what can follow a cut depends on them.
    read.retain(|&atom| !read_unsettled[atom.index()] && !properties.atom(atom).is_about_the_scheduler());
    read.sort_unstable();
    read.dedup();
    read
}

/// The atoms that a formula still reads once `settled` and `finished` are folded to false.
pub fn atoms_seen_unsettled(properties: &Properties, formula: &Formula) -> Vec<AtomId> {
    let unsettled = |atom: AtomId| match properties.atoms.get(atom.index()).map(|named| &named.atom) {
        None | Some(Atom::Settled | Atom::Finished) => Some(false),
        Some(_) => None,
    };
    match formula {
        _ if !formula.is_temporal() && formula.truth(&unsettled).is_some() => Vec::new(),
        Formula::Atom(atom) => vec![*atom],
        _ => formula.operands().into_iter().flat_map(|each| atoms_seen_unsettled(properties, each)).collect(),
    }
}
