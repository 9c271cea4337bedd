//! Names the pattern in a wrong result, where there is one.
//!
//! A few wrong values suggest each claim, and it is made only once it has held for all of them.
//! Values count as equal if rounding alone parts them.

mod amount;
mod evidence;
mod geometry;
mod moves;
mod place;
mod region;
#[cfg(test)]
mod tests;

use std::fmt;

use amount::Amount;
use evidence::Evidence;
use geometry::Geometry;
use moves::Move;
use place::Place;

use crate::data::{Array, Wanted};

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// The right values in the wrong places. In evenly rising data a shift is an offset too.
    Moved(Move, Option<Amount>),
    Placed(Place, Option<Amount>),
    Off(Amount),
}

impl Pattern {
    /// `global` and `local` are the sizes of the first launch.
    pub fn find(got: &Array, wanted: &Wanted, global: &[usize], local: Option<&[usize]>) -> Option<Self> {
        let evidence = Evidence::of(got, wanted)?;
        let geometry = Geometry::of(&got.shape, global, local);
        let amount = Amount::find(&evidence);
        if let Some(found) = Move::find(&evidence, &geometry) {
            return Some(Self::Moved(found, amount));
        }
        match Place::find(&got.ty, &wanted.wrong, &geometry) {
            Some(place) => Some(Self::Placed(place, amount)),
            None => amount.map(Self::Off),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Moved(how, None) => write!(f, "{how}"),
            Self::Moved(how, Some(amount)) => write!(f, "{how}, or else each wrong one is {amount}"),
            Self::Placed(place, None) => write!(f, "the wrong ones are {place}"),
            Self::Placed(place, Some(amount)) => {
                write!(f, "the wrong ones are {place}, and each is {amount}")
            }
            Self::Off(amount) => write!(f, "each wrong one is {amount}"),
        }
    }
}
