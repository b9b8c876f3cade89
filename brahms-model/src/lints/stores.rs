//! Which slots each store could ever hold. It errs on the side of "could".

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cast, concept, is_zero};
use crate::ir::{
    ActivityKind, AttributeId, BehaviourKey, Call, ConceptId, Direction, Expr, FrameKey, Model, SlotRef,
    Topic, Transfer,
};

#[derive(Default)]
pub(super) struct Stores {
    /// With no attribute, for every one.
    subjects: FxHashMap<(Way, Option<AttributeId>), Subjects>,
}

/// A way into a store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Way {
    Fact,
    /// An initial belief, or a conclude.
    Own(BehaviourKey),
    Noticed(BehaviourKey),
    /// `None` for a message that could go to anyone.
    Told(Option<BehaviourKey>),
}

impl Way {
    pub fn into_beliefs(own: BehaviourKey) -> [Self; 4] {
        [Self::Own(own), Self::Noticed(own), Self::Told(Some(own)), Self::Told(None)]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Any,
    One(ConceptId),
    Members(BehaviourKey),
}

/// The one frame that writes a slot. `None` if there are several, or it has a value in some other way.
type Writer = Option<(BehaviourKey, FrameKey)>;

#[derive(Default)]
struct Subjects {
    written: FxHashMap<Subject, Writer>,
    /// What may be among the written: `Members` for any one of them, and `Any` for anything at all.
    touched: FxHashMap<Subject, Writer>,
}

impl Stores {
    pub fn new(model: &Model, casts: &[Cast]) -> Self {
        let mut stores = Self::default();
        for &(slot, _) in &model.start.facts {
            stores.add(model, Way::Fact, Subject::One(slot.subject), Some(slot.attribute));
        }
        for &(holder, slot, _) in &model.start.beliefs {
            if let Some(own) = model.concept(holder).behaviour {
                stores.add(model, Way::Own(own), Subject::One(slot.subject), Some(slot.attribute));
            }
        }
        for template in model.templates.values() {
            let facts = template.facts.iter().map(|(slot, _)| (Way::Fact, slot));
            let beliefs =
                template.beliefs.iter().filter_map(|(slot, _)| Some((Way::Own(template.behaviour?), slot)));
            for (way, slot) in facts.chain(beliefs) {
                stores.add(model, way, subject(&slot.subject, template.behaviour), Some(slot.attribute));
            }
        }
        casts.iter().for_each(|cast| stores.add_cast(model, cast));
        stores
    }

    /// Whether a slot, as the members of `own` write it, could come by any of these ways. With `before`, it
    /// must do so before that frame of theirs has ever started.
    pub fn could_hold(
        &self,
        model: &Model,
        ways: &[Way],
        own: Option<BehaviourKey>,
        before: Option<FrameKey>,
        slot: &SlotRef,
    ) -> bool {
        let built_in = [AttributeId::LOCATION, AttributeId::GESTURE, AttributeId::CONTAINS];
        let keys = ways.iter().flat_map(|&way| [(way, Some(slot.attribute)), (way, None)]);
        let has = |writers: &FxHashMap<Subject, Writer>, subject| {
            writers.get(&subject).is_some_and(|&writer| writer.is_none() || writer != own.zip(before))
        };
        built_in.contains(&slot.attribute)
            || keys.filter_map(|key| self.subjects.get(&key)).any(|Subjects { written, touched }| {
                has(written, Subject::Any)
                    || match subject(&slot.subject, own) {
                        Subject::One(one) => {
                            let members = model.concept(one).behaviour.map(Subject::Members);
                            has(written, Subject::One(one)) || members.is_some_and(|it| has(written, it))
                        }
                        several => has(touched, several),
                    }
            })
    }

    fn add_cast(&mut self, model: &Model, cast: &Cast) {
        let own = cast.behaviour;
        let mut add = |way, frame: Option<FrameKey>, slot: &SlotRef| {
            let (subject, writer) = (subject(&slot.subject, Some(own)), frame.map(|frame| (own, frame)));
            self.add_by(writer, model, way, subject, Some(slot.attribute));
        };
        let mut owners = FxHashMap::default();
        for &frame in &cast.frames {
            owners.extend(model.frames[frame].detectables.iter().map(|&detectable| (detectable, frame)));
            for conclude in model.frames[frame].concludes() {
                if !is_zero(&conclude.belief_certainty) {
                    add(Way::Own(own), Some(frame), &conclude.target);
                }
                if !is_zero(&conclude.fact_certainty) {
                    add(Way::Fact, Some(frame), &conclude.target);
                }
            }
        }
        for detectable in model.detectables_within(own) {
            for slot in model.detectables[detectable].pattern.left_slots() {
                add(Way::Noticed(own), owners.get(&detectable).copied(), slot);
            }
        }
        for (call, activity) in cast.calls(model) {
            match &activity.kind {
                ActivityKind::Communicate { with, about } => {
                    let partners = with.iter().filter_map(|partner| match concept(call.given(partner)) {
                        Some(partner) => model.concept(partner).behaviour.map(Some),
                        None => Some(None),
                    });
                    self.add_transfers(model, own, call, about, &partners.collect());
                }
                ActivityKind::Broadcast { about, .. } => {
                    self.add_transfers(model, own, call, about, &FxHashSet::from_iter([None]));
                }
                // Java code can write what it likes.
                ActivityKind::Java { .. } => self.add(model, Way::Told(Some(own)), Subject::Any, None),
                _ => {}
            }
        }
    }

    fn add_transfers(
        &mut self,
        model: &Model,
        own: BehaviourKey,
        call: &Call,
        about: &[Transfer],
        partners: &FxHashSet<Option<BehaviourKey>>,
    ) {
        for transfer in about {
            let (about, attribute) = match &transfer.topic {
                Topic::Slots(slot) => (&slot.subject, Some(slot.attribute)),
                Topic::Concept(concept) => (concept, None),
            };
            let mut add =
                |to| self.add(model, Way::Told(to), subject(call.given(about), Some(own)), attribute);
            match transfer.direction {
                Direction::Send => partners.iter().copied().for_each(add),
                Direction::Receive => add(Some(own)),
            }
        }
    }

    fn add(&mut self, model: &Model, way: Way, subject: Subject, attribute: Option<AttributeId>) {
        self.add_by(None, model, way, subject, attribute);
    }

    fn add_by(
        &mut self,
        writer: Writer,
        model: &Model,
        way: Way,
        subject: Subject,
        attribute: Option<AttributeId>,
    ) {
        let Subjects { written, touched } = self.subjects.entry((way, attribute)).or_default();
        let note = |writers: &mut FxHashMap<Subject, Writer>, subject| {
            writers.entry(subject).and_modify(|it| *it = it.filter(|_| *it == writer)).or_insert(writer);
        };
        let members = match subject {
            Subject::Any => None,
            Subject::One(one) => model.concept(one).behaviour,
            Subject::Members(members) => Some(members),
        };
        note(written, subject);
        note(touched, Subject::Any);
        members.into_iter().for_each(|members| note(touched, Subject::Members(members)));
    }
}

fn subject(expr: &Expr, own: Option<BehaviourKey>) -> Subject {
    match (expr, own) {
        (Expr::Current, Some(own)) => Subject::Members(own),
        _ => concept(expr).map_or(Subject::Any, Subject::One),
    }
}
