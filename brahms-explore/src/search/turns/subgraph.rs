//! Small graphs of packed states: those of a turn, of a group of turns, and of an instant.

use brahms_model::ir::ConceptId;

use super::notes::Note;

/// Node 0 is the entry.
#[derive(Clone)]
pub struct Subgraph<B> {
    pub nodes: Vec<Node<B>>,
    pub edges: Vec<Edge>,
    /// Whether some edge leads to a node that is not later than its source, and that has edges itself.
    pub goes_back: bool,
}

#[derive(Clone)]
pub struct Node<B> {
    pub state: B,
    pub kind: Kind,
    first_edge: u32,
    degree: u32,
    /// What is decided on leaving it, whichever way.
    pub lead: Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Order,
    Tie(ConceptId),
    Chance,
    /// The turn or group is over, or the instant is about to settle.
    Exit,
    /// A wait has passed with nobody due, so the state has stayed settled.
    NobodyDue,
    /// An index into the findings' errors.
    Error(u32),
}

impl Kind {
    #[inline]
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Exit | Self::NobodyDue | Self::Error(_))
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: u32,
    pub note: Note,
    /// 1 unless the source is `Chance`.
    pub odds: f64,
}

impl<B> Default for Subgraph<B> {
    fn default() -> Self {
        Self { nodes: Vec::new(), edges: Vec::new(), goes_back: false }
    }
}

impl<B> Subgraph<B> {
    #[inline]
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.goes_back = false;
    }

    /// The same graph, with its states in another form.
    pub fn map<S>(self, form: impl Fn(B) -> S) -> Subgraph<S> {
        let nodes = self.nodes.into_iter().map(|Node { state, kind, first_edge, degree, lead }| Node {
            state: form(state),
            kind,
            first_edge,
            degree,
            lead,
        });
        Subgraph { nodes: nodes.collect(), edges: self.edges, goes_back: self.goes_back }
    }

    #[inline]
    pub fn add(&mut self, state: B, kind: Kind) -> u32 {
        self.nodes.push(Node { state, kind, first_edge: 0, degree: 0, lead: Note::default() });
        self.nodes.len() as u32 - 1
    }

    /// Gives a node its kind. Its edges must all be added before those of any other.
    #[inline]
    pub fn open(&mut self, node: u32, kind: Kind, lead: Note) {
        let first_edge = self.edges.len() as u32;
        let node = &mut self.nodes[node as usize];
        (node.kind, node.lead, node.first_edge, node.degree) = (kind, lead, first_edge, 0);
    }

    #[inline]
    pub fn link(&mut self, node: u32, target: u32, note: Note, odds: f64) {
        self.goes_back |= target <= node && !self.nodes[target as usize].kind.is_terminal();
        self.nodes[node as usize].degree += 1;
        self.edges.push(Edge { target, note, odds });
    }

    #[inline]
    pub fn edges_of(&self, node: u32) -> &[Edge] {
        let node = &self.nodes[node as usize];
        &self.edges[node.first_edge as usize..(node.first_edge + node.degree) as usize]
    }

    /// Lists the nodes so that each comes after its successors, terminal ones aside. False if there is a cycle.
    pub fn sort_backwards(&self, order: &mut Vec<u32>) -> bool {
        order.clear();
        if !self.goes_back {
            order.extend((0..self.nodes.len() as u32).rev());
            return true;
        }
        let mut entering = vec![0_u32; self.nodes.len()];
        self.edges.iter().for_each(|edge| entering[edge.target as usize] += 1);
        order.extend((0..self.nodes.len() as u32).filter(|&node| entering[node as usize] == 0));
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for edge in self.edges_of(node) {
                entering[edge.target as usize] -= 1;
                if entering[edge.target as usize] == 0 {
                    order.push(edge.target);
                }
            }
        }
        order.reverse();
        order.len() == self.nodes.len()
    }

    /// Whether some way of making the free choices stays in it for ever, whatever chance does.
    pub fn can_be_kept_up(&self) -> bool {
        let nodes = 0..self.nodes.len() as u32;
        let mut sources = vec![Vec::new(); self.nodes.len()];
        nodes.clone().for_each(|node| {
            self.edges_of(node).iter().for_each(|it| sources[it.target as usize].push(node))
        });
        let spare = |node: &Node<B>| if node.kind == Kind::Chance { 1 } else { node.degree };
        let mut spare: Vec<u32> = self.nodes.iter().map(spare).collect();
        let mut lost: Vec<u32> = nodes.filter(|&node| spare[node as usize] == 0).collect();
        while let Some(node) = lost.pop() {
            for &source in &sources[node as usize] {
                if spare[source as usize] == 1 {
                    lost.push(source);
                }
                spare[source as usize] = spare[source as usize].saturating_sub(1);
            }
        }
        spare.iter().any(|&spare| spare > 0)
    }
}

/// The memory to expect of a node, with the copies that are made of it until it is simplified.
#[inline]
pub fn node_bytes(state_bytes: usize) -> usize {
    4 * state_bytes + 128
}

impl<B: AsRef<[u64]>> Subgraph<B> {
    /// The same for all its nodes, shared among so many steps of the work on it.
    #[inline]
    pub fn bytes_for_each(&self, steps: usize) -> usize {
        let state_bytes = self.nodes.first().map_or(0, |node| size_of_val(node.state.as_ref()));
        self.nodes.len() * node_bytes(state_bytes) / steps.max(1)
    }
}
