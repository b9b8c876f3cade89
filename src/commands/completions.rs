//! `brahms completions`.

use std::io::Write;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::outcome::{Exit, Outcome};
use crate::{Cli, terminal};

/// Write a script that teaches a shell to complete these commands
#[derive(Args)]
#[command(
    after_help = "Example:\n  brahms completions bash > ~/.local/share/bash-completion/completions/brahms"
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        // The generator panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "brahms", &mut script);
        let mut output = terminal::raw_output();
        output.write_all(&script)?;
        output.flush()?;
        Ok(Exit::Done)
    }
}
