//! Which of a kernel's libraries PoCL runs for a launch.
//!
//! It makes one for each local size, for large and small ranges, and for launches with and without an offset.
//! Each is in a folder like `KERNEL/64-1-1-goffs0-smallgrid`, and the cache brings back those of earlier starts.

use std::path::Path;

use crate::device::WorkerLease;
use crate::device::protocol::{Execution, Internal, Job, Launch, MARKER, Source, Step};
use crate::text::human;

/// The folder of the library that suits any launch. It is all there is of a kernel that was never launched.
const GENERIC: &str = "0-0-0";
const PROBE: &str = "probe";

/// The name of the launch's folder, among those in `kernel_folder`.
pub fn launch_folder(lease: &mut WorkerLease, kernel_folder: &Path, launch: &Launch) -> String {
    let mut candidates = candidates(kernel_folder, launch);
    if candidates.len() > 1 {
        let probed = probe(lease, launch);
        candidates.retain(|name| Some(name) == probed.as_ref());
    }
    candidates.pop().unwrap_or_else(|| GENERIC.into())
}

fn candidates(kernel_folder: &Path, launch: &Launch) -> Vec<String> {
    let size =
        |local: &Vec<usize>| human::join((0..3).map(|at| local.get(at).copied().unwrap_or(1)), "-") + "-";
    let start = launch.local.as_ref().map(size).unwrap_or_default();
    let folders = std::fs::read_dir(kernel_folder).into_iter().flatten().flatten();
    let names =
        folders.filter(|own| own.path().is_dir()).filter_map(|own| own.file_name().into_string().ok());
    names.filter(|name| !name.starts_with(GENERIC) && format!("{name}-").starts_with(&start)).collect()
}

/// OpenCL does not say what the driver has chosen. But an empty kernel that is launched alike gets a folder of
/// the same name, and has no other if it is new.
fn probe(lease: &mut WorkerLease, launch: &Launch) -> Option<String> {
    let text = format!("kernel void {PROBE}(void) {{ (void){}u; }}", fastrand::u32(..));
    let source = Source::internal(Internal::RangeProbe, text);
    let program = source.id;
    lease.rebuild(source).ok()?;
    let alike = Launch { kernel: PROBE.into(), stage: 0, arguments: Vec::new(), ..launch.clone() };
    let job = Job {
        program,
        buffers: Vec::new(),
        steps: vec![Step::Launch(alike)],
        needs_device_queue: false,
        values: None,
    };
    lease.execute(Execution { job, marker: Some(MARKER), is_repeat: false, inspections: Vec::new() }).ok()?;
    candidates(&lease.binary(program).ok()?.folder?.join(PROBE), launch).pop()
}
