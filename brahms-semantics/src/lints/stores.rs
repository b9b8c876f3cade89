//! Which slots each store could ever hold. It errs on the side of "could".

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cast, concept, field, is_zero};
use crate::ir::{
    ActivityKind, AttributeId, BehaviourKey, Call, ConceptId, Direction, Expr, Model, SlotRef, Topic,
    Transfer,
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

#[derive(Clone, Copy)]
enum Subject {
    Any,
    One(ConceptId),
    Members(BehaviourKey),
}

#[derive(Default)]
struct Subjects {
    any: bool,
    named: FxHashSet<ConceptId>,
    all_members: FxHashSet<BehaviourKey>,
    some_members: FxHashSet<BehaviourKey>,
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

    /// Whether a slot, as the members of `own` write it, could come by any of these ways.
    pub fn could_hold(&self, model: &Model, ways: &[Way], own: BehaviourKey, slot: &SlotRef) -> bool {
        let built_in = [AttributeId::LOCATION, AttributeId::GESTURE, AttributeId::CONTAINS];
        let keys = ways.iter().flat_map(|&way| [(way, Some(slot.attribute)), (way, None)]);
        built_in.contains(&slot.attribute)
            || keys.filter_map(|key| self.subjects.get(&key)).any(|held| {
                held.any
                    || match subject(&slot.subject, Some(own)) {
                        Subject::Any => true,
                        Subject::Members(members) => held.some_members.contains(&members),
                        Subject::One(one) => {
                            held.named.contains(&one)
                                || model
                                    .concept(one)
                                    .behaviour
                                    .is_some_and(|it| held.all_members.contains(&it))
                        }
                    }
            })
    }

    fn add_cast(&mut self, model: &Model, cast: &Cast) {
        let own = cast.behaviour;
        let mut add = |way, slot: &SlotRef| {
            self.add(model, way, subject(&slot.subject, Some(own)), Some(slot.attribute));
        };
        for conclude in cast.frames(model).flat_map(|frame| frame.concludes()) {
            if !is_zero(&conclude.belief_certainty) {
                add(Way::Own(own), &conclude.target);
            }
            if !is_zero(&conclude.fact_certainty) {
                add(Way::Fact, &conclude.target);
            }
        }
        for detectable in model.detectables_within(own) {
            let noticed = model.detectables[detectable].pattern.left_slots();
            noticed.into_iter().for_each(|slot| add(Way::Noticed(own), slot));
        }
        for (call, activity) in cast.calls(model) {
            match &activity.kind {
                ActivityKind::Communicate { with, about } => {
                    let partners = with.iter().filter_map(|partner| match concept(field(call, partner)) {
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
                |to| self.add(model, Way::Told(to), subject(field(call, about), Some(own)), attribute);
            match transfer.direction {
                Direction::Send => partners.iter().copied().for_each(add),
                Direction::Receive => add(Some(own)),
            }
        }
    }

    fn add(&mut self, model: &Model, way: Way, subject: Subject, attribute: Option<AttributeId>) {
        let held = self.subjects.entry((way, attribute)).or_default();
        match subject {
            Subject::Any => held.any = true,
            Subject::One(one) => {
                held.named.insert(one);
                held.some_members.extend(model.concept(one).behaviour);
            }
            Subject::Members(members) => {
                held.all_members.insert(members);
                held.some_members.insert(members);
            }
        }
    }
}

fn subject(expr: &Expr, own: Option<BehaviourKey>) -> Subject {
    match (expr, own) {
        (Expr::Current, Some(own)) => Subject::Members(own),
        _ => concept(expr).map_or(Subject::Any, Subject::One),
    }
}
