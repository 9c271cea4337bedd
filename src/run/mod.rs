//! One run: from workloads to verified, compared and measured variants.
//!
//! [`run`] is the order of the work. Each stage takes values and returns values, and [`Results`]
//! alone keeps them. `docs/architecture.md` has the map.

mod audit;
mod batch;
mod compare;
mod context;
mod dropped;
mod dump;
mod error;
#[cfg(test)]
pub mod fake;
mod faults;
mod frames;
mod groups;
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
use measure::Tally;
pub use publisher::{Publish, Publisher};
pub use results::Results;
pub use retry::name_guessed_indices;
pub use tune::{Examiner, TuneRequest, tune};
pub use verify::{Attempt, DeviceVerifier, Verification, Verifier, matching};

use crate::diagnostic::{Diagnostic, Result};
use crate::variants::{Proposer, Selection, Workload};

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
    let Started { mut proposer, warnings } = started.map_err(|error| vec![error])?;
    results.record_warnings(warnings);
    let sharpening = finish(context, &mut *proposer, &mut programs, results).map_err(|error| vec![error])?;
    if context.verifier.reads_outputs() && !context.cancel.is_set() {
        audit::audit(context, results);
    }
    Ok(sharpening)
}

struct Started {
    proposer: Box<dyn Proposer>,
    /// Of directives that have come to nothing.
    warnings: Vec<Diagnostic>,
}

/// Chooses the proposer and verifies its first batch, in place of any earlier try.
fn start(
    context: &RunContext,
    kernels: &KernelLists,
    programs: &mut Programs,
    results: &mut Results,
) -> Result<Started> {
    let selection = Selection { spaces: &kernels.spaces()?, only: &context.options.only };
    let mut started = context.proposers.iter().filter_map(|start| start(&selection));
    let mut proposer = started.next().expect("the sweep always starts");
    let specs = proposer.propose(&[])?;
    results.clear();
    results.add(specs, proposer.has_more());
    batch::verify(context, programs, results);
    overreach::judge(results);
    lone_writes::judge(results);
    let verified: Vec<_> = results.iter().map(Arc::as_ref).collect();
    let warnings = [proposer.warnings(), dropped::warnings(selection.spaces, &verified)].concat();
    Ok(Started { proposer, warnings })
}

/// Measures what has been verified, and goes on with more batches for as long as they bring anything new.
fn finish(
    context: &RunContext,
    proposer: &mut dyn Proposer,
    programs: &mut Programs,
    results: &mut Results,
) -> Result<Sharpening> {
    let mut tally = Tally::default();
    loop {
        if context.measures {
            measure::measure(context, &mut tally, proposer.has_more(), results);
        }
        if context.cancel.is_set() || !proposer.has_more() {
            return Ok(tally.sharpening);
        }
        let specs = proposer.propose(&results.scores())?;
        if results.add(specs, proposer.has_more()) == 0 {
            return Ok(tally.sharpening);
        }
        batch::verify(context, programs, results);
    }
}
