//! How a caller watches a search, and stops it.

use std::cell::Cell;

pub const LONG_INSTANT: usize = 20_000;

/// Asked often, from any thread, by the search and by every check or solver that can take long.
pub trait Limits: Sync {
    /// The limit that forbids going on with this many states, and with `extra_bytes` more memory than now.
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit>;

    fn progress(&self, _progress: Counts) {}

    /// Asked when an instant has gone on for [`LONG_INSTANT`] steps: whether to give the search up, as some run is
    /// known never to leave one.
    fn is_runaway(&self) -> bool {
        false
    }

    /// A property has its answer, though others may not.
    fn answered(&self, _judgement: &crate::verify::Judgement) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    States,
    Memory,
    Timeout,
    Interrupt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Those that the search stored.
    pub states: u64,
    pub settled_states: u64,
    pub transitions: u64,
    /// Stored states that are still to be expanded.
    pub waiting: u64,
}

impl std::ops::Add for Counts {
    type Output = Self;

    /// Of one search and then another.
    fn add(self, later: Self) -> Self {
        Self {
            states: self.states + later.states,
            settled_states: self.settled_states + later.settled_states,
            transitions: self.transitions + later.transitions,
            waiting: later.waiting,
        }
    }
}

pub struct Unlimited;

impl Limits for Unlimited {
    fn exceeded(&self, _states: u64, _extra_bytes: u64) -> Option<Limit> {
        None
    }
}

/// Other limits, and one on states besides.
pub(crate) struct AtMost<'a>(pub &'a dyn Limits, pub u64);

impl Limits for AtMost<'_> {
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit> {
        self.0.exceeded(states, extra_bytes).or((states > self.1).then_some(Limit::States))
    }

    fn progress(&self, progress: Counts) {
        self.0.progress(progress);
    }

    fn is_runaway(&self) -> bool {
        self.0.is_runaway()
    }
}

/// Asks the limits now and then, so that a small task is finished even when the time is up.
pub struct Pace<'a> {
    limits: &'a dyn Limits,
    steps: Cell<usize>,
    stopped_by: Cell<Option<Limit>>,
}

impl<'a> Pace<'a> {
    const STEPS_BETWEEN_ASKING: usize = 1 << 14;

    pub fn new(limits: &'a dyn Limits) -> Self {
        Self { limits, steps: Cell::new(0), stopped_by: Cell::new(None) }
    }

    #[inline]
    pub fn step(&self, steps: usize) -> Result<(), Limit> {
        self.grow(steps, 0)
    }

    /// As [`Pace::step`], for a task that may soon need so many more bytes.
    #[inline]
    pub fn grow(&self, steps: usize, bytes: usize) -> Result<(), Limit> {
        self.steps.set(self.steps.get() + steps);
        if self.steps.get() < Self::STEPS_BETWEEN_ASKING {
            return Ok(());
        }
        self.steps.set(0);
        self.reserve(bytes)
    }

    /// Asks at once.
    pub fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        self.store(0, bytes)
    }

    /// Asks at once, for a search that has so many states.
    pub fn store(&self, states: usize, bytes: usize) -> Result<(), Limit> {
        let limit = self.limits.exceeded(states as u64, bytes as u64);
        self.stopped_by.set(self.stopped_by.get().or(limit));
        limit.map_or(Ok(()), Err)
    }

    /// For a search that has worked out so many states within one instant. It asks now and then, whatever the thread.
    #[inline]
    pub fn within_instant(&self, states: usize, bytes_each: usize) -> Result<(), Limit> {
        if states % 256 == 255 { self.store(states, states * bytes_each) } else { Ok(()) }
    }

    /// The first limit that it met.
    pub fn stopped_by(&self) -> Option<Limit> {
        self.stopped_by.get()
    }

    /// A table, if there is room for it.
    pub fn table<T: Clone>(&self, value: T, length: usize) -> Result<Vec<T>, Limit> {
        if length >= Self::STEPS_BETWEEN_ASKING {
            self.reserve(length * size_of::<T>())?;
        }
        Ok(vec![value; length])
    }

    /// Makes sure that there is room for a map to double, if its next entry would make it.
    pub fn before_insert<K, V>(&self, map: &rustc_hash::FxHashMap<K, V>) -> Result<(), Limit> {
        if map.len() == map.capacity() && map.len() >= Self::STEPS_BETWEEN_ASKING {
            self.reserve(3 * map.len() * size_of::<(K, V)>())?;
        }
        Ok(())
    }
}
