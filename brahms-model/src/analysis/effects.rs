//! What a frame may read and write, and what for.

use crate::ir::{
    ActivityKind, Atom, AttributeId, Call, ConceptId, Conclude, Direction, Expr, Frame, FrameKind, Key,
    KeyRef, Model, Name, Slot, SlotRef, Step, Topic, Transfer, Value,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub role: Role,
    pub writes: bool,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Guard,
    /// What else decides whether the frame starts: its futility, and a priority from an argument.
    Eligibility,
    /// Whether a detectable holds.
    Detection,
    /// A fact becomes a belief. This happens in the turn of whoever writes the fact.
    Notice,
    /// The conclude at this step: what it writes, and the operands of its right side.
    Conclude(usize),
    /// The operands of the key on the left side of the conclude at this step.
    Key(usize),
    /// An argument, a certainty, or what tells which slot another is.
    Argument,
    Message,
    /// Where things are, and what a move, `get`, `put` or gesture makes of that.
    Place,
    Creation,
    /// Whatever a host may ask for, set or retract.
    Host,
    /// Slots are looked through only to be removed or printed, so none affects another.
    Sweep,
}

/// Some slots of some stores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// Whose beliefs; `None` for the facts.
    pub believer: Option<Term>,
    pub subject: Term,
    pub attribute: Option<AttributeId>,
    pub key: Term,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Any,
    Current,
    Variable(usize),
    Is(Value),
    AnyBut(Value),
}

/// The detectables of the composites that it calls count as its own; the frames inside them do not.
pub fn effects(model: &Model, frame: &Frame) -> Vec<Effect> {
    let store = (frame.kind != FrameKind::Factframe).then_some(Term::Current);
    let mut list = List { model, store, effects: Vec::new() };
    frame.guard.iter().for_each(|condition| list.read(Role::Guard, condition.test.slots()));
    for detectable in model.detectables_of(frame).map(|key| &model.detectables[key]) {
        list.read(Role::Detection, detectable.pattern.slots());
        list.read(Role::Notice, detectable.certainty.slots());
        for slot in detectable.pattern.left_slots() {
            list.read(Role::Notice, slot.inner_slots());
            // A relation's pairs are all noticed.
            let noticed = Reach { key: Term::Any, ..Reach::of(slot, None) };
            list.add(Role::Notice, false, noticed);
            list.add(Role::Notice, true, Reach { believer: Some(Term::Current), ..noticed });
        }
    }
    for (index, step) in frame.body.iter().enumerate() {
        match step {
            Step::Conclude(conclude) => list.conclude(index, conclude, frame.can_be_futile()),
            Step::Call(call) => list.call(call, frame.priority.is_none()),
            Step::Delete(concept, _) => {
                list.read(Role::Argument, concept.slots());
                list.change(Role::Sweep, Reach::all(None, None));
                list.change(Role::Sweep, Reach::all(Some(Term::Current), None));
            }
        }
    }
    list.effects
}

impl Effect {
    /// Whether a change to it can make the frame eligible, or not.
    pub fn decides_start(&self) -> bool {
        matches!(self.role, Role::Guard | Role::Eligibility)
    }

    /// Whether a change to it can give the performer something to do in a think turn.
    pub fn wakes(&self) -> bool {
        self.decides_start() || self.role == Role::Detection
    }
}

impl Reach {
    pub fn of(slot: &SlotRef, believer: Option<Term>) -> Self {
        let key = if let KeyRef::Is(key) = &slot.key { Term::of(key) } else { Term::Any };
        Self { believer, subject: Term::of(&slot.subject), attribute: Some(slot.attribute), key }
    }

    pub fn of_atom(atom: &Atom) -> Vec<Self> {
        let reads = atom.reads();
        let beliefs =
            reads.beliefs.into_iter().map(|(who, test)| (Some(who.map_or(Term::Any, Term::concept)), test));
        let tests = reads.facts.into_iter().map(|test| (None, test)).chain(beliefs);
        tests
            .flat_map(|(believer, test)| test.slots().into_iter().map(move |it| Self::of(it, believer)))
            .collect()
    }

