//! Warnings for slips with which a model runs, but silently does nothing, or not what was meant.
//!
//! Each is given only if it applies to every performer that has the frame, whatever the run.
//!
//! ```
//! use brahms_model::lints::lint;
//! use brahms_model::load::{MemorySources, Settings, load_model};
//! use brahms_syntax::SourceMap;
//!
//! let text = "agent Porter { attributes: boolean busy; initial_facts: (current.busy = false);
//!     workframes: workframe rest { when (knownval(current.busy = false)) do {} } }";
//! let mut map = SourceMap::default();
//! let files = MemorySources::from_iter([("porter.b", text)]);
//! let model = load_model(&files, "porter.b".as_ref(), &Settings::default(), &mut map).0.unwrap();
//!
//! assert!(lint(&model, &map)[0].message.contains("never has a belief about `current.busy`"));
//! ```

mod atoms;
mod certainty;
mod durations;
mod messages;
mod never_held;
mod routes;
mod spinning;
mod symbols;
mod unbound;

use brahms_syntax::{Diagnostic, SourceMap, Span};
use rustc_hash::FxHashMap;

pub use self::atoms::{PropertyWarnings, lint_properties};
use crate::analysis::{Cast, Presence, Values};
use crate::ir::{ConceptId, Model};

/// The warnings about a model, in the order of its text. The cost follows its behaviours, not its performers.
pub fn lint(model: &Model, map: &SourceMap) -> Vec<Diagnostic> {
    let casts = Cast::all(model);
    let values = Values::new(model);
    let linter = Linter { model, map, presence: Presence::new(model, &casts, &values), values, casts };
    let mut warnings = Vec::new();
    let mut apply = |lint: fn(&Linter, &mut Suspects)| {
        let mut suspects = Suspects::default();
        lint(&linter, &mut suspects);
        warnings.extend(suspects.warnings());
    };
    apply(never_held::in_guards);
    apply(never_held::in_detectables);
    apply(symbols::never_stored);
    apply(messages::misleading_sends);
    apply(certainty::belief_only);
    apply(durations::faulty);
    // A host may put anyone anywhere.
    if !model.is_hosted {
        apply(messages::broadcasts_from_nowhere);
        apply(routes::missing);
    }
    apply(spinning::frames);
    apply(unbound::by_the_guard);
    apply(unbound::by_a_stub);
    warnings.sort_by_key(Diagnostic::span);
    warnings
}

struct Linter<'m> {
    model: &'m Model,
    map: &'m SourceMap,
    casts: Vec<Cast>,
    presence: Presence,
    values: Values,
}

impl Linter<'_> {
    fn name(&self, concept: ConceptId) -> &str {
        &self.model.concept(concept).name
    }

    fn quote(&self, span: Span) -> String {
        quote(self.map, span)
    }
}

/// Source text on one line.
fn quote(map: &SourceMap, span: Span) -> String {
    map.snippet(span).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most one warning for each place. One piece of source can serve many behaviours, and is in order if it
/// is so for any of them.
#[derive(Default)]
struct Suspects(FxHashMap<Span, Option<Diagnostic>>);

impl Suspects {
    fn judge(&mut self, place: Span, warning: impl FnOnce() -> Option<Diagnostic>) {
        match self.0.get_mut(&place) {
            None => drop(self.0.insert(place, warning())),
            Some(earlier @ Some(_)) if warning().is_none() => *earlier = None,
            Some(_) => {}
        }
    }

    fn warnings(self) -> Vec<Diagnostic> {
        self.0.into_values().flatten().collect()
    }
}
