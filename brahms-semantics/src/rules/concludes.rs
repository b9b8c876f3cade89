//! Concludes, the writes that all rules share, and futility.

use brahms_model::analysis::Need;
use brahms_model::ir::{ConceptId, Conclude, Expr, FrameKey, Key, KeyRef, Name, Slot, SlotRef, Step, Value};
use brahms_syntax::Span;

use super::Turn;
use super::arithmetic::convert;
use super::pattern::{Trial, combinations};
use super::scope::Scope;
use crate::choice::{Draw, DrawKind};
use crate::error::Result;
use crate::event::{Cause, Event};
use crate::state::{Holder, Instance};

/// A conclude with its right side evaluated.
struct Conclusion {
    first: (Slot, Value),
    /// The other entries of a whole map.
    rest: Vec<(Slot, Value)>,
    belief_odds: f64,
    fact_odds: f64,
}

impl Turn<'_, '_> {
    /// Performs the conclude at `step`, once for each value of the `collectall` variables that it mentions.
    #[inline(always)]
    pub(super) fn conclude(&mut self, instance: &Instance, step: usize, conclude: &Conclude) -> Result<()> {
        let collected = &self.program().frame(instance.frame).steps[step].collected;
        if collected.is_empty() {
            return self.conclude_once(instance, step, conclude, &[]);
        }
        let trials = combinations(&instance.bindings, collected);
        trials.iter().try_for_each(|trial| self.conclude_once(instance, step, conclude, trial))
    }

