//! Puts what verification found into words.

use crate::data::{Array, Difference, Mismatch};
use crate::diagnostic::Diagnostic;
use crate::engine::VariantResult;
use crate::plan::Variant;
use crate::text::human;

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
    variant: &str,
    name: &str,
    got: &Array,
    mismatch: &Mismatch,
    standard: &str,
) -> Diagnostic {
    let Mismatch { count, first, worst, rule } = mismatch;
    let mut message = format!(
        "{variant}: {count} of {} values of {name} differ from {standard}, first at {} ({})",
        human::count(got.lanes()),
        got.label(name, first.lane),
        values(first)
    );
    if worst.lane != first.lane {
        message += &format!(", worst at {} ({})", got.label(name, worst.lane), values(worst));
    }
    if worst.absolute().is_finite() {
        let ulps = worst.ulps().map(|ulps| format!(", {ulps} ulp")).unwrap_or_default();
        message += &format!(
            "; worst error {} abs, {} rel{ulps}",
            human::figure(worst.absolute()),
            human::figure(worst.relative())
        );
    }
    let error = Diagnostic::kernel(message);
    match first.want {
        _ if first.got.is_none() => error.hint("check the global size and the kernel's guard"),
        Some(want) if !first.scalar.is_float() && !first.scalar.holds(want.int().into()) => {
            error.hint(format!(
                "{want} does not fit a {0}; if the kernel is meant to wrap round, expect {0}(…)",
                first.scalar.name()
            ))
        }
        _ if worst.scalar.is_float() && worst.relative() < 0.01 => error
            .hint(format!("the tolerance is {rule}; if this much error is fine, state it with `tolerance`")),
        _ => error,
    }
}

/// Warnings that need no standard to compare with.
pub fn notice(variant: &Variant, result: &VariantResult) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let is_excused = |name: &String| {
        result
            .mismatch
            .as_ref()
            .is_some_and(|(wrong, mismatch)| wrong == name && mismatch.first.got.is_none())
    };
    for buffer in variant.timed.buffers.iter().filter(|buffer| !buffer.is_scratch) {
        let name = &buffer.final_name;
        let Some(array) =
            result.buffer(name).and_then(|shown| shown.after.as_ref()).filter(|_| buffer.may_change)
        else {
            continue;
        };
        let at = buffer.at.clone().or_else(|| variant.program.kernel_location(&variant.first_step().kernel));
        let is_untouched = array.unwritten.len() == array.lanes();
        if let Some(lane) = array
            .unwritten
            .iter()
            .next()
            .filter(|_| (!buffer.is_length_guessed || is_untouched) && !is_excused(name))
        {
            let message = format!(
                "{}: {} of {} values of {name} were never written, first {}",
                result.name,
                array.unwritten.len(),
                human::count(array.lanes()),
                array.label(name, lane)
            );
            warnings.push(Diagnostic::warning(message).at(at.as_ref()).hint(
                "check the global size and the kernel's guard; if this is meant, start the buffer `= zeros`",
            ));
        }
        let has_floats = (0..array.layout.lanes()).any(|lane| array.layout.scalar(lane).is_float());
        let is_wanted = result.expected.contains(name) && result.mismatch.is_none();
        if has_floats
            && !is_wanted
            && array.summary().nans > 0
            && variant.env.buffers.values().all(|input| input.summary().nans == 0)
        {
            let lane = (0..array.lanes())
                .find(|&lane| array.get(lane).is_some_and(|value| value.float().is_nan()))
                .unwrap_or(0);
            let message = format!(
                "{}: {name} has {} that no input has, first at {}",
                result.name,
                human::plural(array.summary().nans, "NaN"),
                array.label(name, lane)
            );
            warnings.push(
                Diagnostic::warning(message)
                    .at(at.as_ref())
                    .hint("NaN comes of 0/0, inf - inf, or the root or logarithm of a negative number"),
            );
        }
    }
    if variant.guesses.iter().any(|guess| guess.directive.starts_with("offset")) {
        let message = format!(
            "{}: the first work-items reach before the start of a buffer, so ids start at {}",
            result.name,
            human::join(variant.first_step().offset.iter().flatten(), ", ")
        );
        warnings.push(
            Diagnostic::warning(message)
                .at(variant.program.kernel_location(&variant.first_step().kernel).as_ref())
                .hint("if the kernel should run from id 0, guard or clamp the index"),
        );
    }
    warnings
}
