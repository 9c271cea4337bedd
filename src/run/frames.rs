//! Runs a variant again, and stops after the rounds of its loops to read one buffer back.
//!
//! The buffers stay on the device from stop to stop, so this is the same run as the verified one.

use std::sync::Arc;

use super::{Occasion, VariantError, load, overruns};
use crate::data::{Array, LaneSet, SharedBytes, Summary};
use crate::device::WorkerLease;
use crate::device::protocol::{Effect, Execution, Inspection, MARKER, OTHER_MARKER, Step};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Pass, Plan, RoundEnd, Rounds};
use crate::results::{Animation, AnimationFrame, FrameQuery, Status, VariantResult};
use crate::text::human;

/// The bytes of all frames that exist at one time.
pub const FRAME_MEMORY: usize = 256 << 20;
/// Each is a mapping, of which a process has a limited number.
const MOST_FRAMES: usize = 2048;
/// Beside an animation there may be a frame on show that is not one of its own, and another being made.
const SPARE_FRAMES: usize = 2;

/// The frames take no more than `memory`, with room to spare for two queries of a single round.
pub fn record_frames(
    lease: &mut WorkerLease,
    variant: &VariantResult,
    query: &FrameQuery,
    memory: usize,
) -> Result<Animation> {
    let name = &query.buffer;
    let position = |plan: &Plan| plan.timed.buffers.iter().position(|buffer| buffer.name == *name);
    let Some((plan, named)) = variant.plan.as_deref().and_then(|plan| Some((plan, position(plan)?))) else {
        return Err(Diagnostic::note(format!("no round uses `{name}`")).hint("pick another buffer"));
    };
    let rounds = Rounds::of(&plan.timed);
    let stride = stride(&plan.timed, &rounds, named, memory)?;
    let wanted: Vec<usize> = match query.round {
        Some(round) => vec![round.min(rounds.last())],
        None => (0..rounds.last()).step_by(stride).chain([rounds.last()]).collect(),
    };

    let (mut frames, mut problem) = (Vec::new(), None);
    let mut rerun = Rerun::new(lease, plan, named);
    for round in wanted {
        match (rerun.until(&rounds.ends[round]), frames.last()) {
            (Ok(array), _) => frames.push(AnimationFrame { round, array }),
            (Err(error), Some(last)) if error.reason().is_some() => {
                problem = Some(explain(error).about(format_args!("after round {}", last.round)));
                break;
            }
            (Err(error), _) => return Err(explain(error)),
        }
    }
    rerun.restart(OTHER_MARKER);
    settle_unwritten(rerun, &rounds, &mut frames).map_err(explain)?;
    if let Some(last) = frames.last_mut().filter(|last| last.round == rounds.last())
        && let Some(result) = variant.buffer(name).and_then(|buffer| buffer.after.clone())
    {
        if !result.is_identical(&last.array) {
            let warning = Diagnostic::warning("these rounds have led to other values than the run's");
            problem = Some(warning.hint("look for a race, or for sums by atomics"));
        }
        last.array = result;
    }
    let summary = frames.iter().map(|frame| *frame.array.summary()).fold(Summary::EMPTY, Summary::merge);
    let bytes = frames.iter().map(|frame| frame.array.bytes.len()).sum();
    Ok(Animation { rounds, frames, stride, summary, bytes, problem })
}

/// One round in so many can be kept. The first and the last always are.
fn stride(pass: &Pass, rounds: &Rounds, named: usize, memory: usize) -> Result<usize> {
    let sizes = rounds.ends.iter().map(|end| pass.buffers[end.swaps.actual(named)].size());
    let (size, least) = (sizes.max().unwrap_or(1), 2 + SPARE_FRAMES);
    if size > memory / least {
        let [size, most] = [size, memory / least].map(|bytes| human::bytes(bytes as u64));
        let message = format!("`{}` has {size}, and rounds are shown up to {most}", pass.buffers[named].name);
        return Err(Diagnostic::note(message).hint("use a smaller size"));
    }
    let kept = (memory / size - SPARE_FRAMES).min(MOST_FRAMES);
    Ok(rounds.last().div_ceil(kept - 1).max(1))
}

