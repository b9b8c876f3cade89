//! Text to syntax trees, for Brahms models and their properties, and the diagnostics that every later
//! stage reports with; and the formatter.
//!
//! This crate knows the grammar and nothing of what names mean. A parser returns a tree and its errors
//! together, so that one pass reports them all. Trees hold [`Span`]s in place of text: a [`SourceMap`]
//! gives the text back.
//!
//! ```
//! use brahms_syntax::{SourceMap, parse_model};
//!
//! let mut sources = SourceMap::default();
//! let file = sources.add("porter.b", "agent Porter { location Dock; }\nagent Clerk {}");
//! let (tree, errors) = parse_model(&sources, file);
//!
//! assert_eq!(sources.snippet(tree.concepts[1].name), "Clerk");
//! assert_eq!(sources.location(errors[0].span().unwrap()).to_string(), "porter.b:1:25");
//! ```

pub mod ast;
mod diagnostic;
mod format;
mod language;
mod lexer;
pub mod limits;
mod parser;
pub mod property_ast;
mod render;
mod source_map;
mod span;
mod suggest;
mod time;
pub mod words;

pub use diagnostic::{Diagnostic, Label, LocatedDiagnostic, LocatedLabel, Severity, has_errors};
pub use format::{format, format_bytes};
pub use language::Language;
pub use lexer::{Kind as TokenKind, Token, token_texts, tokens_and_comments, words};
pub use parser::{Expected, expected_after, parse_model, parse_properties, parse_question, parse_test};
pub use render::{Colour, render_all};
pub use source_map::{Location, SourceMap};
pub use span::{FileId, Span};
pub use suggest::{did_you_mean, one_of, suggest};
pub use time::Time;
