//! Completion. The grammar says which words could come next; and lowering, given the text with a hole at the
//! cursor, says which names.

use std::collections::BTreeMap;

use brahms_model::index::{HOLE, Kind};
use brahms_syntax::{Expected, Language, TokenKind, expected_after, token_texts, tokens_and_comments};
use lsp_types::{CompletionItem, CompletionItemKind, CompletionTextEdit, TextEdit};

use super::Cursor;
use super::documents::Documents;
use super::models::Models;
use super::names::Surveyed;
use super::positions::Lines;
use crate::scenario::FIELDS;

pub fn complete(models: &Models, documents: &Documents, at: &Cursor) -> Vec<CompletionItem> {
    let (text, offset) = (&*at.text, at.offset as usize);
    let token =
        tokens_and_comments(text).find(|token| token.span.start < at.offset && at.offset <= token.span.end);
    let language = Language::of(&at.path);
    let (start, end) = match token.map(|token| (token.kind, token.span)) {
        None | Some((TokenKind::Sign, _)) => (offset, offset),
        Some((TokenKind::Name, span)) => (span.start as usize, span.end as usize),
        // A scenario's names are in its strings.
        Some((TokenKind::String, _)) if language.is_none() => {
            let is_part = |character: char| character.is_alphanumeric() || character == '_';
            (
                text[..offset].trim_end_matches(is_part).len(),
                text.len() - text[offset..].trim_start_matches(is_part).len(),
            )
        }
        _ => return Vec::new(),
    };
    let (before, after) = (&text[..start], &text[end..]);
    let Some(root) = models.roots(documents, &at.path).into_iter().next() else {
        return items(words(&language.map(|it| expected_after(before, it)).unwrap_or_default()), at, start);
    };
    if language.is_none() && token.is_none_or(|token| token.kind != TokenKind::String) {
        return items(FIELDS.map(|field| (field.to_owned(), Kind::Word)).into(), at, start);
    }
    let expected = language.map(|language| expected_after(before, language)).unwrap_or_default();
    let hole = language.map_or(HOLE.to_owned(), |language| filling(before, after, language, &expected));
    let mut supposed = documents.clone();
    supposed.suppose(&at.path, Some(&[before, &hole, after].concat()));
    let Surveyed { model, index, .. } = Surveyed::of(&supposed, &root);
    let mut offers = index.offers;
    if token_texts(before).last() == Some(".") || (language.is_none() && before.ends_with('.')) {
        offers.retain(|_, kind| *kind == Kind::Attribute);
        return items(offers, at, start);
    }
    offers.retain(|_, kind| *kind != Kind::Attribute);
    if offers.is_empty() && expected.concept {
        let kind = |is_instance| if is_instance { Kind::Instance } else { Kind::Type };
        offers.extend(model.concepts.iter().map(|it| (it.name.clone(), kind(it.kind.is_instance()))));
    }
    let mut all = words(&expected);
    // The grammar takes any entry in any body, and only lowering knows which belong.
    all.retain(|word, _| !offers.contains_key("display") || !matches!(&**word, "when" | "do" | "about"));
    let is_name = |text: &&String| {
        tokens_and_comments(text)
            .next()
            .is_some_and(|it| it.kind == TokenKind::Name && it.text(text) == *text)
    };
    all.extend(
        model
            .texts
            .iter()
            .filter(|_| index.offers_symbols)
            .filter(is_name)
            .map(|text| (text.clone(), Kind::Symbol)),
    );
    all.extend(offers);
    items(all, at, start)
}

/// The hole, with what the text round it needs in order to parse.
fn filling(before: &str, after: &str, language: Language, expected: &Expected) -> String {
    let ends_a_statement = |word: &&str| matches!(*word, ";" | "{" | "}");
    let opens = |word: &str, pair: [&str; 2]| i32::from(word == pair[0]) - i32::from(word == pair[1]);
    let earlier = Vec::from_iter(token_texts(before));
    let statement = earlier.iter().rev().copied().take_while(|word| !ends_a_statement(word));
    let whole = statement.chain(token_texts(after).take_while(|word| !ends_a_statement(word)));
    let unclosed = whole.map(|word| opens(word, ["(", ")"])).sum::<i32>().max(0) as usize;
    let is_outside = earlier.iter().map(|word| opens(word, ["{", "}"])).sum::<i32>() <= 0;
    let begins_an_item = match earlier.last().copied() {
        Some(":") => !expected.words.contains("?") && !expected.words.contains("send"),
        Some(")") => expected.words.contains("do"),
        last => last.is_some_and(|word| ends_a_statement(&word)),
    };
    match language {
        Language::Model if is_outside && !matches!(token_texts(after).next(), Some("{" | "," | "partof")) => {
            format!("{HOLE} {{}}")
        }
        // A declaration, a call and a field: the parser skips those that do not fit.
        Language::Model if begins_an_item => format!("{HOLE} {HOLE}; {HOLE}(); {HOLE}: 0;"),
        _ => format!("{HOLE}{}", ")".repeat(unclosed)),
    }
}

fn words(expected: &Expected) -> BTreeMap<String, Kind> {
    let words = expected.words.iter().filter(|word| word.starts_with(char::is_lowercase));
    words.map(|&word| (word.to_owned(), Kind::Word)).collect()
}

fn items(offers: BTreeMap<String, Kind>, at: &Cursor, start: usize) -> Vec<CompletionItem> {
    let range = Lines::new(&at.text).range(start as u32, at.offset);
    let item = |(label, kind): (String, Kind)| {
        let (rank, kind) = match kind {
            Kind::Variable | Kind::HostParameter => (0, CompletionItemKind::VARIABLE),
            Kind::Attribute | Kind::Relation => (0, CompletionItemKind::FIELD),
            Kind::Activity | Kind::Frame => (0, CompletionItemKind::METHOD),
            Kind::Definition => (0, CompletionItemKind::CONSTANT),
            Kind::Word => (1, CompletionItemKind::KEYWORD),
            Kind::Symbol => (2, CompletionItemKind::ENUM_MEMBER),
            Kind::Instance => (3, CompletionItemKind::VALUE),
            Kind::Type => (3, CompletionItemKind::CLASS),
        };
        CompletionItem {
            kind: Some(kind),
            sort_text: Some(format!("{rank}{label}")),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, label.clone()))),
            label,
            ..CompletionItem::default()
        }
    };
    offers.into_iter().filter(|(name, _)| name != HOLE).map(item).collect()
}
