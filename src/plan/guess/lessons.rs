//! What failed launches have taught about a guess. All variants of one size learn together, so
//! that they keep sharing their inputs.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lessons {
    /// Buffers that proved too short, and the length to try.
    pub lengths: BTreeMap<String, usize>,
    /// Outputs that proved to be read first.
    pub zeroed: BTreeSet<String>,
    /// Where ids must start for a kernel that looks at earlier elements without a guard.
    pub margin: usize,
}

impl Lessons {
    const LONGEST: usize = 1 << 26;
    const WIDEST_MARGIN: usize = 1 << 12;

    /// Returns false if no length within reason would do.
    pub fn grow(&mut self, buffer: &str, tried: usize, needed: usize) -> bool {
        let length =
            needed.max(tried + 1).checked_next_power_of_two().filter(|&length| length <= Self::LONGEST);
        length
            .map(|length| {
                self.lengths
                    .entry(buffer.to_owned())
                    .and_modify(|known| *known = length.max(*known))
                    .or_insert(length)
            })
            .is_some()
    }

    /// `short` is how many elements before the start were touched with the margin `tried`.
    pub fn widen_margin(&mut self, tried: usize, short: usize, dimensions: usize) -> bool {
        let margin = if dimensions == 1 { (tried + short).max(2 * tried) } else { (2 * tried).max(1) };
        self.margin = self.margin.max(margin.min(Self::WIDEST_MARGIN));
        margin <= if dimensions == 1 { Self::WIDEST_MARGIN } else { 16 }
    }
}
