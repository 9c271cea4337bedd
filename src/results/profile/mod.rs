//! What the line profiler has worked out for one variant. All of it comes from a model of a GPU, fed
//! with the accesses that the kernel really made.

mod advice;
mod budget;
mod counters;
mod line;
mod model;
mod occupancy;
mod request;

pub use advice::{Advice, Cause};
pub use budget::Budget;
pub use counters::{Counter, Counters};
pub use line::{AccessKind, AccessProfile, ArrayShape, LineProfile, MemorySpace};
pub use model::{Geometry, Model};
pub use occupancy::{KernelProfile, Occupancy, OccupancyLimit};
pub use request::{Example, Request};

/// Every figure is for the timed steps of one run, scaled up from what was traced.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub model: Model,
    pub sampling: Sampling,
    pub totals: Counters,
    /// The most that global memory has to deliver and take if caches are perfect: the different bytes
    /// of each request to a buffer or image, but no more than its size for each launch.
    pub bytes_moved: u64,
    /// Those that ran, by file and line.
    pub lines: Vec<LineProfile>,
    /// One for each stage that was launched.
    pub kernels: Vec<KernelProfile>,
    /// Worst first.
    pub advice: Vec<Advice>,
    /// What this variant does that the trace has not seen.
    pub omissions: Vec<Omission>,
}

impl Profile {
    pub fn line(&self, file: &str, line: usize) -> Option<&LineProfile> {
        self.lines.iter().find(|own| *own.at.file == *file && own.at.line == line)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// Work-groups, over all launches.
    pub traced_groups: u64,
    pub total_groups: u64,
    /// Whether only some requests of those groups were looked at. Their executions are all counted.
    pub is_thinned: bool,
}

impl Sampling {
    pub fn is_exact(self) -> bool {
        self.traced_groups == self.total_groups && !self.is_thinned
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// Blocks, and so the kernels that the device enqueues.
    Blocks,
    Pipes,
    /// The user's own overloads of built-in functions.
    Overloads,
    /// Assembly, and the compiler's own functions where they are given a pointer.
    Intrinsics,
    /// The device that was traced has its own order, and the kernel goes on with what its atomics return.
    AtomicOrder,
}

impl Omission {
    pub fn words(self) -> &'static str {
        match self {
            Self::Blocks => "blocks and the kernels that they enqueue",
            Self::Pipes => "the traffic through pipes",
            Self::Overloads => "the insides of functions that overload a built-in one",
            Self::Intrinsics => "the accesses of assembly and intrinsics",
            Self::AtomicOrder => {
                "the order in which a GPU would serve the atomics, which may change the counts"
            }
        }
    }
}
