use std::sync::{Arc, Barrier};

use parking_lot::Mutex;

use super::*;
use crate::device::ExitCause;
use crate::results::{Mode, Progress, Status};

fn builds(rig: &Rig) -> Vec<(String, usize)> {
    let build =
        |call| if let Call::Build { worker, options } = call { Some((options, worker)) } else { None };
    rig.devices[0].take_calls().into_iter().filter_map(build).collect()
}

#[test]
fn each_program_is_built_once_for_all_its_variants_and_all_runs() {
    let rig = Rig::new([("a", right()), ("b", right())]);
    let source = source("define T in 1, 2; let w in 1, 2", &["a", "b"]);
    assert_eq!(rig.verify(&source).variants.len(), 8);
    assert_eq!(builds(&rig), [("T=1".to_owned(), 0), ("T=2".to_owned(), 0)]);
    rig.verify(&source);
    assert_eq!(builds(&rig), []);
}

#[test]
fn a_worker_is_replaced_in_the_middle_of_a_long_sweep() {
    let rig = Rig::new([("a", right())]);
    let outcome =
        rig.verify(&source(&format!("define T in {}", crate::text::human::join(1..=260, ", ")), &["a"]));
    assert_eq!(column(&outcome, |own| own.status), [Status::Ok; 260]);
    let workers: Vec<usize> = builds(&rig).into_iter().map(|(_, worker)| worker).collect();
    assert_eq!(workers, [vec![0; 250], vec![1; 10]].concat());
}

#[test]
fn the_edited_variant_goes_first_and_then_the_one_in_focus() {
    let mut rig = Rig::new([("a", right()), ("b", right()), ("c", right())]);
    let source = source("compare", &["a", "b", "c"]);
    let first = rig.verify(&source);
    rig.remember(&first);
    rig.options.focus = Some(first.variants[1].key().clone());
    launches(&rig);
    let outcome = rig.verify(&source.replace("c(global int *out) {", "c(global int *out) { ;"));
    assert_eq!(launches(&rig).into_iter().map(|(kernel, _)| kernel).collect::<String>(), "cba");
    assert_eq!(column(&outcome, |own| own.baseline), [Some(0); 3]);
}

#[test]
fn helpers_work_beside_the_main_worker_and_results_are_still_compared_in_order() {
    // Neither can go on until both run at once.
    let both = Arc::new(Barrier::new(2));
    let mut rig = Rig::new([(
        "a",
        Kernel::new(move |item| {
            if item.id == 0 {
                both.wait();
            }
            item.write("out", item.id, item.macros["T"]);
        }),
    )]);
    rig.cores = 8;
    let outcome = rig.verify(&source("define T in 1, 2; compare", &["a"]));
    assert_eq!(
        column(&outcome, |own| (own.status, own.baseline)),
        [(Status::Ok, Some(0)), (Status::Mismatch, Some(0))]
    );
    let mut builds = builds(&rig);
    builds.sort();
    assert_eq!(builds, [("T=1".to_owned(), 0), ("T=2".to_owned(), 1)]);
}

#[test]
fn a_helper_leaves_a_large_variant_to_the_main_worker() {
    let mut rig = Rig::new([]);
    rig.cores = 8;
    // The main worker is held up until a helper has taken the second program.
    let device = rig.devices[0].clone();
    let waits_for_helper = Kernel::new(move |item| {
        while !device.has_served(&Call::Build { worker: 1, options: "T=2".into() }) {
            std::thread::yield_now();
        }
        item.write("out", item.id, 1);
    });
    rig.devices[0].define("a", waits_for_helper);
    let source = "//@ define T in 1, 2\n//@ global 1\n//@ arg out[1]\n//@ arg big[17M] = zeros\n\
        kernel void a(global const int *big, global int *out) { out[0] = big[T]; }";
    assert_eq!(column(&rig.verify(source), |own| own.status), [Status::Ok; 2]);
    assert_eq!(launches(&rig).into_iter().map(|(_, worker)| worker).collect::<Vec<_>>(), [0; 2]);
}

#[test]
fn a_crash_costs_one_variant_and_one_worker() {
    let rig = Rig::new([("a", Kernel::new(|item| item.die(ExitCause::Aborted))), ("b", right())]);
    assert_eq!(column(&rig.verify(&source("", &["a", "b"])), |own| own.status), [Status::Crash, Status::Ok]);
    assert_eq!(launches(&rig), [("a".to_owned(), 0), ("b".to_owned(), 1)]);
}

#[test]
fn cancelling_leaves_the_rest_pending_and_times_nothing() {
    let rig = Rig::new([("a", right()), ("c", right())]);
    let cancel = rig.cancel.clone();
    rig.devices[0].define("b", Kernel::new(move |_| cancel.set()));
    let outcome = rig.measure(&source("", &["a", "b", "c"]));
    assert_eq!(column(&outcome, |own| own.status), [Status::Ok, Status::Pending, Status::Pending]);
    assert_eq!((outcome.progress, measurements(&rig).len()), (Progress::Cancelled, 0));
}

#[test]
fn a_cancel_between_the_two_launches_takes_back_the_early_result() {
    let rig = Rig::new([("a", right())]);
    let cancel_once_shown = |outcome: &Outcome| {
        if outcome.variants.iter().any(|variant| variant.status == Status::Ok) {
            rig.cancel.set();
        }
    };
    let outcome = rig.run(&source("", &["a"]), Mode::Once, &cancel_once_shown);
    assert_eq!(column(&outcome, |own| own.status), [Status::Pending]);
}

#[test]
fn a_variant_that_will_disagree_is_never_shown_as_right() {
    let seen = Mutex::new(Vec::new());
    let watch = |outcome: &Outcome| seen.lock().extend(outcome.variants.get(1).map(|variant| variant.status));
    Rig::new([("a", right()), ("b", wrong())]).run(&source("compare", &["a", "b"]), Mode::Once, &watch);
    let mut seen = seen.into_inner();
    seen.dedup();
    assert_eq!(seen, [Status::Pending, Status::Mismatch]);
}

#[test]
fn a_point_that_does_not_fit_is_skipped_unless_all_are() {
    let rig = Rig::new([("a", right())]);
    let some = rig.verify(&source("let w in 4, 3; local w", &["a"]));
    assert_eq!((column(&some, |own| own.status), some.exit_code()), (vec![Status::Ok, Status::Skipped], 0));
    assert_eq!(rig.verify(&source("let w in 3, 5; local w", &["a"])).exit_code(), 2);
}
