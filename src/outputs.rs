//! Whether a command may save a file, asked before its work begins.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use brahms::{Destination, Loaded, SCENARIO_FILE};

use crate::outcome::Failure;
use crate::terminal;

/// How much of a file is read to tell its kind.
const BEGINNING: u64 = 1 << 20;

/// A kind of output. A file is replaced only by one of its own kind.
#[derive(Clone, Copy)]
pub struct Kind {
    name: &'static str,
    /// How such a file has begun in every version, but for the columns of a sweep.
    opening: &'static str,
    /// What else it has had near its beginning.
    marks: &'static [&'static str],
}

impl Kind {
    pub const TRACE: Self =
        Self { name: "trace", opening: "(", marks: &["format:", "max_rules:", "stop:", "steps:"] };
    pub const STRATEGY: Self =
        Self { name: "strategy", opening: "(", marks: &["format:", "latest_time:", "tables:"] };
    pub const PAGE: Self =
        Self { name: "page of brahms", opening: "<!doctype html>", marks: &[" · Brahms</title>"] };
    pub const FIGURE: Self =
        Self { name: "figure of brahms", opening: "<svg", marks: &["<desc>A run, drawn by brahms</desc>"] };
    pub const ROWS: Self =
        Self { name: "table of runs", opening: "run,seed,end,end time,activities finished", marks: &[] };
    pub const EPISODES: Self =
        Self { name: "table of waits", opening: "run,seed,query,member,start,end", marks: &[] };
    pub const PROMELA: Self =
        Self { name: "Promela export", opening: "/*", marks: &["by `brahms export --to promela`"] };
    pub const PRISM: Self = Self {
        name: "PRISM export",
        opening: "// The state graph",
        marks: &["by `brahms export --to prism`"],
    };
    pub const EXPLICIT: Self = Self {
        name: "explicit export",
        opening: "// The queries",
        marks: &["by `brahms export --to explicit`"],
    };
    pub const DRN: Self = Self { opening: "// The state graph", ..Self::EXPLICIT };
    pub const SMV: Self =
        Self { name: "SMV export", opening: "-- The state graph", marks: &["by `brahms export --to smv`"] };
    pub const DOT: Self =
        Self { name: "DOT export", opening: "digraph states {", marks: &["start [shape=point];"] };
    pub const IR: Self =
        Self { name: "IR export", opening: "(", marks: &["model: (", "concepts: [", "name: \"BaseGroup\""] };

    /// Lists of numbers have no room for a mark, so the queries beside them must vouch for them.
    pub fn beside_explicit(opening: &'static str) -> Self {
        Self { opening, marks: &[], ..Self::EXPLICIT }
    }

    pub fn is_that_of(self, path: &Path) -> bool {
        path.is_file()
            && path.metadata().is_ok_and(|it| it.len() > 0)
            && self.may_replace(path).unwrap_or(false)
    }

    /// A file that is empty or absent has nothing to lose.
    fn may_replace(self, path: &Path) -> io::Result<bool> {
        let mut bytes = Vec::new();
        if path.exists() {
            File::open(path)?.take(BEGINNING).read_to_end(&mut bytes)?;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = text.lines().next().unwrap_or_default();
        let opens = line.starts_with(self.opening) || line.contains(&format!(",{}", self.opening));
        Ok(text.is_empty() || opens && self.marks.iter().all(|mark| text.contains(mark)))
    }
}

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

    /// For one that reads a second model.
    pub fn reading(mut self, other: &Loaded) -> Self {
        self.read.extend(Self::new(other, None).read);
        self
    }

    /// Refuses a path that cannot be written, or whose file must not be replaced.
    pub fn claim(
        &mut self,
        kind: Kind,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<&mut Self, Failure> {
        for path in paths {
            let path = path.as_ref();
            self.claim_one(kind, path).map_err(|error| terminal::cannot_write(path, &error))?;
        }
        Ok(self)
    }

    fn claim_one(&mut self, kind: Kind, path: &Path) -> io::Result<()> {
        if path.as_os_str() == "-" {
            return Err(io::Error::other("this option needs a file, and does not write to standard output"));
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it names a folder"));
        }
        let Destination::File(full) = Destination::of(path)? else { return Ok(()) };
        let cause = if self.read.contains(&full) {
            "it is an input of this command"
        } else if self.written.contains(&full) {
            "it is another output of this command"
        } else if has_source_name(path) || has_source_name(&full) {
            "that is the name of a model, a properties file or a scenario"
        } else if !kind.may_replace(&full)? {
            &format!("it exists, and is no {}; remove it, or give another name", kind.name)
        } else {
            tempfile::tempfile_in(full.parent().unwrap_or(&full)).map_err(|error| error.kind())?;
            self.written.push(full);
            return Ok(());
        };
        Err(io::Error::other(cause))
    }
}

fn has_source_name(path: &Path) -> bool {
    has_extension(path, "b")
        || has_extension(path, "props")
        || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SCENARIO_FILE))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
