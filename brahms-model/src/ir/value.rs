//! Values, and the slots that hold them.

use serde::Serialize;
use serde::de::{Deserialize, Deserializer, Error};

/// Whole seconds.
pub type Time = u64;

/// To begin an activity that could last longer is a run-time error.
pub const LONGEST_DURATION: Time = brahms_syntax::limits::MAX_SECONDS;

/// A concept. Declared ones count up in declaration order, and those created in a run follow on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ConceptId(pub u32);

impl ConceptId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name together with its [`super::AttributeKind`], whichever concepts declare it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AttributeId(pub u32);

impl AttributeId {
    pub const LOCATION: Self = Self(0);
    pub const GESTURE: Self = Self(1);
    pub const CONTAINS: Self = Self(2);
}

/// A symbol, or the string of the same spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TextId(pub u32);

impl TextId {
    pub const BUILT_IN: [&str; 5] = ["none", "start", "end", "new", "copy"];
    pub const NONE: Self = Self(0);
    pub const START: Self = Self(1);
    pub const END: Self = Self(2);
    pub const NEW: Self = Self(3);
    pub const COPY: Self = Self(4);
}

/// `==` and `Ord` compare representations, for storage. The language's comparisons are in `rules`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
// A tag of a whole word lets it be copied as two words, which the rules do all the time.
#[repr(u64)]
pub enum Value {
    Unknown,
    Boolean(bool),
    Integer(i64),
    Double(Double),
    Text(TextId),
    Concept(ConceptId),
}

impl Value {
    /// The most binary digits of a code.
    pub const DIGITS: u8 = 67;

    /// A number for what a slot holds, which is small for a small value.
    pub fn code(value: Option<Self>) -> u128 {
        let (kind, rest) = match value {
            None => (0, 0),
            Some(Self::Unknown) => (1, 0),
            Some(Self::Boolean(truth)) => (2, truth.into()),
            Some(Self::Integer(number)) => (3, (number << 1 ^ number >> 63) as u64),
            Some(Self::Double(number)) => (4, number.0.to_bits()),
            Some(Self::Text(text)) => (5, text.0.into()),
            Some(Self::Concept(concept)) => (6, concept.0.into()),
        };
        u128::from(rest) << 3 | kind
    }

    pub fn of_code(code: u128) -> Option<Self> {
        let rest = (code >> 3) as u64;
        Some(match code & 7 {
            1 => Self::Unknown,
            2 => Self::Boolean(rest == 1),
            3 => Self::Integer((rest >> 1) as i64 ^ -((rest & 1) as i64)),
            4 => Self::Double(Double::new(f64::from_bits(rest))?),
            5 => Self::Text(TextId(rest as u32)),
            6 => Self::Concept(ConceptId(rest as u32)),
            _ => return None,
        })
    }

    /// One value that stands for all those of its kind.
    pub fn placeholder(self) -> Self {
        match self {
            Self::Unknown => self,
            Self::Boolean(_) => Self::Boolean(false),
            Self::Integer(_) => Self::Integer(0),
            Self::Double(_) => Self::Double(Double(0.0)),
            Self::Text(_) => Self::Text(TextId::NONE),
            Self::Concept(_) => Self::Concept(ConceptId(0)),
        }
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(number as f64),
            Self::Double(number) => Some(number.get()),
            _ => None,
        }
    }
}

/// A finite number with one zero, so that equal numbers have equal bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Double(f64);

impl Double {
    pub fn new(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self(number + 0.0))
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

impl<'de> Deserialize<'de> for Double {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(f64::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("a double must be finite"))
    }
}

impl Eq for Double {}

impl Ord for Double {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Double {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::hash::Hash for Double {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

/// An attribute of a concept, an entry of a map, or a pair in a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Slot {
    pub subject: ConceptId,
    pub attribute: AttributeId,
    pub key: Key,
}

impl Slot {
    pub fn plain(subject: ConceptId, attribute: AttributeId) -> Self {
        Self { subject, attribute, key: Key::None }
    }

    pub fn location(subject: ConceptId) -> Self {
        Self::plain(subject, AttributeId::LOCATION)
    }

    pub fn pair(subject: ConceptId, relation: AttributeId, right: ConceptId) -> Self {
        Self { subject, attribute: relation, key: Key::Concept(right) }
    }
}

/// A map's key, or the right side of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[repr(u64)]
pub enum Key {
    None,
    Integer(i64),
    Text(TextId),
    Concept(ConceptId),
}

impl Key {
    pub fn from_value(value: Value) -> Option<Self> {
        match value {
            Value::Integer(number) => Some(Self::Integer(number)),
            Value::Text(text) => Some(Self::Text(text)),
            Value::Concept(concept) => Some(Self::Concept(concept)),
            Value::Unknown | Value::Boolean(_) | Value::Double(_) => None,
        }
    }

    pub fn value(self) -> Option<Value> {
        match self {
            Self::None => None,
            Self::Integer(number) => Some(Value::Integer(number)),
            Self::Text(text) => Some(Value::Text(text)),
            Self::Concept(concept) => Some(Value::Concept(concept)),
        }
    }
}
