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
    /// position in the run. If there is one, no other baseline will do.
    pub counterpart: Option<usize>,
}

/// Sorts them by problem size, then by workload, then by their `compare` lines.
pub fn pair_up(mut batch: Vec<Spec>) -> Vec<(Arc<Spec>, Peers)> {
    let mut sizes = Vec::new();
    batch.sort_by_key(|spec| (spec.workload.index, spec.compared.is_none(), spec.compared));
    let mut sized: Vec<_> =
        batch.into_iter().map(|spec| (size_index(&spec, &mut sizes), Arc::new(spec))).collect();
    sized.sort_by_key(|(size, _)| *size);

    let mut seen = Seen::default();
    let pair = |(size, spec): (usize, Arc<Spec>)| {
        let peers = Peers { size, counterpart: seen.counterpart_of(&spec) };
        seen.add(spec.clone());
        (spec, peers)
    };
    sized.into_iter().map(pair).collect()
}

fn size_index(spec: &Spec, sizes: &mut Vec<Vec<Param>>) -> usize {
    let index = sizes.iter().position(|size| size == spec.key.size()).unwrap_or(sizes.len());
    if index == sizes.len() {
        sizes.push(spec.key.size().to_vec());
    }
    index
}

#[derive(Default)]
struct Seen {
    specs: Vec<Arc<Spec>>,
    /// The positions of those that differ only in their revision, file or device.
    alike: HashMap<VariantKey, Vec<usize>>,
}

impl Seen {
    fn add(&mut self, spec: Arc<Spec>) {
        self.alike.entry(spec.key.without_place()).or_default().push(self.specs.len());
        self.specs.push(spec);
    }

    fn counterpart_of(&self, spec: &Spec) -> Option<usize> {
        let alike = self.alike.get(&spec.key.without_place())?.iter().map(|&at| (at, &self.specs[at]));
        // One file may sweep what another scales, and their keys are then equal.
        let mut of_its_size = alike.filter(|(_, other)| other.key.size() == spec.key.size());
        of_its_size.find(|(_, other)| other.workload.holds_baselines_of(&spec.workload)).map(|(at, _)| at)
    }
}
