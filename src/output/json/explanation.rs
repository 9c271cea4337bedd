//! What differs between the profiles of a variant and its baseline.

use serde::Serialize;

use crate::analysis::profile::{self, Quantity};
use crate::output::profile::explanation::Wording;

#[derive(Serialize)]
pub struct Explanation {
    message: String,
    explains: bool,
    modelled_ratio: f64,
    differences: Vec<Difference>,
    setback: Option<Difference>,
}

#[derive(Serialize)]
struct Difference {
    quantity: &'static str,
    message: String,
    baseline: f64,
    variant: f64,
}

impl Explanation {
    pub fn of(wording: Wording) -> Self {
        let explanation = &wording.explanation;
        Self {
            message: wording.sentence(),
            explains: explanation.explains(),
            modelled_ratio: explanation.modelled_ratio,
            differences: explanation
                .differences
                .iter()
                .zip(wording.differences)
                .map(Difference::of)
                .collect(),
            setback: explanation.setback.as_ref().zip(wording.setback).map(Difference::of),
        }
    }
}

impl Difference {
    fn of((difference, message): (&profile::Difference, String)) -> Self {
        let profile::Difference { quantity, baseline, variant, .. } = *difference;
        Self { quantity: name(quantity), message, baseline, variant }
    }
}

fn name(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Launches => "launches",
        Quantity::Groups => "groups",
        Quantity::Warps => "warps",
        Quantity::Occupancy => "occupancy",
        Quantity::GlobalSectors => "global_sectors",
        Quantity::GlobalRequests => "global_requests",
        Quantity::LocalPasses => "local_passes",
        Quantity::ConflictWays => "conflict_ways",
        Quantity::ConstantPasses => "constant_passes",
        Quantity::GlobalAtomics => "global_atomics",
        Quantity::LocalAtomics => "local_atomics",
        Quantity::AtomicCollisions => "atomic_collisions",
        Quantity::ImageAccesses => "image_accesses",
        Quantity::Barriers => "barriers",
        Quantity::PrivateIndexed => "private_indexed",
        Quantity::VectorLanesStored => "vector_lanes_stored",
        Quantity::Instructions => "instructions",
        Quantity::ActiveLanes => "active_lanes",
    }
}
