//! The temporary folder that holds all that drivers leave behind, and how it is removed however clplay ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

const PREFIX: &str = "clplay-scratch-";
/// A file in the folder. Each process that uses the folder holds a shared lock on it, which tells a
/// live folder from a dead one.
const LOCK: &str = "lock";

#[derive(Debug)]
pub struct Scratch {
    lock: Option<File>,
    folder: PathBuf,
}

impl Scratch {
    /// A process has one at a time, for as long as anything holds it.
    pub fn shared() -> io::Result<Arc<Self>> {
        static LIVE: Mutex<Weak<Scratch>> = Mutex::new(Weak::new());
        let mut live = LIVE.lock();
        if let Some(scratch) = live.upgrade() {
            return Ok(scratch);
        }
        let scratch = Arc::new(Self::new_in(&std::path::absolute(std::env::temp_dir())?)?);
        *live = Arc::downgrade(&scratch);
        Ok(scratch)
    }

    fn new_in(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        // Locked before it gets its name, or another clplay could take it for abandoned.
        let lock = File::create_new(folder.path().join("new-lock"))?;
        if lock.try_lock_shared().is_ok() {
            fs::rename(folder.path().join("new-lock"), folder.path().join(LOCK))?;
        }
        Ok(Self { lock: Some(lock), folder: folder.keep() })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// For a worker: keeps other processes from removing the folder while the result lives.
    pub fn hold(folder: &Path) -> io::Result<File> {
        let lock = File::open(folder.join(LOCK))?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// For a worker whose parent has died: waits until no process holds the folder, and removes it.
    pub fn remove_when_free(folder: &Path) {
        if is_scratch(folder) {
            let _ = File::open(folder.join(LOCK)).and_then(|lock| lock.lock());
            remove_patiently(folder);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // An open file may keep Windows from removing its folder.
        self.lock = None;
        remove_patiently(&self.folder);
    }
}

fn is_scratch(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
}

/// Returns whether the folder is gone.
fn remove(folder: &Path) -> bool {
    let is_gone = fs::remove_dir_all(folder).is_ok() || !folder.exists();
    if !is_gone {
        // Without this file, no later clplay would finish the job.
        let _ = File::create_new(folder.join(LOCK));
    }
    is_gone
}

/// A linker that a driver started may still be adding files, and Windows keeps a library that is loaded.
fn remove_patiently(folder: &Path) {
    for _ in 0..25 {
        if remove(folder) {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Folders stay only if clplay was killed with all its workers, or while it had none.
fn remove_abandoned(parent: &Path) {
    for folder in fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if is_scratch(&folder) && File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&folder);
        }
    }
}
