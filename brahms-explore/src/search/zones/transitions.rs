//! The zones that follow each event.

use std::ops::Range;
use std::rc::Rc;

use brahms_model::ir::{ActivityKey, Order, Permutation, Time};
use brahms_semantics::Window;
use smallvec::SmallVec;

use super::Suspension;
use super::arrivals::{Arrival, Exit};
use super::events::events;
use super::merges::Merge;
use super::moves::{Event, Move, Moves, Place, Row, Target};
use super::stopwatch::Wait;
use super::zone::{Origin, Zone};
use crate::search::instants::Step;
use crate::search::shared::Halt;

/// All that follows one stored state, as a small graph.
#[derive(Default)]
pub struct Transitions {
    /// Each event that can come first, with its first node.
    pub events: Vec<(Event, usize, Rc<Move>)>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub bounds: Vec<i64>,
    /// For each row of each successor, the row that it was; 0 if it is new.
    pub sources: Vec<u8>,
    zones: [Zone; 3],
}

pub struct Node {
    pub look: u32,
    pub error: Option<u32>,
    pub in_block: Option<usize>,
    /// The seconds of a wait that counts towards the measure here.
    pub waited: Option<Time>,
    pub edges: Range<usize>,
}

pub enum Edge {
    Node(usize),
    State(Successor),
}

pub struct Successor {
    pub situation: u32,
    pub bounds: Range<usize>,
    pub sources: Range<usize>,
    pub waited: Option<Time>,
    pub blurred: Vec<ActivityKey>,
    pub merges: Vec<Merge>,
    /// Some may be due with no time passing, which is so of no settled state of a run.
    pub is_early: bool,
    /// Whether an activity has finished on the way.
    pub finishes: bool,
    /// Worked out only on request: what each member has become.
    pub permutation: Permutation,
}

impl Transitions {
    pub fn fill(
        &mut self,
        moves: &mut Moves,
        order: Order,
        situation: u32,
        zone: &Zone,
        explains: bool,
    ) -> Result<(), Halt> {
        self.events.clear();
        self.nodes.clear();
        self.edges.clear();
        self.bounds.clear();
        self.sources.clear();
        let place = moves.places[situation as usize].clone();
        let mut part = std::mem::take(&mut self.zones[0]);
        for (event, now, margins) in events(moves, order, situation, &place, zone)? {
            part.clone_from(zone);
            let stops = matches!(event, Event::Step(Step::Finish { clock: Some(_), .. }));
            let clock = place.row(Row::Clock).filter(|_| stops);
            if part.require(now, &margins) && clock.is_none_or(|clock| part.require(clock, &[(now, 0)])) {
                let found = moves.get(situation, event)?;
                self.add(
                    moves,
                    &Happening { place: &place, found: &found, zone: &part, now, event, explains },
                )?;
                self.events.push((event, self.nodes.len() - found.nodes.len(), found));
            }
        }
        self.zones[0] = part;
        Ok(())
    }

    fn add(&mut self, moves: &mut Moves, happening: &Happening) -> Result<(), Halt> {
        let first = self.nodes.len();
        for node in &happening.found.nodes {
            let first_edge = self.edges.len();
            for target in &node.edges {
                match target {
                    Target::Node(node) => self.edges.push(Edge::Node(first + node)),
                    Target::Arrival(arrival) => self.arrive(moves, happening, arrival),
                    Target::Suspending(exit) => self.suspend(moves, happening, exit, &mut Vec::new())?,
                }
            }
            let waited = node.waited.map(|wait| happening.seconds(moves, wait));
            self.nodes.push(Node {
                look: node.look,
                error: node.error,
                in_block: node.in_block,
                waited,
                edges: first_edge..self.edges.len(),
            });
        }
        Ok(())
    }

