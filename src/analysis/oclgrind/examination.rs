//! The two simulations of one plan, cut down to what there is time for.
//!
//! Counts come from the optimized code. Findings come from unoptimized code, because an optimizer
//! may assume that undefined behaviour never happens, and remove the evidence.

use std::collections::HashMap;

use super::counts;
use super::findings::{Finding, Reader};
use super::launches::{both_passes, group_weight, groups, items, items_by_kernel};
use super::report::{self, Kind};
use super::simulator::{self, Oclgrind, Simulation, Switches};
use super::trust::{self, OwnCheck};
use crate::device::WorkerError;
use crate::device::protocol::{self, Launch};
use crate::diagnostic::Diagnostic;
use crate::host;
use crate::plan::{Pass, Plan};
use crate::results::{Counts, Inspection};
use crate::text::human;

/// The simulator is hundreds of times slower than a CPU. Past this many work-items in a launch, or
/// instructions in all, it runs only the first and the last group of each launch.
const FULL_ITEMS: usize = 1 << 14;
const FULL_INSTRUCTIONS: u64 = 2 << 20;
const LAUNCHES_PER_KERNEL: usize = 8;
/// What the search for races takes of the host's memory, for each byte of a buffer.
const RACE_BYTES_PER_BYTE: u64 = 64;

pub struct Examined {
    pub findings: Vec<Finding>,
    /// What the kernels printed, or the error that ended them.
    pub printed: Result<String, WorkerError>,
}

pub struct Examination<'a> {
    oclgrind: &'a Oclgrind<'a>,
    plan: &'a Plan,
    /// The setup and the timed steps as one pass, and its launches.
    pub pass: Pass,
    launches: Vec<Launch>,
    /// For each kernel, the work-items of all its launches over those of the ones that are simulated.
    launch_weights: HashMap<String, f64>,
    /// What counting and examining have in common.
    switches: Switches,
    is_known_to_end: bool,
    /// Tells the user what was left out.
    pub omissions: Vec<Diagnostic>,
    pub inspection: Inspection,
}

impl<'a> Examination<'a> {
    pub fn new(oclgrind: &'a Oclgrind<'a>, plan: &'a Plan) -> Self {
        let (mut pass, launches) = both_passes(plan);
        let (all, all_items) = (launches.len(), items_by_kernel(&launches));
        let mut seen: HashMap<String, usize> = HashMap::new();
        pass.steps = protocol::relaunch(&pass.steps, |position| {
            let count = seen.entry(launches[position].kernel.clone()).or_default();
            *count += 1;
            (*count <= LAUNCHES_PER_KERNEL).then(|| launches[position].clone())
        });
        let launches = pass.unroll();
        let launch_weights = (items_by_kernel(&launches).into_iter())
            .map(|(kernel, items)| (kernel.clone(), all_items[&kernel] / items))
            .collect();
        let (mut switches, mut omissions) = (Switches::default(), Vec::new());
        if launches.len() < all {
            omissions.push(Diagnostic::note(format!(
                "to stay quick, Oclgrind ran only {} of {all} launches, the first of each kernel; \
                 the counts are scaled up from those",
                launches.len()
            )));
            // What is left out would leave holes for later steps to read.
            switches.zeroes_outputs = true;
        }
        let inspection = Inspection {
            has_findings: false,
            has_race: false,
            covers_races: true,
            covers_uninitialized: true,
            covers_unwritten_local_memory: false,
            is_partial: launches.len() < all,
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
    pub fn count(&mut self) -> Result<Option<Counts>, WorkerError> {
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
            "to stay quick, Oclgrind ran only the first and the last of {} work-groups; \
             the counts are scaled up from those",
            human::count(groups)
        );
        self.omissions.push(Diagnostic::note(message).hint("with a smaller global size, it runs them all"));
        self.switches.is_quick = true;
        self.inspection.is_partial = true;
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

    /// Whether there is the memory to look for races.
    pub fn can_find_races(&self) -> bool {
        self.pass.size() as u64 * RACE_BYTES_PER_BYTE <= host::memory_bytes() / 2
    }

    pub fn examine(&mut self, finds_races: bool, own_check: OwnCheck) -> Result<Examined, WorkerError> {
        let mut finds_uninitialized = !trust::loses_track(self.plan);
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
                "Oclgrind has not looked for unset values, as it cannot track them in this code",
            ));
        }
        self.inspection.covers_races = finds_races;
        self.inspection.covers_uninitialized = finds_uninitialized;
        let mut reports = report::parse(&simulation.log);
        if reports.iter().any(|report| report.kind == Kind::Overflow) {
            let message = format!("Oclgrind stopped after {} reports", simulator::MAX_REPORTS);
            self.omissions.push(Diagnostic::note(message).hint("fix these, and check again"));
        }
        reports.retain(|report| !trust::is_false_alarm(report, &self.plan.program, own_check));
        let reader =
            Reader { pass: &self.pass, program: &self.plan.program, addresses: &simulation.addresses };
        Ok(Examined { findings: reader.findings(&reports), printed: simulation.printed })
    }
}
