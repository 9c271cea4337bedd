//! Runs the checker's copy, and reads what `runtime/checker.cl` has seen.

use std::collections::BTreeMap;
use std::ops::Range;

use super::copy::Form;
use super::event::{Action, Event, Place, WorkItem};
use super::guarded::Replay;
use super::launcher::{self, Run};
use super::log::{EVENT_WORDS, FAULTS, Log};
use super::orders::{Items, Watch};
use super::shadow::{CELL_BYTES, Shadow};
use super::site::{Site, SiteId};
use super::tables::Brief;
use crate::analysis::trace::TraceError;
use crate::device::WorkerLease;
use crate::source::syntax::ExprId;

const LARGEST_WINDOW: u64 = 256 << 20;
/// In uints: some thousands of faults, and as many witnesses.
const FAULT_ROOM: usize = 1 << 17;
const WITNESS_ROOM: usize = (2 * EVENT_WORDS) << 13;

/// Which part of a pipeline to run.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// How many, from the first on.
    pub launches: usize,
    /// Of the last of those. `None` stands for all.
    pub groups: Option<Vec<u64>>,
}

/// The clearest case of one kind of fault at one site, in the first launch that has any.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub site: SiteId,
    pub by: WorkItem,
    pub action: Action,
    pub place: Option<Place>,
    pub seen: Seen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// So many of the group have come to the barrier. The count is lost where its number is very high.
    Divergence {
        present: Option<usize>,
    },
    Stray(Stray),
    /// This access has made a cell racy. Only witnesses can tell with which other.
    Race,
    Unwritten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stray {
    /// Of an array of so many bytes. `furthest` is the highest offset that the site has tried.
    Outside {
        size: usize,
        furthest: i64,
    },
    Misaligned {
        alignment: usize,
    },
    Subscript {
        index: i64,
        length: usize,
    },
    Pixel([i64; 3]),
}

/// An access to a watched cell that may be one side of a race.
#[derive(Clone, Copy, Debug)]
pub struct Witness {
    pub site: SiteId,
    pub by: WorkItem,
    pub place: Place,
    pub writes: bool,
    pub is_atomic: bool,
    /// Of what a plain write has stored.
    pub hash: u32,
    /// Whether the shadow has taken it for the second side of a race.
    pub turned_racy: bool,
    pub sub_group: u32,
    pub group_clock: Clock,
    pub sub_group_clock: Clock,
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// How many barriers the work-item has passed.
    pub now: u32,
    /// The last of those that had a fence for this memory.
    pub fenced: u32,
}

pub struct Survey {
    pub sightings: Vec<Sighting>,
    /// In about the order in which they happened.
    pub witnesses: Vec<Witness>,
    pub printed: String,
}

pub struct Surveyor {
    pub replay: Replay,
    shadow: Shadow,
}

impl Surveyor {
    /// It can make the first `most_launches` launches.
    pub fn new(lease: &mut WorkerLease, replay: Replay, most_launches: usize) -> Result<Self, TraceError> {
        let replay = launcher::prepare(lease, replay)?;
        Ok(Self { shadow: Shadow::of(&replay, most_launches), replay })
    }

    /// The parts of the shadow that fit into memory, each of which takes a run. There is always one.
    pub fn windows(&self) -> impl ExactSizeIterator<Item = Range<u64>> + use<> {
        let largest = LARGEST_WINDOW.min(self.replay.plan.program.device.max_allocation / 2);
        let (cells, most) = ((largest / CELL_BYTES).max(1), self.shadow.most);
        let count = most.div_ceil(cells).max(1) as usize;
        (0..count).map(move |at| at as u64 * cells..most.min((at as u64 + 1) * cells))
    }

    /// The sites of the images that clplay cannot tell from one another, and so does not guard.
    pub fn unguarded_images(&self) -> impl Iterator<Item = SiteId> {
        let guards = self.replay.copy.guards.iter();
        guards.filter(|(_, guard)| guard.form == Form::Pixel && guard.may_be_unlisted).map(|(&site, _)| site)
    }

