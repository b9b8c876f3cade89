//! Many runs, on all threads.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brahms_model::ir::{Properties, Slot, Time};
use brahms_model::program::Program;
use brahms_semantics::{Ending, Holder, Observer, RunOptions, System, simulate};
use brahms_syntax::Span;
use rayon::prelude::*;

use crate::figures::{FigureLayout, Figures};
use crate::judge::Judge;
use crate::monitor::{Episode, Reading, Window};
use crate::observers::{Brake, Together};
use crate::seeded::seed_of_run;
use crate::strategy::{Strategy, chooser};
use crate::wording::divergence_text;

/// With no `until`, a run of this many activities or instants is taken for one that never ends.
pub const LONGEST_SAMPLED_RUN: u64 = 2_000_000;

/// Hands each run to `take` in the order of its number, so that nothing depends on the threads. Only two
/// batches of results are held at a time. It ends early if `take` breaks, or the plan's flag is set.
pub fn sample(plan: &Plan, mut take: impl FnMut(RunResult) -> ControlFlow<()>) -> Result<(), NeverEnds> {
    let sampler = Sampler {
        plan,
        judge: Judge::over(plan.properties, Window { warm_up: plan.warm_up, until: plan.options.until }),
        first_endless: AtomicU64::new(u64::MAX),
    };
    let bytes = 200 + 8 * plan.figures.map_or(0, |it| it.width) + 48 * plan.properties.properties.len();
    let threads = rayon::current_num_threads();
    // Batches start small, so that an interrupted sample of slow runs has something to show.
    let (mut next, mut size) = (plan.runs.start, threads as u64);
    let mut ready: Vec<Option<Result<RunResult, NeverEnds>>> = Vec::new();
    while next < plan.runs.end || !ready.is_empty() {
        let batch = next..plan.runs.end.min(next.saturating_add(size));
        let earlier = std::mem::take(&mut ready);
        let episodes =
            earlier.iter().flatten().flatten().flat_map(|run| &run.episodes).map(Vec::len).sum::<usize>();
        let bytes = bytes + episodes * size_of::<Episode>() / earlier.len().max(1);
        (next, size) =
            (batch.end, (((16 << 20) / bytes).clamp(threads, 4096 * threads) as u64).min(2 * size));
        let goes_on = rayon::in_place_scope(|scope| {
            scope.spawn(|_| ready = batch.into_par_iter().map(|index| sampler.run(index)).collect());
            for result in earlier {
                if result.transpose()?.is_none_or(|result| take(result).is_break()) {
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        if !goes_on {
            break;
        }
    }
    Ok(())
}

pub struct Plan<'a> {
    pub program: &'a Program,
    pub properties: &'a Properties,
    pub options: RunOptions,
    pub seed: u64,
    /// Makes the free choices that it has a row for.
    pub strategy: Option<&'a Strategy>,
    /// The numbers of the runs. Each depends only on the seed and its number.
    pub runs: Range<u64>,
    /// With this, the runs gather work-practice figures, which slows them.
    pub figures: Option<&'a FigureLayout<'a>>,
    /// Waits that begin earlier are left out, and so is that much of a long run.
    pub warm_up: Time,
    /// The facts whose last values are wanted.
    pub recorded: &'a [Slot],
    pub stop: &'static AtomicBool,
    /// Called from any thread as each run ends.
    pub progress: &'a (dyn Fn() + Sync),
}

impl<'a> Plan<'a> {
    pub(crate) fn brake(&self) -> Brake {
        Brake::new(self.stop, self.options.until.is_none().then_some(LONGEST_SAMPLED_RUN))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunResult {
    pub index: u64,
    /// The seed that gives this run alone.
    pub seed: u64,
    pub ending: Ending,
    /// For a divergence or an error, what it is.
    pub message: Option<String>,
    pub time: Time,
    pub activities: u64,
    /// One for each property.
    pub readings: Vec<Reading>,
    /// The same; only `waits` has any.
    pub episodes: Vec<Vec<Episode>>,
    pub figures: Vec<f64>,
    /// Each of the plan's facts as the model would write it, or nothing if it is absent.
    pub recorded: Vec<String>,
    /// The first at each place.
    pub warnings: Vec<(Span, String)>,
}

/// A run with no `until` reached [`LONGEST_SAMPLED_RUN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeverEnds {
    pub seed: u64,
    pub time: Time,
}

struct Sampler<'a> {
    plan: &'a Plan<'a>,
    judge: Judge<'a>,
    /// Later runs need not be made.
    first_endless: AtomicU64,
}

impl Sampler<'_> {
    /// `None` if the run was given up.
    fn run(&self, index: u64) -> Option<Result<RunResult, NeverEnds>> {
        let plan = self.plan;
        if plan.stop.load(Ordering::Relaxed) || index > self.first_endless.load(Ordering::Relaxed) {
            return None;
        }
        let seed = seed_of_run(plan.seed, index);
        let mut brake = plan.brake();
        let (mut judge, mut figures) = (self.judge.clone(), plan.figures.map(Figures::new));
        let mut observers = Together(vec![&mut judge, &mut brake]);
        observers.0.extend(figures.as_mut().map(|it| it as &mut dyn Observer));
        let mut chooser = chooser(plan.strategy, plan.program, plan.options, seed);
        let (system, ending) = simulate(plan.program, plan.options, &mut *chooser, &mut observers);
        let (readings, time) = (judge.readings(&system, &ending), system.clock());
        if brake.ran_too_long {
            self.first_endless.fetch_min(index, Ordering::Relaxed);
            return Some(Err(NeverEnds { seed, time }));
        } else if ending == Ending::Stopped {
            return None;
        }
        let message = problem_text(&system, &ending);
        (plan.progress)();
        let figures = figures.map_or_else(Vec::new, |figures| figures.values(time));
        let (activities, warnings) = (system.finished_activities(), system.warnings().to_vec());
        let last = |&slot: &Slot| system.peek(Holder::Facts, slot).map(|value| system.value_text(value));
        let (episodes, recorded) =
            (judge.episodes(), plan.recorded.iter().map(|it| last(it).unwrap_or_default()).collect());
        Some(Ok(RunResult {
            index,
            seed,
            ending,
            message,
            time,
            activities,
            readings,
            episodes,
            figures,
            recorded,
            warnings,
        }))
    }
}

pub(crate) fn problem_text(system: &System, ending: &Ending) -> Option<String> {
    match ending {
        Ending::Diverged(divergence) => Some(divergence_text(system, divergence)),
        Ending::Error(error) => Some(error.to_string()),
        Ending::Finished | Ending::Until | Ending::Stopped => None,
    }
}
