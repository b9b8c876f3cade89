//! Probabilities, expected times and games, each between sound bounds.
//!
//! Every query becomes one kind of game: a *seeker* wants to reach a goal, or to reach it soon, against an
//! opponent and chance. It is solved backwards, one strongly connected component at a time.

mod arena;
mod backward;
mod chain;
mod components;
mod cyclic;
mod query;
mod regions;
mod response;
#[cfg(test)]
mod tests;
mod wide;

use brahms_model::analysis::{Pattern, Response, Trigger};
use brahms_model::ir::{Claim, Optimum};

pub use query::{Form, Query, prepare};

use crate::graph::{Branching, End, Graph, NodeId, Shape};
use crate::limits::{Limit, Limits, Pace};
use arena::{Bounds, Measure, Role, View};
use backward::Solution;
use response::Product;

/// The most by which the bounds of a conclusive answer differ; relative, above 1.
pub const PRECISION: f64 = 1e-6;

/// The value of a query, which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// It counts only what came before any cut, and has no more digits than are known.
    pub value: f64,
    /// The bounds allow for anything beyond a cut.
    pub lower: f64,
    pub upper: f64,
    /// Whether the bounds are within [`PRECISION`].
    pub conclusive: bool,
    /// The limit that stopped the solver.
    pub limit: Option<Limit>,
}

/// What whoever chooses at a node should do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// The outcome is settled by the time that a run is here.
    Decided,
    /// Every successor is as good as any other, or chance picks.
    Any,
    Take(NodeId),
}

/// What is taken to lie beyond `until`, a run-time error or the edge of the search.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beyond {
    Goal,
    Miss,
}

impl Query {
    /// The graph must have at least [`Query::detail`].
    pub fn solve(&self, graph: &Graph, limits: &dyn Limits) -> Answer {
        let Form::Response { trigger, response, deadline } = &self.form else {
            return self.solve_on_graph(graph, limits).0;
        };
        let seeks_failure = self.optimum == Optimum::Min;
        let mut product = Product::new(graph, Some(trigger), response, *deadline, seeks_failure, limits);
        let so_far = product.solve(None, limits);
        let cut =
            product.is_cut().then(|| [Beyond::Goal, Beyond::Miss].map(|it| product.solve(Some(it), limits)));
        let [best, worst] = cut.as_ref().map_or([&so_far; 2], |[best, worst]| [best, worst]);
        let mut answer = Answer::new(Measure::Probability, seeks_failure, &so_far, best, worst);
        answer.limit = answer.limit.or(product.limit);
        answer
    }

    /// The answer, and advice for each node, following which attains the value. There is no advice for a form
    /// that needs memory.
    pub fn solve_with_strategy(&self, graph: &Graph, limits: &dyn Limits) -> (Answer, Vec<Advice>) {
        if self.needs_memory() {
            (self.solve(graph, limits), Vec::new())
        } else {
            self.solve_on_graph(graph, limits)
        }
    }

    fn solve_on_graph(&self, graph: &Graph, limits: &dyn Limits) -> (Answer, Vec<Advice>) {
        let (measure, beyond, other) = match self.form {
            Form::Time { .. } => (Measure::Time, Beyond::Goal, Beyond::Miss),
            _ => (Measure::Probability, Beyond::Miss, Beyond::Goal),
        };
        let solve = |beyond| {
            let view = View::new(graph, measure, |shape| self.role(graph, shape, measure, beyond));
            backward::solve(&view, measure, limits)
        };
        let so_far = solve(beyond);
        let is_cut = graph.nodes().any(|node| !matches!(graph.end(node), None | Some(End::Finished { .. })));
        let opposite = is_cut.then(|| solve(other));
        let opposite = opposite.as_ref().unwrap_or(&so_far);
        let (best, worst) = if beyond == Beyond::Goal { (&so_far, opposite) } else { (opposite, &so_far) };
        (Answer::new(measure, self.is_negated(), &so_far, best, worst), so_far.advice)
    }

    fn role(&self, graph: &Graph, shape: &Shape, measure: Measure, beyond: Beyond) -> Role {
        let (goal, miss) = (Role::stop(measure.best()), Role::stop(measure.worst()));
        let cut = if beyond == Beyond::Goal { goal } else { miss };
        if shape.branching == Branching::End(End::Unexplored) {
            return cut;
        }
        let valuation = &graph.valuations()[shape.valuation as usize];
        match &self.form {
            Form::Reach { goal: wanted, .. } | Form::Time { goal: wanted } if valuation.satisfies(wanted) => {
                return goal;
            }
            Form::Reach { through, .. } if !valuation.satisfies(through) => return miss,
            _ => {}
        }
        let asker_seeks = match measure {
            Measure::Probability => (self.optimum == Optimum::Max) != self.is_negated(),
            Measure::Time => self.optimum == Optimum::Min,
        };
        match shape.branching {
            Branching::End(End::Finished { .. }) => miss,
            Branching::End(End::Until) if self.over_by_until => miss,
            Branching::End(_) => cut,
            Branching::Chance(_) => Role::Chance,
            _ if self.chooses(&shape.branching) == asker_seeks => Role::Seeker,
            _ => Role::Opponent,
        }
    }
}

