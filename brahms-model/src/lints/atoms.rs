//! Atoms that test a slot which is never in their store, so that `always not …` holds for nothing.

use brahms_syntax::{Diagnostic, SourceMap};

use super::{Suspects, quote};
use crate::analysis::{Cast, Presence, Values, Way};
use crate::ir::{Atom, Formula, Model, NamedAtom, Properties, Property, SlotRef, Who};

/// The warnings about properties.
#[derive(Debug, Default)]
pub struct PropertyWarnings {
    /// In the order of the text.
    pub warnings: Vec<Diagnostic>,
    /// For each property, the messages that bear on its verdict.
    pub notes: Vec<Vec<String>>,
}

pub fn lint_properties(model: &Model, properties: &Properties, map: &SourceMap) -> PropertyWarnings {
    let stores = std::cell::LazyCell::new(|| Presence::new(model, &Cast::all(model), &Values::new(model)));
    let mut suspects = Suspects::default();
    for atom in properties.atoms.iter().filter(|it| matches!(it.atom, Atom::Believes(..) | Atom::Fact(_))) {
        // Under a quantifier, many atoms have one place.
        atom.span.into_iter().for_each(|span| suspects.judge(span, || never_true(model, &stores, map, atom)));
    }
    let notes_on = |property: &Property| {
        let atoms = property.formulas().into_iter().flat_map(Formula::atoms);
        let warnings = atoms.filter_map(|id| suspects.0.get(&properties.atoms[id.index()].span?)?.as_ref());
        let mut notes: Vec<String> = warnings.map(|warning| warning.message.clone()).collect();
        notes.sort();
        notes.dedup();
        notes
    };
    let notes = properties.properties.iter().map(notes_on).collect();
    let mut warnings = suspects.warnings();
    warnings.sort_by_key(Diagnostic::span);
    PropertyWarnings { warnings, notes }
}

fn never_true(model: &Model, stores: &Presence, map: &SourceMap, atom: &NamedAtom) -> Option<Diagnostic> {
    let could = |ways: &[Way], slot: &SlotRef| stores.could_hold(model, ways, None, None, slot);
    let (slot, cause, hint) = match &atom.atom {
        Atom::Fact(test) => (
            test.slots().into_iter().find(|slot| !could(&[Way::Fact], slot))?,
            "there is never a fact".to_owned(),
            "an initial belief is no fact, nor is what a thoughtframe concludes: `A believes (...)` reads those",
        ),
        Atom::Believes(Who::Is(who), test) => {
            let who = model.concept(*who);
            let beliefs = Way::into_beliefs(who.behaviour?);
            (
                test.slots().into_iter().find(|slot| !could(&beliefs, slot))?,
                format!("`{}` never has a belief", who.name),
                "a fact is no belief until it is detected or told: `fact (...)` reads the facts",
            )
        }
        _ => return None,
    };
    let message = format!("`{}` is never true: {cause} about `{}`", atom.text, quote(map, slot.span));
    Some(Diagnostic::warning(message).with_label(slot.span, "nothing gives this a value").with_hint(hint))
}
