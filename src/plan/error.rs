//! Why a spec gives no plan.

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct PlanError {
    pub reason: Diagnostic,
    /// `None` if the directives are wrong on any device.
    pub misfit: Option<Misfit>,
}

/// How a variant that may well be right does not fit. The later ones are excused more readily.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    /// Its sizes do not fit each other, as some points of any sweep do not.
    Sizes,
    /// They would, were its source built as OpenCL C 2 or later.
    Standard,
    /// It is past a limit of this device, or needs a feature that the device lacks.
    Device,
    /// The source itself leaves the kernel out on this device.
    SwitchedOff,
}

impl PlanError {
    pub(super) fn unfit(reason: Diagnostic, misfit: Misfit) -> Self {
        Self { reason, misfit: Some(misfit) }
    }
}

impl From<Diagnostic> for PlanError {
    fn from(reason: Diagnostic) -> Self {
        Self { reason, misfit: None }
    }
}
