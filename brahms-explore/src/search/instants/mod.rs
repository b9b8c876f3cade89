//! Instants: all the ways from one stored state to the next, round after round.

pub mod blocks;
mod crowds;
mod independence;
mod rounds;

use brahms_model::ir::{Atom, ConceptId, Time};
use brahms_semantics::RoundKind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::rounds::{Open, Phase};
use crate::graph::End;
use crate::search::packing::bits::Bits;
use crate::search::packing::layout::Codes;
use crate::search::shared::Halt;
use crate::search::turns::Turns;
use crate::search::turns::notes::Note;
use crate::search::turns::rounds::Group;
use crate::search::turns::subgraph::{Kind, Subgraph};
use crate::space::Decision;

/// A thread remembers this many values of a deferred atom.
const REMEMBERED_TRUTHS: usize = 1 << 15;

pub struct Instant<'s, 'a, B: Bits> {
    pub turns: Turns<'s, 'a, B>,
    /// The state of its entry has every atom as a property sees it there.
    pub subgraph: Subgraph<B>,
    /// The same, as a block has it.
    simplified: Subgraph<B>,
    /// Whether to record every round, so that a cycle is as short as it can be.
    pub careful: bool,
    open: Vec<Open<B::Actors>>,
    groups: Vec<Group<B::Actors>>,
    /// The groups that branch, round after round.
    branching: Vec<Group<B::Actors>>,
    /// The nodes at which a round begins, or in a crowd, the group at an index of `branching`.
    rounds: FxHashMap<(B, RoundKind, Option<u32>), u32>,
    time_left: Vec<u64>,
    truths: Vec<FxHashMap<B, bool>>,
    /// By the code of the population, who takes turns.
    present: Vec<Option<B::Actors>>,
    /// If they are wanted, the fragments of which the last expansion was made.
    trail: Option<Vec<u32>>,
}

/// How a state is left. A search by seconds waits; one by zones has the time itself, and takes the other steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// From the start, whatever the state, to the first settled states.
    Start,
    /// From a settled state to the next ones.
    Wait,
    /// None at all: only what a property sees there.
    Look { settled: bool },
    /// One finish turn, perhaps as the clock comes to a stop.
    Finish { who: ConceptId, clock: Option<Time> },
    /// From the end of a finish round to the next settled states.
    Think,
    /// From a settled state to the next ones, with only this one due.
    Alone { who: ConceptId },
    /// The clock comes to a stop, with nobody due.
    Stop { clock: Time },
}

/// What a state is, apart from where it leads.
#[derive(Clone, Copy)]
pub struct Entry {
    pub settled: bool,
    pub delay: Time,
    pub end: Option<End>,
}

impl<'s, 'a, B: Bits> Instant<'s, 'a, B> {
    pub fn new(turns: Turns<'s, 'a, B>) -> Self {
        Self {
            truths: vec![FxHashMap::default(); turns.machine.shared.deferred.len()],
            turns,
            subgraph: Subgraph::default(),
            simplified: Subgraph::default(),
            careful: false,
            open: Vec::new(),
            groups: Vec::new(),
            branching: Vec::new(),
            rounds: FxHashMap::default(),
            time_left: Vec::new(),
            present: Vec::new(),
            trail: None,
        }
    }

    pub fn expand(&mut self, step: Step, state: &B) -> Result<Entry, Halt> {
        self.clear();
        let source = match step {
            Step::Wait => self.wait(state)?,
            Step::Start => self.start(),
            Step::Look { settled: true } => self.look(state),
            Step::Look { settled: false } => self.enter(state.clone(), None),
            Step::Finish { who, clock } => {
                let actor = self.turns.machine.cells.actor_of[&who];
                self.enter(self.at(state, clock), Some(Phase::OneFinish(actor)))
            }
            Step::Think => self.enter(state.clone(), Some(Phase::Round(RoundKind::Think))),
            Step::Alone { who } => self.enter_finishing(state, &[who], false),
            Step::Stop { clock } => {
                let entry = self.look(state);
                let later = self.subgraph.add(self.at(state, Some(clock)), Kind::NobodyDue);
                self.subgraph.open(0, Kind::Plain, Note::default());
                self.subgraph.link(0, later, Note::default(), 1.0);
                entry
            }
        };
        self.close()?;
        Ok(source)
    }

    #[inline]
    fn clear(&mut self) {
        self.subgraph.clear();
        self.open.clear();
        self.branching.clear();
        if self.rounds.capacity() > 1024 {
            self.rounds = FxHashMap::default();
        } else if !self.rounds.is_empty() {
            self.rounds.clear();
        }
    }

