//! Cycles of inheritance, of `partof` and of calls.

use brahms_syntax::{Diagnostic, Span};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

const MOST_LINKS_SHOWN: usize = 6;

/// That one thing names another, and where.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub span: Span,
}

/// The nodes that are on no cycle, each after all that it leads to; and the edges of each knot of cycles.
pub fn sort(nodes: usize, edges: &[Edge]) -> (Vec<u32>, Vec<Vec<Edge>>) {
    let mut graph = DiGraph::<(), Edge>::with_capacity(nodes, edges.len());
    for _ in 0..nodes {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.iter().map(|&edge| (edge.from, edge.to, edge)));
    let (mut order, mut knots) = (Vec::with_capacity(nodes), Vec::new());
    for component in kosaraju_scc(&graph) {
        if let [only] = component[..]
            && !graph.contains_edge(only, only)
        {
            order.push(only.index() as u32);
            continue;
        }
        let members: FxHashSet<u32> = component.iter().map(|node| node.index() as u32).collect();
        let leaving = component.iter().flat_map(|&node| graph.edges(node)).map(|edge| *edge.weight());
        let mut knot: Vec<Edge> = leaving.filter(|edge| members.contains(&edge.to)).collect();
        knot.sort_by_key(|edge| edge.span);
        knots.push(knot);
    }
    (order, knots)
}

/// "`A` inherits from itself", with a label on each link.
pub fn error<'a>(knot: &[Edge], verb: &str, name: impl Fn(u32) -> &'a str) -> Diagnostic {
    let error = Diagnostic::error(format!("`{}` {verb} itself", name(knot[0].from)));
    knot.iter().take(MOST_LINKS_SHOWN).fold(error, |error, edge| {
        error.with_label(edge.span, format!("`{}` {verb} `{}`", name(edge.from), name(edge.to)))
    })
}
