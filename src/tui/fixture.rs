//! An outcome with fixed times, for the snapshots.

use std::sync::Arc;
use std::time::Duration;

use crate::device::protocol::{Event, EventKind};
use crate::results::{Grade, Outcome, Peak, Save, Status, Stop, Timing};
use crate::run::fake::{Item, Kernel, Rig};
use crate::stats::{Comparison, Margins, Spread, Verdict};

pub const SOURCE: &str = "\
//@ scale n in 1K, 4K
//@ global 8, 8
//@ local 4, 4
//@ arg in[8, 8] = row * col
//@ bytes 8 * n
//@ flops n
//@ compare

kernel void add(global const int *in, global int *out) {
    int i = get_global_id(1) * 8 + get_global_id(0);
    out[i] = in[i] + in[i];
}

kernel void shift(global const int *in, global int *out) {
    int i = get_global_id(1) * 8 + get_global_id(0);
    out[i] = in[i] << 1;
}

kernel void wrong(global const int *in, global int *out) {
    int i = get_global_id(1) * 8 + get_global_id(0);
    out[i] = i == 9 ? 7 : 2 * in[i];
}
";

pub fn timing(ns: u64) -> Timing {
    let samples: Vec<u64> = (0..40).map(|round| ns + ns / 1000 * (round % 5 + round % 3)).collect();
    Timing { spread: Spread::of(&samples), samples, ..Timing::default() }
}

fn events(kernel: &str) -> Vec<Event> {
    let event = |(kind, name, start): (EventKind, &str, u64)| Event {
        kind,
        name: name.into(),
        queued: start - 9000,
        submit: start - 5000,
        start,
        end: start + 20_000,
    };
    [
        (EventKind::Upload, "in", 10_000),
        (EventKind::Kernel, kernel, 40_000),
        (EventKind::ReadBack, "out", 70_000),
    ]
    .map(event)
    .into()
}

fn doubling(wrong_at: Option<i32>) -> Kernel {
    Kernel::new(move |item: &mut Item| {
        let value = if Some(item.id) == wrong_at { 7 } else { 2 * item.read("in", item.id) };
        item.write("out", item.id, value);
    })
}

/// Three kernels at two sizes: `shift` overtakes `add`, and `wrong` disagrees.
pub fn outcome() -> Outcome {
    let mut outcome =
        Rig::new([("add", doubling(None)), ("shift", doubling(None)), ("wrong", doubling(Some(9)))])
            .verify(SOURCE);
    let times = [40_000, 50_000, 0, 160_000, 80_000, 0];
    for (id, variant) in outcome.variants.iter_mut().map(Arc::make_mut).enumerate() {
        variant.events = events(&variant.key().template);
        variant.printf = "hello \x1b[2J\n".into();
        variant.peak = Some(Peak { gigabytes_per_second: 1.0, gigaflops: 4.0 });
        let (Status::Ok, Some(baseline)) = (variant.status, variant.baseline) else { continue };
        variant.timing = timing(times[id]);
        if baseline != id {
            variant.comparison =
                Comparison::of(&variant.timing.samples, &timing(times[baseline]).samples, Margins::GPU, 0.01);
        }
        variant.verdict = Some(variant.comparison.map_or(Verdict::Baseline, |found| found.verdict));
    }
    let first = outcome.variants[0].key();
    let save = |run: usize, ns: f64| Save {
        grade: if run == 2 { Grade::Failed } else { Grade::Verified },
        medians: vec![(first.clone(), ns)],
        ..Save::of(&outcome, run, format!("save {run}"))
    };
    let history = Arc::new(vec![save(1, 90_000.0), save(2, 40_000.0)]);
    Outcome { run: 2, save: 2, stop: Some((Stop::Tight, Duration::from_millis(200))), history, ..outcome }
}
