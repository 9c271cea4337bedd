//! How many rounds of samples to take at once, and when to stop.

use std::time::Duration;

use super::dropping::Patience;
use crate::results::{Stop, Unit};

const USUAL_TIME: Duration = Duration::from_secs(2);
/// With many problem sizes the usual time grows, so that each gets this much.
const TIME_PER_SIZE: Duration = Duration::from_millis(500);
/// Without `--time`, slow kernels get up to this long to reach the rounds that a verdict needs.
const LONGEST_TIME: Duration = Duration::from_secs(20);
/// Less than this says too little about how the machine's speed varies, however tight it looks.
const SHORTEST_TIME: Duration = Duration::from_millis(100);
/// Without `--time`, an open lead may take as long as so many rounds of the whole field would.
const ROUNDS_FOR_A_LEAD: u32 = 30;
/// So many rounds more than the fewest let a verdict survive an outlier.
const SPARE_ROUNDS: usize = 2;
const BATCH_TIME: Duration = Duration::from_millis(30);
const MAX_BATCH: usize = 500;
pub const MAX_ROUNDS: usize = 10_000;
/// Where only batches count as evidence, so many fit into the usual time, and so many into the most rounds.
const BATCHES_IN_TIME: u32 = 50;
const BATCHES_IN_ROUNDS: usize = 200;

/// The time for one problem size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    usual: Duration,
    /// Used only to reach the rounds that a verdict needs.
    longest: Duration,
    /// The most that an open lead may take after the first round, unless that took longer. `None` under `--time`.
    for_lead: Option<Duration>,
}

impl Allowance {
    /// An equal share of what is left of `--time` after `done` of the `sizes` have `spent` some.
    pub fn share(time: Option<Duration>, spent: Duration, done: usize, sizes: usize) -> Self {
        let share = |total: Duration| total.saturating_sub(spent) / (sizes - done) as u32;
        if let Some(time) = time {
            return Self { usual: share(time), longest: share(time), for_lead: None };
        }
        let usual = share(USUAL_TIME.max(TIME_PER_SIZE * sizes as u32)).max(SHORTEST_TIME);
        Self { usual, longest: share(LONGEST_TIME).max(usual), for_lead: Some(LONGEST_TIME / sizes as u32) }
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
pub fn short_batch(round: Duration, unit: Unit) -> usize {
    match unit {
        Unit::Round => rounds_in(BATCH_TIME, round),
        Unit::Batch => rounds_in(BATCH_TIME, round).min(MAX_ROUNDS / BATCHES_IN_ROUNDS),
    }
}

/// How far a measurement has come.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    allowance: Allowance,
    unit: Unit,
    /// How many more units a verdict is given. Near the end of the time, a batch has just one round.
    missing: u32,
    rounds: usize,
    /// How long the next rounds will take, each.
    pub round: Duration,
    pub elapsed: Duration,
    /// Until when an open lead may go on.
    lead_limit: Duration,
    /// Whether it has turned out that not every verdict can have its rounds.
    is_crowded: bool,
    /// When the time for verdicts was over, if a lead has gone on after that.
    overtime_from: Option<Duration>,
}

impl Pace {
    /// `fewest` of the `unit` can give a verdict.
    pub fn new(allowance: Allowance, unit: Unit, fewest: usize, round: Duration, elapsed: Duration) -> Self {
        Self {
            allowance,
            unit,
            missing: (fewest + SPARE_ROUNDS) as u32,
            rounds: 0,
            round,
            elapsed,
            lead_limit: Duration::ZERO,
            is_crowded: false,
            overtime_from: None,
        }
    }

    /// Batches grow with the rounds, since the statistics are worked out after each. Where they are the
    /// evidence, they stay small.
    pub fn next_batch(&self) -> usize {
        let end = if self.overtime_from.is_some() { self.lead_limit } else { self.allowance.usual };
        let at_most = |time: Duration| rounds_in(time.min(end.saturating_sub(self.elapsed)), self.round);
        match self.unit {
            Unit::Round => at_most(BATCH_TIME.max(self.round * self.rounds as u32 / 8)),
            Unit::Batch => {
                at_most(self.allowance.usual / BATCHES_IN_TIME).min(short_batch(self.round, self.unit))
            }
        }
    }

