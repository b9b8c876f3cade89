//! The decisions behind each edge, kept only while a path is being explained.

use crate::space::Decision;

/// A list of decisions. While nothing is explained, every note is the empty one, and costs a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Note(u32);

#[derive(Default)]
pub struct Notes {
    pub wanted: bool,
    entries: Vec<Entry>,
}

enum Entry {
    Then(Note, Decision),
    Join(Note, Note),
}

impl Notes {
    #[inline]
    pub fn then(&mut self, first: Note, decision: Decision) -> Note {
        if self.wanted { self.add(Entry::Then(first, decision)) } else { first }
    }

    #[inline]
    pub fn join(&mut self, first: Note, second: Note) -> Note {
        if self.wanted { self.add(Entry::Join(first, second)) } else { first }
    }

    pub fn decisions(&self, note: Note) -> Vec<Decision> {
        let (mut backwards, mut waiting) = (Vec::new(), vec![note]);
        while let Some(Note(number)) = waiting.pop() {
            match number.checked_sub(1).map(|index| &self.entries[index as usize]) {
                Some(&Entry::Then(first, decision)) => {
                    backwards.push(decision);
                    waiting.push(first);
                }
                Some(&Entry::Join(first, second)) => waiting.extend([first, second]),
                None => {}
            }
        }
        backwards.reverse();
        backwards.shrink_to_fit();
        backwards
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// No note may be in use.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[cold]
    fn add(&mut self, entry: Entry) -> Note {
        self.entries.push(entry);
        Note(self.entries.len() as u32)
    }
}
