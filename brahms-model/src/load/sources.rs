//! Where a model's files come from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use brahms_syntax::limits::{MAX_FILE_BYTES, too_large};
use brahms_syntax::{Diagnostic, FileId, SourceMap};

/// A tree of files. The empty path is the current folder.
pub trait Sources {
    /// A file's bytes. There is no need to return more than one past [`MAX_FILE_BYTES`], since such a file is refused.
    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;

    /// The names of the files directly in a folder, in any order. It is an error if there is no such folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;

    /// A folder's path from the top of the tree, with no `.` or `..`, for matching against a package.
    fn full_path(&self, folder: &Path) -> PathBuf {
        folder.to_owned()
    }

    /// Reads a text file into the source map.
    fn add_to(&self, map: &mut SourceMap, file: &Path) -> Result<FileId, Diagnostic> {
        let name = file.display().to_string();
        match self.read(file) {
            Ok(bytes) if bytes.len() > MAX_FILE_BYTES => Err(too_large(&name)),
            Ok(bytes) => Ok(map.add_bytes(name, &bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Diagnostic::error(format!("there is no file `{name}`")))
            }
            Err(error) => Err(Diagnostic::error(format!("cannot read `{name}`: {error}"))),
        }
    }
}

/// Files held in memory, for tests and bundled models.
#[derive(Clone, Debug, Default)]
pub struct MemorySources {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl<P: Into<PathBuf>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemorySources {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        Self { files: files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect() }
    }
}

impl Sources for MemorySources {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.files.get(file).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let inside = || self.files.keys().filter(|file| file.starts_with(folder) && *file != folder);
        inside().next().ok_or(io::ErrorKind::NotFound)?;
        let names = inside().filter(|file| file.parent() == Some(folder)).filter_map(|file| file.file_name());
        Ok(names.map(|name| name.to_string_lossy().into_owned()).collect())
    }
}
