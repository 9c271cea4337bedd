//! Profiles the variants that have a `require` before their run ends, so that none passes unjudged.

use std::sync::Arc;

use super::devices::on_worker;
use crate::analysis::profile::{self, budget};
use crate::results::profile::Model;
use crate::results::{Progress, VariantResult};
use crate::run::{Results, RunContext};

/// A variant keeps its profile only if one is `wanted` anyway.
pub fn judge(context: &RunContext, wanted: Option<Model>, results: &mut Results) {
    let variants: Vec<Arc<VariantResult>> = results.iter().cloned().collect();
    for (id, variant) in variants.iter().enumerate().filter(|(_, variant)| variant.awaits_budgets()) {
        results.record_progress(Progress::Profiling);
        let (pool, limits) = (context.pool(variant.device()), context.options.limits);
        let found = on_worker(pool, context.is_live, limits, context.cancel, |lease| {
            profile::profile(lease, variant, wanted.unwrap_or_default())
        });
        if context.cancel.is_set() {
            return;
        }
        let mut judged = VariantResult::clone(variant);
        budget::judge(&mut judged, found.as_ref());
        judged.profile = wanted.map(|_| found.map(Arc::new));
        results.record_explained(id, judged);
    }
}
