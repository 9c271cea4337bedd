//! Something in a kernel that would slow a GPU down, and its fix.

use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Advice {
    pub at: Location,
    pub cause: Cause,
    /// Without the line's number.
    pub message: String,
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Neighbours touch global memory a fixed distance apart.
    StridedAccess,
    ScatteredAccess,
    /// Neighbours are side by side, but in stretches that fill no whole sectors.
    PartialSectors,
    BankConflict,
    IdleLanes,
    AtomicCollisions,
    DivergentConstant,
    PrivateIndexing,
    LowOccupancy,
    /// The size of the groups is no multiple of a warp.
    PartialWarps,
    FewGroups,
}

impl Cause {
    /// As JSON gives it.
    pub fn word(self) -> &'static str {
        match self {
            Self::StridedAccess => "strided_access",
            Self::ScatteredAccess => "scattered_access",
            Self::PartialSectors => "partial_sectors",
            Self::BankConflict => "bank_conflict",
            Self::IdleLanes => "idle_lanes",
            Self::AtomicCollisions => "atomic_collisions",
            Self::DivergentConstant => "divergent_constant",
            Self::PrivateIndexing => "private_indexing",
            Self::LowOccupancy => "low_occupancy",
            Self::PartialWarps => "partial_warps",
            Self::FewGroups => "few_groups",
        }
    }
}
