//! Looking up concepts, and interning texts.

use brahms_syntax::{Diagnostic, Span, ast, one_of, suggest};
use smallvec::SmallVec;

use super::types::META_TYPES;
use super::{Lowerer, error_at};
use crate::ir::vocabulary::FileScope;
use crate::ir::{ConceptId, ConceptKind, TextId};

/// The concepts that a name could mean. More than one is an error.
pub type Matches = SmallVec<[ConceptId; 2]>;

impl<'a> Lowerer<'a> {
    /// The concept that a path must name.
    pub(super) fn concept(&mut self, path: &[ast::Name]) -> Option<ConceptId> {
        self.concept_or(path, |_| Vec::new())
    }

    /// As [`Self::concept`], where `others` could have been meant too.
    pub(super) fn concept_or(
        &mut self,
        path: &[ast::Name],
        others: impl FnOnce(&Self) -> Vec<&'a str>,
    ) -> Option<ConceptId> {
        let matches = self.matches(path);
        if !matches.iter().any(|&id| !self.model.concept(id).in_library) {
            self.note_undeclared(path);
        }
        let last = path[path.len() - 1];
        let (span, name) = (path[0].to(last), self.text(last));
        match matches[..] {
            [only] => {
                self.note_use(last, self.model.concept(only).span);
                Some(only)
            }
            [] if self.report.wants_unknown(name) => {
                let hint = self.hint_for_concept(name, &others(self));
                self.fail(
                    error_at(span, format!("unknown name `{}`", self.dotted(path))).with_optional_hint(hint),
                )
            }
            [] => None,
            _ => {
                let names = one_of(matches.iter().take(10).map(|&id| self.name_of(id)));
                let error = Diagnostic::error(format!("`{name}` could be {names}")).with_label(span, "");
                self.fail(error.with_hint("write the name with its package"))
            }
        }
    }

    /// A concept that must be of one of some kinds, which `wanted` describes.
    pub(super) fn concept_of_kind(
        &mut self,
        path: &ast::Path,
        kinds: &[ConceptKind],
        wanted: &str,
    ) -> Option<ConceptId> {
        self.offer_concepts(path.last(), |kind| kinds.contains(&kind));
        let concept = self.concept(&path.0)?;
        if kinds.contains(&self.model.concept(concept).kind) {
            return Some(concept);
        }
        self.fail(error_at(path.span(), format!("{}, not {wanted}", self.kind_of(concept))))
    }

    /// "`Porter` is an agent"
    pub(super) fn kind_of(&self, concept: ConceptId) -> String {
        format!("`{}` is {}", self.name_of(concept), describe_kind(self.model.concept(concept).kind))
    }

    pub(super) fn matches(&self, path: &[ast::Name]) -> Matches {
        let Some((&last, package)) = path.split_last() else { return Matches::new() };
        let name = self.text(last);
        let Some(candidates) = self.model.vocabulary.concepts.get(name) else { return Matches::new() };
        let those = |wanted: &dyn Fn(ConceptId) -> bool| -> Matches {
            candidates.iter().copied().filter(|&id| wanted(id)).collect()
        };
        if !package.is_empty() {
            let package = self.dotted(package);
            return those(&|id| self.home_of(id).package == package);
        }
        if candidates.len() == 1 {
            return candidates.clone();
        }
        let user = self.scope_of(last);
        let in_model = |id| !self.model.concept(id).in_library;
        let imports = |user: &FileScope, home: &FileScope| {
            [home.package.clone(), home.folder.replace('/', ".")].into_iter().any(|package| {
                let qualified =
                    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") };
                user.imports.contains(&package) || user.imports.contains(&qualified)
            })
        };
        let steps: [&dyn Fn(ConceptId) -> bool; 4] = [
            &|id| user.is_some_and(|user| user.package == self.home_of(id).package),
            &|id| in_model(id) && user.is_some_and(|user| imports(user, self.home_of(id))),
            &in_model,
            &|_| true,
        ];
        steps.into_iter().map(those).find(|matches| !matches.is_empty()).unwrap_or_default()
    }

    pub(super) fn note_undeclared(&mut self, path: &[ast::Name]) {
        if let [name] = *path
            && let Some(user) = self.scope_of(name)
        {
            self.undeclared.insert((user.folder.clone(), self.text(name).to_owned()));
        }
    }

