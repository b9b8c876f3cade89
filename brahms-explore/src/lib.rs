//! Exhaustive search of Brahms models: temporal logic, probabilities and games.

pub mod graph;
pub mod limits;
pub mod quantities;
