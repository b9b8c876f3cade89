//! Probabilities, rewards and games, each between sound bounds.
//!
//! Every query rests on one kind of game: a *seeker* wants to reach a goal, or to reach it cheaply, against an
//! opponent and chance. That is solved `backward`, one strongly connected component at a time. A `long_run`, a
//! `quantile` and a `trade` between two objectives are each made of several such games.

mod answer;
mod arena;
mod backward;
mod chain;
mod contraction;
mod cyclic;
mod ledger;
mod long_run;
mod loops;
mod luck;
mod quantile;
mod query;
mod regions;
mod response;
mod sweeps;
#[cfg(test)]
mod tests;
mod trade;
mod twins;
mod wide;

use brahms_model::ir::{Optimum, Reward};

pub use answer::{Answer, Doubt, PRECISION, are_close};
pub use luck::{can_fail_by_luck, fails_only_with_probability_zero, has_loop_in_an_instant};
pub(crate) use luck::{end_components, standstills};
pub use query::{Form, Query, prepare};

use crate::graph::{Branching, End, Graph, NodeId, Shape};
use crate::limits::{Limit, Limits, Pace};
use arena::{Arena, Bounds, Picks, Role, Stakes};
use backward::Solver;
use ledger::{Ledger, View};
use response::Product;

/// One way of choosing, among those between which a coin is tossed at the start.
#[derive(Clone, Debug)]
pub struct Way {
    pub odds: f64,
    /// Each node that can then come up and whose choice matters, with an index into its successors. With two
    /// objectives a node may be here twice, if its choice depends on which has been decided.
    pub choices: Vec<(NodeId, usize)>,
}

/// What is taken to lie beyond `until`, a run-time error or the edge of the search.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beyond {
    Goal,
    Miss,
}

impl Query {
    /// The graph must have at least [`Query::detail`], and be uniform just if the query is.
    pub fn solve(&self, graph: &Graph, limits: &dyn Limits) -> Answer {
        self.answer(graph, limits, false).0
    }

    /// The answer, and how to choose so as to attain it, unless it [has no strategy](Query::has_no_strategy).
    pub fn solve_with_strategy(&self, graph: &Graph, limits: &dyn Limits) -> (Answer, Vec<Way>) {
        self.answer(graph, limits, true)
    }

    fn answer(&self, graph: &Graph, limits: &dyn Limits, wants_ways: bool) -> (Answer, Vec<Way>) {
        // A way names the nodes of the graph as it is. With no room for a copy, there may be room to solve it.
        let merged = if wants_ways { None } else { twins::merged(graph, &Pace::new(limits)).ok().flatten() };
        let (graph, pace) = (merged.as_ref().unwrap_or(graph), &Pace::new(limits));
        let found = self.find(graph, Solver { pace, precision: PRECISION }, wants_ways);
        let (answer, ways) = found.unwrap_or_else(|_| (self.unknown(), Vec::new()));
        (Answer { limit: pace.stopped_by(), ..answer }, ways)
    }

