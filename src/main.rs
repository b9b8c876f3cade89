//! The `brahms` command.

mod commands;
mod limits;
mod options;
mod outcome;
mod outputs;
mod report;
mod signals;
mod simulation;
mod stored;
mod strategies;
mod sweep;
mod table;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// A simulator and model checker for the Brahms work-practice modelling language
#[derive(Parser)]
#[command(name = "brahms", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    #[command(flatten)]
    allowance: limits::Allowance,
}

const AFTER_HELP: &str = "\
Example:
  brahms run scenarios/robot-house --seed 1

Exit codes:
  0  Done, and every property is as expected
  1  A property fails, or the model diverges or meets a run-time error
  2  Bad input or usage
  3  Nothing fails, but something is inconclusive, or a limit stopped the work";

fn main() -> ExitCode {
    let Cli { command, allowance } = Cli::parse();
    limits::hold(allowance);
    signals::watch();
    command.execute().map_or_else(outcome::Failure::report, ExitCode::from)
}
