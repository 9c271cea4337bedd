use std::time::Duration;

use super::*;
use crate::device::ExitCause;
use crate::results::{Status, Stop};
use crate::stats::Verdict;

const MILLISECOND: u64 = 1_000_000;
/// Times that are all round would look like a coarse clock, which widens the margins of a verdict.
const NANOSECOND: u64 = 1;

/// Every other sample is 10% slower and the rest 10% faster, so no number of them gives a verdict.
fn wavering(ns: u64) -> Kernel {
    right().timed(move |_, sample| Ok(if sample % 2 == 0 { ns / 10 * 9 } else { ns / 10 * 11 + NANOSECOND }))
}

fn rounds(outcome: &Outcome) -> Vec<usize> {
    column(outcome, |own| own.timing.samples.len())
}

#[test]
fn a_clear_difference_ends_the_measurement_after_the_shortest_time() {
    let rig = Rig::new([("a", right().taking(MILLISECOND)), ("b", right().taking(2 * MILLISECOND))]);
    let outcome = rig.measure(&source("", &["a", "b"]));
    // Nine rounds are thrown away, and three batches of ten pass 100 ms.
    assert_eq!(
        (outcome.stop, rounds(&outcome)),
        (Some((Stop::Tight, Duration::from_millis(117))), vec![30, 30])
    );
    assert_eq!(column(&outcome, |own| own.verdict), [Some(Verdict::Baseline), Some(Verdict::Slower)]);
    assert_eq!(outcome.variants[1].comparison.unwrap().ratio.estimate, 2.0);
}

#[test]
fn every_round_has_each_variant_once_and_the_order_varies() {
    let rig = Rig::new([("a", right()), ("b", right()), ("c", wavering(MILLISECOND))]);
    rig.measure(&source("", &["a", "b", "c"]));
    let orders = rig.devices[0].take_calls().into_iter().filter_map(|call| match call {
        Call::Sample(order) => Some(order),
        _ => None,
    });
    let mut rounds: Vec<Vec<usize>> = orders.flatten().collect::<Vec<_>>().chunks(3).map(Vec::from).collect();
    rounds.sort();
    rounds.dedup();
    assert_eq!(rounds, [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]);
}

#[test]
fn an_unclear_pair_uses_up_its_time_and_no_more() {
    let mut rig = Rig::new([("a", right()), ("b", wavering(MILLISECOND))]);
    rig.options.time = Some(Duration::from_millis(500));
    let outcome = rig.measure(&source("scale n in 1, 2", &["a", "b"]));
    let (stop, time) = outcome.stop.unwrap();
    assert_eq!((stop, outcome.variants[1].verdict), (Stop::TimeUp, Some(Verdict::Unclear)));
    assert!((497..=500).contains(&time.as_millis()), "{time:?}");
}

#[test]
fn short_unclear_kernels_end_at_the_sample_limit() {
    let outcome =
        Rig::new([("a", right().taking(50_000)), ("b", wavering(50_000))]).measure(&source("", &["a", "b"]));
    assert_eq!(outcome.stop.unwrap().0, Stop::SampleLimit);
}

#[test]
fn a_slow_pair_gets_just_the_rounds_that_a_verdict_needs() {
    let rig = Rig::new([
        ("a", right().taking(400 * MILLISECOND)),
        ("b", right().taking(200 * MILLISECOND + NANOSECOND)),
    ]);
    let outcome = rig.measure(&source("", &["a", "b"]));
    assert_eq!((rounds(&outcome), outcome.variants[1].verdict), (vec![12, 12], Some(Verdict::Faster)));
}

#[test]
fn the_gate_fails_only_what_is_surely_over_it() {
    let mut rig = Rig::new([
        ("a", right().taking(1_000_001)),
        ("b", right().taking(1_040_000)),
        ("c", right().taking(1_060_000)),
    ]);
    rig.options.fail_slower = Some(0.05);
    let outcome = rig.measure(&source("", &["a", "b", "c"]));
    assert_eq!(column(&outcome, |own| own.problem().is_some()), [false, false, true]);
    assert_says(&outcome.variants[2], "c is 6.0% slower than a");
}

#[test]
fn a_variant_that_crashes_while_it_is_timed_is_dropped_and_the_others_start_again() {
    let fails_later =
        right().timed(|_, sample| if sample < 20 { Ok(MILLISECOND) } else { Err(ExitCause::Aborted) });
    let rig = Rig::new([("a", right()), ("b", fails_later), ("c", right().taking(3 * MILLISECOND))]);
    let outcome = rig.measure(&source("", &["a", "b", "c"]));
    assert_eq!(measurements(&rig), ["a b c", "a c"]);
    assert_eq!(
        column(&outcome, |own| (own.status, own.verdict)),
        [(Status::Ok, Some(Verdict::Baseline)), (Status::Crash, None), (Status::Ok, Some(Verdict::Slower))]
    );
    assert_eq!(rounds(&outcome)[..2], [rounds(&outcome)[2], 0]);
    assert_says(&outcome.variants[1], "while it was being timed");
}
