//! What the rules make of a situation when something happens, whatever the times left are.

use std::rc::Rc;
use std::sync::Arc;

use brahms_model::ir::{ActivityKey, AtomId, ConceptId, Formula, Permutation, Time};
use brahms_semantics::Window;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stopwatch::{Purpose, Reading, Stopwatch, Wait};
use super::zone::Origin;
use super::{Precision, Suspension};
use crate::graph::{Branching, End, Shape, Valuation};
use crate::interner::Interner;
use crate::search::instants::Step;
use crate::search::instants::blocks::{Expansion, SUCCESSOR};
use crate::search::packing::layout::{Codes, Layout, Part};
use crate::search::packing::timers;
use crate::search::shared::{Halt, Shared};
use crate::search::successors::{self, Successors};
use crate::search::symmetry::Symmetry;
use crate::subject::atom_in;

/// A stored state but for its zone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Situation {
    /// With a token for each time left that the zone has, and no zero at the end.
    pub words: Vec<u64>,
    /// If not, a finish round is under way.
    pub settled: bool,
    readings: Readings,
}

type Readings = SmallVec<[Reading; 2]>;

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
    /// This stopwatch's deadline passes, with nothing else happening.
    Late(usize),
    End,
}

/// A small graph, entered at its first node.
pub struct Move {
    pub nodes: Vec<Node>,
    /// If it was the first to start some frame, fire some detectable or meet some warning: how many those then were.
    pub covered: Option<usize>,
}

type Groups = Rc<Vec<Vec<ConceptId>>>;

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

/// A successor, before its members are sorted.
pub struct Exit {
    situation: Situation,
    running: Vec<(ConceptId, Origin)>,
    /// The row of the clock, and of each stopwatch, if they go on as they were.
    clock: Option<usize>,
    stopwatches: SmallVec<[Option<usize>; 2]>,
    pub suspended: Vec<Suspended>,
}

pub struct Suspended {
    who: ConceptId,
    pub row: usize,
    pub activity: ActivityKey,
    /// The most that was left when it last began or resumed.
    pub most: Time,
}

#[derive(Clone)]
pub struct Arrival {
    pub situation: u32,
    pub rows: Vec<Origin>,
    pub permutation: Permutation,
    pub waited: Option<Wait>,
    /// The activities that were set aside with less known of their time left than the zone had.
    pub blurred: Vec<ActivityKey>,
}

