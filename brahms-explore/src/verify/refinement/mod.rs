//! Whether one model does only what another could, as far as some observations show.
//!
//! `exact` searches each model, and `traces` keeps only what is `observed` of its graph. `inclusion` compares the two.
//! A reduction that adds runs would do for neither side: for the old it could give `holds`, and for the new, `fails`.

mod exact;
mod inclusion;
mod observed;
mod traces;

use brahms_model::ir::{Properties, Time};
use brahms_sim::time_of_day;
use brahms_syntax::Diagnostic;
pub use observed::Seen;
use serde::Serialize;

use self::exact::Explored;
use self::inclusion::{Comparison, Cuts, Kind, Parting};
use self::observed::{Observations, Observer};
use self::traces::Traces;
use super::witness::Witness;
use super::{Problem, Refusal, Shown, Verdict, Verification, limit_text};
use crate::graph::Graph;
use crate::limits::{Counts, Limit, Pace};
use crate::space::Space;
use crate::subject::Run;

/// The properties of each plan are the observations, in the same order.
#[derive(Clone, Copy)]
pub struct Refinement<'a> {
    pub new: Verification<'a>,
    pub old: Verification<'a>,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Mode {
    /// Each entry of a trace has the time at which it began.
    pub timed: bool,
    /// Every state that a property sees is observed, and not only the settled ones.
    pub every_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    New,
    Old,
}

/// It serialises as the JSON of `brahms refines`.
#[derive(Clone, Debug, Serialize)]
pub struct Refined {
    pub format: u32,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<Time>,
    /// Why it fails or is inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// As written. Each list of values is in this order.
    pub observations: Vec<String>,
    #[serde(flatten)]
    pub mode: Mode,
    /// Whether both searches were.
    pub complete: bool,
    pub states: u64,
    pub transitions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Limit>,
    pub problems: Vec<SideProblem>,
    #[serde(flatten)]
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SideProblem {
    pub model: Side,
    #[serde(flatten)]
    pub problem: Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// A run of the new model.
    pub trace: Shown,
    /// As much of its trace as the old model shares.
    pub shared: Vec<Entry>,
    /// What it does next.
    pub observed: Next,
    /// What the old model can do there.
    pub allowed: Vec<Next>,
    /// False if there are later times than those listed.
    pub allowed_in_full: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub values: Vec<Seen>,
    /// When it begins. For what is allowed, only a timed trace says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// If it is allowed at each second from `time` to this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest: Option<Time>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Next {
    Entry(Entry),
    /// Nothing observed changes again, or, with a time, not by then.
    Silence {
        silent: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        up_to: Option<Time>,
    },
}

/// What one search has left, apart from its graph.
#[derive(Default)]
struct Survey {
    counts: Counts,
    is_complete: bool,
    limit: Option<Limit>,
    problems: Vec<Problem>,
    /// Why some run is not known to its end.
    doubt: Option<String>,
    /// The time at which some run is cut.
    until: Option<Time>,
}

impl Refinement<'_> {
    /// For the properties that cannot be observed. There must be none.
    pub fn refusals(observations: &Properties) -> Vec<Diagnostic> {
        observed::refusals(observations)
    }