    fn conclude_once(
        &mut self,
        instance: &Instance,
        step: usize,
        conclude: &Conclude,
        trial: &[(Name, Value)],
    ) -> Result<()> {
        let (who, span) = (self.who, conclude.span);
        let scope = Scope { trial, ..Scope::of_instance(self.system, who, instance) };
        let need = self
            .system
            .relevance
            .as_ref()
            .map_or(Need::Value, |it| it.of_conclude(who, instance.frame, step));
        let Some(conclusion) = scope.conclusion(conclude, need)? else {
            if self.must_warn(span) {
                self.warn(span, format!("a conclude was skipped, because {}", scope.why_skipped(conclude)));
            }
            return Ok(());
        };
        let slot = conclusion.first.0;
        let believed =
            self.draw(Draw { who, kind: DrawKind::Belief, slot, odds: conclusion.belief_odds, span });
        let happened = self.draw(Draw { who, kind: DrawKind::Fact, slot, odds: conclusion.fact_odds, span });
        let cause = Cause::Conclude(instance.frame, step);
        self.write_concluded(conclusion.first, happened, believed, cause)?;
        for write in conclusion.rest {
            self.write_concluded(write, happened, believed, cause)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_concluded(
        &mut self,
        (slot, value): (Slot, Value),
        happened: bool,
        believed: bool,
        cause: Cause,
    ) -> Result<()> {
        if happened {
            self.write_fact(slot, Some(value), cause)?;
        }
        if believed {
            self.write_belief(self.who, slot, Some(value), cause);
        }
        Ok(())
    }

    /// Whether anyone would learn something from a warning at this place.
    fn must_warn(&self, span: Span) -> bool {
        let is_news = self.system.agenda.is_some() && self.system.warnings().iter().all(|it| it.0 != span);
        is_news || self.events.is_some()
    }

    pub(super) fn warn(&mut self, span: Span, message: String) {
        let who = self.who;
        self.tell(|| Event::Warning { who, span, message: message.clone() });
        if let Some(agenda) = &mut self.system.agenda
            && agenda.warnings.iter().all(|it| it.0 != span)
        {
            agenda.warnings.push((span, message));
        }
    }

    #[inline(always)]
    pub(super) fn draw(&mut self, draw: Draw) -> bool {
        if draw.odds <= 0.0 || draw.odds >= 1.0 {
            return draw.odds >= 1.0;
        }
        self.branched = true;
        self.chooser.chance(self.system, &draw)
    }

    #[inline(always)]
    pub(super) fn write_belief(&mut self, who: ConceptId, slot: Slot, value: Option<Value>, cause: Cause) {
        if self.system.write(Holder::Beliefs(who), slot, value) {
            self.tell(|| Event::Belief { who, slot, value, cause });
        }
    }

    pub(super) fn write_fact(&mut self, slot: Slot, value: Option<Value>, cause: Cause) -> Result<()> {
        let who = self.who;
        if self.system.write(Holder::Facts, slot, value) {
            self.tell(|| Event::Fact { who, slot, value, cause });
        }
        value.map_or(Ok(()), |value| self.det_notice(slot, value))
    }
}

impl Scope<'_> {
    /// `None` if the conclude is to be skipped.
    #[inline(always)]
    fn conclusion(&self, conclude: &Conclude, need: Need) -> Result<Option<Conclusion>> {
        let target = match &conclude.target {
            SlotRef { subject, attribute, key: KeyRef::Is(key), .. } if need == Need::Nothing => {
                let named = self.concept(subject)?.zip(self.outline(key)?.and_then(Key::from_value));
                named.map(|(subject, key)| Slot { subject, attribute: *attribute, key })
            }
            target => self.slot(target)?,
        };
        let Some(target) = target else { return Ok(None) };
        let (first, rest) = if let (KeyRef::Whole, Expr::Slot(source)) =
            (&conclude.target.key, &conclude.value)
        {
            let entries = self.entries(source)?.into_iter();
            let mut writes = entries.map(|(entry, value)| (Slot { key: entry.key, ..target }, value));
            let Some(first) = writes.next() else { return Ok(None) };
            (first, writes.collect())
        } else {
            let value = if need == Need::Value {
                self.operand(&conclude.value)
            } else {
                self.outline(&conclude.value)
            };
            let Some(value) = value? else { return Ok(None) };
            let of_type = self.system.program().slot_type(target, || self.system.ancestors(target.subject));
            ((target, convert(value, of_type, conclude.span)?), Vec::new())
        };
        let belief_odds = self.certainty(&conclude.belief_certainty, conclude.span)?;
        let fact_odds = self.certainty(&conclude.fact_certainty, conclude.span)?;
        Ok(Some(Conclusion { first, rest, belief_odds, fact_odds }))
    }

    /// Some value of the kind that an expression has, if it has one. It does no arithmetic.
    fn outline(&self, expr: &Expr) -> Result<Option<Value>> {
        let Some((left, _, right, _)) = expr.operation() else { return self.evaluate(expr) };
        Ok(match self.outline(left)?.zip(self.outline(right)?) {
            None | Some((Value::Unknown, _) | (_, Value::Unknown)) => None,
            Some((Value::Integer(_), other) | (other, _)) => Some(other.placeholder()),
        })
    }

    fn why_skipped(&self, conclude: &Conclude) -> String {
        let target = &conclude.target;
        let key = if let KeyRef::Is(key) = &target.key { Some(key) } else { None };
        let parts = [Some(&target.subject), key, Some(&conclude.value)];
        let missing = parts.into_iter().flatten().find(|part| self.outline(part) == Ok(None));
        missing.map_or_else(|| "its left side names no slot".to_owned(), |part| self.blame(part, None))
    }

    /// Whether running the frame's concludes would change nothing, however chance fell.
    pub fn is_futile(&self, frame: FrameKey) -> bool {
        let collected = self.system.program().frame(frame).steps.iter().map(|it| &it.collected);
        let mut concludes = smallvec::SmallVec::<[(&Conclude, Trial); 4]>::new();
        for (step, variables) in self.system.model().frames[frame].body.iter().zip(collected) {
            match step {
                Step::Conclude(conclude) if variables.is_empty() => concludes.push((conclude, Trial::new())),
                Step::Conclude(conclude) => {
                    concludes
                        .extend(combinations(self.variables, variables).into_iter().map(|it| (conclude, it)));
                }
                _ => return false,
            }
        }
        // Each entry is a fall of chance: the next conclude, and the changes so far.
        let mut falls = vec![(0, Vec::new())];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((mut next, mut imagined)) = falls.pop() {
            while let Some((conclude, trial)) = concludes.get(next) {
                next += 1;
                let conclusion =
                    match (Scope { trial, imagined: &imagined, ..*self }).conclusion(conclude, Need::Value) {
                        Ok(Some(conclusion)) => conclusion,
                        Ok(None) => continue,
                        Err(_) => return false,
                    };
                let stores = [
                    (Holder::Beliefs(self.who), conclusion.belief_odds),
                    (Holder::Facts, conclusion.fact_odds),
                ];
                let mut others: Vec<Imagined> = Vec::new();
                for (holder, odds) in stores.into_iter().filter(|&(_, odds)| odds > 0.0) {
                    let missed = if odds < 1.0 {
                        [&others[..], std::slice::from_ref(&imagined)].concat()
                    } else {
                        Vec::new()
                    };
                    for changes in others.iter_mut().chain([&mut imagined]) {
                        self.imagine(changes, holder, &conclusion);
                    }
                    others.extend(missed);
                }
                let unseen =
                    others.into_iter().filter(|it| *it != imagined && seen.insert((next, it.clone())));
                falls.extend(unseen.map(|changes| (next, changes)));
            }
            if !imagined.is_empty() {
                return false;
            }
        }
        true
    }

    /// Adds writes to `changes`, which lists only the slots that differ from the present state.
    fn imagine(&self, changes: &mut Imagined, holder: Holder, conclusion: &Conclusion) {
        for &(slot, value) in [&conclusion.first].into_iter().chain(&conclusion.rest) {
            changes.retain(|change| (change.0, change.1) != (holder, slot));
            if self.read(holder, slot) != Some(value) {
                changes.push((holder, slot, value));
            }
        }
    }
}

type Imagined = Vec<(Holder, Slot, Value)>;
