use std::time::Duration;

use super::*;
use crate::device::ExitCause;
use crate::results::tuning::{Fate, SearchEnd, Tuning};
use crate::results::{Mode, Progress};
use crate::run::TuneOptions;
use crate::stats::Verdict;

pub(super) const EXPECT: &str = "expect out = 2 * i";

pub(super) fn tuner<const N: usize>(kernels: [(&str, Kernel); N]) -> Rig {
    let mut rig = Rig::new(kernels);
    rig.options.tune = Some(TuneOptions::default());
    rig
}

pub(super) fn limits(rig: &mut Rig) -> &mut TuneOptions {
    rig.options.tune.as_mut().unwrap()
}

/// The greater its `T`, the faster it is.
pub(super) fn falling(kernel: Kernel) -> Kernel {
    kernel.timed(|macros, _| Ok(60_000_011 / macros["T"] as u64))
}

/// It skips its work at these values of `T`.
fn wrong_at(values: &'static [i32]) -> Kernel {
    falling(Kernel::new(|item| {
        item.write("out", item.id, if values.contains(&item.macros["T"]) { 0 } else { 2 * item.id });
    }))
}

pub(super) fn tuning(outcome: &Outcome) -> &Tuning {
    outcome.tuning.as_deref().unwrap_or_else(|| panic!("{:#?}", outcome.diagnostics))
}

#[track_caller]
pub(super) fn winner(outcome: &Outcome) -> &VariantResult {
    assert_eq!(outcome.exit_code(), 0, "{:#?}", outcome.all_diagnostics());
    &outcome.variants[tuning(outcome).winner.unwrap()]
}

pub(super) fn fates(outcome: &Outcome) -> Vec<(Fate, usize)> {
    tuning(outcome).fates.iter().map(|(&fate, own)| (fate, own.count)).collect()
}

#[track_caller]
pub(super) fn assert_tells(outcome: &Outcome, words: &str) {
    let all = outcome.all_diagnostics();
    assert!(all.iter().any(|(own, _)| own.message.contains(words)), "{all:#?}");
}

#[test]
fn the_fastest_right_point_wins_and_the_others_are_passed_over() {
    let kernel = Kernel::new(|item| match item.macros["T"] {
        4 => item.write("out", item.id, 0),
        5 => item.die(ExitCause::Signal(11)),
        6 => item.write("out", item.id + 1, 0),
        _ => item.write("out", item.id, 2 * item.id),
    });
    let directives = format!("define T in 1 to 7; local T == 7 ? 512 : 1; {EXPECT}");
    let outcome = tuner([("a", falling(kernel))]).measure(&source(&directives, &["a"]));
    assert_eq!((&*winner(&outcome).name, winner(&outcome).verdict), ("a[T=3]", Some(Verdict::Faster)));
    assert_eq!(fates(&outcome), [(Fate::Right, 3), (Fate::Wrong, 1), (Fate::Crash, 2), (Fate::CannotRun, 1)]);
    assert_eq!((&*outcome.variants[0].name, tuning(&outcome).end), ("a[T=1]", Some(SearchEnd::Space)));
}

#[test]
fn without_checks_a_point_must_agree_with_the_first_that_runs() {
    let rig = tuner([("a", wrong_at(&[5, 6]))]);
    for first in ["", "; where T > 1", "; local T == 1 ? 512 : 1"] {
        let outcome = rig.measure(&source(&format!("define T in 1 to 6{first}"), &["a"]));
        assert_eq!(winner(&outcome).name, "a[T=4]", "{first}");
        assert_tells(&outcome, "nothing has checked that itself");
    }
}

#[test]
fn an_output_that_no_expect_reads_must_agree_too() {
    let kernel = Kernel::new(|item| {
        item.write("out", item.id, 2 * item.id);
        item.write("more", item.id, if item.macros["T"] == 3 { 0 } else { item.id });
    });
    let text = |more: &str| {
        let text = source(&format!("define T in 1, 2, 3; arg more[8]; {EXPECT}{more}"), &["a"]);
        text.replace("*out)", "*out, global int *more)")
    };
    let rig = tuner([("a", falling(kernel))]);
    assert_eq!(winner(&rig.measure(&text(""))).name, "a[T=2]");
    assert_eq!(winner(&rig.measure(&text("; scratch more"))).name, "a[T=3]");
}

#[test]
fn what_an_expect_of_a_part_leaves_out_must_agree_too() {
    let kernel = Kernel::new(|item| {
        item.write("out", item.id, if item.id >= 2 && item.macros["T"] == 3 { 0 } else { 2 * item.id });
    });
    let rig = tuner([("a", falling(kernel))]);
    let text = |more: &str| source(&format!("define T in 1, 2, 3; expect out[0:2] = 2 * i{more}"), &["a"]);
    assert_eq!(winner(&rig.measure(&text(""))).name, "a[T=2]");
    assert_eq!(winner(&rig.measure(&text("; scratch out"))).name, "a[T=3]");
}

