//! Concludes, the draws that they make, and whether running some would change anything.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::ir::{AttributeKind, Comparison, Conclude, Expr, Frame, Key, KeyRef, Slot, Type, Value};
use brahms_syntax::Span;

use super::code::{Code, Tag};
use super::evaluate::{Address, Scope, names_in};
use super::term::Term;
use super::translator::{Faults, Translator};
use super::variables::Store;

/// The limit on the falls of chance that one test of futility goes through.
const MOST_OUTCOMES: usize = 1024;

/// Which ways a draw can fall.
pub struct Odds {
    pub can_succeed: Code,
    pub can_fail: Code,
}

/// What a conclude would do.
struct Change {
    /// False where it is skipped.
    applies: Code,
    writes: Vec<(Code, Slot, Term)>,
    draws: [(Store, Odds); 2],
    faults: Faults,
}

type Supposed = BTreeMap<(Store, Slot), Term>;

impl Translator<'_> {
    pub fn conclude(&mut self, scope: &Scope, conclude: &Conclude) {
        self.note(self.request.sources.snippet(conclude.span));
        for (member, scope) in self.conclude_scopes(scope, conclude) {
            self.when(&member, |this| {
                let change = this.change(&scope, conclude, true);
                this.when(&change.applies, |this| {
                    for (store, odds) in &change.draws {
                        this.draw(odds, |this| {
                            for (test, slot, value) in &change.writes {
                                this.when(test, |this| this.store(*store, *slot, value));
                            }
                        });
                    }
                });
                this.release();
            });
        }
    }

    fn conclude_scopes(&mut self, scope: &Scope, conclude: &Conclude) -> Vec<(Code, Scope)> {
        self.place = Some(conclude.span);
        self.combinations(scope, &names_in(|mut visit| conclude.walk(&mut visit)))
    }

    /// If it is `performed`, its faults are checked, and what it reads is held against its own writes.
    fn change(&mut self, scope: &Scope, conclude: &Conclude, performed: bool) -> Change {
        let mut faults = Faults::default();
        let mut target = self.address(scope, &conclude.target, &mut faults);
        let whole = match &conclude.value {
            Expr::Slot(source) if conclude.target.key == KeyRef::Whole => {
                Some(self.address(scope, source, &mut faults))
            }
            _ => None,
        };
        let mut met = Faults::default();
        let mut value =
            if whole.is_some() { Term::absent() } else { self.evaluate(scope, &conclude.value, &mut met) };
        faults.add(&Code::any(self.places(&target, conclude.span).into_iter().map(|(test, _)| test)), &met);
        let certainties = [
            (Store::Facts, &conclude.fact_certainty),
            (Store::Beliefs(scope.performer), &conclude.belief_certainty),
        ];
        let mut percents = certainties.map(|(_, certainty)| self.percent(scope, certainty));

        let plan = |this: &mut Self, target: &Address, value: &Term| match &whole {
            Some(source) => this.entries(scope, source, target),
            None => {
                let places = this.places(target, conclude.span);
                let placed = Code::any(places.iter().map(|(test, _)| test.clone()));
                let only = places.len() == 1;
                let writes = places.into_iter().map(|(test, slot)| {
                    this.require_exact(slot);
                    (if only { Code::truth(true) } else { test }, slot, value.given_present())
                });
                (value.present() & placed, writes.collect::<Vec<_>>())
            }
        };
        let (applies, _) = plan(self, &target, &value);
        for percent in &percents {
            faults.error(&applies & out_of_range(percent), BAD_CERTAINTY, conclude.span);
        }
        if performed {
            self.check(&faults);
            let mut hold = |term: &mut Term, reads: bool| {
                if reads {
                    *term = self.hold(term);
                }
            };
            hold(&mut value, !conclude.value.slots().is_empty());
            hold(&mut percents[1], true);
            for term in std::iter::once(&mut target.subject).chain(&mut target.key) {
                hold(term, !conclude.target.inner_slots().is_empty());
            }
        }
        let (applies, writes) = plan(self, &target, &value);
        Change {
            applies,
            writes,
            draws: [0, 1].map(|index| (certainties[index].0, odds(&percents[index]))),
            faults,
        }
    }

    /// Every slot that an address can stand for, held or not.
    fn places(&mut self, address: &Address, span: Span) -> Vec<(Code, Slot)> {
        let attribute = self.model.attribute(address.attribute);
        let keys = match address.key.as_ref().map(Term::cases) {
            None => vec![(Code::truth(true), Key::None)],
            Some(Some(cases)) => {
                let allowed =
                    |key: &Key| attribute.kind == AttributeKind::Map || matches!(key, Key::Concept(_));
                cases
                    .into_iter()
                    .filter_map(|(test, value)| Some((test, value.key().filter(allowed)?)))
                    .collect()
            }
            Some(None) => {
                let what = format!("the map `{}`, whose keys have no small bound", attribute.name);
                self.refuse(&what, span, "each entry needs a variable of its own; bound the key with `mod`");
                Vec::new()
            }
        };
        let mut places = Vec::new();
        for (is_subject, subject) in address.subject.concepts() {
            places.extend(keys.iter().map(|(is_key, key)| {
                (&is_subject & is_key, Slot { subject, attribute: address.attribute, key: *key })
            }));
        }
        places
    }

    /// The writes of a whole-map conclude, and whether there are any.
    fn entries(
        &mut self,
        scope: &Scope,
        source: &Address,
        target: &Address,
    ) -> (Code, Vec<(Code, Slot, Term)>) {
        let mut writes = Vec::new();
        for (is_source, entry) in self.held_at(scope.store, source) {
            let value = self.read(scope.store, entry);
            for (is_target, subject) in target.subject.concepts() {
                let slot = Slot { subject, attribute: target.attribute, key: entry.key };
                writes.push((&is_source & is_target & value.present(), slot, value.given_present()));
            }
        }
        (Code::any(writes.iter().map(|write| write.0.clone())), writes)
    }

    /// A certainty. Spin knows no odds, so 50 stands for every fraction.
    pub fn percent(&mut self, scope: &Scope, certainty: &Expr) -> Term {
        match certainty {
            Expr::Value(Value::Double(percent)) if percent.get().fract() == 0.0 => {
                Term::integer(percent.get() as i64)
            }
            Expr::Value(Value::Double(_)) => Term::integer(50),
            _ => self.value(scope, certainty),
        }
    }

    pub fn draw(&mut self, odds: &Odds, success: impl FnOnce(&mut Self)) {
        if odds.can_fail.is_false() || odds.can_succeed.is_false() {
            return self.when(&odds.can_succeed, success);
        }
        let success = self.capture(success);
        if !success.is_empty() {
            self.choose(vec![(odds.can_succeed.clone(), success), (odds.can_fail.clone(), Vec::new())]);
        }
    }

    /// Whether running a frame's concludes could change a slot, or meet an error.
    pub fn could_change(&mut self, scope: &Scope, frame: &Frame) -> Code {
        let mut steps = Vec::new();
        for conclude in frame.concludes() {
            steps.extend(
                self.conclude_scopes(scope, conclude)
                    .into_iter()
                    .map(|(member, scope)| (member, scope, conclude)),
            );
        }
        // While no slot is written twice, nothing is undone, and the first change reads the stores as they are.
        let (mut written, mut overlap, mut changes) = (BTreeSet::new(), false, Vec::new());
        for (member, scope, conclude) in &steps {
            let change = self.change(scope, conclude, false);
            let slots: BTreeSet<Slot> = change.writes.iter().map(|write| write.1).collect();
            overlap |= !written.is_disjoint(&slots);
            written.extend(slots);
            let differs = change.draws.iter().map(|(store, odds)| {
                &odds.can_succeed
                    & Code::any(
                        change
                            .writes
                            .iter()
                            .map(|(test, slot, value)| test & !self.read(*store, *slot).same(value)),
                    )
            });
            changes.push(member & (change.faults.any() | (&change.applies & Code::any(differs))));
        }
        if overlap { self.could_end_changed(&steps, frame) } else { Code::any(changes) }
    }

    /// Follows every fall of chance through the concludes, and compares each end with the present.
    fn could_end_changed(&mut self, steps: &[(Code, Scope, &Conclude)], frame: &Frame) -> Code {
        let (mut outcomes, mut changes) = (vec![(Code::truth(true), Supposed::new())], Vec::new());
        for (member, scope, conclude) in steps {
            for (possible, supposed) in std::mem::take(&mut outcomes) {
                self.supposed = supposed.clone();
                let change = self.change(scope, conclude, false);
                changes.push(&possible & member & change.faults.any());
                let mut falls = vec![(possible, supposed)];
                for (store, odds) in &change.draws {
                    for (possible, before) in std::mem::take(&mut falls) {
                        self.supposed = before.clone();
                        let applies = member & &change.applies;
                        falls.push((
                            &possible & &odds.can_succeed,
                            self.suppose(*store, &applies, &change.writes),
                        ));
                        falls.push((possible & &odds.can_fail, before));
                    }
                    falls.retain(|(possible, _)| !possible.is_false());
                }
                outcomes.extend(falls);
            }
            if outcomes.len() > MOST_OUTCOMES {
                let what = format!(
                    "the futility of `{}`, where chance can fall in over {MOST_OUTCOMES} ways",
                    frame.name
                );
                self.refuse(&what, frame.span, "split the frame, or conclude each slot once");
                outcomes.clear();
            }
        }
        self.supposed.clear();
        let changed = |supposed: &Supposed| {
            Code::any(supposed.iter().map(|(&(store, slot), value)| !self.read(store, slot).same(value)))
        };
        changes.extend(outcomes.iter().map(|(possible, supposed)| possible & changed(supposed)));
        Code::any(changes)
    }

    fn suppose(&mut self, store: Store, applies: &Code, writes: &[(Code, Slot, Term)]) -> Supposed {
        for (test, slot, value) in writes {
            let value = value.or_else(&(applies & test), &self.read(store, *slot));
            if self.afford(value.tag.size().saturating_add(value.number.size())) {
                self.supposed.insert((store, *slot), value);
            }
        }
        self.supposed.clone()
    }

    /// An argument as its parameter holds it.
    pub fn as_parameter(&mut self, of_type: Type, value: &Term) -> Term {
        if of_type == Type::Double && !value.has(Tag::Number).is_false() {
            self.refuse_double("a parameter of type `double`");
        }
        value.given_present()
    }
}

pub const BAD_CERTAINTY: &str = "a certainty is no number from 0 to 100";

pub fn out_of_range(percent: &Term) -> Code {
    !(percent.compare(Comparison::GreaterOrEqual, &Term::integer(0))
        & percent.compare(Comparison::LessOrEqual, &Term::integer(100)))
}

pub fn odds(percent: &Term) -> Odds {
    Odds {
        can_succeed: percent.compare(Comparison::Greater, &Term::integer(0)),
        can_fail: !percent.compare(Comparison::GreaterOrEqual, &Term::integer(100)),
    }
}
