//! How a caller watches a search, and stops it.

/// Asked often, from any thread, by the search and by every check or solver that can take long.
pub trait Limits: Sync {
    /// The limit that forbids going on with this many states, and with `extra_bytes` more memory than now.
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit>;

    fn progress(&self, _progress: Counts) {}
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

pub struct Unlimited;

impl Limits for Unlimited {
    fn exceeded(&self, _states: u64, _extra_bytes: u64) -> Option<Limit> {
        None
    }
}
