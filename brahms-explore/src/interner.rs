//! Numbers for distinct items.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Numbers items from 0, in the order in which they come.
#[derive(Clone, Debug)]
pub struct Interner<T> {
    pub items: Vec<T>,
    table: hashbrown::HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: hashbrown::HashTable::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    /// One whose item 0 is `first`.
    pub fn of(first: T) -> Self {
        let mut interner = Self::default();
        interner.intern(&first);
        interner
    }

    pub fn find<Q: Eq + Hash + ?Sized>(&self, item: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        self.table.find(FxBuildHasher.hash_one(item), |&id| self.items[id as usize].borrow() == item).copied()
    }

    pub fn intern(&mut self, item: &T) -> u32 {
        self.find::<T>(item).unwrap_or_else(|| {
            let (id, items) = (self.items.len() as u32, &mut self.items);
            items.push(item.clone());
            let hash = |&id: &u32| FxBuildHasher.hash_one(&items[id as usize]);
            self.table.insert_unique(hash(&id), id, hash);
            id
        })
    }
}
