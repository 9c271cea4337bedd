//! One launch under Oclgrind. Each gets a worker of its own, because Oclgrind reads its settings
//! and counts its errors once per process.

use std::collections::HashMap;
use std::path::Path;

use super::{Oclgrind, report};
use crate::build::Program;
use crate::device::protocol::{Buffer, Execution, Inspection, Internal, Memory, Source};
use crate::device::{self, Entry, Package, Pool, Runtime, WorkerError, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Pass;
use crate::source::Token;

pub const MAX_REPORTS: usize = 5000;
/// A generous figure for how much longer examining a kernel takes than counting it.
const SLOWDOWN: u32 = 30;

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

/// Whether the code has something whose result Oclgrind takes for uninitialized: a strided copy, or
/// a swizzle that picks a lane beyond its own length, as `.hi` and `.zw` do.
pub fn loses_track(code: &[Token]) -> bool {
    let reaches_beyond = |name: &str| {
        let lanes: Option<Vec<usize>> = match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|digit| Some(digit.to_digit(16)? as usize)).collect(),
            None => name.chars().map(|letter| "xyzw".find(letter)).collect(),
        };
        lanes.is_some_and(|lanes| lanes.len() > 1 && lanes.iter().any(|&lane| lane >= lanes.len()))
    };
    let mut members = code.windows(2).filter(|pair| pair[0].is(".")).map(|pair| pair[1].spelling());
    members.any(|name| matches!(name, "hi" | "odd" | "even") || reaches_beyond(name))
        || code.iter().any(|token| token.is("async_work_group_strided_copy"))
}

/// The runtime that builds and plans for a check.
pub fn runtime() -> Result<Runtime> {
    let library = Runtime::oclgrind_library().ok_or_else(|| {
        Diagnostic::device("checking needs Oclgrind, which is not installed")
            .hint(device::install_command(&[Package::Oclgrind]))
    })?;
    Ok(Runtime::Simulator { library, variables: device_variables() })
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
    let pool = Pool::of_processes(entry, oclgrind.scratch.clone(), None);
    let mut limits = oclgrind.limits;
    if switches.is_patient {
        limits.launch = limits.launch.saturating_mul(SLOWDOWN);
    }
    let mut lease = WorkerLease::new(&pool, limits, oclgrind.cancel);

    let mut source = program.source();
    if switches.is_unoptimized {
        source.options += " -cl-opt-disable";
    }
    if switches.counts && source.text.contains("async_work_group") {
        source.text.insert_str(0, include_str!("copies.cl"));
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
