//! The verified launch: runs a job once and reports all that it did to its buffers.

use std::time::Instant;

use rayon::prelude::*;

use super::cl::Result;
use super::clock;
use super::events::{self, Finished};
use super::job::UnrolledJob;
use super::queue::Queue;
use super::runner::{self, Run};
use super::session::Session;
use super::slot::Slot;
use crate::data::{Layout, SharedName, same_bytes};
use crate::device::protocol::{Access, Buffer, Effect, EventKind, Executed, Execution, MARKER, Overrun};

/// Buffers are compared through a window of about this size, so that no second copy is needed.
const WINDOW: usize = 4 << 20;
/// Of a long pipeline, the timeline keeps this many launches and the last.
const TIMELINE_LAUNCHES: usize = 2000;
/// Waiting for each launch before the next is slow, and this many reach every kernel of most pipelines.
const SINGLE_LAUNCHES: usize = 64;

pub fn execute(session: &mut Session, execution: &Execution) -> Result<Executed> {
    let job = &UnrolledJob::from(&execution.job);
    session.allocate(std::iter::once(job))?;
    let executed = run(session, job, execution);
    // After a failure or an overrun, nothing is known of any buffer or its fence.
    if !executed.as_ref().is_ok_and(|executed| executed.overruns.is_empty()) {
        let _ = session.queue.finish();
        job.buffers.iter().for_each(|buffer| session.slots.remove(buffer));
    }
    executed
}

fn run(session: &mut Session, job: &UnrolledJob, execution: &Execution) -> Result<Executed> {
    let mut events = Vec::new();
    for (buffer, inspection) in job.buffers.iter().zip(&execution.inspections) {
        let slot = session.slots.of(buffer);
        slot.surround(&session.queue, inspection)?;
        let since = Instant::now();
        if let Some(event) = slot.fill(&session.queue, buffer, execution.marker)? {
            events.push((EventKind::Upload, &*buffer.name, Finished::wait(event, since)?));
        }
    }
    session.queue.finish()?;
    let Run { commands, swaps, halt } = runner::run_watched(session, job, SINGLE_LAUNCHES)?;
    let last = commands.len().saturating_sub(1);
    for (_, (stage, event)) in
        commands.into_iter().enumerate().filter(|(at, _)| *at < TIMELINE_LAUNCHES || *at == last)
    {
        events.push(match &job.kernels[stage] {
            Some(kernel) => (EventKind::Kernel, kernel, event),
            None => (EventKind::Transfer, "fill or copy", event),
        });
    }

    let mut executed = Executed { halt, ..Executed::default() };
    for (index, (buffer, inspection)) in job.buffers.iter().zip(&execution.inspections).enumerate() {
        let strays = session.slots.of(buffer).strays(&session.queue)?;
        executed.overruns.extend(overrun(index, buffer.size(), &strays));
        let holder = inspection.final_name.map_or(buffer, |named| &job.buffers[swaps.actual(named)]);
        let (queue, slot) = (&session.queue, session.slots.of(holder));
        let mut effect = Effect::default();
        match &inspection.result {
            Some(earlier) if execution.is_repeat => {
                effect = repeat_effect(queue, slot, buffer, &earlier.map()?, execution.marker)?;
                if let (Some(_), Some(other)) = (effect.differing, &inspection.other_result) {
                    slot.read(queue, 0, &mut other.map_mut()?)?;
                }
            }
            Some(result) if is_changed(queue, slot, buffer)? => {
                let event;
                (effect, event) = store(queue, slot, buffer, result)?;
                events.push((EventKind::ReadBack, &*buffer.name, event));
            }
            _ => {}
        }
        let is_proven_intact = inspection.result.is_some() && !execution.is_repeat && !effect.is_stored;
        if buffer.may_change && !is_proven_intact {
            slot.mark_changed();
        }
        executed.effects.push(effect);
    }
    let first_launch = events.iter().find(|(kind, ..)| *kind == EventKind::Kernel);
    let clock = clock::of(session, first_launch.map(|(.., finished)| finished));
    executed.events = events::timeline(&events, clock, job.needs_device_queue);
    Ok(executed)
}

