//! The temporary folder that holds all that drivers leave behind.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::device::protocol::{SCRATCH_LOCK, SCRATCH_PREFIX};

#[derive(Debug)]
pub struct Scratch {
    /// Locked for as long as this process lives, which tells a live folder from a dead one.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let parent = std::path::absolute(std::env::temp_dir())?;
        remove_abandoned(&parent);
        let folder = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(parent)?;
        // Locked before it gets its name, or another clplay could take it for abandoned.
        let lock = File::create_new(folder.path().join("new-lock"))?;
        if lock.try_lock_shared().is_ok() {
            fs::rename(folder.path().join("new-lock"), folder.path().join(SCRATCH_LOCK))?;
        }
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Folders stay only if clplay and all its workers were killed at once.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
            && File::open(entry.path().join(SCRATCH_LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
