//! The results of `verify` and `sample`, as a page shows them.

use serde::Serialize;

/// One property, query or problem.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    /// As written.
    pub claim: String,
    /// A verdict, or a value.
    pub result: String,
    pub tone: Tone,
    pub remarks: Vec<String>,
    /// Indexes into the page's runs, each with what to call that run.
    pub runs: Vec<(usize, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Doubtful,
    Plain,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Plot {
    Histogram {
        title: String,
        axis: String,
        bins: Vec<Bin>,
    },
    /// A value for each setting.
    Sweep {
        title: String,
        axis: String,
        estimates: Vec<Estimate>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    pub label: String,
    pub count: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    pub label: String,
    pub value: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}
