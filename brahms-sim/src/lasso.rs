//! Judging a run that goes round for ever, from one time round its loop.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::analysis::{Need, Reach, Relevance};
use brahms_model::ir::{Atom, AttributeId, ConceptId, Formula, Properties, Property, Slot, Time, Value};
use brahms_semantics::{Event, Moment, System};

use crate::events::Reason;
use crate::monitor::{Ending, Monitor, Reading};
use crate::trace::{Point, Trace};

/// Each fact, and each belief with its holder.
type Contents = BTreeSet<(Option<ConceptId>, Slot, Value)>;

#[derive(Clone)]
pub(crate) struct Lasso {
    from: Point,
    stop: Point,
    point: Point,
    /// Where the loop begins.
    contents: Contents,
    /// The time and the atoms of each later state.
    states: Vec<(Time, Vec<bool>)>,
    /// The number furthest from zero that was written to each attribute.
    extremes: BTreeMap<AttributeId, Value>,
}

impl Lasso {
    /// A trace that ends in any other way was over before its loop had closed.
    pub fn of(trace: &Trace) -> Option<Self> {
        let from = trace.loop_from.filter(|&from| from < trace.stop && trace.end == Reason::Stopped)?;
        Some(Self {
            from,
            stop: trace.stop,
            point: Point::default(),
            contents: Contents::new(),
            states: Vec::new(),
            extremes: BTreeMap::new(),
        })
    }

    pub fn note(&mut self, event: &Event) {
        if let Event::Fact { slot, value: Some(value), .. } | Event::Belief { slot, value: Some(value), .. } =
            *event
        {
            let extreme = self.extremes.entry(slot.attribute).or_insert(value);
            if value.number().map(f64::abs) > extreme.number().map(f64::abs) {
                *extreme = value;
            }
        }
    }

    pub fn observe(&mut self, system: &System, moment: Moment, atoms: &[bool]) {
        self.point.advance(system, moment);
        if self.point > self.from {
            self.states.push((self.point.time, atoms.to_vec()));
        } else if self.point.rules == self.from.rules {
            self.contents = contents(system);
        }
    }

    /// What the monitor, which has seen the run, says if the loop repeats. `None` if it has not closed.
    pub fn readings(&self, mut monitor: Monitor, waiting: bool) -> Option<Vec<Reading>> {
        // Going round again shows it each wait that runs from the end of the loop into its beginning.
        let period = self.stop.time - self.from.time;
        monitor.mark_loop();
        self.states.iter().for_each(|(time, atoms)| monitor.observe(time.saturating_add(period), atoms));
        let ending = if period == 0 { Ending::Diverged } else { Ending::Loops };
        (self.point == self.stop).then(|| monitor.readings(ending, waiting))
    }

    /// For each property, whether every later time round looks to it like the first. A search closes a loop
    /// whatever the clock says, and whatever is in the slots that its own properties ignore.
    pub fn repeats(&self, properties: &Properties, system: &System) -> Vec<bool> {
        let changed = &self.contents ^ &contents(system);
        let repeats = |property: &Property| {
            let ids = property.formulas().into_iter().flat_map(Formula::atoms);
            let atoms = Vec::from_iter(ids.map(|id| properties.atom(id)));
            let may_change = |atom: &&Atom| matches!(atom, Atom::Time(_, bound) if *bound >= self.from.time);
            let read = Vec::from_iter(atoms.iter().copied().flat_map(Reach::of_atom));
            let relevance =
                |hopeful| Relevance::new(system.model(), system.program().values(), &read, hopeful);
            let is_borne_out =
                |it: &Relevance| self.extremes.iter().all(|(&id, &value)| it.allows(id, value));
            let relevance = Some(relevance(true)).filter(is_borne_out).unwrap_or_else(|| relevance(false));
            (self.from.time == self.stop.time || !atoms.iter().any(may_change))
                && changed.iter().all(|&(believer, slot, _)| relevance.of_slot(believer, slot) < Need::Value)
        };
        properties.properties.iter().map(repeats).collect()
    }
}

fn contents(system: &System) -> Contents {
    let beliefs = system.concepts().flat_map(|who| {
        system.performer(who).beliefs.iter().map(move |(slot, value)| (Some(who), slot, value))
    });
    system.facts().map(|(slot, value)| (None, slot, value)).chain(beliefs).collect()
}
