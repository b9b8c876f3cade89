//! Filling the [`Index`], if one is wanted. The lookups call in with what they have found.

use brahms_syntax::Span;
use brahms_syntax::ast::{self, ExpressionKind};

use super::Lowerer;
use super::activity::attribute_named_by;
use super::body::section;
use super::declarations::{ActivityId, Holder};
use super::expression::Scope;
use super::inheritance::Ancestry;
use crate::index::{HOLE, Index, Kind, Mention, Role};
use crate::ir::vocabulary::lineage;
use crate::ir::{AttributeId, AttributeKind, ConceptId, ConceptKind, Type};
use crate::load::files::ModelFile;

impl<'a> Lowerer<'a> {
    pub(super) fn is_indexing(&self) -> bool {
        self.model.vocabulary.index.is_some()
    }

    fn index(&mut self, note: impl FnOnce(&mut Index)) {
        if let Some(index) = &mut self.model.vocabulary.index {
            note(index);
        }
    }

    fn note(&mut self, span: Span, declaration: Span, role: Role, slot: Option<(AttributeId, Type)>) {
        self.index(|index| index.mentions.push(Mention { span, declaration, role, slot }));
    }

    pub(super) fn note_use(&mut self, name: Span, declaration: Span) {
        self.note(name, declaration, Role::Uses, None);
    }

    pub(super) fn note_declaration(&mut self, name: Span, kind: Kind) {
        self.note(name, name, Role::Declares(kind), None);
    }

    /// A local is known by the text of its declaration, which is a slice of the file that uses it.
    pub(super) fn note_local(&mut self, name: ast::Name, scope: &Scope<'a>) {
        let word = self.text(name);
        if let Some((declared, ..)) = scope.locals.iter().rfind(|local| self.is_indexing() && local.0 == word)
        {
            let declaration = Span::of(name.file, self.map.text(name.file), declared);
            self.note_use(name, declaration);
        }
    }

    pub(super) fn note_attribute(&mut self, owner: ConceptId, attribute: AttributeId, name: ast::Name) {
        self.index(|index| _ = index.attributes.insert((owner, attribute), name));
        self.note(
            name,
            name,
            Role::Declares(self.kind_of_attribute(attribute)),
            Some((attribute, Type::Instance(owner))),
        );
    }

    /// The nearest declaration, or else that of each member of the type that has one.
    pub(super) fn note_member(&mut self, name: Span, subject: Type, attribute: AttributeId) {
        let Some(index) = &self.model.vocabulary.index else { return };
        let declared_by = |owner| index.attributes.get(&(owner, attribute)).copied();
        let nearest = match subject {
            Type::Instance(concept) => lineage(&self.model, concept).find_map(declared_by),
            _ => None,
        };
        let declarations: Vec<Span> = nearest.map(|it| vec![it]).unwrap_or_else(|| {
            let is_owner = self.owners(subject);
            let owners = self.model.attribute(attribute).declarations.iter().map(|it| it.0);
            owners.filter(|owner| is_owner[owner.index()]).filter_map(declared_by).collect()
        });
        declarations.into_iter().for_each(|it| self.note(name, it, Role::Uses, Some((attribute, subject))));
    }

    /// Two of the library's activities take an attribute's name as text, which could be that of any concept.
    pub(super) fn note_call(
        &mut self,
        name: ast::Name,
        id: ActivityId,
        arguments: &[ast::Expression],
        scope: &Scope<'a>,
    ) {
        if !self.is_indexing() {
            return;
        }
        let tree = self.declarations.activities[id as usize].tree;
        self.note_use(name, tree.name);
        let parameter = match self.list_field(&tree.body, "class").first().map(|class| &class.kind) {
            Some(ExpressionKind::String(class)) => attribute_named_by(class),
            _ => None,
        };
        let mut given = tree.parameters.iter().zip(arguments);
        let Some((_, argument)) = given.find(|(each, _)| Some(self.text(each.name)) == parameter) else {
            return;
        };
        let Span { file, start, end } = argument.span;
        let written = match argument.kind {
            ExpressionKind::String(_) if self.text(argument.span).starts_with('"') => {
                Some(Span { file, start: start + 1, end: end - 1 })
            }
            _ => self.bare_name(argument, scope),
        };
        let Some(written) = written else { return self.index(|index| index.computes_names = true) };
        let subject = arguments.first().and_then(|subject| self.value(subject, None, scope));
        for attribute in self.model.vocabulary.attributes.get(self.text(written)).cloned().unwrap_or_default()
        {
            self.note_member(written, subject.as_ref().map_or(Type::Any, |it| it.of_type), attribute);
        }
    }

