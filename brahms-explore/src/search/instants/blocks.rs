//! What a thread hands over from the instants that it has expanded.

use brahms_model::ir::{Double, Permutation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Instant};
use crate::graph::{Branching, End, Shape};
use crate::search::packing::bits::{self, Bits};
use crate::search::packing::cells::Cells;
use crate::search::packing::masks::Mask;
use crate::search::shared::{Halt, Shared};
use crate::search::turns::notes::Note;
use crate::search::turns::simplify::Style;
use crate::search::turns::subgraph::Kind;
use crate::space::{Decision, Detail};

/// Stands in a block for the next of its successors.
pub const SUCCESSOR: u32 = u32::MAX;

/// What a run of stored states leads to.
#[derive(Default)]
pub struct Expansion {
    /// The words of each successor.
    pub stride: usize,
    pub successors: Vec<u64>,
    pub hashes: Vec<u64>,
    /// For each state, how many successors it has.
    pub degrees: Vec<u32>,
    /// For each state, a block: the number of its nodes, and then for each an index into the findings' shapes,
    /// its degree and its targets. A target is a node of the block, or [`SUCCESSOR`]. Node 0 is the state.
    pub blocks: Vec<u32>,
    /// Without blocks: what this thread saw for the first time, and from which state of the run.
    pub observations: Vec<(u32, Observation)>,
    /// For a path that is being explained, the target and the decisions of each edge of each node of its block.
    pub explained: Vec<Vec<(u32, Vec<Decision>)>>,
    /// For such a path, what each member became as each successor was sorted.
    pub permutations: Vec<Permutation>,
    /// What stopped it before the end of the run.
    pub halt: Option<Halt>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Observation {
    /// The atoms that are true, and whether the state is settled.
    Valuation(Vec<usize>, bool),
    End(End),
    Error(u32),
    Endless {
        whatever_chance_does: bool,
    },
}

impl Expansion {
    pub fn clear(&mut self) {
        self.successors.clear();
        self.hashes.clear();
        self.degrees.clear();
        self.blocks.clear();
        self.observations.clear();
        self.explained.clear();
        self.permutations.clear();
        self.halt = None;
    }

    /// The target of an edge of a block that is being explained, and what is decided on it.
    pub fn explain(&self, node: usize, edge: usize) -> (u32, Vec<Decision>) {
        let (target, mut decisions) = self.explained[node][edge].clone();
        let earlier = self.explained[..node].iter().flatten().chain(&self.explained[node][..edge]);
        let permutation = self.permutations.get(earlier.filter(|(target, _)| *target == SUCCESSOR).count());
        decisions.extend(permutation.filter(|_| target == SUCCESSOR).into_iter().flat_map(Decision::swaps));
        (target, decisions)
    }

    #[inline]
    fn add_successor(&mut self, state: &[u64]) {
        self.successors.extend_from_slice(state);
        self.hashes.push(bits::hash(state, 0));
    }
}

/// Writes subgraphs into an expansion.
pub struct Recorder<B> {
    valuations: FxHashSet<(B, bool)>,
    /// The latest unsettled and settled valuation, which the next is most often the same as.
    latest: [Option<B>; 2],
    observations: FxHashSet<Observation>,
    shapes: FxHashMap<Vec<u64>, u32>,
    shape_key: Vec<u64>,
    odds: Vec<f64>,
    /// For each node of a simplified subgraph, its node in the block, or 0 if it has none yet.
    places: Vec<u32>,
    written: Vec<u32>,
}

impl<B> Default for Recorder<B> {
    fn default() -> Self {
        Self {
            valuations: FxHashSet::default(),
            latest: [None, None],
            observations: FxHashSet::default(),
            shapes: FxHashMap::default(),
            shape_key: Vec::new(),
            odds: Vec::new(),
            places: Vec::new(),
            written: Vec::new(),
        }
    }
}

impl<B: Bits> Recorder<B> {
    #[inline]
    pub fn note_observations(
        &mut self,
        instant: &Instant<B>,
        source: Entry,
        cyclic: bool,
        expansion: &mut Expansion,
    ) {
        let Cells { atoms, atom_mask, .. } = &instant.turns.machine.cells;
        for (index, node) in instant.subgraph.nodes.iter().enumerate() {
            match node.kind {
                Kind::NobodyDue => {
                    expansion.add_successor(node.state.as_ref());
                    continue;
                }
                Kind::Exit => expansion.add_successor(node.state.as_ref()),
                Kind::Error(error) => self.note(Observation::Error(error), expansion),
                _ => {}
            }
            let settled = index == 0 && source.settled;
            let latest = &mut self.latest[usize::from(settled)];
            if latest.as_ref().is_none_or(|latest| !atom_mask.agrees(latest, &node.state)) {
                let valuation = latest.insert(node.state.and(atoms));
                if self.valuations.insert((valuation.clone(), settled)) {
                    let observation = Observation::Valuation(valuation.ones().collect(), settled);
                    expansion.observations.push((expansion.degrees.len() as u32, observation));
                }
            }
        }
        if let Some(end) = source.end {
            self.note(Observation::End(end), expansion);
        }
        if cyclic {
            self.note(
                Observation::Endless { whatever_chance_does: instant.subgraph.can_be_kept_up() },
                expansion,
            );
        }
    }

