//! Expressions and tests.

use brahms_syntax::Span;
use serde::Serialize;

use super::{ActivityKey, AttributeId, Comparison, ConceptId, Operator, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
// Here and in the other enums that each rule matches on, a tag of its own is quicker than one in a niche.
#[repr(u8)]
pub enum Expr {
    Value(Value),
    Current,
    Name(Name),
    /// Never a whole map or relation, except as the value of a whole-map conclude.
    Slot(Box<SlotRef>),
    Negate(Box<Expr>, Span),
    Binary(Box<Binary>),
}

/// Something that may or may not be bound to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[repr(u8)]
pub enum Name {
    /// An index into the frame's variables.
    Variable(u32),
    /// Of the activity whose field this is, or of a composite in which the expression is written.
    Parameter(ActivityKey, u32),
    /// `<Type>` in a pattern. The number tells apart those of one pattern.
    Wildcard(u32, Type),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Binary {
    pub operator: Operator,
    pub left: Expr,
    pub right: Expr,
    pub span: Span,
}

/// `a.x`, `a.m(k)`, `a.m`, `a r b` or `a r`. A pair is the slot `a.r(b)`, and holds a boolean or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SlotRef {
    pub subject: Expr,
    pub attribute: AttributeId,
    pub key: KeyRef,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[repr(u8)]
pub enum KeyRef {
    /// A plain attribute.
    None,
    /// Every entry of a map, or every pair of a relation.
    Whole,
    Is(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[repr(u8)]
pub enum Test {
    /// `a r b is false` is `a.r(b) = false`.
    Compare(Expr, Comparison, Expr),
    /// `known(...)`, a bare slot, or a pattern whose right side is `?`.
    Present(SlotRef),
}

impl Expr {
    pub fn constant(&self) -> Option<Value> {
        if let Self::Value(value) = self { Some(*value) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        self.constant()?.number()
    }

    pub fn is_zero(&self) -> bool {
        self.number() == Some(0.0)
    }

    pub fn concept(&self) -> Option<ConceptId> {
        if let Value::Concept(concept) = self.constant()? { Some(concept) } else { None }
    }

    /// Its index among the frame's variables, if it is one.
    pub fn variable(&self) -> Option<usize> {
        if let Self::Name(Name::Variable(index)) = self { Some(*index as usize) } else { None }
    }

    pub fn variables(&self) -> Vec<usize> {
        let mut variables = Vec::new();
        self.walk(&mut |expr| variables.extend(expr.variable()));
        variables
    }

    /// Its operands, if it is arithmetic. To negate is to take from 0.
    pub fn operation(&self) -> Option<(&Self, Operator, &Self, Span)> {
        match self {
            Self::Negate(operand, span) => {
                Some((&Self::Value(Value::Integer(0)), Operator::Subtract, operand, *span))
            }
            Self::Binary(binary) => Some((&binary.left, binary.operator, &binary.right, binary.span)),
            _ => None,
        }
    }

    /// Visits this expression and all those inside it, outermost and leftmost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Self::Value(_) | Self::Current | Self::Name(_) => {}
            Self::Slot(slot) => slot.walk(visit),
            Self::Negate(operand, _) => operand.walk(visit),
            Self::Binary(binary) => {
                binary.left.walk(visit);
                binary.right.walk(visit);
            }
        }
    }

    /// Every slot that evaluating it reads.
    pub fn slots(&self) -> Vec<&SlotRef> {
        let mut slots = Vec::new();
        self.walk(&mut |expr| {
            if let Self::Slot(slot) = expr {
                slots.push(&**slot);
            }
        });
        slots
    }
}

impl SlotRef {
    /// Visits the expressions of its subject and its key.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.subject.walk(visit);
        if let KeyRef::Is(key) = &self.key {
            key.walk(visit);
        }
    }

    /// The slots that are read to find out which slot this is.
    pub fn inner_slots(&self) -> Vec<&SlotRef> {
        let mut slots = self.subject.slots();
        if let KeyRef::Is(key) = &self.key {
            slots.extend(key.slots());
        }
        slots
    }
}

impl Test {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Compare(left, _, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            Self::Present(slot) => slot.walk(visit),
        }
    }

    /// Every slot that testing it reads.
    pub fn slots(&self) -> Vec<&SlotRef> {
        match self {
            Self::Compare(left, _, right) => [left.slots(), right.slots()].concat(),
            Self::Present(slot) => [vec![slot], slot.inner_slots()].concat(),
        }
    }

    /// The slots left of the comparison: those that a detectable notices.
    pub fn left_slots(&self) -> Vec<&SlotRef> {
        match self {
            Self::Compare(left, ..) => left.slots(),
            Self::Present(_) => self.slots(),
        }
    }
}
