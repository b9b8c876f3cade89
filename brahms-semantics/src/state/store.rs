//! A sparse set of slots with their values.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use brahms_model::ir::{AttributeId, ConceptId, Key, Slot, Value};

use super::Region;

/// One performer's beliefs, or the facts about one concept. It lists its slots in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Store {
    few: Vec<(Slot, Value)>,
    /// Takes over from `few` once inserting there would be slow.
    many: Option<Box<Many>>,
}

#[derive(Clone, Debug, Default)]
struct Many {
    slots: BTreeMap<Slot, Value>,
    /// Those whose key is a concept: that, the subject and the attribute.
    by_key: BTreeSet<(ConceptId, ConceptId, AttributeId)>,
}

impl Many {
    fn set(&mut self, slot: Slot, value: Option<Value>) -> Option<Value> {
        let old = match value {
            Some(value) => self.slots.insert(slot, value),
            None => self.slots.remove(&slot),
        };
        match (slot.key, old, value) {
            (Key::Concept(key), None, Some(_)) => self.by_key.insert((key, slot.subject, slot.attribute)),
            (Key::Concept(key), Some(_), None) => self.by_key.remove(&(key, slot.subject, slot.attribute)),
            _ => false,
        };
        old
    }

    /// Those from `first` to `last`, or at least those of them that have this key.
    fn between(&self, first: Slot, last: Slot, key: Option<Key>) -> impl Iterator<Item = (Slot, Value)> {
        let key = if let Some(Key::Concept(key)) = key { Some(key) } else { None };
        let keyed = key.into_iter().flat_map(move |key| {
            self.by_key.range((key, first.subject, first.attribute)..=(key, last.subject, last.attribute))
        });
        let keyed = keyed.map(|&(key, subject, attribute)| Slot::pair(subject, attribute, key));
        let all = key.is_none().then(|| self.slots.range(first..=last)).into_iter().flatten();
        keyed.map(|slot| (slot, self.slots[&slot])).chain(all.map(|(&slot, &value)| (slot, value)))
    }
}

const FEW: usize = 32;

impl Store {
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Value> {
        match &self.many {
            None => self.position(slot).map(|index| self.few[index].1),
            Some(many) => many.slots.get(&slot).copied(),
        }
    }

    /// The same, for an attribute that has no keys.
    #[inline(always)]
    pub(crate) fn get_plain(&self, subject: ConceptId, attribute: AttributeId) -> Option<&Value> {
        match self.few.iter().find(|(held, _)| stem(held) == stem(&Slot::plain(subject, attribute))) {
            Some((_, value)) => Some(value),
            None => self.many.as_ref()?.slots.get(&Slot::plain(subject, attribute)),
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        super::prefetch(self.few.as_ptr(), 4);
    }

    /// Sets or removes a slot, and returns what it held.
    #[inline(always)]
    pub fn set(&mut self, slot: Slot, value: Option<Value>) -> Option<Value> {
        match (self.position(slot), value) {
            (Some(index), Some(value)) => Some(std::mem::replace(&mut self.few[index].1, value)),
            (Some(index), None) => Some(self.few.remove(index).1),
            (None, Some(value)) => self.insert(slot, value),
            (None, None) => self.many.as_mut()?.set(slot, None),
        }
    }

    pub fn len(&self) -> usize {
        self.many.as_ref().map_or(self.few.len(), |many| many.slots.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, Value)> {
        self.within(Region::ALL)
    }

    pub fn within(&self, region: Region) -> impl Iterator<Item = (Slot, Value)> {
        let first = Slot {
            subject: region.subject.unwrap_or(ConceptId(0)),
            attribute: region.subject.and(region.attribute).unwrap_or(AttributeId(0)),
            key: Key::None,
        };
        let last = Slot {
            subject: region.subject.unwrap_or(ConceptId(u32::MAX)),
            attribute: region.subject.and(region.attribute).unwrap_or(AttributeId(u32::MAX)),
            key: Key::Concept(ConceptId(u32::MAX)),
        };
        let many = self.many.iter().flat_map(move |many| many.between(first, last, region.key));
        let all = self.few.iter().copied().chain(many);
        all.filter(move |&(slot, _)| region.contains(slot))
    }

    #[inline(always)]
    fn position(&self, slot: Slot) -> Option<usize> {
        self.few.iter().position(|(held, _)| stem(held) == stem(&slot) && held.key == slot.key)
    }

    fn insert(&mut self, slot: Slot, value: Value) -> Option<Value> {
        if self.few.len() == FEW {
            let many = self.many.insert(Box::default());
            std::mem::take(&mut self.few)
                .into_iter()
                .for_each(|(slot, value)| _ = many.set(slot, Some(value)));
        }
        if let Some(many) = &mut self.many {
            return many.set(slot, Some(value));
        }
        let index = self.few.partition_point(|(held, _)| *held < slot);
        self.few.reserve_exact(1 + self.few.len() / 4);
        self.few.insert(index, (slot, value));
        None
    }
}

/// All of a slot but its key, which can then be compared in one go.
#[inline(always)]
fn stem(slot: &Slot) -> u64 {
    u64::from(slot.attribute.0) << 32 | u64::from(slot.subject.0)
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other.iter())
    }
}

impl Eq for Store {}

impl Hash for Store {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.len().hash(hasher);
        self.iter().for_each(|entry| entry.hash(hasher));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_behaves_as_a_sorted_map_at_any_size() {
        let mut store = Store::default();
        let mut expected = BTreeMap::new();
        for step in 0..600_u32 {
            let slot = Slot {
                subject: ConceptId(step * 7 % 5),
                attribute: AttributeId(step * 5 % 3),
                key: match step * 3 % 11 {
                    key @ ..6 => Key::Integer(i64::from(key) - 3),
                    key => Key::Concept(ConceptId(key)),
                },
            };
            let value = (step % 4 != 3).then_some(Value::Integer(step.into()));
            let held = match value {
                Some(value) => expected.insert(slot, value),
                None => expected.remove(&slot),
            };
            assert_eq!(store.set(slot, value), held);
            assert_eq!(store.get(slot), value);
            for region in [
                Region::ALL,
                Region::whole(slot.subject, slot.attribute),
                Region::about(slot.subject),
                Region { key: Some(slot.key), ..Region::ALL },
                Region { key: Some(slot.key), ..Region::about(slot.subject) },
            ] {
                let inside = expected.iter().map(|(&slot, &value)| (slot, value));
                assert!(store.within(region).eq(inside.filter(|(slot, _)| region.contains(*slot))));
            }
        }
        assert!(store.len() > FEW);
    }
}
