//! What `run`, `replay` and `sample` print and save.

pub mod episodes;
pub mod figures;
pub mod narrator;
pub mod problem;
pub mod rows;
