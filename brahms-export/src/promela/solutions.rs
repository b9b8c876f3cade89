//! Every way in which a guard or a pattern can hold, each with the test for it.

use std::collections::BTreeSet;

use brahms_model::ir::{AttributeId, Comparison, Condition, Expr, KeyRef, Name, Test, Type};

use super::code::Code;
use super::evaluate::{Scope, names_in};
use super::term::{Constant, Term};
use super::translator::{Faults, Translator};

#[derive(Clone, Debug)]
pub struct Solution {
    pub test: Code,
    pub scope: Scope,
}

/// The solutions of some conditions, and what can go wrong in looking for them.
#[derive(Default)]
pub struct Search {
    pub solutions: Vec<Solution>,
    pub faults: Faults,
}

/// Where a name that is no concept gets its values.
enum Source<'a> {
    Key(AttributeId),
    Equal(&'a Expr),
}

impl Translator<'_> {
    /// `open` are the names to give values to.
    pub fn solve(&mut self, scope: &Scope, conditions: &[Condition], open: &impl Fn(Name) -> bool) -> Search {
        let mut search = Search::default();
        let start = Solution { test: Code::truth(true), scope: scope.clone() };
        self.extend(start, conditions.iter().collect(), open, &mut search);
        search
    }

    fn extend(
        &mut self,
        so_far: Solution,
        mut left: Vec<&Condition>,
        open: &impl Fn(Name) -> bool,
        search: &mut Search,
    ) {
        if so_far.test.is_false() || !self.afford(10) {
            return;
        }
        if left.is_empty() {
            return search.solutions.push(so_far);
        }
        let Solution { test, scope } = &so_far;
        let waiting = |condition: &Condition| -> Vec<Name> {
            let names = names_in(|mut visit| condition.test.walk(&mut visit)).into_iter();
            names.filter(|&name| open(name) && scope.get(name).is_none()).collect()
        };
        let is_concept = |name| self.type_of(scope, name).is_concept();
        let ready = |condition: &&Condition| {
            is_solvable(condition, &|name| is_concept(name) || !open(name) || scope.get(name).is_some())
        };
        let index = left.iter().position(ready).unwrap_or(0);
        let (condition, names) = (left[index], waiting(left[index]));

        let settled = |other| !names.contains(&other);
        let by_key = |&name: &Name| matches!(source(condition, name, &settled), Some(Source::Key(_)));
        let next = names
            .iter()
            .copied()
            .find(|&name| is_concept(name))
            .or(names.iter().copied().find(by_key))
            .or(names.first().copied());
        self.place = Some(condition.span);
        let mut faults = Faults::default();
        let values: Vec<(Code, Term)> = match next {
            None => {
                let truth = self.test(scope, &condition.test, &mut faults);
                search.faults.add(test, &faults);
                left.remove(index);
                let test = test & if condition.negated { !truth } else { truth };
                return self.extend(Solution { test, scope: so_far.scope }, left, open, search);
            }
            Some(name) => self.values_for(scope, name, source(condition, name, &settled), &mut faults),
        };
        search.faults.add(test, &faults);
        for (possible, value) in values {
            let scope = scope.with(next.expect("a name was chosen"), value);
            self.extend(Solution { test: test & possible, scope }, left.clone(), open, search);
        }
    }

    fn values_for(
        &mut self,
        scope: &Scope,
        name: Name,
        source: Option<Source>,
        faults: &mut Faults,
    ) -> Vec<(Code, Term)> {
        let of_type = self.type_of(scope, name);
        if of_type == Type::Double {
            self.refuse_double("a variable of type `double`");
        }
        let constants: BTreeSet<Constant> = match source {
            _ if of_type.is_concept() => {
                let equal = match source {
                    Some(Source::Equal(other @ (Expr::Slot(_) | Expr::Name(_)))) => {
                        Some(other).filter(|it| is_plain(scope, it))
                    }
                    _ => None,
                };
                let concepts: Vec<_> = match equal {
                    Some(other) => self.value(scope, other).domain.concepts().collect(),
                    None => self.model.concept_ids().collect(),
                };
                concepts
                    .into_iter()
                    .filter(|&id| of_type.ranges_over(self.model.concept(id)))
                    .map(Constant::concept)
                    .collect()
            }
            Some(Source::Key(attribute)) => {
                let keys = self
                    .slots(scope.store)
                    .filter(|slot| slot.attribute == attribute)
                    .filter_map(|slot| Constant::from_key(slot.key));
                keys.filter(|key| self.fits(of_type, key.0)).collect()
            }
            Some(Source::Equal(other)) => {
                let value = self.evaluate(scope, other, faults);
                let fits = |tag| self.fits(of_type, tag);
                return vec![(value.has_any(fits), value.given(fits))];
            }
            None => BTreeSet::new(),
        };
        constants.into_iter().map(|constant| (Code::truth(true), constant.term())).collect()
    }
}

/// Whether it has no arithmetic, which could meet a fault, and all its names have values.
fn is_plain(scope: &Scope, expr: &Expr) -> bool {
    let mut is_plain = true;
    expr.walk(&mut |part| is_plain &= part.operation().is_none() && scope.unbound(part).is_none());
    is_plain
}

/// Whether a condition can give values to all its names but those that are `listed` some other way.
pub fn is_solvable(condition: &Condition, listed: &dyn Fn(Name) -> bool) -> bool {
    let names = names_in(|mut visit| condition.test.walk(&mut visit));
    names.into_iter().all(|name| listed(name) || source(condition, name, listed).is_some())
}

/// How a condition gives values to a name, if the `settled` names and its keys have theirs.
fn source<'a>(condition: &'a Condition, name: Name, settled: &dyn Fn(Name) -> bool) -> Option<Source<'a>> {
    if condition.negated {
        return None;
    }
    let key_of =
        |name| condition.test.slots().into_iter().find(|slot| slot.key == KeyRef::Is(Expr::Name(name)));
    if let Some(slot) = key_of(name) {
        return Some(Source::Key(slot.attribute));
    }
    let Test::Compare(left, Comparison::Equal, right) = &condition.test else { return None };
    let evaluable = |expr: &Expr| {
        names_in(|mut visit| expr.walk(&mut visit))
            .into_iter()
            .all(|other| settled(other) || key_of(other).is_some())
    };
    let mut sides = [(left, right), (right, left)].into_iter();
    sides
        .find(|(alone, other)| **alone == Expr::Name(name) && evaluable(other))
        .map(|(_, other)| Source::Equal(other))
}
