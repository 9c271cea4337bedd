//! Verifies a plan on a real device: its setup once, then its timed steps at least twice.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::expect::{Checker, Judgement};
use super::launch::Launcher;
use super::memo::WantedMemo;
use super::repeat::{Cause, Changed, Findings, repeat};
use super::{Attempt, Verification, Verifier, stability, weak, wording};
use crate::data::{Array, LaneSet};
use crate::device::WorkerLease;
use crate::device::protocol::Values;
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::{Buffer, Plan};
use crate::results::{BufferResult, Check, Status, VariantResult};
use crate::run::{Occasion, VariantError};

type SetupCell = OnceLock<(Result<Changed, VariantError>, Values)>;

/// Serves one run.
#[derive(Default)]
pub struct DeviceVerifier {
    /// All variants with one setup start from the very same results of it, even if its atomics could
    /// give another table each time.
    setups: Mutex<HashMap<u64, Arc<SetupCell>>>,
    wanted: WantedMemo,
}

impl Verifier for DeviceVerifier {
    fn verify(&self, lease: &mut WorkerLease, attempt: Attempt) -> Verification {
        let mut result = VariantResult { plan: Some(attempt.plan.clone()), ..attempt.unverified.clone() };
        let ended = self.run_setup(lease, &attempt.plan, &mut result).and_then(|plan| {
            result.plan = Some(plan.clone());
            let memo = result.key().is_swept().then_some(&self.wanted);
            run_timed(lease, Attempt { plan, ..attempt }, memo, &mut result)
        });
        Verification { result, error: ended.err() }
    }

    fn reads_outputs(&self) -> bool {
        true
    }

    fn sweep(&self) {
        let is_in_use =
            |changed: &Changed| changed.iter().flatten().any(|array| Arc::strong_count(array) > 1);
        self.setups
            .lock()
            .retain(|_, cell| matches!(cell.get(), Some((Ok(changed), _)) if is_in_use(changed)));
    }
}

impl DeviceVerifier {
    /// Gives the plan with what the setup has written as its inputs.
    fn run_setup(
        &self,
        lease: &mut WorkerLease,
        plan: &Arc<Plan>,
        result: &mut VariantResult,
    ) -> Result<Arc<Plan>, VariantError> {
        let Some(setup) = &plan.setup else { return Ok(plan.clone()) };
        let identity = setup.identity(&plan.program);
        let cell = self.setups.lock().entry(identity).or_default().clone();
        let launch = || {
            let mut launcher = Launcher::new(lease, plan, setup, Occasion::Setup);
            (launch_setup(&mut launcher, result), launcher.values)
        };
        let (changed, values) = cell.get_or_init(launch).clone();
        let plan = plan.following(true, &values);
        result.plan = Some(plan.clone());
        if changed.is_err() {
            self.setups.lock().remove(&identity);
        }
        let mut plan = Plan::clone(&plan);
        for (buffer, array) in setup.buffers.iter().zip(changed?) {
            let Some(array) = array else { continue };
            if let Some(timed) = plan.timed.buffers.iter_mut().find(|timed| timed.name == buffer.name) {
                timed.contents = Some(array.clone());
            }
            plan.env.buffers.insert(buffer.name.clone(), array);
        }
        Ok(Arc::new(plan))
    }
}

fn launch_setup(launcher: &mut Launcher, result: &mut VariantResult) -> Result<Changed, VariantError> {
    let mut first = launcher.first(&mut result.printf)?;
    let findings = repeat(launcher, &first.iter().map(Option::as_ref).collect::<Vec<_>>())?;
    result
        .diagnostics
        .extend(findings.cause.map(|(Cause::ReadFirst(warning) | Cause::Chance(warning))| warning));
    // To the timed steps these are inputs like any other.
    first.iter_mut().flatten().for_each(|array| array.unwritten = LaneSet::default());
    Ok(first.into_iter().map(|array| array.map(Arc::new)).collect())
}

