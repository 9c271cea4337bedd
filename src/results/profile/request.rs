//! One memory instruction of one warp, and what it costs.

use std::ops::Range;

use super::model::Geometry;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    /// The bytes that each lane moves, 16 at most. A wider access is several requests.
    pub width: u64,
    /// For each lane of the warp, in bytes from the start of the array. `None` for an idle one.
    pub offsets: Vec<Option<u64>>,
    pub is_load: bool,
}

/// A request, with the warp that made it.
#[derive(Clone, Debug, Default)]
pub struct Example {
    pub request: Request,
    pub group_id: [usize; 3],
    pub group_size: [usize; 3],
    /// Counts from 0 in its group, whose work-items fill the warps with their first dimension fastest.
    pub warp: usize,
}

fn distinct(mut values: Vec<u64>) -> Vec<u64> {
    values.sort_unstable();
    values.dedup();
    values
}

impl Request {
    pub fn active_lanes(&self) -> u64 {
        self.offsets.iter().flatten().count() as u64
    }

    /// The numbers of the blocks of `size` bytes that these lanes touch, in order.
    fn blocks(&self, lanes: Range<usize>, size: u64) -> Vec<u64> {
        let offsets = self.offsets[lanes].iter().flatten();
        distinct(offsets.flat_map(|offset| offset / size..=(offset + self.width - 1) / size).collect())
    }

    /// The numbers of those that it touches, in order.
    pub fn sectors(&self, geometry: Geometry) -> Vec<u64> {
        self.blocks(0..self.offsets.len(), geometry.sector)
    }

    /// In order.
    pub fn distinct_offsets(&self) -> Vec<u64> {
        distinct(self.offsets.iter().flatten().copied().collect())
    }

    pub fn addresses(&self) -> u64 {
        self.distinct_offsets().len() as u64
    }

    pub fn ideal_sectors(&self, geometry: Geometry) -> u64 {
        (self.addresses() * self.width).div_ceil(geometry.sector)
    }

    /// Whether each lane has the offset of the one whose number differs in this bit, unless one is idle.
    fn agrees_in_pairs(&self, bit: usize) -> bool {
        let pairs =
            self.offsets.iter().enumerate().map(|(lane, own)| own.zip(*self.offsets.get(lane ^ bit)?));
        pairs.flatten().all(|(own, other)| own == other)
    }

    /// The lanes that local memory serves together: as many as the banks could serve in one pass.
    /// Only lanes of one phase can conflict.
    pub fn phases(&self, geometry: Geometry) -> Vec<Range<usize>> {
        let mut together = (geometry.banks / self.width.div_ceil(geometry.word)) as usize;
        if geometry.joins_pairs && self.is_load && (self.agrees_in_pairs(1) || self.agrees_in_pairs(2)) {
            together *= 2;
        }
        let starts = (0..self.offsets.len()).step_by(together);
        let phases = starts.map(|start| start..self.offsets.len().min(start + together));
        phases.filter(|phase| self.offsets[phase.clone()].iter().any(Option::is_some)).collect()
    }

    /// For each bank, the numbers of the different words that a phase wants of it. They take turns.
    pub fn words_by_bank(&self, phase: Range<usize>, geometry: Geometry) -> Vec<Vec<u64>> {
        let mut banks = vec![Vec::new(); geometry.banks as usize];
        for word in self.blocks(phase, geometry.word) {
            banks[(word % geometry.banks) as usize].push(word);
        }
        banks
    }

    pub fn passes(&self, geometry: Geometry) -> u64 {
        let of_phase = |phase| self.words_by_bank(phase, geometry).iter().map(Vec::len).max().unwrap_or(0);
        self.phases(geometry).into_iter().map(of_phase).sum::<usize>() as u64
    }

    pub fn ideal_passes(&self, geometry: Geometry) -> u64 {
        self.phases(geometry).len() as u64
    }
}
