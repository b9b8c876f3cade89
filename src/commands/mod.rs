//! One file for each command.

mod check;
mod completions;
mod explain;
mod export;
mod fmt;
mod java_api;
mod lsp;
mod new;
mod prove;
mod refines;
mod replay;
mod run;
mod sample;
pub mod verify;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    New(new::New),
    Check(check::Check),
    Run(run::Run),
    Sample(sample::Sample),
    Replay(replay::Replay),
    Verify(verify::Verify),
    Refines(refines::Refines),
    Explain(explain::Explain),
    Prove(prove::Prove),
    Export(export::Export),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    JavaApi(java_api::JavaApi),
    Completions(completions::Completions),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::New(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Run(command) => command.execute(),
            Self::Sample(command) => command.execute(),
            Self::Replay(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Refines(command) => command.execute(),
            Self::Explain(command) => command.execute(),
            Self::Prove(command) => command.execute(),
            Self::Export(command) => command.execute(),
            Self::Fmt(command) => command.execute(),
            Self::Lsp(command) => command.execute(),
            Self::JavaApi(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}
