//! Decides whether a variant does the same job as its baseline, and gets the same answer.

use super::verify::{default_rule, describe_mismatch};
use super::{BufferResult, Status, VariantResult};
use crate::data::{self, Mismatch};
use crate::diagnostic::{Diagnostic, Severity};
use crate::human;

/// The buffers of one name that both write, or that one writes and the other is meant to.
fn shared_outputs<'a>(
    own: &'a VariantResult,
    baseline: &'a VariantResult,
) -> Vec<(&'a BufferResult, &'a BufferResult)> {
    let pairs = own
        .buffers
        .iter()
        .filter_map(|buffer| Some((buffer, baseline.buffer(&buffer.name)?)))
        .filter(|(a, b)| !a.is_scratch && !b.is_scratch);
    pairs.filter(|(a, b)| (a.is_written || a.is_target) && (b.is_written || b.is_target)).collect()
}

/// Whether the inputs that both have are equally long.
pub fn is_same_problem(own: &VariantResult, other: &VariantResult) -> bool {
    let is_input =
        |buffer: &BufferResult| buffer.before.is_some() && !buffer.is_scratch && !buffer.is_written;
    let pairs = || {
        own.buffers
            .iter()
            .filter_map(|buffer| Some((buffer, other.buffer(&buffer.name)?)))
            .filter(|(a, b)| !a.is_scratch && !b.is_scratch)
    };
    let has_inputs = pairs().any(|(a, b)| is_input(a) && is_input(b));
    pairs().filter(|(a, b)| !has_inputs || (is_input(a) && is_input(b))).all(|(a, b)| a.lanes() == b.lanes())
}

/// The first buffer whose values differ, by the variant's tolerance.
pub fn first_difference(own: &VariantResult, other: &VariantResult) -> Option<(String, Mismatch)> {
    let plan = own.plan.as_ref()?;
    shared_outputs(own, other).into_iter().filter(|(a, b)| a.lanes() == b.lanes()).find_map(|(got, want)| {
        let rule = |scalar, sample: &[f64]| default_rule(plan, scalar, sample, got.lanes(), 1);
        Some((got.name.clone(), data::compare(got.after.as_ref()?, want.after.as_ref()?, rule)?))
    })
}

/// Sets `is_comparable`, and says why not. Under `compare`, not agreeing is a failure.
pub fn judge(own: &mut VariantResult, baseline: &VariantResult, must_agree: bool, is_namesake: bool) {
    let Some(plan) = own.plan.clone() else { return };
    let shared = shared_outputs(own, baseline);
    let has_expect = !own.expected.is_empty();
    let is_alike =
        shared.iter().any(|(a, b)| a.ty == b.ty && a.shape == b.shape && (a.is_written || b.is_written));
    let is_checked_alike = has_expect
        && own.expected.iter().any(|name| baseline.expected.contains(name))
        && shared.iter().any(|(a, b)| a.ty.scalar() == b.ty.scalar());
    let writes_nothing = |result: &VariantResult| !result.buffers.iter().any(BufferResult::is_output);
    let is_same_problem = is_same_problem(own, baseline);
    if !(must_agree || is_namesake || is_alike || (is_checked_alike && is_same_problem)) {
        own.baseline = None;
        return;
    }
    let at = plan.program.kernel_location(&plan.first_step().kernel);
    let disagreement =
        |message: String, hint: &str| Some(Diagnostic::kernel(format!("{}: {message}", own.name)).hint(hint));
    let mut mismatch = None;
    let problem = match shared.iter().find(|(a, b)| a.lanes() != b.lanes()) {
        _ if has_expect && is_namesake && !is_same_problem => Some(
            Diagnostic::warning(format!(
                "{} has no verdict: its buffers are not the size of those of {}",
                own.name, baseline.name
            ))
            .hint("give both the same sizes, for example with -e"),
        ),
        _ if has_expect => None,
        Some((a, b)) if must_agree || !is_alike => disagreement(
            format!(
                "{} has {} values, but {} in {}",
                a.name,
                human::count(a.lanes()),
                human::count(b.lanes()),
                baseline.name
            ),
            "give both the same length, or mark it with `scratch`",
        ),
        _ if shared.is_empty()
            && writes_nothing(own)
            && writes_nothing(baseline)
            && own.printf == baseline.printf =>
        {
            None
        }
        _ if shared.is_empty() => disagreement(
            format!(
                "it writes no buffer of the same name as {} does, so they cannot be compared",
                baseline.name
            ),
            "name their outputs alike, or give each an `expect`",
        ),
        _ => {
            mismatch = first_difference(own, baseline);
            mismatch.as_ref().and_then(|(name, found)| {
                Some(describe_mismatch(
                    &own.name,
                    name,
                    own.buffer(name)?.after.as_ref()?,
                    found,
                    &baseline.name,
                ))
            })
        }
    };
    own.is_comparable = problem.is_none();
    own.mismatch = mismatch;
    let Some(problem) = problem else { return };
    if must_agree && problem.is_error() {
        own.status = Status::Mismatch;
    }
    let severity = if own.status == Status::Ok { Severity::Warning } else { Severity::Error };
    let hint = problem.hint.clone().or((severity == Severity::Warning)
        .then(|| "it gets no speed verdict; `compare` makes this a failure".to_owned()));
    own.diagnostics.push(Diagnostic { hint, ..problem }.with_severity(severity).at(at.as_ref()));
}

/// Lets identical results share one copy.
pub fn share_results(own: &mut VariantResult, other: &VariantResult) {
    for buffer in own.buffers.iter_mut().filter(|buffer| buffer.is_written) {
        if let Some((mine, theirs)) = buffer
            .after
            .as_mut()
            .zip(other.buffer(&buffer.name).and_then(|twin| twin.after.as_ref()))
            .filter(|(mine, theirs)| mine.is_identical(theirs))
        {
            *mine = theirs.clone();
        }
    }
}
