//! `--write-directives`, and `w` in the UI.
//!
//! The overrides go into a draft of the file, and then the guesses. Each draft is planned as a run would
//! plan it, and the file is written only if every variant comes out as before.

use std::collections::HashMap;
use std::sync::Arc;

use super::request::RunRequest;
use super::snapshot::Snapshot;
use super::{Engine, Settings, sameness};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::guess::{self, Guess, Guessed, Placement, Rewritten, VariantGuesses};
use crate::host::Cancel;
use crate::lang::{Script, Template};
use crate::plan::Plan;
use crate::results::{Mode, Outcome, Progress, VariantResult};
use crate::run::Earlier;
use crate::source::SourceFile;

type Variants = Vec<Arc<VariantResult>>;

/// Writes a run's guesses and overrides into its file. Returns how many directives that took.
pub fn write_settings(
    engine: &mut Engine,
    settings: &Settings,
    run: &Outcome,
    cancel: &Cancel,
) -> Result<usize> {
    let file = file_of(run)?;
    if run.variants.iter().all(|variant| variant.plan.is_none()) {
        let message = format!("{} has not run, so there are no settings to write", file.name);
        return Err(Diagnostic::input(message).hint("fix its errors first"));
    }
    let mut writer = Writer::new(engine, settings, run, cancel);
    let before = writer.perform(file, &run.overrides, true)?;
    let stated = either_placement(|placement| writer.with_overrides(file, &before, placement))?;
    let whole = either_placement(|placement| writer.with_guesses(&stated, placement))?;
    if whole.file.bytes != file.bytes {
        files::edit_file(&file.path, &file.bytes, &whole.file.bytes)?;
    }
    Ok(stated.count + whole.count)
}

pub(super) fn file_of(run: &Outcome) -> Result<&Arc<SourceFile>> {
    match &run.sources[..] {
        [only] if only.main.is_on_disk() => Ok(&only.main),
        _ => Err(Diagnostic::input("settings can only be written into one file on disk")
            .hint("run that file alone, without --against")),
    }
}

pub(super) fn guessed_macros(plan: Option<&Plan>) -> Vec<&Guess> {
    let guesses = plan.into_iter().flat_map(|plan| &plan.guesses);
    guesses.filter(|guess| matches!(guess.what, Guessed::Macro(_))).collect()
}

/// If neither works, the reason is that of the usual one.
pub(super) fn either_placement<T>(mut attempt: impl FnMut(Placement) -> Result<T>) -> Result<T> {
    attempt(Placement::Wide).or_else(|reason| attempt(Placement::Narrow).map_err(|_| reason))
}

/// A text that is not on disk, and what it plans.
struct Draft {
    file: Arc<SourceFile>,
    count: usize,
    variants: Variants,
}

pub(super) struct Writer<'a> {
    engine: &'a mut Engine,
    /// Those of a plain run that launches once.
    pub settings: Settings,
    run: &'a Outcome,
    cancel: &'a Cancel,
}

impl<'a> Writer<'a> {
    pub fn new(engine: &'a mut Engine, settings: &Settings, run: &'a Outcome, cancel: &'a Cancel) -> Self {
        let mode = if run.mode == Mode::Check { Mode::Check } else { Mode::Once };
        let mut settings = Settings { mode, ..settings.clone() };
        (settings.run.dump, settings.run.tune) = (None, None);
        Self { engine, settings, run, cancel }
    }

    fn with_overrides(
        &mut self,
        file: &SourceFile,
        before: &Variants,
        placement: Placement,
    ) -> Result<Draft> {
        let directives = &before[0].spec.workload.directives;
        let mut templates: Vec<&Template> = before.iter().map(|variant| &*variant.spec.template).collect();
        templates.dedup_by_key(|template| &template.name);
        let macros = guessed_macros(before.iter().find_map(|variant| variant.plan.as_deref()));
        let draft = self.plan(guess::with_overrides(file, directives, &templates, &macros, placement)?)?;
        let Some(difference) = sameness::difference(before, &draft.variants) else { return Ok(draft) };
        let has_steps = |script: &Script| script.sections.iter().any(|section| !section.runs.is_empty());
        Err(refusal(file, &difference).hint(
            if has_steps(&directives.overrides) && has_steps(&directives.file) {
                "overrides replace its steps, but directives add to them; change its `run` lines in an editor"
            } else {
                "an override wins over every section, but a directive does not; make the change in an editor"
            },
        ))
    }

