//! When two floats count as the same.

use std::fmt;

use super::{Number, Scalar};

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

/// A tolerance for values of one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub scalar: Scalar,
    pub ulp: f64,
    pub rel: f64,
    pub abs: f64,
    /// The default also allows each value the rounding of its own terms. A stated rule allows no more.
    pub is_default: bool,
    /// A miss within one of these bounds may still come of rounding. They pass nothing.
    pub near_rel: f64,
    pub near_abs: f64,
}

/// How many roundoffs of its partial sums a sum of `terms` numbers may be off by. Roundings add up like
/// a random walk: a plain loop errs by about `0.25 × √terms`, so this is six standard deviations.
pub fn roundings_of_sum(terms: f64) -> f64 {
    1.5 * terms.sqrt()
}

impl Rule {
    pub fn stated(tolerance: Tolerance, scalar: Scalar) -> Self {
        let [ulp, rel, abs] = [tolerance.ulp, tolerance.rel, tolerance.abs].map(|bound| bound.unwrap_or(0.0));
        let near_rel = if scalar == Scalar::Half { 0.03 } else { 1e-3 };
        Self { scalar, ulp, rel, abs, is_default: false, near_rel, near_abs: 0.0 }
    }

    /// For values that may each be a sum of `terms` numbers of one sign.
    pub fn default_for(scalar: Scalar, terms: usize) -> Self {
        // A device may flush what is below the smallest normal number to zero.
        let (least_rel, abs) = match scalar {
            Scalar::Half => (4e-3, 0.0),
            Scalar::Float => (1e-5, f32::MIN_POSITIVE.into()),
            _ => (1e-12, f64::MIN_POSITIVE),
        };
        let rel = (scalar.roundoff() * roundings_of_sum(terms as f64)).clamp(least_rel, 0.05);
        let tolerance = Tolerance { ulp: Some(1.0), rel: Some(rel), abs: Some(abs) };
        Self { is_default: true, ..Self::stated(tolerance, scalar) }
    }

    /// Takes a miss for rounding if a sum of `terms` numbers could err so much with every rounding going
    /// one way, or if it is as small as the last bits of a `typical` value.
    pub fn near(self, terms: usize, typical: f64) -> Self {
        let roundoff = self.scalar.roundoff();
        let near_rel = self.near_rel.max((0.5 * roundoff * terms as f64).min(0.1));
        Self { near_rel, near_abs: 8.0 * roundoff * typical, ..self }
    }

    /// Terms can be far larger than all the values that they leave, as with differences of times. Past this
    /// share of the `largest` wanted value, their rounding has to be seen before it excuses a miss.
    pub fn most_on_trust(&self, largest: f64) -> f64 {
        (100.0 * self.rel).min(0.05) * largest
    }

    /// True for most right values and no wrong one, without a branch.
    #[inline]
    pub(super) fn surely_accepts(&self, got: f64, want: f64) -> bool {
        let error = (got - want).abs();
        (error < f64::INFINITY) & ((error <= self.abs) | (error <= self.rel * want.abs()))
    }

    /// `rounding` is how far the value's own terms may move it. NaN equals NaN, and an infinity only itself.
    pub fn accepts(&self, got: f64, want: f64, rounding: f64) -> bool {
        let rounded = self.scalar.cast(Number::Float(want)).float();
        if !got.is_finite() || !rounded.is_finite() {
            return got == rounded || (got.is_nan() && want.is_nan());
        }
        self.surely_accepts(got, want)
            || (self.is_default && (got - want).abs() <= rounding)
            || self.scalar.ulps(got, want) as f64 <= self.ulp
    }

    /// Whether rounding is a plausible cause of a miss.
    pub fn is_near(&self, got: f64, want: f64, rounding: f64) -> bool {
        let error = (got - want).abs();
        error.is_finite() && error <= (self.near_rel * want.abs()).max(self.near_abs).max(10.0 * rounding)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rel > 0.0, self.abs > 0.0 && !self.is_default) {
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

    #[test]
    fn non_finite_values_match_only_their_like() {
        let rule = Rule::default_for(Scalar::Float, 1);
        let accepts = |got, want| rule.accepts(got, want, f64::MAX);
        assert!(accepts(f64::NAN, f64::NAN) && accepts(f64::INFINITY, 1e300));
        assert!(!accepts(f64::NAN, 1.0) && !accepts(1.0, f64::INFINITY));
        assert!(!accepts(f64::NEG_INFINITY, f64::INFINITY));
    }

    #[test]
    fn only_the_default_allows_for_a_value_s_own_terms() {
        let (default, stated) =
            (Rule::default_for(Scalar::Float, 1), Rule::stated(Tolerance::EXACT, Scalar::Float));
        assert!(default.accepts(1e-7, 0.0, 2e-7) && !default.accepts(3e-7, 0.0, 2e-7));
        assert!(!stated.accepts(1e-7, 0.0, 2e-7) && stated.is_near(1e-7, 0.0, 2e-7));
    }

    #[test]
    fn the_default_lets_a_device_flush_tiny_values_to_zero() {
        let rule = Rule::default_for(Scalar::Float, 1);
        assert!(rule.accepts(0.0, 1e-40, 0.0) && !rule.accepts(0.0, 1e-37, 0.0));
    }
}
