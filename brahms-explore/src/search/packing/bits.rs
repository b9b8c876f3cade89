//! Rows of bits: packed states, masks over them, and sets of performers.

use std::hash::Hash;

use smallvec::SmallVec;

use super::masks::{Mask, Sparse};

/// Arrays serve the common narrow states, and [`Wide`] the rest.
/// Rows that meet in an operation have the same length.
pub trait Bits: Clone + Eq + Hash + Send + AsRef<[u64]> + AsMut<[u64]> + 'static {
    /// A set of actors that goes with states of this width.
    type Actors: Bits;
    type Mask: Mask<Self>;

    fn zero(words: usize) -> Self;

    #[inline]
    fn combine(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = self.clone();
        result
            .as_mut()
            .iter_mut()
            .zip(other.as_ref())
            .for_each(|(word, &other)| *word = combine(*word, other));
        result
    }

    #[inline]
    fn and(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left & right)
    }

    #[inline]
    fn or(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left | right)
    }

    #[inline]
    fn xor(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left ^ right)
    }

    #[inline]
    fn without(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left & !right)
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.as_mut().iter_mut().zip(other.as_ref()).for_each(|(word, other)| *word |= other);
    }

    /// Replaces the bits under `mask` by `values`, which has no others.
    #[inline]
    fn overwrite(&mut self, mask: &Self, values: &Self) {
        let each = self.as_mut().iter_mut().zip(mask.as_ref()).zip(values.as_ref());
        each.for_each(|((word, mask), values)| *word = *word & !mask | values);
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        self.as_ref().iter().zip(other.as_ref()).fold(0, |common, (left, right)| common | left & right) != 0
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.as_ref().iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    fn has(&self, bit: usize) -> bool {
        self.as_ref()[bit / 64] >> (bit % 64) & 1 != 0
    }

    #[inline]
    fn put(&mut self, bit: usize, on: bool) {
        let word = &mut self.as_mut()[bit / 64];
        *word = *word & !(1 << (bit % 64)) | u64::from(on) << (bit % 64);
    }

    /// Clears the lowest bit that is set, and returns its place.
    #[inline]
    fn pop(&mut self) -> Option<usize> {
        let (index, word) = self.as_mut().iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(index * 64 + bit)
    }

    #[inline]
    fn ones(&self) -> impl Iterator<Item = usize> + use<Self> {
        let (mut left, mut index) = (self.clone(), 0);
        std::iter::from_fn(move || {
            index += left.as_ref()[index..].iter().position(|&word| word != 0)?;
            let word = &mut left.as_mut()[index];
            let bit = word.trailing_zeros() as usize;
            *word &= *word - 1;
            Some(index * 64 + bit)
        })
    }
}

impl<const WORDS: usize> Bits for [u64; WORDS] {
    type Actors = [u64; 1];
    type Mask = Self;

    #[inline]
    fn zero(_words: usize) -> Self {
        [0; WORDS]
    }
}

/// For the states that are wider than any array, though most are not by much. Rows are copied all the time.
#[derive(PartialEq, Eq, Hash)]
pub struct Wide<const INLINE: usize>(SmallVec<[u64; INLINE]>);

impl<const INLINE: usize> Bits for Wide<INLINE> {
    type Actors = Wide<2>;
    type Mask = Sparse;

    fn zero(words: usize) -> Self {
        Self(SmallVec::from_elem(0, words))
    }
}

impl<const INLINE: usize> Clone for Wide<INLINE> {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl<const INLINE: usize> AsRef<[u64]> for Wide<INLINE> {
    #[inline]
    fn as_ref(&self) -> &[u64] {
        &self.0
    }
}

impl<const INLINE: usize> AsMut<[u64]> for Wide<INLINE> {
    #[inline]
    fn as_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

/// Trailing zero words do not change it, so a state keeps its hash as the layout grows.
#[inline]
pub fn hash(words: &[u64], salt: u64) -> u64 {
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    let (mut sum, mut multiplier) = (salt.wrapping_mul(0xd6e8_feb8_6659_fd93), 0x9e37_79b9_7f4a_7c15_u64);
    for &word in words {
        sum = sum.wrapping_add(fold(word, multiplier));
        multiplier = multiplier.wrapping_mul(0xd134_2543_de82_ef95);
    }
    fold(sum, 0xa076_1d64_78bd_642f)
}

/// Words beyond the shorter row are zero in the longer, or the rows differ.
#[inline]
pub fn same(left: &[u64], right: &[u64]) -> bool {
    let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    short.iter().zip(long).all(|(left, right)| left == right)
        && long[short.len()..].iter().all(|&word| word == 0)
}
