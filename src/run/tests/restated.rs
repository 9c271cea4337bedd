//! `arg` lines between steps.

use super::*;
use crate::results::Status;

const KERNELS: &str = "
kernel void push(global int *out, int digit) { out[0] = out[0] * 10 + digit; }
kernel void take(global int *out, global const int *in) { out[0] = out[0] * 10 + in[0]; }";

/// Both kernels append a digit to `out`. Directives are separated by semicolons.
fn run(file: &str, overrides: &str) -> Outcome {
    let append = |digit: fn(&mut crate::run::fake::Item) -> i32| {
        Kernel::new(move |item| {
            let value = item.read("out", 0) * 10 + digit(item);
            item.write("out", 0, value);
        })
    };
    let mut rig = Rig::new([
        ("push", append(|item| item.scalar("digit"))),
        ("take", append(|item| item.read("in", 0))),
    ]);
    rig.overrides = overrides.split(';').map(str::to_owned).collect();
    let lines: String = file.split(';').map(|line| format!("//@ {line}\n")).collect();
    rig.verify(&format!("//@ global 1\n//@ arg out[1] = zeros\n{lines}{KERNELS}"))
}

#[track_caller]
fn value(outcome: &Outcome, buffer: &str) -> i128 {
    let variant = &outcome.variants[0];
    assert_eq!(variant.status, Status::Ok, "{:#?}", variant.diagnostics);
    variant.buffer(buffer).unwrap().after.as_ref().unwrap().get(0).unwrap().int()
}

#[track_caller]
fn assert_digits(cases: &[(&str, &str, i128)]) {
    for &(file, overrides, digits) in cases {
        assert_eq!(value(&run(file, overrides), "out"), digits, "{file} with {overrides}");
    }
}

#[test]
fn a_value_applies_from_its_line_on() {
    assert_digits(&[
        ("arg digit = 1; run push; arg digit = 2; run push; run push", "", 122),
        ("arg digit = 1; variant v; run push; arg digit = 2; run push", "", 12),
        ("let digit = 1; variant v; run push; arg digit = 2; run push", "", 12),
        ("variant v; arg digit = 1; run push; variant v; arg digit = 2; run push", "", 12),
        ("run push; arg digit = 1; run push; arg digit = 2; run push", "", 112),
        ("repeat 2 as t; arg digit = t + 1; run push; arg digit = t + 7; run push; end", "", 1728),
        ("arg d = 1; run push(out, d + 1); arg d = 5; run push(out, d)", "", 25),
    ]);
}

#[test]
fn a_setup_takes_the_value_before_it() {
    assert_digits(&[
        ("arg digit = 1; setup push; arg digit = 2; run push", "", 12),
        ("arg digit = 1; setup push; variant v; run push; arg digit = 2; run push", "", 112),
        ("arg in[1] = 3; arg digit = 1; setup push; arg digit = 2", "", 13),
        ("arg digit = 1; variant v; setup push; run push; arg digit = 2", "", 22),
    ]);
}

#[test]
fn a_lone_or_last_line_serves_all_steps() {
    assert_digits(&[
        ("run push; arg digit = 3; run push", "", 33),
        (
            "kernel take; arg digit = 9; arg in[1] = 1; variant v; run push(out, digit); arg digit = 3; run take",
            "",
            31,
        ),
        ("arg digit = 1; run push; run push; arg digit = 2", "", 22),
        ("run take; arg in[1] = 4; run take", "", 44),
        ("arg in[1] = 1; run take; run take; arg in[1] = 2", "", 22),
        ("arg in[1] = 1; arg digit = 7; run take; arg in[1] = 2; run push", "", 27),
    ]);
}

#[test]
fn an_override_wins_everywhere_unless_it_stands_among_its_own_steps() {
    assert_digits(&[
        ("arg digit = 1; run push; arg digit = 2; run push", "arg digit = 5", 55),
        ("arg in[1] = 1; run take; arg in[1] = 2; run take", "arg in[1] = 5", 55),
        ("arg digit = 1; run push", "run push; arg digit = 2; run push", 12),
        ("arg digit = 1; run push; arg out[1] = 7; run push", "arg out[1] = 5", 51),
    ]);
}

#[test]
fn a_buffer_that_is_stated_again_starts_afresh() {
    assert_digits(&[
        ("arg in[1] = 1; run take; arg in[2] = 2; run take; arg in[3] = 3; run take", "", 123),
        ("arg digit = 1; variant v; run push; arg out[1] = 7; run push", "", 71),
        ("arg d = 1; arg in[1] = d; run take; arg d = 2; arg in[1] = d; run take", "", 12),
        // These only describe the buffer that the steps share.
        ("arg digit = 1; variant v; setup push; arg out[2] = 7; run push", "", 711),
    ]);
    let outcome = run("arg digit = 1; run push; run push; arg out[1] = 7; run push", "");
    assert_eq!((value(&outcome, "out#1"), value(&outcome, "out")), (11, 71));
    assert!(outcome.variants[0].buffer("out#1").unwrap().is_scratch);
}

#[test]
fn the_earlier_buffer_keeps_its_random_values() {
    let alone = run("arg in[1] = random(0, 1M); run take", "");
    let earlier = run("arg in[1] = random(0, 1M); run take; arg in[1] = 0; run take", "");
    assert_eq!(value(&earlier, "in#1"), value(&alone, "in"));
}

#[test]
fn what_cannot_start_afresh_is_refused() {
    for (file, words) in [
        ("repeat 2; run take; arg out[1] = 1; run take; end", "`out` cannot start afresh inside a `repeat`"),
        ("run take; swap in, out; arg out[1] = 1; run take", "as a `swap` moves it"),
        ("arg in[1] = out[0]; run take; arg out[1] = 1; run take", "reads `out`, which is stated again"),
    ] {
        let outcome = run(file, "");
        assert_eq!(outcome.exit_code(), 2, "{file}");
        assert_says(&outcome.variants[0], words);
    }
}

#[test]
fn other_lines_between_steps_are_warned_of() {
    for (file, digits, words) in [
        ("let digit = 1; run push; let digit = 2; run push", 22, "`let digit = 2` holds for all of them"),
        (
            "define D = 1; variant v; run push(out, D); define D = 2; run push(out, D)",
            22,
            "`define D = 2` holds",
        ),
        ("arg digit = 1; run push; arg digit = 2; run push; arg digit = 3", 33, "this has no effect"),
        (
            "arg digit = 1; run push; expect out = 5; run push; expect out = 11",
            11,
            "`expect out = 11` replaces it",
        ),
        ("repeat 2; arg in[1] = 4; run take; end", 44, "`in` is filled once"),
    ] {
        let outcome = run(file, "");
        assert_eq!(value(&outcome, "out"), digits, "{file}");
        let [warning] = &outcome.diagnostics[..] else { panic!("{file}: {:#?}", outcome.diagnostics) };
        assert!(warning.message.contains(words), "{warning:?}");
    }
    for file in ["run push; let digit = 2; run push", "let digit = 1; run push; run push; let digit = 2"] {
        assert_eq!(run(file, "").diagnostics, [], "{file}");
    }
}
