//! What counts as checked, and what is said when a check is weak or never made.

use super::*;
use crate::results::{Assurance, Check, Mode, Status};

/// Kernels of these names that take `out` and `count`.
fn with_count(directives: &str, kernels: &[&str]) -> String {
    source(&format!("arg count[1] = zeros;{directives}"), kernels)
        .replace("*out) {", "*out, global int *count) { count[0] += 1;")
}

/// Writes the first `count` values, and says how many those are.
fn counting(count: i32, value: fn(i32) -> i32) -> Kernel {
    Kernel::new(move |item| {
        item.write("count", 0, count);
        if item.id < count {
            item.write("out", item.id, value(item.id));
        }
    })
}

fn strict(mut rig: Rig) -> Rig {
    rig.options.is_strict = true;
    rig
}

fn checks(variant: &VariantResult) -> Vec<Check> {
    variant.buffers.iter().map(|buffer| buffer.check).collect()
}

#[test]
fn under_compare_an_expect_judges_its_own_buffer_and_the_baseline_the_rest() {
    let rig =
        || Rig::new([("a", counting(8, |id| id)), ("b", counting(8, |id| id)), ("c", counting(8, |_| 9))]);
    let outcome = strict(rig()).verify(&with_count("expect count = 8;compare", &["a", "b", "c"]));
    assert_eq!(
        column(&outcome, |variant| variant.assurance()),
        [Some(Assurance::Reference), Some(Assurance::Verified), None]
    );
    assert_eq!(checks(&outcome.variants[1]), [Check::Baseline, Check::Expect]);
    assert_eq!(column(&outcome, |variant| variant.diagnostics.len()), [0, 0, 1]);
    assert_eq!(outcome.variants[2].buffers[0].wanted.as_ref().unwrap().wrong.len(), 8);

    let unasked = rig().verify(&with_count("expect count = 8", &["a", "c"]));
    assert_eq!((unasked.exit_code(), unasked.variants[1].assurance()), (0, Some(Assurance::Ran)));
    assert_says(&unasked.variants[1], "c meets its `expect`, but gives another out than a");
}

#[test]
fn a_slice_is_as_long_as_the_results_say() {
    let rig = Rig::new([
        ("a", counting(3, |id| 7 - id)),
        ("b", counting(4, |id| 7 - id)),
        ("c", counting(9, |id| id)),
    ]);
    let directives = "unordered out;expect out[0 : count[0]] = [5, 6, 7]";
    let outcome = rig.verify(&with_count(directives, &["a", "b", "c"]));
    assert_eq!(column(&outcome, |variant| variant.status), [Status::Ok, Status::Mismatch, Status::Mismatch]);
    assert_eq!(
        (outcome.variants[0].assurance(), outcome.variants[0].diagnostics.len()),
        (Some(Assurance::Verified), 0)
    );
    assert_says(&outcome.variants[1], "from 0 up to 4, but 3 are wanted");
    assert_says(&outcome.variants[2], "from 0 up to 9, but out has 8");
    assert_eq!(outcome.exit_code(), 1);
}

#[test]
fn in_a_slice_an_index_is_the_buffer_s_and_a_sequence_starts_afresh() {
    let rig = Rig::new([("a", right())]);
    let slices = "expect out[2:5] = 2 * i;expect out[5:] = range(10, 2);expect out[1:4] = sorted(8 - 2 * i)";
    assert_eq!(rig.verify(&source(slices, &["a"])).exit_code(), 0);
    let outcome = rig.verify(&source("expect out[:2] = [0, 3];expect out[6:] = 12", &["a"]));
    let wanted = outcome.variants[0].buffers[0].wanted.as_ref().unwrap();
    let shown: Vec<String> = (0..8).map(|lane| wanted.values.show(lane).unwrap_or("-".into())).collect();
    assert_eq!((shown.join(" "), wanted.wrong.iter().collect()), ("0 3 - - - - 12 12".into(), vec![1, 7]));
    assert_eq!(rig.verify(&source("expect out[4 : 9] = 0", &["a"])).exit_code(), 2);
}

#[test]
fn a_wrong_name_in_a_slice_is_an_error() {
    let outcome =
        Rig::new([("a", counting(3, |id| id))]).verify(&with_count("expect out[: cuont[0]] = i", &["a"]));
    assert_eq!(outcome.exit_code(), 2);
    assert_says(&outcome.variants[0], "did you mean `count`?");
}

#[test]
fn what_a_slice_leaves_out_is_named_if_it_differs_under_compare() {
    let rig = Rig::new([("a", right()), ("b", Kernel::writing(|id| 2 * id.min(3)))]);
    for directives in ["expect out[:4] = 2 * i;compare", "expect out[1] = 2;compare"] {
        let outcome = rig.verify(&source(directives, &["a", "b"]));
        assert_says(&outcome.variants[1], "leaves the rest unchecked");
    }
}

#[test]
fn an_output_that_is_forgotten_gets_no_verdict_and_is_never_verified() {
    let forgetful = || Kernel::new(|item| item.write("count", 0, 8));
    let rig = Rig::new([("a", counting(8, |id| id)), ("b", forgetful()), ("c", forgetful())]);
    let outcome = rig.measure(&with_count("arg out[8] = zeros;expect count = 8", &["a", "b"]));
    let b = &outcome.variants[1];
    assert_eq!((outcome.exit_code(), b.verdict, b.assurance()), (0, None, Some(Assurance::Ran)));

    let neither = rig.verify(&with_count("scratch count;compare", &["b", "c"]));
    assert_eq!(column(&neither, |variant| variant.assurance()), [Some(Assurance::Ran); 2]);
    assert_says(&neither.variants[1], "a kernel that never writes it would pass too");
}

