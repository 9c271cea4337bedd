//! One thread's use of a device. It borrows a worker when it needs one, and another if that dies.

use std::sync::Arc;
use std::time::Duration;

use super::pool::{Availability, JointSource, Pool, PooledWorker};
use super::protocol::{
    Binary, Buffer, Built, Clock, DeviceInfo, DriverError, Executed, Execution, Inspection, Job, MARKER,
    Reply, Request, Sample, Source,
};
use super::supervisor::{Answer, Limits, WorkerError};
use crate::data::{Scalar, SharedBytes, Type};
use crate::host::Cancel;

type Result<T> = std::result::Result<T, WorkerError>;

pub struct WorkerLease<'a> {
    pool: &'a Pool,
    held: Option<PooledWorker>,
    limits: Limits,
    cancel: &'a Cancel,
    is_main: bool,
}

impl<'a> WorkerLease<'a> {
    pub fn new(pool: &'a Pool, limits: Limits, cancel: &'a Cancel) -> Self {
        Self { pool, held: None, limits, cancel, is_main: true }
    }

    /// For work beside the main lease. Its worker goes back to the pool behind the main one.
    pub fn helper(pool: &'a Pool, limits: Limits, cancel: &'a Cancel) -> Self {
        Self { pool, held: None, limits, cancel, is_main: false }
    }

    /// For kernels that are known to be so many times slower than the user's own.
    pub fn allow_slower_launches(&mut self, factor: u32) {
        self.limits.launch *= factor;
    }

    pub fn launch_limit(&self) -> Duration {
        self.limits.launch
    }

    pub fn set_launch_limit(&mut self, limit: Duration) {
        self.limits.launch = limit;
    }

    pub fn is_main(&self) -> bool {
        self.is_main
    }

