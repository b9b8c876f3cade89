//! What can be known without running. Each question has one answer, here.

mod pattern;

pub use pattern::{Pattern, Response, Trigger};