    pub fn exactly(believer: Option<ConceptId>, slot: Slot) -> Self {
        Self {
            believer: believer.map(Term::concept),
            subject: Term::concept(slot.subject),
            attribute: Some(slot.attribute),
            key: Key::value(slot.key).map_or(Term::Any, Term::Is),
        }
    }

    pub fn all(believer: Option<Term>, attribute: Option<AttributeId>) -> Self {
        Self { believer, subject: Term::Any, attribute, key: Term::Any }
    }

    /// In the turn of this performer, or of one that is not known before the run.
    pub fn for_performer(self, who: Option<ConceptId>) -> Self {
        self.map(|term| if term == Term::Current { who.map_or(Term::Any, Term::concept) } else { term })
    }

    pub fn map(self, map: impl Fn(Term) -> Term) -> Self {
        Self { believer: self.believer.map(&map), subject: map(self.subject), key: map(self.key), ..self }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.attribute.zip(other.attribute).is_none_or(|(own, other)| own == other)
            && self.believer.is_some() == other.believer.is_some()
            && self.believer.zip(other.believer).is_none_or(|(own, other)| own.may_equal(other))
            && self.subject.may_equal(other.subject)
            && self.key.may_equal(other.key)
    }
}

impl Term {
    pub fn concept(concept: ConceptId) -> Self {
        Self::Is(Value::Concept(concept))
    }

    pub fn as_concept(self) -> Option<ConceptId> {
        if let Self::Is(Value::Concept(concept)) = self { Some(concept) } else { None }
    }

    fn of(expr: &Expr) -> Self {
        match expr {
            Expr::Value(value) => Self::Is(*value),
            Expr::Current => Self::Current,
            Expr::Name(Name::Variable(index)) => Self::Variable(*index as usize),
            _ => Self::Any,
        }
    }

    fn may_equal(self, other: Self) -> bool {
        match (self, other) {
            (Self::Is(left), Self::Is(right)) => left == right,
            (Self::Is(left), Self::AnyBut(right)) | (Self::AnyBut(left), Self::Is(right)) => left != right,
            _ => true,
        }
    }
}

struct List<'m> {
    model: &'m Model,
    /// The one that the frame reads.
    store: Option<Term>,
    effects: Vec<Effect>,
}

