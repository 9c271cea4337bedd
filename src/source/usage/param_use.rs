//! What a kernel does with one of its parameters.

/// How a loop such as `while (…) p = next[p]` expects the links to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chain {
    ToNegative,
    /// At zero, or at an element that links to itself.
    ToRoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelKind {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParamUse {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    /// Its values flow into a subscript.
    pub indexes: bool,
    pub bounds_loop: bool,
    /// It gives a loop both its first value and its last, as the row offsets of a sparse matrix do.
    pub starts_loop: bool,
    pub steps_loop: bool,
    pub divides: bool,
    /// It multiplies an id, as the length of a row does in `y * pitch + x`.
    pub scales_id: bool,
    pub chain: Option<Chain>,
    /// The length of the shortest private or local array that it indexes or counts through.
    pub limit: Option<usize>,
    /// The dimension whose id it is compared with, as in `if (x < width)`.
    pub bounds_id: Option<usize>,
    /// It is cast to another pointer type, so it may need more alignment than its own.
    pub recast: bool,
    /// For an image: what the call that touches it reads or writes.
    pub pixel_kind: Option<PixelKind>,
}

impl ParamUse {
    pub fn merge(self, other: Self) -> Self {
        Self {
            read: self.read || other.read,
            written: self.written || other.written,
            atomic: self.atomic || other.atomic,
            indexes: self.indexes || other.indexes,
            bounds_loop: self.bounds_loop || other.bounds_loop,
            starts_loop: self.starts_loop || other.starts_loop,
            steps_loop: self.steps_loop || other.steps_loop,
            divides: self.divides || other.divides,
            scales_id: self.scales_id || other.scales_id,
            chain: self.chain.or(other.chain),
            limit: self.limit.into_iter().chain(other.limit).min(),
            bounds_id: self.bounds_id.or(other.bounds_id),
            recast: self.recast || other.recast,
            pixel_kind: self.pixel_kind.or(other.pixel_kind),
        }
    }
}
