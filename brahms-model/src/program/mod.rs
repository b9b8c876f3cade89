//! A model with the tables that the rules need to run it quickly.

mod geography;
mod line;
mod plan;
mod ranking;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use geography::Geography;
pub use line::{Link, Operand};
pub use plan::{DetectablePlan, FramePlan, Operation, RosterPlan, StepPlan};
pub use ranking::{RankedFrame, Ranking, Selector};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use crate::analysis::{Reach, Role, Values, effects};
use crate::host::Host;
use crate::ir::{
    ActivityKind, Attribute, AttributeId, Behaviour, BehaviourKey, Concept, ConceptId, DetectableKey,
    FrameKey, Model, Slot, Step, Type,
};

const BLOCK: usize = 64;

/// A model that is ready to run. Threads may share one.
pub struct Program {
    model: Model,
    frames: SecondaryMap<FrameKey, FramePlan>,
    detectables: SecondaryMap<DetectableKey, DetectablePlan>,
    behaviours: SecondaryMap<BehaviourKey, Frames>,
    no_frames: Frames,
    attributes: Vec<AttributePlan>,
    /// For each block of concepts that have the same kind and ancestors, the first of all that do. It is then all that
    /// is looked at.
    alike: Vec<Option<ConceptId>>,
    geography: Geography,
    /// Who starts in each area.
    first_residents: BTreeMap<ConceptId, Vec<ConceptId>>,
    by_name: OnceLock<FxHashMap<String, ConceptId>>,
    values: OnceLock<Values>,
    changes_population: bool,
    many: usize,
    host: Option<Arc<dyn Host>>,
}

/// The frames of a behaviour.
#[derive(Debug, Default)]
pub struct Frames {
    pub thoughtframes: Ranking,
    pub workframes: Ranking,
    pub readers: Readers,
    /// Those whose eligibility depends on no slots but the beliefs that their lines read.
    pub lines: u64,
    /// Whether it has any detectable, at any depth.
    pub detects: bool,
    /// The facts that its detectables can notice, at any depth.
    noticed: Vec<Reach>,
}

/// Which frames' eligibility may depend on each attribute. Attributes share entries, which only costs retests.
#[derive(Clone, Debug, Default)]
pub struct Readers([u64; 32]);

impl Readers {
    pub fn of(&self, attribute: AttributeId) -> u64 {
        self.0[attribute.0 as usize % 32]
    }
}

#[derive(Clone, Copy)]
struct AttributePlan {
    /// `None` if its declarations disagree.
    of_type: Option<Type>,
    detectable: bool,
}

impl Program {
    pub fn new(model: Model) -> Self {
        Self::with_short_cuts(model, 32, true)
    }

    /// `many` is the number of frames, or of one frame's instances, from which on it pays to index them, and
    /// `has_lines` says whether plain guards are laid out as lines. No run depends on either.
    pub fn with_short_cuts(model: Model, many: usize, has_lines: bool) -> Self {
        let mut first_residents = BTreeMap::<_, Vec<_>>::new();
        for &(concept, area) in &model.start.locations {
            first_residents.entry(area).or_default().push(concept);
        }
        let mut instances = FxHashMap::default();
        let frames: SecondaryMap<_, _> = model
            .frames
            .iter()
            .map(|(key, frame)| (key, FramePlan::new(&model, frame, &mut instances, has_lines)))
            .collect();
        let detectables: SecondaryMap<_, _> = model
            .detectables
            .iter()
            .map(|(key, detectable)| (key, DetectablePlan::new(detectable)))
            .collect();
        let behaviours = model
            .behaviours
            .iter()
            .map(|(key, it)| (key, Frames::new(&model, &frames, key, it, many)))
            .collect();
        let agreed = |it: &Attribute| if let [only] = it.stored_types()[..] { Some(only) } else { None };
        let plan = |it| AttributePlan { of_type: agreed(it), detectable: false };
        let mut attributes = Vec::from_iter(model.attributes.iter().map(plan));
        for slot in detectables.values().flat_map(|plan| &plan.noticed) {
            attributes[slot.attribute.0 as usize].detectable = true;
        }
        let mut firsts = FxHashMap::default();
        let like = (model.concept_ids().zip(&model.concepts))
            .map(|(id, it)| *firsts.entry((it.kind, it.in_library, &it.ancestors[..])).or_insert(id));
        let shared = |block: &[ConceptId]| block.iter().all(|&it| it == block[0]).then_some(block[0]);
        let alike = Vec::from_iter(like).chunks(BLOCK).map(shared).collect();
        let creates = model.activities.values().any(|it| matches!(it.kind, ActivityKind::Create(_)));
        let mut steps = model.frames.values().flat_map(|frame| &frame.body);
        Self {
            changes_population: creates || steps.any(|step| matches!(step, Step::Delete(..))),
            geography: Geography::new(&model),
            no_frames: Frames::default(),
            by_name: OnceLock::new(),
            values: OnceLock::new(),
            host: None,
            many,
            model,
            frames,
            detectables,
            behaviours,
            attributes,
            alike,
            first_residents,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn many(&self) -> usize {
        self.many
    }

    /// Has a host serve the Java activities whose classes it lists.
    pub fn serve(&mut self, host: Arc<dyn Host>) {
        self.model.admit_hosts();
        self.values.take();
        self.host = Some(host);
    }

    pub fn host(&self) -> Option<&Arc<dyn Host>> {
        self.host.as_ref()
    }

    pub fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::new(&self.model))
    }

