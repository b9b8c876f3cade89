//! Most guards only compare plain beliefs, and have at most one solution. Each of those is laid out as a straight line.

use super::Operation;
use crate::ir::{AttributeId, Comparison, ConceptId, Expr, Frame, FrameKind, KeyRef, Test, Type, Value};

#[repr(u8)]
pub enum Link {
    Check {
        left: Operand,
        comparison: Comparison,
        right: Operand,
        negated: bool,
    },
    /// Binds the frame's only variable.
    Equate {
        value: Operand,
        of_type: Type,
    },
}

/// The attributes are of beliefs, and have no keys.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Operand {
    Value(Value),
    Variable,
    OfCurrent(AttributeId),
    OfVariable(AttributeId),
    Of(ConceptId, AttributeId),
}

impl Link {
    pub(super) fn line(frame: &Frame, guard: &[Operation]) -> Option<Vec<Self>> {
        if frame.kind == FrameKind::Factframe || frame.variables.len() > 1 {
            return None;
        }
        let link = |operation: &Operation| match *operation {
            Operation::Check(index) => {
                let (Test::Compare(left, comparison, right), negated) =
                    (&frame.guard[index].test, frame.guard[index].negated)
                else {
                    return None;
                };
                Some(Self::Check {
                    left: Operand::of(left)?,
                    comparison: *comparison,
                    right: Operand::of(right)?,
                    negated,
                })
            }
            Operation::Equate { variable, ref value } => {
                Some(Self::Equate { value: Operand::of(value)?, of_type: frame.variables[variable].of_type })
            }
            _ => None,
        };
        guard.iter().map(link).collect()
    }
}

impl Operand {
    fn of(expr: &Expr) -> Option<Self> {
        let Expr::Slot(slot) = expr else {
            return expr.constant().map(Self::Value).or(expr.variable().map(|_| Self::Variable));
        };
        match &slot.subject {
            _ if slot.key != KeyRef::None => None,
            Expr::Current => Some(Self::OfCurrent(slot.attribute)),
            subject if subject.variable().is_some() => Some(Self::OfVariable(slot.attribute)),
            subject => Some(Self::Of(subject.concept()?, slot.attribute)),
        }
    }
}
