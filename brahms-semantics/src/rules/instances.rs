//! `Var_each`, `Var_one` and `Var_all`: the eligible instances of a level's frames, and the choice among them.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use brahms_model::ir::{ConceptId, Frame, FrameKey, Model, Type, Value};
use brahms_model::program::{FramePlan, RankedFrame, Ranking, Selector};

use super::Turn;
use super::arithmetic::{convert, listing_order};
use super::guard::Solver;
use super::scope::Scope;
use crate::choice::{FreeChoice, FreeChoiceKind};
use crate::error::Result;
use crate::state::{Binding, Bindings, Holder, Instance, Level, System, Workframe};

/// One way to start a frame: an eligible instance, with one choice of its `forone` values.
#[derive(Clone, Debug)]
pub struct Start {
    pub instance: Instance,
    pub priority: i64,
}

impl Turn<'_, '_> {
    /// Fills `self.starts` with the ways to start that have the highest priority, unless that is below
    /// `at_least`. A guard is not tested if its frame could not be among them.
    #[inline(always)]
    pub(super) fn find_starts(&mut self, depth: usize, ranking: &Ranking, at_least: i64) -> Result<()> {
        if !self.starts.is_empty() {
            self.starts_are_fresh = false;
            self.starts.clear();
        }
        if !ranking.selectors.is_empty() {
            return self.test_selected(depth, ranking, at_least);
        }
        let frames = &ranking.frames[..];
        let quiet = if depth == 0 { self.performer().quiet } else { 0 };
        let mut high_enough = frames.iter().take_while(|ranked| ranked.priority >= at_least);
        match high_enough.position(|ranked| quiet & ranked.bit == 0) {
            Some(first) => self.test_frames(depth, &frames[first..], at_least),
            None => Ok(()),
        }
    }

    /// Leaves out each frame whose guard begins by asking a belief for a value that it does not have.
    #[inline(never)]
    fn test_selected(&mut self, depth: usize, ranking: &Ranking, at_least: i64) -> Result<()> {
        let scope = Scope::new(self.system, self.who, Holder::Beliefs(self.who));
        let mut places = ranking.unselected.clone();
        for Selector { belief, places: by_value, .. } in
            ranking.selectors.iter().filter(|it| it.priority >= at_least)
        {
            match scope.operand(belief)? {
                // It may equal an integer.
                Some(Value::Double(_)) => places.extend(by_value.values().flatten()),
                value => places.extend(value.and_then(|value| by_value.get(&value)).into_iter().flatten()),
            }
        }
        places.sort_unstable();
        self.test_frames(depth, &Vec::from_iter(places.into_iter().map(|it| ranking.frames[it])), at_least)
    }

    #[inline(never)]
    fn test_frames(&mut self, depth: usize, frames: &[RankedFrame], mut at_least: i64) -> Result<()> {
        let remembers = depth == 0 && self.system.agenda.is_some();
        for ranked in frames {
            if ranked.priority < at_least {
                break;
            }
            if remembers && self.performer().quiet & ranked.bit != 0 {
                continue;
            }
            let before = self.starts.len();
            let held_back = match &self.program().frame(ranked.frame).roster {
                Some(plan) if remembers => self.test_by_roster(ranked.frame, plan)?,
                _ => {
                    let level = super::level(self.system, self.who, depth);
                    eligible(self.system, self.who, level, ranked.frame, true, self.starts)?
                }
            };
            if before == 0 && self.starts.len() == 1 && self.starts[0].priority >= at_least {
                at_least = self.starts[0].priority;
            } else if self.starts.len() > before {
                at_least =
                    self.starts[before..].iter().fold(at_least, |best, start| best.max(start.priority));
                if self.starts.iter().any(|start| start.priority != at_least) {
                    self.starts.retain(|start| start.priority == at_least);
                }
            } else if remembers && !held_back {
                self.performer_mut().quiet |= ranked.bit;
            }
        }
        Ok(())
    }

    /// Takes one of `self.starts`, first settling a tie and then the `forone` values, and records its start.
    #[inline(always)]
    pub(super) fn take_start(&mut self, depth: usize) -> Result<Start> {
        let has_rosters = depth == 0 && self.performer().rosters.is_some();
        let index = if self.starts.len() == 1 && !has_rosters { 0 } else { self.choose_start(has_rosters)? };
        let start = self.starts.swap_remove(index);
        if !self.model().frames[start.instance.frame].repeat {
            let identity = identity(self.program().frame(start.instance.frame), &start.instance);
            self.level_mut(depth).started.insert(identity);
        }
        Ok(start)
    }

