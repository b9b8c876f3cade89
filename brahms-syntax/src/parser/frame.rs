//! The parts of a frame: variables, detectables, the guard and the steps.

use chumsky::prelude::*;

use super::expression::{expression, test};
use super::failure::Failure;
use super::model::{declared_type, ends_frame, note};
use super::recovery::{braced, optional_items, semicolon, skip_item};
use super::token::{
    Parse, Source, bracketed, keyword, many, name, one, operator, optional, quiet, span_of, token,
};
use crate::ast::{
    Action, Certainty, Condition, ConditionKind, Detectable, Quantifier, Step, StepKind, Test, Variable,
};
use crate::lexer::Kind;
use crate::{Diagnostic, suggest};

const QUANTIFIERS: &[(&str, Quantifier)] = &[
    ("foreach", Quantifier::Foreach),
    ("forone", Quantifier::Forone),
    ("collectall", Quantifier::Collectall),
];
const CONDITIONS: &[(&str, ConditionKind)] = &[
    ("knownval", ConditionKind::KnownValue),
    ("not", ConditionKind::Not),
    ("known", ConditionKind::Known),
    ("unknown", ConditionKind::Unknown),
];
pub fn variable<'a>() -> Parse<'a, Variable> {
    let assigned = operator(&[("assigned", ()), ("unassigned", ())]).or_not();
    group((keyword(QUANTIFIERS).or_not(), bracketed(declared_type()), name()))
        .delimited_by(assigned, note().then(semicolon()))
        .map(|(quantifier, declared_type, name)| Variable {
            quantifier: quantifier.unwrap_or(Quantifier::Foreach),
            declared_type,
            name,
        })
        .boxed()
}

pub fn guard<'a>() -> Parse<'a, Vec<Condition>> {
    let condition = keyword(CONDITIONS).or_not().then(bracketed(test())).map_with(|(kind, test), matched| {
        Condition { kind: kind.unwrap_or(ConditionKind::KnownValue), test, span: span_of(matched) }
    });
    bracketed(condition.separated_by(token("and")).collect().boxed())
}

pub fn detectable<'a>() -> Parse<'a, Detectable> {
    let moment = token("whenever").to(None).or(expression().map(Some)).boxed();
    let when = optional(token("when").ignore_then(bracketed(moment)).boxed());
    let action = token("then").ignore_then(keyword(Action::WORDS)).or_not();
    let inside =
        group((when, token("detect").ignore_then(with_certainties()), action)).then_ignore(semicolon());
    group((token("detectable"), name(), braced(inside.boxed())))
        .map(|(_, name, ((percent, (pattern, certainties), action), _))| Detectable {
            name,
            percent,
            pattern,
            certainties,
            action: action.unwrap_or(Action::Continue),
        })
        .boxed()
}

pub fn steps<'a>() -> Parse<'a, Vec<Step>> {
    let conclude = token("conclude")
        .ignore_then(with_certainties())
        .map(|(change, certainties)| StepKind::Conclude { change, certainties });
    let delete = token("delete").ignore_then(expression()).map(StepKind::Delete);
    let callee = one(["the name of an activity"], |source, at| {
        (source.is(at, Kind::Name) && source.word(at) != "conclude").then(|| source.span(at))
    });
    let call = callee
        .then(bracketed(optional(many(expression()))))
        .map(|(name, arguments)| StepKind::Call { name, arguments });
    let step = choice((conclude, call, delete))
        .map_with(|kind, matched| Some(Step { kind, span: span_of(matched) }))
        .then_ignore(semicolon());
    let refused = one([], |source, at| foreign_statement(source, at).map(|error| (at, error)))
        .rewind()
        .then_ignore(skip_item(ends_frame))
        .validate(|(at, error), _, emitter| {
            emitter.emit(Failure::problem(at, error));
            None
        });
    braced(optional_items(refused.or(step).boxed(), ends_frame)).map(|(steps, _)| steps).boxed()
}

/// `((test), bc: 50, fc: 0)`
fn with_certainties<'a>() -> Parse<'a, (Test, Vec<Certainty>)> {
    let certainty = group((quiet(","), name(), token(":"), expression()))
        .map(|(_, keyword, _, value)| Certainty { keyword, value });
    let inner = test().delimited_by(token("(").labelled("a second `(`"), token(")"));
    bracketed(inner.then(certainty.repeated().collect()).boxed())
}

/// The error for a statement that starts as Java does, or as a misspelt conclude.
fn foreign_statement(source: &Source<'_>, at: usize) -> Option<Diagnostic> {
    let (first, second) = (source.word(at), source.word(at + 1));
    if !source.is(at, Kind::Name) || matches!(first, "conclude" | "delete") {
        return None;
    }
    let statement =
        || (at..source.tokens.len()).map(|at| source.word(at)).take_while(|&word| word != ";").take(200);
    let error = |message: &str| Diagnostic::error(message).with_label(source.span(at), "");
    if matches!(first, "if" | "else")
        && (second != "(" || statement().any(|word| matches!(word, "{" | "=" | "==")))
    {
        return Some(
            error(&format!("Brahms has no `{first}`"))
                .with_hint("put the condition in the `when(...)` of a frame"),
        );
    }
    if second == "(" && source.word(at + 2) == "(" && suggest(first, ["conclude"]).is_some() {
        let misspelt =
            error(&format!("there is no statement `{first}`")).with_hint("did you mean `conclude`?");
        return statement().any(|word| word == "=").then_some(misspelt);
    }
    let declares = source.is(at + 1, Kind::Name) && !source.starts_a_line(at + 1);
    let loops = matches!(first, "for" | "while")
        && (second != "(" || statement().any(|word| matches!(word, "{" | "=")));
    (declares || loops || matches!(second, "=" | "." | "<" | "[" | "[]" | "+")).then(|| {
        error("this is a Java statement, and those are not supported")
            .with_hint("a body has only calls of activities, `delete`, and `conclude((current.x = 1));`")
    })
}
