//! Launches whose shape leaves much of a GPU unused.

use super::finding::Finding;
use super::stages::Stage;
use crate::analysis::profile::occupancy;
use crate::guess::{Guess, Guessed};
use crate::results::profile::{Cause, Counter, OccupancyLimit};
use crate::text::human;

/// Of the lanes of a group's warps.
const LEAST_FILLED: f64 = 0.9;
/// Tuned kernels give up warps for registers down to this share, and gain by it.
const LOW_OCCUPANCY: f64 = 0.25;
/// Sizes are small on a laptop, so only a launch that would not grow with its data has too few groups.
const FEWEST_GROUPS: u64 = 4;
/// The operations of a work-item whose work is worth splitting.
const LONG_WORK: f64 = 1000.0;
/// A launch of fewer work-items, each with little to do, is a demonstration or a last step.
const FEWEST_ITEMS: f64 = 256.0;

pub fn finding(stage: &Stage, guesses: &[Guess]) -> Option<Finding> {
    let kernel = stage.kernel;
    let items = kernel.group_items() as f64;
    let has_long_work = stage.totals[Counter::Operations] as f64 >= LONG_WORK * items * stage.groups;
    if kernel.groups < FEWEST_GROUPS && has_long_work && !(kernel.is_group_assumed && items > 64.0) {
        return Some(few_groups(stage));
    }
    if kernel.is_group_assumed || (kernel.groups as f64 * items < FEWEST_ITEMS && !has_long_work) {
        return None;
    }
    // A guess for a `local` argument errs on the large side, which is not the kernel's fault.
    let is_guessed = kernel.occupancy.limit == Some(OccupancyLimit::LocalMemory)
        && guesses.iter().any(|guess| matches!(guess.what, Guessed::LocalMemory { .. }));
    partial_warps(stage).or_else(|| if is_guessed { None } else { low_occupancy(stage) })
}

fn few_groups(stage: &Stage) -> Finding {
    let kernel = stage.kernel;
    let message = format!(
        "the launch has only {} of {}, and a group runs on one of a GPU's hundred or so units",
        human::plural(kernel.groups as usize, "group"),
        human::plural(kernel.group_items(), "work-item"),
    );
    let hint = "launch hundreds of groups with less work for each; if their results must be combined, do that \
                with an atomic or a second kernel";
    Finding::new(&kernel.at, Cause::FewGroups, stage.cost(), message, hint.into())
}

fn partial_warps(stage: &Stage) -> Option<Finding> {
    let (lanes, items) = (stage.geometry().lanes, stage.kernel.group_items());
    let filled = stage.launched_lanes() / lanes as f64;
    if filled >= LEAST_FILLED {
        return None;
    }
    let room = stage.group_warps() * lanes;
    let message = format!(
        "a group of {} takes up {} of {lanes}, so {} of its {room} lanes never work",
        human::plural(items, "work-item"),
        human::plural(stage.group_warps(), "warp"),
        room - items,
    );
    let hint = format!("make the size of the groups a multiple of {lanes}, such as {}", room.max(128));
    Some(Finding::new(&stage.kernel.at, Cause::PartialWarps, stage.cost() * (1.0 - filled), message, hint))
}

fn low_occupancy(stage: &Stage) -> Option<Finding> {
    let kernel = stage.kernel;
    let (now, items) = (kernel.occupancy, kernel.group_items());
    let (what, hint) = match now.limit? {
        OccupancyLimit::LocalMemory if now.share() <= LOW_OCCUPANCY => {
            let is_enough = |bytes: &u64| occupancy::of(stage.model, items, *bytes, None).share() >= 0.5;
            let budget = (1..=64).rev().map(|kib| kib << 10).find(is_enough)?;
            (
                format!("{} of local memory for a group of {items}", human::bytes(kernel.local_memory)),
                format!(
                    "use at most {} for a group of this size, or share the memory among more work-items",
                    human::bytes(budget)
                ),
            )
        }
        OccupancyLimit::Registers if now.share() < LOW_OCCUPANCY => {
            let is_enough =
                |used: &u64| occupancy::of(stage.model, items, 0, Some(*used)).share() >= LOW_OCCUPANCY;
            let budget = (1..kernel.registers?.min(512)).rev().find(is_enough)?;
            (
                format!("{} registers for a work-item", kernel.registers?),
                format!(
                    "get down to {budget} registers: keep fewer values for each work-item, or unroll less"
                ),
            )
        }
        _ => return None,
    };
    let message = format!(
        "with {what}, a unit holds only {} of its {} warps, too few to hide the waits for memory",
        now.warps, now.most_warps
    );
    // Half of a unit's warps hide most waits.
    let waste = stage.cost() * (1.0 - now.share() / 0.5);
    Some(Finding::new(&kernel.at, Cause::LowOccupancy, waste, message, hint))
}
