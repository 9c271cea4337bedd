//! Which buffers two variants have in common.

use crate::results::{BufferResult, Check, VariantResult};

/// A variant's buffer, and the other variant's buffer of that name.
pub type Pair<'a> = (&'a BufferResult, &'a BufferResult);

fn pairs<'a>(own: &'a VariantResult, other: &'a VariantResult) -> impl Iterator<Item = Pair<'a>> {
    let all = own.buffers.iter().filter_map(|buffer| Some((buffer, other.buffer(&buffer.name)?)));
    all.filter(|(a, b)| !a.is_scratch && !b.is_scratch)
}

/// The buffers that either writes, or both are meant to.
pub fn outputs<'a>(own: &'a VariantResult, other: &'a VariantResult) -> impl Iterator<Item = Pair<'a>> {
    pairs(own, other).filter(|(a, b)| a.is_written || b.is_written || (a.is_target && b.is_target))
}

/// Whether the inputs that both have are equally long, or without any, all their buffers.
pub fn is_same_problem(own: &VariantResult, other: &VariantResult) -> bool {
    let is_input = |buffer: &BufferResult| buffer.before.is_some() && !buffer.is_written;
    let (inputs, others): (Vec<_>, Vec<_>) = pairs(own, other).partition(|(a, b)| is_input(a) && is_input(b));
    let telling = if inputs.is_empty() { others } else { inputs };
    telling.iter().all(|(a, b)| a.lanes() == b.lanes())
}

/// Whether two variants that nobody asked to compare look like two ways to do one job.
pub fn are_related(own: &VariantResult, other: &VariantResult) -> bool {
    let is_output = |buffer: &BufferResult| buffer.is_written || buffer.is_target;
    let shared = || pairs(own, other).filter(|(a, b)| is_output(a) && is_output(b));
    let is_alike = |(a, b): Pair| a.ty == b.ty && a.shape == b.shape && (a.is_written || b.is_written);
    let is_expected_of_both = |buffer: &BufferResult| {
        buffer.check == Check::Expect && other.buffer(&buffer.name).is_some_and(|b| b.check == Check::Expect)
    };
    // Two reductions may leave different numbers of partial sums, and still meet one `expect`.
    let is_checked_alike = own.buffers.iter().any(is_expected_of_both)
        && shared().any(|(a, b)| a.ty.scalar() == b.ty.scalar())
        && is_same_problem(own, other);
    is_checked_alike || shared().any(is_alike)
}

/// Lets identical results share one copy.
pub fn share_buffers(own: &mut VariantResult, other: &VariantResult) {
    for buffer in own.buffers.iter_mut().filter(|buffer| buffer.is_written) {
        let theirs = other.buffer(&buffer.name).and_then(|theirs| theirs.after.as_ref());
        if let (Some(mine), Some(theirs)) = (&mut buffer.after, theirs)
            && mine.is_identical(theirs)
        {
            *mine = theirs.clone();
        }
    }
}
