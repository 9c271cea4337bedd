//! The parts of a step that are worked out only when its turn has come, from buffers and counters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::Scalar;
use crate::lang::SizeKind;
use crate::lang::expr::{Literal, Term, TermError};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepFormula {
    /// The position of its text among its pass's places.
    pub place: usize,
    pub term: Term,
}

/// Where in a step the value of a formula goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Size {
        kind: SizeKind,
        dimension: usize,
    },
    /// Every lane among these bytes of an argument, or of a fill's element if `argument` is `None`.
    Lanes {
        argument: Option<usize>,
        bytes: Range<usize>,
        scalar: Scalar,
    },
    /// In elements of this size, of which there is room for `most`.
    LocalLength {
        argument: usize,
        element: usize,
        most: usize,
    },
    /// The index that a pointer starts at, in a buffer of `len` elements of this size.
    Pointer {
        argument: usize,
        element: usize,
        len: usize,
    },
}

/// The values that a formula may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Allowed {
    Whole { least: usize, most: usize },
    Of(Scalar),
}

impl Allowed {
    pub const COUNT: Self = Self::Whole { least: 0, most: u32::MAX as usize };

    pub fn has(self, Literal(number): Literal) -> bool {
        match self {
            Self::Whole { least, most } => {
                number.exact_int().is_some_and(|whole| (least as i128..=most as i128).contains(&whole))
            }
            Self::Of(scalar) => scalar.holds(number),
        }
    }
}

impl Target {
    pub fn allowed(&self) -> Allowed {
        match *self {
            Self::Size { kind: SizeKind::Local, .. } => Allowed::Whole { least: 1, most: u32::MAX as usize },
            Self::Size { .. } => Allowed::COUNT,
            Self::Lanes { scalar, .. } => Allowed::Of(scalar),
            Self::LocalLength { most, .. } => Allowed::Whole { least: 1, most },
            Self::Pointer { len, .. } => Allowed::Whole { least: 0, most: len - 1 },
        }
    }
}

/// Why the steps could not go on, at the formula of this place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Halt {
    pub place: usize,
    pub cause: HaltCause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HaltCause {
    NoValue(TermError),
    NotAllowed(Literal, Allowed),
    /// The test of an `until` has failed in each of so many rounds.
    NeverMet(usize),
    /// The loop has gone past the limit of launches.
    TooLong,
    TooManyValues,
}

impl From<TermError> for HaltCause {
    fn from(error: TermError) -> Self {
        Self::NoValue(error)
    }
}
