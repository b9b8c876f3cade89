//! `brahms verify`.

mod coverage;
mod peer;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use brahms::{Loaded, Serving};
use brahms_explore::verify::{Plan, Reductions, Report, Shown, Verdict};
use brahms_export::report::Tone;
use brahms_model::ir::Claim;
use clap::Args;

use crate::limits::{self, Afterwards, LimitArguments, Watchdog};
use crate::options::{ModelArguments, PropertyArguments, ThreadArguments};
use crate::outcome::{Exit, Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::Reports;
use crate::report::files::{DrawingArguments, PageArguments};
use crate::report::verified::Verified;
use crate::strategies::SaveStrategy;
use crate::sweep::SweepArguments;
use crate::terminal;
use peer::{Comparison, Peer};

/// Explore every run, and answer each property and query
#[derive(Args)]
#[command(mut_arg("strategy", |it| it.conflicts_with("sweep")))]
#[command(after_help = "Example:\n  brahms verify scenarios/robot-house -p 'deadlock free'")]
pub struct Verify {
    #[command(flatten)]
    model: ModelArguments,

    #[command(flatten)]
    properties: PropertyArguments,

    /// Write the report as one JSON document
    #[arg(long)]
    json: bool,

    /// Save each run that is shown to this folder, for `brahms replay`
    #[arg(long, value_name = "DIR", conflicts_with = "sweep")]
    traces: Option<PathBuf>,

    /// Check the properties with another tool too, and show both verdicts; a disagreement is an error
    #[arg(long, value_name = "TOOL", conflicts_with = "sweep")]
    with: Option<Peer>,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    drawing: DrawingArguments,

    #[command(flatten)]
    strategy: SaveStrategy,

    #[command(flatten)]
    sweep: SweepArguments,

    #[command(flatten)]
    threads: ThreadArguments,

    #[command(flatten)]
    search: SearchArguments,
}

#[derive(Args, Clone, Copy, Default)]
pub struct SearchArguments {
    /// Search rule by rule, with no reductions (slow; the answers are the same)
    #[arg(long)]
    pub unreduced: bool,

    /// Turn single reductions off, to test that they change no answer
    #[arg(long, hide = true)]
    no_zones: bool,
    #[arg(long, hide = true)]
    no_symmetry: bool,
    #[arg(long, hide = true)]
    no_hunting: bool,

    /// Try the hulls of zones however few there are, to test the same
    #[arg(long, hide = true)]
    hulls: bool,
    /// Use zones however narrow the random durations are, to test the same
    #[arg(long, hide = true)]
    zones: bool,

    #[command(flatten)]
    pub limits: LimitArguments,
}

impl SearchArguments {
    pub fn plan(self, loaded: &Loaded) -> Result<Plan, Failure> {
        let mut plan = loaded.plan(self.unreduced)?;
        let zones_from = if self.zones { Some(0) } else { plan.options.reductions.zones_from };
        plan.options.reductions = Reductions {
            hulls_from: if self.hulls { Some(0) } else { plan.options.reductions.hulls_from },
            symmetry: !self.no_symmetry,
            hunting_from: plan.options.reductions.hunting_from.filter(|_| !self.no_hunting),
            zones_from: zones_from.filter(|_| !self.no_zones),
        };
        Ok(plan)
    }
}

impl Verify {
    pub fn execute(self) -> Outcome {
        self.threads.start()?;
        let first = self.sweep.largest(&self.model).load_for(Serving::Searches, Some(&self.properties))?;
        let (outputs, excerpt) = (self.claim_outputs(&first)?, self.drawing.excerpt(&first)?);
        let strategy = self.strategy.wanted(&first)?;
        let promela = self.with.map(|peer| peer.prepare(&first)).transpose()?;
        let mut reports = Reports::new(&self.page, self.sweep.is_given(), self.json);
        // A file that cannot be saved should not cost the answers.
        let (mut saved, mut spin, mut drawn) = (Ok(()), None, None);
        // Each point has the limits to itself.
        for point in self.sweep.points(&self.model, &self.properties)? {
            if limits::is_interrupted() && !reports.all.is_empty() {
                reports.cut = Some(Tone::Doubtful.saying("Interrupted, so the later settings are missing."));
                break;
            } else if !reports.all.is_empty() {
                limits::renew();
            }
            let own = self
                .sweep
                .is_given()
                .then(|| brahms::load(&point.model.path, &point.model.options(Some(&self.properties))));
            let own = own.transpose()?.map(|own| own.with_hosts_of(&first));
            let (loaded, began) = (own.as_ref().unwrap_or(&first), Instant::now());
            let mut found = verify(loaded, self.search)?;
            let elapsed = began.elapsed();
            self.suggest_sampling(&point.model, loaded, &mut found);
            if let Some(folder) = &self.traces {
                saved = save_traces(&mut found, folder, outputs.clone());
            }
            let covered = coverage::covered(loaded, &found, self.search, elapsed);
            let mut basis = reports.basis(loaded, &point);
            basis.explains |= self.drawing.path().is_some() && drawn != Some(Tone::Bad);
            let mut reported = Verified { basis, found: &found, elapsed, covered }.report(self.json)?;
            saved = saved.and(self.drawing.save_case(loaded, &reported.report, &excerpt, &mut drawn));
            if let Some(promela) = &promela {
                let comparison = Comparison::new(promela, &found, elapsed)?;
                reported.data["spin"] = serde_json::json!(comparison);
                spin = Some((comparison, found));
            }
            reports.add(loaded, reported)?;
            own.into_iter().for_each(|own| reports.keep_model(own));
        }
        reports.print(&first, &excerpt)?;
        if let Some((spin, found)) = spin.as_ref().filter(|_| !self.json) {
            let mut output = terminal::output();
            spin.write(&mut output, found)?;
            output.flush()?;
        }
        spin.iter().try_for_each(|(spin, _)| spin.require_agreement())?;
        let exit = reports.save(&self.model.path, &first, "verify".to_owned())?;
        if self.drawing.path().is_some() && drawn.is_none() {
            terminal::note("There is no counterexample to draw, so no figure is saved.");
        }
        let strategy = strategy.map_or(Ok(Exit::Done), |it| it.save(self.search.limits, self.json))?;
        let compared = spin.map_or(Exit::Done, |(spin, found)| spin.exit(&found));
        saved.map(|()| exit.max(strategy).max(compared))
    }

    /// For each query about odds that a limit has left open.
    fn suggest_sampling(&self, model: &ModelArguments, loaded: &Loaded, report: &mut Report) {
        let is_stopped = report.stopped_by.is_some();
        for (result, property) in report.results.iter_mut().zip(&loaded.properties.properties) {
            if is_stopped
                && result.verdict == Some(Verdict::Inconclusive)
                && property.claim.lone_measure().is_some()
            {
                let (command, asked) = (model.command_line("sample", loaded), self.properties.command_line());
                result.notes.push(format!("to estimate it: {command}{asked} --runs 10000"));
            }
        }
    }

    /// A file that cannot be saved should not cost a search. Traces are left for [`save_traces`] to claim.
    fn claim_outputs(&self, loaded: &Loaded) -> Result<Outputs, Failure> {
        self.traces.as_deref().map(make_folder).transpose()?;
        let mut outputs = Outputs::new(loaded, None);
        outputs.claim(Kind::PAGE, self.page.path())?.claim(Kind::STRATEGY, self.strategy.path())?;
        outputs.claim(Kind::FIGURE, self.drawing.path())?;
        if let Some(folder) = &self.traces {
            let properties = loaded.properties.properties.iter();
            let may_have_a_run = properties.filter(|it| !matches!(it.claim, Claim::Query(_)));
            outputs.clone().claim(Kind::TRACE, may_have_a_run.map(|it| trace_file(folder, &it.name)))?;
        }
        Ok(outputs)
    }
}

/// Searches a model within limits, with a progress line on a terminal, and answers its properties.
pub fn verify(loaded: &Loaded, search: SearchArguments) -> Result<Report, Failure> {
    let plan = search.plan(loaded)?;
    let watchdog = Watchdog::start(search.limits);
    let mut report = loaded.answer(&plan, &watchdog, &Afterwards)?;
    runs_of(&mut report).for_each(|(_, shown)| loaded.sign(&mut shown.trace));
    Ok(report)
}

/// Each run in a report, with a name for its file. No property's name has a dot, so none can clash.
fn runs_of(report: &mut Report) -> impl Iterator<Item = (String, &mut Shown)> {
    let problems =
        (1..).zip(&mut report.problems).map(|(number, it)| (format!("problem.{number}"), &mut it.trace));
    problems.chain(report.results.iter_mut().flat_map(|result| {
        let other = result.other_trace.as_mut().map(|shown| (format!("{}.other", result.name), shown));
        result.trace.as_mut().map(|shown| (result.name.clone(), shown)).into_iter().chain(other)
    }))
}

fn save_traces(report: &mut Report, folder: &Path, mut outputs: Outputs) -> Result<(), Failure> {
    runs_of(report).try_for_each(|(name, shown)| save_trace(&name, shown, folder, &mut outputs))
}

pub fn save_trace(
    name: &str,
    shown: &mut Shown,
    folder: &Path,
    outputs: &mut Outputs,
) -> Result<(), Failure> {
    let path = trace_file(folder, name);
    outputs.claim(Kind::TRACE, [&path])?;
    terminal::save(&path, |file| shown.trace.write(file))?;
    shown.file = Some(path.display().to_string());
    Ok(())
}

pub fn make_folder(folder: &Path) -> Result<(), Failure> {
    let refuse = |error| Failure::new(format!("cannot make the folder `{}`: {error}", folder.display()));
    std::fs::create_dir_all(folder).map_err(refuse)
}

fn trace_file(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.ron"))
}
