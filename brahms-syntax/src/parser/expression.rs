//! Expressions, and the tests made of them.

use chumsky::prelude::*;

use super::failure::Failure;
use super::token::{Parse, keyword, name, one, operator, path, quiet, span_of, token};
use crate::ast::{AnyMember, Comparison, Expression, ExpressionKind, Operator, Test, TestRest, Truth};
use crate::lexer::Kind;
use crate::{Diagnostic, Span};

const TRUTHS: &[(&str, Truth)] =
    &[("true", Truth::True), ("false", Truth::False), ("unknown", Truth::Unknown)];
pub fn test<'a>() -> Parse<'a, Test> {
    let expression = expression();
    let comparison = operator(Comparison::WORDS)
        .then(expression.clone())
        .map(|(comparison, right)| TestRest::Comparison(comparison, right));
    let truth = quiet("is").ignore_then(keyword(TRUTHS)).boxed();
    let right = choice((
        truth.clone().map(|truth| (None, Some(truth))),
        expression.clone().map(Some).then(truth.or_not()),
        empty().to((None, None)),
    ));
    let relation = one([], |source, at| source.is(at, Kind::Name).then(|| source.span(at)))
        .then(right)
        .map(|(name, (right, truth))| TestRest::Relation { name, right, truth });
    expression
        .then(comparison.or(relation).or_not())
        .map_with(|(left, rest), matched| Test {
            left,
            rest: rest.unwrap_or(TestRest::Nothing),
            span: span_of(matched),
        })
        .boxed()
}

pub fn expression<'a>() -> Parse<'a, Expression> {
    recursive(|expression| {
        Operator::LEVELS.into_iter().fold(signed(operand(expression.boxed())), grouping_left)
    })
    .boxed()
}

fn operand<'a>(expression: Parse<'a, Expression>) -> Parse<'a, Expression> {
    let bracketed = expression.delimited_by(quiet("("), token(")")).boxed();
    let key = bracketed.clone().map(Box::new).or_not().boxed();
    let any_member = path()
        .delimited_by(token("<"), token(">"))
        .then(quiet(".").ignore_then(name()).or_not())
        .then(key.clone())
        .map(|((of, attribute), key)| ExpressionKind::AnyMember(Box::new(AnyMember { of, attribute, key })));
    choice((
        path().then(key).map(|(path, key)| ExpressionKind::Path { path, key }).boxed(),
        number(),
        one([], |source, at| source.is(at, Kind::String).then(|| unescape(source.word(at))))
            .map(ExpressionKind::String)
            .boxed(),
        bracketed.map(|inside| inside.kind).boxed(),
        token("?").to(ExpressionKind::Anything).boxed(),
        any_member.boxed(),
    ))
    .map_with(|kind, matched| Expression { kind, span: span_of(matched) })
    .labelled("a value")
    .boxed()
}

fn signed<'a>(operand: Parse<'a, Expression>) -> Parse<'a, Expression> {
    one([], |source, at| matches!(source.word(at), "-" | "+").then(|| (source.word(at), source.span(at))))
        .repeated()
        .foldr(operand, |(sign, start): (&str, Span), operand: Expression| Expression {
            span: start.to(operand.span),
            kind: if sign == "-" { ExpressionKind::Negate(Box::new(operand)) } else { operand.kind },
        })
        .boxed()
}

fn grouping_left<'a>(
    operand: Parse<'a, Expression>,
    operators: &'static [(&'static str, Operator)],
) -> Parse<'a, Expression> {
    operand
        .clone()
        .foldl(operator(operators).then(operand).repeated(), |left: Expression, (operator, right)| {
            Expression {
                span: left.span.to(right.span),
                kind: ExpressionKind::Binary(operator, Box::new([left, right])),
            }
        })
        .boxed()
}

fn number<'a>() -> Parse<'a, ExpressionKind> {
    one([], |source, at| source.is(at, Kind::Number).then(|| (at, source.word(at))))
        .validate(|(at, text), matched, emitter| {
            read_number(text).unwrap_or_else(|error| {
                emitter.emit(Failure::problem(at, error.with_label(span_of(matched), "")));
                ExpressionKind::Integer(0)
            })
        })
        .boxed()
}

fn read_number(text: &str) -> Result<ExpressionKind, Diagnostic> {
    let too_large = || Diagnostic::error(format!("`{text:.60}` does not fit in 64 bits"));
    let digits = text.strip_suffix(['L', 'l']).unwrap_or(text);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        digits.parse().map(ExpressionKind::Integer).map_err(|_| too_large())
    } else if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        text.parse()
            .ok()
            .filter(|double: &f64| double.is_finite())
            .map(ExpressionKind::Double)
            .ok_or_else(too_large)
    } else {
        Err(Diagnostic::error(format!("`{text:.60}` is not a number"))
            .with_hint("numbers are written `90` or `1.5`, and a duration is a number of seconds"))
    }
}

/// A backslash before any other character stays, since models hold Windows paths.
fn unescape(quoted: &str) -> Box<str> {
    let mut text = String::with_capacity(quoted.len() - 2);
    let mut characters = quoted[1..quoted.len() - 1].chars();
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, None) => text.push(character),
            (_, Some('n')) => text.push('\n'),
            (_, Some('r')) => text.push('\r'),
            (_, Some('t')) => text.push('\t'),
            (_, Some(escaped @ ('"' | '\'' | '\\'))) => text.push(escaped),
            (_, Some(other)) => text.extend([character, other]),
        }
    }
    text.into()
}