fn run_timed(
    lease: &mut WorkerLease,
    attempt: Attempt,
    memo: Option<&WantedMemo>,
    result: &mut VariantResult,
) -> Result<(), VariantError> {
    let mut launcher = Launcher::new(lease, &attempt.plan, &attempt.plan.timed, Occasion::Verifying);
    let first = match attempt.cutoff {
        Some(cutoff) => launcher.first_within(cutoff, &mut result.printf),
        None => launcher.first_until_halt(&mut result.printf),
    };
    let plan = &attempt.plan.following(false, &launcher.values);
    result.plan = Some(plan.clone());
    let (mut first, halt) = first?;
    (result.events, result.clock) = (launcher.events, launcher.lease.clock().ok());
    if let Some(error) = halt {
        // They may show why.
        result.buffers = buffer_results(plan, &first.into_iter().map(|array| array.map(Arc::new)).collect());
        return Err(error);
    }
    let mut launcher = Launcher::new(lease, plan, &plan.timed, Occasion::Verifying);

    // A lane that holds the marker may have been written with just that value, so in that case
    // nothing is shown until a second launch has settled it.
    let is_doubtful = first.iter().flatten().any(|array| !array.unwritten.is_empty());
    let mut findings = Findings::default();
    if is_doubtful {
        findings = repeat(&mut launcher, &first.iter().map(Option::as_ref).collect::<Vec<_>>())?;
        findings.settle_unwritten(&mut first);
    }
    let first: Changed = first.into_iter().map(|array| array.map(Arc::new)).collect();
    result.buffers = buffer_results(plan, &first);
    let has_effect = result.buffers.iter().any(|buffer| buffer.is_written) || !result.printf.is_empty();
    if attempt.must_write && !has_effect && plan.timed.buffers.iter().any(|buffer| buffer.usage.written) {
        return Err(VariantError::WroteNothing);
    }

    let checker = Checker::new(plan, &result.buffers, memo).map_err(VariantError::invalid)?;
    let judge = |checker: &Checker, lease: &mut WorkerLease, buffers: &[BufferResult]| {
        checker.judge(lease, buffers, attempt.keeps_wanted).map_err(VariantError::invalid)
    };
    let mut judgement = judge(&checker, launcher.lease, &result.buffers)?;
    record(&checker, &mut judgement, result);
    let weak_checks =
        if result.status == Status::Ok { mark_weak_checks(&checker, result) } else { Vec::new() };
    if !is_doubtful {
        if result.status == Status::Ok {
            (attempt.preview)(&VariantResult { is_preview: true, ..result.clone() });
        }
        findings = repeat(&mut launcher, &first.iter().map(Option::as_deref).collect::<Vec<_>>())?;
    }
    first.iter().flatten().for_each(|array| array.bytes.unshare());

    // Every launch must pass, and the first that does not is the one to show.
    for (other, values) in findings.others.iter().zip(&findings.values) {
        if result.status != Status::Ok {
            break;
        }
        let launch: Changed =
            other.iter().zip(&first).map(|(own, first)| own.clone().or(first.clone())).collect();
        let buffers = buffer_results(plan, &launch);
        // Its open loops may have had other rounds, whose counters a check can read.
        let own = attempt.plan.following(false, values);
        let later = if own.env.values == plan.env.values {
            judge(&checker, lease, &buffers)?
        } else {
            judge(&Checker::new(&own, &buffers, None).map_err(VariantError::invalid)?, lease, &buffers)?
        };
        if !later.errors.is_empty() {
            (judgement, result.buffers) = (later, buffers);
            judgement.errors.iter_mut().for_each(|error| error.message += wording::IN_A_LATER_LAUNCH);
            record(&checker, &mut judgement, result);
        }
    }
    if result.status == Status::Ok {
        stability::keep_other_launches(lease, plan, &findings.others, &judgement.covered, result)
            .map_err(VariantError::invalid)?;
        // With no launch, it goes without saying that the untouched input passes.
        if !plan.launches_nothing() {
            result.diagnostics.extend(weak_checks);
        }
    }

    let cause = findings.cause.map(|cause| match cause {
        Cause::Chance(warning) if result.status == Status::Ok && !result.is_unstable => warning
            .with_severity(Severity::Note)
            .hint("that is within the tolerance, as with sums by atomics"),
        Cause::Chance(warning) | Cause::ReadFirst(warning) => warning,
    });
    let is_gross = result.mismatch.as_ref().is_some_and(|(_, mismatch)| !mismatch.is_rounding);
    for mut error in judgement.errors {
        // What explains a wrong result is the best hint for it, unless rounding may.
        if let Some(cause) = &cause
            && (is_gross || error.hint.is_none())
        {
            error.hint.clone_from(&cause.hint);
        }
        result.diagnostics.push(error.about(&result.name));
    }
    let noticed = wording::notice(plan, result);
    result.diagnostics.extend(plan.warnings.iter().cloned().chain(cause).chain(noticed));
    Ok(())
}

/// Moves what the checks have found into the result, all but their errors.
fn record(checker: &Checker, judgement: &mut Judgement, result: &mut VariantResult) {
    result.status = if judgement.errors.is_empty() { Status::Ok } else { Status::Mismatch };
    result.mismatch = judgement.mismatch.take();
    for buffer in result.buffers.iter_mut().filter(|buffer| checker.place_of(&buffer.name).is_some()) {
        buffer.check = Check::Expect;
        buffer.wanted = judgement.wanted.remove(&buffer.name).map(Arc::new);
    }
}

/// Returns a warning for each.
fn mark_weak_checks(checker: &Checker, result: &mut VariantResult) -> Vec<Diagnostic> {
    let weaknesses = checker.weaknesses(&result.buffers);
    weak::mark(&weaknesses, &mut result.buffers);
    weaknesses
        .iter()
        .map(|weakness| weakness.warning().at(checker.place_of(&weakness.buffer).as_ref()))
        .collect()
}

fn buffer_results(plan: &Plan, results: &Changed) -> Vec<BufferResult> {
    let of_timed = |(buffer, result): (&Buffer, &Option<Arc<Array>>)| BufferResult {
        name: buffer.final_name.clone(),
        ty: buffer.ty.clone(),
        shape: buffer.shape.clone(),
        before: plan.env.buffers.get(&buffer.final_name).cloned(),
        after: result.clone().or_else(|| buffer.contents.clone()),
        previous: None,
        is_written: result.as_ref().is_some_and(|array| array.unwritten.len() < array.lanes()),
        is_target: buffer.usage.written
            || buffer.contents.is_none()
            || !buffer.usage.read && buffer.may_change,
        is_scratch: buffer.is_scratch,
        view: buffer.view,
        check: Check::Unchecked,
        is_check_weak: false,
        wanted: None,
        other_launches: Vec::new(),
    };
    let of_setup = |buffer: &Buffer| {
        let contents = plan.env.buffers.get(&buffer.name).cloned();
        BufferResult {
            is_target: false,
            before: contents.clone(),
            after: contents,
            ..of_timed((buffer, &None))
        }
    };
    let only_setup = plan
        .setup
        .iter()
        .flat_map(|setup| &setup.buffers)
        .filter(|buffer| plan.timed.buffers.iter().all(|timed| timed.name != buffer.name));
    let all = plan.timed.buffers.iter().zip(results).map(of_timed).chain(only_setup.map(of_setup));
    // A pipe has nothing to show.
    all.filter(|buffer| buffer.after.is_some()).collect()
}