    pub(super) fn home_of(&self, concept: ConceptId) -> &FileScope {
        &self.model.vocabulary.files[&self.model.concept(concept).span.file]
    }

    fn scope_of(&self, name: ast::Name) -> Option<&FileScope> {
        self.model.vocabulary.files.get(&name.file).filter(|_| self.in_model)
    }

    fn hint_for_concept(&self, name: &str, others: &[&str]) -> Option<String> {
        let concepts = &self.model.vocabulary.concepts;
        if let Some(elsewhere) = concepts.get(name) {
            let package = &self.home_of(elsewhere[0]).package;
            return Some(format!("did you mean `{}`?", format!("{package}.{name}").trim_start_matches('.')));
        }
        if META_TYPES.iter().any(|(meta, _)| *meta == name) {
            return Some(format!("`{name}` stands for a whole kind of concept, so it can only be a type"));
        }
        tight_minus(name, |before| others.contains(&before)).or_else(|| {
            let candidates = concepts.keys().map(|name| &**name).chain(others.iter().copied());
            suggest(name, candidates).map(|likely| format!("did you mean `{likely}`?"))
        })
    }

    pub(super) fn reserve_built_in_texts(&mut self) {
        for text in TextId::BUILT_IN {
            self.intern_unmentioned(text);
        }
        self.model.vocabulary.unmentioned.remove(&TextId::NONE);
    }

    /// A quoted string.
    pub(super) fn string(&mut self, text: &str) -> TextId {
        let id = self.intern_unmentioned(text);
        if self.in_model {
            self.model.vocabulary.unmentioned.remove(&id);
        }
        id
    }

    /// A bare name. Outside the model it must be one that the model mentions, or a misspelling would pass.
    pub(super) fn symbol(&mut self, span: Span) -> Option<TextId> {
        let name = self.text(span);
        if self.in_model {
            return Some(self.string(name));
        }
        let vocabulary = &self.model.vocabulary;
        let mentioned = |id: &TextId| !vocabulary.unmentioned.contains(id);
        if let Some(id) = vocabulary.texts.get(name).copied().filter(mentioned) {
            return Some(id);
        }
        if !self.report.wants_unknown(name) {
            return None;
        }
        let texts = vocabulary.texts.iter().filter(|(_, id)| mentioned(id)).map(|(text, _)| &**text);
        let hint = match suggest(name, texts.chain(vocabulary.concepts.keys().map(|name| &**name))) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => format!("if you do mean this text, put it in quotes: `\"{name}\"`"),
        };
        self.fail(error_at(span, format!("the model never mentions the symbol `{name}`")).with_hint(hint))
    }

    pub(super) fn intern_unmentioned(&mut self, text: &str) -> TextId {
        // A host may make the same text, whose place among a map's keys must not depend on the properties.
        let made = self.model.is_hosted.then(|| self.model.intern(text));
        let vocabulary = &mut self.model.vocabulary;
        vocabulary.texts.get(text).copied().unwrap_or_else(|| {
            let id = made.unwrap_or(TextId(self.model.texts.len() as u32));
            self.model.texts.push(text.to_owned());
            vocabulary.texts.insert(text.into(), id);
            vocabulary.unmentioned.insert(id);
            id
        })
    }
}

/// The hint for a name such as `n-1`, if what comes before a minus is a name that `exists`.
pub fn tight_minus(name: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    let (at, _) = name.match_indices('-').take(20).find(|&(at, _)| exists(&name[..at]))?;
    Some(format!(
        "a name can contain `-`; to subtract, put spaces round it: `{} - {}`",
        &name[..at],
        &name[at + 1..]
    ))
}

pub fn describe_kind(kind: ConceptKind) -> &'static str {
    match kind {
        ConceptKind::Group => "a group",
        ConceptKind::Agent => "an agent",
        ConceptKind::Class => "a class",
        ConceptKind::Object => "an object",
        ConceptKind::ConceptualClass => "a conceptual class",
        ConceptKind::ConceptualObject => "a conceptual object",
        ConceptKind::AreaDef => "an areadef",
        ConceptKind::Area => "an area",
    }
}
