//! `brahms export`.

mod graph;

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use brahms::{Loaded, Serving};
use brahms_export::prism::Part;
use brahms_syntax::{Diagnostic, Severity};
use clap::{Args, ValueEnum};

use crate::commands::verify::SearchArguments;
use crate::options::{ModelArguments, PropertyArguments, ThreadArguments};
use crate::outcome::{Exit, Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::terminal;

/// Write the model, with its properties, for another tool
#[derive(Args)]
#[command(after_help = "Example:\n  brahms export scenarios/robot-house --to promela -o house.pml")]
pub struct Export {
    #[command(flatten)]
    model: ModelArguments,

    #[command(flatten)]
    properties: PropertyArguments,

    #[arg(long, value_name = "FORMAT")]
    to: Format,

    /// The file to write [default: standard output, as with `-`]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Options for the state graph")]
    search: SearchArguments,

    #[command(flatten)]
    threads: ThreadArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The model, for Spin
    Promela,
    /// The state graph and the queries, for PRISM, Storm and PRISM-games
    Prism,
    /// The state graph as lists, which Storm and PRISM load fastest; the files' names begin with `-o`
    Explicit,
    /// The state graph and the properties, for NuSMV
    Smv,
    /// The state graph, for Graphviz
    Dot,
    /// The intermediate form as RON, for reading
    Ir,
}

impl Export {
    pub fn execute(self) -> Outcome {
        let loaded = match self.to {
            Format::Promela | Format::Ir => self.model.load(Some(&self.properties))?,
            _ => self.model.load_for(Serving::Searches, Some(&self.properties))?,
        };
        let kind = match self.to {
            Format::Promela => Kind::PROMELA,
            Format::Prism => Kind::PRISM,
            Format::Explicit => Kind::EXPLICIT,
            Format::Smv => Kind::SMV,
            Format::Dot => Kind::DOT,
            Format::Ir => Kind::IR,
        };
        let mut outputs = Outputs::new(&loaded, None);
        if let Format::Explicit = self.to {
            let queries = self.file_of(Part::Queries)?;
            let is_vouched_for = kind.is_that_of(&queries);
            outputs.claim(kind, [queries])?;
            for part in Part::lists(&loaded.properties) {
                let own = match part {
                    Part::Whole => Kind::DRN,
                    _ if is_vouched_for => Kind::beside_explicit(part.opening()),
                    _ => kind,
                };
                outputs.claim(own, [self.file_of(part)?])?;
            }
        } else {
            outputs.claim(kind, self.file())?;
        }
        match self.to {
            Format::Promela => self.promela(&loaded),
            Format::Ir => self.write(brahms_export::ir::export(loaded.program.model(), &loaded.properties)),
            _ => self.threads.start().and_then(|()| self.graph(&loaded)),
        }
    }

    fn promela(&self, loaded: &Loaded) -> Outcome {
        let promela = brahms::spin::export(loaded)?;
        let left_out = promela.checks.iter().filter_map(|check| {
            let refusal = check.block.as_ref().err()?;
            let message = format!("`{}` is left out: {}", check.property, refusal.message);
            Some(Diagnostic { severity: Severity::Warning, message, ..refusal.clone() })
        });
        terminal::diagnose(&left_out.collect::<Vec<_>>(), &loaded.sources);
        self.write(promela.text)
    }

    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// `-o house` and `-o house.tra` name the same files.
    fn file_of(&self, part: Part) -> Result<PathBuf, Failure> {
        let named = self.file().filter(|it| !it.to_string_lossy().ends_with(std::path::is_separator));
        let stem = named.ok_or_else(|| {
            Failure::new("`--to explicit` writes several files, so `-o` must say how their names begin, as in `-o house`")
        })?;
        let stem =
            if stem.extension().is_some_and(|it| it == "tra") { &stem.with_extension("") } else { stem };
        Ok(stem.with_added_extension(part.extension()))
    }

    fn write(&self, document: impl Display) -> Outcome {
        let write = |output: &mut dyn Write| write!(output, "{document}").and_then(|()| output.flush());
        match self.file() {
            Some(path) => terminal::save(path, write)?,
            None => write(&mut terminal::raw_output())?,
        }
        Ok(Exit::Done)
    }
}
