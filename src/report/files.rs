//! `--html` and `--svg`: a report as a page, and a run as a figure.

use std::path::{Path, PathBuf};

use brahms::Disk;
use brahms::Loaded;
use brahms_export::report::{Case, Report, Tone};
use brahms_export::timeline::{Figure, Page, Recorder, Run};
use brahms_model::ir::ActivityKind;
use brahms_model::load::Sources;
use brahms_sim::{Excerpt, Trace, replay, time_of_day};
use brahms_syntax::{Diagnostic, Time, did_you_mean};
use clap::Args;

use super::internal_error;
use crate::limits::Afterwards;
use crate::outcome::Failure;
use crate::terminal;

#[derive(Args, Clone)]
pub struct PageArguments {
    /// Also write a page for a browser: one file, which works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Tell every step of a counterexample, and not only what its failure depends on
    #[arg(long)]
    pub full: bool,
}

#[derive(Args, Clone)]
pub struct DrawingArguments {
    /// Also draw the first counterexample, or else the run, as a figure for a paper
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Tell and draw only what these performers do and hear
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,

    /// Tell and draw nothing before this time
    #[arg(long, value_name = "TIME")]
    from: Option<Time>,

    /// Tell and draw nothing after this time
    #[arg(long, value_name = "TIME")]
    to: Option<Time>,
}

impl PageArguments {
    pub fn is_given(&self) -> bool {
        self.html.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        self.html.as_deref()
    }

    pub fn recorder<'a>(&self, drawing: &DrawingArguments, loaded: &'a Loaded) -> Option<Recorder<'a>> {
        (self.is_given() || drawing.svg.is_some()).then(|| recorder(loaded))
    }

    /// Writes the page of one run, which is that of each case in the report.
    pub fn save_run(
        &self,
        model: &Path,
        loaded: &Loaded,
        subtitle: String,
        mut report: Report,
        run: Run,
    ) -> Result<(), Failure> {
        report.cases_mut().for_each(|case| case.run = Some(0));
        self.save(model, loaded, Page { subtitle, reports: vec![report], runs: vec![run], ..Page::default() })
    }

    pub(super) fn save(&self, model: &Path, loaded: &Loaded, page: Page) -> Result<(), Failure> {
        let Some(path) = &self.html else { return Ok(()) };
        let page = Page { title: title_of(model), start: loaded.start, ..page };
        terminal::save(path, |file| page.write_html(file))?;
        page.runs.iter().for_each(|run| note_any_cut(loaded, run, "page"));
        Ok(())
    }
}

impl DrawingArguments {
    pub fn path(&self) -> Option<&Path> {
        self.svg.as_deref()
    }

    pub fn excerpt(&self, loaded: &Loaded) -> Result<Excerpt, Failure> {
        let model = loaded.program.model();
        let names = || model.performers().map(|who| model.concept(who).name.as_str());
        let creates = model.activities.values().any(|it| matches!(it.kind, ActivityKind::Create { .. }));
        let may_be_created =
            |name: &str| creates && name.rsplit_once('_').is_some_and(|it| it.1.parse::<u64>().is_ok());
        let only = Vec::from_iter(self.only.iter().map(|name| name.trim().to_owned()));
        if let Some(name) = only.iter().find(|&name| !names().any(|it| it == name) && !may_be_created(name)) {
            let error = Diagnostic::error(format!(
                "`--only` names `{}`, which is no agent or object",
                brahms_sim::printable(name)
            ));
            return Err(error.with_optional_hint(did_you_mean(name, names())).into());
        }
        let [from, to] = [self.from, self.to].map(|time| time.map(|it| it.seconds_after(loaded.start)));
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(Failure::new("`--from` is later than `--to`"));
        }
        Ok(Excerpt { only, from, to })
    }

    /// For `run` and `replay`.
    pub fn save_run(
        &self,
        loaded: &Loaded,
        report: &Report,
        run: &Run,
        excerpt: &Excerpt,
    ) -> Result<(), Failure> {
        self.save(loaded, first_case(report), run, excerpt)
    }

    /// For `verify`, of whose reports the first with the worst run is drawn. `drawn` is the tone of that so far.
    pub fn save_case(
        &self,
        loaded: &Loaded,
        report: &Report,
        excerpt: &Excerpt,
        drawn: &mut Option<Tone>,
    ) -> Result<(), Failure> {
        let is_worse = |case: &&Case| drawn.is_none_or(|it| (it as u8) < case.conclusion.tone as u8);
        let Some(case) = first_case(report).filter(is_worse).filter(|_| self.svg.is_some()) else {
            return Ok(());
        };
        *drawn = Some(case.conclusion.tone);
        self.save(loaded, Some(case), &record(loaded, &case.trace)?, excerpt)
    }

    fn save(
        &self,
        loaded: &Loaded,
        case: Option<&Case>,
        run: &Run,
        excerpt: &Excerpt,
    ) -> Result<(), Failure> {
        let Some(path) = &self.svg else { return Ok(()) };
        let case = case.filter(|_| run.cut_at().is_none());
        let caption = &case
            .map(|it| format!("{}: {}{}.", it.title, it.conclusion.text, it.conditions))
            .unwrap_or_default();
        let lines = case.and_then(|case| case.account.as_ref()).map(|account| &account.lines[..]);
        let svg = Figure { run, lines, caption, excerpt, start: loaded.start }.to_svg();
        terminal::save(path, |file| file.write_all(svg.as_bytes()))?;
        note_any_cut(loaded, run, "figure");
        Ok(())
    }
}

/// A counterexample comes before a run that shows something to be possible.
fn first_case(report: &Report) -> Option<&Case> {
    let cases = report.findings().flat_map(|finding| &finding.cases);
    cases.min_by_key(|case| std::cmp::Reverse(case.conclusion.tone as u8))
}

fn recorder(loaded: &Loaded) -> Recorder<'_> {
    Recorder::new(&loaded.program, &loaded.sources).within(&Afterwards)
}

pub(super) fn record(loaded: &Loaded, trace: &Trace) -> Result<Run, Failure> {
    let mut recorder = recorder(loaded);
    let (system, ending) = replay(&loaded.program, trace, &mut recorder).map_err(internal_error)?;
    let mut run = recorder.finish(&system, &ending);
    run.mark_loop_of(trace);
    Ok(run)
}

fn note_any_cut(loaded: &Loaded, run: &Run, what: &str) {
    if let Some(end) = run.cut_at().map(|end| time_of_day(loaded.start, end)) {
        terminal::note(format!("A run is too long for one {what}, which shows it only up to {end}."));
    }
}

/// The name of the model's file or folder.
fn title_of(model: &Path) -> String {
    let path = Disk.full_path(model);
    let named = path.parent().filter(|_| path.ends_with(brahms::SCENARIO_FILE)).unwrap_or(&path);
    named.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
