//! Runs a plan's steps, with the instrumented copy or with the plain program.

use std::sync::Arc;

use super::error::TraceError;
use super::execution::{Outputs, execute};
use super::grid::Grid;
use super::log::{Layout, Log, Thinning};
use super::sample::Sample;
use crate::device::WorkerLease;
use crate::device::protocol::{self, Argument, Buffer, Job, Launch, MARKER, Source};
use crate::plan::{Pass, Plan};

/// As in `runtime.cl`.
const FROM_HOST: u32 = 1 << 31;
const LARGEST_LOG: usize = 256 << 20;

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
            execute(self.lease, setup.job(program), Some(MARKER), |_| false)?;
        }
        Ok(execute(
            self.lease,
            self.plan.timed.with_steps(self.plan.timed.commands()).job(program),
            Some(MARKER),
            |_| true,
        )?
        .0)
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
        let traced = |number: usize| {
            let launch = launches.get(number)?;
            let [row, path] =
                [FROM_HOST | number as u32, 0].map(|word| Argument::Value(word.to_ne_bytes().into()));
            let arguments = [&[Argument::Buffer(log), row, path], &launch.arguments[..]].concat();
            Some(Launch { arguments, ..launch.clone() })
        };
        let steps = protocol::relaunch(&pass.commands(), traced);
        let mut job = Job { program: self.source.id, steps, ..pass.job(&self.plan.program) };
        job.buffers.push(Buffer {
            contents: blank.bytes.name().map(|name| (blank.id, name)),
            may_change: true,
            ..Buffer::internal("(trace)", blank.ty.clone(), blank.len())
        });
        let (mut outputs, _) =
            execute(self.lease, job, Some(MARKER), |buffer| buffer == log || thinning.capacity > 0)?;
        Ok((Log { layout, array: outputs.pop().flatten().unwrap_or(blank) }, outputs))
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
