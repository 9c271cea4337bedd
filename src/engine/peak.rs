//! A device's measured bandwidth and FP32 rate, probed once per device and driver.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::contest::QUIET;
use super::evaluation::Evaluation;
use super::pool::{self, Lane};
use super::{Progress, Settings};
use crate::data::{Scalar, Type};
use crate::device::protocol::{Argument, Buffer, DeviceInfo, Job, Memory, Reply, Request, Source, Step};
use crate::device::supervisor::WorkerError;
use crate::files::{self, Existing};

const PROGRAM: u64 = 2;
/// As in `peak.cl`.
const READS: usize = 16;
const FLOPS_PER_LANE: f64 = 2.0 * 6.0 * 2048.0;
const SAMPLES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peak {
    pub gigabytes_per_second: f64,
    pub gigaflops: f64,
}

/// The number in the name changes when the probe does.
fn cache_path() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("clplay").join("peaks-1.json"))
}

fn key(device: &DeviceInfo) -> String {
    format!("{} | {} | {} | {} units", device.platform, device.name, device.driver, device.compute_units)
}

/// A missing or damaged cache is an empty one.
fn read_cache() -> BTreeMap<String, Peak> {
    cache_path().and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok()).unwrap_or_default()
}

/// The peaks that are known, by the index of their device.
#[derive(Default)]
pub(super) struct Peaks(Mutex<HashMap<usize, Peak>>);

impl Peaks {
    /// Gives each variant that has a throughput the peak of its device.
    pub fn add_to(&self, evaluation: &Evaluation) {
        for at in (0..evaluation.entrants.len()).take_while(|_| !evaluation.cancel.is_set()) {
            let variant = evaluation.board.variant(at);
            if variant.gigabytes_per_second().or(variant.gigaflops()).is_none() {
                continue;
            }
            let device = &variant.device;
            let probe = || {
                evaluation.board.update(|outcome| outcome.progress = Progress::Probing);
                // The user's `--timeout` is for the user's kernels.
                let mut lane = evaluation.pool_of(at).lane(Settings::default().limits, evaluation.cancel);
                Peak::probe(&mut lane, device).ok()
            };
            let known = self.0.lock().get(&device.index).copied();
            let Some(peak) = known.or_else(|| read_cache().remove(&key(device))).or_else(probe) else {
                return;
            };
            self.0.lock().insert(device.index, peak);
            evaluation.board.edit(at, |result| result.peak = Some(peak));
        }
    }
}

impl Peak {
    fn probe(lane: &mut Lane, device: &DeviceInfo) -> Result<Self, WorkerError> {
        lane.load(PROGRAM, || Source {
            id: PROGRAM,
            text: include_str!("peak.cl").into(),
            options: String::new(),
            folder: ".".into(),
        })?;
        // Far larger than any cache, and a power of two so that every group size divides it.
        let wanted: u64 = if device.is_cpu() { 256 << 20 } else { 2 << 30 };
        let size = 1usize
            << wanted.min(device.max_allocation / 2).min(device.global_memory / 8).max(1 << 20).ilog2();
        let buffer = |name: &str| Buffer {
            name: name.into(),
            ty: Type::Scalar(Scalar::Float),
            shape: vec![size / 4],
            memory: Memory::Linear,
            contents: None,
            may_change: false,
            restore: false,
        };
        let group = 1 << device.max_group.clamp(1, 256).ilog2();
        let job = |kernel: &str, items: usize| {
            let step = Step {
                kernel: kernel.into(),
                stage: 0,
                global: vec![items],
                local: Some(vec![group]),
                offset: None,
                arguments: vec![Argument::Buffer(0), Argument::Buffer(1)],
            };
            Job {
                program: PROGRAM,
                buffers: vec![buffer("(peak in)"), buffer("(peak out)")],
                steps: vec![step],
                needs_device_queue: false,
            }
        };
        let items = device.compute_units.max(1) * group * if device.is_cpu() { 16 } else { 256 };
        let flops = match device.is_cpu() {
            true => (job("vector_flops", items), 16.0 * FLOPS_PER_LANE * items as f64),
            false => (job("scalar_flops", items), FLOPS_PER_LANE * items as f64),
        };
        let read = if device.is_cpu() {
            job("read_in_runs", size / 64 / READS)
        } else {
            job("read_interleaved", size / 16 / READS)
        };
        let (jobs, work): (Vec<Job>, Vec<f64>) =
            [(read, size as f64), (job("copy", size / 16), 2.0 * size as f64), flops].into_iter().unzip();

        let _quiet = device.is_cpu().then(|| QUIET.lock());
        lane.call(Request::Contest { jobs, cold: false })?;
        let Reply::Samples(samples) =
            lane.call(Request::Sample((0..work.len()).flat_map(|job| [job; SAMPLES]).collect()))?.reply
        else {
            return Err(pool::unexpected());
        };
        // An empty contest frees the probe's buffers.
        lane.call(Request::Contest { jobs: Vec::new(), cold: false })?;
        let best = |job: usize| {
            samples
                .iter()
                .skip(job * SAMPLES)
                .take(SAMPLES)
                .map(|sample| work[job] / sample.ns.max(1) as f64)
                .fold(0.0, f64::max)
        };
        let peak = Self { gigabytes_per_second: best(0).max(best(1)), gigaflops: best(2) };

        let mut cache = read_cache();
        cache.insert(key(device), peak);
        // Without a cache the probe only runs more often.
        if let Some(path) =
            cache_path().filter(|path| std::fs::create_dir_all(files::folder_of(path)).is_ok())
        {
            let _ = files::write_file(&path, Existing::Replace, |out| {
                Ok(serde_json::to_writer_pretty(out, &cache)?)
            });
        }
        Ok(peak)
    }
}
