//! How large and how deep input may be. Depth is measured on the tokens, before anything recurses, so no
//! later pass over a tree needs a guard of its own.

use crate::lexer::Token;
use crate::{Diagnostic, Span};

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Brackets of any kind, one inside another.
pub const MAX_BRACKET_DEPTH: usize = 64;
/// Operators in one expression or formula, counting only the deepest of the brackets beside them.
pub const MAX_OPERATOR_DEPTH: usize = 256;
/// Errors reported for one file, and errors or warnings for one model.
pub const MAX_DIAGNOSTICS: usize = 100;
/// About 31,000 years, which leaves sums of times far from overflow.
pub const MAX_SECONDS: u64 = 1_000_000_000_000;
/// A number in a reward or a bound, which leaves sums of them far from overflow.
pub const MAX_AMOUNT: f64 = 1e15;

/// The refusal of a file past [`MAX_FILE_BYTES`].
pub fn too_large(path: &str) -> Diagnostic {
    Diagnostic::error(format!("`{path}` is larger than {} MiB", MAX_FILE_BYTES >> 20))
        .with_hint("split it into several files, and import them")
}

#[derive(Default)]
struct Level {
    operators: usize,
    deepest_inside: usize,
    deepest_before: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest_before.max(self.operators + self.deepest_inside)
    }
}

/// Refuses tokens whose tree would be deeper than the limits.
pub(crate) fn check_depth(
    text: &str,
    tokens: &[Token],
    is_operator: fn(&str) -> bool,
) -> Result<(), Diagnostic> {
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    for token in tokens {
        match token.text(text) {
            "(" | "{" if outer.len() == MAX_BRACKET_DEPTH => return Err(too_many_brackets(token.span)),
            "(" | "{" => outer.push(std::mem::take(&mut level)),
            close @ (")" | "}") => {
                if let Some(around) = outer.pop() {
                    let inside = if close == ")" { level.depth() } else { 0 };
                    level = Level { deepest_inside: around.deepest_inside.max(inside), ..around };
                }
            }
            "," | ";" => level = Level { deepest_before: level.depth(), ..Level::default() },
            word => level.operators += usize::from(is_operator(word)),
        }
        if level.depth() > MAX_OPERATOR_DEPTH {
            return Err(Diagnostic::error(format!(
                "this has more than {MAX_OPERATOR_DEPTH} operators in a row"
            ))
            .with_label(token.span, "the limit is passed here")
            .with_hint("split it up, or group its parts with brackets"));
        }
    }
    Ok(())
}

fn too_many_brackets(span: Span) -> Diagnostic {
    Diagnostic::error(format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep"))
        .with_label(span, "the limit is passed here")
        .with_hint("check that the earlier ones are closed")
}
