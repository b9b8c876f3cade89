//! Cycles of inheritance, of `partof` and of calls.

use brahms_syntax::{Diagnostic, Span};
use smallvec::SmallVec;

use crate::components::components;

const MOST_LINKS_SHOWN: usize = 6;

/// That one thing names another, and where.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub span: Span,
}

impl From<Edge> for u32 {
    fn from(edge: Edge) -> Self {
        edge.to
    }
}

/// The nodes that are on no cycle, each after all that it leads to; and the edges of each knot of cycles.
pub fn sort(nodes: usize, edges: &[Edge]) -> (Vec<u32>, Vec<Vec<Edge>>) {
    let mut leaving = vec![SmallVec::<[Edge; 1]>::new(); nodes];
    edges.iter().for_each(|&edge| leaving[edge.from as usize].push(edge));
    let (mut order, mut knots) = (Vec::with_capacity(nodes), Vec::new());
    let visit = |members: &[u32]| {
        let mut members = SmallVec::<[u32; 4]>::from_slice(members);
        members.sort_unstable();
        let edges = members.iter().flat_map(|&node| &leaving[node as usize]).copied();
        let mut knot = Vec::from_iter(edges.filter(|edge| members.binary_search(&edge.to).is_ok()));
        knot.sort_by_key(|edge| edge.span);
        if knot.is_empty() { order.extend(members) } else { knots.push(knot) }
    };
    components(&leaving, visit);
    (order, knots)
}

/// "`A` inherits from itself", with a label on each link.
pub fn error<'a>(knot: &[Edge], verb: &str, name: impl Fn(u32) -> &'a str) -> Diagnostic {
    let error = Diagnostic::error(format!("`{}` {verb} itself", name(knot[0].from)));
    knot.iter().take(MOST_LINKS_SHOWN).fold(error, |error, edge| {
        error.with_label(edge.span, format!("`{}` {verb} `{}`", name(edge.from), name(edge.to)))
    })
}
