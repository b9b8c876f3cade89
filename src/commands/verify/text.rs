//! The report of `brahms verify`, for a person. The runs come first, so that the verdicts stay on the screen.

use std::io::{Result, Write};
use std::time::Duration;

use anstyle::Style;
use brahms::Loaded;
use brahms_explore::verify::{
    Contrast, Judgement, Line, LineKind, Place, ProblemKind, Quantity, Report, Shown, Verdict, limit_text,
    listed,
};
use brahms_model::ir::{Claim, Time};
use brahms_sim::{Tone, duration_text, printable, time_of_day};

use crate::simulation::start_only;
use crate::terminal::{BAD, BOLD, DIM, DOUBTFUL, GOOD, counted};

/// A long run is shown by this many lines of its beginning, and of its end.
type Excerpt = (usize, usize);
const OF_A_SURPRISE: Excerpt = (30, 120);
const OF_WHAT_WAS_EXPECTED: Excerpt = (0, 15);
const LARGE: u64 = 100_000;
const MOST_LISTED: usize = 10;

pub fn write_report(
    output: &mut dyn Write,
    report: &Report,
    loaded: &Loaded,
    elapsed: Duration,
) -> Result<()> {
    let mut writer = Writer { output, start: loaded.start, excerpt: OF_A_SURPRISE };
    for problem in &report.problems {
        let title = match problem.kind {
            ProblemKind::Divergence => "A run that diverges",
            ProblemKind::Error => "A run that meets an error",
        };
        writer.run(title, &problem.trace, BAD, &problem.message)?;
    }
    report.results.iter().try_for_each(|result| writer.runs_of(result))?;
    writer.results(report, loaded)?;
    writer.search(report, loaded, elapsed)
}

/// The titles for the frames and the detectables that no run uses. Beyond `until`, one still might.
pub fn coverage_titles(loaded: &Loaded) -> [String; 2] {
    ["started", "fired"].map(|verb| match loaded.until {
        Some(until) => format!("Not {verb} by {}", time_of_day(loaded.start, until)),
        None => format!("Never {verb}"),
    })
}

struct Writer<'a> {
    output: &'a mut dyn Write,
    start: Time,
    excerpt: Excerpt,
}

