//! Ancestors, and which of their definitions is the nearest.

use std::rc::Rc;
use std::sync::Arc;

use brahms_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cycles::{self, Edge};
use super::names::describe_kind;
use super::{Lowerer, error_at};
use crate::ir::{ConceptId, ConceptKind};

pub const MAX_ANCESTORS: usize = 256;

pub type Parents = SmallVec<[ConceptId; 2]>;

#[derive(Default)]
pub struct Inheritance {
    /// Indexed by [`ConceptId`].
    of: Vec<Rc<Ancestry>>,
    pub by_parents: FxHashMap<Parents, Rc<Ancestry>>,
}

/// What follows from a list of parents.
#[derive(Default)]
pub struct Ancestry {
    pub parents: Parents,
    /// Each ancestor with the number of steps to it: fewest first, then first listed.
    pub by_steps: Vec<(ConceptId, u32)>,
    /// The same, but with none before a descendant of its own.
    pub ancestors: Arc<[ConceptId]>,
}

/// Something that a concept has, and where from.
#[derive(Clone, Copy)]
pub struct Definition<T> {
    pub owner: ConceptId,
    pub steps: u32,
    pub item: T,
}

/// A key, the definition that wins, and the rival, if any, that lost only by being listed later.
pub type Nearest<K, T> = (K, Definition<T>, Option<Definition<T>>);

