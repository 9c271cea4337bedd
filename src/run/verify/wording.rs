//! Puts what verification found into words.

use rayon::prelude::*;

use super::pattern::Pattern;
use crate::data::{Array, Difference, Mismatch, Rule, Wanted};
use crate::diagnostic::Diagnostic;
use crate::guess::Guessed;
use crate::lang::SizeKind;
use crate::plan::{Buffer, Plan};
use crate::results::{Check, VariantResult};
use crate::text::human;

pub const IN_A_LATER_LAUNCH: &str = "; an earlier launch on the same inputs passed";

fn values(difference: &Difference) -> String {
    let show = |number| difference.scalar.show(number);
    match (difference.got, difference.want) {
        (Some(got), Some(want)) => format!("got {}, want {}", show(got), show(want)),
        (None, Some(want)) => format!("never written, want {}", show(want)),
        (got, None) => format!("got {}, want it unwritten", got.map(show).unwrap_or_default()),
    }
}

/// `standard` is what the values should have matched.
pub fn describe_mismatch(
    plan: &Plan,
    name: &str,
    got: &Array,
    wanted: &Wanted,
    mismatch: &Mismatch,
    standard: &str,
) -> Diagnostic {
    let Mismatch { count, first, worst, rule, is_rounding } = mismatch;
    let in_any_order = if plan.is_unordered(name) { " when both are sorted" } else { "" };
    let mut message = format!(
        "{count} of {} values of {name} differ from {standard}{in_any_order}, first at {} ({})",
        human::count(got.lanes()),
        got.label(name, first.lane),
        values(first)
    );
    if worst.lane != first.lane {
        message += &format!(", worst at {} ({})", got.label(name, worst.lane), values(worst));
    }
    if worst.absolute().is_finite() {
        let [absolute, relative] = [worst.absolute(), worst.relative()].map(human::figure);
        message += &format!("; worst error {absolute} abs, {relative} rel");
        if let (true, Some(ulps)) = (is_rounding, worst.ulps()) {
            message += &format!(", {ulps} ulp");
        }
    }
    // Where the order is free, a value's place says nothing.
    let launch = plan.first_launch();
    if !plan.is_unordered(name)
        && let Some(pattern) = Pattern::find(got, wanted, &launch.global, launch.local.as_deref())
    {
        message += &format!("; {pattern}");
    }
    let error = Diagnostic::kernel(message);
    match first.want {
        _ if plan.launches_nothing() => {
            error.hint("no kernel has run, as a `repeat` has no rounds or a range is empty")
        }
        _ if first.got.is_none() => error.hint("check the global size and the kernel's guard"),
        Some(want) if !first.scalar.is_float() && !first.scalar.holds(want.int().into()) => {
            error.hint(format!(
                "{want} does not fit a {0}; if the kernel is meant to wrap round, expect {0}(…)",
                first.scalar.name()
            ))
        }
        _ if *is_rounding => error.hint(rounding_hint(&tolerance_that_passes(got, &wanted.values, rule))),
        _ => error,
    }
}

pub fn rounding_hint(tolerance: &str) -> String {
    format!("rounding could explain this; if so much error is fine, state `tolerance {tolerance}`")
}

/// A round figure with some room above an error.
pub fn above(error: f64) -> String {
    format!("{:.0e}", 2.0 * error)
}

/// A stated tolerance replaces the default, so it has to cover the values that passed too.
fn tolerance_that_passes(got: &Array, want: &Array, rule: &Rule) -> String {
    let errors = || {
        let floats = (0..got.lanes()).into_par_iter().filter(|&lane| got.layout.scalar(lane).is_float());
        let differences = floats.map(|lane| Difference::at(lane, got, want));
        differences.filter(|difference| difference.absolute() > 0.0 && difference.absolute().is_finite())
    };
    let relative = errors().map(|difference| difference.relative()).reduce(|| 0.0, f64::max);
    if relative <= rule.near_rel {
        return format!("{} rel", above(relative.max(rule.scalar.roundoff())));
    }
    let usual = Rule::default_for(rule.scalar, 1).rel;
    let cancelled = errors().filter(|difference| difference.relative() > usual / 2.0);
    let absolute = cancelled.map(|difference| difference.absolute()).reduce(|| 0.0, f64::max);
    format!("{usual:e} rel, {} abs", above(absolute))
}

/// Warnings that need no standard to compare with.
pub fn notice(plan: &Plan, result: &VariantResult) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for buffer in plan.timed.buffers.iter().filter(|buffer| buffer.may_change && !buffer.is_scratch) {
        let Some(array) = result.buffer(&buffer.final_name).and_then(|shown| shown.after.as_ref()) else {
            continue;
        };
        let at = buffer.at.clone().or_else(|| plan.kernel_location());
        let found =
            [unwritten(plan, buffer, array, result), new_nans(plan, &buffer.final_name, array, result)];
        warnings.extend(found.into_iter().flatten().map(|warning| warning.at(at.as_ref())));
    }
    if plan.guesses.iter().any(|guess| matches!(guess.what, Guessed::Size { kind: SizeKind::Offset, .. })) {
        let first_ids = human::join(plan.first_launch().offset.iter().flatten(), ", ");
        let message =
            format!("the first work-items reach before the start of a buffer, so ids start at {first_ids}");
        let hint = "if the kernel should run from id 0, guard or clamp the index";
        warnings.push(Diagnostic::warning(message).at(plan.kernel_location().as_ref()).hint(hint));
    }
    warnings.into_iter().map(|warning| warning.about(&result.name)).collect()
}

fn unwritten(plan: &Plan, buffer: &Buffer, array: &Array, result: &VariantResult) -> Option<Diagnostic> {
    let (name, first) = (&buffer.final_name, array.unwritten.iter().next()?);
    // A guessed length is often more than the kernel needs.
    let has_spare_room = buffer.is_length_guessed && array.unwritten.len() < array.lanes();
    let is_reported =
        matches!(&result.mismatch, Some((wrong, how)) if wrong == name && how.first.got.is_none());
    if has_spare_room || is_reported || plan.is_sliced(name) || plan.launches_nothing() {
        return None;
    }
    let (count, all, first) = (array.unwritten.len(), human::count(array.lanes()), array.label(name, first));
    let hint = "check the global size and the kernel's guard; if this is meant, start the buffer `= zeros`";
    Some(
        Diagnostic::warning(format!("{count} of {all} values of {name} were never written, first {first}"))
            .hint(hint),
    )
}

fn new_nans(plan: &Plan, name: &str, array: &Array, result: &VariantResult) -> Option<Diagnostic> {
    let has_floats = (0..array.layout.lanes()).any(|lane| array.layout.scalar(lane).is_float());
    let is_wanted =
        result.mismatch.is_none() && result.buffer(name).is_some_and(|own| own.check == Check::Expect);
    let has_nans = |array: &Array| array.summary().nans > 0;
    if !has_floats || is_wanted || !has_nans(array) || plan.env.buffers.values().any(|input| has_nans(input))
    {
        return None;
    }
    let first = (0..array.lanes()).find(|&lane| array.get(lane).is_some_and(|value| value.float().is_nan()));
    let (count, first) = (human::plural(array.summary().nans, "NaN"), array.label(name, first.unwrap_or(0)));
    let hint = "NaN comes of 0/0, inf - inf, or the root or logarithm of a negative number";
    Some(Diagnostic::warning(format!("{name} has {count} that no input has, first at {first}")).hint(hint))
}
