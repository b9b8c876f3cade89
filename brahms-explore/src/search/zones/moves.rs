//! What the rules make of a situation when something happens, whatever the times left are.

use std::rc::Rc;

use brahms_model::ir::{AtomId, ConceptId, Formula, Time};
use brahms_semantics::Window;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arrivals::{Arrival, Exit};
use super::merges::Merge;
use super::stopwatch::{Purpose, Reading, Stopwatch, Wait};
use super::{Precision, Suspension};
use crate::graph::{Branching, End, Shape, Valuation};
use crate::interner::Interner;
use crate::search::instants::Step;
use crate::search::instants::blocks::{Expansion, SUCCESSOR};
use crate::search::shared::{Halt, Shared};
use crate::search::successors::{self, Freedom, Successors};
use crate::search::symmetry::Symmetry;
use crate::subject::atom_in;

/// A move takes about a kilobyte.
const REMEMBERED_MOVES: usize = 200_000;

/// A stored state but for its zone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Situation {
    /// With a token for each time left that the zone has, and no zero at the end.
    pub words: Vec<u64>,
    /// If not, a finish round is under way.
    pub settled: bool,
    pub readings: Readings,
}

pub type Readings = SmallVec<[Reading; 2]>;

/// What follows from a situation alone.
pub struct Place {
    pub settled: bool,
    /// What the zone's rows are, from 1 on.
    pub rows: Vec<Row>,
    /// Sets of rows whose members can be swapped with no change to the situation.
    pub interchangeable: Vec<Vec<usize>>,
    /// An index into [`Moves::looks`].
    pub look: u32,
    pub end: Option<End>,
    /// The time at which the clock's row runs out.
    pub stop: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Activity(ConceptId),
    Clock,
    Stopwatch(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Step(Step),
    /// It settles, though others may yet finish in the same second.
    Early(Step),
    /// This stopwatch's deadline passes, with nothing else happening.
    Late(usize),
    End,
}

impl Event {
    pub fn step(self) -> Option<Step> {
        match self {
            Self::Step(step) | Self::Early(step) => Some(step),
            Self::Late(_) | Self::End => None,
        }
    }
}

/// A small graph, entered at its first node.
pub struct Move {
    pub nodes: Vec<Node>,
    /// If it was the first to start some frame, fire some detectable or meet some warning: how many those then were.
    pub covered: Option<usize>,
}

type Sets = Rc<Vec<Vec<ConceptId>>>;

pub struct Node {
    pub look: u32,
    pub error: Option<u32>,
    /// The node of the block that it stands for, if any.
    pub in_block: Option<usize>,
    /// A wait that counts towards the measure here.
    pub waited: Option<Wait>,
    pub edges: Vec<Target>,
}

pub enum Target {
    Node(usize),
    Arrival(Arrival),
    /// The zone must tell what time is left of the activities that were set aside. It is its node's only edge.
    Suspending(Exit),
}

pub struct Moves<'s, 'a> {
    pub(super) shared: &'s Shared<'a>,
    pub stopwatches: &'s [Stopwatch],
    pub precision: &'s Precision,
    successors: Successors<'s, 'a>,
    pub(super) grouper: Successors<'s, 'a>,
    pub(super) symmetry: Symmetry<'s, 'a>,
    pub situations: Interner<Situation>,
    pub places: Vec<Rc<Place>>,
    /// Shapes but for their degree, each with its valuation.
    pub looks: Interner<(Shape, Valuation)>,
    /// By shape in the findings and the stopwatches' readings before it: its look, and what they make of it.
    seen: FxHashMap<(u32, Readings), (u32, Readings, Option<Wait>)>,
    known: FxHashMap<(u32, Event), Rc<Move>>,
    divisions: FxHashMap<(u32, Vec<ConceptId>, Freedom), Option<Sets>>,
    expansion: Expansion,
    /// Whether a measure's trigger has been true.
    pub is_triggered: bool,
    /// Each that has been made.
    pub merges: Vec<Merge>,
}

impl<'s, 'a> Moves<'s, 'a> {
    /// Situation 0 stands for the start.
    pub fn new(shared: &'s Shared<'a>, stopwatches: &'s [Stopwatch], precision: &'s Precision) -> Self {
        let readings = stopwatches.iter().map(|_| Reading::default()).collect();
        let start = Place {
            settled: false,
            rows: Vec::new(),
            interchangeable: Vec::new(),
            look: 0,
            end: None,
            stop: None,
        };
        let (looks, seen, known, divisions, expansion) = Default::default();
        Self {
            shared,
            stopwatches,
            precision,
            successors: Successors::new(shared, successors::Purpose::Blocks),
            grouper: Successors::new(shared, successors::Purpose::Groups),
            symmetry: Symmetry::new(shared),
            // No other situation has a zero at its end.
            situations: Interner::of(Situation { words: vec![0], settled: false, readings }),
            places: vec![Rc::new(start)],
            looks,
            seen,
            known,
            divisions,
            expansion,
            is_triggered: false,
            merges: Vec::new(),
        }
    }