#[test]
fn a_reference_that_fails_ends_the_tune() {
    let rig =
        tuner([("plain", Kernel::new(|item| item.die(ExitCause::Signal(11)))), ("a", falling(wrong()))]);
    let outcome = rig.measure(&source("compare; kernel a; define T in 1 to 4", &["plain", "a"]));
    assert_eq!((outcome.exit_code(), tuning(&outcome).winner), (1, None));
    assert_tells(&outcome, "plain has not passed");
}

#[test]
fn a_point_that_leaves_out_an_update_in_place_is_wrong() {
    let kernel = Kernel::new(|item| {
        item.write("out", item.id, 2 * item.id);
        let old = item.read("state", item.id);
        if item.macros["T"] < 3 {
            item.write("state", item.id, old + 1);
        }
    });
    let text = source(&format!("define T in 1, 2, 3; arg state[8] = 5; {EXPECT}"), &["a"]);
    let outcome = tuner([("a", falling(kernel))]).measure(&text.replace("*out)", "*out, global int *state)"));
    assert_eq!(winner(&outcome).name, "a[T=2]");
}

#[test]
fn a_wrong_own_setting_is_a_warning_and_no_right_point_an_error() {
    let text = source(&format!("define T in 3, 1, 2; {EXPECT}"), &["a"]);
    let outcome = tuner([("a", wrong_at(&[3]))]).measure(&text);
    assert_eq!((&*winner(&outcome).name, tuning(&outcome).is_baseline_own), ("a[T=2]", false));
    assert_tells(&outcome, "the file's own setting, a[T=3], is passed over");

    let outcome = tuner([("a", wrong_at(&[1, 2, 3]))]).measure(&text);
    assert_eq!((outcome.exit_code(), fates(&outcome)), (1, vec![(Fate::Wrong, 3)]));
    assert_tells(&outcome, "no right point");
    let outcome = tuner([("a", right())]).measure(&source("define T in 1, 2; where T > 2", &["a"]));
    assert_eq!(outcome.exit_code(), 2);
    assert_tells(&outcome, "drops every combination");
}

#[test]
fn the_first_variant_of_a_compare_is_the_reference_even_under_k() {
    let mut rig = tuner([("plain", right().taking(7)), ("a", wrong_at(&[1, 4]))]);
    let text = source("compare; kernel a; define T in 1 to 4", &["plain", "a"]).replacen("T; ", "", 1);
    for only in [vec![], vec!["a".to_owned()]] {
        rig.options.only = only;
        let outcome = rig.measure(&text);
        assert_eq!((&*winner(&outcome).name, tuning(&outcome).space), ("a[T=3]", 4));
    }
    rig.options.only.clear();
    assert_tells(&rig.measure(&text.replace("compare", "compare plane, a")), "there is no variant `plane`");
    let outcome = rig.measure(&source("define T in 1 to 4; compare a[T=2], a", &["a"]));
    assert_eq!(winner(&outcome).name, "a[T=3]");
    let outcome = rig.measure(&source("define T in 1 to 4; compare a[T=9], a", &["a"]));
    assert_tells(&outcome, "`a[T=9]` is not among the first points");
}

#[test]
fn kernels_compete_only_if_they_do_one_job() {
    let faster = right().timed(|macros, _| Ok(1_000_003 * macros["T"] as u64));
    let mut rig = tuner([("a", falling(right())), ("b", faster), ("c", wrong())]);
    let outcome = rig.measure(&source("define T in 2, 1", &["a", "b"]));
    assert_eq!((&*outcome.variants[0].name, &*winner(&outcome).name), ("b[T=2]", "b[T=1]"));
    let text = source("define T in 1, 2", &["a", "c"]);
    assert_tells(&rig.measure(&text), "`a` and `c` do not give the same outputs");
    let apart = tuner([("a", right()), ("b", Kernel::writing(|_| 1))]);
    let each_right = format!("define T in 1, 2; kernel a; {EXPECT}; kernel b; expect out = 1");
    assert_tells(
        &apart.measure(&source(&each_right, &["a", "b"])),
        "`a` and `b` do not give the same outputs",
    );
    rig.options.only = vec!["a".into()];
    assert_eq!(winner(&rig.measure(&text)).name, "a[T=2]");
}

#[test]
fn a_scale_is_tuned_at_its_largest_size() {
    let outcome =
        tuner([("a", falling(right()))]).measure(&source("define T in 1, 2; scale n in 1, 8, 2", &["a"]));
    assert_eq!((&*winner(&outcome).name, tuning(&outcome).tried), ("a[T=2,n=8]", 2));
}

#[test]
fn a_kept_value_comes_first_and_leaves_its_sweep_whole() {
    let outcome = tuner([("a", right())]).measure(&source("let m = 4; let m in m, 2 * m; let m = 8", &["a"]));
    assert!(outcome.variants.iter().map(|own| &own.name).eq(["a[m=8]", "a[m=4]"]));
}

