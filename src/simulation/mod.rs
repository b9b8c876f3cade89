//! What `run`, `replay` and `sample` print and save.

pub mod figures;
pub mod narrator;
pub mod problem;
pub mod rows;
