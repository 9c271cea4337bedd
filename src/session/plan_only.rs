//! Stops a run short of its launches, for what only needs the plans.

use crate::device::WorkerLease;
use crate::results::VariantResult;
use crate::run::{Attempt, Verification, Verifier};

/// Gives each variant its first plan, and leaves it pending.
pub struct PlanOnly;

impl Verifier for PlanOnly {
    fn verify(&self, _: &mut WorkerLease, attempt: Attempt) -> Verification {
        let result = VariantResult { plan: Some(attempt.plan), ..attempt.unverified.clone() };
        Verification { result, error: None }
    }

    fn reads_outputs(&self) -> bool {
        false
    }
}
