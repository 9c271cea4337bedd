//! A device's measured bandwidth and FP32 rate, probed once per device and driver.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use crate::data::{Scalar, Type};
use crate::device::protocol::{Buffer, Clock, DeviceInfo, Internal, Job, Source};
use crate::device::{Limits, Pool, WorkerError, WorkerLease, quiet};
use crate::files::{self, Existing};
use crate::host::Cancel;
use crate::results::Peak;

/// As in `peak.cl`.
const READS: usize = 16;
const FLOPS_PER_LANE: f64 = 2.0 * 6.0 * 2048.0;
const SAMPLES: usize = 8;

/// The number in the name changes when the probe does.
fn cache_path() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("clplay").join("peaks-1.json"))
}

/// A key that names no clock is for events as they are. Where those are false, so is the peak stored under it.
fn key(device: &DeviceInfo, clock: Clock) -> String {
    let DeviceInfo { platform, name, driver, compute_units, .. } = device;
    let clock = if clock == Clock::Events { String::new() } else { format!(" | {}", clock.name()) };
    format!("{platform} | {name} | {driver} | {compute_units} units{clock}")
}

/// A missing or damaged cache is an empty one.
fn read_cache() -> BTreeMap<String, Peak> {
    cache_path().and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok()).unwrap_or_default()
}

/// Without a cache the probe only runs more often, so an error is passed over.
fn add_to_cache(key: String, peak: Peak) {
    let mut cache = read_cache();
    cache.insert(key, peak);
    if let Some(path) = cache_path()
        && std::fs::create_dir_all(files::folder_of(&path)).is_ok()
    {
        let _ =
            files::write_file(&path, Existing::Replace, |out| Ok(serde_json::to_writer_pretty(out, &cache)?));
    }
}

/// The peaks that are known, by the index of their device.
#[derive(Default)]
pub struct Peaks(HashMap<usize, Peak>);

impl Peaks {
    /// `before_probe` is called if the peak has to be measured.
    pub fn of(&mut self, pool: &Pool, cancel: &Cancel, before_probe: impl FnOnce()) -> Option<Peak> {
        let (device, key) = (&pool.device, key(&pool.device, pool.clock()?));
        let peak = match self.0.get(&device.index).copied().or_else(|| read_cache().remove(&key)) {
            Some(known) => known,
            None => {
                before_probe();
                // The user's `--timeout` is for the user's kernels.
                let peak = probe(&mut WorkerLease::new(pool, Limits::default(), cancel), cancel).ok()?;
                add_to_cache(key, peak);
                peak
            }
        };
        self.0.insert(device.index, peak);
        Some(peak)
    }
}

/// A read, a copy and some arithmetic, each with its work in bytes or operations.
fn jobs(program: u64, device: &DeviceInfo) -> [(Job, f64); 3] {
    // Far larger than any cache, and a power of two so that every group size divides it.
    let wanted: u64 = if device.is_cpu() { 256 << 20 } else { 2 << 30 };
    let size =
        1usize << wanted.min(device.max_allocation / 2).min(device.global_memory / 8).max(1 << 20).ilog2();
    let group = 1 << device.max_group.clamp(1, 256).ilog2();
    let job = |kernel: &str, items: usize| {
        let buffers = ["(peak in)", "(peak out)"]
            .map(|name| Buffer::internal(name, Type::Scalar(Scalar::Float), size / 4));
        Job::single(program, kernel, buffers.into(), items, Some(group))
    };
    let items_per_round = device.compute_units.max(1) * group;
    let (read, (arithmetic, items, lanes)) = if device.is_cpu() {
        (job("read_in_runs", size / 64 / READS), ("vector_flops", items_per_round * 16, 16.0))
    } else {
        (job("read_interleaved", size / 16 / READS), ("scalar_flops", items_per_round * 256, 1.0))
    };
    [
        (read, size as f64),
        (job("copy", size / 16), 2.0 * size as f64),
        (job(arithmetic, items), lanes * FLOPS_PER_LANE * items as f64),
    ]
}

fn probe(lease: &mut WorkerLease, cancel: &Cancel) -> Result<Peak, WorkerError> {
    let (device, source) = (lease.device(), Source::internal(Internal::Peak, include_str!("peak.cl")));
    let (jobs, work): (Vec<Job>, Vec<f64>) = jobs(source.id, device).into_iter().unzip();
    lease.load(source.id, || source)?;

    let _cores = quiet::for_timing(device, cancel);
    lease.prepare_timing(jobs, false)?;
    let samples = lease.sample((0..work.len()).flat_map(|job| [job; SAMPLES]).collect())?;
    // This frees the probe's buffers.
    lease.prepare_timing(Vec::new(), false)?;
    let best = |job: usize| {
        let own = samples.iter().skip(job * SAMPLES).take(SAMPLES);
        own.map(|sample| work[job] / sample.ns.max(1) as f64).fold(0.0, f64::max)
    };
    Ok(Peak { gigabytes_per_second: best(0).max(best(1)), gigaflops: best(2) })
}
