//! The solutions of a guard.

use super::scope::Scope;
use crate::error::Result;
use crate::ir::{ConceptId, Frame, Value};
use crate::program::Operation;
use crate::state::{Binding, Bindings, Holder, Region, Subject, System};

/// Solves one frame's guard for one performer.
pub(crate) struct Solver<'s> {
    pub system: &'s System<'s>,
    pub who: ConceptId,
    pub frame: &'s Frame,
    /// Whether the performer must think again when what the guard reads has changed.
    pub wakes: bool,
}

impl Solver<'_> {
    /// Calls `found` with each solution of `operations`, which are the frame's plan or the first part of it.
    #[inline]
    pub fn solve(&self, operations: &[Operation], found: &mut impl FnMut(&Bindings)) -> Result<()> {
        let mut bindings = Bindings::new();
        self.frame.variables.iter().for_each(|_| bindings.push(Binding::Unbound));
        self.extend(operations, &mut bindings, found)
    }

    fn extend(
        &self,
        operations: &[Operation],
        bindings: &mut Bindings,
        found: &mut impl FnMut(&Bindings),
    ) -> Result<()> {
        for (index, operation) in operations.iter().enumerate() {
            let scope =
                Scope { wakes: self.wakes, ..Scope::of_frame(self.system, self.who, self.frame, bindings) };
            let admit = |variable: usize, value| scope.admit(value, self.frame.variables[variable].of_type);
            let (variable, values): (_, Vec<Value>) = match operation {
                Operation::Check(condition) => {
                    let condition = &self.frame.guard[*condition];
                    if scope.test(&condition.test)? == condition.negated {
                        return Ok(());
                    }
                    continue;
                }
                Operation::Equate { variable, value } => {
                    let Some(value) = scope.evaluate(value)?.and_then(|value| admit(*variable, value)) else {
                        return Ok(());
                    };
                    bindings[*variable] = Binding::One(value);
                    continue;
                }
                Operation::Fail => return Ok(()),
                Operation::EachKey { variable, slot } => {
                    let keys = scope.entries(slot)?.into_iter().filter_map(|(slot, _)| slot.key.value());
                    (*variable, keys.filter_map(|key| admit(*variable, key)).collect())
                }
                Operation::EachInstance { variable, declared, needs } => {
                    let concepts = self.instances(&scope, declared, *needs);
                    (
                        *variable,
                        concepts.into_iter().filter_map(|it| admit(*variable, Value::Concept(it))).collect(),
                    )
                }
            };
            return values.into_iter().try_for_each(|value| {
                bindings[variable] = Binding::One(value);
                self.extend(&operations[index + 1..], bindings, found)
            });
        }
        found(bindings);
        Ok(())
    }

    /// The concepts that may be solutions: from the beliefs held, where those are the fewer.
    fn instances(
        &self,
        scope: &Scope,
        declared: &[ConceptId],
        needs: Option<crate::ir::AttributeId>,
    ) -> Vec<ConceptId> {
        let created = self.system.population().created.len();
        if let (Holder::Beliefs(who), Some(attribute)) = (scope.store, needs)
            && self.system.accesses.is_none()
            && self.system.performer(who).beliefs.len() < declared.len() + created
        {
            let held = self.system.scan(scope.store, Region::named(attribute));
            let mut subjects: Vec<_> = held.map(|(slot, _)| slot.subject).collect();
            subjects.dedup();
            return subjects;
        }
        scope.depend_on(Subject::Creation);
        let first_created = self.system.model().concepts.len();
        declared
            .iter()
            .copied()
            .chain((first_created..first_created + created).map(|it| ConceptId(it as u32)))
            .collect()
    }
}
