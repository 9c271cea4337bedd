//! Picks the form of the checker's copy that gives its answer soonest, since most of a check is compiling.
//!
//! A draft is the checker's copy with a runtime that is not optimized. It builds in half the time or less, and
//! runs about a third as fast.
//!
//! Only a run can tell how much work a kernel has, so each work-item of a draft counts its steps. Once one has
//! used up its share, all stop, and the launch is left to the optimized copy.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::copy::Purpose;
use super::guarded::Replay;
use crate::analysis::rewrite;
use crate::analysis::trace::TraceError;
use crate::device::WorkerLease;
use crate::device::protocol::Source;
use crate::plan::Plan;
use crate::source::Token;
use crate::source::syntax::Function;

/// In all launches. So many take a draft about as much longer as the optimized copy takes to build.
const MOST_STEPS: u64 = 1 << 25;
/// With a smaller share, merely to start the work-items takes too long.
const LEAST_SHARE: u64 = 32;
/// For tests and benchmarks of the optimized copy.
const NO_DRAFTS_VARIABLE: &str = "CLPLAY_NO_DRAFTS";

/// Does the `work` with a draft of the checker's copy. Whatever makes that fail, the optimized copy starts afresh.
pub fn with_quickest_copy<T>(
    lease: &mut WorkerLease,
    plan: &Arc<Plan>,
    work: impl Fn(&mut WorkerLease, Replay) -> Result<T, TraceError>,
) -> Result<T, TraceError> {
    let write = || Replay::write(plan, None, Purpose::Check).map(unvectorized);
    let replay = write()?;
    let Some((steps, options)) = terms_of_draft(&replay, lease) else { return work(lease, replay) };
    work(lease, into_draft(replay, steps, options)).or_else(|_| work(lease, write()?))
}

/// To vectorize a copy takes two fifths of its build, and gains nothing, as it calls the runtime at every access.
/// But the width of the vectors shows in sub-groups, and in the local sizes that the driver chooses.
fn unvectorized(mut replay: Replay) -> Replay {
    let is_about_width = |token: &Token| {
        ["sub_group", "work_group_", "vec_len_hint", "vec_type_hint", "kernel_exec", "enqueue_kernel"]
            .iter()
            .any(|part| token.text.contains(part) && !token.text.contains("work_group_size"))
    };
    if replay.plan.program.device.takes_vector_length_hint()
        && has_all_local_sizes(&replay)
        && !replay.tree().tokens.iter().any(is_about_width)
    {
        add_option(&mut replay.copy.source, " -DCLPLAY_IS_UNVECTORIZED");
    }
    replay
}

/// Each work-item's share of the steps, and the driver's options. `None` if the optimized copy is the better start.
fn terms_of_draft(replay: &Replay, lease: &WorkerLease) -> Option<(u32, &'static str)> {
    let options = lease.device().draft_options()?;
    let is_refused = std::env::var_os(NO_DRAFTS_VARIABLE).is_some_and(|value| !value.is_empty());
    let is_stated_long = replay.plan.flops.is_some_and(|flops| flops >= MOST_STEPS as f64);
    if is_refused || is_stated_long || lease.has(replay.copy.source.id) || !can_be_drafted(replay) {
        return None;
    }
    let launches = replay.pipeline.launches.iter();
    let items: f64 =
        launches.map(|launch| launch.global.iter().map(|&side| side as f64).product::<f64>()).sum();
    let share = MOST_STEPS / (items as u64).max(1);
    (share >= LEAST_SHARE).then_some((share as u32, options))
}

fn into_draft(mut replay: Replay, steps: u32, more_options: &str) -> Replay {
    replay.draft_steps = Some(steps);
    add_option(&mut replay.copy.source, &format!(" -DCLPLAY_IS_DRAFT{more_options}"));
    replay
}

fn add_option(source: &mut Source, option: &str) {
    let mut hasher = DefaultHasher::new();
    (source.id, option).hash(&mut hasher);
    source.id = hasher.finish();
    source.options += option;
}

/// All its steps must be counted, and a driver must have no say in the sizes of its groups and sub-groups,
/// as it may choose others for a draft.
fn can_be_drafted(replay: &Replay) -> bool {
    let (tree, pipeline) = (replay.tree(), &replay.pipeline);
    let is_plain = |function: &Function| {
        rewrite::blocks(tree, function).is_empty()
            && !tree.tokens_of(function).iter().any(|token| token.is("goto"))
            && !function.calls.iter().any(|call| call.text.contains("sub_group"))
    };
    has_all_local_sizes(replay)
        && pipeline.stages.iter().flat_map(|stage| tree.reachable(&stage.signature.info.name)).all(is_plain)
}

fn has_all_local_sizes(replay: &Replay) -> bool {
    replay.pipeline.launches.iter().all(|launch| launch.local.is_some())
}
