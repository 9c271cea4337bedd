use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::*;
use crate::device::ExitCause;
use crate::results::Status;
use crate::run::fake::Item;

const COPY: &str =
    "(global const int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }\n";

/// Reads `in` at a function of the id, and writes the id.
fn reading(index: fn(i32) -> i32) -> Kernel {
    Kernel::new(move |item| {
        item.read("in", index(item.id));
        item.write("out", item.id, item.id);
    })
}

fn length(variant: &VariantResult, buffer: &str) -> usize {
    variant.buffer(buffer).unwrap().lanes()
}

#[test]
fn a_guessed_buffer_grows_and_the_variants_before_run_again_with_it() {
    let rig = Rig::new([("near", reading(|id| id)), ("far", reading(|id| 3 * id))]);
    let outcome = rig.verify(&format!("//@ compare\nkernel void near{COPY}kernel void far{COPY}"));
    assert_eq!(column(&outcome, |own| (own.status, length(own, "in"))), [(Status::Ok, 4096); 2]);
    let kernels: Vec<String> = launches(&rig).into_iter().map(|(kernel, _)| kernel).collect();
    assert_eq!(kernels, ["near", "far", "far", "near", "far"]);
}

#[test]
fn a_stated_length_is_never_grown() {
    let rig = Rig::new([("far", reading(|id| 3 * id))]);
    let outcome = rig.verify(&format!("//@ arg in[1024]\nkernel void far{COPY}"));
    assert_eq!((outcome.variants[0].status, launches(&rig).len()), (Status::OutOfBounds, 1));
    assert_says(&outcome.variants[0], "`far` read in[1026], but in has 1024 elements");
}

#[test]
fn a_kernel_that_no_length_fits_costs_the_others_nothing() {
    let rig = Rig::new([("wild", reading(|_| i32::MAX)), ("near", reading(|id| id))]);
    let outcome = rig.verify(&format!("kernel void wild{COPY}kernel void near{COPY}"));
    let near = &outcome.variants[1];
    assert_eq!((outcome.variants[0].status, outcome.exit_code()), (Status::OutOfBounds, 2));
    assert_eq!((near.status, length(near, "in")), (Status::Ok, 1024));
}

#[test]
fn ids_start_later_for_a_kernel_that_looks_back() {
    let outcome = Rig::new([("back", reading(|id| id - 3))]).verify(&format!("kernel void back{COPY}"));
    let variant = &outcome.variants[0];
    assert_eq!(
        (variant.status, &variant.plan.as_ref().unwrap().first_launch().offset),
        (Status::Ok, &Some(vec![3]))
    );
    assert_says(variant, "so ids start at 3");
}

#[test]
fn a_kernel_that_wrote_nothing_gets_other_values() {
    let later = |item: &mut Item| {
        if item.scalar("turn") > 2 {
            item.write("out", item.id, 1);
        }
    };
    let source = "kernel void later(global int *out, int turn) { if (turn > 2) out[get_global_id(0)] = 1; }";
    let outcome = Rig::new([("later", Kernel::new(later))]).verify(source);
    let guesses = &outcome.variants[0].plan.as_ref().unwrap().guesses;
    assert!(guesses.iter().any(|guess| guess.what.directive() == "arg turn = 4"), "{guesses:?}");
}

#[test]
fn a_time_out_is_tried_again_only_if_a_guess_bounds_a_loop() {
    let slow = |item: &mut Item| match item.scalar("rounds") {
        ..=2 => item.write("out", item.id, 1),
        _ => item.die(ExitCause::Timeout(Duration::from_secs(10))),
    };
    let rig = Rig::new([("slow", Kernel::new(slow))]);
    let source = "kernel void slow(global int *out, int rounds) { for (int r = 0; r < rounds; r++) out[get_global_id(0)] = r; }";
    let guessed = rig.verify(source);
    assert_eq!((guessed.variants[0].status, launches(&rig).len()), (Status::Ok, 2));
    assert_says(&guessed.variants[0], "with the values guessed first, `slow` timed out");

    let stated = rig.verify(&format!("//@ arg rounds = 8\n{source}"));
    assert_eq!((stated.variants[0].status, launches(&rig).len()), (Status::Timeout, 1));
}

#[test]
fn a_worker_that_is_killed_from_outside_gets_one_more_try() {
    for (kills, status) in [(1, Status::Ok), (2, Status::Crash)] {
        let tries = Arc::new(AtomicUsize::new(0));
        let rig = Rig::new([(
            "a",
            Kernel::new(move |item| {
                if item.id == 0 && tries.fetch_add(1, Ordering::Relaxed) < kills {
                    item.die(ExitCause::Killed);
                }
                item.write("out", item.id, 0);
            }),
        )]);
        assert_eq!(rig.verify(&source("", &["a"])).variants[0].status, status);
        assert_eq!(launches(&rig), [("a".to_owned(), 0), ("a".to_owned(), 1)]);
    }
}
