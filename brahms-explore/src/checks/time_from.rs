//! `min time from` and `max time from`.

use brahms_model::analysis::Trigger;
use brahms_model::ir::{Formula, Optimum, Time};

use crate::subject::{Finding, Stop, Subject};
use crate::waits::Waits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seconds {
    Finite(Time),
    Infinite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeBounds {
    /// Of what comes before any cut; `None` if the trigger is never true there.
    pub value: Option<Seconds>,
    /// The least and the most that it could be, if what lies beyond a cut could change it.
    pub open: Option<(Seconds, Seconds)>,
}

pub fn time_from(
    subject: &Subject,
    optimum: Optimum,
    from: &Formula,
    to: &Formula,
) -> Result<TimeBounds, Stop> {
    let waits = Waits::new(subject, &Trigger::Rise(from.clone()), to)?;
    let value = match optimum {
        _ if waits.triggers().next().is_none() => None,
        Optimum::Min => Some(waits.shortest()?.map_or(Seconds::Infinite, Seconds::Finite)),
        Optimum::Max => {
            let waits = waits.follow(Some(0))?;
            let longest = |node| match waits.is_endless(node) {
                true => Seconds::Infinite,
                false => Seconds::Finite(waits.longest(node)),
            };
            waits.triggers().map(longest).max()
        }
    };
    Ok(TimeBounds::of(value, optimum, subject))
}

impl TimeBounds {
    pub fn of(value: Option<Seconds>, optimum: Optimum, subject: &Subject) -> Self {
        // Beyond a cut the trigger could come again, and be answered at once, or never.
        let (lower, upper) = match optimum {
            Optimum::Min => (Seconds::Finite(0), value.unwrap_or(Seconds::Infinite)),
            Optimum::Max => (value.unwrap_or(Seconds::Finite(0)), Seconds::Infinite),
        };
        let whole = subject.unbroken::<()>() == Finding::Holds;
        Self { value, open: (!whole && lower != upper).then_some((lower, upper)) }
    }
}
