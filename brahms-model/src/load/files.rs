//! Finding and parsing the files that an entry file reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, ast, did_you_mean, parse_model};
use rustc_hash::FxHashMap;

use super::Sources;

/// A parsed file. Paths and folders count from the source root, with `/` between their parts.
pub struct ModelFile {
    pub id: FileId,
    pub folder: String,
    pub tree: ast::File,
    pub errors: Vec<Diagnostic>,
}

impl ModelFile {
    pub fn parse(id: FileId, folder: String, map: &SourceMap) -> Self {
        let (tree, errors) = parse_model(map, id);
        Self { id, folder, tree, errors }
    }
}

pub struct Files<'a> {
    sources: &'a dyn Sources,
    root: PathBuf,
    /// In declaration order.
    reached: BTreeMap<String, Rc<ModelFile>>,
    /// A file may be parsed only to see whether it declares a name.
    parsed: FxHashMap<String, Rc<ModelFile>>,
    listings: FxHashMap<String, Option<Rc<BTreeSet<String>>>>,
    /// By folder, then by concept: the files that declare it.
    declarers: FxHashMap<String, FxHashMap<String, Vec<String>>>,
    whole_folders: BTreeSet<String>,
    unfollowed: Vec<Rc<ModelFile>>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Files<'a> {
    /// Reads an entry file, or each file of a folder, and follows the imports.
    pub fn reach(sources: &'a dyn Sources, entry: &Path, map: &mut SourceMap) -> Result<Self, Diagnostic> {
        let (folder, names) = match sources.list(entry) {
            Ok(names) => (entry, model_files(names)),
            Err(_) => {
                let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
                (entry.parent().unwrap_or(Path::new("")), BTreeSet::from([name]))
            }
        };
        let mut entries = Vec::new();
        for name in names {
            let file = ModelFile::parse(sources.add_to(map, &folder.join(&name))?, String::new(), map);
            entries.push((name, file));
        }
        let Some((_, first)) = entries.first() else {
            return Err(Diagnostic::error(format!("there is no `.b` file in `{}`", entry.display())));
        };
        let package = first.tree.package.as_ref().map_or(Vec::new(), |package| words(&package.0, map));
        let (root, folder) = match source_root(sources, folder, &package) {
            Some(root) => (root, package.join("/")),
            None if folder == entry => (folder.to_owned(), String::new()),
            None => return Err(misplaced(first, &package)),
        };
        let mut files = Files {
            sources,
            root,
            reached: BTreeMap::new(),
            parsed: FxHashMap::default(),
            listings: FxHashMap::default(),
            declarers: FxHashMap::default(),
            whole_folders: BTreeSet::new(),
            unfollowed: Vec::new(),
            errors: Vec::new(),
        };
        for (name, file) in entries {
            let path = join(&folder, &name);
            files.parsed.insert(path.clone(), Rc::new(ModelFile { folder: folder.clone(), ..file }));
            files.add(path, None, map);
        }
        files.follow_imports(map);
        Ok(files)
    }

    pub fn in_declaration_order(&self) -> Vec<&ModelFile> {
        self.reached.values().map(|file| &**file).collect()
    }

    /// Reads `X.b` from each folder in which an undeclared `X` is used. Returns whether any was there.
    pub fn reach_beside(&mut self, undeclared: &BTreeSet<(String, String)>, map: &mut SourceMap) -> bool {
        let before = self.reached.len();
        for (folder, name) in undeclared {
            if let Some(path) = self.file_named(folder, name) {
                self.add(path, None, map);
            }
        }
        self.follow_imports(map);
        self.reached.len() > before
    }

    fn follow_imports(&mut self, map: &mut SourceMap) {
        while let Some(file) = self.unfollowed.pop() {
            for import in file.tree.imports.iter().filter(|import| !import.java) {
                let target: Vec<String> = words(&import.path, map).into_iter().map(str::to_owned).collect();
                if target.first().is_none_or(|first| first != "brahms") {
                    self.follow(import, &target, map);
                }
            }
        }
    }

    fn follow(&mut self, import: &ast::Import, target: &[String], map: &mut SourceMap) {
        let whole = target.join("/");
        let Some((name, package)) = target.split_last().filter(|_| !import.wildcard) else {
            if !self.add_folder(&whole, import.span, map) {
                let message = format!("there is no folder `{}` to import", self.root.join(&whole).display());
                self.errors.push(
                    Diagnostic::error(message).with_label(import.span, "").with_hint(
                        "folders mirror packages, from the entry file's folder less its own package",
                    ),
                );
            }
            return;
        };
        let folder = package.join("/");
        if let Some(path) = self.file_named(&folder, name) {
            self.add(path, Some(import.span), map);
        } else if !self.add_folder(&whole, import.span, map) {
            match self.file_declaring(&folder, name, map) {
                Some(path) => self.add(path, Some(import.span), map),
                None => {
                    let listing = self.listing(&folder).unwrap_or_default();
                    let looked_for = self.root.join(format!("{whole}.b"));
                    let label = format!(
                        "there is no `{}`, and no file beside it declares this",
                        looked_for.display()
                    );
                    self.errors.push(
                        Diagnostic::error(format!("cannot find `{}` to import", target.join(".")))
                            .with_label(import.span, label)
                            .with_optional_hint(did_you_mean(
                                name,
                                listing.iter().filter_map(|f| f.strip_suffix(".b")),
                            )),
                    );
                }
            }
        }
    }

    fn add_folder(&mut self, folder: &str, import: Span, map: &mut SourceMap) -> bool {
        let Some(listing) = self.listing(folder) else { return false };
        if self.whole_folders.insert(folder.to_owned()) {
            listing.iter().for_each(|name| self.add(join(folder, name), Some(import), map));
        }
        true
    }

    fn add(&mut self, path: String, import: Option<Span>, map: &mut SourceMap) {
        if self.reached.contains_key(&path) {
            return;
        }
        match self.parsed(&path, map) {
            Ok(file) => {
                self.unfollowed.push(file.clone());
                self.reached.insert(path, file);
            }
            Err(error) => {
                self.errors
                    .push(import.into_iter().fold(error, |error, at| error.with_label(at, "imported here")));
            }
        }
    }

    fn parsed(&mut self, path: &str, map: &mut SourceMap) -> Result<Rc<ModelFile>, Diagnostic> {
        if let Some(file) = self.parsed.get(path) {
            return Ok(file.clone());
        }
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let file = Rc::new(ModelFile::parse(self.sources.add_to(map, &self.root.join(path))?, folder, map));
        self.parsed.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// It goes by the listing, so that case matters on every file system.
    fn file_named(&mut self, folder: &str, concept: &str) -> Option<String> {
        let name = format!("{concept}.b");
        self.listing(folder)?.contains(&name).then(|| join(folder, &name))
    }

    fn file_declaring(&mut self, folder: &str, concept: &str, map: &mut SourceMap) -> Option<String> {
        if !self.declarers.contains_key(folder) {
            let mut by_concept: FxHashMap<String, Vec<String>> = FxHashMap::default();
            for path in self.listing(folder)?.iter().map(|name| join(folder, name)) {
                for declared in self.parsed(&path, map).iter().flat_map(|file| &file.tree.concepts) {
                    by_concept.entry(map.snippet(declared.name).to_owned()).or_default().push(path.clone());
                }
            }
            self.declarers.insert(folder.to_owned(), by_concept);
        }
        // Another model in the same folder may reuse the name, so a file of this one comes first.
        let paths = self.declarers[folder].get(concept)?;
        paths.iter().find(|&path| self.reached.contains_key(path)).or(paths.first()).cloned()
    }

    fn listing(&mut self, folder: &str) -> Option<Rc<BTreeSet<String>>> {
        let list = || self.sources.list(&self.root.join(folder)).ok().map(model_files).map(Rc::new);
        self.listings.entry(folder.to_owned()).or_insert_with(list).clone()
    }
}

/// Editors and archivers leave hidden files, such as `._Robot.b`, beside the real ones.
fn model_files(names: Vec<String>) -> BTreeSet<String> {
    names.into_iter().filter(|name| name.ends_with(".b") && !name.starts_with('.')).collect()
}

fn source_root(sources: &dyn Sources, folder: &Path, package: &[&str]) -> Option<PathBuf> {
    let tail: PathBuf = package.iter().collect();
    let less_package = |folder: &Path| {
        folder.ancestors().nth(package.len()).filter(|_| folder.ends_with(&tail)).map(Path::to_owned)
    };
    less_package(folder).or_else(|| less_package(&sources.full_path(folder)))
}

fn misplaced(file: &ModelFile, package: &[&str]) -> Diagnostic {
    let error =
        Diagnostic::error(format!("this file's folders do not end in its package, `{}`", package.join(".")))
            .with_hint(format!("move it into a folder `{}`, or change the package", package.join("/")));
    file.tree.package.iter().fold(error, |error, package| error.with_label(package.span(), ""))
}

fn words<'m>(names: &[ast::Name], map: &'m SourceMap) -> Vec<&'m str> {
    names.iter().map(|&name| map.snippet(name)).collect()
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}
