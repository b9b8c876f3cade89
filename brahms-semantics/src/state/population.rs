//! The concepts that a run has created and deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use brahms_model::ir::{BehaviourKey, ConceptId, ConceptKind, Type};
use imbl::ordset::DiffItem;

use super::{Access, SharedSet, Subject, System};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Population {
    /// Their ids follow those of the declared concepts.
    pub created: SharedSet<(ConceptId, Arc<Created>)>,
    pub deleted: SharedSet<ConceptId>,
    /// The last suffix given to each name.
    suffixes: BTreeMap<String, u32>,
}

/// The created concepts of a system's population, as the rules look them up.
#[derive(Clone, Default)]
pub(crate) struct Register {
    pub all: Vec<Arc<Created>>,
    pub present: BTreeSet<ConceptId>,
    /// Each area, with one that is part of it.
    parts: BTreeSet<(ConceptId, ConceptId)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Created {
    pub name: String,
    pub kind: ConceptKind,
    pub ancestors: Arc<[ConceptId]>,
    pub behaviour: Option<BehaviourKey>,
    pub part_of: Option<ConceptId>,
}

impl System<'_> {
    /// Declared and created, deleted ones too.
    pub fn concepts(&self) -> impl DoubleEndedIterator<Item = ConceptId> + use<> {
        (0..self.performers.len() as u32).map(ConceptId)
    }

    pub fn created(&self, concept: ConceptId) -> Option<&Created> {
        self.register.all.get(concept.index().checked_sub(self.model().concepts.len())?).map(|it| &**it)
    }

    /// Those that have not been deleted.
    pub fn present_concepts(&self) -> impl Iterator<Item = ConceptId> {
        let declared = self.model().concept_ids().filter(|&it| self.is_present(it));
        declared.chain(self.register.present.iter().copied())
    }

    pub(crate) fn created_parts(&self, area: ConceptId) -> impl Iterator<Item = ConceptId> {
        self.register.parts.range((area, ConceptId(0))..=(area, ConceptId(u32::MAX))).map(|&(_, part)| part)
    }

    pub fn kind(&self, concept: ConceptId) -> ConceptKind {
        self.created(concept).map_or_else(|| self.program.like(concept).kind, |created| created.kind)
    }

    pub fn ancestors(&self, concept: ConceptId) -> &Arc<[ConceptId]> {
        self.created(concept).map_or_else(|| &self.model().concept(concept).ancestors, |it| &it.ancestors)
    }

    pub fn behaviour(&self, concept: ConceptId) -> Option<BehaviourKey> {
        self.created(concept).map_or_else(|| self.model().concept(concept).behaviour, |it| it.behaviour)
    }

    pub fn is_present(&self, concept: ConceptId) -> bool {
        self.population.deleted.is_empty()
            || self.performers.get(concept.index()).is_none_or(|it| !it.is_deleted)
    }

    /// Whether it is an agent or object that has not been deleted.
    pub(crate) fn has_beliefs(&self, concept: ConceptId) -> bool {
        self.kind(concept).is_performer() && self.is_present(concept)
    }

    /// Whether it has frames, and has not been deleted. No turn of any other concept could do anything.
    pub fn takes_turns(&self, concept: ConceptId) -> bool {
        self.behaviour(concept).is_some() && self.is_present(concept)
    }

    /// Whether a variable of this type ranges over the concept.
    #[inline(always)]
    pub fn is_a(&self, concept: ConceptId, of_type: Type) -> bool {
        self.is_present(concept)
            && match (self.created(concept), of_type) {
                (None, _) => of_type.ranges_over(self.program.like(concept)),
                (Some(created), Type::Instance(parent)) => created.ancestors.contains(&parent),
                (Some(created), Type::Meta(kinds)) => kinds.contains(created.kind),
                (Some(_), _) => false,
            }
    }

    /// Adds a concept, whose name gets the least suffix that no concept has had.
    pub(crate) fn create(&mut self, mut created: Created) -> ConceptId {
        let suffix = self.population.suffixes.entry(created.name.clone()).or_default();
        created.name = loop {
            *suffix += 1;
            let name = format!("{}_{suffix}", created.name);
            if self.program.concept_named(&name).is_none() {
                break name;
            }
        };
        let created = Arc::new(created);
        let concept = self.enrol(created.clone());
        self.population.created.insert((concept, created));
        self.log(Access::Population);
        self.wake_readers(Subject::Creation);
        if let Some(agenda) = &mut self.agenda {
            agenda.newborn.push(concept);
        }
        concept
    }

    pub(crate) fn delete(&mut self, concept: ConceptId) {
        self.population.deleted.insert(concept);
        self.mark(concept, true);
        self.agenda.iter_mut().for_each(|agenda| agenda.deletions.push(concept));
        self.log(Access::Population);
        self.wake_readers(Subject::Deletion);
    }

    /// Replaces the population, and gives the concepts that this adds. They have no beliefs, facts or work.
    pub fn restore_population(&mut self, population: Population) -> Range<usize> {
        let (old, declared) =
            (std::mem::replace(&mut self.population, population), self.model().concepts.len());
        let new = self.population.clone();
        let first = old.created.diff(&new.created).next();
        let kept =
            first.map_or(self.performers.len(), |(DiffItem::Add(it) | DiffItem::Remove(it))| it.0.index());
        for (created, id) in self.register.all.drain(kept - declared..).zip((kept as u32..).map(ConceptId)) {
            self.register.present.remove(&id);
            created.part_of.into_iter().for_each(|area| _ = self.register.parts.remove(&(area, id)));
        }
        self.performers.truncate(kept);
        self.schedule.truncate(kept);
        self.facts.truncate(kept);
        let added = Vec::from_iter(new.created.iter().rev().take_while(|(id, _)| id.index() >= kept));
        for (id, created) in added.into_iter().rev() {
            self.enrol(created.clone());
            self.mark(*id, new.deleted.contains(id));
        }
        for change in old.deleted.diff(&new.deleted) {
            let (DiffItem::Add(&concept) | DiffItem::Remove(&concept)) = change;
            if concept.index() < kept {
                self.mark(concept, matches!(change, DiffItem::Add(_)));
            }
        }
        kept..self.performers.len()
    }

    fn enrol(&mut self, created: Arc<Created>) -> ConceptId {
        let area = created.part_of;
        self.register.all.push(created);
        let concept = self.add_performer();
        self.register.present.insert(concept);
        self.register.parts.extend(area.map(|area| (area, concept)));
        concept
    }

    fn mark(&mut self, concept: ConceptId, is_deleted: bool) {
        self.performers[concept.index()].is_deleted = is_deleted;
        if is_deleted {
            self.register.present.remove(&concept);
        } else if self.created(concept).is_some() {
            self.register.present.insert(concept);
        }
    }
}
