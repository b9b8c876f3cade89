//! The solutions of a guard.

use brahms_model::ir::{AttributeId, ConceptId, Frame, Key, Value};
use brahms_model::program::{Link, Operand, Operation};

use super::arithmetic::compare;
use super::scope::Scope;
use crate::error::Result;
use crate::state::{Binding, Holder, Performer, Region, Subject, System};

/// Solves one frame's guard for one performer.
#[derive(Clone, Copy)]
pub struct Solver<'s> {
    pub system: &'s System<'s>,
    pub who: ConceptId,
    pub frame: &'s Frame,
    /// Whether the performer must think again when what the guard reads has changed.
    pub wakes: bool,
    /// A variable, and the one concept to try for it.
    pub only: Option<(usize, ConceptId)>,
}

impl<'s> Solver<'s> {
    pub fn new(system: &'s System<'s>, who: ConceptId, frame: &'s Frame, wakes: bool) -> Self {
        Self { system, who, frame, wakes, only: None }
    }

    /// Calls `found` with each solution of `operations`, which are the frame's plan or the first part of it.
    #[inline(always)]
    pub fn solve(&self, operations: &[Operation], found: &mut impl FnMut(&[Binding])) -> Result<()> {
        let (mut few, mut many) = ([Binding::Unbound, Binding::Unbound], Vec::new());
        let bindings = few.get_mut(..self.frame.variables.len()).unwrap_or_else(|| {
            many.resize(self.frame.variables.len(), Binding::Unbound);
            &mut many
        });
        self.system.tries.set(0);
        self.extend(operations, bindings, found)
    }

    /// The solution of a guard that is a line, as the value of its variable. It must agree with [`Self::solve`], but logs no access.
    #[inline(always)]
    pub(super) fn follow(&self, line: &[Link]) -> Option<Option<Value>> {
        let (performer, mut variable, mut read) = (self.system.performer(self.who), None, 0);
        for link in line {
            let holds = match link {
                Link::Check { left, comparison, right, negated } => {
                    let sides = value_of(left, performer, variable, &mut read)
                        .zip(value_of(right, performer, variable, &mut read));
                    sides.is_some_and(|(left, right)| compare(left, *comparison, right)) != *negated
                }
                Link::Equate { value, of_type } => {
                    variable = match value_of(value, performer, variable, &mut read) {
                        Some(value) => self.scope(&[]).admit(value, *of_type),
                        None => None,
                    };
                    variable.is_some()
                }
            };
            if !holds {
                performer.read.update(|earlier| earlier | read);
                return None;
            }
        }
        Some(variable)
    }

    #[inline(always)]
    fn extend(
        &self,
        operations: &[Operation],
        bindings: &mut [Binding],
        found: &mut impl FnMut(&[Binding]),
    ) -> Result<()> {
        for (index, operation) in operations.iter().enumerate() {
            let scope = self.scope(bindings);
            match operation {
                Operation::Check(condition) => {
                    let condition = &self.frame.guard[*condition];
                    if scope.test(&condition.test)? == condition.negated {
                        return Ok(());
                    }
                }
                Operation::Equate { variable, value } => {
                    let Some(value) = scope.operand(value)? else { return Ok(()) };
                    let Some(value) = scope.admit(value, self.frame.variables[*variable].of_type) else {
                        return Ok(());
                    };
                    bindings[*variable] = Binding::One(value);
                }
                _ => return self.branch(operation, &operations[index + 1..], bindings, found),
            }
        }
        found(bindings);
        Ok(())
    }

    /// Goes on once for each value that an operation gives its variable.
    #[inline(never)]
    fn branch(
        &self,
        operation: &Operation,
        rest: &[Operation],
        bindings: &mut [Binding],
        found: &mut impl FnMut(&[Binding]),
    ) -> Result<()> {
        let scope = self.scope(bindings);
        let (variable, mut values): (_, Vec<Value>) = match operation {
            Operation::EachKey { variable, slot } => {
                let key = self.only_for(*variable).map(Key::Concept);
                let region = |subject| Region { key, ..Region::whole(subject, slot.attribute) };
                let entries = scope.concept(&slot.subject)?.map(|it| scope.scan(scope.store, region(it)));
                (*variable, entries.into_iter().flatten().filter_map(|(slot, _)| slot.key.value()).collect())
            }
            Operation::EachInstance { variable, declared, needs } => (
                *variable,
                self.instances(&scope, declared, *needs, self.only_for(*variable))
                    .into_iter()
                    .map(Value::Concept)
                    .collect(),
            ),
            Operation::Fail | Operation::Check(_) | Operation::Equate { .. } => return Ok(()),
        };
        values.retain_mut(|value| {
            scope.admit(*value, self.frame.variables[variable].of_type).map(|it| *value = it).is_some()
        });
        for value in values {
            self.system.tries.update(|tries| tries + 1);
            self.system.heed_alarm(self.system.tries.get(), self.frame.span)?;
            bindings[variable] = Binding::One(value);
            self.extend(rest, bindings, found)?;
        }
        Ok(())
    }

    fn scope<'b>(&'b self, bindings: &'b [Binding]) -> Scope<'b> {
        Scope { wakes: self.wakes, ..Scope::of_frame(self.system, self.who, self.frame, bindings) }
    }

    fn only_for(&self, variable: usize) -> Option<ConceptId> {
        self.only.filter(|only| only.0 == variable).map(|only| only.1)
    }

    /// The concepts that may be solutions: from the beliefs held, where those are the fewer.
    fn instances(
        &self,
        scope: &Scope,
        declared: &[ConceptId],
        needs: Option<AttributeId>,
        only: Option<ConceptId>,
    ) -> Vec<ConceptId> {
        let created = self.system.population().created.len();
        if let (Holder::Beliefs(who), Some(attribute)) = (scope.store, needs)
            && self.system.accesses.is_none()
            && self.system.performer(who).beliefs.len() < declared.len() + created
        {
            let held = self.system.scan(scope.store, Region { subject: only, ..Region::named(attribute) });
            let mut subjects: Vec<_> = held.map(|(slot, _)| slot.subject).collect();
            subjects.dedup();
            return subjects;
        }
        scope.depend_on(Subject::Creation);
        if created > 0 {
            scope.depend_on(Subject::Deletion);
        }
        let all = || declared.iter().chain(&self.system.register.present).copied().collect();
        only.map_or_else(all, |only| vec![only])
    }
}

/// It adds the belief that it reads to a filter.
#[inline(always)]
fn value_of(
    operand: &Operand,
    performer: &Performer,
    variable: Option<Value>,
    read: &mut u64,
) -> Option<Value> {
    let (subject, attribute) = match (operand, variable) {
        (&Operand::Value(value), _) => return Some(value),
        (Operand::Variable, _) => return variable,
        (&Operand::OfCurrent(attribute), _) => (performer.identity, attribute),
        (&Operand::Of(subject, attribute), _)
        | (&Operand::OfVariable(attribute), Some(Value::Concept(subject))) => (subject, attribute),
        (Operand::OfVariable(_), _) => return None,
    };
    *read |= Performer::bit_of(subject, attribute);
    performer.beliefs.get_plain(subject, attribute).copied()
}
