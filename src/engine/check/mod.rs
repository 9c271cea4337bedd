//! Runs a variant under Oclgrind, a simulator that sees every memory access.

mod counts;
mod findings;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::builds;
use super::evaluation::Evaluation;
use super::faults::Failure;
use super::pool::{Lane, Pool};
use super::verify::Setback;
use super::{Status, VariantResult};
use crate::diagnostic::{Diagnostic, Result};
use crate::human;
use crate::plan::{Obstacle, Pass, Variant};
use crate::protocol::{CANARY, Inspection, Launch, Memory, Source};
use crate::supervisor::{self, Entry, Fault, Package, Runtime};
pub use counts::Counts;
use findings::Finding;

/// The simulator is hundreds of times slower than a CPU. Past this many work-items it runs only
/// the first and the last group of each launch.
const FULL_ITEMS: usize = 1 << 14;
const LAUNCHES: usize = 8;
const ADDRESS_PROGRAM: u64 = 3;

fn variables(log: Option<&Path>, is_quick: bool) -> Vec<(&'static str, String)> {
    let generous = [
        ("OCLGRIND_GLOBAL_MEM_SIZE", "4000000000"),
        ("OCLGRIND_LOCAL_MEM_SIZE", "65536"),
        ("OCLGRIND_MAX_WGSIZE", "1024"),
        ("OCLGRIND_MAX_ERRORS", "5000"),
    ];
    let checks = ["OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED", "OCLGRIND_INST_COUNTS"]
        .into_iter()
        .filter(|_| log.is_some())
        .chain(is_quick.then_some("OCLGRIND_QUICK"));
    let settings = generous
        .into_iter()
        .chain(checks.map(|name| (name, "1")))
        .map(|(name, value)| (name, value.to_owned()));
    settings.chain(log.map(|log| ("OCLGRIND_LOG", log.display().to_string()))).collect()
}

/// The runtime that builds and plans for a check.
pub fn runtime() -> Result<Runtime> {
    let missing = || {
        Diagnostic::device("checking needs Oclgrind, which is not installed")
            .hint(supervisor::install_command(&[Package::Oclgrind]))
    };
    Ok(Runtime::Simulator {
        library: Runtime::oclgrind_library().ok_or_else(missing)?,
        variables: variables(None, false),
    })
}

/// Fills in `result` with what the simulator finds.
pub fn simulate(
    evaluation: &Evaluation,
    variant: &Variant,
    result: &mut VariantResult,
) -> Result<(), (Setback, bool)> {
    result.plan = Some(Arc::new(variant.clone()));
    let mut pass = whole_pass(variant);
    let launches = pass.steps.len();
    pass.steps.truncate(variant.setup.steps.len() + LAUNCHES);
    let mut is_quick = pass.steps.iter().any(|step| step.global.iter().product::<usize>() > FULL_ITEMS);
    let mut run = simulate_pass(evaluation, variant, &pass, is_quick);
    if !is_quick && matches!(&run, Err(Fault::Died(death)) if death.timeout.is_some()) {
        is_quick = true;
        run = simulate_pass(evaluation, variant, &pass, true);
    }
    let Run { findings, printed, fault } = run.map_err(|fault| {
        (Failure::of_launch(fault, &pass, &variant.program, " under Oclgrind").into(), false)
    })?;
    // The timed pass's buffers come first, so their indices hold for it too.
    let guessed: Vec<_> = findings
        .iter()
        .filter_map(|finding| finding.overrun)
        .filter(|stray| {
            stray.buffer < variant.timed.buffers.len() && pass.buffers[stray.buffer].is_length_guessed
        })
        .collect();
    let diagnostics: Vec<Diagnostic> = findings.iter().map(|finding| finding.diagnostic.clone()).collect();
    if !guessed.is_empty() {
        return Err((Setback::Overran(guessed, Failure::Failed(Status::OutOfBounds, diagnostics)), false));
    }
    (result.printf, result.counts) = Counts::split(&printed);
    result.status = findings.first().map_or(Status::Ok, |finding| finding.status);
    result.diagnostics.extend(diagnostics);
    if let Some(fault) = fault {
        result.fail(
            Failure::of_launch(fault, &pass, &variant.program, " under Oclgrind"),
            Obstacle::SwitchedOff,
        );
    }
    if is_quick {
        let message = format!(
            "to stay quick, only the first and the last work-group of the {} work-items were checked and counted",
            human::extent(&variant.first_step().global)
        );
        result.diagnostics.push(
            Diagnostic::note(message).hint(format!("with at most {FULL_ITEMS} work-items, all groups run")),
        );
    }
    if launches > pass.steps.len() {
        result.diagnostics.push(Diagnostic::note(format!(
            "to stay quick, only the first {} of {launches} launches were checked and counted",
            pass.steps.len()
        )));
    }
    Ok(())
}

