//! Running a trace again.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicBool;

use brahms_model::host::Message;
use brahms_model::ir::{ActivityKey, ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Alarm, Chooser, Draw, Ending, Event, FreeChoice, FreeChoiceKind, Interest, Moment, Observer,
    RandomDuration, Ranker, RoundKind, RunOptions, System, simulate,
};
use rustc_hash::FxHashMap;

use crate::account::choices::{Choices, Noting};
use crate::events::Reason;
use crate::record::{choice_step, draw_step, option_name, round_step};
use crate::steps::Steps;
use crate::trace::{Point, Step, Trace};

/// Runs a trace up to its last state. The observer hears nothing of a rule that does not match the trace.
pub fn replay<'p>(
    program: &'p Program,
    trace: &Trace,
    observer: &mut dyn Observer,
) -> Result<(System<'p>, Ending), Mismatch> {
    replay_noting(program, trace, observer, None)
}

/// The same, with each choice written down.
pub(crate) fn replay_noting<'p>(
    program: &'p Program,
    trace: &Trace,
    observer: &mut dyn Observer,
    choices: Option<&RefCell<Choices>>,
) -> Result<(System<'p>, Ending), Mismatch> {
    if trace.model != program.model().fingerprint.get() {
        return Err(Mismatch::OtherModel);
    }
    let script = RefCell::new(Script::new(&trace.steps));
    let mut guard = Guard { trace, script: &script, observer, point: Point::default(), abandoned: false };
    // A trace may stop in the middle of a wait.
    let until = Some(trace.stop.time).filter(|_| trace.end == Reason::Stopped).or(trace.until);
    let options = RunOptions { until, ..trace.options() };
    let chooser = &mut Reader(&script);
    let (system, ending) = match choices {
        Some(choices) => simulate(program, options, &mut Noting { chooser, choices }, &mut guard),
        None => simulate(program, options, chooser, &mut guard),
    };
    let Guard { point, abandoned, observer, .. } = guard;
    let abandoned =
        abandoned || (ending == Ending::Stopped && observer.alarm().is_some_and(Alarm::is_raised));
    let mut script = script.into_inner();
    if !abandoned && script.mismatch.is_none() {
        let reason = Reason::from(&ending);
        // How soon a divergence is noticed is no part of a run.
        let endless = trace.end == Reason::Diverged || trace.loop_from.is_some();
        let fits = match (trace.end, reason) {
            (_, Reason::Diverged) if endless => true,
            (Reason::Diverged, Reason::Stopped) => !point.settled && point.time == trace.stop.time,
            (Reason::Stopped, _) => point == trace.stop,
            (wanted, found) => {
                script.end_round(&system);
                wanted == found && point == trace.stop && script.next_round == trace.steps.len()
            }
        };
        if !fits {
            let Point { time, rules, .. } = trace.stop;
            let wanted = format!("it ends ({}) at {time} s, after {rules} rules", trace.end.name());
            script.fail(&system, None, format!("{wanted}, and the model does not"));
        }
    }
    let is_cut_short = ending == Ending::Until && trace.until != until;
    script.mismatch.map_or(Ok((system, if is_cut_short { Ending::Stopped } else { ending })), Err)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    OtherModel,
    /// `step` is an index into the trace's steps.
    Departure {
        time: Time,
        step: Option<usize>,
        cause: String,
    },
}

/// The steps, read a round at a time.
struct Script<'t> {
    steps: &'t Steps,
    next_round: usize,
    /// For each turn of this round that is yet to be taken, where its choices are.
    turns: FxHashMap<&'t str, Range<usize>>,
    /// What is left of the present turn's choices; `None` if the round lists no such turn.
    choices: Option<Range<usize>>,
    mismatch: Option<Mismatch>,
}

impl<'t> Script<'t> {
    fn new(steps: &'t Steps) -> Self {
        Self { steps, next_round: 0, turns: FxHashMap::default(), choices: None, mismatch: None }
    }

    fn begin_round(&mut self, system: &System, kind: RoundKind) {
        self.end_round(system);
        let (first, round) = (self.next_round, round_step(system, kind));
        match self.steps.get(first) {
            Some(step) if *step == round => self.next_round += 1,
            Some(step) => {
                return self.fail(
                    system,
                    Some(first),
                    format!("it has `{step}` where the model has `{round}`"),
                );
            }
            None => return self.fail(system, None, format!("it is over where the model has `{round}`")),
        }
        while let Some(Cow::Borrowed(Step::Turn(who))) = self.steps.get(self.next_round) {
            let start = self.next_round + 1;
            self.next_round = start + (start..).take_while(|&index| self.steps.is_choice(index)).count();
            if self.turns.insert(who, start..self.next_round).is_some() {
                self.fail(system, Some(start - 1), format!("`{who}` has two turns in one round"));
            }
        }
    }

    fn end_round(&mut self, system: &System) {
        self.end_turn(system);
        // A listed turn may have been skipped as idle, but then it has made no choice.
        let unused = self.turns.drain().map(|(_, choices)| choices).filter(|it| !it.is_empty());
        self.choices = unused.min_by_key(|choices| choices.start);
        self.end_turn(system);
    }

