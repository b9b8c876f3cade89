//! Writing the lines out, with the comments and blank lines between their tokens.

use super::lines::{INDENT, Line};
use super::spacing::Word;
use crate::lexer::tokens_and_comments;
use crate::parser::Source;

pub fn print(source: &Source<'_>, words: &[Word<'_>], lines: &[Option<Line>]) -> String {
    let mut printer = Printer { ending: line_ending(source.text).unwrap_or("\n"), ..Printer::default() };
    for (at, line) in lines.iter().enumerate() {
        let (gap, word) = (source.gap_before(at), source.word(at));
        printer.ending = line_ending(gap).unwrap_or(printer.ending);
        match line {
            Some(line) => printer.begin_line(gap, *line, word),
            None => printer.go_on(gap, word, words[at].has_space_before),
        }
        printer.text.push_str(word);
    }
    printer.with_remarks_aligned()
}

#[derive(Default)]
struct Printer {
    text: String,
    /// That of the last line in the source, so that a file with several kinds keeps each.
    ending: &'static str,
    line: usize,
    level: usize,
    remarks: Vec<Remark>,
}

/// A `//` comment after code.
struct Remark {
    offset: usize,
    column: usize,
    line: usize,
    level: usize,
}

impl Printer {
    fn go_on(&mut self, gap: &str, word: &str, has_space: bool) {
        let (comments, _) = comments_in(gap);
        comments.iter().for_each(|(_, comment)| self.trailing(comment));
        if if comments.is_empty() { has_space } else { !matches!(word, ")" | "," | ";") } {
            self.text.push(' ');
        }
    }

    fn begin_line(&mut self, gap: &str, line: Line, word: &str) {
        let (comments, last_space) = comments_in(gap);
        let mut spaces = comments.iter().map(|(space, _)| *space).chain([last_space]);
        let own_indent = spaces.rfind(|space| line_ends(space) > 0).map_or(0, indent_of);
        let (mut has_begun, mut belongs_above) = (false, true);
        for (space, comment) in comments {
            if line_ends(space) == 0 && !self.text.is_empty() {
                self.trailing(comment);
                continue;
            }
            belongs_above &= word == "}" || indent_of(space) > own_indent;
            let is_blank = line_ends(space) > 1 && (has_begun || line.blanks[0]);
            self.new_line(if belongs_above { line.level_above } else { line.level }, is_blank);
            self.text.push_str(comment);
            has_begun = true;
        }
        if has_begun && line_ends(last_space) == 0 && !matches!(word, "" | "}") {
            self.text.push(' ');
        } else {
            self.new_line(
                line.level,
                line_ends(last_space) > 1 && (has_begun || line.blanks[0]) && line.blanks[1],
            );
        }
    }

    fn new_line(&mut self, level: usize, after_a_blank: bool) {
        let ends = if self.text.is_empty() { 0 } else { 1 + usize::from(after_a_blank) };
        self.text.extend(std::iter::repeat_n(self.ending, ends).chain(std::iter::repeat_n(INDENT, level)));
        (self.line, self.level) = (self.line + ends, level);
    }

    fn trailing(&mut self, comment: &str) {
        if comment.starts_with("//") {
            let column = last_line(&self.text).chars().count();
            self.remarks.push(Remark { offset: self.text.len(), column, line: self.line, level: self.level });
        }
        self.text.extend([" ", comment]);
    }

    fn with_remarks_aligned(self) -> String {
        let (mut aligned, mut copied) = (String::with_capacity(self.text.len()), 0);
        for run in
            self.remarks.chunk_by(|above, below| (above.line + 1, above.level) == (below.line, below.level))
        {
            let column = run.iter().map(|remark| remark.column).max().unwrap_or(0);
            for remark in run {
                aligned.push_str(&self.text[copied..remark.offset]);
                aligned.extend(std::iter::repeat_n(' ', column - remark.column));
                copied = remark.offset;
            }
        }
        aligned + &self.text[copied..]
    }
}

/// Each with the space before it, and then the space after the last.
fn comments_in(gap: &str) -> (Vec<(&str, &str)>, &str) {
    let mut end = 0;
    let comments = tokens_and_comments(gap).map(|comment| {
        let start = std::mem::replace(&mut end, comment.span.end as usize);
        (&gap[start..comment.span.start as usize], comment.text(gap))
    });
    (comments.collect(), &gap[end..])
}

fn line_ending(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|ending| rest.starts_with(ending))
}

fn line_ends(space: &str) -> usize {
    space.matches(['\r', '\n']).count() - space.matches("\r\n").count()
}

fn last_line(text: &str) -> &str {
    text.rsplit(['\r', '\n']).next().unwrap_or_default()
}

fn indent_of(space: &str) -> usize {
    last_line(space).chars().map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}
