//! What a model may read, worked out from its text.

use brahms_model::ir::{
    ActivityKind, Atom, AttributeId, AttributeKind, BehaviourKey, ConceptId, Conclude, Detectable, Direction,
    Expr, Frame, FrameKind, Key, KeyRef, Model, Operator, Properties, Slot, SlotRef, Source, Step, TextId,
    Topic, Type, Value,
};
use brahms_model::program::Program;
use brahms_semantics::{Holder, Region};
use rustc_hash::FxHashSet;

/// Some slots of the facts, or of the beliefs of one performer or of any.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub of_facts: bool,
    pub holder: Option<ConceptId>,
    pub region: Region,
}

impl Reach {
    /// `who` is `None` for a performer that is not known before the run.
    pub fn new(slot: &SlotRef, of_facts: bool, who: Option<ConceptId>) -> Self {
        let subject = match slot.subject {
            Expr::Current => who,
            Expr::Value(Value::Concept(subject)) => Some(subject),
            _ => None,
        };
        let key = if let KeyRef::Is(Expr::Value(key)) = slot.key { Key::from_value(key) } else { None };
        let region = Region { subject, attribute: Some(slot.attribute), key };
        Self { of_facts, holder: who.filter(|_| !of_facts), region }
    }

    pub fn contains(&self, holder: Holder, slot: Slot) -> bool {
        self.region.contains(slot)
            && match holder {
                Holder::Facts => self.of_facts,
                Holder::Beliefs(who) => !self.of_facts && self.holder.is_none_or(|holder| holder == who),
            }
    }
}

pub fn of_atom(atom: &Atom) -> Vec<Reach> {
    let reads = atom.reads();
    let facts = reads.facts.into_iter().map(|test| (true, None, test));
    let tests = facts.chain(reads.beliefs.into_iter().map(|(who, test)| (false, who, test)));
    tests
        .flat_map(|(of_facts, who, test)| {
            test.slots().into_iter().map(move |it| Reach::new(it, of_facts, who))
        })
        .collect()
}

/// The slots whose change can give a performer something to do in a think turn.
pub fn wakers(program: &Program, behaviour: BehaviourKey, who: Option<ConceptId>) -> Vec<Reach> {
    let model = program.model();
    let mut wakers = Vec::new();
    for key in model.frames_within(behaviour) {
        let frame = &model.frames[key];
        let mut slots: Vec<_> = frame.guard.iter().flat_map(|condition| condition.test.slots()).collect();
        slots.extend(detectables_of(model, frame).flat_map(|detectable| detectable.pattern.slots()));
        if program.fixed_priority(key).is_none() {
            slots.extend(frame.calls().flat_map(|call| &call.arguments).flat_map(Expr::slots));
        }
        for conclude in frame.concludes().filter(|_| frame.can_be_futile()) {
            slots.extend(conclude.inputs());
            wakers.extend(targets(conclude, who));
        }
        wakers.extend(slots.iter().map(|slot| Reach::new(slot, frame.kind == FrameKind::Factframe, who)));
    }
    wakers
}

fn detectables_of<'a>(model: &'a Model, frame: &'a Frame) -> impl Iterator<Item = &'a Detectable> {
    let composites = frame.calls().filter_map(|call| model.activities[call.activity].composite());
    frame
        .detectables
        .iter()
        .chain(composites.flat_map(|it| &it.detectables))
        .map(|&key| &model.detectables[key])
}

fn targets(conclude: &Conclude, who: Option<ConceptId>) -> impl Iterator<Item = Reach> {
    let stores = [(false, &conclude.belief_certainty), (true, &conclude.fact_certainty)];
    let written = stores.into_iter().filter(|(_, certainty)| **certainty != Expr::Value(Value::Integer(0)));
    written.map(move |(of_facts, _)| Reach::new(&conclude.target, of_facts, who))
}

pub fn has_draw(conclude: &Conclude) -> bool {
    let is_sure = |certainty: &Expr| matches!(certainty, Expr::Value(Value::Integer(0 | 100)));
    !is_sure(&conclude.belief_certainty) || !is_sure(&conclude.fact_certainty)
}

/// The slots that a guard, pattern, argument or atom reads, directly or through other slots.
#[derive(Default)]
pub struct Relevance {
    everything: bool,
    read: FxHashSet<(AttributeId, bool, Entry, Entry)>,
}

/// A holder or a subject in the index. Each reach is also listed under `Some`, for queries that name none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Is(ConceptId),
    Any,
    Some,
}

impl Relevance {
    pub fn everything() -> Self {
        Self { everything: true, ..Self::default() }
    }

    pub fn new(program: &Program, properties: &Properties) -> Self {
        let model = program.model();
        let mut relevance = Self::default();
        properties
            .atoms
            .iter()
            .flat_map(|named| of_atom(&named.atom))
            .for_each(|it| relevance.insert(model, it));
        for attribute in [AttributeId::LOCATION, AttributeId::CONTAINS] {
            relevance.insert(model, Reach { of_facts: true, holder: None, region: Region::named(attribute) });
        }
        let declared = model.performers().filter_map(|who| Some((Some(who), model.concept(who).behaviour?)));
        let created = model.templates.values().filter_map(|template| Some((None, template.behaviour?)));
        let types_are_loose = passes_on_map_entries(model);
        let mut flows = Vec::new();
        for (who, behaviour) in declared.chain(created) {
            wakers(program, behaviour, who).into_iter().for_each(|reach| relevance.insert(model, reach));
            for frame in model.frames_within(behaviour).into_iter().map(|key| &model.frames[key]) {
                relevance.insert_uses(model, frame, who);
                flows.extend(frame.concludes().map(|conclude| (who, frame, conclude)));
            }
        }
        loop {
            let before = flows.len();
            flows.retain(|&(who, frame, conclude)| {
                let matters = has_draw(conclude)
                    || can_fail(model, &conclude.value, types_are_loose)
                    || targets(conclude, who).any(|target| relevance.meets(target));
                for slot in conclude.inputs().into_iter().filter(|_| matters) {
                    relevance.insert(model, Reach::new(slot, frame.kind == FrameKind::Factframe, who));
                }
                !matters
            });
            if flows.len() == before {
                return relevance;
            }
            // A chain of concludes is usually written in one direction or the other.
            flows.reverse();
        }
    }

