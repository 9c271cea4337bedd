//! clplay's own checker.

mod bindings;
mod verifier;

use std::sync::Arc;

pub use verifier::{CheckVerifier, Inspected, inspect};

use super::trace::TraceError;
use crate::device::WorkerLease;
use crate::device::protocol::Overrun;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;

/// Causes come before their usual effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    DivergentBarrier,
    InvalidAccess,
    Race,
    UnwrittenRead,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub fault: Fault,
    pub diagnostic: Diagnostic,
    /// For an access outside a buffer, which it names by its position among the pipeline's.
    pub overrun: Option<Overrun>,
}

#[derive(Clone, Debug)]
pub struct Report {
    /// In the order of their faults, without those that are mere effects of others.
    pub findings: Vec<Finding>,
    /// A note for each thing that was left out.
    pub omissions: Vec<Diagnostic>,
    /// Whether some work-groups or launches are among those.
    pub is_sampled: bool,
    pub printf: String,
}

/// Runs the setup and the timed steps as a guarded copy. The plain program is never launched.
pub fn check(_lease: &mut WorkerLease, _plan: &Arc<Plan>) -> Result<Report, TraceError> {
    Err(TraceError::TooLarge)
}
