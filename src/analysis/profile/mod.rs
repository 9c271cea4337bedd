//! The line profiler: lays a trace over a model of a GPU.

pub mod advice;
pub mod budget;
pub mod cost;
mod count;
mod explain;
pub mod occupancy;

pub use explain::{Difference, Explanation, Fit, Quantity, Side, explain};

use super::trace::{self, Trace, TraceError};
use crate::device::WorkerLease;
use crate::device::protocol::Argument;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::self_timing;
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::results::profile::{KernelProfile, Model, Profile, Sampling};

/// For a variant that has run to its end.
pub fn profile(lease: &mut WorkerLease, variant: &VariantResult, model: Model) -> Result<Profile> {
    let _timing = self_timing::span("profile");
    let Some(plan) = &variant.plan else {
        return Err(Diagnostic::warning("it has not run").about(&variant.name));
    };
    if plan.launches_nothing() {
        return Ok(Profile { model, ..Profile::default() });
    }
    let explain =
        |error: TraceError| error.into_warning().at(plan.kernel_location().as_ref()).about(&variant.name);
    let trace = trace::record(lease, plan, variant).map_err(explain)?;
    let count::Counted { mut lines, totals, bytes_moved } =
        count::count(&trace, &plan.timed, model.geometry());
    let whole: f64 = lines.iter().map(|line| cost::of(&line.counters, model)).sum();
    for line in &mut lines {
        line.heat = cost::of(&line.counters, model) / whole.max(f64::MIN_POSITIVE);
    }
    let sampling = Sampling {
        traced_groups: trace.sample.groups.len() as u64,
        total_groups: trace.sample.total_groups(),
        is_thinned: trace.is_thinned,
    };
    let (kernels, omissions) = (kernels(variant, plan, &trace, model), trace.omissions);
    let profile =
        Profile { model, sampling, totals, bytes_moved, lines, kernels, advice: Vec::new(), omissions };
    Ok(Profile { advice: advice::advise(&profile, &plan.guesses), ..profile })
}

fn kernels(variant: &VariantResult, plan: &Plan, trace: &Trace, model: Model) -> Vec<KernelProfile> {
    let mut kernels = Vec::new();
    for (at, (stage, found)) in plan.timed.stages.iter().zip(variant.stages()).enumerate() {
        let first = trace.launches.iter().position(|launch| launch.stage == at);
        let (Some(first), Some(location)) = (first, plan.program.kernel_location(&found.kernel)) else {
            continue;
        };
        let (launch, grid) = (&trace.launches[first], trace.sample.grids[first]);
        let given =
            launch.arguments.iter().map(|own| if let Argument::Local(size) = own { *size as u64 } else { 0 });
        let local_memory = found.local_memory + given.sum::<u64>();
        let registers = found.registers.map(|registers| registers.used);
        kernels.push(KernelProfile {
            name: found.kernel,
            at: location,
            launches: stage.launches,
            range: trace::three_sides(&launch.global),
            group: grid.group_size,
            is_group_assumed: stage.first_launch.as_ref().is_some_and(|planned| planned.local.is_none()),
            groups: grid.groups(),
            local_memory,
            registers,
            occupancy: occupancy::of(model, grid.group_items(), local_memory, registers),
        });
    }
    kernels
}
