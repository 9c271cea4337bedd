use std::time::Duration;

use super::*;
use crate::output::look::Look;
use crate::output::text;
use crate::results::{Order, Stop, TableOptions};
use crate::stats::{Certainty, Place, Verdict};
use crate::text::human;

/// A sweep of `a` over as many points, each of which takes about its time in milliseconds.
fn sweep(times: &[f64]) -> (Rig, String) {
    let values = human::join(0..times.len(), ", ");
    let times = times.to_vec();
    let kernel =
        right().timed(move |macros, sample| Ok((times[macros["T"] as usize] * 1e6) as u64 + sample as u64));
    (Rig::new([("a", kernel)]), source(&format!("define T in {values}; expect out = 2 * i"), &["a"]))
}

fn rounds(outcome: &Outcome) -> Vec<usize> {
    column(outcome, |own| own.timing.samples.len())
}

fn answer(outcome: &Outcome) -> (Vec<usize>, Certainty) {
    let [lead] = &outcome.ranking.leads[..] else { panic!("{:?}", outcome.ranking) };
    (lead.leaders().collect(), lead.certainty)
}

/// The baseline, 37 slow points, and four contenders. A round of all takes 14 s.
fn crowd() -> Vec<f64> {
    [[300.0].as_slice(), &[380.0; 37], &[11.0, 10.02, 10.0, 14.0]].concat()
}

#[test]
fn a_sweep_too_slow_for_its_verdicts_still_has_a_best_and_its_gain() {
    let (rig, source) = sweep(&crowd());
    let outcome = rig.measure(&source);
    assert_eq!(answer(&outcome), (vec![40, 39], Certainty::Settled));
    assert_eq!((&rounds(&outcome)[1..38], outcome.stop.unwrap().0), (&[1; 37][..], Stop::Tight));
    assert_eq!(column(&outcome, |own| own.verdict)[38..], [Some(Verdict::Faster); 4]);
    let places = [1, 38].map(|id| outcome.ranking.rank(id).unwrap().place);
    assert_eq!(places, [Place::FarBehind, Place::Behind]);

    let text = text::render(&outcome, Look::default());
    for words in [
        "best of 42: a[T=40] at 10.0 ms, 30.0× ±0.0 faster than a[T=0]\ntied with it: a[T=39]\n37 variants ruled out",
        "dropped after 1 round",
        "… 30 more: 30 slower; --top all lists them",
    ] {
        assert!(text.contains(words) && !text.contains("unclear"), "{text}");
    }
}

#[test]
fn a_verdict_breaks_the_tie_between_two() {
    let (rig, source) = sweep(&[4.0, 3.0]);
    assert_eq!(answer(&rig.measure(&source)), (vec![1], Certainty::Settled));
}

#[test]
fn too_short_a_time_gives_an_answer_that_says_so() {
    let (mut rig, source) = sweep(&crowd());
    rig.options.time = Some(Duration::from_secs(1));
    let outcome = rig.measure(&source);
    assert_eq!(answer(&outcome), (vec![40, 39, 38, 41], Certainty::FewRounds));
    assert_eq!(rounds(&outcome), [1; 42]);
    let text = text::render(&outcome, Look::default());
    assert!(
        text.contains("best so far of 42") && text.contains("not ruled out after only 1 round"),
        "{text}"
    );
}

#[test]
fn only_the_dearest_losers_go_without_a_verdict() {
    let (rig, source) = sweep(&[10.0, 5.0, 4000.0, 100.0]);
    let verdicts =
        column(&rig.measure(&source), |own| (own.verdict.unwrap().word(), own.timing.samples.len() > 1));
    assert_eq!(verdicts, [("baseline", true), ("faster", true), ("unclear", false), ("slower", true)]);
}

#[test]
fn a_baseline_too_slow_for_any_verdict_does_not_hold_up_the_race() {
    let (rig, source) = sweep(&[5000.0, 10.5, 10.0, 11.0]);
    let outcome = rig.measure(&source);
    assert_eq!((answer(&outcome), rounds(&outcome)[0]), ((vec![2], Certainty::Settled), 1));
    let text = text::render(&outcome, Look::default());
    assert!(text.contains("no verdict: baseline dropped") && !text.contains("unclear"), "{text}");
}

#[test]
fn where_there_is_time_a_loser_leaves_with_its_verdict_and_the_gate_judges_it() {
    let wavering = right().timed(|_, sample| Ok([900_000, 1_100_001][sample % 2]));
    let (slow, fast) = (right().taking(900_000_001), right().taking(1_000_000));
    let mut rig = Rig::new([("a", right().taking(2_000_001)), ("b", slow), ("c", fast), ("d", wavering)]);
    rig.options.fail_slower = Some(0.05);
    let outcome = rig.measure(&source("", &["a", "b", "c", "d"]));
    assert_says(&outcome.variants[1], "surely more than the 5%");
    let rounds = rounds(&outcome);
    assert!(rounds[1] < 15 && rounds[2] > 1000 && rounds[2] == rounds[3], "{rounds:?}");
    assert_eq!(answer(&outcome).1, Certainty::Open);
}

