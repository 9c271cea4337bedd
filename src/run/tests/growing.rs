use std::time::Duration;

use super::*;
use crate::diagnostic::Result;
use crate::results::Status;
use crate::stats::Verdict;
use crate::variants::{Proposer, Score, Selection, Space, Spec};

/// Proposes one point after another, for as long as each is faster than the one before.
struct Descent(Space);

fn descend(selection: &Selection) -> Option<Box<dyn Proposer>> {
    Some(Box::new(Descent(selection.spaces[0].clone())))
}

impl Proposer for Descent {
    fn propose(&mut self, scores: &[Score]) -> Result<Vec<Spec>> {
        let has_risen =
            matches!(scores, [.., before, last] if last.has_passed && last.median_ns > before.median_ns);
        let is_done = has_risen || Some(scores.len()) == self.0.combinations();
        assert!(scores.iter().all(|score| score.spec.key.template == self.0.template.name));
        Ok(if is_done { Vec::new() } else { Vec::from_iter(self.0.point(scores.len())?) })
    }

    fn has_more(&self) -> bool {
        true
    }
}

/// It is fastest at `T` = 3.
fn valley() -> Kernel {
    right().timed(|macros, _| Ok(1_000_003 * (1 + u64::from(macros["T"].abs_diff(3)))))
}

#[test]
fn a_proposer_adds_variants_by_the_results_so_far() {
    let mut rig = Rig::new([("a", valley())]);
    rig.proposers.insert(0, descend);
    let outcome = rig.measure(&source("define T in 1, 2, 3, 4, 5, 6; compare", &["a"]));
    assert_eq!(column(&outcome, |own| own.name.clone()), ["a[T=1]", "a[T=2]", "a[T=3]", "a[T=4]"]);
    // Each later one is paired with fresh samples of the baseline.
    assert_eq!(measurements(&rig), ["a", "a a", "a a", "a a"]);
    assert_eq!(outcome.variants[0].verdict, Some(Verdict::Baseline));
    let ratios = column(&outcome, |own| own.comparison.map(|found| (found.ratio.estimate * 3.0).round()));
    assert_eq!(ratios, [None, Some(2.0), Some(1.0), Some(2.0)]);
}

/// Proposes every point of one space after another, and then the last space's for ever.
struct SpaceBySpace(Vec<Space>);

fn space_by_space(selection: &Selection) -> Option<Box<dyn Proposer>> {
    Some(Box::new(SpaceBySpace(selection.spaces.to_vec())))
}

impl Proposer for SpaceBySpace {
    fn propose(&mut self, _: &[Score]) -> Result<Vec<Spec>> {
        let space = if self.0.len() > 1 { self.0.remove(0) } else { self.0[0].clone() };
        (0..space.combinations().unwrap()).filter_map(|number| space.point(number).transpose()).collect()
    }

    fn has_more(&self) -> bool {
        true
    }
}

#[test]
fn a_proposer_that_does_not_start_leaves_the_run_to_the_next() {
    let mut rig = Rig::new([("a", valley())]);
    rig.proposers.insert(0, |_| None);
    rig.measure(&source("define T in 3, 4, 5", &["a"]));
    assert_eq!(measurements(&rig), ["a a a"]);
}

#[test]
fn a_variant_finds_its_counterpart_in_a_batch_before_its_own() {
    let mut rig =
        Rig::on_devices(2, [("a", Kernel::new(|item| item.write("out", item.id, item.macros["T"])))]);
    rig.proposers.insert(0, space_by_space);
    let outcome = rig.verify(&source("define T in 1, 2", &["a"]));
    assert_eq!(column(&outcome, |own| own.baseline)[2..], [Some(0), Some(1)]);
}

#[test]
fn a_stated_time_is_for_each_batch() {
    let mut rig = Rig::new([
        ("a", right().taking(1_000_003)),
        ("b", right().taking(2_000_003)),
        ("c", right().taking(3_000_003)),
    ]);
    rig.proposers.insert(0, space_by_space);
    rig.options.time = Some(Duration::from_millis(100));
    let outcome = rig.measure(&source("", &["a", "b", "c"]));
    assert_eq!(
        column(&outcome, |own| own.verdict),
        [Verdict::Baseline, Verdict::Slower, Verdict::Slower].map(Some)
    );
}

#[test]
fn a_later_batch_is_held_to_the_first_baseline() {
    let mut rig = Rig::new([("a", Kernel::new(|item| item.write("out", item.id, item.macros["T"] / 3)))]);
    rig.proposers.insert(0, descend);
    let outcome = rig.measure(&source("define T in 1, 2, 3; compare", &["a"]));
    assert_eq!(column(&outcome, |own| own.status), [Status::Ok, Status::Ok, Status::Mismatch]);
}

#[test]
fn when_a_later_batch_grows_an_input_the_earlier_ones_are_verified_and_timed_again() {
    let strided = Kernel::new(|item| {
        item.read("in", item.id * item.macros["T"]);
        item.write("out", item.id, 0);
    });
    let mut rig = Rig::new([("a", strided)]);
    rig.proposers.insert(0, descend);
    let source = "//@ define T in 1, 2\nkernel void a(global const int *in, global int *out) { out[get_global_id(0)] = in[0] + T; }";
    let outcome = rig.measure(source);
    assert_eq!(column(&outcome, |own| own.buffer("in").unwrap().lanes()), [2048; 2]);
    assert_eq!(column(&outcome, |own| own.verdict), [Some(Verdict::Baseline), Some(Verdict::Same)]);
}
