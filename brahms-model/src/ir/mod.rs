//! The intermediate form: a model and its properties with every name resolved.
//!
//! No packages, inheritance or overloading are left. Names and spans stay for reports.

mod activity;
mod atom;
mod concept;
mod expression;
mod formula;
mod frame;
mod hosting;
mod measure;
mod property;
mod renaming;
mod value;
pub(crate) mod vocabulary;

pub use activity::*;
pub use atom::*;
pub use brahms_syntax::words::*;
pub use concept::*;
pub use expression::*;
pub use formula::*;
pub use frame::*;
pub use hosting::*;
pub use measure::*;
pub use property::*;
pub use renaming::*;
pub use value::*;

use serde::Serialize;
use slotmap::{SlotMap, new_key_type};

new_key_type! {
    pub struct BehaviourKey;
    pub struct FrameKey;
    pub struct ActivityKey;
    pub struct DetectableKey;
    pub struct TemplateKey;
}

/// A whole model.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Model {
    /// Indexed by [`ConceptId`]: the library's concepts, then the model's in declaration order.
    pub concepts: Vec<Concept>,
    /// Indexed by [`AttributeId`]. The first three are `location`, `gesture` and `contains`.
    pub attributes: Vec<Attribute>,
    /// Indexed by [`TextId`]: each symbol and string once. It begins with [`TextId::BUILT_IN`].
    pub texts: Vec<String>,
    pub paths: Vec<Path>,
    pub behaviours: SlotMap<BehaviourKey, Behaviour>,
    pub frames: SlotMap<FrameKey, Frame>,
    pub activities: SlotMap<ActivityKey, Activity>,
    pub detectables: SlotMap<DetectableKey, Detectable>,
    pub templates: SlotMap<TemplateKey, Template>,
    pub start: Start,
    pub fingerprint: crate::load::Fingerprint,
    /// Whether a host may serve its Java activities, and so read and write anything.
    #[serde(skip)]
    pub is_hosted: bool,
    #[serde(skip)]
    pub made_texts: MadeTexts,
    /// What formulas and settings look their names up in.
    #[serde(skip)]
    pub vocabulary: vocabulary::Vocabulary,
}

impl Model {
    pub fn concept(&self, id: ConceptId) -> &Concept {
        &self.concepts[id.index()]
    }

    pub fn attribute(&self, id: AttributeId) -> &Attribute {
        &self.attributes[id.0 as usize]
    }

    pub fn text(&self, id: TextId) -> &str {
        self.texts.get(id.0 as usize).map_or_else(|| self.made_texts.get(id), String::as_str)
    }

    pub fn concept_ids(&self) -> impl DoubleEndedIterator<Item = ConceptId> + use<> {
        (0..self.concepts.len() as u32).map(ConceptId)
    }

    /// The declared agents and objects, in declaration order.
    pub fn performers(&self) -> impl Iterator<Item = ConceptId> {
        self.concept_ids().filter(|&id| self.concept(id).kind.is_performer())
    }

    /// Every frame of a behaviour, with those inside the composites that it can call.
    pub fn frames_within(&self, behaviour: BehaviourKey) -> Vec<FrameKey> {
        let mut frames: Vec<FrameKey> = self.behaviours[behaviour].frames().collect();
        let mut opened = rustc_hash::FxHashSet::default();
        let mut next = 0;
        while let Some(&frame) = frames.get(next) {
            next += 1;
            for call in self.frames[frame].calls() {
                if let Some(composite) = self.activities[call.activity].composite()
                    && opened.insert(call.activity)
                {
                    frames.extend(self.behaviours[composite.behaviour].frames());
                }
            }
        }
        frames
    }

    /// Its own, and those of the composites that it calls.
    pub fn detectables_of<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = DetectableKey> {
        let composites = frame.calls().filter_map(|call| self.activities[call.activity].composite());
        frame.detectables.iter().chain(composites.flat_map(|composite| &composite.detectables)).copied()
    }

    pub fn detectables_within(&self, behaviour: BehaviourKey) -> Vec<DetectableKey> {
        let frames = self.frames_within(behaviour).into_iter();
        let mut detectables: Vec<_> =
            frames.flat_map(|frame| self.detectables_of(&self.frames[frame])).collect();
        detectables.sort();
        detectables.dedup();
        detectables
    }
}

/// What holds before the first turn, with inheritance and `set` applied, and each slot at most once
/// in a store. The beliefs that follow from `locations` are not listed; `facts` and `beliefs` override them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Start {
    /// Each `location:` field, as the instance and its area, in declaration order.
    pub locations: Vec<(ConceptId, ConceptId)>,
    pub facts: Vec<(Slot, Value)>,
    /// The holder first.
    pub beliefs: Vec<(ConceptId, Slot, Value)>,
}

impl Start {
    /// The facts, and everyone's beliefs.
    pub fn statements(&self) -> impl Iterator<Item = (Slot, Value)> {
        self.facts.iter().copied().chain(self.beliefs.iter().map(|&(_, slot, value)| (slot, value)))
    }
}
