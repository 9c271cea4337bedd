//! Writes a run's overrides and guesses into its file as directives.

use std::collections::{HashMap, HashSet};

use super::Outcome;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::lang::directive::{self, Script, Setting};
use crate::plan::Guess;

/// `arg x` for `arg x[4] = zeros`.
fn subject_of(directive: &str) -> String {
    let mut words = directive.split([' ', '[']);
    let word = words.next().unwrap_or_default();
    if word == "arg" { format!("arg {}", words.next().unwrap_or_default()) } else { word.to_owned() }
}

/// A guess goes in the shared section if every kernel has it, else in its kernel's. One that
/// differs along a sweep stays a guess, and so does one that would replace what a section states.
fn guesses(outcome: &Outcome) -> Vec<Setting> {
    let plans: Vec<_> = outcome.variants.iter().filter_map(|variant| variant.plan.as_ref()).collect();
    let all = || plans.iter().flat_map(|plan| &plan.guesses);
    let kernels: HashSet<&str> = plans
        .iter()
        .flat_map(|plan| plan.program.outline.kernels())
        .map(|kernel| &*kernel.name.text)
        .collect();
    let mut answers: HashMap<(Option<&str>, String), HashSet<&str>> = HashMap::new();
    for guess in all() {
        answers
            .entry((guess.kernel.as_deref(), subject_of(&guess.directive)))
            .or_default()
            .insert(&guess.directive);
    }
    let is_settled = |kernel: Option<&str>, directive: &str| {
        answers
            .get(&(kernel, subject_of(directive)))
            .is_some_and(|all| all.len() == 1 && all.contains(directive))
    };
    let stated: HashSet<String> = plans
        .iter()
        .flat_map(|plan| {
            let is_guessed =
                |subject: &String| plan.guesses.iter().any(|guess| subject_of(&guess.directive) == *subject);
            let buffers = plan.setup.buffers.iter().chain(&plan.timed.buffers);
            buffers.map(|buffer| format!("arg {}", buffer.name)).filter(move |subject| !is_guessed(subject))
        })
        .collect();
    let mut seen = HashSet::new();
    let mut settings = Vec::new();
    for Guess { kernel, directive, .. } in
        all().filter(|guess| is_settled(guess.kernel.as_deref(), &guess.directive))
    {
        let is_universal = kernels.iter().all(|kernel| is_settled(Some(kernel), directive));
        let section = kernel.as_ref().filter(|_| !is_universal).map(|kernel| format!("kernel {kernel}"));
        let would_replace = kernel.is_none() && stated.contains(&subject_of(directive));
        if !would_replace && seen.insert((section.clone(), directive)) {
            settings.push(Setting { section, directive: directive.clone() });
        }
    }
    let order = |setting: &Setting| {
        ["options", "global", "local", "offset"]
            .iter()
            .position(|word| setting.directive.starts_with(word))
            .unwrap_or(4)
    };
    settings.sort_by_key(order);
    settings
}

/// Returns how many directives were written.
pub fn write_settings(outcome: &Outcome) -> Result<usize> {
    let current: Vec<_> = outcome
        .sources
        .iter()
        .map(|code| code.unit.main())
        .filter(|file| *file.name == file.path.display().to_string())
        .collect();
    let ([file], true) = (&current[..], outcome.sources.len() == 1) else {
        return Err(Diagnostic::input("settings can only be written into one file on disk")
            .hint("run that file alone, without --against"));
    };
    let overrides = Script::of_overrides(&outcome.overrides).map_err(|mut errors| errors.remove(0))?;
    if outcome.variants.iter().all(|variant| variant.plan.is_none()) {
        return Err(Diagnostic::input(format!(
            "{} has not run, so there are no settings to write",
            file.name
        ))
        .hint("fix its errors first"));
    }
    let mut settings = guesses(outcome);
    for section in &overrides.sections {
        for (at, stated) in section.directives.iter().enumerate() {
            let is_replaced = stated.key().is_some()
                && section.directives[at + 1..].iter().any(|later| later.key() == stated.key());
            // An `arg` that was completed by a guess is already among the guesses.
            let is_completed = settings.iter().any(|guess| {
                stated.arg().is_some() && subject_of(&guess.directive) == subject_of(stated.at.spelling())
            });
            settings.extend((!is_replaced && !is_completed).then(|| Setting {
                section: section.title.line(),
                directive: stated.at.spelling().to_owned(),
            }));
        }
    }
    if !settings.is_empty() {
        let bytes = directive::rewrite(file, &settings)?;
        files::write_file(&file.path, Existing::ReplaceIfStill(&file.bytes), |out| out.write_all(&bytes))?;
    }
    Ok(settings.len())
}
