//! Brahms models as Promela, RON, PRISM, DOT and HTML timelines.

pub mod dot;
pub mod ir;
pub mod prism;
pub mod promela;
pub mod timeline;
