//! Confirms the winner: the fastest points and the baseline are verified again, and timed side by side.
//!
//! The search has picked them for their times, and so for their luck too. These samples are new, so the
//! verdicts owe nothing to that.

use std::sync::Arc;
use std::time::Duration;

use super::points::{Reference, Subject};
use super::tuner::{Tuner, reserve};
use super::vetting::Vetting;
use crate::host::self_timing;
use crate::results::{Progress, Ranking, VariantId, VariantResult};
use crate::run::{RunContext, RunOptions, measure};
use crate::stats::Verdict;
use crate::variants::Spec;

/// The first few of the search are finalists in any case, and so are more that are this near the leader.
const FINALISTS: (usize, usize) = (3, 8);
const NEAR: f64 = 1.25;
/// The measurement may take as long as so many rounds, or else this share of the search, within these
/// limits. On a noisy machine, parting close finalists gains more than further points would.
const ROUNDS: u32 = 40;
const SEARCH_SHARE: u32 = 3;
const TIME: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));
/// A finalist whose gain is not sure still wins over the baseline if it seems to take less than this share of its time.
const LIKELY_GAIN: f64 = 0.9;

/// Starts again without any finalist that turns out to be wrong.
pub fn confirm(tuner: &mut Tuner, reference: &Reference, vetting: &mut Vetting) {
    let (context, _span) = (tuner.context, self_timing::span("tune-confirm"));
    while !context.cancel.is_set() {
        let finalists = finalists(tuner);
        if finalists.is_empty() {
            return;
        }
        if !finalists.iter().all(|finalist| vetting.admits(tuner, reference, finalist, false)) {
            continue;
        }
        tuner.publish(Progress::Verifying);
        tuner.verify(specs(&finalists));
        // An unsteady baseline leaves the others without a verdict, which is no fault of theirs.
        if tuner.record_failures(&finalists[..1]) || tuner.record_failures(&finalists) {
            continue;
        }
        let options = &RunOptions { time: Some(time(tuner, &finalists)), ..context.options.clone() };
        measure::measure(&RunContext { options, ..*context }, tuner.results);
        if tuner.record_failures(&finalists) || context.cancel.is_set() {
            continue;
        }
        let (winner, tied) = decide(&tuner.results.iter().cloned().collect::<Vec<_>>());
        if vetting.admits(tuner, reference, &finalists[winner], true) && !context.cancel.is_set() {
            tuner.tuning.is_winner_checked = vetting.is_clean(&finalists[winner].name());
            (tuner.tuning.winner, tuner.tuning.tied) = (Some(winner), tied);
            return;
        }
    }
}

/// The baseline comes first.
fn finalists(tuner: &Tuner) -> Vec<Subject> {
    let (Some(baseline), Some(best)) = (tuner.baseline(), tuner.record.best_ns()) else { return Vec::new() };
    let rivals = tuner.record.ranking().filter(|entry| entry.name != baseline.name).take(FINALISTS.1);
    let near = rivals.enumerate().filter(|(rank, entry)| {
        *rank < FINALISTS.0 || entry.ns.is_some_and(|ns| ns as f64 <= NEAR * best as f64)
    });
    [baseline].into_iter().chain(near.map(|(_, entry)| entry)).map(|entry| tuner.subject_of(entry)).collect()
}

/// Each has agreed with the first variant of its `compare`. Here the baseline takes that place.
fn specs(finalists: &[Subject]) -> Vec<Spec> {
    let mut compared = finalists[0].spec.compared.filter(|_| finalists.len() > 1);
    compared.iter_mut().for_each(|place| place.position = 0);
    finalists.iter().map(|finalist| Spec { compared, ..Spec::clone(&finalist.spec) }).collect()
}

fn time(tuner: &Tuner, finalists: &[Subject]) -> Duration {
    let times = finalists.iter().filter_map(|finalist| tuner.record.get(&finalist.name())?.ns);
    let wanted = (Duration::from_nanos(times.sum()) * ROUNDS)
        .max(tuner.elapsed() / SEARCH_SHARE)
        .clamp(TIME.0, TIME.1);
    match tuner.tuning.most_time {
        // Without a confirmation the search was in vain, so it gets some time even after a late end.
        Some(most) => wanted.min(most.saturating_sub(tuner.elapsed()).max(reserve(most))),
        None => wanted,
    }
}

/// The winner, and those tied with it. The baseline keeps its place unless another is better.
fn decide(finalists: &[Arc<VariantResult>]) -> (VariantId, Vec<VariantId>) {
    let ranking = Ranking::of(finalists, |_| true);
    let Some(lead) = ranking.leads.first() else { return (0, Vec::new()) };
    let has_gain = finalists[lead.best]
        .comparison
        .is_some_and(|found| found.verdict == Verdict::Faster || found.ratio.estimate < LIKELY_GAIN);
    let winner = if lead.tied.contains(&0) && !has_gain { 0 } else { lead.best };
    (winner, lead.leaders().filter(|&id| id != winner).collect())
}
