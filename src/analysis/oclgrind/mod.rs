//! Runs a variant under Oclgrind, a simulator that sees every memory access.
//!
//! Counts come from the optimized code. Findings come from unoptimized code, because an optimizer
//! may assume that undefined behaviour never happens, and remove the evidence.

mod calls;
mod counts;
mod findings;
mod launches;
mod report;
mod simulator;

use std::collections::HashMap;
use std::sync::Arc;

use findings::{Finding, Reader};
use launches::{both_passes, group_weight, groups, items, items_by_kernel};
use report::Kind;
pub use simulator::runtime;
use simulator::{Simulation, Switches};

use crate::device::protocol::{Launch, Overrun, Step};
use crate::device::{Limits, Scratch, WorkerError, WorkerLease};
use crate::diagnostic::{Blame, Diagnostic};
use crate::host::{self, Cancel};
use crate::plan::{Misfit, Pass, Plan};
use crate::results::{Counts, Inspection, Status, VariantResult};
use crate::run::{Attempt, Occasion, VariantError, Verification, Verifier};
use crate::text::human;

/// The simulator is hundreds of times slower than a CPU. Past this many work-items in a launch, or
/// instructions in all, it runs only the first and the last group of each launch.
const FULL_ITEMS: usize = 1 << 14;
const FULL_INSTRUCTIONS: u64 = 2 << 20;
const LAUNCHES_PER_KERNEL: usize = 8;
/// What the search for races takes of the host's memory, for each byte of a buffer.
const RACE_BYTES_PER_BYTE: u64 = 64;

pub struct Oclgrind<'a> {
    pub scratch: &'a Arc<Scratch>,
    pub limits: Limits,
    pub cancel: &'a Cancel,
}

impl Verifier for Oclgrind<'_> {
    /// The leased worker is left alone, since each simulation needs a process of its own.
    fn verify(&self, _: &mut WorkerLease, attempt: Attempt) -> Verification {
        let result = VariantResult { plan: Some(attempt.plan.clone()), ..attempt.unverified.clone() };
        match Check::new(self, &attempt.plan).complete(result.clone()) {
            Ok(result) => Verification { result, error: None },
            Err(error) => Verification { result, error: Some(error) },
        }
    }

    fn reads_outputs(&self) -> bool {
        false
    }
}

struct Check<'a> {
    oclgrind: &'a Oclgrind<'a>,
    plan: &'a Plan,
    /// The setup and the timed steps as one pass, and its launches.
    pass: Pass,
    launches: Vec<Launch>,
    /// For each kernel, the work-items of all its launches over those of the ones that are simulated.
    launch_weights: HashMap<String, f64>,
    /// What counting and examining have in common.
    switches: Switches,
    is_known_to_end: bool,
    /// Tells the user what was left out.
    omissions: Vec<Diagnostic>,
    inspection: Inspection,
}

impl<'a> Check<'a> {
    fn new(oclgrind: &'a Oclgrind<'a>, plan: &'a Plan) -> Self {
        let (mut pass, mut launches) = both_passes(plan);
        let (all, all_items) = (launches.len(), items_by_kernel(&launches));
        let mut seen: HashMap<String, usize> = HashMap::new();
        launches.retain(|launch| {
            let count = seen.entry(launch.kernel.clone()).or_default();
            *count += 1;
            *count <= LAUNCHES_PER_KERNEL
        });
        let launch_weights = (items_by_kernel(&launches).into_iter())
            .map(|(kernel, items)| (kernel.clone(), all_items[&kernel] / items))
            .collect();
        pass.steps = launches.iter().cloned().map(Step::Launch).collect();
        let (mut switches, mut omissions) = (Switches::default(), Vec::new());
        if launches.len() < all {
            omissions.push(Diagnostic::note(format!(
                "to stay quick, only {} of {all} launches were checked, the first of each kernel; \
                 the counts are scaled up from those",
                launches.len()
            )));
            // What is left out would leave holes for later steps to read.
            switches.zeroes_outputs = true;
        }
        let inspection = Inspection {
            has_findings: false,
            covers_races: true,
            covers_uninitialized: true,
            is_sampled: launches.len() < all,
        };
        Self {
            oclgrind,
            plan,
            pass,
            launches,
            launch_weights,
            switches,
            is_known_to_end: false,
            omissions,
            inspection,
        }
    }

    /// Adds what the simulator finds to the result.
    fn complete(mut self, mut result: VariantResult) -> Result<VariantResult, VariantError> {
        result.counts = self.count().map_err(|error| self.explain(error))?;
        let (findings, printed) = self.examine().map_err(|error| self.explain(error))?;
        self.doubt_guesses(&findings)?;
        result.inspection = Some(Inspection { has_findings: !findings.is_empty(), ..self.inspection });
        result.status = findings.first().map_or(Status::Ok, Finding::status);
        result.diagnostics.extend(findings.into_iter().map(|finding| finding.diagnostic));
        match printed {
            Ok(printed) => result.printf = printed,
            Err(error) => self.explain(error).apply_to(&mut result, Misfit::SwitchedOff),
        }
        result.diagnostics.extend(self.omissions);
        Ok(result)
    }

