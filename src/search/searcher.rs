//! Shares the points of a search among its grids.

use fastrand::Rng;

use super::allowed::Count;
use super::explorer::Explorer;
use super::grid::Grid;
use super::importance::importance;
use super::scores::Observation;

/// Each grid gets so many points before its times count against it.
const GRACE: usize = 8;
/// A grid gets at least this many points for each one of the leading grid's.
const LEAST_SHARE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// Which of the search's grids it is in.
    pub grid: usize,
    /// One for each axis of that.
    pub picks: Vec<usize>,
}

/// The same seed and the same calls give the same points.
pub struct Search {
    /// One for each grid. Their axes differ, so they share no model.
    explorers: Vec<Explorer>,
    /// The grids that may have more points.
    open: Vec<usize>,
    random: Rng,
}

impl Search {
    pub fn new(grids: Vec<Grid>, seed: u64) -> Self {
        let open = (0..grids.len()).collect();
        Self { explorers: grids.into_iter().map(Explorer::new).collect(), open, random: Rng::with_seed(seed) }
    }

    /// The allowed points of all grids.
    pub fn count(&self) -> Count {
        self.explorers.iter().map(|explorer| explorer.allowed.count).sum()
    }

    /// Allowed points that have been neither proposed nor observed. Fewer than `count` mean that no
    /// more can be found.
    pub fn propose(&mut self, count: usize) -> Vec<Point> {
        let mut points = Vec::new();
        while points.len() < count
            && let Some(grid) = self.next_grid()
        {
            match self.explorers[grid].propose(&mut self.random) {
                Some(picks) => points.push(Point { grid, picks }),
                None => self.open.retain(|&open| open != grid),
            }
        }
        points
    }

    /// The point need not have been proposed. A later observation of it replaces an earlier one.
    pub fn observe(&mut self, point: Point, observation: Observation) {
        self.explorers[point.grid].history.observe(point.picks, observation.time());
    }

    /// For each axis of a grid, its share of the differences in time. `None` while those cannot be
    /// told from noise. It fits a model of its own, which costs as much as dozens of proposals.
    pub fn importance(&self, grid: usize) -> Option<Vec<f64>> {
        importance(&self.explorers[grid])
    }

    /// The one that is furthest behind its share. A grid whose best is twice as slow gets a quarter.
    fn next_grid(&self) -> Option<usize> {
        let best =
            self.explorers.iter().map(|explorer| explorer.history.best_time()).fold(f64::MAX, f64::min);
        let progress = |grid: usize| {
            let history = &self.explorers[grid].history;
            let share = (best / history.best_time()).powi(2).max(LEAST_SHARE);
            history.len().min(GRACE) as f64 + history.len().saturating_sub(GRACE) as f64 / share
        };
        self.open.iter().copied().min_by(|&a, &b| progress(a).total_cmp(&progress(b)))
    }
}
