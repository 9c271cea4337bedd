//! Finds the fastest of several series of times, and those that cannot be told from it.
//!
//! In each round, every entrant is held against the one that led *before* that round. As the leader is
//! chosen beforehand, an entrant that no other truly beats by the margin loses a round at most every
//! second time, whoever leads. So one sign test for each entrant is enough, and the risk does not have to
//! be divided by their number.
//!
//! The result depends on the samples alone. An entrant that is behind can stop being sampled, and comes
//! back only if it is no slower over all its rounds.

use super::interval::log_evidence;
use super::{Comparison, Margins, median, tick};

/// The chance that the truly fastest entrant is neither best nor tied.
///
/// The sign test takes half of it, as only one of its two sides is used. [`is_far_behind`] has the rest.
const RISK: f64 = 0.01;
/// Up to here the leader is chosen anew after each round, and later ever more seldom.
const EARLY_ROUNDS: usize = 16;

#[derive(Clone, Copy)]
pub struct Entrant<'a> {
    /// One for each round from the first, until it stopped being sampled.
    pub samples: &'a [u64],
    /// Its fastest launch before the first round.
    pub trial_ns: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Best,
    /// Not shown to be slower than the best.
    Tied,
    /// Surely slower than another, by more than the margin.
    Behind,
    /// It has too few rounds for that, but even its fastest launch was much slower.
    FarBehind,
}

impl Place {
    pub fn is_leading(self) -> bool {
        self <= Self::Tied
    }

    pub fn word(self) -> &'static str {
        ["best", "tied", "behind", "far_behind"][self as usize]
    }
}

/// How much a tie for the lead says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Nothing was sampled, so the order is that of single launches.
    Unsampled,
    /// There are too few rounds to tell close entrants apart.
    FewRounds,
    /// More rounds might break the tie.
    Open,
    /// There is no tie, or each that is tied is surely no further behind than the margin for `same`.
    Settled,
}

impl Certainty {
    pub fn word(self) -> &'static str {
        ["unsampled", "few_rounds", "open", "settled"][self as usize]
    }
}

#[derive(Debug)]
pub struct Race {
    /// One for each entrant.
    pub places: Vec<Place>,
    pub best: usize,
    pub certainty: Certainty,
}

impl Entrant<'_> {
    /// As it stood after so many rounds.
    fn time(&self, rounds: usize) -> f64 {
        median(&self.samples[..rounds]).or(self.trial_ns.map(|ns| ns as f64)).unwrap_or(f64::INFINITY)
    }

    /// Its time over another's, paired by the rounds that both have.
    pub fn ratio_to(&self, other: &Self) -> Option<f64> {
        match Comparison::of(self.samples, other.samples, Margins::CPU, RISK) {
            Some(found) => Some(found.ratio.estimate),
            None => Some(self.trial_ns?.max(1) as f64 / other.trial_ns?.max(1) as f64),
        }
    }
}

/// A disturbance only ever adds time, so the fastest entrant gets here only if every launch of it was disturbed.
fn is_far_behind(entrant: &Entrant, leader_ns: f64, margins: Margins) -> bool {
    let factor = (1.0 + 2.0 / entrant.samples.len().max(1) as f64).max(1.25);
    let fastest = entrant.samples.iter().copied().chain(entrant.trial_ns).min();
    let limit = leader_ns * (factor + margins.for_time(leader_ns, 0.0).differ);
    entrant.samples.len() <= EARLY_ROUNDS && fastest.is_some_and(|ns| ns as f64 > limit)
}

/// The rounds that one entrant has had against a leader.
#[derive(Clone, Copy, Default)]
struct Record {
    rounds: usize,
    losses: usize,
}

impl Record {
    fn is_behind(self) -> bool {
        2 * self.losses > self.rounds && log_evidence(self.losses, self.rounds) >= -RISK.ln()
    }
}

