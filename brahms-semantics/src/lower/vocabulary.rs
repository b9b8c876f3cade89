//! The tables in which names are looked up. They stay with the model, for its formulas.

use brahms_syntax::FileId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{AttributeId, ConceptId, Model, TextId, Type};

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// By short name.
    pub(super) concepts: FxHashMap<Box<str>, SmallVec<[ConceptId; 2]>>,
    pub(super) files: FxHashMap<FileId, FileScope>,
    /// By name: one for each kind that it is declared with.
    pub(super) attributes: FxHashMap<Box<str>, SmallVec<[AttributeId; 2]>>,
    /// What each concept declares itself.
    pub(super) members: FxHashMap<(ConceptId, AttributeId), Type>,
    pub(super) texts: FxHashMap<Box<str>, TextId>,
    /// The texts that only the IR or a formula has needed.
    pub(super) unmentioned: FxHashSet<TextId>,
    /// The names of the workframes and activities that each concept declares, at any depth.
    pub(super) work: FxHashMap<ConceptId, Vec<Box<str>>>,
    /// The concepts with a parent that could not be found, and so may have any attribute or activity.
    pub(super) orphans: FxHashSet<ConceptId>,
}

#[derive(Clone, Debug)]
pub(super) struct FileScope {
    pub package: String,
    pub folder: String,
    /// With dots, and without any `.*`.
    pub imports: FxHashSet<String>,
}

/// An attribute or a relation, as one concept has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Member {
    pub attribute: AttributeId,
    pub of_type: Type,
}

/// A concept, then its ancestors.
pub(super) fn lineage(model: &Model, concept: ConceptId) -> impl Iterator<Item = ConceptId> + Clone {
    std::iter::once(concept).chain(model.concept(concept).ancestors.iter().copied())
}

/// The nearest declaration of a name.
pub(super) fn member_of(model: &Model, concept: ConceptId, name: &str) -> Option<Member> {
    let attributes = model.vocabulary.attributes.get(name)?;
    lineage(model, concept).find_map(|owner| {
        attributes.iter().find_map(|&attribute| {
            model.vocabulary.members.get(&(owner, attribute)).map(|&of_type| Member { attribute, of_type })
        })
    })
}

pub(super) fn is_orphan(model: &Model, concept: ConceptId) -> bool {
    lineage(model, concept).any(|each| model.vocabulary.orphans.contains(&each))
}
