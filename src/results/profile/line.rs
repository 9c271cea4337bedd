//! One line of a kernel, and the accesses to memory on it.

use super::counters::Counters;
use super::request::Example;
use crate::diagnostic::Location;

/// Code in a helper counts on the helper's line, and code from a macro where that is used.
#[derive(Clone, Debug)]
pub struct LineProfile {
    pub at: Location,
    /// For a line of a helper, the one that runs it most.
    pub kernel: String,
    /// By work-items. Where parts of the line differ, this and `active_lanes` are of the one that runs most.
    pub executions: u64,
    /// The mean number of work-items with which a warp runs it.
    pub active_lanes: f64,
    pub counters: Counters,
    /// From left to right. One like `a[i] += x` is a load and a store.
    pub accesses: Vec<AccessProfile>,
    /// Its share of the variant's modelled cost, from 0 to 1.
    pub heat: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemorySpace {
    Global,
    Constant,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AccessKind {
    Load,
    Store,
    Atomic,
}

#[derive(Clone, Debug)]
pub struct AccessProfile {
    /// Its stretch of the line, or the name of the macro that it comes from.
    pub at: Location,
    pub space: MemorySpace,
    pub kind: AccessKind,
    /// What the example's offsets count from, if that is one known array.
    pub array: Option<ArrayShape>,
    /// The requests that a warp makes for it each time: more than one for a wide vector or a struct.
    pub pieces: u64,
    pub requests: u64,
    /// The work-items that take part, added over the requests.
    pub lanes: u64,
    /// Sectors of global memory; passes of local or constant memory.
    pub transactions: u64,
    pub ideal_transactions: u64,
    /// Of a global load: its share of the sectors beyond those that its buffer has.
    pub repeated_sectors: u64,
    /// Of atomics.
    pub collisions: u64,
    /// A request whose waste is the most common one among those that waste anything.
    pub example: Example,
}

impl AccessKind {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Load => "read",
            Self::Store => "write",
            Self::Atomic => "update",
        }
    }
}

impl AccessProfile {
    /// The transactions or the turns that a better access would save.
    pub fn waste(&self) -> u64 {
        self.transactions.saturating_sub(self.ideal_transactions).max(self.collisions)
    }

    /// As the work-items ask for them.
    pub fn bytes(&self) -> u64 {
        self.lanes * self.example.request.width
    }
}

#[derive(Clone, Debug)]
pub struct ArrayShape {
    /// That of the kernel's parameter or of the variable, even where a helper has another for it.
    pub name: String,
    pub declared_at: Location,
    /// In bytes.
    pub element: u64,
    pub is_vector: bool,
    /// The lengths in its declaration, the outermost first. A pointer has none.
    pub sides: Vec<u64>,
}
