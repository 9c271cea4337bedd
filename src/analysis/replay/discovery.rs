//! Finds the route of a plan that has not run, without launching its plain program.
//!
//! The guarded copy runs the steps a stretch at a time, and each formula is worked out here, between two stretches.

use std::collections::HashMap;
use std::sync::Arc;

use super::draft::with_quickest_copy;
use super::guarded::Replay;
use super::launcher;
use super::pipeline::Placement;
use super::tables::Brief;
use crate::analysis::trace::{TraceError, choose_local_sizes};
use crate::data::{Array, Number};
use crate::device::WorkerLease;
use crate::device::protocol::{
    self, Halt, HaltCause, MARKER, Machine, State, Step, StepFormula, Stop, Values,
};
use crate::diagnostic::Diagnostic;
use crate::lang::expr::{Contents, Part, TermError};
use crate::plan::{Buffer, Plan, Route};
use crate::run::halts;

/// Gives the plan with its route as far as `most_launches` go, and the cause if its steps have stopped early.
pub fn discover(
    lease: &mut WorkerLease,
    plan: &Arc<Plan>,
    most_launches: usize,
) -> Result<(Arc<Plan>, Option<Diagnostic>), TraceError> {
    if !plan.passes().any(|pass| matches!(pass.route, Route::Assumed(_))) {
        return Ok((plan.clone(), None));
    }
    with_quickest_copy(lease, plan, |lease, replay| explore(lease, replay, most_launches))
}

fn explore(
    lease: &mut WorkerLease,
    replay: Replay,
    most_launches: usize,
) -> Result<(Arc<Plan>, Option<Diagnostic>), TraceError> {
    let plan = replay.plan.clone();
    let mut explorer = Explorer {
        lease,
        replay,
        placement: Placement::default(),
        stretch: Vec::new(),
        has_begun: false,
        room: most_launches,
        fetched: HashMap::new(),
        values: Values::default(),
    };
    let (mut followed, mut has_stopped, mut halt) = (plan.clone(), false, None);
    for (pass, is_setup) in plan.setup.iter().map(|setup| (setup, true)).chain([(&plan.timed, false)]) {
        explorer.placement = explorer.replay.pipeline.placement_of(pass, is_setup);
        if !has_stopped {
            let stop = protocol::follow(&pass.steps, pass.buffers.len(), &mut explorer).stop;
            has_stopped = stop.is_some();
            match stop {
                Some(Stop::Failed(Some(error))) => return Err(error),
                Some(Stop::Halted(cause)) => halt = Some(halts::describe(&cause, pass)),
                Some(Stop::Failed(None)) | None => {}
            }
        }
        followed = followed.following(is_setup, &std::mem::take(&mut explorer.values));
    }
    Ok((followed, halt))
}

struct Explorer<'a, 'b> {
    lease: &'a mut WorkerLease<'b>,
    replay: Replay,
    /// That of the pass in hand.
    placement: Placement,
    /// The commands that have yet to run.
    stretch: Vec<Step>,
    has_begun: bool,
    /// For more launches.
    room: usize,
    /// The buffers that have been read back, and not changed since.
    fetched: HashMap<usize, Arc<Array>>,
    values: Values,
}

impl Explorer<'_, '_> {
    /// Runs the stretch, and reads these buffers back.
    fn fetch(&mut self, buffers: &[usize]) -> Result<(), TraceError> {
        let (replay, stretch) = (&mut self.replay, std::mem::take(&mut self.stretch));
        replay.pipeline.launches = stretch.iter().cloned().filter_map(Step::into_launch).collect();
        choose_local_sizes(&mut replay.pipeline.launches, &replay.pipeline.stages, &replay.plan.program);
        replay.pipeline.commands = stretch;
        launcher::ask_for_local_sizes(self.lease, replay, self.has_begun)?;
        let launches = replay.pipeline.launches.len();
        let brief = Brief { launches, goes_on: self.has_begun, reads_back: buffers, ..Brief::default() };
        let outputs = launcher::run(self.lease, replay, &brief, false)?.outputs;
        self.has_begun = true;
        for &buffer in buffers {
            let contents = outputs[buffer].as_ref().or(replay.pipeline.buffers[buffer].contents.as_ref());
            self.fetched.extend(contents.map(|array| (buffer, array.clone())));
        }
        Ok(())
    }
}

impl Machine for Explorer<'_, '_> {
    /// `None` if it has gone far enough.
    type Error = Option<TraceError>;

    fn perform(&mut self, mut step: Step) -> Result<(), Stop<Self::Error>> {
        if matches!(step, Step::Launch(_)) {
            self.room = self.room.checked_sub(1).ok_or(Stop::Failed(None))?;
        }
        self.placement.apply(&mut step);
        self.fetched.retain(|&buffer, _| {
            !(self.replay.pipeline.buffers[buffer].may_change && step.may_write(buffer))
        });
        self.stretch.push(step);
        Ok(())
    }

    fn value(&mut self, formula: &StepFormula, state: &State) -> Result<Number, Stop<Self::Error>> {
        let positions: Vec<usize> = (0..self.placement.buffers.len())
            .map(|named| self.placement.buffers[state.swaps.actual(named)])
            .collect();
        let needed: Vec<usize> = formula.term.buffers().into_iter().map(|named| positions[named]).collect();
        if !needed.iter().all(|buffer| self.fetched.contains_key(buffer)) {
            self.fetch(&needed).map_err(|error| Stop::Failed(Some(error)))?;
        }
        let mut contents =
            Fetched { arrays: &self.fetched, buffers: &self.replay.pipeline.buffers, positions };
        let value = formula.term.value(&mut contents, &state.counters);
        let value = value.map_err(|cause| Stop::Halted(Halt { place: formula.place, cause }))?;
        self.values.numbers.push(value);
        Ok(value)
    }
}

struct Fetched<'a> {
    arrays: &'a HashMap<usize, Arc<Array>>,
    buffers: &'a [Buffer],
    /// For each of the pass's names, that of its buffer in the pipeline.
    positions: Vec<usize>,
}

impl Contents for Fetched<'_> {
    type Error = HaltCause;

    fn part(&mut self, named: usize, lane: Option<usize>) -> Result<Part<'_>, HaltCause> {
        let position = self.positions[named];
        // An output that no step can change is not read back.
        let never_written = TermError::Unwritten { buffer: named, lane: lane.unwrap_or(0) };
        let array = self.arrays.get(&position).ok_or(never_written)?;
        Ok(Part { array, first: 0, marker: self.buffers[position].may_change.then_some(MARKER) })
    }
}
