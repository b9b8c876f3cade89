//! What `run`, `replay` and `sample` print and save.

pub mod estimates;
pub mod figures;
pub mod narrator;
pub mod problem;
pub mod rows;
pub mod start_only;
