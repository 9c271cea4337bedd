//! Which variants are checked unasked, and in what order. What the checks say does not matter here.

use crate::results::{Inspection, Outcome, Progress, Status, VariantResult};
use crate::run::fake::{Kernel, Rig};
use crate::session::check_queue::CheckQueue;

fn sweep(head: &str) -> Outcome {
    let values = "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11";
    let kernel = "kernel void a(global int *out, int v) { out[0] = v; }";
    let source = format!("{head}\n//@ global 4\n//@ let v in {values}\n{kernel}\n");
    Rig::new([("a", Kernel::writing(|id| id))]).verify(&source)
}

/// Finds all that are waiting clean, and returns them in their order.
fn finish(queue: &mut CheckQueue) -> Vec<usize> {
    let mut order = Vec::new();
    while let Some((id, variant)) = queue.next() {
        let inspection = Some(Inspection::default());
        let clean =
            VariantResult { status: Status::Ok, inspection, ..VariantResult::pending(variant.spec.clone()) };
        assert_eq!(queue.outcome().unwrap().progress, Progress::Verifying);
        queue.record(id, Ok(clean));
        order.push(id);
    }
    assert_eq!(queue.outcome().unwrap().progress, Progress::Done);
    order
}

#[test]
fn the_selected_variant_comes_first_and_then_all_others_that_have_passed() {
    let (mut run, mut queue) = (sweep("// one"), CheckQueue::default());
    std::sync::Arc::make_mut(&mut run.variants[1]).status = Status::Mismatch;
    queue.start(&run);
    queue.look_at(Some(run.variants[10].key()));
    assert_eq!(finish(&mut queue), [10, 0, 2, 3, 4, 5, 6, 7, 8, 9, 11]);
}

#[test]
fn a_check_is_kept_while_the_plan_and_the_lines_stay_the_same_but_not_a_cancelled_one() {
    let mut queue = CheckQueue::default();
    queue.start(&sweep("// one"));
    assert!(queue.cancel() && queue.next().is_none());
    assert_eq!(queue.outcome().unwrap().variants[0].status, Status::Skipped);
    let counts = ["// one", "// two", "// two\n// more"].map(|head| {
        queue.start(&sweep(head));
        finish(&mut queue).len()
    });
    assert_eq!(counts, [12, 0, 12]);
}