#[test]
fn a_function_hides_no_unwritten_value() {
    let rig = Rig::new([("a", counting(3, |id| id))]);
    let outcome = rig.verify(&with_count("let top(b) = max(b);expect top(out) = 2", &["a"]));
    assert_says(&outcome.variants[0], "5 values of out that were never written");
}

#[test]
fn one_launch_is_not_yet_verified() {
    let shown = parking_lot::Mutex::new(Vec::new());
    let note =
        |outcome: &Outcome| shown.lock().extend(outcome.variants.iter().filter_map(|own| own.assurance()));
    Rig::new([("a", right())]).run(&source("expect out = 2 * i", &["a"]), Mode::Once, &note);
    let mut shown = shown.into_inner();
    shown.dedup();
    assert_eq!(shown, [Assurance::Ran, Assurance::Verified]);
}

#[test]
fn a_check_that_a_kernel_of_no_effect_would_pass_says_so() {
    let rig = strict(Rig::new([("a", counting(8, |id| 7 - id)), ("zero", counting(8, |_| 0))]));
    for (kernel, directives, weakness) in [
        (
            "a",
            "arg out[8] = iota;expect sum(out) = sum(out)",
            Some("out is too weak to tell: its untouched input"),
        ),
        (
            "zero",
            "arg x[8] = zeros;expect out = 2 * x[i];scratch count",
            Some("out is too weak to tell: zeros"),
        ),
        ("zero", "expect out = 0", None),
        ("zero", "arg out[8] = zeros;expect out = 0", None),
    ] {
        let count = if directives.contains("count") { "" } else { ";expect count = 8" };
        let outcome = rig.verify(&with_count(&format!("{directives}{count}"), &[kernel]));
        assert_eq!(outcome.exit_code(), u8::from(weakness.is_some()), "{directives}");
        weakness.inspect(|words| assert_says(&outcome.variants[0], words));
    }
    let uncounted = rig.verify(&with_count("expect out[0 : count[0]] = 7 - i", &["a"]));
    assert_says(&uncounted.variants[0], "the check of count is too weak");
}

#[test]
fn strict_fails_what_only_ran() {
    let rig = || Rig::new([("a", counting(8, |id| id))]);
    let text = with_count("expect count = 8", &["a"]);
    let outcome = rig().verify(&text);
    assert_eq!((outcome.exit_code(), outcome.variants[0].assurance()), (0, Some(Assurance::Ran)));
    let outcome = strict(rig()).verify(&text);
    assert_eq!((outcome.exit_code(), outcome.variants[0].status), (1, Status::Ok));
    assert_says(&outcome.variants[0], "nothing checks out");
    assert_eq!(strict(rig()).verify(&with_count("expect count = 8;scratch out", &["a"])).exit_code(), 0);
}

#[test]
fn strict_fails_where_fail_slower_has_nothing_to_judge() {
    let mut rig = strict(Rig::new([("a", right()), ("b", right())]));
    rig.options.fail_slower = Some(0.05);
    let text = |kernels| source("expect out = 2 * i", kernels);
    assert_eq!(rig.measure(&text(&["a", "b"])).exit_code(), 0);
    for outcome in [rig.measure(&text(&["a"])), rig.verify(&text(&["a", "b"]))] {
        assert_eq!(outcome.exit_code(), 1);
        assert_says(&outcome.variants[0], "--fail-slower could not judge a");
    }
}

#[test]
fn a_reference_that_has_not_run_is_named() {
    let mut rig = Rig::new([("a", right()), ("b", wrong()), ("c", wrong())]);
    let skipped = rig.verify(&source("compare;kernel a;let wg in 3;local wg", &["a", "b", "c"]));
    assert_says(&skipped.variants[1], "`compare` takes b as the baseline, as a[wg=3] was skipped");
    rig.devices[0].define("d", right());
    let two_groups = rig.verify(&source("compare a, d;compare b, c", &["a", "b", "c", "d"]));
    assert_eq!(two_groups.all_diagnostics().len(), 0);
    rig.options.only = vec!["b".into()];
    let left_out = rig.verify(&source("compare a, b", &["a", "b"]));
    assert_says(&left_out.variants[0], "`compare` has not checked b");
    assert_eq!(left_out.variants[0].assurance(), Some(Assurance::Ran));
}

#[test]
fn an_output_that_was_let_go_does_not_count_as_unchanged() {
    let mut rig = Rig::new([("a", right())]);
    let mut earlier = rig.verify(&source("let n = 1", &["a"]));
    std::sync::Arc::make_mut(&mut earlier.variants[0]).buffers[0].after = None;
    rig.remember(&earlier);
    let has_changed = |text: &str| rig.verify(text).variants[0].change.as_ref().unwrap().has_new_output;
    assert!(!has_changed(&source("let n = 1", &["a"])));
    assert!(has_changed(&source("let n = 1", &["a"]).replace("= 0;", "= 1;")));
}
