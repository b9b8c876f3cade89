//! One run on standard output, as it happens: a story or JSON events, then how it ended.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;

use brahms::Loaded;
use brahms_model::ir::{Property, Time};
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, System};
use brahms_sim::monitor::{Outcome as Truth, Reading};
use brahms_sim::{
    Detail, EventLog, FigureLayout, Figures, JsonEvent, Judge, Spread, Story, Tone, Trace, duration_text,
    time_of_day,
};
use clap::Args;
use serde_json::{Value, json};

use super::{figures, problem, rows, start_only};
use crate::outcome::{Exit, Outcome};
use crate::terminal;
use crate::terminal::{BAD, BOLD, DIM, DOUBTFUL, GOOD, counted};

#[derive(Args, Clone, Copy)]
pub struct ViewArguments {
    /// Also show thoughtframes, each changed belief and fact, and every repetition
    #[arg(long)]
    changes: bool,

    /// Also show each rule that fires
    #[arg(long)]
    rules: bool,

    /// Show only the summary
    #[arg(long, conflicts_with_all = ["changes", "rules"])]
    quiet: bool,

    /// Give each performer's time in each workframe and activity
    #[arg(long)]
    figures: bool,

    /// Write one JSON event a line
    #[arg(long)]
    json: bool,
}

/// With more performers than this, only `--figures` gives their totals.
const MOST_TOTALS: usize = 15;
const WIDEST_NAME: usize = 24;

impl ViewArguments {
    /// What a [`Narrator`] is to gather figures by, if it is to.
    pub fn layout(self, loaded: &Loaded) -> Option<FigureLayout<'_>> {
        let layout =
            (self.figures || !(self.quiet || self.json)).then(|| FigureLayout::new(loaded.program.model()));
        layout.filter(|layout| self.figures || layout.subjects.len() <= MOST_TOTALS)
    }
}

pub struct Narrator<'a> {
    loaded: &'a Loaded,
    view: ViewArguments,
    seed: Option<u64>,
    story: Story,
    log: EventLog<'a>,
    judge: Judge<'a>,
    figures: Option<(&'a FigureLayout<'a>, Figures<'a>)>,
    page: Page,
    failure: Option<io::Error>,
}

struct Page {
    output: Box<dyn Write>,
    is_terminal: bool,
    name_width: usize,
    /// The time of the last line, and how it was written.
    clock: Option<(Time, String)>,
}

impl<'a> Narrator<'a> {
    pub fn new(
        loaded: &'a Loaded,
        view: ViewArguments,
        layout: Option<&'a FigureLayout<'a>>,
        seed: Option<u64>,
    ) -> Self {
        let model = loaded.program.model();
        let active = model.concepts.iter().filter(|it| it.behaviour.is_some());
        let detail = match view {
            ViewArguments { rules: true, .. } => Detail::Rules,
            ViewArguments { changes: true, .. } => Detail::Changes,
            _ => Detail::Actions,
        };
        Self {
            loaded,
            view,
            seed,
            story: Story::new(detail),
            log: EventLog {
                events: vec![JsonEvent::start(seed)],
                rules: view.rules,
                sources: Some(&loaded.sources),
            },
            judge: Judge::new(&loaded.properties),
            figures: layout.map(|layout| (layout, Figures::new(layout))),
            page: Page {
                output: if view.json {
                    Box::new(terminal::raw_output())
                } else {
                    Box::new(terminal::output())
                },
                is_terminal: io::stdout().is_terminal(),
                name_width: active.map(|it| it.name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME),
                clock: None,
            },
            failure: None,
        }
    }

    /// For a replay, whose trace may have a loop.
    pub fn following(mut self, trace: &Trace) -> Self {
        self.judge.follow(trace);
        self
    }

