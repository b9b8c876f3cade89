//! The costs in the Markov chain that is left when both players have picked their moves.
//!
//! Nodes are eliminated one by one, with no subtraction, so that the rarest exit keeps all its digits
//! (Grassmann, Taksar and Heyman, Operations Research 33, 1985). Where that would fill the chain with edges,
//! what is left is iterated; if that crawls, more is eliminated.

use smallvec::SmallVec;

use super::arena::{Arena, Board, Role};
use super::wide::Wide;
use crate::graph::NodeId;
use crate::limits::Pace;

/// Below this, a [`Wide`] loses digits.
const LEAST_ODDS: f64 = 1e-270;

/// Fills in `costs` where play does not stop, starting from the guesses there. Each step costs `toll` on
/// top of its price. Each equation is met to within `tolerance`; with none, nothing is iterated.
///
/// Gives `None` if play may never stop, or a limit stops it.
pub fn evaluate(
    board: &Board,
    picks: &[NodeId],
    toll: f64,
    tolerance: Option<f64>,
    costs: &mut [Wide],
    pace: &Pace,
) -> Option<()> {
    let mut chain = Chain::new(board, picks, toll, costs, pace)?;
    let mut new_edges_allowed: usize = 0;
    while !chain.remaining.is_empty() {
        if !chain.thin_out(new_edges_allowed, pace)? {
            let sweeps = 50 * new_edges_allowed.isqrt();
            if let Some(tolerance) = tolerance
                && chain.remaining.len() > 200
                && chain.iterate(sweeps, tolerance, costs, pace)?
            {
                break;
            }
            new_edges_allowed = (4 * new_edges_allowed).max(16);
        }
    }
    for &node in chain.eliminated.iter().rev() {
        costs[node as usize] = chain.rows[node as usize].cost(costs);
    }
    Some(())
}

/// Whether nearly all of the chain can be eliminated with few new edges.
pub fn is_thin(board: &Board, picks: &[NodeId], pace: &Pace) -> bool {
    Chain::new(board, picks, 0.0, &vec![Wide::default(); board.node_count()], pace).is_some_and(
        |mut chain| {
            for new_edges_allowed in [0, 16] {
                while !chain.remaining.is_empty() && chain.thin_out(new_edges_allowed, pace) == Some(true) {}
            }
            chain.remaining.len() <= board.node_count() / 100
        },
    )
}

struct Chain {
    rows: Vec<Row>,
    remaining: Vec<NodeId>,
    /// In order.
    eliminated: Vec<NodeId>,
}

/// A node's cost is `constant`, plus the costs of its targets by their weights, divided by all its weight.
/// A loop to itself adds the same to both sides of that equation, so none is kept.
#[derive(Default)]
struct Row {
    constant: Wide,
    /// The weight of the edges to stops.
    leaving: Wide,
    edges: SmallVec<[(NodeId, Wide); 2]>,
    /// It may list nodes that have been eliminated.
    sources: SmallVec<[NodeId; 4]>,
    source_count: u32,
    eliminated: bool,
}

impl Row {
    fn normalise(&mut self) -> Option<()> {
        let total = self.edges.iter().fold(self.leaving, |sum, &(_, weight)| sum + weight);
        if total.get() < LEAST_ODDS {
            return None;
        }
        if total != Wide::from(1.0) {
            (self.constant, self.leaving) = (self.constant / total, self.leaving / total);
            self.edges.iter_mut().for_each(|(_, weight)| *weight = *weight / total);
        }
        Some(())
    }

    /// The row must be normalised.
    fn cost(&self, costs: &[Wide]) -> Wide {
        self.edges.iter().fold(self.constant, |sum, &(target, weight)| sum + weight * costs[target as usize])
    }
}

impl Chain {
    fn new(board: &Board, picks: &[NodeId], toll: f64, costs: &[Wide], pace: &Pace) -> Option<Self> {
        pace.grow(board.node_count(), (size_of::<Row>() + 64) * board.node_count()).ok()?;
        let remaining = board.nodes().filter(|&node| board.role(node).cost().is_none()).collect();
        let mut chain =
            Self { rows: board.nodes().map(|_| Row::default()).collect(), remaining, eliminated: Vec::new() };
        for node in board.nodes() {
            let step = Wide::from(board.price(node)) + Wide::from(toll);
            let mut follow = |target: NodeId, weight: Wide| {
                let row = &mut chain.rows[node as usize];
                row.constant += weight * step;
                if board.role(target).cost().is_some() {
                    row.constant += weight * costs[target as usize];
                    row.leaving += weight;
                } else {
                    chain.link(node, target, weight);
                }
            };
            match board.role(node) {
                Role::Stop(_) => {}
                Role::Seeker | Role::Opponent => follow(picks[node as usize], 1.0.into()),
                Role::Chance => {
                    let edges = board.successors(node).iter().zip(board.odds(node));
                    edges.for_each(|(&target, odds)| follow(target, odds.get().into()));
                }
            }
        }
        Some(chain)
    }

