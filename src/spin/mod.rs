//! Runs Spin on a Promela export: generates `pan`, compiles it, and runs it for each property.

mod output;

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use brahms_explore::verify::Verdict;
use brahms_export::promela::{self, Block, NEVER_CUT, NO_ERRORS, PAST_ERRORS, Promela, Request, SPIN_FLAGS};
use brahms_syntax::Diagnostic;
use serde::Serialize;

use self::output::{Ending, Search};
use crate::{Loaded, Refusal};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Optimising takes longer than all the searches of a small model.
    pub optimise: bool,
    pub max_memory: u64,
    /// Asked often. Once it says so, what is left is inconclusive.
    pub must_stop: &'a dyn Fn() -> bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// One for each property, in order.
    pub results: Vec<Answer>,
    /// Whether some run meets a run-time error, if Spin could tell.
    pub meets_error: Option<bool>,
    pub compile_seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub name: String,
    /// `None` if Spin cannot check the property.
    pub verdict: Option<Verdict>,
    /// Why it is neither `holds` nor `fails`.
    pub reason: Option<String>,
    /// These three are of the search that gave the verdict.
    pub states: u64,
    pub seconds: f64,
    pub megabytes: f64,
}

/// Most searches fit this many steps, and `pan` clears its whole stack before it starts.
const FIRST_DEPTH: u64 = 50_000;
/// As small, for the same reason. `pan` enlarges it as needed.
const FIRST_HASH_TABLE: &str = "-w16";
const BYTES_PER_STEP: u64 = 64;
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);

/// The model as Promela, or the first thing in it that Promela cannot express.
pub fn export(loaded: &Loaded) -> Result<Promela, Refusal> {
    let Loaded { program, properties, sources, order, until, .. } = loaded;
    let request = Request { model: program.model(), properties, sources, order: *order, until: *until };
    promela::export(request).map_err(|error| Refusal { diagnostics: vec![error], sources: sources.clone() })
}

/// Fails if `spin` or `gcc` cannot be started.
pub fn require_tools() -> Result<(), Diagnostic> {
    // Spin needs `gcc` as its preprocessor, whatever compiles `pan`.
    for (tool, flag) in [("spin", "-V"), ("gcc", "--version")] {
        Command::new(tool).arg(flag).output().map_err(|error| cannot_start(tool, &error))?;
    }
    Ok(())
}

pub fn check(promela: &Promela, options: Options) -> Result<Report, Diagnostic> {
    let folder = tempfile::tempdir()
        .map_err(|error| Diagnostic::error(format!("cannot make a folder for Spin: {error}")))?;
    let mut pan = Pan { folder: folder.path(), promela, options, depth: FIRST_DEPTH, compile_seconds: 0.0 };
    std::fs::write(pan.folder.join("model.pml"), &promela.text).map_err(|error| cannot_write(&error))?;
    if promela.can_fail || promela.checks.iter().any(|check| check.block.is_ok()) {
        pan.build(&[])?;
    }
    // A claim stops a search where it can no longer fail, so it takes a search of its own to find every error.
    let errors = if promela.can_fail { pan.search(NO_ERRORS)?.ending } else { Ending::Complete };
    let (meets_error, doubt) = match errors {
        Ending::Complete => (Some(false), None),
        Ending::Overflow => (None, Some("a number does not fit Spin's 32 bits".to_owned())),
        Ending::CutShort(reason) => (None, Some(reason)),
        Ending::TooDeep => (None, Some(TOO_DEEP.to_owned())),
        Ending::Violation => (Some(true), Some("a run meets an error".to_owned())),
    };
    if doubt.is_some() {
        pan.build(&[PAST_ERRORS])?;
    }
    let mut results = Vec::new();
    for check in &promela.checks {
        let (verdict, search) = match &check.block {
            Ok(block) => {
                pan.decide(block, doubt.as_deref()).map(|(verdict, search)| (Some(verdict), search))?
            }
            Err(refusal) => (None, Search::cut_short(&refusal.message)),
        };
        let reason = if let Ending::CutShort(reason) = search.ending { Some(reason) } else { None };
        let Search { states, seconds, megabytes, .. } = search;
        results.push(Answer { name: check.property.clone(), verdict, reason, states, seconds, megabytes });
    }
    Ok(Report { results, meets_error, compile_seconds: pan.compile_seconds })
}

const TOO_DEEP: &str = "the search is too deep for the memory";
const STOPPED: &str = "stopped by the timeout or Ctrl-C";

struct Pan<'a> {
    folder: &'a Path,
    promela: &'a Promela,
    options: Options<'a>,
    depth: u64,
    compile_seconds: f64,
}

