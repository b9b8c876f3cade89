//! `brahms sample`.

mod rare;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use brahms::Loaded;
use brahms_sim::{
    Excerpt, FigureLayout, LONGEST_SAMPLED_RUN, NeverEnds, Plan, Summary, duration_text, sample,
};
use brahms_syntax::{Diagnostic, Time};
use clap::{ArgGroup, Args};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use self::rare::RareArguments;
use crate::limits;
use crate::options::{ModelArguments, PropertyArguments, SimulationArguments, ThreadArguments};
use crate::outcome::{Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::distributions::{self, Distributions};
use crate::report::files::PageArguments;
use crate::report::sampled::Sampled;
use crate::report::{Basis, Reports};
use crate::simulation::episodes::Episodes;
use crate::simulation::rows::{self, Rows};
use crate::strategies::FollowStrategy;
use crate::sweep::{Point, SweepArguments};
use crate::{table, terminal};

/// Simulate many runs, and estimate each property and query
#[derive(Args)]
#[command(after_help = "Example:\n  brahms sample scenarios/robot-house --runs 1000 --seed 1 --csv runs.csv")]
#[command(group = ArgGroup::new("tables").multiple(true))]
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
    #[arg(long, value_name = "FILE", group = "tables")]
    csv: Option<PathBuf>,

    /// Write a row for each wait of each `waits` query
    #[arg(long, value_name = "FILE", group = "tables")]
    episodes: Option<PathBuf>,

    /// Add a column to those rows, with this fact's last value in the run (repeatable)
    #[arg(long, value_name = "SLOT", requires = "tables")]
    record: Vec<String>,

    /// Leave out the waits that begin before this time, and that much of a long run
    #[arg(long, value_name = "TIME")]
    warm_up: Option<Time>,

    /// Write the report as one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    threads: ThreadArguments,

    #[command(flatten)]
    rare: RareArguments,
}

const MOST_RUNS: u64 = 1_000_000_000_000;

