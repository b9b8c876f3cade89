//! Brahms models and their runs in other forms: [`promela`] and [`ir`] from the model, [`prism`] and [`dot`]
//! from its explored graph, and a [`timeline`] page from a run.
//!
//! ```
//! use brahms_export::promela::{Request, export};
//! use brahms_semantics::{ir::Order, load};
//!
//! let mut model = load::model_from_text(
//!     "agent Porter {
//!        activities: primitive_activity walk() { max_duration: 40; }
//!        workframes: workframe fetch { do { walk(); } }
//!     }",
//! )?;
//! let properties = &load::properties_from_formulas(&mut model, &["eventually Porter does walk"])?;
//! let sources = &Default::default();
//! let promela = export(Request { model: &model, properties, sources, order: Order::Any, until: None });
//!
//! assert!(promela.unwrap().text.contains("proctype performer_Porter"));
//! # Ok::<(), String>(())
//! ```

pub mod dot;
pub mod ir;
pub mod prism;
pub mod promela;
pub mod timeline;
