//! Sets of values that are cheap to keep, and arithmetic on them. Each errs on the side of "could".

use std::collections::BTreeSet;

use crate::ir::{Operator, TextId, Type, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Domain {
    listed: BTreeSet<Value>,
    /// Those that are computed, or too many to list.
    integers: Option<Interval>,
    doubles: Option<Interval>,
    any_text: bool,
    any_concept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub least: f64,
    pub most: f64,
}

const MOST_LISTED: usize = 256;
/// A little inside the range of 64 bits, to allow for rounding.
const SAFE_INTEGERS: Interval = Interval::around(9.2e18);
const INTEGERS: Interval = Interval::around(9.3e18);
const DOUBLES: Interval = Interval::around(f64::MAX);

impl Domain {
    pub fn of(value: Value) -> Self {
        Self { listed: [value].into(), ..Self::default() }
    }

    pub fn concepts() -> Self {
        Self { any_concept: true, ..Self::default() }
    }

    pub fn anything() -> Self {
        let listed = [Value::Unknown, Value::Boolean(false), Value::Boolean(true)].into();
        Self { listed, integers: Some(INTEGERS), doubles: Some(DOUBLES), any_text: true, any_concept: true }
    }

    pub fn contains(&self, value: Value) -> bool {
        match (value, value.number()) {
            (_, Some(number)) => {
                self.listed.iter().any(|&listed| listed.number() == Some(number))
                    || [self.integers, self.doubles].iter().flatten().any(|it| it.contains(number))
            }
            (Value::Text(_), _) if self.any_text => true,
            (Value::Concept(_), _) if self.any_concept => true,
            _ => self.listed.contains(&value),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = TextId> {
        self.listed.iter().filter_map(|value| if let Value::Text(text) = value { Some(*text) } else { None })
    }

    pub fn numbers(&self) -> Option<Interval> {
        let [integers, doubles] = self.intervals();
        hull(integers, doubles)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.is_numeric() && self.intervals()[1].is_none()
    }

    /// Whether it has nothing but numbers and `unknown`.
    pub(super) fn is_numeric(&self) -> bool {
        let is_numeric = |&value: &Value| value == Value::Unknown || value.number().is_some();
        !self.any_text && !self.any_concept && self.listed.iter().all(is_numeric)
    }

    pub fn add(&mut self, other: &Self) {
        self.integers = hull(self.integers, other.integers);
        self.doubles = hull(self.doubles, other.doubles);
        self.any_text |= other.any_text;
        self.any_concept |= other.any_concept;
        other.listed.iter().for_each(|&value| self.add_value(value));
    }

    pub(super) fn add_value(&mut self, value: Value) {
        match value {
            _ if self.listed.len() < MOST_LISTED => drop(self.listed.insert(value)),
            Value::Unknown | Value::Boolean(_) => drop(self.listed.insert(value)),
            Value::Integer(it) => self.integers = hull(self.integers, Some(Interval::of_integer(it))),
            Value::Double(it) => self.doubles = hull(self.doubles, Some(Interval::at(it.get()))),
            Value::Text(_) => self.any_text = true,
            Value::Concept(_) => self.any_concept = true,
        }
    }

    /// With every number of each kind that it has computed.
    pub(super) fn widened(self) -> Self {
        Self { integers: self.integers.and(Some(INTEGERS)), doubles: self.doubles.and(Some(DOUBLES)), ..self }
    }

    /// Without the computed numbers that lie outside the bounds.
    pub(super) fn within(self, bounds: Interval) -> Self {
        let clamp = |numbers: Option<Interval>| numbers.map(|it| it.within(bounds));
        Self { integers: clamp(self.integers), doubles: clamp(self.doubles), ..self }
    }

    /// As a slot or parameter of this type holds them, and whether one may not fit.
    pub(super) fn converted(mut self, of_type: Type) -> (Self, bool) {
        let [integers, doubles] = self.intervals();
        match (of_type, doubles) {
            (Type::Double, _) => self.doubles = hull(self.doubles, integers),
            (Type::Integer, Some(doubles)) => {
                self.integers = hull(self.integers, Some(doubles.truncated().within(INTEGERS)));
                self.listed.retain(|value| !matches!(value, Value::Double(_)));
                self.doubles = None;
                return (self, !SAFE_INTEGERS.includes(doubles));
            }
            _ => {}
        }
        (self, false)
    }

    /// The results, and whether it may meet a run-time error.
    pub(super) fn calculate(&self, operator: Operator, right: &Self) -> (Self, bool) {
        let (mut result, mut can_fail) = (Self::default(), !self.is_numeric() || !right.is_numeric());
        for (left, left_is_whole) in self.intervals().into_iter().zip([true, false]) {
            for (right, right_is_whole) in right.intervals().into_iter().zip([true, false]) {
                let Some((left, right)) = left.zip(right) else { continue };
                let is_whole = left_is_whole && right_is_whole;
                let (kept, safe, all) = match is_whole {
                    true => (&mut result.integers, SAFE_INTEGERS, INTEGERS),
                    false => (&mut result.doubles, DOUBLES, DOUBLES),
                };
                let numbers = left.calculate(operator, right, is_whole);
                can_fail |= numbers.is_none_or(|numbers| !safe.includes(numbers));
                *kept = hull(*kept, Some(numbers.map_or(all, |numbers| numbers.within(all))));
            }
        }
        (result, can_fail)
    }

    /// Whether it may meet an error other than an overflow, though both sides are numbers.
    pub(super) fn may_have_no_result(&self, operator: Operator, right: &Self) -> bool {
        let is_whole = self.is_whole() && right.is_whole();
        self.numbers()
            .zip(right.numbers())
            .is_some_and(|(left, right)| left.calculate(operator, right, is_whole).is_none())
    }

    /// Those of its integers, and of its doubles.
    fn intervals(&self) -> [Option<Interval>; 2] {
        self.listed.iter().fold([self.integers, self.doubles], |[integers, doubles], value| match value {
            Value::Integer(it) => [hull(integers, Some(Interval::of_integer(*it))), doubles],
            Value::Double(it) => [integers, hull(doubles, Some(Interval::at(it.get())))],
            _ => [integers, doubles],
        })
    }
}

pub(super) fn hull(left: Option<Interval>, right: Option<Interval>) -> Option<Interval> {
    let both =
        left.zip(right).map(|(a, b)| Interval { least: a.least.min(b.least), most: a.most.max(b.most) });
    both.or(left).or(right)
}

impl Interval {
    pub const fn around(radius: f64) -> Self {
        Self { least: -radius, most: radius }
    }

    pub fn contains(self, number: f64) -> bool {
        self.least <= number && number <= self.most
    }

    pub fn includes(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    pub(super) fn at(number: f64) -> Self {
        Self { least: number, most: number }
    }

    fn of_integer(number: i64) -> Self {
        Self::at(number as f64).truncated()
    }

    fn within(self, bounds: Self) -> Self {
        let clamp = |number: f64| number.clamp(bounds.least, bounds.most);
        Self { least: clamp(self.least), most: clamp(self.most) }
    }

    /// The integers that these numbers stand for. Past 2⁵², a double has been rounded.
    fn truncated(self) -> Self {
        let is_exact = |number: f64| number.abs() < (1_u64 << 52) as f64;
        Self {
            least: if is_exact(self.least) { self.least.trunc() } else { self.least.next_down() },
            most: if is_exact(self.most) { self.most.trunc() } else { self.most.next_up() },
        }
    }

    /// `None` where some operands may have no result.
    fn calculate(self, operator: Operator, right: Self, is_whole: bool) -> Option<Self> {
        let corners = |calculate: fn(f64, f64) -> f64| {
            let each =
                [self.least, self.most].map(|left| [right.least, right.most].map(|it| calculate(left, it)));
            each.into_iter().flatten().map(|it| Some(Self::at(it))).reduce(hull).flatten()
        };
        let size = |numbers: Self| numbers.least.abs().max(numbers.most.abs());
        let numbers = match operator {
            Operator::Add => corners(|left, right| left + right)?,
            Operator::Subtract => corners(|left, right| left - right)?,
            Operator::Multiply => corners(|left, right| left * right)?,
            Operator::Divide | Operator::Div | Operator::Mod if right.contains(0.0) => return None,
            Operator::Divide => corners(|left, right| left / right)?,
            Operator::Div => corners(|left, right| (left / right).trunc())?,
            Operator::Mod => Self { least: self.least.min(0.0), most: self.most.max(0.0) }
                .within(Self::around(size(right))),
            Operator::Power if right.least < 0.0 || (!is_whole && self.least < 0.0) => return None,
            // `powf` may round either way.
            Operator::Power => Self::around(2.0 * size(self).max(1.0).powf(right.most)),
        };
        Some(if is_whole { numbers.truncated() } else { numbers })
    }
}
