//! Runs the rules on packed states, and finds out which cells they touch.

use std::sync::Arc;

use brahms_model::analysis::{Need, Relevance};
use brahms_model::ir::{ActivityKey, AtomId, AttributeId, ConceptId, Slot, Value};
use brahms_semantics::{
    Access, Cause, Chooser, Event, Holder, Phase, Region, RoundKind, RunError, Standing, System, Turn,
};
use rustc_hash::FxHashMap;

use super::bits::Bits;
use super::cells::Cells;
use super::layout::{Codes, Part};
use super::masks::Mask;
use super::timers;
use crate::interner::Interner;
use crate::search::shared::{Halt, Shared};
use crate::space::Coverage;

pub struct Machine<'s, 'a, B: Bits> {
    pub shared: &'s Shared<'a>,
    pub cells: Cells<B>,
    pub system: System<'s>,
    /// The state that the system is in, except for the cells in `unsure`.
    image: B,
    /// The bits in which that differs from the state last restored.
    drift: B::Mask,
    unsure: Vec<usize>,
    accesses: Vec<Access>,
    /// The cells that the last rule wrote, with their codes.
    written: Vec<(usize, u64)>,
    events: Vec<Event>,
    /// False where the states that it is given may not be reachable.
    pub notes_coverage: bool,
    /// Who sees this one move, and whom it sees, is left out of what the rules read.
    pub unseen: Option<ConceptId>,
    /// What this thread has already added to the findings.
    covered: Coverage,
    widths: FxHashMap<(ConceptId, Option<ActivityKey>), u64>,
}

/// The cells that some rules read and wrote.
pub struct Footprint<B: Bits> {
    pub reads: B::Mask,
    pub writes: B::Mask,
}

impl<B: Bits> Default for Footprint<B> {
    fn default() -> Self {
        Self { reads: Mask::empty(), writes: Mask::empty() }
    }
}

impl<B: Bits> Footprint<B> {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.writes.overlaps(&other.reads)
            || self.reads.overlaps(&other.writes)
            || self.writes.overlaps(&other.writes)
    }
}

pub enum Fired<S> {
    /// No rule could fire.
    Nothing,
    Rule(S),
    Error(RunError),
}

impl<'s, 'a, B: Bits> Machine<'s, 'a, B> {
    pub fn new(shared: &'s Shared<'a>, words: usize) -> Self {
        let cells = Cells::<B>::new(shared, words);
        let mut system = System::new(shared.question.program);
        system.log_accesses(shared.relevance.clone());
        system.alarm = Some(shared);
        Self {
            shared,
            image: cells.zero.clone(),
            drift: Mask::empty(),
            cells,
            system,
            unsure: Vec::new(),
            accesses: Vec::new(),
            written: Vec::new(),
            events: Vec::new(),
            notes_coverage: true,
            unseen: None,
            covered: Coverage::default(),
            widths: FxHashMap::default(),
        }
    }

    /// Fires one rule of a performer's turn, and brings the watched atoms up to date.
    ///
    /// The states before and after it are given by the bits in which they differ from the one last restored, so that
    /// a rule costs no more in a wide state than in a narrow one.
    pub fn fire(
        &mut self,
        drift: &B::Mask,
        actor: usize,
        kind: RoundKind,
        chooser: &mut dyn Chooser,
        footprint: &mut Footprint<B>,
    ) -> Result<Fired<B::Mask>, Halt> {
        if *drift != self.drift {
            let mut flips = std::mem::replace(&mut self.drift, drift.clone());
            flips.flip(drift);
            flips.flip_in(&mut self.image);
            self.doubt(&flips);
        }
        self.follow_image();
        let who = self.cells.actors[actor].who;
        self.events.clear();
        let starts = &mut Vec::new();
        let mut turn = Turn::new(&mut self.system, who, chooser, Some(&mut self.events), starts);
        let outcome = if kind == RoundKind::Think { turn.think() } else { turn.finish() };
        self.accesses.clear();
        self.accesses.push(Access::Work(who));
        self.system.take_accesses(&mut self.accesses);
        self.cells.cells[self.cells.population].add_to(&mut footprint.reads);
        self.note_reads(&mut footprint.reads);
        let changed = match outcome {
            Ok(None) => return Ok(Fired::Nothing),
            Ok(Some(_)) => self.capture(&mut footprint.writes).inspect_err(|_| self.undo())?,
            Err(error) => {
                self.undo();
                let limit = self.shared.alarmed_by.get().filter(|_| error.is_alarm());
                return limit.map_or(Ok(Fired::Error(error)), |&limit| Err(limit.into()));
            }
        };
        self.drift.flip(&changed);
        if self.notes_coverage {
            self.note_coverage();
        }
        for (index, &(atom, _)) in self.shared.watched.iter().enumerate() {
            if changed.meets_row(&self.cells.watched[index]) {
                let truth = self.evaluate(atom);
                self.note_reads(&mut footprint.reads);
                footprint.reads.add_bit(atom.index());
                if truth != self.image.has(atom.index()) {
                    self.cells.cells[atom.index()].change(&mut self.image, truth.into(), &mut self.drift);
                    footprint.writes.add_bit(atom.index());
                }
            }
        }
        Ok(Fired::Rule(self.drift.clone()))
    }

