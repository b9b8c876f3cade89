//! `brahms run`.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use brahms_semantics::{Ending, simulate};
use brahms_sim::{Brake, Together, record, strategy};
use clap::Args;

use crate::options::{ModelArguments, PropertyArguments, SimulationArguments};
use crate::outcome::{Exit, Outcome};
use crate::outputs::Outputs;
use crate::pages::PageArguments;
use crate::simulation::narrator::{Narrator, ViewArguments};
use crate::strategies::FollowStrategy;
use crate::terminal;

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
    properties: PropertyArguments,

    /// Save the run, for `brahms replay`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

/// With no `until`, a run of this many activities or instants is taken for one that never ends.
const LONGEST_RUN: u64 = 20_000_000;

impl Run {
    pub fn execute(self) -> Outcome {
        let loaded = self.model.load(self.properties.if_given())?;
        let (seed, options) = (self.simulation.seed(&loaded), self.simulation.options(&loaded));
        let strategy = self.strategy.load(&loaded)?;
        Outputs::new(&loaded, self.strategy.path())
            .claim(self.trace.as_deref().into_iter().chain(self.page.path()))?;
        let layout = self.view.layout(&loaded);
        let mut narrator = Narrator::new(&loaded, self.view, layout.as_ref(), Some(seed));
        let mut brake =
            Brake::new(terminal::interrupt_flag(), options.until.is_none().then_some(LONGEST_RUN));
        let mut recorder = self.page.recorder(&loaded);
        let mut observers = Together(vec![&mut narrator, &mut brake]);
        recorder.iter_mut().for_each(|recorder| observers.0.insert(0, recorder));
        let chooser = &mut *strategy::chooser(strategy.as_ref(), &loaded.program, options, seed);

        let reminder = options.until.is_none().then(remind_of_until);
        let (system, ending, trace) = if self.trace.is_some() {
            let (system, ending, trace) = record(&loaded.program, options, chooser, &mut observers);
            (system, ending, Some(brahms_sim::Trace { seed: Some(seed), set: loaded.set.clone(), ..trace }))
        } else {
            let (system, ending) = simulate(&loaded.program, options, chooser, &mut observers);
            (system, ending, None)
        };
        drop(reminder);

        let least = if ending == Ending::Stopped { Exit::Inconclusive } else { Exit::Done };
        let why_stopped = if brake.ran_too_long || system.clock() >= brahms_semantics::LONGEST_RUN {
            "the model may never end, so give it an `--until`"
        } else {
            "interrupted"
        };
        let recorded = recorder.map(|recorder| recorder.finish(&system, &ending));
        let exit = narrator.conclude(&system, ending, why_stopped)?;
        if let Some((path, trace)) = self.trace.zip(trace) {
            terminal::save(&path, |file| file.write_all(trace.to_text().as_bytes()))?;
        }
        self.page.save_run(&self.model.path, &loaded, &format!("seed {seed}"), recorded)?;
        Ok(exit.max(least))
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
