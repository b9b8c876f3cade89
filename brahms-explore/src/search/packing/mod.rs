//! Packing: a state as a few words, and one rule as a change to them, with the cells that it touched.

pub mod bits;
pub mod cells;
pub mod layout;
pub mod machine;
pub mod masks;
pub mod timers;
