//! The values that a claim about a wrong result is held against.

use crate::data::{Array, LaneSet, Number, Scalar, Wanted};

/// So many wrong lanes, spread over the array, suggest a claim and weed out most false ones.
const SAMPLES: usize = 64;
/// Fewer values, or fewer different ones, fit many a claim by chance.
const LEAST_VALUES: usize = 6;
const LEAST_DIFFERENT: usize = 4;
/// The error that is put down to rounding, in units of the type's precision.
const ROUNDINGS: f64 = 32.0;
/// A claim must leave no more than this share of a value's error.
const UNEXPLAINED: f64 = 1.0 / 16.0;

pub struct Evidence<'a> {
    pub got: &'a Array,
    pub want: &'a Array,
    pub wrong: &'a LaneSet,
    pub sample: Vec<usize>,
    /// For each lane of an element. A sum that cancels keeps the rounding error of its terms.
    usual_sizes: Vec<f64>,
}

impl<'a> Evidence<'a> {
    /// `None` if nothing is wrong.
    pub fn of(got: &'a Array, wanted: &'a Wanted) -> Option<Self> {
        let (want, wrong) = (&*wanted.values, &wanted.wrong);
        let step = wrong.len().div_ceil(SAMPLES).max(1);
        // An odd step does not fall in with rows and vectors.
        let sample: Vec<usize> = wrong.iter().step_by(step | 1).collect();
        let lanes = got.layout.lanes();
        let usual_size = |lane: usize| {
            let elements = (0..got.len()).step_by(got.len().div_ceil(SAMPLES) | 1);
            let values = elements.filter_map(|element| want.get(element * lanes + lane));
            let mut sizes: Vec<f64> = values.map(|value| value.float().abs()).collect();
            sizes.retain(|size| size.is_finite());
            sizes.sort_by(f64::total_cmp);
            sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
        };
        (!sample.is_empty()).then(|| Self {
            got,
            want,
            wrong,
            sample,
            usual_sizes: (0..lanes).map(usual_size).collect(),
        })
    }

    /// Whether a lane holds the value that a claim gives it.
    pub fn bears_out(&self, lane: usize, claimed: Number) -> bool {
        let Some(got) = self.got.get(lane) else { return false };
        let precision = match self.got.layout.scalar(lane) {
            _ if Number::is_same(Some(got), Some(claimed)) => return true,
            Scalar::Half => 2f64.powi(-14),
            Scalar::Float => f64::from(f32::EPSILON),
            Scalar::Double => f64::EPSILON,
            _ => return claimed.exact_int() == Some(got.int()),
        };
        let (got, claimed) = (got.float(), claimed.float());
        let size = claimed.abs().max(self.usual_sizes[lane % self.usual_sizes.len()]);
        let left = (got - claimed).abs();
        let explains_error =
            || self.want.get(lane).is_some_and(|want| left <= UNEXPLAINED * (got - want.float()).abs());
        left.is_finite()
            && left <= ROUNDINGS * precision * size
            && (!self.wrong.contains(lane) || explains_error())
    }
}

/// Whether a claim that holds for these values is more than chance.
pub fn is_varied(values: impl Iterator<Item = Number>) -> bool {
    let mut values: Vec<f64> = values.map(Number::float).filter(|value| value.is_finite()).collect();
    let count = values.len();
    values.sort_by(f64::total_cmp);
    values.dedup();
    count >= LEAST_VALUES && values.len() >= LEAST_DIFFERENT
}