    #[inline(never)]
    fn choose_start(&mut self, has_rosters: bool) -> Result<usize> {
        let program = self.program();
        let identify = |start: &Start| identity(program.frame(start.instance.frame), &start.instance);
        let mut tied: Vec<Instance> = self.starts.iter().map(identify).collect();
        tied.dedup();
        let chosen = &match has_rosters {
            true => self.choose_by_roster(tied)?,
            false => tied.swap_remove(self.choose(FreeChoiceKind::Tie, &tied)),
        };
        let first = self.starts.iter().position(|start| identify(start) == *chosen).unwrap_or(0);
        let count = self.starts[first..].iter().take_while(|start| identify(start) == *chosen).count();
        Ok(self.var_one(first..first + count))
    }

    /// `Var_one`: takes one combination of `forone` values, from among the starts of one instance.
    fn var_one(&mut self, starts: Range<usize>) -> usize {
        let combinations: Vec<Instance> =
            self.starts[starts.clone()].iter().map(|start| start.instance.clone()).collect();
        starts.start + self.choose(FreeChoiceKind::Forone, &combinations)
    }

    pub(super) fn choose(&mut self, kind: FreeChoiceKind, options: &[Instance]) -> usize {
        if options.len() < 2 {
            return 0;
        }
        self.branched = true;
        self.chooser.choose(self.system, &FreeChoice { who: self.who, kind, options }).min(options.len() - 1)
    }
}

/// Adds the ways to start a frame, grouped by instance. Says whether an instance was left out for being
/// under way.
#[inline(always)]
pub fn eligible(
    system: &System,
    who: ConceptId,
    level: &Level,
    key: FrameKey,
    wakes: bool,
    starts: &mut Vec<Start>,
) -> Result<bool> {
    eligible_with(&Solver::new(system, who, &system.model().frames[key], wakes), level, key, starts)
}

#[inline(always)]
pub(super) fn eligible_with(
    solver: &Solver,
    level: &Level,
    key: FrameKey,
    starts: &mut Vec<Start>,
) -> Result<bool> {
    let (&Solver { system, frame, .. }, plan) = (solver, solver.system.program().frame(key));
    if plan.foreach.is_empty() {
        let unbound =
            || Instance { frame: key, bindings: frame.variables.iter().map(|_| Binding::Unbound).collect() };
        if !frame.repeat && level.started.contains(&unbound()) {
            return Ok(false);
        }
        let is_this = |workframe: &Workframe| workframe.instance.frame == key;
        if level.current.as_ref().is_some_and(is_this) || level.set_aside.iter().any(is_this) {
            return Ok(true);
        }
    }
    let (first, mut held_back) = (starts.len(), false);
    match (&plan.line, plan.priority) {
        (Some(line), Some(priority)) if system.accesses.is_none() => {
            let Some(value) = solver.follow(line) else { return Ok(false) };
            let bindings = match frame.variables[..] {
                [] => Bindings::new(),
                _ => Bindings::from_buf([value.map_or(Binding::Unbound, Binding::One)]),
            };
            starts.push(Start { instance: Instance { frame: key, bindings }, priority });
        }
        _ => held_back = add_solutions(*solver, plan, level, key, starts)?,
    }
    if plan.can_be_futile && starts.len() > first {
        drop_futile(*solver, starts, first);
    }
    Ok(held_back)
}

#[inline(never)]
fn add_solutions(
    solver: Solver,
    plan: &FramePlan,
    level: &Level,
    key: FrameKey,
    starts: &mut Vec<Start>,
) -> Result<bool> {
    let Solver { system, who, frame, wakes, .. } = solver;
    let was_started =
        |instance: &Instance| !frame.repeat && level.started.contains(&identity(plan, instance));
    let is_under_way = |bindings: &[Binding]| {
        level.under_way().map(|workframe| &workframe.instance).any(|other| {
            other.frame == key
                && plan.foreach.iter().all(|&variable| other.bindings[variable] == bindings[variable])
        })
    };
    let (first, mut held_back) = (starts.len(), false);
    solver.solve(&plan.guard, &mut |bindings| {
        let instance = Instance::new(key, bindings);
        if plan.foreach.is_empty() || !was_started(&instance) {
            if !plan.foreach.is_empty() && is_under_way(bindings) {
                held_back = true;
            } else {
                starts.push(Start { instance, priority: plan.priority.unwrap_or(0) });
            }
        }
    })?;
    let found = starts.len() - first;
    if found > 1 || (found == 1 && (plan.priority.is_none() || !plan.collectall.is_empty())) {
        let solutions = starts.split_off(first);
        group(system, who, frame, plan, wakes, solutions, starts)?;
    }
    Ok(held_back)
}

