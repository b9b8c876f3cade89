//! One file for each command.

mod check;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Check(command) => command.execute(),
        }
    }
}