fn explain(error: VariantError) -> Diagnostic {
    error.reason().cloned().unwrap_or_else(|| Diagnostic::note("the rounds were cancelled"))
}

/// A lane that holds the marker may have been written with just that value. Another marker tells.
fn settle_unwritten(
    mut rerun: Rerun,
    rounds: &Rounds,
    frames: &mut [AnimationFrame],
) -> Result<(), VariantError> {
    for frame in frames.iter_mut().filter(|frame| !frame.array.unwritten.is_empty()) {
        let other = rerun.until(&rounds.ends[frame.round])?;
        let is_untouched =
            |lane: &usize| other.bytes[other.layout.bytes_of(*lane)].iter().all(|&byte| byte == OTHER_MARKER);
        if let Some(array) = Arc::get_mut(&mut frame.array) {
            let mut unwritten = LaneSet::default();
            unwritten.extend(array.unwritten.iter().filter(is_untouched));
            array.unwritten = unwritten;
        }
    }
    Ok(())
}

/// A run of the timed steps that goes on a stretch at a time.
struct Rerun<'a, 'b> {
    lease: &'a mut WorkerLease<'b>,
    plan: &'a Plan,
    /// The buffer that starts with the name to follow.
    named: usize,
    /// What the outputs start as. It is used up by the first stretch.
    marker: Option<u8>,
    commands: Vec<Step>,
    done: usize,
}

impl<'a, 'b> Rerun<'a, 'b> {
    fn new(lease: &'a mut WorkerLease<'b>, plan: &'a Plan, named: usize) -> Self {
        Self { lease, plan, named, marker: Some(MARKER), commands: plan.timed.commands(), done: 0 }
    }

    fn restart(&mut self, marker: u8) {
        (self.marker, self.done) = (Some(marker), 0);
    }

    /// Goes on to the end of a round, and gives what the name then stands for.
    fn until(&mut self, end: &RoundEnd) -> Result<Arc<Array>, VariantError> {
        let marker = self.marker.take();
        if marker.is_some() {
            load::afresh(self.lease, &self.plan.program, self.plan.setup.as_ref())?;
        }
        let stretch = self.plan.timed.with_steps(self.commands[self.done..end.commands].to_vec());
        self.done = end.commands;
        let actual = end.swaps.actual(self.named);
        let buffer = &stretch.buffers[actual];
        let bytes = SharedBytes::new(buffer.size()).map_err(|error| {
            VariantError::invalid(Diagnostic::input(format!("there is no memory for a frame: {error}")))
        })?;
        let mut inspections = vec![Inspection::new(None); stretch.buffers.len()];
        inspections[actual].result = bytes.name();
        let effect = self.execute(&stretch, marker, inspections)?.swap_remove(actual);
        bytes.unshare();
        let mut array = Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes);
        match &buffer.contents {
            Some(contents) if !effect.is_stored => return Ok(contents.clone()),
            Some(_) => {}
            None => array.unwritten = effect.marked,
        }
        Ok(Arc::new(array))
    }

    /// Without a `marker`, it takes the buffers as the last stretch has left them.
    fn execute(
        &mut self,
        pass: &Pass,
        marker: Option<u8>,
        inspections: Vec<Inspection>,
    ) -> Result<Vec<Effect>, VariantError> {
        let program = &self.plan.program;
        let mut job = pass.job(program);
        if marker.is_none() {
            job.buffers.iter_mut().for_each(|buffer| buffer.contents = None);
        }
        let error = match self.lease.execute(Execution { job, marker, is_repeat: false, inspections }) {
            Ok((executed, _)) => match executed.overruns.first() {
                None => return Ok(executed.effects),
                Some(stray) => {
                    VariantError::failed(Status::OutOfBounds, overruns::describe(stray, pass, program))
                }
            },
            Err(error) => VariantError::of_launch(error, pass, program, Occasion::Verifying),
        };
        self.lease.replace_worker();
        Err(error)
    }
}
