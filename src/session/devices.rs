//! The devices of some runtimes, and the workers of those that are in use.

use std::path::Path;
use std::sync::Arc;

use crate::device::{Catalog, Entry, Limits, Pool, Runtime, WorkerLease, WorkerProcess};
use crate::host::{Cancel, Scratch};
use crate::results::VariantResult;

pub struct Devices {
    pub catalog: Catalog,
    pub pools: Vec<Pool>,
    /// Workers that have listed their devices, and wait to be given one.
    unassigned: Vec<(Runtime, WorkerProcess)>,
    scratch: Arc<Scratch>,
}

impl Devices {
    pub fn new(scratch: Arc<Scratch>) -> Self {
        Self { catalog: Catalog::default(), pools: Vec::new(), unassigned: Vec::new(), scratch }
    }

    /// Looks for devices the first time, and again while there are none.
    pub fn survey(&mut self, runtimes: impl FnOnce() -> Vec<Runtime>) -> &Catalog {
        if !self.catalog.has_usable_device() {
            (self.catalog, self.unassigned) = Catalog::survey(runtimes(), &self.scratch, &Cancel::default());
        }
        &self.catalog
    }

    pub fn pool_of(&self, variant: &VariantResult) -> Option<&Pool> {
        self.pools.iter().find(|pool| pool.device == *variant.device())
    }

    /// Gives each of these devices a pool, and closes the others.
    pub fn open(&mut self, chosen: &[Entry], cache: Option<&Path>) {
        self.pools.retain(|pool| chosen.iter().any(|entry| entry.info == pool.device));
        for entry in chosen {
            if self.pools.iter().all(|pool| pool.device != entry.info) {
                let at = self.unassigned.iter().position(|(runtime, _)| *runtime == entry.runtime);
                let first = at.map(|at| self.unassigned.remove(at).1);
                self.pools.push(Pool::of_processes(entry.clone(), self.scratch.clone(), cache, first));
            }
        }
        self.pools.sort_by_key(|pool| pool.device.index);
        self.unassigned.clear();
    }
}

/// Works on a spare worker, which a cancel ends at once. So the next run finds the main worker warm and
/// idle, and has no compile to wait for before it is timed.
pub fn on_spare<T>(
    pool: &Pool,
    limits: Limits,
    cancel: &Cancel,
    work: impl FnOnce(&mut WorkerLease) -> T,
) -> T {
    let (mut main, mut spare) =
        (WorkerLease::new(pool, limits, cancel), WorkerLease::helper(pool, limits, cancel));
    // The pool hands out its main worker first. If it has none to give, the work will say why.
    let _ = main.acquire(|| false);
    let done = work(&mut spare);
    if cancel.is_set() {
        spare.replace_worker();
    }
    done
}

/// Works on a spare while more saves may follow, and otherwise on the main worker.
pub fn on_worker<T>(
    pool: &Pool,
    is_live: bool,
    limits: Limits,
    cancel: &Cancel,
    work: impl FnOnce(&mut WorkerLease) -> T,
) -> T {
    if is_live {
        on_spare(pool, limits, cancel, work)
    } else {
        work(&mut WorkerLease::new(pool, limits, cancel))
    }
}
