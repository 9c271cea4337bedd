//! Makes a report of what the search has found, with one finding for each cause.

use std::collections::HashSet;
use std::sync::Arc;

use super::search::{self, Found};
use super::{omissions, races, words};
use crate::analysis::replay::{Action, ArrayId, Replay, Seen, Sighting, Stray, WorkItem};
use crate::analysis::trace::TraceError;
use crate::device::WorkerLease;
use crate::device::protocol::{Access, Overrun};
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::results::debug::Item;

/// Causes come before their usual effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    DivergentBarrier,
    InvalidAccess,
    Race,
    UnwrittenRead,
    /// The steps could not go on.
    Halt,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub fault: Fault,
    pub diagnostic: Diagnostic,
    /// For an access outside a buffer, which it names by its position among the pipeline's.
    pub overrun: Option<Overrun>,
    /// The work-item that it names first, and the position of its launch.
    pub culprit: Option<(Item, usize)>,
}

#[derive(Clone, Debug)]
pub struct Report {
    /// In the order of their faults, without those that are mere effects of others.
    pub findings: Vec<Finding>,
    /// A note for each thing that was left out, or taken on trust.
    pub omissions: Vec<Diagnostic>,
    pub printf: String,
}

/// Runs the setup and the timed steps as a guarded copy. The plain program is never launched.
pub fn check(lease: &mut WorkerLease, plan: &Arc<Plan>) -> Result<Report, TraceError> {
    if plan.passes().all(|pass| pass.launch_count() == 0) {
        let note =
            Diagnostic::note("there is no launch to check, as a `repeat` has no rounds or a range is empty");
        return Ok(Report { findings: Vec::new(), omissions: vec![note], printf: String::new() });
    }
    let (surveyor, found) = search::run(lease, plan)?;
    let omissions = [omissions::of_search(&surveyor, &found), omissions::of_code(&surveyor, &found)].concat();
    Ok(Report { findings: findings(&surveyor.replay, &found), omissions, printf: found.printed })
}

fn findings(replay: &Replay, found: &Found) -> Vec<Finding> {
    let mut sightings: Vec<&Sighting> =
        found.sightings.iter().filter(|own| !is_effect(replay, found, own)).collect();
    sightings.sort_by_key(|own| (own.by.launch, replay.tree().expr(replay.expr_of(own.site)).token));
    let mut findings: Vec<Finding> = Vec::new();
    let mut positions = Vec::new();
    let culprit = |by: WorkItem| Some((replay.pipeline.item(by), by.launch));
    for sighting in sightings {
        let (fault, diagnostic) = match sighting.seen {
            Seen::Divergence { present } => {
                (Fault::DivergentBarrier, words::divergence(replay, sighting, present))
            }
            Seen::Stray(stray) => (Fault::InvalidAccess, words::stray(replay, sighting, stray)),
            Seen::Race => (Fault::Race, words::one_sided_race(replay, sighting)),
            Seen::Unwritten => (Fault::UnwrittenRead, words::unwritten(replay, sighting)),
        };
        // A line may make one mistake many times, and a subscript and a slot may both see it.
        let place = replay.locate(replay.expr_of(sighting.site));
        let cause = (fault, place.file, place.line, words::array_name(replay, sighting));
        let overrun = overrun(sighting);
        match positions.iter().position(|known| *known == cause) {
            Some(known) => findings[known].overrun = widest(findings[known].overrun, overrun),
            None => {
                positions.push(cause);
                findings.push(Finding { fault, diagnostic, overrun, culprit: culprit(sighting.by) });
            }
        }
    }
    let mut told = HashSet::new();
    for race in &found.races {
        let lines = [race.here, race.there].map(|side| replay.locate(replay.expr_of(side.site)).line);
        if !has_cause(replay, found, Seen::Race, race.here.by.launch)
            && told.insert((race.here.place.array, lines))
        {
            findings.push(Finding {
                fault: Fault::Race,
                diagnostic: words::race(replay, race),
                overrun: None,
                culprit: culprit(race.here.by),
            });
        }
    }
    for copy in races::unawaited_copies(replay) {
        findings.push(Finding {
            fault: Fault::Race,
            diagnostic: words::unawaited_copy(replay, copy),
            overrun: None,
            culprit: None,
        });
    }
    findings.sort_by_key(|finding| finding.fault);
    findings
}

fn is_effect(replay: &Replay, found: &Found, sighting: &Sighting) -> bool {
    let array = sighting.place.map(|place| place.array);
    let of_races = found.races.iter().map(|race| Some(race.here.place.array));
    let mut racy = of_races.chain(
        found
            .sightings
            .iter()
            .filter(|own| own.seen == Seen::Race)
            .map(|own| own.place.map(|place| place.array)),
    );
    has_cause(replay, found, sighting.seen, sighting.by.launch)
        || sighting.seen == Seen::Unwritten && racy.any(|other| other == array)
}

/// Whether another fault would have to be mended before this one can be trusted.
fn has_cause(replay: &Replay, found: &Found, effect: Seen, launch: usize) -> bool {
    let kernel = |launch: usize| &replay.pipeline.launches[launch].kernel;
    found.sightings.iter().any(|cause| match (cause.seen, effect) {
        (Seen::Divergence { .. }, Seen::Race | Seen::Unwritten) => kernel(cause.by.launch) == kernel(launch),
        // A read that is held back gives zeros, which may then be everyone's index.
        (Seen::Stray(_), Seen::Race) => cause.action == Action::Read && cause.by.launch <= launch,
        (Seen::Stray(_), Seen::Unwritten) => cause.by.launch == launch,
        _ => false,
    })
}

fn overrun(sighting: &Sighting) -> Option<Overrun> {
    let (Seen::Stray(Stray::Outside { furthest, .. }), Some(place)) = (sighting.seen, sighting.place) else {
        return None;
    };
    let ArrayId::Buffer(buffer) = place.array else { return None };
    let access = if sighting.action == Action::Write { Access::Write } else { Access::Read };
    Some(Overrun {
        buffer,
        access,
        nearest: place.offset,
        highest: furthest.saturating_add(place.size as i64 - 1),
    })
}

fn widest(one: Option<Overrun>, other: Option<Overrun>) -> Option<Overrun> {
    match (one, other) {
        (Some(one), Some(other)) => Some(Overrun {
            nearest: one.nearest.min(other.nearest),
            highest: one.highest.max(other.highest),
            ..one
        }),
        _ => one.or(other),
    }
}
