//! Rewards as a number for each state.

use brahms_explore::graph::{End, Graph, NodeId};
use brahms_explore::minimise::Rises;
use brahms_explore::quantities::{Form, Query};
use brahms_model::ir::{AtomId, Earning, Properties, Reward};

pub struct Structure {
    pub name: String,
    reward: Reward,
    /// For each formula of `each time`: where it counts, and how much.
    lumps: Vec<(AtomId, f64)>,
    /// Whether a run that has ended goes on earning, a second for each step.
    goes_on: bool,
}

impl Structure {
    pub fn time() -> Self {
        Self { name: "time".to_owned(), reward: Reward::time(), lumps: Vec::new(), goes_on: false }
    }

    /// Those that a query needs, besides time.
    pub fn of(index: usize, query: &Query, rises: &mut Rises, properties: &mut Properties) -> Vec<Self> {
        let goes_on = matches!(query.form, Form::LongRun { .. });
        let each = query.rewards().into_iter().enumerate().filter_map(|(place, reward)| {
            let reward = reward.filter(|it| goes_on || !it.is_time())?.clone();
            let lumps =
                reward.formulas(Earning::EachTime).map(|(amount, it)| (rises.atom(properties, it), amount));
            Some(Self { name: Self::name(index, place), lumps: lumps.collect(), reward, goes_on })
        });
        each.collect()
    }

    /// Of a query's first reward, or of its second.
    pub fn name(index: usize, place: usize) -> String {
        format!("q{index}_{}", ["first", "second"][place])
    }

    pub fn at(&self, graph: &Graph, node: NodeId) -> f64 {
        let has_ended = self.goes_on && matches!(graph.end(node), Some(End::Finished { .. }));
        let (seconds, valuation) =
            (if has_ended { 1 } else { graph.shape(node).delay }, graph.valuation(node));
        let rate = self.reward.earned(Earning::PerSecond, |it| valuation.satisfies(it));
        self.lumps.iter().filter(|it| valuation.get(it.0)).fold(rate * seconds as f64, |sum, it| sum + it.1)
    }
}
