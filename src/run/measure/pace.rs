//! How many rounds of samples to take at once, and when to stop.

use std::time::Duration;

use crate::results::Stop;

const USUAL_TIME: Duration = Duration::from_secs(2);
/// With many problem sizes the usual time grows, so that each gets this much.
const TIME_PER_SIZE: Duration = Duration::from_millis(500);
/// Without `--time`, slow kernels get up to this long to reach the rounds that a verdict needs.
const LONGEST_TIME: Duration = Duration::from_secs(20);
/// Less than this says too little about how the machine's speed varies, however tight it looks.
const SHORTEST_TIME: Duration = Duration::from_millis(100);
const BATCH_TIME: Duration = Duration::from_millis(30);
const MAX_BATCH: usize = 500;
pub const MAX_ROUNDS: usize = 10_000;

/// The time for one problem size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    usual: Duration,
    /// Used only to reach the rounds that a verdict needs.
    longest: Duration,
}

impl Allowance {
    /// An equal share of what is left of `--time` after `done` of the `sizes` have `spent` some.
    pub fn share(time: Option<Duration>, spent: Duration, done: usize, sizes: usize) -> Self {
        let share = |total: Duration| total.saturating_sub(spent) / (sizes - done) as u32;
        if let Some(time) = time {
            return Self { usual: share(time), longest: share(time) };
        }
        let usual = share(USUAL_TIME.max(TIME_PER_SIZE * sizes as u32)).max(SHORTEST_TIME);
        Self { usual, longest: share(LONGEST_TIME).max(usual) }
    }

    /// The rounds to throw away while clocks and caches settle. For a slow kernel the warm-up
    /// launch has done that.
    pub fn settling_rounds(self, round: Duration) -> Option<usize> {
        let time = self.usual / 20;
        (round < time).then(|| rounds_in(BATCH_TIME.min(time), round))
    }
}

fn rounds_in(time: Duration, round: Duration) -> usize {
    (time.as_nanos() / round.as_nanos().max(1)).clamp(1, MAX_BATCH as u128) as usize
}

/// The rounds of a batch that keeps no other work waiting for long.
pub fn short_batch(round: Duration) -> usize {
    rounds_in(BATCH_TIME, round)
}

/// How far a measurement has come.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub allowance: Allowance,
    /// The fewest rounds that can give a verdict.
    pub needed: usize,
    pub rounds: usize,
    /// How long the latest rounds took, each.
    pub round: Duration,
    pub elapsed: Duration,
}

impl Pace {
    /// Batches grow with the time spent, since the statistics are worked out after each.
    pub fn next_batch(&self) -> usize {
        let left = self.allowance.usual.saturating_sub(self.elapsed);
        rounds_in(BATCH_TIME.max(self.elapsed / 8).min(left), self.round)
    }

    /// More than the usual time is taken only if that will be enough for a verdict.
    fn limit(&self) -> Duration {
        let missing = self.needed.saturating_sub(self.rounds) as u32;
        let is_within_reach = missing > 0 && self.elapsed + self.round * missing < self.allowance.longest;
        if is_within_reach { self.allowance.longest } else { self.allowance.usual }
    }

    pub fn share_done(&self) -> f64 {
        let expected = self.allowance.usual.max(self.round * self.needed as u32).min(self.limit());
        self.elapsed.as_secs_f64() / expected.as_secs_f64()
    }

    /// Why to stop now, if at all.
    pub fn stop(&self, is_tight: bool) -> Option<Stop> {
        let shortest = SHORTEST_TIME.min(self.allowance.usual / 2);
        if is_tight && self.rounds >= self.needed && self.elapsed >= shortest {
            Some(Stop::Tight)
        } else if self.rounds >= MAX_ROUNDS {
            Some(Stop::SampleLimit)
        } else if self.elapsed + self.round > self.limit() {
            Some(Stop::TimeUp)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Why and after how many rounds of `round_ms` a measurement ends.
    fn end(time: Option<Duration>, round_ms: u64, is_tight: bool) -> (Stop, usize) {
        let (allowance, round) =
            (Allowance::share(time, Duration::ZERO, 0, 1), Duration::from_millis(round_ms));
        let mut pace = Pace { allowance, needed: 12, rounds: 0, round, elapsed: Duration::ZERO };
        loop {
            pace.rounds += pace.next_batch();
            pace.elapsed = round * pace.rounds as u32;
            if let Some(stop) = pace.stop(is_tight) {
                return (stop, pace.rounds);
            }
        }
    }

    #[test]
    fn a_tight_interval_ends_it_but_not_at_first_sight() {
        assert_eq!(end(None, 1, true), (Stop::Tight, 120));
        assert_eq!(end(None, 1, false), (Stop::TimeUp, 2000));
    }

    #[test]
    fn a_slow_kernel_gets_extra_time_only_if_that_gives_a_verdict() {
        assert_eq!(end(None, 1000, false), (Stop::TimeUp, 12));
        assert_eq!(end(None, 5000, false), (Stop::TimeUp, 1));
        assert_eq!(end(Some(Duration::from_secs(3)), 1000, false), (Stop::TimeUp, 3));
    }

    #[test]
    fn time_that_one_size_leaves_goes_to_the_others() {
        let allowance = Allowance::share(Some(Duration::from_secs(9)), Duration::from_secs(1), 1, 3);
        assert_eq!(allowance, Allowance { usual: Duration::from_secs(4), longest: Duration::from_secs(4) });
    }
}
