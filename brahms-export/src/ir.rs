//! The intermediate form as RON, for reading. It is not a stored format.

use brahms_model::ir::{Model, Properties};
use serde::Serialize;

#[derive(Serialize)]
struct Document<'a> {
    model: &'a Model,
    properties: &'a Properties,
}

/// Below this depth, a value stays on one line.
const DEPTH: usize = 7;

pub fn export(model: &Model, properties: &Properties) -> String {
    let layout = ron::ser::PrettyConfig::new().depth_limit(DEPTH).new_line("\n");
    // The parsers limit how deeply an expression nests.
    let ron = ron::Options::default().without_recursion_limit();
    ron.to_string_pretty(&Document { model, properties }, layout)
        .expect("RON can write every part of a model")
        + "\n"
}