    pub fn contains(&self, holder: Holder, slot: Slot) -> bool {
        let holder = if let Holder::Beliefs(who) = holder { Some(who) } else { None };
        self.meets(Reach {
            of_facts: holder.is_none(),
            holder,
            region: Region::whole(slot.subject, slot.attribute),
        })
    }

    /// Adds what a frame's detectables and activities read.
    fn insert_uses(&mut self, model: &Model, frame: &Frame, who: Option<ConceptId>) {
        let mut slots = Vec::new();
        for detectable in detectables_of(model, frame) {
            slots.extend(detectable.certainty.slots());
            for slot in detectable.pattern.left_slots() {
                self.insert(model, Reach::new(slot, true, who));
            }
        }
        for step in &frame.body {
            let call = match step {
                Step::Call(call) => call,
                Step::Delete(concept, _) => {
                    slots.extend(concept.slots());
                    continue;
                }
                Step::Conclude(_) => continue,
            };
            slots.extend(call.arguments.iter().flat_map(Expr::slots));
            let about = match &model.activities[call.activity].kind {
                ActivityKind::Communicate { about, .. } | ActivityKind::Broadcast { about, .. } => about,
                ActivityKind::Create(create) => {
                    let copies = matches!(&create.source, Source::Concept { action, .. }
                        if *action != Expr::Value(Value::Text(TextId::NEW)));
                    self.everything |= copies;
                    continue;
                }
                _ => continue,
            };
            for transfer in about {
                let holder = who.filter(|_| transfer.direction == Direction::Send);
                let region = match &transfer.topic {
                    Topic::Slots(slot) => {
                        slots.extend(slot.inner_slots());
                        Reach::new(slot, false, who).region
                    }
                    Topic::Concept(Expr::Value(Value::Concept(subject))) => Region::about(*subject),
                    Topic::Concept(concept) => {
                        slots.extend(concept.slots());
                        Region { subject: who.filter(|_| *concept == Expr::Current), ..Region::ALL }
                    }
                };
                self.insert(model, Reach { of_facts: false, holder, region });
            }
        }
        slots
            .iter()
            .for_each(|slot| self.insert(model, Reach::new(slot, frame.kind == FrameKind::Factframe, who)));
    }

    fn insert(&mut self, model: &Model, reach: Reach) {
        let listed = |concept: Option<ConceptId>| [concept.map_or(Entry::Any, Entry::Is), Entry::Some];
        let attributes = reach.region.attribute.map_or(0..model.attributes.len() as u32, |it| it.0..it.0 + 1);
        for attribute in attributes.map(AttributeId) {
            for holder in listed(reach.holder) {
                self.read
                    .extend(listed(reach.region.subject).map(|it| (attribute, reach.of_facts, holder, it)));
            }
        }
    }

    fn meets(&self, reach: Reach) -> bool {
        let sought =
            |concept: Option<ConceptId>| concept.map_or([Entry::Some; 2], |it| [Entry::Is(it), Entry::Any]);
        let Some(attribute) = reach.region.attribute.filter(|_| !self.everything) else { return true };
        sought(reach.holder).into_iter().any(|holder| {
            sought(reach.region.subject)
                .iter()
                .any(|&it| self.read.contains(&(attribute, reach.of_facts, holder, it)))
        })
    }
}

/// Whether evaluating it can meet an error other than overflow.
fn can_fail(model: &Model, value: &Expr, types_are_loose: bool) -> bool {
    let mut divides = false;
    value.walk(&mut |expr| {
        divides |= matches!(expr, Expr::Binary(binary)
            if !matches!(binary.operator, Operator::Add | Operator::Subtract | Operator::Multiply));
    });
    let may_be_no_number = |slot: &&SlotRef| {
        let attribute = model.attribute(slot.attribute);
        let is_number = |of_type| matches!(of_type, Type::Integer | Type::Double);
        types_are_loose
            || attribute.kind != AttributeKind::Plain
            || !attribute.declarations.iter().all(|&(_, of_type)| is_number(of_type))
    };
    divides || (!matches!(value, Expr::Slot(_)) && value.slots().iter().any(may_be_no_number))
}

/// Whether a map's entry, which may be anything, can get into a slot that is declared to hold numbers.
fn passes_on_map_entries(model: &Model) -> bool {
    let in_map = |slot: &SlotRef| model.attribute(slot.attribute).kind == AttributeKind::Map;
    let is_entry = |expr: &Expr| matches!(expr, Expr::Slot(slot) if in_map(slot));
    model.frames.values().any(|frame| {
        frame.concludes().any(|conclude| is_entry(&conclude.value) && !in_map(&conclude.target))
            || frame.calls().any(|call| call.arguments.iter().any(is_entry))
            || frame.variables.iter().any(|variable| variable.of_type == Type::Any)
    })
}
