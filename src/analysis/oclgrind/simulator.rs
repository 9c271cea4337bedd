//! One launch under Oclgrind. Each gets a worker of its own, because Oclgrind reads its settings
//! and counts its errors once per process.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::report;
use crate::build::Program;
use crate::device::protocol::{Buffer, Execution, Inspection, Internal, Memory, Source};
use crate::device::{Entry, Limits, Pool, Runtime, WorkerError, WorkerLease};
use crate::host::{Cancel, Scratch};
use crate::plan::Pass;

pub const MAX_REPORTS: usize = 5000;
/// A generous figure for how much longer examining a kernel takes than counting it.
const SLOWDOWN: u32 = 30;

#[derive(Clone, Copy)]
pub struct Oclgrind<'a> {
    pub scratch: &'a Arc<Scratch>,
    pub limits: Limits,
    pub cancel: &'a Cancel,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    /// Runs only the first and the last work-group of each launch.
    pub is_quick: bool,
    /// Starts outputs as zeros, where they would be uninitialized.
    pub zeroes_outputs: bool,
    pub is_unoptimized: bool,
    pub counts: bool,
    pub finds_races: bool,
    pub finds_uninitialized: bool,
    /// The kernels are known to end, so they get the time that examining them takes.
    pub is_patient: bool,
}

pub struct Simulation {
    pub log: String,
    /// The index of the buffer that starts at each address.
    pub addresses: HashMap<u64, usize>,
    /// What the launch printed, or what ended it. The log is worth reading either way.
    pub printed: Result<String, WorkerError>,
}

impl Simulation {
    /// Whether Oclgrind itself crashed or gave up. No kernel's stray access can make it do so.
    pub fn has_broken_down(&self) -> bool {
        self.log.contains(report::FATAL)
            || matches!(&self.printed, Err(WorkerError::Died(exit)) if !exit.cause.is_timeout())
    }
}

/// The runtime that builds and plans for a check where there is no other. `None` if it is not installed.
pub fn runtime() -> Option<Runtime> {
    Some(Runtime::Simulator { library: Runtime::oclgrind_library()?, variables: device_variables() })
}

/// The simulated device takes whatever a common real one does.
fn device_variables() -> Vec<(&'static str, String)> {
    vec![
        ("OCLGRIND_GLOBAL_MEM_SIZE", "4000000000".into()),
        ("OCLGRIND_LOCAL_MEM_SIZE", "65536".into()),
        ("OCLGRIND_MAX_WGSIZE", "1024".into()),
    ]
}

impl Switches {
    fn variables(self, log: &Path) -> Vec<(&'static str, String)> {
        let mut variables = device_variables();
        variables.push(("OCLGRIND_LOG", log.display().to_string()));
        variables.push(("OCLGRIND_MAX_ERRORS", MAX_REPORTS.to_string()));
        for (name, is_on) in [
            ("OCLGRIND_QUICK", self.is_quick),
            ("OCLGRIND_INST_COUNTS", self.counts),
            ("OCLGRIND_DATA_RACES", self.finds_races),
            ("OCLGRIND_UNINITIALIZED", self.finds_uninitialized),
        ] {
            variables.push((name, u8::from(is_on).to_string()));
        }
        variables
    }
}

pub fn simulate(
    oclgrind: &Oclgrind,
    program: &Program,
    pass: &Pass,
    switches: Switches,
) -> Result<Simulation, WorkerError> {
    let log = tempfile::NamedTempFile::new_in(oclgrind.scratch.path())?;
    let library = Runtime::oclgrind_library().unwrap_or_default();
    let runtime = Runtime::Simulator { library, variables: switches.variables(log.path()) };
    let entry = Entry { runtime, info: program.device.clone(), position: 0 };
    let pool = Pool::of_processes(entry, oclgrind.scratch.clone(), None, None);
    let mut limits = oclgrind.limits;
    if switches.is_patient {
        limits.launch = limits.launch.saturating_mul(SLOWDOWN);
    }
    let mut lease = WorkerLease::new(&pool, limits, oclgrind.cancel);

    let mut source = program.source();
    if let Some(option) = program.device.verbose_option() {
        source.options = source.options.replace(option, "");
    }
    // Oclgrind 21.10 builds nothing as OpenCL C 3.0, but has partial groups as 2.0.
    if pass.unroll().iter().any(|launch| launch.uneven_side().is_some()) {
        source.options = source.options.replace("-cl-std=CL3.0", "-cl-std=CL2.0");
    }
    if switches.is_unoptimized {
        source.options += " -cl-opt-disable";
    }
    if switches.counts && source.text.contains("async_work_group") {
        source.text = source.text.between(include_str!("copies.cl"), "");
    }
    lease.load(program.id, || source)?;
    let job = pass.job(program);
    let addresses = if switches.counts { HashMap::new() } else { addresses(&mut lease, &job.buffers)? };
    let inspections = vec![Inspection::new(None); job.buffers.len()];
    let marker = switches.zeroes_outputs.then_some(0);
    let printed =
        lease.execute(Execution { job, marker, is_repeat: false, inspections }).map(|(_, printed)| printed);
    Ok(Simulation {
        log: String::from_utf8_lossy(&std::fs::read(log.path())?).into_owned(),
        addresses,
        printed,
    })
}

/// Oclgrind reports addresses, so a kernel of ours asks where each buffer lies.
fn addresses(lease: &mut WorkerLease, buffers: &[Buffer]) -> Result<HashMap<u64, usize>, WorkerError> {
    let (indices, linear): (Vec<usize>, Vec<_>) =
        buffers.iter().cloned().enumerate().filter(|(_, buffer)| buffer.memory == Memory::Linear).unzip();
    if linear.is_empty() {
        return Ok(HashMap::new());
    }
    let params: String = (0..linear.len()).map(|at| format!("global char *b{at}, ")).collect();
    let stores: String = (0..linear.len()).map(|at| format!("out[{at}] = (ulong)b{at}; ")).collect();
    let text = format!("kernel void locate({params}global ulong *out) {{ {stores}}}");
    let found = lease.query(Source::internal(Internal::Addresses, text), "locate", &linear, linear.len())?;
    Ok(found.into_iter().zip(indices).collect())
}
