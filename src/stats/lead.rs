//! Finds the variants that tie for the lead.
//!
//! It reads only the intervals that the verdicts rest on, so it adds nothing to their risk.

use super::{Comparison, Verdict};

/// With fewer, the one verdict says it all.
const FEWEST: usize = 3;

/// The positions of those that no other is surely faster than. Each has its comparison with their common
/// baseline, which itself has `None`. There are no leaders until every interval is sure.
pub fn leaders(comparisons: &[Option<Comparison>], baseline_ns: f64) -> Vec<usize> {
    if comparisons.len() < FEWEST || comparisons.iter().flatten().any(|own| !own.ratio.is_sure) {
        return Vec::new();
    }
    let bounds = |own: &Option<Comparison>| match own {
        None => (1.0, 1.0),
        Some(own) if own.verdict == Verdict::Same => (own.ratio.low.min(1.0), own.ratio.high.max(1.0)),
        Some(own) => (own.ratio.low, own.ratio.high),
    };
    let best = comparisons.iter().map(|own| bounds(own).1).fold(f64::INFINITY, f64::min);
    // Jitter is a greater share of the leader's time than of the baseline's.
    let margin = |own: &Comparison| own.margins.for_time(best * baseline_ns, 0.0).differ;
    let limit = best * (1.0 + comparisons.iter().flatten().map(margin).fold(0.0, f64::max));
    (0..comparisons.len()).filter(|&at| bounds(&comparisons[at]).0 <= limit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Margins;

    /// The baseline comes first. The times of each other variant alternate between its two.
    fn leaders_of(baseline: u64, others: &[[u64; 2]], rounds: usize) -> Vec<usize> {
        let compare = |times: &[u64; 2]| {
            Comparison::of(&times.repeat(rounds / 2), &vec![baseline; rounds], Margins::CPU, 0.01)
        };
        leaders(&[None].into_iter().chain(others.iter().map(compare)).collect::<Vec<_>>(), baseline as f64)
    }

    #[test]
    fn one_is_behind_only_if_its_whole_interval_clears_the_margin() {
        let others = [[490_000, 500_000], [509_000, 600_000], [511_000, 512_000]];
        assert_eq!(leaders_of(1_000_000, &others, 40), [1, 2]);
        assert_eq!(leaders_of(1_000_000, &others, 8), [0; 0]);
        assert_eq!(leaders_of(1_000_000, &others[..1], 40), [0; 0]);
    }

    #[test]
    fn a_tie_agrees_with_the_verdicts() {
        let (same, slower) = ([1_025_000, 1_026_000], [1_025_000, 1_040_000]);
        assert_eq!(leaders_of(1_000_000, &[same, slower], 40), [0, 1]);
    }

    #[test]
    fn jitter_does_not_split_two_short_kernels() {
        assert_eq!(leaders_of(1_000_000, &[[5000; 2], [5900; 2], [6100; 2]], 40), [1, 2]);
    }
}
