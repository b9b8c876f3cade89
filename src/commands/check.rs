//! `brahms check`.

use std::io::Write;

use brahms::Loaded;
use brahms_syntax::{Diagnostic, SourceMap};
use clap::Args;
use serde_json::json;

use crate::options::{ModelArguments, PropertyArguments};
use crate::outcome::{Exit, Outcome};
use crate::terminal::{self, BAD, GOOD, counted};

/// Report the errors and warnings of a model and its properties
#[derive(Args)]
#[command(after_help = "Example:\n  brahms check scenarios/robot-house")]
pub struct Check {
    #[command(flatten)]
    model: ModelArguments,

    #[command(flatten)]
    properties: PropertyArguments,

    /// Write the diagnostics as one JSON document, for editors
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn execute(self) -> Outcome {
        match brahms::load(&self.model.path, &self.model.options(Some(&self.properties))) {
            Ok(loaded) => self.report(&loaded.warnings, &loaded.sources, Some(&loaded)),
            Err(refusal) => self.report(&refusal.diagnostics, &refusal.sources, None),
        }
    }

    fn report(&self, diagnostics: &[Diagnostic], sources: &SourceMap, loaded: Option<&Loaded>) -> Outcome {
        let errors = diagnostics.iter().filter(|it| it.is_error()).count() as u64;
        let warnings = diagnostics.len() as u64 - errors;
        if self.json {
            let diagnostics: Vec<_> = diagnostics.iter().map(|it| it.located(sources)).collect();
            let report =
                json!({"format": 1, "errors": errors, "warnings": warnings, "diagnostics": diagnostics});
            terminal::print_json(&report)?;
        } else {
            terminal::diagnose(diagnostics, sources);
            let (mut output, warnings) = (terminal::output(), counted(warnings, "warning"));
            match loaded {
                Some(loaded) => {
                    writeln!(output, "{GOOD}No errors{GOOD:#}, {warnings}: {}.", contents(loaded))?
                }
                None => writeln!(output, "{BAD}{}{BAD:#}, {warnings}.", counted(errors, "error"))?,
            }
            output.flush()?;
        }
        Ok(if loaded.is_some() { Exit::Done } else { Exit::BadInput })
    }
}

fn contents(loaded: &Loaded) -> String {
    let model = loaded.program.model();
    let counts = [
        (model.concepts.iter().filter(|it| !it.in_library).count() + model.paths.len(), "concept"),
        (model.performers().count(), "performer"),
        (loaded.properties.properties.len(), "property"),
    ];
    counts.map(|(count, noun)| counted(count as u64, noun)).join(", ")
}