impl Writer<'_> {
    fn runs_of(&mut self, result: &Judgement) -> Result<()> {
        let (name, reason) = (&result.name, result.reason.as_deref().unwrap_or_default());
        let Some(shown) = &result.trace else { return Ok(()) };
        let as_expected = result.against_expectation() == Verdict::Holds;
        self.excerpt = if as_expected { OF_WHAT_WAS_EXPECTED } else { OF_A_SURPRISE };
        match (&result.contrast, &result.other_trace) {
            (Some(contrast), Some(other)) => self.contrast(name, contrast, [shown, other]),
            _ if result.verdict == Some(Verdict::Holds) => {
                self.run(&format!("A run that shows {name}"), shown, GOOD, "it has become true")
            }
            _ => self.run(&format!("A run that breaks {name}"), shown, BAD, reason),
        }
    }

    fn run(&mut self, title: &str, shown: &Shown, style: Style, conclusion: &str) -> Result<()> {
        writeln!(self.output, "{BOLD}{title}{BOLD:#}")?;
        self.lines(&shown.lines)?;
        if shown.loop_from.is_some() {
            writeln!(self.output, "  {BOLD}└─ and round again, for ever{BOLD:#}")?;
        }
        writeln!(self.output, "  {style}▲ {}{style:#}", printable(conclusion))?;
        self.file(shown)?;
        writeln!(self.output)
    }

    fn contrast(&mut self, name: &str, contrast: &Contrast, runs: [&Shown; 2]) -> Result<()> {
        let shared = runs[0].lines.iter().zip(&runs[1].lines).take_while(|(one, other)| one == other).count();
        writeln!(self.output, "{BOLD}Two runs that break {name}{BOLD:#}")?;
        self.lines(&runs[0].lines[..shared])?;
        for (title, shown) in ["One goes on:", "The other:"].into_iter().zip(runs) {
            writeln!(self.output, "  {BOLD}{title}{BOLD:#}")?;
            self.lines(&shown.lines[shared..])?;
            self.file(shown)?;
        }
        writeln!(
            self.output,
            "  {BAD}▲ they end the instant {} differently{BAD:#}",
            self.clock(contrast.time)
        )?;
        for difference in contrast.differences.iter().take(MOST_LISTED) {
            let (what, [one, other]) = (&difference.what, &difference.outcomes);
            writeln!(
                self.output,
                "    {}",
                printable(&format!("{what}: {one} in one, {other} in the other"))
            )?;
        }
        writeln!(self.output)
    }

    fn lines(&mut self, lines: &[Line]) -> Result<()> {
        let width = lines.iter().map(|line| line.who.chars().count()).max().unwrap_or(0).min(24);
        let hidden = self.excerpt.0..lines.len().saturating_sub(self.excerpt.1);
        let (mut margin, mut last_time, mut left_out) = (' ', None, 0);
        for (index, Line { time, who, kind, text }) in lines.iter().enumerate() {
            if hidden.contains(&index) && *kind != LineKind::LoopBegins {
                left_out += 1;
                continue;
            }
            if left_out > 0 {
                let gap = counted(std::mem::take(&mut left_out), "line");
                writeln!(
                    self.output,
                    "  {margin} {DIM}… {gap} left out; --json and --traces give the whole run{DIM:#}"
                )?;
                last_time = None;
            }
            let style = match kind {
                LineKind::LoopBegins => {
                    (margin, last_time) = ('│', None);
                    writeln!(self.output, "  {BOLD}┌─ the loop begins{BOLD:#}")?;
                    continue;
                }
                LineKind::Choice | LineKind::Story(Tone::Warning) => DOUBTFUL,
                LineKind::Atom => BOLD,
                LineKind::Story(Tone::Change | Tone::Rule) => DIM,
                LineKind::Story(Tone::Action | Tone::Speech) => Style::new(),
            };
            let mut clock = self.clock(*time);
            if last_time.replace(time) == Some(time) {
                clock = " ".repeat(clock.len());
            }
            let who = if *kind == LineKind::Atom { "»" } else { who };
            writeln!(self.output, "  {margin} {clock}  {who:width$}  {style}{text}{style:#}")?;
        }
        Ok(())
    }

    fn file(&mut self, shown: &Shown) -> Result<()> {
        if shown.truncated {
            let remark = "This is only the beginning of the run: the limits left no room to replay it all.";
            writeln!(self.output, "  {DOUBTFUL}{remark}{DOUBTFUL:#}")?;
        }
        shown.file.iter().try_for_each(|file| writeln!(self.output, "  {DIM}Saved as {file}{DIM:#}"))
    }

    fn results(&mut self, report: &Report, loaded: &Loaded) -> Result<()> {
        for problem in &report.problems {
            writeln!(self.output, "{BAD}problem{BAD:#}  {}", printable(&problem.message))?;
        }
        let headlines: Vec<String> = with_claims(report, loaded)
            .map(|(result, claim)| headline(result, claim, |time| self.clock(time)))
            .collect();
        let name_width = report.results.iter().map(|result| result.name.chars().count()).max().unwrap_or(0);
        let width = headlines.iter().map(String::len).max().unwrap_or(0);
        for ((result, claim), headline) in with_claims(report, loaded).zip(headlines) {
            let style = match result.against_expectation() {
                Verdict::Fails => BAD,
                Verdict::Holds if result.vacuous != Some(true) => GOOD,
                _ => DOUBTFUL,
            };
            let (name, text) = (&result.name, Vec::from_iter(result.text.split_whitespace()).join(" "));
            let text = printable(&text);
            writeln!(
                self.output,
                "{name:name_width$}  {style}{headline:width$}{style:#}  {DIM}{text}{DIM:#}"
            )?;
            for remark in remarks(result, claim) {
                writeln!(self.output, "{:name_width$}    {}", "", printable(remark))?;
            }
        }
        if report.results.is_empty() {
            let found = if report.problems.is_empty() && report.complete {
                "There is no run-time error or divergence. "
            } else {
                ""
            };
            writeln!(self.output, "{found}No property was given; add one with -p or --props.")?;
        }
        writeln!(self.output)
    }

    fn search(&mut self, report: &Report, loaded: &Loaded, elapsed: Duration) -> Result<()> {
        for warning in &report.warnings {
            writeln!(
                self.output,
                "Some run meets a warning: {}: {}.",
                printable(&warning.place),
                printable(&warning.message)
            )?;
        }
        let [not_started, not_fired] = coverage_titles(loaded);
        let lists = [
            (not_started.as_str(), report.never_started.as_deref(), MOST_LISTED),
            (not_fired.as_str(), report.never_fired.as_deref(), MOST_LISTED),
        ];
        for (title, names, most) in lists {
            if let Some(names @ [_, ..]) = names {
                writeln!(self.output, "{title}: {}.", printable(&listed(names, most)))?;
            }
        }
        // Why members are not alike is worth a line only where it has cost something.
        for Place { message, place } in
            report.unalike.iter().filter(|_| report.states >= LARGE || report.stopped_by.is_some())
        {
            writeln!(
                self.output,
                "Not all of a group are alike: {}: {}.",
                printable(place),
                printable(message)
            )?;
        }
        let (states, transitions) =
            (counted(report.states, "state"), counted(report.transitions, "transition"));
        let settled = indicatif::HumanCount(report.settled_states);
        let counts =
            format!("{states} ({settled} settled) and {transitions} in {:.2} s", elapsed.as_secs_f64());
        match (report.stopped_by.map(limit_text), report.complete) {
            (None, true) => writeln!(self.output, "The search is complete: {counts}."),
            (None, false) => writeln!(
                self.output,
                "{DOUBTFUL}The search stopped early{DOUBTFUL:#}, with every property decided: {counts}.\n\
                 Run-time errors and divergence further on were not looked for."
            ),
            (Some(limit), true) => writeln!(
                self.output,
                "The search is complete: {counts}.\n{BAD}THE CHECKS WERE CUT SHORT by {limit}.{BAD:#}"
            ),
            (Some(limit), false) => {
                writeln!(self.output, "{BAD}THE SEARCH WAS CUT SHORT by {limit}{BAD:#}, after {counts}.")?;
                writeln!(self.output, "A failure found so far is real. Nothing else is known of all runs.")?;
                if !report.widest.is_empty() {
                    writeln!(
                        self.output,
                        "To make the model smaller, bound what has the most distinct values:"
                    )?;
                }
                report.widest.iter().try_for_each(|width| {
                    let values = indicatif::HumanCount(width.values).to_string();
                    writeln!(self.output, "  {values:>11}  {}", printable(&width.what))
                })
            }
        }
    }

    fn clock(&self, time: Time) -> String {
        time_of_day(self.start, time)
    }
}

