//! Declaring concepts, what they are part of, and the paths between areas.

use std::sync::Arc;

use brahms_syntax::{Span, ast};
use rustc_hash::FxHashMap;

use super::cycles::{self, Edge};
use super::names::describe_kind;
use super::{Lowerer, error_at};
use crate::ir::vocabulary::FileScope;
use crate::ir::{Concept, ConceptId, ConceptKind, LONGEST_DURATION, Path};
use crate::load::files::ModelFile;

const REPORT_FIELDS: [&str; 5] = ["display", "icon", "cost", "time_unit", "resource"];
const CONCEPTUAL_SECTIONS: [&str; 2] = ["attributes", "relations"];
const ACTIVE_ENTRIES: [&str; 6] =
    ["location", "initial_beliefs", "initial_facts", "activities", "workframes", "thoughtframes"];

impl<'a> Lowerer<'a> {
    /// Numbers the concepts, and gives back the paths, which have no number.
    pub(super) fn declare_concepts(
        &mut self,
        library: &'a ModelFile,
        files: &[&'a ModelFile],
    ) -> Vec<&'a ast::Concept> {
        let mut paths = Vec::new();
        let mut path_names = FxHashMap::default();
        let no_ancestors: Arc<[ConceptId]> = Arc::new([]);
        self.model
            .concepts
            .reserve(files.iter().chain([&library]).map(|file| file.tree.concepts.len()).sum());
        for &file in [&library].into_iter().chain(files) {
            let package = file.tree.package.as_ref().map_or(String::new(), |package| self.dotted(&package.0));
            let imports = file.tree.imports.iter().filter(|import| !import.java);
            let imports = imports.map(|import| self.dotted(&import.path)).collect();
            let scope = FileScope { package: package.clone(), folder: file.folder.clone(), imports };
            self.model.vocabulary.files.insert(file.id, scope);
            for tree in &file.tree.concepts {
                if let Some(kind) = kind_of(tree.kind) {
                    self.declare_concept(tree, kind, &package, file.id == library.id, no_ancestors.clone());
                } else if let Some(first) =
                    path_names.insert((package.clone(), self.text(tree.name)), tree.name)
                {
                    self.declared_twice("paths", tree.name, first);
                } else {
                    paths.push(tree);
                }
            }
        }
        self.qualify_shared_names();
        paths
    }

    fn declare_concept(
        &mut self,
        tree: &'a ast::Concept,
        kind: ConceptKind,
        package: &str,
        in_library: bool,
        ancestors: Arc<[ConceptId]>,
    ) {
        let name = self.text(tree.name);
        let id = ConceptId(self.model.concepts.len() as u32);
        let namesakes = self.model.vocabulary.concepts.get(name).into_iter().flatten();
        match namesakes.copied().find(|&other| self.home_of(other).package == package) {
            Some(first) => self.declared_twice("concepts", tree.name, self.model.concept(first).span),
            None => self.model.vocabulary.concepts.entry(name.into()).or_default().push(id),
        }
        let own: &[&str] = match kind {
            ConceptKind::Group | ConceptKind::Agent | ConceptKind::Class | ConceptKind::Object => {
                &ACTIVE_ENTRIES
            }
            ConceptKind::AreaDef | ConceptKind::Area => &["initial_facts"],
            ConceptKind::ConceptualClass | ConceptKind::ConceptualObject => &[],
        };
        self.check_body(&tree.body, describe_kind(kind), &[&REPORT_FIELDS, &CONCEPTUAL_SECTIONS, own]);
        self.trees.push(tree);
        self.model.concepts.push(Concept {
            name: name.to_owned(),
            span: tree.name,
            kind,
            in_library,
            ancestors,
            part_of: Vec::new(),
            behaviour: None,
            template: None,
            display: None,
            cost_per_second: 0.0,
        });
    }

    pub(super) fn declared_twice(&mut self, plural: &str, again: Span, first: Span) {
        let error = error_at(again, format!("two {plural} are named `{}`", self.text(again)));
        self.report.add(error.with_label(first, "the first one"));
    }

    /// A name that only hides one of the library's stays short.
    fn qualify_shared_names(&mut self) {
        let shared = self.model.vocabulary.concepts.values().filter(|namesakes| namesakes.len() > 1);
        for namesakes in shared.cloned().collect::<Vec<_>>() {
            let in_model = namesakes.iter().filter(|&&id| !self.model.concept(id).in_library).count();
            for id in namesakes {
                let package = &self.home_of(id).package;
                if !package.is_empty() && (in_model > 1 || self.model.concept(id).in_library) {
                    self.model.concepts[id.index()].name = format!("{package}.{}", self.name_of(id));
                }
            }
        }
    }

    pub(super) fn library_concept(&self, name: &str) -> ConceptId {
        self.model.vocabulary.concepts[name][0]
    }

    pub(super) fn resolve_parts(&mut self) {
        let mut edges = Vec::new();
        for id in self.model.concept_ids() {
            let (kinds, wanted): (&[_], _) = match self.model.concept(id).kind {
                ConceptKind::Area => (&[ConceptKind::Area], "an area"),
                _ => (
                    &[ConceptKind::Object, ConceptKind::ConceptualObject],
                    "an object or a conceptual object",
                ),
            };
            for path in &self.trees[id.index()].part_of {
                if let Some(whole) = self.concept_of_kind(path, kinds, wanted) {
                    self.model.concepts[id.index()].part_of.push(whole);
                    edges.push(Edge { from: id.0, to: whole.0, span: path.span() });
                }
            }
        }
        for knot in cycles::sort(self.trees.len(), &edges).1 {
            self.report.add(cycles::error(&knot, "is part of", |id| &self.model.concepts[id as usize].name));
        }
    }

    pub(super) fn lower_paths(&mut self, paths: &[&'a ast::Concept]) {
        for tree in paths {
            self.check_body(&tree.body, "a path", &[&["display", "area1", "area2", "distance"]]);
            self.require_fields(&tree.body, tree.name, &["area1", "area2"]);
            self.string_field(&tree.body, "display");
            let distance = self.whole_number_field(&tree.body, "distance").unwrap_or(0) as u64;
            if distance > LONGEST_DURATION {
                let message = format!("`{}` is longer than {LONGEST_DURATION} seconds", self.text(tree.name));
                self.report.add(error_at(tree.name, message));
            }
            if let [Some(from), Some(to)] = ["area1", "area2"].map(|field| self.area_field(&tree.body, field))
            {
                let name = self.text(tree.name).to_owned();
                self.model.paths.push(Path { name, span: tree.name, areas: [from, to], distance });
            }
        }
    }
}

fn kind_of(kind: ast::ConceptKind) -> Option<ConceptKind> {
    Some(match kind {
        ast::ConceptKind::Group => ConceptKind::Group,
        ast::ConceptKind::Agent | ast::ConceptKind::ExternalAgent => ConceptKind::Agent,
        ast::ConceptKind::Class => ConceptKind::Class,
        ast::ConceptKind::Object => ConceptKind::Object,
        ast::ConceptKind::ConceptualClass => ConceptKind::ConceptualClass,
        ast::ConceptKind::ConceptualObject => ConceptKind::ConceptualObject,
        ast::ConceptKind::AreaDef => ConceptKind::AreaDef,
        ast::ConceptKind::Area => ConceptKind::Area,
        ast::ConceptKind::Path => return None,
    })
}
