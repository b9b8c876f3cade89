//! What can happen first in a zone.
//!
//! Activities finish one at a time. The round is closed by requiring a second of all those that have not.

use brahms_model::ir::{ConceptId, Order};
use smallvec::SmallVec;

use super::moves::{Event, Moves, Place, Row};
use super::stopwatch::{Purpose, Stopwatch};
use super::zone::Zone;
use crate::graph::End;
use crate::search::instants::Step;
use crate::search::shared::Halt;
use crate::search::successors::Freedom;

/// By how much a row may exceed each other.
type Margins = SmallVec<[(usize, i64); 32]>;

/// Each event that may come next, with the row that then runs out.
pub fn events(
    moves: &mut Moves,
    order: Order,
    situation: u32,
    place: &Place,
    zone: &Zone,
) -> Result<Vec<(Event, usize, Margins)>, Halt> {
    if situation == 0 {
        return Ok(vec![(Event::Step(Step::Start), 0, Margins::new())]);
    }
    let timers = Timers { place, zone, stopwatches: moves.stopwatches };
    let (mut events, mut due) = (timers.with_nobody_due(), timers.due(order));
    let mut performers: Vec<_> = due.iter().map(|it| it.who).collect();
    performers.dedup();
    // An early event is no run's. So where some must finish together, they do.
    let may_be_alone = |row: usize| zone.allows(row, &timers.margins(row, |_| -1, -1));
    let may_settle = if place.settled { due.iter().any(|it| may_be_alone(it.row)) } else { may_be_alone(0) };
    let sides = match order == Order::Any && may_settle && !due.is_empty() && moves.may_settle_early(place) {
        true => moves.divide(situation, &performers, Freedom::Instants)?,
        false => None,
    };
    if let Some(bound) = sides.as_ref().filter(|_| !place.settled).map(|sides| &sides[0]) {
        let is_bound = |row: usize| matches!(place.rows[row - 1], Row::Activity(who) if bound.contains(&who));
        if bound.len() < performers.len() {
            events.push((
                Event::Early(Step::Think),
                0,
                timers.margins(0, |row| -i64::from(is_bound(row)), -1),
            ));
        }
        due.retain(|it| is_bound(it.row));
    }
    // One that is sure to be due may go before all whose turns are free of its own.
    let sure: Vec<_> = due.iter().filter(|it| timers.is_sure(it.row)).map(|it| it.who).collect();
    if order == Order::Any
        && !sure.is_empty()
        && performers.len() > 1
        && let Some(groups) = moves.divide(situation, &performers, Freedom::Finishes)?
    {
        let holding = groups.iter().filter(|group| group.iter().any(|who| sure.contains(who)));
        if let Some(group) = holding.min_by_key(|group| (group.len(), group[0])) {
            due.retain(|it| group.contains(&it.who));
        }
    }
    // No run settles with one who is due.
    let follows_early = due.iter().any(|it| zone.most(0, it.row) == 0);
    for Due { who, row, step, margins } in due {
        let is_free = sides.as_ref().is_some_and(|sides| sides[1..].iter().any(|side| *side == [who]));
        if !(is_free && step == Step::Finish { who, clock: None } && may_be_alone(row)) {
            events.push((Event::Step(step), row, margins));
            continue;
        }
        if !follows_early {
            events.push((Event::Step(Step::Alone { who }), row, timers.margins(row, |_| -1, -1)));
        }
        if follows_early || performers.len() > 1 {
            events.push((Event::Early(Step::Alone { who }), row, margins));
        }
    }
    Ok(events)
}

/// One who may finish first.
struct Due {
    who: ConceptId,
    row: usize,
    step: Step,
    margins: Margins,
}

struct Timers<'a> {
    place: &'a Place,
    zone: &'a Zone,
    stopwatches: &'a [Stopwatch],
}

impl Timers<'_> {
    fn with_nobody_due(&self) -> Vec<(Event, usize, Margins)> {
        let (place, mut events) = (self.place, Vec::new());
        if place.end.is_some() {
            events.push((Event::End, 0, Margins::new()));
        }
        if !place.settled {
            events.push((Event::Step(Step::Think), 0, self.margins(0, |_| -1, -1)));
        } else if !matches!(place.end, Some(End::Finished { .. })) {
            for (index, row) in self.rows() {
                let event = match (row, place.stop) {
                    (Row::Stopwatch(stopwatch), _) if self.is_deadline(stopwatch) => Event::Late(stopwatch),
                    (Row::Clock, Some(clock)) if place.end.is_none() => Event::Step(Step::Stop { clock }),
                    _ => continue,
                };
                events.push((event, index, self.margins(index, |_| -1, -1)));
            }
        }
        events
    }

    fn due(&self, order: Order) -> Vec<Due> {
        let mut due = Vec::new();
        for (row, kind) in self.rows().filter(|_| self.place.end.is_none()) {
            let Row::Activity(who) = kind else { break };
            let before = |other| -i64::from(order == Order::Declared && other < row);
            for clock in [None].into_iter().chain(self.place.stop.filter(|_| self.place.settled).map(Some)) {
                let margins = self.margins(row, before, if clock.is_some() { 0 } else { -1 });
                if self.zone.allows(row, &margins) {
                    due.push(Due { who, row, step: Step::Finish { who, clock }, margins });
                }
            }
        }
        due
    }

    fn is_sure(&self, row: usize) -> bool {
        let mut others =
            self.rows().filter(|(_, it)| !matches!(it, Row::Stopwatch(_))).map(|(index, _)| index);
        others.all(|other| self.zone.most(row, other) <= 0)
            && (self.place.settled || self.zone.most(row, 0) <= 0)
    }

    /// As this row runs out, no deadline has passed, the clock is short of its stop by `clock`, and each activity is short
    /// of its end as given. In a finish round, and at the end, no time passes.
    fn margins(&self, own: usize, activity: impl Fn(usize) -> i64, clock: i64) -> Margins {
        let each = self.rows().filter_map(|(index, row)| match row {
            Row::Activity(_) => Some((index, activity(index))),
            Row::Clock => Some((index, clock)),
            Row::Stopwatch(stopwatch) => self.is_deadline(stopwatch).then_some((index, 0)),
        });
        let is_now = !self.place.settled || self.place.end.is_some();
        each.chain(is_now.then_some((0, 0))).filter(|it| it.0 != own).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (usize, Row)> {
        (1..).zip(self.place.rows.iter().copied())
    }

    fn is_deadline(&self, stopwatch: usize) -> bool {
        matches!(self.stopwatches[stopwatch].purpose, Purpose::Deadline { .. })
    }
}
