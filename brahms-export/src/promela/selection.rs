//! Which instances can start, with which values, and at what priority.

use brahms_model::ir::{Call, Comparison, Expr, Frame, FrameKind, Name, Quantifier, Value};

use super::code::{Code, Tag};
use super::evaluate::{Scope, names_in};
use super::instances::{Instance, Level, Status};
use super::term::Term;
use super::translator::{Faults, Translator};

/// An instance that has not started.
pub struct Fresh<'i> {
    pub instance: &'i Instance,
    pub eligible: Code,
    pub priority: Term,
    /// Each choice of `forone` values: whether it can be taken, and the bindings that it gives.
    pub choices: Vec<(Code, Scope)>,
    /// What can go wrong in working out the priority.
    pub faults: Faults,
}

impl Translator<'_> {
    pub fn fresh<'i>(&mut self, instance: &'i Instance) -> Fresh<'i> {
        let frame = &self.model.frames[instance.frame];
        self.place = Some(frame.span);
        let free = is_free(instance);
        let mut choices = Vec::new();
        for (holds, scope) in self.choices(instance) {
            let useful =
                if frame.can_be_futile() { self.could_change(&scope, frame) } else { Code::truth(true) };
            choices.push((holds & useful, scope));
        }
        if choices.len() > 1 {
            for (index, (possible, _)) in choices.iter_mut().enumerate() {
                *possible = self.define(&instance.name, &format!("choice_{index}"), possible.clone());
            }
        }
        let eligible = self.define(
            &instance.name,
            "eligible",
            &free & Code::any(choices.iter().map(|(possible, _)| possible.clone())),
        );
        let (mut faults, mut met) = (Faults::default(), Faults::default());
        let priority = self.first_priority(instance, &mut met);
        faults.add(&free, &met);
        Fresh { instance, eligible, priority, choices, faults }
    }

    fn choices(&mut self, instance: &Instance) -> Vec<(Code, Scope)> {
        let chosen = |scope: &Scope| -> Vec<Term> {
            instance.chosen.iter().filter_map(|&name| scope.get(name).cloned()).collect()
        };
        let values: Vec<Vec<Term>> =
            instance.solutions.iter().map(|solution| chosen(&solution.scope)).collect();
        let mut choices = Vec::new();
        for (index, own) in values.iter().enumerate() {
            if values[..index].contains(own) || !self.afford(values.len()) {
                continue;
            }
            // Two choices that are written differently may have the same values in some state.
            let agreeing: Vec<Code> = (instance.solutions.iter().zip(&values))
                .map(|(solution, other)| {
                    &solution.test
                        & if other == own {
                            Code::truth(true)
                        } else {
                            Code::all(own.iter().zip(other).map(|(a, b)| a.same(b)))
                        }
                })
                .collect();
            let mut scope = instance.scope.clone();
            scope.names.extend(instance.chosen.iter().copied().zip(own.iter().cloned()));
            for (name, members) in &mut scope.sets {
                for (member, value) in members {
                    let giving = instance.solutions.iter().zip(&agreeing).filter(|(solution, _)| {
                        solution.scope.get(*name).and_then(Term::constant) == Some(*value)
                    });
                    *member = Code::any(giving.map(|(_, agrees)| agrees.clone()));
                }
            }
            let alike = instance.solutions.iter().zip(&values).filter(|(_, other)| *other == own);
            choices.push((Code::any(alike.map(|(solution, _)| solution.test.clone())), scope));
        }
        choices
    }

    /// Binds the variables, and records the start.
    pub fn bind_choice(&mut self, fresh: &Fresh) {
        let instance = fresh.instance;
        let frame = &self.model.frames[instance.frame];
        if self.fixed_priority(frame).is_none() {
            self.bind(&instance.name, "own priority", &fresh.priority);
        }
        let mut options = Vec::new();
        for (possible, scope) in fresh.choices.iter().filter(|(possible, _)| !possible.is_false()) {
            let bind = self.capture(|this| {
                for &name in &instance.chosen {
                    if let (Name::Variable(index), Some(value)) = (name, scope.get(name)) {
                        this.bind(&instance.name, &frame.variables[index as usize].name, value);
                    }
                }
                let flags = instance.scope.sets.iter().flat_map(|(_, members)| members);
                for ((flag, _), (member, _)) in flags.zip(scope.sets.iter().flat_map(|(_, members)| members))
                {
                    this.set(flag, member);
                }
            });
            options.push((if fresh.choices.len() == 1 { Code::truth(true) } else { possible.clone() }, bind));
        }
        self.choose(options);
        if !frame.repeat {
            self.set_flag(&instance.started, true);
        }
    }

    pub fn unbind(&mut self, instance: &Instance) {
        self.clear_bindings(&instance.name);
        for (flag, _) in instance.scope.sets.iter().flat_map(|(_, members)| members) {
            self.set_flag(flag, false);
        }
    }

    /// A frame's priority, unless it depends on a variable, a parameter or a slot.
    pub fn fixed_priority(&self, frame: &Frame) -> Option<i64> {
        if frame.priority.is_some() || frame.kind == FrameKind::Thoughtframe {
            return frame.priority.or(Some(0));
        }
        let stated = |call: &Call| match call.given(&self.model.activities[call.activity].priority) {
            Expr::Value(Value::Integer(priority)) => Some(*priority),
            _ => None,
        };
        Some(frame.calls().map(stated).collect::<Option<Vec<_>>>()?.into_iter().max().unwrap_or(0))
    }

    /// The priority of an instance that is under way.
    pub fn priority(&mut self, instance: &Instance) -> Term {
        match self.fixed_priority(&self.model.frames[instance.frame]) {
            Some(priority) => self.constant(Value::Integer(priority)).term(),
            None => self.read_binding(&instance.name, "own priority"),
        }
    }

    fn first_priority(&mut self, instance: &Instance, faults: &mut Faults) -> Term {
        let frame = &self.model.frames[instance.frame];
        if self.fixed_priority(frame).is_some() {
            return self.priority(instance);
        }
        let mut solutions: Vec<_> = instance.solutions.iter().collect();
        let names: Vec<Name> =
            instance.chosen.iter().copied().chain(instance.scope.sets.iter().map(|set| set.0)).collect();
        solutions.sort_by_key(|solution| {
            names
                .iter()
                .map(|&name| Some(self.ascending(solution.scope.get(name)?.constant()?)))
                .collect::<Vec<_>>()
        });
        let (mut unmet, mut priorities) = (Code::truth(true), Vec::new());
        for solution in solutions {
            let (mut highest, mut met) = (None::<Term>, Faults::default());
            for call in frame.calls() {
                let stated = call.given(&self.model.activities[call.activity].priority);
                let value = self.evaluate(&solution.scope, stated, &mut met);
                let value = value.given_number().or_else(&value.has(Tag::Number), &Term::integer(0));
                highest = Some(highest.map_or(value.clone(), |other| {
                    value.or_else(&value.compare(Comparison::Greater, &other), &other)
                }));
            }
            faults.add(&(&unmet & &solution.test), &met);
            unmet = unmet & !&solution.test;
            priorities.push((solution.test.clone(), highest.unwrap_or(Term::integer(0))));
        }
        let mut priority = Term::first_of(priorities);
        priority.number = self.define(&instance.name, "first_priority", priority.number);
        priority
    }

    /// What can go wrong in the guards of a level's workframes or thoughtframes. A guard is tested only if its
    /// frame could be the best; `matters` says whether a fresh instance of some priority would be taken.
    pub fn guard_faults(
        &mut self,
        level: &Level,
        fresh: &[Fresh],
        thoughts: bool,
        matters: impl Fn(Option<&Term>) -> Code,
    ) -> Faults {
        let mut faults = Faults::default();
        for (key, met) in &level.faults {
            let frame = &self.model.frames[*key];
            if met.0.is_empty() || thoughts != (frame.kind == FrameKind::Thoughtframe) {
                continue;
            }
            let mentioned = names_in(|mut visit| {
                frame.guard.iter().for_each(|condition| condition.test.walk(&mut visit))
            });
            let has_foreach = mentioned.iter().any(|name| matches!(name, Name::Variable(index) if frame.variables[*index as usize].quantifier == Quantifier::Foreach));
            let sole = fresh.iter().find(|each| each.instance.frame == *key).filter(|_| !has_foreach);
            let priority =
                self.fixed_priority(frame).map(|priority| self.constant(Value::Integer(priority)).term());
            let outranked = priority.iter().flat_map(|own| {
                fresh
                    .iter()
                    .map(move |other| &other.eligible & other.priority.compare(Comparison::Greater, own))
            });
            faults.add(
                &(matters(priority.as_ref())
                    & sole.map_or(Code::truth(true), |sole| is_free(sole.instance))
                    & !Code::any(outranked)),
                met,
            );
        }
        fresh.iter().for_each(|each| faults.add(&matters(None), &each.faults));
        faults
    }
}

/// Whether it is not under way, and may still be started.
fn is_free(instance: &Instance) -> Code {
    !&instance.started
        & instance.progress.as_ref().map_or(Code::truth(true), |_| instance.is(Status::Inactive))
}
