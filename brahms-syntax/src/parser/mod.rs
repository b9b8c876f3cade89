//! Tokens to trees, with chumsky. Each parser is boxed, which keeps compiling quick.

mod expression;
mod failure;
mod formula;
mod frame;
mod model;
mod property;
mod recovery;
mod token;

use std::collections::BTreeSet;

use chumsky::extra::SimpleState;
use chumsky::prelude::*;

use self::failure::Failure;
pub(crate) use self::model::{begins_section, ends_section};
pub(crate) use self::token::Source;
use self::token::{Parse, end_of_text};
use crate::limits::{MAX_DIAGNOSTICS, MAX_FILE_BYTES, check_depth, too_large};
use crate::{Diagnostic, FileId, Language, SourceMap, Span, ast, lexer, property_ast};

/// Parses a `.b` file. After an error it goes on, and the tree has all that could be read.
pub fn parse_model(sources: &SourceMap, file: FileId) -> (ast::File, Vec<Diagnostic>) {
    let parsed = run(sources, file, is_arithmetic, |_| model::file());
    (ast::File { skipped: parsed.skipped, ..parsed.tree.unwrap_or_default() }, parsed.errors)
}

/// Parses a `.props` file. After an error it goes on with the next statement.
pub fn parse_properties(sources: &SourceMap, file: FileId) -> (property_ast::File, Vec<Diagnostic>) {
    let parsed = run(sources, file, is_logical, |_| property::statements());
    (
        property_ast::File { statements: parsed.tree.unwrap_or_default(), skipped: parsed.skipped },
        parsed.errors,
    )
}

/// Parses a text that is one formula, whole-model property or query.
pub fn parse_question(sources: &SourceMap, file: FileId) -> Result<property_ast::Question, Vec<Diagnostic>> {
    run(sources, file, is_logical, |_| property::lone_question()).into_result()
}

/// Parses a text that is one test, such as the `Person.patience=5` of a setting.
pub fn parse_test(sources: &SourceMap, file: FileId) -> Result<ast::Test, Vec<Diagnostic>> {
    run(sources, file, is_arithmetic, |_| expression::test()).into_result()
}

/// What the grammar would take next.
#[derive(Debug, Default)]
pub struct Expected {
    /// Keywords and signs.
    pub words: BTreeSet<&'static str>,
    /// Whether the name of a concept or a type could stand there.
    pub concept: bool,
}

/// What could follow the beginning of a file.
pub fn expected_after(beginning: &str, language: Language) -> Expected {
    // Nothing matches this sign, so every alternative is tried.
    let (file, text) = (FileId::default(), &format!("{beginning} @"));
    let tokens = lexer::lex(file, text).0;
    let (grammar, is_operator): (_, fn(&str) -> bool) = match language {
        Language::Model => (model::file().ignored().boxed(), is_arithmetic),
        Language::Properties => (property::statements().ignored().boxed(), is_logical),
    };
    let watched = tokens.len().checked_sub(1).map(|last| (last, Default::default()));
    let mut source = SimpleState(Source { watched, ..Source::new(file, text, &tokens) });
    if text.len() <= MAX_FILE_BYTES && check_depth(text, &tokens, is_operator).is_ok() {
        grammar.parse_with_state(&tokens[..], &mut source);
    }
    source.0.watched.map(|(_, expected)| expected.into_inner()).unwrap_or_default()
}

fn is_arithmetic(word: &str) -> bool {
    matches!(word, "+" | "-" | "*" | "/" | "^" | "div" | "mod")
}

fn is_logical(word: &str) -> bool {
    is_arithmetic(word) || formula::is_operator(word)
}

struct Parsed<T> {
    tree: Option<T>,
    errors: Vec<Diagnostic>,
    skipped: Vec<Span>,
}

impl<T> Parsed<T> {
    fn into_result(self) -> Result<T, Vec<Diagnostic>> {
        self.tree.filter(|_| self.errors.is_empty()).ok_or(self.errors)
    }
}

fn run<T: 'static>(
    sources: &SourceMap,
    file: FileId,
    is_operator: fn(&str) -> bool,
    grammar: for<'a> fn(&'a ()) -> Parse<'a, T>,
) -> Parsed<T> {
    let text = sources.text(file);
    let whole = Span { file, start: 0, end: text.len() as u32 };
    if text.len() > MAX_FILE_BYTES {
        return Parsed { tree: None, errors: vec![too_large(sources.path(file))], skipped: Vec::new() };
    }
    if let Some(start) = text.find('\0').map(|start| start as u32) {
        let error = Diagnostic::error("this is not text: it has a zero byte")
            .with_label(Span { file, start, end: start + 1 }, "")
            .with_hint("save it as UTF-8, or as UTF-16 with a byte-order mark");
        return Parsed { tree: None, errors: vec![error], skipped: vec![whole] };
    }
    let (tokens, mut errors) = lexer::lex(file, text);
    if let Err(error) = check_depth(text, &tokens, is_operator) {
        errors.push(error);
        return Parsed { tree: None, errors, skipped: vec![whole] };
    }
    let parser = grammar(&()).then_ignore(end_of_text());
    let attempt = |explain| {
        let mut source = SimpleState(Source { explain, ..Source::new(file, text, &tokens) });
        let (tree, failures) = parser.parse_with_state(&tokens[..], &mut source).into_output_errors();
        (tree, failures, source.0)
    };
    // Listing what each failed alternative expected is most of the cost, so only a faulty text pays for it.
    let (tree, failures, source) =
        Some(attempt(false)).filter(|(_, failures, _)| failures.is_empty()).unwrap_or_else(|| attempt(true));
    let explained = failures.into_iter().filter_map(|failure: Failure| failure.explain(&source));
    errors.extend(explained.take(MAX_DIAGNOSTICS + 1));
    errors.sort_by_key(Diagnostic::span);
    errors.dedup_by_key(|error| error.span());
    let skipped = if tree.is_some() { source.skipped } else { vec![whole] };
    Parsed { tree, errors, skipped }
}
