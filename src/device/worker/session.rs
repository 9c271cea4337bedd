//! An open device, with the programs and buffers that stay on it between requests.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ocl::core::{CommandQueue, Event};

use super::builder::Builder;
use super::cl::{self, Result};
use super::devices::Device;
use super::events::Finished;
use super::job::UnrolledJob;
use super::program::{self, Program};
use super::queue::Queue;
use super::slot::Slot;
use crate::device::protocol::{
    Argument, Buffer, Built, Clock, DriverError, Feature, Memory, Phase, Sampler, Source, WorkerStatus,
};

/// Buffers that no current job uses are kept for a later save while they take no more than this.
const SPARE_BYTES: usize = 64 << 20;
const SPARE_SLOTS: usize = 64;

/// Variants that name a buffer alike get the very same memory, so none gains from where it lies.
type SlotKey = (String, usize, Vec<usize>, Memory);

fn key(buffer: &Buffer) -> SlotKey {
    let shape = if buffer.memory == Memory::Linear { Vec::new() } else { buffer.shape.clone() };
    (buffer.name.clone(), buffer.size(), shape, buffer.memory)
}

pub struct Slots(HashMap<SlotKey, Slot>);

impl Slots {
    /// The slot of a buffer that [`Session::allocate`] was given.
    pub fn of(&mut self, buffer: &Buffer) -> &mut Slot {
        self.0.get_mut(&key(buffer)).expect("a job's buffers are allocated before it runs")
    }

    pub fn remove(&mut self, buffer: &Buffer) {
        self.0.remove(&key(buffer));
    }
}

pub struct Session {
    pub programs: HashMap<u64, Program>,
    pub slots: Slots,
    /// The jobs being timed, and the one that evicts the cache before each sample.
    pub timed: (Vec<UnrolledJob>, Option<UnrolledJob>),
    /// `None` until it has been checked.
    pub clock: Option<Clock>,
    builder: Builder,
    samplers: HashMap<Sampler, ocl::core::Sampler>,
    device_queue: Option<CommandQueue>,
    pub queue: Queue,
    pub device: Device,
    pub status: &'static WorkerStatus,
}

impl Session {
    pub fn open(device: Device, status: &'static WorkerStatus, caches: &[PathBuf]) -> Result<Self> {
        // It notes the loaded libraries. With a context, NVIDIA's driver loads more in some processes only.
        let builder = Builder::new(&device.info, caches);
        let queue = Queue::new(device.platform, device.id)?;
        Ok(Self {
            programs: HashMap::new(),
            slots: Slots(HashMap::new()),
            timed: (Vec::new(), None),
            clock: None,
            builder,
            samplers: HashMap::new(),
            device_queue: None,
            queue,
            device,
            status,
        })
    }

    pub fn build(&mut self, source: &Source) -> Result<Built> {
        self.programs.remove(&source.id);
        let (program, built) = self.builder.build(&self.queue, source)?;
        self.programs.extend(program.map(|program| (source.id, program)));
        Ok(built)
    }

    pub fn program(&self, id: u64) -> Result<&Program> {
        self.programs.get(&id).ok_or_else(|| DriverError::System("the program is not built".into()))
    }

