//! From files and formulas to the intermediate form.
//!
//! ```
//! use brahms_model::load::{MemorySources, Settings, load_model};
//! use brahms_syntax::SourceMap;
//!
//! let files = MemorySources::from_iter([
//!     ("dock/Dock.b", "import staff.*;"),
//!     ("dock/staff/Porter.b", "package staff; agent Porter {}"),
//! ]);
//! let (model, diagnostics) =
//!     load_model(&files, "dock/Dock.b".as_ref(), &Settings::default(), &mut SourceMap::default());
//!
//! let model = model.unwrap();
//! assert!(diagnostics.is_empty());
//! assert_eq!(model.performers().map(|id| &model.concept(id).name).collect::<Vec<_>>(), ["Porter"]);
//! ```

pub(crate) mod files;
mod fingerprint;
mod sources;

use std::path::Path;

use brahms_syntax::{Colour, Diagnostic, FileId, SourceMap, has_errors, render_all};

use self::files::{Files, ModelFile};
pub use self::fingerprint::Fingerprint;
pub use self::sources::{MemorySources, Sources};
use crate::index::Index;
use crate::ir::{Model, Properties, Time};
use crate::lower;
pub use crate::lower::load_slot;

/// What a scenario or the command line changes in a model.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Applied in order, so a later one wins.
    pub set: Vec<Assignment>,
    /// The sizes of groups and classes, such as `Robot=4`. A later one wins.
    pub members: Vec<Assignment>,
    /// Java classes whose activities become primitive ones.
    pub stubs: Vec<String>,
}

/// A new initial value, or a size.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// What a message gives in place of a file's name, such as `--set`.
    pub origin: String,
    /// Such as `Person.patience=5`.
    pub text: String,
    /// From a scenario or a trace. Those of format 1 may give decimals to an integer slot, and must still open.
    pub is_stored: bool,
}

impl Assignment {
    pub fn new(origin: impl Into<String>, text: impl Into<String>) -> Self {
        Self { origin: origin.into(), text: text.into(), is_stored: false }
    }
}

/// The properties to be asked of a model.
#[derive(Clone, Debug, Default)]
pub struct Questions {
    /// A `.props` file, already added to the source map.
    pub file: Option<FileId>,
    /// Formulas, whole-model properties or queries, to be named `p1`, `p2`, …. They follow the file's, and
    /// may use its `let`s.
    pub formulas: Vec<String>,
    /// The time of day at which the run starts, in seconds after midnight.
    pub start: Time,
    /// Whether the formulas are observations. They are then all that is asked, and the file gives only its `let`s.
    pub are_observed: bool,
}

/// Loads the model that an entry file reaches, or that of all the `.b` files directly in a folder.
/// There is a model exactly when no diagnostic is an error.
pub fn load_model(
    sources: &dyn Sources,
    entry: &Path,
    settings: &Settings,
    map: &mut SourceMap,
) -> (Option<Model>, Vec<Diagnostic>) {
    lower_files(sources, entry, settings, false, map)
}

/// What an editor needs of a model and its properties, whatever errors they have.
pub struct Survey {
    /// Without the frames that have errors. It is for reading, and must not be run.
    pub model: Model,
    pub index: Index,
    pub errors: Vec<Diagnostic>,
}

/// As [`load_model`] and then [`load_properties`], but it goes on after errors, and indexes the names.
pub fn survey(
    sources: &dyn Sources,
    entry: &Path,
    settings: &Settings,
    properties: Option<FileId>,
    map: &mut SourceMap,
) -> Survey {
    let (model, mut errors) = lower_files(sources, entry, settings, true, map);
    let mut model = model.unwrap_or_default();
    if !model.concepts.is_empty() {
        errors.extend(lower::properties(map, Some(&mut model), properties, &[], 0, false).1);
    }
    errors.retain(Diagnostic::is_error);
    let mut index = *model.vocabulary.index.take().unwrap_or_default();
    // Inherited and quantified text is lowered more than once.
    index.mentions.sort_by_key(|it| (it.span, it.role, it.declaration));
    index.mentions.dedup_by_key(|it| (it.span, it.role, it.declaration));
    Survey { model, index, errors }
}

