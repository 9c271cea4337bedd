//! Chooses the work-groups to trace.

use super::grid::Grid;

/// The work-items of a pilot, and the most whose visits are counted after it.
pub const FEWEST_ITEMS: usize = 4096;
const MOST_ITEMS: usize = 1 << 19;
const SAMPLED_VISITS: f64 = 4_194_304.0;
/// Each reports where its arrays lie.
const MOST_GROUPS: usize = 16_384;
/// There is a count for each group and site.
const USUAL_COUNTS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TracedGroup {
    pub launch: usize,
    /// Within its launch.
    pub number: u64,
    /// How many groups it stands for.
    pub weight: u64,
}

#[derive(Clone, Debug)]
pub struct Sample {
    /// One for each launch.
    pub grids: Vec<Grid>,
    /// By launch and number.
    pub groups: Vec<TracedGroup>,
}

impl Sample {
    /// About so many work-items, shared equally among the stages unless they suffice for all.
    pub fn of_size(grids: Vec<Grid>, items: usize, sites: usize) -> Self {
        let nobody = Self::none(grids);
        let groups = MOST_GROUPS.min(USUAL_COUNTS / sites.max(1));
        let is_whole = nobody.total_items() <= items as u64 && nobody.total_groups() <= groups as u64;
        let share = |all: usize| if is_whole { usize::MAX } else { all / nobody.stages() };
        let of_stage = |stage| of_stage(&nobody.grids, stage, share(items), share(groups));
        let mut groups: Vec<_> = (0..nobody.stages()).flat_map(of_stage).collect();
        groups.sort_by_key(|group| (group.launch, group.number));
        Self { groups, ..nobody }
    }

    pub fn none(grids: Vec<Grid>) -> Self {
        Self { grids, groups: Vec::new() }
    }

    /// The one to take after this pilot, which has found so many `visits` in the whole run.
    pub fn after_pilot(&self, visits: f64, sites: usize) -> Self {
        let affordable = (SAMPLED_VISITS / visits * self.total_items() as f64) as usize;
        Self::of_size(self.grids.clone(), affordable.clamp(FEWEST_ITEMS, MOST_ITEMS), sites)
    }

    pub fn stages(&self) -> usize {
        self.grids.iter().map(|grid| grid.stage + 1).max().unwrap_or(1)
    }

    pub fn total_groups(&self) -> u64 {
        self.grids.iter().map(|grid| grid.groups()).sum()
    }

    pub fn total_items(&self) -> u64 {
        self.grids.iter().map(|grid| grid.items()).sum()
    }

    pub fn is_whole(&self) -> bool {
        self.groups.len() as u64 == self.total_groups()
    }

    /// The part of a stage's groups that are traced.
    pub fn share_of(&self, stage: usize) -> f64 {
        let own = self.groups.iter().filter(|group| self.grids[group.launch].stage == stage);
        let (traced, total) = own.fold((0, 0), |(traced, total), group| (traced + 1, total + group.weight));
        f64::from(traced) / total.max(1) as f64
    }
}

/// One group at random from each of equal stretches, so that no stride in the kernel can hide from the sample.
/// The first and the last group often do something of their own, and stand for themselves.
fn of_stage(grids: &[Grid], stage: usize, items: usize, groups: usize) -> Vec<TracedGroup> {
    let (mut launches, mut total, mut largest) = (Vec::new(), 0, 1);
    for (launch, grid) in grids.iter().enumerate().filter(|(_, grid)| grid.stage == stage) {
        launches.push((launch, total));
        total += grid.groups();
        largest = largest.max(grid.group_items());
    }
    let count = ((items / largest).min(groups).max(3) as u64).min(total);
    let start = |stretch: u64| match stretch {
        _ if count == total || stretch == 0 => stretch,
        _ if stretch == count => total,
        _ => 1 + (u128::from(stretch - 1) * u128::from(total - 2) / u128::from(count - 2)) as u64,
    };
    let mut random = fastrand::Rng::with_seed(stage as u64);
    let pick = |stretch: u64| {
        let chosen = random.u64(start(stretch)..start(stretch + 1));
        let (launch, first) = launches[launches.partition_point(|&(_, first)| first <= chosen) - 1];
        TracedGroup { launch, number: chosen - first, weight: start(stretch + 1) - start(stretch) }
    };
    (0..count).map(pick).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::device::protocol::Launch;

    fn grid(stage: usize, groups: usize, items: usize) -> Grid {
        let (global, local) = (vec![groups * items], Some(vec![items]));
        Grid::of(&Launch { kernel: "k".into(), stage, global, local, offset: None, arguments: Vec::new() })
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn the_weights_add_up_to_each_stages_groups(
            launches in prop::collection::vec((0..3usize, 1..5000usize, 1..300usize), 1..8),
        ) {
            let grids: Vec<Grid> = launches.iter().map(|&(stage, groups, items)| grid(stage, groups, items)).collect();
            let sample = Sample::of_size(grids.clone(), FEWEST_ITEMS, 10);
            for stage in 0..3 {
                let own = sample.groups.iter().filter(|group| grids[group.launch].stage == stage);
                let total = grids.iter().filter(|grid| grid.stage == stage).map(|grid| grid.groups());
                prop_assert_eq!(own.map(|group| group.weight).sum::<u64>(), total.sum::<u64>());
            }
            prop_assert!(sample.groups.iter().all(|group| group.number < grids[group.launch].groups()));
            prop_assert!(sample.groups.is_sorted_by(|a, b| (a.launch, a.number) < (b.launch, b.number)));
        }
    }

    #[test]
    fn the_first_and_the_last_group_stand_for_themselves() {
        let sample = Sample::of_size(vec![grid(0, 1 << 20, 256)], FEWEST_ITEMS, 10);
        let ends = [sample.groups[0], sample.groups[15]].map(|group| (group.number, group.weight));
        assert_eq!((sample.groups.len(), ends), (16, [(0, 1), ((1 << 20) - 1, 1)]));
    }
}
