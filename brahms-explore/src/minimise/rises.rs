//! `each time` as atoms, for tools whose rewards belong to states.

use brahms_model::ir::{Atom, AtomId, Formula, Properties};

use super::unfolding::{Sketch, unfold};
use crate::graph::{Branching, Graph, NodeId};
use crate::limits::{Limit, Pace};

/// Formulas, each with an atom that is true at a node of its own, just before each state where it becomes true.
#[derive(Default)]
pub struct Rises(Vec<(Formula, AtomId)>);

impl Rises {
    pub fn atom(&mut self, properties: &mut Properties, formula: &Formula) -> AtomId {
        if let Some(&(_, known)) = self.0.iter().find(|it| it.0 == *formula) {
            return known;
        }
        let text = format!("{} is about to count as having become true", formula.text(&properties.atoms));
        let atom = properties.intern(Atom::Proposition(format!("rise {}", self.0.len())), &text);
        self.0.push((formula.clone(), atom));
        atom
    }

    /// What is true only at the nodes that are added. They look like the next, so a goal must not be taken there.
    pub fn any(&self) -> Option<Formula> {
        (!self.0.is_empty()).then(|| Formula::Or(self.0.iter().map(|it| Formula::Atom(it.1)).collect()))
    }

    pub fn watch(&self, graph: Graph, pace: &Pace) -> Result<Graph, Limit> {
        if self.0.is_empty() {
            return Ok(graph);
        }
        let risen = |before: Option<u32>, node: NodeId| {
            let was_true =
                |formula| before.is_some_and(|it| graph.valuations()[it as usize].satisfies(formula));
            let each = self.0.iter().filter(|it| graph.valuation(node).satisfies(&it.0) && !was_true(&it.0));
            Vec::from_iter(each.map(|it| it.1))
        };
        // A node, and if something is still to be counted there, the valuation that came before.
        let enter = |before: Option<u32>, node| (node, (!risen(before, node).is_empty()).then_some(before));
        unfold(&graph, enter(None, Graph::START), pace, |(node, before)| {
            let Some(before) = before else {
                return Sketch::of(&graph, node, |target| enter(Some(graph.shape(node).valuation), target));
            };
            let mut valuation = graph.valuation(node).clone();
            risen(before, node).into_iter().for_each(|atom| valuation.set(atom, true));
            Sketch {
                valuation,
                settled: false,
                delay: 0,
                branching: Branching::Plain,
                targets: vec![(node, None)],
            }
        })
    }
}
