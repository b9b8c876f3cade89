//! Writing down the choices of a run.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use brahms_model::host::Message;
use brahms_model::ir::{ActivityKey, ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, DrawKind, Ending, Event, FreeChoice, FreeChoiceKind, Instance, Interest, Moment, Observer,
    RandomDuration, Ranker, RoundKind, RunOptions, System, simulate,
};

use crate::events::Reason;
use crate::steps::Steps;
use crate::trace::{Point, Step, Trace};

/// As [`simulate`], and gives the trace too. It stops where the run did, which the observer can decide.
pub fn record<'p>(
    program: &'p Program,
    options: RunOptions,
    chooser: &mut dyn Ranker,
    observer: &mut dyn Observer,
) -> (System<'p>, Ending, Trace) {
    let mut steps = Steps::default();
    let keep = &mut |step| {
        steps.push(step);
        ControlFlow::Continue(())
    };
    let (system, ending, trace) = record_each(program, options, chooser, observer, keep);
    (system, ending, Trace { steps, ..trace })
}

/// As [`record`], but each step goes to `keep`, and none into the trace. Once `keep` breaks, the run stops at its
/// next state, and the steps up to there must still be kept.
pub fn record_each<'p>(
    program: &'p Program,
    options: RunOptions,
    chooser: &mut dyn Ranker,
    observer: &mut dyn Observer,
    keep: &mut dyn FnMut(Step) -> ControlFlow<()>,
) -> (System<'p>, Ending, Trace) {
    let is_full = &Cell::new(false);
    let mut recorder = Recorder { chooser, keep, is_full };
    let mut follower = Follower { observer, point: Point::default(), is_full };
    let (system, ending) = simulate(program, options, &mut recorder, &mut follower);
    let host = program.host().filter(|_| program.model().is_hosted);
    let served = Vec::from_iter(host.iter().flat_map(|host| host.classes().keys().cloned()));
    let trace = Trace {
        format: Trace::LATEST_FORMAT,
        served,
        model: program.model().fingerprint.get().to_owned(),
        set: Vec::new(),
        members: Vec::new(),
        seed: None,
        order: options.order,
        until: options.until,
        max_rules: options.max_rules,
        end: Reason::from(&ending),
        stop: follower.point,
        loop_from: None,
        steps: Steps::default(),
    };
    (system, ending, Trace { format: trace.earliest_format(), ..trace })
}

/// Passes each question on to another chooser, and notes the answer.
struct Recorder<'c> {
    chooser: &'c mut dyn Ranker,
    keep: &'c mut dyn FnMut(Step) -> ControlFlow<()>,
    is_full: &'c Cell<bool>,
}

impl Recorder<'_> {
    fn note(&mut self, step: Step) {
        if (self.keep)(step).is_break() {
            self.is_full.set(true);
        }
    }
}

/// What a trace calls one option of a free choice. Values of different types can read alike, so a later
/// option with the same text has `#2`, `#3`, … added.
pub fn option_name(system: &System, options: &[Instance], index: usize) -> String {
    let text = system.instance_name(&options[index]);
    let same_frame = options[..index].iter().filter(|it| it.frame == options[index].frame);
    match same_frame.filter(|it| system.instance_name(it) == text).count() {
        0 => text,
        earlier => format!("{text} #{}", earlier + 1),
    }
}

pub(crate) fn draw_step(system: &System, draw: &Draw, succeeds: bool) -> Step {
    let slot = system.slot_text(draw.slot);
    match draw.kind {
        DrawKind::Belief => Step::Belief(slot, succeeds),
        DrawKind::Fact => Step::Fact(slot, succeeds),
        DrawKind::Notice(key) => Step::Notice(system.model().detectables[key].name.clone(), slot, succeeds),
        DrawKind::Host(_) => Step::Chance(succeeds),
    }
}

pub(crate) fn choice_step(system: &System, choice: &FreeChoice, index: usize) -> Step {
    match choice.kind {
        FreeChoiceKind::Tie => Step::Tie(option_name(system, choice.options, index)),
        FreeChoiceKind::Forone => Step::Forone(option_name(system, choice.options, index)),
        FreeChoiceKind::Host => {
            Step::Choice(system.decisions(&choice.options[index]).pop().unwrap_or_default())
        }
    }
}

pub(crate) fn round_step(system: &System, kind: RoundKind) -> Step {
    match kind {
        RoundKind::Think => Step::Think(system.clock()),
        RoundKind::Finish => Step::Finish(system.clock()),
    }
}

impl Chooser for Recorder<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let index = self.chooser.choose(system, choice);
        self.note(choice_step(system, choice, index));
        index
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let succeeds = self.chooser.chance(system, draw);
        self.note(draw_step(system, draw, succeeds));
        succeeds
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let seconds = self.chooser.duration(system, duration).unwrap_or(duration.max);
        let seconds = seconds.clamp(duration.min, duration.max);
        self.note(Step::Duration(system.model().activities[duration.activity].name.clone(), seconds));
        Some(seconds)
    }

    fn seed(&mut self) -> Option<u64> {
        self.chooser.seed()
    }

    fn recall(&mut self, system: &System, activity: ActivityKey, class: &str) -> Option<Message> {
        self.chooser.recall(system, activity, class)
    }

    fn heard(&mut self, system: &System, activity: ActivityKey, message: &Message) {
        self.note(Step::Host(system.model().activities[activity].name.clone(), message.clone()));
    }
}

impl Ranker for Recorder<'_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.note(round_step(system, kind));
        self.chooser.round(system, kind);
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u32 {
        self.chooser.rank(system, who)
    }

    fn turn(&mut self, system: &System, who: ConceptId) {
        self.note(Step::Turn(system.name(who).to_owned()));
        self.chooser.turn(system, who);
    }
}

struct Follower<'o> {
    observer: &'o mut dyn Observer,
    point: Point,
    is_full: &'o Cell<bool>,
}

impl Observer for Follower<'_> {
    fn interest(&self) -> Interest {
        self.observer.interest().max(Interest::Rules)
    }

    fn alarm(&self) -> Option<&'static AtomicBool> {
        self.observer.alarm()
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.point.advance(system, moment);
        self.observer.observe(system, moment, events)?;
        let must_stop = self.is_full.get() && !matches!(moment, Moment::TurnEnded(..) | Moment::Finished);
        if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