    /// An atom that reads the system, in the state last restored.
    pub fn evaluate(&mut self, atom: AtomId) -> bool {
        let truth = self.system.is_true(self.shared.question.properties.atom(atom), Standing::default());
        self.accesses.clear();
        self.system.take_accesses(&mut self.accesses);
        truth
    }

    /// Brings the cells under `mask` to their values in `state`, and leaves the others as they may be.
    pub fn restore_under(&mut self, state: &B, mask: &B) {
        let mut partial = self.image.clone();
        partial.overwrite(mask, &state.and(mask));
        self.restore(&partial);
    }

    pub fn restore(&mut self, state: &B) {
        // The turns of a round all begin in one state, which then needs one comparison.
        let mut flips = std::mem::replace(&mut self.drift, Mask::empty());
        flips.flip_in(&mut self.image);
        if *state != self.image {
            for (index, (own, &word)) in self.image.as_mut().iter_mut().zip(state.as_ref()).enumerate() {
                flips.flip_word(index, std::mem::replace(own, word) ^ word);
            }
        }
        self.doubt(&flips);
        self.follow_image();
    }

    /// These bits of the image have changed, and the system has not.
    fn doubt(&mut self, flips: &B::Mask) {
        let cells = &self.cells;
        self.unsure
            .extend(flips.bits().filter(|&bit| !cells.atoms.has(bit)).map(|bit| cells.owners[bit] as usize));
    }

    fn follow_image(&mut self) {
        let (cells, state) = (&self.cells, &self.image);
        if self.unsure.is_empty() {
            return;
        }
        let layout = self.shared.layout();
        if let (true, Codes::Populations(populations)) =
            (self.unsure.contains(&cells.population), &layout.codes[cells.population])
        {
            let code = cells.cells[cells.population].get(state) as usize;
            // The concepts that it adds come with empty stores.
            let added = self.system.restore_population((*populations.items[code]).clone());
            self.unsure.extend(added.filter_map(|index| cells.owned.get(&ConceptId(index as u32))).flatten());
        }
        self.unsure.dedup();
        for cell in self.unsure.drain(..) {
            let code = cells.cells[cell].get(state) as usize;
            match (cells.parts[cell], &layout.codes[cell]) {
                (Part::Slot(holder, slot), Codes::Values(values)) => {
                    self.system.restore_slot(holder, slot, values.items[code]);
                }
                (Part::Work(who), Codes::Work(levels)) => self.system.restore_work(who, &levels.items[code]),
                (Part::Earliest(who) | Part::Spread(who) | Part::Token(who), _) => {
                    let codes = cells.time_left(cells.actor_of[&who]).map(|cell| cell.get(state));
                    self.system.restore_time_left(who, timers::window(codes));
                }
                _ => {}
            }
        }
    }

    fn note_reads(&mut self, reads: &mut B::Mask) {
        let cells = &mut self.cells;
        for access in &self.accesses {
            match *access {
                Access::Read(holder, slot) => {
                    cells
                        .slots
                        .get(&(holder, slot))
                        .into_iter()
                        .for_each(|&cell| cells.cells[cell].add_to(reads));
                }
                Access::Residents(_, mover @ Some(_)) if mover == self.unseen => {}
                Access::Scan(Holder::Beliefs(who), region)
                    if Some(who) == self.unseen && region == Region::named(AttributeId::LOCATION) => {}
                Access::Scan(holder, region) => reads.include(cells.region(holder, region)),
                Access::Residents(area, mover) => {
                    let matters =
                        |who, of| self.shared.need(Holder::Beliefs(who), Slot::location(of)) > Need::Nothing;
                    for (&other, &cell) in cells.residents.get(&area).into_iter().flatten() {
                        if mover.is_none_or(|mover| matters(mover, other) || matters(other, mover)) {
                            cells.cells[cell].add_to(reads);
                        }
                    }
                }
                Access::Work(who) => {
                    cells.actor_of.get(&who).into_iter().for_each(|&it| cells.actors[it].work.add_to(reads))
                }
                Access::ReadSchedule(who) => {
                    cells.time_left(cells.actor_of[&who]).into_iter().for_each(|cell| cell.add_to(reads));
                }
                Access::Write(..) | Access::WriteSchedule(_) | Access::Population => {}
            }
        }
    }

