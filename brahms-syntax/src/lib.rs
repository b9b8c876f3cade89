//! Parsers and diagnostics for Brahms models and their properties.

mod span;

pub use span::{FileId, Span};
