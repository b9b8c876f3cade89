//! A run as an SVG figure for a paper: a line down the page for each performer, and beside those a row of words
//! for each event, so that nothing overlaps however narrow the column. `page/figure.js` draws the same bytes.

use std::fmt::Write;

use brahms_model::ir::Time;
use brahms_sim::account::LEGEND;
use brahms_sim::{Excerpt, Line, Tone, time_of_day};
use rustc_hash::FxHashMap;

use super::run::{Bar, LaneId, Run};

/// So many units are 84 mm, which makes the text 7 points.
const WIDTH: usize = 640;
const LINE: usize = 23;
const CHARACTER: usize = 10;

const HEAD: &str = "<defs><marker id=\"head\" markerWidth=\"14\" markerHeight=\"10\" refX=\"14\" refY=\"5\" \
    markerUnits=\"userSpaceOnUse\" orient=\"auto\"><path d=\"M0 0L14 5L0 10z\"/></marker></defs>\n\
    <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

pub struct Figure<'a> {
    pub run: &'a Run,
    /// An account of the run. With none, each workframe, arrival, message and detection has a row.
    pub lines: Option<&'a [Line]>,
    pub caption: &'a str,
    pub excerpt: &'a Excerpt,
    /// The time of day at second 0.
    pub start: Time,
}

