//! Writing files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The temporary files that have yet to take their names.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Writes a file whole or not at all: it takes its name only once `write` has succeeded. A stream is added to.
pub fn write_atomically<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let write_to = |file: &File| {
        let mut buffer = BufWriter::new(file);
        let result = write(&mut buffer)?;
        buffer.flush().map(|()| result)
    };
    let Destination::File(target) = Destination::of(path)? else {
        // Opened afresh, a standard stream would have a position of its own, and be written over.
        return write_to(&standard_stream(path).map_or_else(|| File::options().append(true).open(path), Ok)?);
    };
    let temporary = {
        let (mut unfinished, folder) = (unfinished(), target.parent().unwrap_or(&target));
        let file = tempfile::Builder::new().prefix(".brahms").make_in(folder, |it| File::create_new(it))?;
        unfinished.retain(|earlier| earlier.exists());
        unfinished.push(file.path().to_owned());
        file
    };
    if let Ok(existing) = fs::metadata(&target) {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    let result = write_to(temporary.as_file())?;
    let _not_abandoned = unfinished();
    temporary.persist(&target)?;
    Ok(result)
}

/// For a program that is about to end: removes what [`write_atomically`] has half written, and lets it do no more.
pub fn abandon_writes() {
    let unfinished = unfinished();
    unfinished.iter().for_each(|path| _ = fs::remove_file(path));
    std::mem::forget(unfinished);
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What writing to a path would change.
pub enum Destination {
    /// A pipe, a device, or what the shell has opened, such as `/dev/stdout`, even if that is a file.
    Stream,
    /// By its full path, with links followed. It need not exist yet.
    File(PathBuf),
}

impl Destination {
    /// It fails for a file that is read-only, which the right to write in its folder would let us replace.
    pub fn of(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) || standard_stream(path).is_some() {
            return Ok(Self::Stream);
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
            let folder = folder.canonicalize()?;
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
                return existing.map(|_| Self::Stream).ok_or_else(|| io::Error::other("it is not open"));
            }
            let Ok(target) = fs::read_link(&path) else {
                let is_denied = || {
                    let opened = File::options().append(true).open(&path);
                    opened.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
                };
                if existing.is_some_and(|it| it.permissions().readonly() || is_denied()) {
                    return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
                }
                return Ok(Self::File(folder.join(name)));
            };
            path = folder.join(target);
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

/// Standard output or standard error, if that is where the path leads.
#[cfg(unix)]
fn standard_stream(path: &Path) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    let wanted = fs::metadata(path).ok()?;
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let mut files = streams.into_iter().flatten().map(File::from);
    files.find(|file| file.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (wanted.dev(), wanted.ino())))
}

#[cfg(not(unix))]
fn standard_stream(_: &Path) -> Option<File> {
    None
}
