//! What a run is given. None of it is a result, so all its threads may read it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Earlier, Verifier};
use crate::build::BuildCache;
use crate::device::protocol::DeviceInfo;
use crate::device::{Limits, Pool, WorkerLease};
use crate::host::Cancel;
use crate::lang::init::Store;
use crate::variants::VariantKey;

/// What the user has asked of a run.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// `-k`
    pub only: Vec<String>,
    pub seed: u64,
    /// `None` takes the usual time, or more if slow kernels need it for a verdict.
    pub time: Option<Duration>,
    pub limits: Limits,
    /// Whether what the usual time leaves unclear is measured further after the run.
    pub sharpens: bool,
    pub cold: bool,
    /// A share: 0.05 for five percent.
    pub fail_slower: Option<f64>,
    pub dump: Option<PathBuf>,
    /// Whether a variant that the device cannot run is skipped even outside a sweep.
    pub skips_unfit: bool,
    /// Whether a macro that the source lacks is always an error.
    pub requires_macros: bool,
    /// `--strict`: whether it is a failure that something was not checked.
    pub is_strict: bool,
    /// An answer's budgets are judged after its other runs, and the cause of a hang is not looked for.
    pub is_marking: bool,
    /// The variant that the user is looking at. It goes first, and its buffers are always kept.
    pub focus: Option<VariantKey>,
    /// Searches the space for its fastest point, in place of running all of it.
    pub tune: Option<TuneOptions>,
}

impl RunOptions {
    /// What `--fail-slower` has said would not keep up with further samples.
    pub(super) fn may_sharpen(&self) -> bool {
        self.sharpens && self.time.is_none() && self.fail_slower.is_none()
    }
}

/// The limits of a search. With neither, it has the usual number of points.
#[derive(Clone, Debug, Default)]
pub struct TuneOptions {
    pub points: Option<usize>,
    pub time: Option<Duration>,
    pub journal: Option<PathBuf>,
}

impl TuneOptions {
    /// On recorded spaces, so many points come within a few percent of the optimum.
    pub const USUAL_POINTS: usize = 200;
}

pub struct RunContext<'a> {
    pub options: &'a RunOptions,
    pub verifier: &'a dyn Verifier,
    /// Whether the variants are timed once they are verified.
    pub measures: bool,
    /// Whether someone is watching for the first result, and will look at the buffers.
    pub is_live: bool,
    /// The results that this run's are compared with.
    pub earlier: &'a Earlier,
    /// One for each device of the run.
    pub pools: &'a [Pool],
    /// Every device on this machine, for hints.
    pub installed: &'a [Arc<DeviceInfo>],
    pub builds: &'a BuildCache,
    pub store: &'a Store,
    pub cancel: &'a Cancel,
    pub cores: usize,
    pub clock: &'a (dyn Fn() -> Instant + Sync),
}

impl<'a> RunContext<'a> {
    pub fn timing(&self) -> TimingContext<'a> {
        TimingContext { options: self.options, pools: self.pools, cancel: self.cancel, clock: self.clock }
    }

    pub fn pool(&self, device: &DeviceInfo) -> &'a Pool {
        self.timing().pool(device)
    }

    pub fn lease(&self, device: &DeviceInfo) -> WorkerLease<'a> {
        self.timing().lease(device)
    }
}

/// As much of that as it takes to time variants, in a run or after it.
#[derive(Clone, Copy)]
pub struct TimingContext<'a> {
    pub options: &'a RunOptions,
    pub pools: &'a [Pool],
    pub cancel: &'a Cancel,
    pub clock: &'a (dyn Fn() -> Instant + Sync),
}

impl<'a> TimingContext<'a> {
    fn pool(self, device: &DeviceInfo) -> &'a Pool {
        self.pools
            .iter()
            .find(|pool| pool.device.index == device.index)
            .expect("each workload's device has a pool")
    }

    /// A spare worker that is still warming up would take a core from the kernels of a CPU device.
    pub fn wait_for_spares(self, device: &DeviceInfo) {
        let are_idle = || self.pools.iter().all(|pool| pool.reap(self.options.limits));
        while device.is_cpu() && !self.cancel.is_set() && !are_idle() {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn lease(self, device: &DeviceInfo) -> WorkerLease<'a> {
        WorkerLease::new(self.pool(device), self.options.limits, self.cancel)
    }
}
