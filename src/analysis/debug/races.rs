//! The races that show in the events behind an answer. The checker looks much further.

use foldhash::HashMap;

use super::describe::{self, Describer};
use super::inquiry::Inquiry;
use super::stores;
use crate::analysis::replay::memory;
use crate::analysis::replay::{
    AccessKind, Action, ArrayId, Detail, Event, Items, Orders, Place, Recording, Replay, Watch, WorkItem,
};
use crate::diagnostic::Result;
use crate::results::debug::{Conflict, Doubt, Party};
use crate::source::syntax::AddressSpace;

/// A group with more events is left to the checker, as an answer must not wait for it.
const MOST_GROUP_EVENTS: usize = 100_000;
const MOST_WATCHES: usize = 16;

/// An access, and how many barriers its work-item had passed, if that is known.
pub type Timed<'a> = (Event<'a>, Option<usize>);

/// Whether a kernel may order its accesses in a way that a count of barriers does not show.
fn has_other_order(replay: &Replay, launch: usize) -> bool {
    let kernel = &replay.pipeline.launches[launch].kernel;
    let mut calls = replay.tree().reachable(kernel).into_iter().flat_map(|function| &function.calls);
    calls.any(|call| call.is("sub_group_barrier")) || stores::used_atomic(replay, kernel).is_some()
}

/// For two accesses to the same bytes.
fn are_unordered(replay: &Replay, (a, a_epoch): &Timed, (b, b_epoch): &Timed) -> bool {
    let kinds = [a, b].map(|event| describe::access(replay, event).map(|access| access.kind));
    let is_harmful = match (a.action, b.action) {
        (Action::Write, Action::Write) => a.value != b.value,
        (a, b) => a == Action::Write || b == Action::Write,
    };
    a.by != b.by
        && a.by.launch == b.by.launch
        && (a.by.group != b.by.group || (a_epoch.is_some() && a_epoch == b_epoch))
        && is_harmful
        && kinds != [Some(AccessKind::Atomic); 2]
        && !kinds.contains(&Some(AccessKind::Copy))
}

/// The race of two accesses to the same bytes, if they have one.
pub fn between(describer: &mut Describer, a: &Timed, b: &Timed) -> Option<Doubt> {
    let replay = describer.replay;
    if !are_unordered(replay, a, b) || has_other_order(replay, a.0.by.launch) {
        return None;
    }
    let (cell, _) = describer.accessed(&a.0, describe::access(replay, &a.0)?, b.0.place);
    let mut party = |event: &Event| {
        let at = describer.locate(event.site, describe::access(replay, event)?);
        Some(Party { by: describer.item(event.by), at, writes: event.action == Action::Write })
    };
    Some(Doubt::Conflict(Box::new(Conflict { cell: cell.label, parties: [party(&a.0)?, party(&b.0)?] })))
}

/// The last write to a place, and the last reads by two work-items.
type Latest<'a> = [Option<Timed<'a>>; 3];

/// The first in a recording of one group, and of the watched writes of others.
pub fn in_group(describer: &mut Describer, recording: &Recording, launch: usize) -> Option<Doubt> {
    let replay = describer.replay;
    let mut is_written: HashMap<ArrayId, bool> = HashMap::default();
    let mut epochs: HashMap<WorkItem, usize> = HashMap::default();
    let mut places: HashMap<(ArrayId, i64), Latest> = HashMap::default();
    for event in recording.events() {
        if describe::is_barrier(replay, event.site) {
            *epochs.entry(event.by).or_default() += 1;
        }
        let Some(place) = event.place.filter(|_| event.action != Action::Pass && !event.is_held_back) else {
            continue;
        };
        let is_raceable =
            *is_written.entry(place.array).or_insert_with(|| can_race(replay, launch, place.array));
        if !is_raceable {
            continue;
        }
        let timed = (event, Some(epochs.get(&event.by).copied().unwrap_or(0)));
        let latest = places.entry((place.array, place.offset)).or_default();
        if let Some(earlier) = latest.iter().flatten().find(|earlier| are_unordered(replay, earlier, &timed))
        {
            return between(describer, earlier, &timed);
        }
        if event.action == Action::Write {
            latest[0] = Some(timed);
        } else if let Some(other) = latest[1].replace(timed).filter(|other| other.0.by != event.by) {
            latest[2] = Some(other);
        }
    }
    None
}

fn can_race(replay: &Replay, launch: usize, array: ArrayId) -> bool {
    memory::space(replay.tree(), array) != AddressSpace::Private
        && !stores::stores_to(replay, launch, array).is_empty()
}

/// What has been read of the arrays that the launch also writes, in order of address.
fn exposed<'a>(replay: &Replay, launch: usize, events: impl Iterator<Item = Event<'a>>) -> Vec<Place> {
    let is_plain =
        |event: &Event| describe::access(replay, event).is_some_and(|own| own.kind != AccessKind::Atomic);
    let reads = events.filter(|event| event.action == Action::Read && !event.is_held_back && is_plain(event));
    let mut is_written: HashMap<ArrayId, bool> = HashMap::default();
    let mut places: Vec<Place> = reads.filter_map(|event| event.place).collect();
    places.retain(|own| *is_written.entry(own.array).or_insert_with(|| can_race(replay, launch, own.array)));
    places.sort_unstable_by_key(|place| (place.array, place.offset));
    places
}

/// Records a group while it watches what the others write around the `exposed` places.
fn with_others(
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    group: Items,
    exposed: &[Place],
) -> Result<Option<Doubt>> {
    let (launch, mut watches) = (group.launch, Vec::new());
    let buffers =
        exposed.chunk_by(|a, b| a.array == b.array).filter(|own| matches!(own[0].array, ArrayId::Buffer(_)));
    for places in buffers.flat_map(|own| own.chunks(own.len().div_ceil(MOST_WATCHES))) {
        let size = (places[places.len() - 1].bytes().end - places[0].offset) as usize;
        watches.push(Watch { place: Place { size, ..places[0] }, launch: Some(launch), group: None });
    }
    let recording = inquiry.run(Orders {
        last_launch: Some(launch),
        runs_recorded_groups_only: watches.is_empty() && inquiry.can_skip_groups(launch),
        watches,
        recorded: vec![group],
        ..Orders::default()
    })?;
    Ok(in_group(describer, &recording, launch))
}

/// One that may have touched what a work-item has read in its `past`.
pub fn behind(inquiry: &mut Inquiry, describer: &mut Describer, past: &[Event]) -> Result<Option<Doubt>> {
    let Some(WorkItem { launch, group, .. }) = past.first().map(|event| event.by) else { return Ok(None) };
    let (replay, items) = (inquiry.replay, inquiry.replay.pipeline.grid(launch).items_in(group));
    let exposed = exposed(replay, launch, past.iter().copied());
    if exposed.is_empty() || past.len() * items > MOST_GROUP_EVENTS || has_other_order(replay, launch) {
        return Ok(None);
    }
    with_others(inquiry, describer, Items { launch, group, items: 0..items }, &exposed)
}

/// One within a group, or between its reads and the writes of another.
pub fn of_group(inquiry: &mut Inquiry, describer: &mut Describer, group: Items) -> Result<Option<Doubt>> {
    let (replay, launch) = (inquiry.replay, group.launch);
    let recording = inquiry.record(vec![group.clone()], Detail::Accesses)?;
    let own = in_group(describer, &recording, launch);
    if own.is_some() || inquiry.can_skip_groups(launch) || has_other_order(replay, launch) {
        return Ok(own);
    }
    with_others(inquiry, describer, group, &exposed(replay, launch, recording.events()))
}
