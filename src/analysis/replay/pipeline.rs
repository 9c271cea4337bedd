//! A plan's setup and its timed steps as one list of launches, over one list of buffers.

use super::event::WorkItem;
use crate::analysis::trace::{Grid, three_sides};
use crate::device::protocol::{Launch, Step, Transfer};
use crate::plan::{Buffer, Pass, Plan, Stage};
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
    /// The launches as they were planned, with the transfers among them.
    pub commands: Vec<Step>,
}

/// Where a pass's buffers and stages are in a pipeline.
#[derive(Default)]
pub struct Placement {
    pub buffers: Vec<usize>,
    first_stage: usize,
}

impl Placement {
    pub fn apply(&self, command: &mut Step) {
        command.map_buffers(|own| self.buffers[own]);
        command.change_launches(&mut |launch| launch.stage += self.first_stage);
    }
}

impl Pipeline {
    pub fn of(plan: &Plan) -> Self {
        let stages =
            [&plan.timed].into_iter().chain(&plan.setup).flat_map(|pass| pass.stages.clone()).collect();
        let mut pipeline = Self {
            buffers: Self::buffers_of(plan),
            stages,
            launches: Vec::new(),
            first_timed: 0,
            commands: Vec::new(),
        };
        if let Some(setup) = &plan.setup {
            let placement = pipeline.placement_of(setup, true);
            pipeline.commands = setup.commands();
            pipeline.commands.iter_mut().for_each(|command| placement.apply(command));
            pipeline.first_timed = pipeline.commands.len();
        }
        pipeline.commands.extend(plan.timed.commands());
        pipeline.launches = pipeline.commands.iter().cloned().filter_map(Step::into_launch).collect();
        pipeline
    }

    pub fn placement_of(&self, pass: &Pass, is_setup: bool) -> Placement {
        let position = |own: &Buffer| self.buffers.iter().position(|known| known.name == own.name);
        let first_stage = if is_setup { self.stages.len() - pass.stages.len() } else { 0 };
        Placement { buffers: pass.buffers.iter().filter_map(position).collect(), first_stage }
    }

    /// Each with the number of launches before it.
    pub fn transfers(&self) -> Vec<(usize, &Transfer)> {
        let mut transfers = Vec::new();
        for (position, command) in self.commands.iter().enumerate() {
            if let Step::Transfer(transfer) = command {
                transfers.push((position - transfers.len(), transfer));
            }
        }
        transfers
    }

    /// The same buffers as [`Self::of`] has, without the cost of unrolling the launches.
    pub fn buffers_of(plan: &Plan) -> Vec<Buffer> {
        let mut buffers = plan.timed.buffers.clone();
        for own in plan.setup.iter().flat_map(|setup| &setup.buffers) {
            match buffers.iter_mut().find(|known| known.name == own.name) {
                Some(known) => {
                    known.contents = own.contents.clone();
                    known.may_change |= own.may_change;
                }
                None => buffers.push(own.clone()),
            }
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
        let [width, height, _] = self.grid(item.launch).size_of(item.group);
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
