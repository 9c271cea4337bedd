//! When two floats count as the same.

use std::fmt;

use super::{Array, Scalar};

/// What the user allows. A value passes if it meets any of the stated bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub ulp: Option<f64>,
    pub rel: Option<f64>,
    pub abs: Option<f64>,
}

impl Tolerance {
    pub const EXACT: Self = Self { ulp: Some(0.0), rel: None, abs: None };
}

/// A tolerance fitted to one comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub scalar: Scalar,
    pub ulp: f64,
    pub rel: f64,
    pub abs: f64,
}

/// The largest relative error of one rounding.
fn roundoff(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Half => 2f64.powi(-11),
        Scalar::Float => 2f64.powi(-24),
        _ => 2f64.powi(-53),
    }
}

/// The relative error allowed to a sum of `terms` numbers. Roundings add up like a random walk:
/// a plain loop errs by about `0.25 × roundoff × √terms`, so this is six standard deviations.
fn relative_bound(scalar: Scalar, terms: f64) -> f64 {
    let floor = match scalar {
        Scalar::Half => 4e-3,
        Scalar::Float => 1e-5,
        _ => 1e-12,
    };
    (1.5 * roundoff(scalar) * terms.sqrt()).clamp(floor, 0.05)
}

impl Rule {
    pub fn stated(tolerance: Tolerance, scalar: Scalar) -> Self {
        let bound = |bound: Option<f64>| bound.unwrap_or(0.0);
        Self { scalar, ulp: bound(tolerance.ulp), rel: bound(tolerance.rel), abs: bound(tolerance.abs) }
    }

    /// The default for values like `sample`, each perhaps a sum of `terms` numbers.
    ///
    /// A sum that cancels to nearly zero keeps the rounding error of its typical neighbour, so the
    /// median size sets an absolute bound. A mean would let one huge value excuse all the others.
    pub fn fitted(scalar: Scalar, sample: &[f64], terms: f64, signed_terms: bool) -> Self {
        let rel = relative_bound(scalar, terms);
        let mut sizes: Vec<f64> =
            sample.iter().map(|value| value.abs()).filter(|size| size.is_normal()).collect();
        sizes.sort_by(f64::total_cmp);
        let typical = sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
        let mixed_signs = sample.iter().any(|&value| value < 0.0) && sample.iter().any(|&value| value > 0.0);
        let cancellation = match () {
            // With so few sums, all may have cancelled by chance.
            () if signed_terms && terms >= 16.0 && sample.len() < 8 => 30.0,
            () if mixed_signs => 3.0,
            () => 1.0,
        };
        Self { scalar, ulp: 1.0, rel, abs: rel * typical * cancellation }
    }

    /// The default for the total of `parts` partial sums, of `terms` numbers in all, whose squares
    /// add up to `squares`. The errors of the parts are independent, so the bound is far tighter
    /// than one relative to the total, and a term lost from a million still shows.
    pub fn for_total(scalar: Scalar, parts: f64, terms: f64, squares: f64, signed_terms: bool) -> Self {
        let per_part = (terms / parts).max(1.0);
        let cancellation = if signed_terms && parts < 8.0 { 30.0 } else { 1.0 };
        let abs = relative_bound(scalar, per_part) * squares.sqrt() * cancellation;
        // Equal parts round alike, so a little of the error grows with the total after all.
        Self { scalar, ulp: 1.0, rel: 2.0 * roundoff(scalar), abs }
    }

    /// Up to 512 of the given lanes of `array`, spread evenly.
    pub fn sample(array: &Array, lanes: &[usize]) -> Vec<f64> {
        let count = array.len() * lanes.len();
        let picks = (0..count).step_by((count / 512) | 1);
        let lane = |at: usize| at / lanes.len() * array.layout.lanes() + lanes[at % lanes.len()];
        picks.filter_map(|at| array.get(lane(at))).map(|number| number.float()).collect()
    }

    /// True for most right values and no wrong one, without a branch.
    #[inline]
    pub(super) fn surely_accepts(&self, got: f64, want: f64) -> bool {
        let error = (got - want).abs();
        (error < f64::INFINITY) & ((error <= self.abs) | (error <= self.rel * want.abs()))
    }

    /// NaN equals NaN, and an infinity only itself.
    pub fn accepts(&self, got: f64, want: f64) -> bool {
        let rounded = self.scalar.cast(super::Number::Float(want)).float();
        if !got.is_finite() || !rounded.is_finite() {
            return got == rounded || (got.is_nan() && want.is_nan());
        }
        self.surely_accepts(got, want) || self.scalar.ulps(got, want) as f64 <= self.ulp
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rel > 0.0, self.abs > 0.0) {
            (true, true) => write!(f, "{:.1e} rel or {:.1e} abs", self.rel, self.abs),
            (true, false) => write!(f, "{:.1e} rel", self.rel),
            (false, true) => write!(f, "{:.1e} abs", self.abs),
            (false, false) => write!(f, "{} ulp", self.ulp),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(terms: impl Iterator<Item = f32>) -> f64 {
        terms.sum::<f32>().into()
    }

    #[test]
    fn the_default_passes_a_reordered_sum_and_catches_a_dropped_term() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            for signed in [false, true] {
                let mut terms: Vec<f32> =
                    (0..4096).map(|_| if signed { 2.0 * rng.f32() - 1.0 } else { rng.f32() }).collect();
                terms[0] = 0.5;
                let want = sum(terms.iter().copied());
                let rule = Rule::fitted(Scalar::Float, &[want], 4096.0, signed);
                assert!(rule.accepts(sum(terms.iter().rev().copied()), want), "seed {seed}");
                assert!(!rule.accepts(sum(terms[1..].iter().copied()), want), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_total_of_partial_sums_shows_one_term_in_a_million() {
        let mut rng = fastrand::Rng::with_seed(1);
        let terms: Vec<f32> = (0..1 << 20).map(|_| rng.f32()).collect();
        let parts: Vec<f64> = terms.chunks(256).map(|chunk| sum(chunk.iter().copied())).collect();
        let (got, want) = (parts.iter().sum::<f64>(), terms.iter().map(|&term| f64::from(term)).sum());
        let rule = Rule::for_total(
            Scalar::Float,
            4096.0,
            1048576.0,
            parts.iter().map(|part| part * part).sum(),
            false,
        );
        assert!(rule.accepts(got, want));
        assert!(!rule.accepts(got - 0.25, want));
    }

    #[test]
    fn non_finite_values_match_only_their_like() {
        let rule = Rule::stated(Tolerance { rel: Some(1.0), ..Tolerance::default() }, Scalar::Float);
        assert!(rule.accepts(f64::NAN, f64::NAN) && rule.accepts(f64::INFINITY, 1e300));
        assert!(!rule.accepts(f64::NAN, 1.0) && !rule.accepts(1.0, f64::INFINITY));
        assert!(!rule.accepts(f64::NEG_INFINITY, f64::INFINITY));
    }

    #[test]
    fn one_huge_value_does_not_excuse_the_small_ones() {
        assert!(!Rule::fitted(Scalar::Float, &[1e30, 1.0, 2.0], 1.0, false).accepts(1.001, 1.0));
    }
}
