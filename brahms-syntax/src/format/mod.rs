//! The one layout of models and properties.
//!
//! It works on tokens, so it knows no more of the grammar than brackets, `;` and sections. Spaces and indentation
//! are ours to choose. Lines end where the author ended them, and wherever else a block or the width requires.

mod lines;
mod print;
mod spacing;

use crate::lexer::{Kind, lex, tokens_and_comments};
use crate::parser::Source;
use crate::{Diagnostic, FileId, Language, SourceMap};

/// A text in the standard layout, with the same tokens, comments and line ends; or its syntax errors.
///
/// ```
/// use brahms_syntax::{Language, SourceMap, format};
///
/// let mut sources = SourceMap::default();
/// let file = sources.add("porter.b", "agent Porter\n{location :Dock ;}");
/// assert_eq!(format(&sources, file, Language::Model).unwrap(), "agent Porter { location: Dock; }\n");
/// ```
pub fn format(sources: &SourceMap, file: FileId, language: Language) -> Result<String, Vec<Diagnostic>> {
    let errors = language.syntax_errors(sources, file);
    if !errors.is_empty() {
        return Err(errors);
    }
    let text = sources.text(file);
    let tokens = lex(file, text).0;
    let source = Source::new(file, text, &tokens);
    let words = spacing::words(&source, language);
    let formatted = print::print(&source, &words, &lines::lines(&source, &words));
    if !pieces(text).eq(pieces(&formatted)) {
        let message = format!("`{}` cannot be laid out without changing its tokens", sources.path(file));
        return Err(vec![Diagnostic::error(message)]);
    }
    Ok(formatted)
}

/// As [`format()`], for a file that was added as these bytes. The result is in the same encoding.
pub fn format_bytes(
    sources: &SourceMap,
    file: FileId,
    language: Language,
    bytes: &[u8],
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let formatted = format(sources, file, language)?;
    let text = sources.text(file);
    if formatted == text {
        return Ok(bytes.to_vec());
    }
    if encoded_like(text, bytes) != bytes {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0) as u32;
        let error =
            Diagnostic::error("this byte cannot be decoded, so the file could not be written back exactly");
        let error = error.with_label(crate::Span { file, start: at, end: at }, "");
        return Err(vec![error.with_hint("save the file as UTF-8, or as UTF-16 with a byte-order mark")]);
    }
    Ok(encoded_like(&formatted, bytes))
}

fn pieces(text: &str) -> impl Iterator<Item = (Kind, &str)> {
    tokens_and_comments(text).map(|token| (token.kind, token.text(text)))
}

/// `encoding_rs` does not write UTF-16.
fn encoded_like(text: &str, original: &[u8]) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    match encoding.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.bytes()),
    }
    bytes
}
