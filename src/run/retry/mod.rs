//! Launches again with better guesses for as long as a guess may be at fault.
//!
//! There are two loops. The outer goes through the presets. The inner keeps to one, and corrects
//! its lengths and margins after each launch. Both end when the variant's budget of time is spent.

mod blame;
mod budget;
mod correct;

use std::sync::Arc;

pub use budget::{Budget, Spending};
use correct::Corrector;

use super::VariantError;
use super::error::no_guess_fits;
use crate::diagnostic::Diagnostic;
use crate::guess::{BufferSet, Guess, GuessCorrections, GuessPreset, RangeCorrection};
use crate::plan::{self, Plan, PlanContext};
use crate::results::{Remedy, Status};

/// Launches that one preset may spend on corrections.
const ATTEMPTS: usize = 24;

/// Verifies a plan. With the flag, one that writes nothing is an error.
type Verify<'a> = &'a mut dyn FnMut(&Arc<Plan>, bool) -> Result<(), VariantError>;

/// What came of one preset.
enum Ending {
    Ran(GuessCorrections),
    /// It ran with these corrections, but to no effect.
    WroteNothing(GuessCorrections),
    /// No buffer lengths fit its other guesses.
    NoLengthFits(VariantError),
    /// It crashed or timed out in a way that smaller guesses may avoid.
    TooLarge(VariantError),
    /// The guesses are not the cause.
    Failed(VariantError),
}

struct Retries<'a, 'b> {
    planning: PlanContext<'a>,
    buffers: BufferSet,
    budget: &'a mut Budget<'b>,
    verify: Verify<'a>,
    /// The crash or time-out that made the guesses shrink, which the user should hear of.
    first_crash: Option<Diagnostic>,
    /// The guesses that the last preset started with.
    last_opening: Option<Vec<Guess>>,
    has_skipped_edge: bool,
}

/// Starts from the corrections in `planning`, and returns those with which the variant ran.
pub fn until_guesses_fit<'a>(
    planning: PlanContext<'a>,
    budget: &'a mut Budget,
    verify: Verify<'a>,
) -> Result<GuessCorrections, VariantError> {
    let buffers = planning.buffer_set();
    Retries {
        planning,
        buffers,
        budget,
        verify,
        first_crash: None,
        last_opening: None,
        has_skipped_edge: false,
    }
    .try_presets()
}

impl Retries<'_, '_> {
    fn try_presets(&mut self) -> Result<GuessCorrections, VariantError> {
        let known = self.planning.corrections;
        let first = known.range(&self.buffers).preset;
        let mut next = Some(first);
        let mut first_without_effect = None;
        while let Some(preset) = next {
            next = preset.next();
            let mut corrections = known.clone();
            corrections.correct_range(&self.buffers, RangeCorrection { preset, margin: 0 });
            let remedy = if preset == first { self.budget.opening() } else { Remedy::Preset(preset) };
            match self.try_preset(corrections, remedy, true) {
                Ending::Ran(corrections) => return Ok(corrections),
                Ending::Failed(
                    error @ (VariantError::Cancelled
                    | VariantError::TooLargeForHelper
                    | VariantError::OutOfTime(_)),
                ) => {
                    return Err(error);
                }
                Ending::Failed(error) if preset == first => return Err(error),
                Ending::Failed(_) | Ending::NoLengthFits(_) => {}
                Ending::WroteNothing(corrections) => {
                    first_without_effect.get_or_insert(corrections);
                }
                Ending::TooLarge(_) if first_without_effect.is_some() => break,
                Ending::TooLarge(error) if preset == GuessPreset::Least => return Err(error),
                // Each crash costs seconds, so the presets in between are passed over.
                Ending::TooLarge(error) => {
                    if let VariantError::Failed { diagnostics, .. } = error {
                        self.first_crash = diagnostics.into_iter().next();
                    }
                    next = Some(GuessPreset::Least);
                }
            }
        }
        // Nothing did better, so the plainest attempt is the one to show.
        self.first_crash = None;
        let plainest = first_without_effect.unwrap_or_else(|| known.clone());
        match self.try_preset(plainest, Remedy::EarlierGuesses, false) {
            Ending::Ran(corrections) | Ending::WroteNothing(corrections) => Ok(corrections),
            Ending::Failed(error) | Ending::NoLengthFits(error) | Ending::TooLarge(error) => Err(error),
        }
    }