impl Pan<'_> {
    fn build(&mut self, definitions: &[&str]) -> Result<(), Diagnostic> {
        let started = Instant::now();
        let memory = format!("-DMEMLIM={}", (self.options.max_memory >> 20).clamp(1, i32::MAX as u64));
        let compiler = std::env::var("CC").unwrap_or_default();
        let mut words = compiler.split_whitespace();
        let mut gcc = Command::new(words.next().unwrap_or("gcc"));
        gcc.args(words);
        gcc.arg(if self.options.optimise { "-O1" } else { "-O0" }).args(&self.promela.compiler_flags);
        gcc.args([&memory, "-w", "-o", "pan", "pan.c"]);
        let mut spin = Command::new("spin");
        spin.args(definitions).args(SPIN_FLAGS).arg("model.pml");
        for mut command in [spin, gcc] {
            if let Some((succeeded, text)) = self.run(&mut command)?
                && (!succeeded || text.contains("Error:"))
                && !(self.options.must_stop)()
            {
                let said: Vec<&str> = text.lines().filter(|line| !line.starts_with("ltl ")).take(8).collect();
                let tool = command.get_program().display();
                return Err(Diagnostic::error(format!("`{tool}` could not process the export"))
                    .with_hint(said.join("\n")));
            }
        }
        self.compile_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// With a `doubt`, not every run can be followed to its end, so only a violation decides.
    fn decide(&mut self, block: &Block, doubt: Option<&str>) -> Result<(Verdict, Search), Diagnostic> {
        let mut doubt = doubt.map(str::to_owned);
        let mut search = self.search(if doubt.is_some() { &block.lenient_name } else { &block.name })?;
        if (self.promela.has_until || block.is_stricter) && doubt.is_none() {
            let left_open = Some(match block.is_stricter {
                true => "a wait may not end, and Spin cannot tell whether it could".to_owned(),
                false => "it is left open at the `until` time".to_owned(),
            });
            match search.ending {
                Ending::Violation => (search, doubt) = (self.search(&block.lenient_name)?, left_open),
                Ending::Complete if block.negated && self.search(NEVER_CUT)?.ending != Ending::Complete => {
                    doubt = left_open
                }
                _ => {}
            }
        }
        let verdict = |violated| if violated == block.negated { Verdict::Holds } else { Verdict::Fails };
        let reason = match (&search.ending, doubt) {
            (Ending::Violation, _) => return Ok((verdict(true), search)),
            (Ending::Complete, None) => return Ok((verdict(false), search)),
            (Ending::CutShort(reason), _) => reason.clone(),
            (Ending::Complete, Some(doubt)) => doubt,
            (Ending::TooDeep | Ending::Overflow, _) => TOO_DEEP.to_owned(),
        };
        Ok((Verdict::Inconclusive, Search { ending: Ending::CutShort(reason), ..search }))
    }

    /// Starts again with a deeper stack for as long as it needs one, and half the memory can hold it.
    fn search(&mut self, block: &str) -> Result<Search, Diagnostic> {
        let deepest = (self.options.max_memory / 2 / BYTES_PER_STEP).min(i32::MAX as u64);
        loop {
            let started = Instant::now();
            let mut pan = Command::new(self.folder.join("pan"));
            pan.args([
                "-a",
                "-b",
                "-n",
                FIRST_HASH_TABLE,
                &format!("-m{}", self.depth.min(deepest)),
                "-N",
                block,
            ]);
            let Some((succeeded, text)) = self.run(&mut pan)? else { return Ok(Search::cut_short(STOPPED)) };
            let search =
                Search { seconds: started.elapsed().as_secs_f64(), ..output::parse(&text, succeeded) };
            if search.ending != Ending::TooDeep || self.depth >= deepest {
                return Ok(search);
            }
            self.depth *= 10;
        }
    }

    /// Whether it succeeded, and what it wrote; nothing if it had to be stopped.
    fn run(&self, command: &mut Command) -> Result<Option<(bool, String)>, Diagnostic> {
        if (self.options.must_stop)() {
            return Ok(None);
        }
        let (tool, path) = (command.get_program().display().to_string(), self.folder.join("output.txt"));
        let (out, errors) = File::create(&path)
            .and_then(|file| Ok((file.try_clone()?, file)))
            .map_err(|error| cannot_write(&error))?;
        let command = command.current_dir(self.folder).stdin(Stdio::null()).stdout(out).stderr(errors);
        let mut child = command.spawn().map_err(|error| cannot_start(&tool, &error))?;
        let status = loop {
            if let Some(status) = child.try_wait().map_err(|error| cannot_start(&tool, &error))? {
                break status;
            }
            if (self.options.must_stop)() {
                // It may have ended by itself in the meantime.
                drop(child.kill().and_then(|()| child.wait()));
                return Ok(None);
            }
            std::thread::sleep(BETWEEN_LOOKS);
        };
        let text = std::fs::read(&path).map_err(|error| cannot_write(&error))?;
        Ok(Some((status.success(), String::from_utf8_lossy(&text).into_owned())))
    }
}

fn cannot_start(tool: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run `{tool}`: {error}"))
        .with_hint("checking with Spin needs `spin` and `gcc` on the PATH; on Debian, `apt install spin gcc`")
}

fn cannot_write(error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use Spin's temporary folder: {error}"))
}
