//! Going on after an error: a missing `;` or `}` is supplied, and any other faulty item is skipped.

use chumsky::prelude::*;

use super::failure::Failure;
use super::token::{Cursor, Parse, Source, position, span_of, token};
use crate::{Diagnostic, Span};

/// Whether a token begins something that cannot be in the list being read.
pub type Boundary = fn(&Source<'_>, usize) -> bool;

/// Items up to a boundary or the end of the text, less the faulty ones.
pub fn items<'a, T: 'a>(item: Parse<'a, T>, boundary: Boundary) -> Parse<'a, Vec<T>> {
    optional_items(item.map(Some).boxed(), boundary)
}

/// As [`items`], for an item that may report itself and give nothing.
pub fn optional_items<'a, T: 'a>(item: Parse<'a, Option<T>>, boundary: Boundary) -> Parse<'a, Vec<T>> {
    let item = item.recover_with(via_parser(skip_item(boundary).map(|()| None)));
    custom(move |input: &mut Cursor<'a, '_>| {
        let mut items = Vec::new();
        loop {
            let at = position(input);
            if at == input.state().tokens.len() || boundary(input.state(), at) {
                items.shrink_to_fit();
                return Ok(items);
            }
            items.extend(input.parse(&item)?);
        }
    })
    .boxed()
}

/// Skips at least one token, and on past a `;` or a pair of braces, or up to a boundary.
pub fn skip_item<'a>(boundary: Boundary) -> Parse<'a, ()> {
    custom(move |input: &mut Cursor<'a, '_>| {
        let first = position(input);
        let source = input.state();
        let (mut end, mut braces) = (first, 0_usize);
        while end < source.tokens.len() {
            let word = source.word(end);
            end += 1;
            match word {
                "{" => braces += 1,
                "}" => braces = braces.saturating_sub(1),
                _ => {}
            }
            let resumes = matches!(word, ";" | "}") || (source.starts_a_line(end) && boundary(source, end));
            if braces == 0 && (resumes || source.word(end) == "}") {
                break;
            }
        }
        let skipped = source.span(first).to(source.span(end.max(first + 1) - 1));
        source.skipped.push(skipped);
        (first..end).for_each(|_| input.skip());
        Ok(())
    })
    .boxed()
}

pub fn semicolon<'a>() -> Parse<'a, ()> {
    custom(|input: &mut Cursor<'a, '_>| {
        let at = position(input);
        let source = input.state();
        let next = source.word(at);
        if next == ";" {
            input.skip();
        } else if next == "}" || (source.starts_a_line(at) && !matches!(next, "{" | ")" | ",")) {
            let error =
                Diagnostic::error("missing `;`").with_label(source.span(at - 1), "it belongs after this");
            input.emit(Failure::problem(at, error));
        } else {
            return Err(source.expected(at, [";"]));
        }
        Ok(())
    })
    .boxed()
}

/// Something in braces, with their span. `inside` stops at the `}`, or where it shows that one is missing.
pub fn braced<'a, T: 'a>(inside: Parse<'a, T>) -> Parse<'a, (T, Span)> {
    token("{")
        .then(inside)
        .then(token("}").or_not())
        .validate(|((open, inside), close), matched, emitter| {
            if close.is_none() {
                let at = matched.span().end;
                let doubtful = span_of(matched);
                let source = matched.state();
                source.skipped.push(doubtful);
                let mut error = Diagnostic::error("this `{` is never closed").with_label(open, "");
                if at < source.tokens.len() {
                    error = error.with_label(source.span(at), "a `}` is missing somewhere before this");
                }
                emitter.emit(Failure::problem(at, error));
            }
            (inside, span_of(matched))
        })
        .boxed()
}
