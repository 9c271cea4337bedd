//! Puts a batch of variants in order, and finds which each may be compared with.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Param, Spec, VariantKey};

/// Who a variant stands beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peers {
    /// Which of the run's problem sizes it has. Only variants of one size are compared.
    pub size: usize,
    /// The same variant in the old revision, in the first file or on the first device, as a
    /// position in the batch. If there is one, no other baseline will do.
    pub counterpart: Option<usize>,
}

/// Sorts a batch by problem size. `sizes` are those of the run so far, and gains the new ones.
pub fn pair_up(batch: Vec<Spec>, sizes: &mut Vec<Vec<Param>>) -> Vec<(Arc<Spec>, Peers)> {
    let mut paired = Vec::new();
    for spec in batch {
        let size = sizes.iter().position(|size| size == spec.key.size()).unwrap_or(sizes.len());
        if size == sizes.len() {
            sizes.push(spec.key.size().to_vec());
        }
        paired.push((Arc::new(spec), Peers { size, counterpart: None }));
    }
    paired.sort_by_key(|(_, peers)| peers.size);

    let mut alike: HashMap<(usize, VariantKey), Vec<usize>> = HashMap::new();
    for at in 0..paired.len() {
        let (spec, peers) = &paired[at];
        let earlier = alike.entry((peers.size, spec.key.without_place())).or_default();
        let is_baseline = |&other: &usize| paired[other].0.workload.holds_baselines_of(&spec.workload);
        paired[at].1.counterpart = earlier.iter().copied().find(is_baseline);
        earlier.push(at);
    }
    paired
}
