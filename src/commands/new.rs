//! `brahms new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use include_dir::{Dir, DirEntry, include_dir};

use crate::options::quoted;
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal;

static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// Write a starter model, or a bundled scenario, to a new folder
#[derive(Args)]
#[command(after_help = "Example:\n  brahms new house --from robot-house")]
pub struct New {
    /// A folder that does not exist, or is empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The scenario to copy
    #[arg(long, value_name = "NAME", default_value = "tutorial", value_parser = scenario_names())]
    from: String,
}

impl New {
    pub fn execute(self) -> Outcome {
        let name = self.folder.display().to_string();
        let is_empty = fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_none());
        if !is_empty && self.folder.symlink_metadata().is_ok() {
            return Err(Failure::new(format!("`{name}` already exists, and `new` never overwrites")));
        }
        let scenario = SCENARIOS.get_dir(&self.from).expect("only a bundled name is accepted");
        let mut made = Vec::new();
        if let Err(error) = copy(scenario, &self.folder, &mut made) {
            // Half a scenario would stand in the way of a second try.
            made.iter().rev().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path)));
            return Err(Failure::new(format!("cannot write to `{name}`: {error}")));
        }
        let (mut output, folder) = (terminal::output(), quoted(&name));
        writeln!(output, "Wrote the {} scenario to {name}. Try:", self.from)?;
        writeln!(output, "  brahms run {folder} --html run.html\n  brahms verify {folder}")?;
        output.flush()?;
        Ok(Exit::Done)
    }
}

fn scenario_names() -> PossibleValuesParser {
    SCENARIOS.dirs().filter_map(|scenario| scenario.path().to_str()).into()
}

/// Adds to `made` each file and folder that it makes.
fn copy(from: &Dir, to: &Path, made: &mut Vec<PathBuf>) -> io::Result<()> {
    if !to.is_dir() {
        fs::create_dir_all(to)?;
        made.push(to.to_owned());
    }
    for entry in from.entries() {
        let target = to.join(entry.path().file_name().unwrap_or_default());
        match entry {
            DirEntry::Dir(inner) => copy(inner, &target, made)?,
            DirEntry::File(file) => {
                let mut output = File::create_new(&target)?;
                made.push(target);
                output.write_all(file.contents())?;
            }
        }
    }
    Ok(())
}
