//! Hands a finding back to the run's retries if one of clplay's guesses may be its cause.

use super::replay::Pipeline;
use crate::device::protocol::Overrun;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::run::VariantError;

/// `overruns` name their buffers by their positions in the plan's [`Pipeline`].
pub fn of_lengths(
    plan: &Plan,
    overruns: impl Iterator<Item = Overrun> + Clone,
    diagnostics: &[Diagnostic],
) -> Result<(), VariantError> {
    let buffers = Pipeline::buffers_of(plan);
    let setup = plan.setup.iter().map(|setup| (setup, true));
    for (pass, is_in_setup) in [(&plan.timed, false)].into_iter().chain(setup) {
        let if_guessed = |stray: Overrun| {
            let name = &buffers[stray.buffer].name;
            let buffer = pass.buffers.iter().position(|own| own.name == *name && own.is_length_guessed)?;
            Some(Overrun { buffer, ..stray })
        };
        let overruns: Vec<_> = overruns.clone().filter_map(if_guessed).collect();
        if !overruns.is_empty() {
            return Err(VariantError::Overran { overruns, is_in_setup, diagnostics: diagnostics.to_vec() });
        }
    }
    Ok(())
}

/// A buffer that was only guessed to be an output, and is read, may be meant to start as zeros.
pub fn of_outputs(plan: &Plan) -> Result<(), VariantError> {
    let buffers = Pipeline::buffers_of(plan).into_iter();
    let read = buffers.filter(|buffer| buffer.is_unstated && buffer.contents.is_none() && buffer.usage.read);
    let names: Vec<String> = read.map(|buffer| buffer.name).collect();
    if names.is_empty() { Ok(()) } else { Err(VariantError::ReadFirst(names)) }
}
