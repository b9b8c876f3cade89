//! A Brahms value as two Promela expressions, with the set of values that it can have.

use std::collections::BTreeSet;

use brahms_model::ir::{Comparison, ConceptId, Key};

use super::code::{Code, Tag};

/// The numbers of Promela that have a negation.
pub const LARGEST: i64 = i32::MAX as i64;

/// A set of more numbers than this stands for all numbers.
const MOST_NUMBERS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub domain: Domain,
    pub tag: Code,
    /// It means something only beside the tag `Number`.
    pub number: Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain {
    pub tags: BTreeSet<Tag>,
    /// `None` for any number.
    pub numbers: Option<BTreeSet<i64>>,
}

/// One value. These are ordered as `collectall` takes them, except for texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant(pub Tag, pub i64);

impl Default for Domain {
    fn default() -> Self {
        Self { tags: BTreeSet::new(), numbers: Some(BTreeSet::new()) }
    }
}

impl Domain {
    pub fn of_numbers(numbers: Option<BTreeSet<i64>>) -> Self {
        let tags =
            if numbers.as_ref().is_some_and(BTreeSet::is_empty) { [].into() } else { [Tag::Number].into() };
        Self { tags, numbers: numbers.filter(|numbers| numbers.len() <= MOST_NUMBERS) }
    }

    pub fn union(&self, other: &Self) -> Self {
        let numbers = self.numbers.as_ref().zip(other.numbers.as_ref()).map(|(left, right)| left | right);
        Self { tags: &self.tags | &other.tags, ..Self::of_numbers(numbers) }
    }

    /// The least and the greatest number; 0 if there is none.
    pub fn bounds(&self) -> (i64, i64) {
        self.numbers.as_ref().map_or((-LARGEST, LARGEST), |numbers| {
            (numbers.first().copied().unwrap_or(0), numbers.last().copied().unwrap_or(0))
        })
    }

    pub fn concepts(&self) -> impl Iterator<Item = ConceptId> {
        self.tags.iter().filter_map(|&tag| if let Tag::Concept(concept) = tag { Some(concept) } else { None })
    }

    /// Every value, unless there are too many numbers.
    pub fn constants(&self) -> Option<Vec<Constant>> {
        let others = self.tags.iter().filter(|&&tag| tag != Tag::Number).map(|&tag| Constant(tag, 0));
        Some(
            others
                .chain(self.numbers.as_ref()?.iter().map(|&number| Constant(Tag::Number, number)))
                .collect(),
        )
    }
}

impl Constant {
    pub fn concept(concept: ConceptId) -> Self {
        Self(Tag::Concept(concept), 0)
    }

    pub fn from_key(key: Key) -> Option<Self> {
        match key {
            Key::None => None,
            Key::Integer(number) => Some(Self(Tag::Number, number)),
            Key::Text(text) => Some(Self(Tag::Text(text), 0)),
            Key::Concept(concept) => Some(Self::concept(concept)),
        }
    }

    pub fn key(self) -> Option<Key> {
        match self.0 {
            Tag::Number => Some(Key::Integer(self.1)),
            Tag::Text(text) => Some(Key::Text(text)),
            Tag::Concept(concept) => Some(Key::Concept(concept)),
            Tag::Absent | Tag::Unknown | Tag::False | Tag::True => None,
        }
    }

    pub fn term(self) -> Term {
        let numbers = (self.0 == Tag::Number).then_some(self.1).into_iter().collect();
        let domain = Domain { tags: [self.0].into(), numbers: Some(numbers) };
        Term { domain, tag: Code::tag(self.0), number: Code::number(self.1) }
    }
}

impl Term {
    /// What the domain settles is written as a constant.
    pub fn new(domain: Domain, tag: Code, number: Code) -> Self {
        let tag = match domain.tags.len() {
            0 | 1 => Code::tag(domain.tags.first().copied().unwrap_or(Tag::Absent)),
            _ => tag,
        };
        let (least, greatest) = domain.bounds();
        Self { number: if least == greatest { Code::number(least) } else { number }, tag, domain }
    }

    pub fn of(tag: Tag) -> Self {
        Constant(tag, 0).term()
    }

    pub fn concept(concept: ConceptId) -> Self {
        Self::of(Tag::Concept(concept))
    }

    pub fn integer(number: i64) -> Self {
        Constant(Tag::Number, number).term()
    }

    pub fn absent() -> Self {
        Self::of(Tag::Absent)
    }

    pub fn constant(&self) -> Option<Constant> {
        if self.domain.tags.len() != 1 {
            return None;
        }
        self.domain.constants().filter(|all| all.len() == 1).map(|all| all[0])
    }

    pub fn has(&self, tag: Tag) -> Code {
        self.has_any(|each| each == tag)
    }

