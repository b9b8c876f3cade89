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
mod stores;
mod stubs;
mod symbols;
mod values;

use brahms_syntax::{Diagnostic, SourceMap, Span};
use rustc_hash::FxHashMap;

pub use self::atoms::{PropertyWarnings, lint_properties};
use self::stores::Stores;
use self::values::Values;
use crate::ir::{Activity, BehaviourKey, Call, ConceptId, Expr, Frame, FrameKey, Model, Value};

/// The warnings about a model, in the order of its text. The cost follows its behaviours, not its performers.
pub fn lint(model: &Model, map: &SourceMap) -> Vec<Diagnostic> {
    let casts = Cast::all(model);
    let linter = Linter { model, map, stores: Stores::new(model, &casts), values: Values::new(model), casts };
    let mut warnings = never_held::in_guards(&linter);
    warnings.extend(never_held::in_detectables(&linter));
    warnings.extend(symbols::never_stored(&linter));
    warnings.extend(messages::misleading_sends(&linter));
    warnings.extend(messages::broadcasts_from_nowhere(&linter));
    warnings.extend(certainty::belief_only(&linter));
    warnings.extend(durations::faulty(&linter));
    warnings.extend(routes::missing(&linter));
    warnings.extend(spinning::frames(&linter));
    warnings.extend(stubs::binding_nothing(&linter));
    warnings.sort_by_key(Diagnostic::span);
    warnings
}

struct Linter<'m> {
    model: &'m Model,
    map: &'m SourceMap,
    casts: Vec<Cast>,
    stores: Stores,
    values: Values,
}

/// The performers that share one behaviour.
struct Cast {
    behaviour: BehaviourKey,
    /// None if they are all created during a run.
    members: Vec<ConceptId>,
    /// The first member, or else the type that they are created from.
    example: ConceptId,
    /// At any depth.
    frames: Vec<FrameKey>,
}

impl Cast {
    fn all(model: &Model) -> Vec<Self> {
        let declared = model.performers().filter_map(|who| Some((model.concept(who).behaviour?, who, true)));
        let created =
            model.templates.values().filter_map(|it| Some((it.behaviour?, *it.ancestors.first()?, false)));
        let (mut casts, mut places) = (Vec::new(), FxHashMap::default());
        for (behaviour, example, is_member) in declared.chain(created) {
            let place = *places.entry(behaviour).or_insert_with(|| {
                casts.push(Self {
                    behaviour,
                    members: Vec::new(),
                    example,
                    frames: model.frames_within(behaviour),
                });
                casts.len() - 1
            });
            casts[place].members.extend(is_member.then_some(example));
        }
        casts
    }

    fn frames<'m>(&self, model: &'m Model) -> impl Iterator<Item = &'m Frame> {
        self.frames.iter().map(|&frame| &model.frames[frame])
    }

    fn calls<'m>(&self, model: &'m Model) -> impl Iterator<Item = (&'m Call, &'m Activity)> {
        self.frames(model).flat_map(Frame::calls).map(|call| (call, &model.activities[call.activity]))
    }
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

fn constant(expr: &Expr) -> Option<Value> {
    if let Expr::Value(value) = expr { Some(*value) } else { None }
}

fn number(expr: &Expr) -> Option<f64> {
    match constant(expr)? {
        Value::Integer(number) => Some(number as f64),
        Value::Double(number) => Some(number.get()),
        _ => None,
    }
}

fn is_zero(expr: &Expr) -> bool {
    number(expr) == Some(0.0)
}

fn concept(expr: &Expr) -> Option<ConceptId> {
    if let Value::Concept(concept) = constant(expr)? { Some(concept) } else { None }
}
