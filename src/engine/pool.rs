//! The workers of one device: kept warm between runs, and replaced when they die.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::build::Bundle;
use crate::data::{Scalar, Type};
use crate::device::protocol::{
    Argument, Buffer, Built, DriverError, Job, Launch, Launched, Memory, Reply, Request, Source, Step,
};
use crate::device::supervisor::{Answer, Entry, Limits, Scratch, Worker, WorkerError};
use crate::host::Cancel;

/// Drivers leak a little with each build, so a worker retires after this many.
const BUILDS_PER_WORKER: usize = 250;
/// A program stays loaded for this many runs after its last use.
const RUNS_KEPT: usize = 2;

/// A worker and what it holds.
struct Seat {
    worker: Worker,
    /// Each loaded program, and the runs since it was last used.
    programs: HashMap<u64, usize>,
    builds: usize,
}

pub struct Pool {
    pub entry: Entry,
    scratch: Arc<Scratch>,
    /// The one that has done the most useful work comes first.
    idle: Mutex<Vec<Seat>>,
    /// The bundle of each program that was built in one. It is what the driver's cache holds.
    bundles: Mutex<HashMap<u64, Arc<Bundle>>>,
}

impl Pool {
    /// `greeted` is a worker of the device's runtime that has listed its devices and no more.
    pub fn new(entry: Entry, scratch: Arc<Scratch>, greeted: Option<Worker>) -> Self {
        let pool = Self { entry, scratch, idle: Mutex::default(), bundles: Mutex::default() };
        pool.idle.lock().extend(greeted.map(|worker| pool.seat(worker)));
        pool
    }

    fn seat(&self, mut worker: Worker) -> Seat {
        worker.post(Request::Open(self.entry.position));
        Seat { worker, programs: HashMap::new(), builds: 0 }
    }

    fn spawn(&self) -> std::io::Result<Seat> {
        Worker::spawn(&self.entry.runtime, &self.scratch).map(|worker| self.seat(worker))
    }

    pub fn lane<'a>(&'a self, limits: Limits, cancel: &'a Cancel) -> Lane<'a> {
        Lane { pool: self, seat: None, limits, cancel, is_helper: false }
    }

    /// Starts workers until there are `count`. With `warm_up`, each runs something at once,
    /// because a driver's first compile in a process takes several times as long as its next.
    pub fn grow(&self, count: usize, warm_up: bool) {
        let mut idle = self.idle.lock();
        while idle.len() < count
            && let Ok(mut seat) = self.spawn()
        {
            if warm_up {
                warm_up_requests().into_iter().for_each(|request| seat.worker.post(request));
            }
            idle.push(seat);
        }
    }

    /// Drops the workers that have died or overstayed. Returns whether all the rest are idle.
    pub fn tend(&self, limits: Limits) -> bool {
        let mut all_idle = true;
        self.idle.lock().retain_mut(|seat| {
            seat.worker.settle(Duration::ZERO, limits).inspect(|is_idle| all_idle &= is_idle).is_ok()
        });
        all_idle
    }

    /// Call after each run: lets go of old programs and old workers.
    pub fn age(&self) {
        let mut idle = self.idle.lock();
        if let Some(old) = idle.iter().position(|seat| seat.builds >= BUILDS_PER_WORKER) {
            idle.remove(old);
        }
        for seat in idle.iter_mut() {
            let loaded = seat.programs.len();
            seat.programs.values_mut().for_each(|age| *age += 1);
            seat.programs.retain(|_, age| *age <= RUNS_KEPT);
            if seat.programs.len() < loaded {
                seat.worker.post(Request::Keep(seat.programs.keys().copied().collect()));
            }
        }
        self.bundles.lock().retain(|id, _| idle.iter().any(|seat| seat.programs.contains_key(id)));
    }
}

/// Builds and launches a kernel that no cache has seen.
fn warm_up_requests() -> [Request; 2] {
    const PROGRAM: u64 = 1;
    let text = format!(
        "kernel void warm_up(global float *x) {{ x[get_global_id(0)] = sqrt({}.0f); }}",
        fastrand::u32(..)
    );
    let buffer = Buffer {
        name: "(warm-up)".into(),
        ty: Type::Scalar(Scalar::Float),
        shape: vec![64],
        memory: Memory::Linear,
        contents: None,
        may_change: true,
        restore: false,
    };
    let step = Step {
        kernel: "warm_up".into(),
        stage: 0,
        global: vec![64],
        local: None,
        offset: None,
        arguments: vec![Argument::Buffer(0)],
    };
    let job = Job { program: PROGRAM, buffers: vec![buffer], steps: vec![step], needs_device_queue: false };
    [
        Request::Build(Source { id: PROGRAM, text, options: String::new(), folder: ".".into() }),
        Request::Contest { jobs: vec![job], cold: false },
    ]
}

