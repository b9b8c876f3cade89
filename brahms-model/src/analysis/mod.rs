//! What can be known without running. Each question has one answer, here.

mod pattern;
mod reading;

pub use pattern::{Pattern, Response, Trigger, promises_for_ever};
pub use reading::Errorless;
