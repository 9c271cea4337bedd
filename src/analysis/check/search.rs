//! Runs the guarded copy as often as it takes: once for each window of the shadow, and again to name races.

use std::ops::Range;
use std::sync::Arc;

use super::handoff::HandOffs;
use super::races::{self, Conflicts, Race};
use crate::analysis::replay::{Coverage, Place, Replay, Seen, Sighting, Surveyor, Watch, with_quickest_copy};
use crate::analysis::trace::TraceError;
use crate::device::protocol::Phase;
use crate::device::{WorkerError, WorkerLease};
use crate::plan::Plan;

pub const MOST_LAUNCHES: usize = 10_000;
pub const MOST_WINDOWS: usize = 16;
/// Each access that changes a cell is held against each watch.
const MOST_WATCHES: usize = 32;
/// So many cells on each side are watched too, for a race that has not come again on its own.
const NEIGHBOURS: usize = 512;
/// Of a launch that takes too long, one group in so many is run, and no more than so many.
const SAMPLING: u64 = 64;

pub struct Found {
    pub coverage: Coverage,
    /// Those of races are the ones that did not happen again.
    pub sightings: Vec<Sighting>,
    pub races: Vec<Race>,
    /// Races that a fence and an atomic seem to put in order.
    pub hand_offs: Vec<Race>,
    /// The same, where the other side did not come again.
    pub one_sided_hand_offs: Vec<Sighting>,
    pub printed: String,
}

pub fn run(lease: &mut WorkerLease, plan: &Arc<Plan>) -> Result<(Surveyor, Found), TraceError> {
    with_quickest_copy(lease, plan, |lease, replay| {
        let surveyor = Surveyor::new(lease, replay, MOST_LAUNCHES)?;
        cover_in_time(lease, &surveyor).map(|found| (surveyor, found))
    })
}

/// A draft never leaves out groups, as the optimized copy may have time for all.
fn cover_in_time(lease: &mut WorkerLease, surveyor: &Surveyor) -> Result<Found, TraceError> {
    let pipeline = &surveyor.replay.pipeline;
    match cover(
        lease,
        surveyor,
        Coverage { launches: pipeline.launches.len().min(MOST_LAUNCHES), groups: None },
    ) {
        Err(TraceError::Worker(WorkerError::Died(exit)))
            if exit.cause.is_timeout()
                && !surveyor.replay.is_draft()
                && matches!(exit.phase, Phase::Running(_))
                && pipeline.grid(exit.position.launch).groups() > 2 =>
        {
            // The later launches would read what the other groups have not written.
            let groups = both_ends(pipeline.grid(exit.position.launch).groups());
            cover(lease, surveyor, Coverage { launches: exit.position.launch + 1, groups: Some(groups) })
        }
        found => found,
    }
}

/// Edges are where kernels go wrong.
fn both_ends(groups: u64) -> Vec<u64> {
    let each = (groups / SAMPLING).clamp(2, SAMPLING) / 2;
    (0..each).chain(groups - each..groups).collect()
}

fn cover(lease: &mut WorkerLease, surveyor: &Surveyor, coverage: Coverage) -> Result<Found, TraceError> {
    let mut found = Found {
        coverage,
        sightings: Vec::new(),
        races: Vec::new(),
        hand_offs: Vec::new(),
        one_sided_hand_offs: Vec::new(),
        printed: String::new(),
    };
    for window in surveyor.windows().take(MOST_WINDOWS) {
        let survey = surveyor.run(lease, &found.coverage, window.clone(), &[])?;
        let (suspects, certain): (Vec<_>, Vec<_>) =
            survey.sightings.into_iter().partition(|own| own.seen == Seen::Race);
        found.sightings.extend(certain);
        found.printed = survey.printed;
        for suspects in suspects.chunks(MOST_WATCHES) {
            // Hand-offs must not crowd out a true race, but one true race is enough to fail.
            if found.races.len() < MOST_WATCHES {
                name_races(lease, surveyor, window.clone(), suspects, &mut found)?;
            }
        }
    }
    Ok(found)
}

fn name_races(
    lease: &mut WorkerLease,
    surveyor: &Surveyor,
    window: Range<u64>,
    suspects: &[Sighting],
    found: &mut Found,
) -> Result<(), TraceError> {
    let replay = &surveyor.replay;
    let launches = suspects.iter().map(|own| own.by.launch + 1).max().unwrap_or(1);
    let groups = found.coverage.groups.clone().filter(|_| launches == found.coverage.launches);
    let coverage = Coverage { launches, groups };
    let hand_offs_of = |own: &Sighting| HandOffs::of(replay, &replay.pipeline.launches[own.by.launch].kernel);

    let watches: Vec<Watch> = suspects.iter().filter_map(|own| watch_on(replay, own)).collect();
    let witnesses = surveyor.run(lease, &coverage, window.clone(), &watches)?.witnesses;
    let mut moved = Vec::new();
    for (suspect, watch) in suspects.iter().zip(&watches) {
        match races::judge(replay, watch, &witnesses, &hand_offs_of(suspect)) {
            Conflicts::Races(races) => found.races.extend(races),
            Conflicts::HandOff(race) => found.hand_offs.push(race),
            Conflicts::Ordered => {}
            Conflicts::NotRepeated => moved.push((suspect, with_neighbours(watch))),
        }
    }
    if moved.is_empty() {
        return Ok(());
    }

    // Where an atomic's result decides who uses which element, the race is on another one in each run.
    let watches: Vec<Watch> = moved.iter().map(|(_, watch)| *watch).collect();
    let witnesses = surveyor.run(lease, &coverage, window, &watches)?.witnesses;
    for (suspect, watch) in moved {
        let hand_offs = hand_offs_of(suspect);
        match races::first_within(replay, &watch, &witnesses, &hand_offs) {
            Some(races) => found.races.extend(races),
            None if hand_offs.may_lead_to(replay, suspect.site) => found.one_sided_hand_offs.push(*suspect),
            None => found.sightings.push(*suspect),
        }
    }
    Ok(())
}

fn watch_on(replay: &Replay, suspect: &Sighting) -> Option<Watch> {
    let place = suspect.place?;
    let is_local = races::is_local(replay, place.array);
    Some(Watch { place, launch: Some(suspect.by.launch), group: is_local.then_some(suspect.by.group) })
}

fn with_neighbours(watch: &Watch) -> Watch {
    let Place { array, offset, size } = watch.place;
    let reach = NEIGHBOURS * size;
    Watch { place: Place { array, offset: offset - reach as i64, size: size + 2 * reach }, ..*watch }
}
