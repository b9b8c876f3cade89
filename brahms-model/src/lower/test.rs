//! What stands in brackets: the tests of guards, patterns, transfers, and the changes of concludes.

use brahms_syntax::ast::{self, ExpressionKind, TestRest};
use brahms_syntax::{Diagnostic, Span};

use super::expression::{Scope, whole_map};
use super::types::{Typed, any_concept, describe_type, go_together};
use super::{Lowerer, error_at, warning_at};
use crate::ir::{AttributeKind, Comparison, Expr, KeyRef, SlotRef, Test, Topic, Transfer, Type, Value};

impl<'a> Lowerer<'a> {
    /// A comparison, a relation, or a bare slot.
    pub(super) fn test(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<Test> {
        match &tree.rest {
            TestRest::Nothing => self.slot(&tree.left, scope).map(|(slot, _)| Test::Present(slot)),
            TestRest::Comparison(_, right) if is_anything(right) && scope.wildcards.get().is_some() => {
                self.slot(&tree.left, scope).map(|(slot, _)| Test::Present(slot))
            }
            TestRest::Comparison(comparison, right) => self.comparison(&tree.left, *comparison, right, scope),
            TestRest::Relation { name, right: None, truth: None } => {
                self.pair(tree, *name, None, scope).map(Test::Present)
            }
            TestRest::Relation { .. } => {
                let (pair, truth) = self.pair_and_truth(tree, scope)?;
                Some(Test::Compare(Expr::Slot(Box::new(pair)), Comparison::Equal, truth))
            }
        }
    }

    /// A test in which wildcards may stand.
    pub(super) fn pattern(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<Test> {
        scope.wildcards.set(Some(0));
        let pattern = self.test(tree, scope);
        scope.wildcards.set(None);
        pattern
    }

    pub(super) fn transfer(&mut self, tree: &ast::Transfer, scope: &Scope<'a>) -> Option<Transfer> {
        scope.wildcards.set(Some(0));
        let topic = self.topic(&tree.pattern, scope);
        scope.wildcards.set(None);
        let (topic, written_value) = topic?;
        Some(Transfer { direction: tree.direction, topic, written_value, span: tree.pattern.span })
    }

    fn topic(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<(Topic, Option<Expr>)> {
        match &tree.rest {
            TestRest::Nothing => {
                let topic = self.value_or_map(&tree.left, None, scope)?;
                match topic.expr {
                    Expr::Slot(slot) => Some((Topic::Slots(*slot), None)),
                    _ => {
                        self.require_type(&topic, any_concept()).map(|()| (Topic::Concept(topic.expr), None))
                    }
                }
            }
            TestRest::Comparison(_, right) => {
                let (slot, of_type) = self.slot(&tree.left, scope)?;
                let mut written = None;
                if !is_anything(right) {
                    let value = self.value_or_map(right, Some(of_type), scope)?;
                    self.require_type(&value, of_type)?;
                    written = Some(value.expr).filter(|value| !whole_map(value) && slot.key != KeyRef::Whole);
                }
                Some((Topic::Slots(slot), written))
            }
            TestRest::Relation { name, right, .. } => {
                let right = right.as_ref().filter(|right| !is_anything(right));
                Some((Topic::Slots(self.pair(tree, *name, right, scope)?), None))
            }
        }
    }

    /// The slot that a conclude or an initial statement writes, its type, and its new value.
    pub(super) fn change(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<(SlotRef, Type, Expr)> {
        match &tree.rest {
            TestRest::Comparison(Comparison::Equal, right) => self.assignment(&tree.left, right, scope),
            TestRest::Relation { .. } => {
                self.pair_and_truth(tree, scope).map(|(pair, truth)| (pair, Type::Boolean, truth))
            }
            _ => {
                // It may be half typed.
                if self.is_indexing() {
                    self.test(tree, scope);
                }
                self.fail(
                    error_at(tree.span, format!("{} sets no value", self.quote(tree.span)))
                        .with_hint("write `subject.attribute = value`, or `subject relation other`"),
                )
            }
        }
    }

    pub(super) fn assignment(
        &mut self,
        left: &ast::Expression,
        right: &ast::Expression,
        scope: &Scope<'a>,
    ) -> Option<(SlotRef, Type, Expr)> {
        let Some((slot, of_type)) = self.slot(left, scope) else {
            self.check_alone(right, scope);
            return None;
        };
        let value = self.value_or_map(right, Some(of_type), scope)?;
        if slot.key != KeyRef::Whole {
            let value = self.require_single(value)?;
            self.require_match((left.span, of_type), &value, "store")?;
            self.note_passing(value.of_type, of_type);
            return Some((slot, of_type, value.expr));
        }
        if !whole_map(&value.expr) {
            let message =
                format!("{} is a whole map, so it can only be given another", self.quote(left.span));
            return self
                .fail(error_at(left.span, message).with_hint("to set one entry, give a key in brackets"));
        }
        Some((slot, of_type, value.expr))
    }

    /// Reports what is wrong with one side when the other has failed, and so gives it no type.
    fn check_alone(&mut self, side: &ast::Expression, scope: &Scope<'a>) {
        if self.bare_name(side, scope).is_none() {
            self.value_or_map(side, None, scope);
        }
    }

    pub(super) fn slot(&mut self, tree: &ast::Expression, scope: &Scope<'a>) -> Option<(SlotRef, Type)> {
        let value = self.value_or_map(tree, None, scope)?;
        match value.expr {
            Expr::Slot(slot) => Some((*slot, value.of_type)),
            _ => self.fail(
                error_at(tree.span, format!("{} is not a slot", self.quote(tree.span)))
                    .with_hint("a slot is `subject.attribute`"),
            ),
        }
    }

    fn comparison(
        &mut self,
        left: &ast::Expression,
        comparison: Comparison,
        right: &ast::Expression,
        scope: &Scope<'a>,
    ) -> Option<Test> {
        // A bare name takes its meaning from the other side, so that side goes first.
        let swapped = self.bare_name(left, scope).is_some();
        let (first, second) = if swapped { (right, left) } else { (left, right) };
        let Some(first) = self.value(first, None, scope) else {
            self.check_alone(second, scope);
            return None;
        };
        let second = self.value(second, Some(first.of_type), scope)?;
        let (left, right) = if swapped { (second, first) } else { (first, second) };
        self.require_match((left.span, left.of_type), &right, "compare")?;
        if !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
            && let Some(side) =
                [&left, &right].into_iter().find(|side| !go_together(side.of_type, Type::Integer))
        {
            let message = format!(
                "{} is {}, and only numbers are ordered",
                self.quote(side.span),
                describe_type(side.of_type)
            );
            self.report.add(warning_at(side.span, message).with_hint("this test is never true"));
        }
        Some(Test::Compare(left.expr, comparison, right.expr))
    }

    fn require_match(&mut self, (left, of_type): (Span, Type), right: &Typed, verb: &str) -> Option<()> {
        if go_together(of_type, right.of_type) {
            return Some(());
        }
        let (wanted, found) = (describe_type(of_type), describe_type(right.of_type));
        let message = match verb {
            "store" => format!("cannot store {} in {}", self.quote(right.span), self.quote(left)),
            _ => format!("cannot {verb} {} with {}", self.quote(left), self.quote(right.span)),
        };
        self.fail(
            Diagnostic::error(message)
                .with_label(right.span, format!("this is {found}"))
                .with_label(left, format!("this is {wanted}")),
        )
    }

    fn pair_and_truth(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<(SlotRef, Expr)> {
        let TestRest::Relation { name, right, truth } = &tree.rest else { return None };
        let pair = self.pair(tree, *name, right.as_ref(), scope)?;
        if right.is_none() {
            return self.fail(error_at(
                *name,
                format!("the relation `{}` needs a right side here", self.text(*name)),
            ));
        }
        let truth = match truth {
            None | Some(ast::Truth::True) => Value::Boolean(true),
            Some(ast::Truth::False) => Value::Boolean(false),
            Some(ast::Truth::Unknown) => Value::Unknown,
        };
        Some((pair, Expr::Value(truth)))
    }

    fn pair(
        &mut self,
        tree: &ast::Test,
        name: ast::Name,
        right: Option<&ast::Expression>,
        scope: &Scope<'a>,
    ) -> Option<SlotRef> {
        let subject = self.value(&tree.left, None, scope)?;
        let attribute = self.member(&subject, name)?.attribute;
        if self.model.attribute(attribute).kind != AttributeKind::Relation {
            let (subject, word) = (self.text(subject.span), self.text(name));
            let error = error_at(name, format!("`{word}` is an attribute, not a relation"));
            return self.fail(error.with_hint(format!("write it with a dot: `{subject}.{word}`")));
        }
        let key = match right {
            None => KeyRef::Whole,
            Some(right) => match is_anything(right).then(|| scope.new_wildcard(any_concept())).flatten() {
                Some(wildcard) => KeyRef::Is(wildcard),
                None => KeyRef::Is(self.value_of_type(right, any_concept(), scope)?.expr),
            },
        };
        if key == KeyRef::Is(Expr::Value(Value::Unknown)) {
            let error = error_at(tree.span, "the right side of a relation cannot be `unknown`");
            return self.fail(
                error.with_hint("write `subject relation other is unknown`, or `unknown(subject relation)`"),
            );
        }
        Some(SlotRef { subject: subject.expr, attribute, key, span: tree.span })
    }
}

fn is_anything(tree: &ast::Expression) -> bool {
    matches!(tree.kind, ExpressionKind::Anything)
}