    fn run(&self, switches: Switches) -> Result<Simulation, WorkerError> {
        simulator::simulate(self.oclgrind, &self.plan.program, &self.pass, switches)
    }

    /// What was printed, with the tables of counts.
    fn count_groups(&mut self, is_quick: bool) -> Result<Option<String>, WorkerError> {
        let simulation =
            self.run(Switches { is_quick, counts: true, zeroes_outputs: true, ..self.switches })?;
        if !simulation.has_broken_down() {
            let printed = simulation.printed?;
            self.is_known_to_end = true;
            return Ok(Some(printed));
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
        let read = |printed: &Option<String>, weights: Vec<f64>| counts::read(printed.as_ref()?, &weights);
        let sample = self.count_groups(true)?;
        let widest = self.launches.iter().max_by_key(|launch| groups(launch));
        let (items, groups) = widest.map_or((0, 0), |launch| (items(launch), groups(launch)));
        if groups <= 2 {
            return Ok(read(&sample, self.weights(false)));
        }
        let in_all_groups = read(&sample, self.launches.iter().map(group_weight).collect());
        if items <= FULL_ITEMS && in_all_groups.is_none_or(|counts| counts.instructions <= FULL_INSTRUCTIONS)
        {
            return Ok(read(&self.count_groups(false)?, self.weights(false)));
        }
        let message = format!(
            "to stay quick, only the first and the last of {} work-groups were checked; \
             the counts are scaled up from those",
            human::count(groups)
        );
        self.omissions.push(Diagnostic::note(message).hint("with a smaller global size, all groups run"));
        self.switches.is_quick = true;
        self.inspection.is_sampled = true;
        self.switches.zeroes_outputs |= self.launches.len() > 1;
        Ok(read(&sample, self.weights(true)))
    }

    /// For each launch, how many times its counts go into those of the whole run.
    fn weights(&self, is_quick: bool) -> Vec<f64> {
        let weight = |launch: &Launch| {
            self.launch_weights[&launch.kernel] * if is_quick { group_weight(launch) } else { 1.0 }
        };
        self.launches.iter().map(weight).collect()
    }

    /// The findings, and what the kernels printed or the error that ended them.
    fn examine(&mut self) -> Result<(Vec<Finding>, Result<String, WorkerError>), WorkerError> {
        let size = self.pass.size() as u64;
        let finds_races = size * RACE_BYTES_PER_BYTE <= host::memory_bytes() / 2;
        if !finds_races {
            let message = format!("races were not looked for: {} of buffers is too much", human::bytes(size));
            self.omissions
                .push(Diagnostic::warning(message).hint("check a smaller size, as with -e 'let n = 64K'"));
        }
        let tree = &self.plan.program.tree;
        let mut functions = self.launches.iter().flat_map(|launch| tree.reachable(&launch.kernel));
        let mut finds_uninitialized =
            !functions.any(|function| simulator::loses_track(tree.tokens_of(function)));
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
        self.inspection.covers_races = finds_races;
        self.inspection.covers_uninitialized = finds_uninitialized;
        let reports = report::parse(&simulation.log);
        if reports.iter().any(|report| report.kind == Kind::Overflow) {
            let message = format!("Oclgrind stopped after {} reports", simulator::MAX_REPORTS);
            self.omissions.push(Diagnostic::note(message).hint("fix these, and check again"));
        }
        let reader =
            Reader { pass: &self.pass, program: &self.plan.program, addresses: &simulation.addresses };
        Ok((reader.findings(&reports), simulation.printed))
    }

    /// Gives an error if a finding may be the fault of our guesses.
    fn doubt_guesses(&self, findings: &[Finding]) -> Result<(), VariantError> {
        let setup = self.plan.setup.iter().map(|setup| (setup, true));
        for (pass, is_in_setup) in [(&self.plan.timed, false)].into_iter().chain(setup) {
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
                return Err(VariantError::Overran { overruns, is_in_setup, diagnostics });
            }
        }
        let read_outputs: Vec<String> = (self.pass.buffers.iter())
            .filter(|buffer| buffer.is_unstated && buffer.contents.is_none() && buffer.usage.read)
            .map(|buffer| buffer.name.clone())
            .collect();
        if !read_outputs.is_empty() && findings.iter().any(|finding| finding.kind == Kind::Uninitialized) {
            return Err(VariantError::ReadFirst(read_outputs));
        }
        Ok(())
    }

    fn explain(&self, error: WorkerError) -> VariantError {
        match VariantError::of_launch(error, &self.pass, &self.plan.program, Occasion::Simulation("Oclgrind"))
        {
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
}
