//! Errors and warnings as one types: what `brahms check` says of each model that an open file is part of.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use brahms_model::load::Sources;
use brahms_syntax::{Language, SourceMap, Span};
use lsp_server::{Message, Notification};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    PublishDiagnosticsParams, Range,
};

use super::documents::{Documents, paths_in};
use super::models::{Models, Root};
use super::positions::Lines;
use crate::Options;
use crate::load::load_from;

/// After this long, what the first of several models gave is shown without waiting for the rest.
const PATIENCE: Duration = Duration::from_millis(30);
/// As much as the main thread, which the limits on nesting were set for.
const STACK: usize = 8 << 20;

type ByFile = BTreeMap<PathBuf, Vec<Diagnostic>>;

/// Its thread ends when it is dropped.
pub struct Checker {
    jobs: mpsc::Sender<Job>,
    waiting: Arc<AtomicUsize>,
}

struct Job {
    documents: Documents,
    edited: Option<PathBuf>,
    /// Whether any file may have changed.
    is_general: bool,
}

impl Checker {
    pub fn start(models: Models, send: impl Fn(Message) + Send + 'static) -> io::Result<Self> {
        let ((jobs, queue), waiting) = (mpsc::channel(), Arc::<AtomicUsize>::default());
        let mut worker = Worker {
            models,
            waiting: waiting.clone(),
            checked: BTreeMap::new(),
            shown: ByFile::new(),
            edited: Vec::new(),
        };
        std::thread::Builder::new().stack_size(STACK).spawn(move || {
            for job in queue {
                worker.work(job, &send);
            }
        })?;
        Ok(Self { jobs, waiting })
    }

    pub fn check(&self, documents: Documents, edited: Option<PathBuf>, is_general: bool) {
        self.waiting.fetch_add(1, Relaxed);
        self.jobs.send(Job { documents, edited, is_general }).ok();
    }
}

struct Worker {
    models: Models,
    /// The jobs in the queue. One is enough to make the present one pointless.
    waiting: Arc<AtomicUsize>,
    checked: BTreeMap<Root, Checked>,
    shown: ByFile,
    /// Since diagnostics were last sent. The editor hears of these even if theirs have not changed.
    edited: Vec<PathBuf>,
}

struct Checked {
    read: Vec<Arc<Path>>,
    found: ByFile,
    is_stale: bool,
}

impl Worker {
    fn work(&mut self, Job { documents, edited, is_general }: Job, send: &dyn Fn(Message)) -> Option<()> {
        let began = Instant::now();
        for checked in self.checked.values_mut() {
            checked.is_stale |=
                is_general || checked.read.iter().any(|path| Some(&**path) == edited.as_deref());
            checked.found.retain(|path, _| Some(path) != edited.as_ref());
        }
        self.edited.extend(edited);
        self.waiting.fetch_sub(1, Relaxed);
        let mut wanted = Vec::<(Root, &Path)>::new();
        let mut files = Vec::from_iter(documents.paths());
        files.sort_by_key(|&path| Some(path) != self.edited.last().map(PathBuf::as_path));
        for file in files {
            self.is_current()?;
            for root in self.models.roots(&documents, file) {
                if root.props.as_deref().is_none_or(|it| it == file) && wanted.iter().all(|it| it.0 != root) {
                    wanted.push((root, file));
                }
            }
        }
        self.checked.retain(|root, _| wanted.iter().any(|it| it.0 == *root));
        wanted.retain(|(root, _)| self.checked.get(root).is_none_or(|it| it.is_stale));
        for (index, (root, file)) in wanted.iter().enumerate() {
            let checked = check(&Abandoning(&documents, &self.waiting), root, file);
            self.is_current()?;
            self.checked.insert(root.clone(), checked);
            if index + 1 < wanted.len() && began.elapsed() > PATIENCE {
                self.show(&documents, send);
            }
        }
        self.show(&documents, send);
        Some(())
    }

    fn is_current(&self) -> Option<()> {
        (self.waiting.load(Relaxed) == 0).then_some(())
    }

