//! A set of lanes, one bit each.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneSet {
    words: Vec<u64>,
    len: usize,
}

impl LaneSet {
    pub fn insert(&mut self, lane: usize) {
        if self.words.len() <= lane / 64 {
            self.words.resize(lane / 64 + 1, 0);
        }
        self.len += usize::from(!self.contains(lane));
        self.words[lane / 64] |= 1 << (lane % 64);
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.words.get(lane / 64).is_some_and(|word| word >> (lane % 64) & 1 == 1)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// It looks at 64 lanes at a time.
    pub fn first_in(&self, lanes: Range<usize>) -> Option<usize> {
        let words = self.words.iter().enumerate().take(lanes.end.div_ceil(64)).skip(lanes.start / 64);
        let mut occupied = words.filter_map(|(at, &word)| {
            let word = if at == lanes.start / 64 { word & (!0 << (lanes.start % 64)) } else { word };
            (word != 0).then(|| at * 64 + word.trailing_zeros() as usize)
        });
        occupied.next().filter(|&lane| lane < lanes.end)
    }

    pub fn count_before(&self, lane: usize) -> usize {
        let whole: usize = self.words.iter().take(lane / 64).map(|word| word.count_ones() as usize).sum();
        whole + (lane / 64 * 64..lane).filter(|&earlier| self.contains(earlier)).count()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let occupied = self.words.iter().enumerate().filter(|(_, word)| **word != 0);
        occupied.flat_map(|(at, _)| at * 64..(at + 1) * 64).filter(|&lane| self.contains(lane))
    }
}

impl Extend<usize> for LaneSet {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, lanes: I) {
        lanes.into_iter().for_each(|lane| self.insert(lane));
    }
}
