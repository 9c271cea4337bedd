//! Stray writes that other guesses would hide.

use super::*;
use crate::device::ExitCause;
use crate::results::Status;
use crate::run::fake::Item;

/// Sets `out[id]` to 0, and does what else it is given.
fn also(more: impl Fn(&mut Item) + Send + Sync + 'static) -> Kernel {
    Kernel::new(move |item| {
        more(item);
        item.write("out", item.id, 0);
    })
}

fn straying(id: i32, index: i32) -> Kernel {
    also(move |item| {
        if item.id == id {
            item.write("out", index, 0);
        }
    })
}

fn verify<const N: usize>(directives: &str, kernels: [(&str, Kernel); N]) -> Outcome {
    let body = "(global const int *in, global int *out) { out[get_global_id(0)] = in[0]; }\n";
    let lines: String = directives.split(';').map(|line| format!("//@ {line}\n")).collect();
    let code: String = kernels.iter().map(|(name, _)| format!("kernel void {name}{body}")).collect();
    Rig::new(kernels).verify(&(lines + &code))
}

fn statuses(outcome: &Outcome) -> Vec<Status> {
    column(outcome, |own| own.status)
}

#[test]
fn a_write_that_other_guesses_avoid_fails_a_file_with_checks_and_warns_in_others() {
    // Later ids avoid the first, and fewer ids the second.
    for (id, index) in [(0, -1), (1000, 1 << 29)] {
        let words = format!("`bad` wrote out[{index}]");
        for check in ["compare", "kernel good; expect out = 0"] {
            let outcome = verify(check, [("good", also(|_| {})), ("bad", straying(id, index))]);
            assert_eq!((statuses(&outcome), outcome.exit_code()), (vec![Status::Ok, Status::OutOfBounds], 1));
            assert_says(&outcome.variants[1], &words);
        }
        let outcome = verify("", [("bad", straying(id, index))]);
        assert_eq!((statuses(&outcome), outcome.exit_code()), (vec![Status::Ok], 0));
        assert_says(&outcome.variants[0], &words);
    }
}

#[test]
fn the_correction_of_another_kernel_hides_nothing_in_either_order() {
    for (check, status) in [("compare", Status::OutOfBounds), ("", Status::Ok)] {
        let back = || ("back", also(|item| _ = item.read("in", item.id - 1)));
        for (kernels, at) in
            [([back(), ("bad", straying(0, -1))], 1), ([("bad", straying(0, -1)), back()], 0)]
        {
            let outcome = verify(check, kernels);
            assert_eq!((statuses(&outcome)[at], statuses(&outcome)[1 - at]), (status, Status::Ok));
            assert_says(&outcome.variants[at], "`bad` wrote out[-1]");
            assert!(outcome.variants[1 - at].diagnostics.iter().all(|said| !said.message.contains("wrote")));
        }
    }
}

#[test]
fn a_buffer_that_grows_at_the_same_time_hides_nothing() {
    let bad = also(|item| {
        item.read("in", 2 * item.id);
        item.write("out", item.id - 1, 0);
    });
    assert_eq!(statuses(&verify("expect out = 0", [("bad", bad)])), [Status::OutOfBounds]);
}

#[test]
fn an_index_from_beyond_a_short_buffer_is_not_the_kernels_fault() {
    let scatter = also(|item| {
        let index = item.read("in", 2 * item.id) - 1;
        item.write("out", index, 0);
    });
    let outcome = verify("expect out = 0", [("scatter", scatter)]);
    assert_eq!((statuses(&outcome), outcome.all_diagnostics().len()), (vec![Status::Ok], 0));
}

#[test]
fn a_crash_that_fewer_ids_avoid_fails_a_file_with_checks() {
    let crashing = || {
        also(|item| {
            if item.id == 100 {
                item.die(ExitCause::Signal(11))
            }
        })
    };
    assert_eq!(statuses(&verify("expect out = 0", [("bad", crashing())])), [Status::Crash]);
    assert_eq!(statuses(&verify("", [("bad", crashing())])), [Status::Ok]);
}

#[test]
fn a_buffer_grows_in_silence_for_kernels_that_write_four_elements_each() {
    let wide = || Kernel::new(|item| (0..4).for_each(|lane| item.write("out", 4 * item.id + lane, 0)));
    let same_range = verify("compare", [("a", wide()), ("b", wide())]);
    let own_range =
        verify("compare; kernel a; global 1024; kernel b; global 256", [("a", also(|_| {})), ("b", wide())]);
    for outcome in [same_range, own_range] {
        assert_eq!(statuses(&outcome), [Status::Ok; 2]);
        assert!(outcome.all_diagnostics().iter().all(|(said, _)| !said.message.contains("wrote")));
    }
}

#[test]
fn a_write_past_what_the_baseline_needs_fails_even_if_it_changes_nothing() {
    let (good, bad) = (|| also(|_| {}), || straying(1023, 1024));
    let outcome = verify("compare; arg out = zeros", [("good", good()), ("bad", bad()), ("worse", bad())]);
    assert_eq!(statuses(&outcome), [Status::Ok, Status::OutOfBounds, Status::OutOfBounds]);
    assert_says(
        &outcome.variants[2],
        "`worse` wrote out[1024], but out has 1024 elements (good needs no more",
    );

    let summed = verify("compare; arg out = zeros; expect sum(out) = 0", [("good", good()), ("more", bad())]);
    assert_eq!(statuses(&summed), [Status::Ok; 2]);

    let as_baseline = verify("compare; arg out = zeros", [("bad", bad()), ("good", good())]);
    assert_eq!(statuses(&as_baseline), [Status::Ok; 2]);
    assert_says(&as_baseline.variants[0], "`bad` wrote out[1024]");
}

#[test]
fn made_up_indices_excuse_a_write_only_if_other_data_mends_it() {
    let source = "//@ compare\nkernel void k(global const int *in, global int *out) { out[in[get_global_id(0)]] = 0; }";
    let from_one = Kernel::new(|item| {
        let position = item.read("in", item.id);
        item.write("out", position - 1, 0);
    });
    for (kernel, status) in [(from_one, Status::Ok), (straying(0, -1), Status::OutOfBounds)] {
        let outcome = Rig::new([("k", kernel)]).verify(source);
        assert_eq!(statuses(&outcome), [status]);
        assert_says(&outcome.variants[0], "`k` wrote out[-1]");
    }
}

#[test]
fn a_lone_write_for_which_a_buffer_has_grown_is_named_beside_an_expect() {
    let words = "`bad` wrote out[1024], but out has 1024 elements";
    for (check, status) in
        [("expect out[:1024] = 0", Status::OutOfBounds), ("expect out = 0", Status::Mismatch)]
    {
        let outcome = verify(check, [("bad", straying(1023, 1024))]);
        assert_eq!(statuses(&outcome), [status]);
        assert_says(&outcome.variants[0], words);
    }
    let meant = verify("expect out[:1025] = 0", [("total", straying(1023, 1024))]);
    assert_eq!((statuses(&meant), meant.all_diagnostics().len()), (vec![Status::Ok], 0));
}
