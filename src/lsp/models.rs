//! Which models a file is part of. No file says so itself, so we look round it for those that reach it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use brahms_syntax::{Language, SourceMap, parse_model, token_texts, tokens_and_comments};

use super::documents::{Documents, plain};
use super::names::Surveyed;
use crate::scenario::is_ron;
use crate::{SCENARIO_FILE, Scenario};

/// Those nearest to the file are listed first.
const MOST_FOLDERS: usize = 5000;

/// What `brahms check` would be given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root {
    pub path: PathBuf,
    /// A file of properties that no scenario names.
    pub props: Option<PathBuf>,
}

impl Root {
    fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), props: None }
    }
}

/// Copies share what has been found.
#[derive(Clone)]
pub struct Models(Arc<Mutex<Shared>>);

struct Shared {
    folders: Vec<PathBuf>,
    /// Forgetting starts a new one, so that it never waits for a search.
    found: Arc<Mutex<Found>>,
}

impl Models {
    pub fn within(folders: Vec<PathBuf>) -> Self {
        Self(Arc::new(Mutex::new(Shared { folders, found: Arc::default() })))
    }

    pub fn move_folders(&self, added: Vec<PathBuf>, removed: Vec<PathBuf>) {
        let folders = &mut locked(&self.0).folders;
        folders.retain(|folder| !removed.contains(folder));
        folders.extend(added);
    }

    pub fn forget(&self) {
        locked(&self.0).found = Arc::default();
    }

    /// The nearest first.
    pub fn roots(&self, documents: &Documents, file: &Path) -> Vec<Root> {
        self.search(documents, |search| search.roots(file))
    }

    /// The models, properties and scenarios round it.
    pub fn near(&self, documents: &Documents, file: &Path) -> Vec<PathBuf> {
        self.search(documents, |search| {
            let mut files = search.all_near(file);
            files.retain(|it| Language::of(it).is_some() || search.is_meant_as_a_scenario(it));
            files
        })
    }

    fn search<T>(&self, documents: &Documents, find: impl FnOnce(&mut Search) -> T) -> T {
        let (folders, found) = {
            let shared = locked(&self.0);
            (shared.folders.clone(), shared.found.clone())
        };
        find(&mut Search { documents, folders, found: &mut locked(&found) })
    }
}

/// The part of a text that decides which files belong together.
pub fn links<'a>(path: &Path, text: &'a str) -> Vec<&'a str> {
    match Language::of(path) {
        Some(Language::Model) => {
            Vec::from_iter(token_texts(header(text).rsplit_once(';').map_or("", |it| it.0)))
        }
        Some(Language::Properties) => Vec::new(),
        None => vec![text],
    }
}

/// What precedes the first body.
fn header(text: &str) -> &str {
    tokens_and_comments(text)
        .find(|token| token.text(text) == "{")
        .map_or(text, |it| &text[..it.span.start as usize])
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Found {
    roots: HashMap<PathBuf, Vec<Root>>,
    /// A folder's files, and its folders.
    listings: HashMap<PathBuf, [Vec<PathBuf>; 2]>,
    /// A scenario's model and properties.
    scenarios: HashMap<PathBuf, Option<(PathBuf, Option<PathBuf>)>>,
    headers: HashMap<PathBuf, Header>,
    /// A model's files, and the number of its errors.
    reaches: HashMap<PathBuf, (BTreeSet<PathBuf>, usize)>,
}

#[derive(Clone, Default)]
struct Header {
    /// The folder that its imports count from.
    source_root: PathBuf,
    imports: usize,
}

struct Search<'a> {
    documents: &'a Documents,
    folders: Vec<PathBuf>,
    found: &'a mut Found,
}

