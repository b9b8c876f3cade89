//! `deterministic` and `race free`, which compare the ways in which an instant can end.

use rustc_hash::FxHashSet;

use crate::fairness::Pruned;
use crate::graph::{Branching, End, Graph, NodeId};
use crate::interner::Interner;
use crate::subject::{Finding, Run, Stop, Subject};
use crate::walk::{self, Digraph, Path, Restricted};

/// Two runs that part within one instant, and end it differently. The first settles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fork {
    pub runs: [Run; 2],
    /// The index, in both paths, of the node at which they part.
    pub parting: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Settles(NodeId),
    Errs,
    Diverges,
}

impl Fate {
    pub fn of(graph: &Graph, run: &Run) -> Self {
        let last = run.path[run.path.len() - 1];
        match run.loop_from {
            Some(_) => Self::Diverges,
            None if graph.shape(last).settled => Self::Settles(last),
            None => Self::Errs,
        }
    }
}

impl Fork {
    fn new(stem: &Path, ends: [Path; 2]) -> Self {
        let runs = ends.map(|end| {
            let mut path = stem.clone();
            path.extend(end);
            path.into_run()
        });
        let shared = runs[0].path.iter().zip(&runs[1].path).take_while(|(one, other)| one == other).count();
        Self { runs, parting: shared - 1 }
    }
}

pub fn deterministic(subject: &Subject) -> Result<Finding<Fork>, Stop> {
    let Subject { graph, pace, .. } = subject;
    let outcomes = Outcomes::new(subject)?;
    let forks = |root| {
        let Ends { possible, flags, .. } = outcomes.known(root);
        let settled = outcomes.sets.items[possible as usize].len();
        settled > 1 || settled == 1 && flags & (ERRS | DIVERGES) != 0
    };
    let goal = |node| is_root(graph, node) && forks(node);
    let Some(stem) = walk::route_to(&walk::whole(graph), Graph::START, pace, goal)? else {
        return Ok(subject.unbroken());
    };
    let root = stem.last();
    let one = rest_of_instant(subject, root, |_| true)?;
    let other = rest_of_instant(subject, root, |node| node != one.last())?;
    Ok(Finding::Fails(Fork::new(&stem, [one, other])))
}

/// Whoever orders the turns tries to rule out a settled state; all other choices, and chance, aim for it.
pub fn race_free(subject: &Subject) -> Result<Finding<Fork>, Stop> {
    let Subject { graph, pace, .. } = subject;
    let outcomes = Outcomes::new(subject)?;
    let races = |root| {
        let Ends { possible, assured, flags } = outcomes.known(root);
        possible != assured && flags & UNEXPLORED == 0
    };
    let goal = |node| is_root(graph, node) && races(node);
    let whole = walk::whole(graph);
    let Some(mut stem) = walk::route_to(&whole, Graph::START, pace, goal)? else {
        return Ok(subject.unbroken());
    };
    let root = stem.last();
    let (Ends { possible, assured, .. }, instant) = (outcomes.known(root), within_instant(&whole, root));
    let has = |set: u32, end: NodeId| outcomes.sets.items[set as usize].binary_search(&end).is_ok();
    let lost = |end| graph.shape(end).settled && has(possible, end) && !has(assured, end);
    let end = walk::route(&instant, root, pace, |_| true, |_, _, to| lost(to))?
        .expect("a possible end can be reached")
        .last();
    let safe =
        |node| if graph.shape(node).settled { node == end } else { has(outcomes.known(node).assured, end) };

    // The first edge into safety leaves a node that orders turns, and that has another edge which is not safe.
    let doubtful = |source, _, target| safe(target) && (source == root || !safe(source));
    let mut approach =
        walk::route(&instant, root, pace, |_| true, doubtful)?.expect("the end itself is safe");
    let good = approach.nodes.pop().expect("a route has an edge");
    let good_edge = approach.edges.pop().expect("a route has an edge");
    let parting = approach.last();
    stem.extend(approach);
    let mut one = Path { nodes: vec![parting, good], edges: vec![good_edge], loop_from: None };
    if good != end {
        one.extend(rest_of_instant(subject, good, |node| node == end || !graph.shape(node).settled)?);
    }
    let other = rest_of_instant(subject, parting, |node| !safe(node))?;
    Ok(Finding::Fails(Fork::new(&stem, [one, other])))
}

/// Whether an instant begins with the node's edges.
fn is_root(graph: &Graph, node: NodeId) -> bool {
    node == Graph::START || graph.shape(node).settled
}

