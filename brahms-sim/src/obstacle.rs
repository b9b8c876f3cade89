//! Why a frame is not running. It uses the rules' own solver, and leaves the run as it was.

use brahms_model::ir::{
    ActivityKey, ConceptId, Expr, Frame, FrameKey, FrameKind, KeyRef, Name, Slot, SlotRef, Test,
};
use brahms_model::program::Operation;
use brahms_semantics::{
    Binding, Bindings, Holder, Instance, Level, RunError, Scope, Solver, Status, System, eligible, identity,
};
use brahms_syntax::Span;

/// What stands between a frame and running, in one state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// Nothing: this instance is current.
    Running(Instance),
    /// Nothing: it is eligible, and its performer has yet to take it up.
    Eligible,
    /// With the workframe that is current in its place.
    Suspended(Option<Instance>),
    Impasse,
    /// Its impasse is over. With the workframe that is current in its place.
    Released(Option<Instance>),
    /// It is eligible, but the current workframe's priority is at least as high.
    Outranked {
        priority: i64,
        by: Instance,
        by_priority: i64,
    },
    /// The first condition that no partial solution passes.
    Condition(FailedCondition),
    /// It does not repeat, and each instance whose guard holds has been started.
    AlreadyStarted,
    Futile,
    /// It belongs to this composite, which is not open.
    CompositeClosed(ActivityKey),
    Deleted,
    /// Testing its guard meets this run-time error.
    Error(Span, String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FailedCondition {
    /// An index into the frame's guard.
    pub index: usize,
    /// The frame's store.
    pub store: Holder,
    /// What the first few partial solutions read there, present or not.
    pub slots: Vec<Slot>,
    /// A variable of the condition for which there is no value to try.
    pub empty_variable: Option<usize>,
}

/// A guard may have been tried on thousands of concepts; a reader wants a few.
const MOST_SLOTS_SHOWN: usize = 8;

impl Obstacle {
    /// For one of the performer's frames, at any depth.
    pub fn of(system: &System, who: ConceptId, frame: FrameKey) -> Self {
        if !system.is_present(who) {
            return Self::Deleted;
        }
        match level_of(system, who, frame) {
            Ok(level) => in_level(system, who, level, frame)
                .unwrap_or_else(|error| Self::Error(error.span(), error.message().to_owned())),
            Err(obstacle) => obstacle,
        }
    }

    /// Words to follow the frame's name and "is" or "was".
    pub fn describe(&self, system: &System, frame: FrameKey) -> String {
        let frame = &system.model().frames[frame];
        let behind = |current: &Option<Instance>| match current {
            Some(current) => format!(", while {} runs", system.instance_text(current)),
            None => String::new(),
        };
        match self {
            Self::Running(_) if frame.variables.is_empty() => "running".to_owned(),
            Self::Running(instance) => format!("running, as {}", system.instance_text(instance)),
            Self::Eligible => "eligible, and waiting only for its turn".to_owned(),
            Self::Suspended(current) => format!("suspended{}", behind(current)),
            Self::Impasse => "in impasse, until no `impasse` detectable holds".to_owned(),
            Self::Released(current) => format!("released from impasse{}", behind(current)),
            Self::Outranked { priority, by, by_priority } => format!(
                "outranked: its guard holds, but its priority, {priority}, is not above the {by_priority} of {}",
                system.instance_text(by)
            ),
            Self::Condition(FailedCondition { index, empty_variable, .. }) => {
                let failed = format!("held back by condition {} of {}", index + 1, frame.guard.len());
                match empty_variable {
                    Some(variable) => {
                        format!("{failed}: there is no value for `{}`", frame.variables[*variable].name)
                    }
                    None => failed,
                }
            }
            Self::AlreadyStarted => "spent: it has been started once, and has no `repeat: true`".to_owned(),
            Self::Futile => "futile: its guard holds, but its concludes would change nothing".to_owned(),
            Self::CompositeClosed(composite) => {
                format!(
                    "inside the composite {}, which is not open",
                    system.model().activities[*composite].name
                )
            }
            Self::Deleted => "gone, with its deleted performer".to_owned(),
            Self::Error(_, message) => format!("at fault: testing its guard is an error: {message}"),
        }
    }

    /// The source that it is about, if that is not the frame as a whole.
    pub fn span(&self, frame: &Frame) -> Option<Span> {
        match self {
            Self::Condition(failed) => Some(frame.guard[failed.index].span),
            Self::Error(span, _) => Some(*span),
            _ => None,
        }
    }
}

/// The open level to which the frame belongs.
fn level_of<'s>(system: &'s System, who: ConceptId, frame: FrameKey) -> Result<&'s Level, Obstacle> {
    let model = system.model();
    let owns = |behaviour| model.behaviours[behaviour].frames().any(|other| other == frame);
    let own = system.behaviour(who);
    let mut behaviour = own;
    for level in system.performer(who).work.active() {
        if behaviour.is_some_and(owns) {
            return Ok(level);
        }
        let progress = level.current.as_ref().and_then(|current| current.progress.as_ref());
        behaviour = progress.and_then(|it| model.activities[it.activity].composite()).map(|it| it.behaviour);
    }
    if let Some(status) = status_within(&system.performer(who).work, frame) {
        return Err(if status == Status::Impasse { Obstacle::Impasse } else { Obstacle::Suspended(None) });
    }
    let callers = own.map_or_else(Vec::new, |own| model.frames_within(own));
    let mut called =
        callers.iter().flat_map(|&caller| model.frames[caller].calls()).map(|call| call.activity);
    let composite = called.find(|&it| model.activities[it].composite().is_some_and(|it| owns(it.behaviour)));
    Err(composite.map_or(Obstacle::Deleted, Obstacle::CompositeClosed))
}

