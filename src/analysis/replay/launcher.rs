//! Builds a guarded copy and makes its launches.

use super::event::Event;
use super::guarded::Replay;
use super::log::Log;
use super::shadow::CELL_BYTES;
use super::tables::{self, Brief};
use crate::analysis::trace::{Outputs, TraceError, execute};
use crate::data::{Scalar, Type};
use crate::device::WorkerLease;
use crate::device::protocol::{self, Argument, Buffer, Job, Launch, MARKER, Step};
use crate::host::self_timing;
use crate::plan::Pass;

/// The shadow's cells have no room for a higher number.
const LARGEST_GROUP: usize = 1 << 13;
const MOST_VOTE_BYTES: u64 = 256 << 20;

pub struct Run {
    pub log: Log,
    pub outputs: Outputs,
    pub printed: String,
}

/// Where the run has left a local size to the driver, a kernel that can tell gets the driver's choice again.
pub fn prepare(lease: &mut WorkerLease, mut replay: Replay) -> Result<Replay, TraceError> {
    load(lease, &replay)?;
    ask_for_local_sizes(lease, &mut replay, false)?;
    Ok(replay)
}

/// Its run leaves the buffers as they are, and `goes_on` is as in a [`Brief`].
pub fn ask_for_local_sizes(
    lease: &mut WorkerLease,
    replay: &mut Replay,
    goes_on: bool,
) -> Result<(), TraceError> {
    if let Some(last) = replay.pipeline.launches.iter().rposition(|launch| launch.local.is_none()) {
        let nobody = Brief {
            launches: last + 1,
            skips_from: Some(0),
            skips_transfers: true,
            goes_on,
            ..Brief::default()
        };
        let log = run(lease, replay, &nobody, false)?.log;
        for (position, launch) in replay.pipeline.launches[..=last].iter_mut().enumerate() {
            launch.local.get_or_insert_with(|| {
                log.group_size(position).map(|side| side.max(1))[..launch.global.len()].to_vec()
            });
        }
    }
    let mut grids = (0..replay.pipeline.launches.len()).map(|launch| replay.pipeline.grid(launch));
    if grids.any(|grid| grid.group_items() > LARGEST_GROUP || grid.groups() > u32::MAX.into()) {
        return Err(TraceError::TooLarge);
    }
    Ok(())
}

fn load(lease: &mut WorkerLease, replay: &Replay) -> Result<(), TraceError> {
    let _timing = self_timing::span("trace-build");
    Ok(lease.load(replay.copy.source.id, || replay.copy.source.clone())?)
}

/// Unless it goes on, it starts with the buffers and the program's own variables as they were before the run.
pub fn run(
    lease: &mut WorkerLease,
    replay: &Replay,
    brief: &Brief,
    keeps_outputs: bool,
) -> Result<Run, TraceError> {
    let (mut log, program) = (Log::blank(replay, brief)?, &replay.plan.program);
    if program.has_state() && !brief.goes_on {
        lease.rebuild(program.afresh(replay.copy.source.clone()))?;
    }
    load(lease, replay)?;
    let log_position = replay.pipeline.buffers.len();
    let is_wanted = |at| at == log_position || keeps_outputs || brief.reads_back.contains(&at);
    let marker = (!brief.goes_on).then_some(MARKER);
    let (mut outputs, printed) = execute(lease, job(replay, brief, &log)?, marker, is_wanted)?;
    log.array = outputs.drain(log_position..).next().flatten().unwrap_or(log.array);
    if !log.events().all(|event| is_possible(replay, &event)) {
        return Err(TraceError::Strayed);
    }
    if log.is_given_up() {
        return Err(TraceError::TooLarge);
    }
    Ok(Run { log, outputs, printed })
}

/// A wild pointer of the kernel's may have hit the log.
fn is_possible(replay: &Replay, event: &Event) -> bool {
    event.site < replay.sites.len() && event.by.launch < replay.pipeline.launches.len() && {
        let grid = replay.pipeline.grid(event.by.launch);
        event.by.group < grid.groups() && event.by.item < grid.group_items()
    }
}

fn job(replay: &Replay, brief: &Brief, log: &Log) -> Result<Job, TraceError> {
    let (pipeline, log_position) = (&replay.pipeline, replay.pipeline.buffers.len());
    let guarded = |position: usize| {
        let launch = pipeline.launches[..brief.launches].get(position)?;
        let [number, caller] =
            [&(position as u32).to_ne_bytes()[..], &[0; 8]].map(|bytes| Argument::Value(bytes.into()));
        let added = [Argument::Buffer(log_position), Argument::Buffer(log_position + 1), number, caller];
        Some(Launch { arguments: [&added[..], &launch.arguments].concat(), ..launch.clone() })
    };
    let mut steps = protocol::relaunch(&pipeline.commands, guarded);
    steps.retain(|step| matches!(step, Step::Launch(_)) || !brief.skips_transfers);
    let pass = Pass {
        buffers: pipeline.buffers.clone(),
        steps,
        needs_device_queue: replay.plan.passes().any(|pass| pass.needs_device_queue),
        ..Pass::default()
    };
    let votes = (0..brief.launches).map(|launch| tables::vote_words(replay, launch)).max().unwrap_or(0);
    let vote_bytes = votes.saturating_mul(size_of::<u32>() as u64);
    if vote_bytes > MOST_VOTE_BYTES {
        return Err(TraceError::TooLarge);
    }
    let shadow_bytes = (vote_bytes + (brief.window.end - brief.window.start) * CELL_BYTES).max(CELL_BYTES);
    let mut job = Job { program: replay.copy.source.id, ..pass.job(&replay.plan.program) };
    if brief.goes_on {
        job.buffers.iter_mut().for_each(|buffer| buffer.contents = None);
    }
    job.buffers.push(Buffer {
        contents: log.array.bytes.name().map(|name| (log.array.id, name)),
        may_change: true,
        ..Buffer::internal("(log)", log.array.ty.clone(), log.array.len())
    });
    let shadow =
        Buffer::internal("(shadow)", Type::Scalar(Scalar::UInt), shadow_bytes as usize / size_of::<u32>());
    job.buffers.push(Buffer { is_cleared: true, ..shadow });
    Ok(job)
}
