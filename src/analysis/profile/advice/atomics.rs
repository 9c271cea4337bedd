//! Atomics that queue at one address.

use super::finding::{Finding, about, array_name};
use super::pattern::{Pattern, fits_local_memory};
use super::stages::Stage;
use crate::results::profile::{AccessKind, AccessProfile, Cause, MemorySpace};

pub fn finding(stage: &Stage, access: &AccessProfile) -> Option<Finding> {
    if access.kind != AccessKind::Atomic || access.collisions == 0 {
        return None;
    }
    let (name, request) = (array_name(access), &access.example.request);
    let is_local = access.space == MemorySpace::Local;
    let has_one_address = Pattern::of(request) == Pattern::Uniform
        && access.collisions >= access.lanes.saturating_sub(access.requests) / 10 * 9;
    let is_small_table = !is_local && !has_one_address && fits_local_memory(request);
    // Only collisions within a warp are counted. On a small table, a few stand for many between warps.
    let least_share = match (is_small_table, is_local) {
        (true, _) => 0.01,
        (_, true) => 0.5,
        _ => 0.25,
    };
    let share = access.collisions as f64 / access.lanes.max(1) as f64;
    // One turn at a group's own counter is the usual cure for a global one.
    let is_group_counter = is_local && has_one_address && !stage.repeats(access);
    if share < least_share || is_group_counter {
        return None;
    }

    let message = if has_one_address {
        let lanes = about(access.lanes as f64 / access.requests as f64);
        format!("{lanes} work-items of a warp update one address of {name}, so their atomics take turns")
    } else {
        let others = if is_small_table { ", and other warps want the same addresses" } else { "" };
        format!("{:.0}% of the atomics on {name} wait for another of their warp{others}", 100.0 * share)
    };
    let hint = if has_one_address && is_local {
        "let each work-item combine its own values in a variable, and do one atomic at the end".into()
    } else if has_one_address {
        format!(
            "combine the group's values in local memory first, with a tree or a local atomic, and let one \
             work-item update {name}"
        )
    } else if is_small_table {
        format!(
            "to count or add, let each group update a copy of {name} in local memory, and merge that once"
        )
    } else if is_local {
        format!(
            "keep several copies of {name}, let get_local_id(0) choose among them, and merge them at the end"
        )
    } else {
        "let one work-item combine the values that go to one address, and do a single atomic for them".into()
    };
    let weights = stage.weights();
    let weight = if is_local { weights.local_collision } else { weights.global_collision };
    Some(Finding::of_access(
        access,
        Cause::AtomicCollisions,
        access.collisions as f64 * weight,
        message,
        hint,
    ))
}
