//! Names the stray write for which a guessed buffer has grown, in a variant that has an `expect`.
//!
//! A kernel that needs a longer buffer fills much of what is added. A few writes there are likelier an
//! index that is off.

use super::{Results, VariantError};
use crate::data::Number;
use crate::diagnostic::{Blame, Severity};
use crate::results::{BufferResult, Check, Status, VariantId};

const FEW: usize = 16;

pub fn judge(results: &mut Results) {
    (0..results.iter().count()).for_each(|id| judge_variant(id, results));
}

fn judge_variant(id: VariantId, results: &mut Results) {
    let (result, strays) = (results.get(id).clone(), results.spending(id).strays);
    let Some(plan) = result.plan.as_ref().filter(|plan| !plan.checks.is_empty()) else { return };
    for (name, (_, write)) in strays.past_end {
        let Some(buffer) = result.buffer(&name).filter(|buffer| !buffer.is_scratch) else { continue };
        let Some(added) = few_writes(buffer, strays.first_lengths[&name]) else { continue };
        let hint = format!(
            "check the kernel's guard; if {name} is meant to be longer, state `//@ arg {name}[LENGTH]`"
        );
        let write =
            write.with_blame(Blame::Kernel).aside("that length was a guess, and has grown").hint(hint);
        let is_unwanted =
            |&lane: &usize| buffer.wanted.as_ref().is_none_or(|own| own.values.get(lane).is_none());
        if result.status == Status::Ok && plan.is_sliced(&name) && added.iter().any(is_unwanted) {
            return results.record_failure(id, VariantError::failed(Status::OutOfBounds, write));
        }
        // A check of all its values has vouched for them.
        if result.status != Status::Ok || buffer.check == Check::Unchecked {
            results.record_remarks(id, vec![write.with_severity(Severity::Warning)]);
        }
    }
}

/// The lanes that have changed past the first `length` elements. `None` if they are none, or many.
fn few_writes(buffer: &BufferResult, length: usize) -> Option<Vec<usize>> {
    let (after, most) = (buffer.after.as_ref()?, FEW * buffer.ty.lanes());
    let has_changed = |&lane: &usize| {
        !Number::is_same(after.get(lane), buffer.before.as_ref().and_then(|before| before.get(lane)))
    };
    let added = length * buffer.ty.lanes()..after.lanes();
    let changed: Vec<usize> = added.filter(has_changed).take(most + 1).collect();
    (1..=most).contains(&changed.len()).then_some(changed)
}
