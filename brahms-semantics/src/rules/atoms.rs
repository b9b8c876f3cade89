//! The truth of a property's atoms in one state.

use std::cmp::Ordering;

use brahms_model::ir::{Atom, AtomId, ConceptId, Count, EndCondition, Test, Time, Type, Value, Who};

use super::scope::Scope;
use crate::error::{Result, RunError};
use crate::state::{Binding, Holder, Status, System};

/// What a property sees that is not in the system itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub time: Time,
    pub settled: bool,
    pub finished: bool,
}

impl System<'_> {
    pub fn is_true(&self, atom: &Atom, standing: Standing) -> bool {
        self.evaluate(atom, standing, &[]).unwrap_or(false)
    }

    /// What makes an [`Atom::Errs`] true.
    pub fn error_of(&self, errs: &Atom) -> Option<RunError> {
        let Atom::Errs(atom) = errs else { return None };
        self.evaluate(atom, Standing::default(), &[]).err()
    }

    /// For an atom that compares two numbers, the left less the right.
    pub fn margin(&self, atom: &Atom) -> Option<f64> {
        let (scope, left, right) = match atom {
            Atom::Fact(Test::Compare(left, _, right)) => {
                (Scope::new(self, ConceptId(0), Holder::Facts), left, right)
            }
            &Atom::Believes(Who::Is(who), Test::Compare(ref left, _, ref right)) => {
                (Scope::new(self, who, Holder::Beliefs(who)), left, right)
            }
            Atom::Count(count) => {
                return Some(self.count(count, &[], |_| false).ok()? as f64 - count.number as f64);
            }
            _ => return None,
        };
        Some(scope.evaluate(left).ok()??.number()? - scope.evaluate(right).ok()??.number()?)
    }

    /// See [`Atom::Waits`]. Whatever a performer starts or resumes, this is false just before or just after.
    pub fn waits(&self, who: ConceptId) -> bool {
        let work = self.work_of(who);
        let innermost = work.active().last().unwrap_or(work);
        let caller = self.innermost_workframe(who).and_then(|workframe| workframe.progress.as_ref());
        let composite = caller.and_then(|progress| self.model().activities[progress.activity].composite());
        innermost.under_way().all(|workframe| workframe.status == Status::Impasse)
            && (!innermost.is_empty()
                || composite.is_some_and(|it| it.end_condition == EndCondition::Detectable))
    }

    /// `members` has one for each count around the atom.
    fn evaluate(&self, atom: &Atom, standing: Standing, members: &[Binding]) -> Result<bool> {
        let concept = |who: &Who| match *who {
            Who::Is(who) => who,
            Who::Member(variable) => match members[variable as usize] {
                Binding::One(Value::Concept(member)) => member,
                _ => unreachable!("a count binds its variable to a concept"),
            },
        };
        let scope = |who, store| Scope { variables: members, ..Scope::new(self, who, store) };
        Ok(match atom {
            Atom::Believes(who, test) => scope(concept(who), Holder::Beliefs(concept(who))).test(test)?,
            Atom::Fact(test) => scope(ConceptId(0), Holder::Facts).test(test)?,
            Atom::Does(who, name) => {
                let levels = self.work_of(concept(who)).active();
                levels.filter_map(|level| level.current.as_ref()).any(|workframe| {
                    let model = self.model();
                    model.frames[workframe.instance.frame].name == *name
                        || workframe
                            .progress
                            .as_ref()
                            .is_some_and(|it| model.activities[it.activity].name == *name)
                })
            }
            Atom::Idle(who) => self.work_of(concept(who)).current.is_none(),
            Atom::Count(count) => {
                let accepts = |order| count.comparison.accepts(order);
                let is_known = |found| {
                    found > count.number
                        || (found == count.number && accepts(Ordering::Equal) == accepts(Ordering::Greater))
                };
                accepts(self.count(count, members, is_known)?.cmp(&count.number))
            }
            Atom::Errs(_) => self.error_of(atom).is_some(),
            Atom::Digits(atom, places) => {
                let (who, store) = match &**atom {
                    Atom::Believes(who, _) => (concept(who), Holder::Beliefs(concept(who))),
                    _ => (ConceptId(0), Holder::Facts),
                };
                let slot = atom.bare_slot().map(|slot| scope(who, store).slot(slot)).transpose()?.flatten();
                // The number of a created concept is not the same on every run, so it goes by its name.
                let value =
                    slot.and_then(|slot| scope(who, store).read(store, slot)).map(|value| match value {
                        Value::Concept(it) if self.created(it).is_some() => {
                            Value::Text(self.model().intern(self.name(it)))
                        }
                        _ => value,
                    });
                Value::code(value) & ((1 << places.end) - (1 << places.start)) != 0
            }
            Atom::Waits(who) => who.index() < self.performers.len() && self.waits(*who),
            Atom::WaitsFrom(first) => self.concepts().skip(first.index()).any(|who| self.waits(who)),
            Atom::Time(comparison, time) => comparison.accepts(standing.time.cmp(time)),
            Atom::Settled => standing.settled,
            Atom::Finished => standing.finished,
            Atom::Proposition(_) => false,
        })
    }

    fn count(&self, count: &Count, outer: &[Binding], is_enough: impl Fn(u64) -> bool) -> Result<u64> {
        let is_member = |&concept: &ConceptId| match (self.created(concept), count.over) {
            (None, over) => over.ranges_over(self.model().concept(concept)),
            (Some(created), Type::Instance(parent)) => created.ancestors.contains(&parent),
            (Some(created), over) => matches!(over, Type::Meta(kinds) if kinds.contains(created.kind)),
        };
        let (mut members, mut found) = (outer.to_vec(), 0);
        for member in self.concepts().filter(is_member) {
            if is_enough(found) {
                break;
            }
            members.push(Binding::One(Value::Concept(member)));
            let mut atom =
                |id: AtomId| self.evaluate(&count.atoms[id.index()], Standing::default(), &members);
            found += u64::from(count.body.evaluate(&mut atom)?);
            members.pop();
        }
        Ok(found)
    }
}
