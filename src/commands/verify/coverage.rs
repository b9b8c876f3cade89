//! How much of every run a search that was cut short can vouch for.
//!
//! A search merges states that differ only in the clock, so it cannot say. Smaller searches with an `until` can.

use std::time::Duration;

use brahms::Loaded;
use brahms_explore::limits::Limit;
use brahms_explore::verify::{Options, Plan, Report, Verdict};
use brahms_model::ir::{Claim, Time};

use super::SearchArguments;
use crate::limits::{LimitArguments, Watchdog};
use crate::report::verified::can_be_covered;

/// Each of those may take a sixteenth of the states of the search itself, or as many as this.
const FEW_STATES: u64 = 20_000;
/// How often the gap is halved between a time that is covered and one that is not.
const HALVINGS: usize = 3;
const LONGEST: Time = 1 << 40;

/// A time up to which no run meets a problem, or breaks a property that was left open.
pub fn covered(loaded: &Loaded, found: &Report, search: SearchArguments, elapsed: Duration) -> Option<Time> {
    let limit = found.stopped_by.filter(|&limit| !found.complete && limit != Limit::Interrupt)?;
    let mut properties = loaded.properties.clone();
    let mut results = found.results.iter();
    properties.properties.retain(|property| {
        let is_open =
            results.next().is_some_and(|it| it.verdict == Some(Verdict::Inconclusive) && it.trace.is_none());
        is_open && can_be_covered(&property.claim)
    });
    // A run that is cut might yet break an assumption, and so would be no counterexample.
    properties
        .properties
        .iter_mut()
        .for_each(|it| (it.expected_to_fail, it.assumptions) = (false, Vec::new()));
    let max_states = (found.states / 16).max(FEW_STATES).min(search.limits.max_states.unwrap_or(u64::MAX));
    // What a limit on states gives must not depend on the machine.
    let time = (limit != Limit::States).then(|| (elapsed / 10).max(Duration::from_secs(1)));
    let watchdog = Watchdog::aside(LimitArguments { max_states: Some(max_states) }, time);
    let options = loaded.plan(search.unreduced).ok()?.options;
    let is_covered = |until: Time| {
        let plan = Plan::new(properties.clone(), Options { until: Some(until), ..options }).ok();
        let report = plan.and_then(|plan| loaded.answer(&plan, &watchdog, &watchdog).ok());
        report.is_some_and(|report| {
            let is_unbroken = report.results.iter().zip(&properties.properties).all(|(result, property)| {
                // A wait that is cut may be a deadlock.
                let may_be_open = !matches!(property.claim, Claim::DeadlockFree);
                result.trace.is_none() && (may_be_open || result.verdict == Some(Verdict::Holds))
            });
            report.complete && report.stopped_by.is_none() && report.problems.is_empty() && is_unbroken
        })
    };
    let mut doubled = std::iter::successors(Some(1), |time| Some(2 * time));
    let later = doubled.find(|&time| time >= loaded.until.unwrap_or(LONGEST) || !is_covered(time));
    // If no time is too late, what was cut short is a search for odds, of which these say nothing.
    let mut later = later.filter(|&time| time < LONGEST)?;
    let mut covered = later / 2;
    later = later.min(loaded.until.unwrap_or(LONGEST));
    for _ in 0..HALVINGS {
        let middle = covered.midpoint(later);
        *(if middle > covered && is_covered(middle) { &mut covered } else { &mut later }) = middle;
    }
    (covered > 0).then_some(covered)
}
