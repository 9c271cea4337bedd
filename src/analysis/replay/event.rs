//! What a replay tells of.

use std::ops::Range;

use super::site::SiteId;
use crate::data::Type;
pub use crate::results::debug::ArrayId;

/// An event keeps no more bytes of a value.
pub const LONGEST_VALUE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkItem {
    /// A position among the pipeline's launches.
    pub launch: usize,
    /// Groups, and the work-items within one, are numbered with their first dimension fastest.
    pub group: u64,
    pub item: usize,
}

/// Some bytes of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub array: ArrayId,
    /// It lies outside the array if the access was held back.
    pub offset: i64,
    pub size: usize,
}

impl Place {
    pub fn bytes(self) -> Range<i64> {
        self.offset..self.offset.saturating_add(self.size as i64)
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (own, others) = (self.bytes(), other.bytes());
        self.array == other.array && own.start < others.end && others.start < own.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// At any site that is no access.
    Pass,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    pub site: SiteId,
    pub by: WorkItem,
    pub action: Action,
    /// `None` if it is in no array that the copy knows, or is a pixel at coordinates that are no integers.
    pub place: Option<Place>,
    /// The access was out of bounds, so a read gave zeros and a write did nothing.
    pub is_held_back: bool,
    /// As the device stores it. An access that was held back has none.
    pub value: &'a [u8],
    /// How many writes of its work-item had met a watch before.
    pub earlier_hits: usize,
    /// For a probe, its type among [`Type::built_ins`], counted from 1. For the checker, what it has seen.
    pub(super) tag: usize,
    /// The place's, even where there is no array.
    pub(super) offset: i64,
}

impl Event<'_> {
    /// The type of a probe's value as the compiler sees it, if that is a scalar or a vector.
    pub fn probed_type(&self) -> Option<Type> {
        Type::built_ins().nth(self.tag.checked_sub(1)?)
    }
}