impl Search<'_> {
    fn roots(&mut self, file: &Path) -> Vec<Root> {
        if let Some(roots) = self.found.roots.get(file) {
            return roots.clone();
        }
        let roots = match Language::of(file) {
            Some(Language::Model) => {
                let models = self.models_with(file);
                let mut roots = Vec::from_iter(models.iter().map(|path| Root::of(path)));
                for folder in
                    BTreeSet::from_iter(models.iter().map(|it| if it.is_dir() { it } else { folder_of(it) }))
                {
                    let beside = self
                        .files_in(folder, Language::Properties)
                        .into_iter()
                        .flat_map(|it| self.roots(&it));
                    roots.extend(beside.filter(|root| root.props.is_some() && models.contains(&root.path)));
                }
                roots
            }
            Some(Language::Properties) => {
                let mut named = self.near(file);
                named.retain(|it| self.scenario(it).is_some_and(|it| it.1.as_deref() == Some(file)));
                let loose = named.is_empty().then(|| self.model_beside(file)).flatten();
                let loose = loose.map(|path| Root { path, props: Some(file.to_owned()) });
                named.iter().map(|path| Root::of(path)).chain(loose).collect()
            }
            None => Vec::from_iter(self.is_meant_as_a_scenario(file).then(|| Root::of(file))),
        };
        self.found.roots.insert(file.to_owned(), roots.clone());
        roots
    }

    /// The scenarios and the outermost importers that reach it; or its folder, if that makes a better model.
    fn models_with(&mut self, file: &Path) -> Vec<PathBuf> {
        let (mut entries, mut scenarios): (Vec<_>, Vec<_>) =
            self.near(file).into_iter().partition(|it| Language::of(it) == Some(Language::Model));
        let could_reach = |this: &mut Self, model: &Path| {
            model.is_dir() || file.starts_with(this.header(model).source_root)
        };
        scenarios.retain(|it| self.scenario(it).is_some_and(|(model, _)| could_reach(self, &model)));
        scenarios.sort_by_key(|it| !it.ends_with(SCENARIO_FILE));
        entries.retain(|it| could_reach(self, it) && self.header(it).imports > 0);
        entries.sort_by_cached_key(|it| Reverse(self.header(it).imports));
        let (models, folder) = (self.outermost(file, [scenarios, entries].concat()), folder_of(file));
        let errors = models.iter().map(|model| self.reach(model).1).min();
        if errors == Some(0) || models.iter().any(|model| is_ron(model)) {
            return models;
        }
        let most_errors = errors.map_or_else(|| self.reach(file).1, |errors| errors - 1);
        let (files, errors) = self.reach(folder);
        if files.len() > 1 && files.contains(file) && *errors <= most_errors {
            return vec![folder.to_owned()];
        }
        let beside = self.files_in(folder, Language::Model);
        let models = if models.is_empty() { self.outermost(file, beside) } else { models };
        if models.is_empty() { vec![file.to_owned()] } else { models }
    }

    fn outermost(&mut self, file: &Path, candidates: Vec<PathBuf>) -> Vec<PathBuf> {
        let (mut models, mut reached) = (Vec::<PathBuf>::new(), BTreeSet::new());
        for candidate in candidates {
            if !reached.contains(&candidate) {
                let files = &self.reach(&candidate).0;
                models.retain(|earlier| !files.contains(earlier));
                models.extend(files.contains(file).then_some(candidate));
                reached.extend(files.iter().cloned());
            }
        }
        models
    }

    fn model_beside(&mut self, properties: &Path) -> Option<PathBuf> {
        let mut scenarios =
            [properties.with_extension("ron"), properties.with_file_name(SCENARIO_FILE)].into_iter();
        scenarios.find(|it| self.scenario(it).is_some()).or_else(|| {
            let files = self.files_in(folder_of(properties), Language::Model);
            let file = files.iter().find(|&it| *it == properties.with_extension("b")).or(files.first())?;
            self.models_with(file).into_iter().next()
        })
    }

    /// Traces and strategies are `.ron` files too, and their `model` is a hash.
    fn is_meant_as_a_scenario(&mut self, file: &Path) -> bool {
        let names_a_source =
            |text: Arc<str>| token_texts(&text).any(|it| it.ends_with(".b\"") || it.ends_with(".props\""));
        is_ron(file)
            && (file.ends_with(SCENARIO_FILE)
                || self.scenario(file).is_some()
                || self.documents.text(file).is_some_and(names_a_source))
    }

    fn near(&mut self, file: &Path) -> Vec<PathBuf> {
        self.all_near(file).into_iter().filter(|it| Language::of(it) != Some(Language::Properties)).collect()
    }

    /// The files in its workspace folder, or else under its source root.
    fn all_near(&mut self, file: &Path) -> Vec<PathBuf> {
        let source_root = self.header(file).source_root;
        let around = self.folders.iter().chain([&source_root]).filter(|it| file.starts_with(it));
        let top = around.min().map_or(folder_of(file), PathBuf::as_path).to_owned();
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for start in file.ancestors().skip(1).take_while(|it| it.starts_with(&top)) {
            let mut queue = VecDeque::from([start.to_owned()]);
            while let Some(folder) = queue.pop_front() {
                if (folder == start || seen.len() < MOST_FOLDERS) && seen.insert(folder.clone()) {
                    let [inside, folders] = self.listing(&folder);
                    files.extend_from_slice(inside);
                    queue.extend(folders.iter().cloned());
                }
            }
        }
        files
    }

    fn files_in(&mut self, folder: &Path, language: Language) -> Vec<PathBuf> {
        self.listing(folder)[0].iter().filter(|it| Language::of(it) == Some(language)).cloned().collect()
    }

    fn listing(&mut self, folder: &Path) -> &[Vec<PathBuf>; 2] {
        self.found.listings.entry(folder.to_owned()).or_insert_with(|| {
            let unsaved = self.documents.paths().filter(|it| it.parent() == Some(folder));
            let (mut files, mut folders) =
                (BTreeSet::from_iter(unsaved.map(Path::to_owned)), BTreeSet::new());
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let (path, name) = (entry.path(), entry.file_name());
                if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
                    continue;
                }
                if entry.file_type().is_ok_and(|it| it.is_dir()) {
                    folders.insert(path);
                } else if Language::of(&path).is_some() || is_ron(&path) {
                    files.insert(path);
                }
            }
            [files, folders].map(Vec::from_iter)
        })
    }

    fn scenario(&mut self, file: &Path) -> Option<(PathBuf, Option<PathBuf>)> {
        let read = || {
            let scenario = Scenario::find_in(self.documents, file, &mut SourceMap::default()).ok()?;
            Some((plain(&scenario.model), scenario.properties.map(|it| plain(&it.0))))
        };
        is_ron(file).then(|| self.found.scenarios.entry(file.to_owned()).or_insert_with(read).clone())?
    }

    fn header(&mut self, file: &Path) -> Header {
        let read = || {
            let mut sources = SourceMap::default();
            let id = sources.add("", header(&self.documents.text(file).unwrap_or_default()));
            let tree = parse_model(&sources, id).0;
            let depth = tree.package.map_or(0, |package| package.0.len());
            let imports =
                tree.imports.iter().filter(|it| !it.java && !sources.snippet(it.span).starts_with("brahms."));
            let source_root = folder_of(file).ancestors().nth(depth).unwrap_or(folder_of(file)).to_owned();
            Header { source_root, imports: imports.count() }
        };
        self.found.headers.entry(file.to_owned()).or_insert_with(read).clone()
    }

    fn reach(&mut self, model: &Path) -> &(BTreeSet<PathBuf>, usize) {
        self.found.reaches.entry(model.to_owned()).or_insert_with(|| {
            let surveyed = Surveyed::of(self.documents, &Root::of(model));
            (surveyed.files().map(Path::to_owned).collect(), surveyed.errors.len())
        })
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
