//! What the properties say of one simulated run.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use brahms_model::ir::{Atom, AtomId, Formula, Properties, Property};
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, RunError, Standing, System};

use crate::monitor;
use crate::monitor::{Monitor, Reading};

/// Shows each state of a run to a [`Monitor`].
#[derive(Clone)]
pub struct Judge<'a> {
    properties: &'a Properties,
    monitor: Monitor<'a>,
    atoms: Vec<bool>,
    /// The first error that each atom met.
    errors: BTreeMap<AtomId, RunError>,
}

impl<'a> Judge<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let atoms = vec![false; properties.atoms.len()];
        Self { properties, monitor: Monitor::new(properties), atoms, errors: BTreeMap::new() }
    }

    /// One for each property.
    pub fn readings(&self, system: &System, ending: &Ending) -> Vec<Reading> {
        let ending = match ending {
            Ending::Finished => monitor::Ending::Finished,
            Ending::Until => monitor::Ending::Until,
            Ending::Diverged(_) => monitor::Ending::Diverged,
            Ending::Error(_) | Ending::Stopped => monitor::Ending::Error,
        };
        self.monitor.readings(ending, system.concepts().any(|who| system.waits(who)))
    }

    /// The cause of a [`Reading::Errs`].
    pub fn error_in(&self, property: &Property) -> Option<&RunError> {
        let mut atoms = property.formulas().into_iter().flat_map(Formula::atoms);
        atoms.find_map(|atom| self.errors.get(&self.properties.atoms[atom.index()].errs?))
    }
}

impl Observer for Judge<'_> {
    fn interest(&self) -> Interest {
        if self.properties.properties.is_empty() { Interest::Instants } else { Interest::Rules }
    }

    fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        if self.properties.properties.is_empty() || matches!(moment, Moment::TurnEnded(..)) {
            return ControlFlow::Continue(());
        }
        let finished = moment == Moment::Finished;
        let standing =
            Standing { time: system.clock(), settled: finished || moment == Moment::Settled, finished };
        for (truth, id) in self.atoms.iter_mut().zip(self.properties.atom_ids()) {
            let atom = self.properties.atom(id);
            // Who waits matters to one run only at its end.
            *truth = !matches!(atom, Atom::Waits(_) | Atom::WaitsFrom(_)) && system.is_true(atom, standing);
            if *truth && let Some(error) = system.error_of(atom) {
                self.errors.entry(id).or_insert(error);
            }
        }
        self.monitor.observe(standing.time, &self.atoms);
        ControlFlow::Continue(())
    }
}
