//! A confidence interval for a median that stays valid however often one looks at it.
//!
//! If `m` is the median, the number of values below `m` is a fair coin's count of heads. Its
//! likelihood ratio against a Beta(½, ½) mixture of biased coins is a martingale with mean 1, so by
//! Ville's inequality it exceeds `1 / risk` at any time with a chance of at most `risk`. Every `m`
//! for which it has not done so is in the interval. No distribution is assumed.

use std::f64::consts::{LN_2, PI};

use super::spread::{floats, quantile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    /// False while there are too few values for the confidence asked for. The bounds are then
    /// just the least and greatest value.
    pub is_sure: bool,
}

/// The log of the martingale after `heads` in `tosses`.
pub(super) fn log_evidence(heads: usize, tosses: usize) -> f64 {
    let (heads, tosses) = (heads as f64, tosses as f64);
    let log_beta =
        libm::lgamma(heads + 0.5) + libm::lgamma(tosses - heads + 0.5) - libm::lgamma(tosses + 1.0);
    log_beta - PI.ln() + tosses * LN_2
}

impl Interval {
    /// `None` without values.
    pub fn of_median(mut values: Vec<f64>, risk: f64) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let count = values.len();
        let estimate = quantile(&values, 0.5)?;
        let rejected = (0..count / 2).take_while(|&below| log_evidence(below, count) >= -risk.ln()).count();
        let outer = rejected.saturating_sub(1);
        Some(Self { estimate, low: values[outer], high: values[count - 1 - outer], is_sure: rejected > 0 })
    }

    /// The fewest values that can give a sure interval.
    pub fn values_needed(risk: f64) -> usize {
        (2..).find(|&count| log_evidence(0, count) >= -risk.ln()).unwrap_or(usize::MAX)
    }

    /// Half the width, as a share of the estimate.
    pub fn half_width(&self) -> f64 {
        (self.high / self.low).sqrt() - 1.0
    }
}

/// The last third's median over the first third's, if they surely differ by more than a tenth.
pub fn drift(samples: &[u64]) -> Option<f64> {
    let third = samples.len() / 3;
    let early = Interval::of_median(floats(&samples[..third]), 0.01)?;
    let late = Interval::of_median(floats(&samples[samples.len() - third..]), 0.01)?;
    let apart = late.low > early.high * 1.1 || early.low > late.high * 1.1;
    (early.is_sure && apart).then(|| late.estimate / early.estimate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_after_every_value_keeps_the_promised_risk() {
        let misses = (0..400).filter(|&seed| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let values: Vec<f64> = (0..120).map(|_| rng.f64()).collect();
            (1..=values.len()).any(|seen| {
                let interval = Interval::of_median(values[..seen].to_vec(), 0.05).unwrap();
                interval.is_sure && !(interval.low..=interval.high).contains(&0.5)
            })
        });
        assert!((1..=20).contains(&misses.count()));
    }

    #[test]
    fn too_few_values_are_never_sure() {
        let needed = Interval::values_needed(0.01);
        assert_eq!(needed, 10);
        assert!(!Interval::of_median(vec![1.0; needed - 1], 0.01).unwrap().is_sure);
        assert!(Interval::of_median(vec![1.0; needed], 0.01).unwrap().is_sure);
    }

    #[test]
    fn drift_is_told_from_noise_and_outliers() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut series = |slope: u64| -> Vec<u64> {
            (0..300)
                .map(|at| 1000 + at * slope + rng.u64(..100) + if at % 20 == 0 { 9000 } else { 0 })
                .collect()
        };
        assert_eq!(drift(&series(0)), None);
        assert!((1.3..1.4).contains(&drift(&series(2)).unwrap()));
    }
}
