//! The two tuples of the operational semantics.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use brahms_model::analysis::Relevance;
use brahms_model::host::Session;
use brahms_model::ir::{AttributeId, ConceptId, ConceptKind, LONGEST_DURATION, Model, Slot, Time, Value};
use brahms_model::program::{Frames, Program};
use brahms_syntax::Span;

use super::{Access, Agenda, Level, Population, Register, Roster, Store, Window, Workframe};
use crate::error::{Alarm, Result, RunError};

/// The clock is good up to this time, which leaves room in 63 bits for one more activity. No rule reads the
/// clock, so to get here is a limit of ours, and no error of the model.
pub const LONGEST_RUN: Time = 9_000_000 * LONGEST_DURATION;

/// The 5-tuple ⟨performers, the one under consideration, the scheduler's beliefs, facts, clock⟩. The one under
/// consideration is in the [`Turn`](crate::Turn).
#[derive(Clone)]
pub struct System<'p> {
    /// Indexed by concept. Only agents and objects ever have beliefs or work.
    pub(crate) performers: Vec<Performer<'p>>,
    /// When each performer's activity will finish.
    pub(crate) schedule: Vec<Option<Window>>,
    /// Indexed by subject.
    pub(crate) facts: Vec<Store>,
    pub(crate) clock: Time,

    pub(crate) population: Population,
    pub(crate) register: Register,
    pub(crate) program: &'p Program,
    pub(crate) finished_activities: u64,
    /// Indexes that spare the quick scheduler a pass over all performers.
    pub(crate) agenda: Option<Box<Agenda>>,
    /// What the rules have touched, for a search that caches turns.
    pub(crate) accesses: Option<RefCell<Vec<Access>>>,
    pub(crate) relevance: Option<Arc<Relevance>>,
    pub(crate) session: OwnSession,
    pub alarm: Option<&'p dyn Alarm>,
    /// How many values the guard that was last tested has tried.
    pub(crate) tries: Cell<u64>,
}

/// With the hosts, from the first call on. A copy of a system does not share it.
#[derive(Default)]
pub(crate) struct OwnSession(pub Option<Box<dyn Session>>);

impl Clone for OwnSession {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// The 9-tuple ⟨identity, current thoughtframe, current workframe, stage, beliefs, facts, local clock,
/// thoughtframes, workframes⟩. Its facts and its clock are the system's, and a thoughtframe is current only
/// within one rule.
#[derive(Clone, Debug)]
pub struct Performer<'p> {
    pub identity: ConceptId,
    /// The current workframe, with those set aside.
    pub work: Level,
    pub stage: Stage,
    pub beliefs: Store,
    /// Its thoughtframes and its workframes.
    pub frames: &'p Frames,

    /// The frames that were not eligible when last tested, and have read nothing that has changed since.
    pub(crate) quiet: u64,
    /// A Bloom filter of the beliefs that were ever read by a line with no solution.
    pub(crate) read: Cell<u64>,
    /// For each frame that has lately had many instances to try, in a run with an agenda.
    #[expect(clippy::box_collection, reason = "few performers have any")]
    pub(crate) rosters: Option<Box<Vec<Roster>>>,
    pub(crate) is_deleted: bool,
}

