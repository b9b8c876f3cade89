//! What a verification found. It serialises as the JSON of `brahms verify`.

use brahms_model::ir::{Property, Time, Unit};
use serde::{Serialize, Serializer};

use super::{Contrast, Shown};
use crate::limits::Limit;
use crate::quantities::are_close;
use crate::space::Width;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub format: u32,
    /// False if a limit stopped the search, or if it stopped because every result was decided.
    pub complete: bool,
    pub states: u64,
    pub settled_states: u64,
    pub transitions: u64,
    /// The limit that stopped the search or a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Limit>,
    /// What has the most distinct values, if a limit stopped the search.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub widest: Vec<Width>,
    pub problems: Vec<Problem>,
    pub results: Vec<Judgement>,
    /// Known only from a complete search.
    pub never_started: Option<Vec<String>>,
    pub never_fired: Option<Vec<String>>,
    /// One for each place at which some run meets a warning.
    pub warnings: Vec<Place>,
    pub searches: Vec<Searched>,
    /// For each group whose members are not alike, the first reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unalike: Vec<Place>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub message: String,
    pub place: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Searched {
    /// The properties of which it answers all or part.
    pub answers: Vec<String>,
    /// `zones` or `seconds`.
    pub time: &'static str,
    /// The sets of members that it sorted.
    pub alike: Vec<Vec<String>>,
    pub states: u64,
}

impl Report {
    /// The worst that it has to say: `Fails` for a problem, or for a property that is not as expected.
    pub fn overall(&self) -> Verdict {
        let any = |verdict| self.results.iter().any(|result| result.against_expectation() == verdict);
        if !self.problems.is_empty() || any(Verdict::Fails) {
            Verdict::Fails
        } else if self.stopped_by.is_some() || any(Verdict::Inconclusive) {
            Verdict::Inconclusive
        } else {
            Verdict::Holds
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Fails,
    Inconclusive,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// The answer to one property or query.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Judgement {
    pub name: String,
    /// As written.
    pub text: String,
    /// A query with no threshold has one only if it is inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expected_to_fail: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<Time>,
    /// Given for each property that holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vacuous: Option<bool>,
    #[serde(flatten)]
    pub quantity: Option<Quantity>,
    /// The curve of a `pareto`, by its first objective. An expected reward at either end may be infinite.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "points")]
    pub points: Option<Vec<[f64; 2]>>,
    /// The command that answers it, if this one does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<&'static str>,
    /// Why it fails, is vacuous or is inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// It fails, but is true with probability 1 however the free choices are made.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub probability_zero: bool,
    /// For `race free` and `deterministic`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contrast: Option<Contrast>,
    /// A counterexample, or the run that shows something to be possible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Shown>,
    /// The second of two runs that are contrasted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_trace: Option<Shown>,
}

impl Judgement {
    pub(super) fn of(property: &Property) -> Self {
        let Property { name, text, expected_to_fail, .. } = property;
        Self {
            name: name.clone(),
            text: text.clone(),
            expected_to_fail: *expected_to_fail,
            ..Self::default()
        }
    }

    /// `Holds` if it is as expected, or is a query with an answer.
    pub fn against_expectation(&self) -> Verdict {
        match (self.verdict.unwrap_or(Verdict::Holds), self.expected_to_fail) {
            (Verdict::Holds, true) => Verdict::Fails,
            (Verdict::Fails, true) => Verdict::Holds,
            (verdict, _) => verdict,
        }
    }
}

/// Any of these may be infinite. A time from something that never happens has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Quantity {
    #[serde(serialize_with = "number")]
    pub value: Option<f64>,
    #[serde(serialize_with = "number")]
    pub lower: Option<f64>,
    #[serde(serialize_with = "number")]
    pub upper: Option<f64>,
    #[serde(skip)]
    pub unit: Unit,
}

impl Quantity {
    pub fn unknown(unit: Unit) -> Self {
        let most = if unit == Unit::Chance { 1.0 } else { f64::INFINITY };
        Self { value: None, lower: Some(0.0), upper: Some(most), unit }
    }

    /// Whether its bounds are close enough for it to have a value, or it surely has none.
    pub fn is_known(self) -> bool {
        self.lower.zip(self.upper).is_none_or(|(lower, upper)| are_close(lower, upper))
    }
}

fn points<S: Serializer>(points: &Option<Vec<[f64; 2]>>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Number(#[serde(serialize_with = "number")] Option<f64>);
    serializer.collect_seq(points.iter().flatten().map(|point| point.map(|it| Number(Some(it)))))
}

fn number<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        None => serializer.serialize_none(),
        Some(f64::INFINITY) => serializer.serialize_str("infinity"),
        Some(whole) if whole == whole as u64 as f64 => serializer.serialize_u64(whole as u64),
        Some(number) => serializer.serialize_f64(number),
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    pub trace: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProblemKind {
    Divergence,
    Error,
}
