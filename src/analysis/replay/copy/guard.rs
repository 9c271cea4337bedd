//! What the runtime and the shadow have to know of an access before the run.

use ustr::Ustr;

use super::origins::Origin;
use crate::source::syntax::{AddressSpace, VariableId};

#[derive(Clone, Debug)]
pub struct Guard {
    pub function: Ustr,
    pub origin: Origin,
    /// `Generic` only where pointers can be.
    pub space: AddressSpace,
    pub form: Form,
    pub reads: bool,
    pub writes: bool,
    /// Races are judged as for an atomic.
    pub is_atomic: bool,
    /// It may rightly lead to memory that has no slot, such as a string.
    pub may_be_unlisted: bool,
    /// A power of two that divides the offset and the size of all that it touches.
    pub grain: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Whole,
    /// Not all its parts need have been written.
    Record,
    /// As bits, each for so many bytes.
    Lanes {
        picked: u16,
        size: usize,
    },
    Pixel,
    /// An element of an async copy.
    Copied,
}

impl Guard {
    pub fn may_reach(&self, array: VariableId, space: AddressSpace) -> bool {
        let is_in_space =
            self.space == space || self.space == AddressSpace::Generic && space != AddressSpace::Constant;
        is_in_space && (self.origin.is_unknown || self.origin.arrays.contains(&array))
    }
}
