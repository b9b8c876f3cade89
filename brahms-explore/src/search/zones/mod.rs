//! The search by zones: each stored state has bounds on the times left, and stands for every timing within them.
//!
//! Its graph has every run, and may have more: an edge into a larger zone forgets how the smaller one was reached,
//! and a suspended activity forgets its ties to the rest. So what is true of all its paths is true of the model,
//! while a path is a run only once it has been given a timing. Its delays say only whether time passes.

mod arrivals;
mod events;
mod merges;
mod moves;
mod paths;
mod stopwatch;
mod store;
mod transitions;
mod zone;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use brahms_model::analysis::Relevance;
use brahms_model::ir::{ActivityKey, Atom, Optimum, Time};
use rustc_hash::FxHashMap;
pub use stopwatch::{Purpose, Stopwatch};

use self::moves::Moves;
use self::store::{Found, Room, Store};
use self::transitions::{Edge, Successor, Transitions};
use self::zone::Zone;
use super::packing::layout::Codes;
use super::shared::{Halt, Shared};
use crate::graph::{End, Graph, NodeId, Shape};
use crate::limits::{Counts, Limit, Limits};
use crate::space::{Coverage, Question, Width};

/// How much the search keeps apart.
#[derive(Clone, Debug, Default)]
pub struct Precision {
    /// Keeps a zone though another includes it.
    pub every_zone: bool,
    /// Keeps one zone of each situation, and the hull of the others. The hulls are explored last, and must show
    /// nothing new: so the order in which many finish is forgotten, wherever it turns out not to matter.
    /// Likewise, finishes that are free of one another each get an instant of their own, though they share a second,
    /// and activities that are not among the `suspensions` are merged with the next where they can be.
    pub hulls: bool,
    /// Some formula could tell one instant from two.
    pub counts_instants: bool,
    pub suspensions: FxHashMap<ActivityKey, Suspension>,
}

/// What is kept of the time left when an activity is suspended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Suspension {
    /// Only that it is no more than when it last began.
    #[default]
    Forgotten,
    /// Its own bounds.
    Bounded,
    /// Each number of seconds, as a state of its own. So too each length, if a `when(N)` looks at it.
    Split,
}

impl Precision {
    fn skips_instants(&self) -> bool {
        self.hulls && !self.counts_instants
    }

    fn of(&self, activity: ActivityKey) -> Suspension {
        self.suspensions.get(&activity).copied().unwrap_or_default()
    }
}

