//! Picks the two sides of a race out of the accesses to one cell.

use std::collections::{BTreeMap, BTreeSet};

use super::handoff::HandOffs;
use crate::analysis::replay::{AccessKind, ArrayId, Clock, Replay, Watch, Witness, memory};
use crate::source::syntax::{AddressSpace, ExprId, ExprKind};

/// Each access is held against no more of those before it.
const FURTHEST_RIVAL: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// The side that stands later in the source.
    pub here: Witness,
    pub there: Witness,
}

pub enum Conflicts {
    /// One for each pair of sites.
    Races(Vec<Race>),
    HandOff(Race),
    /// The shadow keeps too little to tell that no two of the accesses conflict.
    Ordered,
    /// Other work-items have come to the cell this time, as may happen after an atomic.
    NotRepeated,
}

pub fn is_local(replay: &Replay, array: ArrayId) -> bool {
    memory::space(replay.tree(), array) == AddressSpace::Local
}

pub fn is_copy(replay: &Replay, witness: &Witness) -> bool {
    replay.access_at(witness.site).is_some_and(|access| access.kind == AccessKind::Copy)
}

/// The first async copy of each kernel that has no wait at all. The shadow takes any barrier for one.
pub fn unawaited_copies(replay: &Replay) -> BTreeSet<ExprId> {
    let tree = replay.tree();
    let first_of = |kernel: &str| {
        let exprs = tree.reachable(kernel).into_iter().flat_map(|own| tree.exprs_of(own));
        let calls: Vec<ExprId> = exprs.filter(|&id| tree.expr(id).kind == ExprKind::Call).collect();
        let named =
            |start: &str| calls.iter().copied().find(|&call| tree.token(call).text.starts_with(start));
        named("async_work_group_").filter(|_| named("wait_group_events").is_none())
    };
    replay.plan.kernels().filter_map(first_of).collect()
}

pub fn judge(replay: &Replay, watch: &Watch, witnesses: &[Witness], hand_offs: &HandOffs) -> Conflicts {
    let own: Vec<&Witness> = witnesses.iter().filter(|own| is_under(watch, own)).collect();
    let (mut races, mut hand_off) = (BTreeMap::new(), None);
    for (at, &later) in own.iter().enumerate() {
        // The first ones tell of other groups, and the last ones of this one.
        let rivals = own[..at].iter().take(FURTHEST_RIVAL).chain(own[..at].iter().rev().take(FURTHEST_RIVAL));
        for &earlier in
            rivals.filter(|earlier| conflict(earlier, later) && !are_ordered(replay, earlier, later))
        {
            let mut sides = [*earlier, *later];
            sides.sort_by_key(|side| {
                (replay.tree().expr(replay.expr_of(side.site)).token, !side.writes, side.by)
            });
            let race = Race { there: sides[0], here: sides[1] };
            if hand_offs.may_order(replay, earlier, later) {
                hand_off = Some(race);
            } else {
                let known = races.entry(sides.map(|side| side.site)).or_insert(race);
                // One between groups comes first, since no barrier can mend it.
                let rank =
                    |race: &Race| (race.here.by.group == race.there.by.group, race.here.by, race.there.by);
                *known = std::cmp::min_by_key(*known, race, rank);
            }
        }
    }
    match hand_off {
        _ if !races.is_empty() => Conflicts::Races(races.into_values().collect()),
        Some(race) => Conflicts::HandOff(race),
        None if own.iter().any(|witness| witness.turned_racy) => Conflicts::Ordered,
        None => Conflicts::NotRepeated,
    }
}

/// The races of the first cell that has any, for a watch over many cells.
pub fn first_within(
    replay: &Replay,
    watch: &Watch,
    witnesses: &[Witness],
    hand_offs: &HandOffs,
) -> Option<Vec<Race>> {
    let mut racy = witnesses.iter().filter(|own| own.turned_racy && is_under(watch, own));
    racy.find_map(|own| match judge(replay, &Watch { place: own.place, ..*watch }, witnesses, hand_offs) {
        Conflicts::Races(races) => Some(races),
        _ => None,
    })
}

fn is_under(watch: &Watch, witness: &Witness) -> bool {
    witness.place.overlaps(watch.place)
        && watch.launch == Some(witness.by.launch)
        && watch.group.is_none_or(|group| group == witness.by.group)
}

/// Writes of one and the same value do no harm.
fn conflict(one: &Witness, other: &Witness) -> bool {
    let is_plain_write = |own: &Witness| own.writes && !own.is_atomic;
    match is_plain_write(one) && is_plain_write(other) {
        true => one.hash != other.hash,
        false => (one.writes || other.writes) && !(one.is_atomic && other.is_atomic),
    }
}

fn are_ordered(replay: &Replay, one: &Witness, other: &Witness) -> bool {
    // Any barrier puts a read behind it, but only one with the right fence does so for a write.
    let precedes = |first: &Witness, second: &Witness, clock: fn(&Witness) -> Clock| {
        clock(first).now < if first.writes { clock(second).fenced } else { clock(second).now }
    };
    let by = |clock| precedes(one, other, clock) || precedes(other, one, clock);
    match (is_copy(replay, one), is_copy(replay, other)) {
        _ if one.by.group != other.by.group => false,
        _ if by(|own| own.group_clock) => true,
        (false, false) => {
            one.by == other.by || one.sub_group == other.sub_group && by(|own| own.sub_group_clock)
        }
        (one, other) => one && other,
    }
}
