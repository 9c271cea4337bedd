//! Puts one price on all that is counted, so that lines and variants can be ranked.
//!
//! The unit is a cycle of one compute unit that has warps enough to hide every wait. The weights are
//! round figures, from throughputs and from the samples' times on an H100. Their sum is no time, as a GPU
//! overlaps its pipes.

use crate::results::profile::{AccessKind, AccessProfile, Counter, Counters, Model};

/// The cycles for one of each.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub instruction: f64,
    pub global_request: f64,
    pub sector: f64,
    /// These two take the place of `sector`.
    pub repeated_sector: f64,
    pub partly_stored_sector: f64,
    pub local_pass: f64,
    pub constant_pass: f64,
    pub global_atomic: f64,
    pub global_collision: f64,
    pub local_atomic: f64,
    pub local_collision: f64,
    pub pixel: f64,
    pub barrier: f64,
    pub divergent_branch: f64,
    pub private_indexed: f64,
}

/// An H100 has 132 units at about 1.75 GHz.
const NVIDIA: Weights = Weights {
    // Each of four schedulers issues one in a cycle.
    instruction: 0.25,
    // The first cache takes one in a cycle, however few of its lanes are active.
    global_request: 1.0,
    // From the second cache. From memory, at 3.1 TB/s, it is 2.4.
    sector: 1.0,
    // The first cache delivers four in a cycle.
    repeated_sector: 0.25,
    // It goes through to the second cache, which has to merge it with the rest.
    partly_stored_sector: 4.0,
    local_pass: 1.0,
    // The instruction is issued again for each address, and its cache is narrow.
    constant_pass: 4.0,
    // It is done in the second cache, and so costs a lane what a partly stored sector does.
    global_atomic: 4.0,
    // An address takes one in a cycle from all units together, so warps that share it wait too.
    global_collision: 64.0,
    // A load and a store for a warp.
    local_atomic: 2.0 / 32.0,
    local_collision: 1.0,
    // Four texture units give a pixel each.
    pixel: 0.25,
    // A warp arrives, and is woken.
    barrier: 2.0,
    // A warp is split, and joined again.
    divergent_branch: 2.0,
    // The array lies in memory. A warp takes one cycle if its lanes agree on the index, and up to 32 if not.
    private_indexed: 0.25,
};

/// A unit of GCN or CDNA, where it differs.
const AMD: Weights = Weights {
    // Each of four SIMDs takes four cycles for 64 lanes.
    instruction: 1.0,
    // Addresses are worked out for 16 lanes in a cycle.
    global_request: 4.0,
    // It has twice the bytes.
    sector: 2.0,
    repeated_sector: 1.0,
    // Where lanes differ, this is a plain load through the first cache.
    constant_pass: 0.25,
    ..NVIDIA
};

pub fn weights(model: Model) -> Weights {
    match model {
        Model::Nvidia => NVIDIA,
        Model::Amd => AMD,
    }
}

/// The parts of a cost. None overlaps another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    GlobalMemory,
    /// The passes that are needed without any conflict.
    LocalMemory,
    BankConflicts,
    ConstantMemory,
    GlobalAtomics,
    LocalAtomics,
    Images,
    Barriers,
    PrivateArrays,
    /// The instructions that full warps would need.
    Operations,
    /// The instructions beyond those, and the branches that split warps.
    IdleLanes,
}

impl Part {
    pub const ALL: [Self; 11] = [
        Self::GlobalMemory,
        Self::LocalMemory,
        Self::BankConflicts,
        Self::ConstantMemory,
        Self::GlobalAtomics,
        Self::LocalAtomics,
        Self::Images,
        Self::Barriers,
        Self::PrivateArrays,
        Self::Operations,
        Self::IdleLanes,
    ];

    pub fn cost(self, counters: &Counters, model: Model) -> f64 {
        use Counter::*;
        let weights = weights(model);
        let count = |counter: Counter| counters[counter] as f64;
        let passes = count(LocalLoadPasses) + count(LocalStorePasses);
        let ideal_passes = passes.min(count(LocalLoadIdealPasses) + count(LocalStoreIdealPasses));
        let full_instructions = count(Instructions).min(count(Operations) / model.geometry().lanes as f64);
        match self {
            Self::GlobalMemory => {
                let repeated = count(GlobalLoadRepeatedSectors);
                let partly_stored = (count(GlobalStoreSectors) - count(GlobalStoreIdealSectors)).max(0.0);
                let others = count(GlobalLoadSectors) + count(GlobalStoreSectors) - repeated - partly_stored;
                weights.global_request * (count(GlobalLoadRequests) + count(GlobalStoreRequests))
                    + weights.sector * others
                    + weights.repeated_sector * repeated
                    + weights.partly_stored_sector * partly_stored
            }
            Self::LocalMemory => weights.local_pass * ideal_passes,
            Self::BankConflicts => weights.local_pass * (passes - ideal_passes),
            // The first address comes with the instruction, as an operand.
            Self::ConstantMemory => {
                weights.constant_pass * (count(ConstantPasses) - count(ConstantRequests)).max(0.0)
            }
            Self::GlobalAtomics => {
                weights.global_atomic * count(GlobalAtomics)
                    + weights.global_collision * count(GlobalAtomicCollisions)
            }
            Self::LocalAtomics => {
                weights.local_atomic * count(LocalAtomics)
                    + weights.local_collision * count(LocalAtomicCollisions)
            }
            Self::Images => weights.pixel * (count(ImageReads) + count(ImageWrites)),
            Self::Barriers => weights.barrier * count(Barriers),
            Self::PrivateArrays => {
                weights.private_indexed * (count(PrivateIndexed) + count(VectorLanesStored))
            }
            Self::Operations => weights.instruction * full_instructions,
            Self::IdleLanes => {
                weights.instruction * (count(Instructions) - full_instructions)
                    + weights.divergent_branch * count(DivergentBranches)
            }
        }
    }
}

/// What a global access would save by `excess` fewer sectors. The repeated ones would go first.
pub fn of_excess_sectors(access: &AccessProfile, excess: f64, model: Model) -> f64 {
    let (weights, repeated) = (weights(model), excess.min(access.repeated_sectors as f64));
    match access.kind {
        AccessKind::Load => weights.repeated_sector * repeated + weights.sector * (excess - repeated),
        AccessKind::Store | AccessKind::Atomic => weights.partly_stored_sector * excess,
    }
}

/// The modelled cost of a line, or of a whole variant.
pub fn of(counters: &Counters, model: Model) -> f64 {
    Part::ALL.iter().map(|part| part.cost(counters, model)).sum()
}
