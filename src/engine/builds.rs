//! Builds programs and resolves their signatures, remembering both across runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::faults::Failure;
use super::pool::Lane;
use crate::build::{Bundle, Compiled, Probe, Program, Signature};
use crate::data::{Scalar, SharedBytes, Type};
use crate::device::protocol::{
    Argument, Buffer, Built, CANARY, DeviceInfo, DriverError, Inspection, Job, KernelInfo, Launch, MARKER,
    Memory, Source, Step,
};
use crate::device::supervisor::WorkerError;
use crate::diagnostic::{Diagnostic, Result};

/// Entries are small. Past this many, all are forgotten at once.
const REMEMBERED: usize = 4096;

pub type Signatures = Vec<(KernelInfo, Result<Signature>)>;

#[derive(Default)]
pub struct Builds {
    /// Only the first build of a program has a true log: drivers' caches give none, or an old one.
    compiled: Mutex<HashMap<u64, Arc<Compiled>>>,
    probed: Mutex<HashMap<u64, Vec<u64>>>,
    compiles: Mutex<(usize, Duration)>,
}

fn remember<T>(map: &Mutex<HashMap<u64, T>>, id: u64, value: T) {
    let mut map = map.lock();
    if map.len() >= REMEMBERED {
        map.clear();
    }
    map.insert(id, value);
}

/// NVIDIA reports a group size of 256 for every kernel, though it launches larger groups where the
/// registers allow, and adds up to 4 bytes of its own to the local memory.
fn correct_nvidia(kernel: &mut KernelInfo, device: &DeviceInfo) {
    kernel.max_group = device.max_group;
    kernel.local_memory -= kernel.local_memory % 8;
}

impl Builds {
    pub fn knows(&self, program: &Program) -> bool {
        self.compiled.lock().contains_key(&program.id)
    }

    /// The number of compiles since the last reset, and their time.
    pub fn compiles(&self) -> (usize, Duration) {
        *self.compiles.lock()
    }

    pub fn reset_count(&self) {
        *self.compiles.lock() = (0, Duration::ZERO);
    }

    fn compile(&self, lane: &mut Lane, program: &Program) -> Result<Arc<Compiled>, WorkerError> {
        if let Some(known) = self.compiled.lock().get(&program.id) {
            return Ok(known.clone());
        }
        let mut built = lane.build(program.source())?;
        if let Some(source) = program.source_for_signatures().filter(|_| built.failure.is_none()) {
            for described in lane.build(source)?.kernels {
                let own =
                    built.kernels.iter_mut().find(|own| own.name == described.name && !own.params.is_empty());
                own.into_iter().for_each(|own| own.params.clone_from(&described.params));
            }
        }
        if program.device.is_nvidia() {
            built.kernels.iter_mut().for_each(|kernel| correct_nvidia(kernel, &program.device));
        }
        Ok(self.record(program, built))
    }

    fn record(&self, program: &Program, built: Built) -> Arc<Compiled> {
        let compiled = Arc::new(Compiled::new(program, built));
        remember(&self.compiled, program.id, compiled.clone());
        let mut compiles = self.compiles.lock();
        *compiles = (compiles.0 + 1, compiles.1 + Duration::from_nanos(compiled.ns));
        compiled
    }

    /// If anything goes wrong, the members are left to be built one by one.
    pub fn build_bundle(&self, lane: &mut Lane, bundle: &Arc<Bundle>) {
        for (member, built) in
            bundle.members.iter().zip(lane.build_bundle(bundle).ok().flatten().unwrap_or_default())
        {
            self.record(member, built);
        }
    }

    /// The program comes back changed if it builds only as a newer OpenCL C.
    pub fn build(
        &self,
        lane: &mut Lane,
        program: &Arc<Program>,
    ) -> Result<(Arc<Program>, Arc<Compiled>), Failure> {
        let compiled = self.compile(lane, program).map_err(Failure::of_build)?;
        if let Some(modern) =
            compiled.failure.as_ref().and_then(|_| program.modernized(&compiled.log(program)))
        {
            let retried = self.compile(lane, &modern).map_err(Failure::of_build)?;
            if retried.failure.is_none() {
                return Ok((Arc::new(modern), retried));
            }
        }
        Ok((program.clone(), compiled))
    }

    pub fn signatures(
        &self,
        lane: &mut Lane,
        program: &Program,
        compiled: &Compiled,
    ) -> Result<Signatures, Failure> {
        let probe = Probe::new(program, &compiled.kernels);
        let mut answers = Vec::new();
        if probe.len() > 0 {
            let source = probe.source(program);
            let known = self.probed.lock().get(&source.id).cloned();
            answers = match known {
                Some(answers) => answers,
                None => {
                    let id = source.id;
                    let answers =
                        ask(lane, source, Probe::KERNEL, &[], probe.len()).map_err(|fault| match fault {
                            WorkerError::Refused(DriverError::System(log), _) => unknown_layout(&log),
                            other => Failure::of_build(other),
                        })?;
                    remember(&self.probed, id, answers.clone());
                    answers
                }
            };
        }
        Ok(compiled
            .kernels
            .iter()
            .map(|kernel| (kernel.clone(), probe.signature(kernel, &answers)))
            .collect())
    }
}

/// The probe's kernel did not build.
fn unknown_layout(log: &str) -> Failure {
    let cause = log
        .lines()
        .find_map(|line| Some(line.split_once("error: ")?.1))
        .unwrap_or("the compiler gives no reason");
    let message = format!("cannot work out the layout of the kernels' parameter types: {cause}");
    Failure::invalid(Diagnostic::input(message).hint("declare them with plain typedefs and structs"))
}

/// Runs one work-item of a kernel of our own that takes `given` buffers and then writes `count` numbers.
pub fn ask(
    lane: &mut Lane,
    source: Source,
    kernel: &str,
    given: &[Buffer],
    count: usize,
) -> Result<Vec<u64>, WorkerError> {
    let program = source.id;
    lane.load(program, || source)?;
    let answers = SharedBytes::new(count * size_of::<u64>())?;
    let out = Buffer {
        name: "(answers)".into(),
        ty: Type::Scalar(Scalar::ULong),
        shape: vec![count],
        memory: Memory::Linear,
        contents: None,
        may_change: true,
        restore: false,
    };
    let buffers = [given, &[out]].concat();
    let inspections = (0..buffers.len())
        .map(|at| Inspection {
            result: answers.name().filter(|_| at == given.len()),
            canary: CANARY,
            flush_alignment: None,
        })
        .collect();
    let step = Step {
        kernel: kernel.into(),
        stage: 0,
        global: vec![1],
        local: None,
        offset: None,
        arguments: (0..buffers.len()).map(Argument::Buffer).collect(),
    };
    let marker = given.is_empty().then_some(MARKER);
    lane.launch(Launch {
        job: Job { program, buffers, steps: vec![step], needs_device_queue: false },
        marker,
        is_repeat: false,
        inspections,
    })?;
    Ok(bytemuck::cast_slice(&answers).to_vec())
}
