//! Promela expressions. What is known before the run is folded away as they are built.

use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use brahms_model::ir::{Comparison, ConceptId, TextId};

/// Spin puts brackets round each step of a list or of a chain of cases, and clang takes only 256 levels of them.
const LONGEST_CHAIN: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// How many operators and operands it has when written out.
    size: usize,
    node: Rc<Node>,
}

#[derive(Debug, PartialEq, Eq)]
enum Node {
    Truth(bool),
    Number(i64),
    Tag(Tag),
    Name(String),
    Not(Code),
    All(Vec<Code>),
    Any(Vec<Code>),
    Compare(Code, Comparison, Code),
    Arithmetic(Code, char, Code),
    Conditional(Code, Code, Code),
}

/// What a slot holds, apart from which number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    Absent,
    Unknown,
    False,
    True,
    Number,
    Text(TextId),
    Concept(ConceptId),
}

impl Code {
    fn new(node: Node) -> Self {
        let total = |parts: &[&Code]| parts.iter().fold(1usize, |sum, part| sum.saturating_add(part.size));
        let size = match &node {
            Node::Truth(_) | Node::Number(_) | Node::Tag(_) | Node::Name(_) => 1,
            Node::Not(only) => total(&[only]),
            Node::All(parts) | Node::Any(parts) => total(&parts.iter().collect::<Vec<_>>()),
            Node::Compare(left, _, right) | Node::Arithmetic(left, _, right) => total(&[left, right]),
            Node::Conditional(test, yes, no) => total(&[test, yes, no]),
        };
        Self { size, node: Rc::new(node) }
    }

    pub fn truth(truth: bool) -> Self {
        Self::new(Node::Truth(truth))
    }

    pub fn number(number: i64) -> Self {
        Self::new(Node::Number(number))
    }

    pub fn tag(tag: Tag) -> Self {
        Self::new(Node::Tag(tag))
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::new(Node::Name(name.into()))
    }

