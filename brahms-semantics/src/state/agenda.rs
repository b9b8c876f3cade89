//! Indexes for long runs with many performers: who is awake, who is due, who watches and who is where.
//!
//! A system without an agenda gives the same answers by looking at every performer.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use brahms_model::ir::{AttributeId, ConceptId, ConceptKind, Key, Slot, Time, Value};
use brahms_syntax::Span;
use priority_queue::PriorityQueue;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Access, Holder, Region, Stage, System};

#[derive(Clone, Default)]
pub(crate) struct Agenda {
    /// Woken since the scheduler last looked.
    pub woken: Vec<ConceptId>,
    /// Created since the last think round began.
    pub newborn: Vec<ConceptId>,
    /// In order.
    pub deletions: Vec<ConceptId>,
    /// The first warning at each place, so that a silent run can tell of them.
    pub warnings: Vec<(Span, String)>,
    pub changes: Changes,
    /// Due at the present time, and perhaps suspended since.
    due: Vec<ConceptId>,
    finishing_times: PriorityQueue<Time, Reverse<Time>, FxBuildHasher>,
    finishers: FxHashMap<Time, Finishers>,
    /// Emptied lists, kept for their room.
    spare: Vec<Vec<ConceptId>>,
    /// Who has read each fact since it last changed.
    readers: RefCell<FxHashMap<Subject, FxHashSet<ConceptId>>>,
    /// Who has had a detectable go live on each fact, and may have it still.
    watchers: FxHashMap<Subject, BTreeSet<ConceptId>>,
    inverse: BTreeSet<(Inverse, ConceptId, ConceptId)>,
}

/// How the facts about a subject point to another concept, which is its key in the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Inverse {
    AgentIn,
    ThingIn,
    Contains,
    /// A map's key or the right side of a pair, now or earlier. It is kept only if anything can be deleted.
    Key,
}

/// Numbers the changes of a run, so that an observer can tell what it must read again.
#[derive(Clone, Default)]
pub struct Changes {
    pub count: u64,
    /// The number of the last one that a performer made to work that is not its own.
    pub to_the_work_of_another: u64,
    to_attribute: Vec<u64>,
}

impl Changes {
    /// The number of the last one to any fact or belief with this attribute.
    pub fn to_attribute(&self, attribute: AttributeId) -> u64 {
        self.to_attribute.get(attribute.0 as usize).copied().unwrap_or(0)
    }

    pub(super) fn note_attribute(&mut self, attribute: AttributeId) {
        if self.to_attribute.len() <= attribute.0 as usize {
            self.to_attribute.resize(attribute.0 as usize + 1, 0);
        }
        self.count += 1;
        self.to_attribute[attribute.0 as usize] = self.count;
    }

    pub(super) fn note_work(&mut self) {
        self.count += 1;
        self.to_the_work_of_another = self.count;
    }
}

#[derive(Clone, Default)]
struct Finishers {
    /// With those that were suspended since, which `count` leaves out.
    listed: Vec<ConceptId>,
    count: usize,
}

/// Something outside a performer that its guards and detectables can depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// Of one concept, or of any.
    Attribute(Option<ConceptId>, AttributeId),
    Creation,
    Deletion,
}

impl Agenda {
    /// One fewer is to finish at a later time.
    pub(super) fn cancel(&mut self, time: Time) {
        let Some(finishers) = self.finishers.get_mut(&time) else { return };
        finishers.count -= 1;
        if finishers.count == 0 {
            self.finishers.remove(&time);
            self.finishing_times.remove(&time);
        }
    }

    pub(super) fn book(&mut self, who: ConceptId, time: Time, now: Time) {
        match self.finishers.get_mut(&time) {
            Some(finishers) => {
                finishers.listed.push(who);
                finishers.count += 1;
            }
            None if time == now => self.due.push(who),
            None => self.book_the_first(who, time),
        }
    }

    #[inline(never)]
    fn book_the_first(&mut self, who: ConceptId, time: Time) {
        let mut listed = self.spare.pop().unwrap_or_default();
        listed.push(who);
        self.finishing_times.push(time, Reverse(time));
        self.finishers.insert(time, Finishers { listed, count: 1 });
    }

    pub fn earliest_finish(&self) -> Option<Time> {
        self.finishing_times.peek().map(|(&time, _)| time)
    }

