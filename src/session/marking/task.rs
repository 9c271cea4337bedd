//! Plans a task at each of its sizes, and makes sure that it can judge answers.

use std::sync::Arc;

use super::case::{self, Case, Runner};
use super::trials;
use crate::analysis::profile::budget;
use crate::diagnostic::{Blame, Diagnostic, Result, Severity};
use crate::guess::Guessed;
use crate::plan::Plan;
use crate::results::{Outcome, VariantResult};
use crate::session::Settings;
use crate::source::SourceFile;
use crate::text::human;

pub struct PlannedTask {
    /// The stated one comes first.
    pub cases: Vec<Case>,
    pub warnings: Vec<Diagnostic>,
}

pub fn plan(
    runner: &mut Runner,
    task: &Arc<SourceFile>,
    settings: &Settings,
) -> Result<PlannedTask, Vec<Diagnostic>> {
    let mut stated = Case::new(task, settings, None);
    if !stated.task.errors.is_empty() {
        return Err(stated.task.errors);
    }
    let directives = stated.task.directives();
    if !directives.has_checks() {
        return Err(vec![checks_nothing(task)]);
    }
    let trials = trials::draw(&directives, settings.run.seed).map_err(|error| vec![error])?;
    let outcome = plan_case(runner, &mut stated)?;
    validate(&stated.given, task).map_err(|error| vec![error])?;
    let mut cases = vec![stated];
    for trial in trials {
        let mut drawn = Case::new(task, settings, Some(trial.clone()));
        let at_size = |error: Diagnostic| error.aside(format!("with {trial}, as `vary` allows"));
        plan_case(runner, &mut drawn).map_err(|errors| Vec::from_iter(errors.into_iter().map(at_size)))?;
        cases.push(drawn);
    }
    let mut warnings = warnings(&outcome, task);
    if !cases[1].has_drawn_size() && has_same_inputs(&cases[0], &cases[1]) {
        let message =
            format!("{} always has the same inputs, so an answer could hard-code its outputs", task.name);
        warnings.push(Diagnostic::warning(message).hint("make an input `random`, or `vary` a size"));
    }
    Ok(PlannedTask { cases, warnings })
}

fn has_same_inputs(stated: &Case, reseeded: &Case) -> bool {
    let is_same = |a: &Plan, b: &Plan| {
        let mut inputs = a.inputs.iter().zip(&b.inputs);
        a.timed.steps == b.timed.steps && inputs.all(|(a, b)| a.contents.is_identical(&b.contents))
    };
    let pairs = stated.given.iter().zip(&reseeded.given);
    let plans: Vec<_> = pairs.filter_map(|(a, b)| a.plan.as_ref().zip(b.plan.as_ref())).collect();
    !plans.is_empty() && plans.iter().all(|(a, b)| is_same(a, b))
}

/// Code that is missing, or does not build, is for the answer to supply.
fn plan_case(runner: &mut Runner, case: &mut Case) -> Result<Outcome, Vec<Diagnostic>> {
    let outcome = runner.plan(&case.task, &case.settings);
    let all = outcome.all_diagnostics().into_iter().map(|(diagnostic, _)| diagnostic);
    let errors: Vec<Diagnostic> =
        all.filter(|own| own.is_error() && own.blame != Blame::Kernel).cloned().collect();
    let has_no_kernel = || case::kernels_of(&case.task, &outcome.devices).is_some_and(|all| all.is_empty());
    if !errors.is_empty() && !has_no_kernel() {
        return Err(errors);
    }
    case.given.clone_from(&outcome.variants);
    // An answer may have more kernels, and those are not run.
    if case.settings.run.only.is_empty() {
        case.settings.run.only = case.given_names();
    }
    case.pin_baseline();
    Ok(outcome)
}

fn checks_nothing(task: &SourceFile) -> Diagnostic {
    Diagnostic::input(format!("{} checks nothing, so every answer would pass", task.name)).hint(
        "state the right output with an `expect`; the task comes first, as in `clplay mark TASK.cl ANSWER`",
    )
}

fn validate(given: &[Arc<VariantResult>], task: &SourceFile) -> Result<()> {
    let planned: Vec<_> =
        given.iter().filter_map(|variant| Some((variant, variant.plan.as_ref()?))).collect();
    for (variant, plan) in &planned {
        variant.requirements().iter().try_for_each(|requirement| budget::validate(requirement, plan))?;
    }
    let judges_one = planned.is_empty() || planned.iter().any(|(own, _)| is_judged(own, given));
    if judges_one { Ok(()) } else { Err(checks_nothing(task)) }
}

/// A `compare` of one kernel with itself, at other sizes of a group, says nothing of what it should give.
fn is_judged(variant: &VariantResult, all: &[Arc<VariantResult>]) -> bool {
    let code = |own: &VariantResult| {
        own.plan.as_ref().map(|plan| (plan.program.id, Vec::from_iter(plan.kernels().map(str::to_owned))))
    };
    let is_compared = variant.spec.compared.is_some() && all.iter().any(|other| code(other) != code(variant));
    is_compared || variant.plan.as_ref().is_none_or(|plan| !plan.checks.is_empty())
}

fn warnings(outcome: &Outcome, task: &SourceFile) -> Vec<Diagnostic> {
    let of_directives = outcome.diagnostics.iter().filter(|own| own.severity == Severity::Warning);
    let mut warnings: Vec<Diagnostic> = of_directives.cloned().collect();
    let Some(plan) = outcome.variants.iter().find_map(|variant| variant.plan.as_ref()) else {
        let message =
            format!("{} has no kernel that builds, so answers choose their own parameters", task.name);
        warnings.push(Diagnostic::warning(message).hint("give it each kernel, if only with an empty body"));
        return warnings;
    };
    let unjudged = outcome.variants.iter().filter(|variant| !is_judged(variant, &outcome.variants));
    let unjudged = human::some_of(unjudged.map(|variant| format!("`{}`", variant.name)));
    if !unjudged.is_empty() {
        let message = format!("{} does not check {unjudged}, so an answer may do anything there", task.name);
        warnings.push(Diagnostic::warning(message).hint("give each kernel an `expect`, or `compare` them"));
    }
    let guesses = plan.guesses.iter().map(|guess| &guess.what);
    let guesses = guesses.filter(|guess| !matches!(guess, Guessed::Standard(_)));
    let guessed = human::some_of(guesses.map(|guess| format!("`{}`", guess.directive())));
    if !guessed.is_empty() {
        let message = format!("{} leaves some things to be guessed, such as {guessed}", task.name);
        warnings
            .push(Diagnostic::warning(message).hint("state them, so that all answers get the same inputs"));
    }
    warnings
}
