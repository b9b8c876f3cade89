//! Exhaustive search of Brahms models: temporal logic, probabilities and games.

pub mod checks;
pub mod graph;
mod interner;
pub mod limits;
pub mod ltl;
pub mod quantities;
pub mod search;
pub mod space;
pub mod strategy;
pub mod subject;
pub mod unreduced;
pub mod verify;
mod waits;
mod walk;
