//! Finds the variant that alone has made a guessed buffer grow.
//!
//! A buffer grows for a kernel that writes past its end, since the guess is the likelier mistake. But
//! the first variant of a `compare` shows how long the buffer has to be.

use super::{Results, VariantError};
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::results::{Check, Status, VariantId};

pub fn judge(results: &mut Results) {
    let mut groups: Vec<Vec<VariantId>> = Vec::new();
    for (id, result) in results.iter().enumerate() {
        let is_peer = |first: VariantId| {
            let first = results.get(first);
            first.spec.compare_group() == result.spec.compare_group()
                && first.key().size() == result.key().size()
        };
        match groups.iter_mut().find(|group| is_peer(group[0])) {
            Some(group) if result.status.has_completed() => group.push(id),
            None if result.status == Status::Ok && result.spec.compared.is_some() => groups.push(vec![id]),
            _ => {}
        }
    }
    for group in groups {
        let (first, others) = (group[0], &group[1..]);
        for &id in others.iter().rev() {
            let Some(error) = write_beyond(id, first, results) else { continue };
            // An old revision that strayed can still be timed against the one that is mended.
            if results.iter().any(|other| other.status == Status::Ok && other.baseline == Some(id)) {
                results.record_remarks(id, vec![error.with_severity(Severity::Warning)]);
            } else {
                results.record_failure(id, VariantError::failed(Status::OutOfBounds, error));
            }
        }
        // Either the first has strayed, or all the others do too little.
        let of_first: Option<Vec<_>> = others.iter().map(|&id| write_beyond(first, id, results)).collect();
        if let Some(found) = of_first.into_iter().flatten().next() {
            results.record_remarks(first, vec![found.with_severity(Severity::Warning)]);
        }
    }
}

/// A write of one variant past the length that is enough for the other.
fn write_beyond(id: VariantId, other: VariantId, results: &Results) -> Option<Diagnostic> {
    let (own, enough) = (results.spending(id).strays, results.spending(other).strays.own_lengths?);
    let is_compared = |name: &str| {
        [id, other].map(|id| results.get(id)).iter().all(|result| {
            // Two reductions may leave different numbers of partial sums, and meet one `expect`.
            result
                .buffer(name)
                .is_some_and(|buffer| buffer.is_target && !buffer.is_scratch && buffer.check != Check::Expect)
        })
    };
    let (name, (_, write)) = own.past_end.into_iter().find(|(name, (index, _))| {
        is_compared(name) && enough.get(name).is_some_and(|length| index >= length)
    })?;
    let hint = format!(
        "check the kernel's guard; if {name} is meant to be longer, state that with `//@ arg {name}[LENGTH]`"
    );
    Some(
        write
            .with_blame(Blame::Kernel)
            .aside(format_args!("{} needs no more than {}", results.get(other).name, enough[&name]))
            .hint(hint),
    )
}
