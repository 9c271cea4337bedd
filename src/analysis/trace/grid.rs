//! How a launch falls into work-groups.

use crate::build::Program;
use crate::device::protocol::{DeviceInfo, Launch};
use crate::plan::Stage;

/// What GPUs' drivers tend to choose.
const USUAL_GROUP: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub stage: usize,
    pub range: [usize; 3],
    /// As it was enqueued. Where that does not divide the range, the last groups are smaller.
    pub group_size: [usize; 3],
    /// In each dimension.
    pub group_counts: [usize; 3],
}

pub fn three_sides(sides: &[usize]) -> [usize; 3] {
    [0, 1, 2].map(|dimension| sides.get(dimension).copied().unwrap_or(1))
}

impl Grid {
    /// A launch without a local size counts as having groups of one.
    pub fn of(launch: &Launch) -> Self {
        let (global, group_size) =
            (three_sides(&launch.global), three_sides(launch.local.as_deref().unwrap_or(&[])));
        let group_counts = [0, 1, 2].map(|dimension| global[dimension].div_ceil(group_size[dimension]));
        Self { stage: launch.stage, range: global, group_size, group_counts }
    }

    pub fn items(self) -> u64 {
        self.range.iter().map(|&side| side as u64).product()
    }

    /// What `get_local_size` gives in this group. Its work-items are numbered by that.
    pub fn size_of(self, group: u64) -> [usize; 3] {
        let id = self.group_id(group);
        let left = |side: usize| self.range[side].saturating_sub(id[side] * self.group_size[side]);
        [0, 1, 2].map(|side| self.group_size[side].min(left(side)))
    }

    pub fn items_in(self, group: u64) -> usize {
        self.size_of(group).iter().product()
    }

    /// Of a whole group.
    pub fn group_items(self) -> usize {
        self.group_size.iter().product()
    }

    pub fn groups(self) -> u64 {
        self.group_counts.iter().map(|&count| count as u64).product()
    }

    /// Groups are numbered with their first dimension fastest.
    pub fn group_id(self, number: u64) -> [usize; 3] {
        let ([across, down, _], number) = (self.group_counts, number as usize);
        [number % across, number / across % down, number / across / down]
    }
}

/// Settles the open local sizes of the kernels that cannot tell one from another.
pub fn choose_local_sizes(launches: &mut [Launch], stages: &[Stage], program: &Program) {
    for launch in launches.iter_mut().filter(|launch| launch.local.is_none()) {
        let required = stages[launch.stage].signature.info.required_group;
        if !program.usage(&launch.kernel).uses_groups && required.is_none() {
            launch.local = Some(gpu_like_local(&launch.global, &program.device));
        }
    }
}

/// A CPU's own choice would be no model of a GPU's.
pub fn gpu_like_local(global: &[usize], device: &DeviceInfo) -> Vec<usize> {
    let mut room = USUAL_GROUP.min(device.max_group);
    let side = |(&size, &most): (&usize, &usize)| {
        let divisors = (1..=room.min(most)).filter(|side| size.is_multiple_of(*side));
        // Whole warps come before a larger group.
        let side = divisors.max_by_key(|side| (side.is_multiple_of(32), *side)).unwrap_or(1);
        room /= side;
        side
    };
    global.iter().zip(&device.max_group_sides).map(side).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_groups_of_each_dimension_have_what_is_left() {
        let launch = Launch { global: vec![10, 5], local: Some(vec![4, 3]), ..Launch::of("k", 1, None, 0) };
        let grid = Grid::of(&launch);
        let sizes: Vec<_> = (0..grid.groups()).map(|group| grid.size_of(group)).collect();
        assert_eq!(sizes, [[4, 3, 1], [4, 3, 1], [2, 3, 1], [4, 2, 1], [4, 2, 1], [2, 2, 1]]);
    }

    #[test]
    fn an_open_local_size_becomes_whole_warps_that_divide_the_range() {
        let device = DeviceInfo { max_group: 4096, max_group_sides: vec![4096; 3], ..DeviceInfo::default() };
        assert_eq!(gpu_like_local(&[4096], &device), [256]);
        assert_eq!(gpu_like_local(&[64, 64], &device), [64, 4]);
        assert_eq!(gpu_like_local(&[8000], &device), [160]);
        assert_eq!(gpu_like_local(&[1009], &device), [1]);
    }
}
