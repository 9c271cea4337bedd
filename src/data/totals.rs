//! The exact figures of a whole array that `expect` needs.

use rayon::prelude::*;

use super::{Array, Number};

/// Exact for integers. For floats a NaN spreads to every figure.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub min: Number,
    pub max: Number,
    pub sum: Number,
    pub terms: Terms,
}

/// What the rounding error of a sum depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub sum: f64,
    /// Zeros round nothing, and are not counted.
    pub count: f64,
    /// The sum of the terms without their signs.
    pub magnitude: f64,
    pub squares: f64,
    /// The extremes of the running total.
    lowest: f64,
    highest: f64,
}

impl Terms {
    #[inline]
    pub fn one(value: f64) -> Self {
        Self {
            sum: value,
            count: if value == 0.0 { 0.0 } else { 1.0 },
            magnitude: value.abs(),
            squares: value * value,
            lowest: value,
            highest: value,
        }
    }

    #[inline]
    pub fn then(self, later: Self) -> Self {
        Self {
            sum: self.sum + later.sum,
            count: self.count + later.count,
            magnitude: self.magnitude + later.magnitude,
            squares: self.squares + later.squares,
            lowest: self.lowest.min(self.sum + later.lowest),
            highest: self.highest.max(self.sum + later.highest),
        }
    }

    /// How large a partial sum gets: in this order, or by chance in another.
    pub fn partial_size(&self) -> f64 {
        self.highest.max(-self.lowest) + self.squares.sqrt()
    }
}

impl Totals {
    /// `None` if no lane was written.
    pub fn of(array: &Array) -> Option<Self> {
        let single =
            |value: Number| Self { min: value, max: value, sum: value, terms: Terms::one(value.float()) };
        // Collected first so that the order of additions, and so the result, is fixed.
        let blocks: Vec<_> =
            array.written_blocks().map(|block| block.numbers().map(single).reduce(Self::merge)).collect();
        blocks.into_iter().flatten().reduce(Self::merge)
    }

    fn merge(self, other: Self) -> Self {
        let combine =
            |a: Number, b: Number, int: fn(i128, i128) -> i128, float: fn(f64, f64) -> f64| match (a, b) {
                (Number::Int(a), Number::Int(b)) => Number::Int(int(a, b)),
                _ if a.float().is_nan() || b.float().is_nan() => Number::Float(f64::NAN),
                _ => Number::Float(float(a.float(), b.float())),
            };
        Self {
            min: combine(self.min, other.min, i128::min, f64::min),
            max: combine(self.max, other.max, i128::max, f64::max),
            sum: combine(self.sum, other.sum, i128::saturating_add, |a, b| a + b),
            terms: self.terms.then(other.terms),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Block, Scalar, Type};

    #[test]
    fn integer_totals_are_exact_past_the_range_of_a_double() {
        let big = Number::Int(u64::MAX.into());
        let array =
            Array::from_block(Type::Scalar(Scalar::ULong), vec![2], &Block::Mixed(vec![big, Number::Int(2)]))
                .unwrap();
        assert_eq!(Totals::of(&array).unwrap().sum, Number::Int(i128::from(u64::MAX) + 2));
    }
}
