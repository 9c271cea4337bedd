//! The worker as a process: its pipes, and its end.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};

use crate::device::protocol::{self, Reply, Request};
use crate::host::Scratch;

pub struct Link {
    requests: Receiver<Request>,
    replies: File,
}

impl Link {
    pub fn open(scratch: &Path) -> io::Result<Self> {
        let replies = take_stdout()?;
        system::be_expendable();
        let (sender, requests) = channel();
        let scratch = scratch.to_owned();
        let hold = Scratch::hold(&scratch);
        // Its own thread, so that the parent's death is noticed during an endless kernel too.
        std::thread::spawn(move || {
            let mut has_served = false;
            while let Ok(request) = protocol::receive(&mut io::stdin().lock()) {
                has_served = sender.send(request).is_ok();
            }
            // The parent died without cleaning up, so this does it.
            if has_served {
                start_again();
            }
            drop(hold);
            Scratch::remove_when_free(&scratch);
            system::end()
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

/// A driver aborts when its files vanish, or makes them again. Becoming a new worker ends its threads,
/// and that one finds its input closed and cleans up. This returns only if it fails.
fn start_again() {
    if let Ok(program) = std::env::current_exe() {
        system::turn_into(Command::new(program).args(std::env::args_os().skip(1)));
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    /// A crash leaves no core file, and when memory runs out Linux ends this process first.
    pub fn be_expendable() {
        // SAFETY: the limit is a valid value that lives through the call.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        #[cfg(target_os = "linux")]
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    }

    pub fn turn_into(successor: &mut Command) {
        let _ = successor.exec();
    }

    pub fn end() -> ! {
        // SAFETY: neither call touches memory. The supervisor made this process the leader of a group
        // of its own, which also holds any linker that the driver started.
        unsafe {
            libc::killpg(libc::getpid(), libc::SIGKILL);
            libc::_exit(0)
        }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::CommandExt;
    use std::process::{Command, Stdio};
    use std::ptr::null;

    use windows_sys::Win32::System::Diagnostics::Debug::{
        SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
    };
    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
        JobObjectExtendedLimitInformation, SetInformationJobObject,
    };
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess,
    };

    /// A crash opens no dialog, and any linker that the driver starts ends with this process.
    pub fn be_expendable() {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let size = size_of_val(&limits) as u32;
        // SAFETY: `limits` has the type and the size given. The job's one handle stays open until the
        // process ends, and the calls refuse a null one.
        unsafe {
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            let job = CreateJobObjectW(null(), null());
            SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size);
            AssignProcessToJobObject(job, GetCurrentProcess());
        }
    }

    pub fn turn_into(successor: &mut Command) {
        successor.stdin(Stdio::null()).creation_flags(CREATE_BREAKAWAY_FROM_JOB | CREATE_NO_WINDOW);
        if successor.spawn().is_ok() {
            end();
        }
    }

    /// An ordinary exit calls into each library, and a driver may then wait for its kernel.
    pub fn end() -> ! {
        // SAFETY: the handle is always valid.
        unsafe { TerminateProcess(GetCurrentProcess(), 0) };
        std::process::abort()
    }
}
