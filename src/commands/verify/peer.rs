//! `brahms verify --with spin`: the same properties, checked by Spin, beside our own verdicts.

use std::io::{self, Write};
use std::time::Duration;

use brahms::{Loaded, spin};
use brahms_explore::verify::{ProblemKind, Report, Verdict};
use brahms_export::promela::Promela;
use brahms_sim::printable;
use indicatif::HumanCount;
use serde::Serialize;

use crate::limits;
use crate::outcome::{Exit, Failure};
use crate::terminal::{BAD, BOLD, DIM, GOOD};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Peer {
    /// The Spin model checker, on the Promela export; it needs `spin` and `gcc`
    Spin,
}

/// What Spin found, and where that contradicts us.
#[derive(Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    spin: spin::Report,
    /// How long our own search and checks took.
    brahms_seconds: f64,
    disagreements: Vec<String>,
}

/// From this many settled states, an optimised `pan` saves more time than it takes to compile.
const WORTH_OPTIMISING: u64 = 20_000;
/// For one formula to be translated, unless there is a timeout.
const PATIENCE: Duration = Duration::from_secs(10);

impl Peer {
    /// Finds out, before any search, whether Spin can be asked.
    pub fn prepare(self, loaded: &Loaded) -> Result<Promela, Failure> {
        spin::require_tools()?;
        Ok(spin::export(loaded)?)
    }
}

impl Comparison {
    pub fn new(promela: &Promela, ours: &Report, elapsed: Duration) -> Result<Self, Failure> {
        limits::renew();
        let options = spin::Options {
            optimise: ours.settled_states >= WORTH_OPTIMISING,
            max_memory: limits::memory_for_a_peer(),
            patience: limits::timeout().unwrap_or(PATIENCE),
            must_stop: &|| limits::time_is_up().is_some(),
        };
        let spin = spin::check(promela, options)?;
        let contradicted = ours
            .results
            .iter()
            .zip(&spin.results)
            .filter(|(ours, theirs)| agreement(ours.verdict, theirs.verdict) == Some(false));
        let mut disagreements: Vec<String> =
            contradicted.map(|(ours, _)| format!("`{}`", ours.name)).collect();
        let meets_error = ours.problems.iter().any(|problem| problem.kind == ProblemKind::Error);
        if (meets_error || ours.complete) && spin.meets_error == Some(!meets_error) {
            disagreements.push("whether a run meets an error".into());
        }
        Ok(Self { spin, brahms_seconds: elapsed.as_secs_f64(), disagreements })
    }

    pub fn require_agreement(&self) -> Result<(), Failure> {
        if self.disagreements.is_empty() {
            return Ok(());
        }
        Err(Failure::new(format!(
            "brahms and Spin disagree on {}, so trust neither verdict",
            self.disagreements.join(", ")
        )))
    }

    /// Inconclusive unless Spin has borne out something, and has completed each search that could do so.
    pub fn exit(&self, ours: &Report) -> Exit {
        let verdicts = || ours.results.iter().zip(&self.spin.results).map(|it| (it.0.verdict, it.1.verdict));
        let has_compared = verdicts().any(|(ours, theirs)| agreement(ours, theirs).is_some());
        let has_doubt = verdicts().any(|(_, theirs)| theirs == Some(Verdict::Inconclusive));
        if has_compared && !has_doubt { Exit::Done } else { Exit::Inconclusive }
    }

    pub fn write(&self, output: &mut dyn Write, ours: &Report) -> io::Result<()> {
        let width = ours.results.iter().map(|result| result.name.chars().count()).max().unwrap_or(0);
        let columns =
            |verdict: &str, states: &str, time: &str| format!("{verdict:12} {states:>13} {time:>9}");
        let figures = |verdict: Option<Verdict>, states, seconds: f64| match verdict {
            Some(verdict) => {
                columns(&verdict.to_string(), &HumanCount(states).to_string(), &format!("{seconds:.2} s"))
            }
            None => columns("-", "", ""),
        };
        let [left, right] = ["brahms", "Spin"].map(|tool| columns(tool, "states", "time"));
        writeln!(output, "\n{BOLD}{:width$}  {left}   {right}{BOLD:#}", "")?;
        let (mut agreed, mut compared) = (0, 0);
        for (result, answer) in
            ours.results.iter().zip(&self.spin.results).filter(|it| it.0.quantity.is_none())
        {
            let agrees = agreement(result.verdict, answer.verdict);
            agreed += usize::from(agrees == Some(true));
            compared += usize::from(agrees.is_some());
            let style = if agrees == Some(false) { BAD } else { anstyle::Style::new() };
            let (left, right) = (
                figures(result.verdict, ours.states, self.brahms_seconds),
                figures(answer.verdict, answer.states, answer.seconds),
            );
            writeln!(output, "{style}{:width$}  {left}   {}{style:#}", result.name, right.trim_end())?;
            if let Some(reason) = &answer.reason {
                writeln!(output, "{:width$}    {DIM}Spin: {}{DIM:#}", "", printable(reason))?;
            }
        }
        let style = if self.disagreements.is_empty() { GOOD } else { BAD };
        let summary = match compared {
            0 => "There is no property that both tools decide".to_owned(),
            _ if agreed == compared => format!("Spin agrees on the {compared} that both tools decide"),
            _ => format!("Spin disagrees on {} of {compared}", compared - agreed),
        };
        let others = match ours.results.len() - compared {
            0 => String::new(),
            others => format!("; {others} not compared"),
        };
        writeln!(output, "\n{style}{summary}{style:#}{others}.")?;
        let compiling = self.spin.compile_seconds;
        writeln!(
            output,
            "brahms searches once for all properties; Spin once for each, after {compiling:.1} s of compiling."
        )
    }
}

/// Nothing unless both reach `holds` or `fails`.
fn agreement(ours: Option<Verdict>, theirs: Option<Verdict>) -> Option<bool> {
    let decided = |verdict: Option<Verdict>| verdict.filter(|&verdict| verdict != Verdict::Inconclusive);
    Some(decided(ours)? == decided(theirs)?)
}
