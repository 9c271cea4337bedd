//! Makes what a run or a check says into messages about an answer.

use std::sync::Arc;

use super::case::Case;
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::plan::Plan;
use crate::results::{Outcome, Status, VariantResult};
use crate::source::SourceFile;
use crate::text::human;

/// A sweep passes over the points that cannot run, but an answer may skip only those that the task does.
pub fn of_run(case: &Case, outcome: &Outcome) -> Vec<Diagnostic> {
    let is_skipped = |variant: &&Arc<VariantResult>| variant.status == Status::Skipped;
    let excused: Vec<_> = case.given.iter().filter(is_skipped).map(|given| given.key()).collect();
    let unexcused = outcome.variants.iter().filter(is_skipped).filter(|own| !excused.contains(&own.key()));
    let reasons: Vec<&Diagnostic> = unexcused.filter_map(|variant| variant.problem()).collect();
    let message = |(own, _): (&Diagnostic, _)| match reasons.contains(&own) {
        true => own.clone().with_severity(Severity::Error),
        false => own.clone(),
    };
    outcome.all_diagnostics().into_iter().map(message).collect()
}

/// For a check that is not clean. Without a finding, what it has left out is the error.
pub fn of_check(checked: VariantResult, plan: &Plan) -> Vec<Diagnostic> {
    if checked.status != Status::Ok {
        return checked.diagnostics;
    }
    let as_error = |gap: Diagnostic| {
        gap.with_severity(Severity::Error).about("not fully checked").at(plan.kernel_location().as_ref())
    };
    checked.diagnostics.into_iter().map(as_error).collect()
}

/// Moves a message from one of the task's directives to the kernel of its `owner`.
pub fn in_answer(diagnostic: &Diagnostic, task: &SourceFile, owner: Option<&VariantResult>) -> Diagnostic {
    let mut diagnostic = diagnostic.clone();
    let kernel = owner.and_then(|variant| {
        variant.build.as_ref()?.program.kernel_location(variant.spec.template.kernels.first()?)
    });
    let directive = diagnostic.location.as_ref().and_then(|at| match &*at.file {
        "-e" => Some(at.text.trim()),
        name if *name == *task.name => Some(at.text.trim().strip_prefix("//@")?.trim()),
        _ => None,
    });
    // The usual hints for these would have the student change the task.
    let mismatch = owner.and_then(|variant| variant.mismatch.as_ref());
    if diagnostic.is_error() && mismatch.is_some_and(|(_, mismatch)| mismatch.is_rounding) {
        diagnostic.hint = Some("rounding could explain this, so work it out more precisely".into());
    } else if diagnostic.is_error() && diagnostic.blame == Blame::Input && directive.is_some() {
        diagnostic.hint = Some("make the kernel fit the task".into());
    }
    diagnostic.hint = diagnostic.hint.as_deref().and_then(without_directives);
    if let Some(directive) = directive {
        let stated = format!("the task has `{directive}`");
        diagnostic.hint = Some(human::join(diagnostic.hint.iter().chain([&stated]), "; "));
        diagnostic.location = None;
    }
    diagnostic.at(kernel.as_ref())
}

/// Of the ways out that a hint offers, those that take no directive, as an answer's count for nothing.
fn without_directives(hint: &str) -> Option<String> {
    let ways = hint.split(", or ").filter(|way| !way.contains("`//@ ") && !way.contains("`arg "));
    Some(human::join(ways, ", or ")).filter(|rest| !rest.is_empty())
}

pub fn too_weak(variant: &VariantResult, buffer: &str) -> Diagnostic {
    let error =
        Diagnostic::input(format!("the task's check of `{buffer}` is too weak to tell a right answer"));
    error.hint(match variant.plan.as_ref().is_some_and(|plan| plan.is_sliced(buffer)) {
        true => "an empty slice would pass, so add an `expect` for what its bounds read",
        false => "add an `expect` that neither zeros nor the untouched input would pass",
    })
}

pub fn unchecked(variant: &VariantResult) -> Option<Diagnostic> {
    let names = human::some_of(variant.unchecked().map(|buffer| format!("`{}`", buffer.name)));
    let warning = Diagnostic::warning(format!("the task does not check {names}"))
        .hint("give the task an `expect` for each output, or `scratch` for a working buffer")
        .at(variant.plan.as_ref()?.kernel_location().as_ref());
    (!names.is_empty()).then_some(warning)
}
