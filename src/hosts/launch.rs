//! The command that starts each host. Ours are unpacked, and for Java compiled, once for each version.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use brahms_syntax::Diagnostic;
use tempfile::TempDir;

use super::{Code, failure};

/// A relative path, and its text.
pub type Source = (&'static str, &'static str);

include!(concat!(env!("OUT_DIR"), "/hosts.rs"));

/// The sources that Java activities are compiled against.
pub fn java_api() -> &'static [Source] {
    JAVA_API
}

#[derive(Default)]
pub(super) struct Launch {
    /// As messages have it.
    pub name: String,
    pub words: Vec<OsString>,
    pub variables: Vec<(&'static str, &'static str)>,
    pub folder: Option<PathBuf>,
    /// Holds our host where there is no cache.
    _unpacked: Option<TempDir>,
}

impl Launch {
    pub fn all(code: &Code, folder: Option<&Path>) -> Result<Vec<Self>, Diagnostic> {
        let mut all = Vec::new();
        all.extend((!code.python.is_empty()).then(|| Self::python(&code.python)).transpose()?);
        all.extend((!code.java.is_empty()).then(|| Self::java(&code.java)).transpose()?);
        all.extend(code.commands.iter().map(|words| {
            let command = match &words[..] {
                [_, flag, script] if flag == "-c" => script.clone(),
                _ => words.join(" "),
            };
            let words = words.iter().map(OsString::from).collect();
            Self { name: format!("the host `{command}`"), words, ..Self::default() }
        }));
        let folder = folder.filter(|it| !it.as_os_str().is_empty());
        Ok(all.into_iter().map(|launch| Self { folder: folder.map(Path::to_owned), ..launch }).collect())
    }

    fn python(files: &[PathBuf]) -> Result<Self, Diagnostic> {
        let files = existing(files, "Python file")?;
        let (folder, _unpacked) = unpack(PYTHON, |_| Ok(()))?;
        // In a virtual environment that has not been activated, it is beside us.
        let beside = || Some(env::current_exe().ok()?.with_file_name("python3")).filter(|it| it.exists());
        let python = variable("BRAHMS_PYTHON").or_else(beside).unwrap_or_else(|| "python3".into());
        let mut words = vec![program(python), "-u".into(), folder.join("_host.py").into()];
        words.extend(files);
        // The order of a set of strings must be the same in each copy of the host.
        let variables =
            Vec::from_iter(variable("PYTHONHASHSEED").is_none().then_some(("PYTHONHASHSEED", "0")));
        Ok(Self { name: "the Python host".to_owned(), words, variables, folder: None, _unpacked })
    }

    fn java(classpath: &[PathBuf]) -> Result<Self, Diagnostic> {
        let tool = |name| {
            program(variable("JAVA_HOME").map_or(PathBuf::from(name), |home| home.join("bin").join(name)))
        };
        let (classpath, sources) = (existing(classpath, "folder or jar")?, [JAVA_API, JAVA_HOST].concat());
        let (folder, _unpacked) = unpack(&sources, |folder| {
            let mut javac = Command::new(tool("javac"));
            javac.args(["-nowarn", "-encoding", "UTF-8", "--release", "11", "-d", "."]).current_dir(folder);
            let output =
                javac.args(sources.iter().map(|(path, _)| path)).stdin(Stdio::null()).output().map_err(
                    |error| {
                        Diagnostic::error(format!("cannot start `javac`: {error}"))
                            .with_hint("Java activities need a JDK, on the PATH or at JAVA_HOME")
                    },
                )?;
            let complaint = || {
                failure(&format!("cannot compile the Java host\n{}", String::from_utf8_lossy(&output.stderr)))
            };
            output.status.success().then_some(()).ok_or_else(complaint)
        })?;
        let mut words = vec![tool("java"), "-cp".into(), folder.into(), "brahms.host.Host".into()];
        words.extend(classpath);
        Ok(Self { name: "the Java host".to_owned(), words, _unpacked, ..Self::default() })
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// The same program, from any folder.
fn program(path: PathBuf) -> OsString {
    if path.components().count() > 1 { std::path::absolute(&path).unwrap_or(path) } else { path }.into()
}

/// By their full paths. `lib/*` stands for the jars in a folder.
fn existing(paths: &[PathBuf], what: &str) -> Result<Vec<OsString>, Diagnostic> {
    let full = |path: &PathBuf| {
        let full = std::path::absolute(path).ok();
        let full =
            full.filter(|it| it.exists() || it.ends_with("*") && it.parent().is_some_and(Path::is_dir));
        full.map(OsString::from).ok_or_else(|| failure(&format!("there is no {what} `{}`", path.display())))
    };
    paths.iter().map(full).collect()
}

/// A cache may be shared, and another user's code is not ours to run.
fn is_own(folder: &Path) -> bool {
    // SAFETY: it has no arguments, and cannot fail.
    #[cfg(unix)]
    return folder
        .metadata()
        .is_ok_and(|it| std::os::unix::fs::MetadataExt::uid(&it) == unsafe { libc::geteuid() });
    #[cfg(not(unix))]
    folder.is_dir()
}

/// The folder with these sources, as `build` leaves it. It is in the user's cache, or else temporary.
fn unpack(
    sources: &[Source],
    build: impl FnOnce(&Path) -> Result<(), Diagnostic>,
) -> Result<(PathBuf, Option<TempDir>), Diagnostic> {
    let mut hasher = DefaultHasher::new();
    sources.hash(&mut hasher);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let cache = cache.filter(|it| it.is_absolute()).map(|it| it.join("brahms"));
    let cached = cache.as_ref().map(|cache| cache.join(format!("{:016x}", hasher.finish())));
    let is_whole =
        |folder: &&PathBuf| is_own(folder) && sources.iter().all(|(path, _)| folder.join(path).exists());
    if let Some(cached) = cached.as_ref().filter(is_whole) {
        return Ok((cached.clone(), None));
    }
    let write = || -> io::Result<TempDir> {
        let in_cache =
            cache.and_then(|cache| fs::create_dir_all(&cache).and_then(|()| TempDir::new_in(cache)).ok());
        let folder = in_cache.map_or_else(TempDir::new, Ok)?;
        for (path, text) in sources {
            let path = folder.path().join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
        Ok(folder)
    };
    let folder = write().map_err(|error| Diagnostic::error(format!("cannot unpack the host: {error}")))?;
    build(folder.path())?;
    // Another command may have got there first.
    Ok(match cached.filter(|cached| fs::rename(folder.path(), cached).is_ok()) {
        Some(cached) => (cached, None),
        None => (folder.path().to_owned(), Some(folder)),
    })
}
