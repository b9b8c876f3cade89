//! A graph that shows only traces. Each node is labelled with what was last observed, and the label is its valuation.
//!
//! A run that finishes goes round a loop. One that `until` cuts comes to [`End::Until`] as the next second begins,
//! and one of which no more is known comes to [`End::Unexplored`].

use std::collections::BTreeSet;

use brahms_model::ir::{AtomId, Time};
use rustc_hash::FxHashMap;

use super::observed::{NOTHING, Observations, Observer};
use crate::graph::{Branching, End, Graph, NodeId, Shape};
use crate::limits::{Limit, Pace};
use crate::minimise::{Kept, Quotient, quotient};
use crate::space::Detail;
use crate::subject::Run;

/// Those of one model, after those of another if there is one.
#[derive(Default)]
pub struct Traces {
    pub graph: Graph,
    /// The model's first node. It comes before the start, and the rest come after it.
    pub root: NodeId,
    /// For each of those, the node of the search.
    origins: Vec<NodeId>,
    /// Those that the model shows.
    pub labels: BTreeSet<u32>,
    pub is_cut: bool,
    pub meets_an_error: bool,
    /// The atom that tells of an error in an observation, if one is read.
    pub unreadable: Option<AtomId>,
    shapes: FxHashMap<(u32, bool, Time, Option<End>, usize), u32>,
}

/// A node of the search, with its label, and whether nothing is known from there on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    node: NodeId,
    label: u32,
    end: Option<End>,
}

impl Traces {
    pub fn beside(
        other: &Graph,
        graph: &Graph,
        observer: &Observer,
        observations: &Observations,
        pace: &Pace,
    ) -> Result<Self, Limit> {
        pace.reserve(
            40 * (other.node_count() + graph.node_count()) + 4 * (other.edge_count() + graph.edge_count()),
        )?;
        let mut traces = Self { graph: other.clone(), ..Self::default() };
        traces.root = traces.graph.add_node();
        let mut readings = vec![None; graph.valuations().len()];
        let mut arrive = |traces: &mut Self, node: NodeId, last: u32| {
            let (shape, unknown) =
                (graph.shape(node), Place { node, label: last, end: Some(End::Unexplored) });
            traces.meets_an_error |= graph.end(node) == Some(End::Error);
            let read = || observer.read(graph.valuation(node)).map(|values| observations.label(&values));
            let label = match graph.end(node) {
                Some(End::Unexplored) => return unknown,
                _ if observer.sees(shape) => *readings[shape.valuation as usize].get_or_insert_with(read),
                _ => Ok(last),
            };
            traces.unreadable = traces.unreadable.or(label.err());
            let end = (graph.end(node) == Some(End::Error)).then_some(End::Unexplored);
            label.map_or(unknown, |label| Place { node, label, end })
        };
        // Few nodes have more than one place.
        let (mut first, mut others) = (vec![u32::MAX; graph.node_count()], FxHashMap::default());
        let mut places = vec![arrive(&mut traces, Graph::START, NOTHING)];
        let (root, mut targets) = (traces.root, Vec::new());
        first[Graph::START as usize] = 0;
        traces.define(root, NOTHING, false, 0, None, &[root + 1]);
        while let Some(&Place { node, label, end }) = places.get(traces.origins.len()) {
            pace.step(1 + graph.successors(node).len())?;
            let (own, shape) = (traces.graph.add_node(), graph.shape(node));
            let mut number = |place: Place| {
                let known = match &mut first[place.node as usize] {
                    known if places.get(*known as usize).is_none_or(|it| *it == place) => known,
                    _ => others.entry(place).or_insert(u32::MAX),
                };
                if *known == u32::MAX {
                    *known = places.len() as u32;
                    places.push(place);
                }
                root + 1 + *known
            };
            targets.clear();
            let mut delay = shape.delay;
            match (end, graph.end(node)) {
                (Some(_), _) => delay = 0,
                (_, Some(End::Until)) => {
                    (delay, traces.is_cut) = (1, true);
                    targets.push(number(Place { node, label, end: Some(End::Until) }));
                }
                (_, Some(_)) => targets.push(own),
                _ => targets
                    .extend(graph.successors(node).iter().map(|&it| number(arrive(&mut traces, it, label)))),
            }
            traces.origins.push(node);
            traces.define(
                own,
                label,
                shape.settled,
                if observer.mode.timed { delay } else { 0 },
                end,
                &targets,
            );
        }
        traces.labels = readings.into_iter().flatten().flatten().collect();
        Ok(traces)
    }

    /// With the same traces from its start.
    pub fn minimised(&self, pace: &Pace) -> Result<Graph, Limit> {
        Ok(self.quotient(pace)?.graph)
    }

    /// Of both models at once, so that a state of one which is just like a state of the other becomes the same node.
    pub fn quotient(&self, pace: &Pace) -> Result<Quotient, Limit> {
        let kept = Kept { atoms: (0..u32::BITS).map(AtomId).collect(), seconds: true, detail: Detail::Paths };
        quotient(&self.graph, &[Graph::START, self.root], &kept, pace)
    }

    /// The run of the search, for one from the root. Where that ends, its last node may be there twice.
    pub fn original(&self, run: Run) -> Run {
        let path = run.path[1..].iter().map(|&node| self.origins[(node - self.root - 1) as usize]).collect();
        Run { path, loop_from: run.loop_from.map(|from| from - 1) }
    }

    fn define(
        &mut self,
        node: NodeId,
        label: u32,
        settled: bool,
        delay: Time,
        end: Option<End>,
        targets: &[NodeId],
    ) {
        let graph = &mut self.graph;
        let shape = *self.shapes.entry((label, settled, delay, end, targets.len())).or_insert_with(|| {
            let valuation =
                graph.intern_valuation(&(0..u32::BITS).map(|digit| label >> digit & 1 == 1).collect());
            let (branching, degree) = (end.map_or(Branching::Plain, Branching::End), targets.len() as u32);
            graph.intern_shape(&Shape { valuation, settled, delay, branching, degree })
        });
        graph.define(node, shape, targets.iter().copied());
    }
}

/// Gives the label of each node.
pub fn labels(graph: &Graph) -> impl Fn(NodeId) -> u32 {
    let by_valuation = Vec::from_iter(graph.valuations().iter().map(|valuation| {
        (0..u32::BITS).fold(0, |label, digit| label | u32::from(valuation.get(AtomId(digit))) << digit)
    }));
    move |node| by_valuation[graph.shape(node).valuation as usize]
}