    /// Only the sorts of value are enforced, so a slot of the one type may be reached as that of the other.
    pub(super) fn note_passing(&mut self, found: Type, wanted: Type) {
        if let (true, Type::Instance(found), Type::Instance(wanted)) = (self.is_indexing(), found, wanted)
            && !lineage(&self.model, found).any(|it| it == wanted)
        {
            self.index(|index| _ = index.mixed_types.insert([found, wanted]));
        }
    }

    /// All that the lookups do not meet.
    pub(super) fn note_the_rest(&mut self, files: &[&'a ModelFile], paths: &[&ast::Concept]) {
        if !self.is_indexing() {
            return;
        }
        self.index(|index| index.files = files.iter().map(|file| file.id).collect());
        let concepts = self.model.concepts.iter().map(|it| (it.span, kind_of_concept(it.kind)));
        let mut declared = Vec::from_iter(concepts.chain(paths.iter().map(|it| (it.name, Kind::Instance))));
        let detectables = |body: &'a ast::Body| section!(body, Detectables).map(|it| (it.name, Kind::Frame));
        for tree in self.declarations.activities.iter().map(|activity| activity.tree) {
            let kind =
                if tree.kind == ast::ActivityKind::Java { Kind::HostParameter } else { Kind::Variable };
            declared.extend(tree.parameters.iter().map(|it| (it.name, kind)));
            declared.extend(detectables(&tree.body).chain([(tree.name, Kind::Activity)]));
        }
        for tree in self.declarations.frames.iter().map(|frame| frame.tree) {
            declared.extend(section!(tree.body, Variables).map(|it| (it.name, Kind::Variable)));
            declared.extend(detectables(&tree.body).chain([(tree.name, Kind::Frame)]));
        }
        declared.into_iter().for_each(|(name, kind)| self.note_declaration(name, kind));
        for import in files.iter().flat_map(|file| &file.tree.imports).filter(|it| !it.java && !it.wildcard) {
            self.note_import(&import.path, files);
        }
        self.note_overriding();
    }

    /// An import names a file first, and a concept only if that is the concept's file or there is none.
    fn note_import(&mut self, path: &[ast::Name], files: &[&ModelFile]) {
        let (Some(&name), &[concept]) = (path.last(), &self.matches(path)[..]) else { return };
        let (declaration, file_name) = (self.model.concept(concept).span, format!("{}.b", self.text(name)));
        let is_named = |file| std::path::Path::new(self.map.path(file)).ends_with(&file_name);
        if is_named(declaration.file) || !files.iter().any(|file| is_named(file.id)) {
            self.note_use(name, declaration);
        }
    }

    fn note_overriding(&mut self) {
        let line = |own: Option<ConceptId>, ancestry: &Ancestry| {
            Vec::from_iter(own.iter().chain(&*ancestry.ancestors).copied())
        };
        let declares = |&id: &ConceptId| {
            self.declarations.bodies.contains_key(&Holder::Concept(id))
                || !self.attributes_declared_by(id).is_empty()
        };
        let heirs = self.model.concept_ids().filter(declares).map(|id| line(Some(id), &self.ancestry_of(id)));
        let mut pairs = Vec::new();
        for owners in heirs.chain(self.inheritance.by_parents.values().map(|it| line(None, it))) {
            pairs.extend(namesakes(&owners, |owner| self.attributes_declared_by(owner)));
            pairs.extend(namesakes(&owners, |owner| self.work_declared_by(owner)));
        }
        for mixed in self.model.vocabulary.index.iter().flat_map(|index| &index.mixed_types) {
            let owners = Vec::from_iter(mixed.iter().flat_map(|&each| lineage(&self.model, each)));
            pairs.extend(namesakes(&owners, |owner| self.attributes_declared_by(owner)));
        }
        pairs.into_iter().for_each(|(nearer, other)| self.note(nearer, other, Role::Overrides, None));
    }

    pub(super) fn is_hole(&self, name: Span) -> bool {
        self.is_indexing() && self.text(name) == HOLE
    }

    pub(super) fn offer(&mut self, name: Span, kind: Kind, names: impl FnOnce(&Self) -> Vec<String>) {
        if self.is_hole(name) {
            let names = names(self);
            self.index(|index| {
                names.into_iter().for_each(|name| _ = index.offers.entry(name).or_insert(kind))
            });
        }
    }

    pub(super) fn offer_words<'w>(
        &mut self,
        name: Span,
        kind: Kind,
        words: impl IntoIterator<Item = &'w str>,
    ) {
        self.offer(name, kind, |_| words.into_iter().map(str::to_owned).collect());
    }

