//! Definitions and references, from the index of each model that a file is part of.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use brahms_model::index::{Index, Mention, Role};
use brahms_model::ir::Model;
use brahms_model::load::{Sources, Survey, survey};
use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, TokenKind, tokens_and_comments};
use lsp_types::Location;

use super::Cursor;
use super::documents::{Documents, paths_in};
use super::models::{Models, Root};
use super::positions::Lines;
use crate::Scenario;

/// One model, whatever its errors.
pub struct Surveyed {
    pub root: Root,
    pub model: Model,
    pub index: Index,
    pub errors: Vec<Diagnostic>,
    pub sources: SourceMap,
    /// The scenario's own code.
    pub python: Vec<PathBuf>,
    paths: Vec<Arc<Path>>,
}

/// A span that means the same in every model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub start: u32,
    pub end: u32,
    pub path: Arc<Path>,
}

impl Surveyed {
    pub fn of(documents: &Documents, root: &Root) -> Self {
        let (mut sources, mut python) = (SourceMap::default(), Vec::new());
        let surveyed = Scenario::find_in(documents, &root.path, &mut sources).map(|scenario| {
            let properties = root.props.as_ref().or(scenario.properties.as_ref().map(|it| &it.0));
            let properties = properties.and_then(|path| documents.add_to(&mut sources, path).ok());
            let mut found =
                survey(documents, &scenario.model, &scenario.settings(), properties, &mut sources);
            for mention in &mut found.index.mentions {
                mention.span = scenario.place_of_name(mention.span, &sources).unwrap_or(mention.span);
            }
            python = scenario.code.python;
            found
        });
        let Survey { model, index, errors } = surveyed.unwrap_or_else(|errors| Survey {
            model: Model::default(),
            index: Index::default(),
            errors,
        });
        Self { root: root.clone(), model, index, errors, python, paths: paths_in(&sources), sources }
    }

    /// Every file that was read for it.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(|path| &**path)
    }

    /// The `.b` files, in declaration order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.index.files.iter().map(|&file| &**self.path(file))
    }

    pub fn path(&self, file: FileId) -> &Arc<Path> {
        &self.paths[file.0 as usize]
    }

    pub fn place(&self, span: Span) -> Place {
        Place { start: span.start, end: span.end, path: self.path(span.file).clone() }
    }

    pub fn mentions_at(&self, at: &Cursor) -> impl Iterator<Item = &Mention> {
        let is_there =
            |span: Span| (span.start..=span.end).contains(&at.offset) && **self.path(span.file) == at.path;
        self.index.mentions.iter().filter(move |mention| is_there(mention.span))
    }

    pub fn mentions_of(&self, name: &str) -> impl Iterator<Item = &Mention> {
        self.index.mentions.iter().filter(move |mention| self.sources.snippet(mention.span) == name)
    }
}

/// The surveys that have been needed since the last change.
pub struct Names {
    pub models: Models,
    surveys: HashMap<Root, Rc<Surveyed>>,
}

/// The declarations that must keep one name, and all their uses.
pub struct Family {
    pub name: String,
    /// The one at the cursor.
    pub first: Place,
    pub members: BTreeSet<Place>,
    /// Each model that has any of the files.
    pub surveys: Vec<Rc<Surveyed>>,
}

impl Names {
    pub fn new(models: Models) -> Self {
        Self { models, surveys: HashMap::new() }
    }

    pub fn forget(&mut self) {
        self.surveys.clear();
    }

    pub fn surveys(&mut self, documents: &Documents, file: &Path) -> Vec<Rc<Surveyed>> {
        let survey = |root: &Root| Rc::new(Surveyed::of(documents, root));
        let roots = self.models.roots(documents, file).into_iter();
        roots.map(|root| self.surveys.entry(root).or_insert_with_key(survey).clone()).collect()
    }

    /// From a declaration, it leads to those that it overrides.
    pub fn definitions(&mut self, documents: &Documents, at: &Cursor) -> Vec<Location> {
        let mut places = BTreeSet::new();
        for surveyed in self.surveys(documents, &at.path) {
            let here = Vec::from_iter(surveyed.mentions_at(at));
            let overrides = here.iter().any(|it| it.role == Role::Overrides);
            let meant = here.iter().filter(|it| !overrides || it.role == Role::Overrides);
            places.extend(meant.map(|it| surveyed.place(it.declaration)));
            if here.is_empty() {
                places.extend(guesses(&surveyed, at));
            }
        }
        locations(documents, places.iter())
    }

