//! The line profiler: lays a trace over a model of a GPU.

pub mod advice;
pub mod cost;
mod explain;
pub mod occupancy;

use crate::device::WorkerLease;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::VariantResult;
use crate::results::profile::{Model, Profile};
pub use explain::{Explanation, Quantity, explain};

/// For a variant that has run to its end.
pub fn profile(_lease: &mut WorkerLease, variant: &VariantResult, _model: Model) -> Result<Profile> {
    Err(Diagnostic::warning("it has no trace").about(&variant.name))
}
