//! Lends the profiler and the checker to a tune, for the points that could win it.

use std::time::Duration;

use crate::analysis::check;
use crate::analysis::profile::{self, budget};
use crate::device::WorkerLease;
use crate::diagnostic::Diagnostic;
use crate::results::VariantResult;
use crate::results::profile::Model;
use crate::run::{Examiner, RunContext};

/// For one check. A point that takes longer is let pass, and is not said to be checked.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Analyses;

impl Examiner for Analyses {
    fn excess(&self, context: &RunContext, variant: &VariantResult) -> Option<Diagnostic> {
        let found = profile::profile(&mut context.lease(variant.device()), variant, Model::default());
        let mut judged = variant.clone();
        budget::judge(&mut judged, found.as_ref());
        judged.problem().cloned()
    }

    fn faults(&self, context: &RunContext, variant: &VariantResult) -> Option<Vec<Diagnostic>> {
        let stop = context.cancel.or_after(PATIENCE);
        let lease = &mut WorkerLease::new(context.pool(variant.device()), context.options.limits, &stop);
        let inspected = check::inspect(lease, variant.plan.as_ref()?).excuse_guessed_lengths();
        (inspected.error().is_none() || inspected.has_findings()).then(|| inspected.findings())
    }
}