impl Figure<'_> {
    pub fn to_svg(&self) -> String {
        let (run, rows) = (self.run, self.rows());
        let is_drawn = |name: &String| {
            self.excerpt.has_performer(name)
                && rows.iter().any(|row| row.who == *name || row.hearers.contains(name))
        };
        let lanes = Vec::from_iter((0..run.lanes.len()).filter(|&lane| is_drawn(&run.lanes[lane].0)));
        let clock = |row: &Line| time_of_day(self.start, row.time);
        let left = 24 + CHARACTER * rows.last().map_or(8, |row| clock(row).len());
        let pitch = (168 / lanes.len().max(1)).clamp(14, 56);
        let margin = left + pitch * lanes.len().saturating_sub(1) + 20;
        let width = WIDTH.max(margin + 300);
        let x_of = |lane: LaneId| lanes.iter().position(|&it| it == lane).map(|place| left + place * pitch);
        let x_of_name = |name: &str| x_of(run.lanes.iter().position(|lane| lane.0 == name)?);

        let top = LINE * (lanes.len() + 1) + 12;
        let (mut words, mut ys, mut bottom) = (String::new(), Vec::new(), top);
        for (index, row) in rows.iter().enumerate() {
            let y = bottom;
            if index == 0 || rows[index - 1].time != row.time {
                write!(words, "<text x=\"0\" y=\"{}\" font-size=\"18\">{}</text>", y + 6, clock(row)).ok();
            }
            let (text, style) = match row.tone {
                Tone::Decisive => (format!("{} ! {}", row.who, row.text), " font-weight=\"bold\""),
                _ if row.who.is_empty() => (row.text.clone(), " font-style=\"italic\""),
                _ => (format!("{} {}", row.who, row.text), ""),
            };
            for (number, piece) in wrapped(&text, (width - margin) / CHARACTER - 1).iter().enumerate() {
                let piece = match piece.strip_prefix(&row.who).filter(|_| number == 0) {
                    Some(rest) => {
                        format!("<tspan font-weight=\"bold\">{}</tspan>{}", escaped(&row.who), escaped(rest))
                    }
                    None => escaped(piece),
                };
                let x = if number == 0 { margin } else { margin + CHARACTER };
                write!(words, "<text x=\"{x}\" y=\"{}\"{style}>{piece}</text>", bottom + 6).ok();
                bottom += LINE;
            }
            match (x_of_name(&row.who), row.tone) {
                (Some(x), Tone::Decisive) => write!(words, "<path d=\"M{x} {}l9 9l-9 9l-9 -9z\"/>", y - 9),
                (Some(x), _) => write!(words, "<circle cx=\"{x}\" cy=\"{y}\" r=\"4\"/>"),
                _ if row.who.is_empty() => {
                    write!(
                        words,
                        "<path d=\"M{} {y}H{}\" stroke=\"#000\" stroke-dasharray=\"3 3\"/>",
                        left - 12,
                        margin - 6
                    )
                }
                _ => Ok(()),
            }
            .ok();
            words += "\n";
            ys.push(y);
            bottom += 5;
        }
        // A step with no row is drawn at the next row of its instant, or just above that of a later one.
        let y_of = |step: usize| match rows.partition_point(|row| row.step < step as u64) {
            index if index == rows.len() => bottom - 12,
            index if rows[index].time == run.steps[step].0 => ys[index],
            index => ys[index] - 12,
        };

        let mut shapes = String::new();
        for (place, &lane) in lanes.iter().enumerate() {
            let (x, y, name) = (left + place * pitch, LINE * (place + 1), escaped(&run.lanes[lane].0));
            write!(shapes, "<text x=\"{}\" y=\"{}\" font-weight=\"bold\">{name}</text>", x - 5, y - 4).ok();
            writeln!(shapes, "<path d=\"M{x} {y}V{}\" stroke=\"#000\"/>", bottom - 12).ok();
        }
        for &Bar(lane, row, kind, _, _, first, last, _) in &run.bars {
            let (from, to) = (y_of(first), last.map_or(bottom - 12, y_of));
            if let Some(x) = x_of(lane).filter(|_| row == 1 && run.texts[kind] == "workframe" && from < to) {
                let (x, height) = (x - 5, to - from);
                writeln!(shapes, "<rect x=\"{x}\" y=\"{from}\" width=\"10\" height=\"{height}\" fill=\"#ddd\" stroke=\"#000\"/>").ok();
            }
        }
        for (row, y) in rows.iter().zip(&ys).filter(|(row, _)| !row.hearers.is_empty()) {
            let first = run.messages.partition_point(|message| (message.3 as u64) < row.step);
            for &(from, to, sent, ..) in run.messages[first..].iter().take_while(|it| it.3 as u64 == row.step)
            {
                if run.lanes[from].0 == row.who
                    && row.hearers.contains(&run.lanes[to].0)
                    && x_of(from) != x_of(to)
                {
                    let [x1, x2] = [from, to].map(|lane| x_of(lane).unwrap_or(left - 22));
                    let (y1, x2) = (y_of(sent).min(*y), if x1 < x2 { x2 - 5 } else { x2 + 5 });
                    writeln!(shapes, "<path d=\"M{x1} {y1}L{x2} {y}\" stroke=\"#000\" stroke-width=\"2\" marker-end=\"url(#head)\"/>").ok();
                }
            }
        }
        if let Some(index) = rows.iter().position(|row| row.tone == Tone::Loop) {
            let path = format!("M{} {}h-12V{}h8", left - 6, bottom - 12, ys[index]);
            writeln!(shapes, "<path d=\"{path}\" fill=\"none\" stroke=\"#000\" stroke-width=\"2\"/>").ok();
        }
        let legend = rows.iter().any(|row| row.tone == Tone::Decisive).then_some(LEGEND);
        for piece in
            [Some(self.caption), legend].into_iter().flatten().flat_map(|it| wrapped(it, width / CHARACTER))
        {
            writeln!(words, "<text x=\"0\" y=\"{}\">{}</text>", bottom + 12, escaped(&piece)).ok();
            bottom += LINE;
        }
        let [across, down] = [width, bottom].map(|units| (units * 84).div_ceil(WIDTH));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{across}mm\" height=\"{down}mm\" \
             viewBox=\"0 0 {width} {bottom}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"19\">\n\
             <desc>A run, drawn by brahms</desc>\n{HEAD}{shapes}{words}</svg>\n"
        )
    }

    fn rows(&self) -> Vec<Line> {
        if let Some(lines) = self.lines {
            return lines.iter().filter(|line| self.excerpt.has(line)).cloned().collect();
        }
        let Run { steps, lanes, texts, bars, marks, messages, .. } = self.run;
        let row = |step: usize, lane: LaneId, hearer: Option<LaneId>, text| Line {
            time: steps[step].0,
            step: step as u64,
            who: lanes[lane].0.clone(),
            hearers: Vec::from_iter(hearer.map(|it| lanes[it].0.clone())),
            tone: Tone::Action,
            text,
        };
        let told = messages.iter().map(|&(from, to, _, came, label)| {
            row(came, from, Some(to), format!("tells {}: {}", lanes[to].0, texts[label]))
        });
        let marked = marks.iter().filter(|mark| ["detection", "note", "warning"].contains(&&*texts[mark.2]));
        let begun = bars.iter().filter_map(|&Bar(lane, _, kind, label, _, first, ..)| match &*texts[kind] {
            "workframe" => Some(row(first, lane, None, format!("takes up {}", texts[label]))),
            "location" if first > 0 => Some(row(first, lane, None, format!("arrives at {}", texts[label]))),
            _ => None,
        });
        let marked = marked.map(|&(lane, step, _, label)| row(step, lane, None, texts[label].clone()));
        let mut all = Vec::from_iter(told.chain(marked).chain(begun).filter(|row| self.excerpt.has(row)));
        all.sort_by_key(|row| row.step);
        // What a performer does again and again has one row.
        let (mut rows, mut latest) = (Vec::<(Line, usize)>::new(), FxHashMap::<String, usize>::default());
        for row in all {
            match latest.get(&row.who).filter(|&&index| rows[index].0.text == row.text) {
                Some(&index) => rows[index].1 += 1,
                None => {
                    latest.insert(row.who.clone(), rows.len());
                    rows.push((row, 1));
                }
            }
        }
        let counted = |(row, count): (Line, usize)| match count {
            1 => row,
            _ => Line { text: format!("{} ({count} times)", row.text), ..row },
        };
        rows.into_iter().map(counted).collect()
    }
}

/// Breaks a text at spaces, and a word that is too long wherever it must.
fn wrapped(text: &str, most: usize) -> Vec<String> {
    let (mut rest, mut pieces) = (Vec::from_iter(text.chars()), Vec::new());
    while rest.len() > most {
        let space = rest[..=most].iter().rposition(|&it| it == ' ').filter(|&at| at > 0);
        pieces.push(rest.drain(..space.unwrap_or(most)).collect());
        rest.drain(..usize::from(space.is_some()));
    }
    pieces.extend((!rest.is_empty()).then(|| rest.into_iter().collect()));
    pieces
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let text = text.replace(|it: char| it < ' ' || matches!(it, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