/// The setup and the timed steps as one pass.
fn whole_pass(variant: &Variant) -> Pass {
    let mut pass = variant.timed.clone();
    let mut steps = variant.setup.steps.clone();
    for argument in steps.iter_mut().flat_map(|step| &mut step.arguments) {
        if let crate::protocol::Argument::Buffer(index) = argument {
            let buffer = &variant.setup.buffers[*index];
            *index = pass.buffers.iter().position(|known| known.name == buffer.name).unwrap_or_else(|| {
                pass.buffers.push(buffer.clone());
                pass.buffers.len() - 1
            });
        }
    }
    pass.steps.splice(..0, steps);
    // Left to itself, Oclgrind makes groups of one work-item.
    for step in pass.steps.iter_mut().filter(|step| step.local.is_none()) {
        let most = [64, 8, 4][step.global.len() - 1];
        step.local = Some(step.global.iter().map(|&side| crate::plan::largest_divisor(side, most)).collect());
    }
    pass
}

struct Run {
    findings: Vec<Finding>,
    printed: String,
    /// What ended the launch after there had been findings.
    fault: Option<Fault>,
}

/// In a worker of its own, since Oclgrind reads its settings and counts its errors per process.
fn simulate_pass(
    evaluation: &Evaluation,
    variant: &Variant,
    pass: &Pass,
    is_quick: bool,
) -> Result<Run, Fault> {
    let log = tempfile::NamedTempFile::new_in(evaluation.scratch.path())?;
    let library = Runtime::oclgrind_library().unwrap_or_default();
    let entry = Entry {
        runtime: Runtime::Simulator { library, variables: variables(Some(log.path()), is_quick) },
        info: variant.program.device.clone(),
        position: 0,
    };
    let pool = Pool::new(entry, evaluation.scratch.clone(), None);
    let mut lane = pool.lane(evaluation.settings.limits, evaluation.cancel);
    let job = pass.job(&variant.program);
    lane.load(job.program, || variant.program.source())?;
    let addresses = addresses(&mut lane, &job.buffers)?;
    let inspections =
        vec![Inspection { result: None, canary: CANARY, flush_alignment: None }; job.buffers.len()];
    // The groups that are left out would leave holes for later steps to read.
    let marker = (is_quick && job.steps.len() > 1).then_some(0);
    let launched = lane.launch(Launch { job, marker, is_repeat: false, inspections });
    let findings = findings::parse(
        &String::from_utf8_lossy(&std::fs::read(log.path())?),
        pass,
        &variant.program,
        &addresses,
    );
    match launched {
        Ok((_, printed)) => Ok(Run { findings, printed, fault: None }),
        Err(fault @ Fault::Died(_)) if !findings.is_empty() => {
            Ok(Run { findings, printed: String::new(), fault: Some(fault) })
        }
        Err(fault) => Err(fault),
    }
}

/// Oclgrind reports addresses, so a kernel of ours asks where each buffer lies.
fn addresses(lane: &mut Lane, buffers: &[crate::protocol::Buffer]) -> Result<HashMap<u64, usize>, Fault> {
    let (indices, linear): (Vec<usize>, Vec<_>) =
        buffers.iter().cloned().enumerate().filter(|(_, buffer)| buffer.memory == Memory::Linear).unzip();
    if linear.is_empty() {
        return Ok(HashMap::new());
    }
    let params: String = (0..linear.len()).map(|at| format!("global char *b{at}, ")).collect();
    let stores: String = (0..linear.len()).map(|at| format!("out[{at}] = (ulong)b{at}; ")).collect();
    let source = Source {
        id: ADDRESS_PROGRAM,
        text: format!("kernel void locate({params}global ulong *out) {{ {stores}}}"),
        options: String::new(),
        folder: ".".into(),
    };
    Ok(builds::ask(lane, source, "locate", &linear, linear.len())?.into_iter().zip(indices).collect())
}
