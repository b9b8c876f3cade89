//! Makes and runs `pan`, the verifier that Spin generates.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use brahms_export::promela::{Ltl, PAST_ERRORS, Promela, SPIN_FLAGS};
use brahms_syntax::Diagnostic;

use super::output::{self, Ending, Search};
use super::{Options, cannot_start, cannot_write};
use crate::hosts::spawn_guarded;

/// Most searches fit this many steps, and `pan` clears its whole stack before it starts.
const FIRST_DEPTH: u64 = 50_000;
/// As small, for the same reason. `pan` enlarges it as needed.
const FIRST_HASH_TABLE: &str = "-w16";
const BYTES_PER_STEP: u64 = 64;
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);

pub const STOPPED: &str = "stopped by the timeout or Ctrl-C";

pub struct Pan<'a> {
    folder: &'a Path,
    promela: &'a Promela,
    options: Options<'a>,
    /// The blocks that may be searched, in the likely order.
    pub wanted: Vec<Ltl<'a>>,
    /// Those of the verifier that has been compiled.
    built: Vec<Ltl<'a>>,
    goes_past_errors: bool,
    depth: u64,
    pub compile_seconds: f64,
}

impl<'a> Pan<'a> {
    pub fn new(folder: &'a Path, promela: &'a Promela, options: Options<'a>) -> Self {
        let (wanted, built) = Default::default();
        Self {
            folder,
            promela,
            options,
            wanted,
            built,
            goes_past_errors: false,
            depth: FIRST_DEPTH,
            compile_seconds: 0.0,
        }
    }

    /// From now on a run-time error cuts its run, and fails no assertion.
    pub fn go_past_errors(&mut self) {
        (self.goes_past_errors, self.built) = (true, Vec::new());
    }

    /// Whether Spin makes automata of the blocks so soon.
    pub fn translates(&mut self, blocks: &[Ltl], patience: Duration) -> Result<bool, Diagnostic> {
        let started = Instant::now();
        let done = self.generate(&Ltl::with_no_model(blocks), patience)?;
        self.compile_seconds += started.elapsed().as_secs_f64();
        Ok(done.is_some_and(|(succeeded, _)| succeeded))
    }

    /// Starts again with a deeper stack for as long as it needs one, and half the memory can hold it.
    pub fn search(&mut self, block: Ltl<'a>) -> Result<Search, Diagnostic> {
        if !self.built.contains(&block) {
            let later = self.wanted.iter().skip_while(|&&it| it != block).skip(1);
            self.built = [&block].into_iter().chain(later).take(self.promela.room).copied().collect();
            self.build()?;
        }
        let deepest = (self.options.max_memory / 2 / BYTES_PER_STEP).min(i32::MAX as u64);
        loop {
            let (started, depth) = (Instant::now(), format!("-m{}", self.depth.min(deepest)));
            let mut pan = Command::new(self.folder.join("pan"));
            pan.args(["-a", "-b", "-n", FIRST_HASH_TABLE, &depth, "-N", block.name]);
            let Some((succeeded, text)) = self.run(&mut pan, Duration::MAX)? else {
                return Ok(Search::cut_short(STOPPED));
            };
            let search =
                Search { seconds: started.elapsed().as_secs_f64(), ..output::parse(&text, succeeded) };
            if search.ending != Ending::TooDeep || self.depth >= deepest {
                return Ok(search);
            }
            self.depth *= 10;
        }
    }

    fn build(&mut self) -> Result<(), Diagnostic> {
        let started = Instant::now();
        let memory = format!("-DMEMLIM={}", (self.options.max_memory >> 20).clamp(1, i32::MAX as u64));
        let compiler = std::env::var("CC").unwrap_or_default();
        let mut words = compiler.split_whitespace();
        let tool = words.next().unwrap_or("gcc");
        let mut gcc = Command::new(tool);
        gcc.args(words)
            .arg(if self.options.optimise { "-O1" } else { "-O0" })
            .args(&self.promela.compiler_flags);
        // Without stuttering, a run that ends could break no promise.
        gcc.args([&memory, "-UNOSTUTTER", "-w", "-o", "pan", "pan.c"]);
        let require = |tool: &str, done: Option<(bool, String)>| {
            let Some((false, text)) = done.filter(|_| !(self.options.must_stop)()) else { return Ok(()) };
            let said: Vec<&str> = text.lines().filter(|line| !line.starts_with("ltl ")).take(8).collect();
            Err(Diagnostic::error(format!("`{tool}` could not process the export"))
                .with_hint(said.join("\n")))
        };
        require("spin", self.generate(&self.promela.with_only(&self.built), Duration::MAX)?)?;
        require(tool, self.run(&mut gcc, Duration::MAX)?)?;
        self.compile_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Has Spin write `pan.c`. After some errors it exits 0, and it echoes the names of the blocks.
    fn generate(&self, promela: &str, patience: Duration) -> Result<Option<(bool, String)>, Diagnostic> {
        std::fs::write(self.folder.join("model.pml"), promela).map_err(|error| cannot_write(&error))?;
        let mut spin = Command::new("spin");
        spin.args(self.goes_past_errors.then_some(PAST_ERRORS)).args(SPIN_FLAGS).arg("model.pml");
        let is_error = |line: &str| line.contains("Error:") && !line.starts_with("ltl ");
        Ok(self
            .run(&mut spin, patience)?
            .map(|(succeeded, text)| (succeeded && !text.lines().any(is_error), text)))
    }

    /// Whether it succeeded, and what it wrote; nothing if it had to be stopped.
    fn run(&self, command: &mut Command, patience: Duration) -> Result<Option<(bool, String)>, Diagnostic> {
        let started = Instant::now();
        let must_stop = || (self.options.must_stop)() || started.elapsed() > patience;
        if must_stop() {
            return Ok(None);
        }
        let (tool, path) = (command.get_program().display().to_string(), self.folder.join("output.txt"));
        let (out, errors) = File::create(&path)
            .and_then(|file| Ok((file.try_clone()?, file)))
            .map_err(|error| cannot_write(&error))?;
        // A compiler that is killed leaves its temporary files behind.
        command
            .current_dir(self.folder)
            .env("TMPDIR", self.folder)
            .stdin(Stdio::null())
            .stdout(out)
            .stderr(errors);
        let (mut child, guardian) = spawn_guarded(command).map_err(|error| cannot_start(&tool, &error))?;
        let status = loop {
            match child.try_wait() {
                Ok(None) if !must_stop() => std::thread::sleep(BETWEEN_LOOKS),
                status => break status,
            }
        };
        guardian.into_iter().for_each(|mut guardian| drop(guardian.wait()));
        drop(child.kill().and_then(|()| child.wait()));
        let Some(status) = status.map_err(|error| cannot_start(&tool, &error))? else { return Ok(None) };
        let text = std::fs::read(&path).map_err(|error| cannot_write(&error))?;
        Ok(Some((status.success(), String::from_utf8_lossy(&text).into_owned())))
    }
}
