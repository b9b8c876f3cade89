//! `brahms lsp`.

use clap::Args;

use crate::outcome::{Exit, Failure, Outcome};

/// Serve an editor with the Language Server Protocol, on standard input and output
#[derive(Args)]
#[command(
    after_help = "Example, in Helix's languages.toml:\n  [language-server.brahms]\n  command = \"brahms\"\n  args = [\"lsp\"]"
)]
pub struct Lsp {
    /// Some editors pass this, and it is the only way that there is
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Outcome {
        match brahms::lsp::serve() {
            Ok(true) => Ok(Exit::Done),
            // The protocol asks for 1 if the editor leaves with no shutdown.
            Ok(false) => Ok(Exit::Fails),
            Err(error) => Err(Failure::new(format!("cannot talk with the editor: {error}"))),
        }
    }
}
