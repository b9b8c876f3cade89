//! Claims about a whole model that no formula expresses, times between events, and problems.

mod deadlock;
mod errors;
mod outcomes;
mod problems;
#[cfg(test)]
mod tests;
mod time_from;

pub use deadlock::{Deadlock, deadlock_free};
pub use errors::{can_err, errorless, without_errors};
pub use outcomes::{Fate, Fork, deterministic, race_free};
pub use problems::{divergence, runs_to_errors};
pub use time_from::{Seconds, TimeBounds, time_from};
