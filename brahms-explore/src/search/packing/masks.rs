//! Rows of bits as turns and their caches keep them. A turn touches few cells, however many a state has.

use std::hash::Hash;

use smallvec::SmallVec;

use super::bits::{self, Bits, Wide};

/// A narrow row is its own mask, and a wide one is kept as [`Sparse`].
pub trait Mask<B: Bits>: Clone + Eq + Hash + Send + 'static {
    fn empty() -> Self;

    /// At least those that are not zero, each with its index, in order.
    fn words(&self) -> impl Iterator<Item = (usize, u64)>;

    fn word(&self, index: usize) -> u64;

    fn add_word(&mut self, index: usize, word: u64);

    fn flip_word(&mut self, index: usize, word: u64);

    /// Becomes the bits of `state` that are under `mask`.
    fn select(&mut self, mask: &Self, state: &B);

    /// Whether that would leave it as it is.
    fn is_selected(&self, mask: &Self, state: &B) -> bool;

    /// Of the bits of a state that are under it.
    fn hash_of(&self, state: &B, salt: u64) -> u64;

    /// The same, if it is those bits.
    fn own_hash(&self, salt: u64) -> u64;

    /// Beyond its own size.
    fn bytes(&self) -> usize;

    #[inline]
    fn of(row: &B) -> Self {
        Self::of_words(row.as_ref().iter().copied().enumerate())
    }

    #[inline]
    fn of_words(words: impl Iterator<Item = (usize, u64)>) -> Self {
        let mut mask = Self::empty();
        words.for_each(|(index, word)| mask.add_word(index, word));
        mask
    }

    /// Those of its bits that something else has too, given the word of that at each index.
    #[inline]
    fn and_with(&self, other: impl Fn(usize) -> u64) -> Self {
        Self::of_words(self.words().map(|(index, word)| (index, word & other(index))))
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.words().all(|(_, word)| word == 0)
    }

    #[inline]
    fn bits(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(|(index, word)| [word].ones().map(move |bit| index * 64 + bit))
    }

    #[inline]
    fn add_bit(&mut self, bit: usize) {
        self.add_word(bit / 64, 1 << (bit % 64));
    }

    #[inline]
    fn put_bit(&mut self, bit: usize, on: bool) {
        self.flip_word(bit / 64, u64::from(self.has_bit(bit) != on) << (bit % 64));
    }

    #[inline]
    fn has_bit(&self, bit: usize) -> bool {
        self.word(bit / 64) >> (bit % 64) & 1 != 0
    }

    #[inline]
    fn include(&mut self, other: &Self) {
        other.words().for_each(|(index, word)| self.add_word(index, word));
    }

    #[inline]
    fn flip(&mut self, other: &Self) {
        other.words().for_each(|(index, word)| self.flip_word(index, word));
    }

    #[inline]
    fn flip_in(&self, row: &mut B) {
        self.words().for_each(|(index, word)| row.as_mut()[index] ^= word);
    }

    #[inline]
    fn add_to(&self, row: &mut B) {
        self.words().for_each(|(index, word)| row.as_mut()[index] |= word);
    }

    #[inline]
    fn remove_from(&self, row: &mut B) {
        self.words().for_each(|(index, word)| row.as_mut()[index] &= !word);
    }

    /// Moves those of its bits that one row has to another.
    #[inline]
    fn transfer(&self, from: &mut B, to: &mut B) {
        self.words().for_each(|(index, word)| to.as_mut()[index] |= from.as_ref()[index] & word);
        self.remove_from(from);
    }

    #[inline]
    fn meets_row(&self, row: &B) -> bool {
        self.words().fold(0, |common, (index, word)| common | word & row.as_ref()[index]) != 0
    }

    /// Whether two rows have the same bits under it.
    #[inline]
    fn agrees(&self, left: &B, right: &B) -> bool {
        self.words().fold(0, |any, (index, word)| any | word & (left.as_ref()[index] ^ right.as_ref()[index]))
            == 0
    }

    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        self.words().fold(0, |common, (index, word)| common | word & other.word(index)) != 0
    }
}

impl<const WORDS: usize> Mask<Self> for [u64; WORDS] {
    #[inline]
    fn empty() -> Self {
        [0; WORDS]
    }

    #[inline]
    fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        (0..WORDS).map(|index| (index, self[index]))
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        self[index]
    }

    #[inline]
    fn add_word(&mut self, index: usize, word: u64) {
        self[index] |= word;
    }

    #[inline]
    fn flip_word(&mut self, index: usize, word: u64) {
        self[index] ^= word;
    }

    #[inline]
    fn select(&mut self, mask: &Self, state: &Self) {
        *self = state.and(mask);
    }

    #[inline]
    fn is_selected(&self, mask: &Self, state: &Self) -> bool {
        self.xor(&state.and(mask)).is_zero()
    }

    #[inline]
    fn hash_of(&self, state: &Self, salt: u64) -> u64 {
        bits::hash(&state.and(self), salt)
    }

    fn own_hash(&self, salt: u64) -> u64 {
        bits::hash(self, salt)
    }

    fn bytes(&self) -> usize {
        0
    }
}

