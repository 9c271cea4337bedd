use super::*;
use crate::device::ExitCause;
use crate::output::assurance;
use crate::results::Status;
use crate::stats::Verdict;

/// `a` uses `T` alone, and `b` uses `U` alone.
fn two_kernels(directives: &str) -> String {
    let kernel = |name, used| format!("kernel void {name}(global int *out) {{ out[0] = {used}; }}\n");
    let directives: String = directives.split(';').map(|line| format!("//@ {line}\n")).collect();
    format!(
        "{SIZES}//@ define T in 1, 2\n//@ define U in 1, 2\n{directives}{}{}",
        kernel("a", "T"),
        kernel("b", "U")
    )
}

fn only_a(kernel: Kernel) -> Rig {
    let mut rig = Rig::new([("a", kernel), ("b", right())]);
    rig.options.only = vec!["a".into()];
    rig
}

#[test]
fn points_with_the_same_code_share_a_build_and_their_samples() {
    let rig = only_a(right().timed(|macros, _| Ok(3_000_001 / macros["T"] as u64)));
    let outcome = rig.measure(&two_kernels("expect out = 2 * i"));
    assert_eq!((outcome.builds().len(), measurements(&rig)), (2, vec!["a a".into()]));
    assert_eq!(column(&outcome, |own| own.same_as), [None, Some(0), None, Some(2)]);
    let verdicts = [Verdict::Baseline, Verdict::Same, Verdict::Faster, Verdict::Faster];
    assert_eq!(column(&outcome, |own| own.verdict), verdicts.map(Some));
    assert_eq!(outcome.variants[3].timing.samples, outcome.variants[2].timing.samples);
    assert!(outcome.ranking.leads[0].leaders().eq([2, 3]));
    // The debugger and the source pane must still see each point's own macros.
    assert_eq!(outcome.variants[3].plan.as_ref().unwrap().program.flags, outcome.variants[3].spec.flags);
}

#[test]
fn a_macro_in_a_directive_shares_the_build_but_not_the_measurement_or_the_check() {
    let rig = only_a(right());
    let sized = rig.measure(&two_kernels("local 2 * U"));
    assert_eq!((sized.builds().len(), measurements(&rig)), (2, vec!["a a a a".into()]));
    let checked = rig.measure(&two_kernels("expect out = U * i"));
    assert_eq!(column(&checked, |own| own.status), [Status::Mismatch, Status::Ok].repeat(2));
    assert_eq!(column(&checked, |own| own.same_as), [None; 4]);
}

#[test]
fn a_point_is_no_check_of_another_with_the_same_code() {
    let words = |rig: &Rig| column(&rig.verify(&two_kernels("compare")), |own| assurance::word(own).unwrap());
    let mut rig = only_a(right());
    assert_eq!(words(&rig), ["baseline", "baseline", "verified", "verified"]);
    rig.options.only = vec!["a[T=1,U=1]".into(), "a[T=1,U=2]".into()];
    assert_eq!(words(&rig), ["ran", "ran"]);
}

#[test]
fn a_crash_while_it_is_timed_is_that_of_each_point_with_its_code() {
    let crashes =
        right().timed(|macros, _| if macros["T"] == 2 { Err(ExitCause::Aborted) } else { Ok(1000) });
    let outcome = only_a(crashes).measure(&two_kernels(""));
    assert_eq!(column(&outcome, |own| own.status), [Status::Ok, Status::Ok, Status::Crash, Status::Crash]);
}
