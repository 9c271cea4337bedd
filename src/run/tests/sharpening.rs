use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::*;
use crate::device::ExitCause;
use crate::host::Cancel;
use crate::results::{Mode, Ranking, Status, Stop};
use crate::run::Sharpening;
use crate::stats::{Comparison, Verdict};

/// Not round, or it would look like a coarse clock.
const TEN_MS: u64 = 10_000_001;

/// A tenth to either side of `ns` in its first `noisy` samples, as on a busy machine, and then `later`.
fn settling(ns: u64, noisy: usize, later: u64) -> Kernel {
    right().timed(move |_, sample| Ok(if sample >= noisy { later } else { ns / 10 * [9, 11][sample % 2] }))
}

fn start<const N: usize>(rig: &mut Rig, kernels: [&str; N]) -> (Outcome, Sharpening) {
    rig.options.sharpens = true;
    rig.run_to_sharpen(&source("", &kernels), Mode::Measure, &|_| {})
}

/// Returns how many slices it took.
fn finish(rig: &Rig, sharpening: &mut Sharpening, outcome: &mut Outcome) -> usize {
    std::iter::from_fn(|| (!sharpening.is_over()).then(|| rig.sharpen(sharpening, outcome))).count()
}

#[test]
fn an_unclear_verdict_gains_rounds_at_the_runs_own_risk_until_it_is_clear() {
    // No two times are the same, so that the ends of an interval tell its risk.
    let b = right().timed(|_, sample| {
        Ok(if sample < 120 && sample % 2 == 0 { 9_000_000 } else { 11_000_000 } + sample as u64)
    });
    let mut rig = Rig::new([("a", right().taking(TEN_MS)), ("b", b), ("c", right().taking(2 * TEN_MS))]);
    let (first, mut sharpening) = start(&mut rig, ["a", "b", "c"]);
    assert_eq!(first.variants[1].verdict, Some(Verdict::Unclear));
    let mut last = first.clone();
    assert_eq!(finish(&rig, &mut sharpening, &mut last), 4);
    assert_eq!((last.variants[1].verdict, last.stop.unwrap().0), (Some(Verdict::Slower), Stop::Clear));

    let [a, b] = [0, 1].map(|id| &last.variants[id].timing.samples);
    assert!(b.starts_with(&first.variants[1].timing.samples) && a.len() == b.len());
    let found = last.variants[1].comparison.unwrap();
    assert_eq!(Some(found), Comparison::of(b, a, found.margins, 0.01 / 2.0));
    assert_ne!(Some(found), Comparison::of(b, a, found.margins, 0.01));
}

#[test]
fn what_stays_unclear_is_given_up_after_fifteen_seconds() {
    let mut rig = Rig::new([("a", right().taking(TEN_MS)), ("b", settling(TEN_MS, usize::MAX, 0))]);
    let (mut outcome, mut sharpening) = start(&mut rig, ["a", "b"]);
    let started = rig.devices[0].now();
    finish(&rig, &mut sharpening, &mut outcome);
    let time = rig.devices[0].now() - started;
    assert!((15_000..15_550).contains(&time.as_millis()), "{time:?}");
    assert_eq!((outcome.stop.unwrap().0, outcome.is_sharpening), (Stop::TimeUp, false));
    assert_eq!(outcome.variants[1].verdict, Some(Verdict::Unclear));
}

#[test]
fn nothing_goes_on_after_clear_verdicts_a_stated_time_or_long_samples() {
    let goes_on = |ns: u64, noisy: usize, time: Option<Duration>| {
        let mut rig = Rig::new([("a", right().taking(ns)), ("b", settling(ns, noisy, 2 * ns))]);
        rig.options.time = time;
        !start(&mut rig, ["a", "b"]).1.is_over()
    };
    assert!(goes_on(TEN_MS, 1000, None));
    assert!(!goes_on(TEN_MS, 0, None));
    assert!(!goes_on(TEN_MS, 1000, Some(Duration::from_secs(2))));
    assert!(!goes_on(15 * TEN_MS, 1000, None));
}

#[test]
fn a_loose_tie_for_the_lead_is_broken_though_every_verdict_is_clear() {
    let (b, c) = (right().taking(5_000_000), settling(5_100_000, 120, 5_400_000));
    let mut rig =
        Rig::new([("a", right().taking(TEN_MS)), ("b", b), ("c", c), ("d", right().taking(5_010_000))]);
    let (mut outcome, mut sharpening) = start(&mut rig, ["a", "b", "c", "d"]);
    assert_eq!(column(&outcome, |own| own.verdict)[1..], [Some(Verdict::Faster); 3]);
    let leaders = |ranking: &Ranking| ranking.leads[0].leaders().collect::<BTreeSet<_>>();
    assert_eq!(leaders(&outcome.ranking), [1, 2, 3].into());
    finish(&rig, &mut sharpening, &mut outcome);
    assert_eq!((leaders(&outcome.ranking), outcome.stop.unwrap().0), ([1, 3].into(), Stop::Clear));
    assert_eq!(leaders(&Ranking::of(&outcome.variants, |own| own.name != "b")), [3].into());
}

#[test]
fn a_cancel_ends_a_slice_within_a_batch_and_leaves_the_rounds_paired() {
    // On one device, `a` counts its launches down and then cancels the work in hand, as a save would.
    let trigger: Arc<Mutex<Option<(usize, Cancel)>>> = Arc::default();
    let shared = trigger.clone();
    let cancelling = right().timed(move |_, sample| {
        if let Some((left, cancel)) = &mut *shared.lock() {
            *left = left.saturating_sub(1);
            if *left == 0 {
                cancel.set();
            }
        }
        Ok([9_000_000, 11_000_000][sample % 2])
    });
    let mut rig = Rig::on_devices(2, [("a", right().taking(TEN_MS))]);
    rig.devices[0].define("a", cancelling);
    let (mut outcome, mut sharpening) = start(&mut rig, ["a"]);
    let rounds = |outcome: &Outcome| column(outcome, |own| own.timing.samples.len());
    // The devices take turns in a random order, so the other one is ahead about every second time.
    for _ in 0..12 {
        let (before, started) = (rounds(&outcome)[0], rig.devices[0].now());
        rig.cancel = Cancel::default();
        // The first launch warms up, and the second is a round.
        *trigger.lock() = Some((3, rig.cancel.clone()));
        rig.sharpen(&mut sharpening, &mut outcome);
        assert!(rig.devices[0].now() - started < Duration::from_millis(70));
        assert_eq!((rounds(&outcome), outcome.is_sharpening), (vec![before + 1; 2], true));
    }
}

#[test]
fn a_variant_that_crashes_only_now_has_failed() {
    let b = right().timed(|_, sample| {
        if sample < 150 { Ok([9_000_000, 11_000_000][sample % 2]) } else { Err(ExitCause::Aborted) }
    });
    let mut rig = Rig::new([("a", right().taking(TEN_MS)), ("b", b)]);
    let (mut outcome, mut sharpening) = start(&mut rig, ["a", "b"]);
    finish(&rig, &mut sharpening, &mut outcome);
    let states = column(&outcome, |own| (own.status, own.verdict));
    assert_eq!(states, [(Status::Ok, Some(Verdict::Baseline)), (Status::Crash, None)]);
    assert_says(&outcome.variants[1], "while it was being timed");
}
