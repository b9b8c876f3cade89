//! Expressions: what each name in one means, and its type.

use std::cell::Cell;

use brahms_syntax::Span;
use brahms_syntax::ast::{self, ExpressionKind};

use super::names::tight_minus;
use super::types::{Typed, describe_type};
use super::{Lowerer, error_at, warning_at};
use crate::index::Kind;
use crate::ir::vocabulary::member_of;
use crate::ir::{
    AttributeKind, Binary, ConceptId, Double, Expr, KeyRef, Name, Operator, SlotRef, Type, Value,
};

/// What names mean at one place.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub current: Option<(Expr, Type)>,
    /// Parameters and variables. A later one hides an earlier one.
    pub locals: Vec<(&'a str, Expr, Type)>,
    /// In a pattern, the number of wildcards so far.
    pub wildcards: Cell<Option<u32>>,
}

impl Scope<'_> {
    pub fn of(owner: ConceptId) -> Self {
        Self { current: Some((Expr::Current, Type::Instance(owner))), ..Self::default() }
    }

    pub fn new_wildcard(&self, of_type: Type) -> Option<Expr> {
        let number = self.wildcards.get()?;
        self.wildcards.set(Some(number + 1));
        Some(Expr::Name(Name::Wildcard(number, of_type)))
    }

    /// A variable, a parameter, `current`, or one of the three words that are values.
    fn meaning(&self, word: &str) -> Option<(Expr, Type)> {
        match (self.locals.iter().rfind(|local| local.0 == word), word) {
            (Some((_, expr, of_type)), _) => Some((expr.clone(), *of_type)),
            (None, "current") => self.current.clone(),
            (None, "true" | "false") => Some((Expr::Value(Value::Boolean(word == "true")), Type::Boolean)),
            (None, "unknown") => Some((Expr::Value(Value::Unknown), Type::Any)),
            (None, _) => None,
        }
    }
}

pub fn whole_map(expr: &Expr) -> bool {
    matches!(expr, Expr::Slot(slot) if slot.key == KeyRef::Whole)
}

impl<'a> Lowerer<'a> {
    /// A single value that goes with `wanted`.
    pub(super) fn value_of_type(
        &mut self,
        tree: &ast::Expression,
        wanted: Type,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let value = self.value(tree, Some(wanted), scope)?;
        self.require_type(&value, wanted).map(|()| value)
    }

    /// A single value. The type that is `expected` decides only whether a bare name can be a symbol.
    pub(super) fn value(
        &mut self,
        tree: &ast::Expression,
        expected: Option<Type>,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let value = self.value_or_map(tree, expected, scope)?;
        self.require_single(value)
    }

    pub(super) fn require_single(&mut self, value: Typed) -> Option<Typed> {
        if !whole_map(&value.expr) {
            return Some(value);
        }
        let error = error_at(
            value.span,
            format!("{} is a whole map, but one value is needed", self.quote(value.span)),
        );
        self.fail(error.with_hint("give a key in brackets after it"))
    }

    pub(super) fn value_or_map(
        &mut self,
        tree: &ast::Expression,
        expected: Option<Type>,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let span = tree.span;
        let literal = |value, of_type| Some(Typed { expr: Expr::Value(value), of_type, span });
        match &tree.kind {
            ExpressionKind::Integer(number) => {
                literal(Value::Integer(self.integer((*number).into(), span)?), Type::Integer)
            }
            ExpressionKind::Double(number) => literal(Value::Double(Double::new(*number)?), Type::Double),
            ExpressionKind::String(text) => literal(Value::Text(self.string(text)), Type::Text),
            ExpressionKind::Negate(operand) => match operand.kind {
                ExpressionKind::Integer(number) => {
                    literal(Value::Integer(self.integer(-i128::from(number), span)?), Type::Integer)
                }
                ExpressionKind::Double(number) => literal(Value::Double(Double::new(-number)?), Type::Double),
                _ => {
                    let operand = self.value_of_type(operand, Type::Integer, scope)?;
                    let of_type = if operand.of_type == Type::Double { Type::Double } else { Type::Integer };
                    Some(Typed { expr: Expr::Negate(Box::new(operand.expr), span), of_type, span })
                }
            },
            ExpressionKind::Binary(operator, sides) => self.arithmetic(*operator, sides, span, scope),
            ExpressionKind::Path { path, key } => match self.bare_name(tree, scope) {
                Some(name) if self.is_symbol(name, expected) => {
                    self.warn_of_tight_minus(name, scope);
                    self.offer_symbols(name, scope);
                    literal(Value::Text(self.symbol(name)?), Type::Text)
                }
                _ => self.path(&path.0, key.as_deref(), span, scope),
            },
            ExpressionKind::AnyMember(any) => {
                let of_type = self.concept_type(&any.of)?;
                let Some(expr) = scope.new_wildcard(of_type) else { return self.misplaced_wildcard(span) };
                let subject = Typed { expr, of_type, span: any.of.span() };
                self.slot_of(subject, any.attribute, any.key.as_deref(), span, scope)
            }
            ExpressionKind::Anything => self.misplaced_wildcard(span),
        }
    }

