//! Maps large shared files in huge pages, which Linux gives to shared memory only when asked.
//!
//! In pages of 4 KiB, handing out and mapping a buffer costs more than filling or reading it. Every
//! request here is advice: where it is refused, pages fault in as usual.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};

use memmap2::{Mmap, MmapMut, MmapOptions};
use rayon::prelude::*;

const HUGE_PAGE: usize = 2 << 20;

/// A file's bytes. A huge page can be mapped only at a multiple of its size, so that is where they start.
#[derive(Debug)]
pub struct Mapping<M> {
    map: M,
    start: usize,
    len: usize,
}

pub type ReadMapping = Mapping<Mmap>;
pub type WriteMapping = Mapping<MmapMut>;

impl ReadMapping {
    /// # Safety
    /// The file keeps its `len` bytes, and nobody writes to those that are being read.
    pub unsafe fn of(file: &File, len: usize) -> io::Result<Self> {
        // SAFETY: the caller's promise. Bytes past the file's end are never touched.
        let map = unsafe { MmapOptions::new().len(len + slack(len)).map(file)? };
        Self::aligned(map, file, len, false)
    }
}

impl WriteMapping {
    /// # Safety
    /// The file keeps its `len` bytes, and nobody else writes to those that are in use.
    pub unsafe fn of(file: &File, len: usize) -> io::Result<Self> {
        // SAFETY: the caller's promise. Bytes past the file's end are never touched.
        let map = unsafe { MmapOptions::new().len(len + slack(len)).map_mut(file)? };
        Self::aligned(map, file, len, true)
    }

    /// Zeros for this process alone.
    pub fn private(len: usize) -> io::Result<Self> {
        Ok(Self { map: MmapMut::map_anon(len)?, start: 0, len })
    }

    /// Call before all bytes are written.
    pub fn prepare_to_write(&mut self) {
        self.par_chunks(HUGE_PAGE).for_each(system::allocate);
    }

    /// Call before a pass over bytes that another process wrote.
    pub fn prepare_to_read(&self) {
        self.par_chunks(4 * HUGE_PAGE).for_each(system::map_at_once);
    }
}

/// The room that it takes to move a mapping to a huge page's edge.
fn slack(len: usize) -> usize {
    if cfg!(target_os = "linux") && len >= HUGE_PAGE { HUGE_PAGE } else { 0 }
}

impl<M: Deref<Target = [u8]>> Mapping<M> {
    fn aligned(map: M, file: &File, len: usize, is_writable: bool) -> io::Result<Self> {
        let start = if slack(len) > 0 { map.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
        if start > 0 {
            // SAFETY: the range lies within `map`, which nothing has borrowed yet, and goes when that does.
            unsafe { system::map_over(map.as_ptr().add(start), len, file, is_writable)? };
        }
        Ok(Self { map, start, len })
    }
}

impl<M: Deref<Target = [u8]>> Deref for Mapping<M> {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.map[self.start..][..self.len]
    }
}

impl DerefMut for WriteMapping {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.map[self.start..][..self.len]
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;

    /// From Linux 6.1 on. The `libc` crate has it only for glibc.
    const MADV_COLLAPSE: i32 = 25;

    /// # Safety
    /// The caller owns the `len` bytes at `start`, and holds no reference to them.
    pub unsafe fn map_over(start: *const u8, len: usize, file: &File, is_writable: bool) -> io::Result<()> {
        let access = if is_writable { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_READ };
        let flags = libc::MAP_SHARED | libc::MAP_FIXED;
        // SAFETY: the caller's promise.
        match unsafe { libc::mmap(start.cast_mut().cast(), len, access, flags, file.as_raw_fd(), 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    pub fn allocate(bytes: &[u8]) {
        // A huge page is made only where at least one small page exists.
        let is_huge = bytes.len() == super::HUGE_PAGE
            && advise(&bytes[..1], libc::MADV_POPULATE_WRITE)
            && advise(bytes, MADV_COLLAPSE);
        if !is_huge {
            advise(bytes, libc::MADV_POPULATE_WRITE);
        }
    }

    pub fn map_at_once(bytes: &[u8]) {
        advise(bytes, libc::MADV_POPULATE_READ);
    }

    /// `bytes` start at a page's edge. Returns whether the advice was taken.
    fn advise(bytes: &[u8], advice: i32) -> bool {
        // SAFETY: the range is mapped, and none of the advice given here changes its contents.
        unsafe { libc::madvise(bytes.as_ptr().cast_mut().cast(), bytes.len(), advice) == 0 }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub unsafe fn map_over(_: *const u8, _: usize, _: &std::fs::File, _: bool) -> std::io::Result<()> {
        unreachable!("only Linux leaves room to move a mapping")
    }

    pub fn allocate(_: &[u8]) {}

    pub fn map_at_once(_: &[u8]) {}
}