    /// Gives every open node its edges.
    #[inline]
    fn close(&mut self) -> Result<(), Halt> {
        let mut next = 0;
        while let Some(open) = self.open.get(next).cloned() {
            next += 1;
            self.turns.machine.shared.pace_chain(next, self.subgraph.bytes_for_each(next))?;
            self.go_on(open)?;
        }
        Ok(())
    }

    fn start(&mut self) -> Entry {
        let machine = &mut self.turns.machine;
        let mut state = machine.cells.zero.clone();
        machine.restore(&state);
        for &(atom, _) in &machine.shared.watched {
            state.put(atom.index(), machine.evaluate(atom));
        }
        self.set_clock(&mut state, 0);
        self.enter(state, Some(Phase::Round(RoundKind::Think)))
    }

    /// Begins at a state that is not settled, in which anyone may have something to do.
    fn enter(&mut self, state: B, phase: Option<Phase>) -> Entry {
        let entry = self.subgraph.add(state.clone(), Kind::Plain);
        if let Some(phase) = phase {
            let (awake, pending) = (self.present(&state), self.turns.nobody.clone());
            let node = self.subgraph.add(state, Kind::Plain);
            self.subgraph.link(entry, node, Note::default(), 1.0);
            self.open.push(Open { node, phase, awake, pending });
        }
        Entry { settled: false, delay: 0, end: None }
    }

    /// Begins at a finish round of just these. Unless others have finished already, nobody else has anything to do.
    fn enter_finishing(&mut self, state: &B, due: &[ConceptId], others_have_finished: bool) -> Entry {
        let entry = self.enter(state.clone(), Some(Phase::Round(RoundKind::Finish)));
        if !others_have_finished {
            self.open[0].awake = self.turns.nobody.clone();
        }
        due.iter().for_each(|who| self.open[0].pending.put(self.turns.machine.cells.actor_of[who], true));
        entry
    }

    /// `Sch_Term`. The delay is the least time left.
    #[inline]
    fn look(&mut self, settled: &B) -> Entry {
        let (shared, cells) = (self.turns.machine.shared, &self.turns.machine.cells);
        self.time_left.clear();
        self.time_left.extend(cells.actors.iter().map(|actor| actor.earliest.get(settled).wrapping_sub(1)));
        let earliest = self.time_left.iter().copied().min().unwrap_or(Time::MAX);
        let finished = earliest == Time::MAX;
        let is_cut =
            shared.question.until.is_some_and(|until| until == cells.cells[cells.clock].get(settled));
        let mut seen = settled.or(if finished { &cells.when_finished } else { &cells.when_settled });
        self.evaluate_deferred(&mut seen);
        self.subgraph.add(seen, Kind::Plain);
        let end = match finished {
            true => Some(End::Finished { deadlock: self.has_work_under_way(settled) }),
            false => is_cut.then_some(End::Until),
        };
        Entry { settled: true, delay: if end.is_some() { 0 } else { earliest }, end }
    }

    /// `Sch_rcvd`.
    #[inline]
    fn wait(&mut self, settled: &B) -> Result<Entry, Halt> {
        let looked = self.look(settled);
        if looked.end.is_some() {
            return Ok(looked);
        }
        let (shared, cells) = (self.turns.machine.shared, &self.turns.machine.cells);
        let (entry, earliest, clock) = (0, looked.delay, cells.cells[cells.clock].get(settled));
        let stop = shared.stops.get(shared.stops.partition_point(|&stop| stop <= clock));
        let delay = stop.map_or(earliest, |stop| earliest.min(stop - clock));
        let (mut state, mut due) = (settled.clone(), self.turns.nobody.clone());
        for (index, (actor, &left)) in self.turns.machine.cells.actors.iter().zip(&self.time_left).enumerate()
        {
            actor.earliest.set(&mut state, if left == Time::MAX { 0 } else { left - delay + 1 });
            due.put(index, left == delay);
        }
        if stop.is_some() {
            self.set_clock(&mut state, clock + delay);
        }
        let lead = self.turns.notes.then(Note::default(), Decision::Wait(delay));
        self.reveal(entry, lead, state, due, &self.turns.nobody.clone(), true)?;
        Ok(Entry { settled: true, delay, end: None })
    }

