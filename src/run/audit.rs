//! Looks back over a run for checks that were asked for and never made, and applies `--strict`.

use super::{Results, RunContext};
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::results::{BufferResult, Check, Status, VariantId, VariantResult};
use crate::text::human;

pub fn audit(context: &RunContext, results: &mut Results) {
    let variants: Vec<&VariantResult> = results.iter().map(|result| &**result).collect();
    let (options, mut found) = (context.options, Vec::new());
    for (id, variant) in variants.iter().enumerate().filter(|(_, variant)| variant.status == Status::Ok) {
        let mut gaps = Vec::from_iter(missing_reference(variant, &variants));
        if options.fail_slower.is_some() {
            gaps.extend(never_judged(id, &variants));
        }
        if options.is_strict {
            gaps.extend(unchecked(variant));
            gaps = gaps.into_iter().map(as_failure).collect();
        }
        found.push((id, gaps));
    }
    for (id, gaps) in found {
        results.record_remarks(id, gaps);
    }
}

/// What `--strict` makes of a warning.
pub fn as_failure(warning: Diagnostic) -> Diagnostic {
    warning.with_severity(Severity::Error).with_blame(Blame::Kernel)
}

/// For the first variant of a `compare` to pass, if it has no other, or stands in for the one that was meant.
fn missing_reference(own: &VariantResult, variants: &[&VariantResult]) -> Option<Diagnostic> {
    let place = own.spec.compared?;
    if own.unchecked().next().is_none() && own.buffers.iter().all(|own| own.check != Check::Reference) {
        return None;
    }
    let is_member = |other: &&&VariantResult| {
        other.spec.compare_group() == Some(place.line) && other.key().size() == own.key().size()
    };
    let members: Vec<&VariantResult> = variants.iter().filter(is_member).copied().collect();
    let ran: Vec<&&VariantResult> =
        members.iter().filter(|member| member.status != Status::Skipped).collect();
    // A member that has failed has said so itself.
    if ran[0].key() != own.key() || ran.iter().any(|member| member.status != Status::Ok) {
        return None;
    }
    let (name, first) = (&own.name, members[0]);
    let cause = match first.key().template == own.key().template {
        false => format!("{} was skipped", first.name),
        true if place.position > 0 => "the first variant that it names has not run".to_owned(),
        true if ran.len() == 1 => "no other variant under it has run".to_owned(),
        true => return None,
    };
    let effect = match ran.len() {
        1 => format!("`compare` has not checked {name}"),
        _ => format!("`compare` takes {name} as the baseline"),
    };
    let at = own.plan.as_ref().and_then(|plan| plan.kernel_location());
    let hint = "run it beside its reference, on a device that can run both";
    Some(Diagnostic::warning(format!("{effect}, as {cause}")).at(at.as_ref()).hint(hint))
}

/// For a variant that `--fail-slower` has had no baseline for, and that is no baseline either.
fn never_judged(id: VariantId, variants: &[&VariantResult]) -> Option<Diagnostic> {
    let own = variants[id];
    let is_follower = |(at, other): (usize, &&VariantResult)| at != id && other.baseline == Some(id);
    let has_baseline = own.baseline.is_some_and(|baseline| baseline != id);
    let hint = if own.plan.as_ref().is_some_and(|plan| plan.launches_nothing()) {
        "it needs times, so give the `repeat` a round"
    } else if own.timing.samples.is_empty() {
        "it needs times, so leave out --once"
    } else if has_baseline || own.key().revision.is_some() || variants.iter().enumerate().any(is_follower) {
        return None;
    } else {
        "it needs a baseline that does the same job: another variant, another file or --against"
    };
    Some(Diagnostic::warning(format!("--fail-slower could not judge {}", own.name)).hint(hint))
}

fn unchecked(variant: &VariantResult) -> Vec<Diagnostic> {
    let names = |buffers: Vec<&BufferResult>| {
        (!buffers.is_empty()).then(|| human::some_of(buffers.iter().map(|buffer| &buffer.name)))
    };
    let weak = variant.buffers.iter().filter(|buffer| buffer.is_check_weak).collect();
    let mut gaps = Vec::new();
    if let Some(names) = names(variant.unchecked().collect()) {
        let gap = Diagnostic::warning(format!("nothing checks {names}, which --strict requires"));
        gaps.push(gap.hint("add an `expect` or a `compare`, or mark a working buffer with `scratch`"));
    }
    if let Some(names) = names(weak) {
        let gap = Diagnostic::warning(format!("the check of {names} is too weak for --strict"));
        gaps.push(gap.hint("zeros or the untouched input would pass it"));
    }
    if variant.is_unstable {
        let gap = Diagnostic::warning("its result changes between launches, which --strict does not allow");
        gaps.push(gap.hint("mend the race, or state `unordered` or a `tolerance`"));
    }
    let at = variant.plan.as_ref().and_then(|plan| plan.kernel_location());
    gaps.into_iter().map(|gap| gap.about(&variant.name).at(at.as_ref())).collect()
}
