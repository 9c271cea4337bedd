//! Loads and stores that use little of the sectors that they move.

use super::finding::{Finding, about, array_name, own_arrays};
use super::pattern::{Pattern, fits_local_memory, reach};
use super::stages::Stage;
use crate::analysis::profile::cost;
use crate::results::profile::{AccessKind, AccessProfile, Cause, MemorySpace};

/// Sectors over those needed. A shifted row of 16 floats stays just below it.
const LEAST_RATIO: f64 = 1.6;
/// Wasted sectors in a request. One more is what any ragged edge costs.
const LEAST_EXCESS: f64 = 1.5;
/// A table of so few bytes stays in the first cache, which serves it in a few cycles in any order.
const TINY_TABLE: u64 = 512;

pub fn finding<'a>(stage: &Stage<'a>, access: &'a AccessProfile) -> Option<Finding> {
    if !is_plain_global(access) {
        return None;
    }
    let request = &access.example.request;
    let pattern = Pattern::of(request);
    // Lanes that share an address may take as many sectors as they would with one each. The holes that
    // idle lanes leave are a matter for the rule on those.
    let lanes = match pattern {
        Pattern::Adjacent { .. } => access.requests as f64 * stage.launched_lanes(),
        _ => access.lanes as f64,
    };
    let needed = lanes * request.width as f64 / stage.geometry().sector as f64;
    let needed = needed.max(access.ideal_transactions as f64);
    let excess = access.transactions as f64 - needed;
    if (access.transactions as f64) < LEAST_RATIO * needed || excess < LEAST_EXCESS * access.requests as f64 {
        return None;
    }

    let (name, verb) = (array_name(access), access.kind.verb());
    let (cause, what, hint) = match pattern {
        Pattern::Uniform => return None,
        Pattern::Strided(stride) if stage.takes_whole_vectors(access, stride) => return None,
        Pattern::Scattered if access.kind == AccessKind::Load && reach(request) <= TINY_TABLE => return None,
        Pattern::Adjacent { stretches } => {
            let bytes = request.addresses() * request.width / stretches;
            let (what, hint) = short_stretches(stage, access, bytes)?;
            (Cause::PartialSectors, what, hint)
        }
        Pattern::Strided(stride) => {
            let what = format!("neighbours {verb} {name} {stride} bytes apart");
            (Cause::StridedAccess, what, stride_fix(stage, access, stride))
        }
        Pattern::Ascending | Pattern::Scattered => {
            let what = format!("neighbours {verb} {name} at scattered places");
            (Cause::ScatteredAccess, what, scatter_fix(stage, access, pattern))
        }
    };
    let one_in = about(access.transactions as f64 / access.ideal_transactions.max(1) as f64);
    let message = format!("{what}, so 1 byte in {one_in} is used");
    Some(Finding::of_access(
        access,
        cause,
        cost::of_excess_sectors(access, excess, stage.model),
        message,
        hint,
    ))
}

fn is_plain_global(access: &AccessProfile) -> bool {
    access.space == MemorySpace::Global && access.kind != AccessKind::Atomic
}

fn wider_groups(stage: &Stage) -> String {
    let lanes = stage.geometry().lanes;
    let rows = (stage.kernel.group_items() / lanes).max(2);
    format!("make the groups as wide as a warp, as with `local {lanes}, {rows}`")
}

/// What is wrong and its fix, where neighbours are side by side for only so many `bytes`.
fn short_stretches(stage: &Stage, access: &AccessProfile, bytes: u64) -> Option<(String, String)> {
    let (name, verb, geometry) = (array_name(access), access.kind.verb(), stage.geometry());
    let [width, height, _] = access.example.group_size;
    let is_narrow =
        height > 1 && width < geometry.lanes && bytes >= width as u64 * access.example.request.width;
    let (what, layout) = if bytes <= geometry.sector * 3 / 4 {
        let layout =
            format!("lay {name} out so that neighbours {verb} {} bytes or more in a row", geometry.sector);
        (format!("a warp {verb}s {name} in pieces of {bytes} bytes"), layout)
    } else if access.kind == AccessKind::Store {
        let layout =
            format!("pad {name} so that each piece starts at a multiple of {} bytes", geometry.sector);
        (format!("a warp writes {name} in pieces of {bytes} bytes that straddle sectors"), layout)
    } else {
        // A shifted read, as of a stencil. The cache keeps the rest of each sector for the next one.
        return None;
    };
    Some((what, if is_narrow { wider_groups(stage) } else { layout }))
}

fn stride_fix<'a>(stage: &Stage<'a>, access: &'a AccessProfile, stride: u64) -> String {
    let (name, verb, example) = (array_name(access), access.kind.verb(), &access.example);
    let element = access.array.as_ref().map_or(example.request.width, |array| array.element);
    let is_2d = stage.kernel.range[1] > 1;
    let has_fields =
        stage.accesses_like(access).any(|other| other.kind == access.kind && other.at != access.at);
    let are_fields = stride <= 16 || (stride <= 32 && (has_fields || !stage.repeats(access)));

    if stride == element {
        own_arrays(access)
    } else if is_2d && example.group_size[0] == 1 {
        format!("{}, and let get_global_id(0) run along the rows of {name}", wider_groups(stage))
    } else if are_fields {
        let fits_vector = stride.is_power_of_two();
        format!(
            "store the values that neighbours {verb} side by side, in an array of their own (a structure of arrays){}",
            if fits_vector { ", or take each work-item's values as one vector" } else { "" }
        )
    } else if is_2d && !stage.accesses().any(is_coalesced) {
        format!("swap the ids, so that get_global_id(0) runs along the rows of {name}")
    } else if is_2d {
        format!(
            "go through a tile in local memory, so that the group can {verb} {name} along its rows and only \
             the tile along its columns"
        )
    } else if stage.repeats(access) {
        format!(
            "let neighbours take neighbouring elements in each round, as in `k * get_global_size(0) + \
             get_global_id(0)`; if each needs a row of its own, store {name} transposed"
        )
    } else {
        format!(
            "make the index go up by one from each work-item to the next; if only these elements of {name} \
             are needed, store them side by side; to transpose, go through a tile in local memory"
        )
    }
}

/// Whether swapping the ids would spoil it.
fn is_coalesced(access: &AccessProfile) -> bool {
    let request = &access.example.request;
    is_plain_global(access)
        && matches!(Pattern::of(request), Pattern::Adjacent { .. })
        && matches!(request.offsets[..], [Some(first), Some(second), ..] if first != second)
}

fn scatter_fix(stage: &Stage, access: &AccessProfile, pattern: Pattern) -> String {
    let name = array_name(access);
    if pattern == Pattern::Ascending && stage.repeats(access) {
        format!(
            "if each work-item walks a stretch of {name}, let a warp share one stretch, or interleave the \
             stretches so that their first elements lie side by side"
        )
    } else if access.kind == AccessKind::Store {
        "sort the work by where it writes, or collect a group's results in local memory and write them in order"
            .into()
    } else if fits_local_memory(&access.example.request) {
        format!(
            "if {name} is a small table, let each group copy it to local memory; if not, sort the work by index"
        )
    } else {
        format!(
            "sort the work by where it reads, or reorder {name} so that what neighbours need lies together"
        )
    }
}
