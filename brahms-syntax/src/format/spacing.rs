//! Which tokens have a space between them, when they share a line.

use crate::Language;
use crate::lexer::Kind;
use crate::parser::Source;

/// A token, as the layout sees it.
pub struct Word<'a> {
    /// Empty where the token has no meaning of its own: after a dot, or inside `java(...)`.
    pub text: &'a str,
    pub has_space_before: bool,
}

pub fn words<'a>(source: &Source<'a>, language: Language) -> Vec<Word<'a>> {
    let mut words: Vec<Word> = Vec::with_capacity(source.tokens.len());
    let (mut brackets, mut in_java_type, mut holds_next) = (0_usize, false, true);
    // The `>` of a `<Type>` that has begun.
    let mut end_of_member = None;
    for at in 0..source.tokens.len() {
        let (text, before) = (source.word(at), words.last().map_or("", |word| word.text));
        in_java_type &= text != ")";
        if in_java_type {
            let has_space_before = before != "(" && !source.gap_before(at).is_empty();
            words.push(Word { text: "", has_space_before });
            continue;
        }
        let follows_a_name = at > 0 && source.is(at - 1, Kind::Name) && !is_operator(before);
        let follows_a_number = at > 0 && source.is(at - 1, Kind::Number);
        // As in `1e-6`.
        let in_exponent = follows_a_number && before.ends_with(['e', 'E']);
        let holds_last = match text {
            ")" | "," | ";" | ":" | "." | ">>" => true,
            // A formula's brackets stand apart from its words, but for the key of a map.
            "(" => follows_a_name && (language == Language::Model || before.is_empty()),
            "-" | "+" => in_exponent,
            _ => end_of_member == Some(at),
        };
        let follows_a_value = follows_a_name
            || matches!(before, ")" | "?")
            || follows_a_number
            || before.starts_with('"')
            || end_of_member.is_some_and(|end| end + 1 == at);
        let has_space_before = !holds_next && !holds_last;
        holds_next = match text {
            "(" | "." | "!" | "<<" => true,
            "-" | "+" => !follows_a_value || in_exponent,
            "<" => end_of_any_member(source, at).inspect(|&end| end_of_member = Some(end)).is_some(),
            ":" if language == Language::Model => brackets > 0,
            // A time of day.
            ":" => follows_a_number && source.is(at + 1, Kind::Number),
            _ => false,
        };
        brackets = (brackets + usize::from(text == "(")).saturating_sub(usize::from(text == ")"));
        in_java_type = (before, text) == ("java", "(") && language == Language::Model;
        words.push(Word { text: if before == "." { "" } else { text }, has_space_before });
    }
    words
}

fn is_operator(word: &str) -> bool {
    matches!(word, "and" | "div" | "mod")
}

fn end_of_any_member(source: &Source<'_>, open: usize) -> Option<usize> {
    let mut last = open + 1;
    while source.word(last + 1) == "." {
        last += 2;
    }
    (source.is(open + 1, Kind::Name) && source.word(last + 1) == ">").then_some(last + 1)
}
