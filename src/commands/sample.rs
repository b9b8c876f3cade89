//! `brahms sample`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use brahms::Loaded;
use brahms_export::timeline::Page;
use brahms_sim::{FigureLayout, LONGEST_SAMPLED_RUN, NeverEnds, Plan, Summary, duration_text, sample};
use brahms_syntax::Diagnostic;
use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::options::{ModelArguments, PropertyArguments, SimulationArguments, ThreadArguments};
use crate::outcome::{Exit, Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::pages::{self, Distributions, PageArguments};
use crate::signals;
use crate::simulation::estimates::Report;
use crate::simulation::rows::Rows;
use crate::strategies::FollowStrategy;
use crate::sweep::{Point, SweepArguments, SweepTable};
use crate::terminal::{self, counted};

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

/// What is printed once every run has been made, and the CSV file is safe.
#[derive(Default)]
struct Findings {
    text: Vec<u8>,
    table: SweepTable,
    report: serde_json::Value,
    failures: Vec<String>,
    warnings: Vec<String>,
    page: Option<Page>,
}

impl Sample {
    pub fn execute(self) -> Outcome {
        self.threads.start()?;
        let first = self.model.load(Some(&self.properties))?;
        let csv_file = self.csv.as_deref().filter(|path| path.as_os_str() != "-");
        Outputs::new(&first, self.strategy.path())
            .claim(Kind::ROWS, csv_file)?
            .claim(Kind::PAGE, self.page.path())?;
        let seed = self.simulation.seed(&first);
        let points = self.sweep.points(&self.model, &self.properties)?;
        let mut findings = Findings::default();
        let mut sample_all = |output: Option<&mut dyn Write>| {
            let mut rows = output.map(Rows::new);
            let progress = progress_bar(self.runs.saturating_mul(points.len() as u64));
            let mut exit = Exit::Done;
            for point in &points {
                let own = self
                    .sweep
                    .is_given()
                    .then(|| brahms::load(&point.model.path, &point.model.options(Some(&self.properties))));
                let own = own.transpose()?;
                let batch =
                    Batch { point, loaded: own.as_ref().unwrap_or(&first), seed, progress: &progress };
                let (own_exit, complete) = self.sample(&batch, rows.as_mut(), &mut findings)?;
                exit = exit.max(own_exit);
                if !complete {
                    break;
                }
            }
            rows.map_or(Ok(()), Rows::finish)?;
            Ok(exit)
        };
        let exit = match &self.csv {
            None => sample_all(None)?,
            Some(path) if path.as_os_str() == "-" => {
                terminal::note(format!("Sampling with seed {seed}."));
                sample_all(Some(&mut terminal::raw_output()))?
            }
            Some(path) => terminal::try_save(path, |file| sample_all(Some(file)))?,
        };
        if self.csv.as_ref().is_none_or(|path| path.as_os_str() != "-") {
            self.print(&findings, seed)?;
        }
        let mut summary = vec![format!("{} for each setting. {}", counted(self.runs, "run"), Report::METHOD)];
        summary.append(&mut findings.warnings);
        let of_sweep = || pages::of_sweep(format!("sample, seed {seed}"), summary, &findings.table);
        self.page.save(&self.model.path, &first, || Ok(findings.page.take().unwrap_or_else(of_sweep)))?;
        Ok(exit)
    }

    /// Also says whether all the runs were made.
    fn sample(
        &self,
        batch: &Batch,
        mut rows: Option<&mut Rows>,
        findings: &mut Findings,
    ) -> Result<(Exit, bool), Failure> {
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
        let (mut summary, mut written) = (Summary::new(&loaded.properties), Ok(()));
        let mut distributions = (self.page.is_given() && !self.sweep.is_given()).then(Distributions::default);
        let sampled = sample(&plan, |run| {
            summary.add(&run);
            distributions.iter_mut().for_each(|it| it.add(&loaded.properties, &run));
            if let Some((rows, layout)) = rows.as_mut().zip(layout.as_ref()) {
                written = rows.write(&point.settings, &loaded.properties, layout, &run);
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written?;
        sampled.map_err(needs_until)?;

        let report = Report {
            loaded,
            summary: &summary,
            layout: layout.as_ref().filter(|_| shows_figures),
            seed,
            first_run: self.first_run,
            complete: summary.runs == self.runs,
            command: point.model.command_line("run", loaded)
                + &self.simulation.command_line()
                + &self.strategy.command_line(),
            follows_strategy: strategy.is_some(),
        };
        progress.suspend(|| report.diagnose());
        findings.page = distributions.map(|distributions| pages::of_sample(&report, &distributions));
        if self.sweep.is_given() {
            findings.table.add(point, report.json(), report.cells());
            findings.failures.extend(report.failures());
            let warnings = report.warnings();
            findings
                .warnings
                .extend(warnings.map(|(it, command)| format!("Warning: {it}; seen on: {command}")));
        } else if self.json {
            findings.report = report.json();
        } else {
            report.write(&mut findings.text)?;
        }
        Ok((report.exit(), report.complete))
    }

    fn print(&self, findings: &Findings, seed: u64) -> io::Result<()> {
        let mut output = terminal::output();
        match (self.sweep.is_given(), self.json) {
            (false, true) => terminal::print_json(&findings.report)?,
            (true, true) => terminal::print_json(&findings.table.json())?,
            (false, false) => output.write_all(&findings.text)?,
            (true, false) => {
                writeln!(output, "{} for each setting, with seed {seed}.", counted(self.runs, "run"))?;
                writeln!(output, "{} ± gives a standard deviation.\n", Report::METHOD)?;
                findings.table.write(&mut output)?;
                for lines in [&findings.failures, &findings.warnings].into_iter().filter(|it| !it.is_empty())
                {
                    writeln!(output, "\n{}", lines.join("\n"))?;
                }
            }
        }
        output.flush()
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
