//! The reduced searches, by seconds and by zones.
//!
//! From the bottom up: `packing` makes a state a few words; `turns` caches whole turns, and tries orders only among
//! those that conflict; `instants` goes from one stored state to the next; `symmetry` sorts the members that are
//! alike. `successors` is the one interface to those. Above it, `seconds` keeps each time left in the state, and puts
//! its states in the `store`; `zones` keeps bounds on them beside it.

mod instants;
mod packing;
mod seconds;
mod shared;
mod store;
mod successors;
mod symmetry;
#[cfg(test)]
mod tests;
mod turns;
pub(crate) mod zones;

pub use seconds::explore;