impl Performer<'_> {
    /// The frames that may have read a belief must be tested again.
    #[inline(always)]
    pub(super) fn note_belief(&mut self, slot: Slot) {
        let was_read = self.read.get() & Self::bit_of(slot.subject, slot.attribute) != 0;
        self.quiet &= !self.frames.readers.of(slot.attribute) | if was_read { 0 } else { self.frames.lines };
    }

    #[inline(always)]
    pub(crate) fn bit_of(subject: ConceptId, attribute: AttributeId) -> u64 {
        1_u64.wrapping_shl(subject.0.wrapping_mul(11).wrapping_add(attribute.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Between turns, with nothing new to think about.
    Waiting,
    /// Between turns; something that it reads may have changed.
    Woken,
    /// In a turn.
    Acting,
}

/// All of a system that decides what can happen next, with times counted from now.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snapshot {
    /// For each concept, its beliefs, its work and its time left.
    pub performers: Vec<(Store, Level, Option<Window>)>,
    /// For each concept, the facts about it.
    pub facts: Vec<Store>,
    pub population: Population,
}

impl<'p> System<'p> {
    /// The system at the start.
    pub fn new(program: &'p Program) -> Self {
        let mut system = Self::empty(program, Population::default());
        let model = program.model();
        for &(concept, area) in &model.start.locations {
            let (slot, place) = (Slot::location(concept), Some(Value::Concept(area)));
            system.facts[concept.index()].set(slot, place);
            if model.concept(concept).kind.is_performer() {
                system.performers[concept.index()].beliefs.set(slot, place);
            }
        }
        for (area, residents) in program.first_residents() {
            for agent in residents.iter().filter(|&&it| model.concept(it).kind == ConceptKind::Agent) {
                for &other in residents {
                    let beliefs = &mut system.performers[agent.index()].beliefs;
                    beliefs.set(Slot::location(other), Some(Value::Concept(*area)));
                }
            }
        }
        for &(slot, value) in &model.start.facts {
            system.facts[slot.subject.index()].set(slot, Some(value));
        }
        for &(holder, slot, value) in &model.start.beliefs {
            system.performers[holder.index()].beliefs.set(slot, Some(value));
        }
        system
    }

    pub fn from_snapshot(program: &'p Program, snapshot: Snapshot, clock: Time) -> Self {
        let mut system = Self::empty(program, snapshot.population);
        system.clock = clock;
        system.facts = snapshot.facts;
        for (index, (beliefs, work, left)) in snapshot.performers.into_iter().enumerate() {
            system.performers[index].beliefs = beliefs;
            system.performers[index].work = work;
            system.schedule[index] = left.map(|left| left.after(clock));
        }
        system
    }

    pub fn snapshot(&self) -> Snapshot {
        let part = |it: &Performer| (it.beliefs.clone(), it.work.clone(), self.time_left(it.identity));
        Snapshot {
            performers: self.performers.iter().map(part).collect(),
            facts: self.facts.clone(),
            population: self.population.clone(),
        }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    pub fn model(&self) -> &'p Model {
        self.program.model()
    }

    pub fn clock(&self) -> Time {
        self.clock
    }

    pub fn performer(&self, who: ConceptId) -> &Performer<'p> {
        &self.performers[who.index()]
    }

    pub fn facts(&self) -> impl Iterator<Item = (Slot, Value)> {
        self.facts.iter().flat_map(Store::iter)
    }

    pub fn population(&self) -> &Population {
        &self.population
    }

    /// How many activities have finished, composites and the library's too.
    pub fn finished_activities(&self) -> u64 {
        self.finished_activities
    }

    /// The time to the performer's next finishing time, if it is in an activity.
    pub fn time_left(&self, who: ConceptId) -> Option<Window> {
        self.schedule[who.index()].map(|finish| finish.counted_from(self.clock))
    }

    /// The current workframe of the performer's innermost level that has one.
    pub fn innermost_workframe(&self, who: ConceptId) -> Option<&Workframe> {
        self.performer(who).work.active().filter_map(|level| level.current.as_ref()).last()
    }

    /// A hash of all but the clock.
    pub fn fingerprint(&self) -> u64 {
        use std::hash::{Hash, Hasher};
        let mut hasher = std::hash::DefaultHasher::new();
        for (who, performer) in self.concepts().map(|who| (who, self.performer(who))) {
            (&performer.beliefs, &performer.work, self.time_left(who)).hash(&mut hasher);
        }
        self.facts().for_each(|fact| fact.hash(&mut hasher));
        self.population().hash(&mut hasher);
        hasher.finish()
    }

    pub fn has_work_under_way(&self) -> bool {
        self.performers.iter().any(|performer| !performer.work.is_empty())
    }

    /// Lets time pass, to no later than the earliest finishing time. The clock stops at [`LONGEST_RUN`], as a
    /// search's does above the last time that matters, and the finishing times come nearer instead.
    pub fn wait(&mut self, seconds: Time) {
        let counted = seconds.min(LONGEST_RUN.saturating_sub(self.clock));
        self.clock += counted;
        if counted < seconds {
            for finish in self.schedule.iter_mut().flatten() {
                *finish = finish.counted_from(seconds - counted);
            }
        }
    }

    /// The odds that the performer's activity ends now, if its hidden duration leaves that open.
    pub fn odds_of_ending(&self, who: ConceptId) -> Option<f64> {
        let left = self.time_left(who)?;
        (left.earliest == 0 && left.latest > 0).then(|| left.odds_of_earliest())
    }

    /// Settles what [`System::odds_of_ending`] left open.
    pub fn reveal(&mut self, who: ConceptId, over: bool) {
        match &mut self.schedule[who.index()] {
            Some(finish) if over => finish.latest = finish.earliest,
            Some(finish) => finish.earliest += 1,
            None => {}
        }
    }

    /// Whether the performer's activity finishes at the present time.
    pub fn is_due(&self, who: ConceptId) -> bool {
        self.schedule[who.index()].is_some_and(|finish| finish.latest == self.clock)
    }

    /// For a rule that has done so many things, and may do many more.
    #[inline(always)]
    pub(crate) fn heed_alarm(&self, done: u64, span: Span) -> Result<()> {
        let is_raised = done.is_multiple_of(1 << 14) && self.alarm.is_some_and(|alarm| alarm.is_raised());
        if is_raised { Err(RunError::alarm(span)) } else { Ok(()) }
    }

    fn empty(program: &'p Program, population: Population) -> Self {
        let count = program.model().concepts.len() + population.created.len();
        let mut system = Self {
            performers: Vec::with_capacity(count),
            schedule: Vec::with_capacity(count),
            facts: Vec::with_capacity(count),
            clock: 0,
            population: Population::default(),
            register: Register::default(),
            program,
            finished_activities: 0,
            agenda: None,
            accesses: None,
            relevance: None,
            session: OwnSession::default(),
            alarm: None,
            tries: Cell::new(0),
        };
        for _ in &program.model().concepts {
            system.add_performer();
        }
        system.restore_population(population);
        system
    }

    /// Makes room for the next concept that the model or the population lists.
    pub(super) fn add_performer(&mut self) -> ConceptId {
        let identity = ConceptId(self.performers.len() as u32);
        let frames = self.program.frames_of(self.behaviour(identity));
        self.performers.push(Performer {
            identity,
            work: Level::default(),
            stage: Stage::Woken,
            beliefs: Store::default(),
            quiet: 0,
            read: Cell::new(0),
            frames,
            rosters: None,
            is_deleted: false,
        });
        self.schedule.push(None);
        self.facts.push(Store::default());
        identity
    }
}
