//! The game that every query becomes. The seeker wants the least cost, and the opponent the greatest.

use brahms_model::ir::Double;

use crate::graph::NodeId;
pub use crate::graph::Predecessors;
use crate::limits::{Limit, Pace};

/// Where each player should go from each node. With none, every successor is as good as any other.
pub type Picks = Vec<Option<NodeId>>;

/// Play starts at node 0.
pub trait Arena {
    fn node_count(&self) -> usize;

    fn role(&self, node: NodeId) -> Role;

    /// None where play stops.
    fn successors(&self, node: NodeId) -> &[NodeId];

    /// At a chance node, one for each successor.
    fn odds(&self, node: NodeId) -> &[Double];

    /// The cost of leaving a node.
    fn price(&self, node: NodeId) -> f64;

    fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.node_count() as NodeId
    }

    /// Whether a player has two ways to go from a node.
    fn is_choice(&self, node: NodeId) -> bool {
        let successors = self.successors(node);
        self.role(node) != Role::Chance && successors.iter().any(|&it| it != successors[0])
    }

    /// The first of those with the least value for the seeker, or else the greatest.
    #[inline]
    fn best_successor<T: PartialOrd>(
        &self,
        node: NodeId,
        player: Role,
        value: impl Fn(NodeId) -> T,
    ) -> NodeId {
        let is_better =
            |new, old| if player == Role::Seeker { value(new) < value(old) } else { value(new) > value(old) };
        self.successors(node)
            .iter()
            .copied()
            .reduce(|old, new| if is_better(new, old) { new } else { old })
            .unwrap_or(node)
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

    /// Relative, above 1.
    pub fn width(self) -> f64 {
        if self.low == self.high { 0.0 } else { (self.high - self.low) / self.low.abs().clamp(1.0, f64::MAX) }
    }
}

/// What a cost stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stakes {
    /// The probability of the goal, negated.
    Probability,
    /// What is expected to be earned on the way to the goal.
    Reward,
    /// The same, where a step may cost less than nothing if it is in no end component.
    Balance,
}

impl Stakes {
    /// The cost at the goal.
    pub fn best(self) -> f64 {
        match self {
            Self::Probability => -1.0,
            Self::Reward => 0.0,
            Self::Balance => f64::NEG_INFINITY,
        }
    }

    /// The cost of missing the goal, by stopping elsewhere or by never stopping.
    pub fn worst(self) -> f64 {
        if self == Self::Probability { 0.0 } else { f64::INFINITY }
    }

    pub fn unknown(self) -> Bounds {
        Bounds { low: self.best(), high: self.worst() }
    }

    /// Widens computed bounds by the error of some roundings, of numbers as large as `sizes`. The cost is known to be
    /// neither the best nor the worst, and the bounds are kept from saying that it is.
    pub fn rounded(self, Bounds { low, high }: Bounds, sizes: Bounds, roundings: usize) -> Bounds {
        let error = |size: f64| size.abs().min(f64::MAX) * f64::EPSILON * roundings as f64;
        Bounds {
            low: (low - error(sizes.low)).clamp(self.best(), self.worst().next_down()),
            high: (high + error(sizes.high)).clamp(self.best().next_up(), self.worst()),
        }
    }

    /// A cost with one more step before it.
    pub fn after(self, step: f64, Bounds { low, high }: Bounds) -> Bounds {
        if step == 0.0 || low == f64::INFINITY {
            return Bounds { low, high };
        }
        let sizes = Bounds { low: low.abs() + step.abs(), high: high.abs() + step.abs() };
        let is_exact = low == high && low.fract() == 0.0 && step.fract() == 0.0 && sizes.low < 9e15;
        self.rounded(Bounds { low: low + step, high: high + step }, sizes, if is_exact { 0 } else { 4 })
    }
}

/// An arena that is built node by node.
#[derive(Default)]
pub struct Board {
    places: Vec<Place>,
    targets: Vec<NodeId>,
    odds: Vec<Double>,
    stops: Vec<Bounds>,
}

struct Place {
    kind: Kind,
    price: f64,
    first_target: u32,
    /// An index into the odds, or into the stops.
    data: u32,
    degree: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Seeker,
    Opponent,
    Chance,
    Stop,
}

impl Board {
    /// About what a node takes, with its edges.
    pub const BYTES: usize = 56;

    /// A copy in which each node has a new role and cost, and perhaps only one of its successors.
    pub fn recast(
        arena: &impl Arena,
        pace: &Pace,
        cast: impl Fn(NodeId) -> (Role, f64, Option<NodeId>),
    ) -> Result<Self, Limit> {
        pace.grow(arena.node_count(), Self::BYTES * arena.node_count())?;
        let mut board = Self { places: Vec::with_capacity(arena.node_count()), ..Self::default() };
        for node in arena.nodes() {
            match cast(node) {
                (Role::Stop(cost), ..) => board.push_stop(cost),
                (role, price, Some(pick)) if role != Role::Chance => board.push(role, price, [pick], &[]),
                (role, price, _) => {
                    board.push(role, price, arena.successors(node).iter().copied(), arena.odds(node))
                }
            }
        }
        Ok(board)
    }

    /// The odds are read for a chance node only.
    pub fn push(
        &mut self,
        role: Role,
        price: f64,
        successors: impl IntoIterator<Item = NodeId>,
        odds: &[Double],
    ) {
        let (first_target, mut data) = (self.targets.len() as u32, self.odds.len() as u32);
        self.targets.extend(successors);
        let kind = match role {
            Role::Seeker => Kind::Seeker,
            Role::Opponent => Kind::Opponent,
            Role::Chance => {
                self.odds.extend(odds);
                Kind::Chance
            }
            Role::Stop(cost) => {
                data = self.stops.len() as u32;
                self.stops.push(cost);
                Kind::Stop
            }
        };
        let degree = self.targets.len() as u32 - first_target;
        self.places.push(Place { kind, price, first_target, data, degree });
    }

    pub fn push_stop(&mut self, cost: Bounds) {
        self.push(Role::Stop(cost), 0.0, [], &[]);
    }

    /// Makes play stop at a node.
    pub fn stop(&mut self, node: NodeId, cost: f64) {
        let data = self.stops.len() as u32;
        self.places[node as usize] = Place { kind: Kind::Stop, price: 0.0, first_target: 0, data, degree: 0 };
        self.stops.push(Bounds::exactly(cost));
    }
}

impl Arena for Board {
    fn node_count(&self) -> usize {
        self.places.len()
    }

    #[inline]
    fn role(&self, node: NodeId) -> Role {
        let place = &self.places[node as usize];
        match place.kind {
            Kind::Seeker => Role::Seeker,
            Kind::Opponent => Role::Opponent,
            Kind::Chance => Role::Chance,
            Kind::Stop => Role::Stop(self.stops[place.data as usize]),
        }
    }

    #[inline]
    fn successors(&self, node: NodeId) -> &[NodeId] {
        let place = &self.places[node as usize];
        &self.targets[place.first_target as usize..][..place.degree as usize]
    }

    #[inline]
    fn odds(&self, node: NodeId) -> &[Double] {
        let place = &self.places[node as usize];
        if place.kind == Kind::Chance {
            &self.odds[place.data as usize..][..place.degree as usize]
        } else {
            &[]
        }
    }

    #[inline]
    fn price(&self, node: NodeId) -> f64 {
        self.places[node as usize].price
    }
}
