//! `brahms fmt`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use brahms::{Disk, Refusal};
use brahms_model::load::Sources;
use brahms_syntax::limits::{MAX_FILE_BYTES, too_large};
use brahms_syntax::{Language, SourceMap, format_bytes};
use clap::Args;

use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal::{self, counted};

/// Lay out .b and .props files in the standard style
#[derive(Args)]
#[command(after_help = "Example:\n  brahms fmt --check scenarios")]
pub struct Fmt {
    /// Files, or folders to look through
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Change nothing; list the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn execute(self) -> Outcome {
        let mut files = BTreeSet::new();
        for path in &self.paths {
            let found = if path.is_dir() { sources_in(path)? } else { vec![path.clone()] };
            if found.is_empty() {
                return Err(Failure::new(format!(
                    "there is no `.b` or `.props` file in `{}`",
                    path.display()
                )));
            }
            files.extend(found);
        }
        let (mut changed, mut refused) = (Vec::new(), 0);
        for path in &files {
            match self.format(path) {
                Ok(differs) => changed.extend(differs.then_some(path)),
                Err(failure) => {
                    failure.report();
                    refused += 1;
                }
            }
        }
        let mut output = terminal::output();
        changed.iter().try_for_each(|path| writeln!(output, "{}", path.display()))?;
        output.flush()?;
        let (count, all) = (changed.len(), counted(files.len() as u64, "file"));
        let rest = if refused > 0 { format!("; {refused} could not be formatted") } else { String::new() };
        terminal::note(format!(
            "{count} of {all} {}{rest}.",
            if self.check { "would change" } else { "changed" }
        ));
        Ok(match refused {
            0 if self.check && count > 0 => Exit::Fails,
            0 => Exit::Done,
            _ => Exit::BadInput,
        })
    }

    /// Whether the layout was not yet ours.
    fn format(&self, path: &Path) -> Result<bool, Failure> {
        let name = path.display().to_string();
        let Some(language) = Language::of(path).filter(|_| path.is_file()) else {
            return Err(Failure::new(match path.exists() {
                true => format!("`{name}` is not a `.b` or `.props` file"),
                false => format!("there is no file or folder `{name}`"),
            }));
        };
        let bytes =
            Disk.read(path).map_err(|error| Failure::new(format!("cannot read `{name}`: {error}")))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large(&name).into());
        }
        let mut sources = SourceMap::default();
        let file = sources.add_bytes(name, &bytes);
        let formatted = format_bytes(&sources, file, language, &bytes)
            .map_err(|diagnostics| Refusal { diagnostics, sources })?;
        if formatted != bytes && !self.check {
            terminal::save(path, |file| file.write_all(&formatted))?;
        }
        Ok(formatted != bytes)
    }
}

/// It passes over hidden names, and links, which could lead out of the folder or round in a circle.
fn sources_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let cannot = |error| Failure::new(format!("cannot read `{}`: {error}", folder.display()));
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(cannot)? {
        let entry = entry.map_err(cannot)?;
        let (path, kind) = (entry.path(), entry.file_type().map_err(cannot)?);
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if kind.is_dir() {
            found.extend(sources_in(&path)?);
        } else if kind.is_file() && Language::of(&path).is_some() {
            found.push(path);
        }
    }
    Ok(found)
}