/// The graph up to the settled states that follow `root`.
fn within_instant<F: Fn(NodeId) -> bool>(kept: &Restricted<F>, root: NodeId) -> impl Digraph {
    Pruned { graph: kept, is_dead_end: move |node| node != root && kept.takes_time(node) }
}

/// A way for an instant to go on over the nodes that are kept: to a settled state if it can, else to an error,
/// else round a loop.
fn rest_of_instant(subject: &Subject, from: NodeId, keep: impl Fn(NodeId) -> bool) -> Result<Path, Stop> {
    let Subject { graph, pace, .. } = subject;
    let kept = Restricted { graph, keep };
    let instant = within_instant(&kept, from);
    if let Some(path) = walk::route(&instant, from, pace, |_| true, |_, _, to| graph.shape(to).settled)? {
        return Ok(path);
    }
    if let Some(path) = walk::route_to(&instant, from, pace, |node| graph.end(node) == Some(End::Error))? {
        return Ok(path);
    }
    Ok(walk::accepted(&instant, from, pace)?
        .expect("an instant that neither settles nor errs goes on for ever"))
}

const ERRS: u8 = 1;
const DIVERGES: u8 = 1 << 1;
const UNEXPLORED: u8 = 1 << 2;

/// How the instant can end, from the edges of some node on. The sets are of settled nodes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Ends {
    possible: u32,
    /// Those that stay possible whatever the order of the turns.
    assured: u32,
    flags: u8,
}

struct Outcomes {
    sets: Interner<Vec<NodeId>>,
    ends: Vec<Ends>,
}

impl Outcomes {
    fn new(subject: &Subject) -> Result<Self, Stop> {
        let Subject { graph, pace, .. } = subject;
        let mut outcomes =
            Self { sets: Interner::of(Vec::new()), ends: pace.table(Ends::default(), graph.node_count())? };
        let unsettled = Restricted { graph, keep: |node| !graph.shape(node).settled };
        walk::components(&unsettled, graph.nodes(), pace, |members, _| {
            let first = members[0];
            let cyclic =
                members.len() > 1 || !graph.shape(first).settled && graph.successors(first).contains(&first);
            // The least fixed point: an order that keeps the instant going for ever assures nothing.
            loop {
                let mut changed = false;
                for &node in members {
                    let mut ends = outcomes.gather(subject, node)?;
                    ends.flags |= if cyclic { DIVERGES } else { 0 };
                    changed |= std::mem::replace(&mut outcomes.ends[node as usize], ends) != ends;
                }
                if !(cyclic && changed) {
                    return Ok(());
                }
            }
        })?;
        Ok(outcomes)
    }

    fn known(&self, node: NodeId) -> Ends {
        self.ends[node as usize]
    }

    fn gather(&mut self, subject: &Subject, node: NodeId) -> Result<Ends, Stop> {
        let graph = subject.graph;
        let mut flags = match graph.end(node) {
            Some(End::Error) => ERRS,
            Some(End::Unexplored) => UNEXPLORED,
            _ => 0,
        };
        let (mut possible, mut assured) = (FxHashSet::default(), FxHashSet::default());
        for &target in graph.successors(node) {
            let mut ends = self.known(target);
            if graph.shape(target).settled {
                let itself = self.sets.intern(&vec![target]);
                ends = Ends { possible: itself, assured: itself, flags: 0 };
            }
            flags |= ends.flags;
            possible.insert(ends.possible);
            assured.insert(ends.assured);
        }
        let adversary = graph.shape(node).branching == Branching::Order;
        let possible = self.combine(subject, &possible, false)?;
        Ok(Ends { possible, assured: self.combine(subject, &assured, adversary)?, flags })
    }

    /// The union of some sets, or their intersection.
    fn combine(&mut self, subject: &Subject, sets: &FxHashSet<u32>, intersect: bool) -> Result<u32, Stop> {
        if sets.len() <= 1 {
            return Ok(sets.iter().next().copied().unwrap_or(0));
        }
        let mut all: Vec<NodeId> =
            sets.iter().flat_map(|&set| &self.sets.items[set as usize]).copied().collect();
        subject.pace.step(all.len())?;
        all.sort_unstable();
        let like = all.chunk_by(NodeId::eq).filter(|like| !intersect || like.len() == sets.len());
        Ok(self.sets.intern(&like.map(|like| like[0]).collect()))
    }
}
