//! A state with some concepts in one another's places.

use std::sync::Arc;

use brahms_model::ir::{Permutation, Renaming, Value};

use super::{Binding, Instance, Level, Population, Snapshot, Store, Workframe};

impl Snapshot {
    pub fn permuted(&self, permutation: &Permutation) -> Self {
        let renaming: Renaming = &mut |concept| permutation.of(concept);
        let mut result = Self { population: self.population.renamed(renaming), ..self.clone() };
        for (index, ((beliefs, work, left), facts)) in (0..).zip(self.performers.iter().zip(&self.facts)) {
            let place = renaming(brahms_model::ir::ConceptId(index)).index();
            result.performers[place] = (beliefs.renamed(renaming), work.renamed(renaming), *left);
            result.facts[place] = facts.renamed(renaming);
        }
        result
    }
}

impl Population {
    pub fn renamed(&self, renaming: Renaming) -> Self {
        let mut renamed = self.clone();
        renamed.deleted = self.deleted.iter().copied().map(renaming).collect();
        renamed
    }
}

impl Store {
    fn renamed(&self, renaming: Renaming) -> Self {
        let mut renamed = Self::default();
        self.iter()
            .for_each(|(slot, value)| _ = renamed.set(slot.renamed(renaming), Some(value.renamed(renaming))));
        renamed
    }
}

impl Level {
    pub fn renamed(&self, renaming: Renaming) -> Self {
        let current = self.current.as_ref().map(|workframe| workframe.renamed(renaming));
        let started = self.started.iter().map(|instance| instance.renamed(renaming)).collect();
        let mut set_aside: Vec<_> =
            self.set_aside.iter().map(|workframe| workframe.renamed(renaming)).collect();
        set_aside.sort_by(|left, right| left.instance.cmp(&right.instance));
        Self { current, set_aside, started }
    }
}

impl Workframe {
    fn renamed(&self, renaming: Renaming) -> Self {
        let mut renamed = Self { instance: self.instance.renamed(renaming), ..self.clone() };
        if let Some(progress) = &mut renamed.progress {
            progress
                .arguments
                .iter_mut()
                .flatten()
                .for_each(|argument| *argument = argument.renamed(renaming));
            progress.inner.iter_mut().for_each(|inner| **inner = inner.renamed(renaming));
        }
        renamed
    }
}

impl Instance {
    pub fn renamed(&self, renaming: Renaming) -> Self {
        let rename = |binding: &Binding| match binding {
            Binding::Unbound => Binding::Unbound,
            Binding::One(value) => Binding::One(value.renamed(renaming)),
            Binding::All(values) => {
                let mut values: Vec<_> = values.iter().map(|value| value.renamed(renaming)).collect();
                let first_concept = values.partition_point(|value| !matches!(value, Value::Concept(_)));
                values[first_concept..].sort_unstable();
                Binding::All(Arc::new(values))
            }
        };
        Self { frame: self.frame, bindings: self.bindings.iter().map(rename).collect() }
    }
}
