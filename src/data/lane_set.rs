//! A set of lanes, one bit each.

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
