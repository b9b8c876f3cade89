//! What a question says once members have traded places.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Alike;
use crate::ir::{Atom, AtomId, ConceptId, Formula, Permutation, Properties};

pub struct Mirror<'p> {
    properties: &'p Properties,
    /// Of atoms that say the same, the first.
    ids: FxHashMap<Atom, AtomId>,
}

impl<'p> Mirror<'p> {
    pub fn new(properties: &'p Properties) -> Self {
        let mut ids = FxHashMap::default();
        for id in properties.atom_ids() {
            ids.entry(properties.atom(id).renamed(&mut |concept| concept)).or_insert(id);
        }
        Self { properties, ids }
    }

    /// Of those who are alike, the sets whose swapping changes only the order of each list.
    pub fn keeping(&self, alike: &Alike, lists: &[Vec<Formula>]) -> Alike {
        let images = |list: &[Formula], permutation: &Permutation| {
            let mut images = list.iter().map(|it| self.image(it, permutation)).collect::<Option<Vec<_>>>()?;
            images.sort_unstable();
            Some(images)
        };
        let lists: Vec<_> = lists.iter().map(|list| (list, images(list, &Permutation::default()))).collect();
        let keeps =
            |permutation: &Permutation| lists.iter().all(|(list, own)| images(list, permutation) == *own);
        let mut mentions = FxHashMap::<_, usize>::default();
        for formula in lists.iter().flat_map(|(list, _)| *list) {
            self.members_of(formula).into_iter().for_each(|member| *mentions.entry(member).or_default() += 1);
        }
        let mut sets = Vec::new();
        for set in alike.split(|member| mentions.get(&member).copied(), |_, _| true).0 {
            if !mentions.contains_key(&set[0]) || generators(&set).iter().all(keeps) {
                sets.push(set);
            } else {
                sets.extend(
                    Alike(vec![set]).split(|_| (), |one, other| keeps(&Permutation::swap(one, other))).0,
                );
            }
        }
        Alike(sets)
    }

    /// The same for formulas that differ only in which alike members they name.
    pub fn pattern(&self, alike: &Alike, formula: &Formula) -> (Formula, Vec<Atom>) {
        let mut met: Vec<ConceptId> = Vec::new();
        let mut rename = |concept: ConceptId| {
            let Some(set) = alike.set_of(concept) else { return concept };
            if !met.contains(&concept) {
                met.push(concept);
            }
            set[met
                .iter()
                .take_while(|&&it| it != concept)
                .filter(|it| set.binary_search(it).is_ok())
                .count()]
        };
        let (mut pattern, mut atoms) = (formula.clone(), Vec::new());
        pattern.replace_atoms(&mut |atom| {
            atoms.push(self.properties.atom(atom).renamed(&mut rename));
            Formula::Atom(AtomId(0))
        });
        (pattern, atoms)
    }

    /// Each image of a formula that has one under every swap of those who are alike.
    pub fn orbit(&self, alike: &Alike, formula: &Formula) -> Vec<Formula> {
        let generators: Vec<_> = alike.0.iter().flat_map(|set| generators(set)).collect();
        let (mut orbit, mut open) = (BTreeSet::new(), vec![formula.clone()]);
        while let Some(formula) = open.pop() {
            let images = generators.iter().filter_map(|permutation| self.image(&formula, permutation));
            open.extend(images.filter(|image| orbit.insert(image.clone())));
        }
        orbit.into_iter().chain([formula.clone()]).collect()
    }

    /// Of atoms that say the same, the first.
    pub fn first(&self, atom: AtomId) -> AtomId {
        self.ids[&self.properties.atom(atom).renamed(&mut |concept| concept)]
    }

    /// With the operands of each `and` and `or` in order. `None` if it needs an atom that the question lacks.
    fn image(&self, formula: &Formula, permutation: &Permutation) -> Option<Formula> {
        let (mut image, mut is_whole) = (formula.clone(), true);
        image.replace_atoms(&mut |atom| {
            let Some(named) = self.properties.atoms.get(atom.index()) else { return Formula::Atom(atom) };
            let found = self.ids.get(&named.atom.renamed(&mut |concept| permutation.of(concept)));
            is_whole &= found.is_some();
            Formula::Atom(found.copied().unwrap_or(atom))
        });
        sort(&mut image);
        is_whole.then_some(image)
    }

    fn members_of(&self, formula: &Formula) -> Vec<ConceptId> {
        let mut members = Vec::new();
        for named in formula.atoms().into_iter().filter_map(|atom| self.properties.atoms.get(atom.index())) {
            named.atom.renamed(&mut |concept| {
                members.push(concept);
                concept
            });
        }
        members
    }
}

/// A swap and a rotation, which between them make every permutation.
fn generators(set: &[ConceptId]) -> [Permutation; 2] {
    [
        Permutation::swap(set[0], set[1]),
        Permutation::new(set.iter().copied().zip(set.iter().copied().cycle().skip(1))),
    ]
}

fn sort(formula: &mut Formula) {
    formula.operands_mut().into_iter().for_each(sort);
    if let Formula::And(all) | Formula::Or(all) = formula {
        all.sort_unstable();
    }
}
