//! The launches of one pass: the clean one whose results are shown, and repeats of it.

use std::time::Duration;

use crate::data::{Array, SharedBytes, SharedName};
use crate::device::protocol::{
    Effect, Event, EventKind, Execution, Inspection, Job, MARKER, Memory, Overrun, Values,
};
use crate::device::{WorkerError, WorkerLease};
use crate::diagnostic::Diagnostic;
use crate::plan::{Buffer, Pass, Plan, Route};
use crate::results::Status;
use crate::run::{Occasion, VariantError, load, overruns};

/// What a kernel that casts a pointer may count on.
const BUFFER_ALIGNMENT: usize = 128;
const LARGEST_PAGE: i64 = 64 << 10;
/// About what a new worker costs, and so how long a launch that is too slow may go on before it is killed.
const RESTART: Duration = Duration::from_secs(1);

pub struct Launcher<'a, 'b> {
    pub lease: &'a mut WorkerLease<'b>,
    pub plan: &'a Plan,
    pub pass: &'a Pass,
    occasion: Occasion,
    /// Of the last launch.
    pub events: Vec<Event>,
    /// The same, even if that has failed.
    pub values: Values,
}

/// The buffers that a first launch has changed, and the error if its steps have stopped early.
pub type SoFar = (Vec<Option<Array>>, Option<VariantError>);

impl<'a, 'b> Launcher<'a, 'b> {
    pub fn new(lease: &'a mut WorkerLease<'b>, plan: &'a Plan, pass: &'a Pass, occasion: Occasion) -> Self {
        Self { lease, plan, pass, occasion, events: Vec::new(), values: Values::default() }
    }

    pub fn overran(&self, overruns: Vec<Overrun>, diagnostics: Vec<Diagnostic>) -> VariantError {
        VariantError::Overran { overruns, is_in_setup: self.occasion == Occasion::Setup, diagnostics }
    }

    fn describe_overruns(&self, overruns: Vec<Overrun>) -> VariantError {
        let describe = |stray| overruns::describe(stray, self.pass, &self.plan.program);
        let diagnostics = overruns.iter().map(describe).collect();
        self.overran(overruns, diagnostics)
    }

    fn explain_error(&mut self, error: WorkerError) -> VariantError {
        if let WorkerError::Died(exit) = &error
            && let Some(stray) = exit.stray
            && let Some(buffer) = self.pass.buffers.get(stray.buffer)
        {
            // It ran away, so it would have gone much further than it got.
            let highest = stray.highest.max(buffer.size() as i64 + (32 << 20));
            return self.describe_overruns(vec![Overrun { highest, ..stray }]);
        }
        if matches!(error, WorkerError::Driver(..)) {
            self.lease.replace_worker();
        }
        let mut so_far = self.pass.clone();
        so_far.follow(&self.values);
        VariantError::of_launch(error, &so_far, &self.plan.program, self.occasion)
    }

    pub fn launch(
        &mut self,
        marker: u8,
        is_repeat: bool,
        inspections: Vec<Inspection>,
        printf: &mut String,
    ) -> Result<Vec<Effect>, VariantError> {
        let (effects, halt) = self.launch_until_halt(marker, is_repeat, inspections, printf)?;
        halt.map_or(Ok(effects), Err)
    }

    fn launch_until_halt(
        &mut self,
        marker: u8,
        is_repeat: bool,
        inspections: Vec<Inspection>,
        printf: &mut String,
    ) -> Result<(Vec<Effect>, Option<VariantError>), VariantError> {
        let program = &self.plan.program;
        let setup = if self.occasion == Occasion::Setup { None } else { self.plan.setup.as_ref() };
        load::afresh(self.lease, program, setup)?;
        let log = (!matches!(self.pass.route, Route::Fixed)).then(Values::blank_log).transpose();
        let log = log.map_err(|error| self.explain_error(error.into()))?;
        let job = Job { values: log.as_ref().and_then(SharedBytes::name), ..self.pass.job(program) };
        let ended = self.lease.execute(Execution { job, marker: Some(marker), is_repeat, inspections });
        self.values = log.map(|log| Values::of_log(&log)).unwrap_or_default();
        let (executed, printed) = ended.map_err(|error| {
            if let WorkerError::Died(exit) = &error {
                printf.push_str(&exit.printed);
            }
            self.explain_error(error)
        })?;
        printf.push_str(&printed);
        self.events = executed.events;
        if executed.overruns.is_empty() {
            return Ok((executed.effects, executed.halt.map(|halt| VariantError::of_halt(&halt, self.pass))));
        }
        // Guard pages contain an overrun. Canaries only show it, and it may have gone past them.
        if !(cfg!(unix) && program.device.is_cpu()) {
            self.lease.replace_worker();
        }
        Err(self.describe_overruns(executed.overruns))
    }

