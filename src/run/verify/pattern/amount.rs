//! Wrong values that all miss in the same way.

use std::fmt;

use rayon::prelude::*;

use super::evidence::{Evidence, is_varied};
use crate::data::Number;
use crate::text::human;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Zero,
    Times(f64),
    /// Divided by a whole number.
    Over(f64),
    Plus(f64),
}

/// The number as a message shows it, so that what is said is what was tested.
fn as_shown(value: f64) -> Option<f64> {
    human::figure(value).parse().ok().filter(|shown: &f64| shown.is_finite() && *shown != 0.0)
}

impl Amount {
    pub fn find(evidence: &Evidence) -> Option<Self> {
        let pair = |&lane: &usize| evidence.got.get(lane).zip(evidence.want.get(lane));
        let pairs: Vec<(Number, Number)> = evidence.sample.iter().map(pair).collect::<Option<_>>()?;
        if !is_varied(pairs.iter().map(|(_, want)| *want)) {
            return None;
        }
        // Rounding blurs a factor least in the largest value, and an offset in the smallest.
        let mut pairs: Vec<(f64, f64)> =
            pairs.iter().map(|(got, want)| (got.float(), want.float())).collect();
        pairs.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        let (small, large) = (pairs.first()?, pairs.last()?);
        let candidates = [
            Some(Self::Zero),
            Some((large.1 / large.0).round()).filter(|&by| by.is_finite() && by >= 2.0).map(Self::Over),
            as_shown(large.0 / large.1).filter(|&factor| factor != 1.0).map(Self::Times),
            as_shown(small.0 - small.1).map(Self::Plus),
        ];
        let holds = |amount: &Self, lane: usize| {
            let claimed = evidence.want.get(lane).and_then(|want| amount.applied_to(want));
            claimed.is_some_and(|claimed| evidence.bears_out(lane, claimed))
        };
        let mut candidates = candidates.into_iter().flatten();
        let likely = candidates.find(|amount| evidence.sample.iter().all(|&lane| holds(amount, lane)))?;
        let is_exact = |lane: usize| {
            likely != Self::Zero || evidence.got.get(lane).is_some_and(|got| got.float() == 0.0)
        };
        let wrong = (0..evidence.got.lanes()).into_par_iter().filter(|&lane| evidence.wrong.contains(lane));
        wrong.all(|lane| holds(&likely, lane) && is_exact(lane)).then_some(likely)
    }

    /// Whole numbers stay exact.
    fn applied_to(self, want: Number) -> Option<Number> {
        let whole = |value: f64| Number::Float(value).exact_int();
        Some(match (self, want) {
            (Self::Zero, _) => Number::Int(0),
            (Self::Times(factor), Number::Int(want)) if factor.fract() == 0.0 => {
                Number::Int(want.checked_mul(whole(factor)?)?)
            }
            (Self::Plus(offset), Number::Int(want)) if offset.fract() == 0.0 => {
                Number::Int(want.checked_add(whole(offset)?)?)
            }
            (Self::Times(factor), _) => Number::Float(want.float() * factor),
            (Self::Over(divisor), _) => Number::Float(want.float() / divisor),
            (Self::Plus(offset), _) => Number::Float(want.float() + offset),
        })
    }
}

/// Follows "each is".
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Zero => write!(f, "0"),
            Self::Times(-1.0) => write!(f, "of the opposite sign"),
            Self::Times(factor) => write!(f, "{} times the wanted value", human::figure(factor)),
            Self::Over(divisor) => write!(f, "1/{divisor} of the wanted value"),
            Self::Plus(offset) if offset < 0.0 => write!(f, "{} too small", human::figure(-offset)),
            Self::Plus(offset) => write!(f, "{} too large", human::figure(offset)),
        }
    }
}
