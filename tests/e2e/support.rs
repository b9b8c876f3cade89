//! What the end-to-end tests share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// A temporary folder, in which the binary runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with this text as `model.b`.
    pub fn with_model(text: &str) -> Self {
        let folder = Self::new();
        folder.write("model.b", text);
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn brahms(&self, arguments: &[&str]) -> Finished {
        brahms_in(self.path(), arguments)
    }
}

/// Runs the binary at the top of the repository.
pub fn brahms(arguments: &[&str]) -> Finished {
    brahms_in(&repository(), arguments)
}

pub fn repository() -> PathBuf {
    env!("CARGO_MANIFEST_DIR").into()
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_brahms");

fn brahms_in(folder: &Path, arguments: &[&str]) -> Finished {
    let mut command = assert_cmd::Command::new(BINARY);
    command.current_dir(folder).args(arguments).env_remove("CLICOLOR_FORCE");
    let output = command.timeout(Duration::from_secs(600)).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    assert!(!stderr.contains("panicked at"), "brahms {arguments:?}: {stderr}");
    let code = output.status.code().unwrap_or_else(|| panic!("brahms {arguments:?} was killed: {stderr}"));
    Finished { code, stdout, stderr }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON:\n{}{}", self.stdout, self.stderr))
    }

    /// One value for each line, as `run --json` writes them.
    #[track_caller]
    pub fn events(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Whether a peer answers this command. If not, the test is to be skipped, which under `CI` is a failure.
pub fn has_peer(program: &str, arguments: &[&str]) -> bool {
    let found = Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success());
    if !found {
        let module = arguments.iter().find_map(|it| it.strip_prefix("import "));
        let missing = module.map_or(format!("`{program}`"), |module| format!("`{module}` for `{program}`"));
        assert!(std::env::var_os("CI").is_none(), "{missing} is needed, and is not installed");
        // Unlike `eprintln!`, this is shown even when the test passes.
        let line = format!("skipped: {missing} is not installed\n");
        std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    }
    found
}
