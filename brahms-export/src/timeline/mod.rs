//! One HTML file that shows runs as a timeline, and results as a table and plots. It works offline.
//!
//! ```
//! use brahms_export::timeline::{Page, Recorder};
//! use brahms_model::load::{MemorySources, Settings, load_model};
//! use brahms_semantics::{Program, RunOptions, simulate};
//!
//! let text = "agent Porter { activities: primitive_activity walk() { max_duration: 40; }
//!     workframes: workframe fetch { do { walk(); } } }";
//! let mut sources = brahms_syntax::SourceMap::default();
//! let files = MemorySources::from_iter([("porter.b", text)]);
//! let model = load_model(&files, "porter.b".as_ref(), &Settings::default(), &mut sources).0;
//! let program = Program::new(model.unwrap());
//!
//! let mut recorder = Recorder::new(&program, &sources);
//! let mut chooser = brahms_sim::Seeded::new(7);
//! let (system, ending) = simulate(&program, RunOptions::default(), &mut chooser, &mut recorder);
//! let runs = vec![recorder.finish(&system, &ending)];
//! let mut html = Vec::new();
//! Page { title: "porter".to_owned(), runs, ..Page::default() }.write_html(&mut html).unwrap();
//! assert!(String::from_utf8(html).unwrap().contains("\"fetch\""));
//! ```

mod bars;
mod figure;
mod obstacles;
mod recorder;
mod run;

use std::io::{self, Write};

use base64::Engine;
use brahms_model::ir::Time;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use self::figure::Figure;
pub use self::recorder::{MOST_RECORDS, Recorder};
pub use self::run::{Run, excerpt};
use crate::report::{Plot, Report, Sentence};

/// All that a page shows.
#[derive(Default, Serialize)]
pub struct Page {
    pub title: String,
    /// How it was made, such as the seed.
    pub subtitle: String,
    /// The time of day at second 0, in seconds after midnight.
    pub start: Time,
    /// One, or one for each setting of a sweep.
    pub reports: Vec<Report>,
    /// For a sweep: what holds of all of it, a table with its headings first, and its plots.
    pub summary: Vec<Sentence>,
    pub grid: Vec<Vec<Sentence>>,
    pub plots: Vec<Plot>,
    /// If not, it opens at its first run.
    pub opens_at_results: bool,
    pub runs: Vec<Run>,
}

/// They share one scope, and `main.js` starts the page.
const SCRIPTS: [&str; 16] = [
    include_str!("page/dom.js"),
    include_str!("page/run.js"),
    include_str!("page/view.js"),
    include_str!("page/axis.js"),
    include_str!("page/lanes.js"),
    include_str!("page/arrows.js"),
    include_str!("page/chart.js"),
    include_str!("page/controls.js"),
    include_str!("page/provenance.js"),
    include_str!("page/panel.js"),
    include_str!("page/account.js"),
    include_str!("page/figure.js"),
    include_str!("page/report.js"),
    include_str!("page/plots.js"),
    include_str!("page/address.js"),
    include_str!("page/main.js"),
];

/// Stands for the data, which may be too large to hold twice.
const DATA: &str = "<data>";

impl Page {
    pub fn write_html(&self, output: &mut dyn Write) -> io::Result<()> {
        // A browser hashes the text after it has made all line endings alike.
        let script = format!("\"use strict\";\n{}", SCRIPTS.concat()).replace('\r', "");
        let style = include_str!("page/style.css").replace('\r', "");
        let hash = |text: &str| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(text));
        let context = minijinja::context! {
            title => self.title.as_str(),
            subtitle => self.subtitle.as_str(),
            script_hash => hash(&script),
            style_hash => hash(&style),
            script => script,
            style => style,
            data => DATA,
        };
        let template = include_str!("page/page.html");
        let page = minijinja::Environment::new().render_named_str("page.html", template, context);
        let page = page.expect("the template is ours");
        let (before, after) = page.split_once(DATA).expect("it has a place for the data");
        output.write_all(before.as_bytes())?;
        self.serialize(&mut serde_json::Serializer::with_formatter(&mut *output, WithoutTags))?;
        output.write_all(after.as_bytes())
    }
}

/// With no `<` in it, no text of the model can end the element that holds the data.
struct WithoutTags;

impl serde_json::ser::Formatter for WithoutTags {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, output: &mut W, text: &str) -> io::Result<()> {
        output.write_all(text.replace('<', "\\u003c").as_bytes())
    }
}