    fn with_guesses(&mut self, stated: &Draft, placement: Placement) -> Result<Draft> {
        let wanted = with_plans_of(&self.run.variants, &stated.variants);
        let guesses = stated.variants.iter().zip(&wanted).filter_map(|(own, wanted)| {
            let plan = wanted.plan.as_deref()?;
            Some((own, plan, !Arc::ptr_eq(own, wanted)))
        });
        let guesses: Vec<VariantGuesses> = guesses
            .map(|(own, plan, has_run)| VariantGuesses {
                template: &own.spec.template,
                guesses: plan
                    .guesses
                    .iter()
                    .filter(|guess| !matches!(guess.what, Guessed::Macro(_)))
                    .collect(),
                has_run,
                kernels: plan.program.tree.kernels().map(|kernel| kernel.name.spelling()).collect(),
            })
            .collect();
        let directives = &stated.variants[0].spec.workload.directives;
        let draft = self.plan(guess::with_guesses(&stated.file, directives, &guesses, placement)?)?;
        let mut difference = sameness::difference(&wanted, &draft.variants);
        // A guess that a launch has corrected, and that stays a guess, comes out the same only by a launch.
        if difference.is_some() && sameness::difference(&wanted, &stated.variants).is_some() {
            let launched = self.perform(&draft.file, &[], false)?;
            difference = sameness::difference(&wanted, &with_plans_of(&launched, &draft.variants));
        }
        match difference {
            Some(difference) => {
                Err(refusal(&stated.file, &difference).hint("state the guesses that matter in an editor"))
            }
            None => Ok(draft),
        }
    }

    fn plan(&mut self, Rewritten { file, count }: Rewritten) -> Result<Draft> {
        let file = Arc::new(file);
        Ok(Draft { variants: self.perform(&file, &[], true)?, file, count })
    }

    /// Those that `-k` leaves out are planned too, since they share the file, but never launched.
    pub fn perform(
        &mut self,
        file: &Arc<SourceFile>,
        overrides: &[String],
        plans_only: bool,
    ) -> Result<Variants> {
        let mut settings = Settings { overrides: overrides.to_vec(), ..self.settings.clone() };
        if plans_only {
            settings.run.only.clear();
        }
        let request = RunRequest {
            snapshot: &Snapshot::of_draft(&settings, file.clone()),
            settings: &settings,
            earlier: &Earlier::new(),
            is_live: false,
            plans_only,
            cancel: self.cancel,
        };
        let outcome = self.engine.perform(&request, Outcome::new(settings.mode), &|_| {});
        if outcome.progress == Progress::Cancelled {
            return Err(Diagnostic::warning("nothing was written, as something else came first"));
        }
        if outcome.variants.is_empty() {
            let error = outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
            let reason = error.map_or("it would run nothing", |error| &error.message);
            return Err(refusal(file, reason).hint("make the change in an editor"));
        }
        Ok(outcome.variants)
    }
}

/// All the `planned` variants, each as it was `launched` if it was.
fn with_plans_of(launched: &Variants, planned: &Variants) -> Variants {
    let launched = launched.iter().filter(|variant| variant.plan.is_some());
    let by_key: HashMap<_, _> = launched.map(|variant| (variant.key(), variant)).collect();
    planned.iter().map(|variant| by_key.get(variant.key()).copied().unwrap_or(variant).clone()).collect()
}

pub(super) fn refusal(file: &SourceFile, reason: &str) -> Diagnostic {
    Diagnostic::input(format!("nothing was written, as {} would not run the same: {reason}", file.name))
}
