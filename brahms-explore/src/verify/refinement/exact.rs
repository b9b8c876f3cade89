//! A search whose paths have just the traces of the model's runs.
//!
//! Where time is not observed, zones will do if none is dropped for a larger one and no time left is forgotten.

use std::cell::RefCell;

use brahms_model::analysis::widest_spread;
use brahms_model::ir::Value;

use super::Mode;
use super::observed::Observer;
use crate::checks;
use crate::graph::Graph;
use crate::limits::{AtMost, Counts, Limit};
use crate::search::zones::{self, Precision, Suspension, Zones};
use crate::space::Space;
use crate::subject::Run;
use crate::verify::campaign::WEIGHT_OF_A_ZONE;
use crate::verify::hunt::{Chase, Hunter};
use crate::verify::inquiry::{Doubt, Inquiry};
use crate::verify::judge::Judge;
use crate::verify::replay::{Claimed, Replayer};
use crate::verify::witness::Witness;
use crate::verify::{Problem, ProblemKind, Refusal, Shown, Verification};

/// Enough for any symbol or concept of a small model, and for integers up to 4,095.
const FEW_DIGITS: u8 = 16;
/// From this many zones, each larger batch is a reason to try whether seconds cost less.
const MANY_ZONES: u64 = 15_000;

pub trait Explored {
    fn graph(&self) -> &Graph;

    /// Its counts, whether it is complete, and the limit that stopped it.
    fn extent(&self) -> (Counts, bool, Option<Limit>);

    fn errors(&mut self) -> Result<Vec<Problem>, Refusal>;

    /// `check` is given the run as the simulator has it, and says how much of that to show.
    fn show(&mut self, run: &Run, check: Check) -> Result<Shown, Refusal>;
}

type Check<'c> = &'c mut dyn FnMut(&Witness) -> Result<Run, Refusal>;
type Decided<'d> = &'d dyn Fn(&Graph, &Observer) -> bool;
type Conclude<'c, T> = &'c mut dyn FnMut(&mut dyn Explored, &Observer) -> Result<T, Refusal>;

/// Explores until `decided` is satisfied with part of the graph, and lends the result to `conclude`.
pub fn explore<T>(
    side: Verification,
    mode: Mode,
    decided: Decided,
    conclude: Conclude<T>,
) -> Result<T, Refusal> {
    let mut attempts =
        [FEW_DIGITS, Value::DIGITS].into_iter().map(|digits| Observer::new(side, mode, digits));
    let found = attempts.find_map(|observer| {
        let (observer, verification) = (&observer, Verification { plan: &observer.plan, ..side });
        let hunter = Hunter::new(verification);
        let search_limits = &Chase::new(&hunter, Vec::new(), 1);
        let stops = |graph: &Graph| observer.needs_more_digits(graph) || decided(graph, observer);
        let search =
            Search { verification: Verification { search_limits, ..verification }, observer, stops: &stops };
        search.run(&mut |explored| {
            (!observer.needs_more_digits(explored.graph())).then(|| conclude(explored, observer))
        })
    });
    found.expect("every value has so many digits")
}

struct Search<'s> {
    verification: Verification<'s>,
    observer: &'s Observer<'s>,
    stops: &'s dyn Fn(&Graph) -> bool,
}

impl<'s> Search<'s> {
    fn run<T>(&self, conclude: &mut dyn FnMut(&mut dyn Explored) -> T) -> T {
        let Verification { program, plan, .. } = self.verification;
        let is_wide = |least| widest_spread(program.model(), program.values()) >= least as f64;
        let suits_zones = !self.observer.mode.timed && !plan.options.unreduced;
        let by_zones = suits_zones && plan.options.reductions.zones_from.is_some_and(is_wide);
        let found = by_zones.then(|| self.by_zones(conclude)).flatten();
        found.or_else(|| self.by_seconds(u64::MAX, conclude)).expect("no search has so many states")
    }