    pub fn device(&self) -> &'a Arc<DeviceInfo> {
        &self.pool.device
    }

    /// Waits for an idle worker. Returns false if `give_up` says so first.
    pub fn acquire(&mut self, give_up: impl Fn() -> bool) -> Result<bool> {
        let mut started = 0;
        while self.held.is_none() {
            if self.cancel.is_set() {
                return Err(WorkerError::Cancelled);
            }
            if give_up() {
                return Ok(false);
            }
            match self.pool.take(self.limits)? {
                Availability::Ready(worker) => self.held = Some(worker),
                // When fresh workers keep dying, more will not help.
                Availability::Lost(error) if started > 1 => return Err(error),
                Availability::Lost(_) => {}
                Availability::Started => started += 1,
                Availability::Busy => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        Ok(true)
    }

    /// For a worker whose memory or context may be damaged.
    pub fn replace_worker(&mut self) {
        self.held = None;
    }

    /// For when nothing on the worker is needed any more. Only a new process gives all memory back.
    pub fn replace_worker_if_worn(&mut self) {
        self.held.take_if(|held| held.is_worn());
    }

    fn held(&mut self) -> Result<&mut PooledWorker> {
        self.acquire(|| false)?;
        self.held.as_mut().ok_or(WorkerError::Cancelled)
    }

    fn call(&mut self, request: Request) -> Result<Answer> {
        let (limits, cancel) = (self.limits, self.cancel);
        let answer = self.held()?.worker.call(request, limits, cancel);
        if matches!(answer, Err(WorkerError::Died(_) | WorkerError::Driver(DriverError::Machine(_), _))) {
            self.replace_worker();
        }
        answer
    }

    /// For a request whose reply has times. All workers take those by the same clock.
    fn call_timed(&mut self, request: Request) -> Result<Answer> {
        let (known, held) = (self.pool.clock(), self.held()?);
        if let Some(clock) = known.filter(|_| !held.has_clock) {
            held.worker.post(Request::UseClock(clock));
            held.has_clock = true;
        }
        let answer = self.call(request)?;
        self.clock().map(|_| answer)
    }

    /// Where the device's times come from. To ask before the first launch costs a build.
    pub fn clock(&mut self) -> Result<Clock> {
        if let Some(known) = self.pool.clock() {
            return Ok(known);
        }
        let Reply::Clock(found) = self.call(Request::Clock)?.reply else { return Err(wrong_reply()) };
        Ok(*self.pool.clock.get_or_init(|| found))
    }

    pub fn build(&mut self, source: Source) -> Result<Built> {
        let id = source.id;
        let Reply::Built(built) = self.call(Request::Build(source))?.reply else { return Err(wrong_reply()) };
        let held = self.held()?;
        held.builds += 1;
        held.is_warm |= !built.is_from_cache;
        if built.failure.is_none() {
            held.programs.insert(id, 0);
        }
        Ok(built)
    }

    /// Makes a program of each part of a joint source that has just been built.
    pub fn split(&mut self, joint: &Arc<JointSource>) -> Result<()> {
        self.call(Request::Split { whole: joint.source.id, parts: joint.parts.clone() })?;
        for (id, _) in &joint.parts {
            let held = self.held()?;
            held.programs.insert(*id, 0);
            held.builds += 1;
            self.pool.joint_sources.lock().insert(*id, joint.clone());
        }
        Ok(())
    }

    /// What a joint build has added to the names of a program's kernels.
    pub fn suffix_of(&self, id: u64) -> String {
        let joint_sources = self.pool.joint_sources.lock();
        let mut parts = joint_sources.get(&id).into_iter().flat_map(|joint| &joint.parts);
        parts.find(|(part, _)| *part == id).map(|(_, suffix)| suffix.clone()).unwrap_or_default()
    }

    /// Whether the worker in hand has loaded this program.
    pub fn has(&self, id: u64) -> bool {
        self.held.as_ref().is_some_and(|held| held.programs.contains_key(&id))
    }

    /// Makes sure that the worker has a program that is known to build.
    pub fn load(&mut self, id: u64, source: impl FnOnce() -> Source) -> Result<()> {
        if let Some(age) = self.held()?.programs.get_mut(&id) {
            *age = 0;
            return Ok(());
        }
        let joint = self.pool.joint_sources.lock().get(&id).cloned();
        if let Some(joint) = joint
            && self.build(joint.source.clone())?.failure.is_none()
        {
            return self.split(&joint);
        }
        self.rebuild(source())
    }

    /// Builds a program that should build, even if the worker has it.
    pub fn rebuild(&mut self, source: Source) -> Result<()> {
        let built = self.build(source)?;
        match built.failure {
            Some(code) => Err(DriverError::Build { code, log: built.log }.into()),
            None => Ok(()),
        }
    }

    /// Also returns what the kernels printed.
    pub fn execute(&mut self, execution: Execution) -> Result<(Executed, String)> {
        match self.call_timed(Request::Execute(Box::new(execution)))? {
            Answer { reply: Reply::Executed(executed), printed } => Ok((executed, printed)),
            _ => Err(wrong_reply()),
        }
    }

    /// Runs one work-item of a kernel of our own, which takes the `given` buffers and then one to
    /// write `count` numbers into.
    pub fn query(
        &mut self,
        source: Source,
        kernel: &str,
        given: &[Buffer],
        count: usize,
    ) -> Result<Vec<u64>> {
        let program = source.id;
        self.load(program, || source)?;
        let answers = SharedBytes::new(count * size_of::<u64>())?;
        let out =
            Buffer { may_change: true, ..Buffer::internal("(answers)", Type::Scalar(Scalar::ULong), count) };
        let mut inspections = vec![Inspection::new(None); given.len()];
        inspections.push(Inspection::new(answers.name()));
        self.execute(Execution {
            job: Job::single(program, kernel, [given, &[out]].concat(), 1, None),
            marker: given.is_empty().then_some(MARKER),
            is_repeat: false,
            inspections,
        })?;
        Ok(bytemuck::cast_slice(&answers).to_vec())
    }

    /// Sets the jobs up to be timed, in place of any earlier ones, and gives a first sample of each.
    pub fn prepare_timing(&mut self, jobs: Vec<Job>, cold: bool) -> Result<Vec<Sample>> {
        self.call_for_samples(Request::PrepareTiming { jobs, cold })
    }

    /// One sample for each of these positions among the prepared jobs.
    pub fn sample(&mut self, order: Vec<usize>) -> Result<Vec<Sample>> {
        self.call_for_samples(Request::Sample(order))
    }

    fn call_for_samples(&mut self, request: Request) -> Result<Vec<Sample>> {
        match self.call_timed(request)?.reply {
            Reply::Samples(samples) => Ok(samples),
            _ => Err(wrong_reply()),
        }
    }

    /// The binary of a loaded program.
    pub fn binary(&mut self, program: u64) -> Result<Binary> {
        match self.call(Request::Binary(program))?.reply {
            Reply::Binary(binary) => Ok(binary),
            _ => Err(wrong_reply()),
        }
    }
}

fn wrong_reply() -> WorkerError {
    DriverError::System("the worker gave an answer to another question".into()).into()
}

impl Drop for WorkerLease<'_> {
    fn drop(&mut self) {
        if let Some(worker) = self.held.take() {
            self.pool.give_back(worker, self.is_main);
        }
    }
}