impl Answer {
    /// From the costs with each cut taken as it stands, as a goal and as a miss.
    fn new(measure: Measure, negated: bool, so_far: &Solution, best: &Solution, worst: &Solution) -> Self {
        let as_asked = |Bounds { low, high }: Bounds| match measure {
            Measure::Time => (low, high),
            Measure::Probability if !negated => (0.0 - high, 0.0 - low),
            Measure::Probability if low == high && (low == 0.0 || low == -1.0) => (1.0 + low, 1.0 + low),
            Measure::Probability => ((1.0 + low).next_down().max(0.0), (1.0 + high).next_up().min(1.0)),
        };
        let (lower, upper) = as_asked(Bounds { low: best.start.low, high: worst.start.high });
        let (low, high) = as_asked(so_far.start);
        let mut value = shortest_decimal(low, high);
        if measure == Measure::Probability && low < high {
            // Only the graph may say "never" or "surely".
            value = value.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down());
        }
        let conclusive = lower == upper || upper - lower <= PRECISION * lower.max(1.0);
        Self { value, lower, upper, conclusive, limit: so_far.limit.or(best.limit).or(worst.limit) }
    }
}

fn shortest_decimal(low: f64, high: f64) -> f64 {
    if low == high || high.is_infinite() {
        return low;
    }
    let middle = low.midpoint(high);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.into_iter().find(|number| (low..=high).contains(number)).unwrap_or(middle)
}

/// Whether [`fails_only_with_probability_zero`] can be true of a claim.
pub fn can_fail_by_luck(claim: &Claim) -> bool {
    match claim {
        Claim::Terminates | Claim::DivergenceFree => true,
        Claim::Formula(formula) => {
            let patterns = Pattern::split(formula);
            let is_solved = |pattern: &Pattern| {
                matches!(pattern, Pattern::Response(Response { trigger: Trigger::Start, .. }))
                    || Form::of(pattern.clone()).is_some()
            };
            // What breaks `always a` is a finite path, which has some chance.
            patterns.iter().all(is_solved) && patterns.iter().any(|it| !matches!(it, Pattern::Invariant(_)))
        }
        _ => false,
    }
}

/// Whether a claim is known to be true with probability 1, however the free choices are made.
/// The graph must tell chance from free choice.
pub fn fails_only_with_probability_zero(graph: &Graph, claim: &Claim, limits: &dyn Limits) -> bool {
    let is_sure = |pattern| match pattern {
        Pattern::Response(Response { trigger: Trigger::Start, response, deadline: deadline @ Some(_) }) => {
            let mut product = Product::new(graph, None, &response, deadline, true, limits);
            product.solve(Some(Beyond::Goal), limits).start.low == 0.0
        }
        _ => Form::of(pattern).is_some_and(|form| {
            let query = Query { form, optimum: Optimum::Min, team: None, over_by_until: false };
            query.solve(graph, limits).lower == 1.0
        }),
    };
    match claim {
        Claim::Formula(formula) => Pattern::split(formula).into_iter().all(is_sure),
        Claim::Terminates => {
            backward::solve(&until_finished(graph), Measure::Time, limits).start.high.is_finite()
        }
        Claim::DivergenceFree => {
            graph.nodes().all(|node| graph.end(node) != Some(End::Unexplored))
                && standstills(graph, |_| true, &Pace::new(limits)).is_ok_and(|loops| loops.is_empty())
        }
        _ => false,
    }
}

/// The largest sets of allowed nodes in which the free choices can keep the clock still, whatever chance does.
pub(crate) fn standstills(
    graph: &Graph,
    allowed: impl Fn(NodeId) -> bool,
    pace: &Pace,
) -> Result<Vec<Vec<NodeId>>, Limit> {
    let is_still = |node| graph.shape(node).delay == 0 && allowed(node);
    components::end_components(&until_finished(graph), is_still, pace)
}

fn until_finished(graph: &Graph) -> View<'_> {
    View::new(graph, Measure::Time, |shape| match shape.branching {
        Branching::End(End::Finished { .. }) => Role::stop(0.0),
        Branching::End(_) => Role::stop(f64::INFINITY),
        Branching::Chance(_) => Role::Chance,
        _ => Role::Opponent,
    })
}
