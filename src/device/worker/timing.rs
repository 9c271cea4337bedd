//! Takes timed samples. All that a sample needs is done, and waited for, before its clock starts.

use std::time::Instant;

use ocl::core::Event;

use super::cl::{self, Result};
use super::clock;
use super::events::{self, Finished, ns_between};
use super::job::UnrolledJob;
use super::runner::{self, Run};
use super::session::Session;
use crate::data::{Scalar, Type};
use crate::device::protocol::{Buffer, Inspection, Internal, Job, MARKER, Phase, Sample, Source};

/// Reads a buffer without writing, so that it leaves no dirty lines for the sample to pay for.
const EVICT: &str = "kernel void evict(global uint4 *junk) {
    size_t i = get_global_id(0);
    if (all(junk[i] == (uint4)(1, 2, 3, 4))) junk[i] = 0;
}";

fn evictor(session: &mut Session) -> Result<UnrolledJob> {
    let source = Source::internal(Internal::Evict, EVICT);
    if !session.programs.contains_key(&source.id) {
        session.build(&source)?;
    }
    // Drivers understate their caches: one reports 4 MiB for 50 MB.
    let device = &session.device.info;
    let size = (2 * device.cache)
        .max(if device.is_cpu() { 64 << 20 } else { 256 << 20 })
        .min(device.max_allocation / 2);
    let len = (size as usize / 16).next_multiple_of(1024);
    let junk = Buffer::internal("(evict)", Type::of(Scalar::UInt, 4), len);
    Ok(UnrolledJob::from(&Job::single(source.id, "evict", vec![junk], len, None)))
}

/// Sets the jobs up and launches each once, which gives a first idea of its time.
pub fn prepare(session: &mut Session, jobs: &[Job], cold: bool) -> Result<Vec<Sample>> {
    let jobs: Vec<UnrolledJob> = jobs.iter().map(UnrolledJob::from).collect();
    let evictor = cold.then(|| evictor(session)).transpose()?;
    session.allocate(jobs.iter().chain(&evictor))?;
    let mut samples = Vec::new();
    for (position, job) in jobs.iter().chain(&evictor).enumerate() {
        session.status.set_job(position);
        for buffer in &job.buffers {
            let slot = session.slots.of(buffer);
            slot.surround(&session.queue, &Inspection::new(None))?;
            if buffer.restore
                && let Some((id, name)) = &buffer.contents
            {
                slot.keep_pristine(&session.queue, &session.device, *id, name)?;
            }
            slot.fill(&session.queue, buffer, Some(MARKER))?;
        }
        samples.push(warm_up(session, job)?);
    }
    samples.truncate(jobs.len());
    session.timed = (jobs, evictor);
    Ok(samples)
}

fn warm_up(session: &mut Session, job: &UnrolledJob) -> Result<Sample> {
    let finished = run_watched(session, job, 0)?;
    let ends = finished.first().zip(finished.last());
    let host_ns =
        ends.map(|((_, first), (_, last))| last.host.end - first.host.start).unwrap_or_default().as_nanos()
            as u64;
    let first_launch = finished.iter().find(|(stage, _)| job.kernels[*stage].is_some());
    match clock::of(session, first_launch.map(|(_, own)| own)).factor() {
        Some(factor) => {
            by_events(job, finished.iter().map(|(stage, own)| (*stage, &own.event)), factor, host_ns)
        }
        None => Ok(Sample { ns: host_ns, host_ns, stages: Vec::new() }),
    }
}

fn run_watched(session: &mut Session, job: &UnrolledJob, singly: usize) -> Result<Vec<(usize, Finished)>> {
    let run = runner::run_watched(session, job, singly)?;
    mark_changes(session, job);
    run.whole()
}

