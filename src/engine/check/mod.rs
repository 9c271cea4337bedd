//! Runs a variant under Oclgrind, a simulator that sees every memory access.
//!
//! Counts come from the optimized code. Findings come from unoptimized code, because an optimizer
//! may assume that undefined behaviour never happens, and remove the evidence.

mod counts;
mod findings;
mod report;
mod simulator;

use std::collections::HashMap;
use std::sync::Arc;

use super::evaluation::Evaluation;
use super::faults::Failure;
use super::verify::Setback;
use super::{Status, VariantResult};
use crate::device::protocol::{Argument, Overrun, Step};
use crate::device::supervisor::WorkerError;
use crate::diagnostic::{Blame, Diagnostic};
use crate::host;
use crate::plan::{self, Obstacle, Pass, Variant};
use crate::text::human;
pub use counts::Counts;
use findings::{Finding, Reader};
use report::Kind;
pub use simulator::runtime;
use simulator::{Simulation, Switches};

/// The simulator is hundreds of times slower than a CPU. Past this many work-items in a launch, or
/// instructions in all, it runs only the first and the last group of each launch.
const FULL_ITEMS: usize = 1 << 14;
const FULL_INSTRUCTIONS: u64 = 2 << 20;
const LAUNCHES_PER_KERNEL: usize = 8;
/// What the search for races takes of the host's memory, for each byte of a buffer.
const RACE_BYTES_PER_BYTE: u64 = 64;

/// Fills in `result` with what the simulator finds.
pub fn simulate(
    evaluation: &Evaluation,
    variant: &Variant,
    result: &mut VariantResult,
) -> Result<(), (Setback, bool)> {
    result.plan = Some(Arc::new(variant.clone()));
    let mut check = Check::new(evaluation, variant);
    let counted = check.count();
    let examined = counted.and_then(|counts| Ok((counts, check.examine()?)));
    let (counts, (findings, printed)) = examined.map_err(|fault| (check.failure(fault).into(), false))?;
    check.doubt_guesses(&findings)?;

    result.counts = counts;
    result.status = findings.first().map_or(Status::Ok, Finding::status);
    result.diagnostics.extend(findings.into_iter().map(|finding| finding.diagnostic));
    match printed {
        Ok(printed) => result.printf = printed,
        Err(fault) => result.fail(check.failure(fault), Obstacle::SwitchedOff),
    }
    result.diagnostics.extend(check.omissions);
    Ok(())
}

struct Check<'a> {
    evaluation: &'a Evaluation<'a>,
    variant: &'a Variant,
    pass: Pass,
    /// What counting and examining have in common.
    switches: Switches,
    is_known_to_end: bool,
    /// Tells the user what was left out.
    omissions: Vec<Diagnostic>,
}

impl<'a> Check<'a> {
    fn new(evaluation: &'a Evaluation<'a>, variant: &'a Variant) -> Self {
        let mut pass = whole_pass(variant);
        let launches = pass.steps.len();
        let mut seen: HashMap<String, usize> = HashMap::new();
        pass.steps.retain(|step| {
            let count = seen.entry(step.kernel.clone()).or_default();
            *count += 1;
            *count <= LAUNCHES_PER_KERNEL
        });
        let is_cut = pass.steps.len() < launches;
        let omission = is_cut.then(|| {
            Diagnostic::note(format!(
                "to stay quick, only {} of {launches} launches were checked and counted, the first of each kernel",
                pass.steps.len()
            ))
        });
        // What is left out would leave holes for later steps to read.
        let switches = Switches { zeroes_outputs: is_cut, ..Switches::default() };
        Self {
            evaluation,
            variant,
            pass,
            switches,
            is_known_to_end: false,
            omissions: omission.into_iter().collect(),
        }
    }

    fn run(&self, switches: Switches) -> Result<Simulation, WorkerError> {
        simulator::simulate(self.evaluation, &self.variant.program, &self.pass, switches)
    }

    fn count_groups(&mut self, is_quick: bool) -> Result<Option<Counts>, WorkerError> {
        let simulation =
            self.run(Switches { is_quick, counts: true, zeroes_outputs: true, ..self.switches })?;
        if !simulation.has_broken_down() {
            let printed = simulation.printed?;
            self.is_known_to_end = true;
            return Ok(Counts::read(&printed));
        }
        if std::mem::replace(&mut self.switches.is_unoptimized, true) {
            return Ok(None);
        }
        self.omissions.push(Diagnostic::note(
            "the counts are of unoptimized code, since Oclgrind cannot run the optimized",
        ));
        self.count_groups(is_quick)
    }

    /// Counts two groups, and decides from that whether there is time for all.
    fn count(&mut self) -> Result<Option<Counts>, WorkerError> {
        let sample = self.count_groups(true)?;
        let items = |step: &Step| step.global.iter().product::<usize>();
        let groups = |step: &Step| items(step) / step.local.iter().flatten().product::<usize>();
        let widest = self.pass.steps.iter().max_by_key(|step| groups(step));
        let (items, groups) = widest.map_or((0, 0), |step| (items(step), groups(step)));
        if groups <= 2 {
            return Ok(sample);
        }
        let instructions = sample.as_ref().map_or(0, |counts| counts.instructions);
        if items <= FULL_ITEMS && instructions.saturating_mul(groups as u64 / 2) <= FULL_INSTRUCTIONS {
            return self.count_groups(false);
        }
        let message = format!(
            "to stay quick, only the first and the last of {} work-groups were checked and counted",
            human::count(groups)
        );
        self.omissions.push(Diagnostic::note(message).hint("with a smaller global size, all groups run"));
        self.switches.is_quick = true;
        self.switches.zeroes_outputs |= self.pass.steps.len() > 1;
        Ok(sample)
    }

