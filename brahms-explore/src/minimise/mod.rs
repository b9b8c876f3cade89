//! Graphs for other tools: as small as a bisimulation can make them, and free of what those tools cannot count.

mod deadlines;
mod partition;
mod rises;
#[cfg(test)]
mod tests;
mod unfolding;

use brahms_model::ir::{AtomId, Claim, Formula, Properties, Property};
pub use deadlines::Deadlines;
pub use rises::Rises;
use rustc_hash::{FxHashMap, FxHashSet};

use self::partition::{Partition, Seen};
use self::unfolding::{Sketch, unfold, unfold_with_images};
use crate::graph::{Branching, Graph, NodeId};
use crate::limits::{Limit, Pace};
use crate::quantities::{end_components, standstills};
use crate::space::Detail;
use crate::subject::SETTLED;

/// What a smaller graph must still show. How each run ends is always kept, and so is whether it can go on for ever.
#[derive(Clone, Debug)]
pub struct Kept {
    /// They may include [`SETTLED`]. Any other atom becomes false.
    pub atoms: Vec<AtomId>,
    /// Without them every delay becomes 0, and a node is settled if any that it stands for is.
    pub seconds: bool,
    pub detail: Detail,
}

impl Kept {
    /// What these properties and queries can tell. `None` if one compares whole states.
    pub fn by(properties: &Properties) -> Option<Self> {
        let any = |test: &dyn Fn(&Property) -> bool| properties.properties.iter().any(test);
        if any(&|it| matches!(it.claim, Claim::RaceFree | Claim::Deterministic)) {
            return None;
        }
        let settled = any(&|it| matches!(it.claim, Claim::DeadlockFree | Claim::DivergenceFree));
        let odds = any(&|it| {
            use Claim::{DeadlockFree, DivergenceFree, Formula, Possible, Terminates, TimeFrom};
            !matches!(
                it.claim,
                Formula(_) | Possible(_) | Terminates | DeadlockFree | DivergenceFree | TimeFrom { .. }
            )
        });
        Some(Self {
            atoms: properties.atom_ids().chain(settled.then_some(SETTLED)).collect(),
            seconds: odds
                || any(&|it| it.claim.is_query() || it.formulas().into_iter().any(Formula::counts_seconds)),
            detail: if odds { Detail::Game } else { Detail::Paths },
        })
    }
}

/// A smaller graph, with the node that each of the larger one's has become.
pub struct Quotient {
    pub graph: Graph,
    pub images: Vec<NodeId>,
}

/// The [`quotient`] of a complete graph, with its waits joined.
pub fn minimise(graph: &Graph, kept: &Kept, pace: &Pace) -> Result<Graph, Limit> {
    let quotient = quotient(graph, &[Graph::START], kept, pace)?.graph;
    if kept.seconds { join_waits(&quotient, kept, pace) } else { Ok(quotient) }
}

/// By a branching bisimulation that tells divergence. The first root becomes the start, and what none reaches is lost.
pub(crate) fn quotient(graph: &Graph, roots: &[NodeId], kept: &Kept, pace: &Pace) -> Result<Quotient, Limit> {
    let seen = Seen::new(graph, kept, pace)?;
    if kept.detail >= Detail::Odds || seen.loops.is_empty() {
        return Partition::coarsest(&seen, pace)?.quotient(roots, pace);
    }
    let Quotient { graph, mut images } = collapse(graph, roots, &seen.loops, Stay::Among, pace)?;
    drop(seen);
    let later =
        quotient(&graph, &Vec::from_iter(roots.iter().map(|&root| images[root as usize])), kept, pace)?;
    images.iter_mut().for_each(|image| *image = later.images[*image as usize]);
    Ok(Quotient { graph: later.graph, images })
}

/// With no loop in which one who makes all the free choices can stand still, with no atom changing, and later leave.
/// Value iteration takes such a loop for a way to the goal that costs nothing.
pub fn without_standstills(graph: Graph, pace: &Pace) -> Result<Graph, Limit> {
    let looping = standstills(&graph, |_| true, pace)?;
    let mut valuations = Vec::from_iter(looping.iter().flatten().map(|&it| graph.shape(it).valuation));
    valuations.sort_unstable();
    valuations.dedup();
    let mut loops = Vec::new();
    for valuation in valuations {
        loops.extend(standstills(&graph, |node| graph.shape(node).valuation == valuation, pace)?);
    }
    loops.retain(|members| can_be_left(&graph, members));
    if loops.is_empty() {
        Ok(graph)
    } else {
        Ok(collapse(&graph, &[Graph::START], &loops, Stay::Apart, pace)?.graph)
    }
}

/// Whether the free choices can keep to the nodes that cost nothing, and can also leave them.
pub fn can_stand_still(graph: &Graph, is_free: impl Fn(NodeId) -> bool, pace: &Pace) -> Result<bool, Limit> {
    let loops = end_components(graph, is_free, pace)?;
    Ok(loops.iter().any(|members| can_be_left(graph, members)))
}

fn can_be_left(graph: &Graph, members: &[NodeId]) -> bool {
    let inside = FxHashSet::from_iter(members);
    members.iter().flat_map(|&member| graph.successors(member)).any(|target| !inside.contains(target))
}

/// Where a run is that never leaves a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stay {
    /// At the loop's one node, with every way out still open.
    Among,
    /// At a node with no way out.
    Apart,
}

/// Makes each loop one free choice, between its ways out and staying.
fn collapse(
    graph: &Graph,
    roots: &[NodeId],
    loops: &[Vec<NodeId>],
    stay: Stay,
    pace: &Pace,
) -> Result<Quotient, Limit> {
    let loop_of: FxHashMap<NodeId, &[NodeId]> =
        loops.iter().flat_map(|members| members.iter().map(|&member| (member, &members[..]))).collect();
    let merged = |node| (loop_of.get(&node).map_or(node, |members| members[0]), Stay::Among);
    unfold_with_images(graph, roots, merged, pace, |own @ (node, place)| {
        let sketch = Sketch::of(graph, node, merged);
        let Some(members) = loop_of.get(&node) else { return sketch };
        let mut targets = vec![(node, stay)];
        if place == Stay::Among {
            let reached = members.iter().flat_map(|&member| graph.successors(member)).map(|&it| merged(it));
            targets.extend(reached.filter(|&target| target != own));
        }
        let settled = members.iter().any(|&member| graph.shape(member).settled);
        Sketch { settled, branching: Branching::Plain, targets, ..sketch }
    })
}

/// A node with one way on takes the place of the next, if that looks the same and nothing else leads to it.
fn join_waits(graph: &Graph, kept: &Kept, pace: &Pace) -> Result<Graph, Limit> {
    let mut entering = pace.table(0_u32, graph.node_count())?;
    for &target in graph.nodes().flat_map(|node| graph.successors(node)).chain([&Graph::START]) {
        entering[target as usize] += 1;
    }
    let tells_settled = kept.atoms.contains(&SETTLED);
    let look =
        |node| (graph.shape(node).valuation, graph.end(node), tells_settled && graph.shape(node).settled);
    unfold(graph, Graph::START, pace, |mut node| {
        let mut delay = graph.shape(node).delay;
        while let &[next] = graph.successors(node)
            && entering[next as usize] == 1
            && look(next) == look(node)
        {
            (node, delay) = (next, delay.saturating_add(graph.shape(next).delay));
        }
        let sketch = Sketch::of(graph, node, |target| target);
        Sketch { delay, settled: sketch.settled || delay > 0, ..sketch }
    })
}
