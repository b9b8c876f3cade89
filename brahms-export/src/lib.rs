//! Brahms models as Promela, RON, PRISM, DOT and HTML timelines.

pub mod dot;
pub mod prism;
