//! Finds the reasons to take a measurement with care.

use crate::device::protocol::Clock;
use crate::results::{Caveat, VariantResult};
use crate::stats;

/// An empty launch takes 6 µs on an H100, and about as long on a CPU runtime.
const LAUNCH_OVERHEAD_NS: f64 = 20_000.0;

pub fn of(result: &VariantResult) -> Vec<Caveat> {
    let launches = result.plan.as_ref().map_or(1, |plan| plan.timed.launch_count());
    let mut caveats = of_samples(&result.timing.samples, &result.timing.host, launches);
    caveats.extend((!result.printf.is_empty()).then_some(Caveat::Printf));
    if let Some(Clock::Host(flaw)) = result.clock {
        caveats.push(Caveat::HostTimed(flaw));
    }
    caveats
}

fn of_samples(samples: &[u64], host: &[u64], launches: usize) -> Vec<Caveat> {
    let (Some(median), Some(host)) = (stats::median(samples), stats::median(host)) else { return Vec::new() };
    let is_short = median / (launches as f64) < LAUNCH_OVERHEAD_NS;
    let found = [
        (
            Caveat::TimerResolution,
            samples.len() >= 10 && median < 50.0 * stats::tick(samples.iter().copied()) as f64,
        ),
        (Caveat::LaunchOverhead, is_short),
        (Caveat::Drift, !is_short && stats::drift(samples).is_some()),
        // The host's time includes the device's, and adds up to a scheduler's time slice to it.
        (Caveat::HostClock, host < 0.9 * median || host > 1.5 * median + 5e6),
    ];
    found.into_iter().filter_map(|(caveat, holds)| holds.then_some(caveat)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caveats(time: impl Fn(u64) -> u64, host_share: f64) -> Vec<Caveat> {
        let samples: Vec<u64> = (0..90).map(time).collect();
        of_samples(
            &samples,
            &samples.iter().map(|&ns| (ns as f64 * host_share) as u64).collect::<Vec<_>>(),
            1,
        )
    }

    #[test]
    fn each_caveat_has_its_own_cause() {
        let steady = |at: u64| 10_000_000 + at % 7;
        assert_eq!(caveats(steady, 1.1), []);
        assert_eq!(caveats(|at| 6000 + at % 7, 2.0), [Caveat::LaunchOverhead]);
        assert_eq!(caveats(|at| 30_000 + at % 2 * 1000, 1.1), [Caveat::TimerResolution]);
        assert_eq!(caveats(|at| 1_000_000 + at * 10_001, 1.1), [Caveat::Drift]);
        assert_eq!([0.5, 3.0].map(|share| caveats(steady, share)), [[Caveat::HostClock]; 2]);
    }
}
