//! `Pop_begin`: an activity's arguments, its duration and its effect.

use std::sync::OnceLock;

use brahms_model::ir::{
    Activity, ActivityKind, Call, ConceptId, ConceptKind, Expr, LONGEST_DURATION, Step, TextId, Time,
    Transfer, Value,
};
use brahms_model::program::{FramePlan, StepPlan};
use brahms_syntax::Span;
use smallvec::SmallVec;

use super::arithmetic::convert;
use super::creation::Creation;
use super::external::served_class;
use super::fields::{Fields, Places};
use super::pattern::combinations;
use super::scope::Scope;
use super::{Open, Turn};
use crate::choice::RandomDuration;
use crate::error::{Result, RunError};
use crate::event::{Cause, Phase};
use crate::state::{Arguments, Instance, Progress, System, Window};

/// An activity's effect, with its fields evaluated.
enum Effect<'p> {
    None,
    Move(ConceptId, Box<[Places; 2]>),
    Communicate {
        with: SmallVec<[ConceptId; 4]>,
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

    #[inline(always)]
    fn begin(&mut self, depth: usize) -> Result<bool> {
        let Some(call) = self.call_at(depth) else { return Ok(false) };
        let (who, activity, current) =
            (self.who, &self.model().activities[call.activity], self.current(depth));
        let plan = self.program().frame(current.instance.frame);
        let step = &plan.steps[current.step as usize];
        let arguments = if call.arguments.is_empty() {
            Arguments::new()
        } else {
            self.arguments(depth, call, activity, step)?
        };
        let (mut marks, mut inner, mut acts_at_start) = (None, None, false);
        if activity.composite().is_some() {
            if arguments.len() > call.arguments.len() {
                return Err(several_values(activity, call));
            }
            inner = Some(Box::default());
        } else {
            if !matches!(activity.kind, ActivityKind::Primitive) {
                acts_at_start = self.check_fields(depth, call, &arguments)?;
            }
            let bounds = match step.durations.as_ref().and_then(OnceLock::get) {
                Some(&known) => known,
                None => self.bounds(depth, call, &arguments[..call.arguments.len()], step)?,
            };
            let mut left = self.duration(depth, call, plan, bounds);
            if plan.marks && left.latest > 0 {
                left = marks.insert(Box::new(self.first_mark(depth, left))).left_after(0);
            }
            self.system.set_schedule(who, Some(left));
            if !acts_at_start {
                self.leave_open(depth, Open::None);
            }
        }
        self.tell_call(who, call.activity, &arguments, depth, Phase::Start);
        let (activity, left) = (call.activity, Window::default());
        self.current_mut(depth).progress =
            Some(Progress { activity, arguments, left, marks, inner, watching: false });
        if acts_at_start {
            self.apply(depth, call, Phase::Start)?;
        }
        Ok(true)
    }

    /// A bad field is an error now, even if the effect never comes. Says whether that comes at the start.
    #[inline(never)]
    fn check_fields(&self, depth: usize, call: &'p Call, all: &[Option<Value>]) -> Result<bool> {
        let (instance, mut acts_at_start) = (&self.current(depth).instance, false);
        for arguments in each_call(all, call) {
            let fields = Invocation { instance, call, arguments }.fields(self.system, self.who);
            effect(&fields, fields.activity)?;
            acts_at_start |= acts_in(&fields, Phase::Start)?;
        }
        Ok(acts_at_start)
    }

    #[inline(always)]
    pub(super) fn call_at(&self, depth: usize) -> Option<&'p Call> {
        let current = self.current(depth);
        match self.model().frames[current.instance.frame].body.get(current.step as usize)? {
            Step::Call(call) => Some(call),
            _ => None,
        }
    }

    #[inline(never)]
    fn arguments(
        &self,
        depth: usize,
        call: &Call,
        activity: &Activity,
        step: &StepPlan,
    ) -> Result<Arguments> {
        let (mut arguments, instance) = (Arguments::new(), &self.current(depth).instance);
        let several = (!step.collected.is_empty()).then(|| combinations(&instance.bindings, &step.collected));
        for index in 0..several.as_ref().map_or(1, Vec::len) {
            let trial = several.as_ref().map_or(&[][..], |trials| &trials[index]);
            let scope = Scope { trial, ..Scope::of_instance(self.system, self.who, instance) };
            for (argument, parameter) in call.arguments.iter().zip(&activity.parameters) {
                arguments.push(match scope.evaluate(argument)? {
                    Some(value) => Some(convert(value, parameter.of_type, call.span)?),
                    None if matches!(argument, Expr::Name(_)) => None,
                    None => {
                        return Err(missing_argument(&scope, activity, &parameter.name, argument, call.span));
                    }
                });
            }
        }
        Ok(arguments)
    }

    /// The least duration and the greatest.
    #[inline(never)]
    fn bounds(
        &self,
        depth: usize,
        call: &Call,
        arguments: &[Option<Value>],
        step: &StepPlan,
    ) -> Result<[Time; 2]> {
        let (who, instance) = (self.who, &self.current(depth).instance);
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
        Ok(step.durations.as_ref().map_or([min, max], |kept| *kept.get_or_init(|| [min, max])))
    }

    #[inline(always)]
    fn duration(&mut self, depth: usize, call: &Call, plan: &FramePlan, [min, max]: [Time; 2]) -> Window {
        if min == max {
            return Window::exactly(max);
        }
        self.branched = true;
        let (who, can_hide) = (self.who, !plan.marks);
        let instance =
            &super::level(self.system, who, depth).current.as_ref().expect("it is at a call").instance;
        let open_from = if can_hide { min } else { self.marks_apart_from(depth).clamp(min, max) };
        let question =
            RandomDuration { who, instance, activity: call.activity, min, max, can_hide, open_from };
        match self.chooser.duration(self.system, &question) {
            Some(seconds) => Window::exactly(seconds.clamp(min, max)),
            None if self.system.agenda.is_none() => Window { earliest: open_from, latest: max },
            None => Window::exactly(max),
        }
    }

    /// Applies whatever effect the current activity has at its start, or at its end.
    pub(super) fn apply(&mut self, depth: usize, call: &'p Call, phase: Phase) -> Result<()> {
        let (who, activity) = (self.who, &self.model().activities[call.activity]);
        let current = self.current(depth);
        let instance = current.instance.clone();
        let all = match current.progress.as_ref().map_or(&[][..], |it| &it.arguments) {
            &[only] => Arguments::from_buf([only]),
            several => Arguments::from_slice(several),
        };
        let cause = Cause::Activity { by: who, activity: call.activity };
        for arguments in each_call(&all, call) {
            let invocation = Invocation { instance: &instance, call, arguments };
            let fields = invocation.fields(self.system, who);
            if !acts_in(&fields, phase)? {
                continue;
            }
            match effect(&fields, activity)? {
                Effect::None => {}
                Effect::Move(area, watching) => {
                    self.relocate(who, area, &watching[0], &watching[1], cause)?
                }
                Effect::Communicate { with, about } => self.communicate(invocation, &with, about)?,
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
fn effect<'p>(fields: &Fields, activity: &'p Activity) -> Result<Effect<'p>> {
    Ok(match &activity.kind {
        ActivityKind::Primitive | ActivityKind::Composite(_) => Effect::None,
        ActivityKind::Move { location, departure, arrival } => Effect::Move(
            fields.area(location)?,
            Box::new([fields.places(departure)?, fields.places(arrival)?]),
        ),
        ActivityKind::Communicate { with, about } => {
            Effect::Communicate { with: fields.performers(with)?, about }
        }
        ActivityKind::Broadcast { to, about } => Effect::Broadcast { to: fields.places(to)?, about },
        ActivityKind::Get { items } => Effect::Get(fields.performers(items)?),
        ActivityKind::Put { items, destination } => {
            let takes = |kind: ConceptKind| kind.is_performer() || kind == ConceptKind::Area;
            let destination = destination.as_ref().map(|it| fields.concept(it, "a holder or an area", takes));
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
    let calls = if all.len() == count { 1 } else { all.len() / count };
    (0..calls).map(move |index| &all[index * count..][..count])
}

#[cold]
fn several_values(activity: &Activity, call: &Call) -> RunError {
    RunError::new(
        call.span,
        format!("the composite `{}` cannot take several `collectall` values", activity.name),
    )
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
