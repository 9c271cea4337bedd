//! Takes timed samples. All that a sample needs is done, and waited for, before its clock starts.

use std::time::Instant;

use ocl::core::Event;

use super::cl::Result;
use super::job::UnrolledJob;
use super::session::{self, Session};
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
        let events = session.run_watched(job, 0)?;
        samples.push(conclude(session, job, &events, 0)?);
    }
    samples.truncate(jobs.len());
    session.timed = (jobs, evictor);
    Ok(samples)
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

fn time(session: &mut Session, job: &UnrolledJob, evictor: Option<&UnrolledJob>) -> Result<Sample> {
    session.status.enter(Phase::Preparing);
    for buffer in job.buffers.iter().filter(|buffer| buffer.restore || buffer.contents.is_some()) {
        session.slots.of(buffer).fill(&session.queue, buffer, Some(MARKER))?;
    }
    if let Some(evictor) = evictor {
        session.enqueue(evictor)?;
    }
    session.queue.finish()?;
    session.status.enter(Phase::Running(job.launches.len() as u32));
    let started = Instant::now();
    let events = session.enqueue(job)?;
    session.queue.finish()?;
    conclude(session, job, &events, started.elapsed().as_nanos() as u64)
}

fn conclude(session: &mut Session, job: &UnrolledJob, events: &[Event], host_ns: u64) -> Result<Sample> {
    job.buffers
        .iter()
        .filter(|buffer| buffer.may_change)
        .for_each(|buffer| session.slots.of(buffer).mark_changed());
    let spans = events.iter().map(|event| session::span(event, job)).collect::<Result<Vec<_>>>()?;
    let mut stages = Vec::new();
    if spans.len() > 1 {
        for (launch, (start, end)) in job.launches.iter().zip(&spans) {
            stages.resize(stages.len().max(launch.stage + 1), 0);
            stages[launch.stage] += end - start;
        }
    }
    let ns = spans.first().zip(spans.last()).map_or(0, |(first, last)| last.1.saturating_sub(first.0));
    Ok(Sample { ns, host_ns, stages })
}
