//! The tables in which names are looked up. They stay with the model, for its formulas.

use brahms_syntax::{FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{AttributeId, ConceptId, Model, TextId, Type};
use crate::index::Index;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// By short name.
    pub(crate) concepts: FxHashMap<Box<str>, SmallVec<[ConceptId; 2]>>,
    pub(crate) files: FxHashMap<FileId, FileScope>,
    /// By name: one for each kind that it is declared with.
    pub(crate) attributes: FxHashMap<Box<str>, SmallVec<[AttributeId; 2]>>,
    /// What each concept declares itself.
    pub(crate) members: FxHashMap<(ConceptId, AttributeId), Type>,
    pub(crate) texts: FxHashMap<Box<str>, TextId>,
    /// The texts that only the IR or a formula has needed.
    pub(crate) unmentioned: FxHashSet<TextId>,
    /// The names of the workframes and activities that each concept declares, at any depth.
    pub(crate) work: FxHashMap<ConceptId, Vec<(Box<str>, Span)>>,
    /// The concepts with a parent that could not be found, and so may have any attribute or activity.
    pub(crate) orphans: FxHashSet<ConceptId>,
    /// Only while a survey is made.
    pub(crate) index: Option<Box<Index>>,
}

#[derive(Clone, Debug)]
pub(crate) struct FileScope {
    pub package: String,
    pub folder: String,
    /// With dots, and without any `.*`.
    pub imports: FxHashSet<String>,
}

/// An attribute or a relation, as one concept has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Member {
    pub attribute: AttributeId,
    pub of_type: Type,
}

/// A concept, then its ancestors.
pub(crate) fn lineage(model: &Model, concept: ConceptId) -> impl Iterator<Item = ConceptId> + Clone {
    std::iter::once(concept).chain(model.concept(concept).ancestors.iter().copied())
}

/// The nearest declaration of a name.
pub(crate) fn member_of(model: &Model, concept: ConceptId, name: &str) -> Option<Member> {
    let attributes = model.vocabulary.attributes.get(name)?;
    lineage(model, concept).find_map(|owner| {
        attributes.iter().find_map(|&attribute| {
            model.vocabulary.members.get(&(owner, attribute)).map(|&of_type| Member { attribute, of_type })
        })
    })
}

pub(crate) fn is_orphan(model: &Model, concept: ConceptId) -> bool {
    lineage(model, concept).any(|each| model.vocabulary.orphans.contains(&each))
}
