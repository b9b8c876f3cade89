//! `Pop_begin`: an activity's arguments, its duration and its effect.

use brahms_model::ir::{
    Activity, ActivityKind, Call, ConceptId, ConceptKind, Expr, LONGEST_DURATION, Name, Step, TextId,
    Transfer, Value,
};
use brahms_syntax::Span;
use smallvec::SmallVec;

use super::Turn;
use super::arithmetic::convert;
use super::creation::Creation;
use super::external::served_class;
use super::fields::{Fields, Places};
use super::pattern::combinations;
use super::scope::Scope;
use crate::choice::RandomDuration;
use crate::error::{Result, RunError};
use crate::event::{Cause, Phase};
use crate::state::{Arguments, Instance, Progress, System, Window};

/// An activity's effect, with its fields evaluated.
enum Effect<'p> {
    None,
    Move(ConceptId, Box<[Places; 2]>),
    Communicate {
        with: &'p [Expr],
        about: &'p [Transfer],
    },
    Broadcast {
        to: Places,
        about: &'p [Transfer],
    },
    Get(SmallVec<[ConceptId; 4]>),
    Put(SmallVec<[ConceptId; 4]>, Option<ConceptId>),
    Create(Box<Creation>),
    Gesture(Value),
    Library,
    /// With its class.
    Host(String),
}

/// One call of an activity, for one value of its `collectall` variables.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub instance: &'a Instance,
    pub call: &'a Call,
    pub arguments: &'a [Option<Value>],
}

impl<'a> Invocation<'a> {
    pub fn fields(self, system: &'a System, who: ConceptId) -> Fields<'a> {
        let call = Some((self.call.activity, self.arguments));
        let scope = Scope { call, ..Scope::of_instance(system, who, self.instance) };
        Fields { scope, activity: &system.model().activities[self.call.activity], call: self.call.span }
    }
}

impl<'p> Turn<'_, 'p> {
    /// `Pop_begin`: the current workframe is at an activity that has not begun.
    #[inline(always)]
    pub(super) fn pop_begin(&mut self, depth: usize) -> Result<bool> {
        let waits = self.level(depth).current.as_ref().is_some_and(|current| current.progress.is_none());
        if waits { self.begin(depth) } else { Ok(false) }
    }

