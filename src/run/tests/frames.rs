//! The rounds of a `repeat`: as frames, and when there are none.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use super::*;
use crate::device::ExitCause;
use crate::device::protocol::MARKER;
use crate::results::{Animation, FrameQuery, Status};
use crate::run::FRAME_MEMORY;

/// The bytes of one frame.
const FRAME: usize = 4 * size_of::<i32>();
const COUNTING: &str = "repeat 3;run add;swap now, next;end";

fn program(steps: &str) -> String {
    let lines = format!("global 4;arg now[4] = zeros;arg next[4];scratch next;let by = 1;{steps}");
    let directives: String = lines.split(';').map(|line| format!("//@ {line}\n")).collect();
    directives
        + "kernel void add(global const int *now, global int *next, int by) { next[0] = now[0] + by; }\n\
           kernel void scale(global int *now) { now[0] = 100 + 10 * now[0]; }\n"
}

/// `add` sets `next` to what `rule` makes of `now + by`. It crashes on `None`.
fn rig_with(rule: impl Fn(i32) -> Option<i32> + Send + Sync + 'static) -> Rig {
    let add = Kernel::new(move |item| match rule(item.read("now", item.id) + item.scalar("by")) {
        Some(value) => item.write("next", item.id, value),
        None => item.die(ExitCause::Timeout(std::time::Duration::from_secs(5))),
    });
    let scale = Kernel::new(|item| {
        let value = item.read("now", item.id);
        item.write("now", item.id, 100 + 10 * value);
    });
    Rig::new([("add", add), ("scale", scale)])
}

fn query(buffer: &str, round: Option<usize>) -> FrameQuery {
    FrameQuery { id: 0, buffer: buffer.into(), round }
}

fn record(rig: &Rig, steps: &str, buffer: &str) -> Animation {
    rig.frames(&rig.verify(&program(steps)).variants[0], &query(buffer, None), FRAME_MEMORY).unwrap()
}

/// The first value of each frame, with `·` for one that is unwritten.
fn values(animation: &Animation) -> String {
    let shown = animation.frames.iter().map(|frame| frame.array.show(0).unwrap_or("·".into()));
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_name_shows_what_it_means_at_each_round() {
    let rig = rig_with(Some);
    assert_eq!(values(&record(&rig, COUNTING, "now")), "0 1 2 3");
    assert_eq!(values(&record(&rig, COUNTING, "next")), "· 0 1 2");
}

#[test]
fn round_zero_follows_the_earlier_steps_and_the_last_frame_is_the_result() {
    let rig = rig_with(Some);
    let outcome = rig.verify(&program(&format!("setup scale;run scale;{COUNTING};run scale")));
    let animation = rig.frames(&outcome.variants[0], &query("now", None), FRAME_MEMORY).unwrap();
    assert_eq!((values(&animation), animation.rounds.count), ("1100 1101 1102 1103 11130".into(), 3));
    assert_eq!((animation.summary.min, animation.summary.max), (1100.0, 11130.0));
    let result = outcome.variants[0].buffer("now").unwrap().after.as_ref().unwrap();
    assert!(Arc::ptr_eq(&animation.frames[4].array, result) && animation.problem.is_none());
}

#[test]
fn nested_and_later_loops_are_numbered_through() {
    let inner = "repeat t + 1;run add;swap now, next;end";
    let steps = format!("repeat 2 as t;{inner};end;repeat 0;run scale;end;repeat 1;{COUNTING};run scale;end");
    let animation = record(&rig_with(Some), &steps, "now");
    assert_eq!(values(&animation), "0 1 2 3 4 5 6 160");
    let place =
        |round: usize| (animation.rounds.ends[round].repeat, &animation.rounds.ends[round].within[..]);
    assert_eq!([2, 4, 7].map(place), [(1, &[(2, 2), (1, 2)][..]), (3, &[(1, 1), (1, 3)]), (3, &[(1, 1)])]);
}

#[test]
fn rounds_that_do_not_fit_are_left_out_and_can_be_had_one_by_one() {
    let rig = rig_with(Some);
    let outcome = rig.verify(&program("repeat 5000;run add;swap now, next;end"));
    let ask = |round, memory| rig.frames(&outcome.variants[0], &query("now", round), memory);
    for frames in [4, 5, 9, 100, 4000] {
        let animation = ask(None, frames * FRAME).unwrap();
        assert!(animation.bytes + 2 * FRAME <= frames * FRAME && animation.frames.len() <= 2048);
    }
    assert_eq!(values(&ask(None, 6 * FRAME).unwrap()), "0 1667 3334 5000");
    assert_eq!(values(&ask(Some(1234), 6 * FRAME).unwrap()), "1234");
    let refusal = ask(None, 3 * FRAME).unwrap_err();
    assert_eq!(refusal.message, "`now` has 16 B, and rounds are shown up to 12 B");
}

#[test]
fn a_run_that_times_out_keeps_the_rounds_before_that() {
    let rig = rig_with(|value| (value < 3).then_some(value));
    let animation = record(&rig, COUNTING, "now");
    assert_eq!(values(&animation), "0 1 2");
    assert!(animation.problem.unwrap().message.starts_with("after round 2: `add` timed out"));
}

#[test]
fn a_cancel_leaves_no_part_of_an_animation() {
    let rig = rig_with(Some);
    let outcome = rig.verify(&program(COUNTING));
    rig.cancel.set();
    assert!(rig.frames(&outcome.variants[0], &query("now", None), FRAME_MEMORY).is_err());
}

#[test]
fn rounds_that_end_otherwise_than_the_run_say_so() {
    let drift = Arc::new(AtomicI32::new(0));
    let shared = drift.clone();
    let rig = rig_with(move |value| Some(value + shared.load(Ordering::Relaxed)));
    let outcome = rig.verify(&program(COUNTING));
    drift.store(10, Ordering::Relaxed);
    let animation = rig.frames(&outcome.variants[0], &query("now", None), FRAME_MEMORY).unwrap();
    assert_eq!(values(&animation), "0 11 22 3");
    assert!(animation.problem.unwrap().message.contains("other values than the run's"));
}

#[test]
fn a_value_that_equals_the_marker_is_not_taken_for_unwritten() {
    const MARKED: i32 = i32::from_ne_bytes([MARKER; 4]);
    let rig = rig_with(|value| Some(if value == 1 { MARKED } else { 7 }));
    assert_eq!(values(&record(&rig, COUNTING, "now")), format!("0 {MARKED} 7 7"));
}

#[test]
fn no_rounds_leave_the_buffers_as_they_start_and_nothing_to_time() {
    let rig = rig_with(Some);
    let run = |check: &str| rig.measure(&program(&format!("repeat 0;run add;swap now, next;end;{check}")));
    let outcome = run("expect now = 0");
    assert_eq!(column(&outcome, |own| (own.status, own.diagnostics.len())), [(Status::Ok, 1)]);
    assert_says(&outcome.variants[0], "nothing is launched or timed");
    assert_eq!(measurements(&rig), [""; 0]);
    let wrong = run("expect now = 1");
    assert_eq!(wrong.variants[0].status, Status::Mismatch);
    assert_says(&wrong.variants[0], "no kernel has run");
}
