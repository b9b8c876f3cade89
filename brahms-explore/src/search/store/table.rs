//! The stored states, numbered in the order of their discovery.

use crate::search::packing::bits;

/// States lie end to end, and an open-addressed index finds them. Each entry of the index has a state's
/// number in its low bits and some of its hash in the rest, so a look-up seldom reads a wrong state.
pub struct Table {
    /// The words of each state.
    pub stride: usize,
    words: Vec<u64>,
    count: usize,
    index: Vec<u32>,
}

/// The index numbers states in 32 bits.
pub const MOST_STATES: usize = 3_000_000_000;

impl Table {
    /// State 0 stands for the start, which is not settled, and so is never found.
    pub fn new() -> Self {
        Self { stride: 1, words: vec![0], count: 1, index: vec![0; 1 << 10] }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn states(&self, range: std::ops::Range<usize>) -> &[u64] {
        &self.words[range.start * self.stride..range.end * self.stride]
    }

    /// The bytes that making room for more states, of so many words, would add.
    pub fn bytes_to_reserve(&self, states: usize, stride: usize) -> u64 {
        let index = (self.index_size(states) - self.index.len()) * size_of::<u32>();
        (index + ((self.count + states) * stride.max(self.stride) - self.words.len()) * size_of::<u64>())
            as u64
    }

    pub fn reserve(&mut self, states: usize, stride: usize) {
        if stride > self.stride {
            self.words.resize(self.count * stride, 0);
            for state in (0..self.count).rev() {
                self.words.copy_within(state * self.stride..(state + 1) * self.stride, state * stride);
                self.words[state * stride + self.stride..(state + 1) * stride].fill(0);
            }
            self.stride = stride;
        }
        let size = self.index_size(states);
        if size > self.index.len() {
            // The old index goes first, so that the two never take memory together.
            self.index = Vec::new();
            self.index = vec![0; size];
            let mut hashes = Vec::new();
            for first in (1..self.count).step_by(256) {
                hashes.clear();
                let states = self.states(first..self.count.min(first + 256));
                hashes.extend(states.chunks_exact(self.stride).map(|state| bits::hash(state, 0)));
                self.fetch(&hashes);
                for (&hash, number) in hashes.iter().zip(first as u32..) {
                    if let Err(place) = self.probe(hash, |_| false) {
                        self.index[place] = self.tag(hash) | number;
                    }
                }
            }
        }
    }

    /// Reads where these hashes lead all at once, so that the waits for memory overlap.
    #[inline]
    pub fn fetch(&self, hashes: &[u64]) {
        let mask = self.index.len() - 1;
        std::hint::black_box(hashes.iter().fold(0, |any, &hash| any | self.index[hash as usize & mask]));
    }

    /// The number of a state, which is added if it is new. Room must have been reserved.
    #[inline]
    pub fn insert(&mut self, state: &[u64], hash: u64) -> u32 {
        self.probe(hash, |stored| bits::same(stored, state)).unwrap_or_else(|place| {
            self.index[place] = self.tag(hash) | self.count as u32;
            self.words.extend((0..self.stride).map(|word| state.get(word).copied().unwrap_or(0)));
            self.count += 1;
            self.count as u32 - 1
        })
    }

    pub fn find(&self, state: &[u64], hash: u64) -> Option<u32> {
        self.probe(hash, |stored| bits::same(stored, state)).ok()
    }

    /// Frees the index. Nothing can be found or added afterwards.
    pub fn close(&mut self) {
        self.index = vec![0];
    }

    /// The number of the state that `accepts`, or else the free place for it.
    #[inline]
    fn probe(&self, hash: u64, accepts: impl Fn(&[u64]) -> bool) -> Result<u32, usize> {
        let (mask, tag) = (self.index.len() - 1, self.tag(hash));
        let mut place = hash as usize & mask;
        loop {
            let entry = self.index[place];
            if entry == 0 {
                return Err(place);
            }
            let number = (entry ^ tag) as usize;
            if number <= mask && accepts(self.states(number..number + 1)) {
                return Ok(number as u32);
            }
            place = (place + 1) & mask;
        }
    }

    #[inline]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !((self.index.len() - 1) as u32)
    }

    fn index_size(&self, more: usize) -> usize {
        ((self.count + more) * 4 / 3 + 1).next_power_of_two().max(self.index.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_keep_their_numbers_as_they_grow_wider_and_more() {
        let mut table = Table::new();
        let states: Vec<Vec<u64>> =
            (1..5000).map(|it| (0..=it / 2000).map(|word| it + word).collect()).collect();
        for (state, number) in states.iter().zip(1..) {
            table.reserve(1, state.len());
            assert_eq!(table.insert(state, bits::hash(state, 0)), number);
        }
        assert!(
            states
                .iter()
                .zip(1..)
                .all(|(state, number)| table.find(state, bits::hash(state, 0)) == Some(number))
        );
    }

    #[test]
    fn states_with_one_hash_stay_apart() {
        let mut table = Table::new();
        assert_eq!([[7], [8], [7]].map(|state| table.insert(&state, 1)), [1, 2, 1]);
    }
}
