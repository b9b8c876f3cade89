//! What the exports of the explored graph share.

use brahms_explore::graph::{Graph, NodeId};
use brahms_model::ir::Property;
use brahms_syntax::Diagnostic;

/// Numbers for the nodes, such that those of one kind are neighbours, and among them those with the same atoms.
pub struct Numbering {
    /// The node of each state.
    pub nodes: Vec<NodeId>,
    /// The state of each node.
    pub states: Vec<usize>,
}

impl Numbering {
    pub fn by<Kind: Ord>(graph: &Graph, kind: impl Fn(NodeId) -> Kind) -> Self {
        let mut nodes = Vec::from_iter(graph.nodes());
        nodes.sort_by_cached_key(|&node| {
            let shape = graph.shape(node);
            (kind(node), graph.valuation(node), shape.degree == 0, shape.delay)
        });
        let mut states = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(state, &node)| states[node as usize] = state);
        Self { nodes, states }
    }
}

pub fn left_out(property: &Property, cause: &str) -> Diagnostic {
    let kind = if property.claim.is_query() { "this query" } else { "this property" };
    Diagnostic::warning(format!("`{}` is left out: {cause}", property.name)).with_label(property.span, kind)
}

/// Joins terms with shallow nesting, as a long flat list overflows a reader's stack.
pub fn balanced(terms: &[String], operator: &str, if_empty: &str) -> String {
    match terms.len() {
        0 => if_empty.to_owned(),
        1 => terms[0].clone(),
        2..=8 => format!("({})", terms.join(operator)),
        count => {
            let parts = terms.chunks(count.div_ceil(8)).map(|part| balanced(part, operator, if_empty));
            balanced(&parts.collect::<Vec<_>>(), operator, if_empty)
        }
    }
}