/// A line of work on one device. It borrows a worker when it needs one, and another if that dies.
pub struct Lane<'a> {
    pool: &'a Pool,
    seat: Option<Seat>,
    pub limits: Limits,
    cancel: &'a Cancel,
    /// A helper's worker goes back behind the main one.
    pub is_helper: bool,
}

impl Lane<'_> {
    /// Waits for an idle worker. Returns false if `give_up` says so first.
    pub fn take_seat(&mut self, give_up: impl Fn() -> bool) -> Result<bool, WorkerError> {
        let mut spawned = 0;
        while self.seat.is_none() {
            if self.cancel.is_set() {
                return Err(WorkerError::Cancelled);
            }
            if give_up() {
                return Ok(false);
            }
            let mut idle = self.pool.idle.lock();
            let state = idle
                .iter_mut()
                .map(|seat| seat.worker.settle(Duration::ZERO, self.limits))
                .enumerate()
                .find(|(_, state)| !matches!(state, Ok(false)));
            match state {
                Some((at, Ok(_))) => self.seat = Some(idle.remove(at)),
                Some((at, Err(fault))) => {
                    idle.remove(at);
                    if spawned > 1 {
                        return Err(fault);
                    }
                }
                None if idle.is_empty() => {
                    idle.push(self.pool.spawn()?);
                    spawned += 1;
                }
                None => {
                    drop(idle);
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
        Ok(true)
    }

    fn seat(&mut self) -> Result<&mut Seat, WorkerError> {
        self.take_seat(|| false)?;
        self.seat.as_mut().ok_or(WorkerError::Cancelled)
    }

    pub fn call(&mut self, request: Request) -> Result<Answer, WorkerError> {
        let (limits, cancel) = (self.limits, self.cancel);
        let answer = self.seat()?.worker.call(request, limits, cancel);
        if matches!(answer, Err(WorkerError::Died(_))) {
            self.replace_worker();
        }
        answer
    }

    /// For a worker whose memory or context may be damaged.
    pub fn replace_worker(&mut self) {
        self.seat = None;
    }

    pub fn build(&mut self, source: Source) -> Result<Built, WorkerError> {
        let id = source.id;
        let Reply::Built(built) = self.call(Request::Build(source))?.reply else { return Err(unexpected()) };
        let seat = self.seat()?;
        seat.builds += 1;
        seat.programs.extend(built.failure.is_none().then_some((id, 0)));
        Ok(built)
    }

    /// Gives the worker all the members, and returns their results, if the bundle builds cleanly.
    pub fn build_bundle(&mut self, bundle: &Arc<Bundle>) -> Result<Option<Vec<Built>>, WorkerError> {
        let source = bundle.source();
        let whole = source.id;
        let Some(results) = bundle.split(&self.build(source)?) else { return Ok(None) };
        let ids = || bundle.members.iter().map(|member| member.id);
        self.call(Request::Split { whole, parts: ids().zip((0..).map(Bundle::suffix)).collect() })?;
        self.seat()?.programs.extend(ids().map(|id| (id, 0)));
        self.pool.bundles.lock().extend(ids().map(|id| (id, bundle.clone())));
        Ok(Some(results))
    }

    /// What a bundle has added to the names of a program's kernels.
    pub fn suffix_of(&self, id: u64) -> String {
        let position = self
            .pool
            .bundles
            .lock()
            .get(&id)
            .and_then(|bundle| bundle.members.iter().position(|member| member.id == id));
        position.map(Bundle::suffix).unwrap_or_default()
    }

    /// Makes sure that the worker has a program that is known to build.
    pub fn load(&mut self, id: u64, source: impl FnOnce() -> Source) -> Result<(), WorkerError> {
        if self.seat()?.programs.get_mut(&id).map(|age| *age = 0).is_some() {
            return Ok(());
        }
        let bundle = self.pool.bundles.lock().get(&id).cloned();
        if bundle.map(|bundle| self.build_bundle(&bundle)).transpose()?.flatten().is_some() {
            return Ok(());
        }
        let built = self.build(source())?;
        built.failure.map_or(Ok(()), |failure| {
            Err(WorkerError::Refused(
                DriverError::System(format!("the build failed ({failure}): {}", built.log)),
                (0, 0),
            ))
        })
    }

    /// Also returns what the kernels printed.
    pub fn launch(&mut self, launch: Launch) -> Result<(Launched, String), WorkerError> {
        match self.call(Request::Launch(Box::new(launch)))? {
            Answer { reply: Reply::Launched(launched), printed } => Ok((launched, printed)),
            _ => Err(unexpected()),
        }
    }
}

pub fn unexpected() -> WorkerError {
    WorkerError::Refused(DriverError::System("the worker gave an answer to another question".into()), (0, 0))
}

impl Drop for Lane<'_> {
    fn drop(&mut self) {
        let mut idle = self.pool.idle.lock();
        let at = if self.is_helper { idle.len() } else { 0 };
        idle.splice(at..at, self.seat.take());
    }
}
