//! Standard output and standard error, and saved files.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use brahms_syntax::{Colour, Diagnostic, SourceMap, render_all};
use serde::Serialize;

use crate::outcome::Failure;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();

/// Standard output. Styles reach only a terminal, and not under `NO_COLOR`. Flush it to learn of an error.
pub fn output() -> impl Write {
    BufWriter::with_capacity(1 << 16, anstream::stdout())
}

/// Standard output for data, whose bytes pass as they are.
pub fn raw_output() -> impl Write {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

pub fn print_json(document: &impl Serialize) -> io::Result<()> {
    let mut output = raw_output();
    serde_json::to_writer_pretty(&mut output, document)?;
    writeln!(output)?;
    output.flush()
}

/// A line on standard error. If that is closed, there is nobody to tell.
pub fn note(text: impl Display) {
    writeln!(anstream::stderr(), "{text}").ok();
}

pub fn diagnose(diagnostics: &[Diagnostic], sources: &SourceMap) {
    write!(anstream::stderr(), "{}", render_all(diagnostics, sources, Colour::Ansi)).ok();
}

/// Writes a file whole or not at all.
pub fn save<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T, Failure> {
    brahms::write_atomically(path, write).map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        io::ErrorKind::NotFound => {
            Failure::new(format!("cannot write `{}`: its folder does not exist", path.display()))
        }
        _ => Failure::new(format!("cannot write `{}`: {error}", path.display())),
    }
}

/// As [`save`], for work that can fail in other ways too. No file is left if it does.
pub fn try_save<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut failure = None;
    let saved = save(path, |file| {
        write(file).map_err(|error| {
            failure = Some(error);
            io::ErrorKind::Other.into()
        })
    });
    failure.map_or(saved, Err)
}

/// `1 run`, `2,000 runs`.
pub fn counted(count: u64, noun: &str) -> String {
    let plural = match noun.strip_suffix('y') {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None => format!("{noun}s"),
    };
    format!("{} {plural}", indicatif::HumanCount(count))
}
