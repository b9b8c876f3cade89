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
//! let html = Page { title: "porter".to_owned(), runs, ..Page::default() }.to_html();
//! assert!(html.contains("\"fetch\""));
//! ```

mod bars;
mod figure;
mod obstacles;
mod recorder;
mod run;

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

impl Page {
    pub fn to_html(&self) -> String {
        // A browser hashes the text after it has made all line endings alike.
        let script = format!("\"use strict\";\n{}", SCRIPTS.concat()).replace('\r', "");
        let style = include_str!("page/style.css").replace('\r', "");
        // With no `<` in it, no text of the model can end the element that holds the data.
        let data = serde_json::to_string(self).expect("a page is plain data").replace('<', "\\u003c");
        let hash = |text: &str| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(text));
        let context = minijinja::context! {
            title => self.title.as_str(),
            subtitle => self.subtitle.as_str(),
            script_hash => hash(&script),
            style_hash => hash(&style),
            script => script,
            style => style,
            data => data,
        };
        let template = include_str!("page/page.html");
        minijinja::Environment::new()
            .render_named_str("page.html", template, context)
            .expect("the template is ours")
    }
}