    pub fn run(self) -> Result<Refined, Refusal> {
        let (observations, pace) = (Observations::default(), &Pace::new(self.new.check_limits));
        let (old_survey, old) =
            exact::explore(self.old, self.mode, &|_, _| false, &mut |explored, observer| {
                let traces =
                    Traces::beside(&Graph::default(), explored.graph(), observer, &observations, pace);
                let survey = Survey::of(Side::Old, explored, observer, traces.as_ref().ok())?;
                Ok((survey, traces.and_then(|it| it.minimised(pace))))
            })?;
        let old = match old {
            Ok(old) => old,
            Err(limit) => return Ok(self.report([Survey::default(), old_survey], Err(limit), Vec::new())),
        };
        let is_broken = |graph: &Graph, observer: &Observer| {
            let traces = Traces::beside(&old, graph, observer, &observations, pace);
            matches!(traces.and_then(|it| Comparison::new(&it, pace)?.parts(Cuts::Open)), Ok(true))
        };
        let (new_survey, found, notes) =
            exact::explore(self.new, self.mode, &is_broken, &mut |explored, observer| {
                let traces = Traces::beside(&old, explored.graph(), observer, &observations, pace);
                let survey = Survey::of(Side::New, explored, observer, traces.as_ref().ok())?;
                let (surveys, notes) =
                    ([&survey, &old_survey], traces.iter().flat_map(|it| self.notes(it, &observations)));
                let found =
                    match traces.as_ref().map_err(|&limit| limit).and_then(|it| compare(it, surveys, pace)) {
                        Ok(Found::Parting(parting)) => {
                            Ok(Found::Parting(self.confirm(explored, observer, &observations, parting)?))
                        }
                        Ok(Found::Nothing) => Ok(Found::Nothing),
                        Ok(Found::OpenAtCut) => Ok(Found::OpenAtCut),
                        Err(limit) => Err(limit),
                    };
                let notes = notes.collect();
                Ok((survey, found, notes))
            })?;
        Ok(self.report([new_survey, old_survey], found, notes))
    }

    /// The simulator must show the very entries that the search did.
    fn confirm(
        &self,
        explored: &mut dyn Explored,
        observer: &Observer,
        observations: &Observations,
        Parting { mut run, kind, allowed, can_fall_silent, allowed_in_full }: Parting,
    ) -> Result<Failure, Refusal> {
        if let Some(last) = run.path.iter().position(|&node| explored.graph().end(node).is_some()) {
            run = Run { path: run.path[..=last].to_vec(), loop_from: None };
        }
        let mut entries = Vec::from_iter(observer.entries(explored.graph(), &run.path).map(|it| it.1));
        let trace = explored.show(&run, &mut |witness: &Witness| {
            let mut run = witness.run();
            let (places, seen): (Vec<_>, Vec<_>) = observer.entries(witness.graph(), &run.path).unzip();
            let is_same = |(seen, found): (&Entry, &Entry)| {
                seen.values == found.values && (!self.mode.timed || seen.time == found.time)
            };
            let fits =
                if kind == Kind::Entry { seen.len() >= entries.len() } else { seen.len() == entries.len() };
            if !fits || !seen.iter().zip(&entries).all(is_same) {
                return Err(Refusal::Internal(format!(
                    "the simulator observes {seen:?}, and the search {entries:?}"
                )));
            }
            if kind == Kind::Entry {
                run = Run { path: run.path[..=places[entries.len() - 1]].to_vec(), loop_from: None };
            }
            entries = seen[..entries.len()].to_vec();
            Ok(run)
        })?;
        let observed = match entries.pop_if(|_| kind == Kind::Entry) {
            Some(entry) => Next::Entry(entry),
            None => Next::Silence {
                silent: true,
                up_to: self.new.plan.options.until.filter(|_| kind == Kind::Overdue),
            },
        };
        let since = entries.last().map_or(Some(0), |entry| entry.time).filter(|_| self.mode.timed);
        let allowed = allowed.into_iter().map(|(label, first, last)| {
            let [time, latest] = [first, last].map(|it| since.map(|since| since.saturating_add(it)));
            Next::Entry(Entry {
                values: observations.values(label),
                time,
                latest: latest.filter(|_| first < last),
            })
        });
        let allowed =
            allowed.chain(can_fall_silent.then_some(Next::Silence { silent: true, up_to: None })).collect();
        Ok(Failure { trace, shared: entries, observed, allowed, allowed_in_full })
    }

    /// An observation that never changes is likely to be a slip.
    fn notes(&self, traces: &Traces, observations: &Observations) -> Vec<String> {
        let seen = Vec::from_iter(traces.labels.iter().map(|&label| observations.values(label)));
        let each = self.new.plan.properties.properties.iter().enumerate();
        each.filter_map(|(index, property)| {
            let first = &seen.first()?[index];
            let text = format!("`{}` is always {first} in the new model", property.text);
            seen.iter().all(|values| values[index] == *first).then_some(text)
        })
        .collect()
    }

