//! Where each belief and fact came from, worked out from a run's events.

use std::sync::Arc;

use brahms_model::ir::{
    ActivityKey, ActivityKind, ConceptId, Expr, FrameKey, FrameKind, Key, KeyRef, Model, Name, Slot, SlotRef,
    Step, Time, Value,
};
use brahms_semantics::{Binding, Cause, Event, Holder, Instance, Phase, Served, System};
use brahms_syntax::Span;
use rustc_hash::FxHashMap;

/// Every change to a store so far, each with the changes that it rests on.
pub struct Provenance<'p> {
    /// A value that nothing has changed is looked up here when first needed.
    start: System<'p>,
    changes: Vec<Change>,
    latest: FxHashMap<(Holder, Slot), ChangeId>,
    /// For each performer, its current workframes from the outermost in, then its latest thoughtframe.
    running: FxHashMap<ConceptId, Running>,
    set_aside: FxHashMap<(ConceptId, Instance), Arc<[ChangeId]>>,
    arguments: FxHashMap<(ConceptId, ActivityKey), Vec<Option<Value>>>,
    /// The fact that the latest conclude wrote, if its belief is still to come.
    concluded_fact: Option<ChangeId>,
}

/// An index into [`Provenance::changes`]. A change rests only on those before it.
pub type ChangeId = usize;

#[derive(Clone, Debug)]
pub struct Change {
    pub holder: Holder,
    pub slot: Slot,
    /// `None` if the slot was lost.
    pub value: Option<Value>,
    pub time: Time,
    /// A fact's writer or a belief's holder, and why it changed. `None` for a value from the start.
    pub cause: Option<(ConceptId, Cause)>,
    /// What the value was made from: the slots on a conclude's right, the sender's belief, or the fact noticed.
    pub inputs: Vec<ChangeId>,
    /// What the guard of the frame behind it read, when that frame started.
    pub guard: Arc<[ChangeId]>,
    /// The activity whose host bound a variable that the value was concluded from.
    pub bound_by: Option<ActivityKey>,
}

#[derive(Default)]
struct Running {
    workframes: Vec<Started>,
    thoughtframe: Option<Started>,
    /// What its latest call of a host read, its arguments included.
    behind_call: Vec<ChangeId>,
    /// For each variable that a host has bound, the activity, and what that call read.
    bound: FxHashMap<(FrameKey, u32), (ActivityKey, Vec<ChangeId>)>,
}

#[derive(Clone)]
struct Started {
    instance: Instance,
    guard: Arc<[ChangeId]>,
}

