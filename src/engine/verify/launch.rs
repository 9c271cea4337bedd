//! The launches of one pass: the clean one whose results are shown, and repeats of it.

use super::Setback;
use crate::data::{Array, SharedBytes, SharedName};
use crate::device::protocol::{CANARY, Effect, Event, Inspection, Launch, MARKER, Memory, Overrun};
use crate::device::supervisor::WorkerError;
use crate::engine::faults::Failure;
use crate::engine::pool::Lane;
use crate::plan::{Pass, Variant};

/// What a kernel that casts a pointer may count on.
const BUFFER_ALIGNMENT: usize = 128;
const LARGEST_PAGE: i64 = 64 << 10;

pub struct Trial<'a, 'b> {
    lane: &'a mut Lane<'b>,
    pub variant: &'a Variant,
    pub pass: &'a Pass,
    when: &'static str,
    /// Whether to reset program-scope variables before each launch, which only a new build does.
    resets_program: bool,
    pub events: Vec<Event>,
}

impl<'a, 'b> Trial<'a, 'b> {
    pub fn new(
        lane: &'a mut Lane<'b>,
        variant: &'a Variant,
        pass: &'a Pass,
        when: &'static str,
        is_first_pass: bool,
    ) -> Self {
        let resets_program = variant.program.has_state() && is_first_pass;
        Self { lane, variant, pass, when, resets_program, events: Vec::new() }
    }

    fn setback(&mut self, fault: WorkerError) -> Setback {
        match &fault {
            WorkerError::Died(death)
                if death.stray.is_some_and(|stray| stray.buffer < self.pass.buffers.len()) =>
            {
                // It ran away, so it would have gone much further than it got.
                let runaway = death.stray.map(|stray| Overrun {
                    highest: stray.highest.max(self.pass.buffers[stray.buffer].size() as i64 + (32 << 20)),
                    ..stray
                });
                return Setback::overran(runaway.into_iter().collect(), self.pass, self.variant);
            }
            WorkerError::Refused(..) => self.lane.replace_worker(),
            _ => {}
        }
        Failure::of_launch(fault, self.pass, &self.variant.program, self.when).into()
    }

    pub fn launch(
        &mut self,
        marker: u8,
        is_repeat: bool,
        inspections: Vec<Inspection>,
        printf: &mut String,
    ) -> Result<Vec<Effect>, Setback> {
        let program = &self.variant.program;
        let loaded = if self.resets_program {
            self.lane.build(program.source()).map(drop)
        } else {
            self.lane.load(program.id, || program.source())
        };
        loaded.map_err(Failure::of_build)?;
        let launch = Launch { job: self.pass.job(program), marker: Some(marker), is_repeat, inspections };
        let (launched, printed) = self.lane.launch(launch).map_err(|fault| {
            if let WorkerError::Died(death) = &fault {
                printf.push_str(&death.printed);
            }
            self.setback(fault)
        })?;
        printf.push_str(&printed);
        self.events = launched.events;
        if launched.overruns.is_empty() {
            return Ok(launched.effects);
        }
        // Guard pages contain an overrun. Canaries only show it, and it may have gone past them.
        if !(cfg!(unix) && program.device.is_cpu()) {
            self.lane.replace_worker();
        }
        Err(Setback::overran(launched.overruns, self.pass, self.variant))
    }

    pub fn inspections(&self, result: impl Fn(usize) -> Option<SharedName>) -> Vec<Inspection> {
        let is_readable =
            |at: usize| self.pass.buffers[at].may_change && self.pass.buffers[at].memory != Memory::Pipe;
        (0..self.pass.buffers.len())
            .map(|at| Inspection {
                result: is_readable(at).then(|| result(at)).flatten(),
                canary: CANARY,
                flush_alignment: None,
            })
            .collect()
    }

    /// A guard page shows only where a kernel crossed it, which may be up to a page past the end of
    /// the buffer. With that end flush against the guard, a second launch finds the first stray index.
    fn sharpen(&mut self, setback: Setback) -> Setback {
        let is_vague = |stray: &Overrun| {
            let buffer = &self.pass.buffers[stray.buffer];
            let beyond = stray.nearest - buffer.size() as i64;
            !buffer.is_length_guessed && (buffer.ty.size() as i64..LARGEST_PAGE).contains(&beyond)
        };
        let Setback::Overran(overruns, _) = &setback else { return setback };
        if !self.variant.program.device.is_cpu() || !overruns.iter().any(is_vague) {
            return setback;
        }
        let mut inspections = self.inspections(|_| None);
        for stray in overruns.iter().filter(|stray| is_vague(stray)) {
            inspections[stray.buffer].flush_alignment = Some(self.alignment(stray.buffer));
        }
        match self.launch(MARKER, false, inspections, &mut String::new()) {
            Err(sharper @ Setback::Overran(..)) => sharper,
            _ => setback,
        }
    }

    /// The alignment that a buffer needs beyond that of its elements.
    pub fn alignment(&self, buffer: usize) -> usize {
        if self.pass.buffers[buffer].usage.recast { BUFFER_ALIGNMENT } else { 1 }
    }

    /// The buffers that it changed. Lanes that still hold the marker count as unwritten.
    pub fn first(&mut self, printf: &mut String) -> Result<Vec<Option<Array>>, Setback> {
        let room = self
            .pass
            .buffers
            .iter()
            .map(|buffer| SharedBytes::new(buffer.size()))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| self.setback(error.into()))?;
        let inspections = self.inspections(|at| room[at].name());
        let effects =
            self.launch(MARKER, false, inspections, printf).map_err(|setback| self.sharpen(setback))?;
        let array = |((buffer, bytes), effect): ((&crate::plan::Buffer, SharedBytes), Effect)| {
            let mut array = Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes);
            array.unwritten = effect.marked;
            effect.is_stored.then_some(array)
        };
        Ok(self.pass.buffers.iter().zip(room).zip(effects).map(array).collect())
    }
}
