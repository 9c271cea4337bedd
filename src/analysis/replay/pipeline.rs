//! A plan's setup and its timed steps as one list of launches, over one list of buffers.

use super::event::WorkItem;
use crate::analysis::trace::{Grid, three_sides};
use crate::device::protocol::{Argument, Launch};
use crate::plan::{Buffer, Plan, Stage};
use crate::results::debug::Item;

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The timed pass's come first, in their order. Each has the contents from before the setup.
    pub buffers: Vec<Buffer>,
    /// The same for the stages, which the launches name.
    pub stages: Vec<Stage>,
    /// Those of the setup come first. In a replay, each has a local size.
    pub launches: Vec<Launch>,
    pub first_timed: usize,
}

impl Pipeline {
    pub fn of(plan: &Plan) -> Self {
        let (mut buffers, mut stages) = (plan.timed.buffers.clone(), plan.timed.stages.clone());
        let mut launches = Vec::new();
        if let Some(setup) = &plan.setup {
            let positions: Vec<usize> = setup.buffers.iter().map(|own| add(&mut buffers, own)).collect();
            launches = setup.unroll();
            for launch in &mut launches {
                launch.stage += stages.len();
                for argument in &mut launch.arguments {
                    if let Argument::Buffer(buffer) = argument {
                        *buffer = positions[*buffer];
                    }
                }
            }
            stages.extend(setup.stages.iter().cloned());
        }
        let first_timed = launches.len();
        launches.extend(plan.timed.unroll());
        Self { buffers, stages, launches, first_timed }
    }

    /// The same buffers as [`Self::of`] has, without the cost of unrolling the launches.
    pub fn buffers_of(plan: &Plan) -> Vec<Buffer> {
        let mut buffers = plan.timed.buffers.clone();
        for own in plan.setup.iter().flat_map(|setup| &setup.buffers) {
            add(&mut buffers, own);
        }
        buffers
    }

    pub fn grid(&self, launch: usize) -> Grid {
        Grid::of(&self.launches[launch])
    }

    pub fn item(&self, item: WorkItem) -> Item {
        Item { global_id: self.global_id(item), local_id: self.local_id(item), group_id: self.group_id(item) }
    }

    /// Each id has as many numbers as its launch has dimensions.
    pub fn group_id(&self, item: WorkItem) -> Vec<usize> {
        self.grid(item.launch).group_id(item.group)[..self.launches[item.launch].global.len()].to_vec()
    }

    pub fn local_id(&self, item: WorkItem) -> Vec<usize> {
        let [width, height, _] = self.grid(item.launch).group_size;
        let id = [item.item % width, item.item / width % height, item.item / width / height];
        id[..self.launches[item.launch].global.len()].to_vec()
    }

    /// With the launch's offset, as `get_global_id` gives it.
    pub fn global_id(&self, item: WorkItem) -> Vec<usize> {
        let launch = &self.launches[item.launch];
        let size = three_sides(launch.local.as_deref().unwrap_or_default());
        let offset = |side: usize| launch.offset.as_ref().and_then(|offset| offset.get(side)).unwrap_or(&0);
        let ids = self.group_id(item).into_iter().zip(self.local_id(item)).enumerate();
        ids.map(|(side, (group, local))| offset(side) + group * size[side] + local).collect()
    }
}

/// Gives the position of one of the setup's buffers.
fn add(buffers: &mut Vec<Buffer>, own: &Buffer) -> usize {
    let Some(position) = buffers.iter().position(|known| known.name == own.name) else {
        buffers.push(own.clone());
        return buffers.len() - 1;
    };
    let known = &mut buffers[position];
    known.contents = own.contents.clone();
    known.may_change |= own.may_change;
    position
}
