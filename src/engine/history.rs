//! Earlier runs: their figures, and the last good build of each variant to run against.

use std::collections::HashMap;
use std::sync::Arc;

use super::load::Snapshot;
use super::{Outcome, Status, VariantResult, agreement};
use crate::stats::Comparison;

/// Runs that are remembered, and so can be pinned.
const LENGTH: usize = 100;

/// One run in the history.
#[derive(Clone, Debug)]
pub struct Save {
    pub run: usize,
    /// `save 3`, or the directive that caused the run.
    pub label: String,
    pub has_failed: bool,
    pub medians: Vec<(String, f64)>,
    pub(super) snapshot: Arc<Snapshot>,
}

/// How a variant differs from its earlier self.
#[derive(Clone, Debug)]
pub struct Change {
    /// The label of the earlier run.
    pub since: String,
    /// It is the same program on the same data, so there is nothing to time.
    pub is_unchanged: bool,
    pub has_new_sizes: bool,
    pub has_new_output: bool,
    /// This run's time over the earlier one's, from samples taken side by side.
    pub comparison: Option<Comparison>,
}

/// Variants to run against, by name, each with the label of its run.
pub type Earlier = HashMap<String, (String, Arc<VariantResult>)>;

#[derive(Default)]
pub struct History {
    pub saves: Arc<Vec<Save>>,
    last_good: Earlier,
    /// What `last_good` was before the last run, for when that run is repeated.
    before_last: Earlier,
    pub pinned: Option<(usize, Earlier)>,
}

pub fn good_variants(outcome: &Outcome, label: &str) -> Earlier {
    let detached = |variant: &VariantResult| {
        let mut variant = VariantResult { timing: Default::default(), ..variant.clone() };
        // Or each run would keep the one before it alive.
        variant.buffers.iter_mut().for_each(|buffer| buffer.previous = None);
        (variant.name.clone(), (label.to_owned(), Arc::new(variant)))
    };
    outcome
        .variants
        .iter()
        .filter(|variant| variant.status == Status::Ok)
        .map(|variant| detached(variant))
        .collect()
}

impl History {
    pub fn earlier(&self) -> &Earlier {
        self.pinned.as_ref().map_or(&self.last_good, |(_, pinned)| pinned)
    }

    /// Forgets the last run, so that doing it again compares with the same one as before.
    pub fn rewind(&mut self) -> Option<Save> {
        self.last_good = self.before_last.clone();
        Arc::make_mut(&mut self.saves).pop()
    }

    pub fn record(&mut self, outcome: &Outcome, run: usize, label: String, snapshot: Arc<Snapshot>) {
        let good = good_variants(outcome, &label);
        // Holding on to large results twice over is not worth an exact repeat.
        let is_small = outcome
            .variants
            .iter()
            .filter_map(|variant| variant.plan.as_ref())
            .all(|plan| plan.timed.size() < 64 << 20);
        self.before_last = if is_small { self.last_good.clone() } else { good.clone() };
        if !good.is_empty() {
            self.last_good.retain(|name, _| outcome.variants.iter().any(|variant| variant.name == *name));
            self.last_good.extend(good);
        }
        let medians = outcome
            .variants
            .iter()
            .filter_map(|variant| Some((variant.name.clone(), variant.timing.median()?)))
            .collect();
        let saves = Arc::make_mut(&mut self.saves);
        saves.push(Save { run, label, has_failed: outcome.exit_code() != 0, medians, snapshot });
        saves.drain(..saves.len().saturating_sub(LENGTH));
    }
}

/// Notes how `own` differs from its earlier self, if it has one on this device.
pub fn note_change(own: &mut VariantResult, earlier: &Earlier) {
    let Some((since, old)) = earlier
        .get(&own.name)
        .filter(|(_, old)| old.device == own.device && matches!(own.status, Status::Ok | Status::Mismatch))
    else {
        return;
    };
    agreement::share_results(own, old);
    for buffer in own.buffers.iter_mut().filter(|buffer| buffer.is_written) {
        buffer.previous = old
            .buffer(&buffer.name)
            .and_then(|old| old.after.clone())
            .filter(|old| old.ty == buffer.ty && old.shape == buffer.shape);
    }
    let identity = |result: &VariantResult| result.plan.as_ref().map(|plan| plan.identity);
    let has_new_sizes = !agreement::is_same_problem(own, old);
    let has_new_output = has_new_sizes || agreement::first_difference(own, old).is_some();
    own.change = Some(Change {
        since: since.clone(),
        is_unchanged: identity(own) == identity(old),
        has_new_sizes,
        has_new_output,
        comparison: None,
    });
}
