//! Profiles the variants of a run that has ended, so that no verdict waits for it.

use std::sync::Arc;

use super::Engine;
use crate::analysis::profile;
use crate::device::{Limits, WorkerLease};
use crate::host::Cancel;
use crate::results::profile::Model;
use crate::results::{Outcome, VariantId};

/// Which variants to profile, and how.
pub struct Profiling<'a> {
    /// In this order. Those that have not run to their end are passed over.
    pub variants: &'a [VariantId],
    pub model: Model,
    pub limits: Limits,
    pub cancel: &'a Cancel,
}

impl Engine {
    /// `publish` is told of the outcome each time that it gains a profile.
    pub(super) fn profile(&mut self, outcome: &mut Outcome, job: &Profiling, publish: &dyn Fn(&Outcome)) {
        for &id in job.variants {
            let variant = &outcome.variants[id];
            let pool = self.real.pools.iter().find(|pool| pool.device == *variant.device());
            let Some(pool) = pool.filter(|_| variant.status.has_completed()) else { continue };
            let found =
                profile::profile(&mut WorkerLease::new(pool, job.limits, job.cancel), variant, job.model);
            if job.cancel.is_set() {
                return;
            }
            let variant = Arc::make_mut(&mut outcome.variants[id]);
            variant.profile = Some(found.map(Arc::new));
            if variant.peak.is_none() && variant.gigabytes_per_second().or(variant.gigaflops()).is_some() {
                variant.peak = self.caches.peaks.of(pool, job.cancel, || {});
            }
            publish(outcome);
        }
    }
}