    /// Eliminates each node that would add few enough edges, and gives whether that was a good part of them.
    fn thin_out(&mut self, new_edges_allowed: usize, pace: &Pace) -> Option<bool> {
        let before = self.remaining.len();
        for node in std::mem::take(&mut self.remaining) {
            let row = &self.rows[node as usize];
            let (into, out) = (row.source_count as usize, row.edges.len());
            if into * out <= into + out + new_edges_allowed {
                pace.grow(1 + into * out, 32 * into * out).ok()?;
                self.eliminate(node)?;
                self.eliminated.push(node);
            } else {
                self.remaining.push(node);
            }
        }
        Some(self.remaining.len() <= before - before.div_ceil(16))
    }

    fn link(&mut self, source: NodeId, target: NodeId, weight: Wide) {
        if source == target {
            return;
        }
        let edges = &mut self.rows[source as usize].edges;
        match edges.binary_search_by_key(&target, |edge| edge.0) {
            Ok(index) => edges[index].1 += weight,
            Err(index) => {
                edges.insert(index, (target, weight));
                self.rows[target as usize].sources.push(source);
                self.rows[target as usize].source_count += 1;
            }
        }
    }

    /// Sends each edge into a node straight on to its targets. Its own row stays, to give its cost later.
    fn eliminate(&mut self, node: NodeId) -> Option<()> {
        let mut row = std::mem::take(&mut self.rows[node as usize]);
        row.normalise()?;
        for source in std::mem::take(&mut row.sources) {
            let from = &mut self.rows[source as usize];
            if from.eliminated {
                continue;
            }
            let (_, share) = from.edges.remove(from.edges.binary_search_by_key(&node, |edge| edge.0).ok()?);
            from.constant += share * row.constant;
            from.leaving += share * row.leaving;
            self.absorb(source, share, &row.edges);
        }
        row.edges.iter().for_each(|&(target, _)| self.rows[target as usize].source_count -= 1);
        self.rows[node as usize] = Row { eliminated: true, ..row };
        Some(())
    }

    /// As [`Chain::link`] for each edge, but quick when the source has most of their targets already.
    fn absorb(&mut self, source: NodeId, share: Wide, edges: &[(NodeId, Wide)]) {
        let mut next = 0;
        for &(target, weight) in edges {
            let own = &mut self.rows[source as usize].edges[next..];
            let skipped = match own.first() {
                Some(edge) if edge.0 < target => own.partition_point(|edge| edge.0 < target),
                _ => 0,
            };
            match own.get_mut(skipped) {
                Some(edge) if edge.0 == target => edge.1 += share * weight,
                _ => self.link(source, target, share * weight),
            }
            next += skipped + usize::from(source != target);
        }
    }

    /// Gauss-Seidel sweeps. Gives whether they met the tolerance, and gives up once their pace says they will not.
    fn iterate(&mut self, sweeps: usize, tolerance: f64, costs: &mut [Wide], pace: &Pace) -> Option<bool> {
        let nodes = &self.remaining;
        nodes.iter().try_for_each(|&node| self.rows[node as usize].normalise())?;
        let mut earlier_change = f64::INFINITY;
        for sweep in 0..sweeps {
            pace.step(nodes.len()).ok()?;
            let mut largest_change: f64 = 0.0;
            for &node in nodes {
                let cost = self.rows[node as usize].cost(costs);
                largest_change = largest_change.max((cost - costs[node as usize]).get().abs());
                costs[node as usize] = cost;
            }
            if largest_change <= tolerance {
                return Some(true);
            }
            if sweep % 4 == 3 {
                let pace = largest_change / std::mem::replace(&mut earlier_change, largest_change);
                if largest_change * pace.powf((sweeps - sweep) as f64 / 4.0) > tolerance {
                    break;
                }
            }
        }
        Some(false)
    }
}
