//! The runs of a graph that the automaton for a formula's negation accepts.

use brahms_model::ir::{Formula, Time};
use rustc_hash::FxHashMap;

use super::automaton::{Automaton, Duty, Effort, Letter};
use super::normal::Normal;
use super::{Breach, Counterexample, MAX_STEPS, Part};
use crate::graph::{End, Graph, NodeId};
use crate::interner::Interner;
use crate::limits::Pace;
use crate::subject::{Run, Stop, Subject};
use crate::walk;
use crate::walk::Digraph;

pub(super) fn check(subject: &Subject, formula: &Formula) -> Result<Part, Stop> {
    let graph = subject.graph;
    let mut automaton = Automaton::new(Normal::new(formula, false), Effort::new(&subject.pace, MAX_STEPS));
    let product = Product::build(subject, &mut automaton, false)?;
    let Some(path) = walk::accepted(&product, 0, &subject.pace)? else {
        return Ok(if product.open_at_cut { Part::OpenAtCut } else { Part::Unbroken });
    };
    let mut nodes: Vec<NodeId> = path.nodes.iter().map(|&pair| product.node(pair)).collect();
    let mut breach = Breach::AtTheEnd;
    if product.pairs[path.last() as usize].moves == Moves::NOTHING_OWED {
        // The node before broke the formula, perhaps by the time that it let pass.
        if !automaton.timed || graph.shape(nodes[nodes.len() - 2]).delay == 0 {
            nodes.pop();
        }
    } else if !matches!(graph.end(nodes[nodes.len() - 1]), Some(End::Until | End::Error)) {
        breach = Breach::WholeRun;
    }
    Ok(Part::Broken(Counterexample {
        run: Run { path: nodes, loop_from: path.loop_from }.shortened(),
        breach,
    }))
}

/// Edges are not stored: those of a pair are its moves times its node's successors.
pub(crate) struct Product<'a> {
    graph: &'a Graph,
    pairs: Vec<Pair>,
    moves: Vec<Vec<Move>>,
    index: Index,
    open_at_cut: bool,
    /// Whether it goes on where a path is accepted with no loop.
    whole: bool,
    /// By node of the formula. A run that owes no more than these has broken it, and nothing more is read.
    forbids_errors: Vec<bool>,
}

/// A node, with the duties that are owed before it is read.
#[derive(Clone, Copy)]
struct Pair {
    node: NodeId,
    state: u32,
    moves: Moves,
}

/// An index into [`Product::moves`], of which the first few are empty and have meanings.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Moves(u32);

impl Moves {
    const NONE: Self = Self(0);
    const NOTHING_OWED: Self = Self(1);
    const MET_AT_THE_END: Self = Self(2);
    const MET_IF_REPEATED: Self = Self(3);

    fn accept(self) -> bool {
        self == Self::NOTHING_OWED || self == Self::MET_AT_THE_END
    }
}

struct Move {
    state: u32,
    postponed: Vec<u32>,
}

impl<'a> Product<'a> {
    /// Its accepted paths, from pair 0, are all the runs that satisfy the formula.
    pub fn satisfying(subject: &Subject<'a>, formula: &Formula) -> Result<Self, Stop> {
        let effort = Effort::new(&subject.pace, MAX_STEPS);
        Self::build(subject, &mut Automaton::new(Normal::new(formula, true), effort), true)
    }

    pub fn node(&self, pair: u32) -> NodeId {
        self.pairs[pair as usize].node
    }

    fn build(subject: &Subject<'a>, automaton: &mut Automaton, whole: bool) -> Result<Self, Stop> {
        let Subject { graph, pace, .. } = subject;
        let letters = automaton.letters(subject);
        let mut states = Interner::default();
        let mut known = FxHashMap::default();
        let moves = (0..=Moves::MET_IF_REPEATED.0).map(|_| Vec::new()).collect();
        let mut product = Self {
            graph,
            pairs: Vec::new(),
            moves,
            index: Index::default(),
            open_at_cut: false,
            whole,
            forbids_errors: automaton.normal.forbids_errors(subject.properties),
        };
        product.reach(Graph::START, states.intern(&automaton.start()), pace)?;
        let mut at = 0;
        while let Some(&Pair { node, state, .. }) = product.pairs.get(at) {
            let delay = graph.shape(node).delay.min(if automaton.timed { Time::MAX } else { 0 });
            let key = (state, letters[graph.shape_index(node)], delay, graph.end(node));
            let moves = match known.get(&key) {
                Some(&moves) => moves,
                None => {
                    pace.before_insert(&known)?;
                    let moves = product.work_out_moves(automaton, &mut states, key)?;
                    *known.entry(key).or_insert(moves)
                }
            };
            product.pairs[at].moves = moves;
            product.open_at_cut |= moves == Moves::MET_IF_REPEATED;
            if moves.accept() && !whole {
                break;
            }
            for index in 0..product.moves[moves.0 as usize].len() {
                let state = product.moves[moves.0 as usize][index].state;
                graph.successors(node).iter().try_for_each(|&target| product.reach(target, state, pace))?;
            }
            at += 1;
        }
        Ok(product)
    }