#[test]
fn the_points_and_the_time_are_limits() {
    let mut rig = tuner([("a", wrong_at(&[1]))]);
    rig.cores = 3;
    let text = source(&format!("define T in 1 to 1M; {EXPECT}"), &["a"]);
    limits(&mut rig).points = Some(7);
    let outcome = rig.measure(&text);
    let builds = rig.devices[0].take_calls().into_iter().filter_map(|call| match call {
        Call::Build { options, .. } => Some(options),
        _ => None,
    });
    assert_eq!(builds.collect::<std::collections::HashSet<_>>().len(), 7);
    assert_eq!((tuning(&outcome).tried, tuning(&outcome).end), (7, Some(SearchEnd::Points)));

    let mut rig = tuner([("a", right().taking(10_000_019))]);
    limits(&mut rig).time = Some(Duration::from_secs(2));
    let outcome = rig.measure(&text);
    let Tuning { end, elapsed, winner, .. } = *tuning(&outcome);
    assert!(end == Some(SearchEnd::Time) && winner.is_some() && (1600..2200).contains(&elapsed.as_millis()));
}

#[test]
fn a_point_that_was_only_lucky_in_the_search_gains_nothing() {
    let kernel = right().timed(|macros, taken| match (macros["T"], taken) {
        (2.., ..3) => Ok(500_009),
        (t, _) => Ok(1_000_003 + 1000 * ((t as u64 + taken as u64) % 7) - 100 * t as u64),
    });
    let outcome = tuner([("a", kernel)]).measure(&source("define T in 1 to 6", &["a"]));
    assert_ne!(tuning(&outcome).leader, tuning(&outcome).baseline);
    assert_eq!((&*winner(&outcome).name, tuning(&outcome).tied.len()), ("a[T=1]", 5));
    assert_eq!(outcome.ranking.leads[0].best, 0);
}

#[test]
fn a_finalist_that_fails_in_the_confirmation_is_passed_over() {
    let kernel = right().timed(|macros, taken| match macros["T"] {
        3 if taken > 8 => Err(ExitCause::Signal(11)),
        t => Ok(60_000_011 / t as u64),
    });
    let outcome = tuner([("a", kernel)]).measure(&source("define T in 1, 2, 3", &["a"]));
    assert_eq!(winner(&outcome).name, "a[T=2]");
    assert_eq!(fates(&outcome), [(Fate::Right, 2), (Fate::Crash, 1)]);
}

#[test]
fn a_far_slower_point_gets_one_launch() {
    let kernel = Kernel::new(|item| {
        item.write("out", item.id, 0);
        item.take(Duration::from_millis(if item.macros["T"] == 2 { 50 } else { 0 }));
    });
    let rig = tuner([("a", kernel)]);
    let outcome = rig.measure(&source("define T in 1, 2", &["a"]));
    assert_eq!(fates(&outcome), [(Fate::Right, 1), (Fate::CutShort, 1)]);
    let calls = rig.devices[0].take_calls();
    let built = calls.iter().position(|call| matches!(call, Call::Build { options, .. } if options == "T=2"));
    let is_first = |call: &Call| matches!(call, Call::Execute { is_repeat: false, .. });
    assert!(calls[built.unwrap() + 1..][..2].iter().all(is_first), "{calls:?}");
}

#[test]
fn a_fault_counts_against_a_point_unless_all_have_it() {
    let mut rig = tuner([("a", falling(right()))]);
    let text = source("define T in 1 to 8", &["a"]);
    rig.examiner.faulty_lines = |name| if ["a[T=2]", "a[T=3]"].contains(&name) { &[] } else { &[1] };
    let outcome = rig.measure(&text);
    assert_eq!((&*winner(&outcome).name, tuning(&outcome).is_winner_checked), ("a[T=3]", true));
    assert_eq!(fates(&outcome), [(Fate::Right, 2), (Fate::Faulty, 6)]);

    rig.examiner.faulty_lines = |_| &[1];
    let outcome = rig.measure(&text);
    assert!(winner(&outcome).verdict == Some(Verdict::Faster) && !tuning(&outcome).is_winner_checked);
    assert_tells(&outcome, "as in each point that was checked");

    rig.examiner.faulty_lines = |name| if name == "a[T=8]" { &[1, 2] } else { &[1] };
    assert_eq!(winner(&rig.measure(&text)).name, "a[T=7]");
}

#[test]
fn a_point_over_its_budget_cannot_win() {
    let mut rig = tuner([("a", falling(right()))]);
    rig.examiner.over_budget = |name| name == "a[T=3]";
    let outcome = rig.measure(&source("define T in 1, 2, 3; require global_load_sectors <= 1", &["a"]));
    assert_eq!(winner(&outcome).name, "a[T=2]");
}

#[test]
fn a_cancel_keeps_the_best_so_far() {
    let rig = tuner([("a", falling(right()))]);
    let outcome = rig.run(&source("define T in 1 to 50", &["a"]), Mode::Measure, &|outcome| {
        if outcome.tuning.as_ref().is_some_and(|tuning| tuning.tried == 3) {
            rig.cancel.set();
        }
    });
    let Tuning { tried, leader, baseline, winner, end, .. } = tuning(&outcome);
    assert_eq!((outcome.progress, *tried, *winner, *end), (Progress::Cancelled, 3, None, None));
    assert!(leader.as_ref().unwrap().ns < baseline.as_ref().unwrap().ns);
    assert!(outcome.ranking.leads.is_empty());
}
