//! Judges a device's clock by commands that the host has timed too.
//!
//! A command runs between the host's two looks at its own clock. So any two commands bound the rate of the
//! device's clock from both sides. A busy machine only widens those bounds, and cannot move them off the truth.

use std::ops::{Range, RangeInclusive};

use crate::device::protocol::{Clock, Flaw};
use crate::device::quirks::KNOWN_CLOCK_FACTORS;
use crate::stats;

/// Fewer say nothing of the clock's step.
const FEWEST_READINGS: usize = 6;
/// A driver that maps a GPU's clock onto the host's may be off by this many nanoseconds.
const SLACK: f64 = 20e3;
/// The host's clock does better than one whose step has more nanoseconds.
const COARSEST_STEP: f64 = 10e3;
/// A clock that is off by a smaller share is left as it is.
const TOLERANCE: f64 = 0.01;
/// How far apart the bounds may be to settle on a known factor, and on any other.
const WIDTH_FOR_KNOWN: f64 = 1.05;
const WIDTH_FOR_OTHER: f64 = 1.01;
/// At least one command must account for this share of the time that the host has waited for it.
const LEAST_SHARE: f64 = 0.125;
/// So many nanoseconds of one kernel prove a clock right, if they nearly match the host's.
const LONG_KERNEL: f64 = 5e6;

/// One command. It was enqueued when the one before it had ended.
#[derive(Clone, Debug)]
pub struct Reading {
    /// In nanoseconds.
    pub host: Range<f64>,
    /// Its start and end, in the device's units.
    pub device: (u64, u64),
    pub is_kernel: bool,
}

impl Reading {
    fn units(&self) -> u64 {
        self.device.1 - self.device.0
    }

    /// How much of the host's wait its event accounts for.
    fn share(&self) -> f64 {
        self.units() as f64 / (self.host.end - self.host.start)
    }
}

/// The clock to use, on this evidence. More readings may yet clear it of a flaw.
pub fn judge(readings: &[Reading]) -> Clock {
    match factor(readings) {
        Ok(1.0) => Clock::Events,
        Ok(factor) => Clock::Scaled(factor),
        Err(flaw) => Clock::Host(flaw),
    }
}

fn factor(readings: &[Reading]) -> Result<f64, Flaw> {
    let stamps = || readings.iter().flat_map(|own| [own.device.0, own.device.1]);
    let starts = || readings.iter().map(|own| own.device.0);
    if readings.iter().any(|own| own.device.1 < own.device.0) || !starts().is_sorted() {
        return Err(Flaw::Backwards);
    }
    if readings.len() < FEWEST_READINGS {
        return Err(Flaw::Erratic);
    }
    if starts().min() == starts().max() || readings.iter().all(|own| own.units() == readings[0].units()) {
        return Err(Flaw::Constant);
    }
    let step = stats::tick(stamps().map(|stamp| stamp - readings[0].device.0)) as f64;
    if readings.iter().any(|own| own.units() == 0) {
        return Err(Flaw::Coarse);
    }
    let factor = if is_plainly_right(readings) { Some(1.0) } else { choose(bounds(readings, step)) };
    match factor {
        Some(factor) if step * factor > COARSEST_STEP => Err(Flaw::Coarse),
        Some(factor) if readings.iter().any(|own| own.share() * factor >= LEAST_SHARE) => Ok(factor),
        _ => Err(Flaw::Erratic),
    }
}

/// This also holds for a clock that rests while the device does, which has no one rate.
fn is_plainly_right(readings: &[Reading]) -> bool {
    let is_long = |own: &&Reading| own.is_kernel && own.units() as f64 >= LONG_KERNEL;
    readings.iter().all(|own| own.share() <= 1.0 + TOLERANCE)
        && readings.iter().filter(is_long).any(|own| own.share() * WIDTH_FOR_KNOWN >= 1.0)
}

/// The nanoseconds that one unit of the device's clock can have. It is empty if no constant will do.
fn bounds(readings: &[Reading], step: f64) -> RangeInclusive<f64> {
    let (mut low, mut high) = (0.0, f64::INFINITY);
    for (at, first) in readings.iter().enumerate() {
        for last in &readings[at..] {
            let between = last.device.0.saturating_sub(first.device.1) as f64 + step;
            let around = (last.device.1.saturating_sub(first.device.0) as f64 - step).max(0.0);
            low = f64::max(low, (last.host.start - first.host.end - SLACK) / between);
            high = f64::min(high, (last.host.end - first.host.start + SLACK) / around);
        }
    }
    low..=high
}

