//! Properties and queries, with `let`, `forall` and `exists` expanded.

use brahms_syntax::Span;
use serde::Serialize;

use super::{Comparison, ConceptId, Test, Time};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Properties {
    /// Indexed by [`AtomId`], each distinct atom once.
    pub atoms: Vec<NamedAtom>,
    pub properties: Vec<Property>,
}

impl Properties {
    pub fn atom(&self, id: AtomId) -> &Atom {
        &self.atoms[id.index()].atom
    }

    /// The id of an atom, which is added if it is new.
    pub fn intern(&mut self, atom: Atom, text: &str) -> AtomId {
        let index = self.atoms.iter().position(|named| named.atom == atom).unwrap_or_else(|| {
            self.atoms.push(NamedAtom { atom, text: text.to_owned(), span: None });
            self.atoms.len() - 1
        });
        AtomId(index as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AtomId(pub u32);

impl AtomId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct NamedAtom {
    pub atom: Atom,
    /// As a user would write it, with quantified variables filled in.
    pub text: String,
    pub span: Option<Span>,
}

/// Tests here have no variables and no `current`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Atom {
    Believes(ConceptId, Test),
    Fact(Test),
    /// The name of a workframe or an activity.
    Does(ConceptId, String),
    Idle(ConceptId),
    /// In seconds from the start.
    Time(Comparison, Time),
    Settled,
    Finished,
    /// A bare name, for `brahms prove`. It never occurs with a model.
    Proposition(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct Property {
    pub name: String,
    /// As written.
    pub text: String,
    pub span: Span,
    pub expected_to_fail: bool,
    /// The `assume` lines before it in its file, for the kinds of claim that they restrict.
    pub assumptions: Vec<Formula>,
    pub claim: Claim,
}

impl Property {
    /// Those of its claim, and its assumptions.
    pub fn formulas(&self) -> Vec<&Formula> {
        let claimed = match &self.claim {
            Claim::Formula(formula)
            | Claim::Possible(formula)
            | Claim::Probability { formula, .. }
            | Claim::ExpectedTime { until: formula, .. } => vec![formula],
            Claim::TimeFrom { from, to, .. } => vec![from, to],
            _ => Vec::new(),
        };
        claimed.into_iter().chain(&self.assumptions).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum Claim {
    Formula(Formula),
    Possible(Formula),
    Terminates,
    DeadlockFree,
    DivergenceFree,
    RaceFree,
    Deterministic,
    /// `team` is the list between `<<` and `>>`. The solver refuses a formula that it does not support.
    Probability {
        optimum: Optimum,
        team: Option<Vec<ConceptId>>,
        formula: Formula,
    },
    /// `until` has no temporal operator.
    ExpectedTime {
        optimum: Optimum,
        team: Option<Vec<ConceptId>>,
        until: Formula,
    },
    /// Neither formula has a temporal operator.
    TimeFrom {
        optimum: Optimum,
        from: Formula,
        to: Formula,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Optimum {
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Formula {
    Constant(bool),
    Atom(AtomId),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    Unless(Box<Formula>, Box<Formula>),
    /// The operand has no temporal operator.
    Within(Time, Box<Formula>),
    /// The first operand has no temporal operator.
    Whenever(Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn operands(&self) -> Vec<&Formula> {
        match self {
            Self::Constant(_) | Self::Atom(_) => Vec::new(),
            Self::Not(only) | Self::Always(only) | Self::Eventually(only) | Self::Within(_, only) => {
                vec![only]
            }
            Self::And(all) | Self::Or(all) => all.iter().collect(),
            Self::Implies(left, right)
            | Self::Iff(left, right)
            | Self::Until(left, right)
            | Self::Unless(left, right)
            | Self::Whenever(left, right) => vec![left, right],
        }
    }

    /// Whether it has a temporal operator anywhere.
    pub fn is_temporal(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Atom(_) => false,
            Self::Not(_) | Self::And(_) | Self::Or(_) | Self::Implies(..) | Self::Iff(..) => {
                self.operands().into_iter().any(Self::is_temporal)
            }
            _ => true,
        }
    }

    /// Its truth in a state that repeats for ever, which for a formula with no temporal operator is its
    /// truth in that state.
    pub fn is_true(&self, atom: &impl Fn(AtomId) -> bool) -> bool {
        match self {
            Self::Constant(truth) => *truth,
            Self::Atom(id) => atom(*id),
            Self::Not(only) => !only.is_true(atom),
            Self::And(all) => all.iter().all(|each| each.is_true(atom)),
            Self::Or(all) => all.iter().any(|each| each.is_true(atom)),
            Self::Implies(left, right) | Self::Whenever(left, right) => {
                !left.is_true(atom) || right.is_true(atom)
            }
            Self::Iff(left, right) => left.is_true(atom) == right.is_true(atom),
            Self::Always(only) | Self::Eventually(only) | Self::Within(_, only) | Self::Until(_, only) => {
                only.is_true(atom)
            }
            Self::Unless(left, right) => left.is_true(atom) || right.is_true(atom),
        }
    }
}

/// The order of the turns in a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Any,
    Declared,
}