/// Gives fewer samples than asked for if it is told to stop.
pub fn sample(session: &mut Session, order: &[usize]) -> Result<Vec<Sample>> {
    let (jobs, evictor) = std::mem::take(&mut session.timed);
    let status = session.status;
    let take = |&position: &usize| {
        status.set_job(position);
        time(session, &jobs[position], evictor.as_ref())
    };
    let samples = order.iter().take_while(|_| !status.should_stop()).map(take).collect();
    session.timed = (jobs, evictor);
    samples
}

/// Brings the buffers and the cache into the state that a sample starts from.
fn restore(session: &mut Session, job: &UnrolledJob, evictor: Option<&UnrolledJob>) -> Result<()> {
    session.status.enter(Phase::Preparing);
    for buffer in job.buffers.iter().filter(|buffer| buffer.restore || buffer.contents.is_some()) {
        session.slots.of(buffer).fill(&session.queue, buffer, Some(MARKER))?;
    }
    if let Some(evictor) = evictor {
        run_to_end(session, evictor)?;
    }
    session.queue.finish()
}

fn time(session: &mut Session, job: &UnrolledJob, evictor: Option<&UnrolledJob>) -> Result<Sample> {
    restore(session, job, evictor)?;
    let started = Instant::now();
    let run = run_to_end(session, job)?;
    let host_ns = started.elapsed().as_nanos() as u64;
    mark_changes(session, job);
    let events = run.whole()?;
    match session.clock.unwrap_or_default().factor() {
        Some(factor) => by_events(job, events.iter().map(|(stage, event)| (*stage, event)), factor, host_ns),
        None => Ok(Sample { ns: host_ns, host_ns, stages: stages_by_host(session, job, evictor)? }),
    }
}

fn run_to_end(session: &mut Session, job: &UnrolledJob) -> Result<Run<Event>> {
    let run = runner::enqueue(session, job)?;
    // In Mesa 22.3, `clFinish` does not wait for commands that have been flushed.
    run.commands.last().map_or(Ok(()), |(_, last)| cl::wait(last))?;
    session.queue.finish().map(|()| run)
}

fn mark_changes(session: &mut Session, job: &UnrolledJob) {
    let changed = job.buffers.iter().filter(|buffer| buffer.may_change);
    changed.for_each(|buffer| session.slots.of(buffer).mark_changed());
}

fn by_events<'a>(
    job: &UnrolledJob,
    events: impl Iterator<Item = (usize, &'a Event)>,
    factor: f64,
    host_ns: u64,
) -> Result<Sample> {
    let span = |(stage, event): (usize, &Event)| {
        Ok((stage, events::span(event, job.needs_device_queue && job.kernels[stage].is_some())?))
    };
    let spans = events.map(span).collect::<Result<Vec<_>>>()?;
    let ns = spans
        .first()
        .zip(spans.last())
        .map_or(0, |((_, first), (_, last))| ns_between(first.0, last.1, factor));
    let stages =
        by_stage(job, spans.iter().map(|&(stage, (start, end))| (stage, ns_between(start, end, factor))));
    Ok(Sample { ns, host_ns, stages })
}

/// The host can time a launch only by waiting for it. Those waits must be no part of the sample, so the
/// stages get a pass of their own.
fn stages_by_host(
    session: &mut Session,
    job: &UnrolledJob,
    evictor: Option<&UnrolledJob>,
) -> Result<Vec<u64>> {
    if !job.is_pipeline() {
        return Ok(Vec::new());
    }
    restore(session, job, evictor)?;
    let finished = run_watched(session, job, usize::MAX)?;
    Ok(by_stage(job, finished.iter().map(|(stage, own)| (*stage, own.host_time().as_nanos() as u64))))
}

/// Adds up the times of a pipeline's commands.
fn by_stage(job: &UnrolledJob, times: impl Iterator<Item = (usize, u64)>) -> Vec<u64> {
    if !job.is_pipeline() {
        return Vec::new();
    }
    let mut stages = vec![0; job.kernels.len()];
    times.for_each(|(stage, ns)| stages[stage] += ns);
    stages
}
