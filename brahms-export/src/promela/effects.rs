//! What activities do, and what their fields must be.

use brahms_model::ir::{
    ActivityKind, Areas, AttributeId, Call, ConceptId, ConceptKind, Direction, Expr, Slot, TextId, Topic,
    Transfer,
};

use super::code::{Code, Tag};
use super::evaluate::{Address, Scope};
use super::instances::Instance;
use super::moves::Region;
use super::term::{Constant, Term};
use super::translator::{Faults, Translator};
use super::variables::Store;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Start,
    End,
}

const BAD_FIELD: &str = "a field of an activity is unbound, unknown or of the wrong kind";

impl Translator<'_> {
    /// A bad field is an error when the activity begins, even if its effect never comes.
    pub fn check_fields(&mut self, scope: &Scope, call: &Call, faults: &mut Faults) {
        let (model, activity) = (self.model, &self.model.activities[call.activity]);
        let of_kind = move |wanted: fn(ConceptKind) -> bool| move |tag| matches!(tag, Tag::Concept(concept) if wanted(model.concept(concept).kind));
        let (area, performer) =
            (of_kind(|kind| kind == ConceptKind::Area), of_kind(ConceptKind::is_performer));
        let mut needs: Vec<(&Expr, &dyn Fn(Tag) -> bool)> = Vec::new();
        let (mut regions, mut performers): (Vec<&Areas>, &[Expr]) = (Vec::new(), &[]);
        let area_or_performer = |tag| area(tag) || performer(tag);
        match &activity.kind {
            ActivityKind::Primitive | ActivityKind::Composite(_) => return,
            ActivityKind::Move { location, departure, arrival } => {
                needs.push((location, &area));
                regions = vec![departure, arrival];
            }
            ActivityKind::Communicate { with: listed, .. } | ActivityKind::Get { items: listed } => {
                performers = listed
            }
            ActivityKind::Broadcast { to, .. } => regions.push(to),
            ActivityKind::Put { items, destination } => {
                performers = items;
                needs.extend(destination.as_ref().map(|destination| (destination, &area_or_performer as _)));
            }
            ActivityKind::Create(_) => {
                let what = format!("`{}`, which creates a concept", activity.name);
                self.refuse(
                    &what,
                    call.span,
                    "the concepts of a Promela model are fixed; declare them instead",
                );
            }
            ActivityKind::Gesture { gesture } => needs.push((gesture, &|tag| tag != Tag::Absent)),
            ActivityKind::Java { .. } if self.model.is_hosted => {
                let what = format!("`{}`, which a host may serve", activity.name);
                self.refuse(
                    &what,
                    call.span,
                    "Spin cannot call it; list its class under `stubs`, or write it in Brahms",
                );
            }
            ActivityKind::Java { .. } => {
                faults.error(Code::truth(true), "a Java activity is no stub", call.span)
            }
            ActivityKind::Print { .. }
            | ActivityKind::PrintBelief { .. }
            | ActivityKind::RetractBelief { .. } => {}
        }
        needs.extend(performers.iter().map(|each| (each, &performer as _)));
        for region in regions {
            needs.extend(region.areas.iter().map(|each| (each, &area as _)));
            needs.push((&region.sub_areas, &|tag| matches!(tag, Tag::True | Tag::False)));
        }
        needs.push((&activity.when, &|tag| matches!(tag, Tag::Text(TextId::START | TextId::END))));
        let met =
            Code::all(needs.into_iter().map(|(field, wanted)| self.value(scope, field).has_any(wanted)));
        faults.error(!met, BAD_FIELD, call.span);
    }

    pub fn apply(&mut self, instance: &Instance, step: usize, call: &Call, phase: Phase) {
        let activity = &self.model.activities[call.activity];
        if matches!(activity.kind, ActivityKind::Primitive) {
            return;
        }
        for (combination, (member, _)) in self.call_scopes(instance, call).into_iter().enumerate() {
            let scope = self.activity_scope(instance, step, call, combination);
            let at_start = self.value(&scope, &activity.when).has(Tag::Text(TextId::START));
            let now = Code::truth(matches!(activity.kind, ActivityKind::Gesture { .. }))
                | if phase == Phase::Start { at_start } else { !at_start };
            self.when(&(member & now), |this| this.effect(&scope, call, phase));
        }
    }

    fn effect(&mut self, scope: &Scope, call: &Call, phase: Phase) {
        let me = scope.performer;
        match &self.model.activities[call.activity].kind {
            ActivityKind::Move { location, departure, arrival } => {
                let (goal, regions) = (
                    self.value(scope, location),
                    [departure, arrival].map(|areas| self.region(scope, areas)),
                );
                self.relocate(me, &goal, &regions);
            }
            ActivityKind::Communicate { with, about } => {
                self.for_each_performer(scope, with, |this, partner| {
                    for Transfer { direction, topic, .. } in about {
                        let (from, to) =
                            if *direction == Direction::Send { (me, partner) } else { (partner, me) };
                        this.transfer(scope, topic, from, to);
                    }
                })
            }
            ActivityKind::Broadcast { to, about } => self.broadcast(scope, to, about),
            ActivityKind::Get { items } => {
                self.for_each_performer(scope, items, |this, item| this.get(me, item))
            }
            ActivityKind::Put { items, destination } => {
                let destination = destination
                    .as_ref()
                    .map_or_else(Term::absent, |destination| self.value(scope, destination));
                self.for_each_performer(scope, items, |this, item| this.put(me, item, &destination));
            }
            ActivityKind::Gesture { gesture } => {
                let shown = if phase == Phase::Start {
                    self.value(scope, gesture)
                } else {
                    Term::of(Tag::Text(TextId::NONE))
                };
                self.gesture(me, &shown.given_present());
            }
            ActivityKind::Print { text, argument } => {
                let unbound =
                    std::iter::once(text).chain(argument).any(|field| scope.unbound(field).is_some());
                self.fail_if(Code::truth(unbound), BAD_FIELD, call.span);
            }
            ActivityKind::PrintBelief { concept, name } => {
                drop(self.beliefs_named(scope, call, concept, name, None))
            }
            ActivityKind::RetractBelief { concept, name, key } => {
                for (named, slot) in self.beliefs_named(scope, call, concept, name, key.as_ref()) {
                    self.when(&named, |this| this.write(Store::Beliefs(me), slot, &Term::absent()));
                }
            }
            ActivityKind::Primitive
            | ActivityKind::Composite(_)
            | ActivityKind::Create(_)
            | ActivityKind::Java { .. } => {}
        }
    }

    fn for_each_performer(
        &mut self,
        scope: &Scope,
        fields: &[Expr],
        mut body: impl FnMut(&mut Self, ConceptId),
    ) {
        for field in fields {
            for (is_it, concept) in self.value(scope, field).concepts() {
                if self.model.concept(concept).kind.is_performer() {
                    self.when(&is_it, |this| body(this, concept));
                }
            }
        }
    }

    fn broadcast(&mut self, scope: &Scope, to: &Areas, about: &[Transfer]) {
        let (me, mut region) = (scope.performer, self.region(scope, to));
        let here = self.location(me);
        if to.areas.is_empty() {
            region.areas.push(here.clone());
        }
        for hearer in self.other_agents(me) {
            let hears = !here.is_concept() | self.is_in(hearer, &region);
            self.when(&hears, |this| {
                for transfer in about.iter().filter(|transfer| transfer.direction == Direction::Send) {
                    this.transfer(scope, &transfer.topic, me, hearer);
                }
            });
        }
    }

    fn transfer(&mut self, scope: &Scope, topic: &Topic, from: ConceptId, to: ConceptId) {
        if from == to {
            return;
        }
        for slot in self.slots(Store::Beliefs(from)).collect::<Vec<_>>() {
            let matches = match topic {
                Topic::Slots(pattern) => self.matches(scope, pattern, slot),
                Topic::Concept(concept) => match scope.unbound(concept) {
                    Some(name) => {
                        Code::truth(self.type_of(scope, name).ranges_over(self.model.concept(slot.subject)))
                    }
                    None => self.value(scope, concept).has(Tag::Concept(slot.subject)),
                },
            };
            let belief = self.read(Store::Beliefs(from), slot);
            self.when(&(matches & belief.present()), |this| {
                this.write(Store::Beliefs(to), slot, &belief.given_present())
            });
        }
    }

    fn gesture(&mut self, performer: ConceptId, shown: &Term) {
        let slot = Slot::plain(performer, AttributeId::GESTURE);
        self.store(Store::Facts, slot, shown);
        let here = Region { areas: vec![self.location(performer)], sub_areas: Code::truth(false) };
        for agent in self.agents() {
            self.when(&self.is_in(agent, &here), |this| this.write(Store::Beliefs(agent), slot, shown));
        }
    }

    /// The performer's beliefs that a library activity can name, each with the test for that.
    fn beliefs_named(
        &mut self,
        scope: &Scope,
        call: &Call,
        concept: &Expr,
        name: &Expr,
        key: Option<&Expr>,
    ) -> Vec<(Code, Slot)> {
        let (subject, name, key) =
            (self.value(scope, concept), self.value(scope, name), key.map(|key| self.value(scope, key)));
        let is_key =
            key.as_ref().map_or(Code::truth(true), |key| key.has_any(|tag| Constant(tag, 0).key().is_some()));
        self.fail_if(!(subject.is_concept() & name.present() & is_key), BAD_FIELD, call.span);
        let mut named = Vec::new();
        for (attribute, id) in self.model.attributes.iter().zip(0..) {
            let is_name =
                name.has_any(|tag| tag != Tag::Number && self.words(Constant(tag, 0)) == attribute.name);
            let address = Address { subject: subject.clone(), attribute: AttributeId(id), key: key.clone() };
            let held = self.held_at(Store::Beliefs(scope.performer), &address).into_iter();
            named.extend(
                held.filter(|(_, slot)| key.is_none() || slot.key.value().is_some())
                    .map(|(test, slot)| (&is_name & test, slot)),
            );
        }
        named
    }
}