    /// The findings, and what the kernels printed or the fault that ended them.
    fn examine(&mut self) -> Result<(Vec<Finding>, Result<String, WorkerError>), WorkerError> {
        let size = self.pass.size() as u64;
        let finds_races = size * RACE_BYTES_PER_BYTE <= host::memory_bytes() / 2;
        if !finds_races {
            let message = format!("races were not looked for: {} of buffers is too much", human::bytes(size));
            self.omissions
                .push(Diagnostic::warning(message).hint("check a smaller size, as with -e 'let n = 64K'"));
        }
        let outline = &self.variant.program.outline;
        let mut functions = self.pass.steps.iter().flat_map(|step| outline.reachable(&step.kernel));
        let mut finds_uninitialized = !functions.any(|function| simulator::loses_track(function.body()));
        let switches = Switches {
            is_unoptimized: true,
            finds_races,
            finds_uninitialized,
            is_patient: self.is_known_to_end,
            ..self.switches
        };
        let mut simulation = self.run(switches)?;
        // The tracking of values breaks down on some right code, such as a call of sincos.
        if finds_uninitialized && simulation.has_broken_down() {
            finds_uninitialized = false;
            simulation = self.run(Switches { finds_uninitialized, ..switches })?;
        }
        if !finds_uninitialized {
            self.omissions.push(Diagnostic::note(
                "uninitialized values were not looked for: Oclgrind cannot track them in this code",
            ));
        }
        let reports = report::parse(&simulation.log);
        if reports.iter().any(|report| report.kind == Kind::Overflow) {
            let message = format!("Oclgrind stopped after {} reports", simulator::MAX_REPORTS);
            self.omissions.push(Diagnostic::note(message).hint("fix these, and check again"));
        }
        let reader =
            Reader { pass: &self.pass, program: &self.variant.program, addresses: &simulation.addresses };
        Ok((reader.findings(&reports), simulation.printed))
    }

    /// Gives a setback if a finding may be the fault of our guesses. With it goes whether it is the setup's.
    fn doubt_guesses(&self, findings: &[Finding]) -> Result<(), (Setback, bool)> {
        for (pass, is_setup) in [(&self.variant.timed, false), (&self.variant.setup, true)] {
            let if_guessed = |stray: Overrun| {
                let name = &self.pass.buffers[stray.buffer].name;
                let buffer = pass
                    .buffers
                    .iter()
                    .position(|buffer| buffer.name == *name && buffer.is_length_guessed)?;
                Some(Overrun { buffer, ..stray })
            };
            let overruns: Vec<_> =
                findings.iter().filter_map(|finding| if_guessed(finding.overrun?)).collect();
            if !overruns.is_empty() {
                let diagnostics = findings.iter().map(|finding| finding.diagnostic.clone()).collect();
                return Err((
                    Setback::Overran(overruns, Failure::Failed(Status::OutOfBounds, diagnostics)),
                    is_setup,
                ));
            }
        }
        let read_outputs: Vec<String> = (self.pass.buffers.iter())
            .filter(|buffer| buffer.is_unstated && buffer.contents.is_none() && buffer.usage.read)
            .map(|buffer| buffer.name.clone())
            .collect();
        if !read_outputs.is_empty() && findings.iter().any(|finding| finding.kind == Kind::Uninitialized) {
            return Err((Setback::ReadFirst(read_outputs), false));
        }
        Ok(())
    }

    fn failure(&self, fault: WorkerError) -> Failure {
        match Failure::of_launch(fault, &self.pass, &self.variant.program, " under Oclgrind") {
            Failure::Failed(Status::Timeout, mut diagnostics) => {
                let hint = "unless a loop never ends, the simulator is just slow: check a smaller size, or raise --timeout";
                Failure::new(Status::Timeout, diagnostics.remove(0).hint(hint))
            }
            Failure::Failed(Status::Crash, mut diagnostics) => {
                let hint = "the simulator itself failed, and the kernel may well be right; `clplay run` still checks its buffers";
                Failure::new(
                    Status::Unsupported,
                    Diagnostic { blame: Blame::Device, ..diagnostics.remove(0) }.hint(hint),
                )
            }
            other => other,
        }
    }
}

/// The setup and the timed steps as one pass.
fn whole_pass(variant: &Variant) -> Pass {
    let mut pass = variant.timed.clone();
    let mut steps = variant.setup.steps.clone();
    for argument in steps.iter_mut().flat_map(|step| &mut step.arguments) {
        if let Argument::Buffer(index) = argument {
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
        step.local = Some(step.global.iter().map(|&side| plan::largest_divisor(side, most)).collect());
    }
    pass
}