    pub(super) fn offer_concepts(&mut self, name: Span, fits: impl Fn(ConceptKind) -> bool) {
        for kind in [Kind::Type, Kind::Instance] {
            self.offer(name, kind, |this| {
                let concepts =
                    this.model.concepts.iter().filter(|it| fits(it.kind) && kind_of_concept(it.kind) == kind);
                concepts.map(|it| it.name.clone()).collect()
            });
        }
    }

    pub(super) fn offer_subjects(&mut self, name: Span, scope: &Scope<'a>) {
        self.offer_words(name, Kind::Variable, scope.locals.iter().map(|local| local.0));
        self.offer_words(name, Kind::Word, scope.current.as_ref().map(|_| "current"));
        self.offer_concepts(name, ConceptKind::is_instance);
    }

    pub(super) fn offer_symbols(&mut self, name: Span, scope: &Scope<'a>) {
        let is_hole = self.is_hole(name);
        self.index(|index| index.offers_symbols |= is_hole);
        self.offer_subjects(name, scope);
    }

    pub(super) fn offer_members(&mut self, name: Span, subject: Type) {
        for kind in [Kind::Attribute, Kind::Relation] {
            self.offer(name, kind, |this| {
                let is_owner = this.owners(subject);
                let has = |owner: ConceptId| match subject {
                    Type::Instance(concept) => lineage(&this.model, concept).any(|it| it == owner),
                    _ => is_owner[owner.index()],
                };
                let members = this.model.vocabulary.members.keys();
                let members = members.filter(|it| has(it.0) && this.kind_of_attribute(it.1) == kind);
                members.map(|it| this.model.attribute(it.1).name.clone()).collect()
            });
        }
    }

    fn kind_of_attribute(&self, attribute: AttributeId) -> Kind {
        if self.model.attribute(attribute).kind == AttributeKind::Relation {
            Kind::Relation
        } else {
            Kind::Attribute
        }
    }
}

fn kind_of_concept(kind: ConceptKind) -> Kind {
    if kind.is_instance() { Kind::Instance } else { Kind::Type }
}

/// The first declaration under each key, with each later one.
fn namesakes<K: Ord, V>(
    owners: &[ConceptId],
    declared_by: impl Fn(ConceptId) -> Vec<(K, (Span, V))>,
) -> Vec<(Span, Span)> {
    let mut firsts = std::collections::BTreeMap::new();
    let all = owners.iter().flat_map(|&owner| declared_by(owner));
    all.map(|(key, (name, _))| (*firsts.entry(key).or_insert(name), name))
        .filter(|(first, name)| first != name)
        .collect()
}