    fn show(&mut self, documents: &Documents, send: &dyn Fn(Message)) {
        let mut all = ByFile::new();
        for (path, found) in self.checked.values().flat_map(|checked| &checked.found) {
            let list = all.entry(path.clone()).or_default();
            for diagnostic in found {
                if !list.iter().any(|it| (it.range, &it.message) == (diagnostic.range, &diagnostic.message)) {
                    list.push(diagnostic.clone());
                }
            }
        }
        // Properties are not read until their model is sound.
        let read =
            BTreeSet::from_iter(self.checked.values().flat_map(|checked| &checked.read).map(|it| &**it));
        for path in documents.paths().filter(|path| !read.contains(path)) {
            let mut sources = SourceMap::default();
            if let (Some(language), Ok(file)) = (Language::of(path), documents.add_to(&mut sources, path)) {
                for (path, found) in
                    by_file(&language.syntax_errors(&sources, file), &sources, documents, path)
                {
                    all.entry(path).or_default().extend(found);
                }
            }
        }
        for path in BTreeSet::from_iter(all.keys().chain(self.shown.keys()).chain(&self.edited)) {
            if self.edited.contains(path) || all.get(path) != self.shown.get(path) {
                let diagnostics = all.get(path).cloned().unwrap_or_default();
                let params =
                    PublishDiagnosticsParams::new(documents.uri(path), diagnostics, documents.version(path));
                send(Notification::new("textDocument/publishDiagnostics".into(), params).into());
            }
        }
        self.shown = all;
        self.edited.clear();
    }
}

fn check(files: &Abandoning<'_>, root: &Root, open: &Path) -> Checked {
    let options = Options { props: root.props.clone(), ..Options::default() };
    let (diagnostics, sources) = match load_from(files, &root.path, &options) {
        Ok(loaded) => (loaded.warnings, loaded.sources),
        Err(refusal) => (refusal.diagnostics, refusal.sources),
    };
    let mut found = by_file(&diagnostics, &sources, files.0, open);
    // A file may be part of several models, and at fault in only one.
    let model = root.path.file_name().map(|name| NumberOrString::String(name.to_string_lossy().into()));
    found.values_mut().flatten().for_each(|diagnostic| diagnostic.code = model.clone());
    Checked { read: paths_in(&sources), found, is_stale: false }
}

/// One with no place in a file goes at the top of `open`.
fn by_file(
    diagnostics: &[brahms_syntax::Diagnostic],
    sources: &SourceMap,
    documents: &Documents,
    open: &Path,
) -> ByFile {
    let (paths, mut lines, mut found) = (paths_in(sources), HashMap::new(), ByFile::new());
    let mut place = |span: Span| {
        let path = Some(&*paths[span.file.0 as usize]).filter(|path| path.is_absolute())?;
        let lines = lines.entry(span.file).or_insert_with(|| Lines::new(sources.text(span.file)));
        Some((path, lines.range(span.start, span.end)))
    };
    for diagnostic in diagnostics {
        let mut labels =
            diagnostic.labels.iter().filter_map(|label| Some((place(label.span)?, &*label.message)));
        let ((path, range), label) = labels.next().unwrap_or(((open, Range::default()), ""));
        let related = labels.map(|((path, range), message)| DiagnosticRelatedInformation {
            location: Location::new(documents.uri(path), range),
            message: message.to_owned(),
        });
        let parts = [&diagnostic.message, label, diagnostic.hint.as_deref().unwrap_or_default()];
        found.entry(path.to_owned()).or_default().push(Diagnostic {
            range,
            severity: Some(if diagnostic.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            source: Some("brahms".into()),
            message: Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"),
            related_information: Some(related.collect()),
            ..Diagnostic::default()
        });
    }
    found
}

/// It gives no more files once there is a later job, which ends a check soon.
struct Abandoning<'a>(&'a Documents, &'a AtomicUsize);

impl Sources for Abandoning<'_> {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        if self.1.load(Relaxed) > 0 { Err(io::ErrorKind::Interrupted.into()) } else { self.0.read(file) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }

    fn full_path(&self, folder: &Path) -> PathBuf {
        self.0.full_path(folder)
    }
}