fn lower_files(
    sources: &dyn Sources,
    entry: &Path,
    settings: &Settings,
    is_survey: bool,
    map: &mut SourceMap,
) -> (Option<Model>, Vec<Diagnostic>) {
    let mut files = match Files::reach(sources, entry, map) {
        Ok(files) => files,
        Err(error) => return (None, vec![error]),
    };
    let library =
        ModelFile::parse(map.add("<brahms.base>", include_str!("library.b")), "brahms/base".into(), map);
    let set: Vec<(FileId, bool)> =
        settings.set.iter().map(|each| (map.add(&each.origin, each.text.as_str()), each.is_stored)).collect();
    let sizes = Vec::from_iter(settings.members.iter().map(|each| map.add(&each.origin, each.text.as_str())));
    // Only name lookup can tell which names are undeclared concepts, and each may be a file to add.
    while is_survey || files.errors.is_empty() {
        let missing = (!sizes.is_empty())
            .then(|| lower::missing_members(map, &library, &files.in_declaration_order(), &sizes));
        let added = missing.as_ref().and_then(|text| text.as_ref().ok().filter(|text| !text.is_empty()));
        let added =
            added.map(|text| ModelFile::parse(map.add("<members>", text.as_str()), String::new(), map));
        let declared = [files.in_declaration_order(), Vec::from_iter(&added)].concat();
        let mut lowered = lower::model(map, &library, &declared, &set, &sizes, &settings.stubs, is_survey);
        lowered.diagnostics.splice(..0, missing.and_then(Result::err).into_iter().flatten());
        if files.reach_beside(&lowered.undeclared, map) {
            continue;
        }
        if is_survey {
            return (Some(lowered.model), [files.errors, lowered.diagnostics].concat());
        }
        if files.errors.is_empty() {
            let declared = [files.in_declaration_order(), Vec::from_iter(&added)].concat();
            let model = (!has_errors(&lowered.diagnostics))
                .then(|| Model { fingerprint: Fingerprint::of(map, &declared, settings), ..lowered.model });
            return (model, lowered.diagnostics);
        }
    }
    // With a file missing, most unknown names would be its fault.
    let syntax_errors = files.in_declaration_order().into_iter().flat_map(|file| &file.errors);
    (None, lower::in_order(files.errors.iter().chain(syntax_errors).cloned().collect()))
}

/// Resolves properties against a model, to whose texts it adds any new quoted string.
/// There are properties exactly when no diagnostic is an error.
pub fn load_properties(
    model: &mut Model,
    questions: &Questions,
    map: &mut SourceMap,
) -> (Option<Properties>, Vec<Diagnostic>) {
    let formulas = add_formulas(questions, map);
    lower::properties(map, Some(model), questions.file, &formulas, questions.start, questions.are_observed)
}

/// As [`load_properties`] with no model: each bare name is an [`Atom::Proposition`](crate::ir::Atom).
pub fn load_propositions(
    questions: &Questions,
    map: &mut SourceMap,
) -> (Option<Properties>, Vec<Diagnostic>) {
    let formulas = add_formulas(questions, map);
    lower::properties(map, None, questions.file, &formulas, questions.start, questions.are_observed)
}

fn add_formulas(questions: &Questions, map: &mut SourceMap) -> Vec<FileId> {
    let origin =
        |number| if questions.are_observed { "<--observe>".to_owned() } else { format!("<p{number}>") };
    (1..).zip(&questions.formulas).map(|(number, text)| map.add(origin(number), text.as_str())).collect()
}

/// The model in one text, or its errors as they would be shown. For tests and examples.
pub fn model_from_text(text: &str) -> Result<Model, String> {
    model_from_text_with(text, &Settings::default())
}

/// As [`model_from_text`], with settings.
pub fn model_from_text_with(text: &str, settings: &Settings) -> Result<Model, String> {
    let mut map = SourceMap::default();
    let loaded =
        load_model(&MemorySources::from_iter([("model.b", text)]), "model.b".as_ref(), settings, &mut map);
    or_rendered(loaded, &map)
}

/// The properties in the text of a `.props` file, or its errors as they would be shown.
pub fn properties_from_text(model: &mut Model, text: &str) -> Result<Properties, String> {
    let mut map = SourceMap::default();
    let questions = Questions { file: Some(map.add("model.props", text)), ..Questions::default() };
    or_rendered(load_properties(model, &questions, &mut map), &map)
}

/// Formulas or queries as `-p` takes them, or their errors as they would be shown.
pub fn properties_from_formulas(model: &mut Model, formulas: &[&str]) -> Result<Properties, String> {
    let mut map = SourceMap::default();
    let formulas = formulas.iter().map(|&text| text.to_owned()).collect();
    or_rendered(load_properties(model, &Questions { formulas, ..Questions::default() }, &mut map), &map)
}

fn or_rendered<T>((value, diagnostics): (Option<T>, Vec<Diagnostic>), map: &SourceMap) -> Result<T, String> {
    value.ok_or_else(|| render_all(&diagnostics, map, Colour::Plain))
}