impl List<'_> {
    fn conclude(&mut self, step: usize, conclude: &Conclude, can_be_futile: bool) {
        let first = self.effects.len();
        self.read(Role::Argument, conclude.target.subject.slots());
        if let KeyRef::Is(key) = &conclude.target.key {
            self.read_operands(Role::Key(step), key);
        }
        self.read_operands(Role::Conclude(step), &conclude.value);
        for (believer, certainty) in
            [(Some(Term::Current), &conclude.belief_certainty), (None, &conclude.fact_certainty)]
        {
            self.read(Role::Argument, certainty.slots());
            if certainty.number() != Some(0.0) {
                self.add(Role::Conclude(step), true, Reach::of(&conclude.target, believer));
            }
        }
        for index in (first..self.effects.len()).filter(|_| can_be_futile) {
            self.add(Role::Eligibility, false, self.effects[index].reach);
        }
    }

    fn call(&mut self, call: &Call, gives_priority: bool) {
        let activity = &self.model.activities[call.activity];
        call.arguments.iter().for_each(|argument| self.read(Role::Argument, argument.slots()));
        if gives_priority {
            self.read(Role::Eligibility, call.given(&activity.priority).slots());
        }
        let own = Some(Term::Current);
        match &activity.kind {
            ActivityKind::Primitive | ActivityKind::Composite(_) | ActivityKind::Print { .. } => {}
            ActivityKind::Move { .. } => self.relocate(),
            ActivityKind::Get { .. } | ActivityKind::Put { .. } => {
                self.relocate();
                for believer in [None, Some(Term::Any)] {
                    self.add(Role::Place, true, Reach::all(believer, Some(AttributeId::CONTAINS)));
                }
            }
            ActivityKind::Communicate { with, about } => {
                with.iter().for_each(|partner| self.transfer(call, about, passed(call, partner)));
            }
            ActivityKind::Broadcast { about, .. } => {
                self.add(Role::Place, false, Reach::all(None, Some(AttributeId::LOCATION)));
                self.transfer(call, about, Term::Any);
            }
            ActivityKind::Gesture { .. } => {
                self.add(Role::Place, false, Reach::all(None, Some(AttributeId::LOCATION)));
                for believer in [None, Some(Term::Any)] {
                    let any = Reach::all(believer, Some(AttributeId::GESTURE));
                    self.add(Role::Place, true, Reach { subject: Term::Current, ..any });
                }
            }
            ActivityKind::Create(_) => {
                self.relocate();
                for everything in [None, Some(Term::Any)].map(|believer| Reach::all(believer, None)) {
                    self.add(Role::Creation, true, everything);
                    if call.copied(self.model).is_some() {
                        self.add(Role::Creation, false, everything);
                    }
                }
            }
            ActivityKind::Java { .. } if self.model.is_hosted => {
                [None, Some(Term::Any)]
                    .into_iter()
                    .for_each(|believer| self.change(Role::Host, Reach::all(believer, None)));
            }
            // A run stops here, but a guard that waits for what the code would conclude is no slip.
            ActivityKind::Java { .. } => self.add(Role::Message, true, Reach::all(own, None)),
            ActivityKind::PrintBelief { .. } => self.add(Role::Sweep, false, Reach::all(own, None)),
            ActivityKind::RetractBelief { .. } => self.change(Role::Sweep, Reach::all(own, None)),
        }
    }

    fn transfer(&mut self, call: &Call, about: &[Transfer], partner: Term) {
        for transfer in about {
            let (subject, attribute) = match &transfer.topic {
                Topic::Slots(slot) => {
                    self.read(Role::Argument, slot.inner_slots());
                    (&slot.subject, Some(slot.attribute))
                }
                Topic::Concept(concept) => {
                    self.read(Role::Argument, concept.slots());
                    (concept, None)
                }
            };
            let sends = transfer.direction == Direction::Send;
            for (believer, writes) in [(Term::Current, !sends), (partner, sends)] {
                let reach = Reach { subject: passed(call, subject), ..Reach::all(Some(believer), attribute) };
                self.add(Role::Message, writes, reach);
            }
        }
    }

    fn relocate(&mut self) {
        let location = Some(AttributeId::LOCATION);
        self.change(Role::Place, Reach::all(None, location));
        self.add(Role::Place, false, Reach::all(None, Some(AttributeId::CONTAINS)));
        self.add(Role::Place, true, Reach::all(Some(Term::Any), location));
        self.add(Role::Sweep, false, Reach::all(Some(Term::Any), location));
    }

    fn read_operands(&mut self, role: Role, expr: &Expr) {
        if let Expr::Slot(slot) = expr {
            self.read(role, vec![slot]);
            self.read(Role::Argument, slot.inner_slots());
        } else if let Some((left, _, right, _)) = expr.operation() {
            self.read_operands(role, left);
            self.read_operands(role, right);
        }
    }

    fn read(&mut self, role: Role, slots: Vec<&SlotRef>) {
        slots.into_iter().for_each(|slot| self.add(role, false, Reach::of(slot, self.store)));
    }

    fn change(&mut self, role: Role, reach: Reach) {
        [false, true].into_iter().for_each(|writes| self.add(role, writes, reach));
    }

    fn add(&mut self, role: Role, writes: bool, reach: Reach) {
        self.effects.push(Effect { role, writes, reach });
    }
}

fn passed(call: &Call, field: &Expr) -> Term {
    Term::of(call.given(field))
}