/// A known factor if one fits, and else the roundest. `None` while the bounds are too wide.
fn choose(bounds: RangeInclusive<f64>) -> Option<f64> {
    let (low, high) = bounds.into_inner();
    let fits = |factor: &f64, share: f64| (low / (1.0 + share)..=high * (1.0 + share)).contains(factor);
    if let Some(known) = [1.0].into_iter().chain(KNOWN_CLOCK_FACTORS).find(|known| fits(known, TOLERANCE)) {
        return (high <= low * WIDTH_FOR_KNOWN).then_some(known);
    }
    let middle = (low + high) / 2.0;
    let mut rounded = (0..4).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.find(|factor| high <= low * WIDTH_FOR_OTHER && fits(factor, TOLERANCE / 10.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Commands of 10 µs to 40 ms, on a machine that delays each start and each return by up to `delay` ns.
    /// `stamps` makes the device's times of the true ones.
    fn readings(seed: u64, delay: f64, stamps: impl Fn(u64, u64) -> (u64, u64)) -> Vec<Reading> {
        let (mut rng, mut now) = (fastrand::Rng::with_seed(seed), 1e12);
        let read = |doublings: i32| {
            let mut pass = |time: f64| {
                now += time + rng.f64() * 5e3;
                now
            };
            let [before, after] = [1, 2].map(|side| {
                delay * fastrand::Rng::with_seed(seed * 100 + 3 * doublings as u64 + side).f64().powi(3)
            });
            let [since, start, end, seen] = [0.0, before, 1e4 * 2f64.powi(doublings), after].map(&mut pass);
            Reading { host: since..seen, device: stamps(start as u64, end as u64), is_kernel: true }
        };
        (0..13).map(read).collect()
    }

    fn of_stamps(stamp: impl Fn(u64) -> u64) -> Clock {
        judge(&readings(1, 5e4, |start, end| (stamp(start), stamp(end))))
    }

    #[test]
    fn no_load_makes_an_honest_clock_look_scaled() {
        for (seed, delay) in (0..200).flat_map(|seed| [1e4, 1e6, 1e7, 1e9].map(|delay| (seed, delay))) {
            let all = readings(seed, delay, |start, end| (start, end));
            for seen in 0..=all.len() {
                let clock = judge(&all[..seen]);
                assert!(matches!(clock, Clock::Events | Clock::Host(Flaw::Erratic)), "{seed}: {clock:?}");
            }
            assert!(delay > 1e6 || judge(&all) == Clock::Events, "seed {seed}");
        }
    }

    #[test]
    fn a_constant_factor_is_found_in_either_direction() {
        assert_eq!(of_stamps(|ns| ns * 3 / 125), Clock::Scaled(125.0 / 3.0));
        assert_eq!(of_stamps(|ns| ns / 1000), Clock::Scaled(1000.0));
        assert_eq!(of_stamps(|ns| ns * 10 / 11), Clock::Scaled(1.1));
        assert_eq!(of_stamps(|ns| ns * 4), Clock::Scaled(0.25));
    }

    #[test]
    fn small_steps_a_slight_drift_and_rests_are_no_flaws() {
        assert_eq!(of_stamps(|ns| ns / 1000 * 1000), Clock::Events);
        assert_eq!(of_stamps(|ns| ns + ns / 500), Clock::Events);
        let busy = std::cell::Cell::new(0);
        let resting = |start: u64, end: u64| (busy.replace(busy.get() + end - start), busy.get());
        assert_eq!(judge(&readings(1, 5e5, resting)), Clock::Events);
    }

    #[test]
    fn long_and_honest_transfers_do_not_clear_a_kernel_on_another_clock() {
        let mut all = readings(1, 5e4, |start, end| (start, end));
        all[1..].iter_mut().for_each(|own| own.is_kernel = false);
        all[0].device = (all[0].device.0 / 42, all[0].device.1 / 42);
        assert_eq!(judge(&all), Clock::Host(Flaw::Erratic));
    }

    #[test]
    fn each_flaw_is_told_from_the_others() {
        let of_spans = |stamps: fn(u64, u64) -> (u64, u64)| judge(&readings(1, 5e4, stamps));
        assert_eq!(of_spans(|_, _| (2, 3)), Clock::Host(Flaw::Constant));
        assert_eq!(of_spans(|_, _| (0, 0)), Clock::Host(Flaw::Constant));
        assert_eq!(of_spans(|start, _| (start, start + 1)), Clock::Host(Flaw::Constant));
        assert_eq!(of_spans(|start, end| (0, end - start)), Clock::Host(Flaw::Constant));
        assert_eq!(of_spans(|start, end| (end, start)), Clock::Host(Flaw::Backwards));
        assert_eq!(of_stamps(|ns| u64::MAX - ns), Clock::Host(Flaw::Backwards));
        assert_eq!(of_stamps(|ns| ns / 1_000_000 * 1_000_000), Clock::Host(Flaw::Coarse));
        assert_eq!(of_stamps(|ns| ns / 1_000_000), Clock::Host(Flaw::Coarse));
        assert_eq!(of_spans(|start, end| (start, start + (end - start) / 42)), Clock::Host(Flaw::Erratic));
        assert_eq!(of_spans(|start, end| (start, start + (end - start) * 3)), Clock::Host(Flaw::Erratic));
    }
}
