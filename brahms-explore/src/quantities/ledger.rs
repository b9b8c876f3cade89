//! A state graph with what is earned in it, and the arenas that are played on that.

use brahms_model::ir::{Double, Earning, Reward};
use rustc_hash::FxHashMap;

use super::arena::{Arena, Role};
use crate::graph::{Branching, End, Graph, NodeId, Shape, Valuation};
use crate::limits::{Limit, Pace};

/// An amount of each of two rewards.
pub type Earned = [f64; 2];

/// The graph's nodes, and after them one on each edge that makes a formula of `each time` true.
pub struct Ledger<'a> {
    pub graph: &'a Graph,
    /// For each second, by valuation.
    rates: Vec<Earned>,
    /// Each with the target of its edge.
    lumps: Vec<(NodeId, Earned)>,
    /// The graph's targets with those in their places, if there are any.
    targets: Vec<NodeId>,
    /// For what is true from the start.
    pub at_start: Earned,
}

impl<'a> Ledger<'a> {
    /// In which nothing is earned.
    pub fn empty(graph: &'a Graph) -> Self {
        let rates = vec![[0.0; 2]; graph.valuations().len()];
        Self { graph, rates, lumps: Vec::new(), targets: Vec::new(), at_start: [0.0; 2] }
    }

    pub fn new(graph: &'a Graph, rewards: [&Reward; 2], pace: &Pace) -> Result<Self, Limit> {
        let rate = |at: &Valuation| rewards.map(|it| it.earned(Earning::PerSecond, |it| at.satisfies(it)));
        let mut ledger = Self { rates: graph.valuations().iter().map(rate).collect(), ..Self::empty(graph) };
        if rewards.iter().all(|reward| reward.formulas(Earning::EachTime).next().is_none()) {
            return Ok(ledger);
        }
        let lump = |before: Option<NodeId>, node: NodeId| {
            let is_true = |node, formula: &_| graph.valuation(node).satisfies(formula);
            rewards.map(|reward| {
                reward.earned(Earning::EachTime, |it| {
                    is_true(node, it) && !before.is_some_and(|node| is_true(node, it))
                })
            })
        };
        let is_known = |node| graph.end(node) != Some(End::Unexplored);
        ledger.at_start = if is_known(Graph::START) { lump(None, Graph::START) } else { [0.0; 2] };
        ledger.targets = pace.table(0, graph.edge_count())?;
        let mut known = FxHashMap::default();
        for node in graph.nodes() {
            pace.grow(1, 48 * ledger.lumps.len())?;
            for (edge, &target) in (graph.first_edge(node)..).zip(graph.successors(node)) {
                let change = [node, target].map(|it| graph.shape(it).valuation);
                ledger.targets[edge] = target;
                if change[0] != change[1] && is_known(target) {
                    let earned = *known.entry(change).or_insert_with(|| lump(Some(node), target));
                    if earned != [0.0; 2] {
                        ledger.targets[edge] = ledger.node_count() as NodeId;
                        ledger.lumps.push((target, earned));
                    }
                }
            }
        }
        Ok(ledger)
    }

    pub fn node_count(&self) -> usize {
        self.graph.node_count() + self.lumps.len()
    }

    /// That of a node of the graph.
    pub fn shape(&self, node: NodeId) -> Option<&'a Shape> {
        self.lump(node).is_none().then(|| self.graph.shape(node))
    }

    /// On leaving a node.
    pub fn earned(&self, node: NodeId) -> Earned {
        self.lump(node).map_or_else(|| self.over_the_wait(self.graph.shape(node)), |lump| lump.1)
    }

    pub fn rates(&self, shape: &Shape) -> Earned {
        self.rates[shape.valuation as usize]
    }

    /// The arena whose costs are one of the two rewards.
    pub fn view(&self, reward: usize, role: impl Fn(&Shape) -> Role) -> View<'_> {
        let shapes = self.graph.shapes().iter().map(|it| (role(it), self.over_the_wait(it)[reward]));
        View { ledger: self, reward, shapes: shapes.collect() }
    }

    fn over_the_wait(&self, shape: &Shape) -> Earned {
        self.rates(shape).map(|rate| rate * shape.delay as f64)
    }

    #[inline]
    fn lump(&self, node: NodeId) -> Option<&(NodeId, Earned)> {
        self.lumps.get((node as usize).checked_sub(self.graph.node_count())?)
    }
}

/// A ledger as an arena, with nothing copied.
pub struct View<'a> {
    pub ledger: &'a Ledger<'a>,
    reward: usize,
    /// The role and the price of each shape.
    shapes: Vec<(Role, f64)>,
}

impl Arena for View<'_> {
    fn node_count(&self) -> usize {
        self.ledger.node_count()
    }

    #[inline]
    fn role(&self, node: NodeId) -> Role {
        match self.ledger.lump(node) {
            Some(_) => Role::Seeker,
            None => self.shapes[self.ledger.graph.shape_index(node)].0,
        }
    }

    #[inline]
    fn successors(&self, node: NodeId) -> &[NodeId] {
        let Ledger { graph, lumps, targets, .. } = self.ledger;
        match self.ledger.lump(node) {
            Some((target, _)) => std::slice::from_ref(target),
            None if matches!(self.role(node), Role::Stop(_)) => &[],
            None if lumps.is_empty() => graph.successors(node),
            None => &targets[graph.first_edge(node)..][..graph.shape(node).degree as usize],
        }
    }

    fn odds(&self, node: NodeId) -> &[Double] {
        if let Some(Shape { branching: Branching::Chance(odds), .. }) = self.ledger.shape(node) {
            odds
        } else {
            &[]
        }
    }

    #[inline]
    fn price(&self, node: NodeId) -> f64 {
        match self.ledger.lump(node) {
            Some((_, earned)) => earned[self.reward],
            None => self.shapes[self.ledger.graph.shape_index(node)].1,
        }
    }
}