    /// Makes room for these jobs' buffers, and creates those that are missing.
    pub fn allocate<'a>(&mut self, jobs: impl Iterator<Item = &'a UnrolledJob> + Clone) -> Result<()> {
        let needed: std::collections::HashSet<SlotKey> =
            jobs.clone().flat_map(|job| &job.buffers).map(key).collect();
        let spare = || self.slots.0.iter().filter(|(key, _)| !needed.contains(*key));
        if spare().count() > SPARE_SLOTS || spare().map(|(_, slot)| slot.size).sum::<usize>() > SPARE_BYTES {
            self.slots.0.retain(|key, _| needed.contains(key));
        }
        for (position, job) in jobs.enumerate() {
            self.status.set_job(position);
            if job.needs_device_queue
                && self.device_queue.is_none()
                && self.device.info.supports(Feature::DeviceEnqueue)
            {
                self.device_queue = Some(self.queue.default_device_queue()?);
            }
            for buffer in &job.buffers {
                if let Entry::Vacant(vacant) = self.slots.0.entry(key(buffer)) {
                    vacant.insert(Slot::new(&self.queue, &self.device, buffer)?);
                }
            }
        }
        Ok(())
    }

    /// Starts catching stray accesses around the job's buffers.
    pub fn watch(&self, job: &UnrolledJob) {
        self.status.take_stray();
        #[cfg(unix)]
        if self.device.info.is_cpu() {
            super::guard::watch(
                job.buffers.iter().map(|buffer| self.slots.0.get(&key(buffer))?.region()),
                self.status,
            );
        }
        #[cfg(not(unix))]
        let _ = job;
    }

    /// Enqueues every launch.
    pub fn enqueue(&mut self, job: &UnrolledJob) -> Result<Vec<Event>> {
        self.enqueue_launches(job, 0..job.launches.len())
    }

    fn enqueue_launches(&mut self, job: &UnrolledJob, launches: Range<usize>) -> Result<Vec<Event>> {
        let handles: Vec<_> = job.buffers.iter().map(|buffer| self.slots.of(buffer).mem.as_ptr()).collect();
        let program = self
            .programs
            .get(&job.program)
            .ok_or_else(|| DriverError::System("the program is not built".into()))?;
        let mut events = Vec::with_capacity(launches.len());
        for (position, launch) in launches.clone().zip(&job.launches[launches]) {
            self.status.set_launch(position);
            let kernel = program.kernel(&launch.kernel)?;
            for (index, argument) in launch.arguments.iter().enumerate() {
                match argument {
                    Argument::Buffer(buffer) => program::set_handle(kernel, index, handles[*buffer])?,
                    Argument::Local(size) => program::set_local(kernel, index, *size)?,
                    Argument::Value(bytes) => program::set_bytes(kernel, index, bytes)?,
                    Argument::Sampler(settings) => {
                        let sampler = match self.samplers.entry(*settings) {
                            Entry::Occupied(known) => known.into_mut(),
                            Entry::Vacant(vacant) => vacant.insert(self.queue.sampler(*settings)?),
                        };
                        // SAFETY: the session keeps the sampler for as long as any kernel.
                        program::set_handle(kernel, index, unsafe { sampler.as_ptr() })?;
                    }
                }
            }
            for buffer in job.buffers.iter().filter(|buffer| buffer.is_cleared) {
                self.queue.fill(&self.slots.of(buffer).mem, 0, buffer.size())?;
            }
            events.push(self.queue.launch(kernel, launch)?);
        }
        self.queue.flush().map(|()| events)
    }

    /// Runs the job with a time limit for each launch. The first `singly` launches are also enqueued one
    /// at a time, so that a crash cannot be pinned on a launch that has already ended.
    pub fn run_watched(&mut self, job: &UnrolledJob, singly: usize) -> Result<Vec<Finished>> {
        let folder = self.program(job.program)?.folder.clone();
        folder.iter().for_each(|folder| folder.restore_libraries());
        self.watch(job);
        let singly = singly.min(job.launches.len());
        let mut events = Vec::with_capacity(job.launches.len());
        for launch in 0..singly {
            events.extend(self.run_launches(job, launch..launch + 1)?);
        }
        if singly < job.launches.len() {
            events.extend(self.run_launches(job, singly..job.launches.len())?);
        }
        folder.iter().for_each(|folder| folder.store_libraries());
        Ok(events)
    }

    fn run_launches(&mut self, job: &UnrolledJob, launches: Range<usize>) -> Result<Vec<Finished>> {
        let is_lazy = self.device.info.generates_code_at_launch();
        // Other runtimes may run a launch inside the call that enqueues or flushes it.
        self.status.enter(if is_lazy { Phase::Starting } else { Phase::Running(launches.len() as u32) });
        let (mut finished, mut since) = (Vec::with_capacity(launches.len()), Instant::now());
        for (launch, event) in launches.clone().zip(self.enqueue_launches(job, launches)?) {
            self.status.set_launch(launch);
            if is_lazy {
                since = wait_for_start(&event, since);
            }
            self.status.enter(Phase::Running(1));
            let own = Finished::wait(event, since)?;
            since = own.host.end;
            finished.push(own);
            self.status.enter(Phase::Starting);
        }
        self.queue.finish()?;
        self.status.enter(Phase::Preparing);
        Ok(finished)
    }
}

/// Returns the last time, from `since` on, at which the launch had not started.
fn wait_for_start(event: &Event, mut since: Instant) -> Instant {
    loop {
        let now = Instant::now();
        if cl::has_started(event) {
            return since;
        }
        since = now;
        std::thread::sleep(Duration::from_micros(200));
    }
}