#[test]
fn each_size_and_each_other_job_has_its_own_lead_and_a_point_that_disagrees_has_none() {
    let by_t = |kernel: Kernel| kernel.timed(|macros, _| Ok(1_000_001 * (5 - macros["T"] as u64)));
    let wrong_at_3 = Kernel::new(|item| item.write("out", item.id, item.macros["T"] / 3));
    let rig = Rig::new([("a", by_t(wrong_at_3)), ("b", by_t(wrong()))]);
    let outcome = rig.measure(&source("define T in 1, 2, 3; scale n in 1, 2", &["a", "b"]));
    let bests = outcome.ranking.leads.iter().map(|lead| (&*outcome.variants[lead.best].name, lead.entrants));
    assert!(bests.eq([("a[T=2,n=1]", 2), ("b[T=3,n=1]", 3), ("a[T=2,n=2]", 2), ("b[T=3,n=2]", 3)]));
}

#[test]
fn a_point_that_disagrees_with_a_sweep_of_another_job_does_not_lead_it() {
    let idle_at_3 = Kernel::new(|item| item.write("out", item.id, if item.macros["T"] == 3 { 0 } else { 7 }));
    let by_t = idle_at_3.timed(|macros, _| Ok(1_000_001 * (5 - macros["T"] as u64)));
    let mut rig = Rig::new([("a", right()), ("b", by_t)]);
    rig.options.only = vec!["a[T=1]".into(), "b".into()];
    let outcome = rig.measure(&source("define T in 1, 2, 3", &["a", "b"]));
    let lead = outcome.ranking.leads.last().unwrap();
    assert_eq!((&*outcome.variants[lead.best].name, lead.entrants), ("b[T=2]", 2));
    assert_says(&outcome.variants[3], "b[T=1]");
}

#[test]
fn a_point_that_meets_its_expect_but_forgets_another_output_does_not_lead() {
    let kernel = Kernel::new(|item| {
        item.write("out", item.id, 2 * item.id);
        if item.macros["T"] < 3 {
            item.write("more", item.id, item.id);
        }
    });
    let rig = Rig::new([("a", kernel.timed(|macros, _| Ok(6_000_011 / macros["T"] as u64)))]);
    let text = source("define T in 1, 2, 3; arg more[8]; expect out = 2 * i", &["a"]);
    let outcome = rig.measure(&text.replace("*out)", "*out, global int *more)"));
    assert_eq!(answer(&outcome).0, [1]);
}

#[test]
fn a_table_that_is_cut_keeps_the_baseline_and_the_failures() {
    let kernel = Kernel::new(|item| item.write("out", item.id, i32::from(item.macros["T"] == 2)));
    let rig = Rig::new([("a", kernel.timed(|macros, _| Ok(1_000_001 * (9 - macros["T"] as u64))))]);
    let outcome = rig.measure(&source("define T in 0, 1, 2, 3, 4; compare", &["a"]));
    let rows = |order, top| {
        let [section] = outcome.sections(TableOptions { order, top }).try_into().unwrap();
        (section.shown, section.left_out)
    };
    assert_eq!(rows(None, None), (vec![0, 1, 2, 3, 4], vec![]));
    assert_eq!(rows(Some(Order::Time), None), (vec![4, 3, 1, 0, 2], vec![]));
    assert_eq!(rows(None, Some(1)), (vec![4, 0, 2], vec![3, 1]));
    assert_eq!(rows(Some(Order::Source), Some(2)), (vec![0, 2, 3, 4], vec![1]));
}

#[test]
fn a_cancel_keeps_the_rounds_so_far() {
    let rig = Rig::new([("a", right().taking(100_000_001)), ("b", right().taking(50_000_000))]);
    let cancel = rig.cancel.clone();
    let cancelling = move |_: &_, sample| {
        if sample == 4 {
            cancel.set();
        }
        Ok(60_000_000)
    };
    rig.devices[0].define("c", right().timed(cancelling));
    let mut outcome = rig.measure(&source("expect out = 2 * i", &["a", "b", "c"]));
    assert_eq!((rounds(&outcome), outcome.stop.unwrap().0), (vec![3; 3], Stop::Interrupted));
    assert_eq!(answer(&outcome), (vec![1, 2], Certainty::FewRounds));
    outcome.interrupt();
    assert_eq!((outcome.exit_code(), outcome.grade().mark()), (130, "·"));
}
