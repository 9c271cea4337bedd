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
    rig.proposers = vec![descend];
    let outcome = rig.measure(&source("define T in 1, 2, 3, 4, 5, 6; compare", &["a"]));
    assert_eq!(column(&outcome, |own| own.name.clone()), ["a[T=1]", "a[T=2]", "a[T=3]", "a[T=4]"]);
    // Each later one is paired with fresh samples of the baseline.
    assert_eq!(measurements(&rig), ["a", "a a", "a a", "a a"]);
    assert_eq!(outcome.variants[0].verdict, Some(Verdict::Baseline));
    let ratios = column(&outcome, |own| own.comparison.map(|found| (found.ratio.estimate * 3.0).round()));
    assert_eq!(ratios, [None, Some(2.0), Some(1.0), Some(2.0)]);
}

#[test]
fn a_later_proposer_does_not_run_again_what_an_earlier_one_has() {
    let mut rig = Rig::new([("a", valley())]);
    rig.proposers.insert(0, descend);
    let outcome = rig.measure(&source("define T in 3, 4, 5, 6", &["a"]));
    assert_eq!(
        (outcome.variants.len(), measurements(&rig)),
        (4, ["a", "a a", "a a a"].map(String::from).into())
    );
}

#[test]
fn a_later_batch_is_held_to_the_first_baseline() {
    let mut rig = Rig::new([("a", Kernel::new(|item| item.write("out", item.id, item.macros["T"] / 3)))]);
    rig.proposers = vec![descend];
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
    rig.proposers = vec![descend];
    let source = "//@ define T in 1, 2\nkernel void a(global const int *in, global int *out) { out[get_global_id(0)] = in[0]; }";
    let outcome = rig.measure(source);
    assert_eq!(column(&outcome, |own| own.buffer("in").unwrap().lanes()), [2048; 2]);
    assert_eq!(column(&outcome, |own| own.verdict), [Some(Verdict::Baseline), Some(Verdict::Same)]);
}
