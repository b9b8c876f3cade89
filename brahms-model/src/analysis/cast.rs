//! Who has which frames.

use rustc_hash::FxHashMap;

use crate::ir::{Activity, BehaviourKey, Call, ConceptId, Frame, FrameKey, Model};

/// The performers that share one behaviour.
pub struct Cast {
    pub behaviour: BehaviourKey,
    /// The declared ones.
    pub members: Vec<ConceptId>,
    /// Whether others can be created from a type.
    pub is_created: bool,
    /// The first member, or else the type that they are created from.
    pub example: ConceptId,
    /// At any depth.
    pub frames: Vec<FrameKey>,
}

impl Cast {
    pub fn all(model: &Model) -> Vec<Self> {
        let declared = model.performers().filter_map(|who| Some((model.concept(who).behaviour?, who, true)));
        let created =
            model.templates.values().filter_map(|it| Some((it.behaviour?, *it.ancestors.first()?, false)));
        let (mut casts, mut places) = (Vec::new(), FxHashMap::default());
        for (behaviour, example, is_member) in declared.chain(created) {
            let place = *places.entry(behaviour).or_insert_with(|| {
                let frames = model.frames_within(behaviour);
                casts.push(Self { behaviour, members: Vec::new(), is_created: false, example, frames });
                casts.len() - 1
            });
            casts[place].members.extend(is_member.then_some(example));
            casts[place].is_created |= !is_member;
        }
        casts
    }

    pub fn frames<'m>(&self, model: &'m Model) -> impl Iterator<Item = &'m Frame> {
        self.frames.iter().map(|&frame| &model.frames[frame])
    }

    pub fn calls<'m>(&self, model: &'m Model) -> impl Iterator<Item = (&'m Call, &'m Activity)> {
        self.frames(model).flat_map(Frame::calls).map(|call| (call, &model.activities[call.activity]))
    }
}
