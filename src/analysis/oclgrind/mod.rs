//! Runs a variant under Oclgrind, a simulator that sees every memory access.
//!
//! It gives the counts of a check and a second opinion, and stands in where clplay's own checker cannot run.

mod calls;
mod counts;
mod examination;
mod findings;
mod launches;
mod report;
mod simulator;
mod trust;

use examination::{Examination, Examined};
use findings::Finding;
use report::Kind;
pub use simulator::{Oclgrind, runtime};
use trust::OwnCheck;

use super::doubts;
use crate::build;
use crate::device::WorkerError;
use crate::device::protocol::{DriverError, Feature};
use crate::diagnostic::{Blame, Diagnostic};
use crate::plan::{Misfit, Plan};
use crate::results::{Inspection, Status, VariantResult};
use crate::run::{Occasion, VariantError};
use crate::text::human;

const LACKING: [Feature; 4] =
    [Feature::SubGroups, Feature::WorkGroupFunctions, Feature::Pipes, Feature::DeviceEnqueue];

impl Oclgrind<'_> {
    /// Makes the `result` what the simulator finds.
    pub fn check_alone(&self, plan: &Plan, result: &mut VariantResult) -> Result<(), VariantError> {
        let mut examination = start(self, plan).map_err(|lack| {
            VariantError::failed(Status::Unsupported, Diagnostic::device(format!("Oclgrind {lack}")))
        })?;
        let counts = examination.count().map_err(|error| explain(error, &examination, plan))?;
        let finds_races = examination.can_find_races();
        let examined = examination.examine(finds_races, OwnCheck::CouldNotRun);
        let Examined { findings, printed } = examined.map_err(|error| explain(error, &examination, plan))?;
        (result.status, result.inspection) = (Status::Ok, Some(examination.inspection));
        record(findings, plan, result)?;
        result.counts = counts;
        match printed {
            Ok(printed) => result.printf = printed,
            Err(error) => explain(error, &examination, plan).apply_to(result, Misfit::SwitchedOff),
        }
        if !finds_races {
            let size = human::bytes(examination.pass.size() as u64);
            let warning =
                Diagnostic::warning(format!("races were not looked for: {size} of buffers is too much"));
            result.diagnostics.push(warning.hint("check a smaller size, as with -e 'let n = 64K'"));
        }
        result.diagnostics.extend(examination.omissions);
        Ok(())
    }

    /// Adds the counts to a `result` of clplay's own checker. Faults are looked for only if that has found
    /// none, so none is told twice. What the simulator cannot do fails no variant.
    pub fn add_opinion(&self, plan: &Plan, result: &mut VariantResult) -> Result<(), VariantError> {
        let reason = match self.opinion(plan, result) {
            Ok(findings) => return record(findings, plan, result),
            Err(_) if self.cancel.is_set() => return Err(VariantError::Cancelled),
            Err(reason) => reason,
        };
        if result.status == Status::Ok {
            let note = Diagnostic::note(format!("Oclgrind gives no second opinion, as it {reason}"));
            result.diagnostics.push(note.hint("--builtin leaves it out"));
        }
        Ok(())
    }

    /// The error follows "it".
    fn opinion(&self, plan: &Plan, result: &mut VariantResult) -> Result<Vec<Finding>, String> {
        let mut examination = start(self, plan)?;
        result.counts = examination.count().map_err(excuse)?;
        result.diagnostics.append(&mut examination.omissions);
        let Some(own) = result.inspection.as_mut().filter(|own| !own.has_findings) else {
            return Ok(Vec::new());
        };
        let finds_races = examination.can_find_races() && !trust::misjudges_races(plan);
        let Examined { findings, printed } =
            examination.examine(finds_races, OwnCheck::Passed).map_err(excuse)?;
        if findings.iter().any(|finding| finding.kind == Kind::Fatal) {
            return Err("cannot simulate this code".to_owned());
        }
        printed.map_err(excuse)?;
        let Inspection { covers_uninitialized, is_partial, .. } = examination.inspection;
        own.covers_uninitialized = covers_uninitialized && !is_partial;
        result.diagnostics.append(&mut examination.omissions);
        Ok(findings)
    }
}

/// The error follows "it".
fn start<'a>(oclgrind: &'a Oclgrind<'a>, plan: &'a Plan) -> Result<Examination<'a>, String> {
    let mut needed =
        plan.kernels().flat_map(|kernel| build::needed_features(&plan.program.tree, Some(kernel)));
    match needed.find(|(feature, _)| LACKING.contains(feature)) {
        Some((feature, _)) => Err(format!("does not support {}", feature.name())),
        None => Ok(Examination::new(oclgrind, plan)),
    }
}

/// The findings go before the notes on what was left out.
fn record(findings: Vec<Finding>, plan: &Plan, result: &mut VariantResult) -> Result<(), VariantError> {
    let Some(first) = findings.first() else { return Ok(()) };
    let diagnostics: Vec<_> = findings.iter().map(|finding| finding.diagnostic.clone()).collect();
    doubts::of_lengths(plan, findings.iter().filter_map(|finding| finding.overrun), &diagnostics)?;
    if findings.iter().any(|finding| finding.kind == Kind::Uninitialized) {
        doubts::of_outputs(plan)?;
    }
    result.status = first.status();
    result.inspection.iter_mut().for_each(|inspection| inspection.has_findings = true);
    result.diagnostics.splice(..0, diagnostics);
    Ok(())
}

/// Follows "it".
fn excuse(error: WorkerError) -> String {
    match error {
        WorkerError::Driver(DriverError::Build { .. }, _) => "cannot build this code".to_owned(),
        WorkerError::Driver(error, _) => format!("cannot run this code: {error}"),
        WorkerError::Died(exit) => exit.cause.describe(),
        WorkerError::Cancelled => "was cancelled".to_owned(),
    }
}

fn explain(error: WorkerError, examination: &Examination, plan: &Plan) -> VariantError {
    match VariantError::of_launch(error, &examination.pass, &plan.program, Occasion::Under("Oclgrind")) {
        VariantError::Failed { status: Status::Timeout, mut diagnostics } => {
            let hint = "unless a loop never ends, the simulator is just slow: check a smaller size, or raise --timeout";
            VariantError::failed(Status::Timeout, diagnostics.remove(0).hint(hint))
        }
        VariantError::Failed { status: Status::Crash, mut diagnostics } => {
            let hint = "the simulator itself failed, and the kernel may well be right; `clplay run` still checks its buffers";
            VariantError::failed(
                Status::Unsupported,
                diagnostics.remove(0).with_blame(Blame::Device).hint(hint),
            )
        }
        other => other,
    }
}
