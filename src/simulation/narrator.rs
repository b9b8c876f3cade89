//! One run on standard output, as it happens: a story or JSON events, then how it ended.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;

use brahms::Loaded;
use brahms_model::ir::Time;
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, System};
use brahms_sim::account::Inquiry;
use brahms_sim::{
    Detail, EventLog, Excerpt, FigureLayout, Figures, JsonEvent, Judge, Story, Trace, time_of_day,
};
use clap::Args;

use super::problem;
use crate::outcome::Failure;
use crate::report::one_run::OneRun;
use crate::report::text::{Writer, style_of_line};
use crate::report::{self, Basis, Reported};
use crate::terminal;
use crate::terminal::{BOLD, DIM};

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
    excerpt: &'a Excerpt,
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
        excerpt: &'a Excerpt,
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
            excerpt,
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

    /// Tells how the run ended, and what it says of each property. `why_stopped` finishes the sentence for one
    /// that was stopped, and `trace_for` gives the run again, as far as an inquiry needs it.
    pub fn conclude(
        mut self,
        system: &System,
        ending: Ending,
        why_stopped: &str,
        basis: Basis,
        trace_for: &dyn Fn(&Inquiry) -> Trace,
    ) -> Result<Reported, Failure> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.story.flush(system);
        self.write_pending()?;
        let Self {
            loaded, view, excerpt, seed, judge, figures, page: Page { mut output, clock, .. }, ..
        } = self;
        let figures = figures.map(|(layout, figures)| (layout, figures.values(system.clock())));
        let run = OneRun { basis, system, ending: &ending, judge: &judge, seed, why_stopped, figures };
        let reported = run.report(view.figures, trace_for)?;
        if view.json {
            writeln!(output, "{}", report::json::of_run(&reported))?;
        } else {
            let follows_story = clock.is_some() || !view.quiet;
            let mut writer = Writer { output: &mut output, start: loaded.start, excerpt };
            writer.one_run(&reported.report, follows_story, !view.quiet)?;
        }
        output.flush()?;
        if let JsonEvent::End { message: Some(message), .. } = JsonEvent::end(system, &ending, None) {
            problem::report(loaded, &ending, &message);
        }
        Ok(reported)
    }

    fn write_pending(&mut self) -> io::Result<()> {
        let Page { output, name_width, clock, .. } = &mut self.page;
        for event in self.log.events.drain(..).filter(|_| self.view.json) {
            serde_json::to_writer(&mut *output, &event)?;
            writeln!(output)?;
        }
        for line in self.story.lines.drain(..).filter(|line| self.excerpt.has(line)) {
            clock.take_if(|(time, _)| *time != line.time);
            let (_, time) =
                clock.get_or_insert_with(|| (line.time, time_of_day(self.loaded.start, line.time)));
            let style = style_of_line(line.tone);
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
