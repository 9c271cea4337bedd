//! What is counted for a line, or for a whole variant.

use std::ops::{AddAssign, Index, IndexMut};

/// Declares each counter with the name that JSON and the reports give it.
macro_rules! counters {
    ($($(#[$doc:meta])* $counter:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Counter {
            $($(#[$doc])* $counter,)*
        }

        impl Counter {
            pub const ALL: &[Self] = &[$(Self::$counter,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }
    };
}

counters! {
    /// A request is one instruction of one warp.
    GlobalLoadRequests "global_load_requests",
    GlobalLoadSectors "global_load_sectors",
    /// The ideal is what the same bytes would take if they lay side by side.
    GlobalLoadIdealSectors "global_load_ideal_sectors",
    /// As the work-items ask for them.
    GlobalLoadBytes "global_load_bytes",
    /// Those beyond the sectors that their buffer has, which a cache may still hold.
    GlobalLoadRepeatedSectors "global_load_repeated_sectors",
    GlobalStoreRequests "global_store_requests",
    GlobalStoreSectors "global_store_sectors",
    GlobalStoreIdealSectors "global_store_ideal_sectors",
    GlobalStoreBytes "global_store_bytes",
    LocalLoadRequests "local_load_requests",
    LocalLoadPasses "local_load_passes",
    LocalLoadIdealPasses "local_load_ideal_passes",
    LocalStoreRequests "local_store_requests",
    LocalStorePasses "local_store_passes",
    LocalStoreIdealPasses "local_store_ideal_passes",
    ConstantRequests "constant_requests",
    /// One for each different address in a request.
    ConstantPasses "constant_passes",
    /// By work-items.
    GlobalAtomics "global_atomics",
    /// Those that wait for another lane of their warp at the same address.
    GlobalAtomicCollisions "global_atomic_collisions",
    LocalAtomics "local_atomics",
    LocalAtomicCollisions "local_atomic_collisions",
    /// By work-items.
    ImageReads "image_reads",
    ImageWrites "image_writes",
    /// By warps.
    Barriers "barriers",
    /// The times that a warp takes an arm of a branch with only some of the lanes that came to it.
    DivergentBranches "divergent_branches",
    /// Accesses by work-items to a private array, at an index that the compiler cannot know.
    PrivateIndexed "private_indexed",
    /// A vector is stored whole for each such access to one of its lanes.
    VectorLanesStored "vector_lanes_stored",
    /// Each lane of a vector counts, and `fma` and `mad` count twice.
    Flops "flops",
    /// All that work-items do: arithmetic, accesses and branches.
    Operations "operations",
    /// The same by warps, for each of which the idle lanes wait too.
    Instructions "instructions",
}

impl Counter {
    pub fn is_of_loads(self) -> bool {
        use Counter::*;
        matches!(self, GlobalLoadRequests | GlobalLoadSectors | GlobalLoadBytes | GlobalLoadRepeatedSectors)
            || matches!(self, LocalLoadRequests | LocalLoadPasses)
    }

    pub fn is_of_stores(self) -> bool {
        use Counter::*;
        matches!(self, GlobalStoreRequests | GlobalStoreSectors | GlobalStoreBytes)
            || matches!(self, LocalStoreRequests | LocalStorePasses)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters([u64; Counter::ALL.len()]);

impl Counters {
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u64)> {
        Counter::ALL.iter().map(|&counter| (counter, self[counter]))
    }

    /// The mean number of work-items with which a warp runs an instruction.
    pub fn active_lanes(&self) -> f64 {
        self[Counter::Operations] as f64 / self[Counter::Instructions] as f64
    }

    pub fn without(&self, part: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_sub(part.0[at])))
    }
}

impl Index<Counter> for Counters {
    type Output = u64;

    fn index(&self, counter: Counter) -> &u64 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Counters {
    fn index_mut(&mut self, counter: Counter) -> &mut u64 {
        &mut self.0[counter as usize]
    }
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        for (own, more) in self.0.iter_mut().zip(other.0) {
            *own = own.saturating_add(more);
        }
    }
}
