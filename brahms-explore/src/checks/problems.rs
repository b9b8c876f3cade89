//! What is wrong with a model whatever its properties.

use brahms_model::analysis::Trigger;
use brahms_model::ir::Formula;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Branching, End, Graph, NodeId};
use crate::subject::{Run, SETTLED, Stop, Subject};
use crate::waits::Waits;
use crate::walk;
use crate::walk::Restricted;

/// For each kind of error among the nearest few, a run to it through the fewest instants.
pub fn runs_to_errors<Kind: PartialEq>(
    subject: &Subject,
    kind_at: impl Fn(NodeId) -> Kind,
) -> Result<Vec<Run>, Stop> {
    const NODES_LOOKED_AT: usize = 200;
    const KINDS_SHOWN: usize = 5;
    if !subject.erring {
        return Ok(Vec::new());
    }
    let Subject { graph, pace, .. } = subject;
    let (mut looked_at, mut kinds, mut nodes) = (FxHashSet::default(), Vec::new(), Vec::new());
    walk::route_to(&walk::whole(graph), Graph::START, pace, |node| {
        if graph.end(node) == Some(End::Error) && looked_at.insert(node) {
            let kind = kind_at(node);
            if !kinds.contains(&kind) {
                kinds.push(kind);
                nodes.push(node);
            }
        }
        looked_at.len() == NODES_LOOKED_AT || nodes.len() == KINDS_SHOWN
    })?;
    let mut runs = Vec::new();
    for error in nodes {
        let path = walk::route_to(&walk::whole(graph), Graph::START, pace, |node| node == error)?;
        runs.extend(path.map(walk::Path::into_run));
    }
    Ok(runs)
}

/// A loop within one instant that the free choices can keep up whatever chance does.
pub fn divergence(subject: &Subject) -> Result<Option<Run>, Stop> {
    let Subject { graph, pace, .. } = subject;
    let anywhere = Trigger::While(Formula::Constant(true));
    let waits = Waits::new(subject, &anywhere, &Formula::Atom(SETTLED))?.follow(None)?;

    // For each node that may never settle: how many more of its edges may be lost before it is.
    let mut spare: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut sources: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
    let mut lost = Vec::new();
    for node in graph.nodes().filter(|&node| waits.is_endless(node)) {
        pace.step(1)?;
        pace.before_insert(&sources)?;
        let mut kept: usize = 0;
        for &target in graph.successors(node).iter().filter(|&&target| waits.is_endless(target)) {
            sources.entry(target).or_default().push(node);
            kept += 1;
        }
        let by_chance = matches!(graph.shape(node).branching, Branching::Chance(_));
        match kept.checked_sub(if by_chance { graph.successors(node).len() } else { 1 }) {
            Some(edges) => drop(spare.insert(node, edges)),
            None => lost.push(node),
        }
    }
    while let Some(node) = lost.pop() {
        for source in sources.remove(&node).unwrap_or_default() {
            match spare.get_mut(&source) {
                Some(0) => lost.extend(spare.remove(&source).map(|_| source)),
                Some(edges) => *edges -= 1,
                None => {}
            }
        }
    }
    if spare.is_empty() {
        return Ok(None);
    }
    let keep = |node| spare.contains_key(&node);
    let Some(mut path) = walk::route_to(&walk::whole(graph), Graph::START, pace, keep)? else {
        return Ok(None);
    };
    let endless = walk::accepted(&Restricted { graph, keep }, path.last(), pace)?;
    path.extend(endless.expect("each node that is left has a successor that is left"));
    Ok(Some(path.into_run()))
}