/// The words that are not zero, each after its index.
#[derive(PartialEq, Eq, Hash)]
pub struct Sparse(SmallVec<[(usize, u64); 2]>);

impl Clone for Sparse {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Sparse {
    #[inline]
    fn change(&mut self, index: usize, word: u64, combine: impl Fn(u64, u64) -> u64) {
        if word == 0 {
            return;
        }
        match self.0.binary_search_by_key(&index, |it| it.0) {
            Ok(place) => match combine(self.0[place].1, word) {
                0 => drop(self.0.remove(place)),
                word => self.0[place].1 = word,
            },
            Err(place) => self.0.insert(place, (index, word)),
        }
    }

    #[inline]
    fn under<'a>(&'a self, state: &'a [u64]) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().map(|&(index, word)| (index, word & state[index])).filter(|&(_, word)| word != 0)
    }

    #[inline]
    fn hash_words(words: impl Iterator<Item = (usize, u64)>, salt: u64) -> u64 {
        let each = words.map(|(index, word)| bits::hash(&[word], index as u64));
        bits::hash(&[each.fold(0, u64::wrapping_add)], salt)
    }
}

impl<const INLINE: usize> Mask<Wide<INLINE>> for Sparse {
    fn empty() -> Self {
        Self(SmallVec::new())
    }

    #[inline]
    fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().copied()
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        self.0.binary_search_by_key(&index, |it| it.0).map_or(0, |place| self.0[place].1)
    }

    #[inline]
    fn add_word(&mut self, index: usize, word: u64) {
        self.change(index, word, |own, word| own | word);
    }

    #[inline]
    fn flip_word(&mut self, index: usize, word: u64) {
        self.change(index, word, |own, word| own ^ word);
    }

    #[inline]
    fn select(&mut self, mask: &Self, state: &Wide<INLINE>) {
        self.0.clear();
        self.0.extend(mask.under(state.as_ref()));
    }

    #[inline]
    fn is_selected(&self, mask: &Self, state: &Wide<INLINE>) -> bool {
        mask.under(state.as_ref()).eq(self.0.iter().copied())
    }

    #[inline]
    fn hash_of(&self, state: &Wide<INLINE>, salt: u64) -> u64 {
        Self::hash_words(self.under(state.as_ref()), salt)
    }

    fn own_hash(&self, salt: u64) -> u64 {
        Self::hash_words(self.0.iter().copied(), salt)
    }

    fn bytes(&self) -> usize {
        usize::from(self.0.spilled()) * self.0.capacity() * size_of::<(usize, u64)>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each operation gives, as plain words.
    fn results<B: Bits>(rows: [[u64; 4]; 3]) -> (Vec<Vec<u64>>, [bool; 4]) {
        let [one, other, state] = rows.map(|words| {
            let mut row = B::zero(4);
            row.as_mut().copy_from_slice(&words);
            row
        });
        let (mask, mut both, mut key) = (B::Mask::of(&one), B::Mask::of(&other), B::Mask::of(&state));
        let tests = [mask.overlaps(&both), mask.meets_row(&state), both.is_selected(&mask, &state)];
        both.include(&mask);
        key.select(&mask, &state);
        assert!(key.is_selected(&mask, &state) && key.own_hash(7) == mask.hash_of(&state, 7));
        let (mut from, mut to) = (state.clone(), other.clone());
        mask.transfer(&mut from, &mut to);
        let mut flipped = both.clone();
        flipped.flip(&key);
        flipped.put_bit(64, tests[0]);
        flipped.flip_in(&mut to);
        let mut row = B::zero(4);
        flipped.bits().for_each(|bit| row.put(bit, true));
        assert!(flipped == B::Mask::of(&row) && flipped.is_empty() == row.is_zero());
        let words = |mask: &B::Mask| Vec::from_iter((0..4).map(|index| mask.word(index)));
        (
            vec![words(&both), words(&key), from.as_ref().to_vec(), to.as_ref().to_vec()],
            [tests[0], tests[1], tests[2], key.is_selected(&both, &state)],
        )
    }

    #[test]
    fn a_sparse_mask_does_what_a_plain_one_does() {
        for case in 0..5000 {
            let word = |place: u64| [0, 0, 1, 2, 3][bits::hash(&[case], place) as usize % 5];
            let rows = [0, 4, 8].map(|first| [0, 1, 2, 3].map(|offset| word(first + offset)));
            assert_eq!(results::<Wide<2>>(rows), results::<[u64; 4]>(rows));
        }
    }
}