    pub fn geography(&self) -> &Geography {
        &self.geography
    }

    /// A declared concept, by the name that reports give it.
    pub fn concept_named(&self, name: &str) -> Option<ConceptId> {
        let names = self.model.concepts.iter().map(|concept| concept.name.clone());
        self.by_name.get_or_init(|| names.zip(self.model.concept_ids()).collect()).get(name).copied()
    }

    /// Whether the model has any `create_` activity or `delete`.
    pub fn changes_population(&self) -> bool {
        self.changes_population
    }

    /// The frame's priority, unless it depends on an argument.
    pub fn fixed_priority(&self, frame: FrameKey) -> Option<i64> {
        self.frames[frame].priority
    }

    #[inline]
    pub fn frame(&self, frame: FrameKey) -> &FramePlan {
        &self.frames[frame]
    }

    pub fn detectable(&self, detectable: DetectableKey) -> &DetectablePlan {
        &self.detectables[detectable]
    }

    pub fn frames_of(&self, behaviour: Option<BehaviourKey>) -> &Frames {
        behaviour.map_or(&self.no_frames, |behaviour| &self.behaviours[behaviour])
    }

    pub fn first_residents(&self) -> &BTreeMap<ConceptId, Vec<ConceptId>> {
        &self.first_residents
    }

    #[inline(always)]
    pub fn like(&self, concept: ConceptId) -> &Concept {
        self.model.concept(self.alike[concept.index() / BLOCK].unwrap_or(concept))
    }

    pub fn is_detectable(&self, attribute: AttributeId) -> bool {
        self.attributes[attribute.0 as usize].detectable
    }

    pub fn may_notice(&self, who: ConceptId, behaviour: Option<BehaviourKey>, slot: Slot) -> bool {
        let fact = Reach::exactly(None, slot);
        self.frames_of(behaviour)
            .noticed
            .iter()
            .any(|noticed| noticed.for_performer(Some(who)).overlaps(&fact))
    }

    /// The type that the slot's subject declares for it; `ancestors` gives those of the subject.
    #[inline(always)]
    pub fn slot_type<'a>(&self, slot: Slot, ancestors: impl FnOnce() -> &'a [ConceptId]) -> Type {
        self.attributes[slot.attribute.0 as usize].of_type.unwrap_or_else(|| {
            let declarations = &self.model.attribute(slot.attribute).declarations;
            let mut lineage = std::iter::once(&slot.subject).chain(ancestors());
            let nearest =
                lineage.find_map(|owner| declarations.iter().find(|(declarer, _)| declarer == owner));
            nearest.map_or(Type::Any, |&(_, of_type)| of_type)
        })
    }
}

impl Frames {
    fn new(
        model: &Model,
        plans: &SecondaryMap<FrameKey, FramePlan>,
        key: BehaviourKey,
        behaviour: &Behaviour,
        many: usize,
    ) -> Self {
        let (mut readers, mut lines) = (Readers::default(), 0);
        let mut bits = (0..u64::BITS).map(|place| 1 << place);
        let mut rank = |frames: &[FrameKey]| {
            let mut ranked = Vec::new();
            for &frame in frames {
                let bit = bits.next().unwrap_or(0);
                plans[frame].reads.iter().for_each(|attribute| readers.0[attribute.0 as usize % 32] |= bit);
                lines |= if plans[frame].line.is_some() && !plans[frame].can_be_futile { bit } else { 0 };
                ranked.push(RankedFrame { frame, priority: plans[frame].priority.unwrap_or(i64::MAX), bit });
            }
            Ranking::new(model, plans, ranked, many)
        };
        let (workframes, thoughtframes) = (rank(&behaviour.workframes), rank(&behaviour.thoughtframes));
        let effects =
            model.frames_within(key).into_iter().flat_map(|frame| effects(model, &model.frames[frame]));
        let noticed = effects.filter(|it| it.role == Role::Notice && it.writes);
        let noticed = noticed.map(|it| Reach { believer: None, ..it.reach }).collect();
        Self {
            thoughtframes,
            workframes,
            readers,
            lines,
            detects: !model.detectables_within(key).is_empty(),
            noticed,
        }
    }
}
