//! A CSV row for each wait.

use std::io::{self, Write};

use brahms::Loaded;
use brahms_sim::RunResult;

use super::rows::Sheet;
use crate::sweep::Setting;

const HEADINGS: [&str; 8] = ["run", "seed", "query", "member", "start", "end", "wait", "open"];

pub struct Episodes<'a>(Sheet<'a>);

impl<'a> Episodes<'a> {
    pub fn new(output: &'a mut dyn Write, settings: &[Setting], recorded: &[String]) -> io::Result<Self> {
        let mut sheet = Sheet::new(output);
        let swept = settings.iter().map(|(slot, _)| slot.clone());
        sheet.record(swept.chain(HEADINGS.map(str::to_owned)).chain(recorded.iter().cloned()))?;
        Ok(Self(sheet))
    }

    pub fn write(&mut self, settings: &[Setting], loaded: &Loaded, run: &RunResult) -> io::Result<()> {
        for (property, episodes) in loaded.properties.properties.iter().zip(&run.episodes) {
            for episode in episodes {
                let member = episode.member.map(|it| loaded.program.model().concept(it).name.clone());
                let own = [
                    run.index.to_string(),
                    run.seed.to_string(),
                    property.name.clone(),
                    member.unwrap_or_default(),
                    episode.start.to_string(),
                    if episode.is_open {
                        String::new()
                    } else {
                        (episode.start + episode.length).to_string()
                    },
                    episode.length.to_string(),
                    episode.is_open.to_string(),
                ];
                let swept = settings.iter().map(|(_, value)| value.clone());
                self.0.record(swept.chain(own).chain(run.recorded.iter().cloned()))?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.finish()
    }
}
