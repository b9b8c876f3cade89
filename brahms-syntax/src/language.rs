//! The two kinds of source file.

use std::path::Path;

use crate::{Diagnostic, FileId, SourceMap, parse_model, parse_properties};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Model,
    Properties,
}

impl Language {
    /// By the file's name: `.b` or `.props`.
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "b" => Some(Self::Model),
            "props" => Some(Self::Properties),
            _ => None,
        }
    }

    pub fn syntax_errors(self, sources: &SourceMap, file: FileId) -> Vec<Diagnostic> {
        match self {
            Self::Model => parse_model(sources, file).1,
            Self::Properties => parse_properties(sources, file).1,
        }
    }
}
