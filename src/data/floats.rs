//! Compares plain `float` arrays, the usual large ones, at the speed of memory. It gives up
//! on anything unusual, and leaves it to the general code.

use multiversion::multiversion;

use super::Rule;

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
    use crate::data::{Scalar, Tolerance};

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn the_quick_comparison_accepts_nothing_that_the_rule_refuses(want: f32, ulps in 0..400u32, abs in 0.0..1e-3, rel in 0.0..2e-5) {
            let (got, rule) = (f32::from_bits(want.to_bits().wrapping_add(ulps)), Rule::stated(Tolerance { ulp: None, rel: Some(rel), abs: Some(abs) }, Scalar::Float));
            prop_assert!(!surely_agree(&[got], &[want], &rule) || rule.accepts(got.into(), want.into(), 0.0));
        }
    }
}
