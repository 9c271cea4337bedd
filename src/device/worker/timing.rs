//! Takes timed samples. All that a sample needs is done, and waited for, before its clock starts.

use std::time::Instant;

use ocl::core::Event;

use super::cl::Result;
use super::session::{self, Session};
use crate::data::{Scalar, Type};
use crate::device::protocol::{
    Argument, Buffer, CANARY, Inspection, Job, MARKER, Memory, Phase, Sample, Source, Step,
};

/// Reads a buffer without writing, so that it leaves no dirty lines for the sample to pay for.
const EVICT: &str = "kernel void evict(global uint4 *junk) {
    size_t i = get_global_id(0);
    if (all(junk[i] == (uint4)(1, 2, 3, 4))) junk[i] = 0;
}";
const EVICT_PROGRAM: u64 = 0;

fn evictor(session: &mut Session) -> Result<Job> {
    if !session.programs.contains_key(&EVICT_PROGRAM) {
        session.build(&Source {
            id: EVICT_PROGRAM,
            text: EVICT.into(),
            options: String::new(),
            folder: ".".into(),
        })?;
    }
    // Drivers understate their caches: one reports 4 MiB for 50 MB.
    let device = &session.device.info;
    let size = (2 * device.cache)
        .max(if device.is_cpu() { 64 << 20 } else { 256 << 20 })
        .min(device.max_allocation / 2);
    let len = (size as usize / 16).next_multiple_of(1024);
    let junk = Buffer {
        name: "(evict)".into(),
        ty: Type::of(Scalar::UInt, 4),
        shape: vec![len],
        memory: Memory::Linear,
        contents: None,
        may_change: false,
        restore: false,
    };
    let step = Step {
        kernel: "evict".into(),
        stage: 0,
        global: vec![len],
        local: None,
        offset: None,
        arguments: vec![Argument::Buffer(0)],
    };
    Ok(Job { program: EVICT_PROGRAM, buffers: vec![junk], steps: vec![step], needs_device_queue: false })
}

/// Sets the jobs up and launches each once, which gives a first idea of its time.
pub fn prepare(session: &mut Session, jobs: Vec<Job>, cold: bool) -> Result<Vec<Sample>> {
    let evictor = cold.then(|| evictor(session)).transpose()?;
    session.allocate(jobs.iter().chain(&evictor))?;
    let mut samples = Vec::new();
    for (position, job) in jobs.iter().chain(&evictor).enumerate() {
        session.status.set_job(position);
        for buffer in &job.buffers {
            let slot = session.slots.of(buffer);
            slot.surround(
                &session.queue,
                &Inspection { result: None, canary: CANARY, flush_alignment: None },
            )?;
            if let Some((id, name)) = buffer.contents.as_ref().filter(|_| buffer.restore) {
                slot.keep_pristine(&session.queue, &session.device, *id, name)?;
            }
            slot.fill(&session.queue, buffer, Some(MARKER))?;
        }
        let events = session.run_watched(job, 0)?;
        samples.push(conclude(session, job, &events, 0)?);
    }
    samples.truncate(jobs.len());
    session.contest = (jobs, evictor);
    Ok(samples)
}

/// Gives fewer samples than asked for if it is told to stop.
pub fn sample(session: &mut Session, order: &[usize]) -> Result<Vec<Sample>> {
    let (jobs, evictor) = std::mem::take(&mut session.contest);
    let status = session.status;
    let take = |&position: &usize| {
        status.set_job(position);
        time(session, &jobs[position], evictor.as_ref())
    };
    let samples = order.iter().take_while(|_| !status.should_stop()).map(take).collect();
    session.contest = (jobs, evictor);
    samples
}

fn time(session: &mut Session, job: &Job, evictor: Option<&Job>) -> Result<Sample> {
    session.status.enter(Phase::Preparing);
    for buffer in job.buffers.iter().filter(|buffer| buffer.restore || buffer.contents.is_some()) {
        session.slots.of(buffer).fill(&session.queue, buffer, Some(MARKER))?;
    }
    if let Some(evictor) = evictor {
        session.enqueue(evictor)?;
    }
    session.queue.finish()?;
    session.status.enter(Phase::Running(job.steps.len() as u32));
    let started = Instant::now();
    let events = session.enqueue(job)?;
    session.queue.finish()?;
    conclude(session, job, &events, started.elapsed().as_nanos() as u64)
}

fn conclude(session: &mut Session, job: &Job, events: &[Event], host_ns: u64) -> Result<Sample> {
    job.buffers
        .iter()
        .filter(|buffer| buffer.may_change)
        .for_each(|buffer| session.slots.of(buffer).mark_changed());
    let spans = events.iter().map(|event| session::span(event, job)).collect::<Result<Vec<_>>>()?;
    let mut stages = Vec::new();
    for (step, (start, end)) in job.steps.iter().zip(&spans).filter(|_| spans.len() > 1) {
        stages.resize(stages.len().max(step.stage + 1), 0);
        stages[step.stage] += end - start;
    }
    let ns = spans.first().zip(spans.last()).map_or(0, |(first, last)| last.1.saturating_sub(first.0));
    Ok(Sample { ns, host_ns, stages })
}
