//! An open device, with the programs and buffers that stay on it between requests.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use ocl::core::{CommandQueue, Event};

use super::builder::Builder;
use super::cl::Result;
use super::devices::Device;
use super::job::UnrolledJob;
use super::program::{self, Program};
use super::queue::Queue;
use super::slot::Slot;
use crate::device::protocol::{
    Argument, Buffer, Built, Clock, DriverError, Feature, Launch, Memory, Origin, Sampler, Source, Transfer,
    WorkerStatus,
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
        let queue = Queue::new(&device)?;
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

    pub fn launch(&mut self, job: &UnrolledJob, launch: &Launch) -> Result<Event> {
        let program = self
            .programs
            .get(&job.program)
            .ok_or_else(|| DriverError::System("the program is not built".into()))?;
        let kernel = program.kernel(&launch.kernel)?;
        for (index, argument) in launch.arguments.iter().enumerate() {
            match argument {
                Argument::Buffer(buffer) => {
                    program::set_handle(kernel, index, self.slots.of(&job.buffers[*buffer]).mem.as_ptr())?;
                }
                &Argument::Within { buffer, offset } => {
                    let pointer =
                        self.slots.of(&job.buffers[buffer]).pointer(&self.queue, &self.device, offset)?;
                    let misaligned =
                        DriverError::Misaligned { buffer, offset, alignment: self.device.alignment };
                    program::set_handle(kernel, index, pointer.ok_or(misaligned)?.as_ptr())?;
                }
                Argument::Null => program::set_handle(kernel, index, std::ptr::null_mut())?,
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
            self.queue.fill(&self.slots.of(buffer).mem, &[0], buffer.size())?;
        }
        self.queue.launch(kernel, launch)
    }

    pub fn transfer(&mut self, job: &UnrolledJob, Transfer { from, to, .. }: &Transfer) -> Result<Event> {
        match from {
            Origin::Element(element) => self.slots.of(&job.buffers[*to]).repeat(&self.queue, element),
            Origin::Buffer(from) => {
                let [source, target] = [from, to].map(|own| &self.slots.0[&key(&job.buffers[*own])]);
                self.queue.copy(&source.mem, &target.mem, source.size)
            }
        }
    }
}
