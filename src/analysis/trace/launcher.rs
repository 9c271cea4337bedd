//! Runs a plan's steps, with the instrumented copy or with the plain program.

use std::sync::Arc;
use std::time::Duration;

use super::error::TraceError;
use super::grid::Grid;
use super::log::{Layout, Log, Thinning};
use super::sample::Sample;
use crate::data::{Array, SharedBytes};
use crate::device::WorkerLease;
use crate::device::protocol::{
    Argument, Buffer, Event, EventKind, Execution, Inspection, Job, Launch, MARKER, Memory, Source, Step,
};
use crate::host::self_timing;
use crate::plan::{Pass, Plan};

/// As in `runtime.cl`.
const FROM_HOST: u32 = 1 << 31;
const LARGEST_LOG: usize = 256 << 20;

/// For each buffer of the job, its result if that was asked for and the run has changed it.
pub type Outputs = Vec<Option<Arc<Array>>>;

pub struct Launcher<'a, 'b> {
    pub lease: &'a mut WorkerLease<'b>,
    pub plan: &'a Plan,
    pub source: Source,
    pub sites: usize,
}

impl<'a> Launcher<'a, '_> {
    /// Runs the timed `launches`. Only a run that keeps events reads the outputs back.
    pub fn trace(
        &mut self,
        launches: &[Launch],
        sample: &Sample,
        thinning: &Thinning,
    ) -> Result<(Log, Outputs), TraceError> {
        if let Some(setup) = self.load(self.source.clone())? {
            let launches = setup.unroll();
            let nobody = Sample::none(launches.iter().map(Grid::of).collect());
            self.trace_pass(setup, &launches, &nobody, &Thinning::counts_only(self.sites))?;
        }
        self.trace_pass(&self.plan.timed, launches, sample, thinning)
    }

    pub fn plain(&mut self) -> Result<Outputs, TraceError> {
        let program = &self.plan.program;
        if let Some(setup) = self.load(program.source())? {
            self.execute(setup.job(program), |_| false)?;
        }
        self.execute(self.plan.timed.job(program), |_| true)
    }

    fn trace_pass(
        &mut self,
        pass: &Pass,
        launches: &[Launch],
        sample: &Sample,
        thinning: &Thinning,
    ) -> Result<(Log, Outputs), TraceError> {
        let layout = Layout::new(sample, thinning);
        if layout.bytes() > LARGEST_LOG {
            return Err(TraceError::TooLarge);
        }
        let (blank, log) = (Arc::new(layout.blank(sample, thinning)?), pass.buffers.len());
        let step = |(number, launch): (usize, &Launch)| {
            let [row, path] =
                [FROM_HOST | number as u32, 0].map(|word| Argument::Value(word.to_ne_bytes().into()));
            let arguments = [&[Argument::Buffer(log), row, path], &launch.arguments[..]].concat();
            Step::Launch(Launch { arguments, ..launch.clone() })
        };
        let steps = launches.iter().enumerate().map(step).collect();
        let mut job = Job { program: self.source.id, steps, ..pass.job(&self.plan.program) };
        job.buffers.push(Buffer {
            contents: blank.bytes.name().map(|name| (blank.id, name)),
            may_change: true,
            ..Buffer::internal("(trace)", blank.ty.clone(), blank.len())
        });
        let mut outputs = self.execute(job, |buffer| buffer == log || thinning.capacity > 0)?;
        Ok((Log { layout, array: outputs.pop().flatten().unwrap_or(blank) }, outputs))
    }

    fn execute(&mut self, job: Job, is_wanted: impl Fn(usize) -> bool) -> Result<Outputs, TraceError> {
        let buffers = job.buffers.clone();
        let room_for = |(at, buffer): (usize, &Buffer)| {
            let is_readable = buffer.may_change && buffer.memory != Memory::Pipe;
            (is_readable && is_wanted(at)).then(|| SharedBytes::new(buffer.size())).transpose()
        };
        let room: Vec<_> = buffers.iter().enumerate().map(room_for).collect::<Result<_, _>>()?;
        let inspections =
            room.iter().map(|bytes| Inspection::new(bytes.as_ref().and_then(SharedBytes::name)));
        let execution =
            Execution { job, marker: Some(MARKER), is_repeat: false, inspections: inspections.collect() };
        let executed = self.lease.execute(execution).map(|(executed, _printed)| executed);
        let executed = executed.inspect_err(|_| self.lease.replace_worker())?;
        if self.plan.program.device.generates_code_at_launch() {
            self_timing::record("trace-build", time_before_starts(&executed.events));
        }
        if !executed.overruns.is_empty() {
            self.lease.replace_worker();
            return Err(TraceError::Strayed);
        }
        let mut outputs = Vec::new();
        for ((buffer, bytes), effect) in buffers.into_iter().zip(room).zip(executed.effects) {
            let stored = if effect.is_stored { bytes } else { None };
            outputs.push(stored.map(|bytes| Arc::new(Array::new(buffer.ty, buffer.shape, bytes))));
        }
        Ok(outputs)
    }

    /// Gives the setup, if that has to run again to fill the program's own variables.
    fn load(&mut self, source: Source) -> Result<Option<&'a Pass>, TraceError> {
        let program = &self.plan.program;
        if !program.has_state() {
            self.lease.load(source.id, || source)?;
            return Ok(None);
        }
        self.lease.rebuild(program.afresh(source))?;
        Ok(self.plan.setup.as_ref())
    }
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
