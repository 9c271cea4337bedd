//! The workers of one device: kept warm between runs, and replaced when they die.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::protocol::{Buffer, Clock, DeviceInfo, Internal, Job, Request, Source};
use super::supervisor::{Entry, Limits, Worker, WorkerError, WorkerProcess};
use crate::data::{Scalar, Type};
use crate::host::Scratch;

/// A loaded program takes memory, and drivers leak a little with each. So a worker retires after this many.
const BUILDS_PER_WORKER: usize = 250;
/// A program stays loaded for this many runs after its last use.
const RUNS_KEPT: usize = 2;

/// Starts a worker, which may still be opening its device.
type Spawn = Box<dyn Fn() -> io::Result<Box<dyn Worker>> + Send + Sync>;

/// Several programs in one source.
pub struct JointSource {
    pub source: Source,
    /// Each program's id, and what the names of its kernels end in.
    pub parts: Vec<(u64, String)>,
}

/// A worker and what it holds.
pub(super) struct PooledWorker {
    pub worker: Box<dyn Worker>,
    /// Each loaded program, and the runs since it was last used.
    pub programs: HashMap<u64, usize>,
    pub builds: usize,
    /// Whether its compiler has run, which a program from the cache does not need.
    pub is_warm: bool,
    /// Whether it has been told the device's clock.
    pub has_clock: bool,
}

impl PooledWorker {
    fn new(worker: Box<dyn Worker>) -> Self {
        Self { worker, programs: HashMap::new(), builds: 0, is_warm: false, has_clock: false }
    }

    pub fn is_worn(&self) -> bool {
        self.builds >= BUILDS_PER_WORKER
    }
}

/// What came of asking a pool for a worker.
pub(super) enum Availability {
    Ready(PooledWorker),
    /// One was found dead, and has been dropped.
    Lost(WorkerError),
    /// There was none, so one has been started.
    Started,
    Busy,
}

pub struct Pool {
    pub device: Arc<DeviceInfo>,
    spawn: Spawn,
    /// Those that nobody has borrowed. The one that has done the most useful work comes first.
    workers: Mutex<Vec<PooledWorker>>,
    /// The source of each program that was built jointly. It is what the driver's cache holds.
    pub(super) joint_sources: Mutex<HashMap<u64, Arc<JointSource>>>,
    /// As the first worker to launch anything has found it.
    pub(super) clock: OnceLock<Clock>,
}

impl Pool {
    pub fn new(device: Arc<DeviceInfo>, spawn: Spawn) -> Self {
        Self {
            device,
            spawn,
            workers: Mutex::default(),
            joint_sources: Mutex::default(),
            clock: OnceLock::new(),
        }
    }

    /// `None` until something has been launched.
    pub fn clock(&self) -> Option<Clock> {
        self.clock.get().copied()
    }

    /// `first` is a process of the device's runtime that has listed its devices and no more. Without a
    /// `cache`, the workers share their programs through the scratch folder.
    pub fn of_processes(
        entry: Entry,
        scratch: Arc<Scratch>,
        cache: Option<&Path>,
        first: Option<WorkerProcess>,
    ) -> Self {
        let Entry { info, runtime, position } = entry;
        let caches: Vec<_> = cache.into_iter().chain([scratch.path()]).map(Path::to_owned).collect();
        let open = move |mut process: WorkerProcess| -> Box<dyn Worker> {
            process.post(Request::Open { position, caches: caches.clone() });
            Box::new(process)
        };
        let first = first.map(&open);
        let pool = Self::new(info, Box::new(move || WorkerProcess::spawn(&runtime, &scratch).map(&open)));
        pool.workers.lock().extend(first.map(PooledWorker::new));
        pool
    }

    /// Starts workers until `count` are waiting.
    pub fn grow(&self, count: usize) {
        let mut workers = self.workers.lock();
        while workers.len() < count
            && let Ok(worker) = (self.spawn)()
        {
            workers.push(PooledWorker::new(worker));
        }
    }

    /// Has each worker that has compiled nothing do so now, because a driver's first compile in a
    /// process takes several times as long as its next.
    pub fn warm_up(&self) {
        for pooled in self.workers.lock().iter_mut().filter(|pooled| !pooled.is_warm) {
            warm_up_requests().into_iter().for_each(|request| pooled.worker.post(request));
            pooled.is_warm = true;
        }
    }

    /// Drops the workers that have died or timed out. Returns whether all the rest are idle.
    pub fn reap(&self, limits: Limits) -> bool {
        let mut are_idle = true;
        self.workers.lock().retain_mut(|pooled| {
            let Ok(is_idle) = pooled.worker.is_idle(limits) else { return false };
            are_idle &= is_idle;
            true
        });
        are_idle
    }

    /// Call after each run: lets go of old programs and old workers.
    pub fn age(&self) {
        let mut workers = self.workers.lock();
        if let Some(old) = workers.iter().position(PooledWorker::is_worn) {
            workers.remove(old);
        }
        for PooledWorker { worker, programs, .. } in workers.iter_mut() {
            let loaded = programs.len();
            programs.values_mut().for_each(|age| *age += 1);
            programs.retain(|_, age| *age <= RUNS_KEPT);
            if programs.len() < loaded {
                worker.post(Request::Keep(programs.keys().copied().collect()));
            }
        }
        let is_loaded = |id: &u64| workers.iter().any(|pooled| pooled.programs.contains_key(id));
        self.joint_sources.lock().retain(|id, _| is_loaded(id));
    }

    /// Takes the first idle worker, without waiting for one.
    pub(super) fn take(&self, limits: Limits) -> io::Result<Availability> {
        let mut workers = self.workers.lock();
        if workers.is_empty() {
            workers.push(PooledWorker::new((self.spawn)()?));
            return Ok(Availability::Started);
        }
        for at in 0..workers.len() {
            match workers[at].worker.is_idle(limits) {
                Ok(false) => {}
                Ok(true) => return Ok(Availability::Ready(workers.remove(at))),
                Err(error) => {
                    workers.remove(at);
                    return Ok(Availability::Lost(error));
                }
            }
        }
        Ok(Availability::Busy)
    }

    /// With `is_main`, the worker is the first to be taken again.
    pub(super) fn give_back(&self, worker: PooledWorker, is_main: bool) {
        let mut workers = self.workers.lock();
        let at = if is_main { 0 } else { workers.len() };
        workers.insert(at, worker);
    }
}

/// Builds and launches a kernel that no cache has seen.
fn warm_up_requests() -> Vec<Request> {
    let number = fastrand::u32(..);
    let text = format!("kernel void warm_up(global float *x) {{ x[get_global_id(0)] = sqrt({number}.0f); }}");
    let source = Source::internal(Internal::WarmUp, text);
    let buffer =
        Buffer { may_change: true, ..Buffer::internal("(warm-up)", Type::Scalar(Scalar::Float), 64) };
    let job = Job::single(source.id, "warm_up", vec![buffer], 64, None);
    vec![Request::Build(source), Request::PrepareTiming { jobs: vec![job], cold: false }]
}
