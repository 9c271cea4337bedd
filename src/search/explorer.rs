//! Chooses the next point of one grid.

use std::collections::HashSet;

use fastrand::Rng;

use super::allowed::{Allowed, shuffled};
use super::candidates::Candidates;
use super::features::Features;
use super::grid::Grid;
use super::history::{History, MOST_MODELLED};
use super::model::{Model, Prediction};
use super::scores::scores;
use super::values::Values;
use super::weights::Weights;

/// The points that are spread out before a model is asked, and the draws that each is the best of.
const FIRST_POINTS: usize = 10;
const FIRST_DRAWS: usize = 32;
/// The candidates for a later point: random ones, and the neighbours of a few among the fastest.
const DRAWS: usize = 150;
const STARTS: usize = 3;
const FASTEST: usize = 20;
/// How often the neighbours of the most promising candidate are rated too.
const CLIMBS: usize = 4;
/// Every other point takes the model to be this much less sure than it is, and so looks further afield.
const DOUBT: f64 = 2.0;
/// What each odd size leaves of a candidate's promise.
const ODD_SIZE: f64 = 0.3;
/// The tries at a new point, where allowed ones are too rare to list, before the grid is given up.
const LAST_TRIES: usize = 200;

pub struct Explorer {
    pub allowed: Allowed,
    pub features: Features,
    pub history: History,
    weights: Weights,
    /// How many observations the weights have been learned from.
    learned: usize,
}

impl Explorer {
    pub fn new(grid: Grid) -> Self {
        let features = Features::new(grid.axes.iter().map(Values::new).collect());
        let weights = Weights::new(features.usual_weights());
        Self { allowed: Allowed::new(grid), features, history: History::default(), weights, learned: 0 }
    }

    pub fn propose(&mut self, random: &mut Rng) -> Option<Vec<usize>> {
        let is_informed = self.history.len() >= FIRST_POINTS && self.history.best_time().is_finite();
        let chosen = if is_informed { self.most_promising(random) } else { self.most_novel(random) };
        let picks = chosen.or_else(|| self.any(random))?;
        self.history.propose(picks.clone());
        Some(picks)
    }

    fn candidates(&self) -> Candidates<'_> {
        Candidates { allowed: &self.allowed, axes: &self.features.axes }
    }

    fn is_new(&self, picks: &Vec<usize>) -> bool {
        !self.history.taken.contains(picks)
    }

    fn any(&self, random: &mut Rng) -> Option<Vec<usize>> {
        if !self.allowed.count.is_exact {
            // Rare points tend to lie together.
            let History { observed, pending, .. } = &self.history;
            let known: Vec<_> = observed.iter().map(|(picks, _)| picks).chain(pending).collect();
            return (0..LAST_TRIES).find_map(|_| {
                let near = random.choice(&known).map(|picks| self.candidates().near(picks, random));
                near.into_iter()
                    .flatten()
                    .find(|picks| self.is_new(picks))
                    .or_else(|| self.most_novel(random))
            });
        }
        let numbers = shuffled(self.allowed.count.points as usize, random);
        numbers.map(|number| self.allowed.nth(number as u64)).find(|picks| self.is_new(picks))
    }

    /// The one whose values have been tried the least.
    fn most_novel(&self, random: &mut Rng) -> Option<Vec<usize>> {
        let repeats = |picks: &Vec<usize>| {
            let pairs = self.history.taken.iter().flat_map(|other| other.iter().zip(picks));
            pairs.filter(|(a, b)| a == b).count()
        };
        let drawn = self.candidates().anywhere(FIRST_DRAWS, random);
        drawn.into_iter().filter(|picks| self.is_new(picks)).min_by_key(repeats)
    }

    /// The one that is expected to improve most on the best, whose score is 1.
    fn most_promising(&mut self, random: &mut Rng) -> Option<Vec<usize>> {
        let model = self.model();
        let (mut candidates, mut rated) = (self.first_candidates(random), Vec::new());
        let (mut seen, mut climbed) = (HashSet::new(), HashSet::new());
        for climb in 0..=CLIMBS {
            candidates.retain(|picks| self.is_new(picks) && seen.insert(picks.clone()));
            let points: Vec<_> = candidates.iter().map(|picks| self.features.of(picks)).collect();
            let predictions = model.predict(&points).into_iter().zip(candidates);
            rated.extend(predictions.map(|(prediction, picks)| (self.promise(prediction, &picks), picks)));
            rated.sort_by(|a, b| b.0.total_cmp(&a.0));
            candidates = match rated.iter().find(|(_, picks)| climbed.insert(picks.clone())) {
                Some((_, leader)) if climb < CLIMBS => self.candidates().near(leader, random),
                _ => break,
            };
        }
        rated.into_iter().next().map(|(_, picks)| picks)
    }

    fn first_candidates(&self, random: &mut Rng) -> Vec<Vec<usize>> {
        let (candidates, fastest) = (self.candidates(), self.history.modelled());
        let mut found = candidates.near(fastest[0].0, random);
        for _ in 0..STARTS {
            let rank = libm::pow(FASTEST as f64, random.f64()) as usize;
            found.extend(candidates.near(fastest[rank % fastest.len()].0, random));
        }
        found.extend(candidates.anywhere(DRAWS, random));
        found
    }

    fn promise(&self, Prediction { mean, deviation }: Prediction, picks: &[usize]) -> f64 {
        let doubt = if self.history.len().is_multiple_of(2) { 1.0 } else { DOUBT };
        let improvement = Prediction { mean, deviation: deviation * doubt }.improvement(1.0);
        improvement * ODD_SIZE.powi(self.features.odd_sizes(picks) as i32)
    }

    /// It knows of the pending points too, so that those of one batch differ.
    fn model(&mut self) -> Model {
        let modelled = self.history.modelled().into_iter();
        let (points, times): (Vec<_>, Vec<_>) =
            modelled.map(|(picks, time)| (self.features.of(picks), time)).unzip();
        let (scores, all) = (scores(&times), self.history.observed.len());
        // Learning is the costly part, so its effort follows the share of the observations that is new.
        let fresh = all - self.learned;
        if 25 * fresh >= all.min(MOST_MODELLED) {
            self.weights.learn(&points, &scores, 2 + 20 * fresh / all);
            self.learned = all;
        }
        let mut model = self.weights.model(&points, &scores);
        self.history.pending.iter().for_each(|picks| model.expect(&self.features.of(picks)));
        model
    }
}
