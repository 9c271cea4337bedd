//! Kernels whose results change from one launch to the next.

use std::sync::atomic::{AtomicI32, Ordering};

use super::*;
use crate::results::{Assurance, Status};
use crate::stats::Verdict;

/// Sets `out[id]` to a function of the id and of the launch, counted from 0.
fn changing(value: fn(i32, i32) -> i32) -> Kernel {
    let items = AtomicI32::new(0);
    Kernel::new(move |item| {
        item.write("out", item.id, value(item.id, items.fetch_add(1, Ordering::Relaxed) / 8))
    })
}

fn wrong_in_third_launch() -> Kernel {
    changing(|id, launch| 2 * id + i32::from((id, launch) == (5, 2) || (id, launch) == (7, 1)))
}

fn rotating() -> Kernel {
    changing(|id, launch| 2 * ((id + launch) % 8))
}

#[test]
fn every_launch_must_meet_the_expect_and_the_one_that_does_not_is_shown() {
    let outcome =
        Rig::new([("a", wrong_in_third_launch())]).verify(&source("expect out[:7] = 2 * i", &["a"]));
    let a = &outcome.variants[0];
    assert_eq!((a.status, outcome.exit_code()), (Status::Mismatch, 1));
    assert_says(a, "first at out[5] (got 11, want 10)");
    assert_says(a, "an earlier launch on the same inputs passed");
    assert_eq!(a.buffers[0].after.as_ref().unwrap().show(5).unwrap(), "11");
}

#[test]
fn every_launch_must_agree_with_the_baseline() {
    let rig = Rig::new([("a", right()), ("b", changing(|id, launch| 2 * id + launch.min(1)))]);
    let outcome = rig.verify(&source("compare", &["a", "b"]));
    assert_eq!(column(&outcome, |variant| variant.status), [Status::Ok, Status::Mismatch]);
    assert_says(&outcome.variants[1], "(got 1, want 0)");
}

#[test]
fn a_result_that_changes_gets_no_verdict_and_gives_none() {
    let directives = "expect sum(out) = 56";
    for (kernels, verdicts) in
        [(["steady", "racy"], [Some(Verdict::Baseline), None]), (["racy", "steady"], [None, None])]
    {
        let outcome =
            Rig::new([("steady", right()), ("racy", rotating())]).measure(&source(directives, &kernels));
        assert_eq!((column(&outcome, |variant| variant.verdict), outcome.exit_code()), (verdicts.into(), 0));
        let racy = outcome.variants.iter().find(|variant| variant.name == "racy").unwrap();
        assert_eq!(racy.assurance(), Some(Assurance::Ran));
        assert_says(racy, "`unordered out`");
    }
}

#[test]
fn a_new_order_of_an_unordered_buffer_is_no_warning() {
    for directives in ["unordered out;compare", "unordered out;expect out = 14 - 2 * i"] {
        let rig = Rig::new([("a", rotating()), ("b", right()), ("c", wrong())]);
        let outcome = rig.measure(&source(directives, &["a", "b", "c"]));
        let verdicts = [Some(Verdict::Baseline), Some(Verdict::Same), None];
        assert_eq!(column(&outcome, |variant| variant.verdict), verdicts, "{directives}");
        assert!(!format!("{:?}", outcome.all_diagnostics()).contains("changes between"));
        assert_says(&outcome.variants[2], "7 of 8 values of out differ");
    }
}
