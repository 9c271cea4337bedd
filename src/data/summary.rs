//! Whole-array figures: the quick ones that panes show, and the exact ones that `expect` needs.

use multiversion::multiversion;
use rayon::prelude::*;

use super::{Array, BLOCK, Block, Number, floats};

/// Taken over the finite lanes that were written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub min: f64,
    pub max: f64,
    pub sum: f64,
    pub finite: usize,
    pub nans: usize,
    pub infinities: usize,
}

impl Summary {
    const EMPTY: Self =
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, finite: 0, nans: 0, infinities: 0 };

    pub(super) fn of(array: &Array) -> Self {
        let _span = crate::host::self_timing::span("summary");
        array.bytes.prepare_to_read();
        if let Some(values) = array.floats() {
            let slowly = |share: &[f32]| summarize(&share.iter().copied().map(f64::from).collect::<Vec<_>>());
            let shares = values.par_chunks(floats::SHARE);
            return shares
                .map(|share| floats::summarize(share).unwrap_or_else(|| slowly(share)))
                .reduce(|| Self::EMPTY, Self::merge);
        }
        written_blocks(array).map(|block| summarize(&block.into_floats())).reduce(|| Self::EMPTY, Self::merge)
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.finite as f64
    }

    fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            sum: self.sum + other.sum,
            finite: self.finite + other.finite,
            nans: self.nans + other.nans,
            infinities: self.infinities + other.infinities,
        }
    }
}

fn written_blocks(array: &Array) -> impl IndexedParallelIterator<Item = Block> {
    (0..array.lanes().div_ceil(BLOCK)).into_par_iter().with_min_len(64).map(|block| {
        let lanes = block * BLOCK..array.lanes().min((block + 1) * BLOCK);
        if array.unwritten.is_empty() {
            array.read(lanes.start, lanes.len())
        } else {
            lanes.filter_map(|lane| array.get(lane)).collect()
        }
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn summarize(values: &[f64]) -> Summary {
    // Independent accumulators let the compiler use vector instructions.
    const WAYS: usize = 16;
    let (chunks, rest) = values.as_chunks::<WAYS>();
    let (mut min, mut max, mut sum) = ([f64::INFINITY; WAYS], [f64::NEG_INFINITY; WAYS], [0.0; WAYS]);
    for chunk in chunks {
        for (way, &value) in chunk.iter().enumerate() {
            min[way] = if value < min[way] { value } else { min[way] };
            max[way] = if value > max[way] { value } else { max[way] };
            sum[way] += value;
        }
    }
    let quick = Summary {
        min: min.into_iter().fold(f64::INFINITY, f64::min),
        max: max.into_iter().fold(f64::NEG_INFINITY, f64::max),
        sum: sum.into_iter().sum(),
        finite: chunks.len() * WAYS,
        ..Summary::EMPTY
    };
    // A finite sum proves that no NaN or infinity went into it.
    let (start, rest) = if quick.sum.is_finite() { (quick, rest) } else { (Summary::EMPTY, values) };
    rest.iter().fold(start, |total, &value| {
        total.merge(match value {
            _ if value.is_nan() => Summary { nans: 1, ..Summary::EMPTY },
            _ if value.is_infinite() => Summary { infinities: 1, ..Summary::EMPTY },
            _ => Summary { min: value, max: value, sum: value, finite: 1, ..Summary::EMPTY },
        })
    })
}

/// Exact for integers. For floats a NaN spreads to every figure.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub min: Number,
    pub max: Number,
    pub sum: Number,
    /// The sum of squares, which bounds the rounding error of `sum`.
    pub squares: f64,
}

impl Totals {
    /// `None` if no lane was written.
    pub fn of(array: &Array) -> Option<Self> {
        let single =
            |value: Number| Self { min: value, max: value, sum: value, squares: value.float().powi(2) };
        // Collected first so that the order of additions, and so the result, is fixed.
        let blocks: Vec<_> =
            written_blocks(array).map(|block| block.numbers().map(single).reduce(Self::merge)).collect();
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
            squares: self.squares + other.squares,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Scalar, Type};

    #[test]
    fn nans_infinities_and_unwritten_lanes_are_counted_apart() {
        let mut values: Vec<f64> = (0..3000).map(f64::from).collect();
        (values[5], values[2999]) = (f64::NAN, f64::INFINITY);
        let mut array =
            Array::from_block(Type::Scalar(Scalar::Float), vec![3000], &Block::Float(values)).unwrap();
        array.unwritten.insert(0);
        let want = Summary { min: 1.0, max: 2998.0, sum: 4_495_496.0, finite: 2997, nans: 1, infinities: 1 };
        assert_eq!(*array.summary(), want);
    }

    #[test]
    fn integer_totals_are_exact_past_the_range_of_a_double() {
        let big = Number::Int(u64::MAX.into());
        let array =
            Array::from_block(Type::Scalar(Scalar::ULong), vec![2], &Block::Mixed(vec![big, Number::Int(2)]))
                .unwrap();
        assert_eq!(Totals::of(&array).unwrap().sum, Number::Int(i128::from(u64::MAX) + 2));
    }
}
