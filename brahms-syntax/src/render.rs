//! Diagnostics as text for a person.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ariadne::{Color, Config, IndexType, Report, ReportKind};

use crate::{Diagnostic, FileId, Severity, SourceMap, Span};

/// A generated file can be one enormous line, which no terminal should be sent.
const LONGEST_QUOTED_LINE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Ansi,
}

/// Renders each diagnostic, with a blank line between them.
pub fn render_all(diagnostics: &[Diagnostic], sources: &SourceMap, colour: Colour) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(sources, colour)).collect::<Vec<_>>().join("\n")
}

impl Diagnostic {
    /// The message, the source lines that it is about, and the hint. It ends with a newline.
    pub fn render(&self, sources: &SourceMap, colour: Colour) -> String {
        let quotable = |span: Span| {
            span.start < span.end
                && is_quotable(sources.line(span))
                && is_quotable(sources.line(Span { start: span.end - 1, ..span }))
        };
        match self.span() {
            Some(span) if self.labels.iter().all(|label| quotable(label.span)) => {
                self.render_with_source(span, sources, colour)
            }
            _ => self.render_without_source(sources),
        }
    }

    fn render_with_source(&self, span: Span, sources: &SourceMap, colour: Colour) -> String {
        let (kind, tint) = match self.severity {
            Severity::Error => (ReportKind::Error, Color::Red),
            Severity::Warning => (ReportKind::Warning, Color::Yellow),
        };
        let config = Config::new().with_color(colour == Colour::Ansi).with_index_type(IndexType::Byte);
        let mut report = Report::build(kind, place(span)).with_config(config).with_message(&self.message);
        // In any order but that of the text, ariadne quotes one file as if it were several.
        let mut labels: Vec<_> = self.labels.iter().enumerate().collect();
        labels.sort_by_key(|(_, label)| (label.span.file != span.file, label.span));
        for (index, label) in labels {
            let message = if label.message.is_empty() { "here" } else { &label.message };
            let tint = if index == 0 { tint } else { Color::Blue };
            report.add_label(ariadne::Label::new(place(label.span)).with_message(message).with_color(tint));
        }
        report.with_helps(&self.hint);
        let mut bytes = Vec::new();
        if report.finish().write(Cache(sources), &mut bytes).is_err() {
            return self.render_without_source(sources);
        }
        String::from_utf8_lossy(&bytes).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    fn render_without_source(&self, sources: &SourceMap) -> String {
        let mut text = format!("{:?}: {}\n", self.severity, self.message);
        for label in &self.labels {
            text += format!("  at {}: {}", sources.location(label.span), label.message)
                .trim_end_matches([':', ' ']);
            text.push('\n');
        }
        text.extend(self.hint.iter().map(|hint| format!("  Help: {hint}\n")));
        text
    }
}

/// A control character would be obeyed by the terminal.
fn is_quotable(line: &str) -> bool {
    line.len() <= LONGEST_QUOTED_LINE
        && !line.contains(|character: char| character.is_control() && character != '\t')
}

fn place(span: Span) -> (FileId, Range<usize>) {
    (span.file, span.start as usize..span.end as usize)
}

struct Cache<'a>(&'a SourceMap);

impl ariadne::Cache<FileId> for Cache<'_> {
    type Storage = Arc<str>;

    fn fetch(&mut self, file: &FileId) -> Result<&ariadne::Source<Arc<str>>, impl fmt::Debug> {
        Ok::<_, ()>(self.0.lines(*file))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl fmt::Display + 'a> {
        Some(self.0.path(*file).to_owned())
    }
}