    /// Takes in a batch of so many rounds, each of which took `round`.
    pub fn advance(&mut self, rounds: usize, round: Duration, elapsed: Duration, has_race: bool) {
        if let Some(most) = self.allowance.for_lead.filter(|_| has_race && self.rounds == 0) {
            self.lead_limit = round + (round * ROUNDS_FOR_A_LEAD).min(most.max(round));
        }
        // One slow batch must not cost the losers their verdicts.
        let quickest = self.round.min(round);
        (self.rounds, self.round, self.elapsed) = (self.rounds + rounds, round, elapsed);
        self.missing = self.missing.saturating_sub(if self.unit == Unit::Round { rounds as u32 } else { 1 });
        let missing = self.missing.saturating_sub(SPARE_ROUNDS as u32);
        if has_race && missing > 0 && elapsed + quickest * missing > self.allowance.longest {
            self.is_crowded = true;
            self.allowance.longest = self.allowance.longest.max(self.lead_limit);
        }
    }

    /// More than the usual time is taken only if that will be enough for a verdict.
    fn verdict_limit(&self) -> Duration {
        let missing = self.missing;
        let is_within_reach = missing > 0 && self.elapsed + self.round * missing < self.allowance.longest;
        if is_within_reach { self.allowance.longest } else { self.allowance.usual }
    }

    fn is_past(&self, limit: Duration) -> bool {
        self.elapsed + self.round > limit
    }

    fn has_had_enough(&self) -> bool {
        self.missing == 0 && self.elapsed >= SHORTEST_TIME.min(self.allowance.usual / 2)
    }

    /// How long the losers may stay. `None` while it is too early for any to leave.
    pub fn patience(&self, wants_overtime: bool) -> Option<Patience> {
        if self.is_crowded && self.missing > 0 {
            let left = self.allowance.longest.saturating_sub(self.elapsed);
            Some(Patience::Within(left / self.missing))
        } else if !self.has_had_enough() {
            None
        } else if wants_overtime
            && self.is_past(self.allowance.usual)
            && self.lead_limit > self.allowance.usual
        {
            Some(Patience::None)
        } else if self.elapsed > self.allowance.usual / 2 {
            Some(Patience::UntilClear)
        } else {
            Some(Patience::UntilTight)
        }
    }

    pub fn share_done(&self) -> f64 {
        let for_verdicts = self.allowance.usual.max(self.elapsed + self.round * self.missing);
        let expected = for_verdicts.min(self.verdict_limit()).max(self.lead_limit);
        self.elapsed.as_secs_f64() / expected.as_secs_f64()
    }

    /// The time that an open lead has taken beyond that for the verdicts.
    pub fn overtime(&self) -> Duration {
        self.elapsed - self.overtime_from.unwrap_or(self.elapsed)
    }

    pub fn is_done(&self, is_tight: bool) -> bool {
        is_tight && self.has_had_enough()
    }

    /// Why to stop now, if at all.
    pub fn stop(&mut self, is_tight: bool, wants_overtime: bool) -> Option<Stop> {
        if self.is_done(is_tight) {
            Some(Stop::Tight)
        } else if self.rounds >= MAX_ROUNDS {
            Some(Stop::SampleLimit)
        } else if !self.is_past(self.verdict_limit()) {
            None
        } else if wants_overtime && !self.is_past(self.lead_limit) {
            self.overtime_from.get_or_insert(self.elapsed);
            None
        } else {
            Some(Stop::TimeUp)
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
        let mut pace = Pace::new(allowance, Unit::Round, 10, round, Duration::ZERO);
        loop {
            let rounds = pace.next_batch();
            pace.advance(rounds, round, pace.elapsed + round * rounds as u32, false);
            if let Some(stop) = pace.stop(is_tight, false) {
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
        assert_eq!([allowance.usual, allowance.longest], [Duration::from_secs(4); 2]);
    }
}
