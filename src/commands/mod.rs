//! One file for each command.

mod check;
mod export;
mod prove;
pub mod verify;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Verify(verify::Verify),
    Prove(prove::Prove),
    Export(export::Export),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Check(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Prove(command) => command.execute(),
            Self::Export(command) => command.execute(),
        }
    }
}
