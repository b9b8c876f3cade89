//! Reading and saving traces and strategies, under one limit, so that whatever is saved can be read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use brahms_sim::{Trace, TraceError};
use brahms_syntax::SourceMap;

use crate::outcome::Failure;
use crate::terminal;

/// A trace is as long as its run, so the limit on a source file would be too low.
pub const MOST_BYTES: usize = 1 << 30;
const TOO_LARGE: &str = "a trace or a strategy can be at most 1 GiB";

pub fn save(path: &Path, text: &str) -> Result<(), Failure> {
    terminal::save(path, |file| {
        if text.len() > MOST_BYTES {
            Err(io::Error::other(TOO_LARGE))
        } else {
            file.write_all(text.as_bytes())
        }
    })
}

/// Gives `parse` the file's name, and its text, decoded as a model is.
pub fn read<T>(path: &Path, parse: impl FnOnce(&str, &str) -> Result<T, String>) -> Result<T, Failure> {
    let (name, mut sources) = (path.display().to_string(), SourceMap::default());
    let bytes = bytes_of(path).map_err(|error| Failure::new(format!("cannot read `{name}`: {error}")))?;
    // A copy of a long trace would double what it costs.
    let text = match str::from_utf8(&bytes) {
        Ok(text) => text.trim_start_matches('\u{feff}'),
        Err(_) => {
            let file = sources.add_bytes(name.clone(), &bytes);
            sources.text(file)
        }
    };
    parse(&name, text).map_err(Failure::new)
}

pub fn read_trace(path: &Path) -> Result<Trace, Failure> {
    read(path, |name, text| {
        Trace::from_text(text).map_err(|error| match error {
            TraceError::Malformed { line, column, .. } => format!("{name}:{line}:{column}: {error}"),
            TraceError::OtherFormat(_) => format!("{name}: {error}"),
        })
    })
}

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = Vec::with_capacity(if length > MOST_BYTES as u64 { 0 } else { length as usize });
    // A pipe or a device gives no length beforehand.
    let is_too_large =
        length > MOST_BYTES as u64 || file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)? > MOST_BYTES;
    if is_too_large { Err(io::Error::other(TOO_LARGE)) } else { Ok(bytes) }
}
