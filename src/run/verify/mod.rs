//! The verify stage: runs one plan cleanly and finds out whether it is right.

mod device;
mod elementwise;
mod expect;
mod launch;
pub mod matching;
mod memo;
mod pattern;
mod repeat;
pub mod rounding;
mod slice;
mod stability;
mod total;
pub mod weak;
pub mod wording;

use std::sync::Arc;
use std::time::Duration;

pub use device::DeviceVerifier;

use super::VariantError;
use crate::device::WorkerLease;
use crate::plan::Plan;
use crate::results::VariantResult;

/// One way of finding out whether a plan is right: on the device, or under a simulator.
pub trait Verifier: Sync {
    fn verify(&self, lease: &mut WorkerLease, attempt: Attempt) -> Verification;

    /// Whether its results hold the buffers, so that variants can be held against each other.
    fn reads_outputs(&self) -> bool;

    /// Lets go of what it has kept for variants that are gone.
    fn sweep(&self) {}
}

/// One try with one set of guesses.
pub struct Attempt<'a> {
    pub plan: Arc<Plan>,
    /// The variant's result as the build has left it.
    pub unverified: &'a VariantResult,
    /// Whether to give up if the kernels write nothing, as other guesses may do better.
    pub must_write: bool,
    /// Whether even large buffers that are right need their wanted values.
    pub keeps_wanted: bool,
    /// A first launch that takes longer ends the attempt.
    pub cutoff: Option<Duration>,
    /// Takes the result as soon as a first launch looks right.
    pub preview: &'a dyn Fn(&VariantResult),
}

pub struct Verification {
    /// After an error, as much as was found before it.
    pub result: VariantResult,
    pub error: Option<VariantError>,
}