pub struct Moves<'s, 'a> {
    shared: &'s Shared<'a>,
    pub stopwatches: &'s [Stopwatch],
    pub precision: &'s Precision,
    successors: Successors<'s, 'a>,
    grouper: Successors<'s, 'a>,
    symmetry: Symmetry<'s, 'a>,
    pub situations: Interner<Situation>,
    pub places: Vec<Rc<Place>>,
    /// Shapes but for their degree, each with its valuation.
    pub looks: Interner<(Shape, Valuation)>,
    /// By shape in the findings and the stopwatches' readings before it: its look, and what they make of it.
    seen: FxHashMap<(u32, Readings), (u32, Readings, Option<Wait>)>,
    known: FxHashMap<(u32, Event), Rc<Move>>,
    groups: FxHashMap<(u32, Vec<ConceptId>), Option<Groups>>,
    expansion: Expansion,
    /// Whether a measure's trigger has been true.
    pub is_triggered: bool,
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
        let (looks, seen, known, groups, expansion) = Default::default();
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
            groups,
            expansion,
            is_triggered: false,
        }
    }

    pub fn get(&mut self, situation: u32, event: Event) -> Result<Rc<Move>, Halt> {
        if let Some(known) = self.known.get(&(situation, event)) {
            return Ok(known.clone());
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

    pub fn pace(&self, count: usize, bytes_each: usize) -> Result<(), Halt> {
        self.shared.pace(count, bytes_each)
    }

    /// Those of `due` whose finish turns are free of the others', if that is cheap to tell.
    pub fn groups(&mut self, situation: u32, due: Vec<ConceptId>) -> Result<Option<Groups>, Halt> {
        let key = (situation, due);
        if let Some(known) = self.groups.get(&key) {
            return Ok(known.clone());
        }
        let groups =
            match self.grouper.finish_groups(&self.situations.items[situation as usize].words, &key.1) {
                Err(Halt::Crowded) => None,
                groups => Some(Rc::new(groups?)),
            };
        Ok(self.groups.entry(key).or_insert(groups).clone())
    }

    /// Stores what is left of each suspended activity, and sorts the members.
    pub fn arrive(&mut self, exit: &Exit, left: &[Window]) -> Result<Arrival, Halt> {
        let mut situation = exit.situation.clone();
        let mut blurred = Vec::new();
        for (suspended, &left) in exit.suspended.iter().zip(left) {
            let mut layout = self.shared.layout_mut();
            let cell = layout.cell_of(Part::Work(suspended.who));
            let code = layout.cells[cell].get(&padded(&layout, &situation.words));
            let Codes::Work(levels) = &mut layout.codes[cell] else { continue };
            let mut work = (*levels.items[code as usize]).clone();
            work.change_times_left(&mut |window| {
                *window = timers::of_token(*window).map_or(*window, |_| left)
            });
            let code = levels.intern(&Arc::new(work));
            layout.put(cell, &mut situation.words, code.into());
            blurred.extend((left.earliest < left.latest).then_some(suspended.activity));
        }
        let permutation = self.symmetry.sort(&mut situation.words);
        while situation.words.pop_if(|word| *word == 0).is_some() {}
        let shape = self.block(&situation.words, Step::Look { settled: situation.settled })?[0].0;
        let (look, readings, waited) = self.see(shape, situation.readings);

        let mut rows: Vec<_> =
            exit.running.iter().map(|&(who, origin)| (permutation.of(who), origin)).collect();
        rows.sort_by_key(|&(who, _)| who);
        let mut rows: Vec<_> = rows.into_iter().map(|(who, origin)| (Row::Activity(who), origin)).collect();
        let clock = {
            let layout = self.shared.layout();
            layout.cells[layout.cell_of(Part::Clock)].get(&padded(&layout, &situation.words))
        };
        let stop = self.shared.stops.iter().copied().find(|&stop| stop > clock);
        let afresh = |length: i64| Origin::Fresh(length, length);
        rows.extend(stop.map(|stop| {
            (Row::Clock, exit.clock.map_or(afresh((stop - clock).min(1 << 58) as i64), Origin::Row))
        }));
        situation.readings = readings;
        for (index, reading) in situation.readings.iter_mut().enumerate() {
            let origin = match (reading.wait, exit.stopwatches[index]) {
                (Wait::New, _) => afresh(self.stopwatches[index].length()),
                (Wait::Old, Some(row)) => Origin::Row(row),
                _ => continue,
            };
            reading.wait = Wait::Old;
            rows.push((Row::Stopwatch(index), origin));
        }

        let (names, rows): (Vec<_>, _) = rows.into_iter().unzip();
        let number = self.situations.intern(&situation);
        if number as usize == self.places.len() {
            let performers =
                names.iter().filter_map(|row| if let Row::Activity(who) = row { Some(*who) } else { None });
            let sets = self
                .symmetry
                .interchangeable(&situation.words, performers, true)
                .into_iter()
                .filter(|set| set.len() > 1);
            let row_of = |who| 1 + names.iter().take_while(|&&row| row != Row::Activity(who)).count();
            let interchangeable = sets.map(|set| set.into_iter().map(row_of).collect()).collect();
            let (mut shape, mut valuation) = self.looks.items[look as usize].clone();
            let end = if let Branching::End(end) = shape.branching { Some(end) } else { None };
            if end.is_some() {
                // Its end is a node of its own, as a deadline may yet pass there.
                (shape.branching, shape.delay) = (Branching::Plain, 1);
                valuation = self.with_stopwatches(&shape, &valuation, &situation.readings);
            }
            let look = self.looks.intern(&(shape, valuation));
            self.places.push(Rc::new(Place {
                settled: situation.settled,
                rows: names,
                interchangeable,
                look,
                end,
                stop,
            }));
        }
        Ok(Arrival { situation: number, rows, permutation, waited, blurred })
    }

    fn work_out(&mut self, number: u32, event: Event) -> Result<Vec<Node>, Halt> {
        let (from, place) =
            (self.situations.items[number as usize].clone(), self.places[number as usize].clone());
        let node = |look, edges| Node { look, error: None, in_block: None, waited: None, edges };
        let step = match event {
            Event::Step(step) => step,
            Event::End => {
                let shape = self.block(&from.words, Step::Look { settled: true })?[0].0;
                return Ok(vec![node(self.see(shape, from.readings).0, Vec::new())]);
            }
            Event::Late(index) => {
                let mut later = from;
                later.readings[index].wait = Wait::Late;
                let exit = self.exit(&place, later, false);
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
                        let exit = self.exit(
                            &place,
                            Situation { words: words.clone(), settled, readings: readings.clone() },
                            stops,
                        );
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
    fn block(&mut self, words: &[u64], step: Step) -> Result<Vec<(u32, Vec<Result<usize, Vec<u64>>>)>, Halt> {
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

    fn see(&mut self, shape: u32, readings: Readings) -> (u32, Readings, Option<Wait>) {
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

    fn with_stopwatches(&self, shape: &Shape, valuation: &Valuation, readings: &Readings) -> Valuation {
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

    /// Tells what became of each row. Once the state has settled, each activity that has begun gets a token.
    fn exit(&self, from: &Place, mut situation: Situation, stops: bool) -> Exit {
        let row_of = |row| from.rows.iter().position(|&it| it == row).map(|index| index + 1);
        let (mut running, mut suspended) = (Vec::new(), Vec::new());
        let mut layout = self.shared.layout_mut();
        situation.words = padded(&layout, &situation.words);
        for index in 0..layout.actors.len() {
            let who = layout.actors[index];
            let (first, row) = (layout.cell_of(Part::Work(who)), row_of(Row::Activity(who)));
            let [work, earliest, spread, token] =
                [0, 1, 2, 3].map(|it| layout.cells[first + it].get(&situation.words));
            let left = timers::window([earliest, spread, token]);
            if let Some(row) = row.filter(|_| token != 0) {
                running.push((who, Origin::Row(row)));
                continue;
            }
            let Codes::Work(levels) = &layout.codes[first] else { continue };
            let work = levels.items[work as usize].clone();
            for progress in row.map(|_| work.begun()).into_iter().flatten() {
                let made = |(row, left): (usize, Window)| Suspended {
                    who,
                    row,
                    activity: progress.activity,
                    most: left.latest,
                };
                suspended.extend(row.zip(timers::of_token(progress.left)).map(made));
            }
            let Some(left) = left.filter(|_| situation.settled) else { continue };
            running.push((who, Origin::Fresh(left.earliest as i64, left.latest as i64)));
            let activity = work
                .active()
                .filter_map(|level| Some(level.current.as_ref()?.progress.as_ref()?.activity))
                .last();
            let is_forgotten = activity.is_some_and(|it| self.precision.of(it) == Suspension::Forgotten);
            let token =
                timers::as_token(Window { earliest: 1, latest: if is_forgotten { left.latest } else { 1 } });
            for (cell, code) in (first + 1..).zip(timers::codes(Some(token))) {
                layout.put(cell, &mut situation.words, code);
            }
        }
        let stopwatches = (0..self.stopwatches.len()).map(|index| row_of(Row::Stopwatch(index))).collect();
        Exit { situation, running, clock: row_of(Row::Clock).filter(|_| !stops), stopwatches, suspended }
    }
}

fn padded(layout: &Layout, words: &[u64]) -> Vec<u64> {
    let mut words = words.to_vec();
    words.resize(words.len().max(layout.words()), 0);
    words
}