    #[inline(never)]
    fn begin(&mut self, depth: usize) -> Result<bool> {
        let Some(call) = self.call_at(depth) else { return Ok(false) };
        let (who, activity) = (self.who, &self.model().activities[call.activity]);
        let mut progress = Progress {
            activity: call.activity,
            arguments: self.arguments(depth, call, activity)?,
            left: Window::default(),
            marks: None,
            inner: None,
            watching: false,
        };
        let mut acts_at_start = false;
        if activity.composite().is_some() {
            if progress.arguments.len() > call.arguments.len() {
                let message =
                    format!("the composite `{}` cannot take several `collectall` values", activity.name);
                return Err(RunError::new(call.span, message));
            }
            progress.inner = Some(Box::default());
        } else {
            if !matches!(activity.kind, ActivityKind::Primitive) {
                // A bad field is an error now, even if the effect never comes.
                for arguments in each_call(&progress.arguments, call) {
                    let invocation = Invocation { instance: &self.current(depth).instance, call, arguments };
                    let fields = invocation.fields(self.system, who);
                    self.effect(&fields, activity)?;
                    acts_at_start |= acts_in(&fields, Phase::Start)?;
                }
            }
            let mut left = self.duration(depth, call, &progress.arguments[..call.arguments.len()])?;
            if left.latest > 0 && self.program().frame(self.current(depth).instance.frame).marks {
                let marks = self.first_mark(depth, left);
                left = marks.left_after(0);
                progress.marks = Some(Box::new(marks));
            }
            self.system.set_schedule(who, Some(left));
        }
        self.tell_activity(who, &progress, depth, Phase::Start);
        self.is_spent =
            depth == 0 && progress.inner.is_none() && !acts_at_start && !self.performer().frames.detects;
        self.current_mut(depth).progress = Some(progress);
        if acts_at_start {
            self.apply(depth, call, Phase::Start)?;
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn call_at(&self, depth: usize) -> Option<&'p Call> {
        let current = self.current(depth);
        match self.model().frames[current.instance.frame].body.get(current.step as usize)? {
            Step::Call(call) => Some(call),
            _ => None,
        }
    }

    #[inline(always)]
    fn arguments(&self, depth: usize, call: &Call, activity: &Activity) -> Result<Arguments> {
        let mut arguments = Arguments::new();
        if call.arguments.is_empty() {
            return Ok(arguments);
        }
        let current = self.current(depth);
        let mut evaluate = |trial: &[(Name, Value)]| {
            let scope = Scope { trial, ..Scope::of_instance(self.system, self.who, &current.instance) };
            for (argument, parameter) in call.arguments.iter().zip(&activity.parameters) {
                arguments.push(match scope.evaluate(argument)? {
                    Some(value) => Some(convert(value, parameter.of_type, call.span)?),
                    None if matches!(argument, Expr::Name(_)) => None,
                    None => {
                        return Err(missing_argument(&scope, activity, &parameter.name, argument, call.span));
                    }
                });
            }
            Ok(())
        };
        match &self.program().frame(current.instance.frame).collected[current.step as usize][..] {
            [] => evaluate(&[])?,
            collected => {
                combinations(&current.instance.bindings, collected).iter().try_for_each(|it| evaluate(it))?
            }
        }
        Ok(arguments)
    }

    #[inline(always)]
    fn duration(&mut self, depth: usize, call: &Call, arguments: &[Option<Value>]) -> Result<Window> {
        let who = self.who;
        let instance =
            &super::level(self.system, who, depth).current.as_ref().expect("it is at a call").instance;
        let fields = Invocation { instance, call, arguments }.fields(self.system, who);
        let activity = fields.activity;
        let mut max = fields.seconds(&activity.max_duration)?;
        let mut min =
            if fields.flag(&activity.random)? { fields.seconds(&activity.min_duration)? } else { max };
        if let (0, ActivityKind::Move { location, .. }) = (max, &activity.kind) {
            let (from, to) = (self.system.location(who), fields.area(location)?);
            max = from.and_then(|from| self.program().geography().route(from, to)).unwrap_or(0);
            min = max;
        }
        if min > max {
            let message = format!(
                "`{}` has a `min_duration` of {min}, above its `max_duration` of {max}",
                activity.name
            );
            return Err(RunError::new(call.span, message));
        }
        if max > LONGEST_DURATION {
            let message =
                format!("`{}` could last {max} seconds, and the most is {LONGEST_DURATION}", activity.name);
            return Err(RunError::new(call.span, message));
        }
        if min == max {
            return Ok(Window::exactly(max));
        }
        self.branched = true;
        let can_hide = !self.program().frame(instance.frame).marks;
        let open_from = if can_hide { min } else { self.marks_apart_from(depth).clamp(min, max) };
        let question =
            RandomDuration { who, instance, activity: call.activity, min, max, can_hide, open_from };
        Ok(match self.chooser.duration(self.system, &question) {
            Some(seconds) => Window::exactly(seconds.clamp(min, max)),
            None if self.system.agenda.is_none() => Window { earliest: open_from, latest: max },
            None => Window::exactly(max),
        })
    }

    fn effect(&self, fields: &Fields, activity: &'p Activity) -> Result<Effect<'p>> {
        Ok(match &activity.kind {
            ActivityKind::Primitive | ActivityKind::Composite(_) => Effect::None,
            ActivityKind::Move { location, departure, arrival } => Effect::Move(
                fields.area(location)?,
                Box::new([fields.places(departure)?, fields.places(arrival)?]),
            ),
            ActivityKind::Communicate { with, about } => {
                with.iter().try_for_each(|partner| fields.performer(partner).map(drop))?;
                Effect::Communicate { with, about }
            }
            ActivityKind::Broadcast { to, about } => Effect::Broadcast { to: fields.places(to)?, about },
            ActivityKind::Get { items } => Effect::Get(fields.performers(items)?),
            ActivityKind::Put { items, destination } => {
                let takes = |kind: ConceptKind| kind.is_performer() || kind == ConceptKind::Area;
                let destination =
                    destination.as_ref().map(|it| fields.concept(it, "a holder or an area", takes));
                Effect::Put(fields.performers(items)?, destination.transpose()?)
            }
            ActivityKind::Create(create) => Effect::Create(Box::new(Creation::new(fields, create)?)),
            ActivityKind::Gesture { gesture } => Effect::Gesture(fields.read(gesture, "a gesture", Some)?),
            ActivityKind::Java { class } => Effect::Host(served_class(fields, class)?),
            ActivityKind::Print { .. }
            | ActivityKind::PrintBelief { .. }
            | ActivityKind::RetractBelief { .. } => Effect::Library,
        })
    }

    /// Applies whatever effect the current activity has at its start, or at its end.
    pub(super) fn apply(&mut self, depth: usize, call: &'p Call, phase: Phase) -> Result<()> {
        let (who, activity) = (self.who, &self.model().activities[call.activity]);
        let current = self.current(depth);
        let instance = current.instance.clone();
        let all =
            current.progress.as_ref().map_or_else(Arguments::new, |it| Arguments::from_slice(&it.arguments));
        let cause = Cause::Activity { by: who, activity: call.activity };
        for arguments in each_call(&all, call) {
            let invocation = Invocation { instance: &instance, call, arguments };
            let fields = invocation.fields(self.system, who);
            if !acts_in(&fields, phase)? {
                continue;
            }
            match self.effect(&fields, activity)? {
                Effect::None => {}
                Effect::Move(area, watching) => {
                    self.relocate(who, area, &watching[0], &watching[1], cause)?
                }
                Effect::Communicate { with, about } => self.communicate(invocation, with, about)?,
                Effect::Broadcast { to, about } => self.broadcast(invocation, &to, about)?,
                Effect::Get(items) => items.into_iter().try_for_each(|item| self.get(who, item, cause))?,
                Effect::Put(items, to) => items.into_iter().try_for_each(|item| self.put(item, to, cause))?,
                Effect::Create(creation) => self.create(depth, call, &creation, cause)?,
                Effect::Gesture(gesture) if phase == Phase::Start => self.gesture(gesture, cause)?,
                Effect::Gesture(_) => self.gesture(Value::Text(TextId::NONE), cause)?,
                Effect::Host(class) => self.call_host(depth, invocation, &class)?,
                Effect::Library => self.library_activity(invocation, cause)?,
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn acts_in(fields: &Fields, phase: Phase) -> Result<bool> {
    if let ActivityKind::Gesture { .. } = fields.activity.kind {
        return Ok(true);
    }
    let at_start = fields.either(&fields.activity.when, "`start` or `end`", [TextId::START, TextId::END])?;
    Ok(at_start == (phase == Phase::Start))
}

/// The arguments for each value of the call's `collectall` variables.
fn each_call<'a>(
    all: &'a [Option<Value>],
    call: &Call,
) -> impl Iterator<Item = &'a [Option<Value>]> + use<'a> {
    let count = call.arguments.len();
    all.chunks(count.max(1)).chain((count == 0).then_some(all))
}

#[cold]
fn missing_argument(
    scope: &Scope,
    activity: &Activity,
    parameter: &str,
    argument: &Expr,
    span: Span,
) -> RunError {
    let reason = scope.blame(argument, None);
    RunError::new(span, format!("`{}` needs a value for `{parameter}`, but {reason}", activity.name))
}
