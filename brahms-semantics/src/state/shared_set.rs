//! A set that only ever changes a little, and of which a search keeps every version.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use imbl::OrdSet;
use rustc_hash::FxBuildHasher;

/// Copies share their memory. To copy or hash one costs nothing, and to compare two costs only what they do not share.
#[derive(Clone)]
pub struct SharedSet<T> {
    items: OrdSet<T>,
    /// The sum of their hashes.
    digest: u64,
}

impl<T: Clone + Ord + Hash> SharedSet<T> {
    pub fn insert(&mut self, item: T) {
        let hash = FxBuildHasher.hash_one(&item);
        if self.items.insert(item).is_none() {
            // The hash is nearly linear, so plain sums of it would often agree.
            self.digest = self.digest.wrapping_add(hash.wrapping_mul(hash.rotate_left(29) | 1));
        }
    }
}

impl<T> std::ops::Deref for SharedSet<T> {
    type Target = OrdSet<T>;

    fn deref(&self) -> &OrdSet<T> {
        &self.items
    }
}

impl<T> Default for SharedSet<T> {
    fn default() -> Self {
        Self { items: OrdSet::new(), digest: 0 }
    }
}

impl<T: Clone + Ord + Hash> FromIterator<T> for SharedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut set = Self::default();
        items.into_iter().for_each(|item| set.insert(item));
        set
    }
}

impl<T: Ord> PartialEq for SharedSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && (self.items.ptr_eq(&other.items) || self.items == other.items)
    }
}

impl<T: Ord> Eq for SharedSet<T> {}

impl<T> Hash for SharedSet<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

impl<T: Ord + fmt::Debug> fmt::Debug for SharedSet<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use imbl::ordset::DiffItem;

    use super::*;

    #[test]
    fn versions_differ_just_where_plain_sets_do() {
        let mut versions = vec![(SharedSet::default(), BTreeSet::new())];
        for step in 1..1500_usize {
            let (mut shared, mut plain) = versions[step - 1 - step * 7 % 3 % step].clone();
            shared.insert(step * 37 % 701);
            plain.insert(step * 37 % 701);
            assert_eq!(shared, plain.iter().rev().copied().collect());
            for (other, others) in versions.iter().rev().step_by(1 + step / 5) {
                let differing = shared.diff(other).map(|(DiffItem::Add(item) | DiffItem::Remove(item))| item);
                assert!(differing.eq(plain.symmetric_difference(others)));
                assert_eq!(shared == *other, plain == *others);
            }
            versions.push((shared, plain));
        }
    }
}
