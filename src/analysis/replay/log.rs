//! The buffer that a guarded copy takes its tables from and writes its events to, as in `runtime/state.cl`.

use std::sync::Arc;

use super::event::{Action, ArrayId, Event, Place, WorkItem};
use super::guarded::Replay;
use super::site::SiteId;
use super::tables::{Brief, LAUNCH_WORDS, Tables};
use crate::analysis::trace::TraceError;
use crate::data::{Array, Scalar, SharedBytes, Type};

pub const LARGEST_LOG: usize = 256 << 20;
/// In uints, without the value.
pub const EVENT_WORDS: usize = 9;
/// The kinds of fault that each site has a tally for.
pub const FAULTS: usize = 4;
const EVENTS_PER_TALLY: u64 = 64;

/// In ulongs.
const HEADER_WORDS: usize = 32;
const TALLY_WORDS: usize = 2;
const LAUNCHES_AT: usize = 1;
const TALLIES_AT: usize = 5;
const EVENTS_AT: usize = 6;
/// In uints.
const CURSOR: usize = 32;
const MOST_USED: usize = 33;
const WATCHED_USED: usize = 34;
const WATCHED_WRITES: usize = 35;
const WATCH_SKIP: usize = 36;
const STEPS: usize = 37;
const IS_GIVEN_UP: usize = 38;

pub struct Log {
    pub array: Arc<Array>,
    /// As the host wrote it, since a wild pointer may hit the log.
    header: Vec<u64>,
    arrays: Vec<ArrayId>,
}

impl Log {
    /// As it is before the first launch.
    pub fn blank(replay: &Replay, brief: &Brief) -> Result<Self, TraceError> {
        let Tables { guards, launches, arrays, items, watches } = Tables::new(replay, brief);
        let tallies = vec![0; replay.sites.len() * FAULTS * TALLY_WORDS];
        let (mut words, mut header) = (vec![0; HEADER_WORDS], Vec::new());
        for table in [guards, launches, arrays, items, watches, tallies, Vec::new()] {
            header.push(words.len() as u64);
            words.extend(table);
        }
        header.extend([brief.watches.len() as u64, brief.detail, brief.guards_all.into()]);
        header.extend([brief.item_share, brief.watch_share, brief.capacity].map(|words| words as u64));
        header.extend([EVENTS_PER_TALLY, brief.window.start, brief.window.end - brief.window.start]);
        words[..header.len()].copy_from_slice(&header);
        let uints = bytemuck::cast_slice_mut(&mut words);
        (uints[WATCH_SKIP], uints[STEPS]) = (brief.watch_skip as u32, replay.draft_steps.unwrap_or(0));
        // A log of the same size as the last one takes over its memory on the device.
        let len = (words.len() + brief.capacity.div_ceil(2)).next_multiple_of(1 << 13);
        if len * size_of::<u64>() > LARGEST_LOG {
            return Err(TraceError::TooLarge);
        }
        let mut bytes = SharedBytes::new(len * size_of::<u64>())?;
        bytemuck::cast_slice_mut(&mut bytes)[..words.len()].copy_from_slice(&words);
        let array = Arc::new(Array::new(Type::Scalar(Scalar::ULong), vec![len], bytes));
        Ok(Self { array, header, arrays: replay.arrays.clone() })
    }

    fn uints(&self) -> &[u32] {
        bytemuck::cast_slice(&self.array.bytes)
    }

    fn table<T: bytemuck::Pod>(&self, which: usize) -> &[T] {
        bytemuck::cast_slice(&self.array.bytes[self.header[which] as usize * size_of::<u64>()..])
    }

    /// That which the launch really had.
    pub fn group_size(&self, launch: usize) -> [usize; 3] {
        [4, 5, 6].map(|word| self.table::<u64>(LAUNCHES_AT)[LAUNCH_WORDS * launch + word] as usize)
    }

    /// The share that the busiest work-item would have needed, or 0 if its own was enough.
    pub fn needed_share(&self) -> usize {
        self.uints()[MOST_USED] as usize
    }

    /// The share that the watches would have needed.
    pub fn watched_words(&self) -> usize {
        self.uints()[WATCHED_USED] as usize
    }

    pub fn watched_writes(&self) -> u64 {
        self.uints()[WATCHED_WRITES].into()
    }

    /// Whether a work-item of a draft has run out of steps.
    pub fn is_given_up(&self) -> bool {
        self.uints()[IS_GIVEN_UP] != 0
    }

    pub fn highest(&self, site: SiteId, fault: usize) -> u32 {
        self.table::<u32>(TALLIES_AT)[(site * FAULTS + fault) * 2 * TALLY_WORDS + 2]
    }

    /// Those of one work-item are in the order that it made them.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let all = self.table::<u32>(EVENTS_AT);
        let mut rest = &all[..all.len().min(self.uints()[CURSOR] as usize)];
        std::iter::from_fn(move || {
            let (&[first, launch, group, marks, array, size, low, high, hits], after) =
                rest.split_first_chunk()?;
            let length = first as usize & 0x1ff;
            let value;
            (value, rest) = after.split_at_checked(length.div_ceil(4))?;
            let offset = (u64::from(high) << 32 | u64::from(low)) as i64;
            Some(Event {
                site: first as usize >> 9,
                by: WorkItem { launch: launch as usize, group: group.into(), item: marks as usize & 0xffff },
                action: [Action::Pass, Action::Read, Action::Write].get(marks as usize >> 16 & 3).copied()?,
                place: self.arrays.get(array as usize).map(|&array| Place {
                    array,
                    offset,
                    size: size as usize,
                }),
                is_held_back: marks >> 16 & 4 != 0,
                value: &bytemuck::cast_slice(value)[..length],
                earlier_hits: hits as usize,
                tag: marks as usize >> 19,
                offset,
            })
        })
    }
}
