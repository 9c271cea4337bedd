//! Builds programs and resolves their signatures, remembering both across runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::predefined::{self, Questions};
use super::{Bundle, Compiled, Interface, Probe, Program, standard};
use crate::device::protocol::{Built, DriverError};
use crate::device::{WorkerError, WorkerLease};
use crate::diagnostic::Result;
use crate::source::Predefined;

/// Entries are small. Past this many, all are forgotten at once.
const REMEMBERED: usize = 4096;
/// An answer can switch on code that raises new questions.
const MOST_QUERIES: usize = 8;

/// A program, and what the compiler made of it.
#[derive(Clone, Debug)]
pub struct Build {
    pub program: Arc<Program>,
    pub compiled: Arc<Compiled>,
}

/// How many programs had to be compiled, and how long the compiler took over them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compiles {
    pub count: usize,
    pub time: Duration,
}

#[derive(Default)]
pub struct BuildCache {
    /// Only the first build of a program has a true log: drivers' caches give none, or an old one.
    compiled: Mutex<HashMap<u64, Arc<Compiled>>>,
    probed: Mutex<HashMap<u64, Vec<u64>>>,
    predefined: Mutex<HashMap<u64, Predefined>>,
    compiles: Mutex<Compiles>,
}

fn remember<T>(map: &Mutex<HashMap<u64, T>>, id: u64, value: T) {
    let mut map = map.lock();
    if map.len() >= REMEMBERED {
        map.clear();
    }
    map.insert(id, value);
}

impl BuildCache {
    pub fn knows(&self, program: &Program) -> bool {
        self.known(program).is_some()
    }

    fn known(&self, program: &Program) -> Option<Arc<Compiled>> {
        self.compiled.lock().get(&program.id).filter(|known| known.holds_for(program)).cloned()
    }

    /// Since the last reset.
    pub fn compiles(&self) -> Compiles {
        *self.compiles.lock()
    }

    pub fn reset_count(&self) {
        *self.compiles.lock() = Compiles::default();
    }

    /// The program comes back changed if the compiler's own macros matter to it, or if it needs
    /// another OpenCL C.
    pub fn build(&self, lease: &mut WorkerLease, program: &Arc<Program>) -> Result<Build, WorkerError> {
        let build = match self.build_as_it_is(lease, program.clone()) {
            Err(WorkerError::Died(exit)) if !exit.cause.is_timeout() => {
                match standard::after_crash(program) {
                    Some(other) => self.build_as_it_is(lease, Arc::new(other))?,
                    None => return Err(WorkerError::Died(exit)),
                }
            }
            build => build?,
        };
        if build.compiled.failure.is_some()
            && let Some(other) = standard::after_failure(&build.program, &build.compiled)
        {
            let retried = self.build_as_it_is(lease, Arc::new(other))?;
            if standard::is_better((&retried.program, &retried.compiled), (&build.program, &build.compiled)) {
                return Ok(retried);
            }
        }
        Ok(build)
    }

    fn build_as_it_is(&self, lease: &mut WorkerLease, program: Arc<Program>) -> Result<Build, WorkerError> {
        let program = self.with_predefined(lease, program)?;
        if let Some(safer) = standard::before_building(&program) {
            return self.build_as_it_is(lease, Arc::new(safer));
        }
        let compiled = match &program.unit.notes.refusal {
            Some(_) => Arc::new(Compiled::refused()),
            None => self.compile(lease, &program)?,
        };
        Ok(Build { program, compiled })
    }

    fn with_predefined(
        &self,
        lease: &mut WorkerLease,
        mut program: Arc<Program>,
    ) -> Result<Arc<Program>, WorkerError> {
        if !predefined::are_in_doubt(&program) {
            return Ok(program);
        }
        for round in 0..MOST_QUERIES {
            let key = predefined::key(&program);
            let mut known = self.predefined.lock().get(&key).cloned().unwrap_or_default();
            match Questions::new(&program, &known) {
                Some(questions) => {
                    match lease.query(questions.source(&program), Questions::KERNEL, &[], questions.len()) {
                        Ok(numbers) => known.extend(questions.answers(&numbers)),
                        // Such as for a wrong option, which the real build will tell of.
                        Err(WorkerError::Driver(DriverError::Build { .. }, _)) => break,
                        Err(error) => return Err(error),
                    }
                }
                None if round > 0 => break,
                None => {}
            }
            remember(&self.predefined, key, known.clone());
            program = Arc::new(program.with_predefined(known));
        }
        Ok(program)
    }

    /// If anything goes wrong, the members are left to be built one by one.
    pub fn build_bundle(&self, lease: &mut WorkerLease, bundle: &Bundle) {
        let joint = Arc::new(bundle.source());
        if let Ok(built) = lease.build(joint.source.clone())
            && let Some(parts) = bundle.split(&built)
            && lease.split(&joint).is_ok()
        {
            for (member, built) in bundle.members.iter().zip(parts) {
                self.record(member, built);
            }
        }
    }

    fn compile(&self, lease: &mut WorkerLease, program: &Program) -> Result<Arc<Compiled>, WorkerError> {
        if let Some(known) = self.known(program) {
            return Ok(known);
        }
        let mut built = lease.build(program.source())?;
        if built.failure.is_none()
            && let Some(source) = program.source_for_signatures()
        {
            let described = lease.build(source)?.kernels;
            for kernel in built.kernels.iter_mut().filter(|kernel| !kernel.params.is_empty()) {
                if let Some(copy) = described.iter().find(|copy| copy.name == kernel.name) {
                    kernel.params.clone_from(&copy.params);
                }
            }
        }
        Ok(self.record(program, built))
    }

    fn record(&self, program: &Program, mut built: Built) -> Arc<Compiled> {
        built.kernels.iter_mut().for_each(|kernel| program.device.correct_kernel_info(kernel));
        if !built.is_from_cache {
            let mut compiles = self.compiles.lock();
            compiles.count += 1;
            compiles.time += Duration::from_nanos(built.ns);
        }
        let compiled = Arc::new(Compiled::new(program, built));
        remember(&self.compiled, program.id, compiled.clone());
        compiled
    }

    /// Asks the device for the layout of any parameter types that are not built in.
    pub fn interface(&self, lease: &mut WorkerLease, build: &Build) -> Result<Interface, WorkerError> {
        let kernels = &build.compiled.kernels;
        let probe = Probe::new(&build.program, kernels);
        let answers = if probe.len() > 0 { self.ask(lease, &probe, &build.program)? } else { Vec::new() };
        Ok(probe.interface(&build.program, kernels, &answers))
    }

    fn ask(
        &self,
        lease: &mut WorkerLease,
        probe: &Probe,
        program: &Program,
    ) -> Result<Vec<u64>, WorkerError> {
        let source = probe.source(program);
        let id = source.id;
        if let Some(known) = self.probed.lock().get(&id) {
            return Ok(known.clone());
        }
        let answers = lease.query(source, Probe::KERNEL, &[], probe.len())?;
        remember(&self.probed, id, answers.clone());
        Ok(answers)
    }
}