/// The status of an instance of the frame that is under way at any depth.
fn status_within(level: &Level, frame: FrameKey) -> Option<Status> {
    level.under_way().find_map(|workframe| {
        let inner = workframe.progress.as_ref().and_then(|progress| progress.inner.as_deref());
        (workframe.instance.frame == frame)
            .then_some(workframe.status)
            .or_else(|| status_within(inner?, frame))
    })
}

fn in_level(system: &System, who: ConceptId, level: &Level, key: FrameKey) -> Result<Obstacle, RunError> {
    let (frame, plan) = (&system.model().frames[key], system.program().frame(key));
    let current = || level.current.as_ref().map(|current| current.instance.clone());
    if let Some(workframe) = level.under_way().find(|workframe| workframe.instance.frame == key) {
        return Ok(match workframe.status {
            Status::Current => Obstacle::Running(workframe.instance.clone()),
            Status::Suspended => Obstacle::Suspended(current()),
            Status::Released => Obstacle::Released(current()),
            Status::Impasse => Obstacle::Impasse,
        });
    }
    let mut starts = Vec::new();
    eligible(system, who, level, key, false, &mut starts)?;
    if let Some(priority) = starts.iter().map(|start| start.priority).max() {
        return Ok(match &level.current {
            Some(current) if frame.kind != FrameKind::Thoughtframe && current.priority >= priority => {
                Obstacle::Outranked { priority, by: current.instance.clone(), by_priority: current.priority }
            }
            _ => Obstacle::Eligible,
        });
    }
    let was_started = |bindings: Bindings| {
        !frame.repeat && level.started.contains(&identity(plan, &Instance { frame: key, bindings }))
    };
    let unbound: Bindings = frame.variables.iter().map(|_| Binding::Unbound).collect();
    if plan.foreach.is_empty() && was_started(unbound.clone()) {
        return Ok(Obstacle::AlreadyStarted);
    }
    let solver = Solver::new(system, who, frame, false);
    let mut passed = vec![unbound];
    for length in 1..=plan.guard.len() {
        let mut solutions = Vec::new();
        solver.solve(&plan.guard[..length], &mut |bindings| {
            if solutions.len() < MOST_SLOTS_SHOWN {
                solutions.push(bindings.into());
            }
        })?;
        if solutions.is_empty() {
            return Ok(Obstacle::Condition(failed_condition(&solver, &plan.guard[length - 1..], &passed)));
        }
        passed = solutions;
    }
    Ok(if frame.repeat { Obstacle::Futile } else { Obstacle::AlreadyStarted })
}

/// `rest` begins with the operation that none of the partial solutions in `passed` got through.
fn failed_condition(solver: &Solver, rest: &[Operation], passed: &[Bindings]) -> FailedCondition {
    let Solver { system, who, frame, .. } = *solver;
    // Each condition's operations end in its check, or in the equality that it stands for.
    let index = rest.iter().find_map(|operation| match operation {
        Operation::Check(index) => Some(*index),
        Operation::Equate { variable, value } => frame.guard.iter().position(|condition| {
            let name = Expr::Name(Name::Variable(*variable as u32));
            !condition.negated
                && matches!(&condition.test, Test::Compare(left, _, right)
                    if (left, right) == (&name, value) || (left, right) == (value, &name))
        }),
        _ => None,
    });
    let index = index.unwrap_or(frame.guard.len() - 1);
    let mut slots = Vec::new();
    for bindings in passed {
        let scope = Scope::of_frame(system, who, frame, bindings);
        for slot in frame.guard[index].test.slots().into_iter().flat_map(|slot| slots_named(&scope, slot)) {
            if slots.len() < MOST_SLOTS_SHOWN && !slots.contains(&slot) {
                slots.push(slot);
            }
        }
    }
    let empty_variable = match rest[0] {
        Operation::EachKey { variable, .. } | Operation::EachInstance { variable, .. } => Some(variable),
        _ => None,
    };
    FailedCondition { index, store: Scope::of_frame(system, who, frame, &[]).store, slots, empty_variable }
}

/// The one slot that a reference names, or else the entries that it could.
fn slots_named(scope: &Scope, slot: &SlotRef) -> Vec<Slot> {
    match scope.slot(slot) {
        Ok(Some(one)) if slot.key != KeyRef::Whole => vec![one],
        _ => scope.entries(slot).unwrap_or_default().into_iter().map(|(entry, _)| entry).collect(),
    }
}
