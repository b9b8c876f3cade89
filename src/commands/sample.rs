//! `brahms sample`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use brahms::Loaded;
use brahms_sim::{
    Excerpt, FigureLayout, LONGEST_SAMPLED_RUN, NeverEnds, Plan, Summary, duration_text, sample,
};
use brahms_syntax::Diagnostic;
use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::options::{ModelArguments, PropertyArguments, SimulationArguments, ThreadArguments};
use crate::outcome::{Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::distributions::Distributions;
use crate::report::files::PageArguments;
use crate::report::sampled::Sampled;
use crate::report::{Basis, Reports};
use crate::signals;
use crate::simulation::rows::Rows;
use crate::strategies::FollowStrategy;
use crate::sweep::{Point, SweepArguments};
use crate::terminal;

/// Simulate many runs, and estimate each property and query
#[derive(Args)]
#[command(after_help = "Example:\n  brahms sample scenarios/robot-house --runs 1000 --seed 1 --csv runs.csv")]
pub struct Sample {
    #[command(flatten)]
    model: ModelArguments,

    /// How many runs to make
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=MOST_RUNS))]
    runs: u64,

    /// The number of the first run, for one batch of a larger sample
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=MOST_RUNS))]
    first_run: u64,

    #[command(flatten)]
    simulation: SimulationArguments,

    #[command(flatten)]
    strategy: FollowStrategy,

    #[command(flatten)]
    properties: PropertyArguments,

    #[command(flatten)]
    sweep: SweepArguments,

    /// Give work-practice figures [default: only if there is no property]
    #[arg(long)]
    figures: bool,

    /// Write a row for each run; with `-`, to standard output in place of the report
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write the report as one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    threads: ThreadArguments,
}

const MOST_RUNS: u64 = 1_000_000_000_000;

impl Sample {
    pub fn execute(self) -> Outcome {
        self.threads.start()?;
        let first = self.model.load_for(self.strategy.serving(), Some(&self.properties))?;
        let csv_file = self.csv.as_deref().filter(|path| path.as_os_str() != "-");
        Outputs::new(&first, self.strategy.path())
            .claim(Kind::ROWS, csv_file)?
            .claim(Kind::PAGE, self.page.path())?;
        let seed = self.simulation.seed(&first);
        let points = self.sweep.points(&self.model, &self.properties)?;
        let mut reports = Reports::new(&self.page, self.sweep.is_given(), self.json);
        let mut sample_all = |output: Option<&mut dyn Write>| {
            let mut rows = output.map(Rows::new);
            let progress = progress_bar(self.runs.saturating_mul(points.len() as u64));
            for point in &points {
                let own = self
                    .sweep
                    .is_given()
                    .then(|| brahms::load(&point.model.path, &point.model.options(Some(&self.properties))));
                let own = own.transpose()?.map(|own| own.with_hosts_of(&first));
                let batch =
                    Batch { point, loaded: own.as_ref().unwrap_or(&first), seed, progress: &progress };
                let is_whole = self.sample(&batch, rows.as_mut(), &mut reports)?;
                batch.loaded.audit_hosts(&brahms_explore::limits::Unlimited)?;
                if !is_whole {
                    break;
                }
            }
            Ok(rows.map_or(Ok(()), Rows::finish)?)
        };
        // Nothing is printed until every run has been made, and the CSV file is safe.
        match &self.csv {
            None => sample_all(None)?,
            Some(path) if path.as_os_str() == "-" => {
                terminal::note(format!("Sampling with seed {seed}."));
                sample_all(Some(&mut terminal::raw_output()))?
            }
            Some(path) => terminal::try_save(path, |file| sample_all(Some(file)))?,
        };
        if self.csv.as_ref().is_none_or(|path| path.as_os_str() != "-") {
            reports.print(&first, &Excerpt::default())?;
        }
        reports.save(&self.model.path, &first, format!("sample, seed {seed}"))
    }

    /// Says whether all the runs were made.
    fn sample(
        &self,
        batch: &Batch,
        mut rows: Option<&mut Rows>,
        reports: &mut Reports,
    ) -> Result<bool, Failure> {
        let &Batch { point, loaded, seed, progress } = batch;
        let shows_figures = self.figures || loaded.properties.properties.is_empty();
        let layout = (shows_figures || rows.is_some()).then(|| FigureLayout::new(loaded.program.model()));
        let strategy = self.strategy.load(loaded)?;
        let plan = Plan {
            program: &loaded.program,
            properties: &loaded.properties,
            options: self.simulation.options(loaded),
            seed,
            strategy: strategy.as_ref(),
            runs: self.first_run..self.first_run + self.runs,
            figures: layout.as_ref(),
            stop: signals::interrupt_flag(),
            progress: &|| progress.inc(1),
        };
        let basis = Basis { strategy: self.strategy.path(), ..reports.basis(loaded, point) };
        let conditions = basis.for_a_table();
        let (mut summary, mut written) = (Summary::new(&loaded.properties), Ok(()));
        let mut distributions = (self.page.is_given() && !self.sweep.is_given()).then(Distributions::default);
        let sampled = sample(&plan, |run| {
            summary.add(&run);
            distributions.iter_mut().for_each(|it| it.add(&loaded.properties, &run));
            if let Some((rows, layout)) = rows.as_mut().zip(layout.as_ref()) {
                written =
                    rows.write(&point.settings, &loaded.properties, layout, conditions.as_deref(), &run);
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written?;
        sampled.map_err(needs_until)?;

        let sampled = Sampled {
            basis,
            plan: &plan,
            summary: &summary,
            layout: layout.as_ref().filter(|_| shows_figures),
            command: point.model.command_line("run", loaded)
                + &self.simulation.command_line()
                + &self.strategy.command_line(),
            asked: self.properties.command_lines(loaded),
        };
        progress.suspend(|| sampled.diagnose());
        let mut reported = sampled.report()?;
        reported.report.plots.extend(distributions.into_iter().flat_map(|it| it.plots(&loaded.properties)));
        reports.add(loaded, reported)?;
        Ok(summary.runs == self.runs)
    }
}

/// The runs for one point of a sweep.
struct Batch<'a> {
    point: &'a Point,
    loaded: &'a Loaded,
    seed: u64,
    progress: &'a ProgressBar,
}

/// It is drawn only on a terminal.
fn progress_bar(runs: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} runs, {eta} left");
    ProgressBar::new(runs)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

fn needs_until(NeverEnds { seed, time }: NeverEnds) -> Diagnostic {
    Diagnostic::error(format!(
        "this model needs `until`: the run with seed {seed} had not ended after {} activities or instants ({})",
        HumanCount(LONGEST_SAMPLED_RUN),
        duration_text(time)
    ))
    .with_hint("give `--until TIME`, or `until` in scenario.ron")
}
