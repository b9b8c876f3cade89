//! Which slots matter to some atoms, to what the performers do, or to an error or a warning.

use rustc_hash::{FxHashMap, FxHashSet};

use super::domain::Interval;
use super::effects::{Effect, Reach, Role, Term, effects};
use super::failure::failures_of_step;
use super::{Cast, Values};
use crate::ir::{AttributeId, ConceptId, FrameKey, Model, Slot, Value};

/// How much of a slot's content matters. Each level needs all that the one before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    /// Whether it is absent, `unknown` or of which kind. That decides whether a conclude is skipped.
    Kind,
    Value,
}

#[derive(Clone, Default)]
pub struct Relevance {
    slots: FxHashMap<(AttributeId, bool, Entry, Entry), Need>,
    /// What is needed of each conclude's result, for a declared performer, or for any created one.
    concludes: FxHashMap<(Option<ConceptId>, FrameKey, usize), Need>,
    /// The attributes whose numbers are taken to be [`MODEST`].
    modest: FxHashSet<AttributeId>,
    declared: usize,
}

/// A believer or a subject in the index. Each reach is also listed under `Some`, for queries that name none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Is(ConceptId),
    Any,
    Some,
}

const MODEST: Interval = Interval::around(1e6);

/// One performer's conclude.
struct Flow {
    key: (Option<ConceptId>, FrameKey, usize),
    effects: Vec<Effect>,
}

impl Relevance {
    /// The text cannot show that a counter which guards read stays small, and a tally of that counter could then
    /// overflow. With `hopeful` it is taken to, and a search must see that [`Self::allows`] each value.
    pub fn new(model: &Model, values: &Values, atoms: &[Reach], hopeful: bool) -> Self {
        let mut relevance = Self { declared: model.concepts.len(), ..Self::default() };
        atoms.iter().for_each(|&reach| relevance.insert(model, reach, Need::Value));
        let mut flows = Vec::new();
        for (cast, frame) in
            Cast::all(model).iter().flat_map(|cast| cast.frames.iter().map(move |&it| (cast, it)))
        {
            let effects = effects(model, &model.frames[frame]);
            for who in cast.members.iter().copied().map(Some).chain(cast.is_created.then_some(None)) {
                for effect in effects.iter().map(|it| Effect { reach: it.reach.for_performer(who), ..*it }) {
                    if let Role::Conclude(step) | Role::Key(step) = effect.role {
                        if flows.last().is_none_or(|last: &Flow| last.key != (who, frame, step)) {
                            flows.push(Flow { key: (who, frame, step), effects: Vec::new() });
                        }
                        flows.last_mut().into_iter().for_each(|flow| flow.effects.push(effect));
                    } else if !effect.writes && effect.role != Role::Sweep {
                        relevance.insert(model, effect.reach, Need::Value);
                    }
                }
            }
        }
        relevance.spread(model, &flows);
        let wary = relevance.clone().with_failures(model, &flows, values);
        if !hopeful || wary.concludes == relevance.concludes {
            return wary;
        }
        let read = relevance.slots.iter().filter(|(_, need)| **need == Need::Value);
        relevance.modest = read.map(|(key, _)| key.0).collect();
        for (slot, value) in model.start.statements() {
            if !relevance.allows(slot.attribute, value) {
                relevance.modest.remove(&slot.attribute);
            }
        }
        for effect in flows.iter().flat_map(|flow| &flow.effects).filter(|effect| !effect.writes) {
            if effect.reach.attribute.is_some_and(|attribute| relevance.modest.contains(&attribute)) {
                relevance.insert(model, effect.reach, Need::Value);
            }
        }
        let values = Values::assuming(model, relevance.modest.iter().map(|&it| (it, MODEST)).collect());
        let hopeful = relevance.with_failures(model, &flows, &values);
        let is_left_out =
            |(key, need): (_, &Need)| *need == Need::Value && hopeful.concludes[key] < Need::Value;
        if wary.concludes.iter().any(is_left_out) { hopeful } else { wary }
    }

    pub fn of_slot(&self, believer: Option<ConceptId>, slot: Slot) -> Need {
        self.of_reach(Reach::exactly(believer, slot))
    }

