//! Routes, components and lassos, in the state graph or in anything built on it. Nothing here recurses.

use std::collections::VecDeque;

pub(crate) use brahms_model::components::{Components, each_component};

use crate::fairness::{self, Pruned};
use crate::graph::Graph;
use crate::limits::Pace;
use crate::subject::{Run, Stop};

pub(crate) trait Digraph {
    fn size(&self) -> usize;

    fn degree(&self, node: u32) -> u32;

    /// `None` for an edge that is not to be taken.
    fn target(&self, node: u32, edge: u32) -> Option<u32>;

    /// Whether leaving the node begins another instant.
    fn takes_time(&self, _node: u32) -> bool {
        false
    }

    /// The duties that an edge puts off, in order. A lasso is accepted if it puts none off for ever.
    fn postponed(&self, _node: u32, _edge: u32) -> &[u32] {
        &[]
    }

    /// In a graph of zones, which timer each was before the edge, if that changes any.
    fn timers(&self, _node: u32, _edge: u32) -> Option<&[u8]> {
        None
    }

    fn has_timers(&self) -> bool {
        false
    }

    /// Whether a path that gets here is accepted with no loop.
    fn accepts_at_once(&self, _node: u32) -> bool {
        false
    }

    fn edges(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        (0..self.degree(node)).filter_map(move |edge| Some((edge, self.target(node, edge)?)))
    }
}

/// The state graph without the edges into nodes that `keep` refuses. A run that finishes is accepted.
pub(crate) struct Restricted<'a, F> {
    pub graph: &'a Graph,
    pub keep: F,
}

pub(crate) fn whole(graph: &Graph) -> Restricted<'_, impl Fn(u32) -> bool> {
    Restricted { graph, keep: |_| true }
}

impl<F: Fn(u32) -> bool> Digraph for Restricted<'_, F> {
    fn size(&self) -> usize {
        self.graph.node_count()
    }

    fn degree(&self, node: u32) -> u32 {
        self.graph.shape(node).degree
    }

    fn target(&self, node: u32, edge: u32) -> Option<u32> {
        Some(self.graph.successors(node)[edge as usize]).filter(|&target| (self.keep)(target))
    }

    fn takes_time(&self, node: u32) -> bool {
        self.graph.shape(node).settled
    }

    fn accepts_at_once(&self, node: u32) -> bool {
        matches!(self.graph.end(node), Some(crate::graph::End::Finished { .. }))
    }

    fn edges(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(self.graph.successors(node).iter().copied()).filter(|&(_, target)| (self.keep)(target))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub nodes: Vec<u32>,
    /// One fewer than the nodes.
    pub edges: Vec<u32>,
    pub loop_from: Option<usize>,
}

impl Path {
    pub fn at(node: u32) -> Self {
        Self { nodes: vec![node], edges: Vec::new(), loop_from: None }
    }

    pub fn last(&self) -> u32 {
        self.nodes[self.nodes.len() - 1]
    }

    /// Goes on along a path that begins where this one ends.
    pub fn extend(&mut self, rest: Self) {
        self.loop_from = rest.loop_from.map(|from| from + self.edges.len());
        self.nodes.extend(&rest.nodes[1..]);
        self.edges.extend(rest.edges);
    }

    pub fn into_run(self) -> Run {
        Run { path: self.nodes, loop_from: self.loop_from }
    }

    fn steps(&self) -> impl Iterator<Item = (u32, u32)> {
        self.nodes.iter().copied().zip(self.edges.iter().copied())
    }
}

/// A path through the fewest instants to a node that is a goal. It may have no edge.
pub(crate) fn route_to(
    graph: &impl Digraph,
    from: u32,
    pace: &Pace,
    mut goal: impl FnMut(u32) -> bool,
) -> Result<Option<Path>, Stop> {
    if goal(from) {
        return Ok(Some(Path::at(from)));
    }
    route(graph, from, pace, |_| true, |_, _, target| goal(target))
}

/// A path through the fewest instants, on allowed nodes, whose last edge (source, index, target) is a goal.
pub(crate) fn route(
    graph: &impl Digraph,
    from: u32,
    pace: &Pace,
    allowed: impl Fn(u32) -> bool,
    mut goal: impl FnMut(u32, u32, u32) -> bool,
) -> Result<Option<Path>, Stop> {
    // Parents are stored plus one, so that the pages of a short search are never touched.
    let mut parents = pace.table(0, graph.size())?;
    parents[from as usize] = from + 1;
    let (mut now, mut later) = (VecDeque::from([from]), VecDeque::new());
    while !now.is_empty() {
        while let Some(node) = now.pop_front() {
            pace.step(1 + graph.degree(node) as usize)?;
            for (edge, target) in graph.edges(node).filter(|&(_, target)| allowed(target)) {
                if goal(node, edge, target) {
                    let mut path = trace_back(graph, &parents, node);
                    path.nodes.push(target);
                    path.edges.push(edge);
                    return Ok(Some(path));
                }
                if parents[target as usize] == 0 {
                    parents[target as usize] = node + 1;
                    if graph.takes_time(target) { &mut later } else { &mut now }.push_back(target);
                }
            }
        }
        std::mem::swap(&mut now, &mut later);
    }
    Ok(None)
}

