//! The syntax tree of a properties file, and of a formula from the command line.

use crate::ast::{Comparison, Name, Path, Test};
use crate::words::{Earning, Optimum};
use crate::{Span, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub statements: Vec<Statement>,
    /// The text left out because of syntax errors.
    pub skipped: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let {
        name: Name,
        formula: Formula,
    },
    Assume(Formula),
    Reward {
        name: Name,
        reward: Reward,
    },
    /// A `property` or a `query`.
    Ask {
        name: Name,
        expected_to_fail: bool,
        question: Question,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub kind: QuestionKind,
    /// What makes a property of a query.
    pub threshold: Option<Bound>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QuestionKind {
    Formula(Formula),
    Possible(Formula),
    Terminates,
    DeadlockFree,
    DivergenceFree,
    RaceFree,
    Deterministic,
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// The performers between `<<` and `>>`.
    pub coalition: Option<Vec<Path>>,
    pub objective: Objective,
    /// The second objective: of `subject to` with its bound, or of `pareto`.
    pub trade: Option<(Objective, Option<Bound>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Objective {
    pub optimum: Option<Optimum>,
    pub measure: Measure,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Probability(Formula),
    Time { from: Formula, to: Formula },
    Expected { reward: Reward, until: Formula },
    LongRun { reward: Reward, per: Option<Reward> },
    Quantile { until: Formula, probability: Number },
    Waits { members: Option<(Name, Path)>, from: Formula, to: Formula },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub comparison: Comparison,
    pub number: Number,
}

/// Finite, and not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reward {
    pub terms: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// Each `sum x in Group:` before it, outermost first.
    pub sums: Vec<(Name, Path)>,
    pub kind: TermKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    /// `time`, or a name that `reward` defines.
    Word(Name),
    Earns(Number, Earning, Formula),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub kind: FormulaKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FormulaKind {
    /// `true`, `false`, `settled`, `finished`, or a name that `let` defines.
    Word(Name),
    Believes(Path, Box<Test>),
    Fact(Box<Test>),
    Does(Path, Name),
    Idle(Path),
    Time(Comparison, Time),
    Prefix(Prefix, Box<Formula>),
    Binary(Connective, Box<[Formula; 2]>),
    Quantified {
        quantifier: Quantifier,
        variable: Name,
        over: Path,
        body: Box<Formula>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Always,
    Eventually,
    /// In seconds.
    Within(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    Until,
    Unless,
    And,
    Or,
    Implies,
    Iff,
    /// `whenever (A) (F)`
    Whenever,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    ForAll,
    Exists,
    /// `count (x in Group: F) OP N`
    Count(Comparison, u64),
}