    pub fn all(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::join(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Code>, neutral: bool) -> Self {
        /// Repeats are looked for among this many parts, so that long lists cost no more than their length.
        const WINDOW: usize = 16;
        let mut kept: Vec<Code> = Vec::new();
        for part in parts {
            let inner = match (&*part.node, neutral) {
                (Node::Truth(truth), _) if *truth == neutral => continue,
                (Node::Truth(_), _) => return part,
                (Node::All(inner), true) | (Node::Any(inner), false) => inner.as_slice(),
                _ => std::slice::from_ref(&part),
            };
            for each in inner {
                if !kept.iter().rev().take(WINDOW).any(|earlier| earlier.same_as(each)) {
                    kept.push(each.clone());
                }
            }
        }
        match kept.len() {
            0 => Self::truth(neutral),
            1 => kept.remove(0),
            _ => Self::new(if neutral { Node::All(kept) } else { Node::Any(kept) }),
        }
    }

    /// Equality that gives up on expressions too large to compare quickly.
    fn same_as(&self, other: &Code) -> bool {
        self.size < 1000 && self == other
    }

    pub fn compare(&self, comparison: Comparison, right: &Code) -> Self {
        match (&*self.node, &*right.node) {
            (Node::Number(left), Node::Number(right)) => Self::truth(comparison.accepts(left.cmp(right))),
            (Node::Tag(left), Node::Tag(right)) => Self::truth(comparison.accepts(left.cmp(right))),
            _ if self.same_as(right) => Self::truth(comparison.accepts(std::cmp::Ordering::Equal)),
            _ => Self::new(Node::Compare(self.clone(), comparison, right.clone())),
        }
    }

    pub fn equals(&self, right: &Code) -> Self {
        self.compare(Comparison::Equal, right)
    }

    pub fn is(&self, number: i64) -> Self {
        self.equals(&Self::number(number))
    }

    pub fn below(&self, right: &Code) -> Self {
        self.compare(Comparison::Less, right)
    }

    /// One of C's `+ - * / %`.
    pub fn with(&self, operator: char, right: &Code) -> Self {
        let folded = match (self.as_number(), operator, right.as_number()) {
            (_, '+' | '-', Some(0)) | (_, '*' | '/', Some(1)) => return self.clone(),
            (Some(0), '+', _) | (Some(1), '*', _) => return right.clone(),
            (Some(left), '+', Some(right)) => left.checked_add(right),
            (Some(left), '-', Some(right)) => left.checked_sub(right),
            (Some(left), '*', Some(right)) => left.checked_mul(right),
            (Some(left), '/', Some(right)) => left.checked_div(right),
            (Some(left), '%', Some(right)) => left.checked_rem(right),
            _ => None,
        };
        let fits = folded.filter(|number| number.unsigned_abs() <= i32::MAX as u64);
        Self::new(fits.map_or_else(|| Node::Arithmetic(self.clone(), operator, right.clone()), Node::Number))
    }

    /// `yes` if this is true, else `no`.
    pub fn then(&self, yes: &Code, no: &Code) -> Self {
        if self.is_true() || yes.same_as(no) {
            yes.clone()
        } else if self.is_false() {
            no.clone()
        } else {
            Self::new(Node::Conditional(self.clone(), yes.clone(), no.clone()))
        }
    }

    pub fn is_true(&self) -> bool {
        *self.node == Node::Truth(true)
    }

    pub fn is_false(&self) -> bool {
        *self.node == Node::Truth(false)
    }

    pub fn as_number(&self) -> Option<i64> {
        if let Node::Number(number) = *self.node { Some(number) } else { None }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// As Promela, in brackets unless it is a single word.
    pub fn operand(&self, name_of: &impl Fn(Tag) -> String) -> String {
        match &*self.node {
            Node::Number(number) if *number < 0 => format!("({number})"),
            Node::All(_) | Node::Any(_) | Node::Compare(..) | Node::Arithmetic(..) => {
                format!("({})", self.text(name_of))
            }
            _ => self.text(name_of),
        }
    }

    pub fn text(&self, name_of: &impl Fn(Tag) -> String) -> String {
        let list = |parts: &[Code], neutral: bool| {
            let part = |some: &[Code]| match some {
                [only] if matches!(*only.node, Node::Compare(..)) => only.text(name_of),
                _ => Self::join(some.iter().cloned(), neutral).operand(name_of),
            };
            let parts = parts.chunks(parts.len().div_ceil(LONGEST_CHAIN));
            parts.map(part).collect::<Vec<_>>().join(if neutral { " && " } else { " || " })
        };
        match &*self.node {
            Node::Truth(truth) => truth.to_string(),
            Node::Number(number) => number.to_string(),
            Node::Tag(tag) => name_of(*tag),
            Node::Name(name) => name.clone(),
            Node::Not(only) => format!("!{}", only.operand(name_of)),
            Node::All(parts) => list(parts, true),
            Node::Any(parts) => list(parts, false),
            Node::Compare(left, comparison, right) => {
                let sign = if *comparison == Comparison::Equal { "==" } else { comparison.word() };
                format!("{} {sign} {}", left.operand(name_of), right.operand(name_of))
            }
            Node::Arithmetic(left, sign, right) => {
                format!("{} {sign} {}", left.operand(name_of), right.operand(name_of))
            }
            Node::Conditional(..) => {
                let (mut cases, mut otherwise) = (Vec::new(), self);
                while let Node::Conditional(test, yes, no) = &*otherwise.node {
                    cases.push((test, yes));
                    otherwise = no;
                }
                Self::cases_text(&cases, otherwise, name_of)
            }
        }
    }

    /// The value of the first case whose test is true.
    fn cases_text(cases: &[(&Code, &Code)], otherwise: &Code, name_of: &impl Fn(Tag) -> String) -> String {
        let groups = cases.chunks(cases.len().div_ceil(LONGEST_CHAIN).max(1));
        groups.rfold(otherwise.text(name_of), |rest, group| {
            let (test, last) = (Self::any(group.iter().map(|case| case.0.clone())), group.len() - 1);
            let value = Self::cases_text(&group[..last], group[last].1, name_of);
            format!("({} -> {value} : {rest})", test.text(name_of))
        })
    }
}

impl Not for &Code {
    type Output = Code;

    fn not(self) -> Code {
        match &*self.node {
            Node::Truth(truth) => Code::truth(!truth),
            Node::Not(only) => only.clone(),
            Node::Compare(left, comparison, right) => {
                let opposite = match comparison {
                    Comparison::Equal => Comparison::NotEqual,
                    Comparison::NotEqual => Comparison::Equal,
                    Comparison::Less => Comparison::GreaterOrEqual,
                    Comparison::LessOrEqual => Comparison::Greater,
                    Comparison::Greater => Comparison::LessOrEqual,
                    Comparison::GreaterOrEqual => Comparison::Less,
                };
                left.compare(opposite, right)
            }
            _ => Code::new(Node::Not(self.clone())),
        }
    }
}

impl Not for Code {
    type Output = Code;

    fn not(self) -> Code {
        !&self
    }
}

impl<Right: std::borrow::Borrow<Code>> BitAnd<Right> for Code {
    type Output = Code;

    fn bitand(self, right: Right) -> Code {
        Code::all([self, right.borrow().clone()])
    }
}

impl<Right: std::borrow::Borrow<Code>> BitAnd<Right> for &Code {
    type Output = Code;

    fn bitand(self, right: Right) -> Code {
        self.clone() & right
    }
}

impl<Right: std::borrow::Borrow<Code>> BitOr<Right> for Code {
    type Output = Code;

    fn bitor(self, right: Right) -> Code {
        Code::any([self, right.borrow().clone()])
    }
}
