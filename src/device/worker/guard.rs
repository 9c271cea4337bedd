//! Buffers for CPU devices that lie between pages which no one may touch.
//!
//! A stray access faults. The handler notes the address, opens that one page and lets the kernel go
//! on, so an overrun corrupts nothing and does not cost the warm worker.

use std::ffi::c_void;
use std::io;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::SeqCst};

use crate::device::protocol::{Access, WorkerStatus};

/// Address space on either side: enough for any 32-bit index of 4-byte elements. The smaller size
/// serves where address space is limited.
const ZONES: [u64; 2] = [1 << 34, 1 << 20];
/// Stray pages in one launch before it is ended as a runaway.
const MAX_FAULTS: usize = 8192;
const MAX_WATCHED: usize = 1024;

/// For each buffer of the running job: its mapping's start and end, and its own start.
static WATCHED: [[AtomicUsize; 3]; MAX_WATCHED] = [const { [const { AtomicUsize::new(0) }; 3] }; MAX_WATCHED];
static FAULTS: [(AtomicUsize, AtomicU8); MAX_FAULTS] =
    [const { (AtomicUsize::new(0), AtomicU8::new(0)) }; MAX_FAULTS];
static FAULT_COUNT: AtomicUsize = AtomicUsize::new(0);
static PULSE: OnceLock<&'static WorkerStatus> = OnceLock::new();

pub fn page_size() -> usize {
    static SIZE: OnceLock<usize> = OnceLock::new();
    // SAFETY: `sysconf` only reads its argument.
    *SIZE.get_or_init(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize)
}

pub struct Region {
    base: *mut u8,
    zone: usize,
    /// The accessible bytes: whole pages.
    room: usize,
    /// Where the buffer lies in them.
    offset: usize,
    size: usize,
}

impl Region {
    /// The buffer starts at the guard before it.
    pub fn new(size: usize) -> io::Result<Self> {
        let room = size.next_multiple_of(page_size());
        let reserve = |zone: usize| {
            // SAFETY: a new anonymous mapping overlaps nothing.
            let base = unsafe {
                libc::mmap(
                    null_mut(),
                    room + 2 * zone,
                    libc::PROT_NONE,
                    libc::MAP_PRIVATE | libc::MAP_ANON,
                    -1,
                    0,
                )
            };
            (base != libc::MAP_FAILED).then(|| Self { base: base.cast(), zone, room, offset: 0, size })
        };
        let region = ZONES
            .into_iter()
            .filter_map(|zone| usize::try_from(zone).ok())
            .find_map(reserve)
            .ok_or_else(io::Error::last_os_error)?;
        // SAFETY: the range lies inside the mapping just made.
        match unsafe { libc::mprotect(region.start().cast(), room, libc::PROT_READ | libc::PROT_WRITE) } {
            0 => Ok(region),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.base.wrapping_add(self.zone + self.offset)
    }

    /// Puts the buffer against the guard after it, as near as `alignment` allows, or else against
    /// the one before it. Returns whether it moved.
    pub fn place(&mut self, flush_alignment: Option<usize>) -> bool {
        let offset = flush_alignment.map_or(0, |alignment| (self.room - self.size) / alignment * alignment);
        std::mem::replace(&mut self.offset, offset) != offset
    }

    /// The accessible bytes before and after the buffer. No kernel may be running.
    pub fn slack(&mut self) -> [&mut [u8]; 2] {
        let after = self.room - self.offset - self.size;
        // SAFETY: both ranges are mapped writable, and lie outside the buffer that the driver knows.
        unsafe {
            [
                std::slice::from_raw_parts_mut(self.start().sub(self.offset), self.offset),
                std::slice::from_raw_parts_mut(self.start().add(self.size), after),
            ]
        }
    }

    fn bounds(&self) -> [usize; 3] {
        [self.base as usize, self.base as usize + self.room + 2 * self.zone, self.start() as usize]
    }

    /// The stray accesses since [`watch`], as offsets from the buffer's start.
    pub fn faults(&self) -> Vec<(Access, i64)> {
        let [low, high, start] = self.bounds();
        let noted = FAULTS
            .iter()
            .take(FAULT_COUNT.load(SeqCst))
            .map(|(address, access)| (address.load(SeqCst), access.load(SeqCst)));
        let access_of = |code: u8| [Access::Write, Access::Read, Access::Unknown][usize::from(code)];
        noted
            .filter(|(address, _)| (low..high).contains(address))
            .map(|(address, access)| (access_of(access), address.wrapping_sub(start) as i64))
            .collect()
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and the buffer over it was released first.
        unsafe { libc::munmap(self.base.cast(), self.room + 2 * self.zone) };
    }
}

/// Catches faults around these regions, one per buffer, until the next call.
pub fn watch<'a>(regions: impl Iterator<Item = Option<&'a Region>>, status: &'static WorkerStatus) {
    PULSE.get_or_init(|| status);
    page_size();
    FAULT_COUNT.store(0, SeqCst);
    let mut regions = regions.fuse();
    for watched in &WATCHED {
        let bounds = regions.next().flatten().map_or([0; 3], Region::bounds);
        watched.iter().zip(bounds).for_each(|(cell, bound)| cell.store(bound, SeqCst));
    }
    // Installed each time, because compilers install handlers of their own.
    // SAFETY: a zeroed `sigaction` is valid, and the handler has the form that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

/// Uses only atomics and plain system calls, as a signal handler must.
extern "C" fn on_fault(signal: i32, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `siginfo_t`.
    let address = unsafe { (*info).si_addr() } as usize;
    let buffer =
        WATCHED.iter().position(|[low, high, _]| (low.load(SeqCst)..high.load(SeqCst)).contains(&address));
    if let (Some(buffer), Some(status)) = (buffer, PULSE.get()) {
        let access = access_of(context);
        status.note_stray(buffer, address.wrapping_sub(WATCHED[buffer][2].load(SeqCst)) as i64, access);
        if let Some(fault) = FAULTS.get(FAULT_COUNT.fetch_add(1, SeqCst)) {
            fault.0.store(address, SeqCst);
            fault.1.store(access as u8, SeqCst);
            // A page opened for reading faults again if it is also written.
            let protection =
                if access == Access::Read { libc::PROT_READ } else { libc::PROT_READ | libc::PROT_WRITE };
            // SAFETY: the page belongs to a watched region's guard zone, which holds nothing.
            if unsafe {
                libc::mprotect((address & !(page_size() - 1)) as *mut c_void, page_size(), protection)
            } == 0
            {
                return;
            }
        }
    }
    // SAFETY: with the default action back, the signal ends the process as it would have.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn access_of(context: *mut c_void) -> Access {
    const WAS_WRITE: i64 = 2;
    // SAFETY: the system passes a valid `ucontext_t` to a handler installed with SA_SIGINFO.
    let error = unsafe { (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_ERR as usize] };
    if error & WAS_WRITE == 0 { Access::Read } else { Access::Write }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn access_of(_: *mut c_void) -> Access {
    Access::Unknown
}
