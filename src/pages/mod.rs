//! `--html`: what each command puts on its page.

mod sampled;
mod swept;
mod verified;

use std::path::{Path, PathBuf};

use brahms::Loaded;
use brahms_export::timeline::{Page, Recorder, Run};
use brahms_sim::time_of_day;
use clap::Args;

pub use self::sampled::{Distributions, of_sample};
pub use self::swept::of_sweep;
pub use self::verified::of_verification;
use crate::outcome::Failure;
use crate::terminal;

#[derive(Args, Clone)]
pub struct PageArguments {
    /// Also write a page for a browser: one file, which works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl PageArguments {
    pub fn is_given(&self) -> bool {
        self.html.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        self.html.as_deref()
    }

    pub fn recorder<'a>(&self, loaded: &'a Loaded) -> Option<Recorder<'a>> {
        self.is_given().then(|| Recorder::new(&loaded.program, &loaded.sources))
    }

    /// Writes the page of one run, if one was recorded.
    pub fn save_run(
        &self,
        model: &Path,
        loaded: &Loaded,
        which: &str,
        run: Option<Run>,
    ) -> Result<(), Failure> {
        self.save(model, loaded, || {
            Ok(Page { subtitle: which.to_owned(), runs: Vec::from_iter(run), ..Page::default() })
        })
    }

    /// Makes and writes a page, if one was asked for.
    pub fn save(
        &self,
        model: &Path,
        loaded: &Loaded,
        page: impl FnOnce() -> Result<Page, Failure>,
    ) -> Result<(), Failure> {
        let Some(path) = &self.html else { return Ok(()) };
        let page = page()?;
        let subtitle = [std::slice::from_ref(&page.subtitle), &loaded.set].concat().join(" · ");
        let page = Page { title: title_of(model), subtitle, start: loaded.start, ..page };
        terminal::save(path, |file| file.write_all(page.to_html().as_bytes()))?;
        for end in page.runs.iter().filter_map(Run::cut_at) {
            let end = time_of_day(loaded.start, end);
            terminal::note(format!("A run is too long for one page, which shows it only up to {end}."));
        }
        Ok(())
    }
}

/// The name of the model's file or folder.
fn title_of(model: &Path) -> String {
    let path = model.canonicalize().unwrap_or_else(|_| model.to_owned());
    let named = path.parent().filter(|_| path.ends_with(brahms::SCENARIO_FILE)).unwrap_or(&path);
    named.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