impl<'p> Provenance<'p> {
    pub fn new(start: System<'p>) -> Self {
        Self {
            start,
            changes: Vec::new(),
            latest: FxHashMap::default(),
            running: FxHashMap::default(),
            set_aside: FxHashMap::default(),
            arguments: FxHashMap::default(),
            concluded_fact: None,
        }
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The change that gave a slot its present value, or took it away. `None` if it has never had one.
    pub fn latest(&mut self, holder: Holder, slot: Slot) -> Option<ChangeId> {
        self.latest.get(&(holder, slot)).copied().or_else(|| {
            let value = Some(self.start.peek(holder, slot)?);
            let (inputs, guard) = Default::default();
            Some(self.add(Change {
                holder,
                slot,
                value,
                time: 0,
                cause: None,
                inputs,
                guard,
                bound_by: None,
            }))
        })
    }

    /// Takes the run's next event, and returns the change that it is, if it is one.
    pub fn record(&mut self, time: Time, event: &Event) -> Option<ChangeId> {
        match *event {
            Event::Fact { who, slot, value, cause } => {
                let change = self.change(time, Holder::Facts, slot, value, (who, cause));
                self.concluded_fact = Some(change);
                return Some(change);
            }
            Event::Belief { who, slot, value, cause } => {
                return Some(self.change(time, Holder::Beliefs(who), slot, value, (who, cause)));
            }
            Event::Thoughtframe { who, ref instance } => {
                let started = Started { guard: self.guard(who, instance), instance: instance.clone() };
                self.running.entry(who).or_default().thoughtframe = Some(started);
                self.concluded_fact = None;
            }
            Event::Workframe { who, ref instance, depth, phase } => {
                self.workframe(who, instance, depth, phase)
            }
            Event::Served(ref served) => self.served(served),
            Event::Activity { who, activity, ref arguments, phase: Phase::Start | Phase::Resume, .. }
                if self.start.model().activities[activity].composite().is_some() =>
            {
                self.arguments.insert((who, activity), arguments.clone());
            }
            _ => {}
        }
        None
    }

    fn served(&mut self, &Served { who, activity, ref instance, step, ref reads, ref bound, .. }: &Served) {
        let Step::Call(call) = &self.start.model().frames[instance.frame].body[step] else { return };
        let mut inputs = self.read_all(who, instance, call.arguments.iter().flat_map(Expr::slots));
        inputs.extend(reads.iter().filter_map(|&(holder, slot)| self.latest(holder, slot)));
        inputs.sort_unstable();
        inputs.dedup();
        let running = self.running.entry(who).or_default();
        for &(parameter, _) in bound {
            if let Expr::Name(Name::Variable(variable)) = call.arguments[parameter] {
                running.bound.insert((instance.frame, variable), (activity, inputs.clone()));
            }
        }
        running.workframes.last_mut().into_iter().for_each(|started| started.instance = instance.clone());
        running.behind_call = inputs;
    }

    pub(crate) fn behind_call(&self, who: ConceptId) -> &[ChangeId] {
        self.running.get(&who).map_or(&[], |running| &running.behind_call)
    }

    /// The first call to have bound a variable that a conclude mentions.
    fn binder(&self, who: ConceptId, cause: Cause) -> Option<&(ActivityKey, Vec<ChangeId>)> {
        let Cause::Conclude(frame, step) = cause else { return None };
        let (bound, mut found) = (Some(&self.running.get(&who)?.bound).filter(|it| !it.is_empty())?, None);
        self.start.model().frames[frame].body[step].walk(&mut |expr| {
            if let Expr::Name(Name::Variable(variable)) = *expr {
                found = found.or(bound.get(&(frame, variable)));
            }
        });
        found
    }

    fn workframe(&mut self, who: ConceptId, instance: &Instance, depth: usize, phase: Phase) {
        self.concluded_fact = None;
        let kept = self.set_aside.remove(&(who, instance.clone()));
        let guard = match phase {
            Phase::Start => Some(self.guard(who, instance)),
            Phase::Resume => Some(kept.unwrap_or_default()),
            Phase::Suspend | Phase::Impasse | Phase::Abort | Phase::End => None,
        };
        let workframes = &mut self.running.entry(who).or_default().workframes;
        let left = workframes.get(depth).map(|left| left.guard.clone());
        workframes.truncate(depth);
        workframes.extend(guard.map(|guard| Started { instance: instance.clone(), guard }));
        if let (Phase::Suspend | Phase::Impasse, Some(guard)) = (phase, left) {
            self.set_aside.insert((who, instance.clone()), guard);
        }
    }

    fn change(
        &mut self,
        time: Time,
        holder: Holder,
        slot: Slot,
        value: Option<Value>,
        (who, cause): (ConceptId, Cause),
    ) -> ChangeId {
        let guard_of = |started: Option<&Started>| started.map(|it| it.guard.clone()).unwrap_or_default();
        let (mut inputs, guard) = match cause {
            Cause::Conclude(frame, step) => {
                let started = self.started(who, frame).cloned();
                let fact = self.concluded_fact.take().map(|fact| &self.changes[fact]);
                let inputs = match (fact, &started) {
                    // One evaluation gave both, and it read the fact as it was before.
                    (Some(fact), _)
                        if holder != Holder::Facts
                            && (fact.cause, fact.slot, fact.value) == (Some((who, cause)), slot, value) =>
                    {
                        fact.inputs.clone()
                    }
                    (_, Some(started)) => self.inputs(who, &started.instance, step, slot),
                    (_, None) => Vec::new(),
                };
                (inputs, guard_of(started.as_ref()))
            }
            Cause::Delete(frame, _) => (Vec::new(), guard_of(self.started(who, frame))),
            Cause::Message { from, .. } => {
                (self.latest(Holder::Beliefs(from), slot).into_iter().collect(), Arc::default())
            }
            Cause::Notice(_) => (self.latest(Holder::Facts, slot).into_iter().collect(), Arc::default()),
            Cause::Activity { by, activity } => {
                // An agent that arrives sees who is there, and that is a fact from before.
                let fact = (holder != Holder::Facts).then(|| self.latest(Holder::Facts, slot)).flatten();
                let seen = fact.filter(|&fact| {
                    let fact = &self.changes[fact];
                    fact.value == value && fact.cause.is_none_or(|(_, other)| other != cause)
                });
                let guard = guard_of(self.running.get(&by).and_then(|running| running.workframes.last()));
                let is_served =
                    matches!(self.start.model().activities[activity].kind, ActivityKind::Java { .. });
                (if is_served { self.behind_call(by).to_vec() } else { seen.into_iter().collect() }, guard)
            }
        };
        let (bound_by, mut behind) = self.binder(who, cause).cloned().unzip();
        behind.iter_mut().for_each(|behind| behind.retain(|change| !inputs.contains(change)));
        inputs.extend(behind.into_iter().flatten());
        self.add(Change { holder, slot, value, time, cause: Some((who, cause)), inputs, guard, bound_by })
    }

    fn add(&mut self, change: Change) -> ChangeId {
        self.latest.insert((change.holder, change.slot), self.changes.len());
        self.changes.push(change);
        self.changes.len() - 1
    }

    /// What the guard of a frame that is running read when it started.
    pub(crate) fn guard_of(&self, who: ConceptId, frame: FrameKey) -> &[ChangeId] {
        self.started(who, frame).map_or(&[], |started| &started.guard)
    }

    fn started(&self, who: ConceptId, frame: FrameKey) -> Option<&Started> {
        let running = self.running.get(&who)?;
        running.workframes.iter().chain(&running.thoughtframe).rfind(|it| it.instance.frame == frame)
    }

    fn guard(&mut self, who: ConceptId, instance: &Instance) -> Arc<[ChangeId]> {
        let guard = &self.start.model().frames[instance.frame].guard;
        self.read_all(who, instance, guard.iter().flat_map(|condition| condition.test.slots())).into()
    }

    fn inputs(&mut self, who: ConceptId, instance: &Instance, step: usize, written: Slot) -> Vec<ChangeId> {
        let model = self.start.model();
        let Step::Conclude(conclude) = &model.frames[instance.frame].body[step] else { return Vec::new() };
        // The slot written tells which of a `collectall` variable's values this was for.
        let mut instance = instance.clone();
        let key = if let KeyRef::Is(key) = &conclude.target.key { Some(key) } else { None };
        let parts = [
            (Some(&conclude.target.subject), Some(Value::Concept(written.subject))),
            (key, written.key.value()),
        ];
        for part in parts {
            if let (Some(Expr::Name(Name::Variable(variable))), Some(value)) = part {
                instance.bindings[*variable as usize] = Binding::One(value);
            }
        }
        if let (KeyRef::Whole, Expr::Slot(map), Some(key)) =
            (&conclude.target.key, &conclude.value, written.key.value())
        {
            let entry = SlotRef { key: KeyRef::Is(Expr::Value(key)), ..(**map).clone() };
            return self.read_all(who, &instance, [&entry]);
        }
        self.read_all(who, &instance, conclude.inputs())
    }

    fn read_all<'a>(
        &mut self,
        who: ConceptId,
        instance: &Instance,
        slots: impl IntoIterator<Item = &'a SlotRef>,
    ) -> Vec<ChangeId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let all = slots.into_iter().flat_map(|slot| self.read(who, instance, slot));
        all.filter(|&change| seen.insert(change)).collect()
    }

    /// The latest changes to the slots that a reference stands for.
    fn read(&mut self, who: ConceptId, instance: &Instance, slot: &SlotRef) -> Vec<ChangeId> {
        let reads_facts = self.start.model().frames[instance.frame].kind == FrameKind::Factframe;
        let holder = if reads_facts { Holder::Facts } else { Holder::Beliefs(who) };
        let keys: Vec<Key> = match &slot.key {
            KeyRef::None => vec![Key::None],
            KeyRef::Whole => Vec::new(),
            KeyRef::Is(key) => {
                self.values(who, instance, key).into_iter().filter_map(Key::from_value).collect()
            }
        };
        let mut found = Vec::new();
        for subject in self.values(who, instance, &slot.subject) {
            let Value::Concept(subject) = subject else { continue };
            let each = keys.iter().map(|&key| Slot { subject, attribute: slot.attribute, key });
            found.extend(each.filter_map(|slot| self.latest(holder, slot)));
        }
        found
    }

    fn values(&mut self, who: ConceptId, instance: &Instance, expr: &Expr) -> Vec<Value> {
        match expr {
            Expr::Value(value) => vec![*value],
            Expr::Current => vec![Value::Concept(who)],
            Expr::Name(Name::Variable(variable)) => match &instance.bindings[*variable as usize] {
                Binding::Unbound => Vec::new(),
                Binding::One(value) => vec![*value],
                Binding::All(values) => values.to_vec(),
            },
            Expr::Name(Name::Parameter(composite, index)) => {
                let arguments = self.arguments.get(&(who, *composite));
                arguments.and_then(|all| *all.get(*index as usize)?).into_iter().collect()
            }
            Expr::Slot(slot) => {
                let changes = self.read(who, instance, slot);
                changes.into_iter().filter_map(|change| self.changes[change].value).collect()
            }
            Expr::Name(Name::Wildcard(..)) | Expr::Negate(..) | Expr::Binary(_) => Vec::new(),
        }
    }
}

