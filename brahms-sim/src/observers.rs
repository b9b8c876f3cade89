//! Observers that steer a run, or join others.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use brahms_semantics::{Event, Interest, Moment, Observer, System};

/// An observer that wants to hear as little as it can.
pub struct Silent;

impl Observer for Silent {
    fn interest(&self) -> Interest {
        Interest::Instants
    }

    fn observe(&mut self, _: &System, _: Moment, _: &[Event]) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// An observer that stops the run once `goes_on` is false.
pub fn watching(interest: Interest, goes_on: impl FnMut(&System, Moment, &[Event]) -> bool) -> impl Observer {
    Watching(interest, goes_on)
}

struct Watching<F>(Interest, F);

impl<F: FnMut(&System, Moment, &[Event]) -> bool> Observer for Watching<F> {
    fn interest(&self) -> Interest {
        self.0
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        if self.1(system, moment, events) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Several observers as one. Each hears all that any of them asks for, and any can stop the run.
pub struct Together<'a>(pub Vec<&'a mut dyn Observer>);

impl Observer for Together<'_> {
    fn interest(&self) -> Interest {
        self.0.iter().map(|it| it.interest()).max().unwrap_or(Interest::Instants)
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.0.iter_mut().try_for_each(|it| it.observe(system, moment, events))
    }

    fn alarm(&self) -> Option<&'static AtomicBool> {
        self.0.iter().find_map(|it| it.alarm())
    }
}

/// Stops a run when a flag is set, or when it seems that it will never end.
pub struct Brake {
    flag: &'static AtomicBool,
    most: u64,
    instants: u64,
    /// Whether it was the length of the run that stopped it.
    pub ran_too_long: bool,
}

impl Brake {
    /// `most` bounds the activities of the run, and its instants.
    pub fn new(flag: &'static AtomicBool, most: Option<u64>) -> Self {
        Self { flag, most: most.unwrap_or(u64::MAX), instants: 0, ran_too_long: false }
    }
}

impl Observer for Brake {
    fn interest(&self) -> Interest {
        Interest::Instants
    }

    fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        if moment == Moment::Settled {
            self.instants += 1;
            self.ran_too_long = self.instants.max(system.finished_activities()) >= self.most;
        }
        if self.ran_too_long { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn alarm(&self) -> Option<&'static AtomicBool> {
        Some(self.flag)
    }
}
