//! Makes a run that the search found happen again in the simulator, and checks it, before it is shown.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use brahms_model::ir::{Atom, AtomId, ConceptId, Formula, Properties, Slot, Time};
use brahms_semantics::{
    Cause, Ending, Event, Interest, Moment, Observer, Phase, RunError, RunOptions, Standing, System,
};
use brahms_sim::monitor::{self, Outcome, Word};
use brahms_sim::{EventLog, JsonEvent, Point, Silent, Trace};
use serde::Serialize;
use smallvec::SmallVec;

use super::likeness::Likeness;
use super::rehearsal::Path;
use super::script::Script;
use super::{Refusal, Verification};
use crate::graph::End;
use crate::limits::Pace;
use crate::ltl::{Breach, Counterexample};
use crate::space::Space;
use crate::subject::{FINISHED, Run, SETTLED};

/// A run, ready to be shown or saved.
#[derive(Clone, Debug, Serialize)]
pub struct Shown {
    pub events: Vec<JsonEvent>,
    /// A long run has so many events before those, which are not kept: a replay of its trace gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<usize>,
    /// The events from this index on repeat for ever.
    pub loop_from: Option<usize>,
    /// The limits left no room to replay the run, and this is only its beginning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Where it was saved, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip)]
    pub trace: Trace,
    #[serde(skip)]
    pub end_time: Time,
    /// The frames that start, and the detectables that act, in the loop.
    #[serde(skip)]
    pub(super) in_loop: Vec<String>,
    /// The workframes that are under way at the end.
    #[serde(skip)]
    pub(super) under_way: Vec<(ConceptId, String)>,
    /// The last error that one of the formula's atoms began to meet.
    #[serde(skip)]
    pub(super) atom_error: Option<(Time, RunError)>,
    /// That the simulator met at the end.
    #[serde(skip)]
    pub(super) error: Option<RunError>,
    /// Who changed which slot in the last instant.
    #[serde(skip)]
    pub(super) last_writes: Vec<(ConceptId, Slot)>,
}

/// A run of no more rules, and no more nodes, is shown whatever the limits say, and keeps its events.
const ALWAYS_SHOWN: u64 = 10_000;
/// For its script and its trace, on the generous side.
const BYTES_FOR_A_NODE: u64 = 900;
const BYTES_FOR_A_RULE: u64 = 100;
const NODES_OF_A_BEGINNING: usize = 100;

/// What the search says of a run, besides that it ends or loops as its path does.
#[derive(Clone, Copy)]
pub(super) enum Claimed<'f> {
    Ending,
    /// If it settles, it does so in the state that the search has stored.
    Outcome,
    /// The formula is false of it, whatever follows.
    Broken(&'f Formula),
    /// The same, which direct evaluation can bear out only with the last state repeated.
    Doomed(&'f Formula),
}

impl<'f> Claimed<'f> {
    pub fn of(found: &Counterexample, formula: &'f Formula) -> Self {
        if found.breach == Breach::Doomed { Self::Doomed(formula) } else { Self::Broken(formula) }
    }

    fn formula(self) -> Option<&'f Formula> {
        if let Self::Broken(formula) | Self::Doomed(formula) = self { Some(formula) } else { None }
    }
}

pub(super) struct Replayer<'a, 'q> {
    pub verification: Verification<'a>,
    pub space: &'a dyn Space<'q>,
}

impl Replayer<'_, '_> {
    /// It fails unless the simulator meets the very error, loop or failure that the search did.
    pub fn show(&self, run: &Run, claimed: Claimed) -> Result<Shown, Refusal> {
        let pace = Pace::new(self.verification.check_limits);
        let fits = |steps: u64, bytes_each| {
            steps <= ALWAYS_SHOWN || pace.reserve(steps.saturating_mul(bytes_each) as usize).is_ok()
        };
        let script = fits(run.path.len() as u64, BYTES_FOR_A_NODE).then(|| self.script(run)).transpose()?;
        if let Some(script) = script.filter(|script| fits(script.end.rules, BYTES_FOR_A_RULE)) {
            return self.perform(run, script, claimed);
        }
        let beginning =
            Run { path: run.path.iter().copied().take(NODES_OF_A_BEGINNING).collect(), loop_from: None };
        let shown = self.perform(&beginning, self.script(&beginning)?, Claimed::Ending)?;
        let waits = run.path.iter().rev().skip(1).map(|&node| self.space.graph().shape(node).delay);
        Ok(Shown { truncated: true, end_time: waits.fold(0, Time::saturating_add), ..shown })
    }

    pub fn script(&self, run: &Run) -> Result<Script, Refusal> {
        let path = Path::new(self.space.graph(), run, self.space.decisions(&run.path));
        path.script(self.verification.program)
            .ok_or_else(|| Refusal::Internal("a run has no timing".to_owned()))
    }

