//! What a host needs of a model: its classes, its members by name, and room for texts of its own.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use elsa::sync::FrozenMap;
use rustc_hash::FxBuildHasher;

use super::{ActivityKind, AttributeId, Call, ConceptId, Expr, Model, TextId, Type, Value};

/// The texts that hosts have made. An id follows from its text, so that the order of a map's keys does not
/// depend on which run, or which thread, came first.
#[derive(Clone, Debug, Default)]
pub struct MadeTexts(Arc<FrozenMap<u32, Box<str>>>);

const MADE: u32 = 1 << 31;

impl MadeTexts {
    #[cold]
    pub(super) fn get(&self, id: TextId) -> &str {
        self.0.get(&id.0).expect("a text is the model's or a host's")
    }
}

impl Model {
    /// From now on the analyses allow for a host behind each Java activity.
    pub fn admit_hosts(&mut self) {
        self.is_hosted = self.java_calls().count() > 0;
    }

    /// Each call of a Java activity, with its class if the text tells it.
    pub fn java_calls(&self) -> impl Iterator<Item = (&Call, Option<&str>)> {
        self.frames.values().flat_map(|frame| frame.calls()).filter_map(|call| {
            let ActivityKind::Java { class } = &self.activities[call.activity].kind else { return None };
            let name =
                if let Expr::Value(Value::Text(text)) = call.given(class) { Some(*text) } else { None };
            Some((call, name.map(|text| self.text(text))))
        })
    }

    /// All that may name the class of a Java activity.
    pub fn java_classes(&self) -> BTreeSet<&str> {
        let named: Option<_> = self.java_calls().map(|(_, class)| class).collect();
        named.unwrap_or_else(|| self.texts.iter().map(String::as_str).collect())
    }

    /// The nearest declaration of an attribute or relation, in a concept's lineage.
    pub fn member(
        &self,
        mut lineage: impl Iterator<Item = ConceptId>,
        name: &str,
    ) -> Option<(AttributeId, Type)> {
        let (attributes, members) = (self.attributes_named(name), &self.vocabulary.members);
        lineage.find_map(|owner| attributes.iter().find_map(|&it| Some((it, *members.get(&(owner, it))?))))
    }

    /// One for each kind that the name is declared with.
    pub fn attributes_named(&self, name: &str) -> &[AttributeId] {
        self.vocabulary.attributes.get(name).map_or(&[], |attributes| attributes)
    }

    /// A declared concept's name with its package, unless that is the name that it goes by.
    pub fn qualified_name(&self, concept: ConceptId) -> Option<String> {
        let concept = self.concepts.get(concept.index()).filter(|it| !it.name.contains('.'))?;
        let package = &self.vocabulary.files.get(&concept.span.file)?.package;
        (!package.is_empty()).then(|| format!("{package}.{}", concept.name))
    }

    pub fn intern(&self, text: &str) -> TextId {
        self.vocabulary.texts.get(text).copied().unwrap_or_else(|| {
            let mut id = FxBuildHasher.hash_one(text) as u32 | MADE;
            while self.made_texts.0.insert_with(id, || text.into()) != text {
                id = id.wrapping_add(1) | MADE;
            }
            TextId(id)
        })
    }
}
