//! The parsers of single tokens, from which the others are built.

use std::cell::RefCell;

use chumsky::extra::SimpleState;
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use super::Expected;
use super::failure::Failure;
use crate::ast::{Name, Path};
use crate::lexer::{Kind, Token};
use crate::{FileId, Span};

pub type Extra<'a> = extra::Full<Failure, SimpleState<Source<'a>>, ()>;
pub type Parse<'a, T> = Boxed<'a, 'a, &'a [Token], T, Extra<'a>>;
pub type Cursor<'a, 'b> = InputRef<'a, 'b, &'a [Token], Extra<'a>>;
pub type Matched<'a, 'b> = MapExtra<'a, 'b, &'a [Token], Extra<'a>>;

/// The text being parsed, by token index.
pub struct Source<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub tokens: &'a [Token],
    /// Whether failures list what they expected.
    pub explain: bool,
    pub skipped: Vec<Span>,
    /// A token, and what the grammar has looked for there.
    pub watched: Option<(usize, RefCell<Expected>)>,
}

impl<'a> Source<'a> {
    pub fn new(file: FileId, text: &'a str, tokens: &'a [Token]) -> Self {
        Self { file, text, tokens, explain: false, skipped: Vec::new(), watched: None }
    }

    /// A token's text, which is empty past the end.
    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text(self.text))
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    /// A token's span; past the end, that of the last token.
    pub fn span(&self, at: usize) -> Span {
        let nothing = Span { file: self.file, start: 0, end: 0 };
        self.tokens.get(at).or(self.tokens.last()).map_or(nothing, |token| token.span)
    }

    pub fn starts_a_line(&self, at: usize) -> bool {
        at == 0 || at >= self.tokens.len() || self.gap_before(at).contains(['\n', '\r'])
    }

    /// The layout and comments before a token, or before the end.
    pub fn gap_before(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |last| self.span(last).end as usize);
        &self.text[start..self.tokens.get(at).map_or(self.text.len(), |token| token.span.start as usize)]
    }

    /// A token's text, where the grammar would take one of `words`.
    fn word_among(&self, at: usize, words: impl IntoIterator<Item = &'static str>) -> &'a str {
        self.watch(at, |expected| expected.words.extend(words));
        self.word(at)
    }

    fn watch(&self, at: usize, note: impl FnOnce(&mut Expected)) {
        if let Some((_, expected)) = self.watched.as_ref().filter(|watched| watched.0 == at) {
            note(&mut expected.borrow_mut());
        }
    }

    pub fn expected(&self, at: usize, what: impl IntoIterator<Item = &'static str>) -> Failure {
        Failure::expected(at, if self.explain { what.into_iter().collect() } else { Vec::new() })
    }
}

pub fn position(input: &Cursor<'_, '_>) -> usize {
    *input.cursor().inner()
}

/// The span of the tokens that a parser has just matched.
pub fn span_of(matched: &mut Matched<'_, '_>) -> Span {
    let range = matched.span();
    let source = matched.state();
    source.span(range.start).to(source.span(range.end.max(range.start + 1) - 1))
}

/// One token, if `read` makes something of it.
pub fn one<'a, T: 'a>(
    expected: impl IntoIterator<Item = &'static str> + Clone + 'a,
    read: impl Fn(&Source<'a>, usize) -> Option<T> + 'a,
) -> Parse<'a, T> {
    custom(move |input: &mut Cursor<'a, '_>| {
        let at = position(input);
        let value = read(input.state(), at).ok_or_else(|| input.state().expected(at, expected.clone()))?;
        input.skip();
        Ok(value)
    })
    .boxed()
}

/// A word or a sign.
pub fn token<'a>(text: &'static str) -> Parse<'a, Span> {
    one([text], move |source, at| (source.word_among(at, [text]) == text).then(|| source.span(at)))
}

/// A token that could always come next, such as an operator, and so is not worth listing in a message.
pub fn quiet<'a>(text: &'static str) -> Parse<'a, Span> {
    one([], move |source, at| (source.word_among(at, [text]) == text).then(|| source.span(at)))
}

/// One of the words of a table, as its meaning.
pub fn keyword<'a, T: Copy>(table: &'static [(&'static str, T)]) -> Parse<'a, T> {
    one(table.iter().map(|entry| entry.0), move |source, at| {
        look_up(table, source.word_among(at, table.iter().map(|entry| entry.0)))
    })
}

/// As [`keyword`], for words that are not worth listing in a message.
pub fn operator<'a, T: Copy>(table: &'static [(&'static str, T)]) -> Parse<'a, T> {
    one([], move |source, at| look_up(table, source.word_among(at, table.iter().map(|entry| entry.0))))
}

pub fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

pub fn name<'a>() -> Parse<'a, Name> {
    one(["a name"], |source, at| source.is(at, Kind::Name).then(|| source.span(at)))
}

/// Names with dots between them. It stops before the `.*` of an import.
pub fn path<'a>() -> Parse<'a, Path> {
    custom(|input: &mut Cursor<'a, '_>| {
        let first = position(input);
        let source = input.state();
        source.watch(first, |expected| expected.concept = true);
        if !source.is(first, Kind::Name) {
            return Err(source.expected(first, ["a name"]));
        }
        let mut last = first;
        while source.word(last + 1) == "." && source.is(last + 2, Kind::Name) {
            last += 2;
        }
        let path = Path((first..last + 1).step_by(2).map(|at| source.span(at)).collect());
        (first..=last).for_each(|_| input.skip());
        Ok(path)
    })
    .boxed()
}

/// Matches nothing, where `holds` is true of the tokens ahead.
pub fn ahead<'a>(holds: fn(&Source<'a>, usize) -> bool) -> Parse<'a, ()> {
    custom(move |input: &mut Cursor<'a, '_>| {
        let at = position(input);
        if holds(input.state(), at) { Ok(()) } else { Err(input.state().expected(at, None)) }
    })
    .boxed()
}

pub fn end_of_text<'a>() -> Parse<'a, ()> {
    ahead(|source, at| at == source.tokens.len())
}

pub fn bracketed<'a, T: 'a>(inside: Parse<'a, T>) -> Parse<'a, T> {
    inside.delimited_by(token("("), token(")")).boxed()
}

/// One or more, with commas between.
pub fn many<'a, T: 'a>(item: Parse<'a, T>) -> Parse<'a, Vec<T>> {
    item.separated_by(quiet(",")).at_least(1).collect().boxed()
}

pub fn optional<'a, T: Default + 'a>(item: Parse<'a, T>) -> Parse<'a, T> {
    item.or_not().map(Option::unwrap_or_default).boxed()
}
