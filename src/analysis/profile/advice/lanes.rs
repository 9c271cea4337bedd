//! Lines that warps run with many lanes idle.

use super::finding::{Finding, about};
use super::stages::Stage;
use crate::analysis::profile::cost::Part;
use crate::results::profile::{AccessKind, AccessProfile, Cause, Counter, LineProfile, MemorySpace};

/// Of a warp's lanes. Nsight Compute advises below 24 of 32.
const LEAST_ACTIVE: f64 = 0.75;
/// In instructions for each warp.
const SHORT_BRANCH: f64 = 12.0;

struct IdleLine<'a> {
    line: &'a LineProfile,
    /// The mean number of active ones.
    lanes: f64,
    waste: f64,
}

/// One for each stretch of such lines, as they lie under one branch or loop.
pub fn findings(stage: &Stage) -> Vec<Finding> {
    let lines: Vec<Option<IdleLine>> = stage.lines.iter().map(|line| idle_line(stage, line)).collect();
    let finding = |stretch: &[Option<IdleLine>]| {
        let stretch = || stretch.iter().flatten();
        let worst = stretch().reduce(|worst, next| if next.waste > worst.waste { next } else { worst })?;
        if is_short(stage, &Vec::from_iter(stretch().map(|idle| idle.line))) {
            return None;
        }
        let (message, hint) = words(stage, worst);
        Some(Finding::new(
            &worst.line.at,
            Cause::IdleLanes,
            stretch().map(|idle| idle.waste).sum(),
            message,
            hint,
        ))
    };
    lines.split(Option::is_none).filter_map(finding).collect()
}

/// Whether the lines are a few operations and stores, as in `if (x > 0) out[i] = x;`. No order of the
/// work would pay for itself. A load of what has been loaded before most often stays in a register.
fn is_short(stage: &Stage, lines: &[&LineProfile]) -> bool {
    let instructions: u64 = lines.iter().map(|line| line.counters[Counter::Instructions]).sum();
    let is_slow = |access: &AccessProfile| {
        let is_earlier =
            |other: &AccessProfile| other.at.spelling() == access.at.spelling() && other.lanes > access.lanes;
        let is_new = access.kind != AccessKind::Store && !stage.accesses().any(is_earlier);
        is_new && (access.lanes as f64) < LEAST_ACTIVE * stage.launched_lanes() * access.requests as f64
    };
    (instructions as f64) < SHORT_BRANCH * stage.warps()
        && !lines.iter().flat_map(|line| &line.accesses).any(is_slow)
}

fn idle_line<'a>(stage: &Stage, line: &'a LineProfile) -> Option<IdleLine<'a>> {
    let count = |counter: Counter| line.counters[counter] as f64;
    if count(Counter::Instructions) == 0.0 || line.active_lanes == 0.0 || fills_halo(stage, line) {
        return None;
    }
    let full = stage.launched_lanes();
    // From one barrier to the next, a group may have one warp that is partly idle, however well its work is
    // packed: at a bounds guard, under `if (id == 0)`, or at the tip of a tree. So may each row of a grid.
    let [width, rows, planes] = stage.kernel.range;
    let items = stage.groups * stage.kernel.group_items() as f64;
    let rows = if rows * planes > 1 && width > stage.geometry().lanes { items / width as f64 } else { 0.0 };
    let unavoidable =
        stage.groups + rows + stage.totals[Counter::Barriers] as f64 / stage.group_warps() as f64;
    let is_wasteful = |&(runs, lanes): &(f64, f64)| {
        lanes < LEAST_ACTIVE * full && runs * (1.0 - lanes / full) > unavoidable
    };

    // A line may hold both a condition and what it guards, so its accesses tell more than its mean.
    let mean_lanes = count(Counter::Operations) / count(Counter::Instructions);
    let whole = (line.executions as f64 / line.active_lanes, mean_lanes);
    let accesses = line
        .accesses
        .iter()
        .map(|access| (access.requests as f64, access.lanes as f64 / access.requests as f64));
    let parts = accesses.chain([whole]).filter(is_wasteful);
    let lanes = parts.map(|(_, lanes)| lanes).min_by(f64::total_cmp)?;

    let weights = stage.weights();
    let requests = count(Counter::GlobalLoadRequests) + count(Counter::GlobalStoreRequests);
    let memory = requests * weights.global_request + Part::LocalMemory.cost(&line.counters, stage.model);
    let waste = count(Counter::Instructions) * weights.instruction * (1.0 - mean_lanes / full)
        + count(Counter::DivergentBranches) * weights.divergent_branch
        + memory * (1.0 - lanes / full);
    Some(IdleLine { line, lanes, waste })
}

/// Whether it brings a few more elements into local memory, as around a stencil's tile. Only some lanes can.
fn fills_halo(stage: &Stage, line: &LineProfile) -> bool {
    let has = |space: MemorySpace, kind: AccessKind| {
        line.accesses.iter().any(|access| (access.space, access.kind) == (space, kind))
    };
    let is_one_long_loop = |access: &AccessProfile| access.lanes == access.requests && stage.repeats(access);
    has(MemorySpace::Global, AccessKind::Load)
        && has(MemorySpace::Local, AccessKind::Store)
        && !has(MemorySpace::Local, AccessKind::Load)
        && !line.accesses.iter().any(is_one_long_loop)
}

fn words(stage: &Stage, idle: &IdleLine) -> (String, String) {
    let lanes = stage.geometry().lanes;
    if idle.lanes < 1.05 {
        let message =
            format!("one work-item runs this alone, while the other {} lanes of its warp wait", lanes - 1);
        let hint = "share the work among the group: let each work-item take every get_local_size(0)-th \
                    element, and combine any results in a tree";
        return (message, hint.into());
    }
    let message = format!(
        "only {} of a warp's {lanes} lanes run this at a time, and the others wait",
        about(idle.lanes)
    );
    let counters = &idle.line.counters;
    if counters[Counter::LocalLoadRequests] > counters[Counter::LocalStoreRequests]
        && counters[Counter::LocalStoreRequests] > 0
    {
        let hint = "keep the active work-items on consecutive ids: in a reduction, let those below `step` add \
                    `[id + step]` to `[id]`, and halve the step";
        return (message, hint.into());
    }
    let mut hint = String::from(
        "let neighbours take the same branch and the same number of rounds: give like work to consecutive \
         ids, or sort it by kind or length",
    );
    if stage.kernel.range[1] > 1 && stage.kernel.group[0] > 8 {
        hint += "; if nearby points of the grid do alike, try `local 8, 8`";
    }
    (message, hint)
}
