//! Runs clplay's own checker on a variant whose run has ended, so that no verdict waits for it.

use super::Engine;
use super::devices::on_spare;
use crate::analysis::check;
use crate::device::Limits;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::host::Cancel;
use crate::results::VariantResult;

impl Engine {
    /// The variant as `clplay check --builtin` would give it, or a warning that says why it was not checked.
    pub fn check_aside(
        &self,
        variant: &VariantResult,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<VariantResult> {
        let pool = self.real.pool_of(variant);
        let (Some(pool), Some(plan)) = (pool, &variant.plan) else {
            return Err(Diagnostic::warning("it has not run on a real device").about(&variant.name));
        };
        let inspected = on_spare(pool, limits, cancel, |spare| check::inspect(spare, plan));
        if cancel.is_set() {
            return Err(Diagnostic::warning("the check was cancelled"));
        }
        let inspected = inspected.excuse_guessed_lengths();
        if let Some(reason) = inspected.error().and_then(|error| error.reason())
            && !inspected.has_findings()
        {
            return Err(reason.clone().with_severity(Severity::Warning));
        }
        let mut result = VariantResult {
            build: variant.build.clone(),
            plan: Some(plan.clone()),
            ..VariantResult::pending(variant.spec.clone())
        };
        inspected.record(&mut result);
        Ok(result)
    }
}