    /// Packs what the last rule did, and gives the bits that it changed. If that needs a larger layout, it asks for all of it.
    fn capture(&mut self, writes: &mut B::Mask) -> Result<B::Mask, Halt> {
        self.written.clear();
        let mut fits = true;
        let mut dropped = Vec::new();
        for index in 0..self.accesses.len() {
            match self.accesses[index] {
                Access::Write(holder, slot, old) => {
                    let (need, value) = (self.shared.need(holder, slot), self.system.peek(holder, slot));
                    // One rule may write a slot several times, and read each value.
                    let is_allowed = |it: &Arc<Relevance>| {
                        old.into_iter().chain(value).all(|value| it.allows(slot.attribute, value))
                    };
                    if need == Need::Value && !self.shared.relevance.iter().all(is_allowed) {
                        return Err(Halt::Immodest);
                    }
                    let start = self.shared.start(holder, slot);
                    let kind = |value: Option<Value>| value.map(Value::placeholder);
                    let kept = match need {
                        Need::Value => value,
                        Need::Kind if kind(value) != kind(start) => kind(value),
                        Need::Kind | Need::Nothing => start,
                    };
                    dropped.extend((need < Need::Value).then_some((holder, slot, kept)));
                    match self.cells.slots.get(&(holder, slot)) {
                        Some(&cell) => self.written.push((cell, self.value_code(cell, kept))),
                        None if need < Need::Value && kept == start => {}
                        None => {
                            let codes = Codes::Values(Interner::of(start));
                            self.shared.layout_mut().add_cell(Part::Slot(holder, slot), codes, 1);
                            fits = false;
                        }
                    }
                }
                Access::Work(who) => {
                    let Some(actor) = self.cells.actor_of.get(&who).map(|&actor| &self.cells.actors[actor])
                    else {
                        continue;
                    };
                    let earlier = actor.work.get(&self.image);
                    let code = self.work_code(actor.first_cell, who, earlier);
                    self.written.extend((code != earlier).then_some((actor.first_cell, code)));
                }
                Access::WriteSchedule(who) => {
                    let Some(&actor) = self.cells.actor_of.get(&who) else { continue };
                    let codes = timers::codes(self.system.time_left(who));
                    self.written.extend((self.cells.actors[actor].first_cell + 1..).zip(codes));
                }
                Access::Population if !self.accesses[index + 1..].contains(&Access::Population) => {
                    self.written.push((self.cells.population, self.population_code()));
                    // Actors are in order, and one that has no frames here may have some in another run.
                    let after = self.cells.actors.last().map_or(0, |actor| actor.who.index() + 1);
                    let later = self.system.concepts().skip(after.max(self.system.model().concepts.len()));
                    let mut newest = self.system.concepts().rev().take(self.creations());
                    let last = newest.find(|&who| self.system.behaviour(who).is_some());
                    for who in later.take_while(|&who| Some(who) <= last) {
                        self.shared.layout_mut().add_actor(who);
                        fits = false;
                    }
                }
                _ => {}
            }
        }
        fits &= self.capture_moves();
        dropped.into_iter().for_each(|(holder, slot, kept)| self.system.restore_slot(holder, slot, kept));
        for &(cell, code) in self.written.iter().filter(|&&(cell, code)| !self.cells.cells[cell].fits(code)) {
            self.shared.layout_mut().make_room(cell, code);
            fits = false;
        }
        if !fits {
            return Err(Halt::Stale);
        }
        let mut changed = B::Mask::empty();
        for &(cell, code) in &self.written {
            self.cells.cells[cell].change(&mut self.image, code, &mut changed);
            self.cells.cells[cell].add_to(writes);
        }
        Ok(changed)
    }

