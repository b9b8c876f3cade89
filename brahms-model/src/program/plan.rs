//! How to solve a guard, and what else is worked out once for each frame and detectable.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Link;
use crate::analysis::{Reach, effects};
use crate::ir::{
    Activity, ActivityKind, AttributeId, Binding, ConceptId, Condition, Detectable, Expr, Frame, FrameKind,
    KeyRef, Model, Name, Quantifier, SlotRef, Step, Time, Type, Value,
};

pub struct FramePlan {
    pub guard: Vec<Operation>,
    /// The same, if its solution is a start as it stands.
    pub line: Option<Vec<Link>>,
    /// The variables that the guard mentions, by quantifier.
    pub foreach: Vec<usize>,
    pub forone: Vec<usize>,
    pub collectall: Vec<usize>,
    pub steps: Vec<StepPlan>,
    /// `None` if it depends on an argument.
    pub priority: Option<i64>,
    pub can_be_futile: bool,
    /// Whether it has a `when(N)` detectable.
    pub marks: bool,
    /// Every attribute on which its eligibility depends.
    pub reads: Vec<AttributeId>,
    pub roster: Option<RosterPlan>,
}

pub struct StepPlan {
    /// The `collectall` variables that it mentions.
    pub collected: Vec<usize>,
    /// The first call from this step on, or else the end of the body.
    pub next_call: usize,
    /// For a call whose least and greatest durations never vary, a place to keep them.
    pub durations: Option<OnceLock<[Time; 2]>>,
}

impl StepPlan {
    fn all(model: &Model, body: &[Step], collectall: &[usize]) -> Vec<Self> {
        let mut next_call = body.len();
        let plan = |(index, step): (usize, &Step)| {
            let (mut mentioned, mut is_fixed) = (Vec::new(), false);
            step.walk(&mut |expr| mentioned.extend(expr.variable()));
            if let Step::Call(call) = step {
                let Activity { kind, random, min_duration, max_duration, .. } =
                    &model.activities[call.activity];
                is_fixed = !matches!(kind, ActivityKind::Move { .. })
                    && [random, min_duration, max_duration].iter().all(|field| field.constant().is_some());
                next_call = index;
            }
            let collected = collectall.iter().copied().filter(|it| mentioned.contains(it)).collect();
            Self { collected, next_call, durations: is_fixed.then(OnceLock::new) }
        };
        let mut steps = Vec::from_iter(body.iter().enumerate().rev().map(plan));
        steps.reverse();
        steps
    }
}

/// For a frame with a fixed priority and one `foreach` variable, whose instances can be tested one by one.
pub struct RosterPlan {
    pub variable: usize,
    /// The operation of the guard that gives it concepts. None before that has more than one solution.
    pub operation: usize,
    pub reads: Vec<Reach>,
    /// Whether to delete one concept may matter to the instances of others.
    pub binds_other_concepts: bool,
}

impl RosterPlan {
    fn new(frame: &Frame, plan: &FramePlan, reads: Vec<Reach>) -> Option<Self> {
        let (&[variable], Some(_)) = (&plan.foreach[..], plan.priority) else { return None };
        let operation =
            plan.guard.iter().position(|it| !matches!(it, Operation::Check(_) | Operation::Equate { .. }))?;
        let is_first = matches!(plan.guard[operation],
            Operation::EachKey { variable: first, .. } | Operation::EachInstance { variable: first, .. } if first == variable);
        let ranges_again =
            plan.guard[operation + 1..].iter().any(|it| matches!(it, Operation::EachInstance { .. }));
        let is_concept = |&variable: &usize| frame.variables[variable].of_type.is_concept();
        let binds_other_concepts = plan.forone.iter().chain(&plan.collectall).any(is_concept);
        (is_first && is_concept(&variable) && !ranges_again).then_some(Self {
            variable,
            operation,
            reads,
            binds_other_concepts,
        })
    }
}

/// One stage of solving a guard. Each passes zero or more partial solutions to the next.
#[repr(u8)]
pub enum Operation {
    /// The condition at this index in the guard.
    Check(usize),
    Equate {
        variable: usize,
        value: Expr,
    },
    /// The variable takes each key, or right side, that is present.
    EachKey {
        variable: usize,
        slot: SlotRef,
    },
    /// The variable takes each instance of its type. Only those that have `needs` can be a solution.
    EachInstance {
        variable: usize,
        declared: Arc<[ConceptId]>,
        needs: Option<AttributeId>,
    },
    /// The guard has a variable that nothing binds.
    Fail,
}

pub struct DetectablePlan {
    pub names: Vec<Name>,
    /// Inner slots come before those that they help to name.
    pub slots: Vec<SlotRef>,
    /// Those left of the comparison.
    pub noticed: Vec<SlotRef>,
}

type Instances = FxHashMap<Type, Arc<[ConceptId]>>;

impl FramePlan {
    pub fn new(model: &Model, frame: &Frame, instances: &mut Instances, has_lines: bool) -> Self {
        let mut planner = Planner {
            model,
            frame,
            instances,
            bound: vec![false; frame.variables.len()],
            operations: Vec::new(),
        };
        planner.place_all();
        let Planner { bound, operations, .. } = planner;
        let quantified = |quantifier| -> Vec<usize> {
            (0..bound.len()).filter(|&it| bound[it] && frame.variables[it].quantifier == quantifier).collect()
        };
        let collectall = quantified(Quantifier::Collectall);
        let detectables = || frame.detectables.iter().map(|&key| &model.detectables[key]);
        let reads =
            Vec::from_iter(effects(model, frame).iter().filter(|it| it.decides_start()).map(|it| it.reach));
        let plan = Self {
            guard: operations,
            line: None,
            foreach: quantified(Quantifier::Foreach),
            forone: quantified(Quantifier::Forone),
            steps: StepPlan::all(model, &frame.body, &collectall),
            collectall,
            priority: fixed_priority(model, frame),
            can_be_futile: frame.can_be_futile(),
            marks: detectables().any(|it| it.at_percent.is_some()),
            reads: reads.iter().filter_map(|it| it.attribute).collect(),
            roster: None,
        };
        let is_plain = plan.priority.is_some() && plan.foreach.is_empty() && plan.collectall.is_empty();
        let line = Link::line(frame, &plan.guard).filter(|_| is_plain && has_lines);
        Self { roster: RosterPlan::new(frame, &plan, reads), line, ..plan }
    }
}

