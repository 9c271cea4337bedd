//! Profiles the variants of a run that has ended, so that no verdict waits for it.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::devices::{Devices, on_spare};
use crate::analysis::profile;
use crate::device::{Limits, Pool, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::profile::{Model, Profile};
use crate::results::{Outcome, Progress, VariantResult};

fn pool_to_profile<'a>(devices: &'a Devices, variant: &VariantResult) -> Option<&'a Pool> {
    devices.pool_of(variant).filter(|_| variant.status.has_completed())
}

impl Engine {
    /// `publish` is told of the outcome each time that it gains a profile, and of a probe for peaks.
    pub(super) fn profile(
        &mut self,
        outcome: &mut Outcome,
        model: Model,
        (limits, cancel): (Limits, &Cancel),
        publish: &dyn Fn(&Outcome),
    ) {
        for id in 0..outcome.variants.len() {
            let variant = &outcome.variants[id];
            let (None, Some(pool)) = (&variant.profile, pool_to_profile(&self.real, variant)) else {
                continue;
            };
            let found = profile::profile(&mut WorkerLease::new(pool, limits, cancel), variant, model);
            if cancel.is_set() {
                return;
            }
            Arc::make_mut(&mut outcome.variants[id]).profile = Some(found.map(Arc::new));
            publish(outcome);
        }
        let probing = Outcome { progress: Progress::Probing, ..outcome.clone() };
        self.add_peaks(outcome, limits, cancel, || publish(&probing));
        publish(outcome);
    }

    /// Traces on a spare worker.
    pub(super) fn profile_aside(
        &self,
        variant: &VariantResult,
        model: Model,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Profile> {
        let Some(pool) = pool_to_profile(&self.real, variant) else {
            return Err(Diagnostic::warning("it has not run on a real device").about(&variant.name));
        };
        on_spare(pool, limits, cancel, |spare| profile::profile(spare, variant, model))
    }

    /// For the variants whose throughput has come with their profile. Returns whether there were any.
    pub(super) fn add_peaks(
        &mut self,
        outcome: &mut Outcome,
        limits: Limits,
        cancel: &Cancel,
        on_probe: impl Fn(),
    ) -> bool {
        let mut has_added = false;
        for variant in &mut outcome.variants {
            let has_rate = variant.gigabytes_per_second().or(variant.gigaflops()).is_some();
            if !has_rate || variant.peak.is_some() {
                continue;
            }
            let Some(pool) = pool_to_profile(&self.real, variant) else { continue };
            // A peak is kept for good, so it must not share the cores with a spare that is warming up.
            let wait_for_spares = || {
                on_probe();
                while !cancel.is_set() && !pool.reap(limits) {
                    std::thread::sleep(Duration::from_millis(5));
                }
            };
            let Some(peak) = self.caches.peaks.of(pool, cancel, wait_for_spares) else { break };
            Arc::make_mut(variant).peak = Some(peak);
            has_added = true;
        }
        has_added
    }
}