    /// Tells how the run ended. `why_stopped` finishes the sentence for one that was stopped.
    pub fn conclude(mut self, system: &System, ending: Ending, why_stopped: &str) -> Outcome {
        self.failure.take().map_or(Ok(()), Err)?;
        self.story.flush(system);
        self.write_pending()?;
        let Self { loaded, view, seed, judge, figures, page: Page { mut output, clock, .. }, .. } = self;
        let readings = judge.readings(system, &ending);
        let error_in = |property: &Property, reading| {
            let error = judge.error_in(property).filter(|_| reading == Reading::Errs)?;
            Some(format!(
                "it reads an atom that meets an error: {}: {error}",
                loaded.sources.location(error.span())
            ))
        };
        let figures = figures.map(|(layout, figures)| (layout, figures.values(system.clock())));
        let end = JsonEvent::end(system, &ending, None);
        if view.json {
            let mut end = json!(JsonEvent::end(system, &ending, Some(&loaded.sources)));
            if let Some((layout, values)) = figures {
                end["figures"] = figures::json(layout, |index| values[index].into());
            }
            if !readings.is_empty() {
                let results = loaded.properties.properties.iter().zip(&readings);
                let result = |(it, &reading): (&Property, _)| {
                    let mut result =
                        json!({"name": it.name, "reading": rows::reading_text(&it.claim, reading)});
                    if reading == Reading::Outcome(Truth::HoldsUpToCut) {
                        result["up_to"] = system.clock().into();
                    }
                    if let Some(error) = error_in(it, reading) {
                        result["reason"] = error.into();
                    }
                    result
                };
                end["results"] = results.map(result).collect::<Value>();
            }
            writeln!(output, "{end}")?;
        } else {
            if let Some((layout, values)) = figures {
                let spreads: Vec<Spread> = values.into_iter().map(Spread::of).collect();
                figures::write(&mut output, layout, &spreads, view.figures)?;
            }
            if clock.is_some() || !view.quiet || view.figures {
                writeln!(output)?;
            }
            for (property, &reading) in loaded.properties.properties.iter().zip(&readings) {
                let (claim, name) = (&property.claim, &property.name);
                let text = match reading {
                    _ if let Some(error) = error_in(property, reading) => format!("undecided, as {error}"),
                    Reading::Outcome(Truth::HoldsUpToCut) => {
                        format!("true up to {}", time_of_day(loaded.start, system.clock()))
                    }
                    Reading::Outcome(Truth::Holds | Truth::Fails) => {
                        rows::reading_text(claim, reading) + start_only::suffix(claim)
                    }
                    _ => rows::reading_text(claim, reading),
                };
                writeln!(output, "{name} on this run: {text}")?;
                start_only::hint(claim).into_iter().try_for_each(|hint| writeln!(output, "  {hint}"))?;
            }
            writeln!(output, "{}", summary(loaded, system, &ending, seed, why_stopped))?;
        }
        output.flush()?;
        if let JsonEvent::End { message: Some(message), .. } = end {
            problem::report(loaded, &ending, &message);
            return Ok(Exit::Fails);
        }
        let otherwise = if readings.contains(&Reading::Errs) { Exit::Inconclusive } else { Exit::Done };
        let mut results = loaded.properties.properties.iter().zip(readings);
        let fails = results.any(|(property, reading)| {
            rows::is_claim_of_each_run(&property.claim)
                && !property.expected_to_fail
                && reading == Reading::Outcome(Truth::Fails)
        });
        Ok(if fails { Exit::Fails } else { otherwise })
    }

    fn write_pending(&mut self) -> io::Result<()> {
        let Page { output, name_width, clock, .. } = &mut self.page;
        for event in self.log.events.drain(..).filter(|_| self.view.json) {
            serde_json::to_writer(&mut *output, &event)?;
            writeln!(output)?;
        }
        for line in self.story.lines.drain(..) {
            clock.take_if(|(time, _)| *time != line.time);
            let (_, time) =
                clock.get_or_insert_with(|| (line.time, time_of_day(self.loaded.start, line.time)));
            let style = match line.tone {
                Tone::Action => anstyle::Style::new(),
                Tone::Speech => anstyle::AnsiColor::Cyan.on_default(),
                Tone::Change | Tone::Rule => DIM,
                Tone::Warning => DOUBTFUL,
            };
            let (who, text, width) = (line.who, line.text, *name_width);
            writeln!(output, "{DIM}{time}{DIM:#}  {BOLD}{who:width$}{BOLD:#}  {style}{text}{style:#}")?;
        }
        Ok(())
    }
}

impl Observer for Narrator<'_> {
    fn interest(&self) -> Interest {
        if self.view.quiet && self.figures.is_none() { self.judge.interest() } else { Interest::Events }
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        if let Some((_, figures)) = &mut self.figures {
            figures.observe(system, moment, events)?;
        }
        match self.view {
            ViewArguments { quiet: true, .. } => {}
            ViewArguments { json: true, .. } => self.log.observe(system, moment, events)?,
            _ => self.story.observe(system, moment, events)?,
        }
        let mut written = self.write_pending();
        if self.page.is_terminal && moment == Moment::Settled && !self.view.quiet {
            written = written.and_then(|()| self.page.output.flush());
        }
        if let Err(error) = written {
            self.failure = Some(error);
            return ControlFlow::Break(());
        }
        self.judge.observe(system, moment, events)
    }
}

fn summary(
    loaded: &Loaded,
    system: &System,
    ending: &Ending,
    seed: Option<u64>,
    why_stopped: &str,
) -> String {
    let (style, verb, why) = match ending {
        Ending::Finished if system.has_work_under_way() => {
            (DOUBTFUL, "Finished", "nobody can go on, though a workframe is still under way")
        }
        Ending::Finished => (GOOD, "Finished", "nobody has anything left to do"),
        Ending::Until => (GOOD, "Ended", "that is the `until` time"),
        Ending::Diverged(_) => (BAD, "Diverged", "the model loops without time passing"),
        Ending::Error(_) => (BAD, "Failed", "the model met a run-time error"),
        Ending::Stopped => (DOUBTFUL, "Stopped", why_stopped),
    };
    format!(
        "{style}{verb}{style:#} at {}: {why}.\n{} in {}{}.",
        time_of_day(loaded.start, system.clock()),
        counted(system.finished_activities(), "activity"),
        duration_text(system.clock()),
        seed.map(|seed| format!(", with seed {seed}")).unwrap_or_default(),
    )
}
