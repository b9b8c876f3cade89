//! The diagnostics of one pass.

use brahms_syntax::limits::MAX_DIAGNOSTICS;
use brahms_syntax::{Diagnostic, Severity, SourceMap, Span, token_texts};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Report<'a> {
    /// A set, since inherited and quantified text is lowered more than once.
    diagnostics: FxHashSet<Diagnostic>,
    errors: usize,
    warnings: usize,
    /// Text that a syntax error has made unreliable, and the words in it.
    doubtful: Vec<Span>,
    doubtful_words: FxHashSet<&'a str>,
    pub ignores_warnings: bool,
}

impl<'a> Report<'a> {
    pub fn add_syntax_errors(&mut self, map: &'a SourceMap, errors: &[Diagnostic], skipped: &[Span]) {
        errors.iter().for_each(|error| self.keep(error.clone()));
        self.doubtful.extend(skipped.iter().take(MAX_DIAGNOSTICS).filter(|_| self.errors <= MAX_DIAGNOSTICS));
        self.doubtful_words.extend(skipped.iter().flat_map(|&span| token_texts(map.snippet(span))));
        self.ignores_warnings |= !errors.is_empty();
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let in_doubt = |span| self.doubtful.iter().any(|doubtful| doubtful.contains(span));
        if !diagnostic.span().is_some_and(in_doubt) && (diagnostic.is_error() || !self.ignores_warnings) {
            self.keep(diagnostic);
        }
    }

    fn keep(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        if *count <= MAX_DIAGNOSTICS {
            *count += usize::from(self.diagnostics.insert(diagnostic));
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether to say that a name is unknown. Looking for a hint is slow, so ask before making the error.
    pub fn wants_unknown(&self, name: &str) -> bool {
        self.errors <= MAX_DIAGNOSTICS && !self.doubtful_words.contains(name)
    }

    /// Whether something that a body lacks may only have been lost to a syntax error.
    pub fn is_damaged(&self, body: Span) -> bool {
        self.doubtful.iter().any(|&doubtful| body.contains(doubtful))
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        in_order(self.diagnostics.into_iter().collect())
    }
}

/// Errors, then warnings, each by place and cut off at the limit.
pub fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_cached_key(|each| {
        (each.labels.iter().map(|label| label.span).collect::<Vec<_>>(), each.message.clone())
    });
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(Diagnostic::is_error);
    let cut = |mut all: Vec<Diagnostic>, severity: Severity, plural: &str| {
        if all.len() > MAX_DIAGNOSTICS {
            all.truncate(MAX_DIAGNOSTICS);
            let message = format!("there are more than {MAX_DIAGNOSTICS} {plural}; the rest are left out");
            all.push(Diagnostic { severity, ..Diagnostic::error(message) });
        }
        all
    };
    [cut(errors, Severity::Error, "errors"), cut(warnings, Severity::Warning, "warnings")].concat()
}
