//! Which concepts a run may create, and which performers may wait.

use crate::ir::{
    Action, BehaviourKey, ConceptId, ConceptKind, EndCondition, Expr, Frame, Model, Name, Type, Value,
};

pub fn can_create(model: &Model, of_type: Type) -> bool {
    let is_made = model.templates.values().any(|template| match of_type {
        Type::Instance(parent) => template.ancestors.contains(&parent),
        Type::Meta(kinds) => kinds.contains(template.kind),
        _ => false,
    });
    is_made || originals(model).any(|original| of_type.ranges_over(model.concept(original)))
}

/// Those of the concepts that a run may create.
pub fn created_behaviours(model: &Model) -> impl Iterator<Item = BehaviourKey> {
    let copied = originals(model).map(|original| model.concept(original).behaviour);
    model.templates.values().map(|template| template.behaviour).chain(copied).flatten()
}

/// Whether it has a way to wait: an impasse, or a composite that only a detectable ends.
pub fn can_wait(model: &Model, behaviour: BehaviourKey) -> bool {
    let calls = model.frames_within(behaviour).into_iter().flat_map(|it| model.frames[it].calls());
    let mut composites = calls.filter_map(|call| model.activities[call.activity].composite());
    composites.any(|composite| composite.end_condition == EndCondition::Detectable)
        || model
            .detectables_within(behaviour)
            .iter()
            .any(|&key| model.detectables[key].action == Action::Impasse)
}

/// The declared concepts of which a run may create a copy.
fn originals(model: &Model) -> impl Iterator<Item = ConceptId> {
    let sources = model.frames.values().flat_map(Frame::calls).filter_map(|call| call.copied(model));
    sources.flat_map(move |source| {
        model.concept_ids().filter(move |&id| {
            let concept = model.concept(id);
            concept.kind.is_instance()
                && match *source {
                    Expr::Value(value) => value == Value::Concept(id),
                    Expr::Name(Name::Parameter(activity, index)) => {
                        let of_type = model.activities[activity].parameters[index as usize].of_type;
                        !of_type.is_concept() || of_type.ranges_over(concept)
                    }
                    _ => concept.behaviour.is_some() && concept.kind == ConceptKind::Object,
                }
        })
    })
}
