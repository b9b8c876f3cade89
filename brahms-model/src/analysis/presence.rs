//! Which slots each store could ever hold. It errs on the side of "could".

use rustc_hash::FxHashMap;

use super::{Cast, Domain, Reach, Role, Term, Values, effects};
use crate::ir::{AttributeId, BehaviourKey, ConceptId, FrameKey, Model, SlotRef, Step, Value};

#[derive(Default)]
pub struct Presence {
    /// With no attribute, for every one.
    subjects: FxHashMap<(Way, Option<AttributeId>), Subjects>,
}

/// A way into a store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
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
    /// Those that have a value at the start, in order. They may be very many.
    at_start: Vec<ConceptId>,
    written: FxHashMap<Subject, Writer>,
    /// What may be among the written: `Members` for any one of them, and `Any` for anything at all.
    touched: FxHashMap<Subject, Writer>,
    values: Domain,
}

impl Presence {
    pub fn new(model: &Model, casts: &[Cast], values: &Values) -> Self {
        let mut presence = Self::default();
        let facts = model.start.facts.iter().map(|&(slot, value)| (Way::Fact, slot, value));
        let beliefs = (model.start.beliefs.iter()).filter_map(|&(holder, slot, value)| {
            Some((Way::Own(model.concept(holder).behaviour?), slot, value))
        });
        for (way, slot, value) in facts.chain(beliefs) {
            let subjects = presence.subjects.entry((way, Some(slot.attribute))).or_default();
            let members = model.concept(slot.subject).behaviour;
            if subjects.at_start.last().is_none_or(|&last| model.concept(last).behaviour != members) {
                subjects.touch(members, None);
            }
            subjects.at_start.push(slot.subject);
            subjects.values.add_value(value);
        }
        presence.subjects.values_mut().for_each(|subjects| subjects.at_start.sort_unstable());
        for template in model.templates.values() {
            let facts = template.facts.iter().map(|statement| (Way::Fact, statement));
            let beliefs = template.beliefs.iter().filter_map(|it| Some((Way::Own(template.behaviour?), it)));
            for (way, (slot, value)) in facts.chain(beliefs) {
                let domain = value.constant().map_or_else(Domain::concepts, Domain::of);
                presence.add(model, way, template.behaviour, Reach::of(slot, None), None).add(&domain);
            }
        }
        for (own, key) in
            casts.iter().flat_map(|cast| cast.frames.iter().map(|&frame| (cast.behaviour, frame)))
        {
            let frame = &model.frames[key];
            for effect in effects(model, frame).into_iter().filter(|effect| effect.writes) {
                let (way, writer) = match (effect.role, effect.reach.believer) {
                    (Role::Conclude(_), None) => (Way::Fact, Some(key)),
                    (Role::Conclude(_), _) => (Way::Own(own), Some(key)),
                    (Role::Notice, _) => (Way::Noticed(own), Some(key)),
                    (Role::Message, Some(Term::Current)) => (Way::Told(Some(own)), None),
                    (Role::Message, Some(Term::Is(Value::Concept(partner)))) => {
                        let Some(theirs) = model.concept(partner).behaviour else { continue };
                        (Way::Told(Some(theirs)), None)
                    }
                    (Role::Host, None) => (Way::Fact, None),
                    (Role::Message | Role::Host, _) => (Way::Told(None), None),
                    _ => continue,
                };
                let domain = presence.add(model, way, Some(own), effect.reach, writer);
                if let Role::Conclude(step) = effect.role
                    && let Step::Conclude(conclude) = &frame.body[step]
                {
                    domain.add(&values.of(key, &conclude.value));
                }
            }
        }
        presence
    }

    /// Whether the members of a behaviour could believe this value at the start, or conclude it.
    pub fn could_conclude(&self, own: BehaviourKey, attribute: AttributeId, value: Value) -> bool {
        self.subjects.get(&(Way::Own(own), Some(attribute))).is_some_and(|it| it.values.contains(value))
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
            || keys.filter_map(|key| self.subjects.get(&key)).any(
                |Subjects { at_start, written, touched, .. }| {
                    has(written, Subject::Any)
                        || match subject(Reach::of(slot, None).subject, own) {
                            Subject::One(one) => {
                                let members = model.concept(one).behaviour.map(Subject::Members);
                                at_start.binary_search(&one).is_ok()
                                    || has(written, Subject::One(one))
                                    || members.is_some_and(|it| has(written, it))
                            }
                            several => has(touched, several),
                        }
                },
            )
    }

    /// Notes a write by the members of `own`, and gives the values that come that way.
    fn add(
        &mut self,
        model: &Model,
        way: Way,
        own: Option<BehaviourKey>,
        reach: Reach,
        frame: Option<FrameKey>,
    ) -> &mut Domain {
        let subjects = self.subjects.entry((way, reach.attribute)).or_default();
        let (subject, writer) = (subject(reach.subject, own), own.zip(frame));
        let members = match subject {
            Subject::Any => None,
            Subject::One(one) => model.concept(one).behaviour,
            Subject::Members(members) => Some(members),
        };
        note(&mut subjects.written, subject, writer);
        subjects.touch(members, writer);
        &mut subjects.values
    }
}

impl Subjects {
    fn touch(&mut self, members: Option<BehaviourKey>, writer: Writer) {
        note(&mut self.touched, Subject::Any, writer);
        members.into_iter().for_each(|members| note(&mut self.touched, Subject::Members(members), writer));
    }
}

fn note(writers: &mut FxHashMap<Subject, Writer>, subject: Subject, writer: Writer) {
    writers.entry(subject).and_modify(|it| *it = it.filter(|_| *it == writer)).or_insert(writer);
}

fn subject(term: Term, own: Option<BehaviourKey>) -> Subject {
    match (term, own) {
        (Term::Current, Some(own)) => Subject::Members(own),
        _ => term.as_concept().map_or(Subject::Any, Subject::One),
    }
}
