use std::time::Duration;

use parking_lot::Mutex;

use super::*;
use crate::device::ExitCause;
use crate::guess::GuessPreset;
use crate::results::{Mode, Remedy, Status};
use crate::run::fake::Item;

const COPY: &str =
    "(global const int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }\n";

/// Defines a kernel whose every launch takes so many seconds.
fn define(rig: &Rig, name: &str, seconds: u64, body: impl Fn(&mut Item) + Send + Sync + 'static) {
    let device = rig.devices[0].clone();
    let kernel = Kernel::new(move |item| {
        if item.id == 0 {
            device.pass_time(Duration::from_secs(seconds));
        }
        body(item);
        item.write("out", item.id, item.id);
    });
    rig.devices[0].define(name, kernel);
}

/// Reads on for as long as `in` reaches, so that it must double this often from 1024 elements.
fn doubling(times: u32) -> impl Fn(&mut Item) {
    move |item| {
        if item.id == 0 {
            (0..times).map(|power| 1024 << power).find(|&index| item.read("in", index) == 0);
        }
    }
}

/// Also gives the retries that were shown, each once.
fn watch(rig: &Rig, source: &str) -> (Outcome, Vec<(String, usize, Remedy)>) {
    let shown = Mutex::new(Vec::new());
    let outcome = rig.run(source, Mode::Once, &|outcome| {
        let retries = outcome.retries.iter();
        shown.lock().extend(retries.map(|retry| (retry.variant.to_string(), retry.number, retry.remedy)));
    });
    let mut shown = shown.into_inner();
    shown.dedup();
    (outcome, shown)
}

#[test]
fn retries_stop_at_thirty_seconds_and_three_time_outs() {
    for (timeout, budget, tries) in [(5, "45.0 s", 4), (6, "48.0 s", 5), (10, "60.0 s", 5)] {
        let mut rig = Rig::new([]);
        rig.options.limits.launch = Duration::from_secs(timeout);
        define(&rig, "far", 15, doubling(8));
        let outcome = rig.verify(&format!("kernel void far{COPY}"));
        let far = &outcome.variants[0];
        assert_eq!((far.status, outcome.exit_code(), launches(&rig).len()), (Status::Timeout, 2, tries));
        assert_says(far, &format!("`far` has used up its {budget} for retries (30 s plus 3 × --timeout)"));
        assert_says(far, "after trying longer buffers; the last error was: `far` read in[");
        assert_says(far, "(in, the global size) with `//@ arg` and `//@ global`, or raise --timeout");
    }
}

#[test]
fn the_first_try_is_free_and_a_retry_runs_to_its_end_whatever_the_time_out() {
    for timeout in [Duration::from_millis(1), Duration::MAX] {
        let mut rig = Rig::new([]);
        rig.options.limits.launch = timeout;
        define(&rig, "far", 1000, doubling(1));
        let outcome = rig.verify(&format!("kernel void far{COPY}"));
        assert_eq!((outcome.variants[0].status, launches(&rig).len()), (Status::Ok, 2));
    }
}

#[test]
fn verifying_again_for_shared_inputs_draws_on_the_same_budget() {
    let rig = Rig::new([]);
    define(&rig, "slow", 30, doubling(1));
    define(&rig, "quick", 0, doubling(3));
    let outcome = rig.verify(&format!("kernel void slow{COPY}kernel void quick{COPY}"));
    assert_eq!(column(&outcome, |own| own.status), [Status::Timeout, Status::Ok]);
    let kernels: Vec<String> = launches(&rig).into_iter().map(|(kernel, _)| kernel).collect();
    assert_eq!(kernels, ["slow", "slow", "quick", "quick", "quick", "quick"]);
}

#[test]
fn quick_retries_are_never_shown_and_slow_ones_say_what_they_try() {
    let rig = Rig::new([]);
    define(&rig, "quick", 0, doubling(4));
    let (outcome, shown) = watch(&rig, &format!("kernel void quick{COPY}"));
    assert_eq!((outcome.variants[0].status, launches(&rig).len(), shown), (Status::Ok, 5, vec![]));

    define(&rig, "slow", 3, |item| match item.scalar("rounds") {
        ..=2 => drop(item.read("in", 1023)),
        _ if item.read("in", 1024) != 0 => item.die(ExitCause::Timeout(Duration::from_secs(10))),
        _ => {}
    });
    let source = "kernel void slow(global const int *in, global int *out, int rounds) {
        for (int r = 0; r < rounds; r++) out[get_global_id(0)] = in[r]; }";
    let (outcome, shown) = watch(&rig, source);
    assert_eq!((outcome.variants[0].status, outcome.retries.len()), (Status::Ok, 0));
    let last = [(2, Remedy::Preset(GuessPreset::Least)), (3, Remedy::LongerBuffers)];
    assert!(shown.ends_with(&last.map(|(number, remedy)| ("slow".to_owned(), number, remedy))), "{shown:?}");
}

#[test]
fn a_retry_that_hangs_is_shown_before_it_ends() {
    let (rig, (sender, receiver)) = (Rig::new([]), crossbeam_channel::unbounded());
    let seen = std::sync::Arc::new(Mutex::new(None));
    let seen_by_kernel = seen.clone();
    define(&rig, "far", 3, move |item| {
        if item.id == 0 && item.read("in", 1024) != 0 {
            // The limit only ends a test that has failed.
            seen_by_kernel.lock().get_or_insert_with(|| receiver.recv_timeout(Duration::from_secs(120)));
        }
    });
    rig.run(&format!("kernel void far{COPY}"), Mode::Once, &|outcome| {
        outcome.retries.iter().for_each(|retry| sender.send((retry.number, retry.remedy)).unwrap());
    });
    assert_eq!(*seen.lock(), Some(Ok((1, Remedy::LongerBuffers))));
}
