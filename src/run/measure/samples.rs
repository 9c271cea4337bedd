//! The samples of one measurement, and what they say.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::participants::{Pair, Participant, Participants, Role};
use crate::results::{Timed, Unit, VariantId};
use crate::stats::{Certainty, Comparison, Margins, Race, Spread, Verdict};

/// A save would have to kill the worker to get past a longer sample.
const LONGEST_QUICK_SAMPLE: Duration = Duration::from_millis(100);
/// Longer rounds would be too few for sharpening to tell anything new.
const LONGEST_QUICK_ROUND: Duration = Duration::from_secs(1);

pub struct Samples {
    pub participants: Vec<Participant>,
    pairs: Vec<Pair>,
    races: Vec<Vec<usize>>,
    /// For each interval. It holds however many rounds are added, so it never changes.
    pub risk: f64,
    /// One for each pair, as of the last update.
    comparisons: Vec<Option<Comparison>>,
    /// Whether more rounds might change who leads, as of the last update.
    pub is_lead_open: bool,
}

impl Samples {
    pub fn new(Participants { all, pairs, races, .. }: Participants, risk: f64) -> Self {
        let comparisons = vec![None; pairs.len()];
        Self { participants: all, pairs, races, risk, comparisons, is_lead_open: false }
    }

    /// The largest that any of its comparisons counts in.
    pub fn unit(&self) -> Unit {
        Unit::among(self.participants.iter().map(|own| own.result.device()))
    }

    pub fn has_race(&self) -> bool {
        !self.races.is_empty()
    }

    /// Those that are still being sampled, with their positions.
    pub fn running(&self) -> impl Iterator<Item = (usize, &Participant)> {
        self.participants.iter().enumerate().filter(|(_, own)| !own.timing.is_dropped)
    }

    /// The comparisons that still gain rounds.
    pub fn running_pairs(&self) -> impl Iterator<Item = (Pair, Option<Comparison>)> {
        let pairs = self.pairs.iter().copied().zip(self.comparisons.iter().copied());
        pairs.filter(|(pair, _)| pair.own != pair.other && self.is_running(pair))
    }

    fn is_running(&self, pair: &Pair) -> bool {
        [pair.own, pair.other].iter().all(|&at| !self.participants[at].timing.is_dropped)
    }

    /// Those that all who are still running have finished.
    pub fn rounds(&self) -> usize {
        self.running().map(|(_, own)| own.timing.samples.len()).min().unwrap_or(0)
    }

    /// About how long the next round will take.
    pub fn cost(&self) -> Duration {
        self.running().map(|(_, own)| own.cost()).sum()
    }

    /// Whether it can be sharpened.
    pub fn is_quick(&self) -> bool {
        self.running().all(|(_, own)| own.cost() < LONGEST_QUICK_SAMPLE) && self.cost() < LONGEST_QUICK_ROUND
    }

    /// Forgets the samples of later rounds.
    pub fn truncate(&mut self, rounds: usize) {
        self.participants.iter_mut().for_each(|participant| participant.timing.truncate(rounds));
    }

    pub fn update_statistics(&mut self) {
        for Participant { timing, .. } in self.participants.iter_mut().filter(|own| !own.timing.is_dropped) {
            timing.spread = Spread::of(&timing.samples);
        }
        for (at, pair) in self.pairs.iter().enumerate() {
            if !self.is_running(pair) {
                continue;
            }
            let (own, other) = (&self.participants[pair.own], &self.participants[pair.other]);
            let margins = own.margins_against(other);
            let unit = Unit::among([own, other].map(|side| side.result.device()));
            self.comparisons[at] = match pair.own == pair.other {
                true => Some(Comparison::with_itself(margins)),
                false => {
                    Comparison::of(own.timing.evidence(unit), other.timing.evidence(unit), margins, self.risk)
                }
            };
        }
        self.update_contenders();
    }

    fn update_contenders(&mut self) {
        self.is_lead_open = false;
        for members in &self.races {
            let field = || members.iter().map(|&at| &self.participants[at]);
            let unit = Unit::among(field().map(|own| own.result.device()));
            let entrants: Vec<_> = field().map(|own| own.result.entrant(&own.timing, unit)).collect();
            let race = Race::of(&entrants, Margins::usual(field().any(|own| own.result.device().is_cpu())));
            self.is_lead_open |= race.certainty != Certainty::Settled;
            for (&at, place) in members.iter().zip(race.places) {
                self.participants[at].is_contender = place.is_leading();
            }
        }
    }

    /// Whether more samples would add nothing. `gate` is the ratio that `--fail-slower` allows.
    pub fn is_tight(&self, gate: Option<f64>) -> bool {
        let is_settled = |found: Comparison| found.is_tight() && !found.straddles(gate);
        let pairs = self.pairs.iter().zip(&self.comparisons);
        let judged = pairs.filter(|(pair, found)| pair.own != pair.other && found.is_some_and(is_settled));
        let judged: HashSet<usize> = judged.flat_map(|(pair, _)| [pair.own, pair.other]).collect();
        !self.is_lead_open
            && self.running_pairs().all(|(_, found)| found.is_some_and(is_settled))
            && self.running().all(|(at, own)| judged.contains(&at) || own.is_median_tight())
    }

    /// Whether more samples might clear a verdict, or break a tie for the lead.
    pub fn is_open(&self) -> bool {
        let mut verdicts = self.running_pairs().filter_map(|(_, found)| Some(found?.verdict));
        self.is_lead_open || verdicts.any(|verdict| verdict == Verdict::Unclear)
    }

    /// Those of the participants at these positions, and of the points that share their samples.
    pub fn figures(&self, positions: &[usize]) -> Vec<Timed> {
        let mut figures: HashMap<VariantId, Timed> = HashMap::new();
        for Participant { variants, timing, .. } in positions.iter().map(|&at| &self.participants[at]) {
            let timed =
                |id| Timed { id, timing: timing.clone(), against_baseline: None, against_earlier: None };
            figures.extend(variants.iter().map(|&id| (id, timed(id))));
        }
        for (pair, &comparison) in self.pairs.iter().zip(&self.comparisons) {
            let Some(timed) = figures.get_mut(&pair.variant) else { continue };
            let other = &self.participants[pair.other];
            if let Role::EarlierBuild(_) = other.role {
                timed.against_earlier = comparison;
            } else {
                timed.against_baseline = comparison;
                timed.timing.is_baseline_dropped = other.timing.is_dropped;
            }
        }
        figures.into_values().collect()
    }

    /// Those that have failed if the participant in this role has.
    pub fn variants_in(&self, role: Role) -> Vec<VariantId> {
        let own = self.participants.iter().filter(|own| own.role == role);
        own.flat_map(|own| own.variants.clone()).collect()
    }

    /// The positions of those that are still running.
    pub fn positions(&self) -> Vec<usize> {
        self.running().map(|(at, _)| at).collect()
    }
}
