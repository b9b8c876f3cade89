//! Stopwatches: each follows the wait from a trigger to its response, with one more row in the zone.

use brahms_model::analysis::Trigger;
use brahms_model::ir::{AtomId, Formula, Optimum, Time};

#[derive(Clone, Debug)]
pub struct Stopwatch {
    pub trigger: Trigger,
    pub response: Formula,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The response comes in time just when `late` is never true, and `stuck` is not true for ever.
    Deadline {
        seconds: Time,
        late: AtomId,
        /// It waits, and time is not about to pass.
        stuck: AtomId,
        /// Only runs that miss the deadline are sought, so one may be taken to have more time left than it has.
        is_claimed: bool,
    },
    /// The longest wait, or the shortest.
    Measure(Optimum),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reading {
    pub wait: Wait,
    was_triggered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wait {
    #[default]
    None,
    /// It began with this step, and has no row yet.
    New,
    Old,
    Late,
}

impl Stopwatch {
    /// Takes in the next state. Returns a wait that has lasted until now and counts towards the measure.
    pub fn see(&self, reading: &mut Reading, is_true: &dyn Fn(&Formula) -> bool) -> Option<Wait> {
        let is_triggered = self.trigger.fires(&mut reading.was_triggered, is_true);
        if is_triggered && (reading.wait == Wait::None || self.purpose == Purpose::Measure(Optimum::Min)) {
            reading.wait = Wait::New;
        }
        let waited = Some(reading.wait).filter(|wait| matches!(wait, Wait::New | Wait::Old))?;
        let is_answered = is_true(&self.response);
        if is_answered {
            reading.wait = Wait::None;
        }
        match self.purpose {
            Purpose::Deadline { .. } => None,
            Purpose::Measure(optimum) => (is_answered || optimum == Optimum::Max).then_some(waited),
        }
    }

    /// The time left that its row starts with. One that measures goes down from 0.
    pub fn length(&self) -> i64 {
        if let Purpose::Deadline { seconds, .. } = self.purpose { seconds.min(1 << 58) as i64 } else { 0 }
    }

    /// Whether its row may take more time left than it has, or less; if either.
    pub fn slack(&self) -> Option<bool> {
        match self.purpose {
            Purpose::Deadline { is_claimed, .. } => is_claimed.then_some(true),
            Purpose::Measure(optimum) => Some(optimum == Optimum::Max),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_wait_counts_from_the_first_trigger_and_the_shortest_from_the_last() {
        let [trigger, response] = [0, 1].map(|id| Formula::Atom(AtomId(id)));
        for (optimum, expected) in [(Optimum::Max, Wait::Old), (Optimum::Min, Wait::New)] {
            let stopwatch = Stopwatch {
                trigger: Trigger::Rise(trigger.clone()),
                response: response.clone(),
                purpose: Purpose::Measure(optimum),
            };
            let mut reading = Reading { wait: Wait::Old, was_triggered: false };
            assert_eq!(stopwatch.see(&mut reading, &|_| true), Some(expected));
            assert_eq!(stopwatch.see(&mut reading, &|_| true), None);
        }
    }
}
