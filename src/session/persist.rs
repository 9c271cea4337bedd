//! `--write-directives`, and `w` in the UI.

use crate::diagnostic::{Diagnostic, Result};
use crate::guess::{self, VariantGuesses};
use crate::lang::Script;
use crate::plan::Plan;
use crate::results::Outcome;

/// Writes a run's guesses and overrides into its file. Returns how many directives that took.
pub fn write_settings(outcome: &Outcome) -> Result<usize> {
    let file = match &outcome.sources[..] {
        [only] if only.main.is_on_disk() => &only.main,
        _ => {
            return Err(Diagnostic::input("settings can only be written into one file on disk")
                .hint("run that file alone, without --against"));
        }
    };
    let overrides = Script::of_overrides(&outcome.overrides).map_err(|mut errors| errors.remove(0))?;
    let plans = outcome.variants.iter().filter_map(|variant| variant.plan.as_deref());
    let variants: Vec<VariantGuesses> = plans.map(guesses_of).collect();
    if variants.is_empty() {
        let message = format!("{} has not run, so there are no settings to write", file.name);
        return Err(Diagnostic::input(message).hint("fix its errors first"));
    }
    guess::write_back(file, &variants, &overrides)
}

fn guesses_of(plan: &Plan) -> VariantGuesses<'_> {
    VariantGuesses {
        guesses: &plan.guesses,
        buffers: plan.passes().flat_map(|pass| &pass.buffers).map(|buffer| buffer.name.as_str()).collect(),
        kernels: plan.program.tree.kernels().map(|kernel| kernel.name.spelling()).collect(),
    }
}
