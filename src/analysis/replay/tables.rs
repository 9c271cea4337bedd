//! Writes the tables from which a guarded copy takes its orders. `runtime/state.cl` declares their rows.

use std::ops::Range;

use super::copy::{Form, Guard};
use super::event::ArrayId;
use super::guarded::Replay;
use super::holdings::{self, Holding};
use super::orders::{Items, Watch};
use super::shadow::{Cells, Shadow};
use crate::source::syntax::AddressSpace;

pub const LAUNCH_WORDS: usize = 9;
/// In uints, for each group.
const VOTE_WORDS: u64 = 8;

/// All that one run of a copy is told.
#[derive(Clone, Default)]
pub struct Brief<'a> {
    /// How many to make.
    pub launches: usize,
    /// From this launch on, only the groups of the `listed` work-items run.
    pub skips_from: Option<usize>,
    pub skips_transfers: bool,
    /// Whether to take the buffers as the last run has left them.
    pub goes_on: bool,
    pub reads_back: &'a [usize],
    pub listed: &'a [Items],
    pub watches: &'a [Watch],
    /// The first launch that a watch on any launch is for.
    pub watches_from: usize,
    /// Of the listed work-items, as `runtime/debugger.cl` numbers it.
    pub detail: u64,
    pub guards_all: bool,
    /// In uints of events: for each listed work-item, for all watches, and in all.
    pub item_share: usize,
    pub watch_share: usize,
    pub capacity: usize,
    /// So many uints of the watches' first events are only counted.
    pub watch_skip: usize,
    pub shadow: Option<&'a Shadow>,
    /// The cells of the shadow that this run has room for.
    pub window: Range<u64>,
}

#[derive(Default)]
pub struct Tables {
    pub guards: Vec<u64>,
    pub launches: Vec<u64>,
    pub arrays: Vec<u64>,
    pub items: Vec<u64>,
    pub watches: Vec<u64>,
}

impl Tables {
    pub fn new(replay: &Replay, brief: &Brief) -> Self {
        let mut tables = Self::default();
        for site in 0..replay.sites.len() {
            tables.guards.extend(replay.copy.guards.get(&site).map_or([0; 6], |own| guard_row(replay, own)));
        }
        let mut listed: Vec<&Items> = brief.listed.iter().collect();
        listed.sort_by_key(|own| (own.launch, own.group));
        tables.items =
            listed.iter().flat_map(|own| [own.group, own.items.start as u64, own.items.end as u64]).collect();
        for (position, launch) in replay.pipeline.launches.iter().enumerate().take(brief.launches) {
            let [first, end] =
                [position, position + 1].map(|bound| listed.partition_point(|own| own.launch < bound) as u64);
            let skips = brief.skips_from.is_some_and(|from| position >= from);
            tables.launches.extend([first, end - first, skips.into(), vote_words(replay, position), 0, 0, 0]);
            let groups = || listed[first as usize..end as usize].iter().map(|own| own.group);
            tables.launches.extend(match skips {
                true => [groups().next(), groups().next_back()].map(Option::unwrap_or_default),
                false => [0, u64::MAX],
            });
            let holdings = holdings::of(replay, launch);
            for slot in 0..replay.copy.slots.count() {
                let cells = brief.shadow.and_then(|shadow| shadow.cells[position].get(slot)).copied();
                let row = |holding| array_row(replay, holding, cells.unwrap_or_default(), brief.watches);
                tables.arrays.extend(holdings.get(slot).map_or([0; 12], row));
            }
        }
        tables.watches =
            brief.watches.iter().flat_map(|watch| watch_row(replay, watch, brief.watches_from)).collect();
        tables
    }
}

/// A launch without a local size only tells the driver's choice, and needs none.
pub fn vote_words(replay: &Replay, position: usize) -> u64 {
    let launch = &replay.pipeline.launches[position];
    let votes = launch.local.is_some() && replay.copy.voting.contains(&launch.kernel.as_str().into());
    if votes { replay.pipeline.grid(position).groups().saturating_mul(VOTE_WORDS) } else { 0 }
}

fn id(replay: &Replay, array: ArrayId) -> u64 {
    replay.arrays.binary_search(&array).unwrap_or(replay.arrays.len()) as u64
}

fn space_bits(space: AddressSpace) -> u64 {
    match space {
        AddressSpace::Global => 1,
        AddressSpace::Constant => 2,
        AddressSpace::Local => 4,
        AddressSpace::Private => 8,
        AddressSpace::Generic => 1 | 4 | 8,
    }
}

fn guard_row(replay: &Replay, guard: &Guard) -> [u64; 6] {
    let slots =
        || guard.origin.arrays.iter().filter_map(|array| replay.copy.slots.numbers.get(array).copied());
    let first = slots().min().filter(|_| !guard.origin.is_unknown).unwrap_or(0);
    let mask = match guard.origin.is_unknown {
        true => u64::MAX,
        false => slots().fold(0, |mask, slot| mask | 1 << (slot - first).min(63)),
    };
    let forms = [Form::Record, Form::Pixel, Form::Copied].map(|form| guard.form == form);
    let flags = [guard.may_be_unlisted].into_iter().chain(forms).chain([guard.is_atomic, guard.reads]);
    let flags = flags.enumerate().map(|(bit, is_set)| u64::from(is_set) << bit).sum();
    let (lanes, lane_size) =
        if let Form::Lanes { picked, size } = guard.form { (picked, size) } else { (0, 0) };
    [first as u64, mask, space_bits(guard.space), flags, lanes.into(), lane_size as u64]
}

fn array_row(replay: &Replay, holding: &Holding, cells: Cells, watches: &[Watch]) -> [u64; 12] {
    let watched =
        || watches.iter().filter(|watch| watch.place.array == holding.array).map(|own| own.place.bytes());
    let start = watched().map(|bytes| bytes.start.max(0)).min().unwrap_or(0);
    let end = watched().map(|bytes| bytes.end.max(0)).max().unwrap_or(0);
    // No pointer leads into an image.
    let (space, grain, sides) = match holding.image {
        Some(image) => (0, image.pixel_size, image.sides),
        None => (space_bits(holding.space), cells.grain.max(1), [0; 3]),
    };
    let ([width, height, depth], size) =
        (sides.map(|side| side as u64), holding.bound_size.unwrap_or(0) as u64);
    let id = id(replay, holding.array);
    [
        id,
        space,
        size,
        holding.offset as u64,
        start as u64,
        end as u64,
        cells.first,
        cells.count,
        grain.ilog2().into(),
        width,
        height,
        depth,
    ]
}

fn watch_row(replay: &Replay, watch: &Watch, from: usize) -> [u64; 6] {
    let bytes = watch.place.bytes();
    [
        id(replay, watch.place.array),
        watch.launch.unwrap_or(from) as u64,
        watch.launch.map_or(u64::MAX, |launch| launch as u64),
        watch.group.unwrap_or(u64::MAX),
        bytes.start as u64,
        bytes.end as u64,
    ]
}
