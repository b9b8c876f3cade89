//! Runs that are cut where no continuation could satisfy a formula, though no one part of it is yet broken.
//!
//! All the states of the formula's automaton are followed at once, as in Kupferman and Vardi, "Model checking
//! of safety properties", 2001.

use brahms_model::ir::{Formula, Time};
use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Automaton, Effort, Term};
use super::normal::Normal;
use super::{MAX_OPTIONAL_STEPS, free};
use crate::graph::{End, Graph, NodeId};
use crate::interner::Interner;
use crate::subject::{Run, Stop, Subject};

pub(super) fn doomed_run(subject: &Subject, formula: &Formula) -> Result<Option<Run>, Stop> {
    let Subject { graph, properties, pace, .. } = subject;
    let mut automaton = Automaton::new(Normal::new(formula, true), Effort::new(pace, MAX_OPTIONAL_STEPS));
    let letters = automaton.letters(subject);
    let last_boundary = free::boundaries(properties, &automaton).last().copied().unwrap_or(0);
    let mut sets = Interner::<Vec<Term>>::default();
    let set = sets.intern(&vec![Term { next: automaton.start(), ..Term::default() }]);
    let mut visits = vec![Visit { node: Graph::START, set, clock: 0, parent: 0 }];
    let (mut seen, mut hopeful) = (FxHashSet::default(), FxHashSet::default());
    let mut passed = FxHashMap::default();
    for at in 0.. {
        let Some(&Visit { node, set, clock, .. }) = visits.get(at) else { break };
        let (letter, end) = (letters[graph.shape_index(node)], graph.end(node));
        let mended = |term: &Term| automaton.met_by_repeating(&term.next, letter);
        let delay = match end {
            Some(End::Finished { .. }) => continue,
            Some(End::Unexplored) if subject.complete => continue,
            Some(End::Until | End::Error) if sets.items[set as usize].iter().any(mended) => continue,
            Some(End::Until) => 1,
            _ => graph.shape(node).delay,
        };
        let after = match passed.get(&(set, letter, delay)) {
            _ if end == Some(End::Unexplored) => set,
            Some(&after) => after,
            None => {
                let after = sets.intern(&automaton.pass(sets.items[set as usize].clone(), letter, delay)?);
                *passed.entry((set, letter, delay)).or_insert(after)
            }
        };
        let clock = clock.saturating_add(delay).min(last_boundary);
        if end.is_some() && hopeful.insert((after, clock)) {
            let mut doomed = true;
            for term in &sets.items[after as usize] {
                doomed = doomed
                    && free::satisfy(properties, &mut automaton, term.next.clone(), clock, pace)?.is_none();
            }
            if doomed {
                return Ok(Some(run_to(&visits, at)));
            }
        }
        for &target in graph.successors(node) {
            automaton.effort.spend(4)?;
            if seen.insert((target, after)) {
                visits.push(Visit { node: target, set: after, clock, parent: at });
            }
        }
    }
    Ok(None)
}

struct Visit {
    node: NodeId,
    set: u32,
    clock: Time,
    parent: usize,
}

fn run_to(visits: &[Visit], last: usize) -> Run {
    let back = std::iter::successors(Some(last), |&at| (at > 0).then(|| visits[at].parent));
    let mut path: Vec<NodeId> = back.map(|at| visits[at].node).collect();
    path.reverse();
    Run { path, loop_from: None }
}
