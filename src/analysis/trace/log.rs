//! The buffer that an instrumented kernel reads its orders from and writes its trace to.
//! `runtime.cl` declares the same layout, in words of 32 bits.

use std::io;
use std::sync::Arc;

use super::sample::Sample;
use super::site::SiteId;
use crate::data::{Array, Scalar, SharedBytes, Type};

const CURSOR: usize = 32;
const HEADER_WORDS: usize = 64;
const LAUNCH_WORDS: usize = 5;
const COUNT_WORDS: usize = 2;
const EVENT_WORDS: usize = 6;
const ITEM_BITS: u32 = 14;
/// In work-items.
pub const LARGEST_GROUP: usize = 1 << ITEM_BITS;

/// One visit of one work-item to a site.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub site: SiteId,
    /// A position among the sample's groups.
    pub group: usize,
    /// Within its group.
    pub item: usize,
    pub path: u32,
    pub address: u64,
    /// In bytes, of an access or of a variable.
    pub size: u64,
    pub alignment: u64,
}

/// Which visits leave an event.
pub struct Thinning {
    /// For each site, the greatest path that does.
    pub thresholds: Vec<u32>,
    pub capacity: usize,
}

impl Thinning {
    pub fn counts_only(sites: usize) -> Self {
        Self { thresholds: vec![0; sites], capacity: 0 }
    }
}

/// Where each part starts.
#[derive(Clone, Copy)]
pub struct Layout {
    sites: usize,
    capacity: usize,
    thresholds: usize,
    groups: usize,
    counts: usize,
    events: usize,
}

impl Layout {
    pub fn new(sample: &Sample, thinning: &Thinning) -> Self {
        let sites = thinning.thresholds.len();
        let thresholds = HEADER_WORDS + LAUNCH_WORDS * sample.grids.len();
        let groups = thresholds + sites;
        let counts = groups + sample.groups.len();
        let events = (counts + COUNT_WORDS * sample.groups.len() * sites).next_multiple_of(2);
        Self { sites, capacity: thinning.capacity, thresholds, groups, counts, events }
    }

    pub fn bytes(self) -> usize {
        size_of::<u32>() * (self.events + EVENT_WORDS * self.capacity)
    }

    /// The log as it is before the first launch.
    pub fn blank(self, sample: &Sample, thinning: &Thinning) -> io::Result<Array> {
        let mut bytes = SharedBytes::new(self.bytes())?;
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut bytes);
        let header =
            [self.sites, self.capacity, HEADER_WORDS, self.thresholds, self.groups, self.counts, self.events];
        words[..header.len()].copy_from_slice(&header.map(|word| word as u32));
        words[self.thresholds..self.groups].copy_from_slice(&thinning.thresholds);
        let mut listed = 0;
        for groups in sample.groups.chunk_by(|a, b| a.launch == b.launch) {
            let launch = [listed, groups.len()].map(|word| word as u32);
            words[HEADER_WORDS + LAUNCH_WORDS * groups[0].launch..][..launch.len()].copy_from_slice(&launch);
            listed += groups.len();
        }
        for (word, group) in words[self.groups..].iter_mut().zip(&sample.groups) {
            *word = group.number as u32;
        }
        Ok(Array::new(Type::Scalar(Scalar::ULong), vec![self.bytes() / size_of::<u64>()], bytes))
    }
}

/// A log after the last launch.
pub struct Log {
    pub layout: Layout,
    pub array: Arc<Array>,
}

impl Log {
    fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.array.bytes)
    }

    /// That which the launch really had.
    pub fn group_size(&self, launch: usize) -> [usize; 3] {
        [2, 3, 4].map(|word| self.words()[HEADER_WORDS + LAUNCH_WORDS * launch + word] as usize)
    }

    /// How often the work-items of the sample's group at this position have visited each site.
    pub fn visits(&self, group: usize) -> impl Iterator<Item = u64> {
        let (counts, _) = self.words()[self.layout.counts..].as_chunks::<COUNT_WORDS>();
        let own = &counts[group * self.layout.sites..][..self.layout.sites];
        own.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
    }

    /// Whether events may have been lost.
    pub fn is_full(&self) -> bool {
        self.words()[CURSOR] as usize >= self.layout.capacity
    }

    /// Those of one work-item are in the order that it made them.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let (events, _) = self.words()[self.layout.events..].as_chunks::<EVENT_WORDS>();
        events.iter().take(self.words()[CURSOR] as usize).map(|&[site, row, path, shape, low, high]| Event {
            site: site as usize,
            group: (row >> ITEM_BITS).wrapping_sub(1) as usize,
            item: row as usize % LARGEST_GROUP,
            path,
            address: u64::from(high) << 32 | u64::from(low),
            size: u64::from(shape >> 8),
            alignment: u64::from(shape & 0xff),
        })
    }
}
