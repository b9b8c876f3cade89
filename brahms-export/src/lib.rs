//! Brahms models and their runs in other forms: [`promela`] and [`ir`] from the model, [`prism`], [`smv`] and [`dot`]
//! from its explored graph, and a [`timeline`] page or figure from a run and a [`report`].
//!
//! ```
//! use brahms_export::promela::{Request, export};
//! use brahms_model::ir::Order;
//! use brahms_model::load::{MemorySources, Questions, Settings, load_model, load_properties};
//!
//! let text = "agent Porter {
//!     activities: primitive_activity walk() { max_duration: 40; }
//!     workframes: workframe fetch { do { walk(); } }
//! }";
//! let (files, mut sources) = (MemorySources::from_iter([("model.b", text)]), Default::default());
//! let mut model = load_model(&files, "model.b".as_ref(), &Settings::default(), &mut sources).0.unwrap();
//! let questions = Questions { formulas: vec!["eventually Porter does walk".into()], ..Default::default() };
//! let properties = load_properties(&mut model, &questions, &mut sources).0.unwrap();
//!
//! let (model, properties, sources) = (&model, &properties, &sources);
//! let promela = export(Request { model, properties, sources, order: Order::Any, until: None }).unwrap();
//! assert!(promela.text.contains("proctype performer_Porter"));
//! ```

pub mod dot;
pub mod ir;
mod notation;
pub mod prism;
pub mod promela;
pub mod report;
pub mod smv;
pub mod timeline;

/// Keeps text inside its comment.
fn one_line(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
