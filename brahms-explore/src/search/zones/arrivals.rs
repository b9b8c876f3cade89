//! From a state that the rules have made to a situation, with what became of each row of the zone.

use std::rc::Rc;
use std::sync::Arc;

use brahms_model::ir::{ActivityKey, ConceptId, Permutation, Time};
use brahms_semantics::Window;
use smallvec::SmallVec;

use super::Suspension;
use super::merges::Merge;
use super::moves::{Moves, Place, Row, Situation};
use super::stopwatch::Wait;
use super::zone::Origin;
use crate::graph::Branching;
use crate::search::instants::Step;
use crate::search::packing::layout::{Codes, Layout, Part};
use crate::search::packing::timers;
use crate::search::shared::Halt;

/// A successor, before its members are sorted.
pub struct Exit {
    situation: Situation,
    running: Vec<(ConceptId, Origin)>,
    /// The row of the clock, and of each stopwatch, if they go on as they were.
    clock: Option<usize>,
    stopwatches: SmallVec<[Option<usize>; 2]>,
    pub suspended: Vec<Suspended>,
    /// The activities that have begun a stretch between two looks, with no tie to their other stretches.
    blurred: Vec<ActivityKey>,
    merges: Vec<Merge>,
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
    /// By the names from before the members were sorted.
    pub merges: Vec<Merge>,
}

impl Moves<'_, '_> {
    /// Tells what became of each row. Once the state has settled, each activity that has begun gets a token.
    pub(super) fn exit(&mut self, from: &Place, mut situation: Situation, stops: bool) -> Result<Exit, Halt> {
        let merges = self.merge(&mut situation)?;
        let row_of = |row| from.rows.iter().position(|&it| it == row).map(|index| index + 1);
        let (mut running, mut suspended, mut blurred) = (Vec::new(), Vec::new(), Vec::new());
        let mut layout = self.shared.layout_mut();
        for index in 0..layout.actors.len() {
            let who = layout.actors[index];
            let (row, (work, left)) =
                (row_of(Row::Activity(who)), layout.activity(who, &mut situation.words));
            if let Some(row) = row.filter(|_| left.and_then(timers::of_token).is_some()) {
                running.push((who, Origin::Row(row)));
                continue;
            }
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
            let progress = work.active().filter_map(|level| level.current.as_ref()?.progress.as_ref()).last();
            let activity = progress.map(|it| it.activity);
            let length = progress.and_then(|it| it.marks.as_ref()).map(|marks| marks.duration);
            blurred.extend(activity.filter(|_| length.is_some_and(|it| it.earliest < it.latest)));
            let is_forgotten = activity.is_some_and(|it| self.precision.of(it) == Suspension::Forgotten);
            let token =
                timers::as_token(Window { earliest: 1, latest: if is_forgotten { left.latest } else { 1 } });
            layout.put_time_left(who, &mut situation.words, token);
        }
        let stopwatches = (0..self.stopwatches.len()).map(|index| row_of(Row::Stopwatch(index))).collect();
        let clock = row_of(Row::Clock).filter(|_| !stops);
        Ok(Exit { situation, running, clock, stopwatches, suspended, blurred, merges })
    }

    /// Stores what is left of each suspended activity, and sorts the members.
    pub fn arrive(&mut self, exit: &Exit, left: &[Window]) -> Result<Arrival, Halt> {
        let mut situation = exit.situation.clone();
        let mut blurred = exit.blurred.clone();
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
        Ok(Arrival { situation: number, rows, permutation, waited, blurred, merges: exit.merges.clone() })
    }
}

fn padded(layout: &Layout, words: &[u64]) -> Vec<u64> {
    let mut words = words.to_vec();
    words.resize(words.len().max(layout.words()), 0);
    words
}