/// Each result, with what was asked.
pub fn with_claims<'a>(
    report: &'a Report,
    loaded: &'a Loaded,
) -> impl Iterator<Item = (&'a Judgement, &'a Claim)> {
    report.results.iter().zip(loaded.properties.properties.iter().map(|property| &property.claim))
}

/// A result in a few words.
pub fn headline(result: &Judgement, claim: &Claim, clock: impl Fn(Time) -> String) -> String {
    let mut headline = match (result.verdict, result.quantity) {
        (Some(verdict), Some(quantity)) => {
            let [lower, upper] = [quantity.lower, quantity.upper].map(|bound| amount(quantity, bound));
            format!("{verdict}, from {lower} to {upper}")
        }
        (None, Some(quantity)) => amount(quantity, quantity.value),
        (None | Some(Verdict::Inconclusive), None) => Verdict::Inconclusive.to_string(),
        (Some(verdict), None) => format!("{verdict}{}", start_only::suffix(claim)),
    };
    headline.extend(result.up_to.map(|until| format!(" up to {}", clock(until))));
    headline.extend((result.vacuous == Some(true)).then_some(", but is vacuous"));
    headline.extend(match (result.expected_to_fail, result.verdict) {
        (true, Some(Verdict::Fails)) => Some(", as expected"),
        (true, Some(Verdict::Holds)) => Some(", but was expected to fail"),
        _ => None,
    });
    headline
}

pub fn remarks<'a>(result: &'a Judgement, claim: &Claim) -> impl Iterator<Item = &'a str> {
    let luck = "only endless bad luck breaks it: it holds with probability 1, whatever the free choices";
    result
        .reason
        .iter()
        .chain(&result.notes)
        .map(String::as_str)
        .chain(result.probability_zero.then_some(luck))
        .chain(start_only::hint(claim))
}

fn amount(quantity: Quantity, number: Option<f64>) -> String {
    let Some(number) = number else { return "no value".to_owned() };
    // Seven significant digits are all that a solver promises.
    let rounded: f64 = format!("{number:.6e}").parse().unwrap_or(number);
    match number {
        f64::INFINITY => "infinity".to_owned(),
        60.0.. if quantity.in_seconds && number.fract() == 0.0 => {
            format!("{number} s ({})", duration_text(number as Time))
        }
        _ if quantity.in_seconds => format!("{rounded} s"),
        // Neither "never" nor "surely" may come of rounding.
        _ if 0.0 < number && number < 1e-6 => format!("{rounded:e}"),
        _ if rounded == 1.0 => number.to_string(),
        _ => rounded.to_string(),
    }
}
