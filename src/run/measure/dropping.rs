//! Decides who stops being sampled, so that the time goes to the contenders.
//!
//! A contender never leaves. Any other stays for the verdicts that it has a part in, as far as there is time.

use std::time::Duration;

use super::participants::Pair;
use super::samples::Samples;
use crate::stats::{Comparison, Verdict};

/// How much a verdict must have before those that serve only it may leave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    /// Its interval is tight.
    UntilTight,
    /// It is no longer `unclear`.
    UntilClear,
    /// Nothing: the time for verdicts is over.
    None,
    /// Not every verdict can have its rounds. There is time for enough rounds of this length.
    Within(Duration),
}

/// `gate` is the ratio that `--fail-slower` allows.
pub fn drop_losers(samples: &mut Samples, patience: Patience, gate: Option<f64>) {
    if !samples.has_race() {
        return;
    }
    if let Patience::Within(round) = patience {
        drop_dearest(samples, round);
    }
    let is_finished = |found: Comparison| match patience {
        Patience::UntilTight => found.is_tight() && !found.straddles(gate),
        Patience::UntilClear => found.verdict != Verdict::Unclear && !found.straddles(gate),
        Patience::None => true,
        Patience::Within(_) => false,
    };
    let mut is_wanted: Vec<bool> = samples.participants.iter().map(|own| own.is_contender).collect();
    for (Pair { own, other, .. }, found) in samples.running_pairs() {
        if !found.is_some_and(is_finished) {
            (is_wanted[own], is_wanted[other]) = (true, true);
        }
    }
    for (participant, is_wanted) in samples.participants.iter_mut().zip(is_wanted) {
        participant.timing.is_dropped |= !is_wanted;
    }
}

/// Makes a round fit into half of `round`, which leaves the rest of the time to the contenders.
///
/// The gain of the best depends on its baseline, so that one may take the other half too.
fn drop_dearest(samples: &mut Samples, round: Duration) {
    let mut is_baseline = vec![false; samples.participants.len()];
    for (Pair { own, other, .. }, _) in samples.running_pairs() {
        is_baseline[other] |= samples.participants[own].is_contender;
    }
    let contenders = samples.running().filter(|(_, own)| own.is_contender).map(|(_, own)| own.cost());
    let for_baseline = round - contenders.sum::<Duration>().min(round / 2);
    let mut total = samples.cost();
    let mut losers: Vec<_> = samples.participants.iter_mut().zip(is_baseline).collect();
    losers.retain(|(own, _)| !own.is_contender && !own.timing.is_dropped);
    losers.sort_by_key(|(own, _)| std::cmp::Reverse(own.cost()));
    for (loser, is_baseline) in losers {
        let fits = if is_baseline { loser.cost() <= for_baseline } else { total <= round / 2 };
        if !fits {
            loser.timing.is_dropped = true;
            total -= loser.cost();
        }
    }
}
