//! Decides whether a variant does the same job as its baseline, and gets the same answer.

use super::{Agreement, Other};
use crate::data::{self, Mismatch};
use crate::diagnostic::{Diagnostic, Severity};
use crate::results::{BufferResult, VariantResult};
use crate::run::verify::{default_rule, describe_mismatch};
use crate::text::human;

/// A variant's buffer, and the other variant's buffer of that name.
type Pair<'a> = (&'a BufferResult, &'a BufferResult);

/// Why two variants are held against each other.
#[derive(Clone, Copy)]
pub struct Obligation {
    /// A `compare` names both, so that not agreeing is a failure.
    pub must_agree: bool,
    /// They are one variant in two revisions or files, or on two devices.
    pub is_counterpart: bool,
}

/// Why a variant gets no verdict.
struct Disagreement {
    reason: Diagnostic,
    mismatch: Option<(String, Mismatch)>,
}

impl From<Diagnostic> for Disagreement {
    fn from(reason: Diagnostic) -> Self {
        Self { reason, mismatch: None }
    }
}

fn pairs<'a>(own: &'a VariantResult, other: &'a VariantResult) -> impl Iterator<Item = Pair<'a>> {
    let all = own.buffers.iter().filter_map(|buffer| Some((buffer, other.buffer(&buffer.name)?)));
    all.filter(|(a, b)| !a.is_scratch && !b.is_scratch)
}

/// The buffers that both write, or are meant to.
fn shared_outputs<'a>(own: &'a VariantResult, other: &'a VariantResult) -> impl Iterator<Item = Pair<'a>> {
    let is_output = |buffer: &BufferResult| buffer.is_written || buffer.is_target;
    pairs(own, other).filter(move |(a, b)| is_output(a) && is_output(b))
}

/// Whether the inputs that both have are equally long, or without any, all their buffers.
pub fn is_same_problem(own: &VariantResult, other: &VariantResult) -> bool {
    let is_input = |buffer: &BufferResult| buffer.before.is_some() && !buffer.is_written;
    let (inputs, others): (Vec<_>, Vec<_>) = pairs(own, other).partition(|(a, b)| is_input(a) && is_input(b));
    let telling = if inputs.is_empty() { others } else { inputs };
    telling.iter().all(|(a, b)| a.lanes() == b.lanes())
}

/// The first output whose values differ, by the variant's tolerance.
pub fn first_difference(own: &VariantResult, other: &VariantResult) -> Option<(String, Mismatch)> {
    let plan = own.plan.as_ref()?;
    shared_outputs(own, other).filter(|(a, b)| a.lanes() == b.lanes()).find_map(|(got, want)| {
        let rule = |scalar, sample: &[f64]| default_rule(plan, scalar, sample, got.lanes(), 1);
        Some((got.name.clone(), data::compare(got.after.as_ref()?, want.after.as_ref()?, rule)?))
    })
}

/// Whether two variants that nobody asked to compare look like two ways to do one job.
fn are_related(own: &VariantResult, other: &VariantResult) -> bool {
    let is_alike = |(a, b): Pair| a.ty == b.ty && a.shape == b.shape && (a.is_written || b.is_written);
    // Two reductions may leave different numbers of partial sums, and still meet one `expect`.
    let is_checked_alike = own.expected.iter().any(|name| other.expected.contains(name))
        && shared_outputs(own, other).any(|(a, b)| a.ty.scalar() == b.ty.scalar())
        && is_same_problem(own, other);
    is_checked_alike || shared_outputs(own, other).any(is_alike)
}

/// For a variant that has passed its own checks. An unrelated one gets no baseline.
pub fn judge(own: &VariantResult, (id, baseline): Other, obligation: Obligation) -> Agreement {
    if !(obligation.must_agree || obligation.is_counterpart || are_related(own, baseline)) {
        return Agreement::default();
    }
    let disagreement = if own.expected.is_empty() {
        disagreement(own, baseline)
    } else if obligation.is_counterpart {
        unequal_work(own, baseline).map(Disagreement::from)
    } else {
        None
    };
    let mut found = Agreement {
        baseline: Some(id),
        is_comparable: disagreement.is_none(),
        diagnostics: Vec::from_iter(doubt_about_baseline(own, baseline)),
        ..Agreement::default()
    };
    let Some(Disagreement { mut reason, mismatch }) = disagreement else { return found };
    found.mismatch = mismatch;
    found.has_failed = obligation.must_agree && reason.is_error();
    if !found.has_failed {
        reason.severity = Severity::Warning;
        reason.hint.get_or_insert_with(|| "it gets no speed verdict; `compare` makes this a failure".into());
    }
    let at = own.plan.as_ref().and_then(|plan| plan.kernel_location());
    found.diagnostics.push(reason.at(at.as_ref()));
    found
}

/// A variant that meets its `expect` is right, so an unchecked baseline that differs may not be.
fn doubt_about_baseline(own: &VariantResult, baseline: &VariantResult) -> Option<Diagnostic> {
    if own.expected.is_empty() || !baseline.expected.is_empty() {
        return None;
    }
    let (buffer, _) = first_difference(own, baseline)?;
    let (name, other) = (&own.name, &baseline.name);
    let message =
        format!("{name} meets its `expect`, but its baseline {other} has none and gives another {buffer}");
    Some(Diagnostic::warning(message).hint(format!("give {other} an `expect` too")))
}

/// Counterparts that are both right may still have been given different problems.
fn unequal_work(own: &VariantResult, baseline: &VariantResult) -> Option<Diagnostic> {
    (!is_same_problem(own, baseline)).then(|| {
        let (own, baseline) = (&own.name, &baseline.name);
        Diagnostic::warning(format!(
            "{own} has no verdict: its buffers are not the size of those of {baseline}"
        ))
        .hint("give both the same sizes, for example with -e")
    })
}

/// How a variant without an `expect` fails to give its baseline's answer.
fn disagreement(own: &VariantResult, baseline: &VariantResult) -> Option<Disagreement> {
    let (name, other) = (&own.name, &baseline.name);
    if let Some((a, b)) = shared_outputs(own, baseline).find(|(a, b)| a.lanes() != b.lanes()) {
        let [has, wanted] = [a, b].map(|buffer| human::count(buffer.lanes()));
        let message = format!("{} has {has} values, but {wanted} in {other}", a.name);
        let hint = "give both the same length, or mark it with `scratch`";
        return Some(Diagnostic::kernel(message).about(name).hint(hint).into());
    }
    if shared_outputs(own, baseline).next().is_none() {
        let only_prints = |result: &VariantResult| !result.buffers.iter().any(BufferResult::is_output);
        if only_prints(own) && only_prints(baseline) && own.printf == baseline.printf {
            return None;
        }
        let message =
            format!("it writes no buffer of the same name as {other} does, so they cannot be compared");
        let hint = "name their outputs alike, or give each an `expect`";
        return Some(Diagnostic::kernel(message).about(name).hint(hint).into());
    }
    let (buffer, mismatch) = first_difference(own, baseline)?;
    let got = own.buffer(&buffer)?.after.as_ref()?;
    let reason = describe_mismatch(&buffer, got, &mismatch, other).about(name);
    Some(Disagreement { reason, mismatch: Some((buffer, mismatch)) })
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
