//! Whole sets of guesses to fall back on, for kernels that no longer buffer can satisfy.

use super::Initializer;

/// In the order that they are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GuessPreset {
    #[default]
    Usual,
    /// For sizes that multiply, and for data that must lie in a narrow range.
    Smaller,
    /// For kernels that were written for a single work-group.
    OneGroup,
    /// Sizes well past the range and no zeros, for kernels that subtract from their arguments.
    Roomy,
    /// A few work-items, and next to nothing to do.
    Least,
}

impl GuessPreset {
    pub fn next(self) -> Option<Self> {
        [Self::Smaller, Self::OneGroup, Self::Roomy, Self::Least].into_iter().find(|&later| later > self)
    }

    /// The side of a range with so many dimensions.
    pub(super) fn side(self, dimensions: usize) -> usize {
        let sides = match self {
            Self::Usual => [1024, 64, 16],
            Self::Smaller => [256, 16, 8],
            Self::OneGroup | Self::Roomy => [32, 8, 4],
            Self::Least => [4, 2, 2],
        };
        sides[dimensions - 1]
    }

    /// What becomes of a size. `is_guard` says that an id is compared with it.
    pub(super) fn size(self, size: usize, is_guard: bool) -> usize {
        match self {
            Self::Smaller if !is_guard => size.min(16),
            Self::Roomy => size.saturating_mul(4),
            _ => size,
        }
    }

    /// What becomes of a small count or an offset.
    pub(super) fn count(self, count: usize) -> usize {
        match self {
            Self::Roomy => count.max(2),
            Self::Smaller => count.min(4),
            Self::Least => count.min(2),
            _ => count,
        }
    }

    /// An integer of which nothing is known.
    pub(super) fn unknown(self) -> usize {
        match self {
            Self::Usual => 1,
            Self::Smaller => 2,
            Self::OneGroup | Self::Least => 0,
            Self::Roomy => 4,
        }
    }

    /// The integers to fill buffers with, if not the usual ones.
    pub(super) fn integers(self) -> Option<Initializer> {
        match self {
            Self::Usual | Self::OneGroup => None,
            Self::Smaller => Some(Initializer::Random(1, 8)),
            Self::Roomy => Some(Initializer::Ones),
            Self::Least => Some(Initializer::Zeros),
        }
    }
}
