//! The concepts that a run has created and deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use brahms_model::ir::{BehaviourKey, ConceptId, ConceptKind, Type};

use super::{Access, Subject, System};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Population {
    /// Their ids follow those of the declared concepts.
    pub created: Vec<Created>,
    pub deleted: BTreeSet<ConceptId>,
    /// The last suffix given to each name.
    suffixes: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Created {
    pub name: String,
    pub kind: ConceptKind,
    pub ancestors: Arc<[ConceptId]>,
    pub behaviour: Option<BehaviourKey>,
    pub part_of: Option<ConceptId>,
}

impl System<'_> {
    /// Declared and created, deleted ones too.
    pub fn concepts(&self) -> impl Iterator<Item = ConceptId> + use<> {
        (0..self.performers.len() as u32).map(ConceptId)
    }

    pub fn created(&self, concept: ConceptId) -> Option<&Created> {
        self.population.created.get(concept.index().checked_sub(self.model().concepts.len())?)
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
        self.population.deleted.is_empty() || !self.population.deleted.contains(&concept)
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
        self.population.created.push(created);
        let concept = self.add_performer();
        self.log(Access::Population);
        self.wake_readers(Subject::Creation);
        if let Some(agenda) = &mut self.agenda {
            agenda.newborn.push(concept);
        }
        concept
    }

    pub(crate) fn delete(&mut self, concept: ConceptId) {
        self.population.deleted.insert(concept);
        self.log(Access::Population);
        self.wake_readers(Subject::Deletion);
    }

    /// Replaces the population. A concept that this adds has no beliefs, facts or work.
    pub fn restore_population(&mut self, population: Population) {
        let declared = self.model().concepts.len();
        let pairs = self.population.created.iter().zip(&population.created);
        let kept = declared + pairs.take_while(|(old, new)| old == new).count();
        self.performers.truncate(kept);
        self.schedule.truncate(kept);
        self.facts.truncate(kept);
        self.population = population;
        while self.performers.len() < declared + self.population.created.len() {
            self.add_performer();
        }
    }
}
