//! Whether a guess can explain a failure, and the words that say so.

use crate::diagnostic::{Blame, Diagnostic};
use crate::plan::Plan;
use crate::results::Status;
use crate::run::VariantError;
use crate::source::usage::ParamUse;

const NAMED_GUESSES: usize = 6;

fn guessed_values(plan: &Plan) -> impl Iterator<Item = &str> {
    plan.guesses.iter().filter_map(|guess| guess.what.valued_argument())
}

/// All that the kernels do with the arguments whose values were guessed; `None` if they take none.
pub fn use_of_guessed_values(plan: &Plan) -> Option<ParamUse> {
    let mut uses = Vec::new();
    for name in guessed_values(plan) {
        for kernel in plan.timed.stages.iter().map(|stage| &stage.signature.info) {
            if kernel.params.iter().any(|param| param.name == name) {
                uses.push(plan.program.usage(&kernel.name).param(name));
            }
        }
    }
    uses.into_iter().reduce(ParamUse::merge)
}

/// A crash or a time-out costs seconds, so it is only tried again where a guess can explain it.
pub fn may_be_too_large(status: Status, plan: &Plan) -> bool {
    let guessed = use_of_guessed_values(plan).unwrap_or_default();
    if status == Status::Timeout {
        return guessed.bounds_loop;
    }
    // On a CPU an overrun of a buffer is caught as such, so a crash comes of other memory, or
    // of a byte offset that misaligns a cast pointer.
    let may_overrun = !plan.program.device.is_cpu()
        || plan.timed.buffers.iter().any(|buffer| buffer.usage.recast && buffer.ty.size() == 1)
        || plan.timed.stages.iter().any(|stage| plan.program.usage(&stage.signature.info.name).has_arrays);
    may_overrun && (plan.is_range_guessed || guessed.indexes)
}

pub fn crash(status: Status, mut diagnostics: Vec<Diagnostic>, plan: &Plan) -> VariantError {
    name_guesses(&mut diagnostics, plan);
    VariantError::Failed { status, diagnostics }
}

/// Where guessed values make the index and the length is a guess too, the kernel is not to blame.
pub fn overrun(mut diagnostics: Vec<Diagnostic>, plan: &Plan, is_length_guessed: bool) -> VariantError {
    if use_of_guessed_values(plan).is_some_and(|used| used.indexes) {
        name_guesses(&mut diagnostics, plan);
        if is_length_guessed {
            diagnostics.iter_mut().for_each(|diagnostic| diagnostic.blame = Blame::Input);
        }
    }
    VariantError::Failed { status: Status::OutOfBounds, diagnostics }
}

/// For faults that come of where work-items read and write, if guessed values decide that.
pub fn name_guessed_indices(findings: &mut [Diagnostic], plan: &Plan) {
    if use_of_guessed_values(plan).is_some_and(|used| used.indexes) {
        name_guesses(findings, plan);
    }
}

/// `None` if neither a value nor the range was guessed.
pub fn list_guesses(plan: &Plan) -> Option<String> {
    let mut guessed: Vec<&str> = guessed_values(plan).take(NAMED_GUESSES).collect();
    if plan.is_range_guessed {
        guessed.push("the global size");
    }
    (!guessed.is_empty()).then(|| guessed.join(", "))
}

/// Puts the guesses first among the causes to look for.
fn name_guesses(diagnostics: &mut [Diagnostic], plan: &Plan) {
    let Some(guessed) = list_guesses(plan) else { return };
    let first = format!(
        "values were guessed ({guessed}) and may be the cause; state them with `//@ arg` and `//@ global`"
    );
    for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.blame == Blame::Kernel) {
        diagnostic.hint = Some(match &diagnostic.hint {
            Some(other) => format!("{first}. Otherwise, {other}"),
            None => first.clone(),
        });
    }
}

pub fn fell_back(crash: &Diagnostic) -> Diagnostic {
    Diagnostic::warning(format!("with the values guessed first, {}; smaller ones ran", crash.message))
        .at(crash.location.as_ref())
        .hint("state the sizes that it is meant for with `//@ global`, `//@ local` and `//@ arg`")
}
