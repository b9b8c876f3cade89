//! The texts that spans point into.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use crate::{FileId, Span};

/// Every text that has been loaded, with the path that messages call it by.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

#[derive(Clone, Debug)]
struct SourceFile {
    path: String,
    text: Arc<str>,
    /// Most files never appear in a message, so lines are found on demand.
    lines: OnceLock<ariadne::Source<Arc<str>>>,
}

/// A place as an editor counts it: from 1, in characters. It displays as `file:line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

impl SourceMap {
    /// Adds a text that is already decoded.
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(SourceFile { path: path.into(), text: text.into(), lines: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds a file as it was saved: UTF-8, or UTF-16 with a byte-order mark. A byte that cannot be decoded
    /// becomes U+FFFD, which the parsers refuse outside comments.
    pub fn add_bytes(&mut self, path: impl Into<String>, bytes: &[u8]) -> FileId {
        self.add(path, encoding_rs::UTF_8.decode(bytes).0)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].path
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    pub fn shared_text(&self, file: FileId) -> Arc<str> {
        self.files[file.0 as usize].text.clone()
    }

    /// The text that a span covers.
    pub fn snippet(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    /// Where a span starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        let (index, text, offset) = self.line_at(span);
        let column = text.char_indices().take_while(|&(at, _)| at < offset).count() + 1;
        Location { file: self.path(span.file), line: index + 1, column }
    }

    /// The line on which a span starts, without its ending.
    pub fn line(&self, span: Span) -> &str {
        self.line_at(span).1.trim_end_matches(['\r', '\n'])
    }

    pub(crate) fn lines(&self, file: FileId) -> &ariadne::Source<Arc<str>> {
        let file = &self.files[file.0 as usize];
        file.lines.get_or_init(|| ariadne::Source::from(file.text.clone()))
    }

    fn line_at(&self, span: Span) -> (usize, &str, usize) {
        let lines = self.lines(span.file);
        lines.get_byte_line(span.start as usize).map_or((0, "", 0), |(line, index, offset)| {
            (index, lines.get_line_text(line).unwrap_or_default(), offset)
        })
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Span {
    /// Of a slice of the file's text.
    pub fn of(file: FileId, text: &str, slice: &str) -> Span {
        let start = (slice.as_ptr().addr() - text.as_ptr().addr()) as u32;
        Span { file, start, end: start + slice.len() as u32 }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}
