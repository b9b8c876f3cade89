//! Every read and write that the rules make goes through here, so that it can be logged and indexed.

use std::cell::RefCell;
use std::sync::Arc;

use brahms_model::analysis::Relevance;
use brahms_model::ir::{AttributeId, ConceptId, Key, Slot, Value};

use super::{Level, System, Window};

/// A store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Facts,
    Beliefs(ConceptId),
}

impl Holder {
    pub fn believer(self) -> Option<ConceptId> {
        if let Self::Beliefs(who) = self { Some(who) } else { None }
    }
}

/// A set of slots; `None` matches anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub subject: Option<ConceptId>,
    pub attribute: Option<AttributeId>,
    pub key: Option<Key>,
}

impl Region {
    pub const ALL: Self = Self { subject: None, attribute: None, key: None };

    pub fn about(subject: ConceptId) -> Self {
        Self { subject: Some(subject), ..Self::ALL }
    }

    pub fn named(attribute: AttributeId) -> Self {
        Self { attribute: Some(attribute), ..Self::ALL }
    }

    /// An attribute, or all of a map or relation.
    pub fn whole(subject: ConceptId, attribute: AttributeId) -> Self {
        Self { subject: Some(subject), attribute: Some(attribute), key: None }
    }

    pub fn contains(self, slot: Slot) -> bool {
        self.attribute.is_none_or(|attribute| attribute == slot.attribute)
            && self.subject.is_none_or(|subject| subject == slot.subject)
            && self.key.is_none_or(|key| key == slot.key)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read(Holder, Slot),
    Scan(Holder, Region),
    /// It was asked whose location fact is this area; with a mover, only to tell who sees it, and whom it sees.
    Residents(ConceptId, Option<ConceptId>),
    /// With what the slot held before.
    Write(Holder, Slot, Option<Value>),
    /// Another performer's work was read, or changed.
    Work(ConceptId),
    /// A performer's finishing time was read.
    ReadSchedule(ConceptId),
    WriteSchedule(ConceptId),
    /// A concept was created or deleted. Reads of the population are not logged.
    Population,
}

impl System<'_> {
    /// From now on, keeps a log of all that the rules and atoms touch, and remembers nothing between rules.
    /// With a relevance, the arithmetic that it has no need of is left undone.
    pub fn log_accesses(&mut self, relevance: Option<Arc<Relevance>>) {
        (self.accesses, self.relevance, self.agenda) = (Some(RefCell::default()), relevance, None);
    }

    /// Moves the log to the end of `accesses`.
    pub fn take_accesses(&mut self, accesses: &mut Vec<Access>) {
        if let Some(log) = &mut self.accesses {
            accesses.append(log.get_mut());
        }
    }

    #[inline(always)]
    pub fn read(&self, holder: Holder, slot: Slot) -> Option<Value> {
        self.log(Access::Read(holder, slot));
        self.peek(holder, slot)
    }

    /// Reads without logging.
    #[inline(always)]
    pub fn peek(&self, holder: Holder, slot: Slot) -> Option<Value> {
        match holder {
            Holder::Facts => self.facts.get(slot.subject.index())?.get(slot),
            Holder::Beliefs(who) => self.performers.get(who.index())?.beliefs.get(slot),
        }
    }

    /// The slots of a region that are present, in ascending order.
    pub fn scan(&self, holder: Holder, region: Region) -> impl Iterator<Item = (Slot, Value)> {
        self.log(Access::Scan(holder, region));
        let stores = match (holder, region.subject) {
            (Holder::Beliefs(who), _) => std::slice::from_ref(&self.performers[who.index()].beliefs),
            (Holder::Facts, Some(subject)) => std::slice::from_ref(&self.facts[subject.index()]),
            (Holder::Facts, None) => &self.facts[..],
        };
        stores.iter().filter(|store| !store.is_empty()).flat_map(move |store| store.within(region))
    }

    /// Sets or removes a slot, and says whether that changed it.
    #[inline(always)]
    pub(crate) fn write(&mut self, holder: Holder, slot: Slot, value: Option<Value>) -> bool {
        let old = match holder {
            Holder::Facts => self.facts[slot.subject.index()].set(slot, value),
            Holder::Beliefs(who) => self.performers[who.index()].beliefs.set(slot, value),
        };
        self.log(Access::Write(holder, slot, old));
        if old != value
            && let Some(agenda) = &mut self.agenda
        {
            agenda.changes.note_attribute(slot.attribute);
            match holder {
                Holder::Facts => self.fact_changed(slot, old, value),
                Holder::Beliefs(who) => {
                    self.tell_rosters(who, holder, slot);
                    self.performers[who.index()].note_belief(slot);
                    self.rouse(who);
                }
            }
        }
        old != value
    }

    /// Another performer's work. The rules reach the acting performer's own directly.
    pub fn work_of(&self, who: ConceptId) -> &Level {
        self.log(Access::Work(who));
        &self.performers[who.index()].work
    }

    pub(crate) fn work_of_mut(&mut self, who: ConceptId) -> &mut Level {
        self.log(Access::Work(who));
        self.agenda.iter_mut().for_each(|agenda| agenda.changes.note_work());
        &mut self.performers[who.index()].work
    }

    /// Takes the performer's activity off the schedule, and returns its time left.
    pub(crate) fn pause(&mut self, who: ConceptId) -> Window {
        self.log(Access::ReadSchedule(who));
        let left = self.time_left(who).unwrap_or_default();
        self.set_schedule(who, None);
        left
    }

    #[inline(always)]
    pub(crate) fn set_schedule(&mut self, who: ConceptId, left: Option<Window>) {
        self.log(Access::WriteSchedule(who));
        let new = left.map(|left| left.after(self.clock));
        let old = std::mem::replace(&mut self.schedule[who.index()], new);
        if let Some(agenda) = &mut self.agenda {
            if let Some(old) = old.filter(|old| old.latest > self.clock) {
                agenda.cancel(old.latest);
            }
            if let Some(new) = new {
                agenda.book(who, new.latest, self.clock);
            }
        }
    }

    /// Puts a slot back as it was in some state, with none of the effects of a write.
    pub fn restore_slot(&mut self, holder: Holder, slot: Slot, value: Option<Value>) {
        let store = match holder {
            Holder::Facts => self.facts.get_mut(slot.subject.index()),
            Holder::Beliefs(who) => self.performers.get_mut(who.index()).map(|it| &mut it.beliefs),
        };
        if let Some(store) = store {
            store.set(slot, value);
        }
    }

    pub fn restore_work(&mut self, who: ConceptId, work: &Level) {
        if let Some(performer) = self.performers.get_mut(who.index()) {
            performer.work.clone_from(work);
        }
    }

    pub fn restore_time_left(&mut self, who: ConceptId, left: Option<Window>) {
        if let Some(finish) = self.schedule.get_mut(who.index()) {
            *finish = left.map(|left| left.after(self.clock));
        }
    }

    #[inline(always)]
    pub(super) fn log(&self, access: Access) {
        if let Some(log) = &self.accesses {
            let mut log = log.borrow_mut();
            if log.len() == log.capacity() && log.len() >= LONG_LOG {
                drop_repeated_reads(&mut log);
            }
            log.push(access);
        }
    }
}

const LONG_LOG: usize = 1 << 12;

/// A guard with several variables reads the same slots again and again.
#[cold]
fn drop_repeated_reads(log: &mut Vec<Access>) {
    let mut seen = rustc_hash::FxHashSet::default();
    log.retain(|access| !matches!(access, Access::Read(..) | Access::Scan(..)) || seen.insert(*access));
    log.reserve(log.len());
}