impl Race {
    /// There is at least one entrant.
    pub fn of(entrants: &[Entrant], margins: Margins) -> Self {
        let length = |at: usize| entrants[at].samples.len();
        let fastest = |among: &[usize], rounds: usize| {
            among.iter().map(|&at| (at, entrants[at].time(rounds))).min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let mut places = vec![Place::Tied; entrants.len()];
        let mut records = vec![Record::default(); entrants.len()];
        let mut running: Vec<usize> = (0..entrants.len()).collect();
        let (mut last_leader, mut rounds, mut step) = (0, 0, 0);
        while let Some((leader, leader_ns)) = fastest(&running, rounds) {
            last_leader = leader;
            for at in running.extract_if(.., |at| length(*at) == rounds) {
                if is_far_behind(&entrants[at], leader_ns, margins) {
                    places[at] = Place::FarBehind;
                }
            }
            if length(leader) == rounds {
                continue;
            }
            let end =
                length(leader).min(if rounds < EARLY_ROUNDS { rounds + 1 } else { rounds + rounds / 4 });
            let stretch = |at: usize| &entrants[at].samples[rounds..end.min(length(at))];
            step = tick(running.iter().flat_map(|&at| stretch(at)).copied().chain([step]));
            let limit = 1.0 + margins.for_clock(leader_ns, step).differ;
            for &at in running.iter().filter(|&&at| at != leader) {
                let pairs = stretch(at).iter().zip(stretch(leader));
                records[at].rounds += pairs.len();
                records[at].losses += pairs.filter(|&(&own, &led)| own as f64 > led as f64 * limit).count();
                if records[at].is_behind() {
                    places[at] = Place::Behind;
                }
            }
            running.retain(|&at| places[at] == Place::Tied && length(at) >= end);
            rounds = end;
        }
        let best = crown(entrants, &mut places, last_leader);
        let margins = margins.for_clock(entrants[best].time(length(best)), step);
        let tied = entrants.iter().zip(&places).filter(|(_, place)| **place == Place::Tied);
        let certainty = certainty(&entrants[best], tied.map(|(own, _)| own), margins);
        Self { places, best, certainty }
    }
}

/// Chooses the best, once all rounds are in. The last leader may only have been sampled the longest.
fn crown(entrants: &[Entrant], places: &mut [Place], last_leader: usize) -> usize {
    let leader = &entrants[last_leader];
    let by_medians = |own: &Entrant| {
        let rounds = own.samples.len().min(leader.samples.len());
        own.time(rounds) / leader.time(rounds)
    };
    // A machine's load can change the order, and then the early rounds have misled.
    for (own, place) in entrants.iter().zip(places.iter_mut()).filter(|(_, place)| **place == Place::Behind) {
        if by_medians(own) <= 1.0 || own.ratio_to(leader).is_some_and(|ratio| ratio <= 1.0) {
            *place = Place::Tied;
        }
    }
    let left = (0..entrants.len()).filter(|&at| places[at] == Place::Tied);
    let best = left.map(|at| (at, by_medians(&entrants[at]))).min_by(|a, b| a.1.total_cmp(&b.1));
    let best = best.map_or(last_leader, |(at, _)| at);
    places[best] = Place::Best;
    best
}

fn certainty<'a>(best: &Entrant, tied: impl Iterator<Item = &'a Entrant<'a>>, margins: Margins) -> Certainty {
    let of_tie = |own: &Entrant| match Comparison::of(own.samples, best.samples, margins, RISK) {
        Some(Comparison { ratio, .. }) if ratio.is_sure && ratio.high < 1.0 + margins.same => {
            Certainty::Settled
        }
        Some(Comparison { ratio, .. }) if ratio.is_sure => Certainty::Open,
        _ => Certainty::FewRounds,
    };
    match best.samples {
        [] => Certainty::Unsampled,
        _ => tied.map(of_tie).min().unwrap_or(Certainty::Settled),
    }
}

#[cfg(test)]
mod tests {
    use Place::*;

    use super::*;

    fn race(series: &[Vec<u64>], trials: &[u64]) -> Race {
        let entrants = series.iter().enumerate();
        let entrants = entrants.map(|(at, samples)| Entrant { samples, trial_ns: trials.get(at).copied() });
        Race::of(&entrants.collect::<Vec<_>>(), Margins::CPU)
    }

    /// The times of each entrant alternate between its two.
    fn alternating(times: &[[u64; 2]], rounds: usize) -> (Vec<Place>, Certainty) {
        let race = race(&times.iter().map(|own| own.repeat(rounds / 2)).collect::<Vec<_>>(), &[]);
        (race.places, race.certainty)
    }

    #[test]
    fn one_is_behind_only_if_it_keeps_losing_by_the_margin() {
        let times = [[500_001; 2], [509_000; 2], [511_000; 2], [600_000, 490_000], [2_000_000; 2]];
        assert_eq!(alternating(&times, 40), (vec![Best, Tied, Behind, Tied, Behind], Certainty::Open));
        assert_eq!(alternating(&times[..3], 40), (vec![Best, Tied, Behind], Certainty::Settled));
        assert_eq!(alternating(&times, 4), (vec![Best, Tied, Tied, Tied, FarBehind], Certainty::FewRounds));
    }

