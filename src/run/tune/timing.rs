//! Times one point briefly: the nearer it comes to the best, the more samples it gets.

use std::time::Duration;

use crate::device::protocol::Sample;
use crate::device::{WorkerError, WorkerLease, quiet};
use crate::plan::Plan;
use crate::run::{Occasion, RunContext, VariantError};

/// A step takes as many samples as fit in this, so that a short kernel is not judged by a cold launch.
const STEP: Duration = Duration::from_millis(3);
const MOST_PER_STEP: u128 = 50;
/// No further step begins once a point's samples have taken this long.
const ENOUGH: Duration = Duration::from_millis(200);
/// For each step after the first launch, how many times slower than the best a point may be and still get it.
const NEAR_ENOUGH: [f64; 4] = [3.0, 1.5, 1.25, 1.25];

/// Gives its shortest sample, since whatever else the machine does only adds time.
pub fn time(
    context: &RunContext,
    lease: &mut WorkerLease,
    plan: &Plan,
    best_ns: Option<u64>,
) -> Result<u64, VariantError> {
    let program = &plan.program;
    lease.load(program.id, || program.source()).map_err(VariantError::of_build)?;
    let _cores = quiet::for_timing(lease.device(), context.cancel);
    sample(context, lease, plan, best_ns).map_err(|error| {
        if matches!(error, WorkerError::Driver(..)) {
            lease.replace_worker();
        }
        VariantError::of_launch(error, &plan.timed, program, Occasion::Timing)
    })
}

fn sample(
    context: &RunContext,
    lease: &mut WorkerLease,
    plan: &Plan,
    best_ns: Option<u64>,
) -> Result<u64, WorkerError> {
    let (cold, started) = (context.options.cold, (context.clock)());
    let mut samples = lease.prepare_timing(vec![plan.timed.job(&plan.program)], cold)?;
    let shortest = |samples: &[Sample]| samples.iter().map(|sample| sample.ns).min().unwrap_or(0).max(1);
    for (step, factor) in NEAR_ENOUGH.into_iter().enumerate() {
        // Restoring the buffers may take far longer than the kernel.
        let (ns, spent) = (shortest(&samples), (context.clock)() - started);
        let count =
            (STEP.as_nanos() * samples.len() as u128 / spent.as_nanos().max(1)).clamp(1, MOST_PER_STEP);
        let is_near = best_ns.is_none_or(|best| ns as f64 <= factor * best as f64);
        let is_wanted = match step {
            0 => is_near || cold || Duration::from_nanos(ns) < STEP,
            _ => is_near && spent < ENOUGH,
        };
        if !is_wanted {
            break;
        }
        // The first launch comes after no eviction of the cache.
        if step == 0 && cold {
            samples.clear();
        }
        samples.extend(lease.sample(vec![0; count as usize])?);
    }
    Ok(shortest(&samples))
}
