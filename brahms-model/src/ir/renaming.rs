//! Putting one concept in the place of another.

use super::{Atom, Binary, ConceptId, Count, Expr, Key, KeyRef, Slot, SlotRef, Test, Value, Who};

/// What each concept becomes. It is asked about each one that is mentioned.
pub type Renaming<'a> = &'a mut dyn FnMut(ConceptId) -> ConceptId;

/// Declared concepts that trade places: each, with what it becomes, in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Permutation(Vec<(ConceptId, ConceptId)>);

impl Permutation {
    pub fn new(pairs: impl IntoIterator<Item = (ConceptId, ConceptId)>) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().filter(|(from, to)| from != to).collect();
        pairs.sort_unstable();
        Self(pairs)
    }

    pub fn swap(one: ConceptId, other: ConceptId) -> Self {
        Self::new([(one, other), (other, one)])
    }

    pub fn of(&self, concept: ConceptId) -> ConceptId {
        self.0.binary_search_by_key(&concept, |pair| pair.0).map_or(concept, |index| self.0[index].1)
    }

    pub fn is_identity(&self) -> bool {
        self.0.is_empty()
    }

    /// Swaps that make it up, in the order in which they are made.
    pub fn swaps(&self) -> Vec<(ConceptId, ConceptId)> {
        let (mut rest, mut swaps) = (self.clone(), Vec::new());
        while let Some(&(from, to)) = rest.0.first() {
            swaps.push((from, to));
            rest = Self::swap(from, to).then(&rest);
        }
        swaps
    }

    pub fn then(&self, next: &Self) -> Self {
        let others = next.0.iter().copied().filter(|&(from, _)| self.of(from) == from);
        Self::new(self.0.iter().map(|&(from, to)| (from, next.of(to))).chain(others))
    }
}

impl Value {
    pub fn renamed(self, renaming: Renaming) -> Self {
        if let Self::Concept(concept) = self { Self::Concept(renaming(concept)) } else { self }
    }
}

impl Slot {
    pub fn renamed(self, renaming: Renaming) -> Self {
        let key = if let Key::Concept(key) = self.key { Key::Concept(renaming(key)) } else { self.key };
        Self { subject: renaming(self.subject), key, ..self }
    }
}

impl Atom {
    /// It has no spans, so atoms that say the same are equal.
    pub fn renamed(&self, renaming: Renaming) -> Self {
        let mut who = |who: &Who| if let Who::Is(who) = *who { Who::Is(renaming(who)) } else { *who };
        match self {
            Self::Believes(believer, test) => Self::Believes(who(believer), test.renamed(renaming)),
            Self::Fact(test) => Self::Fact(test.renamed(renaming)),
            Self::Does(performer, work) => Self::Does(who(performer), work.clone()),
            Self::Idle(performer) => Self::Idle(who(performer)),
            Self::Count(count) => {
                let atoms = count.atoms.iter().map(|atom| atom.renamed(renaming)).collect();
                Self::Count(Box::new(Count { atoms, ..(**count).clone() }))
            }
            Self::Errs(atom) => Self::Errs(Box::new(atom.renamed(renaming))),
            Self::Digits(atom, places) => Self::Digits(Box::new(atom.renamed(renaming)), places.clone()),
            Self::Waits(performer) => Self::Waits(renaming(*performer)),
            Self::WaitsFrom(_) | Self::Time(..) | Self::Settled | Self::Finished | Self::Proposition(_) => {
                self.clone()
            }
        }
    }
}

impl Test {
    fn renamed(&self, renaming: Renaming) -> Self {
        match self {
            Self::Compare(left, comparison, right) => {
                Self::Compare(left.renamed(renaming), *comparison, right.renamed(renaming))
            }
            Self::Present(slot) => Self::Present(slot.renamed(renaming)),
        }
    }
}

impl SlotRef {
    fn renamed(&self, renaming: Renaming) -> Self {
        let key = if let KeyRef::Is(key) = &self.key {
            KeyRef::Is(key.renamed(renaming))
        } else {
            self.key.clone()
        };
        Self {
            subject: self.subject.renamed(renaming),
            attribute: self.attribute,
            key,
            span: Default::default(),
        }
    }
}

impl Expr {
    fn renamed(&self, renaming: Renaming) -> Self {
        match (self, self.operation()) {
            (_, Some((left, operator, right, _))) => {
                let (left, right) = (left.renamed(renaming), right.renamed(renaming));
                Self::Binary(Box::new(Binary { operator, left, right, span: Default::default() }))
            }
            (Self::Value(value), _) => Self::Value(value.renamed(renaming)),
            (Self::Slot(slot), _) => Self::Slot(Box::new(slot.renamed(renaming))),
            _ => self.clone(),
        }
    }
}
