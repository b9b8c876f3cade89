//! What the properties say of one simulated run.

use std::ops::ControlFlow;

use brahms_model::ir::{Atom, Formula, Properties, Property};
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, RunError, System};

use crate::lasso::Lasso;
use crate::monitor;
use crate::monitor::{Episode, Monitor, Reading, Window};
use crate::trace::Trace;
use crate::valuation::Valuation;

/// Shows each state of a run to a [`Monitor`].
#[derive(Clone)]
pub struct Judge<'a> {
    properties: &'a Properties,
    monitor: Monitor<'a>,
    pub(crate) atoms: Valuation<'a>,
    lasso: Option<Lasso>,
}

impl<'a> Judge<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        Self::over(properties, Window::default())
    }

    pub fn over(properties: &'a Properties, window: Window) -> Self {
        Self {
            properties,
            monitor: Monitor::over(properties, window),
            atoms: Valuation::new(properties),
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

    /// For each property; only `waits` has any.
    pub fn episodes(&self) -> Vec<Vec<Episode>> {
        self.monitor.episodes()
    }

    pub(crate) fn kept_states(&self) -> usize {
        self.monitor.kept_states()
    }

    /// The cause of a [`Reading::Errs`].
    pub fn error_in(&self, property: &Property) -> Option<&RunError> {
        let mut atoms = property.formulas().into_iter().flat_map(Formula::atoms);
        atoms.find_map(|atom| self.atoms.errors.get(&self.properties.atoms[atom.index()].errs?))
    }
}

/// One property, with no atoms to evaluate but those that it reads.
pub(crate) fn alone(all: &Properties, property: Property) -> Properties {
    let mut is_read = vec![false; all.atoms.len()];
    for atom in property.formulas().into_iter().flat_map(Formula::atoms) {
        all.atoms[atom.index()].errs.into_iter().chain([atom]).for_each(|it| is_read[it.index()] = true);
    }
    let mut atoms = all.atoms.clone();
    for (named, _) in atoms.iter_mut().zip(is_read).filter(|(_, is_read)| !is_read) {
        named.atom = Atom::Settled;
    }
    Properties { atoms, properties: vec![property] }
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
        self.atoms.update(system, moment);
        self.monitor.observe(system.clock(), &self.atoms.truths);
        self.lasso.iter_mut().for_each(|lasso| lasso.observe(system, moment, &self.atoms.truths));
        ControlFlow::Continue(())
    }
}
