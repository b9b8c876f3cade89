//! A Brahms model before it runs: its intermediate form, and what can be known of it from its text.
//!
//! [`load`] turns source text into an [`ir::Model`]. [`analysis`] answers questions about that, [`lints`] finds
//! its likely slips, and a [`program::Program`] adds the tables that the rules need.
//!
//! ```
//! let model = brahms_model::load::model_from_text("agent Porter {} agent Clerk {}")?;
//! assert_eq!(model.performers().count(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
pub mod components;
pub mod host;
pub mod index;
pub mod ir;
pub mod lints;
pub mod load;
mod lower;
pub mod program;