    pub(super) fn integer(&mut self, number: i128, span: Span) -> Option<i64> {
        let fitting = i64::try_from(number).ok();
        fitting.or_else(|| self.fail(error_at(span, format!("`{number}` does not fit in 64 bits"))))
    }

    fn misplaced_wildcard(&mut self, span: Span) -> Option<Typed> {
        let error = error_at(span, format!("{} cannot stand here", self.quote(span)));
        self.fail(
            error.with_hint(
                "in `detect`, `send` and `receive`, `<Type>` is any member and `?` any right side",
            ),
        )
    }

    /// A name that can only be a concept or a symbol.
    pub(super) fn bare_name(&self, tree: &ast::Expression, scope: &Scope<'a>) -> Option<ast::Name> {
        let ExpressionKind::Path { path, key: None } = &tree.kind else { return None };
        let [name] = *path.0 else { return None };
        (self.text(name) != "current" && scope.meaning(self.text(name)).is_none()).then_some(name)
    }

    fn is_symbol(&self, name: ast::Name, expected: Option<Type>) -> bool {
        expected == Some(Type::Text) || (expected == Some(Type::Any) && self.matches(&[name]).is_empty())
    }

    fn warn_of_tight_minus(&mut self, symbol: ast::Name, scope: &Scope<'a>) {
        let is_number =
            |before: &str| matches!(scope.meaning(before), Some((_, Type::Integer | Type::Double)));
        if let Some(hint) = tight_minus(self.text(symbol), is_number) {
            let message = format!("`{}` is a symbol here, not a subtraction", self.text(symbol));
            self.report.add(warning_at(symbol, message).with_hint(hint));
        }
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        sides: &[ast::Expression; 2],
        span: Span,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let left = self.value_of_type(&sides[0], Type::Integer, scope);
        let right = self.value_of_type(&sides[1], Type::Integer, scope);
        let (left, right) = (left?, right?);
        let whole = matches!(operator, Operator::Div | Operator::Mod)
            || (left.of_type == Type::Integer && right.of_type == Type::Integer);
        let expr = Expr::Binary(Box::new(Binary { operator, left: left.expr, right: right.expr, span }));
        Some(Typed { expr, of_type: if whole { Type::Integer } else { Type::Double }, span })
    }

    fn path(
        &mut self,
        names: &[ast::Name],
        key: Option<&ast::Expression>,
        span: Span,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let (subject, rest) = self.subject(names, scope)?;
        if let [first, second, ..] = *rest {
            let error = error_at(second, "a slot has only one dot");
            let inner = self.text(subject.span.to(first));
            return self
                .fail(error.with_hint(format!("give `{inner}` to a variable, in a guard, and use that")));
        }
        self.slot_of(subject, rest.first().copied(), key, span, scope)
    }

