//! Arithmetic, comparison and conversion of values.

use std::cmp::Ordering;

use brahms_model::ir::{Comparison, Double, Model, Operator, Type, Value};
use brahms_syntax::Span;

use crate::error::{Result, RunError};

/// `None` if an operand is `unknown`.
#[inline]
pub fn calculate(left: Value, operator: Operator, right: Value, span: Span) -> Result<Option<Value>> {
    let result = match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => {
            on_integers(left, operator, right).map(Value::Integer)
        }
        (Value::Unknown, _) | (_, Value::Unknown) => return Ok(None),
        _ => match (left.number(), right.number()) {
            (Some(left), Some(right)) => on_doubles(left, operator, right),
            _ => Err("arithmetic on a value that is not a number"),
        },
    };
    result.map(Some).map_err(|message| RunError::new(span, message))
}

const OVERFLOW: &str = "overflow: the result does not fit in 64 bits";
const BY_ZERO: &str = "division by zero";

#[inline]
fn on_integers(left: i64, operator: Operator, right: i64) -> std::result::Result<i64, &'static str> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide | Operator::Div | Operator::Mod if right == 0 => return Err(BY_ZERO),
        Operator::Divide | Operator::Div => left.checked_div(right),
        Operator::Mod => Some(left.wrapping_rem(right)),
        Operator::Power if right < 0 => return Err("an integer to a negative power"),
        // Past 64, only the parity of the exponent matters to the bases that do not overflow.
        Operator::Power => left.checked_pow(right.min(64 + right % 2) as u32),
    }
    .ok_or(OVERFLOW)
}

fn on_doubles(left: f64, operator: Operator, right: f64) -> std::result::Result<Value, &'static str> {
    let result = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide | Operator::Div | Operator::Mod if right == 0.0 => return Err(BY_ZERO),
        Operator::Divide => left / right,
        Operator::Div => (left / right).trunc(),
        Operator::Mod => left % right,
        Operator::Power => left.powf(right),
    };
    Double::new(result).map(Value::Double).ok_or("the result is not a finite number")
}

#[inline(always)]
pub fn compare(left: Value, comparison: Comparison, right: Value) -> bool {
    let ordering = match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => Some(left.cmp(&right)),
        _ => left.number().zip(right.number()).and_then(|(left, right)| left.partial_cmp(&right)),
    };
    match (ordering, comparison) {
        (Some(ordering), _) => comparison.accepts(ordering),
        (None, Comparison::Equal) => left == right,
        (None, Comparison::NotEqual) => left != right,
        (None, _) => false,
    }
}

/// The value as a slot or parameter of this type holds it.
#[inline(always)]
pub fn convert(value: Value, of_type: Type, span: Span) -> Result<Value> {
    match (value, of_type) {
        (Value::Integer(number), Type::Double) => Ok(Double::new(number as f64).map_or(value, Value::Double)),
        (Value::Double(number), Type::Integer) => {
            truncate(number.get()).map(Value::Integer).ok_or_else(|| RunError::new(span, OVERFLOW))
        }
        _ => Ok(value),
    }
}

pub fn truncate(number: f64) -> Option<i64> {
    (number >= i64::MIN as f64 && number < -(i64::MIN as f64)).then_some(number as i64)
}

/// Numbers and texts ascending, and concepts in declaration order.
pub fn listing_order(left: Value, right: Value, model: &Model) -> Ordering {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => model.text(left).cmp(model.text(right)),
        _ => left.cmp(&right),
    }
}
