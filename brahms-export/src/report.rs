//! What a command found, and on what conditions, as data. The terminal, the JSON and the page only draw it.

use brahms_sim::account::Account;
use brahms_sim::{Point, Trace};
use serde::Serialize;

/// The report of one command, or of one setting of a sweep.
#[derive(Default, Serialize)]
pub struct Report {
    /// The slots that are swept, each with its value here.
    pub settings: Vec<(String, String)>,
    /// Those of every finding.
    pub conditions: Vec<Condition>,
    pub problems: Vec<Finding>,
    /// One for each property and query.
    pub results: Vec<Finding>,
    /// About the search or the runs as a whole.
    pub summary: Vec<Sentence>,
    /// That in short, for the table of a sweep: each cell with its heading.
    pub gist: Vec<(String, Sentence)>,
    /// A table of work-practice figures, with its headings first.
    pub figures: Vec<Vec<String>>,
    pub plots: Vec<Plot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Condition {
    pub kind: ConditionKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConditionKind {
    Assumption,
    Order,
    Set,
    Strategy,
    /// A host says that some activities are pure.
    Pure,
    Until,
    /// A limit or Ctrl-C stopped the work.
    Cut,
    /// The value is known only to lie between two others.
    Bounds,
    Undecided,
    /// Some runs do not count.
    Excluded,
    /// An estimate has failed its own checks.
    Untrusted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sentence {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    /// It is proved.
    Good,
    /// It is true as far as anyone looked.
    Partial,
    Doubtful,
    /// It fails, and was expected to.
    Expected,
    Bad,
}

/// The answer to a property or a query, or a problem of the model.
#[derive(Default, Serialize)]
pub struct Finding {
    pub name: String,
    /// What was asked, or what the problem is.
    pub claim: String,
    /// The `let` lines that the claim and its assumptions use.
    pub definitions: Vec<String>,
    pub answer: Sentence,
    #[serde(skip)]
    pub amount: Option<Amount>,
    /// Of waits: the name of each, and its amount, also in words.
    #[serde(skip)]
    pub percentiles: Vec<(&'static str, Option<Amount>, String)>,
    /// Its own, beyond those of the report.
    pub conditions: Vec<Condition>,
    pub remarks: Vec<String>,
    /// A run that shows it, or two that differ.
    pub cases: Vec<Case>,
    /// How those two end.
    pub differences: Vec<String>,
}

/// What is known of a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Amount {
    /// With its confidence interval, or the bounds of a solver. An upper end that is infinite is `null`.
    Value {
        value: f64,
        lower: f64,
        upper: f64,
    },
    /// No value between these is a better answer than another.
    Open {
        lower: f64,
        upper: f64,
    },
    Infinite,
}

/// A run that is shown, with what it shows.
#[derive(Serialize)]
pub struct Case {
    pub title: String,
    /// What a link to it says.
    pub label: String,
    /// What marks the state that shows it.
    pub flag: String,
    /// What a figure, which stands alone, adds to the conclusion. Each begins with a semicolon.
    pub conditions: String,
    pub focus: Option<Point>,
    pub conclusion: Sentence,
    pub notes: Vec<String>,
    /// None for a run that is too long.
    pub account: Option<Account>,
    /// Its index among the runs of a page.
    pub run: Option<usize>,
    #[serde(skip)]
    pub trace: Trace,
    /// Where that was saved, if it was.
    #[serde(skip)]
    pub file: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Plot {
    pub title: String,
    /// What goes across, and what goes up.
    pub axes: [String; 2],
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub data: PlotData,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum PlotData {
    Histogram {
        bins: Vec<Bin>,
    },
    /// The first slot that is swept goes across, and each setting of the others has a series.
    Sweep {
        labels: Vec<String>,
        series: Vec<Series>,
    },
    /// The corners of a trade-off, from left to right.
    Curve {
        points: Vec<[f64; 2]>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    pub label: String,
    pub count: u64,
    /// How many of those are undecided, or are only known to be at least this.
    pub open: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Series {
    pub name: String,
    /// An index into the labels, the amount there, and that in words.
    pub points: Vec<(usize, Option<Amount>, String)>,
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.problems.iter().chain(&self.results)
    }

    pub fn cases_mut(&mut self) -> impl Iterator<Item = &mut Case> {
        self.problems.iter_mut().chain(&mut self.results).flat_map(|finding| &mut finding.cases)
    }
}

impl ConditionKind {
    pub fn saying(self, text: impl Into<String>) -> Condition {
        Condition { kind: self, text: text.into() }
    }
}

impl Tone {
    pub fn saying(self, text: impl Into<String>) -> Sentence {
        Sentence { tone: self, text: text.into() }
    }
}