    pub fn get(&mut self, situation: u32, event: Event) -> Result<Rc<Move>, Halt> {
        let event = event.step().map_or(event, Event::Step);
        if let Some(known) = self.known.get(&(situation, event)) {
            return Ok(known.clone());
        }
        if self.known.len() == REMEMBERED_MOVES {
            self.known.clear();
            self.divisions.clear();
        }
        let covered = self.shared.findings().coverage.len();
        let nodes = self.work_out(situation, event)?;
        let found = Rc::new(Move {
            nodes,
            covered: Some(self.shared.findings().coverage.len()).filter(|&now| now > covered),
        });
        self.known.insert((situation, event), found.clone());
        Ok(found)
    }

    /// As [`Successors::divide`].
    pub fn divide(&mut self, situation: u32, due: &[ConceptId], by: Freedom) -> Result<Option<Sets>, Halt> {
        let key = (situation, due.to_vec(), by);
        if let Some(known) = self.divisions.get(&key) {
            return Ok(known.clone());
        }
        let sets = self.grouper.divide(&self.situations.items[situation as usize].words, due, by)?;
        Ok(self.divisions.entry(key).or_insert(sets.map(Rc::new)).clone())
    }

    /// Whether an instant may settle here with some still to finish in the same second.
    pub fn may_settle_early(&self, place: &Place) -> bool {
        let is_last = self.shared.question.until.is_some() && place.stop.is_none();
        self.precision.skips_instants() && !is_last
    }

    fn work_out(&mut self, number: u32, event: Event) -> Result<Vec<Node>, Halt> {
        let (from, place) =
            (self.situations.items[number as usize].clone(), self.places[number as usize].clone());
        let node = |look, edges| Node { look, error: None, in_block: None, waited: None, edges };
        let step = match event {
            Event::Step(step) | Event::Early(step) => step,
            Event::End => {
                let shape = self.block(&from.words, Step::Look { settled: true })?[0].0;
                return Ok(vec![node(self.see(shape, from.readings).0, Vec::new())]);
            }
            Event::Late(index) => {
                let mut later = from;
                later.readings[index].wait = Wait::Late;
                let exit = self.exit(&place, later, false)?;
                return Ok(vec![node(place.look, vec![Target::Arrival(self.arrive(&exit, &[])?)])]);
            }
        };
        let block = self.block(&from.words, step)?;
        let stops = matches!(step, Step::Finish { clock: Some(_), .. } | Step::Stop { .. });
        let settled = !matches!(step, Step::Finish { .. });
        // The product of the block and the stopwatches.
        let mut reached = Interner::of((0, from.readings));
        let (mut nodes, mut suspending) = (Vec::new(), Vec::new());
        while let Some((index, before)) = reached.items.get(nodes.len()).cloned() {
            let (shape, targets): &(u32, Vec<Result<usize, Vec<u64>>>) = &block[index];
            // The state that a stop leaves is the settled one of a second before.
            let is_seen = matches!(step, Step::Stop { .. });
            let (look, readings, waited) =
                if is_seen { (place.look, before, None) } else { self.see(*shape, before) };
            let mut edges = Vec::new();
            for target in targets {
                edges.push(match target {
                    Ok(target) => Target::Node(reached.intern(&(*target, readings.clone())) as usize),
                    Err(words) => {
                        let situation =
                            Situation { words: words.clone(), settled, readings: readings.clone() };
                        let exit = self.exit(&place, situation, stops)?;
                        if exit
                            .suspended
                            .iter()
                            .all(|it| self.precision.of(it.activity) == Suspension::Forgotten)
                        {
                            let left: Vec<_> = exit
                                .suspended
                                .iter()
                                .map(|it| Window { earliest: 1, latest: it.most })
                                .collect();
                            Target::Arrival(self.arrive(&exit, &left)?)
                        } else {
                            suspending.push((nodes.len(), edges.len(), exit));
                            Target::Node(0)
                        }
                    }
                });
            }
            let error = self.shared.findings().shapes.items[*shape as usize].2;
            nodes.push(Node { look, error, in_block: Some(index), waited, edges });
        }
        for (source, edge, exit) in suspending {
            nodes[source].edges[edge] = Target::Node(nodes.len());
            let (shape, valuation) = self.looks.items[nodes[source].look as usize].clone();
            let look = self.looks.intern(&(Shape { branching: Branching::Plain, ..shape }, valuation));
            nodes.push(node(look, vec![Target::Suspending(exit)]));
        }
        Ok(nodes)
    }

