//! The files as the editor has them: open texts in front of the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use brahms_model::load::Sources;
use brahms_syntax::SourceMap;
use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::positions::Lines;
use crate::Disk;

/// A copy is cheap, and does not change with later edits.
#[derive(Clone, Default)]
pub struct Documents {
    texts: BTreeMap<PathBuf, Arc<str>>,
    /// How the editor spells each open file, and its version.
    names: BTreeMap<PathBuf, (Uri, i32)>,
    removed: BTreeSet<PathBuf>,
}

impl Documents {
    pub fn open(&mut self, item: TextDocumentItem) -> Option<PathBuf> {
        let path = path_of(&item.uri)?;
        self.suppose(&path, Some(&item.text));
        self.names.insert(path.clone(), (item.uri, item.version));
        Some(path)
    }

    /// Gives the text as it was.
    pub fn edit(
        &mut self,
        path: &Path,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> Option<Arc<str>> {
        self.names.get_mut(path)?.1 = version;
        let mut text = self.texts.get(path)?.to_string();
        for change in changes {
            let replaced = change.range.map_or(0..text.len(), |range| {
                let lines = Lines::new(&text);
                lines.offset(range.start)..lines.offset(range.end.max(range.start))
            });
            text.replace_range(replaced, &change.text);
        }
        self.texts.insert(path.to_owned(), text.into())
    }

    pub fn close(&mut self, path: &Path) {
        self.texts.remove(path);
        self.names.remove(path);
    }

    /// Takes a file to have this text, or not to be there.
    pub fn suppose(&mut self, path: &Path, text: Option<&str>) {
        match text {
            Some(text) => _ = self.texts.insert(path.to_owned(), text.into()),
            None => {
                self.texts.remove(path);
                self.removed.insert(path.to_owned());
            }
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.names.keys().map(PathBuf::as_path)
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        self.names.get(path).map(|name| name.1)
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.texts.get(path).cloned().or_else(|| {
            let mut sources = SourceMap::default();
            self.add_to(&mut sources, path).ok().map(|file| sources.text(file).into())
        })
    }

    pub fn uri(&self, path: &Path) -> Uri {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
        self.names.get(path).map(|name| name.0.clone()).unwrap_or_else(|| {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let uri = format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED));
            uri.parse().expect("all that a path cannot hold is escaped")
        })
    }
}

impl Sources for Documents {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let path = plain(file);
        match self.texts.get(&path) {
            // Decoding takes off one mark, and the editor counts any that its text has.
            Some(text) if text.starts_with('\u{feff}') => Ok(format!("\u{feff}{text}").into()),
            Some(text) => Ok(text.as_bytes().to_vec()),
            // A pipe or a device could keep us waiting for ever.
            None if self.removed.contains(&path) || !file.is_file() => Err(io::ErrorKind::NotFound.into()),
            None => Disk.read(file),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let (mut names, folder) = (BTreeSet::from_iter(Disk.list(folder)?), plain(folder));
        let unsaved = self.texts.keys().filter(|path| path.parent() == Some(&folder));
        names.extend(unsaved.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())));
        Ok(names.into_iter().filter(|name| !self.removed.contains(&folder.join(name))).collect())
    }

    fn full_path(&self, folder: &Path) -> PathBuf {
        Disk.full_path(folder)
    }
}

/// Only a `file:` has one.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file"));
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok().filter(|_| is_file)?;
    let path = Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    path.is_absolute().then(|| plain(path))
}

/// Without `.` and `..`. Links stay, since an editor knows a file by the path that it was given.
pub fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// The path of each text in a map. That of the library, or of a setting, is not absolute.
pub fn paths_in(sources: &SourceMap) -> Vec<Arc<Path>> {
    sources.files().map(|file| plain(sources.path(file).as_ref()).into()).collect()
}
