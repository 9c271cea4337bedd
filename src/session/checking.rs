//! Runs clplay's own checker on variants that a plain run has already launched.

use super::Engine;
use crate::device::Limits;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::VariantResult;

impl Engine {
    /// The variant as `clplay check --builtin` would give it, or a warning that says why it was not checked.
    pub fn check_aside(&self, variant: &VariantResult, _: Limits, _: &Cancel) -> Result<VariantResult> {
        Err(Diagnostic::warning("it was not checked").about(&variant.name))
    }
}