    /// Branches on which of `due` really are, where their durations are hidden.
    #[inline]
    fn reveal(
        &mut self,
        node: u32,
        lead: Note,
        state: B,
        due: B::Actors,
        awake: &B::Actors,
        waited: bool,
    ) -> Result<(), Halt> {
        let cells = &self.turns.machine.cells;
        let mut hidden = SmallVec::<[_; 8]>::new();
        if cells.has_spread {
            hidden.extend(due.ones().filter(|&actor| cells.spread(actor).get(&state) > 0));
        }
        self.subgraph.open(node, if hidden.is_empty() { Kind::Plain } else { Kind::Chance }, lead);
        // Of those who are interchangeable, it matters only how many go on.
        let crowd =
            self.is_crowd(hidden.len()).then(|| self.turns.interchangeable(&state, hidden.iter().copied()));
        let sets: SmallVec<[&[usize]; 8]> = match &crowd {
            Some(sets) => sets.iter().map(Vec::as_slice).collect(),
            None => hidden.chunks(1).collect(),
        };
        let cells = &self.turns.machine.cells;
        for case in 0..sets.iter().fold(1_usize, |cases, set| cases.saturating_mul(set.len() + 1)) {
            self.turns.machine.shared.pace().within_instant(case, 2 * size_of_val(state.as_ref()) + 96)?;
            let (mut state, mut due, mut note, mut odds) = (state.clone(), due.clone(), Note::default(), 1.0);
            let mut digits = case;
            for set in &sets {
                let going_on = digits % (set.len() + 1);
                digits /= set.len() + 1;
                for (index, &actor) in set.iter().enumerate() {
                    let spread = cells.spread(actor).get(&state);
                    cells.spread(actor).set(&mut state, if index < going_on { spread - 1 } else { 0 });
                    odds /= (spread + 1) as f64;
                    if index < going_on {
                        odds *= spread as f64 * (set.len() - index) as f64 / (index + 1) as f64;
                        cells.actors[actor].earliest.set(&mut state, 2);
                        due.put(actor, false);
                    } else {
                        note = self.turns.notes.then(note, Decision::Over(cells.actors[actor].who));
                    }
                }
            }
            let nobody_is_due = waited && due.is_zero();
            let target = self.subgraph.add(state, if nobody_is_due { Kind::NobodyDue } else { Kind::Plain });
            self.subgraph.link(node, target, note, odds);
            if !nobody_is_due {
                let phase = Phase::Round(if due.is_zero() { RoundKind::Think } else { RoundKind::Finish });
                self.open.push(Open { node: target, phase, awake: awake.clone(), pending: due });
            }
        }
        Ok(())
    }

    fn at(&self, state: &B, clock: Option<Time>) -> B {
        let mut state = state.clone();
        clock.into_iter().for_each(|clock| self.set_clock(&mut state, clock));
        state
    }

    fn set_clock(&self, state: &mut B, clock: Time) {
        let machine = &self.turns.machine;
        machine.cells.cells[machine.cells.clock].set(state, clock);
        for (bit, named) in machine.shared.question.properties.atoms.iter().enumerate() {
            if let Atom::Time(comparison, time) = named.atom {
                state.put(bit, comparison.accepts(clock.cmp(&time)));
            }
        }
    }

    #[inline]
    fn evaluate_deferred(&mut self, state: &mut B) {
        let machine = &mut self.turns.machine;
        for (index, (truths, &(atom, _))) in self.truths.iter_mut().zip(&machine.shared.deferred).enumerate()
        {
            let key = state.and(&machine.cells.deferred[index]);
            let truth = match truths.get(&key) {
                Some(&truth) => truth,
                None => {
                    machine.restore_under(state, &machine.cells.deferred[index].clone());
                    let truth = machine.evaluate(atom);
                    if truths.len() == REMEMBERED_TRUTHS {
                        truths.clear();
                    }
                    truths.insert(key, truth);
                    truth
                }
            };
            state.put(atom.index(), truth);
        }
    }

    fn has_work_under_way(&self, state: &B) -> bool {
        let layout = self.turns.machine.shared.layout();
        self.turns.machine.cells.actors.iter().any(|actor| {
            matches!(&layout.codes[actor.first_cell], Codes::Work(levels) if !levels.items[actor.work.get(state) as usize].is_empty())
        })
    }

    #[inline]
    fn present(&mut self, state: &B) -> B::Actors {
        let machine = &mut self.turns.machine;
        let code = machine.cells.cells[machine.cells.population].get(state) as usize;
        self.present.resize(self.present.len().max(code + 1), None);
        let known = self.present[code].get_or_insert_with(|| {
            machine.restore(state);
            let (mut present, concepts) = (self.turns.nobody.clone(), machine.system.concepts().count());
            for (index, actor) in machine.cells.actors.iter().enumerate() {
                present.put(index, actor.who.index() < concepts && machine.system.takes_turns(actor.who));
            }
            present
        });
        known.clone()
    }
}
