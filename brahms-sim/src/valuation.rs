//! The truth of each atom as a run goes on. Only those that the last rule may have changed are read again.

use std::collections::BTreeMap;
use std::sync::Arc;

use brahms_model::ir::{Atom, AtomId, AttributeId, ConceptId, Properties};
use brahms_semantics::{Moment, RunError, Standing, System};

#[derive(Clone)]
pub struct Valuation<'a> {
    properties: &'a Properties,
    readers: Arc<Readers>,
    /// Indexed by [`AtomId`].
    pub truths: Vec<bool>,
    /// The first error that each atom met.
    pub(crate) errors: BTreeMap<AtomId, RunError>,
    /// Atoms that may be taken for false until the state has settled.
    pub(crate) settled_only: &'a [AtomId],
    /// How many changes the system had had at the last state.
    seen: Option<u64>,
}

#[derive(Default)]
struct Readers {
    of_attribute: Vec<(AttributeId, Vec<AtomId>)>,
    /// By the performer's index.
    of_work: Vec<Vec<AtomId>>,
    of_anything: Vec<AtomId>,
}

impl<'a> Valuation<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let (mut readers, mut of_attribute) = (Readers::default(), BTreeMap::<_, Vec<_>>::new());
        for id in properties.atom_ids() {
            let atom = properties.atom(id);
            match *atom {
                Atom::Fact(_) | Atom::Believes(..) => {
                    let slots = atom.tests().flat_map(|test| test.slots());
                    slots.for_each(|slot| of_attribute.entry(slot.attribute).or_default().push(id));
                }
                Atom::Does(..) | Atom::Idle(_) if let [Some(ConceptId(who))] = atom.reads().work[..] => {
                    readers.of_work.resize(readers.of_work.len().max(who as usize + 1), Vec::new());
                    readers.of_work[who as usize].push(id);
                }
                _ => readers.of_anything.push(id),
            }
        }
        readers.of_attribute = of_attribute.into_iter().collect();
        let (truths, errors) = (vec![false; properties.atoms.len()], BTreeMap::new());
        Self { properties, readers: Arc::new(readers), truths, errors, settled_only: &[], seen: None }
    }

    /// It must be shown the state after every rule.
    pub fn update(&mut self, system: &System, moment: Moment) {
        let finished = moment == Moment::Finished;
        let standing =
            Standing { time: system.clock(), settled: finished || moment == Moment::Settled, finished };
        let Self { properties, readers, truths, errors, settled_only, seen } = self;
        let mut read = |id: AtomId| {
            let atom = properties.atom(id);
            // Who waits matters to one run only at its end.
            let is_read = !matches!(atom, Atom::Waits(_) | Atom::WaitsFrom(_))
                && (standing.settled || settled_only.binary_search(&id).is_err());
            truths[id.index()] = is_read && system.is_true(atom, standing);
            if truths[id.index()]
                && let Some(error) = system.error_of(atom)
            {
                errors.entry(id).or_insert(error);
            }
        };
        let changes = system.changes();
        let seen = std::mem::replace(seen, changes.map(|it| it.count));
        let Some((changes, seen)) = changes
            .zip(seen)
            .filter(|(it, seen)| it.to_the_work_of_another <= *seen && settled_only.is_empty())
        else {
            return properties.atom_ids().for_each(read);
        };
        if changes.count > seen {
            for (_, atoms) in readers.of_attribute.iter().filter(|it| changes.to_attribute(it.0) > seen) {
                atoms.iter().copied().for_each(&mut read);
            }
        }
        if let Moment::Rule(who, _) = moment
            && let Some(atoms) = readers.of_work.get(who.index())
        {
            atoms.iter().copied().for_each(&mut read);
        }
        readers.of_anything.iter().copied().for_each(read);
    }
}
