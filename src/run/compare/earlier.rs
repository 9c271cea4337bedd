//! Compares a variant with its result from an earlier save.

use std::collections::HashMap;
use std::sync::Arc;

use super::pairs::{self, Pair};
use super::referee::Referee;
use crate::results::{Change, VariantResult};
use crate::variants::VariantKey;

pub type Earlier = HashMap<VariantKey, EarlierResult>;

#[derive(Clone)]
pub struct EarlierResult {
    /// That of its run.
    pub label: String,
    pub result: Arc<VariantResult>,
}

/// Adds how the variant has changed, if it has an earlier result on this device.
pub fn with_earlier(mut own: VariantResult, earlier: &Earlier, referee: &mut Referee) -> VariantResult {
    let Some(EarlierResult { label, result: old }) = earlier.get(own.key()) else { return own };
    if old.device() != own.device() || !own.status.has_completed() {
        return own;
    }
    pairs::share_buffers(&mut own, old);
    for buffer in own.buffers.iter_mut().filter(|buffer| buffer.is_written) {
        let previous = old.buffer(&buffer.name).and_then(|old| old.after.clone());
        buffer.previous = previous.filter(|old| old.ty == buffer.ty && old.shape == buffer.shape);
    }
    let identity = |result: &VariantResult| result.plan.as_ref().map(|plan| plan.identity);
    let has_new_sizes = !pairs::is_same_problem(&own, old);
    let is_unchanged = identity(&own) == identity(old);
    let differs = |(now, before): Pair| match (&own.plan, &now.after, &before.after) {
        (Some(plan), Some(got), Some(want)) if got.lanes() == want.lanes() => {
            !referee.hold(&now.name, (plan, got), (None, want)).is_ok_and(|matched| matched.misses.is_none())
        }
        // What was let go is only known to be the same if the same program ran on the same data.
        _ => !is_unchanged,
    };
    let has_new_output = has_new_sizes || pairs::outputs(&own, old).any(differs);
    own.change =
        Some(Change { since: label.clone(), is_unchanged, has_new_sizes, has_new_output, comparison: None });
    own
}
