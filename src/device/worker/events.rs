//! When commands ran, by the device's clock and by the host's.

use std::ops::Range;
use std::time::{Duration, Instant};

use ocl::ffi;

use super::cl::{self, Result};
use crate::device::protocol::{Clock, Event, EventKind};

/// A command that has ended.
pub struct Finished {
    pub event: ocl::core::Event,
    /// From when it had not yet started, or the one before it was seen to end, until it was seen to end.
    pub host: Range<Instant>,
}

impl Finished {
    /// Waits for a command that was enqueued after `since`.
    pub fn wait(event: ocl::core::Event, since: Instant) -> Result<Self> {
        cl::wait(&event)?;
        Ok(Self { event, host: since..Instant::now() })
    }

    /// Enqueues a command and waits for it.
    pub fn run(command: impl FnOnce() -> Result<ocl::core::Event>) -> Result<Self> {
        let since = Instant::now();
        Self::wait(command()?, since)
    }

    pub fn host_time(&self) -> Duration {
        self.host.end - self.host.start
    }
}

/// When a command started and ended, in the device's own units. With `has_children`, the kernels that it
/// enqueued count too.
pub fn span(event: &ocl::core::Event, has_children: bool) -> Result<(u64, u64)> {
    let at = |which: u32| cl::timestamp(event, which);
    let (start, end) = (at(ffi::CL_PROFILING_COMMAND_START)?, at(ffi::CL_PROFILING_COMMAND_END)?);
    let complete = if has_children { at(ffi::CL_PROFILING_COMMAND_COMPLETE)? } else { end };
    Ok((start, end.max(complete)))
}

/// The nanoseconds between two of the device's times.
pub fn ns_between(start: u64, end: u64, factor: f64) -> u64 {
    (end.saturating_sub(start) as f64 * factor).round() as u64
}

/// A command of a timeline, with the name of its kernel or buffer.
pub type Named<'a> = (EventKind, &'a str, Finished);

/// The commands, which ran in this order, in nanoseconds since the first.
pub fn timeline(commands: &[Named], clock: Clock, has_children: bool) -> Vec<Event> {
    let times = clock.factor().and_then(|factor| by_device(commands, factor, has_children));
    let event = |((kind, name, _), [queued, submit, start, end]): (&Named, [u64; 4])| Event {
        kind: *kind,
        name: (*name).to_owned(),
        queued,
        submit,
        start,
        end,
    };
    commands.iter().zip(times.unwrap_or_else(|| by_host(commands))).map(event).collect()
}

/// `None` if some have no times, or are on a clock of their own, as transfers may be.
fn by_device(commands: &[Named], factor: f64, has_children: bool) -> Option<Vec<[u64; 4]>> {
    let stamps = |(kind, _, Finished { event, .. }): &Named| {
        let (start, end) = span(event, has_children && *kind == EventKind::Kernel).ok()?;
        let before_start = |which: u32| cl::timestamp(event, which).ok().filter(|at| (1..start).contains(at));
        let [queued, submit] = [ffi::CL_PROFILING_COMMAND_QUEUED, ffi::CL_PROFILING_COMMAND_SUBMIT]
            .map(|which| before_start(which).unwrap_or(start));
        Some([queued, submit, start, end.max(start)])
    };
    let stamps: Vec<[u64; 4]> = commands.iter().map(stamps).collect::<Option<_>>()?;
    let (origin, last) = (*stamps.as_flattened().iter().min()?, *stamps.as_flattened().iter().max()?);
    let since_first = commands.first()?.2.host.start.elapsed();
    let first_start = stamps.iter().map(|[_, _, start, _]| *start).min()?;
    let is_one_clock = Duration::from_nanos(ns_between(first_start, last, factor)) <= 2 * since_first;
    is_one_clock.then(|| stamps.iter().map(|own| own.map(|at| ns_between(origin, at, factor))).collect())
}

fn by_host(commands: &[Named]) -> Vec<[u64; 4]> {
    let since_first = |at: Instant| (at - commands[0].2.host.start).as_nanos() as u64;
    let times = |(.., Finished { host, .. }): &Named| [host.start, host.start, host.start, host.end];
    commands.iter().map(|command| times(command).map(since_first)).collect()
}