    fn work_out_moves(
        &mut self,
        automaton: &mut Automaton,
        states: &mut Interner<Vec<Duty>>,
        (state, letter, delay, end): (u32, Letter, Time, Option<End>),
    ) -> Result<Moves, Stop> {
        let duties = states.items[state as usize].clone();
        let are_met = |duties: &[Duty]| duties.iter().all(|duty| self.forbids_errors[duty.node as usize]);
        if are_met(&duties) && !self.whole {
            return Ok(Moves::NOTHING_OWED);
        }
        let owing = vec![automaton.owing(duties.clone())];
        let Some(end) = end else {
            let terms = automaton.pass(owing, letter, delay)?.into_iter();
            let moves =
                terms.map(|term| Move { state: states.intern(&term.next), postponed: term.postponed });
            self.moves.push(moves.collect());
            return Ok(Moves(self.moves.len() as u32 - 1));
        };
        if end == End::Unexplored || !automaton.met_by_repeating(&duties, letter) {
            return Ok(Moves::NONE);
        }
        let after = automaton.pass(owing, letter, Time::from(end == End::Until))?;
        Ok(match end {
            End::Finished { .. } => Moves::MET_AT_THE_END,
            _ if after.iter().any(|term| are_met(&term.next)) => Moves::MET_AT_THE_END,
            End::Until => Moves::MET_IF_REPEATED,
            End::Error | End::Unexplored => Moves::NONE,
        })
    }

    fn reach(&mut self, node: NodeId, state: u32, pace: &Pace) -> Result<(), Stop> {
        pace.step(1)?;
        if self.index.get(node, state).is_none() {
            let pair = u32::try_from(self.pairs.len() + 1).map_err(|_| Stop::TooLarge)? - 1;
            self.index.insert(node, state, pair, self.graph.node_count(), pace)?;
            self.pairs.push(Pair { node, state, moves: Moves::NONE });
        }
        Ok(())
    }

    fn step(&self, pair: u32, edge: u32) -> (&Move, NodeId) {
        let Pair { node, moves, .. } = self.pairs[pair as usize];
        let successors = self.graph.successors(node);
        let edge = edge as usize;
        (&self.moves[moves.0 as usize][edge / successors.len()], successors[edge % successors.len()])
    }
}

impl Digraph for Product<'_> {
    fn size(&self) -> usize {
        self.pairs.len()
    }

    fn degree(&self, pair: u32) -> u32 {
        let Pair { node, moves, .. } = self.pairs[pair as usize];
        self.moves[moves.0 as usize].len() as u32 * self.graph.shape(node).degree
    }

    fn target(&self, pair: u32, edge: u32) -> Option<u32> {
        let (step, node) = self.step(pair, edge);
        self.index.get(node, step.state)
    }

    fn takes_time(&self, pair: u32) -> bool {
        self.graph.shape(self.pairs[pair as usize].node).settled
    }

    fn postponed(&self, pair: u32, edge: u32) -> &[u32] {
        &self.step(pair, edge).0.postponed
    }

    fn timers(&self, pair: u32, edge: u32) -> Option<&[u8]> {
        let node = self.pairs[pair as usize].node;
        self.graph.timers(node, edge % self.graph.shape(node).degree)
    }

    fn has_timers(&self) -> bool {
        self.graph.has_timers()
    }

    fn accepts_at_once(&self, pair: u32) -> bool {
        self.pairs[pair as usize].moves.accept()
    }
}

/// The number of each pair. Most automata have few states, and each of those gets an array.
#[derive(Default)]
struct Index {
    /// Numbers plus one.
    dense: [Vec<u32>; 8],
    sparse: FxHashMap<(NodeId, u32), u32>,
}

impl Index {
    fn get(&self, node: NodeId, state: u32) -> Option<u32> {
        match self.dense.get(state as usize) {
            Some(array) => array.get(node as usize)?.checked_sub(1),
            None => self.sparse.get(&(node, state)).copied(),
        }
    }

    fn insert(&mut self, node: NodeId, state: u32, pair: u32, nodes: usize, pace: &Pace) -> Result<(), Stop> {
        match self.dense.get_mut(state as usize) {
            Some(array) => {
                if array.is_empty() {
                    *array = pace.table(0, nodes)?;
                }
                array[node as usize] = pair + 1;
            }
            None => {
                pace.before_insert(&self.sparse)?;
                self.sparse.insert((node, state), pair);
            }
        }
        Ok(())
    }
}
