//! How a kernel's work-groups fill one compute unit.

use crate::diagnostic::Location;

/// One stage of a variant, as its first launch has it.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    pub name: String,
    pub at: Location,
    pub launches: usize,
    pub range: [usize; 3],
    pub group: [usize; 3],
    /// Whether the run left the size of the groups to the driver.
    pub is_group_assumed: bool,
    pub groups: u64,
    /// In bytes for each group, with that of `local` arguments.
    pub local_memory: u64,
    /// For each work-item. Only some drivers tell.
    pub registers: Option<u64>,
    pub occupancy: Occupancy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Occupancy {
    /// Those that one unit holds of this kernel, and of any.
    pub warps: usize,
    pub most_warps: usize,
    /// `None` if the unit is full.
    pub limit: Option<OccupancyLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OccupancyLimit {
    GroupSize,
    Registers,
    LocalMemory,
}

impl KernelProfile {
    pub fn group_items(&self) -> usize {
        self.group.iter().product()
    }
}

impl Occupancy {
    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.warps as f64 / self.most_warps.max(1) as f64
    }
}
