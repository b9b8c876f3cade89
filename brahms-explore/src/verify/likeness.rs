//! A state of the simulator, as far as a search can have told it from others.

use brahms_model::ir::{ConceptId, Expr, Model, Slot, Time, Value};
use brahms_semantics::{Holder, Level, Population, Region, System, Window};

use crate::space::Space;

/// It leaves out the clock, the time left of random durations, and the slots that the search did.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Likeness {
    slots: Vec<(Holder, Slot, Value)>,
    /// For each concept, its work and its time left.
    work: Vec<(Level, Option<Time>)>,
    population: Population,
}

impl Likeness {
    /// As the system will be at the time `now`, if no rule fires until then.
    pub fn of(system: &System, now: Time, space: &dyn Space) -> Self {
        let holders = system.concepts().map(Holder::Beliefs).chain([Holder::Facts]);
        let slots = holders.flat_map(|holder| {
            system.scan(holder, Region::ALL).map(move |(slot, value)| (holder, slot, value))
        });
        let work = |who: ConceptId| {
            let mut work = system.work_of(who).clone();
            let is_hidden = forget_random_durations(system.model(), &mut work);
            let finish = system.time_left(who).map(|left| left.latest + system.clock());
            (work, finish.map(|finish| if is_hidden { 0 } else { finish.saturating_sub(now) }))
        };
        Self {
            slots: slots.filter(|&(holder, slot, _)| space.keeps(holder, slot)).collect(),
            work: system.concepts().map(work).collect(),
            population: system.population().clone(),
        }
    }
}

/// Says whether the activity that is running has one.
fn forget_random_durations(model: &Model, level: &mut Level) -> bool {
    let mut is_running = false;
    let set_aside = level.set_aside.iter_mut().map(|workframe| (workframe, false));
    for (workframe, is_current) in set_aside.chain(level.current.iter_mut().map(|it| (it, true))) {
        let Some(progress) = &mut workframe.progress else { continue };
        let is_random = match &mut progress.inner {
            Some(inner) => forget_random_durations(model, inner),
            None => model.activities[progress.activity].random != Expr::Value(Value::Boolean(false)),
        };
        if is_random {
            progress.left = Window::default();
        }
        is_running |= is_current && is_random;
    }
    is_running
}