    /// What a path begins with, and the names after that.
    pub(super) fn subject<'n>(
        &mut self,
        names: &'n [ast::Name],
        scope: &Scope<'a>,
    ) -> Option<(Typed, &'n [ast::Name])> {
        let first = self.text(names[0]);
        self.offer_subjects(names[0], scope);
        self.offer_words(names[0], Kind::Word, ["true", "false", "unknown"]);
        if let Some((expr, of_type)) = scope.meaning(first) {
            self.note_local(names[0], scope);
            return Some((Typed { expr, of_type, span: names[0] }, &names[1..]));
        }
        if first == "current" {
            let error = error_at(names[0], "`current` means nothing here");
            return self
                .fail(error.with_hint("name the concept; in a formula, only `believes` has a `current`"));
        }
        let (head, rest) = names.split_at(self.length_of_concept(names));
        if let ([name], [], Some((_, Type::Instance(current)))) = (head, rest, &scope.current)
            && self.matches(head).is_empty()
            && member_of(&self.model, *current, first).is_some()
        {
            self.note_undeclared(head);
            let hint = format!("an attribute needs its subject: `current.{first}`");
            return self.fail(error_at(*name, format!("unknown name `{first}`")).with_hint(hint));
        }
        let words = scope.locals.iter().map(|local| local.0).chain(["current", "true", "false", "unknown"]);
        let concept = self.concept_or(head, |_| words.collect())?;
        let span = head[0].to(head[head.len() - 1]);
        Some((
            Typed { expr: Expr::Value(Value::Concept(concept)), of_type: Type::Instance(concept), span },
            rest,
        ))
    }

    /// How many of a path's names are the concept: `p.X` is told from `X.attribute` by what exists.
    fn length_of_concept(&self, names: &[ast::Name]) -> usize {
        let [first, second, ..] = *names else { return 1 };
        let short = self.matches(&[first]);
        if names.len() == 2 && short.iter().any(|&id| member_of(&self.model, id, self.text(second)).is_some())
        {
            return 1;
        }
        let qualified = [names.len(), names.len() - 1]
            .into_iter()
            .find(|&length| !self.matches(&names[..length]).is_empty());
        qualified.unwrap_or(if short.is_empty() { names.len() - 1 } else { 1 })
    }

    fn slot_of(
        &mut self,
        subject: Typed,
        name: Option<ast::Name>,
        key: Option<&ast::Expression>,
        span: Span,
        scope: &Scope<'a>,
    ) -> Option<Typed> {
        let Some(name) = name else {
            return match key {
                None => Some(Typed { span, ..subject }),
                Some(key) => self.not_a_map(subject.span, key),
            };
        };
        let member = self.member(&subject, name)?;
        let key = match (self.model.attribute(member.attribute).kind, key) {
            (AttributeKind::Plain, None) => KeyRef::None,
            (AttributeKind::Plain, Some(key)) => return self.not_a_map(name, key),
            (AttributeKind::Map, None) => KeyRef::Whole,
            (AttributeKind::Map, Some(key)) => KeyRef::Is(self.key(key, scope)?),
            (AttributeKind::Relation, _) => {
                let (subject, word) = (self.text(subject.span), self.text(name));
                let error = error_at(name, format!("`{word}` is a relation, not an attribute"));
                return self
                    .fail(error.with_hint(format!("write it with no dot: `{subject} {word} Something`")));
            }
        };
        let slot = SlotRef { subject: subject.expr, attribute: member.attribute, key, span };
        Some(Typed { expr: Expr::Slot(Box::new(slot)), of_type: member.of_type, span })
    }

    fn not_a_map(&mut self, name: Span, key: &ast::Expression) -> Option<Typed> {
        self.fail(error_at(key.span, format!("{} is not a map, so it takes no key", self.quote(name))))
    }

    fn key(&mut self, tree: &ast::Expression, scope: &Scope<'a>) -> Option<Expr> {
        let key = self.value(tree, Some(Type::Any), scope)?;
        let sort = match (&key.expr, key.of_type) {
            (Expr::Value(Value::Unknown), _) => "`unknown`",
            (Expr::Binary(_), _) => return Some(key.expr),
            (_, Type::Double) => "a double",
            (_, Type::Boolean) => describe_type(Type::Boolean),
            _ => return Some(key.expr),
        };
        self.fail(error_at(
            tree.span,
            format!("a map's key must be an integer, text or a concept, not {sort}"),
        ))
    }
}
