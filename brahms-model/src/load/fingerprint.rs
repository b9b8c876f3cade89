//! The hash by which traces and strategies name their model.

use std::collections::BTreeSet;

use brahms_syntax::{SourceMap, token_texts};
use sha2::{Digest, Sha256};

use super::Settings;
use super::files::ModelFile;

pub fn of(map: &SourceMap, files: &[&ModelFile], settings: &Settings) -> String {
    let stubs: BTreeSet<&str> = settings.stubs.iter().map(String::as_str).collect();
    let parts = (files.iter().map(|file| ("file", map.text(file.id))))
        .chain(settings.set.iter().map(|assignment| ("set", assignment.text.as_str())))
        .chain(stubs.into_iter().map(|class| ("stub", class)));
    let mut hasher = Sha256::new();
    for (kind, text) in parts {
        // No token holds a line break, so these keep tokens and parts apart.
        hasher.update(format!("\r{kind}\r"));
        for token in token_texts(text) {
            hasher.update(token);
            hasher.update("\n");
        }
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
