//! Whether a command may save a file, asked before its work begins.

use std::path::{Path, PathBuf};

use brahms::{Loaded, SCENARIO_FILE, Scenario};
use brahms_syntax::SourceMap;

use crate::outcome::Failure;

/// A larger `.ron` file is a trace or a strategy, and is not worth reading to find that out.
const LARGEST_LIKELY_SCENARIO: u64 = 1 << 20;

/// The files that one command reads and writes, by their full paths.
#[derive(Clone)]
pub struct Outputs {
    read: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

impl Outputs {
    /// For a command that reads a model, and perhaps a trace or a strategy.
    pub fn new(loaded: &Loaded, other_input: Option<&Path>) -> Self {
        let sources = loaded.sources.files().map(|file| Path::new(loaded.sources.path(file)));
        let properties = loaded.scenario.properties.as_ref().map(|(path, _)| path.as_path());
        let read = sources.chain(properties).chain(other_input).filter_map(|path| path.canonicalize().ok());
        Self { read: read.collect(), written: Vec::new() }
    }

    /// Refuses a path that cannot be written, or whose file must not be replaced.
    pub fn claim(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Failure> {
        paths.into_iter().try_for_each(|path| {
            let path = path.as_ref();
            let refusal = |cause| Failure::new(format!("cannot write `{}`: {cause}", path.display()));
            self.claim_one(path).map_err(refusal)
        })
    }

    fn claim_one(&mut self, path: &Path) -> Result<(), String> {
        if path.as_os_str() == "-" {
            return Err("this option needs a file, and does not write to standard output".to_owned());
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err("it names a folder".to_owned());
        } else if path.exists() && !path.is_file() {
            // A pipe or a device has nothing to lose.
            return Ok(());
        }
        let full = full_path(path).ok_or("its folder does not exist")?;
        let cause = if self.read.contains(&full) {
            "it is an input of this command"
        } else if self.written.contains(&full) {
            "it is another output of this command"
        } else if has_source_name(path) || has_source_name(&full) {
            "that is the name of a model, a properties file or a scenario"
        } else if is_scenario(&full) {
            "it is a scenario"
        } else {
            tempfile::tempfile_in(full.parent().unwrap_or(&full))
                .map_err(|error| error.kind().to_string())?;
            self.written.push(full);
            return Ok(());
        };
        Err(cause.to_owned())
    }
}

/// With links followed, for a file that need not exist yet.
fn full_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    })
}

fn has_source_name(path: &Path) -> bool {
    has_extension(path, "b")
        || has_extension(path, "props")
        || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SCENARIO_FILE))
}

fn is_scenario(path: &Path) -> bool {
    has_extension(path, "ron")
        && path.metadata().is_ok_and(|file| file.len() <= LARGEST_LIKELY_SCENARIO)
        && Scenario::find(path, &mut SourceMap::default()).is_ok()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
