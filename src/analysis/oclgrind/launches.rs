//! The launches that a check simulates, and how much work each is.

use std::collections::HashMap;

use crate::analysis::replay::Pipeline;
use crate::analysis::trace::Grid;
use crate::device::protocol::Launch;
use crate::guess;
use crate::plan::{self, Pass, Plan};

pub fn items(launch: &Launch) -> usize {
    plan::items(&launch.global)
}

pub fn groups(launch: &Launch) -> usize {
    Grid::of(launch).groups() as usize
}

/// All its work-items over those of the first and the last group, which a quick simulation runs.
pub fn group_weight(launch: &Launch) -> f64 {
    let grid = Grid::of(launch);
    (items(launch) as f64 / (grid.items_in(0) + grid.items_in(grid.groups().saturating_sub(1))) as f64)
        .max(1.0)
}

pub fn items_by_kernel(launches: &[Launch]) -> HashMap<String, f64> {
    let mut totals = HashMap::new();
    for launch in launches {
        *totals.entry(launch.kernel.clone()).or_default() += items(launch) as f64;
    }
    totals
}

/// The setup and the timed steps as one pass, and its launches.
pub fn both_passes(plan: &Plan) -> (Pass, Vec<Launch>) {
    let Pipeline { buffers, mut launches, commands, .. } = Pipeline::of(plan);
    // Left to itself, Oclgrind makes groups of one work-item.
    for launch in launches.iter_mut().filter(|launch| launch.local.is_none()) {
        launch.local = Some(guess::usual_group(&launch.global));
    }
    (Pass { buffers, ..plan.timed.with_steps(commands) }, launches)
}
