//! What the properties say of one simulated run.

use std::ops::ControlFlow;

use brahms_model::ir::Properties;
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, RunError, Standing, System};

use crate::monitor;
use crate::monitor::{Monitor, Reading};

/// Shows each state of a run to a [`Monitor`]. It stops the run if an atom cannot be evaluated.
#[derive(Clone)]
pub struct Judge<'a> {
    properties: &'a Properties,
    monitor: Monitor<'a>,
    atoms: Vec<bool>,
    error: Option<RunError>,
}

impl<'a> Judge<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let atoms = vec![false; properties.atoms.len()];
        Self { properties, monitor: Monitor::new(properties), atoms, error: None }
    }

    /// One reading for each property. If an atom stopped the run, `ending` becomes its error.
    pub fn readings(self, system: &System, ending: &mut Ending) -> Vec<Reading> {
        if let Some(error) = self.error {
            *ending = Ending::Error(error);
        }
        self.monitor.readings(match ending {
            Ending::Finished => monitor::Ending::Finished { deadlock: system.has_work_under_way() },
            Ending::Until => monitor::Ending::Until,
            Ending::Diverged(_) => monitor::Ending::Diverged,
            Ending::Error(_) | Ending::Stopped => monitor::Ending::Error,
        })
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
        for (truth, named) in self.atoms.iter_mut().zip(&self.properties.atoms) {
            match system.is_true(&named.atom, standing) {
                Ok(value) => *truth = value,
                Err(error) => {
                    self.error = Some(error);
                    return ControlFlow::Break(());
                }
            }
        }
        self.monitor.observe(standing.time, &self.atoms);
        ControlFlow::Continue(())
    }
}