    fn perform(&self, run: &Run, mut script: Script, claimed: Claimed) -> Result<Shown, Refusal> {
        let Verification { program, plan, sources, .. } = self.verification;
        let (end, last_node) = (script.end, run.path[run.path.len() - 1]);
        let loop_point = script.loop_from;
        let is_renamed = script.is_renamed;
        let last = self.space.graph().end(last_node);
        let mut audience = Audience {
            properties: &plan.properties,
            stop: matches!(last, None | Some(End::Unexplored)).then_some(end),
            loop_point,
            space: self.space,
            watched: claimed.formula().map(Formula::atoms).unwrap_or_default(),
            log: (end.rules <= ALWAYS_SHOWN)
                .then(|| EventLog { sources: Some(sources), ..EventLog::default() }),
            heard: Heard::default(),
        };
        let options = RunOptions { order: plan.options.order, until: Some(end.time), max_rules: u32::MAX };
        let (system, ending, mut trace) = brahms_sim::record(program, options, &mut script, &mut audience);
        (trace.until, trace.loop_from) = (plan.options.until, loop_point);

        let fault =
            |what: String| Err(Refusal::Internal(format!("{what}; its trace is:\n{}", trace.to_text())));
        let arrived = (trace.stop.time, trace.stop.rules) == (end.time, end.rules);
        let as_found = match (&ending, last) {
            // The simulator can see that a state recurs with no branching, before the path has come round.
            (Ending::Diverged(_), _) => {
                loop_point.is_some_and(|begins| [begins.time, end.time] == [trace.stop.time; 2])
            }
            (Ending::Error(met), Some(End::Error)) => {
                let found = self.space.error(last_node);
                // A message may name members.
                arrived && met.span() == found.span() && (is_renamed || met.message() == found.message())
            }
            (Ending::Finished, None | Some(End::Unexplored)) => arrived && loop_point.is_none(),
            (Ending::Stopped, None | Some(End::Unexplored)) => arrived,
            (Ending::Finished, Some(End::Finished { .. })) | (Ending::Until, Some(End::Until)) => arrived,
            _ => false,
        };
        if !as_found {
            let found = (last == Some(End::Error)).then(|| self.space.error(last_node));
            return fault(format!(
                "the simulator ends a run at {:?} with {ending:?}, and the search at {end:?} with {last:?} {found:?}",
                trace.stop
            ));
        }
        let now = || Likeness::of(&system, end.time, self.space);
        if arrived && loop_point.is_some() && audience.heard.loop_state != Some(now()) {
            return fault("a run that the search took for a loop does not come back to its state".to_owned());
        }
        if matches!(claimed, Claimed::Outcome)
            && end.settled
            && Likeness::of(&self.space.system(last_node), 0, self.space) != now()
        {
            return fault("a run does not settle in the state that the search found".to_owned());
        }
        if let Err(mismatch) = brahms_sim::replay(program, &trace, &mut Silent) {
            return fault(format!("a run cannot be replayed: {mismatch}"));
        }
        let is_unbroken = |formula| {
            let word = audience.word(formula);
            let cut = match (claimed, last) {
                _ if loop_point.is_some() => return word.satisfies(formula),
                (Claimed::Doomed(_), _) | (_, Some(End::Finished { .. })) => return word.satisfies(formula),
                (_, Some(End::Until)) => monitor::Ending::Until,
                _ => monitor::Ending::Error,
            };
            word.outcome(&plan.properties, formula, cut) != Outcome::Fails
                && !word.is_broken_in_the_last_wait(&plan.properties, formula)
        };
        if arrived && claimed.formula().is_some_and(is_unbroken) {
            return fault("a run that the search took to break a formula does not".to_owned());
        }

        let Audience { log, heard, .. } = audience;
        let (left_out, mut events) = log.map_or((Some(heard.events), Vec::new()), |log| (None, log.events));
        events.extend((ending != Ending::Stopped).then(|| JsonEvent::end(&system, &ending, Some(sources))));
        let under_way = system.concepts().flat_map(|who| {
            let (system, workframes) = (&system, system.performer(who).work.under_way());
            workframes.map(move |it| {
                (who, format!("`{}.{}`", system.name(who), system.instance_text(&it.instance)))
            })
        });
        Ok(Shown {
            events,
            left_out,
            loop_from: heard.loop_from,
            truncated: false,
            file: None,
            trace,
            end_time: end.time,
            in_loop: heard.in_loop.into_iter().collect(),
            under_way: under_way.collect(),
            last_writes: heard.last_writes,
            atom_error: heard.atom_error,
            error: if let Ending::Error(error) = ending { Some(error) } else { None },
        })
    }
}

