//! Decides between two variants from times taken in the same rounds.

use super::Interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Baseline,
    Faster,
    Slower,
    Same,
    Unclear,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Same => "same",
            Self::Unclear => "unclear",
        }
    }
}

/// How large a difference must be to count, as shares of the baseline's time.
///
/// Two copies of one kernel really differ a little, by where their code lands in memory. No number
/// of samples removes that, so a verdict must clear a margin and not merely 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// The whole interval must lie this far from 1 for faster or slower.
    pub differ: f64,
    /// The whole interval must lie this near to 1 for same.
    pub same: f64,
    /// Differences of fewer nanoseconds are launch jitter.
    pub jitter_ns: f64,
}

impl Margins {
    pub const CPU: Self = Self { differ: 0.02, same: 0.03, jitter_ns: 1000.0 };
    pub const GPU: Self = Self { differ: 0.004, same: 0.007, jitter_ns: 150.0 };

    /// Those for a comparison in which some device is a CPU, or none.
    pub fn usual(has_cpu: bool) -> Self {
        if has_cpu { Self::CPU } else { Self::GPU }
    }

    /// Widens the margins for a kernel so short that jitter or the clock's step outweighs them.
    pub fn for_time(self, median_ns: f64, tick_ns: f64) -> Self {
        let extra = (self.jitter_ns.max(2.0 * tick_ns) / median_ns.max(1.0) - self.differ).max(0.0);
        Self { differ: self.differ + extra, same: self.same + extra, ..self }
    }

    /// The same, for samples whose greatest common divisor is `tick`.
    pub fn for_clock(self, median_ns: f64, tick: u64) -> Self {
        // Samples that are all equal share a divisor that is no clock's step.
        let tick = tick as f64;
        self.for_time(median_ns, if tick >= median_ns { tick.min(1000.0) } else { tick })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The variant's time over the baseline's.
    pub ratio: Interval,
    pub verdict: Verdict,
    /// Those that the verdict had to clear.
    pub margins: Margins,
}

impl Comparison {
    /// Pairs the samples by round, so that whatever slows a whole round cancels.
    pub fn of(variant: &[u64], baseline: &[u64], margins: Margins, risk: f64) -> Option<Self> {
        let ratios = variant.iter().zip(baseline).map(|(&own, &base)| own.max(1) as f64 / base.max(1) as f64);
        let ratio = Interval::of_median(ratios.collect(), risk)?;
        let verdict = match () {
            () if !ratio.is_sure => Verdict::Unclear,
            () if ratio.high < 1.0 + margins.same && ratio.low > 1.0 / (1.0 + margins.same) => Verdict::Same,
            () if ratio.low > 1.0 + margins.differ => Verdict::Slower,
            () if ratio.high < 1.0 / (1.0 + margins.differ) => Verdict::Faster,
            () => Verdict::Unclear,
        };
        Some(Self { ratio, verdict, margins })
    }

    /// For two names of one measurement, which need no evidence.
    pub fn with_itself(margins: Margins) -> Self {
        let ratio = Interval { estimate: 1.0, low: 1.0, high: 1.0, is_sure: true };
        Self { ratio, verdict: Verdict::Same, margins }
    }

    /// Whether the interval lies on both sides of this ratio, if there is one.
    pub fn straddles(&self, limit: Option<f64>) -> bool {
        limit.is_some_and(|limit| (self.ratio.low..self.ratio.high).contains(&limit))
    }

    /// Whether more samples would tell nothing new. A large ratio needs fewer digits.
    pub fn is_tight(&self) -> bool {
        let enough = self.margins.same.max(0.05 * self.ratio.estimate.ln().abs());
        self.verdict != Verdict::Unclear && self.ratio.half_width() <= enough
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples until the interval is tight, as the engine does. Times are noisy and skewed, double
    /// over the run, and one in twenty is a wild outlier.
    fn trial(seed: u64, true_ratio: f64, risk: f64) -> Verdict {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut variant, mut baseline) = (Vec::new(), Vec::new());
        let mut verdict = Verdict::Unclear;
        for round in 1..=1000 {
            let mut time = |scale: f64| {
                let outlier = if rng.u8(..20) == 0 { 1.0 + 30.0 * rng.f64() } else { 1.0 };
                (2e5 * scale * (1.0 + f64::from(round) / 1000.0) * (1.0 - 0.08 * rng.f64().ln()) * outlier)
                    as u64
            };
            variant.push(time(true_ratio));
            baseline.push(time(1.0));
            if round % 10 == 0 {
                let comparison = Comparison::of(&variant, &baseline, Margins::CPU, risk).unwrap();
                verdict = comparison.verdict;
                if comparison.is_tight() {
                    break;
                }
            }
        }
        verdict
    }

    #[test]
    fn identical_kernels_get_no_winner_despite_drift_outliers_and_early_stopping() {
        for seed in 0..300 {
            assert_eq!(trial(seed, 1.0, 0.01), Verdict::Same, "seed {seed}");
        }
    }

    #[test]
    fn five_percent_is_found_in_either_direction() {
        for seed in 0..50 {
            assert_eq!(trial(seed, 1.05, 0.01), Verdict::Slower, "seed {seed}");
            assert_eq!(trial(seed, 0.95, 0.001), Verdict::Faster, "seed {seed}");
        }
    }

    #[test]
    fn a_few_samples_decide_nothing_however_far_apart() {
        assert_eq!(
            Comparison::of(&[1; 3], &[1000; 3], Margins::GPU, 0.01).unwrap().verdict,
            Verdict::Unclear
        );
    }

    #[test]
    fn one_step_of_a_coarse_clock_is_no_difference() {
        let margins = Margins::GPU.for_time(6000.0, 1000.0);
        assert_eq!(Comparison::of(&[7000; 50], &[6000; 50], margins, 0.01).unwrap().verdict, Verdict::Same);
    }
}
