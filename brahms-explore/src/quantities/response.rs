//! `always (a -> eventually b)` and `always (a -> within d (b))`, as reaching a goal in a larger graph
//! that remembers how long the oldest trigger has waited.

use brahms_model::ir::{Formula, Time};

use super::Beyond;
use super::arena::{Arena, Board, Bounds, Role, Stakes};
use super::backward::Solver;
use super::loops::Loops;
use crate::graph::{Branching, End, Graph, NodeId};
use crate::interner::Interner;
use crate::limits::Pace;

/// The seeker makes every free choice.
pub struct Product {
    board: Board,
    /// Each cut, and whether a run that stayed there would reach the seeker's goal.
    cuts: Vec<(NodeId, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    At { node: NodeId, waited: Option<Time> },
    Late,
}

impl Product {
    /// With no trigger, the one response is owed from the start.
    pub fn new(
        graph: &Graph,
        trigger: Option<&Formula>,
        response: &Formula,
        deadline: Option<Time>,
        seeks_failure: bool,
        pace: &Pace,
    ) -> Self {
        let truths: Vec<(bool, bool)> = (graph.valuations().iter())
            .map(|it| (trigger.is_some_and(|trigger| it.satisfies(trigger)), it.satisfies(response)))
            .collect();
        let enter = |node: NodeId, waited: Option<Time>| {
            let waited = match truths[graph.shape(node).valuation as usize] {
                _ if graph.end(node) == Some(End::Unexplored) => waited,
                (_, true) => None,
                (triggered, false) => waited.or(triggered.then_some(0)),
            };
            State::At { node, waited }
        };
        let outcome = |kept: bool| Bounds::exactly(cost(kept != seeks_failure));
        let mut product = Self { board: Board::default(), cuts: Vec::new() };
        let mut states = Interner::default();
        states.intern(&enter(Graph::START, trigger.is_none().then_some(0)));
        while let Some(&state) = states.items.get(product.board.node_count()) {
            let index = product.board.node_count();
            let is_stopped = pace.stopped_by().is_some() || pace.grow(1, 64 * index).is_err();
            let State::At { node, waited } = state else {
                product.board.push_stop(outcome(false));
                continue;
            };
            let shape = graph.shape(node);
            let is_late_after =
                |delay: Time| waited.zip(deadline).is_some_and(|(it, most)| delay > most - it);
            match graph.end(node) {
                Some(End::Finished { .. }) => product.board.push_stop(outcome(waited.is_none())),
                Some(End::Until) if is_late_after(1) => product.board.push_stop(outcome(false)),
                None if is_late_after(shape.delay) => {
                    product.board.push(Role::Seeker, 0.0, [states.intern(&State::Late)], &[]);
                }
                None if !is_stopped => {
                    let waited = waited.map(|it| if deadline.is_some() { it + shape.delay } else { 0 });
                    let successors =
                        graph.successors(node).iter().map(|&it| states.intern(&enter(it, waited)));
                    match &shape.branching {
                        Branching::Chance(odds) => product.board.push(Role::Chance, 0.0, successors, odds),
                        _ => product.board.push(Role::Seeker, 0.0, successors, &[]),
                    }
                }
                _ => {
                    product.cuts.push((index as NodeId, waited.is_none() != seeks_failure));
                    product.board.push_stop(outcome(waited.is_none()));
                }
            }
        }

        // A run that never stops fails exactly if, from some point on, a response is always owed.
        let owes = |node: NodeId| !matches!(states.items[node as usize], State::At { waited: None, .. });
        let loops = Loops::find(&product.board, |node| !seeks_failure || owes(node), pace);
        if loops.is_err() {
            // Without the loops nothing is known, even of the start.
            product.cuts.push((0, !seeks_failure));
        }
        for members in loops.into_iter().flat_map(|loops| loops.all) {
            if seeks_failure || !members.iter().all(|&member| owes(member)) {
                members.into_iter().for_each(|member| product.board.stop(member, cost(true)));
            }
        }
        product
    }

    pub fn is_cut(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// With nothing given to lie beyond the cuts, a run stays where it was cut.
    pub fn solve(&mut self, beyond: Option<Beyond>, solver: Solver) -> Bounds {
        for &(node, at_goal) in &self.cuts {
            self.board.stop(node, cost(beyond.map_or(at_goal, |it| it == Beyond::Goal)));
        }
        solver.solve(&self.board, Stakes::Probability).start
    }
}

fn cost(at_goal: bool) -> f64 {
    if at_goal { Stakes::Probability.best() } else { Stakes::Probability.worst() }
}
