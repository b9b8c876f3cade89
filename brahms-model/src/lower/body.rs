//! Reading the fields of a body, and refusing those that its owner does not take.

use brahms_syntax::ast::{self, EntryKind, ExpressionKind};
use brahms_syntax::{Span, did_you_mean, one_of, suggest};
use rustc_hash::FxHashMap;

use super::{Lowerer, error_at};
use crate::index::Kind;
use crate::ir::{ConceptId, ConceptKind};

/// A guard, as distinct from an activity's `when:` field.
pub const GUARD: &str = "when(...)";
pub const STEPS: &str = "do{...}";

/// The items of every section of one kind.
macro_rules! section {
    ($body:expr, $kind:ident) => {
        $body.entries.iter().flat_map(|entry| match &entry.kind {
            brahms_syntax::ast::EntryKind::$kind(items) => &items[..],
            _ => &[],
        })
    };
}
pub(super) use section;

impl<'a> Lowerer<'a> {
    pub(super) fn check_body(&mut self, body: &ast::Body, owner: &str, allowed: &[&[&str]]) {
        let allowed = || allowed.iter().flat_map(|words| words.iter().copied());
        let mut given: FxHashMap<&str, Span> = FxHashMap::default();
        for entry in &body.entries {
            let (word, is_section) = self.heading(entry);
            self.offer_words(
                entry.keyword,
                Kind::Word,
                allowed().filter_map(|each| each.split(['(', '{']).next()),
            );
            if !allowed().any(|each| each == word) {
                let error = error_at(entry.keyword, format!("{owner} has no `{word}`"));
                self.report.add(error.with_optional_hint(did_you_mean(word, allowed())));
            } else if !is_section && let Some(first) = given.insert(word, entry.keyword) {
                let error = error_at(entry.keyword, format!("`{word}` is given twice"));
                self.report.add(error.with_label(first, "the first time"));
            }
        }
    }

    fn heading(&self, entry: &ast::Entry) -> (&'a str, bool) {
        let section = match entry.kind {
            EntryKind::Do(_) => return (STEPS, false),
            EntryKind::Field(_) | EntryKind::About(_) => {
                return (self.text(entry.keyword), false);
            }
            EntryKind::Guard(_) => return (GUARD, false),
            EntryKind::Attributes(_) => "attributes",
            EntryKind::Relations(_) => "relations",
            EntryKind::InitialBeliefs(_) => "initial_beliefs",
            EntryKind::InitialFacts(_) => "initial_facts",
            EntryKind::Activities(_) => "activities",
            EntryKind::Workframes(_) => "workframes",
            EntryKind::Thoughtframes(_) => "thoughtframes",
            EntryKind::Variables(_) => "variables",
            EntryKind::Detectables(_) => "detectables",
        };
        (section, true)
    }

    pub(super) fn require_fields(&mut self, body: &ast::Body, owner: Span, required: &[&str]) {
        let headings: Vec<&str> = body.entries.iter().map(|entry| self.heading(entry).0).collect();
        let others = || headings.iter().copied().filter(|heading| !required.contains(heading));
        for &word in required {
            // A misspelt field has had an error of its own.
            let misspelt = self.report.has_errors() && suggest(word, others()).is_some();
            if !headings.contains(&word) && !misspelt && !self.report.is_damaged(body.span) {
                let shown = if word == STEPS { word.to_owned() } else { format!("{word}: ...;") };
                self.report.add(error_at(owner, format!("`{}` needs `{shown}`", self.text(owner))));
            }
        }
    }

    /// A field's values: none if it is not given.
    pub(super) fn list_field(&self, body: &'a ast::Body, word: &str) -> &'a [ast::Expression] {
        let values = |entry: &'a ast::Entry| match &entry.kind {
            EntryKind::Field(values) if self.text(entry.keyword) == word => Some(&values[..]),
            _ => None,
        };
        body.entries.iter().find_map(values).unwrap_or_default()
    }

    pub(super) fn field(&mut self, body: &'a ast::Body, word: &str) -> Option<&'a ast::Expression> {
        let values = self.list_field(body, word);
        if let Some(second) = values.get(1) {
            self.report.add(error_at(second.span, format!("`{word}` takes one value, not a list")));
        }
        values.first()
    }

    pub(super) fn string_field(&mut self, body: &'a ast::Body, word: &str) -> Option<String> {
        let value = self.field(body, word)?;
        match &value.kind {
            ExpressionKind::String(text) => {
                self.string(text);
                Some(text.to_string())
            }
            _ => self.wrong_value(word, value, "a string in quotes"),
        }
    }

    pub(super) fn number_field(&mut self, body: &'a ast::Body, word: &str) -> Option<f64> {
        let value = self.field(body, word)?;
        match value.kind {
            ExpressionKind::Integer(number) => Some(number as f64),
            ExpressionKind::Double(number) => Some(number),
            _ => self.wrong_value(word, value, "a number, 0 or more"),
        }
    }

    pub(super) fn whole_number_field(&mut self, body: &'a ast::Body, word: &str) -> Option<i64> {
        let value = self.field(body, word)?;
        match value.kind {
            ExpressionKind::Integer(number) => self.integer(number.into(), value.span),
            _ => self.wrong_value(word, value, "a whole number, 0 or more"),
        }
    }

    pub(super) fn boolean_field(&mut self, body: &'a ast::Body, word: &str) -> Option<bool> {
        self.word_field(body, word, &[("true", true), ("false", false)])
    }

    pub(super) fn word_field<T: Copy>(
        &mut self,
        body: &'a ast::Body,
        word: &str,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let value = self.field(body, word)?;
        let written = self.text(value.span);
        self.offer_words(value.span, Kind::Word, choices.iter().map(|choice| choice.0));
        match choices.iter().find(|(choice, _)| *choice == written) {
            Some(&(_, meaning)) => Some(meaning),
            None => self.wrong_value(word, value, &one_of(choices.iter().map(|choice| choice.0))),
        }
    }

    pub(super) fn area_field(&mut self, body: &'a ast::Body, word: &str) -> Option<ConceptId> {
        let value = self.field(body, word)?;
        match &value.kind {
            ExpressionKind::Path { path, key: None } => {
                self.concept_of_kind(path, &[ConceptKind::Area], "an area")
            }
            _ => self.wrong_value(word, value, "the name of an area"),
        }
    }

    pub(super) fn wrong_value<T>(&mut self, word: &str, value: &ast::Expression, wanted: &str) -> Option<T> {
        self.fail(error_at(value.span, format!("`{word}` must be {wanted}, not {}", self.quote(value.span))))
    }
}
