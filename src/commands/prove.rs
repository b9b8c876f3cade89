//! `brahms prove`.

use std::io::Write;

use brahms::Refusal;
use brahms_explore::ltl::{Refutation, Step, prove};
use brahms_explore::subject::Stop;
use brahms_explore::verify::stop_text;
use brahms_model::ir::{Claim, Properties, Time};
use brahms_model::load::{Questions, load_propositions};
use brahms_syntax::{Diagnostic, SourceMap};
use clap::Args;
use serde_json::json;

use crate::limits::{LimitArguments, Watchdog};
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal;
use crate::terminal::{BAD, BOLD, DOUBTFUL, GOOD};

/// Say whether a formula is true of every run of every model, or give a run that refutes it
#[derive(Args)]
#[command(after_help = "Example:\n  brahms prove 'always p -> eventually p'")]
pub struct Prove {
    /// A temporal formula, with bare names as propositions
    formula: String,

    /// Write the answer as one JSON document
    #[arg(long)]
    json: bool,
}

impl Prove {
    pub fn execute(self) -> Outcome {
        let mut sources = SourceMap::default();
        let questions = Questions { formulas: vec![self.formula], ..Questions::default() };
        let (properties, diagnostics) = load_propositions(&questions, &mut sources);
        let refuse = |diagnostics| Failure::from(Refusal { diagnostics, sources: sources.clone() });
        let properties = properties.ok_or_else(|| refuse(diagnostics))?;
        let property = &properties.properties[0];
        let refuse = |message: String| refuse(vec![Diagnostic::error(message).with_label(property.span, "")]);
        let Claim::Formula(formula) = &property.claim else {
            return Err(refuse(
                "`prove` takes a formula; this needs a model, and `brahms verify`".to_owned(),
            ));
        };
        let answer = prove(&properties, formula, &Watchdog::start(LimitArguments::default()));
        if answer == Err(Stop::TooLarge) {
            return Err(refuse(stop_text(Stop::TooLarge)));
        }
        if self.json {
            terminal::print_json(&document(&properties, &answer))?;
        } else {
            write_text(&properties, &answer)?;
        }
        Ok(match answer {
            Ok(None) => Exit::Done,
            Ok(Some(_)) => Exit::Fails,
            Err(_) => Exit::Inconclusive,
        })
    }
}

type Answer = Result<Option<Refutation>, Stop>;

fn document(properties: &Properties, answer: &Answer) -> serde_json::Value {
    match answer {
        Ok(None) => json!({"format": 1, "verdict": "holds", "valid": true}),
        Ok(Some(Refutation { steps, loop_from })) => {
            let state = |(time, step): (Time, &Step)| json!({"time": time, "seconds": step.seconds, "true": true_atoms(properties, step)});
            let lasso = json!({"states": Vec::from_iter(timed(steps).map(state)), "loop_from": loop_from});
            json!({"format": 1, "verdict": "fails", "valid": false, "lasso": lasso})
        }
        Err(stop) => {
            json!({"format": 1, "verdict": "inconclusive", "valid": null, "reason": stop_text(*stop)})
        }
    }
}

fn write_text(properties: &Properties, answer: &Answer) -> std::io::Result<()> {
    let mut output = terminal::output();
    match answer {
        Ok(None) => writeln!(output, "{GOOD}valid{GOOD:#}: it is true of every run of every model.")?,
        Err(stop) => writeln!(output, "{DOUBTFUL}inconclusive{DOUBTFUL:#}: {}.", stop_text(*stop))?,
        Ok(Some(Refutation { steps, loop_from })) => {
            writeln!(output, "{BAD}refuted{BAD:#}: it is false of this run. Each line lists what is true.")?;
            let has_waits = steps.iter().any(|step| step.seconds > 0);
            for (index, (time, step)) in timed(steps).enumerate() {
                if index == *loop_from {
                    writeln!(output, "  {BOLD}┌─ the loop begins{BOLD:#}")?;
                }
                let margin = if index >= *loop_from { '│' } else { ' ' };
                let clock = if has_waits { format!("{time:>6} s  ") } else { String::new() };
                let atoms = true_atoms(properties, step).join(", ");
                let lasting =
                    if step.seconds > 0 { format!("  (for {} s)", step.seconds) } else { String::new() };
                writeln!(
                    output,
                    "  {margin} {clock}{}{lasting}",
                    if atoms.is_empty() { "(nothing)" } else { &atoms }
                )?;
            }
            writeln!(output, "  {BOLD}└─ and round again, for ever{BOLD:#}")?;
        }
    }
    output.flush()
}

fn timed(steps: &[Step]) -> impl Iterator<Item = (Time, &Step)> {
    steps.iter().scan(0, |clock, step| Some((std::mem::replace(clock, *clock + step.seconds), step)))
}

fn true_atoms<'a>(properties: &'a Properties, step: &Step) -> Vec<&'a str> {
    step.atoms.iter().map(|atom| properties.atoms[atom.index()].text.as_str()).collect()
}
