//! Holds a device's events against the host's clock, when the first launch has ended.
//!
//! That launch and a few transfers clear an honest clock, with no build. Any other is judged by a kernel of
//! our own, since a driver may time transfers in another way than kernels.

use std::time::{Duration, Instant};

use super::cl::{self, Result};
use super::events::{self, Finished};
use super::program;
use super::readings::{Reading, judge};
use super::session::Session;
use crate::device::protocol::{Clock, Flaw, Internal, Launch, Phase, Source};

/// Each step needs the one before, so no compiler can shorten the loop.
const SPIN: &str = "kernel void spin(global uint *out, uint steps) {
    uint x = steps;
    for (uint step = 0; step < steps; step++) x = (x ^ x >> 15) * 2246822519u + step;
    *out = x;
}";
/// These take longer than any usable clock's step.
const FEWEST_STEPS: u32 = 1 << 14;
const TRANSFER_SIZES: [usize; 2] = [256 << 10, 1 << 20];
const MOST_TRANSFERS: usize = 200;
const MOST_SPINS: usize = 24;
/// The kernel gets more steps while it takes less.
const LONGEST_SPIN: Duration = Duration::from_millis(20);
/// A flaw that has lasted this long will not go away.
const PATIENCE: Duration = Duration::from_millis(20);

/// The device's clock. If that is not yet known, it is checked now, beginning with a job's `first` launch.
pub fn of(session: &mut Session, first: Option<&Finished>) -> Clock {
    let clock = session.clock.unwrap_or_else(|| check(session, first));
    *session.clock.insert(clock)
}

fn check(session: &mut Session, first: Option<&Finished>) -> Clock {
    if session.device.info.is_simulator() {
        return Clock::Events;
    }
    session.status.enter(Phase::Preparing);
    match first.map(|first| by_transfers(session, first)) {
        Some(Ok(Clock::Events)) => Clock::Events,
        _ => by_kernel(session).unwrap_or(Clock::Host(Flaw::Unchecked)),
    }
}

fn by_transfers(session: &Session, launch: &Finished) -> Result<Clock> {
    let bytes = vec![0; TRANSFER_SIZES[1]];
    let buffer = session.queue.buffer(bytes.len())?;
    let write = |&size: &usize| Finished::run(|| session.queue.write(&buffer, 0, &bytes[..size]));
    read_until_judged(launch, TRANSFER_SIZES.iter().cycle().take(MOST_TRANSFERS).map(write))
}

fn by_kernel(session: &mut Session) -> Result<Clock> {
    let source = Source::internal(Internal::Spin, SPIN);
    session.build(&source)?;
    let (kernel, out) =
        (session.program(source.id)?.kernel("spin")?, session.queue.buffer(size_of::<u32>())?);
    program::set_handle(kernel, 0, out.as_ptr())?;
    let (launch, mut steps) = (Launch::of("spin", 1, None, 0), FEWEST_STEPS);
    let mut spin = || {
        program::set_bytes(kernel, 1, &steps.to_ne_bytes())?;
        let finished = Finished::run(|| session.queue.launch(kernel, &launch))?;
        if finished.host_time() < LONGEST_SPIN {
            steps = steps.saturating_mul(2);
        }
        Ok(finished)
    };
    read_until_judged(&spin()?, std::iter::repeat_with(spin).take(MOST_SPINS))
}

/// Runs as many of the `others` as it takes. They are limited in number and not in time, since a busy machine
/// can use up any time.
fn read_until_judged(first: &Finished, mut others: impl Iterator<Item = Result<Finished>>) -> Result<Clock> {
    let (mut readings, started) = (Vec::new(), Instant::now());
    let mut read = |own: &Finished| {
        let Ok(device) = events::span(&own.event, false) else { return Clock::Host(Flaw::Missing) };
        let ns = |at: Instant| (at - first.host.start).as_nanos() as f64;
        readings.push(Reading {
            host: ns(own.host.start)..ns(own.host.end),
            device,
            is_kernel: cl::is_kernel(&own.event),
        });
        judge(&readings)
    };
    let is_open = |clock: Clock| match clock {
        Clock::Events | Clock::Scaled(_) | Clock::Host(Flaw::Missing) => false,
        Clock::Host(Flaw::Erratic) => true,
        Clock::Host(_) => started.elapsed() < PATIENCE,
    };
    let mut clock = read(first);
    while is_open(clock)
        && let Some(command) = others.next()
    {
        clock = read(&command?);
    }
    Ok(clock)
}
