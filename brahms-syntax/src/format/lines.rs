//! Which tokens begin a line, and how far in.

use std::ops::Range;

use super::spacing::Word;
use crate::parser::{Source, begins_section, ends_section};

pub const INDENT: &str = "  ";
/// Comments do not count.
const WIDTH: usize = 120;

/// The beginning of a line.
#[derive(Clone, Copy)]
pub struct Line {
    pub level: usize,
    /// Of comments before it that belong to what they follow.
    pub level_above: usize,
    /// Whether a blank line may follow the last token, and whether one may precede this.
    pub blanks: [bool; 2],
}

/// For each token, and then for the end of the text.
pub fn lines(source: &Source<'_>, words: &[Word<'_>]) -> Vec<Option<Line>> {
    let is_broken = |at: usize| {
        let joins = matches!(words[at].text, "{" | ";" | ":")
            || (at > 0 && source.word(at - 1) == "{" && words[at].text == "}");
        source.starts_a_line(at) && (!joins || source.gap_before(at).contains('/'))
    };
    let mut columns = vec![0];
    for (at, word) in words.iter().enumerate() {
        columns.push(columns[at] + usize::from(word.has_space_before) + source.word(at).chars().count());
    }
    let broken = (0..words.len()).map(is_broken).collect();
    let mut layout =
        Layout { source, words, columns, broken, lines: vec![None; words.len() + 1], line: (0, 0) };
    layout.items(0..words.len(), 0);
    layout.begin(words.len(), Line { level: 0, level_above: 0, blanks: [true, false] });
    layout.lines
}

struct Layout<'a> {
    source: &'a Source<'a>,
    words: &'a [Word<'a>],
    /// Where each token would begin, with its space, if all were on one line.
    columns: Vec<usize>,
    /// Whether the author began a line here, and may.
    broken: Vec<bool>,
    lines: Vec<Option<Line>>,
    /// The first token of the line being filled, and its level.
    line: (usize, usize),
}

impl Layout<'_> {
    /// What a file, a block or a section holds. Gives the level of a comment that would follow it.
    fn items(&mut self, Range { start, end }: Range<usize>, level: usize) -> usize {
        let (mut at, mut level_above, mut stands_alone) = (start, level, true);
        while at < end {
            let is_section = begins_section(self.source, at);
            let next = if is_section { self.end_of_section(at, end) } else { self.end_of_item(at, end) };
            let is_one_line = !self.broken[at + 1..next].contains(&true) && self.fits((at, level), next);
            let follows_one_alone =
                std::mem::replace(&mut stands_alone, is_section || !is_one_line || level == 0);
            if follows_one_alone || stands_alone || self.broken[at] || !self.fits(self.line, next) {
                self.begin(at, Line { level, level_above, blanks: [at > start, true] });
            }
            level_above = level;
            if is_section && (!is_one_line || next == at + 2) {
                self.statement(at..at + 2, level);
                level_above = self.items(at + 2..next, level + 1);
            } else if !is_one_line {
                self.item(at..next, level);
            }
            at = next;
        }
        level_above
    }

    /// One that takes several lines.
    fn item(&mut self, range: Range<usize>, level: usize) {
        let words = self.words;
        let find = |brace| range.clone().filter(move |&at| words[at].text == brace);
        let (Some(open), Some(close)) = (find("{").next(), find("}").next_back()) else {
            return self.statement(range, level);
        };
        self.statement(range.start..open + 1, level);
        let level_above = self.items(open + 1..close, level + 1);
        self.begin(close, Line { level, level_above, blanks: [close > open + 1, false] });
        self.statement(close..range.end, level);
    }

    /// Each line after its first is one level in from the line on which the bracket around it opened.
    fn statement(&mut self, range: Range<usize>, level: usize) {
        let (mut opened, mut wrap) = (Vec::new(), None);
        for at in range.clone() {
            let word = self.words[at].text;
            if at > range.start && (self.broken[at] || wrap == Some(at)) {
                let level = opened.last().unwrap_or(&level) + usize::from(!matches!(word, ")" | "{"));
                self.begin(at, Line { level, level_above: level, blanks: [false; 2] });
            }
            if at == self.line.0 {
                wrap = self.wrap(range.end);
            }
            match word {
                "(" => opened.push(self.line.1),
                ")" => drop(opened.pop()),
                _ => {}
            }
        }
    }

    /// Where to end the line if it is too long: at the last joint that fits, of those in the fewest brackets.
    fn wrap(&self, end: usize) -> Option<usize> {
        let (mut depth, mut best) = (0, None);
        for at in (self.line.0 + 1..end).take_while(|&at| !self.broken[at]) {
            let (before, word) = (self.words[at - 1].text, &self.words[at]);
            depth += i32::from(before == "(") - i32::from(before == ")");
            let is_joint = matches!(before, "," | ":")
                || matches!(word.text, "and" | "or" | "&&" | "||" | "->" | "<->" | "+" | "subject");
            if is_joint && word.has_space_before && best.is_none_or(|(least, _)| depth <= least) {
                best = Some((depth, at));
            }
            if best.is_some() && !self.fits(self.line, at + 1) {
                return best.map(|(_, at)| at);
            }
        }
        None
    }

    fn end_of_section(&self, header: usize, end: usize) -> usize {
        let mut at = header + 2;
        while at < end && !ends_section(self.source, at) {
            at = self.end_of_item(at, end);
        }
        at
    }

    /// An item ends with `;` or a block, or is a guard.
    fn end_of_item(&self, start: usize, end: usize) -> usize {
        let is_guard = (self.source.word(start), self.source.word(start + 1)) == ("when", "(");
        let mut depth = 0_usize;
        let is_last = |&at: &usize| {
            let word = self.words[at].text;
            depth = (depth + usize::from(matches!(word, "(" | "{")))
                .saturating_sub(usize::from(matches!(word, ")" | "}")));
            let closes = word == "}" || (word == ")" && is_guard);
            depth == 0 && (word == ";" || (closes && self.source.word(at + 1) != ";"))
        };
        (start..end).find(is_last).map_or(end, |last| last + 1)
    }

    fn fits(&self, (first, level): (usize, usize), end: usize) -> bool {
        let width = self.columns[end] - self.columns[first] - usize::from(self.words[first].has_space_before);
        level * INDENT.len() + width <= WIDTH
    }

    fn begin(&mut self, at: usize, line: Line) {
        self.lines[at] = Some(line);
        self.line = (at, line.level);
    }
}
