//! Describes one series of times.

pub(super) fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let position = sorted.len().checked_sub(1)? as f64 * share;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}

pub(super) fn floats(samples: &[u64]) -> Vec<f64> {
    samples.iter().map(|&sample| sample as f64).collect()
}

pub fn median(samples: &[u64]) -> Option<f64> {
    let mut samples = samples.to_vec();
    let (middle, is_odd) = (samples.len().checked_sub(1)? / 2, samples.len() % 2 == 1);
    let (_, &mut below, rest) = samples.select_nth_unstable(middle);
    let above = if is_odd { below } else { *rest.iter().min()? };
    Some(below as f64 + (above - below) as f64 / 2.0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub min: f64,
    pub median: f64,
    pub p95: f64,
    pub max: f64,
}

impl Spread {
    pub fn of(samples: &[u64]) -> Option<Self> {
        let mut sorted = floats(samples);
        sorted.sort_unstable_by(f64::total_cmp);
        let at = |share| quantile(&sorted, share);
        Some(Self { min: at(0.0)?, median: at(0.5)?, p95: at(0.95)?, max: at(1.0)? })
    }
}

/// The step of the clock that took these samples. Drivers misreport theirs.
pub fn tick(samples: impl IntoIterator<Item = u64>) -> u64 {
    fn gcd(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    samples.into_iter().fold(0, gcd).max(1)
}

/// Counts values in equal bins from `low` to `high`. Values outside go to the nearest bin.
pub fn histogram(values: impl IntoIterator<Item = f64>, low: f64, high: f64, bins: usize) -> Vec<u64> {
    let mut counts = vec![0; bins];
    for value in values.into_iter().filter(|value| value.is_finite() && bins > 0) {
        let bin = ((value - low) / (high - low) * bins as f64) as usize;
        counts[bin.min(bins - 1)] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_and_tick_of_a_small_series() {
        assert_eq!(Spread::of(&[96, 32, 64]), Some(Spread { min: 32.0, median: 64.0, p95: 92.8, max: 96.0 }));
        assert_eq!(tick([96, 32, 64]), 32);
        assert_eq!(histogram([0.0, 0.4, 0.9, 7.0], 0.0, 1.0, 2), [2, 2]);
    }
}
