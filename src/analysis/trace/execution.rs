//! Runs one job of a program or of its copy, and reads the wanted buffers back.

use std::sync::Arc;
use std::time::Duration;

use super::error::TraceError;
use crate::data::{Array, SharedBytes};
use crate::device::WorkerLease;
use crate::device::protocol::{Buffer, Event, EventKind, Execution, Inspection, Job, Memory};
use crate::host::self_timing;

/// For each buffer of the job, its result if that was asked for and the run has changed it.
pub type Outputs = Vec<Option<Arc<Array>>>;

/// Also gives what the kernels have printed. The `marker` is as in an [`Execution`].
pub fn execute(
    lease: &mut WorkerLease,
    job: Job,
    marker: Option<u8>,
    is_wanted: impl Fn(usize) -> bool,
) -> Result<(Outputs, String), TraceError> {
    if !lease.device().runs_instrumented_copies() {
        return Err(TraceError::Miscompiled);
    }
    let buffers = job.buffers.clone();
    let room_for = |(at, buffer): (usize, &Buffer)| {
        let is_readable = buffer.may_change && buffer.memory != Memory::Pipe;
        (is_readable && is_wanted(at)).then(|| SharedBytes::new(buffer.size())).transpose()
    };
    let room: Vec<_> = buffers.iter().enumerate().map(room_for).collect::<Result<_, _>>()?;
    let inspections = room.iter().map(|bytes| Inspection::new(bytes.as_ref().and_then(SharedBytes::name)));
    let execution = Execution { job, marker, is_repeat: false, inspections: inspections.collect() };
    let (executed, printed) = lease.execute(execution).inspect_err(|_| lease.replace_worker())?;
    if lease.device().generates_code_at_launch() {
        self_timing::record("trace-build", time_before_starts(&executed.events));
    }
    if !executed.overruns.is_empty() {
        lease.replace_worker();
        return Err(TraceError::Strayed);
    }
    let mut outputs = Vec::new();
    for ((buffer, bytes), effect) in buffers.into_iter().zip(room).zip(executed.effects) {
        let stored = if effect.is_stored { bytes } else { None };
        outputs.push(stored.map(|bytes| Arc::new(Array::new(buffer.ty, buffer.shape, bytes))));
    }
    Ok((outputs, printed))
}

/// How long the launches have waited to start, with nothing ahead of them.
fn time_before_starts(events: &[Event]) -> Duration {
    let (mut waited, mut last_end) = (0, 0);
    for event in events.iter().filter(|event| event.kind == EventKind::Kernel) {
        waited += event.start.saturating_sub(event.queued.max(last_end));
        last_end = event.end;
    }
    Duration::from_nanos(waited)
}
