//! What the properties say of one simulated run.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use brahms_model::ir::{Atom, AtomId, Formula, Properties, Property};
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, RunError, Standing, System};

use crate::lasso::Lasso;
use crate::monitor;
use crate::monitor::{Monitor, Reading};
use crate::trace::Trace;

/// Shows each state of a run to a [`Monitor`].
#[derive(Clone)]
pub struct Judge<'a> {
    properties: &'a Properties,
    monitor: Monitor<'a>,
    pub(crate) atoms: Vec<bool>,
    /// Atoms that may be taken for false until the state has settled.
    pub(crate) settled_only: &'a [AtomId],
    /// The first error that each atom met.
    errors: BTreeMap<AtomId, RunError>,
    lasso: Option<Lasso>,
}

impl<'a> Judge<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let atoms = vec![false; properties.atoms.len()];
        Self {
            properties,
            monitor: Monitor::new(properties),
            atoms,
            settled_only: &[],
            errors: BTreeMap::new(),
            lasso: None,
        }
    }

    /// Says that the run is a replay of this trace, so that a loop in it is taken to repeat for ever.
    pub fn follow(&mut self, trace: &Trace) {
        self.lasso = Lasso::of(trace);
    }

    /// One for each property.
    pub fn readings(&self, system: &System, ending: &Ending) -> Vec<Reading> {
        let ending = match ending {
            Ending::Finished => monitor::Ending::Finished,
            Ending::Until => monitor::Ending::Until,
            Ending::Diverged(_) => monitor::Ending::Diverged,
            Ending::Error(_) | Ending::Stopped => monitor::Ending::Error,
        };
        let waiting = system.concepts().any(|who| system.waits(who));
        let mut readings = self.monitor.readings(ending, waiting);
        if let Some((lasso, for_ever)) =
            self.lasso.as_ref().and_then(|it| Some((it, it.readings(self.monitor.clone(), waiting)?)))
        {
            let repeats = lasso.repeats(self.properties, system);
            for index in (0..readings.len()).filter(|&index| repeats[index]) {
                readings[index] = for_ever[index];
            }
        }
        readings
    }

    /// The cause of a [`Reading::Errs`].
    pub fn error_in(&self, property: &Property) -> Option<&RunError> {
        let mut atoms = property.formulas().into_iter().flat_map(Formula::atoms);
        atoms.find_map(|atom| self.errors.get(&self.properties.atoms[atom.index()].errs?))
    }
}

impl Observer for Judge<'_> {
    fn interest(&self) -> Interest {
        match self.lasso {
            _ if self.properties.properties.is_empty() => Interest::Instants,
            Some(_) => Interest::Events,
            None => Interest::Rules,
        }
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        if let Some(lasso) = &mut self.lasso {
            events.iter().for_each(|event| lasso.note(event));
        }
        if self.properties.properties.is_empty() || matches!(moment, Moment::TurnEnded(..)) {
            return ControlFlow::Continue(());
        }
        let finished = moment == Moment::Finished;
        let standing =
            Standing { time: system.clock(), settled: finished || moment == Moment::Settled, finished };
        for (truth, id) in self.atoms.iter_mut().zip(self.properties.atom_ids()) {
            let atom = self.properties.atom(id);
            // Who waits matters to one run only at its end.
            let is_read = !matches!(atom, Atom::Waits(_) | Atom::WaitsFrom(_))
                && (standing.settled || self.settled_only.binary_search(&id).is_err());
            *truth = is_read && system.is_true(atom, standing);
            if *truth && let Some(error) = system.error_of(atom) {
                self.errors.entry(id).or_insert(error);
            }
        }
        self.monitor.observe(standing.time, &self.atoms);
        self.lasso.iter_mut().for_each(|lasso| lasso.observe(system, moment, &self.atoms));
        ControlFlow::Continue(())
    }
}
