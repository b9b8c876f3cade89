//! An instant that never ends though no state comes back, as when a repeating frame counts up.

use brahms_model::analysis::{failures, spinning};
use brahms_semantics::{Ending, Interest, RunOptions, simulate};
use brahms_sim::{Seeded, divergence_text, time_of_day, watching};

use super::judge::Judge;
use super::witness::{Course, Witness};
use super::{Problem, ProblemKind, Verification};

const RUNS: u64 = 4;
const INSTANTS_OF_A_RUN: u64 = 50_000;
const RULES_SHOWN: u64 = 200;

/// No search could come to its end. A run must go round for as long as `run` allows, in frames that nothing can stop.
pub(super) fn find(verification: Verification) -> Option<Problem> {
    let Verification { program, plan, .. } = verification;
    let options =
        RunOptions { order: plan.options.order, until: plan.options.until, ..RunOptions::default() };
    let model = program.model();
    let (spinning, values) = (spinning(model), program.values());
    let is_endless = |&(_, frame): &_| spinning.contains(&frame) && failures(model, values, frame).is_empty();
    (1..=RUNS).find_map(|seed| {
        let mut moments = 0;
        let mut brake = watching(Interest::Instants, |_, _, _| {
            moments += 1;
            moments < 2 * INSTANTS_OF_A_RUN
        });
        let (system, ending) = simulate(program, options, &mut Seeded::new(seed), &mut brake);
        let Ending::Diverged(divergence) = ending else { return None };
        if divergence.frames.is_empty() || !divergence.frames.iter().all(is_endless) {
            return None;
        }
        let course = Course { most_rules: RULES_SHOWN, until: system.clock(), lap: None, may_recur: false };
        let beginning = Witness::new(verification, &mut Seeded::new(seed), course);
        let mut trace = Judge::new(verification, &beginning).whole_run().ok()?;
        (trace.truncated, trace.end_time) = (true, system.clock());
        let (time, how) =
            (time_of_day(plan.options.start, system.clock()), divergence_text(&system, &divergence));
        Some(Problem {
            kind: ProblemKind::Divergence,
            message: format!("the model diverges at {time}: {how}"),
            trace,
        })
    })
}
