//! How an array differs from what it should be.

use super::{Array, LaneSet, Number, Rule, Scalar};

/// One lane that is wrong. `None` stands for a lane that was never written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub lane: usize,
    pub got: Option<Number>,
    pub want: Option<Number>,
    pub scalar: Scalar,
}

impl Difference {
    pub fn at(lane: usize, got: &Array, want: &Array) -> Self {
        Self { lane, got: got.get(lane), want: want.get(lane), scalar: got.layout.scalar(lane) }
    }

    /// Infinite where either side is missing or no finite number.
    pub fn absolute(&self) -> f64 {
        match (self.got, self.want) {
            (Some(Number::Int(got)), Some(Number::Int(want))) => got.abs_diff(want) as f64,
            (Some(got), Some(want)) => Some((got.float() - want.float()).abs())
                .filter(|error| !error.is_nan())
                .unwrap_or(f64::INFINITY),
            _ => f64::INFINITY,
        }
    }

    pub fn relative(&self) -> f64 {
        self.want
            .filter(|want| want.float().is_finite())
            .map_or(f64::INFINITY, |want| self.absolute() / want.float().abs())
    }

    pub fn ulps(&self) -> Option<u64> {
        let (got, want) = (self.got?.float(), self.want?.float());
        (self.scalar.is_float() && self.absolute().is_finite()).then(|| self.scalar.ulps(got, want))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    /// Wrong lanes.
    pub count: usize,
    pub first: Difference,
    /// The one with the greatest absolute error.
    pub worst: Difference,
    /// The rule that `first` broke.
    pub rule: Rule,
    /// Whether rounding is a plausible cause of every wrong lane.
    pub is_rounding: bool,
}

impl Mismatch {
    pub fn of(only: Difference, rule: Rule, is_rounding: bool) -> Self {
        Self { count: 1, first: only, worst: only, rule, is_rounding }
    }

    pub fn merge(self, other: Self) -> Self {
        let (a, b) = if self.first.lane <= other.first.lane { (self, other) } else { (other, self) };
        let worst = if b.worst.absolute() > a.worst.absolute() { b.worst } else { a.worst };
        Self { count: a.count + b.count, worst, is_rounding: a.is_rounding && b.is_rounding, ..a }
    }
}

/// A mismatch with all its lanes.
#[derive(Clone, Debug, PartialEq)]
pub struct Misses {
    pub mismatch: Mismatch,
    pub lanes: LaneSet,
    /// Those that are within the rounding of their own terms, but too large to pass on that alone.
    pub within_terms: LaneSet,
}

impl Misses {
    pub fn merge(mut self, other: Self) -> Self {
        self.lanes.extend(other.lanes.iter());
        self.within_terms.extend(other.within_terms.iter());
        Self { mismatch: self.mismatch.merge(other.mismatch), ..self }
    }

    /// Those that remain once each lane may be off by so much `rounding`.
    pub fn beyond(self, got: &Array, want: &Array, rounding: impl Fn(usize) -> f64) -> Option<Self> {
        let Mismatch { rule, is_rounding, .. } = self.mismatch;
        let (mut lanes, mut remaining) = (LaneSet::default(), None);
        for lane in self.lanes.iter() {
            let difference = Difference::at(lane, got, want);
            let is_near = match (difference.got, difference.want) {
                (Some(Number::Float(_)), _) if difference.absolute() <= rounding(lane) => continue,
                (Some(Number::Float(got)), Some(want)) => rule.is_near(got, want.float(), rounding(lane)),
                _ => false,
            };
            let only = Mismatch::of(difference, rule, is_rounding || is_near);
            remaining = Some(remaining.map_or(only, |earlier: Mismatch| earlier.merge(only)));
            lanes.insert(lane);
        }
        Some(Self { mismatch: remaining?, lanes, ..self })
    }
}
