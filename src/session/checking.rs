//! Checks the variants of a run that has ended, by the plans that they ran with.

use std::sync::Arc;

use super::devices::on_spare;
use super::{Engine, Settings};
use crate::analysis::check::{self, CheckVerifier};
use crate::analysis::oclgrind::{self, Oclgrind};
use crate::device::{Limits, Pool};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::host::Cancel;
use crate::plan::{Misfit, Plan};
use crate::results::{Mode, Outcome, Progress, Status, VariantResult};
use crate::run::{Attempt, Publish, Verification, Verifier};

impl Engine {
    /// The variant as `clplay check --builtin` would give it, or a warning that says why it was not checked.
    pub fn check_aside(
        &self,
        variant: &VariantResult,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<VariantResult> {
        let (pool, plan) = self.pool_and_plan(variant)?;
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
        let mut result = unchecked(variant);
        inspected.record(&mut result);
        Ok(result)
    }

    /// What `clplay check` does, for only the variants of this run. Those of a tune are a few of a large space.
    pub(super) fn check_listed(&self, run: &Outcome, settings: &Settings, cancel: &Cancel, publish: Publish) {
        let listed: Vec<_> = run.variants.iter().filter(|variant| variant.plan.is_some()).collect();
        let mut check = Outcome {
            run: run.run,
            save: run.save,
            overrides: run.overrides.clone(),
            sources: run.sources.clone(),
            variants: listed.iter().map(|variant| Arc::new(unchecked(variant))).collect(),
            progress: Progress::Verifying,
            ..Outcome::new(Mode::Check)
        };
        for (id, variant) in listed.into_iter().enumerate() {
            publish(&check);
            let found = self.check_fully(variant, settings, cancel);
            if cancel.is_set() {
                return publish(&Outcome { progress: Progress::Cancelled, ..check });
            }
            check.variants[id] = Arc::new(found.unwrap_or_else(|reason| VariantResult {
                status: Status::Skipped,
                diagnostics: vec![reason],
                ..unchecked(variant)
            }));
        }
        publish(&Outcome { progress: Progress::Done, ..check });
    }

    /// With Oclgrind too, if it is installed.
    fn check_fully(
        &self,
        variant: &VariantResult,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<VariantResult> {
        let ((pool, plan), limits) = (self.pool_and_plan(variant)?, settings.run.limits);
        let has_oclgrind = !settings.skips_oclgrind && oclgrind::runtime().is_some();
        let oclgrind = has_oclgrind.then_some(Oclgrind { scratch: &self.scratch, limits, cancel });
        let verifier = CheckVerifier { oclgrind, has_device: true };
        let attempt = Attempt {
            plan: plan.clone(),
            unverified: &unchecked(variant),
            must_write: false,
            keeps_wanted: false,
            cutoff: None,
            preview: &|_| {},
        };
        let Verification { mut result, error } =
            on_spare(pool, limits, cancel, |spare| verifier.verify(spare, attempt));
        match error {
            None => {}
            Some(error) if error.reason().is_some() => error.apply_to(&mut result, Misfit::Sizes),
            // It doubts a guess, and this plan cannot be tried with another.
            Some(_) => return self.check_aside(variant, limits, cancel),
        }
        Ok(result)
    }

    fn pool_and_plan<'a>(&'a self, variant: &'a VariantResult) -> Result<(&'a Pool, &'a Arc<Plan>)> {
        let both = self.real.pool_of(variant).zip(variant.plan.as_ref());
        both.ok_or_else(|| Diagnostic::warning("it has not run on a real device").about(&variant.name))
    }
}

fn unchecked(variant: &VariantResult) -> VariantResult {
    VariantResult {
        build: variant.build.clone(),
        plan: variant.plan.clone(),
        ..VariantResult::pending(variant.spec.clone())
    }
}
