//! `brahms replay`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use brahms_sim::{Mismatch, Reason, Silent, Together, Trace, TraceError, replay, time_of_day};
use brahms_syntax::{Diagnostic, SourceMap};
use clap::Args;

use crate::options::{ModelArguments, PropertyArguments};
use crate::outcome::{Failure, Outcome};
use crate::outputs::Outputs;
use crate::pages::PageArguments;
use crate::simulation::narrator::{Narrator, ViewArguments};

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

    #[command(flatten)]
    view: ViewArguments,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    properties: PropertyArguments,
}

/// A trace is as long as its run, so the limit on a source file would be too low.
const MOST_TRACE_BYTES: u64 = 1 << 30;

impl Replay {
    pub fn execute(self) -> Outcome {
        let trace = read(&self.trace)?;
        let set = if self.set.is_empty() { trace.set.clone() } else { self.set };
        let model = ModelArguments { path: self.model, set, until: None, order: None };
        let loaded = model.load(self.properties.if_given())?;
        Outputs::new(&loaded, Some(&self.trace)).claim(self.page.path())?;
        let refuse = |mismatch| refusal(&self.trace, &mismatch);
        // Nothing is told of a trace that will be refused.
        replay(&loaded.program, &trace, &mut Silent).map_err(refuse)?;

        let layout = self.view.layout(&loaded);
        let mut narrator = Narrator::new(&loaded, self.view, layout.as_ref(), trace.seed);
        let mut recorder = self.page.recorder(&loaded);
        let mut observers = Together(vec![&mut narrator]);
        recorder.iter_mut().for_each(|recorder| observers.0.push(recorder));
        let (system, ending) = replay(&loaded.program, &trace, &mut observers).map_err(refuse)?;
        let why_stopped = trace.loop_from.map_or("the trace ends here".to_owned(), |from| {
            format!(
                "from here the run repeats for ever what it has done since {}",
                time_of_day(loaded.start, from.time)
            )
        });
        let mut recorded = recorder.map(|recorder| recorder.finish(&system, &ending));
        let flag = (trace.end == Reason::Stopped).then_some("the trace ends");
        recorded.iter_mut().for_each(|run| run.mark_end_of(&trace, flag));
        let exit = narrator.conclude(&system, ending, &why_stopped)?;
        let name = self.trace.file_name().unwrap_or_default().display();
        self.page.save_run(&model.path, &loaded, &format!("a replay of {name}"), recorded)?;
        Ok(exit)
    }
}

pub fn refusal(path: &Path, mismatch: &Mismatch) -> Diagnostic {
    let hint = "the model's text, its `set` values and its `stubs` must be as they were; comments may differ";
    Diagnostic::error(format!("{}: {}", path.display(), brahms_sim::printable(&mismatch.to_string())))
        .with_optional_hint((*mismatch == Mismatch::OtherModel).then(|| hint.to_owned()))
}

pub fn read(path: &Path) -> Result<Trace, Failure> {
    let name = path.display();
    let bytes = bytes_of(path).map_err(|error| Failure::new(format!("cannot read `{name}`: {error}")))?;
    let mut sources = SourceMap::default();
    let file = sources.add_bytes(name.to_string(), &bytes);
    Trace::from_text(sources.text(file)).map_err(|error| match error {
        TraceError::Malformed { line, column, .. } => {
            Failure::new(format!("{name}:{line}:{column}: {error}"))
        }
        TraceError::OtherFormat(_) => Failure::new(format!("{name}: {error}")),
    })
}

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe or a device gives no length beforehand.
    let is_too_large = file.metadata()?.len() > MOST_TRACE_BYTES
        || file.take(MOST_TRACE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_TRACE_BYTES;
    if is_too_large { Err(io::Error::other("a trace can be at most 1 GiB")) } else { Ok(bytes) }
}