    /// `is_tentative` says that another preset may follow.
    fn try_preset(
        &mut self,
        corrections: GuessCorrections,
        mut remedy: Remedy,
        is_tentative: bool,
    ) -> Ending {
        let mut corrector = Corrector::new(corrections, self.buffers.clone());
        let mut last_overrun = None;
        for round in 0..ATTEMPTS {
            let mut plan =
                match plan::plan(&PlanContext { corrections: &corrector.corrections, ..self.planning }) {
                    Ok(plan) => plan,
                    // A buffer has grown past what the device can hold.
                    Err(_) if last_overrun.is_some() => break,
                    Err(error) => return Ending::Failed(error.into()),
                };
            if round == 0 && is_tentative && self.repeats_last_opening(&plan) {
                break;
            }
            plan.warnings.extend(self.first_crash.as_ref().map(blame::fell_back));
            let must_write =
                is_tentative && plan.checks.is_empty() && blame::use_of_guessed_values(&plan).is_some();
            let plan = Arc::new(plan);
            let Err(error) = self.budget.spend(remedy, &plan, || (self.verify)(&plan, must_write)) else {
                return Ending::Ran(corrector.corrections);
            };
            match error {
                VariantError::WroteNothing => return Ending::WroteNothing(corrector.corrections),
                VariantError::ReadFirst(names) => {
                    corrector.corrections.zeroed.extend(names);
                    remedy = Remedy::ZeroedOutputs;
                }
                VariantError::Overran { overruns, is_in_setup, diagnostics } => {
                    let pass = match &plan.setup {
                        Some(setup) if is_in_setup => setup,
                        _ => &plan.timed,
                    };
                    let strays = correct::nearest(&overruns, pass);
                    let is_length_guessed =
                        strays.iter().any(|stray| pass.buffers[stray.buffer].is_length_guessed);
                    let error = blame::overrun(diagnostics, &plan, is_length_guessed);
                    if !is_length_guessed {
                        return Ending::Failed(error);
                    }
                    remedy = match corrector.make_room(&strays, pass, &plan) {
                        Some(remedy) => remedy,
                        None if self.skip_edge(&plan, &mut corrector) => Remedy::LaterIds,
                        None => return Ending::NoLengthFits(error),
                    };
                    last_overrun = Some(error);
                }
                VariantError::Failed { status: Status::Crash, .. }
                    if self.skip_edge(&plan, &mut corrector) =>
                {
                    remedy = Remedy::LaterIds
                }
                VariantError::Failed { status: status @ (Status::Crash | Status::Timeout), diagnostics } => {
                    let error = blame::crash(status, diagnostics, &plan);
                    return if blame::may_be_too_large(status, &plan) {
                        Ending::TooLarge(error)
                    } else {
                        Ending::Failed(error)
                    };
                }
                other => return Ending::Failed(other),
            }
        }
        Ending::NoLengthFits(last_overrun.unwrap_or_else(|| VariantError::invalid(no_guess_fits())))
    }

    /// A preset that guesses just what the one before it did is not worth a launch.
    fn repeats_last_opening(&mut self, plan: &Plan) -> bool {
        self.last_opening.replace(plan.guesses.clone()).as_ref() == Some(&plan.guesses)
    }

    /// Leaves out the first ids on the chance that an index wrapped there. It is tried once.
    fn skip_edge(&mut self, plan: &Plan, corrector: &mut Corrector) -> bool {
        if self.has_skipped_edge || !correct::may_have_wrapped(plan) {
            return false;
        }
        self.has_skipped_edge = true;
        corrector.skip_first_ids();
        true
    }
}