    /// How many concepts the last rule created.
    fn creations(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Event::Created { .. })).count()
    }

    /// Packs who has left or entered each area. False if that needs more cells.
    fn capture_moves(&mut self) -> bool {
        let mut fits = true;
        let mut before = FxHashMap::default();
        for access in &self.accesses {
            let &Access::Write(Holder::Facts, slot, old) = access else { continue };
            if slot.attribute != AttributeId::LOCATION || self.shared.need(Holder::Facts, slot) < Need::Value
            {
                continue;
            }
            let (first, now) = (*before.entry(slot).or_insert(old), self.system.peek(Holder::Facts, slot));
            for place in [old, now] {
                let Some(Value::Concept(area)) = place else { continue };
                let truth = |location| Some(Value::Boolean(location == place));
                match self.cells.residents.get(&area).and_then(|movers| movers.get(&slot.subject)) {
                    Some(&cell) => self.written.push((cell, self.value_code(cell, truth(now)))),
                    None => {
                        let codes = Codes::Values(Interner::of(truth(first)));
                        self.shared.layout_mut().add_cell(Part::Resides(slot.subject, area), codes, 1);
                        fits = false;
                    }
                }
            }
        }
        fits
    }

    /// Takes back the last rule, which was not packed.
    fn undo(&mut self) {
        for access in self.accesses.iter().rev() {
            match *access {
                Access::Write(holder, slot, old) => self.system.restore_slot(holder, slot, old),
                Access::Work(who) | Access::WriteSchedule(who) => {
                    let first =
                        self.cells.actor_of.get(&who).map(|&actor| self.cells.actors[actor].first_cell);
                    self.unsure.extend(first.into_iter().flat_map(|first| [first, first + 1]));
                }
                Access::Population => self.unsure.push(self.cells.population),
                _ => {}
            }
        }
    }

    fn value_code(&self, cell: usize, value: Option<Value>) -> u64 {
        let known = if let Codes::Values(values) = &self.shared.layout().codes[cell] {
            values.find(&value)
        } else {
            None
        };
        u64::from(known.unwrap_or_else(|| match &mut self.shared.layout_mut().codes[cell] {
            Codes::Values(values) => values.intern(&value),
            _ => 0,
        }))
    }

    fn work_code(&self, cell: usize, who: ConceptId, earlier: u64) -> u64 {
        let work = &self.system.performer(who).work;
        let known = match &self.shared.layout().codes[cell] {
            Codes::Work(levels) if *levels.items[earlier as usize] == *work => return earlier,
            Codes::Work(levels) => levels.find(work),
            _ => None,
        };
        u64::from(known.unwrap_or_else(|| match &mut self.shared.layout_mut().codes[cell] {
            Codes::Work(levels) => levels.intern(&Arc::new(work.clone())),
            _ => 0,
        }))
    }

    fn population_code(&self) -> u64 {
        match &mut self.shared.layout_mut().codes[self.cells.population] {
            Codes::Populations(populations) => {
                populations.intern(&Arc::new(self.system.population().clone())).into()
            }
            _ => 0,
        }
    }

    /// Records the options of a free choice, or of an activity's random duration.
    pub fn note_width(&mut self, who: ConceptId, activity: Option<ActivityKey>, options: u64) {
        let widest = self.widths.entry((who, activity)).or_default();
        if options > *widest {
            *widest = options;
            let (name, activities) = (self.system.name(who), &self.system.model().activities);
            let what = activity.map_or_else(
                || format!("a tie of {name}'s"),
                |it| format!("the duration of {name}.{}", activities[it].name),
            );
            self.shared
                .findings()
                .widths
                .entry(what)
                .and_modify(|it| *it = options.max(*it))
                .or_insert(options);
        }
    }

    fn note_coverage(&mut self) {
        let model = self.system.model();
        for event in self.events.iter().filter(|event| self.covered.note(model, event)) {
            self.shared.findings().coverage.note(model, event);
        }
        for event in self.events.iter().filter(|_| self.shared.zones.is_some()) {
            match *event {
                Event::Workframe { ref instance, phase: Phase::Suspend, .. } => {
                    self.shared.findings().suspended.insert(instance.frame);
                }
                Event::Fact { who, slot, cause, .. }
                    if slot.attribute == AttributeId::LOCATION
                        && !(who == slot.subject && matches!(cause, Cause::Activity { .. })) =>
                {
                    self.shared.findings().carried.insert(slot.subject);
                }
                _ => {}
            }
        }
    }
}

/// `fact a.x` or `A believes a.x`.
pub fn describe(system: &System, holder: Holder, slot: Slot) -> String {
    match holder {
        Holder::Facts => format!("fact {}", system.slot_text(slot)),
        Holder::Beliefs(who) => format!("{} believes {}", system.name(who), system.slot_text(slot)),
    }
}
