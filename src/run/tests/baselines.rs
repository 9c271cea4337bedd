use std::sync::Arc;

use super::*;
use crate::device::ExitCause;
use crate::diagnostic::Severity;
use crate::results::Status;
use crate::stats::Verdict;

fn crashing() -> Kernel {
    Kernel::new(|item| item.die(ExitCause::Aborted))
}

#[test]
fn the_baseline_is_the_first_variant_that_passes() {
    let rig = Rig::new([("a", crashing()), ("b", wrong()), ("c", right()), ("d", right())]);
    let outcome = rig.verify(&source("expect out = 2 * i", &["a", "b", "c", "d"]));
    assert_eq!(column(&outcome, |own| own.status), [Status::Crash, Status::Mismatch, Status::Ok, Status::Ok]);
    assert_eq!(column(&outcome, |own| own.baseline), [None, None, Some(2), Some(2)]);
}

#[test]
fn each_compare_line_and_each_size_has_its_own_baseline() {
    let rig = Rig::new([("a", right()), ("b", right()), ("c", wrong()), ("d", wrong())]);
    let outcome = rig.verify(&source("scale n in 1, 2; compare b, a; compare c, d", &["a", "b", "c", "d"]));
    assert_eq!(column(&outcome, |own| own.key().template.clone()).concat(), "bacdbacd");
    assert_eq!(column(&outcome, |own| own.baseline.unwrap()), [0, 0, 2, 2, 4, 4, 6, 6]);
    assert_eq!(outcome.exit_code(), 0);
}

#[test]
fn disagreeing_fails_under_compare_and_otherwise_only_costs_the_verdict() {
    let rig = Rig::new([("a", right()), ("b", wrong())]);
    let compared = rig.measure(&source("compare", &["a", "b"]));
    let b = &compared.variants[1];
    let (buffer, mismatch) = b.mismatch.as_ref().unwrap();
    assert_eq!(
        (b.status, buffer.as_str(), mismatch.count, mismatch.first.lane),
        (Status::Mismatch, "out", 7, 1)
    );
    assert_eq!((measurements(&rig), compared.exit_code()), (vec!["a".to_owned()], 1));

    let loose = rig.measure(&source("", &["a", "b"]));
    let b = &loose.variants[1];
    assert_eq!((b.status, b.verdict, b.diagnostics[0].severity), (Status::Ok, None, Severity::Warning));
    assert_eq!((measurements(&rig), loose.exit_code()), (vec!["a b".to_owned()], 0));
}

#[test]
fn a_variant_with_other_outputs_is_unrelated() {
    let rig = Rig::new([("a", right()), ("b", Kernel::new(|item| item.write("other", item.id, 1)))]);
    let outcome =
        rig.verify(&(source("arg other[8]", &["a"]) + "kernel void b(global int *other) { other[0] = 1; }"));
    assert_eq!((outcome.variants[1].baseline, outcome.variants[1].diagnostics.len()), (None, 0));
}

#[test]
fn variants_that_agree_share_one_copy_of_their_result() {
    let outcome = Rig::new([("a", right()), ("b", right())]).verify(&source("compare", &["a", "b"]));
    let results = column(&outcome, |own| own.buffers[0].after.clone().unwrap());
    assert!(Arc::ptr_eq(&results[0], &results[1]));
}

#[test]
fn on_another_device_only_the_same_variant_will_do_as_a_baseline() {
    let rig = Rig::on_devices(2, [("a", right()), ("b", right()), ("c", right())]);
    rig.devices[0].define("b", crashing());
    rig.devices[0].define("c", crashing());
    rig.devices[1].define("c", wrong());
    let outcome = rig.measure(&source("compare", &["a", "b", "c"]));
    let [.., a, b, c] = &outcome.variants[..] else { panic!() };
    assert_eq!((a.name.as_str(), a.baseline, a.verdict), ("a@1", Some(0), Some(Verdict::Same)));
    assert_eq!((b.status, b.baseline, b.verdict), (Status::Ok, None, None));
    assert_says(b, "b@1 has no verdict, as its baseline b@0 did not pass");
    // `compare` still holds it to the first that passed.
    assert_eq!((c.status, c.baseline), (Status::Mismatch, None));
}

#[test]
fn an_edited_variant_is_timed_beside_its_earlier_build_and_an_unchanged_one_is_not() {
    let mut rig = Rig::new([("a", right().taking(3_000_000))]);
    let first = rig.verify(&source("", &["a"]));
    rig.remember(&first);
    assert!(rig.measure(&source("", &["a"])).variants[0].change.as_ref().unwrap().is_unchanged);
    assert_eq!(measurements(&rig), ["a"]);

    rig.devices[0].define("a", wrong().taking(1_500_000));
    let edited = rig.measure(&source("", &["a"]).replace("= 0", "= 1"));
    let change = edited.variants[0].change.as_ref().unwrap();
    assert_eq!((change.has_new_output, change.comparison.unwrap().ratio.estimate), (true, 0.5));
    assert_eq!(measurements(&rig), ["a a"]);
}
