//! An outcome with exact timings and no device, for the snapshots of whatever shows one.

use std::sync::Arc;
use std::time::Duration;

use super::load::Snapshot;
use super::*;
use crate::build::{Compiled, Probe, Program};
use crate::data::{Array, Block};
use crate::device::protocol::{Built, DeviceInfo, Event, EventKind, KernelInfo, ParamInfo, Space};
use crate::lang::init::Store;
use crate::plan::{self, Lessons, Materials};
use crate::stats::{Comparison, Margins, Spread, Verdict};

const SOURCE: &str = "\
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

fn device() -> Arc<DeviceInfo> {
    let (name, platform, driver) = ("Test GPU".into(), "Test".into(), "1.0".into());
    let sizes = DeviceInfo {
        global_memory: 1 << 30,
        max_allocation: 1 << 28,
        local_memory: 1 << 15,
        constant_memory: 1 << 16,
        max_group: 256,
        ..DeviceInfo::default()
    };
    Arc::new(DeviceInfo { name, platform, driver, language: 120, max_group_sides: vec![256; 3], ..sizes })
}

fn kernel(name: &str) -> KernelInfo {
    let param = |name: &str| ParamInfo {
        name: name.into(),
        type_name: "int*".into(),
        space: Space::Global,
        is_read_only: name == "in",
        is_pipe: false,
    };
    KernelInfo {
        name: name.into(),
        params: vec![param("in"), param("out")],
        max_group: 256,
        ..KernelInfo::default()
    }
}

fn buffers(plan: &plan::Variant, is_wrong: bool) -> Vec<BufferResult> {
    let input = plan.env.buffers["in"].clone();
    let doubled = input
        .read(0, 64)
        .numbers()
        .enumerate()
        .map(|(at, value)| if is_wrong && at == 9 { 7 } else { 2 * value.int() as i64 })
        .collect();
    let output =
        Arc::new(Array::from_block(input.ty.clone(), input.shape.clone(), &Block::Int(doubled)).unwrap());
    let buffer = |name: &str, after: &Arc<Array>| BufferResult {
        name: name.into(),
        ty: after.ty.clone(),
        shape: after.shape.clone(),
        before: plan.env.buffers.get(name).cloned(),
        after: Some(after.clone()),
        previous: None,
        is_written: name == "out",
        is_target: name == "out",
        is_scratch: false,
        view: None,
    };
    vec![buffer("in", &input), buffer("out", &output)]
}

fn timing(ns: u64) -> Timing {
    let samples: Vec<u64> = (0..40).map(|round| ns + ns / 1000 * (round % 5 + round % 3)).collect();
    Timing { spread: Spread::of(&samples), samples, ..Timing::default() }
}

/// Three kernels at two sizes: `shift` overtakes `add`, and `wrong` disagrees.
pub fn outcome() -> Outcome {
    let snapshot = Snapshot::take(&Settings {
        inputs: vec![Input::Piped(SOURCE.as_bytes().into())],
        ..Settings::default()
    });
    let subject = snapshot.subject(&snapshot.files[0], &device(), false);
    let names = ["add", "shift", "wrong"];
    let program = Arc::new(Program::new(subject.code.clone(), Default::default(), device()));
    let compiled = Arc::new(Compiled::new(
        &program,
        Built { kernels: names.map(kernel).into(), ns: 130_000_000, ..Built::default() },
    ));
    let signatures = names.map(|name| (kernel(name), Probe::default().signature(&kernel(name), &[])));
    let mut entrants =
        baseline::arrange(0, &subject, plan::sketch(&subject, &names.map(String::from)).unwrap(), false)
            .unwrap();
    baseline::pair_up(&mut entrants, |_, _| false);

    let mut variants: Vec<Arc<VariantResult>> = Vec::new();
    for (entrant, ns) in entrants.iter().zip([40_000, 50_000, 0, 160_000, 80_000, 0]) {
        let materials = Materials {
            subject: &subject,
            sketch: &entrant.sketch,
            program: &program,
            signatures: &signatures,
            lessons: &Lessons::default(),
            store: &Store::default(),
            seed: 0,
            cancel: &Default::default(),
        };
        let plan = plan::plan(&materials).unwrap();
        let event = |kind, name: &str, start: u64| Event {
            kind,
            name: name.into(),
            queued: start - 9000,
            submit: start - 5000,
            start,
            end: start + 20_000,
        };
        let mut result = VariantResult {
            status: Status::Ok,
            buffers: buffers(&plan, ns == 0),
            plan: Some(Arc::new(plan)),
            build: Some((program.clone(), compiled.clone())),
            events: vec![
                event(EventKind::Upload, "in", 10_000),
                event(EventKind::Kernel, &entrant.sketch.base, 40_000),
                event(EventKind::ReadBack, "out", 70_000),
            ],
            printf: "hello \x1b[2J\n".into(),
            baseline: Some(entrant.point * 3),
            peak: Some(Peak { gigabytes_per_second: 1.0, gigaflops: 4.0 }),
            ..VariantResult::pending(entrant, &subject)
        };
        result.timing = if ns > 0 { timing(ns) } else { Timing::default() };
        result.verdict = Some(Verdict::Baseline);
        if let Some(baseline) = variants.get(entrant.point * 3) {
            agreement::share_results(&mut result, baseline);
            agreement::judge(&mut result, baseline, agreement::Bond { must_agree: true, is_namesake: false });
            result.comparison =
                Comparison::of(&result.timing.samples, &baseline.timing.samples, Margins::GPU, 0.01);
            result.verdict = result.comparison.map(|found| found.verdict);
        }
        variants.push(Arc::new(result));
    }
    let save = |run: usize, ns: f64| Save {
        run,
        label: format!("save {run}"),
        has_failed: run == 2,
        medians: vec![("add[n=1024]".into(), ns)],
        snapshot: Arc::new(snapshot.clone()),
    };
    Outcome {
        run: 2,
        save: 2,
        sources: vec![subject.code.clone()],
        devices: vec![device()],
        installed: vec![device()],
        progress: Progress::Done,
        variants,
        compiles: (1, Duration::from_millis(130)),
        stop: Some((Stop::Tight, Duration::from_millis(200))),
        history: Arc::new(vec![save(1, 90_000.0), save(2, 40_000.0)]),
        ..Outcome::new(Mode::Measure)
    }
}
