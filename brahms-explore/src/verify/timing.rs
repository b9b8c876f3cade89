//! Finds whole seconds for the instants of a path, so that each activity lasts as long as it may.

use std::ops::Range;

use brahms_model::ir::Time;
use microlp::{ComparisonOp, OptimizationDirection, Problem};

/// Bounds on a sum of the times of some stretches between instants, each with a factor.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub terms: Vec<(i64, Range<usize>)>,
    pub least: Time,
    pub most: Time,
}

/// A longer path is not given to the solver of linear programs.
const MOST_INSTANTS: usize = 3_000;

/// Early times that meet the constraints. Instant 0 is at 0.
pub(super) fn solve(instants: usize, constraints: &[Constraint]) -> Option<Vec<Time>> {
    let meets = |times: &Vec<Time>| constraints.iter().all(|constraint| constraint.is_met(times));
    let earliest = earliest(instants, constraints)?;
    if meets(&earliest) { Some(earliest) } else { linear_program(instants, constraints).filter(meets) }
}

impl Constraint {
    pub fn between(from: usize, to: usize, least: Time, most: Time) -> Self {
        Self { terms: vec![(1, from..to)], least, most }
    }

    /// With each list of stretches, its factor.
    pub fn sum(lists: &[(i64, &[Range<usize>])], least: Time, most: Time) -> Self {
        let terms = lists.iter().flat_map(|&(factor, list)| list.iter().map(move |it| (factor, it.clone())));
        Self { terms: terms.collect(), least, most }
    }

    fn is_met(&self, times: &[Time]) -> bool {
        let seconds = |it: &Range<usize>| i128::from(times[it.end].saturating_sub(times[it.start]));
        let total = self.terms.iter().map(|(factor, it)| i128::from(*factor) * seconds(it)).sum();
        (i128::from(self.least)..=self.most.into()).contains(&total)
    }
}

pub(super) fn length(stretches: &[Range<usize>], times: &[Time]) -> Time {
    stretches
        .iter()
        .fold(0, |total: Time, it| total.saturating_add(times[it.end].saturating_sub(times[it.start])))
}

/// By the constraints on one stretch alone, which are differences (Bellman and Ford).
fn earliest(instants: usize, constraints: &[Constraint]) -> Option<Vec<Time>> {
    let mut times: Vec<Time> = vec![0; instants];
    let simple = constraints.iter().filter_map(|it| match &it.terms[..] {
        [(1, stretch)] => Some((stretch, it.least, it.most)),
        _ => None,
    });
    let mut simple: Vec<_> = simple.collect();
    simple.sort_by_key(|it| it.0.end);
    for _ in 0..=instants.min(MOST_INSTANTS) {
        let before = times.clone();
        for (stretch, least, _) in &simple {
            times[stretch.end] = times[stretch.end].max(times[stretch.start].saturating_add(*least));
        }
        for (stretch, _, most) in simple.iter().rev() {
            times[stretch.start] = times[stretch.start].max(times[stretch.end].saturating_sub(*most));
        }
        if times[0] > 0 || times == before {
            return (times[0] == 0).then_some(times);
        }
    }
    None
}

/// A suspended activity runs in several stretches, a look comes after a share of the whole, and a loop ties the stretches at its two ends.
fn linear_program(instants: usize, constraints: &[Constraint]) -> Option<Vec<Time>> {
    if instants > MOST_INSTANTS {
        return None;
    }
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let waits: Vec<_> = (1..instants).map(|_| problem.add_integer_var(1.0, (0.0, f64::INFINITY))).collect();
    for Constraint { terms, least, most } in constraints {
        let mut factors = std::collections::BTreeMap::<usize, f64>::new();
        for (factor, stretch) in terms {
            stretch.clone().for_each(|wait| *factors.entry(wait).or_default() += *factor as f64);
        }
        let terms: Vec<_> = factors
            .into_iter()
            .filter(|it| it.1 != 0.0)
            .map(|(wait, factor)| (waits[wait], factor))
            .collect();
        if !terms.is_empty() {
            problem.add_constraint(&terms, ComparisonOp::Ge, *least as f64);
            if *most < Time::MAX {
                problem.add_constraint(&terms, ComparisonOp::Le, *most as f64);
            }
        }
    }
    let mut options = microlp::SolveOptions::default();
    options.node_limit = Some(2_000);
    let solution = problem.solve_with(options).ok()?.into_solution().ok()?;
    let mut times: Vec<Time> = vec![0];
    waits.iter().for_each(|&wait| {
        times.push(times[times.len() - 1].saturating_add(solution.var_value(wait).round() as Time))
    });
    Some(times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_end_pushes_its_beginning_later() {
        let between = Constraint::between;
        let mut constraints = vec![between(0, 1, 1, 100), between(1, 2, 1, 10), between(0, 2, 50, 50)];
        assert_eq!(solve(3, &constraints), Some(vec![0, 40, 50]));
        constraints[0].most = 39;
        assert_eq!(solve(3, &constraints), None);
    }

    #[test]
    fn the_stretches_of_a_suspended_activity_add_up() {
        let between = Constraint::between;
        let both = |seconds| Constraint::sum(&[(1, &[0..1, 2..3])], seconds, seconds);
        let waits = [between(0, 1, 1, 4), between(1, 2, 7, 7), between(2, 3, 1, 6)];
        assert_eq!(solve(4, &[&waits[..], &[both(10)]].concat()), Some(vec![0, 4, 11, 17]));
        assert_eq!(solve(4, &[&waits[..], &[both(11)]].concat()), None);
    }
}
