//! Reading files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use brahms_model::load::Sources;
use brahms_syntax::limits::MAX_FILE_BYTES;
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
    Disk.add_to(sources, path)
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
