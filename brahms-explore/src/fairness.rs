//! Loops of a graph of zones that no run can keep up, as time would pass for ever and some timer never run out.
//!
//! Such loops come of edges into larger zones. The test is that of size-change termination (Lee, Jones and
//! Ben-Amram, 2001), for one thread that every edge of a component carries on.

use rustc_hash::FxHashMap;

use crate::limits::Pace;
use crate::subject::Stop;
use crate::walk::{Components, Digraph};

/// The nodes of a component at which time passes, and which have a timer that outlasts every path within it.
pub(crate) fn overdue(
    graph: &impl Digraph,
    members: &[u32],
    component: &Components,
    pace: &Pace,
) -> Result<Vec<u32>, Stop> {
    // Bit n is for the timer n + 1.
    let mut lasting: FxHashMap<u32, u64> = members.iter().map(|&node| (node, u64::MAX)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &node in members {
            pace.step(1 + graph.degree(node) as usize)?;
            let mut kept = lasting[&node];
            for (edge, target) in graph.edges(node).filter(|&(_, it)| component.of(it) == component.of(node))
            {
                let later = lasting[&target];
                kept &= graph.timers(node, edge).map_or(later, |sources| {
                    let going_on = sources
                        .iter()
                        .take(64)
                        .zip(0..)
                        .filter(|&(source, bit)| (1..=64).contains(source) && later >> bit & 1 != 0);
                    going_on.fold(0, |mask, (source, _)| mask | 1 << (source - 1))
                });
            }
            has_changed |= lasting.insert(node, kept) != Some(kept);
        }
    }
    Ok(members.iter().copied().filter(|node| graph.takes_time(*node) && lasting[node] != 0).collect())
}

/// A graph in which nothing follows some nodes.
pub(crate) struct Pruned<'g, G, F> {
    pub graph: &'g G,
    pub is_dead_end: F,
}

impl<G: Digraph, F: Fn(u32) -> bool> Digraph for Pruned<'_, G, F> {
    fn size(&self) -> usize {
        self.graph.size()
    }

    fn degree(&self, node: u32) -> u32 {
        if (self.is_dead_end)(node) { 0 } else { self.graph.degree(node) }
    }

    fn target(&self, node: u32, edge: u32) -> Option<u32> {
        self.graph.target(node, edge)
    }

    fn takes_time(&self, node: u32) -> bool {
        self.graph.takes_time(node)
    }

    fn postponed(&self, node: u32, edge: u32) -> &[u32] {
        self.graph.postponed(node, edge)
    }

    fn timers(&self, node: u32, edge: u32) -> Option<&[u8]> {
        self.graph.timers(node, edge)
    }
}