    /// The clock has come to the earliest finishing time.
    pub fn arrive(&mut self) {
        if let Some(mut finishers) =
            self.finishing_times.pop().and_then(|(time, _)| self.finishers.remove(&time))
        {
            self.due.append(&mut finishers.listed);
            self.spare.push(finishers.listed);
        }
    }

    /// Those that may be due, some perhaps twice.
    pub fn take_due(&mut self, due: &mut Vec<ConceptId>) {
        due.clear();
        std::mem::swap(&mut self.due, due);
    }

    /// In declaration order.
    fn subjects(&self, kind: Inverse, key: ConceptId) -> impl Iterator<Item = ConceptId> {
        self.inverse.range((kind, key, ConceptId(0))..=(kind, key, ConceptId(u32::MAX))).map(|it| it.2)
    }
}

impl System<'_> {
    /// The first run-time warning at each place, in a run of [`crate::simulate`].
    pub fn warnings(&self) -> &[(Span, String)] {
        self.agenda.as_ref().map_or(&[], |agenda| &agenda.warnings)
    }

    /// In a run of [`crate::simulate`].
    pub fn changes(&self) -> Option<&Changes> {
        Some(&self.agenda.as_ref()?.changes)
    }

    /// Gives the system at the start an agenda, with everyone awake.
    pub(crate) fn keep_agenda(&mut self) {
        let mut agenda = Box::<Agenda>::default();
        agenda.woken = self.concepts().filter(|&who| self.takes_turns(who)).collect();
        self.agenda = Some(agenda);
        for (slot, value) in Vec::from_iter(self.facts()) {
            self.index(slot, None, Some(value));
        }
    }

    fn index(&mut self, slot: Slot, old: Option<Value>, new: Option<Value>) {
        let entry = |value| match (slot.attribute, slot.key, value) {
            (AttributeId::LOCATION, _, Some(Value::Concept(area))) => {
                let is_agent = self.kind(slot.subject) == ConceptKind::Agent;
                Some((if is_agent { Inverse::AgentIn } else { Inverse::ThingIn }, area, slot.subject))
            }
            (AttributeId::CONTAINS, Key::Concept(item), Some(Value::Boolean(true))) => {
                Some((Inverse::Contains, item, slot.subject))
            }
            _ => None,
        };
        let (gone, come) = (entry(old), entry(new));
        let Some(agenda) = &mut self.agenda else { return };
        gone.iter().for_each(|entry| _ = agenda.inverse.remove(entry));
        agenda.inverse.extend(come);
        if let (Key::Concept(key), None, true) = (slot.key, old, self.program.changes_population()) {
            agenda.inverse.insert((Inverse::Key, key, slot.subject));
        }
    }

    /// The slots that have the concept as their key or right side, in ascending order.
    pub(crate) fn keyed_by(&self, holder: Holder, concept: ConceptId) -> Vec<Slot> {
        let slots = |subject| {
            let region = Region { subject, attribute: None, key: Some(Key::Concept(concept)) };
            self.scan(holder, region).map(|(slot, _)| slot)
        };
        match (&self.agenda, holder) {
            (Some(agenda), Holder::Facts) => {
                agenda.subjects(Inverse::Key, concept).map(Some).flat_map(slots).collect()
            }
            _ => slots(None).collect(),
        }
    }

    /// The agents among [`Self::residents`], unless they have been deleted.
    pub(crate) fn agents_in(&self, areas: &BTreeSet<ConceptId>, mover: Option<ConceptId>) -> Vec<ConceptId> {
        let mut agents = match &self.agenda {
            Some(agenda) => areas.iter().flat_map(|&area| agenda.subjects(Inverse::AgentIn, area)).collect(),
            None => self.residents(areas, mover),
        };
        agents.retain(|&it| self.kind(it) == ConceptKind::Agent && self.is_present(it));
        agents.sort();
        agents
    }

    /// Everything whose location fact is one of the areas, in declaration order.
    pub(crate) fn residents(&self, areas: &BTreeSet<ConceptId>, mover: Option<ConceptId>) -> Vec<ConceptId> {
        let Some(agenda) = &self.agenda else {
            areas.iter().for_each(|&area| self.log(Access::Residents(area, mover)));
            let located =
                self.facts.iter().flat_map(|facts| facts.within(Region::named(AttributeId::LOCATION)));
            let there =
                located.filter(|(_, place)| matches!(place, Value::Concept(area) if areas.contains(area)));
            return there.map(|(slot, _)| slot.subject).collect();
        };
        let each = areas
            .iter()
            .flat_map(|&area| [Inverse::AgentIn, Inverse::ThingIn].map(|it| agenda.subjects(it, area)));
        let mut residents: Vec<_> = each.flatten().collect();
        residents.sort();
        residents
    }

    /// Everything that contains the item in the facts, in declaration order.
    pub(crate) fn holders(&self, item: ConceptId) -> Vec<ConceptId> {
        let Some(agenda) = &self.agenda else {
            let region = Region { key: Some(Key::Concept(item)), ..Region::named(AttributeId::CONTAINS) };
            let held = self.scan(Holder::Facts, region).filter(|(_, truth)| *truth == Value::Boolean(true));
            return held.map(|(slot, _)| slot.subject).collect();
        };
        agenda.subjects(Inverse::Contains, item).collect()
    }

    /// All who may have a live detectable on the fact, in declaration order.
    pub(crate) fn possible_watchers(&self, slot: Slot) -> SmallVec<[ConceptId; 4]> {
        if !self.program.is_detectable(slot.attribute) {
            return SmallVec::new();
        }
        let Some(agenda) = &self.agenda else {
            let watches = |&who: &ConceptId| self.program.may_notice(who, self.behaviour(who), slot);
            return self.concepts().filter(watches).collect();
        };
        let subjects = [Some(slot.subject), None].map(|subject| Subject::Attribute(subject, slot.attribute));
        let each = subjects.iter().filter_map(|subject| agenda.watchers.get(subject));
        let mut watchers: SmallVec<_> = each.flatten().copied().collect();
        watchers.sort();
        watchers.dedup();
        watchers
    }

    pub(crate) fn add_watcher(&mut self, who: ConceptId, subject: Option<ConceptId>, attribute: AttributeId) {
        if let Some(agenda) = &mut self.agenda {
            agenda.watchers.entry(Subject::Attribute(subject, attribute)).or_default().insert(who);
        }
    }

    /// The performer turned out to have no live detectable on this attribute of any concept.
    pub(crate) fn remove_watcher(&mut self, who: ConceptId, slot: Slot) {
        let Some(agenda) = &mut self.agenda else { return };
        for subject in [Some(slot.subject), None] {
            if let Some(watchers) = agenda.watchers.get_mut(&Subject::Attribute(subject, slot.attribute)) {
                watchers.remove(&who);
            }
        }
    }

    /// The performer is to be woken when `subject` next changes.
    pub(crate) fn add_reader(&self, who: ConceptId, subject: Subject) {
        if let Some(agenda) = &self.agenda {
            agenda.readers.borrow_mut().entry(subject).or_default().insert(who);
        }
    }

    pub(super) fn fact_changed(&mut self, slot: Slot, old: Option<Value>, new: Option<Value>) {
        self.index(slot, old, new);
        self.wake_readers(Subject::Attribute(Some(slot.subject), slot.attribute));
        self.wake_readers(Subject::Attribute(None, slot.attribute));
    }

    pub(super) fn wake_readers(&mut self, subject: Subject) {
        let Some(readers) = self.agenda.as_mut().and_then(|it| it.readers.get_mut().get_mut(&subject)) else {
            return;
        };
        let mut readers: SmallVec<[ConceptId; 4]> = readers.drain().collect();
        readers.sort_unstable();
        for who in readers {
            if let Subject::Attribute(Some(about), attribute) = subject {
                self.tell_rosters(who, Holder::Facts, Slot::plain(about, attribute));
            }
            self.wake(who, subject);
        }
    }

    /// Something has changed that the performer may read.
    fn wake(&mut self, who: ConceptId, subject: Subject) {
        let performer = &mut self.performers[who.index()];
        match subject {
            Subject::Attribute(_, attribute) => performer.quiet &= !performer.frames.readers.of(attribute),
            Subject::Creation | Subject::Deletion => performer.quiet = 0,
        }
        self.rouse(who);
    }

    /// Gives the performer a think turn as soon as it may have one.
    pub(crate) fn rouse(&mut self, who: ConceptId) {
        let performer = &mut self.performers[who.index()];
        if performer.stage == Stage::Waiting
            && let Some(agenda) = &mut self.agenda
        {
            performer.stage = Stage::Woken;
            agenda.woken.push(who);
        }
    }
}
