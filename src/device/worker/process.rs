//! The worker as a process: its pipes, and its end.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use crate::device::protocol::{self, Reply, Request};

pub struct Link {
    requests: Receiver<Request>,
    replies: File,
}

impl Link {
    pub fn open(scratch: &Path) -> io::Result<Self> {
        let replies = take_stdout()?;
        be_expendable();
        let (sender, requests) = channel();
        let scratch = scratch.to_owned();
        let lock = File::open(scratch.join(protocol::SCRATCH_LOCK)).and_then(|lock| {
            lock.lock_shared()?;
            Ok(lock)
        });
        // Its own thread, so that the parent's death is noticed during an endless kernel too.
        std::thread::spawn(move || {
            let mut has_served = false;
            while let Ok(request) = protocol::receive(&mut io::stdin().lock()) {
                has_served = sender.send(request).is_ok();
            }
            if has_served {
                start_again();
            }
            drop(lock);
            leave(scratch)
        });
        Ok(Self { requests, replies })
    }

    pub fn next_request(&self) -> Request {
        self.requests.recv().expect("the reading thread ends the process before it drops its sender")
    }

    /// A failure means that the parent is gone, which the reading thread deals with.
    pub fn reply(&mut self, reply: &Reply) {
        // SAFETY: a null stream flushes all of C's, where some runtimes keep `printf` output.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        let _ = io::stderr().write_all(protocol::END_OF_OUTPUT);
        let _ = protocol::send(&mut self.replies, reply);
    }
}

/// Moves standard output aside for the replies. Kernels' `printf` then goes to standard error.
fn take_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let replies = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let replies = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and nothing has been written to standard output.
    if unsafe { libc::dup2(2, 1) } < 0 { Err(io::Error::last_os_error()) } else { Ok(replies.into()) }
}

/// A crash leaves no core file, and when memory runs out the system ends this process first.
fn be_expendable() {
    // SAFETY: the limit is a valid value that lives through the call.
    #[cfg(unix)]
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
    };
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
}

/// A driver aborts when its files vanish, or makes them again. Becoming a new worker ends its threads,
/// and that one finds its input closed and cleans up. This returns only if it fails.
fn start_again() {
    #[cfg(unix)]
    if let Ok(program) = std::env::current_exe() {
        use std::os::unix::process::CommandExt;
        let _ = std::process::Command::new(program).args(std::env::args_os().skip(1)).exec();
    }
}

/// The parent died without cleaning up, so this does it.
fn leave(scratch: PathBuf) -> ! {
    // Waits until the other workers' drivers have ended too.
    let _ = File::open(scratch.join(protocol::SCRATCH_LOCK)).and_then(|lock| lock.lock());
    let is_ours =
        scratch.file_name().is_some_and(|name| name.to_string_lossy().starts_with(protocol::SCRATCH_PREFIX));
    // A linker that the driver started may be adding files meanwhile.
    for _ in 0..10 {
        if !is_ours || std::fs::remove_dir_all(&scratch).is_ok() || !scratch.exists() {
            break;
        }
    }
    // SAFETY: neither call touches memory. The supervisor made this process the leader of a group
    // of its own, which also holds any linker that the driver started.
    unsafe {
        #[cfg(unix)]
        libc::killpg(libc::getpid(), libc::SIGKILL);
        libc::_exit(0)
    }
}