    /// Goes on once for each time left that the next suspended activity is given.
    fn suspend(
        &mut self,
        moves: &mut Moves,
        happening: &Happening,
        exit: &Exit,
        left: &mut Vec<Window>,
    ) -> Result<(), Halt> {
        let Some(suspended) = exit.suspended.get(left.len()) else {
            let arrival = moves.arrive(exit, left)?;
            self.arrive(moves, happening, &arrival);
            return Ok(moves
                .shared
                .pace()
                .within_instant(self.edges.len(), 2 * size_of_val(happening.zone.bounds()))?);
        };
        let (Happening { zone, now, .. }, row) = (*happening, suspended.row);
        let bounds = Window { earliest: -zone.most(now, row) as Time, latest: zone.most(row, now) as Time };
        let suspension = moves.precision.of(suspended.activity);
        let mut go_on = |window, zone: &Zone| {
            left.push(window);
            self.suspend(moves, &Happening { zone, ..*happening }, exit, left)?;
            left.pop();
            Ok(())
        };
        match suspension {
            Suspension::Forgotten => go_on(Window { earliest: 1, latest: suspended.most }, zone),
            Suspension::Bounded => go_on(bounds, zone),
            Suspension::Split => (bounds.earliest..=bounds.latest).try_for_each(|seconds| {
                let mut part = zone.clone();
                part.require(row, &[(now, seconds as i64)]);
                part.require(now, &[(row, -(seconds as i64))]);
                go_on(Window::exactly(seconds), &part)
            }),
        }
    }

    fn arrive(&mut self, moves: &Moves, happening: &Happening, arrival: &Arrival) {
        let [_, after, sorted] = &mut self.zones;
        let place = &moves.places[arrival.situation as usize];
        happening.zone.advance(happening.now, &arrival.rows, after);
        for (index, row) in place.rows.iter().enumerate() {
            if let Row::Stopwatch(stopwatch) = *row
                && let Some(upwards) = moves.stopwatches[stopwatch].slack()
            {
                after.relax(index + 1, upwards);
            }
        }
        let mut order: SmallVec<[usize; 32]> = (1..=place.rows.len()).collect();
        for set in &place.interchangeable {
            let mut ranked: SmallVec<[_; 32]> = set.iter().map(|&row| (after.rank(row), row)).collect();
            ranked.sort_unstable();
            set.iter().zip(ranked).for_each(|(&row, (_, source))| order[row - 1] = source);
        }
        let zone = if order.is_sorted() {
            &*after
        } else {
            after.advance(
                0,
                &order.iter().map(|&row| Origin::Row(row)).collect::<SmallVec<[_; 32]>>(),
                sorted,
            );
            &*sorted
        };
        let mut permutation = Permutation::default();
        if happening.explains {
            let pairs = order.iter().zip(&place.rows).filter_map(|(&source, row)| {
                match (place.rows[source - 1], *row) {
                    (Row::Activity(from), Row::Activity(to)) => Some((from, to)),
                    _ => None,
                }
            });
            permutation = arrival.permutation.then(&Permutation::new(pairs));
        }
        let (bounds, sources) = (self.bounds.len(), self.sources.len());
        self.bounds.extend_from_slice(zone.bounds());
        self.sources.extend(order.iter().map(|&row| match arrival.rows[row - 1] {
            Origin::Row(source) => source.min(u8::MAX.into()) as u8,
            Origin::Fresh(..) => 0,
        }));
        self.edges.push(Edge::State(Successor {
            situation: arrival.situation,
            bounds: bounds..self.bounds.len(),
            sources: sources..self.sources.len(),
            waited: arrival.waited.map(|wait| happening.seconds(moves, wait)),
            blurred: arrival.blurred.clone(),
            merges: arrival.merges.clone(),
            is_early: matches!(happening.event, Event::Early(_)),
            finishes: matches!(happening.event.step(), Some(Step::Finish { .. } | Step::Alone { .. })),
            permutation,
        }));
    }
}

/// An event, with the part of the zone in which it comes first.
#[derive(Clone, Copy)]
struct Happening<'h> {
    place: &'h Place,
    found: &'h Move,
    zone: &'h Zone,
    /// The row that runs out.
    now: usize,
    event: Event,
    explains: bool,
}

impl Happening<'_> {
    /// The most that the wait can have lasted, or the least.
    fn seconds(&self, moves: &Moves, wait: Wait) -> Time {
        match (self.place.row(Row::Stopwatch(0)).filter(|_| wait == Wait::Old), moves.stopwatches[0].slack())
        {
            (None, _) => 0,
            (Some(row), Some(true)) => self.zone.most(self.now, row) as Time,
            (Some(row), _) => -self.zone.most(row, self.now) as Time,
        }
    }
}

impl Place {
    pub fn row(&self, row: Row) -> Option<usize> {
        self.rows.iter().rposition(|&it| it == row).map(|index| index + 1)
    }
}
