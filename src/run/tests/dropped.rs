//! Directives that would come to nothing.

use super::*;
use crate::results::Status;

/// `a` and `b` agree, `c` differs, and `other` writes another buffer.
fn rig(devices: usize, overrides: &str) -> Rig {
    let other = Kernel::new(|item| item.write("spare", item.id, 0));
    let mut rig =
        Rig::on_devices(devices, [("a", right()), ("b", right()), ("c", wrong()), ("other", other)]);
    rig.overrides = overrides.split(';').map(str::to_owned).collect();
    rig
}

fn verify(rig: &Rig, directives: &str) -> Outcome {
    rig.verify(
        &(source(directives, &["a", "b", "c"]) + "kernel void other(global int *spare) { spare[0] = 0; }"),
    )
}

/// The run's one message of its own holds the words.
#[track_caller]
fn assert_told(directives: &str, overrides: &str, exit_code: u8, words: &str) {
    let outcome = verify(&rig(1, overrides), directives);
    let [told] = &outcome.diagnostics[..] else { panic!("{directives}: {:#?}", outcome.diagnostics) };
    assert!(told.message.contains(words) && told.location.is_some(), "{told:?}");
    assert_eq!(outcome.exit_code(), exit_code, "{directives}");
}

#[test]
fn a_name_that_can_mean_no_variant_is_an_error() {
    for name in ["c@", "c@x", ":c", "d@1", "c[", "c[T=9]", "c[T=9]@1"] {
        assert_told(
            &format!("define T in 1, 2; compare a, {name}"),
            "global 8",
            2,
            &format!("no variant `{name}`"),
        );
    }
    for name in ["d[T=1]", "c[U=1]"] {
        assert_told(
            &format!("define T in 1, 2; compare a, {name}"),
            "define T = 3",
            2,
            "there is no variant",
        );
    }
}

#[test]
fn a_name_for_another_run_is_a_warning() {
    for name in ["HEAD:c", "old.cl:gone", "c@1"] {
        assert_told(&format!("compare a, {name}"), "", 0, &format!("this run has no variant `{name}`"));
    }
    assert_told("define T in 1, 2; compare a, c[T=2]", "define T in 3, 4", 0, "this run has no variant");
}

#[test]
fn a_compare_without_a_pair_is_a_warning() {
    for directives in ["compare c", "variant c; compare", "scale n in 1, 2; compare a[n=1], c[n=2]"] {
        assert_told(directives, "", 0, "this `compare` checks nothing");
    }
    assert_eq!(verify(&rig(2, ""), "compare c").diagnostics, []);
}

#[test]
fn lines_that_share_a_variant_are_one_group() {
    for directives in [
        "compare a, b; compare a, c",
        "compare a, b; compare c, b",
        "compare a; compare c; compare b, c, a",
        "define T in 1, 2; compare a[T=1], b; compare a, c",
    ] {
        let outcome = verify(&rig(1, ""), directives);
        let failed = outcome.variants.iter().filter(|variant| variant.status == Status::Mismatch);
        let mut failed: Vec<&str> = failed.map(|variant| variant.key().template.as_str()).collect();
        failed.dedup();
        assert_eq!(failed, ["c"], "{directives}");
    }
}

#[test]
fn a_device_can_be_named_without_the_values() {
    let mut rig = rig(2, "");
    rig.options.only = vec!["a@1".into()];
    assert_eq!(column(&verify(&rig, "define T in 1, 2"), |own| own.name.clone()), ["a[T=1]@1", "a[T=2]@1"]);
}

#[test]
fn a_check_that_no_variant_makes_is_a_warning() {
    for (directives, words) in [
        ("variant a; expect spare = 1; variant other", "no timed step of `a` takes `spare`"),
        (
            "arg spare[8]; expect sum(spare) = 1; variant a; variant b",
            "no timed step of any variant takes `spare`",
        ),
        ("setup other; expect spare = 1; variant a", "no timed step of `a` takes `spare`"),
        ("kernel c; expect out = 2 * i; variant a", "`expect` checks nothing, as no variant has `c`"),
        ("setup c; kernel c; expect out = 2 * i", "`expect` checks nothing, as no variant has `c`"),
        ("kernel c; tolerance 1 ulp; variant a", "`tolerance` applies to nothing"),
    ] {
        assert_told(directives, "", 0, words);
    }
}

#[test]
fn a_check_that_some_variant_makes_or_replaces_is_not() {
    let mut rig = rig(1, "");
    for directives in ["expect spare = 0", "expect out = 1; variant a; expect out = 2 * i"] {
        assert_eq!(verify(&rig, directives).diagnostics, [], "{directives}");
    }
    rig.options.only = vec!["a".into()];
    assert_eq!(verify(&rig, "expect spare = 0").diagnostics, []);
}

#[test]
fn steps_that_never_run_are_a_warning() {
    assert_told("variant a", "kernel a; run c", 0, "a variant takes no steps from a `kernel` section");
    assert_told("run c; variant v; run a", "", 0, "every variant has steps of its own");
    assert_told("run a; kernel c; run c", "", 0, "other steps replace them");
    for (directives, overrides) in [("run a; variant v; variant w; run b", ""), ("variant v; run a", "run b")]
    {
        assert_eq!(verify(&rig(1, overrides), directives).diagnostics, [], "{directives}");
    }
}
