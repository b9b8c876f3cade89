//! Formulas.

use chumsky::prelude::*;

use super::expression::test;
use super::failure::Failure;
use super::token::{
    Cursor, Parse, bracketed, keyword, look_up, name, one, operator, path, position, quiet, span_of, token,
};
use crate::lexer::Kind;
use crate::property_ast::Connective::{And, Iff, Implies, Or, Unless, Until};
use crate::property_ast::{Connective, Formula, FormulaKind, Prefix, Quantifier};
use crate::words::Comparison;
use crate::{Diagnostic, Span, Time};

const PREFIXES: &[(&str, Prefix)] = &[
    ("not", Prefix::Not),
    ("!", Prefix::Not),
    ("always", Prefix::Always),
    ("[]", Prefix::Always),
    ("eventually", Prefix::Eventually),
    ("<>", Prefix::Eventually),
];

type Connectives = &'static [(&'static str, Connective)];

/// Tightest first, each level with whether it groups to the right.
const CONNECTIVES: [(Connectives, bool); 5] = [
    (&[("until", Until), ("U", Until), ("unless", Unless)], true),
    (&[("and", And), ("&&", And)], false),
    (&[("or", Or), ("||", Or)], false),
    (&[("->", Implies)], true),
    (&[("<->", Iff)], false),
];

/// Whether the word adds a level to a formula's tree.
pub fn is_operator(word: &str) -> bool {
    matches!(word, "within" | "forall" | "exists" | "whenever")
        || look_up(PREFIXES, word).is_some()
        || CONNECTIVES.iter().any(|(level, _)| look_up(level, word).is_some())
}

pub fn formula<'a>() -> Parse<'a, Formula> {
    let level = |operand, (connectives, to_the_right)| {
        if to_the_right { grouping_right(operand, connectives) } else { grouping_left(operand, connectives) }
    };
    recursive(|formula| CONNECTIVES.into_iter().fold(prefixed(operand(formula.boxed())), level)).boxed()
}

fn operand<'a>(formula: Parse<'a, Formula>) -> Parse<'a, Formula> {
    let inner = bracketed(formula.clone());
    let test = bracketed(test()).map(Box::new).boxed();
    let quantifier = operator(&[("forall", Quantifier::ForAll), ("exists", Quantifier::Exists)]);
    let range = group((name(), token("in"), path(), token(":"), formula.map(Box::new))).boxed();
    let number = one(["a whole number"], |source, at| source.word(at).parse().ok());
    let count = group((quiet("count"), bracketed(range.clone()), keyword(Comparison::WORDS), number))
        .map(|(_, range, comparison, number)| (Quantifier::Count(comparison, number), range));
    let quantified = quantifier.then(range).or(count).map(|(quantifier, (variable, _, over, _, body))| {
        FormulaKind::Quantified { quantifier, variable, over, body }
    });
    let whenever = group((quiet("whenever"), inner.clone(), inner.clone())).map(|(_, trigger, response)| {
        FormulaKind::Binary(Connective::Whenever, Box::new([trigger, response]))
    });
    let clock = group((quiet("time"), keyword(Comparison::WORDS), time()));
    choice([
        inner.map(|inner| inner.kind).boxed(),
        quantified.boxed(),
        whenever.boxed(),
        quiet("fact").ignore_then(test.clone()).map(FormulaKind::Fact).boxed(),
        clock.map(|(_, comparison, time)| FormulaKind::Time(comparison, time)).boxed(),
        group((path(), token("believes"), test))
            .map(|(who, _, test)| FormulaKind::Believes(who, test))
            .boxed(),
        group((path(), token("does"), name())).map(|(who, _, name)| FormulaKind::Does(who, name)).boxed(),
        path().then_ignore(token("idle")).map(FormulaKind::Idle).boxed(),
        name().map(FormulaKind::Word).boxed(),
    ])
    .map_with(|kind, matched| Formula { kind, span: span_of(matched) })
    .labelled("a formula")
    .boxed()
}

fn prefixed<'a>(operand: Parse<'a, Formula>) -> Parse<'a, Formula> {
    let within = quiet("within").ignore_then(time()).validate(|time, matched, emitter| match time {
        Time::Seconds(seconds) => Prefix::Within(seconds),
        Time::OfDay(_) => {
            let error = Diagnostic::error("`within` takes a duration, not a time of day")
                .with_label(span_of(matched), "")
                .with_hint("for a deadline by the clock, write `eventually (F and time <= 17:00)`");
            emitter.emit(Failure::problem(matched.span().start, error));
            Prefix::Within(0)
        }
    });
    operator(PREFIXES)
        .or(within)
        .map_with(|prefix, matched| (prefix, span_of(matched)))
        .repeated()
        .foldr(operand, |(prefix, start): (Prefix, Span), operand: Formula| Formula {
            span: start.to(operand.span),
            kind: FormulaKind::Prefix(prefix, Box::new(operand)),
        })
        .boxed()
}

fn grouping_left<'a>(operand: Parse<'a, Formula>, connectives: Connectives) -> Parse<'a, Formula> {
    let rest = operator(connectives).then(operand.clone()).repeated();
    operand.foldl(rest, |left, (connective, right)| join(left, connective, right)).boxed()
}

/// The chain is read as a list, since trying `operand connective` first would read the last operand twice.
fn grouping_right<'a>(operand: Parse<'a, Formula>, connectives: Connectives) -> Parse<'a, Formula> {
    let rest = operator(connectives).then(operand.clone()).repeated().collect::<Vec<_>>();
    operand
        .then(rest)
        .map(|(first, rest)| {
            let tail = rest
                .into_iter()
                .rev()
                .reduce(|(inner, right), (outer, left)| (outer, join(left, inner, right)));
            tail.into_iter().fold(first, |first, (connective, right)| join(first, connective, right))
        })
        .boxed()
}

fn join(left: Formula, connective: Connective, right: Formula) -> Formula {
    Formula { span: left.span.to(right.span), kind: FormulaKind::Binary(connective, Box::new([left, right])) }
}

/// A time of day is several tokens.
fn time<'a>() -> Parse<'a, Time> {
    custom(|input: &mut Cursor<'a, '_>| {
        let first = position(input);
        let source = input.state();
        if !source.is(first, Kind::Number) {
            return Err(source.expected(first, ["a time"]));
        }
        let mut last = first;
        while source.word(last + 1) == ":" && source.is(last + 2, Kind::Number) {
            last += 2;
        }
        let span = source.span(first).to(source.span(last));
        let time = source.text[span.start as usize..span.end as usize].parse::<Time>();
        (first..=last).for_each(|_| input.skip());
        Ok(time.unwrap_or_else(|error| {
            input.emit(Failure::problem(first, Diagnostic::error(error).with_label(span, "")));
            Time::Seconds(0)
        }))
    })
    .boxed()
}
