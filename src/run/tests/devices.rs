//! Simulates devices whose speed changes from one batch of samples to the next.

use std::time::Duration;

use parking_lot::Mutex;

use super::*;
use crate::results::Mode;
use crate::stats::Verdict;

/// Gives factors around 1, with this standard deviation and nearly normal.
fn noise(seed: u64, deviation: f64) -> impl FnMut() -> f64 + Send {
    let mut rng = fastrand::Rng::with_seed(seed);
    move || 1.0 + deviation * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0)
}

/// A GPU for each of these times in milliseconds. Its batches vary by 1%, and its samples by 0.2% more.
fn devices(seed: u64, times: &[f64]) -> Rig {
    let rig = Rig::on_devices(times.len(), []);
    for ((device, &ms), seed) in rig.devices.iter().zip(times).zip((seed * 100..).step_by(2)) {
        let jitter = Mutex::new(noise(seed, 0.002));
        device.define("a", right().timed(move |_, _| Ok((ms * 1e6 * jitter.lock()()) as u64)));
        device.vary_batches(noise(seed + 1, 0.01));
    }
    rig
}

/// The share of the runs of which something `holds`. `CLPLAY_TEST_SEEDS` asks for another number of them.
fn share_of(what: &str, runs: u64, holds: impl Fn(u64) -> bool) -> f64 {
    let runs = std::env::var("CLPLAY_TEST_SEEDS").map_or(runs, |count| count.parse().unwrap());
    let count = (0..runs).filter(|&seed| holds(seed)).count();
    println!("{what}: {count} of {runs}");
    count as f64 / runs as f64
}

fn has_winner(outcome: &Outcome) -> bool {
    let is_behind = |id| !outcome.ranking.rank(id).unwrap().place.is_leading();
    outcome.variants.iter().any(|own| matches!(own.verdict, Some(Verdict::Faster | Verdict::Slower)))
        || (0..outcome.variants.len()).any(is_behind)
}

fn measure(rig: &Rig) -> Outcome {
    rig.measure(&source("", &["a"]))
}

#[test]
fn equal_devices_get_no_winner() {
    for times in [&[1.0; 2][..], &[1.0; 3]] {
        let what = format!("a winner among {} equal devices", times.len());
        assert!(share_of(&what, 8, |seed| has_winner(&measure(&devices(seed, times)))) <= 0.01);
    }
}

#[test]
fn sharpening_finds_no_winner_either() {
    let ever_has_winner = |seed| {
        let mut rig = devices(seed, &[1.0; 2]);
        rig.options.sharpens = true;
        let (mut outcome, mut sharpening) = rig.run_to_sharpen(&source("", &["a"]), Mode::Measure, &|_| {});
        while !has_winner(&outcome) && !sharpening.is_over() {
            rig.sharpen(&mut sharpening, &mut outcome);
        }
        has_winner(&outcome)
    };
    assert!(share_of("a winner while sharpening", 4, ever_has_winner) <= 0.01);
}

#[test]
fn the_gate_does_not_fail_a_device_that_is_just_within_it() {
    let fails = |seed| {
        let mut rig = devices(seed, &[1.0, 1.02]);
        rig.options.fail_slower = Some(0.02);
        measure(&rig).variants[1].has_error()
    };
    assert!(share_of("2% slower fails a gate of 2%", 8, fails) <= 0.01);
}

#[test]
fn three_percent_between_devices_is_found_even_in_a_short_time() {
    for time in [None, Some(Duration::from_millis(200))] {
        let is_found = |seed| {
            let mut rig = devices(seed, &[1.0, 1.03]);
            rig.options.time = time;
            measure(&rig).variants[1].verdict == Some(Verdict::Slower)
        };
        assert!(share_of(&format!("3% is found with --time {time:?}"), 8, is_found) >= 0.99);
    }
}

#[test]
fn a_slow_kernel_on_two_devices_gets_just_the_batches_that_a_verdict_needs() {
    let outcome = measure(&devices(0, &[200.0, 400.0]));
    assert_eq!(column(&outcome, |own| own.timing.samples.len()), [12, 12]);
    assert_eq!(outcome.variants[1].verdict, Some(Verdict::Slower));
}
