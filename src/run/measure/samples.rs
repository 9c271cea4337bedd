//! The samples of one measurement, and what they say.

use std::collections::{HashMap, HashSet};

use super::participants::{Pair, Participant, Participants, Role};
use crate::results::Timed;
use crate::stats::{self, Comparison, Spread, Verdict};

pub struct Samples {
    pub participants: Vec<Participant>,
    pairs: Vec<Pair>,
    /// For each interval. It holds however many rounds are added, so it never changes.
    pub risk: f64,
    /// One for each pair, as of the last update.
    comparisons: Vec<Option<Comparison>>,
}

impl Samples {
    pub fn new(Participants { all, pairs }: Participants, risk: f64) -> Self {
        Self { participants: all, comparisons: vec![None; pairs.len()], pairs, risk }
    }

    /// Those that all participants have finished.
    pub fn rounds(&self) -> usize {
        self.participants.iter().map(|participant| participant.timing.samples.len()).min().unwrap_or(0)
    }

    /// Forgets the samples of later rounds.
    pub fn truncate(&mut self, rounds: usize) {
        self.participants.iter_mut().for_each(|participant| participant.timing.truncate(rounds));
    }

    pub fn update_statistics(&mut self) {
        for Participant { timing, .. } in &mut self.participants {
            timing.spread = Spread::of(&timing.samples);
        }
        let compare = |pair: &Pair| {
            let (own, other) = (&self.participants[pair.own], &self.participants[pair.other]);
            Comparison::of(&own.timing.samples, &other.timing.samples, own.margins_against(other), self.risk)
        };
        self.comparisons = self.pairs.iter().map(compare).collect();
    }

    /// Whether more samples would add nothing. `gate` is the ratio that `--fail-slower` allows.
    pub fn is_tight(&self, gate: Option<f64>) -> bool {
        let is_settled = |found: Comparison| {
            let straddles_gate = gate.is_some_and(|gate| (found.ratio.low..found.ratio.high).contains(&gate));
            found.is_tight() && !straddles_gate
        };
        let paired: HashSet<usize> = self.pairs.iter().flat_map(|pair| [pair.own, pair.other]).collect();
        let mut alone = (0..self.participants.len()).filter(|at| !paired.contains(at));
        self.comparisons.iter().all(|found| found.is_some_and(is_settled))
            && alone.all(|at| self.participants[at].is_median_tight())
    }

    /// Whether a verdict is unclear, or more samples might break a tie for the lead.
    pub fn is_open(&self) -> bool {
        let entrants: Vec<_> = self.participants.iter().map(|own| own.result.entrant(&own.timing)).collect();
        self.comparisons.iter().flatten().any(|found| found.verdict == Verdict::Unclear)
            || (entrants.len() > 2
                && stats::Race::of(&entrants, stats::Margins::CPU).certainty != stats::Certainty::Settled)
    }

    pub fn figures(&self) -> Vec<Timed> {
        let mut figures = HashMap::new();
        for (at, Participant { role, timing, .. }) in self.participants.iter().enumerate() {
            if let Role::Variant(id) = *role {
                figures.insert(
                    at,
                    Timed { id, timing: timing.clone(), against_baseline: None, against_earlier: None },
                );
            }
        }
        for (pair, &comparison) in self.pairs.iter().zip(&self.comparisons) {
            let Some(timed) = figures.get_mut(&pair.own) else { continue };
            match self.participants[pair.other].role {
                Role::EarlierBuild(_) => timed.against_earlier = comparison,
                Role::Variant(_) | Role::MeasuredBaseline(_) => timed.against_baseline = comparison,
            }
        }
        figures.into_values().collect()
    }
}