/// Sums up a buffer's stray accesses. A write matters more than a read.
fn overrun(buffer: usize, size: usize, strays: &[(Access, i64)]) -> Option<Overrun> {
    let distance = |offset: i64| if offset < 0 { -offset } else { offset - size as i64 };
    let &(access, nearest) = strays.iter().min_by_key(|(access, offset)| (*access, distance(*offset)))?;
    Some(Overrun { buffer, access, nearest, highest: strays.iter().map(|(_, offset)| *offset).max()? })
}

/// Shows the buffer to `look` a window at a time, until that returns false.
fn scan(
    queue: &Queue,
    slot: &Slot,
    stride: usize,
    mut look: impl FnMut(usize, &[u8]) -> bool,
) -> Result<bool> {
    let mut window =
        vec![0; if slot.is_linear() { WINDOW.next_multiple_of(stride).min(slot.size) } else { slot.size }];
    for offset in (0..slot.size).step_by(window.len()) {
        let len = window.len().min(slot.size - offset);
        slot.read(queue, offset, &mut window[..len])?;
        if !look(offset, &window[..len]) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_changed(queue: &Queue, slot: &Slot, buffer: &Buffer) -> Result<bool> {
    let Some((_, contents)) = &buffer.contents else { return Ok(true) };
    let before = contents.map()?;
    Ok(!scan(queue, slot, buffer.ty.size(), |offset, now| same_bytes(now, &before[offset..][..now.len()]))?)
}

fn store(queue: &Queue, slot: &Slot, buffer: &Buffer, result: &SharedName) -> Result<(Effect, Finished)> {
    let mut bytes = result.map_mut()?;
    bytes.prepare_to_write();
    let event = Finished::run(|| slot.read(queue, 0, &mut bytes))?;
    let mut effect = Effect { is_stored: true, ..Effect::default() };
    if buffer.contents.is_none() {
        let layout = Layout::of(&buffer.ty);
        let narrowest = (0..layout.lanes()).map(|lane| layout.scalar(lane).size()).min().unwrap_or(1);
        let (finder, elements) =
            (memchr::memmem::Finder::new(&[MARKER; 8][..narrowest]), (1usize << 16).div_ceil(layout.stride));
        let suspect: Vec<usize> = bytes
            .par_chunks(elements * layout.stride)
            .positions(|chunk| finder.find(chunk).is_some())
            .collect();
        let (per_chunk, total) = (elements * layout.lanes(), bytes.len() / layout.stride * layout.lanes());
        let lanes =
            suspect.into_iter().flat_map(|chunk| chunk * per_chunk..total.min((chunk + 1) * per_chunk));
        lanes
            .filter(|&lane| is_all(&bytes[layout.bytes_of(lane)], MARKER))
            .for_each(|lane| effect.marked.insert(lane));
    }
    Ok((effect, event))
}

fn is_all(bytes: &[u8], marker: u8) -> bool {
    bytes.iter().all(|&byte| byte == marker)
}

fn repeat_effect(
    queue: &Queue,
    slot: &Slot,
    buffer: &Buffer,
    earlier: &[u8],
    marker: Option<u8>,
) -> Result<Effect> {
    let layout = Layout::of(&buffer.ty);
    let mut effect = Effect::default();
    scan(queue, slot, layout.stride, |offset, now| {
        let before = &earlier[offset..][..now.len()];
        let lanes = if same_bytes(now, before) { 0 } else { now.len() / layout.stride * layout.lanes() };
        for lane in 0..lanes {
            let (before, now) = (&before[layout.bytes_of(lane)], &now[layout.bytes_of(lane)]);
            let lane = offset / layout.stride * layout.lanes() + lane;
            if buffer.contents.is_none()
                && before != now
                && is_all(before, MARKER)
                && marker.is_some_and(|marker| is_all(now, marker))
            {
                effect.marked.insert(lane);
            } else if before != now {
                effect.differing.get_or_insert((0, lane)).0 += 1;
            }
        }
        true
    })?;
    Ok(effect)
}
