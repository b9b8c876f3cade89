//! Numbers with about 31 digits, each the sum of two doubles (Dekker, Numerische Mathematik 18, 1971).
//!
//! In a loop that is left once in 10¹² rounds, the better of two choices gains 10⁻¹² a round, which a
//! double barely shows.

use std::ops::{Add, AddAssign, Div, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Wide {
    leading: f64,
    trailing: f64,
}

impl Wide {
    /// Above the relative error of a few operations.
    pub const EPSILON: f64 = 1e-30;

    /// The nearest double.
    #[inline]
    pub fn get(self) -> f64 {
        self.leading
    }

    #[inline]
    fn exact_sum(left: f64, right: f64) -> Self {
        let leading = left + right;
        let from_right = leading - left;
        Self { leading, trailing: (left - (leading - from_right)) + (right - from_right) }
    }

    /// The first must be the larger.
    #[inline]
    fn normalised(large: f64, small: f64) -> Self {
        let leading = large + small;
        Self { leading, trailing: small - (leading - large) }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(leading: f64) -> Self {
        Self { leading, trailing: 0.0 }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let large = Self::exact_sum(self.leading, other.leading);
        let small = Self::exact_sum(self.trailing, other.trailing);
        let sum = Self::normalised(large.leading, large.trailing + small.leading);
        Self::normalised(sum.leading, sum.trailing + small.trailing)
    }
}

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + Self { leading: -other.leading, trailing: -other.trailing }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let product = self.leading * other.leading;
        let error = self.leading.mul_add(other.leading, -product);
        Self::normalised(product, error + (self.leading * other.trailing + self.trailing * other.leading))
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let first = self.leading / other.leading;
        let remainder = self - other * Self::from(first);
        Self::normalised(first, remainder.leading / other.leading)
    }
}
