//! A report on a terminal. The runs come first, so that the answers stay on the screen.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use brahms_export::report::{Case, Condition, Finding, Report, Sentence, Tone};
use brahms_model::ir::Time;
use brahms_sim::{Excerpt, Line, Tone as LineTone, printable, time_of_day};

use super::swept;
use crate::table::write_table;
use crate::terminal::{BAD, BOLD, DIM, DOUBTFUL, GOOD};

const WIDEST_NAME: usize = 24;

pub struct Writer<'a> {
    pub output: &'a mut dyn Write,
    pub start: Time,
    pub excerpt: &'a Excerpt,
}

impl Writer<'_> {
    pub fn report(&mut self, report: &Report) -> Result<()> {
        report.findings().try_for_each(|finding| self.cases(finding))?;
        for problem in &report.problems {
            // A host's message may have a traceback.
            let claim = Vec::from_iter(problem.claim.lines().map(printable)).join("\n         ");
            writeln!(self.output, "{BAD}{}{BAD:#}  {claim}", problem.answer.text)?;
            self.remarks(problem, 9)?;
        }
        let widest = |text: fn(&Finding) -> &String| {
            report.results.iter().map(|it| text(it).chars().count()).max().unwrap_or(0)
        };
        let (names, answers) = (widest(|it| &it.name), widest(|it| &it.answer.text));
        for result @ Finding { name, claim, answer: Sentence { text, tone }, .. } in &report.results {
            let (style, claim) = (style_of(*tone), printable(claim));
            writeln!(self.output, "{name:names$}  {style}{text:answers$}{style:#}  {DIM}{claim}{DIM:#}")?;
            self.remarks(result, names + 4)?;
        }
        self.gap(report.findings().next().is_some())?;
        self.conditions(&report.conditions)?;
        self.sentences(&report.summary)?;
        self.figures(report)
    }

    /// What follows the story of `run` or `replay`. The error of a problem goes to standard error.
    pub fn one_run(&mut self, report: &Report, follows_story: bool, tells_cases: bool) -> Result<()> {
        self.figures(report)?;
        self.gap(follows_story || !report.figures.is_empty())?;
        report.results.iter().filter(|_| tells_cases).try_for_each(|result| self.cases(result))?;
        for result @ Finding { name, answer: Sentence { text, tone }, .. } in &report.results {
            let style = style_of(*tone);
            writeln!(self.output, "{name} on this run: {style}{}{style:#}", printable(text))?;
            self.remarks(result, 2)?;
        }
        if !report.results.is_empty() {
            self.conditions(&report.conditions)?;
        }
        self.sentences(&report.summary)
    }

    /// The table has a row for each setting, or a column for each if that is narrower.
    pub fn sweep(&mut self, reports: &[&Report], cut: &Option<Sentence>) -> Result<()> {
        let (summary, grid) = (swept::summary(reports, cut), swept::grid(reports));
        self.sentences(&summary)?;
        self.gap(!summary.is_empty())?;
        let (rows, columns) = (grid.len(), grid.first().map_or(0, Vec::len));
        let cell = |row: usize, column| {
            grid[row].get(column).map(|it: &Sentence| printable(&it.text)).unwrap_or_default()
        };
        let table: Vec<Vec<String>> = if columns <= rows.max(5) {
            (0..rows).map(|row| (0..columns).map(|column| cell(row, column)).collect()).collect()
        } else {
            (0..columns).map(|column| (0..rows).map(|row| cell(row, column)).collect()).collect()
        };
        write_table(&mut self.output, &table)?;
        let particulars = swept::particulars(reports);
        self.gap(!particulars.is_empty())?;
        self.sentences(&particulars)
    }

    fn gap(&mut self, is_wanted: bool) -> Result<()> {
        if is_wanted { writeln!(self.output) } else { Ok(()) }
    }

    fn remarks(&mut self, finding: &Finding, indent: usize) -> Result<()> {
        let mut remarks = finding.conditions.iter().map(|it| &it.text).chain(&finding.remarks);
        remarks.try_for_each(|remark| writeln!(self.output, "{:indent$}{}", "", printable(remark)))
    }

    fn conditions(&mut self, conditions: &[Condition]) -> Result<()> {
        self.sentences(&Vec::from_iter(swept::all_of_this(conditions.iter())))
    }

    fn sentences(&mut self, sentences: &[Sentence]) -> Result<()> {
        sentences.iter().try_for_each(|Sentence { text, tone }| {
            let style = style_of(*tone);
            writeln!(self.output, "{style}{}{style:#}", printable(text))
        })
    }

    fn figures(&mut self, report: &Report) -> Result<()> {
        self.gap(!report.figures.is_empty())?;
        write_table(&mut self.output, &report.figures)
    }

    fn cases(&mut self, finding: &Finding) -> Result<()> {
        let Some(first) = finding.cases.first() else { return Ok(()) };
        fn lines_of(case: &Case) -> &[Line] {
            case.account.as_ref().map_or(&[], |account| &account.lines)
        }
        writeln!(self.output, "{BOLD}{}{BOLD:#}", first.title)?;
        if let [one, other] = &finding.cases[..] {
            let shared =
                lines_of(one).iter().zip(lines_of(other)).take_while(|(one, other)| one == other).count();
            self.lines(&lines_of(one)[..shared])?;
            for case in [one, other] {
                writeln!(self.output, "  {BOLD}{}:{BOLD:#}", case.label)?;
                self.lines(&lines_of(case)[shared..])?;
            }
        } else {
            self.lines(lines_of(first))?;
        }
        let style = style_of(first.conclusion.tone);
        writeln!(self.output, "  {style}▲ {}{style:#}", printable(&first.conclusion.text))?;
        for note in finding.differences.iter().chain(&first.notes) {
            writeln!(self.output, "    {}", printable(note))?;
        }
        if lines_of(first).iter().any(|line| line.tone == LineTone::Decisive) {
            writeln!(self.output, "    {DIM}{}{DIM:#}", brahms_sim::account::LEGEND)?;
        }
        for file in finding.cases.iter().filter_map(|case| case.file.as_ref()) {
            writeln!(self.output, "  {DIM}Saved as {file}{DIM:#}")?;
        }
        writeln!(self.output)
    }

    fn lines(&mut self, lines: &[Line]) -> Result<()> {
        let width = lines.iter().map(|line| line.who.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        let (mut margin, mut last_time) = (' ', None);
        for Line { time, who, tone, text, .. } in
            lines.iter().filter(|it| it.tone == LineTone::Loop || self.excerpt.has(it))
        {
            if *tone == LineTone::Loop {
                (margin, last_time) = ('│', None);
                writeln!(self.output, "  {BOLD}┌─ {text}{BOLD:#}")?;
                continue;
            }
            let mut clock = time_of_day(self.start, *time);
            if last_time.replace(time) == Some(time) {
                clock = " ".repeat(clock.len());
            }
            let (who, style) = (if who.is_empty() { "»" } else { who }, style_of_line(*tone));
            let mark = if *tone == LineTone::Decisive { "! " } else { "" };
            writeln!(self.output, "  {margin} {clock}  {who:width$}  {style}{mark}{text}{style:#}")?;
        }
        if margin == ' ' {
            Ok(())
        } else {
            writeln!(self.output, "  {BOLD}└─ and round again, for ever{BOLD:#}")
        }
    }
}

pub fn style_of_line(tone: LineTone) -> Style {
    match tone {
        LineTone::Action | LineTone::Choice => Style::new(),
        LineTone::Speech => AnsiColor::Cyan.on_default(),
        LineTone::Change | LineTone::Rule => DIM,
        LineTone::Warning | LineTone::Decisive => DOUBTFUL,
        LineTone::Atom | LineTone::Loop => BOLD,
    }
}

fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Good => GOOD,
        Tone::Partial | Tone::Doubtful => DOUBTFUL,
        Tone::Expected => BOLD,
        Tone::Bad => BAD,
    }
}
