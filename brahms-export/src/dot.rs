//! The explored graph in Graphviz's language.

use std::fmt::{self, Display, Formatter};

use brahms_explore::graph::{Branching, End, Graph, NodeId};
use brahms_model::ir::{AtomId, Model, Properties};

/// Displays as a directed graph. Each node lists its true atoms; settled states are boxes, free choices
/// diamonds, and an edge shows its seconds and its odds.
pub struct Dot<'a> {
    pub model: &'a Model,
    pub properties: &'a Properties,
    pub graph: &'a Graph,
}

impl Display for Dot<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "digraph states {{\n  node [fontname=\"sans-serif\"];\n  edge [fontname=\"sans-serif\"];"
        )?;
        writeln!(out, "  start [shape=point];\n  start -> {};", Graph::START)?;
        for node in self.graph.nodes() {
            let shape = self.graph.shape(node);
            let look = match shape.branching {
                Branching::End(End::Error) => "shape=octagon, color=red",
                Branching::End(End::Unexplored) => "style=dashed",
                Branching::End(_) => "shape=box, peripheries=2",
                _ if shape.settled => "shape=box",
                Branching::Order | Branching::Tie(_) => "shape=diamond",
                Branching::Plain | Branching::Chance(_) => "shape=ellipse",
            };
            writeln!(out, "  {node} [{look}, label={}];", quoted(&self.lines(node)))?;
            for (index, target) in self.graph.successors(node).iter().enumerate() {
                let mut lines = Vec::new();
                if shape.delay > 0 {
                    lines.push(format!("{} s", shape.delay));
                }
                if let Branching::Chance(odds) = &shape.branching {
                    lines.push(format!("p = {}", odds[index].get() as f32));
                }
                let label =
                    if lines.is_empty() { String::new() } else { format!(" [label={}]", quoted(&lines)) };
                writeln!(out, "  {node} -> {target}{label};")?;
            }
        }
        writeln!(out, "}}")
    }
}

impl Dot<'_> {
    fn lines(&self, node: NodeId) -> Vec<String> {
        let about = match self.graph.shape(node).branching {
            Branching::Plain | Branching::Chance(_) => String::new(),
            Branching::Order => ": order of turns".to_owned(),
            Branching::Tie(performer) => {
                let concept = self.model.concepts.get(performer.index());
                format!(": {} chooses", concept.map_or("a created performer", |concept| &concept.name))
            }
            Branching::End(End::Finished { deadlock: false }) => ": finished".to_owned(),
            Branching::End(End::Finished { deadlock: true }) => ": deadlock".to_owned(),
            Branching::End(End::Until) => ": cut by until".to_owned(),
            Branching::End(End::Error) => ": run-time error".to_owned(),
            Branching::End(End::Unexplored) => return vec![format!("{node}: not explored")],
        };
        let atoms = self.properties.atoms.iter().zip(0..);
        let true_atoms = atoms.filter(|(_, index)| self.graph.valuation(node).get(AtomId(*index)));
        [format!("{node}{about}")].into_iter().chain(true_atoms.map(|(atom, _)| atom.text.clone())).collect()
    }
}

/// Graphviz reads backslash codes and HTML entities even in a plain string.
fn quoted(lines: &[String]) -> String {
    let escape = |line: &String| {
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