    pub fn family(&mut self, documents: &Documents, at: &Cursor) -> Option<Family> {
        let surveys = self.surveys(documents, &at.path);
        let (name, first) = surveys.iter().find_map(|surveyed| {
            let span = surveyed.mentions_at(at).next()?.span;
            Some((surveyed.sources.snippet(span).to_owned(), surveyed.place(span)))
        })?;
        let mut family = Family { name, members: BTreeSet::from([first.clone()]), first, surveys };
        loop {
            family.gather();
            let known = family.surveys.len();
            let files =
                BTreeSet::from_iter(family.members.iter().map(|it| &*it.path).filter(|it| it.is_absolute()));
            for surveyed in files.into_iter().flat_map(|file| self.surveys(documents, file)) {
                if family.surveys.iter().all(|it| it.root != surveyed.root) {
                    family.surveys.push(surveyed);
                }
            }
            if family.surveys.len() == known {
                return Some(family);
            }
        }
    }
}

impl Family {
    fn gather(&mut self) {
        let links = self.surveys.iter().flat_map(|surveyed| {
            surveyed
                .mentions_of(&self.name)
                .map(|it| [it.span, it.declaration].map(|span| surveyed.place(span)))
        });
        let mut links = Vec::from_iter(links);
        loop {
            let joined =
                Vec::from_iter(links.extract_if(.., |ends| ends.iter().any(|it| self.members.contains(it))));
            if joined.is_empty() {
                return;
            }
            self.members.extend(joined.into_iter().flatten());
        }
    }

    pub fn declarations(&self) -> impl Iterator<Item = (Place, Role)> {
        let all = self.surveys.iter().flat_map(|surveyed| {
            let declarations =
                surveyed.mentions_of(&self.name).filter(|it| matches!(it.role, Role::Declares(_)));
            declarations.map(|it| (surveyed.place(it.span), it.role))
        });
        all.filter(|(place, _)| self.members.contains(place))
    }

    pub fn locations(&self, documents: &Documents, with_declarations: bool) -> Vec<Location> {
        let left_out = BTreeSet::from_iter(self.declarations().map(|it| it.0).filter(|_| !with_declarations));
        locations(documents, self.members.difference(&left_out))
    }
}

/// For a name that lowering did not reach: the file that an import names, or in a faulty model any namesake.
fn guesses(surveyed: &Surveyed, at: &Cursor) -> Vec<Place> {
    let mut tokens = tokens_and_comments(&at.text).filter(|token| token.kind == TokenKind::Name);
    let Some(token) = tokens.find(|it| (it.span.start..=it.span.end).contains(&at.offset)) else {
        return Vec::new();
    };
    let name = token.text(&at.text);
    let statement = at.text[..token.span.start as usize].rsplit([';', '\n']).next().unwrap_or_default();
    if statement.trim_start().starts_with("import ") {
        let files = surveyed.files().filter(|file| file.ends_with(format!("{name}.b")));
        return files.map(|file| Place { start: 0, end: 0, path: file.into() }).collect();
    }
    let namesakes = surveyed.mentions_of(name).filter(|_| !surveyed.errors.is_empty());
    namesakes.map(|it| surveyed.place(it.declaration)).collect()
}

/// Those in real files, each file's in order.
pub fn by_file<'a>(places: impl Iterator<Item = &'a Place>) -> BTreeMap<&'a Path, Vec<&'a Place>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    places
        .filter(|it| it.path.is_absolute())
        .for_each(|place| files.entry(&*place.path).or_default().push(place));
    files
}

fn locations<'a>(documents: &Documents, places: impl Iterator<Item = &'a Place>) -> Vec<Location> {
    let mut locations = Vec::new();
    for (path, places) in by_file(places) {
        let (uri, text) = (documents.uri(path), documents.text(path).unwrap_or_default());
        let lines = Lines::new(&text);
        locations.extend(places.iter().map(|it| Location::new(uri.clone(), lines.range(it.start, it.end))));
    }
    locations
}
