//! The points of one grid that have been proposed or observed.

use std::collections::{BTreeSet, HashSet};

/// The most points that a model is built from. Its cost grows with the cube of this.
pub const MOST_MODELLED: usize = 256;

#[derive(Default)]
pub struct History {
    /// With their times, in the order in which they came. That of a failed point is infinite.
    pub observed: Vec<(Vec<usize>, f64)>,
    /// Proposed, and not yet observed.
    pub pending: BTreeSet<Vec<usize>>,
    /// Those of both kinds.
    pub taken: HashSet<Vec<usize>>,
}

impl History {
    pub fn len(&self) -> usize {
        self.taken.len()
    }

    pub fn propose(&mut self, picks: Vec<usize>) {
        self.taken.insert(picks.clone());
        self.pending.insert(picks);
    }

    pub fn observe(&mut self, picks: Vec<usize>, time: f64) {
        let was_pending = self.pending.remove(&picks);
        if !self.taken.insert(picks.clone()) && !was_pending {
            self.observed.retain(|(own, _)| *own != picks);
        }
        self.observed.push((picks, time));
    }

    pub fn best_time(&self) -> f64 {
        self.observed.iter().map(|(_, time)| *time).fold(f64::INFINITY, f64::min)
    }

    /// The observations for a model, fastest first. Of too many, it takes the best, the latest and an even sample.
    pub fn modelled(&self) -> Vec<(&[usize], f64)> {
        let mut order: Vec<_> = self.observed.iter().enumerate().collect();
        order.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
        let (all, third) = (order.len(), MOST_MODELLED / 3);
        let mut kept = Vec::new();
        for (rank, (at, (picks, time))) in order.into_iter().enumerate() {
            if all <= MOST_MODELLED || rank < third || at + third >= all || at * third % all < third {
                kept.push((&picks[..], *time));
            }
        }
        kept
    }
}