    fn find(&self, graph: &Graph, solver: Solver, wants_ways: bool) -> Result<(Answer, Vec<Way>), Limit> {
        let (none, stakes) = (&Reward::default(), self.stakes());
        let ledger = &Ledger::new(graph, self.rewards().map(|it| it.unwrap_or(none)), solver.pace)?;
        if let Some((other, bound)) = self.trade.as_deref() {
            return trade::solve([self, other], *bound, ledger, solver, wants_ways);
        }
        let ways = |view: &View, picks: &Picks| {
            Vec::from_iter((wants_ways && !picks.is_empty()).then(|| {
                let mut choices = Vec::new();
                follow(self, view, picks, vec![Graph::START], |_| false, &mut choices);
                Way { odds: 1.0, choices }
            }))
        };
        let view = |beyond| {
            let cut = Role::stop(if beyond == Beyond::Goal { stakes.best() } else { stakes.worst() });
            ledger.view(0, |shape| self.role(graph, shape, cut))
        };
        let is_cut = graph.nodes().any(|node| !matches!(graph.end(node), None | Some(End::Finished { .. })));
        Ok(match &self.form {
            Form::Response { trigger, response, deadline } => {
                let seeks_failure = self.optimum == Optimum::Min;
                let mut product =
                    Product::new(graph, Some(trigger), response, *deadline, seeks_failure, solver.pace);
                let so_far = product.solve(None, solver);
                let [best, worst] = [Beyond::Goal, Beyond::Miss]
                    .map(|it| if product.is_cut() { product.solve(Some(it), solver) } else { so_far });
                (Answer::of_costs(stakes, seeks_failure, so_far, best, worst), Vec::new())
            }
            // Beyond a cut the clock may stop, and then even the ways that lead there do not count.
            Form::LongRun { .. } if is_cut => (self.unknown(), Vec::new()),
            Form::LongRun { .. } => {
                let view = long_run::view(self, ledger);
                let long_run::LongRun { bounds, picks, doubt } = long_run::solve(&view, solver)?;
                let answer = Answer::between(bounds.low, bounds.high);
                if !(wants_ways && answer.conclusive && bounds.high.is_finite()) {
                    (Answer { doubt: doubt.filter(|_| !answer.conclusive), ..answer }, Vec::new())
                } else if long_run::may_stop_the_clock(self, &view, &picks, solver.pace)? {
                    (Answer { doubt: Some(Doubt::NoTable), ..answer }, Vec::new())
                } else {
                    (answer, ways(&view, &picks))
                }
            }
            &Form::Quantile { probability, .. } => {
                let (late, creeps) = quantile::solve(&view(Beyond::Miss), probability, solver);
                let soon =
                    if is_cut { quantile::solve(&view(Beyond::Goal), probability, solver).0 } else { late };
                (
                    Answer {
                        doubt: (creeps && !is_cut).then_some(Doubt::Creeps),
                        ..Answer::between(soon.low, late.high)
                    },
                    Vec::new(),
                )
            }
            Form::Reach { .. } | Form::Expected { .. } => {
                let is_reward = stakes == Stakes::Reward;
                let [usual, other] =
                    if is_reward { [Beyond::Goal, Beyond::Miss] } else { [Beyond::Miss, Beyond::Goal] };
                let start = |cost: Bounds| stakes.after(ledger.at_start[0], cost);
                let (so_far, ways) = {
                    let view = view(usual);
                    let solution = solver.solve(&view, stakes);
                    (start(solution.start), ways(&view, &solution.picks))
                };
                let opposite = if is_cut { start(solver.solve(&view(other), stakes).start) } else { so_far };
                let (best, worst) = if is_reward { (so_far, opposite) } else { (opposite, so_far) };
                (Answer::of_costs(stakes, self.is_negated(), so_far, best, worst), ways)
            }
        })
    }

    fn unknown(&self) -> Answer {
        let is_chance = matches!(self.form, Form::Reach { .. } | Form::Response { .. });
        Answer::between(0.0, if is_chance { 1.0 } else { f64::INFINITY })
    }

    fn stakes(&self) -> Stakes {
        if self.form.reward().is_some() { Stakes::Reward } else { Stakes::Probability }
    }

    fn asker_seeks(&self) -> bool {
        match self.form {
            Form::Reach { negated, .. } => (self.optimum == Optimum::Max) != negated,
            _ => self.optimum == Optimum::Min,
        }
    }

    /// In the game for a goal.
    fn role(&self, graph: &Graph, shape: &Shape, cut: Role) -> Role {
        let (goal, miss) = (Role::stop(self.stakes().best()), Role::stop(self.stakes().worst()));
        if shape.branching == Branching::End(End::Unexplored) {
            return cut;
        }
        let valuation = &graph.valuations()[shape.valuation as usize];
        match &self.form {
            form if form.goal().is_some_and(|it| valuation.satisfies(it)) => return goal,
            Form::Reach { through, .. } if !valuation.satisfies(through) => return miss,
            _ => {}
        }
        match shape.branching {
            Branching::End(End::Finished { .. }) => miss,
            Branching::End(End::Until) if self.over_by_until => miss,
            Branching::End(_) => cut,
            Branching::Chance(_) => Role::Chance,
            _ if self.chooses(&shape.branching) == self.asker_seeks() => Role::Seeker,
            _ => Role::Opponent,
        }
    }
}

/// Adds the asker's choices that can come up under some picks, and gives the nodes at which play then stops.
fn follow(
    query: &Query,
    view: &View,
    picks: &Picks,
    mut waiting: Vec<NodeId>,
    stops_at: impl Fn(NodeId) -> bool,
    choices: &mut Vec<(NodeId, usize)>,
) -> Vec<NodeId> {
    let (mut seen, mut stops) = (vec![false; view.node_count()], Vec::new());
    while let Some(node) = waiting.pop() {
        let successors = view.successors(node);
        let is_own = view.ledger.shape(node).is_some_and(|shape| query.chooses(&shape.branching));
        match successors.iter().position(|&it| is_own && Some(it) == picks[node as usize]) {
            _ if std::mem::replace(&mut seen[node as usize], true) => {}
            _ if stops_at(node) => stops.push(node),
            Some(index) if view.is_choice(node) => {
                choices.push((node, index));
                waiting.push(successors[index]);
            }
            _ => waiting.extend(successors),
        }
    }
    stops
}
