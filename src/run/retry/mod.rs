//! Launches again with better guesses for as long as a guess may be at fault.
//!
//! There are two loops. The outer goes through the presets. The inner keeps to one, and corrects
//! its lengths and margins after each launch. Both end when the variant's budget of time is spent.
//! A stray write that only other guesses avoid is never forgotten: it fails a file that has checks.

mod blame;
mod budget;
mod correct;
mod strays;

use std::sync::Arc;

pub use blame::name_guessed_indices;
pub use budget::{Budget, Spending};
use correct::Corrector;
use strays::Fault;

use super::VariantError;
use super::error::no_guess_fits;
use crate::device::protocol::Overrun;
use crate::diagnostic::Diagnostic;
use crate::guess::{BufferSet, Guess, GuessCorrections, GuessPreset, RangeCorrection};
use crate::plan::{self, Pass, Plan, PlanContext};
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
    has_checks: bool,
}

/// Starts from the corrections in `planning`, and returns those with which the variant ran.
pub fn until_guesses_fit<'a>(
    planning: PlanContext<'a>,
    budget: &'a mut Budget,
    verify: Verify<'a>,
) -> Result<GuessCorrections, VariantError> {
    let buffers = planning.buffer_set();
    Retries {
        has_checks: planning.spec.workload.directives.has_checks(),
        planning,
        buffers,
        budget,
        verify,
        first_crash: None,
        last_opening: None,
        has_skipped_edge: false,
    }
    .run()
}

fn ends_retries(error: &VariantError) -> bool {
    matches!(error, VariantError::Cancelled | VariantError::TooLargeForHelper | VariantError::OutOfTime(_))
}

impl Retries<'_, '_> {
    fn run(&mut self) -> Result<GuessCorrections, VariantError> {
        if let Some(corrections) = self.unshared_guesses() {
            let ending = self.try_preset(corrections, self.budget.opening(), false);
            match ending {
                Ending::Failed(error)
                    if ends_retries(&error) || matches!(error, VariantError::Interrupted(_)) =>
                {
                    return Err(error);
                }
                _ => self.has_skipped_edge = false,
            }
        }
        let ended = self.try_presets();
        match (&ended, self.fault()) {
            (Ok(corrections), Some(fault))
                if self.has_checks && !fault.is_excused_by(corrections, corrections.range(&self.buffers)) =>
            {
                Err(fault.error())
            }
            _ => ended,
        }
    }

    fn fault(&self) -> Option<&Fault> {
        self.budget.spending.strays.fault.as_ref()
    }

    /// The error, if the variant has done what no other guess can make good.
    fn fatal_fault(&self) -> Option<VariantError> {
        self.fault().filter(|fault| self.has_checks && fault.is_certain()).map(Fault::error)
    }

    /// The guesses to try before the shared ones, if those could hide a fault of this variant.
    fn unshared_guesses(&mut self) -> Option<GuessCorrections> {
        let shared = self.planning.corrections;
        let mut own = GuessCorrections::default();
        own.zeroed.clone_from(&shared.zeroed);
        if self.fatal_fault().is_some() {
            // It has to show itself again, since its index may have come from a buffer that has grown since.
            own.lengths.clone_from(&shared.lengths);
            own.correct_range(&self.buffers, self.budget.spending.strays.fault.take()?.range);
            return Some(own);
        }
        let is_compared = self.planning.spec.compared.is_some();
        if !is_compared {
            own.lengths.clone_from(&shared.lengths);
        }
        let range = shared.range(&self.buffers);
        // The last preset comes of a crash or a time-out, which is too slow to risk for a warning.
        let has_other_range =
            range != RangeCorrection::default() && (self.has_checks || range.preset != GuessPreset::Least);
        (!self.budget.spending.has_run && (has_other_range || own.lengths != shared.lengths)).then_some(own)
    }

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
                Ending::Failed(error) if preset == first || ends_retries(&error) => return Err(error),
                Ending::Failed(_) | Ending::NoLengthFits(_) => {}
                Ending::WroteNothing(corrections) => {
                    first_without_effect.get_or_insert((corrections, self.fault().cloned()));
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
        let plainest = match first_without_effect {
            // What later guesses made it do is no fault of this attempt.
            Some((corrections, fault)) => {
                self.budget.spending.strays.fault = fault;
                corrections
            }
            None => known.clone(),
        };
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
            if let Some(error) = self.fatal_fault() {
                return Ending::Failed(error);
            }
            let range = corrector.range();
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
            let hidden = self.fault().filter(|fault| !(fault.is_crash() && self.first_crash.is_some()));
            plan.warnings.extend(hidden.map(Fault::warning));
            let must_write =
                is_tentative && plan.checks.is_empty() && blame::use_of_guessed_values(&plan).is_some();
            let plan = Arc::new(plan);
            let Err(error) = self.budget.spend(remedy, &plan, || (self.verify)(&plan, must_write)) else {
                if range == RangeCorrection::default() {
                    self.budget.spending.strays.note_lengths(&plan);
                }
                return Ending::Ran(corrector.corrections);
            };
            if let VariantError::Failed { status: Status::Crash, diagnostics } = &error {
                let is_at_edge = !self.has_skipped_edge && correct::may_have_wrapped(&plan);
                self.budget.spending.strays.note_crash(diagnostics, &plan, range, is_at_edge);
            }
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
                        self.budget.spending.strays.note_writes(&overruns, pass, &plan, range);
                        return Ending::Failed(error);
                    }
                    remedy = match self.make_room(&mut corrector, &overruns, pass, &plan) {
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
                VariantError::Explained { status, diagnostics } => {
                    return Ending::Failed(blame::crash(status, diagnostics, &plan));
                }
                other => return Ending::Failed(other),
            }
        }
        Ending::NoLengthFits(last_overrun.unwrap_or_else(|| VariantError::invalid(no_guess_fits())))
    }

    /// Corrects the guesses, and notes the writes that the correction may hide.
    fn make_room(
        &mut self,
        corrector: &mut Corrector,
        overruns: &[Overrun],
        pass: &Pass,
        plan: &Plan,
    ) -> Option<Remedy> {
        let (range, nearest) = (corrector.range(), correct::nearest(overruns, pass));
        let may_grow = |stray: &Overrun| {
            nearest.contains(stray) && stray.nearest >= 0 && pass.buffers[stray.buffer].is_length_guessed
        };
        // Its index may have been read from beyond a short buffer, so it counts only once all fit.
        let has_doubtful_write =
            overruns.iter().any(|stray| strays::is_write(stray, pass) && !may_grow(stray));
        let remedy = corrector.make_room(&nearest, pass, plan, has_doubtful_write);
        let strays = &mut self.budget.spending.strays;
        if remedy != Some(Remedy::LongerBuffers) {
            strays.note_writes(overruns, pass, plan, range);
        } else if range == RangeCorrection::default() {
            strays.note_growth(&nearest, pass, plan);
        }
        remedy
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
