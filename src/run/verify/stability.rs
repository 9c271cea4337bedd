//! Whether a variant gives the same result in every launch, as far as its tolerance can tell.

use super::matching;
use super::repeat::Changed;
use super::rounding::{Excuses, Subject};
use crate::data::Selection;
use crate::device::WorkerLease;
use crate::diagnostic::Result;
use crate::plan::Plan;
use crate::results::VariantResult;

/// Keeps the `others` for a baseline to judge, and finds out whether they stray from the first launch
/// beyond the tolerance. The lanes that are `covered` by an `expect` have met theirs in each.
pub fn keep_other_launches(
    lease: &mut WorkerLease,
    plan: &Plan,
    others: &[Changed],
    covered: &[(String, Selection)],
    result: &mut VariantResult,
) -> Result<()> {
    for (at, planned) in plan.timed.buffers.iter().enumerate().filter(|(_, buffer)| !buffer.is_scratch) {
        let name = &planned.final_name;
        let Some(buffer) = result.buffers.iter_mut().find(|buffer| buffer.name == *name) else { continue };
        let Some(first) = &buffer.after else { continue };
        buffer.other_launches = others.iter().filter_map(|other| other[at].clone()).collect();
        let is_covered = |lane: usize| {
            covered
                .iter()
                .any(|(own, selection)| own == name && selection.contains(lane, first.layout.lanes()))
        };
        let mut excuses = Excuses::default();
        for other in &buffer.other_launches {
            let mut matched = matching::against(plan, name, other, first)?;
            if matched.misses.as_ref().is_some_and(|misses| !misses.lanes.iter().all(is_covered)) {
                excuses.of_tested(lease, Subject { plan, buffer: name, result: first }, other, &mut matched);
                result.is_unstable |=
                    matched.misses.is_some_and(|misses| !misses.lanes.iter().all(is_covered));
            }
        }
    }
    Ok(())
}
