//! How many warps of a kernel one compute unit holds at a time.

use crate::results::profile::{Model, Occupancy, OccupancyLimit};

/// A warp lives on one of a unit's schedulers, and has its registers there.
const SCHEDULERS: u64 = 4;

#[derive(Clone, Copy)]
pub struct Unit {
    /// The work-items of a warp.
    pub lanes: usize,
    pub warps: u64,
    pub groups: u64,
    /// AMD's limit on groups is the number of its barriers, and a group of one warp needs none.
    pub counts_single_warps: bool,
    /// Those of one scheduler, for each lane.
    pub registers: u64,
    /// A work-item gets a multiple of this.
    pub register_step: u64,
    pub local_memory: u64,
    pub local_memory_step: u64,
    /// What the driver takes for each group.
    pub local_memory_reserved: u64,
}

pub fn of(model: Model, group_items: usize, local_memory: u64, registers: Option<u64>) -> Occupancy {
    let unit = match model {
        Model::Nvidia => Unit::H100,
        Model::Amd => Unit::MI300,
    };
    unit.occupancy(group_items, local_memory, registers)
}

impl Unit {
    /// The steps are those of NVIDIA's cuda_occupancy.h.
    pub const H100: Self = Self {
        lanes: 32,
        warps: 64,
        groups: 32,
        counts_single_warps: true,
        registers: 512,
        register_step: 8,
        local_memory: 228 << 10,
        local_memory_step: 128,
        local_memory_reserved: 1 << 10,
    };

    /// Also an MI200, as LLVM's AMDGPUBaseInfo.cpp has it.
    pub const MI300: Self = Self {
        lanes: 64,
        warps: 32,
        groups: 16,
        counts_single_warps: false,
        registers: 512,
        register_step: 8,
        local_memory: 64 << 10,
        local_memory_step: 512,
        local_memory_reserved: 0,
    };

    /// `local_memory` is for each group, and `registers` for each work-item. It has no warps if not even one
    /// group fits.
    pub fn occupancy(&self, group_items: usize, local_memory: u64, registers: Option<u64>) -> Occupancy {
        let group_warps = group_items.max(1).div_ceil(self.lanes) as u64;
        let by_registers = registers.map_or(u64::MAX, |registers| {
            let steps = registers.max(1).div_ceil(self.register_step);
            self.registers / self.register_step / steps * SCHEDULERS / group_warps
        });
        let local_steps =
            local_memory.saturating_add(self.local_memory_reserved).div_ceil(self.local_memory_step);
        let by_local_memory = (self.local_memory / self.local_memory_step).checked_div(local_steps);
        let most_groups = if group_warps > 1 || self.counts_single_warps { self.groups } else { self.warps };

        // Less of a resource would not help where the size allows no more groups either.
        let (mut groups, mut limit) = (most_groups.min(self.warps / group_warps), OccupancyLimit::GroupSize);
        for (allowed, resource) in [
            (by_local_memory.unwrap_or(u64::MAX), OccupancyLimit::LocalMemory),
            (by_registers, OccupancyLimit::Registers),
        ] {
            if allowed < groups {
                (groups, limit) = (allowed, resource);
            }
        }
        let warps = groups * group_warps;
        Occupancy {
            warps: warps as usize,
            most_warps: self.warps as usize,
            limit: (warps < self.warps).then_some(limit),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use OccupancyLimit::*;

    #[test]
    fn the_scarcest_resource_sets_the_warps() {
        for (model, items, local_memory, registers, want) in [
            (Model::Nvidia, 256, 0, Some(32), (64, None)),
            (Model::Nvidia, 32, 0, None, (32, Some(GroupSize))),
            (Model::Nvidia, 768, 0, None, (48, Some(GroupSize))),
            // 33 registers are given as 40.
            (Model::Nvidia, 256, 0, Some(33), (48, Some(Registers))),
            // Each scheduler has room for three and a bit, which makes 12 and not 15.
            (Model::Nvidia, 32, 0, Some(136), (12, Some(Registers))),
            // Six would fit but for the reserved kilobyte.
            (Model::Nvidia, 128, 38 << 10, None, (20, Some(LocalMemory))),
            (Model::Nvidia, 1024, 0, Some(128), (0, Some(Registers))),
            (Model::Amd, 64, 0, None, (32, None)),
            (Model::Amd, 256, 0, Some(65), (28, Some(Registers))),
            (Model::Amd, 256, (16 << 10) + 1, None, (12, Some(LocalMemory))),
            (Model::Amd, 256, u64::MAX, None, (0, Some(LocalMemory))),
        ] {
            let got = of(model, items, local_memory, registers);
            assert_eq!((got.warps, got.limit), want, "{model:?} {items} {local_memory} {registers:?}");
        }
    }
}
