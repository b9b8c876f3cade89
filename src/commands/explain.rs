//! `brahms explain`.

mod answers;
mod names;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use brahms::{Loaded, Serving};
use brahms_model::ir::{ConceptId, FrameKey, Time};
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, Phase, RunOptions, System, simulate};
use brahms_sim::{Brake, Provenance, Seeded, Together, Trace, printable, replay, time_of_day};
use clap::{ArgGroup, Args};

use self::answers::Answers;
use super::replay::refusal;
use crate::limits;
use crate::options::{ModelArguments, SimulationArguments};
use crate::outcome::{Exit, Failure, Outcome};
use crate::stored;
use crate::terminal;
use crate::terminal::DIM;

/// Say why a frame was not running at some time, or where a belief came from
#[derive(Args)]
#[command(after_help = "Examples:\n  \
    brahms explain scenarios/robot-house --seed 1 --at 16:00 Robot.wf_medicine\n  \
    brahms explain scenarios/robot-house --seed 1 --at 16:00 --belief 'Robot: Robot.location'")]
#[command(group(ArgGroup::new("question").required(true).multiple(true).args(["frame", "belief"])))]
pub struct Explain {
    #[command(flatten)]
    model: ModelArguments,

    /// A workframe or thoughtframe, as in Robot.wf_medicine
    #[arg(value_name = "PERFORMER.FRAME")]
    frame: Option<String>,

    /// A belief, as in 'Robot: Person.location'
    #[arg(long, value_name = "PERFORMER: SLOT")]
    belief: Option<String>,

    /// The instant whose outcome is asked about [default, with --trace: its end]
    #[arg(long, value_name = "TIME", required_unless_present = "trace")]
    at: Option<brahms_syntax::Time>,

    /// Ask about a saved run, such as a counterexample, in place of a seed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "until", "order", "max_rules"])]
    trace: Option<PathBuf>,

    #[command(flatten)]
    simulation: SimulationArguments,

    /// How many links to follow a belief back
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..=1000))]
    depth: u16,
}

/// What a run has done up to some time.
struct History<'p> {
    provenance: Provenance<'p>,
    /// When each frame last started.
    started: std::collections::BTreeMap<(ConceptId, FrameKey), Time>,
    at: Option<Time>,
}

impl Explain {
    pub fn execute(mut self) -> Outcome {
        let trace = self.trace.as_deref().map(stored::read_trace).transpose()?;
        trace.iter().for_each(|trace| self.model.default_to(trace));
        let loaded = if trace.is_some() {
            self.model.load(None)?
        } else {
            self.model.load_for(Serving::Runs, None)?
        };
        let at = self.at.map(|at| at.seconds_after(loaded.start));
        let provenance = Provenance::new(System::new(&loaded.program));
        let mut history = History { provenance, started: Default::default(), at };
        let (system, ending, which) = self.run(&loaded, trace.as_ref(), &mut history)?;
        let frame = self.frame.as_deref().map(|text| names::frame(&system, text)).transpose()?;
        let belief = self.belief.as_deref().map(|text| names::belief(&system, text)).transpose()?;

        let time = at.map_or(system.clock(), |at| at.min(system.clock()));
        let clock = time_of_day(loaded.start, time);
        let (mut output, is_last_state) = (terminal::output(), at.is_none_or(|at| at > time));
        let has_passed = at.is_some_and(|at| at < system.clock());
        let is_cut = ending == Ending::Stopped && !has_passed && limits::stopped_by().is_some();
        let remark = match ending {
            _ if is_cut => format!(", where {} stopped the run", limits::stopper()),
            Ending::Error(error) => printable(&format!(", where the run stops at an error: {error}")),
            Ending::Diverged(_) => ", where the run diverges".to_owned(),
            _ if is_last_state => ", where the run ends".to_owned(),
            _ => String::new(),
        };
        writeln!(output, "{DIM}At {clock} with {which}{remark}:{DIM:#}")?;
        let mut answers = Answers { output: &mut output, loaded: &loaded, system: &system, history };
        for &(who, frame) in frame.iter().flatten() {
            answers.frame(who, frame)?;
        }
        belief.map_or(Ok(()), |belief| answers.belief(&belief, self.depth.into()))?;
        output.flush()?;
        Ok(if is_cut { Exit::Inconclusive } else { Exit::Done })
    }

    /// Also gives words for which run it is.
    fn run<'p>(
        &self,
        loaded: &'p Loaded,
        trace: Option<&Trace>,
        history: &mut History,
    ) -> Result<(System<'p>, Ending, String), Failure> {
        let mut brake = Brake::new(limits::stop_flag(), None);
        let (at, history) = (history.at, &mut Together(vec![history, &mut brake]));
        if let Some((path, trace)) = self.trace.as_ref().zip(trace) {
            let (system, ending) =
                replay(&loaded.program, trace, history).map_err(|it| refusal(path, &it))?;
            return Ok((system, ending, format!("the trace {}", path.display())));
        }
        let (seed, options) = (self.simulation.seed(loaded), self.simulation.options(loaded));
        let options = RunOptions { until: options.until.into_iter().chain(at).min(), ..options };
        let (system, ending) = simulate(&loaded.program, options, &mut Seeded::new(seed), history);
        Ok((system, ending, format!("seed {seed}")))
    }
}

impl Observer for History<'_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, _: Moment, events: &[Event]) -> ControlFlow<()> {
        // The clock has only just advanced, so all else is still as it was at that time.
        if self.at.is_some_and(|at| system.clock() > at) {
            return ControlFlow::Break(());
        }
        for event in events {
            self.provenance.record(system.clock(), event);
            if let Event::Thoughtframe { who, instance }
            | Event::Workframe { who, instance, phase: Phase::Start, .. } = event
            {
                self.started.insert((*who, instance.frame), system.clock());
            }
        }
        ControlFlow::Continue(())
    }
}