    /// `result` names the memory for a buffer's result. It is asked only of those that can have one.
    pub fn inspections(&self, result: impl Fn(usize) -> Option<SharedName>) -> Vec<Inspection> {
        let inspection = |(at, buffer): (usize, &Buffer)| {
            let is_readable = buffer.may_change && buffer.memory != Memory::Pipe;
            Inspection::new(if is_readable { result(at) } else { None })
        };
        self.pass.buffers.iter().enumerate().map(inspection).collect()
    }

    /// A guard page shows only where a kernel crossed it, which may be up to a page past the end of
    /// the buffer. With that end flush against the guard, a second launch finds the first stray index.
    fn sharpen(&mut self, error: VariantError) -> VariantError {
        let is_vague = |stray: &Overrun| {
            let buffer = &self.pass.buffers[stray.buffer];
            let beyond = stray.nearest - buffer.size() as i64;
            !buffer.is_length_guessed && (buffer.ty.size() as i64..LARGEST_PAGE).contains(&beyond)
        };
        let VariantError::Overran { overruns, .. } = &error else { return error };
        if !self.plan.program.device.is_cpu() || !overruns.iter().any(is_vague) {
            return error;
        }
        let mut inspections = self.inspections(|_| None);
        for stray in overruns.iter().filter(|stray| is_vague(stray)) {
            inspections[stray.buffer].flush_alignment = Some(self.alignment(stray.buffer));
        }
        match self.launch(MARKER, false, inspections, &mut String::new()) {
            Err(sharper @ VariantError::Overran { .. }) => sharper,
            _ => error,
        }
    }

    /// The alignment that a buffer needs beyond that of its elements.
    pub fn alignment(&self, buffer: usize) -> usize {
        if self.pass.buffers[buffer].usage.recast { BUFFER_ALIGNMENT } else { 1 }
    }

    /// Memory for the result of each buffer. It costs nothing until a result is stored.
    pub fn room(&mut self) -> Result<Vec<SharedBytes>, VariantError> {
        let room = self.pass.buffers.iter().map(|buffer| SharedBytes::new(buffer.size()));
        room.collect::<Result<_, _>>().map_err(|error| self.explain_error(error.into()))
    }

    /// The buffers that it changed. Lanes that still hold the marker count as unwritten.
    pub fn first(&mut self, printf: &mut String) -> Result<Vec<Option<Array>>, VariantError> {
        let (changed, halt) = self.first_until_halt(printf)?;
        halt.map_or(Ok(changed), Err)
    }

    pub fn first_until_halt(&mut self, printf: &mut String) -> Result<SoFar, VariantError> {
        let room = self.room()?;
        let inspections = self.inspections(|at| room[at].name());
        let (effects, halt) = self
            .launch_until_halt(MARKER, false, inspections, printf)
            .map_err(|error| self.sharpen(error))?;
        let array = |((buffer, bytes), effect): ((&Buffer, SharedBytes), Effect)| {
            let mut array = Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes);
            array.unwritten = effect.marked;
            effect.is_stored.then_some(array)
        };
        Ok((self.pass.buffers.iter().zip(room).zip(effects).map(array).collect(), halt))
    }

    /// The same, unless its kernels run for longer than `cutoff`. Code that the driver generates at
    /// the launch is no part of that time.
    pub fn first_within(&mut self, cutoff: Duration, printf: &mut String) -> Result<SoFar, VariantError> {
        let (usual, limit) = (self.lease.launch_limit(), cutoff + RESTART);
        self.lease.set_launch_limit(limit.min(usual));
        let first = self.first_until_halt(printf);
        self.lease.set_launch_limit(usual);
        if limit < usual && matches!(first, Err(VariantError::Failed { status: Status::Timeout, .. })) {
            return Err(VariantError::TooSlow(limit));
        }
        let (first, kernels) = (first?, self.events.iter().filter(|event| event.kind == EventKind::Kernel));
        let time = Duration::from_nanos(kernels.map(|event| event.end.saturating_sub(event.start)).sum());
        if time > cutoff { Err(VariantError::TooSlow(time)) } else { Ok(first) }
    }
}
