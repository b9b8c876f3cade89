//! Syntax trees to the intermediate form: names, inheritance, types and overloading.
//!
//! A step that finds an error reports it and gives `None`, and whatever needed its result gives up in
//! silence. So one pass finds every error, and none is a mere consequence of another.

mod activity;
mod atom_text;
mod attributes;
mod body;
mod call;
mod concepts;
mod create;
mod cycles;
mod declarations;
mod durations;
mod expression;
mod formula;
mod frame;
mod indexing;
mod inheritance;
mod link;
mod measure;
mod members;
mod names;
mod property;
mod quantifier;
mod report;
mod set;
mod start;
mod test;
mod types;

use std::collections::BTreeSet;

use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, ast};
use rustc_hash::FxHashMap;

pub use self::members::missing_members;
pub use self::property::properties;
pub use self::report::in_order;
pub use self::set::load_slot;
use crate::ir::{ConceptId, Model, Type, vocabulary};
use crate::load::files::ModelFile;

pub struct Lowered {
    /// Complete only if no diagnostic is an error.
    pub model: Model,
    pub diagnostics: Vec<Diagnostic>,
    /// Each name that was used for a concept and that the files do not declare, after the folder of its use.
    pub undeclared: BTreeSet<(String, String)>,
}

pub fn model(
    map: &SourceMap,
    library: &ModelFile,
    files: &[&ModelFile],
    set: &[(FileId, bool)],
    sizes: &[FileId],
    stubs: &[String],
    is_survey: bool,
) -> Lowered {
    let mut lowerer = Lowerer::new(map, Model::default());
    lowerer.stubs = stubs;
    lowerer.model.vocabulary.index = is_survey.then(Box::default);
    lowerer.reserve_built_in_texts();
    for file in files {
        lowerer.report.add_syntax_errors(map, &file.errors, &file.tree.skipped);
    }
    let paths = lowerer.declare_concepts(library, files);
    lowerer.inherit();
    lowerer.resolve_parts();
    lowerer.declare_attributes();
    lowerer.declare_frames_and_activities();
    lowerer.check_frames_and_activities();
    lowerer.lower_paths(&paths);
    lowerer.lower_fields_and_initial_statements();
    lowerer.warn_of_rival_definitions();
    if is_survey || !lowerer.report.has_errors() {
        lowerer.link();
        lowerer.refuse_long_arguments();
        lowerer.lower_start();
    }
    if is_survey || !lowerer.report.has_errors() {
        lowerer.in_model = false;
        set.iter().for_each(|&assignment| lowerer.apply_assignment(assignment));
        // The members are already declared, but the index must have the names of their groups.
        sizes.iter().filter(|_| is_survey).for_each(|&size| _ = lowerer.size(size));
        lowerer.refuse_crowds();
    }
    lowerer.note_the_rest(files, &paths);
    Lowered { model: lowerer.model, diagnostics: lowerer.report.finish(), undeclared: lowerer.undeclared }
}

struct Lowerer<'a> {
    map: &'a SourceMap,
    model: Model,
    report: report::Report<'a>,
    /// False in a formula or a setting, which has no package and cannot bring in a new symbol.
    in_model: bool,
    stubs: &'a [String],
    undeclared: BTreeSet<(String, String)>,
    /// Indexed by [`ConceptId`].
    trees: Vec<&'a ast::Concept>,
    inheritance: inheritance::Inheritance,
    declarations: declarations::Declarations<'a>,
    links: link::Links,
    /// Indexed by [`ConceptId`].
    stated: Vec<start::Stated>,
    /// The attributes that only some members of a type have, as far as they have been asked for.
    of_some_members: FxHashMap<(Type, &'a str), Option<(vocabulary::Member, bool)>>,
}

impl<'a> Lowerer<'a> {
    fn new(map: &'a SourceMap, model: Model) -> Self {
        Self {
            map,
            model,
            report: report::Report::default(),
            in_model: true,
            stubs: &[],
            undeclared: BTreeSet::new(),
            trees: Vec::new(),
            inheritance: inheritance::Inheritance::default(),
            declarations: declarations::Declarations::default(),
            links: link::Links::default(),
            stated: Vec::new(),
            of_some_members: FxHashMap::default(),
        }
    }

    fn text(&self, span: Span) -> &'a str {
        self.map.snippet(span)
    }

    fn dotted(&self, names: &[ast::Name]) -> String {
        names.iter().map(|&name| self.text(name)).collect::<Vec<_>>().join(".")
    }

    /// Source text for a message: on one line, and not too long.
    fn quote(&self, span: Span) -> String {
        let words: Vec<&str> = self.text(span).split_whitespace().take(40).collect();
        format!("`{:.80}`", words.join(" "))
    }

    fn name_of(&self, concept: ConceptId) -> &str {
        &self.model.concept(concept).name
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report.add(error);
        None
    }
}

fn error_at(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).with_label(span, "")
}

fn warning_at(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(message).with_label(span, "")
}

/// Collects only when each item has had its turn, so that each reports its own errors.
fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let items: Vec<Option<T>> = items.collect();
    items.into_iter().collect()
}
