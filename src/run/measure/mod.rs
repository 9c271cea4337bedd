//! The measure stage: shares the time among the problem sizes, and carries on past a variant that fails.

mod caveats;
mod dropping;
mod gate;
mod measurement;
mod pace;
mod participants;
mod samples;
mod sharpening;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use measurement::{Ending, Measurement};
use pace::Allowance;
use participants::{Participants, Role};
use samples::Samples;
pub use sharpening::Sharpening;

use super::{Results, RunContext, VariantError, audit};
use crate::device::protocol::Clock;
use crate::diagnostic::Diagnostic;
use crate::results::{Progress, Timed, VariantId};

/// The chance that any interval of one run misses its true ratio, however many there are.
const RISK: f64 = 0.01;

/// Gives the measurements that could go on.
pub fn measure(context: &RunContext, results: &mut Results) -> Sharpening {
    if context.is_live {
        summarize_buffers(context, results);
    }
    let sizes = results.sizes();
    let comparisons: usize =
        sizes.iter().flat_map(Range::clone).map(|id| count_comparisons(id, results)).sum();
    let risk = RISK / comparisons.max(1) as f64;
    let (mut spent, mut total, mut sharpening) = (Duration::ZERO, Duration::ZERO, Sharpening::default());
    // The least satisfying reason for which a measurement has ended.
    let mut reason = None;
    for (done, variants) in sizes.iter().enumerate() {
        let allowance = Allowance::share(context.options.time, spent, done, sizes.len());
        let progress = |share: f64| Progress::Measuring((done as f64 + share.min(1.0)) / sizes.len() as f64);
        let Some((samples, Ending { stop, time, overtime })) =
            measure_size(context, variants, risk, allowance, &progress, results)
        else {
            continue;
        };
        reason = reason.max(Some(stop));
        total += time;
        spent += time - overtime;
        for id in variants.clone() {
            remark_on(context, id, results);
        }
        if context.options.may_sharpen() {
            sharpening.offer(samples, stop);
        }
    }
    results.record_stop(reason.map(|stop| (stop, total)));
    sharpening
}

/// The UI will want these, and must not compute them while a CPU device is being timed.
fn summarize_buffers(context: &RunContext, results: &Results) {
    let buffers = results.iter().flat_map(|variant| &variant.buffers);
    for array in buffers.flat_map(|buffer| [&buffer.before, &buffer.after]).flatten() {
        if !context.cancel.is_set() {
            array.summary();
        }
    }
}

/// A variant may be compared both with its baseline and with its build from an earlier save.
fn count_comparisons(id: VariantId, results: &Results) -> usize {
    let variant = results.get(id);
    usize::from(variant.is_comparable && variant.baseline != Some(id)) + usize::from(variant.change.is_some())
}

/// Starts again without any participant that fails on the way. `None` if nothing was measured.
fn measure_size(
    context: &RunContext,
    variants: &Range<VariantId>,
    risk: f64,
    allowance: Allowance,
    progress: &dyn Fn(f64) -> Progress,
    results: &mut Results,
) -> Option<(Samples, Ending)> {
    let mut without_earlier = HashSet::new();
    let mut was_interrupted = false;
    while !context.cancel.is_set() {
        let participants =
            Participants::choose(variants.clone(), results, context.earlier, &without_earlier)?;
        let mut show = |share: f64, times: Vec<Timed>| results.record_times(times, progress(share));
        let mut samples = Samples::new(participants, risk);
        let ended = Measurement::new(context.timing(), &mut samples).run(allowance, &mut show);
        match ended.map_err(|failed| *failed) {
            Ok(ending) => return Some((samples, ending)),
            Err((_, VariantError::Cancelled)) => break,
            Err((_, VariantError::Interrupted(_))) if !was_interrupted => was_interrupted = true,
            Err((Role::EarlierBuild(id), _)) => {
                without_earlier.insert(id);
            }
            Err((role, error)) => {
                samples.variants_in(role).into_iter().for_each(|id| results.record_failure(id, error.clone()))
            }
        }
    }
    None
}

/// Records the caveats of a finished measurement, and what `--fail-slower` says of it.
fn remark_on(context: &RunContext, id: VariantId, results: &mut Results) {
    let result = results.get(id).clone();
    if result.timing.samples.is_empty() {
        return;
    }
    results.record_caveats(id, caveats::of(&result));
    if let Some(clock @ Clock::Scaled(_)) = result.clock {
        results.record_remarks(id, vec![Diagnostic::note(clock.describe())]);
    }
    if let (Some(allowed), Some(baseline)) = (context.options.fail_slower, result.baseline)
        && baseline != id
    {
        let remark = gate::judge(&result, results.get(baseline), allowed);
        let remark = if context.options.is_strict { remark.map(audit::as_failure) } else { remark };
        results.record_remarks(id, Vec::from_iter(remark));
    }
}