impl DetectablePlan {
    pub fn new(detectable: &Detectable) -> Self {
        let mut names = Vec::new();
        detectable.pattern.walk(&mut |expr| {
            if let Expr::Name(name) = expr {
                names.push(*name);
            }
        });
        Self {
            names,
            slots: detectable.pattern.slots().into_iter().rev().cloned().collect(),
            noticed: detectable.pattern.left_slots().into_iter().cloned().collect(),
        }
    }
}

fn fixed_priority(model: &Model, frame: &Frame) -> Option<i64> {
    if frame.priority.is_some() || frame.kind == FrameKind::Thoughtframe {
        return Some(frame.priority.unwrap_or(0));
    }
    let priorities = frame.calls().map(|call| {
        let priority = call.given(&model.activities[call.activity].priority);
        if let Expr::Value(Value::Integer(priority)) = priority { Some(*priority) } else { None }
    });
    Some(priorities.collect::<Option<Vec<_>>>()?.into_iter().max().unwrap_or(0))
}

struct Planner<'a> {
    model: &'a Model,
    frame: &'a Frame,
    instances: &'a mut Instances,
    bound: Vec<bool>,
    operations: Vec<Operation>,
}

impl Planner<'_> {
    /// Left to right, except that a condition waits for later ones to bind what it cannot.
    fn place_all(&mut self) {
        let mut waiting: Vec<usize> = (0..self.frame.guard.len()).collect();
        while !waiting.is_empty() {
            if let Some(placed) = waiting.iter().position(|&index| self.place(index)) {
                waiting.remove(placed);
            } else if !self.bind_a_key(&waiting) {
                return self.operations.push(Operation::Fail);
            }
        }
    }

    /// Two conditions may each wait for a key of the other.
    fn bind_a_key(&mut self, waiting: &[usize]) -> bool {
        let (guard, before) = (&self.frame.guard, self.operations.len());
        waiting.iter().map(|&index| &guard[index]).filter(|it| !it.negated).any(|condition| {
            self.bind(&condition.test.slots(), &[]);
            self.operations.len() > before
        })
    }

    fn place(&mut self, index: usize) -> bool {
        let condition @ Condition { negated, test, .. } = &self.frame.guard[index];
        let equates = |(variable, binding)| matches!(binding, Binding::Equal(value) if self.attempt(|planner| planner.equate(variable, value)));
        if condition.bindings().into_iter().any(equates) {
            return true;
        }
        self.attempt(|planner| {
            let mut variables = Vec::new();
            test.walk(&mut |expr| variables.extend(expr.variable()));
            let slots = if *negated { Vec::new() } else { test.slots() };
            let bound = planner.bind(&slots, &variables);
            planner.operations.push(Operation::Check(index));
            bound
        })
    }

    /// Keeps what `stage` adds only if it succeeds.
    fn attempt(&mut self, stage: impl FnOnce(&mut Self) -> bool) -> bool {
        let (bound, length) = (self.bound.clone(), self.operations.len());
        let succeeded = stage(self);
        if !succeeded {
            self.bound = bound;
            self.operations.truncate(length);
        }
        succeeded
    }

    fn equate(&mut self, variable: usize, value: &Expr) -> bool {
        if !self.bind(&value.slots(), &value.variables()) || self.bound[variable] {
            return false;
        }
        self.bound[variable] = true;
        self.operations.push(Operation::Equate { variable, value: value.clone() });
        true
    }

    /// Binds all of `variables`, where it can from `present`, the slots that a solution must have.
    fn bind(&mut self, present: &[&SlotRef], variables: &[usize]) -> bool {
        let mut slots = present.to_vec();
        slots.sort_by_key(|slot| slot.inner_slots().len());
        for slot in slots {
            if let Some(variable) = self.unbound(&slot.subject) {
                self.range(variable, Some(slot.attribute));
            }
            if let KeyRef::Is(key) = &slot.key
                && let Some(variable) = self.unbound(key).filter(|_| Binding::Key(slot).is_ready(&self.bound))
            {
                self.bound[variable] = true;
                self.operations.push(Operation::EachKey { variable, slot: slot.clone() });
            }
        }
        variables.iter().all(|&variable| self.bound[variable] || self.range(variable, None))
    }

    fn range(&mut self, variable: usize, needs: Option<AttributeId>) -> bool {
        let (model, of_type) = (self.model, self.frame.variables[variable].of_type);
        if of_type.is_concept() {
            let declared = self.instances.entry(of_type).or_insert_with(|| {
                model.concept_ids().filter(|&id| of_type.ranges_over(model.concept(id))).collect()
            });
            self.operations.push(Operation::EachInstance { variable, declared: declared.clone(), needs });
            self.bound[variable] = true;
        }
        of_type.is_concept()
    }

    fn unbound(&self, expr: &Expr) -> Option<usize> {
        expr.variable().filter(|&variable| !self.bound[variable])
    }
}
