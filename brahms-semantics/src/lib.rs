//! The intermediate form of a Brahms model, and the rules that run it.

pub mod ir;
pub mod load;
mod lower;
pub mod monitor;
