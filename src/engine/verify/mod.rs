//! Runs one variant cleanly and finds out whether it is right.

mod expect;
mod launch;
mod repeat;
mod retry;
mod wording;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::faults::{self, Failure};
use super::pool::Lane;
use super::{BufferResult, Status, VariantResult};
use crate::data::{Array, LaneSet};
use crate::device::protocol::Overrun;
use crate::diagnostic::Diagnostic;
use crate::plan::{self, Pass, Variant};
pub use expect::default_rule;
use launch::Trial;
pub use retry::with_guesses;
pub use wording::describe_mismatch;

type Results = Vec<Option<Arc<Array>>>;
type SetupCell = OnceLock<Result<Results, Setback>>;

/// The results of setup passes. All variants of a point start from the very same ones, even if
/// the setup's atomics could give another table each time.
#[derive(Default)]
pub struct Setups(Mutex<HashMap<u64, Arc<SetupCell>>>);

/// Why a launch did not give a result.
#[derive(Clone)]
pub enum Setback {
    Failure(Failure),
    /// It went outside these buffers; the failure stands unless their sizes were our guess.
    Overran(Vec<Overrun>, Failure),
    /// These outputs were read first, and were only guessed to be outputs.
    ReadFirst(Vec<String>),
    /// It wrote nothing, and other guesses are still to be tried.
    Idle,
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl Setback {
    pub fn overran(overruns: Vec<Overrun>, pass: &Pass, variant: &Variant) -> Self {
        let diagnostics =
            overruns.iter().map(|stray| faults::overrun(stray, pass, &variant.program)).collect();
        Self::Overran(overruns, Failure::Failed(Status::OutOfBounds, diagnostics))
    }
}

/// Fills in `result`. `preview` gets it as soon as the first launch has been judged.
pub fn verify(
    lane: &mut Lane,
    variant: &mut Variant,
    setups: &Setups,
    result: &mut VariantResult,
    preview: &dyn Fn(&VariantResult),
) -> Result<(), (Setback, bool)> {
    result.plan = Some(Arc::new(variant.clone()));
    if !variant.setup.steps.is_empty() {
        run_setup(lane, variant, setups, result).map_err(|setback| (setback, true))?;
        result.plan = Some(Arc::new(variant.clone()));
    }
    run_timed(lane, variant, result, preview).map_err(|setback| (setback, false))
}

fn run_setup(
    lane: &mut Lane,
    variant: &mut Variant,
    setups: &Setups,
    result: &mut VariantResult,
) -> Result<(), Setback> {
    let identity = variant.setup.identity(&variant.program);
    let cell = setups.0.lock().entry(identity).or_default().clone();
    let run = || {
        let mut trial = Trial::new(lane, variant, &variant.setup, " in the setup", true);
        let mut first = trial.first(&mut result.printf)?;
        result
            .diagnostics
            .extend(trial.repeat(&first.iter().map(Option::as_ref).collect::<Vec<_>>())?.warnings);
        // To the timed steps these are inputs like any other.
        first.iter_mut().flatten().for_each(|array| array.unwritten = LaneSet::default());
        Ok(first.into_iter().map(|array| array.map(Arc::new)).collect())
    };
    let results = cell.get_or_init(run).clone().inspect_err(|_| drop(setups.0.lock().remove(&identity)))?;
    for (buffer, array) in variant.setup.buffers.iter().zip(results) {
        let Some(array) = array else { continue };
        variant
            .timed
            .buffers
            .iter_mut()
            .filter(|timed| timed.name == buffer.name)
            .for_each(|timed| timed.contents = Some(array.clone()));
        variant.env.buffers.insert(buffer.name.clone(), array);
    }
    Ok(())
}

fn run_timed(
    lane: &mut Lane,
    variant: &Variant,
    result: &mut VariantResult,
    preview: &dyn Fn(&VariantResult),
) -> Result<(), Setback> {
    let pass = &variant.timed;
    let mut trial = Trial::new(lane, variant, pass, "", variant.setup.steps.is_empty());
    let mut first = trial.first(&mut result.printf)?;
    result.events = std::mem::take(&mut trial.events);

    // A lane that holds the marker may have been written with just that value, so in that case
    // nothing is shown until a second launch has settled it.
    let is_doubtful = first.iter().flatten().any(|array| !array.unwritten.is_empty());
    let mut warnings = if is_doubtful {
        trial.repeat(&first.iter().map(Option::as_ref).collect::<Vec<_>>())?.apply(&mut first)
    } else {
        Vec::new()
    };
    let first: Results = first.into_iter().map(|array| array.map(Arc::new)).collect();
    result.buffers = buffer_results(variant, &first);
    let has_effect = result.buffers.iter().any(|buffer| buffer.is_written) || !result.printf.is_empty();
    if variant.is_tentative && !has_effect && pass.buffers.iter().any(|buffer| buffer.usage.written) {
        return Err(Setback::Idle);
    }
    let errors = expect::judge(variant, result).map_err(Failure::invalid)?;
    result.status = if errors.is_empty() { Status::Ok } else { Status::Mismatch };
    if !is_doubtful {
        if errors.is_empty() {
            preview(result);
        }
        warnings = trial.repeat(&first.iter().map(Option::as_deref).collect::<Vec<_>>())?.warnings;
    }
    first.iter().flatten().for_each(|array| array.bytes.unshare());
    let noticed = wording::notice(variant, result);
    // What explains a wrong result is the best hint for it.
    let cause = warnings.first().and_then(|warning| warning.hint.clone());
    result.diagnostics.extend(
        errors.into_iter().map(|error| Diagnostic { hint: cause.clone().or(error.hint.clone()), ..error }),
    );
    result.diagnostics.extend(variant.warnings.iter().cloned().chain(warnings).chain(noticed));
    Ok(())
}

fn buffer_results(variant: &Variant, results: &Results) -> Vec<BufferResult> {
    let of_timed = |(buffer, result): (&plan::Buffer, &Option<Arc<Array>>)| BufferResult {
        name: buffer.final_name.clone(),
        ty: buffer.ty.clone(),
        shape: buffer.shape.clone(),
        before: variant.env.buffers.get(&buffer.final_name).cloned(),
        after: result.clone().or_else(|| buffer.contents.clone()),
        previous: None,
        is_written: result.as_ref().is_some_and(|array| array.unwritten.len() < array.lanes()),
        is_target: buffer.usage.written
            || buffer.contents.is_none()
            || !buffer.usage.read && buffer.may_change,
        is_scratch: buffer.is_scratch,
        view: buffer.view,
    };
    let of_setup = |buffer: &plan::Buffer| {
        let contents = variant.env.buffers.get(&buffer.name).cloned();
        BufferResult {
            is_target: false,
            before: contents.clone(),
            after: contents,
            ..of_timed((buffer, &None))
        }
    };
    let only_setup = variant
        .setup
        .buffers
        .iter()
        .filter(|buffer| variant.timed.buffers.iter().all(|timed| timed.name != buffer.name));
    let all = variant.timed.buffers.iter().zip(results).map(of_timed).chain(only_setup.map(of_setup));
    // A pipe has nothing to show.
    all.filter(|buffer| buffer.after.is_some()).collect()
}