    pub fn run(
        &self,
        lease: &mut WorkerLease,
        coverage: &Coverage,
        window: Range<u64>,
        watches: &[Watch],
    ) -> Result<Survey, TraceError> {
        let last = coverage.launches - 1;
        let groups = coverage.groups.iter().flatten();
        let listed: Vec<_> = groups.map(|&group| Items { launch: last, group, items: 0..0 }).collect();
        let watch_share = if watches.is_empty() { 0 } else { WITNESS_ROOM };
        let brief = Brief {
            launches: coverage.launches,
            skips_from: coverage.groups.as_ref().map(|_| last),
            listed: &listed,
            watches,
            watch_share,
            capacity: FAULT_ROOM + watch_share,
            shadow: Some(&self.shadow),
            window,
            ..Brief::default()
        };
        let Run { log, printed, .. } = launcher::run(lease, &self.replay, &brief, false)?;
        Ok(Survey {
            sightings: sightings(&log),
            witnesses: log.events().filter_map(witness).collect(),
            printed,
        })
    }
}

impl Replay {
    /// For a site of the checker's copy.
    pub fn expr_of(&self, site: SiteId) -> ExprId {
        match self.sites[site] {
            Site::Access(ref access) => access.expr,
            Site::Barrier(call) => call,
            _ => unreachable!("only the debugger's copy reports its steps"),
        }
    }
}

fn numbers<T: bytemuck::Pod>(event: &Event) -> Option<T> {
    bytemuck::try_pod_read_unaligned(event.value).ok()
}

fn sightings(log: &Log) -> Vec<Sighting> {
    let mut best = BTreeMap::new();
    for event in log.events().filter(|event| event.tag < FAULTS) {
        let Some(seen) = seen(&event, log.highest(event.site, event.tag)) else { continue };
        let Event { site, by, action, place, offset, .. } = event;
        let distance = match seen {
            Seen::Stray(Stray::Outside { size, .. } | Stray::Subscript { length: size, .. })
                if offset >= 0 =>
            {
                offset.saturating_sub(size as i64).max(0).unsigned_abs()
            }
            Seen::Stray(Stray::Outside { .. } | Stray::Subscript { .. }) | Seen::Race => {
                offset.unsigned_abs()
            }
            _ => 0,
        };
        let candidate = ((distance, by), Sighting { site, by, action, place, seen });
        let known = best.entry((event.tag, site)).or_insert(candidate);
        if candidate.0 < known.0 {
            *known = candidate;
        }
    }
    best.into_values().map(|(_, sighting)| sighting).collect()
}

fn seen(event: &Event, highest: u32) -> Option<Seen> {
    Some(match event.tag {
        0 => Seen::Divergence { present: (highest >> 14 > 0).then_some(highest as usize & 0x3fff) },
        1 => Seen::Stray(match numbers::<[i64; 4]>(event)? {
            [0, size, ..] if highest > 0 => {
                Stray::Outside { size: size as usize, furthest: size + i64::from(highest) }
            }
            [0, size, ..] => Stray::Outside { size: size as usize, furthest: event.offset },
            [1, _, alignment, _] => Stray::Misaligned { alignment: alignment.max(1) as usize },
            [2, length, ..] => Stray::Subscript { index: event.offset, length: length as usize },
            [_, x, y, z] => Stray::Pixel([x, y, z]),
        }),
        2 => Seen::Race,
        _ => Seen::Unwritten,
    })
}

fn witness(event: Event) -> Option<Witness> {
    const ATOMIC: u32 = 4;
    let [marks, hash, turned_racy, sub_group, now, fenced, sub_now, sub_fenced]: [u32; 8] =
        numbers(&event).filter(|_| event.tag == FAULTS)?;
    Some(Witness {
        site: event.site,
        by: event.by,
        place: event.place?,
        writes: event.action == Action::Write,
        is_atomic: marks & ATOMIC != 0,
        hash,
        turned_racy: turned_racy != 0,
        sub_group,
        group_clock: Clock { now, fenced },
        sub_group_clock: Clock { now: sub_now, fenced: sub_fenced },
    })
}