impl Change {
    /// What the store then held: `Robot believes a.x = 3`, `the fact a.x = 3`, or that it was lost.
    pub fn statement(&self, system: &System) -> String {
        match (self.holder, self.value) {
            (Holder::Facts, Some(value)) => format!("the fact {}", system.statement_text(self.slot, value)),
            (Holder::Facts, None) => format!("no fact about {}", system.slot_text(self.slot)),
            (Holder::Beliefs(who), Some(value)) => {
                format!("{} believes {}", system.name(who), system.statement_text(self.slot, value))
            }
            (Holder::Beliefs(who), None) => {
                format!("{} has no belief about {}", system.name(who), system.slot_text(self.slot))
            }
        }
    }

    /// How it came about, such as `concluded by Robot in fetch`.
    pub fn origin(&self, system: &System) -> String {
        let model = system.model();
        let Some((who, cause)) = self.cause else { return "held from the start".to_owned() };
        let name = system.name(who);
        match cause {
            Cause::Conclude(frame, _) => {
                let bound = self
                    .bound_by
                    .map(|it| format!(", from what the activity {} gave", model.activities[it].name));
                format!("concluded by {name} in {}{}", model.frames[frame].name, bound.unwrap_or_default())
            }
            Cause::Delete(frame, _) => format!("deleted by {name} in {}", model.frames[frame].name),
            Cause::Message { from, activity } => {
                format!("a message from {}, by {}", system.name(from), model.activities[activity].name)
            }
            Cause::Notice(detectable) => format!("detected by {}", model.detectables[detectable].name),
            Cause::Activity { by, activity } => {
                let activity = &model.activities[activity];
                let kind = match activity.kind {
                    ActivityKind::Move { .. } => "move",
                    ActivityKind::Gesture { .. } => "gesture",
                    _ => "activity",
                };
                format!("an effect of {}'s {kind} {}", system.name(by), activity.name)
            }
        }
    }

    /// The conclude, `delete`, activity or detectable that made it.
    pub fn span(&self, model: &Model) -> Option<Span> {
        Some(match self.cause?.1 {
            Cause::Conclude(frame, step) | Cause::Delete(frame, step) => {
                match &model.frames[frame].body[step] {
                    Step::Conclude(conclude) => conclude.span,
                    Step::Call(call) => call.span,
                    Step::Delete(_, span) => *span,
                }
            }
            Cause::Message { activity, .. } | Cause::Activity { activity, .. } => {
                model.activities[activity].span
            }
            Cause::Notice(detectable) => model.detectables[detectable].span,
        })
    }
}