    fn report(
        &self,
        surveys: [Survey; 2],
        found: Result<Found<Failure>, Limit>,
        mut notes: Vec<String>,
    ) -> Refined {
        let clock = |time| time_of_day(self.new.plan.options.start, time);
        let ([new, old], stopped_by) = (&surveys, found.as_ref().err().copied());
        let until = new.until.into_iter().chain(old.until).min();
        let (verdict, reason, failure) = match (found, new.doubt.clone().or(old.doubt.clone())) {
            (Ok(Found::Parting(failure)), _) => {
                let reason = match failure.observed {
                    Next::Entry(Entry { time, .. }) => {
                        format!("at {} it shows what the old model cannot", clock(time.unwrap_or(0)))
                    }
                    Next::Silence { up_to: Some(until), .. } => {
                        format!("it shows nothing more by {}, and the old model must", clock(until))
                    }
                    Next::Silence { .. } => "it falls silent, where the old model cannot".to_owned(),
                };
                (Verdict::Fails, Some(reason), Some(failure))
            }
            (Err(limit), _) => {
                (Verdict::Inconclusive, Some(format!("{} stopped the check", limit_text(limit))), None)
            }
            (_, doubt @ Some(_)) => (Verdict::Inconclusive, doubt, None),
            (Ok(Found::OpenAtCut), _) => (
                Verdict::Inconclusive,
                until.map(|it| format!("it depends on what comes after {}", clock(it))),
                None,
            ),
            (Ok(Found::Nothing), _) => (Verdict::Holds, None, None),
        };
        notes.retain(|_| verdict == Verdict::Holds);
        let counts = new.counts + old.counts;
        Refined {
            format: 1,
            verdict,
            up_to: until.filter(|_| verdict == Verdict::Holds),
            reason,
            notes,
            observations: self.new.plan.properties.properties.iter().map(|it| it.text.clone()).collect(),
            mode: self.mode,
            complete: new.is_complete && old.is_complete,
            states: counts.states,
            transitions: counts.transitions,
            stopped_by: old.limit.or(new.limit).or(stopped_by),
            failure,
            problems: [Side::New, Side::Old]
                .into_iter()
                .zip(surveys)
                .flat_map(|(model, survey)| {
                    survey.problems.into_iter().map(move |problem| SideProblem { model, problem })
                })
                .collect(),
        }
    }
}

enum Found<T> {
    Nothing,
    /// Only with the last state of each cut run repeated would the two part.
    OpenAtCut,
    Parting(T),
}

fn compare(traces: &Traces, surveys: [&Survey; 2], pace: &Pace) -> Result<Found<Parting>, Limit> {
    let comparison = Comparison::new(traces, pace)?;
    let is_only_cut =
        surveys.iter().all(|it| it.doubt.is_none()) && surveys.iter().any(|it| it.until.is_some());
    Ok(match comparison.shortest_parting()? {
        Some(parting) => Found::Parting(parting),
        None if is_only_cut && comparison.parts(Cuts::Repeated)? => Found::OpenAtCut,
        None => Found::Nothing,
    })
}

impl Survey {
    fn of(
        side: Side,
        explored: &mut dyn Explored,
        observer: &Observer,
        traces: Option<&Traces>,
    ) -> Result<Self, Refusal> {
        let (counts, is_complete, limit) = explored.extent();
        let is_erring = traces.is_some_and(|it| it.meets_an_error);
        let problems = if is_erring { explored.errors()? } else { Vec::new() };
        let doubt = match (limit, traces.and_then(|it| it.unreadable)) {
            (Some(limit), _) => Some(format!("{} stopped the search of the {side} model", limit_text(limit))),
            _ if is_erring => {
                Some(format!("a run of the {side} model meets an error, and is known only that far"))
            }
            _ if !is_complete => Some(format!("a run of the {side} model never leaves an instant")),
            (_, unreadable) => unreadable.map(|atom| {
                format!("in the {side} model, there is {}", observer.plan.properties.atoms[atom.index()].text)
            }),
        };
        let until = observer.plan.options.until.filter(|_| traces.is_some_and(|it| it.is_cut));
        Ok(Self { counts, is_complete, limit, problems, doubt, until })
    }
}

impl std::fmt::Display for Side {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(if *self == Self::New { "new" } else { "old" })
    }
}
