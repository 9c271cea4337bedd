//! What failed launches have shown to be wrong with the guesses. All variants of one size share
//! their corrections, so that they keep sharing their inputs.

use std::collections::{BTreeMap, BTreeSet};

use super::GuessPreset;

/// The names of a kernel's buffers. Kernels that have the same ones may well be compared, so they
/// get the same range; the others of a file do not suffer for it.
pub type BufferSet = BTreeSet<String>;

/// The order is the one in which they are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RangeCorrection {
    pub preset: GuessPreset,
    /// Where ids must start for a kernel that looks at earlier elements without a guard.
    pub margin: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GuessCorrections {
    /// Buffers that proved too short, and the length to try.
    pub lengths: BTreeMap<String, usize>,
    /// Outputs that proved to be read first.
    pub zeroed: BTreeSet<String>,
    ranges: BTreeMap<BufferSet, RangeCorrection>,
}

impl GuessCorrections {
    /// Room for a 4096×4096 matrix whose size is written into the kernel.
    const LONGEST: usize = 1 << 24;
    const LARGEST: usize = 256 << 20;

    pub fn range(&self, buffers: &BufferSet) -> RangeCorrection {
        self.ranges.get(buffers).copied().unwrap_or_default()
    }

    /// Keeps the later of this correction and the known one.
    pub fn correct_range(&mut self, buffers: &BufferSet, range: RangeCorrection) {
        if range > self.range(buffers) {
            self.ranges.insert(buffers.clone(), range);
        }
    }

    /// Returns false if no length within reason for so many work-items would do.
    pub fn grow(&mut self, buffer: &str, needed: usize, element_size: usize, items: usize) -> bool {
        let longest = Self::LONGEST.min(Self::LARGEST / element_size).max(items.saturating_mul(32));
        let Some(length) = needed.checked_next_power_of_two().filter(|&length| length <= longest) else {
            return false;
        };
        self.lengthen(buffer, length);
        true
    }

    fn lengthen(&mut self, buffer: &str, length: usize) {
        let known = self.lengths.entry(buffer.to_owned()).or_default();
        *known = length.max(*known);
    }

    pub fn merge(&mut self, other: &Self) {
        other.lengths.iter().for_each(|(buffer, &length)| self.lengthen(buffer, length));
        self.zeroed.extend(other.zeroed.iter().cloned());
        other.ranges.iter().for_each(|(buffers, &range)| self.correct_range(buffers, range));
    }
}

impl RangeCorrection {
    /// For a kernel that reached `short` elements before a buffer. `None` if that is too far.
    pub fn widened(self, short: usize, dimensions: usize) -> Option<Self> {
        let (margin, widest) = match dimensions {
            1 => ((self.margin + short).max(2 * self.margin), 1 << 12),
            _ => ((2 * self.margin).max(1), 16),
        };
        (margin <= widest).then_some(Self { margin, ..self })
    }
}