pub struct Zones<'s, 'a> {
    shared: &'s Shared<'a>,
    moves: Moves<'s, 'a>,
    store: Store,
    pub graph: Graph,
    /// By state.
    nodes: Vec<NodeId>,
    /// By node, the one from which it was first reached.
    parents: Vec<NodeId>,
    /// By edge, whether it leads to a larger zone than was reached.
    widens: Vec<bool>,
    /// By look and degree.
    shapes: FxHashMap<(u32, usize), u32>,
    pub errors: FxHashMap<NodeId, u32>,
    /// A few nodes for each thing that a report may rest on: a valuation, an end, or some coverage.
    examples: FxHashMap<Example, Vec<NodeId>>,
    /// The best wait so far: its seconds, and the edge by which a path shows it.
    pub measure: Option<(Time, [NodeId; 2])>,
    /// The activities that have lost their ties on being suspended, or between the looks of a `when(N)`.
    pub blurred: Vec<ActivityKey>,
    waiting: VecDeque<u32>,
    /// By state, how many activities have finished on the way there.
    finishes: Vec<u32>,
    /// The hulls that wait, in an order in which few grow after they are explored.
    hulls: BinaryHeap<Reverse<(u32, bool, u32)>>,
    /// Once only hulls are left, how many values the slots had had by then.
    values_before_hulls: Option<usize>,
    /// A hull has shown something that no other zone did.
    pub is_astray: bool,
    /// The latest state that is no hull.
    pub newest: NodeId,
    transitions: Transitions,
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Example {
    Look(u32),
    Coverage(usize),
}

const EXAMPLES_KEPT: usize = 8;
/// `decided` is first asked at this many states.
const FIRST_CHECK: usize = 2_000;

/// Explores until `decided` gives a reason to stop, and lends the result to `conclude`.
pub fn explore<R, T>(
    question: Question,
    stopwatches: &[Stopwatch],
    precision: &Precision,
    limits: &dyn Limits,
    decided: &mut dyn FnMut(&mut Zones) -> Option<R>,
    mut conclude: impl FnMut(&mut Zones, Option<R>) -> T,
) -> T {
    Shared::serve(question, limits, |mut shared| {
        let split = precision.suspensions.iter().filter(|it| *it.1 == Suspension::Split);
        shared.zones = Some(split.map(|it| *it.0).collect());
        let mut zones = Zones::new(&shared, stopwatches, precision);
        let mut reason = None;
        let halt = zones
            .search(&mut |zones| {
                reason = decided(zones);
                reason.is_some()
            })
            .err();
        zones.limit = halt.and_then(Halt::limit);
        (halt != Some(Halt::Immodest)).then(|| conclude(&mut zones, reason))
    })
}

impl<'s, 'a> Zones<'s, 'a> {
    fn new(shared: &'s Shared<'a>, stopwatches: &'s [Stopwatch], precision: &'s Precision) -> Self {
        let (mut store, mut graph) = (Store::default(), Graph::default());
        store.insert(0, Zone::present().bounds(), Room::Every);
        let (widens, shapes, errors, examples, transitions) = Default::default();
        Self {
            shared,
            moves: Moves::new(shared, stopwatches, precision),
            store,
            nodes: vec![graph.add_node()],
            graph,
            parents: vec![Graph::START],
            widens,
            shapes,
            errors,
            examples,
            measure: None,
            blurred: Vec::new(),
            waiting: [0].into(),
            finishes: vec![0],
            hulls: BinaryHeap::new(),
            values_before_hulls: None,
            is_astray: false,
            newest: Graph::START,
            transitions,
            limit: None,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.waiting.is_empty() && self.hulls.is_empty()
    }

    /// Whether the situations have several zones each, or many may finish together.
    pub fn is_crowded(&self) -> bool {
        let settled = self.moves.places.iter().filter(|place| place.settled).count();
        self.store.states.len() > (2 * self.moves.places.len()).min(8 * settled)
    }

    /// Whether each path is a run.
    pub fn is_exact(&self) -> bool {
        self.blurred.is_empty() && !self.widens.contains(&true)
    }

    pub fn precision(&self) -> &Precision {
        self.moves.precision
    }

    pub fn relevance(&self) -> Option<Arc<Relevance>> {
        self.shared.relevance.clone()
    }

    pub fn has_clock_atoms(&self) -> bool {
        self.shared.question.properties.atoms.iter().any(|named| matches!(named.atom, Atom::Time(..)))
    }

    /// The first activities of the merges that may have lost runs.
    pub fn disturbed(&self) -> Vec<ActivityKey> {
        self.moves
            .merges
            .iter()
            .filter(|merge| merge.is_disturbed(self.shared))
            .map(|merge| merge.first)
            .collect()
    }

    pub fn is_triggered(&self) -> bool {
        self.moves.is_triggered
    }

    pub fn counts(&self) -> Counts {
        let is_settled = |state: &&store::State| self.moves.places[state.situation as usize].settled;
        Counts {
            settled_states: self.store.states.iter().filter(is_settled).count() as u64,
            ..self.progress()
        }
    }

    pub fn coverage(&self) -> Coverage {
        self.shared.coverage()
    }

    pub fn widest(&self) -> Vec<Width> {
        self.shared.widest(&brahms_semantics::System::new(self.shared.question.program))
    }

    /// How many different values the slots have had, all told.
    pub fn count_of_values(&self) -> usize {
        let count = |codes: &Codes| match codes {
            Codes::Values(values) => values.items.len(),
            Codes::Populations(populations) => populations.items.len(),
            Codes::Number | Codes::Work(_) => 0,
        };
        self.shared.layout().codes.iter().map(count).sum()
    }

    pub fn error_place(&self, node: NodeId) -> brahms_syntax::Span {
        self.shared.findings().errors[self.errors[&node] as usize].span()
    }

    /// The graph without the edges into larger zones. Unless a suspension is blurred, each of its paths is a run.
    pub fn narrow_graph(&self) -> Graph {
        self.graph.without_edges(&self.widens)
    }

    /// For each valuation, end and piece of coverage, a few nodes that have it.
    pub fn examples(&self) -> Vec<Vec<NodeId>> {
        let mut examples: Vec<_> = self.examples.values().cloned().collect();
        examples.sort_unstable();
        examples
    }

    /// The way by which a node was first reached, which has no edge into a larger zone.
    pub fn path_to(&self, node: NodeId) -> Vec<NodeId> {
        let back =
            std::iter::successors(Some(node), |&it| (it != Graph::START).then(|| self.parents[it as usize]));
        let mut path: Vec<_> = back.collect();
        path.reverse();
        path
    }

    fn progress(&self) -> Counts {
        let (states, transitions) = (self.store.states.len() as u64, self.graph.edge_count() as u64);
        Counts {
            states,
            settled_states: 0,
            transitions,
            waiting: (self.waiting.len() + self.hulls.len()) as u64,
        }
    }

    fn search(&mut self, decided: &mut dyn FnMut(&mut Self) -> bool) -> Result<(), Halt> {
        let (mut zone, mut next_check) = (Zone::default(), FIRST_CHECK);
        while let Some(state) = self.next_state() {
            let growth = 8 * (self.graph.node_count() + self.graph.edge_count());
            self.shared.pace().store(self.store.states.len(), growth)?;
            if self.graph.node_count().max(self.graph.edge_count()) > super::store::table::MOST_STATES {
                return Err(Halt::Limit(Limit::States));
            }
            if let Some(larger) = self.store.states[state as usize].covered_by {
                let place = self.moves.places[self.store.states[state as usize].situation as usize].clone();
                let sources: Vec<u8> =
                    (1..=place.rows.len()).map(|row| row.min(u8::MAX.into()) as u8).collect();
                self.define(self.nodes[state as usize], place.look, &[self.nodes[larger as usize]]);
                self.widens.push(true);
                self.graph.note_timers(Some(&sources));
                self.waiting.pop_front();
                continue;
            }
            zone.load(self.store.zone(state));
            let situation = self.store.states[state as usize].situation;
            self.transitions.fill(&mut self.moves, self.shared.question.order, situation, &zone, false)?;
            self.waiting.pop_front();
            self.add_transitions(state);
            if state.is_multiple_of(256) {
                self.shared.limits.progress(self.progress());
                self.is_astray |= self.values_before_hulls.is_some_and(|it| self.count_of_values() > 2 * it);
                self.is_astray |= !self.disturbed().is_empty();
            }
            if self.store.states.len() >= next_check && !self.is_complete() {
                next_check = 3 * self.store.states.len();
                if decided(self) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn next_state(&mut self) -> Option<u32> {
        if self.waiting.is_empty() {
            let Reverse((.., hull)) = self.hulls.pop()?;
            self.values_before_hulls = self.values_before_hulls.or_else(|| Some(self.count_of_values()));
            self.waiting.push_back(hull);
        }
        self.waiting.front().copied().filter(|_| !self.is_astray)
    }

    fn add_transitions(&mut self, state: u32) {
        let transitions = std::mem::take(&mut self.transitions);
        let (own, situation) = (self.nodes[state as usize], self.store.states[state as usize].situation);
        let first = self.graph.node_count() as NodeId;
        transitions.nodes.iter().for_each(|_| _ = self.add_node(NodeId::MAX));
        let mut targets: Vec<NodeId> =
            transitions.events.iter().map(|&(_, node, _)| first + node as NodeId).collect();
        let look =
            if state == 0 { transitions.nodes[0].look } else { self.moves.places[situation as usize].look };
        self.define(own, look, &targets);
        for (&target, (.., found)) in targets.iter().zip(&transitions.events) {
            self.parents[target as usize] = own;
            self.widens.push(false);
            self.graph.note_timers(None);
            if let Some(covered) = found.covered {
                self.note(Example::Coverage(covered), target);
            }
        }
        for (node, number) in transitions.nodes.iter().zip(first..) {
            targets.clear();
            self.is_astray |= node.error.is_some() && self.values_before_hulls.is_some();
            self.errors.extend(node.error.map(|error| (number, error)));
            self.measure(node.waited, [self.parents[number as usize], number]);
            for edge in &transitions.edges[node.edges.clone()] {
                let (target, widens, sources) = match edge {
                    Edge::Node(target) => (first + *target as NodeId, false, None),
                    Edge::State(successor) => {
                        let (target, widens) = self.reach(
                            successor,
                            &transitions.bounds[successor.bounds.clone()],
                            number,
                            self.finishes[state as usize],
                        );
                        for activity in &successor.blurred {
                            self.blurred.extend((!self.blurred.contains(activity)).then_some(activity));
                        }
                        self.measure(successor.waited, [number, target]);
                        (target, widens, Some(&transitions.sources[successor.sources.clone()]))
                    }
                };
                if self.parents[target as usize] == NodeId::MAX {
                    self.parents[target as usize] = number;
                }
                targets.push(target);
                self.widens.push(widens);
                self.graph.note_timers(sources);
            }
            self.define(number, node.look, &targets);
        }
        self.transitions = transitions;
    }

    /// The node of a state, and whether its zone is larger than this one.
    fn reach(&mut self, successor: &Successor, zone: &[i64], from: NodeId, finishes: u32) -> (NodeId, bool) {
        let Successor { situation, is_early, .. } = *successor;
        let room = match self.moves.precision {
            _ if is_early => Room::NoMore,
            Precision { every_zone: true, .. } => Room::Every,
            Precision { hulls: false, .. } => Room::Largest,
            _ if self.values_before_hulls.is_none() => Room::One,
            _ => Room::NoMore,
        };
        let is_settled = self.moves.places[situation as usize].settled;
        let finishes = finishes + u32::from(successor.finishes);
        match self.store.insert(situation, zone, room) {
            Found::NoRoom => {
                let is_explored = |hull| self.graph.end(self.nodes[hull as usize]) != Some(End::Unexplored);
                let hull = self.store.hull(situation, zone, is_explored);
                if hull as usize == self.nodes.len() {
                    self.add_state(from, finishes);
                    self.hulls.push(Reverse((finishes, is_settled, hull)));
                }
                (self.nodes[hull as usize], true)
            }
            Found::Equal(state) => (self.nodes[state as usize], is_early),
            Found::Included(state) => (self.nodes[state as usize], true),
            Found::New(state, covered) => {
                let node = self.add_state(from, finishes);
                self.newest = node;
                // What follows a smaller zone would soon be covered too, so it is best not explored.
                if covered.iter().any(|&it| self.graph.end(self.nodes[it as usize]).is_none()) {
                    self.waiting.push_front(state);
                } else {
                    self.waiting.push_back(state);
                }
                (node, false)
            }
        }
    }

    fn measure(&mut self, waited: Option<Time>, edge: [NodeId; 2]) {
        let Some(seconds) = waited else { return };
        let is_longest = self.moves.stopwatches[0].purpose == Purpose::Measure(Optimum::Max);
        if self.measure.is_none_or(|(best, _)| if is_longest { seconds > best } else { seconds < best }) {
            self.measure = Some((seconds, edge));
        }
    }

    fn add_state(&mut self, parent: NodeId, finishes: u32) -> NodeId {
        let node = self.add_node(parent);
        self.nodes.push(node);
        self.finishes.push(finishes);
        node
    }

    fn add_node(&mut self, parent: NodeId) -> NodeId {
        self.parents.push(parent);
        self.graph.add_node()
    }

    fn define(&mut self, node: NodeId, look: u32, targets: &[NodeId]) {
        let shape = *self.shapes.entry((look, targets.len())).or_insert_with(|| {
            let (shape, valuation) = &self.moves.looks.items[look as usize];
            let valuation = self.graph.intern_valuation(valuation);
            self.graph.intern_shape(&Shape { valuation, degree: targets.len() as u32, ..shape.clone() })
        });
        self.graph.define(node, shape, targets.iter().copied());
        self.note(Example::Look(look), node);
    }

    fn note(&mut self, example: Example, node: NodeId) {
        if self.values_before_hulls.is_some() {
            self.is_astray |= !self.examples.contains_key(&example);
            return;
        }
        let nodes = self.examples.entry(example).or_default();
        nodes.extend((nodes.len() < EXAMPLES_KEPT).then_some(node));
    }
}
