//! Leaves out the nodes of a subgraph that no property or query can tell from their neighbours.

use super::notes::{Note, Notes};
use super::subgraph::{Edge, Kind, Subgraph};

pub struct Style<F> {
    /// Whether a property sees the same in two states.
    pub look_alike: F,
    /// Whether to keep chance apart from free choice. A subgraph with a cycle always does.
    pub keeps_odds: bool,
    /// Whether what follows an exit looks like the exit, so that a node may give way to its successors.
    pub exits_repeat: bool,
}

/// Keeps its tables from one subgraph to the next, for their room.
#[derive(Default)]
pub struct Simplifier {
    order: Vec<u32>,
    facts: Vec<Facts>,
    kept: Vec<u32>,
    waiting: Vec<Edge>,
    found: Vec<Edge>,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    entering: u32,
    /// The node that it comes to, however it branches, with nothing to see before that one.
    leads_to: u32,
    /// Whether it has only one way to go, in effect.
    single: bool,
    /// Whether all that follows it looks the same as it does.
    uniform: bool,
    /// One more than its place in the result.
    place: u32,
    /// One more than the latest kept node whose search met it.
    met_by: u32,
}

impl Simplifier {
    /// Fills `result`, and says whether the subgraph has a cycle.
    pub fn simplify<B: Clone>(
        &mut self,
        subgraph: &Subgraph<B>,
        style: &Style<impl Fn(&B, &B) -> bool>,
        notes: &mut Notes,
        result: &mut Subgraph<B>,
    ) -> bool {
        let cyclic = !subgraph.sort_backwards(&mut self.order);
        let keeps_odds = style.keeps_odds || cyclic;
        self.survey(subgraph, style, keeps_odds, cyclic);
        result.clear();
        self.kept.clear();
        self.keep(subgraph, 0, result);
        let mut place = 0;
        while let Some(&node) = self.kept.get(place as usize) {
            let original = &subgraph.nodes[node as usize];
            if original.kind.is_terminal() {
                result.open(place, original.kind, original.lead);
            } else {
                let kind = self.search(subgraph, node, &style.look_alike, keeps_odds, notes);
                let single = self.found.len() == 1;
                result.open(place, if single { Kind::Plain } else { kind }, Note::default());
                for index in 0..self.found.len() {
                    let edge = self.found[index];
                    let target = self.keep(subgraph, edge.target, result);
                    result.link(place, target, edge.note, if single { 1.0 } else { edge.odds });
                }
            }
            place += 1;
        }
        cyclic
    }

    fn survey<B>(
        &mut self,
        subgraph: &Subgraph<B>,
        style: &Style<impl Fn(&B, &B) -> bool>,
        keeps_odds: bool,
        cyclic: bool,
    ) {
        self.facts.clear();
        self.facts.extend(subgraph.nodes.iter().zip(0..).map(|(node, index)| Facts {
            leads_to: index,
            uniform: style.exits_repeat && node.kind == Kind::Exit,
            ..Facts::default()
        }));
        if keeps_odds {
            self.facts[0].entering = 1;
            subgraph.edges.iter().for_each(|edge| self.facts[edge.target as usize].entering += 1);
        }
        if cyclic {
            for (facts, node) in self.facts.iter_mut().zip(0..) {
                facts.single = facts.entering == 1 && subgraph.edges_of(node).len() == 1;
            }
            return;
        }
        if !keeps_odds && !style.exits_repeat {
            return;
        }
        for &node in &self.order {
            let edges = subgraph.edges_of(node);
            let Some(first) = edges.first() else { continue };
            let state = &subgraph.nodes[node as usize].state;
            let alike = |edge: &Edge| (style.look_alike)(&subgraph.nodes[edge.target as usize].state, state);
            if keeps_odds {
                let end = |edge: &Edge| {
                    if alike(edge) { self.facts[edge.target as usize].leads_to } else { edge.target }
                };
                let goal = end(first);
                if edges[1..].iter().all(|edge| end(edge) == goal) {
                    (self.facts[node as usize].single, self.facts[node as usize].leads_to) = (true, goal);
                }
            } else {
                self.facts[node as usize].uniform =
                    edges.iter().all(|it| self.facts[it.target as usize].uniform && alike(it));
            }
        }
    }

    /// Fills `self.found` with the edges of a kept node, and returns its kind.
    fn search<B>(
        &mut self,
        subgraph: &Subgraph<B>,
        node: u32,
        look_alike: &impl Fn(&B, &B) -> bool,
        keeps_odds: bool,
        notes: &mut Notes,
    ) -> Kind {
        let state = &subgraph.nodes[node as usize].state;
        let mut kind = None;
        self.found.clear();
        self.waiting.push(Edge { target: node, note: Note::default(), odds: 1.0 });
        let mut at_start = true;
        while let Some(way) = self.waiting.pop() {
            let (met, facts) = (&subgraph.nodes[way.target as usize], &mut self.facts[way.target as usize]);
            if !at_start
                && kind != Some(Kind::Chance)
                && std::mem::replace(&mut facts.met_by, node + 1) == node + 1
            {
                continue;
            }
            let unseen = look_alike(&met.state, state);
            let passes = match keeps_odds {
                _ if at_start => true,
                _ if met.kind.is_terminal() => false,
                false => unseen || facts.uniform,
                // The entry may be a settled state, where only chance can branch.
                true => {
                    let joins = kind.map_or(node != 0 || met.kind == Kind::Chance, |kind| kind == met.kind);
                    unseen && (facts.single || (facts.entering == 1 && joins))
                }
            };
            at_start = false;
            if !passes {
                self.found.push(way);
                continue;
            }
            let (edges, note) = (subgraph.edges_of(way.target), notes.join(way.note, met.lead));
            if facts.single {
                self.waiting.push(Edge {
                    target: edges[0].target,
                    note: notes.join(note, edges[0].note),
                    ..way
                });
                continue;
            }
            kind = kind.or((keeps_odds && edges.len() > 1).then_some(met.kind));
            for edge in edges.iter().rev() {
                self.waiting.push(Edge {
                    target: edge.target,
                    note: notes.join(note, edge.note),
                    odds: way.odds * edge.odds,
                });
            }
        }
        kind.unwrap_or(Kind::Plain)
    }

    #[inline]
    fn keep<B: Clone>(&mut self, subgraph: &Subgraph<B>, node: u32, result: &mut Subgraph<B>) -> u32 {
        let facts = &mut self.facts[node as usize];
        if facts.place == 0 {
            let original = &subgraph.nodes[node as usize];
            facts.place = result.add(original.state.clone(), original.kind) + 1;
            self.kept.push(node);
        }
        facts.place - 1
    }
}
