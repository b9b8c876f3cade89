//! Text to tokens. Models and properties share them, and no word is reserved.

use crate::limits::MAX_DIAGNOSTICS;
use crate::{Diagnostic, FileId, Span};

/// The tokens of a text, without comments or layout: what a fingerprint of a model should depend on.
pub fn token_texts(text: &str) -> impl Iterator<Item = &str> {
    tokens_and_comments(text).filter(|token| token.kind != Kind::Comment).map(|token| token.text(text))
}

/// What could be names in any text, whatever its quotes and comments. Some are empty.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// All of a text but its layout. The spans name no file.
pub fn tokens_and_comments(text: &str) -> impl Iterator<Item = Token> {
    Lexer::new(FileId::default(), text)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// Digits with any letters after them, so `10L` and `1h30m` too.
    Number,
    String,
    Sign,
    /// The parsers never see one.
    Comment,
    /// Something already reported, which the parser skips in silence.
    Invalid,
}

impl Token {
    pub fn text(self, text: &str) -> &str {
        &text[self.span.start as usize..self.span.end as usize]
    }
}

/// Longest first. `==` is here only so that a message can name it whole.
const LONG_SIGNS: [&str; 12] = ["<->", "!=", "<=", ">=", "==", "->", "<>", "[]", "&&", "||", "<<", ">>"];
const UNDECODABLE: char = char::REPLACEMENT_CHARACTER;

pub(crate) fn lex(file: FileId, text: &str) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut lexer = Lexer::new(file, text);
    (lexer.by_ref().filter(|token| token.kind != Kind::Comment).collect(), lexer.errors)
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    start: usize,
    end: usize,
    errors: Vec<Diagnostic>,
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        loop {
            self.start = self.end;
            if let Some(kind) = self.token(self.rest().chars().next()?) {
                return Some(Token { kind, span: self.span() });
            }
        }
    }
}

impl<'a> Lexer<'a> {
    fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, start: 0, end: 0, errors: Vec::new() }
    }

    /// Nothing for layout.
    fn token(&mut self, first: char) -> Option<Kind> {
        match first {
            '(' | ')' | '{' | '}' | '.' | ',' | ';' | ':' => self.sign(1),
            ' ' | '\n' => self.sign(1).and(None),
            '0'..='9' => Some(self.number()),
            '"' => Some(self.string()),
            '/' if self.rest().starts_with("//") => {
                self.skip_while(|next| next != '\n' && next != '\r');
                Some(Kind::Comment)
            }
            '/' if self.rest().starts_with("/*") => Some(self.block_comment()),
            // Joining files leaves byte-order marks in the middle.
            _ if first.is_whitespace() || first == '\u{feff}' => {
                self.skip_while(|next| next.is_whitespace() || next == '\u{feff}')
            }
            _ if first.is_alphabetic() || first == '_' || first == UNDECODABLE => Some(self.name()),
            _ if first.is_ascii_punctuation() => self
                .sign(LONG_SIGNS.iter().find(|sign| self.rest().starts_with(**sign)).map_or(1, |s| s.len())),
            _ => Some(self.stray(first)),
        }
    }

    fn sign(&mut self, length: usize) -> Option<Kind> {
        self.end += length;
        Some(Kind::Sign)
    }

    fn name(&mut self) -> Kind {
        self.skip_while(is_name_character);
        while self.rest().strip_prefix('-').is_some_and(|after| after.starts_with(is_name_character)) {
            self.end += 1;
            self.skip_while(is_name_character);
        }
        self.unless_undecodable(Kind::Name)
    }

    fn number(&mut self) -> Kind {
        self.skip_while(|next| next.is_ascii_digit());
        if self
            .rest()
            .strip_prefix('.')
            .is_some_and(|after| after.starts_with(|next: char| next.is_ascii_digit()))
        {
            self.end += 1;
        }
        self.skip_while(is_name_character);
        self.unless_undecodable(Kind::Number)
    }

    fn string(&mut self) -> Kind {
        self.end += 1;
        let mut escaped = false;
        self.skip_while(|next| {
            let inside = next != '\n' && next != '\r' && (escaped || next != '"');
            escaped = !escaped && next == '\\';
            inside
        });
        if !self.rest().starts_with('"') {
            return self.refuse(
                Diagnostic::error("this string is never closed")
                    .with_label(self.span(), "it needs a `\"` on the same line"),
            );
        }
        self.end += 1;
        self.unless_undecodable(Kind::String)
    }

    fn block_comment(&mut self) -> Kind {
        self.end += 2;
        if let Some(length) = self.rest().find("*/") {
            self.end += length + 2;
            return Kind::Comment;
        }
        let error =
            Diagnostic::error("this comment is never closed").with_label(self.span(), "it needs a `*/`");
        self.end = self.text.len();
        self.refuse(error)
    }

    fn stray(&mut self, character: char) -> Kind {
        self.end += character.len_utf8();
        let hint =
            matches!(character, '“' | '”' | '‘' | '’').then(|| "strings take plain quotes, `\"`".into());
        self.refuse(
            Diagnostic::error(format!("the character `{}` has no meaning here", character.escape_debug()))
                .with_label(self.span(), format!("U+{:04X}", u32::from(character)))
                .with_optional_hint(hint),
        )
    }

    fn unless_undecodable(&mut self, kind: Kind) -> Kind {
        let token = &self.text[self.start..self.end];
        let Some(offset) = (!token.is_ascii()).then(|| token.find(UNDECODABLE)).flatten() else {
            return kind;
        };
        let start = (self.start + offset) as u32;
        self.refuse(
            Diagnostic::error("undecodable byte outside a comment")
                .with_label(Span { start, end: start + 3, ..self.span() }, "this is not UTF-8")
                .with_hint("save the file as UTF-8, or as UTF-16 with a byte-order mark"),
        )
    }

    fn refuse(&mut self, error: Diagnostic) -> Kind {
        self.errors.push(error);
        if self.errors.len() > MAX_DIAGNOSTICS {
            self.end = self.text.len();
        }
        Kind::Invalid
    }

    #[inline(always)]
    fn skip_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> Option<Kind> {
        self.end += self.rest().find(|next| !wanted(next)).unwrap_or(self.rest().len());
        None
    }

    fn rest(&self) -> &'a str {
        &self.text[self.end..]
    }

    fn span(&self) -> Span {
        Span { file: self.file, start: self.start as u32, end: self.end as u32 }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == UNDECODABLE
}

#[cfg(test)]
mod tests {
    use super::token_texts;

    #[test]
    fn splits_text_where_the_language_says() {
        let cases = [
            ("a.n-1 a.n -1 a.n- 1 a->b", "a . n-1 a . n - 1 a . n - 1 a -> b"),
            ("007L 1.5 1. 5-3 1h30m", "007L 1.5 1 . 5 - 3 1h30m"),
            ("a/* /* */b// c\rd", "a b d"),
            (r#""a\"b\\"c"#, r#""a\"b\\" c"#),
            ("a<-1 a<->b <>[]é", "a < - 1 a <-> b <> [] é"),
        ];
        for (text, tokens) in cases {
            assert_eq!(token_texts(text).collect::<Vec<_>>().join(" "), tokens);
        }
    }
}
