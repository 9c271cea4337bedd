//! Proposes points, and keeps what has become of them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::allowed::{Allowed, Count, shuffled};
use super::grid::Grid;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// Which of the search's grids it is in.
    pub grid: usize,
    /// One for each axis of that.
    pub picks: Vec<usize>,
}

/// How a point has fared. Times may be in any one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observation {
    Time(f64),
    /// It was cut short after this time.
    AtLeast(f64),
    Failed,
}

pub struct Search {
    grids: Vec<Allowed>,
    /// `None` for those that have been proposed, and are still being tried.
    known: BTreeMap<Point, Option<Observation>>,
    random: Rng,
}

impl Search {
    pub fn new(grids: Vec<Grid>, seed: u64) -> Self {
        let grids = grids.into_iter().map(Allowed::new).collect();
        Self { grids, known: BTreeMap::new(), random: Rng::with_seed(seed) }
    }

    /// The allowed points of all grids.
    pub fn count(&self) -> Count {
        self.grids.iter().map(|grid| grid.count).sum()
    }

    /// Allowed points that have been neither proposed nor observed. Fewer than `count` mean that no
    /// more can be found.
    pub fn propose(&mut self, count: usize) -> Vec<Point> {
        (0..count).map_while(|_| self.next()).collect()
    }

    /// The point need not have been proposed. A later observation of it replaces an earlier one.
    pub fn observe(&mut self, point: Point, observation: Observation) {
        self.known.insert(point, Some(observation));
    }

    /// For each axis of a grid, its share of the differences in time. `None` while too little is known.
    pub fn importance(&self, _grid: usize) -> Option<Vec<f64>> {
        None
    }

    fn next(&mut self) -> Option<Point> {
        let point = shuffled(self.grids.len(), &mut self.random).find_map(|grid| {
            let allowed = &self.grids[grid];
            let is_new = |point: &Point| !self.known.contains_key(point);
            let point = |picks| Point { grid, picks };
            if allowed.count.is_exact {
                let numbers = shuffled(allowed.count.points as usize, &mut self.random);
                numbers.map(|number| point(allowed.nth(number as u64))).find(is_new)
            } else {
                (0..1000).filter_map(|_| allowed.draw(&mut self.random)).map(point).find(is_new)
            }
        })?;
        self.known.insert(point.clone(), None);
        Some(point)
    }
}
