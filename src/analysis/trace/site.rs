//! The places in a kernel that report to the trace.

use crate::diagnostic::Location;
use crate::results::profile::{ArrayShape, MemorySpace};

/// A position among the sites of one program.
pub type SiteId = usize;

#[derive(Clone, Debug)]
pub enum Site {
    Region(Region),
    Access(AccessSite),
    Barrier(Location),
    Image {
        at: Location,
        writes: bool,
    },
    /// Tells where an array lies. One work-item of each group reports it.
    Array(ArraySite),
}

/// Code that a work-item runs all of or none of.
#[derive(Clone, Debug)]
pub struct Region {
    pub work: Vec<LineWork>,
    /// For an arm of an `if`, `switch`, `?:`, `&&` or `||`, the region that holds the test.
    pub branch: Option<SiteId>,
}

/// What one work-item does on one line, each time that it passes through a region.
#[derive(Clone, Debug)]
pub struct LineWork {
    pub at: Location,
    pub operations: u64,
    pub flops: u64,
    pub private_indexed: u64,
    pub vector_lanes_stored: u64,
}

#[derive(Clone, Debug)]
pub struct AccessSite {
    pub at: Location,
    /// `None` for a generic pointer, whose address has to tell.
    pub space: Option<MemorySpace>,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// A `vload` or `vstore`, which promises only the alignment of one lane but often has more.
    pub may_be_aligned: bool,
    /// Whether one of its subscripts is known only at run time.
    pub has_varying_index: bool,
}

#[derive(Clone, Debug)]
pub struct ArraySite {
    pub shape: ArrayShape,
    pub space: MemorySpace,
    /// `None` for a variable.
    pub param: Option<Param>,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub kernel: &'static str,
    pub position: usize,
}