struct Audience<'a, 'q> {
    properties: &'a Properties,
    /// `None` if the run is to end by itself.
    stop: Option<Point>,
    loop_point: Option<Point>,
    space: &'a dyn Space<'q>,
    watched: Vec<AtomId>,
    log: Option<EventLog<'a>>,
    heard: Heard,
}

#[derive(Default)]
struct Heard {
    point: Point,
    events: usize,
    /// The watched atoms in each state.
    states: Vec<(Point, SmallVec<[bool; 16]>)>,
    loop_from: Option<usize>,
    loop_state: Option<Likeness>,
    in_loop: BTreeSet<String>,
    atom_error: Option<(Time, RunError)>,
    last_writes: Vec<(ConceptId, Slot)>,
}

impl Observer for Audience<'_, '_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.heard.point.advance(system, moment);
        let point = self.heard.point;
        if let Some(begins) = self.loop_point.filter(|begins| begins.rules == point.rules) {
            self.heard.loop_state.get_or_insert_with(|| Likeness::of(system, begins.time, self.space));
        }
        if self.loop_point.is_some_and(|begins| begins < point) {
            self.heard.loop_from.get_or_insert(self.heard.events);
        }
        self.heard.events += events.len();
        self.log.iter_mut().try_for_each(|log| log.observe(system, moment, events))?;
        if moment == Moment::Advanced {
            self.heard.last_writes.clear();
        }
        events.iter().for_each(|event| self.heard.note(system, event));
        self.look_at_atoms(system, moment);
        let is_over = moment != Moment::Finished && self.stop.is_some_and(|stop| stop <= point);
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Audience<'_, '_> {
    fn look_at_atoms(&mut self, system: &System, moment: Moment) {
        let (Point { time, settled, .. }, finished) = (self.heard.point, moment == Moment::Finished);
        let truth = |&atom: &AtomId| match atom {
            SETTLED => settled,
            FINISHED => finished,
            _ => system.is_true(self.properties.atom(atom), Standing { time, settled, finished }),
        };
        let truths: SmallVec<_> = self.watched.iter().map(truth).collect();
        for (index, &truth) in truths.iter().enumerate() {
            let before = self.heard.states.last().map(|(_, before)| before[index]);
            let named = self.properties.atoms.get(self.watched[index].index());
            if let Some(named) = named.filter(|_| truth && before != Some(true)) {
                let error = system.error_of(&named.atom).map(|error| (time, error));
                self.heard.atom_error = error.or(self.heard.atom_error.take());
            }
        }
        self.heard.states.push((self.heard.point, truths));
    }

    /// The states that were heard, with those in mid-wait at which the clock's atoms change or the loop begins.
    fn word(&self, formula: &Formula) -> Word {
        let mut stops = self.properties.time_boundaries(self.properties.atom_ids());
        stops.extend(self.loop_point.map(|point| point.time));
        stops.sort_unstable();
        let (mut word, mut loop_point) = (Word::new(formula), self.loop_point);
        for (index, (point, truths)) in self.heard.states.iter().enumerate() {
            let next = self.heard.states.get(index + 1).map_or(point.time, |(next, _)| next.time);
            let later = &stops[stops.partition_point(|&stop| stop <= point.time)..];
            for time in [point.time].into_iter().chain(later.iter().copied().take_while(|&stop| stop < next))
            {
                word.push(time, |atom| {
                    match self.properties.atoms.get(atom.index()).map(|named| &named.atom) {
                        Some(Atom::Time(comparison, bound)) => comparison.accepts(time.cmp(bound)),
                        _ => self.watched.binary_search(&atom).is_ok_and(|column| truths[column]),
                    }
                });
                if loop_point.take_if(|begins| *begins <= Point { time, ..*point }).is_some() {
                    word.mark_loop();
                }
            }
        }
        word
    }
}

impl Heard {
    fn note(&mut self, system: &System, event: &Event) {
        let model = system.model();
        let (who, name) = match event {
            Event::Fact { who, slot, .. } => return self.last_writes.push((*who, *slot)),
            Event::Belief { who, slot, cause, .. } => {
                let by = match cause {
                    Cause::Message { from: by, .. } | Cause::Activity { by, .. } => by,
                    _ => who,
                };
                return self.last_writes.push((*by, *slot));
            }
            Event::Workframe { who, instance, phase: Phase::Start, .. }
            | Event::Thoughtframe { who, instance } => (who, &model.frames[instance.frame].name),
            Event::Detect { who, detectable } => (who, &model.detectables[*detectable].name),
            _ => return,
        };
        if self.loop_from.is_some() {
            self.in_loop.insert(format!("`{}.{name}`", system.name(*who)));
        }
    }
}

#[cfg(test)]
mod tests;
