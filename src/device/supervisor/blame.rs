//! Tells the failures that are the machine's from those of a kernel or a driver.
//!
//! A fault of the machine takes the blame only where the driver has failed in a way that points to it. So a kernel
//! that crashes on a full disk has still crashed. The ways and the words are those seen of PoCL 3.1 and 7, and of
//! the Clang and `ld` that they run.

use std::path::Path;

use super::runtime::POCL_CACHE;
use super::{Answer, ExitCause, WorkerExit};
use crate::device::cache;
use crate::device::protocol::{Built, DriverError, Meaning, Reply};
use crate::host::MachineFault;

/// Less than any build takes, so that no kernel that has run gets this excuse.
const ROOM_TO_LINK: usize = 256 << 10;
const NO_SPACE: [&str; 2] = ["No space left on device", "Disk quota exceeded"];
const TOO_LARGE: [&str; 2] = ["File too large", "File size limit exceeded"];

/// `folder` is the worker's own.
pub fn of_exit(exit: &WorkerExit, folder: &Path) -> Option<MachineFault> {
    match exit.cause {
        #[cfg(unix)]
        ExitCause::Signal(libc::SIGXFSZ) => MachineFault::of_file_size(),
        // A kernel can end its process by a fault, but cannot ask it to quit.
        ExitCause::Aborted | ExitCause::Status(_) if exit.stray.is_none() => {
            of_last_words(&exit.printed, folder)
        }
        _ => None,
    }
}

fn of_last_words(printed: &str, folder: &Path) -> Option<MachineFault> {
    let named = if says(printed, &NO_SPACE) {
        // By now the driver or another worker may have freed the space.
        Some(MachineFault::Full)
    } else if says(printed, &TOO_LARGE) {
        MachineFault::of_file_size()
    } else if printed.contains("dlopen(") {
        MachineFault::of_loading(folder)
    } else {
        of_link(printed)
    };
    // PoCL asserts, without naming the cause, when it cannot make a folder.
    let room = if printed.contains("Final linking") { ROOM_TO_LINK } else { 0 };
    named.or_else(|| MachineFault::of_room(folder, room))
}

/// For a worker that lives on.
pub fn of_answer(answer: &Answer, folder: &Path) -> Option<MachineFault> {
    match &answer.reply {
        Reply::Built(built) => of_build(built, folder),
        Reply::Failed(DriverError::Call { meaning: Meaning::KernelFaulted, .. }) => {
            of_fault(&answer.printed, folder)
        }
        _ => None,
    }
}

/// PoCL fails a build without a word if it cannot make a file.
fn of_build(built: &Built, folder: &Path) -> Option<MachineFault> {
    let is_unexplained = built.failure.as_deref()? == "CL_BUILD_PROGRAM_FAILURE"
        && !built.log.to_lowercase().contains("error");
    let is_suspect = is_unexplained || says(&built.log, &NO_SPACE) || says(&built.log, &TOO_LARGE);
    is_suspect.then(|| MachineFault::of_room(folder, MachineFault::ROOM_TO_BUILD))?
}

/// PoCL 7 fails a launch whose library it cannot make or load, as if the kernel had faulted.
fn of_fault(printed: &str, folder: &Path) -> Option<MachineFault> {
    let pocl = Some(folder.join(POCL_CACHE)).filter(|pocl| pocl.exists())?;
    of_link(printed)
        .or_else(|| cache::has_library(&pocl).then(|| MachineFault::of_loading(folder))?)
        .or_else(|| MachineFault::of_room(folder, ROOM_TO_LINK))
}

fn of_link(printed: &str) -> Option<MachineFault> {
    let (before, _) = printed.split_once("linker command failed")?;
    // As in `ld: cannot find -lm: No such file or directory`.
    let missing = before.split_once(": cannot find ").and_then(|(_, rest)| rest.split([':', '\n']).next());
    missing.map(|name| MachineFault::NoLibrary(name.to_owned())).or_else(MachineFault::of_linker)
}

fn says(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}