    fn end_turn(&mut self, system: &System) {
        let index = self.choices.take().and_then(|mut choices| choices.next());
        if let Some(step) = index.and_then(|index| self.steps.get(index)) {
            self.fail(system, index, format!("the model has no use for `{step}`"));
        }
    }

    /// Takes the turn's next choice, if `read` finds in it an answer to the question.
    fn answer<T: Default>(
        &mut self,
        system: &System,
        question: impl FnOnce() -> String,
        read: impl FnOnce(&Step) -> Option<T>,
    ) -> T {
        let index = self.choices.as_mut().and_then(Iterator::next);
        let step = index.and_then(|index| self.steps.get(index));
        step.as_deref().and_then(read).unwrap_or_else(|| {
            let found = step.map_or("nothing".to_owned(), |step| format!("`{step}`"));
            self.fail(system, index, format!("it has {found} where the model needs {}", question()));
            T::default()
        })
    }

    fn fail(&mut self, system: &System, step: Option<usize>, cause: String) {
        self.mismatch.get_or_insert(Mismatch::Departure { time: system.clock(), step, cause });
    }
}

struct Reader<'s, 't>(&'s RefCell<Script<'t>>);

impl Chooser for Reader<'_, '_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let options = choice.options;
        let question = || {
            let names: Vec<_> =
                options.iter().take(5).map(|it| format!("`{}`", system.instance_name(it))).collect();
            format!("a choice among {}{}", names.join(", "), if options.len() > 5 { ", …" } else { "" })
        };
        self.0.borrow_mut().answer(system, question, |step| match (step, choice.kind) {
            (Step::Tie(name), FreeChoiceKind::Tie) | (Step::Forone(name), FreeChoiceKind::Forone) => {
                let mut alike =
                    (0..options.len()).filter(|&it| name.starts_with(&system.instance_name(&options[it])));
                alike.find(|&index| option_name(system, options, index) == *name)
            }
            (Step::Choice(_), FreeChoiceKind::Host) => {
                (0..options.len()).find(|&it| choice_step(system, choice, it) == *step)
            }
            _ => None,
        })
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let question = || format!("a draw such as `{}`", draw_step(system, draw, true));
        let read = |step: &Step| [true, false].into_iter().find(|&it| draw_step(system, draw, it) == *step);
        self.0.borrow_mut().answer(system, question, read)
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let (RandomDuration { min, max, .. }, activity) =
            (duration, &system.model().activities[duration.activity]);
        let question = || format!("a duration of `{}` from {min} to {max}", activity.name);
        Some(self.0.borrow_mut().answer(system, question, |step| match step {
            Step::Duration(name, seconds) if *name == activity.name && (min..=max).contains(&seconds) => {
                Some(*seconds)
            }
            _ => None,
        }))
    }

    fn recall(&mut self, system: &System, activity: ActivityKey, _: &str) -> Option<Message> {
        let activity = &system.model().activities[activity].name;
        let message = self.0.borrow_mut().answer(
            system,
            || format!("the host of `{activity}`"),
            |step| match step {
                Step::Host(name, message) if name == activity => Some(Some(message.clone())),
                _ => None,
            },
        );
        message.or_else(|| Some(Message::Error("the trace does not have this call".to_owned())))
    }
}

impl Ranker for Reader<'_, '_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.0.borrow_mut().begin_round(system, kind);
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u32 {
        let script = self.0.borrow();
        let unlisted = if script.next_round == script.steps.len() { u32::MAX } else { 0 };
        script.turns.get(system.name(who)).map_or(unlisted, |choices| choices.start as u32)
    }

    fn turn(&mut self, system: &System, who: ConceptId) {
        let mut script = self.0.borrow_mut();
        script.end_turn(system);
        script.choices = script.turns.remove(system.name(who));
    }
}

/// Stands between the scheduler and the observer, and stops the run at a mismatch or at the trace's end.
struct Guard<'g, 't> {
    trace: &'t Trace,
    script: &'g RefCell<Script<'t>>,
    observer: &'g mut dyn Observer,
    point: Point,
    /// Whether the observer stopped the run.
    abandoned: bool,
}

impl Observer for Guard<'_, '_> {
    fn interest(&self) -> Interest {
        self.observer.interest().max(Interest::Rules)
    }

    fn alarm(&self) -> Option<&'static AtomicBool> {
        self.observer.alarm()
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.point.advance(system, moment);
        let mut script = self.script.borrow_mut();
        if let (Moment::Rule(who, _), None) = (moment, &script.choices) {
            script.fail(
                system,
                None,
                format!("it gives no turn to `{}`, who has work to do", system.name(who)),
            );
        }
        if script.mismatch.is_some() || self.point > self.trace.stop {
            return ControlFlow::Break(());
        }
        self.abandoned = self.observer.observe(system, moment, events).is_break();
        let has_arrived = self.point == self.trace.stop && self.trace.end == Reason::Stopped;
        if self.abandoned || (has_arrived && moment != Moment::Finished) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherModel => {
                formatter.write_str("this trace is from a different model, or different settings")
            }
            Self::Departure { time, step, cause } => {
                let step = step.map(|index| format!(", step {}", index + 1)).unwrap_or_default();
                write!(formatter, "this trace does not fit the model at {time} s{step}: {cause}")
            }
        }
    }
}

impl std::error::Error for Mismatch {}
