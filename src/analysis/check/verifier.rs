//! Makes a run of the checker: what `clplay check` does with each plan in place of launching it.

use std::sync::Arc;

use super::search::MOST_LAUNCHES;
use super::{Fault, Finding, Report, bindings, check};
use crate::analysis::doubts;
use crate::analysis::oclgrind::Oclgrind;
use crate::analysis::replay::{self, Pipeline};
use crate::analysis::trace::TraceError;
use crate::build::first_error;
use crate::device::protocol::{DriverError, Meaning, Phase};
use crate::device::{ExitCause, WorkerError, WorkerLease};
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::{Plan, Route};
use crate::results::{Inspection, Status, VariantResult};
use crate::run::{self, Attempt, Occasion, VariantError, Verification, Verifier};

/// All that clplay itself finds in one plan.
pub struct Inspected {
    plan: Arc<Plan>,
    bindings: Vec<Diagnostic>,
    /// The error says why the guarded copy has not run.
    report: Result<Report, VariantError>,
}

pub fn inspect(lease: &mut WorkerLease, plan: &Arc<Plan>) -> Inspected {
    let (plan, halt) = match replay::discover(lease, plan, MOST_LAUNCHES) {
        Ok(found) => found,
        Err(error) => return Inspected::new(plan, Err(unchecked(error, plan))),
    };
    let mut report = check(lease, &plan).map_err(|error| unchecked(error, &plan));
    // After any other fault it may be a mere effect.
    if let (Ok(report), Some(diagnostic)) = (&mut report, halt)
        && report.findings.is_empty()
    {
        report.findings.push(Finding { fault: Fault::Halt, diagnostic, overrun: None, culprit: None });
    }
    Inspected::new(&plan, report)
}

impl Inspected {
    fn new(plan: &Arc<Plan>, report: Result<Report, VariantError>) -> Self {
        Self { plan: plan.clone(), bindings: bindings::findings(plan), report }
    }

    fn run_findings(&self) -> &[Finding] {
        self.report.as_ref().map_or(&[], |report| &report.findings)
    }

    /// Causes come before their usual effects.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let of_run = self.run_findings().iter().map(|finding| finding.diagnostic.clone());
        self.bindings.iter().cloned().chain(of_run).collect()
    }

    pub fn has_findings(&self) -> bool {
        !self.bindings.is_empty() || !self.run_findings().is_empty()
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.run_findings().iter().any(|finding| finding.fault == fault)
    }

    /// Why nothing is known but the bindings.
    pub fn error(&self) -> Option<&VariantError> {
        self.report.as_ref().err()
    }

    /// Notes what was looked for, and where the debugger is to start.
    pub fn describe_in(&self, result: &mut VariantResult) {
        let first = if self.bindings.is_empty() { self.run_findings().first() } else { None };
        result.culprit = first.and_then(|finding| finding.culprit.clone());
        result.inspection = Some(self.inspection());
    }

    fn inspection(&self) -> Inspection {
        Inspection {
            has_findings: self.has_findings(),
            has_race: self.has(Fault::Race),
            covers_races: self.report.is_ok(),
            covers_uninitialized: false,
            covers_unwritten_local_memory: self.report.is_ok(),
            is_partial: self.report.as_ref().is_ok_and(|report| !report.omissions.is_empty()),
        }
    }

    /// For a plan that cannot be retried. A note takes the place of an access past a guessed length.
    pub fn excuse_guessed_lengths(mut self) -> Self {
        let buffers = Pipeline::buffers_of(&self.plan);
        let Ok(Report { findings, omissions, .. }) = &mut self.report else { return self };
        let is_excused = |finding: &mut Finding| {
            finding.overrun.is_some_and(|stray| stray.nearest >= 0 && buffers[stray.buffer].is_length_guessed)
        };
        for Finding { diagnostic, .. } in findings.extract_if(.., is_excused) {
            let note = diagnostic.with_severity(Severity::Note).aside("that length was a guess");
            omissions.push(note.hint("state it with `//@ arg`, or let `clplay check` find one that fits"));
        }
        self
    }

    /// Gives an error if a finding may be the fault of our guesses.
    fn doubt_guesses(&self) -> Result<(), VariantError> {
        if self.run_findings().is_empty() {
            return Ok(());
        }
        // What such an output holds may be an index, so it comes before the lengths.
        doubts::of_outputs(&self.plan)?;
        let overruns = self.run_findings().iter().filter_map(|finding| finding.overrun);
        doubts::of_lengths(&self.plan, overruns, &self.findings())
    }

    /// Makes the `result` that of a check.
    pub fn record(self, result: &mut VariantResult) {
        let mut findings = self.findings();
        run::name_guessed_indices(&mut findings[self.bindings.len()..], &self.plan);
        result.status = match self.run_findings().first() {
            Some(first) if first.fault == Fault::InvalidAccess => Status::OutOfBounds,
            _ if findings.is_empty() => Status::Ok,
            _ => Status::Mismatch,
        };
        self.describe_in(result);
        result.diagnostics.splice(..0, findings);
        match self.report {
            Ok(report) => {
                result.printf = report.printf;
                result.diagnostics.extend(report.omissions);
            }
            Err(error) => result.diagnostics.extend(as_note(&error)),
        }
    }
}

pub struct CheckVerifier<'a> {
    pub oclgrind: Option<Oclgrind<'a>>,
    /// Without a real one, the leased worker is Oclgrind's, which is too slow for the guarded copy.
    pub has_device: bool,
}

