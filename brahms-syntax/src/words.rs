//! The language's small sets of words, which mean the same in a syntax tree and in all that is made of one.

use std::cmp::Ordering;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(crate) const WORDS: &[(&str, Self)] = &[
        ("=", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        ("<=", Self::LessOrEqual),
        (">", Self::Greater),
        (">=", Self::GreaterOrEqual),
    ];

    pub fn word(self) -> &'static str {
        word_for(self, Self::WORDS)
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Power,
}

impl Operator {
    /// Tightest first.
    pub(crate) const LEVELS: [&[(&str, Self)]; 3] = [
        &[("^", Self::Power)],
        &[("*", Self::Multiply), ("/", Self::Divide), ("div", Self::Div), ("mod", Self::Mod)],
        &[("+", Self::Add), ("-", Self::Subtract)],
    ];

    pub fn word(self) -> &'static str {
        word_for(self, &Self::LEVELS.concat())
    }
}

/// In the order in which the rules try them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Action {
    Abort,
    Impasse,
    Complete,
    EndActivity,
    Continue,
}

impl Action {
    pub(crate) const WORDS: &[(&str, Self)] = &[
        ("continue", Self::Continue),
        ("impasse", Self::Impasse),
        ("abort", Self::Abort),
        ("complete", Self::Complete),
        ("end_activity", Self::EndActivity),
    ];

    pub fn word(self) -> &'static str {
        word_for(self, Self::WORDS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Quantifier {
    Foreach,
    Forone,
    Collectall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Direction {
    Send,
    Receive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Optimum {
    Min,
    Max,
}

/// When a term of a reward is earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Earning {
    /// For each second that passes in a settled state where its formula is true.
    PerSecond,
    /// At each state where its formula becomes true, which may be the first.
    EachTime,
}

fn word_for<T: PartialEq>(meaning: T, table: &[(&'static str, T)]) -> &'static str {
    table.iter().find(|entry| entry.1 == meaning).expect("each has its word").0
}