fn trace_back(graph: &impl Digraph, parents: &[u32], mut node: u32) -> Path {
    let mut path = Path::at(node);
    while parents[node as usize] - 1 != node {
        let parent = parents[node as usize] - 1;
        path.nodes.push(parent);
        path.edges.extend(graph.edges(parent).find(|&(_, target)| target == node).map(|(edge, _)| edge));
        node = parent;
    }
    path.nodes.reverse();
    path.edges.reverse();
    path
}

/// As [`Components::find`].
pub(crate) fn components(
    graph: &impl Digraph,
    roots: impl IntoIterator<Item = u32>,
    pace: &Pace,
    visit: impl FnMut(&[u32], &Components) -> Result<(), Stop>,
) -> Result<Components, Stop> {
    let (degree, target) = (|node| graph.degree(node), |node, edge| graph.target(node, edge));
    let enter = |degree| Ok(pace.step(1 + degree as usize)?);
    Components::find(pace.table(0, graph.size())?, roots, degree, target, enter, visit)
}

/// An accepted path or lasso, with a stem through the fewest instants and a short loop.
pub(crate) fn accepted(graph: &impl Digraph, from: u32, pace: &Pace) -> Result<Option<Path>, Stop> {
    let mut dead_ends = pace.table(false, graph.size())?;
    let (component, accepting) = loop {
        let pruned = Pruned { graph, is_dead_end: |node| dead_ends[node as usize] };
        let (mut accepting, mut overdue) = (Vec::new(), Vec::new());
        let roots = if graph.has_timers() { 0..graph.size() as u32 } else { from..from + 1 };
        let component = components(&pruned, roots, pace, |members, component| {
            accepting.push(has_accepted_loop(&pruned, members, component));
            if graph.has_timers() && accepting[accepting.len() - 1] {
                overdue.extend(fairness::overdue(&pruned, members, component, pace)?);
            }
            Ok(())
        })?;
        if overdue.is_empty() {
            break (component, accepting);
        }
        overdue.into_iter().for_each(|node| dead_ends[node as usize] = true);
    };
    let goal = |node| graph.accepts_at_once(node) || accepting[component.of(node)];
    let Some(mut path) = route_to(graph, from, pace, goal)? else { return Ok(None) };
    let entry = path.last();
    if !graph.accepts_at_once(entry) {
        path.extend(cycle(graph, entry, pace, |node| component.of(node) == component.of(entry))?);
    }
    Ok(Some(path))
}

/// Whether a component has a loop that puts off no duty for ever.
pub(crate) fn has_accepted_loop(graph: &impl Digraph, members: &[u32], component: &Components) -> bool {
    let mut always_postponed: Option<Vec<u32>> = None;
    members.iter().any(|&node| {
        let mut inside = graph.edges(node).filter(|&(_, to)| component.of(to) == component.of(node));
        inside.any(|(edge, _)| {
            let postponed = graph.postponed(node, edge);
            let duties = always_postponed.get_or_insert_with(|| postponed.to_vec());
            duties.retain(|duty| postponed.contains(duty));
            duties.is_empty()
        })
    })
}

/// A loop in an accepting component: the shortest, or else one that visits each duty that this puts off.
fn cycle(graph: &impl Digraph, entry: u32, pace: &Pace, inside: impl Fn(u32) -> bool) -> Result<Path, Stop> {
    let leg = |from, goal: &dyn Fn(u32, u32, u32) -> bool| -> Result<Path, Stop> {
        Ok(route(graph, from, pace, &inside, goal)?.expect("an accepting component has each such edge"))
    };
    let mut outward = Path::at(entry);
    loop {
        let mut round = outward.clone();
        if outward.edges.is_empty() || outward.last() != entry {
            round.extend(leg(outward.last(), &|_, _, target| target == entry)?);
        }
        let put_off =
            |duty: &&u32| round.steps().all(|(node, edge)| graph.postponed(node, edge).contains(duty));
        let Some(duty) = graph.postponed(entry, round.edges[0]).iter().find(put_off) else {
            return Ok(Path { loop_from: Some(0), ..round });
        };
        outward.extend(leg(outward.last(), &|node, edge, _| !graph.postponed(node, edge).contains(duty))?);
    }
}
