//! One file for each command.

mod check;
mod export;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Export(export::Export),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Check(command) => command.execute(),
            Self::Export(command) => command.execute(),
        }
    }
}
