//! Passes over plain `float` arrays, the usual large ones, at the speed of memory. Each gives up
//! on anything unusual, and leaves it to the general code.

use multiversion::multiversion;

use super::{Rule, Summary};

/// Values that one thread takes at a time.
pub const SHARE: usize = 1 << 14;
/// Independent accumulators let the compiler use vector instructions.
const WAYS: usize = 32;

/// `None` if any value is not finite.
#[multiversion(targets("x86_64+avx2"))]
pub fn summarize(values: &[f32]) -> Option<Summary> {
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

/// True only if the rule accepts every value.
#[multiversion(targets("x86_64+avx2"))]
pub fn surely_agree(got: &[f32], want: &[f32], rule: &Rule) -> bool {
    // A little tighter than the rule, to make up for working in floats.
    let (abs, rel) = (((rule.abs * 0.999) as f32).min(f32::MAX), (rule.rel * 0.999) as f32);
    got.iter().zip(want).fold(true, |all, (&got, &want)| {
        let error = (got - want).abs();
        all & ((error <= abs) | (error < rel * want.abs()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::data::Scalar;

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn the_quick_comparison_accepts_nothing_that_the_rule_refuses(want: f32, ulps in 0..400u32, abs in 0.0..1e-3, rel in 0.0..2e-5) {
            let (got, rule) = (f32::from_bits(want.to_bits().wrapping_add(ulps)), Rule { scalar: Scalar::Float, ulp: 0.0, rel, abs });
            prop_assert!(!surely_agree(&[got], &[want], &rule) || rule.accepts(got.into(), want.into()));
        }
    }

    #[test]
    fn an_odd_length_is_summed_whole() {
        let values: Vec<f32> = (1..=1100u16).map(f32::from).collect();
        assert_eq!(
            summarize(&values),
            Some(Summary { min: 1.0, max: 1100.0, sum: 605_550.0, finite: 1100, nans: 0, infinities: 0 })
        );
        assert_eq!(summarize(&[1.0, f32::NAN]), None);
    }
}
