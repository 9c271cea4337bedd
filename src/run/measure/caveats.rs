//! Reasons to take a measurement with care.

use crate::diagnostic::Diagnostic;
use crate::results::VariantResult;
use crate::stats;

/// An empty launch takes 6 µs on an H100, and about as long on a CPU runtime.
const LAUNCH_OVERHEAD_NS: f64 = 20_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    TimerResolution,
    LaunchOverhead,
    Drift,
    HostClock,
    Printf,
}

impl Caveat {
    /// Without figures, so that variants with the same caveat share one message.
    pub fn warning(self) -> Diagnostic {
        let (message, hint) = match self {
            Self::TimerResolution => {
                ("the time is near the resolution of the device's timer", "give the kernel more work")
            }
            Self::LaunchOverhead => (
                "a launch takes under 20 µs, so much of the time is launch overhead",
                "give the kernel more work, for example with a larger global size",
            ),
            Self::Drift => (
                "times drifted by more than 10% while measuring",
                "ratios are paired and still hold, but the medians are loose; check for heat or other load",
            ),
            Self::HostClock => (
                "the device's events disagree with the host's clock",
                "the driver's profiling may be wrong, or the machine busy; compare with another device",
            ),
            Self::Printf => {
                ("the kernel prints, and that is part of its time", "remove printf before you compare times")
            }
        };
        Diagnostic::warning(message).hint(hint)
    }
}

pub fn of(result: &VariantResult) -> Vec<Caveat> {
    let launches = result.plan.as_ref().map_or(1, |plan| plan.timed.launch_count());
    let mut caveats = of_samples(&result.timing.samples, &result.timing.host, launches);
    caveats.extend((!result.printf.is_empty()).then_some(Caveat::Printf));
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