impl Verifier for CheckVerifier<'_> {
    fn verify(&self, lease: &mut WorkerLease, attempt: Attempt) -> Verification {
        let mut result = VariantResult { plan: Some(attempt.plan.clone()), ..attempt.unverified.clone() };
        let inspected = match self.has_device {
            true => inspect(lease, &attempt.plan),
            false => Inspected::new(&attempt.plan, Err(no_device())),
        };
        let error = self.complete(inspected, &mut result).err();
        if error.is_some() {
            result = VariantResult { plan: Some(attempt.plan), ..attempt.unverified.clone() };
        }
        Verification { result, error }
    }

    fn reads_outputs(&self) -> bool {
        false
    }
}

impl CheckVerifier<'_> {
    fn complete(&self, inspected: Inspected, result: &mut VariantResult) -> Result<(), VariantError> {
        let plan = inspected.plan.clone();
        result.plan = Some(plan.clone());
        match inspected.error() {
            Some(VariantError::Failed { .. }) if !inspected.bindings.is_empty() => {}
            Some(error) => return self.fall_back(error, &plan, result),
            None => inspected.doubt_guesses()?,
        }
        inspected.record(result);
        self.oclgrind.map_or(Ok(()), |oclgrind| oclgrind.add_opinion(&plan, result))
    }

    /// Leaves the variant to Oclgrind, after an `error` of our own checker.
    fn fall_back(
        &self,
        error: &VariantError,
        plan: &Plan,
        result: &mut VariantResult,
    ) -> Result<(), VariantError> {
        // A kernel that hangs on its device has a fault, even if it ends in a simulator.
        let (VariantError::Failed { status: Status::Unsupported, .. }, Some(oclgrind)) =
            (error, self.oclgrind)
        else {
            return Err(error.clone());
        };
        // Only the guarded copy can tell it which steps to simulate.
        if plan.passes().any(|pass| matches!(pass.route, Route::Assumed(_))) {
            return Err(error.clone());
        }
        let note = as_note(error);
        match oclgrind.check_alone(plan, result) {
            Ok(()) if result.status == Status::Unsupported => result.diagnostics.extend(note),
            Ok(()) => {
                result.diagnostics.extend(note.map(|note| note.hint("Oclgrind has checked it instead")))
            }
            Err(VariantError::Failed { status, mut diagnostics }) => {
                diagnostics.extend(note);
                return Err(VariantError::Failed { status, diagnostics });
            }
            Err(other) => return Err(other),
        }
        Ok(())
    }
}

fn no_device() -> VariantError {
    let reason = Diagnostic::device("clplay's own checker has not run, as there is no OpenCL device");
    VariantError::failed(Status::Unsupported, reason.hint("`clplay doctor` says how to install one"))
}

fn as_note(error: &VariantError) -> Option<Diagnostic> {
    Some(error.reason()?.clone().with_severity(Severity::Note))
}

/// Only a time-out is held against the kernel.
fn unchecked(error: TraceError, plan: &Plan) -> VariantError {
    const MAY_BE_RIGHT: &str = "the kernel may well be right, and `clplay run` still checks its buffers; \
        try another device";
    let as_launch =
        |error| VariantError::of_launch(error, &plan.timed, &plan.program, Occasion::Under("the checker"));
    let (reason, hint, at) = match error {
        TraceError::Worker(WorkerError::Cancelled) => return VariantError::Cancelled,
        TraceError::Worker(WorkerError::Died(exit))
            if exit.cause == ExitCause::Killed
                || exit.cause.is_timeout() && matches!(exit.phase, Phase::Running(_)) =>
        {
            return as_launch(WorkerError::Died(exit));
        }
        TraceError::Worker(
            error @ WorkerError::Driver(
                DriverError::Call { meaning: Meaning::UnsupportedImage, .. } | DriverError::Machine(_),
                _,
            ),
        ) => return as_launch(error),
        TraceError::Unreadable(at) => {
            ("clplay cannot read all of it".to_owned(), "write this part in plain OpenCL C", at)
        }
        TraceError::Tangled(at) => {
            ("this jump crosses a barrier".to_owned(), "write it with loops and `if`s", Some(at))
        }
        TraceError::Worker(WorkerError::Driver(DriverError::Build { log, .. }, _)) => {
            let first = first_error(&log);
            // It names no kernel, so that those of one program share it.
            let message = format!(
                "the program was not checked by clplay, as its guarded copy does not build ({first})"
            );
            return VariantError::failed(Status::Unsupported, Diagnostic::device(message).hint(MAY_BE_RIGHT));
        }
        TraceError::Worker(WorkerError::Driver(error, _)) => {
            (format!("its guarded copy cannot run: {error}"), "use smaller buffers or groups", None)
        }
        TraceError::Worker(WorkerError::Died(exit)) => (
            format!("its guarded copy {}", exit.cause.describe()),
            "see whether `clplay run` does the same",
            None,
        ),
        TraceError::Strayed | TraceError::Disagrees { .. } => (
            "its guarded copy has gone astray".to_owned(),
            "look for a wild pointer, or try another device",
            None,
        ),
        TraceError::Miscompiled => {
            ("this driver miscompiles its guarded copy".to_owned(), MAY_BE_RIGHT, None)
        }
        TraceError::TooLarge => {
            ("that would take too much memory".to_owned(), "use smaller buffers or groups", None)
        }
    };
    let message = format!("`{}` was not checked by clplay, as {reason}", plan.first_launch().kernel);
    let error = Diagnostic::device(message).hint(hint).at(at.or_else(|| plan.kernel_location()).as_ref());
    VariantError::failed(Status::Unsupported, error)
}