    /// Each node's shape in the findings, and its targets: other nodes, or else successors.
    #[expect(clippy::type_complexity)]
    pub(super) fn block(
        &mut self,
        words: &[u64],
        step: Step,
    ) -> Result<Vec<(u32, Vec<Result<usize, Vec<u64>>>)>, Halt> {
        let words = if words.is_empty() { &[0] } else { words };
        self.successors.expand(words, words.len(), step, &mut self.expansion);
        self.expansion.halt.map_or(Ok(()), Err)?;
        let mut successors = self.expansion.successors.chunks_exact(self.expansion.stride);
        let (mut rest, mut nodes) = (&self.expansion.blocks[1..], Vec::new());
        while let [shape, degree, more @ ..] = rest {
            let targets;
            (targets, rest) = more.split_at(*degree as usize);
            let mut target = |&it: &u32| {
                if it == SUCCESSOR {
                    Err(successors.next().unwrap_or_default().to_vec())
                } else {
                    Ok(it as usize)
                }
            };
            nodes.push((*shape, targets.iter().map(&mut target).collect()));
        }
        Ok(nodes)
    }

    pub(super) fn see(&mut self, shape: u32, readings: Readings) -> (u32, Readings, Option<Wait>) {
        let key = (shape, readings);
        if let Some(known) = self.seen.get(&key) {
            return known.clone();
        }
        let (mut shape, valuation, _) = self.shared.findings().shapes.items[shape as usize].clone();
        let is_true = |formula: &Formula| formula.is_true(&|atom| atom_in(&shape, &valuation, atom));
        let (mut readings, mut waited) = (key.1.clone(), None);
        for (stopwatch, reading) in self.stopwatches.iter().zip(&mut readings) {
            waited = waited.or(stopwatch.see(reading, &is_true));
            self.is_triggered |= waited.is_some() || reading.wait != Wait::None;
        }
        (shape.delay, shape.degree) = (shape.delay.min(1), 0);
        let valuation = self.with_stopwatches(&shape, &valuation, &readings);
        let look = self.looks.intern(&(shape, valuation));
        self.seen.entry(key).or_insert((look, readings, waited)).clone()
    }

    pub(super) fn with_stopwatches(
        &self,
        shape: &Shape,
        valuation: &Valuation,
        readings: &Readings,
    ) -> Valuation {
        let truth = |atom: AtomId| {
            let own = self.stopwatches.iter().zip(readings).find_map(|(stopwatch, reading)| match stopwatch
                .purpose
            {
                Purpose::Deadline { late, .. } if late == atom => Some(reading.wait == Wait::Late),
                Purpose::Deadline { stuck, .. } if stuck == atom => {
                    Some(shape.delay == 0 && matches!(reading.wait, Wait::New | Wait::Old))
                }
                _ => None,
            });
            own.unwrap_or_else(|| valuation.get(atom))
        };
        self.shared.question.properties.atom_ids().map(truth).collect()
    }
}
