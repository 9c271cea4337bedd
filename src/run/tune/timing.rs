//! Times one point briefly: the nearer it comes to the best, the more samples it gets.

use std::time::Duration;

use crate::device::protocol::Sample;
use crate::device::{WorkerError, WorkerLease, quiet};
use crate::plan::Plan;
use crate::run::{Occasion, RunContext, VariantError};

/// A step takes as many samples as fit in this, so that a short kernel is not judged by a cold launch.
const STEP: Duration = Duration::from_millis(2);
const MOST_PER_STEP: u64 = 50;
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
    let mut samples = lease.prepare_timing(vec![plan.timed.job(&plan.program)], context.options.cold)?;
    let shortest = |samples: &[Sample]| samples.iter().map(|sample| sample.ns).min().unwrap_or(0).max(1);
    // The first launch comes after no eviction of the cache.
    let unfit = usize::from(context.options.cold);
    for (step, factor) in NEAR_ENOUGH.into_iter().enumerate() {
        let (ns, spent) = (shortest(&samples), samples.iter().map(|sample| sample.ns).sum());
        let is_near = best_ns.is_none_or(|best| ns as f64 <= factor * best as f64);
        let needs_more = step == 0 && (unfit > 0 || Duration::from_nanos(spent) < STEP);
        if !needs_more && (!is_near || (step > 0 && Duration::from_nanos(spent) >= ENOUGH)) {
            break;
        }
        if step == 0 {
            samples.drain(..unfit);
        }
        let count = (STEP.as_nanos() as u64 / ns).clamp(1, MOST_PER_STEP);
        samples.extend(lease.sample(vec![0; count as usize])?);
    }
    Ok(shortest(&samples))
}