    /// Below `Value`, it meets no error, and its arithmetic need not be done.
    pub fn of_conclude(&self, who: ConceptId, frame: FrameKey, step: usize) -> Need {
        let who = Some(who).filter(|who| who.index() < self.declared);
        self.concludes.get(&(who, frame, step)).copied().unwrap_or(Need::Value)
    }

    /// False if this value, in a slot whose value is needed, dashes the hope that this was built on.
    pub fn allows(&self, attribute: AttributeId, value: Value) -> bool {
        value.number().is_none_or(|number| MODEST.contains(number)) || !self.modest.contains(&attribute)
    }

    pub fn of_reach(&self, reach: Reach) -> Need {
        let sought = |term: Option<Term>| {
            term.and_then(Term::as_concept).map_or([Entry::Some; 2], |it| [Entry::Is(it), Entry::Any])
        };
        let Some(attribute) = reach.attribute else { return Need::Value };
        let keys = sought(reach.believer).into_iter().flat_map(|believer| {
            sought(Some(reach.subject))
                .map(|subject| (attribute, reach.believer.is_some(), believer, subject))
        });
        keys.filter_map(|key| self.slots.get(&key).copied()).max().unwrap_or(Need::Nothing)
    }

    fn with_failures(mut self, model: &Model, flows: &[Flow], values: &Values) -> Self {
        let mut known = FxHashMap::default();
        for flow in flows {
            let (_, frame, step) = flow.key;
            if *known
                .entry((frame, step))
                .or_insert_with(|| !failures_of_step(model, values, frame, step).is_empty())
            {
                self.keep(model, flow, Need::Value);
            }
        }
        self.spread(model, flows);
        self
    }

    /// Passes each need back from what a conclude writes to what it reads.
    fn spread(&mut self, model: &Model, flows: &[Flow]) {
        let mut writers = FxHashMap::<_, Vec<_>>::default();
        for flow in flows {
            let target = flow.effects.iter().find(|effect| effect.writes);
            writers.entry(target.and_then(|it| it.reach.attribute)).or_default().push(flow);
        }
        let mut waiting: Vec<_> = writers.keys().copied().collect();
        let mut listed: FxHashSet<_> = waiting.iter().copied().collect();
        while let Some(attribute) = waiting.pop() {
            listed.remove(&attribute);
            for flow in writers.get(&attribute).into_iter().flatten() {
                let written = flow.effects.iter().filter(|effect| effect.writes);
                let need = written.map(|effect| self.of_reach(effect.reach)).max().unwrap_or(Need::Nothing);
                if self.keep(model, flow, need) {
                    waiting.extend(
                        flow.effects.iter().map(|it| it.reach.attribute).filter(|&it| listed.insert(it)),
                    );
                }
            }
        }
    }

    /// Says whether that is more than was needed of the conclude before.
    fn keep(&mut self, model: &Model, flow: &Flow, need: Need) -> bool {
        if self.concludes.get(&flow.key) >= Some(&need) {
            return false;
        }
        self.concludes.insert(flow.key, need);
        for effect in flow.effects.iter().filter(|effect| !effect.writes) {
            let names_the_slot = matches!(effect.role, Role::Key(_)) && need > Need::Nothing;
            // An arrival removes beliefs about locations by their values.
            let is_exact = names_the_slot || effect.reach.attribute == Some(AttributeId::LOCATION);
            self.insert(model, effect.reach, if is_exact { Need::Value } else { need.max(Need::Kind) });
        }
        true
    }

    fn insert(&mut self, model: &Model, reach: Reach, need: Need) {
        let listed =
            |term: Option<Term>| [term.and_then(Term::as_concept).map_or(Entry::Any, Entry::Is), Entry::Some];
        for attribute in reach.attribute.map_or(0..model.attributes.len() as u32, |it| it.0..it.0 + 1) {
            for believer in listed(reach.believer) {
                for subject in listed(Some(reach.subject)) {
                    let key = (AttributeId(attribute), reach.believer.is_some(), believer, subject);
                    self.slots.entry(key).and_modify(|it| *it = need.max(*it)).or_insert(need);
                }
            }
        }
    }
}
