//! One run: from workloads to verified, compared and measured variants.
//!
//! [`run`] is the order of the work. Each stage takes values and returns values, and [`Results`]
//! alone keeps them. `docs/architecture.md` has the map.

mod audit;
mod batch;
mod compare;
mod context;
mod driver_remarks;
mod dropped;
mod dump;
mod error;
#[cfg(test)]
pub mod fake;
mod faults;
mod frames;
mod groups;
pub mod halts;
mod kernels;
mod load;
mod lone_writes;
mod measure;
mod overreach;
mod overruns;
mod prepare;
mod publisher;
mod results;
mod retention;
mod retry;
mod schedule;
#[cfg(test)]
mod tests;
mod tune;
mod undone;
mod verify;

use std::sync::Arc;

pub use compare::{Earlier, EarlierResult};
pub use context::{RunContext, RunOptions, TimingContext, TuneOptions};
pub use dump::file_name;
pub use error::VariantError;
pub use faults::Occasion;
pub use frames::{FRAME_MEMORY, record_frames};
use groups::Programs;
use kernels::{Confirmation, KernelLists};
pub use measure::Sharpening;
pub use publisher::{Publish, Publisher};
pub use results::Results;
pub use retry::name_guessed_indices;
pub use tune::{Examiner, TuneRequest, tune};
pub use verify::{Attempt, DeviceVerifier, Verification, Verifier, matching};

use crate::diagnostic::{Diagnostic, Result};
use crate::variants::{Sweep, Workload};

/// Gives the measurements that could go on. The errors are those that belong to no one variant.
pub fn run(
    context: &RunContext,
    workloads: &[Arc<Workload>],
    results: &mut Results,
) -> Result<Sharpening, Vec<Diagnostic>> {
    let mut programs = Programs::default();
    // The parser lists the kernels, so that all builds can start at once. The compiler then has the last word.
    let mut kernels = KernelLists::parse(workloads, &mut programs).map_err(|error| vec![error])?;
    let first_try = start(context, &kernels, &mut programs, results);
    let started = match kernels.confirm(context, first_try.is_err()) {
        Confirmation::Same => first_try,
        Confirmation::Corrected => start(context, &kernels, &mut programs, results),
        Confirmation::Broken(errors) => return Err(errors),
    };
    results.record_warnings(started.map_err(|error| vec![error])?);
    let sharpening =
        if context.measures { measure::measure(context, results) } else { Sharpening::default() };
    if context.verifier.reads_outputs() && !context.cancel.is_set() {
        audit::audit(context, results);
    }
    Ok(sharpening)
}

/// Verifies the sweep, in place of any earlier try. Gives the warnings of directives that have come to nothing.
fn start(
    context: &RunContext,
    kernels: &KernelLists,
    programs: &mut Programs,
    results: &mut Results,
) -> Result<Vec<Diagnostic>> {
    let spaces = kernels.spaces()?;
    let Sweep { specs, warnings } = Sweep::of(&spaces, &context.options.only)?;
    batch::verify(context, specs, programs, results);
    let verified: Vec<_> = results.iter().map(Arc::as_ref).collect();
    Ok([warnings, dropped::warnings(&spaces, &verified)].concat())
}