    fn note(&mut self, observation: Observation, expansion: &mut Expansion) {
        if self.observations.insert(observation.clone()) {
            expansion.observations.push((expansion.degrees.len() as u32, observation));
        }
    }

    pub fn write_block(&mut self, instant: &mut Instant<B>, source: Entry, expansion: &mut Expansion) {
        let turns = &mut instant.turns;
        let (shared, cells) = (turns.machine.shared, &turns.machine.cells);
        let atoms = &cells.atoms;
        // A search for observations may stop before it expands the state that would have shown the valuation.
        let exits_repeat =
            turns.detail > Detail::Reachable && cells.when_finished.is_zero() && shared.deferred.is_empty();
        let look_alike = |left: &B, right: &B| cells.atom_mask.agrees(left, right);
        let style = Style { look_alike, keeps_odds: turns.detail >= Detail::Odds, exits_repeat };
        if instant.subgraph.nodes.len() == 1 {
            instant.simplified.clone_from(&instant.subgraph);
        } else {
            turns.simplifier.simplify(&instant.subgraph, &style, &mut turns.notes, &mut instant.simplified);
        }
        let (subgraph, notes) = (&instant.simplified, &mut turns.notes);
        self.places.clear();
        self.places.resize(subgraph.nodes.len(), 0);
        self.written.clear();
        self.written.push(0);
        let count = expansion.blocks.len();
        expansion.blocks.push(0);
        let mut next = 0;
        while let Some(&index) = self.written.get(next) {
            next += 1;
            let (node, header) = (&subgraph.nodes[index as usize], expansion.blocks.len());
            expansion.blocks.extend([0, 0]);
            let mut explained = Vec::new();
            let mut add_edge = |expansion: &mut Expansion, target: u32, first: Note, second: Note| {
                expansion.blocks.push(target);
                if notes.wanted {
                    let note = notes.join(first, second);
                    explained.push((target, notes.decisions(note)));
                }
            };
            if node.kind == Kind::Exit {
                expansion.add_successor(node.state.as_ref());
                add_edge(expansion, SUCCESSOR, node.lead, Note::default());
            }
            self.odds.clear();
            for edge in subgraph.edges_of(index) {
                let target = &subgraph.nodes[edge.target as usize];
                self.odds.extend((node.kind == Kind::Chance).then_some(edge.odds));
                let unseen = || exits_repeat || look_alike(&target.state, &node.state);
                if target.kind == Kind::NobodyDue || (target.kind == Kind::Exit && unseen()) {
                    expansion.add_successor(target.state.as_ref());
                    add_edge(expansion, SUCCESSOR, edge.note, target.lead);
                    continue;
                }
                let place = &mut self.places[edge.target as usize];
                if *place == 0 {
                    *place = self.written.len() as u32;
                    self.written.push(edge.target);
                }
                add_edge(expansion, *place, edge.note, Note::default());
            }
            let degree = (expansion.blocks.len() - header - 2) as u32;
            let source = if index == 0 { source } else { Entry { settled: false, delay: 0, end: None } };
            expansion.blocks[header] = self.shape(shared, &node.state.and(atoms), node.kind, source, degree);
            expansion.blocks[header + 1] = degree;
            if notes.wanted {
                expansion.explained.push(explained);
            }
        }
        expansion.blocks[count] = self.written.len() as u32;
    }

    /// An index into the findings' shapes. A `Chance` node's odds are in `self.odds`.
    #[inline]
    fn shape(&mut self, shared: &Shared, valuation: &B, kind: Kind, source: Entry, degree: u32) -> u32 {
        let error = if let Kind::Error(error) = kind { Some(error) } else { None };
        let end = error.map(|_| End::Error).or(source.end);
        let variety = match (end, kind) {
            (Some(End::Finished { deadlock }), _) => deadlock.into(),
            (Some(End::Until), _) => 2,
            (Some(End::Error | End::Unexplored), _) => 3,
            (None, Kind::Order) => 4,
            (None, Kind::Chance) => 5,
            (None, Kind::Tie(who)) => 7 + u64::from(who.0),
            (None, _) => 6,
        };
        self.shape_key.clear();
        self.shape_key.extend([
            variety << 33 | u64::from(degree) << 1 | u64::from(source.settled),
            error.map_or(source.delay, u64::from),
        ]);
        self.shape_key
            .extend_from_slice(&valuation.as_ref()[..shared.question.properties.atoms.len().div_ceil(64)]);
        self.shape_key.extend(self.odds.iter().map(|odds| odds.to_bits()));
        if let Some(&known) = self.shapes.get(&self.shape_key[..]) {
            return known;
        }
        let branching = match (end, kind) {
            (Some(end), _) => Branching::End(end),
            (None, Kind::Order) => Branching::Order,
            (None, Kind::Tie(who)) => Branching::Tie(who),
            // A product of tiny odds can round to 0, and the branch is possible all the same.
            (None, Kind::Chance) => Branching::Chance(
                self.odds.iter().filter_map(|odds| Double::new(odds.max(f64::MIN_POSITIVE))).collect(),
            ),
            (None, _) => Branching::Plain,
        };
        let shape = Shape { valuation: 0, settled: source.settled, delay: source.delay, branching, degree };
        let valuation = (0..shared.question.properties.atoms.len()).map(|atom| valuation.has(atom)).collect();
        let index = shared.findings().shapes.intern(&(shape, valuation, error));
        self.shapes.insert(self.shape_key.clone(), index);
        index
    }
}
