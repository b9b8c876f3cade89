//! `Sch_run`, `Sch_Term` and `Sch_rcvd`, twice: step by step as they are stated, and with idle turns skipped.

mod divergence;
mod literal;
mod quick;

pub use divergence::{Divergence, DivergenceKind};
pub use literal::{Position, Stepped};
pub use quick::{Ending, RunOptions, simulate};