    /// `None` if it would need more states.
    fn by_seconds<T>(&self, most: u64, conclude: &mut dyn FnMut(&mut dyn Explored) -> T) -> Option<T> {
        let search_limits = &AtMost(self.verification.search_limits, most);
        let verification = Verification { search_limits, ..self.verification };
        let space = verification.explore(self.observer.question(), &mut |graph| (self.stops)(graph));
        let is_given_up = most < u64::MAX && space.limit().is_some();
        (!is_given_up).then(|| conclude(&mut BySeconds { verification: self.verification, space: &*space }))
    }

    /// `None` if no zones are exact.
    fn by_zones<T>(&self, conclude: &mut dyn FnMut(&mut dyn Explored) -> T) -> Option<T> {
        let mut precision = Precision { every_zone: true, counts_instants: true, ..Precision::default() };
        let (verification, conclude) = (self.verification, RefCell::new(conclude));
        loop {
            let mut stop = |zones: &mut Zones| match zones.counts().states {
                _ if !zones.is_exact() || (self.stops)(&zones.graph) => Some(None),
                count @ MANY_ZONES.. => {
                    self.by_seconds(WEIGHT_OF_A_ZONE * count, *conclude.borrow_mut()).map(Some)
                }
                _ => None,
            };
            let (question, limits) = (self.observer.question(), verification.search_limits);
            let found = zones::explore(question, &[], &precision, limits, &mut stop, |zones, by_seconds| {
                match by_seconds.flatten() {
                    Some(found) => Ok(found),
                    None if !zones.is_exact() => Err(zones.blurred.clone()),
                    None => Ok(conclude.borrow_mut()(&mut Inquiry {
                        zones,
                        narrow: Graph::default(),
                        verification,
                    })),
                }
            });
            let blurred = match found {
                Ok(found) => return Some(found),
                Err(blurred) => blurred,
            };
            let known = precision.suspensions.len();
            precision.suspensions.extend(blurred.into_iter().map(|activity| (activity, Suspension::Split)));
            if precision.suspensions.len() == known {
                return None;
            }
        }
    }
}

struct BySeconds<'s, 'q> {
    verification: Verification<'s>,
    space: &'s dyn Space<'q>,
}

impl Explored for BySeconds<'_, '_> {
    fn graph(&self) -> &Graph {
        self.space.graph()
    }

    fn extent(&self) -> (Counts, bool, Option<Limit>) {
        (self.space.counts(), self.space.complete(), self.space.limit())
    }

    fn errors(&mut self) -> Result<Vec<Problem>, Refusal> {
        let mut problems = Judge::new(self.verification, self.space).problems()?;
        problems.retain(|problem| problem.kind == ProblemKind::Error);
        Ok(problems)
    }

    fn show(&mut self, run: &Run, check: Check) -> Result<Shown, Refusal> {
        let replayer = Replayer { verification: self.verification, space: self.space };
        let shown = replayer.show(run, Claimed::Ending)?;
        if !shown.truncated {
            check(&Witness::of_script(self.verification, replayer.script(run)?))?;
        }
        Ok(shown)
    }
}

impl Explored for Inquiry<'_, '_, '_> {
    fn graph(&self) -> &Graph {
        &self.zones.graph
    }

    fn extent(&self) -> (Counts, bool, Option<Limit>) {
        (self.zones.counts(), self.zones.is_complete(), self.zones.limit)
    }

    fn errors(&mut self) -> Result<Vec<Problem>, Refusal> {
        let runs = checks::runs_to_errors(&self.subject(), |node| self.zones.error_place(node));
        self.problems(runs.unwrap_or_default()).map_err(fault)
    }

    fn show(&mut self, run: &Run, check: Check) -> Result<Shown, Refusal> {
        let witness = self.witness(run, None).map_err(fault)?;
        Replayer { verification: self.verification, space: &witness }.show(&check(&witness)?, Claimed::Ending)
    }
}

fn fault(doubt: Doubt) -> Refusal {
    match doubt {
        Doubt::Refusal(refusal) => refusal,
        _ => Refusal::Internal("a path of exact zones has no timing".to_owned()),
    }
}
