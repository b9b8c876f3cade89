//! The hash by which traces and strategies name their model.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use brahms_syntax::{SourceMap, token_texts};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::Settings;
use super::files::ModelFile;

/// SHA-256 of a model's tokens, `set` and `stubs`. Comments, spacing, encoding and the place of the model's folder
/// play no part. Most commands never ask for it.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint {
    parts: Vec<(&'static str, Arc<str>)>,
    hash: OnceLock<String>,
}

impl Fingerprint {
    pub(super) fn of(map: &SourceMap, files: &[&ModelFile], settings: &Settings) -> Self {
        let stubs: BTreeSet<&str> = settings.stubs.iter().map(String::as_str).collect();
        let parts = (files.iter().map(|file| ("file", map.shared_text(file.id))))
            .chain(settings.set.iter().map(|assignment| ("set", assignment.text.as_str().into())))
            .chain(stubs.into_iter().map(|class| ("stub", class.into())));
        Self { parts: parts.collect(), hash: OnceLock::new() }
    }

    /// In hexadecimal.
    pub fn get(&self) -> &str {
        self.hash.get_or_init(|| {
            let mut hasher = Sha256::new();
            for (kind, text) in &self.parts {
                // No token holds a line break, so these keep tokens and parts apart.
                hasher.update(format!("\r{kind}\r"));
                for token in token_texts(text) {
                    hasher.update(token);
                    hasher.update("\n");
                }
            }
            hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
        })
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}
