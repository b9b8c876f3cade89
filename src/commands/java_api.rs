//! `brahms java-api`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use crate::options::quoted;
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal::{self, counted};

/// Write the sources that Java activities are compiled against
#[derive(Args)]
#[command(after_help = "Example:\n  brahms java-api api")]
pub struct JavaApi {
    /// The folder to write them to; no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl JavaApi {
    pub fn execute(self) -> Outcome {
        let sources = brahms::java_api().iter().map(|(path, text)| (self.folder.join(path), text.as_bytes()));
        let missing =
            Vec::from_iter(sources.filter(|(path, text)| !fs::read(path).is_ok_and(|it| it == *text)));
        if let Some((path, _)) = missing.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            let path = path.display();
            return Err(Failure::new(format!(
                "`{path}` exists and is not ours, and `java-api` never overwrites"
            )));
        }
        for (path, text) in missing {
            path.parent()
                .map(fs::create_dir_all)
                .transpose()
                .map_err(|error| terminal::cannot_write(&path, &error))?;
            terminal::save(&path, |file| file.write_all(text))?;
        }
        let (mut output, name) = (terminal::output(), self.folder.display().to_string());
        writeln!(
            output,
            "Wrote {} to {name}. Compile against them:",
            counted(brahms::java_api().len() as u64, "file")
        )?;
        writeln!(output, "  javac -sourcepath {} -d classes YourActivity.java", quoted(&name))?;
        output.flush()?;
        Ok(Exit::Done)
    }
}
