//! Tries the points that the search proposes, a batch at a time: all are verified, and then each is timed alone.

use std::time::Duration;

use parking_lot::Mutex;

use super::opening::Opening;
use super::points::{Points, Reference, Subject};
use super::timing;
use super::tuner::Tuner;
use super::vetting::Vetting;
use crate::diagnostic::Result;
use crate::host::self_timing;
use crate::lang::DefinitionKind;
use crate::results::tuning::Fate;
use crate::results::{Progress, VariantResult};
use crate::run::error::once_more_if_interrupted;
use crate::run::schedule;

/// A point is cut short if its first launch takes so many times the best time, for each worker that it
/// shares the device with.
const SLOWDOWN: u32 = 3;
/// A shorter launch is cheap to repeat, and any hitch of the machine could make it look far too slow.
const SHORTEST_CUTOFF: Duration = Duration::from_millis(100);
/// The search learns nothing within a batch, so one is no larger than this share of the points before it.
const BATCH_SHARE: usize = 8;
const LARGEST_BATCH: usize = 16;

pub fn search(
    tuner: &mut Tuner,
    Opening { reference, untimed }: &Opening,
    vetting: &mut Vetting,
) -> Result<()> {
    try_points(tuner, reference, untimed, false);
    while !tuner.context.cancel.is_set() && tuner.record.machine_fault.is_none() {
        let batch = tuner.propose(batch_size(tuner))?;
        if batch.is_empty() {
            break;
        }
        tuner.record.start(&batch);
        try_points(tuner, reference, &batch, true);
        vetting.vet_leader(tuner, reference);
        tuner.context.pools[0].age();
        tuner.context.store.sweep();
        tuner.context.verifier.sweep();
    }
    tuner.record.machine_fault.take().map_or(Ok(()), Err)
}

/// More than one point at a time pays only where each has to be compiled.
fn batch_size(tuner: &Tuner) -> usize {
    let mut axes = tuner.domain.spaces().iter().flat_map(|space| &space.template.axes);
    if !axes.any(|axis| axis.kind == DefinitionKind::Define) {
        return 1;
    }
    let left = tuner.tuning.space.saturating_sub(tuner.record.tried() as u64);
    let tries_all = tuner.tuning.most_time.is_none() && left <= tuner.room() as u64;
    let per_worker = if tuner.domain.workload().device.gains_from_joint_builds() { 2 } else { 1 };
    let size = tuner.record.tried() / if tries_all { 1 } else { BATCH_SHARE };
    size.clamp(per_worker * schedule::workers(tuner.context), LARGEST_BATCH)
}

/// Unless it `may_cut`, each is verified and timed whatever that takes.
fn try_points(tuner: &mut Tuner, reference: &Reference, subjects: &[Subject], may_cut: bool) {
    let context = tuner.context;
    let deadline = tuner.deadline().filter(|_| may_cut);
    let factor = SLOWDOWN * schedule::workers(context).min(subjects.len()) as u32;
    let best = tuner.record.best_ns().filter(|_| may_cut).map(Duration::from_nanos);
    let shared = Mutex::new((&mut *tuner, Vec::<(usize, VariantResult)>::new()));
    let done = &|at, verified| {
        let (tuner, right) = &mut *shared.lock();
        match verified {
            Ok(result) => right.push((at, result)),
            Err(entry) => tuner.record.add(entry),
        }
        tuner.publish(Progress::Searching);
    };
    let is_over = &|| context.cancel.is_set() || deadline.is_some_and(|end| (context.clock)() >= end);
    let cutoff = best.map(|best| (best * factor).max(SHORTEST_CUTOFF));
    Points { context, reference, subjects, cutoff, is_over, done }.verify();

    let _span = self_timing::span("tune-time");
    let (tuner, mut right) = shared.into_inner();
    right.sort_by_key(|(at, _)| *at);
    context.timing().wait_for_spares(&context.pools[0].device);
    let mut lease = context.lease(&context.pools[0].device);
    for (at, result) in right {
        let (subject, best) = (&subjects[at], tuner.record.best_ns());
        let plan = result.plan.as_ref().expect("a right point has a plan");
        let entry = match once_more_if_interrupted(|| timing::time(context, &mut lease, plan, best)) {
            _ if context.cancel.is_set() => return,
            Ok(ns) => Some(subject.entry(Fate::Right, Some(ns), None)),
            Err(error) => subject.failure_by(error),
        };
        entry.into_iter().for_each(|entry| tuner.record.add(entry));
        tuner.publish(Progress::Searching);
    }
}