impl Lowerer<'_> {
    pub(super) fn inherit(&mut self) {
        let mut edges = Vec::new();
        let parents: Vec<Parents> = self.model.concept_ids().map(|id| self.parents(id, &mut edges)).collect();
        let (order, knots) = cycles::sort(parents.len(), &edges);
        for knot in knots {
            self.report
                .add(cycles::error(&knot, "inherits from", |id| &self.model.concepts[id as usize].name));
            self.model.vocabulary.orphans.extend(knot.iter().map(|edge| ConceptId(edge.from)));
        }
        self.inheritance.of = vec![Rc::default(); parents.len()];
        for id in order.into_iter().map(ConceptId) {
            let parents = &parents[id.index()];
            let cut_short = parents.iter().any(|parent| self.model.vocabulary.orphans.contains(parent));
            let ancestry = if cut_short { None } else { self.ancestry(parents, self.model.concept(id).span) };
            match ancestry {
                Some(ancestry) => {
                    self.model.concepts[id.index()].ancestors = ancestry.ancestors.clone();
                    self.inheritance.of[id.index()] = ancestry;
                }
                None => drop(self.model.vocabulary.orphans.insert(id)),
            }
        }
    }

    fn parents(&mut self, id: ConceptId, edges: &mut Vec<Edge>) -> Parents {
        let tree = self.trees[id.index()];
        let (kind, base) = match self.model.concept(id).kind {
            ConceptKind::Group | ConceptKind::Agent => (ConceptKind::Group, "BaseGroup"),
            ConceptKind::Class | ConceptKind::Object => (ConceptKind::Class, "BaseClass"),
            ConceptKind::AreaDef | ConceptKind::Area => (ConceptKind::AreaDef, "BaseAreaDef"),
            _ => (ConceptKind::ConceptualClass, "BaseConceptualClass"),
        };
        let mut named: SmallVec<[(ConceptId, Span); 2]> = SmallVec::new();
        for path in &tree.parents {
            match self.concept_of_kind(path, &[kind], describe_kind(kind)) {
                Some(parent) => named.push((parent, path.span())),
                None => drop(self.model.vocabulary.orphans.insert(id)),
            }
        }
        if named.is_empty() {
            named.extend(Some((self.library_concept(base), tree.name)).filter(|&(base, _)| base != id));
        }
        edges.extend(named.iter().map(|&(parent, span)| Edge { from: id.0, to: parent.0, span }));
        named.into_iter().map(|(parent, _)| parent).collect()
    }

    pub(super) fn ancestry_of(&self, concept: ConceptId) -> Rc<Ancestry> {
        self.inheritance.of[concept.index()].clone()
    }

    /// The parents' own ancestries must be known.
    pub(super) fn ancestry(&mut self, parents: &[ConceptId], child: Span) -> Option<Rc<Ancestry>> {
        if let Some(known) = self.inheritance.by_parents.get(parents) {
            return Some(known.clone());
        }
        let mut seen = FxHashSet::default();
        let mut by_steps: Vec<_> = parents.iter().filter(|&&id| seen.insert(id)).map(|&id| (id, 1)).collect();
        let mut next = 0;
        while let Some(&(ancestor, steps)) = by_steps.get(next) {
            if by_steps.len() > MAX_ANCESTORS {
                let message = format!("`{}` has more than {MAX_ANCESTORS} ancestors", self.text(child));
                return self.fail(error_at(child, message));
            }
            let above = self.inheritance.of[ancestor.index()].parents.iter();
            by_steps.extend(above.filter(|&&id| seen.insert(id)).map(|&id| (id, steps + 1)));
            next += 1;
        }
        let mut ancestors: Vec<ConceptId> = Vec::with_capacity(by_steps.len());
        if let [parent] = *parents {
            ancestors.extend([parent].iter().chain(&*self.model.concept(parent).ancestors));
        } else {
            for &(ancestor, _) in &by_steps {
                let above: FxHashSet<_> = self.model.concept(ancestor).ancestors.iter().collect();
                let place = ancestors.iter().position(|placed| above.contains(placed));
                ancestors.insert(place.unwrap_or(ancestors.len()), ancestor);
            }
        }
        let ancestry = Rc::new(Ancestry { parents: parents.into(), by_steps, ancestors: ancestors.into() });
        self.inheritance.by_parents.insert(parents.into(), ancestry.clone());
        Some(ancestry)
    }

    /// What a concept with this ancestry has under each key, in the order of the keys. Of one concept's
    /// definitions the last counts.
    pub(super) fn inherited<K: Ord + Copy, T: Copy, I: IntoIterator<Item = (K, T)>>(
        &self,
        own: Option<ConceptId>,
        ancestry: &Ancestry,
        definitions: impl Fn(ConceptId) -> I,
    ) -> Vec<Nearest<K, T>> {
        let mut all = Vec::new();
        for (owner, steps) in own.map(|own| (own, 0)).into_iter().chain(ancestry.by_steps.iter().copied()) {
            let first = all.len();
            all.extend(
                definitions(owner).into_iter().map(|(key, item)| (key, Definition { owner, steps, item })),
            );
            all[first..].reverse();
        }
        all.sort_by_key(|&(key, _)| key);
        all.dedup_by_key(|(key, definition)| (*key, definition.owner));
        let hides = |below: ConceptId, above| self.model.concept(below).ancestors.contains(&above);
        let nearest = |same: &[(K, Definition<T>)]| {
            let mut open = (same.iter().map(|&(_, definition)| definition))
                .filter(|above| !same.iter().any(|(_, below)| hides(below.owner, above.owner)));
            // A definition of its own hides all the others.
            if same.len() == 1 || same[0].1.steps == 0 {
                return Some((same[0].0, same[0].1, None));
            }
            let winner = open.next()?;
            Some((same[0].0, winner, open.next().filter(|rival| rival.steps == winner.steps)))
        };
        all.chunk_by(|left, right| left.0 == right.0).filter_map(nearest).collect()
    }

    /// Each pair of rivals is reported once, for the first concept that inherits both.
    pub(super) fn warn_of_rival_definitions(&mut self) {
        let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
        for id in self.model.concept_ids() {
            let ancestry = self.ancestry_of(id);
            let plain = self.trees[id.index()].body.entries.is_empty();
            if ancestry.parents.len() > 1 && (!plain || seen.insert(ancestry.parents.clone())) {
                let warnings = [
                    self.rivals(id, |owner| self.attributes_declared_by(owner)),
                    self.rivals(id, |owner| self.work_declared_by(owner)),
                    self.rivals(id, |owner| self.values_stated_by(owner, id)),
                ];
                for warning in warnings.into_iter().flatten() {
                    if reported.insert((warning.labels[1].span, warning.labels[2].span)) {
                        self.report.add(warning);
                    }
                }
            }
        }
    }

    /// A definition is its place, and what must differ for the choice to matter.
    fn rivals<K: Ord + Copy, V: PartialEq + Copy>(
        &self,
        concept: ConceptId,
        definitions: impl Fn(ConceptId) -> Vec<(K, (Span, V))>,
    ) -> Vec<Diagnostic> {
        let inherited = self.inherited(Some(concept), &self.ancestry_of(concept), definitions);
        let warning = |(_, winner, rival): Nearest<K, (Span, V)>| {
            let rival = rival.filter(|rival| rival.item.1 != winner.item.1)?;
            let (first, second) = (self.name_of(winner.owner), self.name_of(rival.owner));
            let message = format!(
                "`{}` inherits {} from `{first}`, and another from `{second}`",
                self.name_of(concept),
                self.quote(winner.item.0),
            );
            let warning = Diagnostic::warning(message).with_label(self.model.concept(concept).span, "");
            let warning = warning.with_label(winner.item.0, "this is used, since its parent is listed first");
            Some(warning.with_label(rival.item.0, "this is not"))
        };
        inherited.into_iter().filter_map(warning).collect()
    }
}
