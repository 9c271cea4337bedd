//! Memory that the main process and its workers both map, so that buffers cross without a copy
//! and outlive a crashed worker.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pages::{ReadMapping, WriteMapping};
use crate::host::MachineFault;

/// Bytes that one thread takes at a time.
const SHARE: usize = 1 << 20;

/// What another process needs to map the same bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedName {
    path: PathBuf,
    len: usize,
}

impl SharedName {
    pub fn map(&self) -> io::Result<ReadMapping> {
        // SAFETY: the creator never resizes the file, and no longer writes to bytes that it has
        // handed out for reading.
        unsafe { ReadMapping::of(&File::open(&self.path)?, self.len) }
    }

    pub fn map_mut(&self) -> io::Result<WriteMapping> {
        // SAFETY: the creator never resizes the file, and while it waits for a reply touches the
        // bytes only through atomics.
        unsafe { WriteMapping::of(&File::options().read(true).write(true).open(&self.path)?, self.len) }
    }
}

/// Zeroed bytes that cost no memory until they are touched.
#[derive(Debug)]
pub struct SharedBytes {
    map: WriteMapping,
    is_populated: AtomicBool,
    backing: Mutex<Option<(Backing, PathBuf)>>,
}

impl SharedBytes {
    pub fn new(len: usize) -> io::Result<Self> {
        let (backing, path) = backing()?;
        let file = File::options().read(true).write(true).open(&path)?;
        file.set_len(len as u64)
            .map_err(|error| MachineFault::behind(&error).map_or(error, io::Error::other))?;
        // SAFETY: the file is private to this process and its workers, which never resize it.
        let map = unsafe { WriteMapping::of(&file, len)? };
        Ok(Self { map, is_populated: AtomicBool::new(false), backing: Mutex::new(Some((backing, path))) })
    }

    /// Bytes for this process alone.
    pub fn private(bytes: &[u8]) -> io::Result<Self> {
        let mut own = Self::private_zeros(bytes.len())?;
        own.copy_from_slice(bytes);
        Ok(own)
    }

    pub fn private_zeros(len: usize) -> io::Result<Self> {
        let map = WriteMapping::private(len)?;
        Ok(Self { map, is_populated: AtomicBool::new(false), backing: Mutex::new(None) })
    }

    /// `None` for private bytes, and after [`Self::unshare`].
    pub fn name(&self) -> Option<SharedName> {
        self.backing.lock().as_ref().map(|(_, path)| SharedName { path: path.clone(), len: self.map.len() })
    }

    /// Keeps the bytes but frees their file descriptor, of which a process has few.
    pub fn unshare(&self) {
        *self.backing.lock() = None;
    }

    /// Call before all bytes are written.
    pub fn prepare_to_write(&mut self) {
        self.map.prepare_to_write();
        *self.is_populated.get_mut() = true;
    }

    /// Call before a pass over bytes that another process wrote.
    pub fn prepare_to_read(&self) {
        if self.len() > SHARE && !self.is_populated.swap(true, Ordering::Relaxed) {
            self.map.prepare_to_read();
        }
    }
}

#[cfg(target_os = "linux")]
type Backing = std::os::fd::OwnedFd;

/// An anonymous file: nothing is left behind however the process ends.
#[cfg(target_os = "linux")]
fn backing() -> io::Result<(Backing, PathBuf)> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name is a valid C string.
    let fd = unsafe { libc::memfd_create(c"clplay".as_ptr(), libc::MFD_CLOEXEC) };
    if fd < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new and owned by nothing else.
    Ok((unsafe { Backing::from_raw_fd(fd) }, format!("/proc/{}/fd/{fd}", std::process::id()).into()))
}

#[cfg(windows)]
type Backing = File;

/// A file that Windows deletes with its last handle, however the process ends.
#[cfg(windows)]
fn backing() -> io::Result<(Backing, PathBuf)> {
    use std::os::windows::fs::OpenOptionsExt;
    use windows_sys::Win32::Storage::FileSystem::{FILE_ATTRIBUTE_TEMPORARY, FILE_FLAG_DELETE_ON_CLOSE};

    let mut options = File::options();
    options.write(true).create_new(true);
    options.attributes(FILE_ATTRIBUTE_TEMPORARY).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    let mut builder = tempfile::Builder::new();
    let made = builder.prefix("clplay-buffer-").disable_cleanup(true).make(|path| options.open(path))?;
    let (file, path) = made.into_parts();
    Ok((file, path.to_path_buf()))
}

#[cfg(not(any(target_os = "linux", windows)))]
type Backing = (tempfile::TempPath, std::sync::Arc<crate::host::Scratch>);

/// A file in the workers' folder, which is removed however the process ends.
#[cfg(not(any(target_os = "linux", windows)))]
fn backing() -> io::Result<(Backing, PathBuf)> {
    let scratch = crate::host::Scratch::shared()?;
    let file = tempfile::NamedTempFile::with_prefix_in("buffer-", scratch.path())?.into_temp_path();
    let path = file.to_path_buf();
    Ok(((file, scratch), path))
}

impl Deref for SharedBytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl DerefMut for SharedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.map
    }
}

/// `a == b`, on all cores.
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.par_chunks(SHARE).zip(b.par_chunks(SHARE)).all(|(a, b)| a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_of_a_large_buffer_has_the_same_bytes() {
        let pattern: Vec<u8> = (0..251).cycle().take((5 << 20) + 3).collect();
        let mut bytes = SharedBytes::new(pattern.len()).unwrap();
        let name = bytes.name().unwrap();
        name.map_mut().unwrap().copy_from_slice(&pattern);
        bytes.prepare_to_write();
        assert!(*bytes == pattern && *name.map().unwrap() == pattern);
    }

    #[test]
    fn bytes_written_through_the_name_outlive_it() {
        let bytes = SharedBytes::new(3).unwrap();
        bytes.name().unwrap().map_mut().unwrap().copy_from_slice(b"abc");
        bytes.unshare();
        assert_eq!((&*bytes, bytes.name()), (&b"abc"[..], None));
    }
}
