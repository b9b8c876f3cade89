//! Patterns: tests and slots in which unbound names match anything of their type.

use brahms_model::ir::{
    AttributeKind, Comparison, DetectableKey, Expr, Key, KeyRef, Name, Slot, SlotRef, Test, Value,
};
use brahms_model::program::DetectablePlan;
use smallvec::SmallVec;

use super::scope::Scope;
use crate::error::Result;
use crate::state::{Binding, Holder, Region, Subject};

pub(super) type Trial = SmallVec<[(Name, Value); 2]>;

impl Scope<'_> {
    /// Whether the detectable's whole pattern is true, for some match of its wildcards.
    pub fn holds(&self, detectable: DetectableKey) -> Result<bool> {
        let pattern = &self.system.model().detectables[detectable].pattern;
        Scope { wakes: true, ..*self }.holds_for_some(pattern, self.system.program().detectable(detectable))
    }

    fn holds_for_some(&self, pattern: &Test, plan: &DetectablePlan) -> Result<bool> {
        let Some(&name) = plan.names.iter().find(|&&name| self.name(name).is_none()) else {
            return self.test(pattern);
        };
        let mut trials = Vec::new();
        if let Some(open) = plan.slots.iter().find(|slot| self.is_open(slot)) {
            for (slot, _) in self.scan(self.store, self.region(open, false)?) {
                trials.extend(self.unify(open, slot, false)?);
            }
        } else {
            let Some(values) = self.candidates(name, pattern)? else {
                return self.holds_for_any_value(pattern, plan);
            };
            let extended = |value| self.trial.iter().copied().chain([(name, value)]).collect();
            trials.extend(values.into_iter().map(extended));
        }
        for trial in &trials {
            if (Scope { trial, ..*self }).holds_for_some(pattern, plan)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// With a number, truth or text free to be anything, the test asks only that its sides can be compared.
    fn holds_for_any_value(&self, pattern: &Test, plan: &DetectablePlan) -> Result<bool> {
        let Test::Compare(left, comparison, right) = pattern else { return Ok(false) };
        let open = plan.names.iter().filter(|&&name| self.name(name).is_none());
        let trial: Trial =
            self.trial.iter().copied().chain(open.map(|&name| (name, Value::Integer(1)))).collect();
        let scope = Scope { trial: &trial, ..*self };
        let is_ordering = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let suits = |value: Value| !is_ordering || value.number().is_some();
        Ok(scope.evaluate(left)?.is_some_and(suits) && scope.evaluate(right)?.is_some_and(suits))
    }

    /// The values worth trying for a name that is in no slot; `None` if they cannot be listed.
    fn candidates(&self, name: Name, pattern: &Test) -> Result<Option<Vec<Value>>> {
        if let Some(values) = self.collected(name) {
            return Ok(Some(values.to_vec()));
        }
        let of_type = self.type_of(name);
        if let Test::Compare(left, Comparison::Equal, right) = pattern {
            for (side, other) in [(left, right), (right, left)] {
                if *side == Expr::Name(name)
                    && let Some(value) = self.evaluate(other)?
                {
                    return Ok(Some(self.admit(value, of_type).into_iter().collect()));
                }
            }
        }
        if !of_type.is_concept() {
            return Ok(None);
        }
        self.depend_on(Subject::Creation);
        Ok(Some(
            self.system.present_concepts().filter_map(|it| self.admit(Value::Concept(it), of_type)).collect(),
        ))
    }

    /// The present slots of a store that match. With `any_pair`, a relation's right side plays no part.
    pub fn matching(&self, holder: Holder, pattern: &SlotRef, any_pair: bool) -> Result<Matches> {
        let mut matches = Matches::new();
        if self.is_open(pattern)
            || matches!(pattern.key, KeyRef::Whole)
            || self.ignores_key(pattern, any_pair)
        {
            for (slot, value) in self.scan(holder, self.region(pattern, any_pair)?) {
                if self.unify(pattern, slot, any_pair)?.is_some() {
                    matches.push((slot, value));
                }
            }
        } else if let Some(slot) = self.slot(pattern)?
            && let Some(value) = self.read(holder, slot)
        {
            return Ok(Matches::from_buf([(slot, value)]));
        }
        Ok(matches)
    }

    /// The values that make the pattern name this slot, if any do.
    pub fn unify(&self, pattern: &SlotRef, slot: Slot, any_pair: bool) -> Result<Option<Trial>> {
        let mut trial = Trial::from_slice(self.trial);
        let agrees = pattern.attribute == slot.attribute
            && self.unify_part(&pattern.subject, Value::Concept(slot.subject), &mut trial)?
            && match (&pattern.key, slot.key.value()) {
                (KeyRef::Is(key), Some(value)) if !self.ignores_key(pattern, any_pair) => {
                    self.unify_part(key, value, &mut trial)?
                }
                _ => true,
            };
        Ok(agrees.then_some(trial))
    }

    fn unify_part(&self, part: &Expr, value: Value, trial: &mut Trial) -> Result<bool> {
        let scope = Scope { trial, ..*self };
        let Some(name) = scope.open_name(part) else {
            // A subject or key that is itself a slot with a wildcard in it.
            if let Expr::Slot(inner) = part
                && scope.is_open(inner)
            {
                return Ok(scope.matching(self.store, inner, false)?.iter().any(|&(_, held)| held == value));
            }
            return Ok(scope.evaluate(part)? == Some(value));
        };
        let fits = match self.collected(name) {
            Some(values) => values.contains(&value),
            None => self.admit(value, self.type_of(name)).is_some(),
        };
        trial.push((name, value));
        Ok(fits)
    }

    /// A region that holds every slot that the pattern can match.
    pub fn region(&self, pattern: &SlotRef, any_pair: bool) -> Result<Region> {
        let key = match &pattern.key {
            KeyRef::Is(key) if !self.ignores_key(pattern, any_pair) => {
                self.evaluate(key)?.and_then(Key::from_value)
            }
            _ => None,
        };
        Ok(Region { subject: self.concept(&pattern.subject)?, attribute: Some(pattern.attribute), key })
    }

    fn ignores_key(&self, pattern: &SlotRef, any_pair: bool) -> bool {
        any_pair && self.system.model().attribute(pattern.attribute).kind == AttributeKind::Relation
    }

    fn is_open(&self, pattern: &SlotRef) -> bool {
        let open = |part: &Expr| match part {
            Expr::Slot(inner) => self.is_open(inner),
            _ => self.open_name(part).is_some(),
        };
        open(&pattern.subject) || matches!(&pattern.key, KeyRef::Is(key) if open(key))
    }

    fn open_name(&self, expr: &Expr) -> Option<Name> {
        if let Expr::Name(name) = expr { self.name(*name).is_none().then_some(*name) } else { None }
    }

    fn collected(&self, name: Name) -> Option<&[Value]> {
        let Name::Variable(index) = name else { return None };
        if let Binding::All(values) = self.variables.get(index as usize)? { Some(values) } else { None }
    }
}

pub(super) type Matches = SmallVec<[(Slot, Value); 1]>;

/// Every combination of values for these `collectall` variables, the last varying fastest.
pub(super) fn combinations(bindings: &[Binding], variables: &[usize]) -> Vec<Trial> {
    variables.iter().fold(vec![Trial::new()], |trials, &variable| {
        let Binding::All(values) = &bindings[variable] else { return trials };
        let name = Name::Variable(variable as u32);
        let extend = |trial: &Trial, &value| trial.iter().copied().chain([(name, value)]).collect();
        trials.iter().flat_map(|trial| values.iter().map(move |value| extend(trial, value))).collect()
    })
}
