//! `brahms run`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use brahms_explore::limits::Limit;
use brahms_semantics::{Ending, simulate};
use brahms_sim::account::{Inquiry, MOST_RULES};
use brahms_sim::{Brake, Point, Steps, Together, Trace, record_each, strategy};
use clap::Args;

use crate::limits;
use crate::options::{ModelArguments, PropertyArguments, SimulationArguments};
use crate::outcome::{Exit, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::files::{DrawingArguments, PageArguments};
use crate::report::{Basis, Reported};
use crate::simulation::narrator::{Narrator, ViewArguments};
use crate::strategies::FollowStrategy;
use crate::{stored, terminal};

/// Simulate one run, and tell its story
#[derive(Args)]
#[command(after_help = "Example:\n  brahms run scenarios/robot-house --seed 1")]
pub struct Run {
    #[command(flatten)]
    model: ModelArguments,

    #[command(flatten)]
    simulation: SimulationArguments,

    #[command(flatten)]
    strategy: FollowStrategy,

    #[command(flatten)]
    view: ViewArguments,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    drawing: DrawingArguments,

    #[command(flatten)]
    properties: PropertyArguments,

    /// Save the run, for `brahms replay`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

/// With no `until`, a run of this many activities or instants is taken for one that never ends.
const LONGEST_RUN: u64 = 20_000_000;

/// The rest is for the heading of a trace, and the choices of its last rule.
const ROOM_FOR_STEPS: usize = stored::MOST_BYTES - (16 << 20);

/// A run with hosts that has more steps is too long for an account.
const MOST_STEPS_KEPT: usize = MOST_RULES as usize;

impl Run {
    pub fn execute(self) -> Outcome {
        let loaded = self.model.load_for(self.strategy.serving(), self.properties.if_given())?;
        let (seed, options) = (self.simulation.seed(&loaded), self.simulation.options(&loaded));
        let strategy = self.strategy.load(&loaded)?;
        Outputs::new(&loaded, self.strategy.path())
            .claim(Kind::TRACE, &self.trace)?
            .claim(Kind::PAGE, self.page.path())?
            .claim(Kind::FIGURE, self.drawing.path())?;
        let excerpt = self.drawing.excerpt(&loaded)?;
        let layout = self.view.layout(&loaded);
        let mut narrator = Narrator::new(&loaded, self.view, &excerpt, layout.as_ref(), Some(seed));
        let mut brake = Brake::new(limits::stop_flag(), options.until.is_none().then_some(LONGEST_RUN));
        let mut recorder = self.page.recorder(&self.drawing, &loaded);
        let mut observers = Together(vec![&mut narrator, &mut brake]);
        recorder.iter_mut().for_each(|recorder| observers.0.insert(0, recorder));
        let chooser = &mut *strategy::chooser(strategy.as_ref(), &loaded.program, options, seed);

        let reminder = options.until.is_none().then(remind_of_until);
        let (mut steps, mut bytes) = (Steps::default(), 0);
        // Users' code may do anything, so a run that calls it is not made again for an account.
        let is_hosted = loaded.program.host().is_some();
        let (system, ending, trace) = if self.trace.is_some() || is_hosted {
            let keep = &mut |step| {
                if self.trace.is_some() {
                    bytes += steps.push_line(step);
                } else if steps.len() < MOST_STEPS_KEPT {
                    steps.push(step);
                }
                if bytes > ROOM_FOR_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let (system, ending, mut trace) =
                record_each(&loaded.program, options, chooser, &mut observers, keep);
            loaded.sign(&mut trace);
            (system, ending, Some(Trace { seed: Some(seed), steps, ..trace }))
        } else {
            let (system, ending) = simulate(&loaded.program, options, chooser, &mut observers);
            (system, ending, None)
        };
        drop(reminder);
        loaded.audit_hosts(&brahms_explore::limits::Unlimited)?;

        let least = if ending == Ending::Stopped { Exit::Inconclusive } else { Exit::Done };
        let why_stopped = if brake.ran_too_long || system.clock() >= brahms_semantics::LONGEST_RUN {
            "the model may never end, so give it an `--until`"
        } else if bytes > ROOM_FOR_STEPS {
            "its trace is near the 1 GiB that `replay` can read"
        } else {
            &why_stopped()
        };
        let recorded = recorder.map(|recorder| recorder.finish(&system, &ending));
        let basis = Basis { strategy: self.strategy.path(), ..Basis::new(&loaded, &self.page) };
        let again = |inquiry: &Inquiry| match trace.as_ref().filter(|_| is_hosted) {
            Some(trace) if trace.steps.len() < MOST_STEPS_KEPT => trace.clone(),
            Some(trace) => Trace {
                stop: Point { rules: trace.stop.rules.max(MOST_RULES + 1), ..trace.stop },
                ..trace.clone()
            },
            None => inquiry
                .record(options, &mut *strategy::chooser(strategy.as_ref(), &loaded.program, options, seed)),
        };
        let Reported { report, exit, .. } = narrator.conclude(&system, ending, why_stopped, basis, &again)?;
        if let Some((path, trace)) = self.trace.zip(trace) {
            terminal::save(&path, |file| trace.write(file))?;
        }
        if let Some(run) = recorded {
            self.drawing.save_run(&loaded, &report, &run, &excerpt)?;
            self.page.save_run(&self.model.path, &loaded, format!("seed {seed}"), report, run)?;
        }
        // The process is about to end, and to free a crowd piece by piece is slow.
        std::mem::forget(system);
        Ok(exit.max(least))
    }
}

/// It finishes the sentence for a run that the [`limits::stop_flag`] has stopped.
pub fn why_stopped() -> String {
    match limits::stopped_by() {
        None | Some(Limit::Interrupt) => "interrupted".to_owned(),
        Some(_) => format!("it has met {}", limits::stopper()),
    }
}

/// A run that only repeats itself tells nothing, and so looks hung. Dropping the result calls the note off.
fn remind_of_until() -> Sender<()> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        if receiver.recv_timeout(Duration::from_secs(2)) == Err(RecvTimeoutError::Timeout) {
            terminal::note("Still running. There is no `until`, so this may never end; Ctrl-C stops it.");
        }
    });
    sender
}
