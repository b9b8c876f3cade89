//! The game that every query becomes. The seeker wants the least cost, and the opponent the greatest.

use brahms_model::ir::Double;

pub use crate::graph::Predecessors;
use crate::graph::{Branching, Graph, NodeId, Shape};

/// Play starts at node 0.
pub trait Arena {
    fn node_count(&self) -> usize;

    fn role(&self, node: NodeId) -> Role;

    /// None where play stops.
    fn successors(&self, node: NodeId) -> &[NodeId];

    /// At a chance node, one for each successor.
    fn odds(&self, node: NodeId) -> &[Double];

    /// The cost of leaving a node.
    fn delay(&self, node: NodeId) -> f64;

    fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.node_count() as NodeId
    }

    fn predecessors(&self) -> Predecessors {
        Predecessors::new(self.node_count(), |node| self.successors(node))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Seeker,
    Opponent,
    Chance,
    /// Play stops, at this cost.
    Stop(Bounds),
}

impl Role {
    pub fn stop(cost: f64) -> Self {
        Self::Stop(Bounds::exactly(cost))
    }

    pub fn cost(self) -> Option<Bounds> {
        if let Self::Stop(cost) = self { Some(cost) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    pub fn exactly(cost: f64) -> Self {
        Self { low: cost, high: cost }
    }
}

/// What a cost stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The probability of the goal, negated.
    Probability,
    /// The expected time until the goal.
    Time,
}

impl Measure {
    /// The cost at the goal.
    pub fn best(self) -> f64 {
        if self == Self::Time { 0.0 } else { -1.0 }
    }

    /// The cost of missing the goal, by stopping elsewhere or by never stopping.
    pub fn worst(self) -> f64 {
        if self == Self::Time { f64::INFINITY } else { 0.0 }
    }

    /// Widens computed bounds by the error of some roundings. The cost is known to be neither the best nor
    /// the worst, and the bounds are kept from saying that it is.
    pub fn rounded(self, Bounds { low, high }: Bounds, roundings: usize) -> Bounds {
        let error = roundings as f64 * f64::EPSILON;
        let error = if self == Self::Time { error } else { -error };
        Bounds {
            low: (low * (1.0 - error)).clamp(self.best(), self.worst().next_down()),
            high: (high * (1.0 + error)).clamp(self.best().next_up(), self.worst()),
        }
    }
}

/// A state graph as an arena, with nothing copied.
pub struct View<'a> {
    graph: &'a Graph,
    /// By shape.
    roles: Vec<Role>,
    timed: bool,
}

impl<'a> View<'a> {
    pub fn new(graph: &'a Graph, measure: Measure, role: impl Fn(&Shape) -> Role) -> Self {
        Self { graph, roles: graph.shapes().iter().map(role).collect(), timed: measure == Measure::Time }
    }
}

impl Arena for View<'_> {
    fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    fn role(&self, node: NodeId) -> Role {
        self.roles[self.graph.shape_index(node)]
    }

    fn successors(&self, node: NodeId) -> &[NodeId] {
        if matches!(self.role(node), Role::Stop(_)) { &[] } else { self.graph.successors(node) }
    }

    fn odds(&self, node: NodeId) -> &[Double] {
        if let Branching::Chance(odds) = &self.graph.shape(node).branching { odds } else { &[] }
    }

    fn delay(&self, node: NodeId) -> f64 {
        if self.timed { self.graph.shape(node).delay as f64 } else { 0.0 }
    }
}

/// An arena that is built node by node.
#[derive(Default)]
pub struct Board {
    places: Vec<Place>,
    targets: Vec<NodeId>,
    odds: Vec<Double>,
}

struct Place {
    role: Role,
    delay: f64,
    first_target: u32,
    first_odds: u32,
    degree: u32,
}

impl Board {
    /// The odds are read for a chance node only.
    pub fn push(
        &mut self,
        role: Role,
        delay: f64,
        successors: impl IntoIterator<Item = NodeId>,
        odds: &[Double],
    ) {
        let (first_target, first_odds) = (self.targets.len() as u32, self.odds.len() as u32);
        self.targets.extend(successors);
        if role == Role::Chance {
            self.odds.extend(odds);
        }
        let degree = self.targets.len() as u32 - first_target;
        self.places.push(Place { role, delay, first_target, first_odds, degree });
    }

    pub fn push_stop(&mut self, cost: Bounds) {
        self.push(Role::Stop(cost), 0.0, [], &[]);
    }

    /// Makes play stop at a node.
    pub fn stop(&mut self, node: NodeId, cost: f64) {
        let place = &mut self.places[node as usize];
        (place.role, place.degree, place.delay) = (Role::stop(cost), 0, 0.0);
    }
}

impl Arena for Board {
    fn node_count(&self) -> usize {
        self.places.len()
    }

    fn role(&self, node: NodeId) -> Role {
        self.places[node as usize].role
    }

    fn successors(&self, node: NodeId) -> &[NodeId] {
        let place = &self.places[node as usize];
        &self.targets[place.first_target as usize..][..place.degree as usize]
    }

    fn odds(&self, node: NodeId) -> &[Double] {
        let place = &self.places[node as usize];
        if place.role == Role::Chance {
            &self.odds[place.first_odds as usize..][..place.degree as usize]
        } else {
            &[]
        }
    }

    fn delay(&self, node: NodeId) -> f64 {
        self.places[node as usize].delay
    }
}
