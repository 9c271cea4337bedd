//! The GPUs that a trace can be laid over.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Model {
    #[default]
    Nvidia,
    /// GCN and CDNA.
    Amd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// The work-items of one warp.
    pub lanes: usize,
    /// The fewest bytes that global memory delivers.
    pub sector: u64,
    pub banks: u64,
    /// The bytes that one bank delivers in a pass.
    pub word: u64,
    /// Whether local memory serves twice the lanes at a time where pairs of them load the same.
    pub joins_pairs: bool,
}

impl Model {
    pub fn word(self) -> &'static str {
        match self {
            Self::Nvidia => "nvidia",
            Self::Amd => "amd",
        }
    }

    pub fn geometry(self) -> Geometry {
        match self {
            Self::Nvidia => Geometry { lanes: 32, sector: 32, banks: 32, word: 4, joins_pairs: true },
            Self::Amd => Geometry { lanes: 64, sector: 64, banks: 32, word: 4, joins_pairs: false },
        }
    }
}