impl Sample {
    pub fn execute(self) -> Outcome {
        self.threads.start()?;
        let first =
            self.sweep.largest(&self.model).load_for(self.strategy.serving(), Some(&self.properties))?;
        let csv_file = self.csv.as_deref().filter(|path| path.as_os_str() != "-");
        Outputs::new(&first, self.strategy.path())
            .claim(Kind::ROWS, csv_file)?
            .claim(Kind::EPISODES, &self.episodes)?
            .claim(Kind::TRACE, self.rare.trace())?
            .claim(Kind::PAGE, self.page.path())?;
        let seed = self.simulation.seed(&first);
        let points = self.sweep.points(&self.model, &self.properties)?;
        self.check_recorded(&first, &points)?;
        let mut reports = Reports::new(&self.page, self.sweep.is_given(), self.json);
        let mut sample_all = |rows: Option<&mut dyn Write>,
                              episodes: Option<&mut dyn Write>|
         -> Result<(), Failure> {
            let mut rows = match rows {
                Some(output) => Some(Rows::new(output, &self.record, self.figure_headings(&first, &points)?)),
                None => None,
            };
            let mut episodes =
                episodes.map(|it| Episodes::new(it, &points[0].settings, &self.record)).transpose()?;
            let progress = progress_bar(self.runs.saturating_mul(points.len() as u64));
            for point in &points {
                let own = self
                    .sweep
                    .is_given()
                    .then(|| brahms::load(&point.model.path, &point.model.options(Some(&self.properties))));
                let own = own.transpose()?.map(|own| own.with_hosts_of(&first));
                let batch =
                    Batch { point, loaded: own.as_ref().unwrap_or(&first), seed, progress: &progress };
                let is_whole = self.sample(&batch, rows.as_mut(), episodes.as_mut(), &mut reports)?;
                batch.loaded.audit_hosts(&brahms_explore::limits::Unlimited)?;
                if !is_whole {
                    break;
                }
            }
            episodes.map(Episodes::finish).transpose()?;
            Ok(rows.map_or(Ok(()), Rows::finish)?)
        };
        let mut sample_all = |rows: Option<&mut dyn Write>| match &self.episodes {
            None => sample_all(rows, None),
            Some(path) => terminal::try_save(path, |file| sample_all(rows, Some(file))),
        };
        // Nothing is printed until every run has been made, and the CSV files are safe.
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

    /// A row that cannot be written should not cost the runs.
    fn check_recorded(&self, first: &Loaded, points: &[Point]) -> Result<(), Failure> {
        for Point { model, .. } in
            points.iter().filter(|it| !self.record.is_empty() && it.model.members != first.members)
        {
            let team = brahms::load(&model.path, &model.options(None))?;
            self.record.iter().try_for_each(|slot| team.slot("--record", slot, false).map(drop))?;
        }
        Ok(())
    }

    /// Those of every team in a sweep.
    fn figure_headings(&self, first: &Loaded, points: &[Point]) -> Result<Vec<String>, Failure> {
        let of = |loaded: &Loaded| rows::figure_headings(&FigureLayout::new(loaded.program.model()));
        let mut all = vec![of(first)];
        for Point { model, .. } in points.iter().filter(|it| it.model.members != first.members) {
            all.push(of(&brahms::load(&model.path, &model.options(None))?));
        }
        Ok(table::union(all))
    }

    /// Says whether all the runs were made.
    fn sample(
        &self,
        batch: &Batch,
        mut rows: Option<&mut Rows>,
        mut episodes: Option<&mut Episodes>,
        reports: &mut Reports,
    ) -> Result<bool, Failure> {
        let &Batch { point, loaded, seed, progress } = batch;
        let shows_figures = self.figures || loaded.properties.properties.is_empty();
        let layout = (shows_figures || rows.is_some()).then(|| FigureLayout::new(loaded.program.model()));
        let strategy = self.strategy.load(loaded)?;
        let recorded = self
            .record
            .iter()
            .map(|slot| loaded.slot("--record", slot, false))
            .collect::<Result<Vec<_>, _>>()?;
        let warm_up = self.warm_up.map_or(0, |time| time.seconds_after(loaded.start));
        if warm_up > 0 && loaded.until.is_some_and(|until| until <= warm_up) {
            return Err(Failure::new("`--warm-up` must end before `until`, or nothing would be measured"));
        }
        let plan = Plan {
            program: &loaded.program,
            properties: &loaded.properties,
            options: self.simulation.options(loaded),
            seed,
            strategy: strategy.as_ref(),
            runs: self.first_run..self.first_run + self.runs,
            figures: layout.as_ref(),
            warm_up,
            recorded: &recorded,
            stop: limits::stop_flag(),
            progress: &|| progress.inc(1),
        };
        let basis = Basis { strategy: self.strategy.path(), warm_up, ..reports.basis(loaded, point) };
        if self.rare.rare {
            let (reported, is_whole) = self.rare.estimate(basis, &plan)?;
            return reports.add(loaded, reported).map(|()| is_whole);
        }
        let conditions = basis.for_a_table();
        rows.iter_mut().zip(&layout).for_each(|(rows, layout)| rows.arrange(layout));
        let (mut summary, mut written) = (Summary::new(&loaded.properties), Ok(()));
        let mut distributions = (self.page.is_given() && !self.sweep.is_given()).then(Distributions::default);
        let sampled = sample(&plan, |run| {
            summary.add(&run);
            distributions.iter_mut().for_each(|it| it.add(&loaded.properties, &run));
            if let Some(rows) = &mut rows {
                written = rows.write(&point.settings, &loaded.properties, conditions.as_deref(), &run);
            }
            if let (Some(episodes), Ok(())) = (&mut episodes, &written) {
                written = episodes.write(&point.settings, loaded, &run);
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
        if self.page.is_given() {
            reported.report.plots = distributions::of_waits(&summary, &reported.report.results);
        }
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
