//! The quick figures of a whole array that panes show.

use multiversion::multiversion;
use rayon::prelude::*;

use super::Block;
use super::layout::SHARE;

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
    pub const EMPTY: Self =
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, finite: 0, nans: 0, infinities: 0 };

    pub(super) fn of_floats(values: &[f32]) -> Self {
        let slowly = |share: &[f32]| summarize(&share.iter().copied().map(f64::from).collect::<Vec<_>>());
        let shares = values.par_chunks(SHARE);
        shares
            .map(|share| summarize_finite_floats(share).unwrap_or_else(|| slowly(share)))
            .reduce(|| Self::EMPTY, Self::merge)
    }

    pub(super) fn of_blocks(blocks: impl ParallelIterator<Item = Block>) -> Self {
        blocks.map(|block| summarize(&block.into_floats())).reduce(|| Self::EMPTY, Self::merge)
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.finite as f64
    }

    pub fn merge(self, other: Self) -> Self {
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

/// `None` if any value is not finite.
#[multiversion(targets("x86_64+avx2"))]
fn summarize_finite_floats(values: &[f32]) -> Option<Summary> {
    // Independent accumulators let the compiler use vector instructions.
    const WAYS: usize = 32;
    let (mut min, mut max, mut sum) = ([f32::INFINITY; WAYS], [f32::NEG_INFINITY; WAYS], 0.0);
    // Each float sum takes only 32 terms before it goes into a double.
    for run in values.chunks(32 * WAYS) {
        let (rows, rest) = run.as_chunks::<WAYS>();
        let mut sums = [0.0f32; WAYS];
        for row in rows {
            for way in 0..WAYS {
                min[way] = if row[way] < min[way] { row[way] } else { min[way] };
                max[way] = if row[way] > max[way] { row[way] } else { max[way] };
                sums[way] += row[way];
            }
        }
        for (way, &value) in rest.iter().enumerate() {
            (min[way], max[way]) = (min[way].min(value), max[way].max(value));
            sums[way] += value;
        }
        let (a, b) = sums.split_at(WAYS / 2);
        sum += a.iter().zip(b).map(|(&a, &b)| f64::from(a + b)).sum::<f64>();
    }
    let (min, max) =
        (min.into_iter().fold(f32::INFINITY, f32::min), max.into_iter().fold(f32::NEG_INFINITY, f32::max));
    sum.is_finite().then_some(Summary {
        min: min.into(),
        max: max.into(),
        sum,
        finite: values.len(),
        nans: 0,
        infinities: 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_length_is_summed_whole() {
        let values: Vec<f32> = (1..=1100u16).map(f32::from).collect();
        assert_eq!(
            summarize_finite_floats(&values),
            Some(Summary { min: 1.0, max: 1100.0, sum: 605_550.0, finite: 1100, nans: 0, infinities: 0 })
        );
        assert_eq!(summarize_finite_floats(&[1.0, f32::NAN]), None);
    }
}
