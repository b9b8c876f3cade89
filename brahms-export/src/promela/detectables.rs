//! Detectables: when they are live, what they notice, and whether they hold.

use brahms_model::ir::{
    Action, AttributeKind, Comparison, Condition, Detectable, DetectableKey, Expr, KeyRef, Slot, SlotRef,
    Test,
};

use super::code::Code;
use super::concludes::{BAD_CERTAINTY, odds, out_of_range};
use super::evaluate::{Scope, names_in};
use super::instances::{Instance, Status, calls};
use super::solutions::is_solvable;
use super::term::Term;
use super::translator::{Faults, Translator};
use super::variables::Store;

/// A detectable of one workframe instance: its own, or one that a composite lends it.
#[derive(Clone)]
pub struct Watcher {
    pub detectable: DetectableKey,
    pub scope: Scope,
    /// Whether it counts now, for a current workframe and for one in impasse.
    pub while_current: Code,
    pub in_impasse: Code,
    /// The flag that `Det_watch` sets.
    pub watching: Code,
}

impl Watcher {
    pub fn counts(&self) -> Code {
        self.while_current.clone() | &self.in_impasse
    }
}

impl Translator<'_> {
    pub fn find_watchers(&mut self) -> Vec<Watcher> {
        let performers = self.performers.clone();
        performers
            .iter()
            .flat_map(|performer| performer.level.all_work())
            .flat_map(|instance| self.watchers_of(instance))
            .collect()
    }

    pub fn watchers_of(&mut self, instance: &Instance) -> Vec<Watcher> {
        let frame = &self.model.frames[instance.frame];
        let mut listed: Vec<_> = frame
            .detectables
            .iter()
            .map(|&key| (key, instance.scope.clone(), Code::truth(true), "watching"))
            .collect();
        for (step, call) in calls(frame) {
            for &key in self.composite(call).map_or(&[][..], |composite| &composite.detectables) {
                if self.model.detectables[key].at_percent.is_none() {
                    listed.push((
                        key,
                        self.activity_scope(instance, step, call, 0),
                        instance.in_step(step),
                        "watching_composite",
                    ));
                }
            }
        }
        let watcher = |(key, scope, open, flag): (DetectableKey, Scope, Code, &str)| {
            let detectable = &self.model.detectables[key];
            let whenever = detectable.at_percent.is_none();
            let holding = match detectable.action {
                Action::Impasse if !whenever => self.mark_flag(instance, key, "holding"),
                action => Code::truth(action == Action::Impasse),
            };
            Watcher {
                detectable: key,
                scope,
                while_current: Code::truth(whenever) & instance.is(Status::Current) & &open,
                in_impasse: holding & instance.is(Status::Impasse) & open,
                watching: self.counter_of(&instance.name, flag, 1),
            }
        };
        listed.into_iter().map(watcher).collect()
    }

    /// A flag of a `when(N)` detectable.
    pub fn mark_flag(&mut self, instance: &Instance, key: DetectableKey, what: &str) -> Code {
        let wanted = format!("{}_{}_{what}", instance.name, self.model.detectables[key].name);
        self.flag(format!("{} {key:?} {what}", instance.name), &wanted)
    }

    /// Whether the whole pattern is true, for some match of its open names.
    pub fn holds(&mut self, scope: &Scope, key: DetectableKey, faults: &mut Faults) -> Code {
        let Detectable { pattern, span, .. } = &self.model.detectables[key];
        let condition = |test: Test| Condition { negated: false, test, span: *span };
        let names = names_in(|mut visit| pattern.walk(&mut visit));
        let mut matches = Vec::new();
        for (member, scope) in self.combinations(scope, &names) {
            let listed = |name| scope.get(name).is_some() || self.type_of(&scope, name).is_concept();
            let mut conditions = vec![condition(pattern.clone())];
            if !is_solvable(&conditions[0], &listed) {
                // Some value of the open name satisfies the comparison, if its slots can be compared at all.
                let is_bare = |side: &Expr| !matches!(side, Expr::Binary(_) | Expr::Negate(..));
                let takes_unknown = matches!(pattern, Test::Compare(left, Comparison::Equal | Comparison::NotEqual, right) if is_bare(left) && is_bare(right));
                let comparable = |slot: &SlotRef| {
                    let read = || Expr::Slot(Box::new(slot.clone()));
                    if takes_unknown {
                        Test::Present(slot.clone())
                    } else {
                        Test::Compare(read(), Comparison::LessOrEqual, read())
                    }
                };
                conditions = pattern.slots().into_iter().map(comparable).map(condition).collect();
            }
            let search = self.solve(&scope, &conditions, &|_| true);
            faults.add(&member, &search.faults);
            matches.push(member & Code::any(search.solutions.into_iter().map(|solution| solution.test)));
        }
        Code::any(matches)
    }

    /// Writes a belief, or a fact, which each live detectable that matches it then notices.
    pub fn store(&mut self, store: Store, slot: Slot, value: &Term) {
        self.write(store, slot, value);
        if store == Store::Facts {
            for watcher in self.watchers.clone().iter() {
                let patterns = self.model.detectables[watcher.detectable].pattern.left_slots();
                let matched = Code::any(
                    patterns.into_iter().map(|pattern| self.notices(&watcher.scope, pattern, slot)),
                );
                let test = &watcher.watching & watcher.counts() & matched;
                self.when(&test, |this| this.notice(&watcher.scope, watcher.detectable, slot, value));
            }
        }
    }

    /// Notices every fact that matches.
    pub fn look(&mut self, scope: &Scope, key: DetectableKey) {
        let patterns = self.model.detectables[key].pattern.left_slots();
        let mut facts: Vec<Slot> = Vec::new();
        for pattern in &patterns {
            let matching = self
                .slots(Store::Facts)
                .filter(|slot| slot.attribute == pattern.attribute && !facts.contains(slot));
            facts.extend(matching.collect::<Vec<_>>());
        }
        for slot in facts {
            let fact = self.read(Store::Facts, slot);
            let matched = Code::any(patterns.iter().map(|pattern| self.notices(scope, pattern, slot)));
            self.when(&(matched & fact.present()), |this| {
                this.notice(scope, key, slot, &fact.given_present())
            });
        }
    }

    fn notice(&mut self, scope: &Scope, key: DetectableKey, slot: Slot, value: &Term) {
        let detectable = &self.model.detectables[key];
        self.note(format!("{} notices, by {}", self.model.concept(scope.performer).name, detectable.name));
        let percent = self.percent(scope, &detectable.certainty);
        self.fail_if(out_of_range(&percent), BAD_CERTAINTY, detectable.span);
        self.draw(&odds(&percent), |this| this.write(Store::Beliefs(scope.performer), slot, value));
    }

    /// A relation's right side plays no part in what is noticed.
    fn notices(&mut self, scope: &Scope, pattern: &SlotRef, slot: Slot) -> Code {
        if pattern.attribute != slot.attribute {
            return Code::truth(false);
        }
        let is_relation = self.model.attribute(slot.attribute).kind == AttributeKind::Relation;
        let pattern =
            SlotRef { key: if is_relation { KeyRef::Whole } else { pattern.key.clone() }, ..pattern.clone() };
        let combinations = self.combinations(scope, &names_in(|mut visit| pattern.walk(&mut visit)));
        Code::any(
            combinations.into_iter().map(|(member, scope)| member & self.matches(&scope, &pattern, slot)),
        )
    }
}
