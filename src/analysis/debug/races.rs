//! The races that show in the events behind an answer. The checker looks much further.

use foldhash::HashMap;

use super::describe::{self, Describer};
use super::stores;
use crate::analysis::replay::memory;
use crate::analysis::replay::{AccessKind, Action, ArrayId, Event, Recording, Replay, WorkItem};
use crate::results::debug::{Conflict, Doubt, Party};
use crate::source::syntax::AddressSpace;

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

/// The first among the work-items of one recorded group.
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
        let can_race = || {
            memory::space(replay.tree(), place.array) != AddressSpace::Private
                && !stores::stores_to(replay, launch, place.array).is_empty()
        };
        if !*is_written.entry(place.array).or_insert_with(can_race) {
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
