//! `brahms replay`.

use std::path::{Path, PathBuf};

use brahms_semantics::Ending;
use brahms_sim::{Brake, Mismatch, Silent, Together, replay, time_of_day};
use brahms_syntax::Diagnostic;
use clap::Args;

use crate::limits;
use crate::options::{ModelArguments, PropertyArguments};
use crate::outcome::{Exit, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::files::{DrawingArguments, PageArguments};
use crate::report::{Basis, Reported};
use crate::simulation::narrator::{Narrator, ViewArguments};
use crate::stored;

/// Run a saved trace again
#[derive(Args)]
#[command(after_help = "Example:\n  brahms run scenarios/robot-house --trace day.ron\n  \
                        brahms replay scenarios/robot-house day.ron")]
pub struct Replay {
    /// The model that the trace was made from
    #[arg(value_name = "MODEL")]
    model: PathBuf,

    /// A file from `run --trace` or `verify --traces`
    trace: PathBuf,

    /// Replace a slot's initial value (repeatable) [default: as when the trace was made]
    #[arg(long, value_name = "SLOT=VALUE")]
    set: Vec<String>,

    /// Add members to a group or a class (repeatable) [default: as when the trace was made]
    #[arg(long, value_name = "GROUP=N")]
    members: Vec<String>,

    #[command(flatten)]
    view: ViewArguments,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    drawing: DrawingArguments,

    #[command(flatten)]
    properties: PropertyArguments,
}

impl Replay {
    pub fn execute(self) -> Outcome {
        let trace = stored::read_trace(&self.trace)?;
        let mut model = ModelArguments {
            path: self.model,
            set: self.set,
            members: self.members,
            ..ModelArguments::default()
        };
        model.default_to(&trace);
        let loaded = model.load(self.properties.if_given())?;
        Outputs::new(&loaded, Some(&self.trace))
            .claim(Kind::PAGE, self.page.path())?
            .claim(Kind::FIGURE, self.drawing.path())?;
        let excerpt = self.drawing.excerpt(&loaded)?;
        let refuse = |mismatch| refusal(&self.trace, &mismatch);
        // Nothing is told of a trace that will be refused.
        replay(&loaded.program, &trace, &mut Silent).map_err(refuse)?;

        let layout = self.view.layout(&loaded);
        let mut narrator =
            Narrator::new(&loaded, self.view, &excerpt, layout.as_ref(), trace.seed).following(&trace);
        let mut recorder = self.page.recorder(&self.drawing, &loaded);
        let mut brake = Brake::new(limits::stop_flag(), None);
        let mut observers = Together(vec![&mut narrator, &mut brake]);
        recorder.iter_mut().for_each(|recorder| observers.0.insert(1, recorder));
        let (system, ending) = replay(&loaded.program, &trace, &mut observers).map_err(refuse)?;
        let is_cut = ending == Ending::Stopped && limits::stopped_by().is_some();
        let why_stopped = match trace.loop_from {
            _ if is_cut => super::run::why_stopped(),
            Some(from) => format!(
                "from here the run repeats for ever what it has done since {}",
                time_of_day(loaded.start, from.time)
            ),
            None => "the trace ends here".to_owned(),
        };
        let recorded = recorder.map(|recorder| recorder.finish(&system, &ending));
        let basis = Basis { order: trace.order, until: trace.until, ..Basis::new(&loaded, &self.page) };
        let Reported { report, exit, .. } =
            narrator.conclude(&system, ending, &why_stopped, basis, &|_| trace.clone())?;
        if let Some(mut run) = recorded {
            if !is_cut {
                run.mark_loop_of(&trace);
            }
            self.drawing.save_run(&loaded, &report, &run, &excerpt)?;
            let name = self.trace.file_name().unwrap_or_default().display();
            self.page.save_run(&model.path, &loaded, format!("a replay of {name}"), report, run)?;
        }
        Ok(exit.max(if is_cut { Exit::Inconclusive } else { Exit::Done }))
    }
}

pub fn refusal(path: &Path, mismatch: &Mismatch) -> Diagnostic {
    let hint =
        "the model's text, its `set` values, `members` and `stubs` must be as they were; comments may differ";
    Diagnostic::error(format!("{}: {}", path.display(), brahms_sim::printable(&mismatch.to_string())))
        .with_optional_hint((*mismatch == Mismatch::OtherModel).then(|| hint.to_owned()))
}