    #[test]
    fn what_slows_a_whole_round_cancels_and_a_noisy_loser_blurs_nothing() {
        let times = [[9_000_000, 90_000_000], [1_050_000, 3_150_000], [1_000_001, 3_000_000]];
        assert_eq!(alternating(&times, 16), (vec![Behind, Behind, Best], Certainty::Settled));
    }

    #[test]
    fn neither_jitter_nor_a_step_of_the_clock_splits_two_short_kernels() {
        assert_eq!(alternating(&[[5001; 2], [5900; 2], [6100; 2]], 40).0, [Best, Tied, Behind]);
        assert_eq!(alternating(&[[8192; 2], [9216; 2], [12_288; 2]], 40).0, [Best, Tied, Behind]);
    }

    #[test]
    fn one_that_has_lost_the_first_rounds_comes_back_if_it_wins_the_rest() {
        let late = [vec![1_200_001; 20], vec![800_000; 40]].concat();
        let race = race(&[vec![1_000_000; 60], late, vec![2_000_000; 60]], &[]);
        assert_eq!(race.places, [Tied, Best, Behind]);
        assert_eq!(race.certainty, Certainty::Open);
    }

    #[test]
    fn being_sampled_the_longest_makes_no_entrant_the_best() {
        let race = race(&[vec![9_000_000; 14], vec![2_000_000]], &[]);
        assert_eq!((race.places, race.certainty), (vec![Tied, Best], Certainty::FewRounds));
    }

    #[test]
    fn one_fast_launch_keeps_an_entrant_from_being_far_behind() {
        let series = [vec![1_000_001], vec![9_000_000], vec![9_000_000]];
        assert_eq!(race(&series, &[1_000_000, 2_000_000, 4_000_000]).places, [Best, Tied, FarBehind]);
        let unsampled = race(&[vec![], vec![], vec![]], &[2_000_000, 1_000_000, 4_000_000]);
        assert_eq!(
            (unsampled.places, unsampled.certainty),
            (vec![Tied, Best, FarBehind], Certainty::Unsampled)
        );
    }

    /// Drops each entrant as soon as it does not lead, which is the most that a measurement ever does. Times
    /// are skewed, whole rounds vary by a third, and one launch in ten takes up to 30 times as long.
    fn simulate(seed: u64, true_times: &[f64], rounds: usize) -> (Vec<Place>, usize) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let launch = |rng: &mut fastrand::Rng, time: f64| {
            let outlier = if rng.u8(..10) == 0 { 1.0 + 29.0 * rng.f64() } else { 1.0 };
            (1e6 * time * (1.0 - 0.1 * rng.f64().ln()) * outlier) as u64
        };
        let trials: Vec<u64> =
            true_times.iter().map(|&time| launch(&mut rng, time).min(launch(&mut rng, time))).collect();
        let (mut series, mut places) = (vec![Vec::new(); true_times.len()], vec![Tied; true_times.len()]);
        for _ in 0..rounds {
            let pace = 1.0 + rng.f64() / 3.0;
            for at in (0..series.len()).filter(|&at| places[at].is_leading()) {
                series[at].push(launch(&mut rng, true_times[at] * pace));
            }
            let now = race(&series, &trials).places;
            assert!(places.iter().zip(&now).all(|(old, new)| old.is_leading() || old == new), "seed {seed}");
            places = now;
        }
        (places, series.iter().map(Vec::len).sum())
    }

    #[test]
    fn the_true_best_is_lost_less_often_than_the_risk_allows() {
        // The hardest case: the last one is the best only just, as every other is faster by the whole margin.
        let times = [[1.0; 7].as_slice(), &[1.02]].concat();
        let lost = (0..600).filter(|&seed| !simulate(seed, &times, 24).0[7].is_leading()).count();
        assert!(lost <= 6, "{lost}");
    }

    #[test]
    fn a_large_field_comes_down_to_its_best_on_a_fraction_of_the_samples() {
        let times: Vec<f64> = (0..100).rev().map(|rank| 1.0 + 0.3 * f64::from(rank)).collect();
        for seed in 0..10 {
            let (places, samples) = simulate(seed, &times, 80);
            assert!(places[99] == Best && !places.contains(&Tied), "seed {seed}: {places:?}");
            assert!(samples < 400, "seed {seed}: {samples}");
        }
    }
}
