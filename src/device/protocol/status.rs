//! A few shared words that show what a worker is doing.
//!
//! They can be read after it dies, and writing them wakes nobody in the middle of a measurement.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::{Access, Overrun};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Building, uploading or reading back: anything but running the user's code.
    Preparing,
    /// A launch is queued. The driver may still be generating its code, or may just have begun it.
    Starting,
    /// Running the user's code, so many launches at once.
    Running(u32),
}

/// Which of the jobs of a request a worker is at, and which of that job's launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub job: usize,
    pub launch: usize,
}

/// How [`Phase::Starting`] is stored, in place of a number of launches.
const STARTING: u64 = u64::MAX;

#[derive(Debug)]
#[repr(C)]
pub struct WorkerStatus {
    /// How many phases it has entered.
    phases: AtomicU64,
    launches: AtomicU64,
    job: AtomicU64,
    launch: AtomicU64,
    stop: AtomicU64,
    /// One more than the index of the buffer that was overrun, or 0.
    stray_buffer: AtomicU64,
    stray_offset: AtomicU64,
    stray_access: AtomicU64,
}

impl WorkerStatus {
    pub const SIZE: usize = size_of::<Self>();

    /// Views the start of a shared mapping.
    pub fn of(mapping: &[u8]) -> &Self {
        assert!(mapping.len() >= Self::SIZE && mapping.as_ptr().cast::<Self>().is_aligned());
        // SAFETY: size and alignment were just checked, any bits are valid atomics, and both
        // processes map these bytes writable and touch them only through this type.
        unsafe { &*mapping.as_ptr().cast() }
    }

    /// Starts a phase, and with it a fresh time limit.
    pub fn enter(&self, phase: Phase) {
        let launches = match phase {
            Phase::Preparing => 0,
            Phase::Starting => STARTING,
            Phase::Running(launches) => launches.into(),
        };
        self.launches.store(launches, SeqCst);
        self.phases.fetch_add(1, SeqCst);
    }

    /// The phase, and a number that changes with each [`Self::enter`].
    pub fn phase(&self) -> (Phase, u64) {
        let phases = self.phases.load(SeqCst);
        let phase = match self.launches.load(SeqCst) {
            0 => Phase::Preparing,
            STARTING => Phase::Starting,
            launches => Phase::Running(launches as u32),
        };
        (phase, phases)
    }

    pub fn set_job(&self, job: usize) {
        self.job.store(job as u64, SeqCst);
        self.set_launch(0);
    }

    pub fn set_launch(&self, launch: usize) {
        self.launch.store(launch as u64, SeqCst);
    }

    pub fn position(&self) -> Position {
        Position { job: self.job.load(SeqCst) as usize, launch: self.launch.load(SeqCst) as usize }
    }

    /// Asks for a batch of samples to end early.
    pub fn set_stop(&self, stop: bool) {
        self.stop.store(stop.into(), SeqCst);
    }

    pub fn should_stop(&self) -> bool {
        self.stop.load(SeqCst) != 0
    }

    /// Keeps the first stray access of a launch. Safe in a signal handler.
    #[cfg(unix)]
    pub fn note_stray(&self, buffer: usize, offset: i64, access: Access) {
        if self.stray_buffer.compare_exchange(0, buffer as u64 + 1, SeqCst, SeqCst).is_ok() {
            self.stray_offset.store(offset as u64, SeqCst);
            self.stray_access.store(access as u64, SeqCst);
        }
    }

    pub fn take_stray(&self) -> Option<Overrun> {
        let buffer = self.stray_buffer.swap(0, SeqCst).checked_sub(1)? as usize;
        let offset = self.stray_offset.load(SeqCst) as i64;
        let access =
            *[Access::Write, Access::Read, Access::Unknown].get(self.stray_access.load(SeqCst) as usize)?;
        Some(Overrun { buffer, access, nearest: offset, highest: offset })
    }
}