    pub fn has_any(&self, wanted: impl Fn(Tag) -> bool) -> Code {
        let (yes, no): (Vec<Tag>, Vec<Tag>) = self.domain.tags.iter().partition(|&&tag| wanted(tag));
        let is = |tag| self.tag.equals(&Code::tag(tag));
        if yes.is_empty() || yes.len() <= no.len() {
            Code::any(yes.into_iter().map(is))
        } else {
            Code::all(no.into_iter().map(|tag| !is(tag)))
        }
    }

    pub fn present(&self) -> Code {
        self.has_any(|tag| tag != Tag::Absent)
    }

    pub fn is_concept(&self) -> Code {
        self.has_any(|tag| matches!(tag, Tag::Concept(_)))
    }

    /// The same term, for use where its tag is known to be a wanted one.
    pub fn given(&self, wanted: impl Fn(Tag) -> bool) -> Self {
        let tags: BTreeSet<Tag> = self.domain.tags.iter().copied().filter(|&tag| wanted(tag)).collect();
        let numbers =
            if tags.contains(&Tag::Number) { self.domain.numbers.clone() } else { Some(BTreeSet::new()) };
        Self::new(Domain { tags, numbers }, self.tag.clone(), self.number.clone())
    }

    pub fn given_present(&self) -> Self {
        self.given(|tag| tag != Tag::Absent)
    }

    pub fn given_number(&self) -> Self {
        self.given(|tag| tag == Tag::Number)
    }

    /// This if the test is true, and else the other.
    pub fn or_else(&self, test: &Code, other: &Self) -> Self {
        if test.is_true() || test.is_false() {
            return if test.is_true() { self } else { other }.clone();
        }
        let domain = self.domain.union(&other.domain);
        Self::new(domain, test.then(&self.tag, &other.tag), test.then(&self.number, &other.number))
    }

    /// The first whose test is true, where some test is known to be.
    pub fn first_of(mut options: Vec<(Code, Self)>) -> Self {
        let last = options.pop().map_or_else(Self::absent, |(_, last)| last);
        options.iter().rfold(last, |rest, (test, term)| term.or_else(test, &rest))
    }

    /// Whether the two hold the same, or are both absent.
    pub fn same(&self, other: &Self) -> Code {
        let shared: Vec<Tag> = self.domain.tags.intersection(&other.domain.tags).copied().collect();
        let tags = match shared[..] {
            [only] => self.has(only) & other.has(only),
            [] => Code::truth(false),
            _ => self.tag.equals(&other.tag),
        };
        if !shared.contains(&Tag::Number) {
            return tags;
        }
        let numbers = self.given_number().compare_numbers(Comparison::Equal, &other.given_number());
        tags & if shared.len() == 1 { numbers } else { !self.has(Tag::Number) | numbers }
    }

    /// The language's comparison, which is false if either side is absent.
    pub fn compare(&self, comparison: Comparison, other: &Self) -> Code {
        match comparison {
            Comparison::Equal if other.domain.tags.contains(&Tag::Absent) => {
                self.present() & self.same(other)
            }
            Comparison::Equal => self.same(other),
            Comparison::NotEqual => {
                self.present() & other.present() & !self.given_present().same(&other.given_present())
            }
            _ => {
                let ordered = self.given_number().compare_numbers(comparison, &other.given_number());
                self.has(Tag::Number) & other.has(Tag::Number) & ordered
            }
        }
    }

    /// Both are numbers.
    pub fn compare_numbers(&self, comparison: Comparison, other: &Self) -> Code {
        let ((least, greatest), (other_least, other_greatest)) =
            (self.domain.bounds(), other.domain.bounds());
        let mut outcomes = [
            (least < other_greatest, std::cmp::Ordering::Less),
            (least <= other_greatest && other_least <= greatest, std::cmp::Ordering::Equal),
            (greatest > other_least, std::cmp::Ordering::Greater),
        ]
        .into_iter()
        .filter(|&(possible, _)| possible)
        .map(|(_, ordering)| comparison.accepts(ordering));
        let first = outcomes.next().unwrap_or(false);
        if outcomes.all(|outcome| outcome == first) {
            Code::truth(first)
        } else {
            self.number.compare(comparison, &other.number)
        }
    }

    /// Each value that it can have, with the test for it; nothing if there are too many.
    pub fn cases(&self) -> Option<Vec<(Code, Constant)>> {
        Some(
            self.domain
                .constants()?
                .into_iter()
                .map(|constant| (self.same(&constant.term()), constant))
                .collect(),
        )
    }

    /// Each concept that it can be, with the test for it.
    pub fn concepts(&self) -> Vec<(Code, ConceptId)> {
        self.domain.concepts().map(|concept| (self.has(Tag::Concept(concept)), concept)).collect()
    }
}
