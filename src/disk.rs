//! Reading files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use brahms_model::load::Sources;
use brahms_syntax::limits::{MAX_FILE_BYTES, too_large};
use brahms_syntax::{Diagnostic, FileId, SourceMap};

/// The file system, as a source of models.
pub struct Disk;

impl Sources for Disk {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(file)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(or_current(folder))? {
            let entry = entry?;
            if !entry.path().is_dir() {
                names.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        Ok(names)
    }

    fn full_path(&self, folder: &Path) -> PathBuf {
        or_current(folder).canonicalize().unwrap_or_else(|_| folder.to_owned())
    }
}

/// Reads a text file into the source map, decoded as a model is.
pub fn read_source(path: &Path, sources: &mut SourceMap) -> Result<FileId, Diagnostic> {
    let name = path.display().to_string();
    match Disk.read(path) {
        Ok(bytes) if bytes.len() > MAX_FILE_BYTES => Err(too_large(&name)),
        Ok(bytes) => Ok(sources.add_bytes(name, &bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(Diagnostic::error(format!("there is no file `{name}`")))
        }
        Err(error) => Err(Diagnostic::error(format!("cannot read `{name}`: {error}"))),
    }
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