#[inline(never)]
fn drop_futile(Solver { system, who, wakes, .. }: Solver, starts: &mut Vec<Start>, first: usize) {
    let is_futile = |Start { instance, .. }: &mut Start| {
        Scope { wakes, ..Scope::of_instance(system, who, instance) }.is_futile(instance.frame)
    };
    starts.extract_if(first.., is_futile).for_each(drop);
}

/// Turns solutions into one start for each instance and choice of `forone` values.
#[inline(never)]
fn group(
    system: &System,
    who: ConceptId,
    frame: &Frame,
    plan: &FramePlan,
    wakes: bool,
    mut solutions: Vec<Start>,
    starts: &mut Vec<Start>,
) -> Result<()> {
    let model = system.model();
    let variables = [&plan.foreach[..], &plan.forone, &plan.collectall].concat();
    solutions.sort_by(|left, right| order(&variables, left, right, model));
    for instance in var_each(plan, &solutions, model) {
        let priority = match plan.priority {
            Some(priority) => priority,
            None => called_priority(
                &Scope { wakes, ..Scope::of_instance(system, who, &instance[0].instance) },
                frame,
            )?,
        };
        for choice in instance.chunk_by(|left, right| order(&plan.forone, left, right, model).is_eq()) {
            starts.push(Start { instance: var_all(plan, choice, model), priority });
        }
    }
    Ok(())
}

/// `Var_each`: sorted solutions make one instance for each combination of `foreach` values.
fn var_each<'s>(
    plan: &FramePlan,
    solutions: &'s [Start],
    model: &Model,
) -> impl Iterator<Item = &'s [Start]> {
    solutions.chunk_by(|left, right| order(&plan.foreach, left, right, model).is_eq())
}

/// `Var_all`: each `collectall` variable takes all its values in solutions that agree on the others.
fn var_all(plan: &FramePlan, solutions: &[Start], model: &Model) -> Instance {
    let mut instance = solutions[0].instance.clone();
    for &variable in &plan.collectall {
        let bound = solutions.iter().map(|solution| &solution.instance.bindings[variable]);
        let mut values: Vec<_> =
            bound.filter_map(|it| if let Binding::One(value) = it { Some(*value) } else { None }).collect();
        values.sort_by(|&left, &right| listing_order(left, right, model));
        values.dedup();
        instance.bindings[variable] = Binding::All(Arc::new(values));
    }
    instance
}

/// Compares two solutions by these variables.
fn order(variables: &[usize], left: &Start, right: &Start, model: &Model) -> Ordering {
    let each =
        variables.iter().map(|&it| match (&left.instance.bindings[it], &right.instance.bindings[it]) {
            (Binding::One(left), Binding::One(right)) => listing_order(*left, *right, model),
            _ => Ordering::Equal,
        });
    each.fold(Ordering::Equal, Ordering::then)
}

/// The highest priority among the activities that the frame calls.
fn called_priority(scope: &Scope, frame: &Frame) -> Result<i64> {
    let mut highest = None;
    for call in frame.calls() {
        let value = scope.evaluate(call.given(&scope.system.model().activities[call.activity].priority))?;
        let value = value.map(|value| convert(value, Type::Integer, call.span)).transpose()?;
        highest = highest.max(Some(if let Some(Value::Integer(priority)) = value { priority } else { 0 }));
    }
    Ok(highest.unwrap_or(0))
}

/// The instance with only its `foreach` variables bound.
pub fn identity(plan: &FramePlan, instance: &Instance) -> Instance {
    let keep = |(variable, binding): (usize, &Binding)| {
        if plan.foreach.contains(&variable) { binding.clone() } else { Binding::Unbound }
    };
    Instance { frame: instance.frame, bindings: instance.bindings.iter().enumerate().map(keep).collect() }
}
