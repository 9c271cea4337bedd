//! The ways in which a request can come to nothing.

use std::process::ExitStatus;
use std::time::Duration;

use crate::device::protocol::{DriverError, Overrun, Phase};

#[derive(Clone, Debug)]
pub enum WorkerError {
    /// Nobody wants the answer any more.
    Cancelled,
    /// The worker lives, but the job and step at this position failed.
    Refused(DriverError, (usize, usize)),
    Died(Box<WorkerExit>),
}

/// A worker's last moments.
#[derive(Clone, Debug)]
pub struct WorkerExit {
    /// The limit that it was killed for passing, if it was.
    pub timeout: Option<Duration>,
    pub status: Option<ExitStatus>,
    pub phase: Phase,
    /// The job and the step that it was at.
    pub position: (usize, usize),
    pub stray: Option<Overrun>,
    pub printed: String,
}

impl WorkerExit {
    pub fn signal(&self) -> Option<i32> {
        #[cfg(unix)]
        return std::os::unix::process::ExitStatusExt::signal(&self.status?);
        #[cfg(not(unix))]
        None
    }

    /// Whether someone else ended it, so that the kernel may well be innocent.
    pub fn is_from_outside(&self) -> bool {
        const HANG_UP_INTERRUPT_KILL_TERMINATE: [i32; 4] = [1, 2, 9, 15];
        self.timeout.is_none()
            && self.signal().is_some_and(|signal| HANG_UP_INTERRUPT_KILL_TERMINATE.contains(&signal))
    }

    /// Completes "the kernel …".
    pub fn cause(&self) -> String {
        match (self.timeout, self.signal(), self.status.and_then(|status| status.code())) {
            (Some(limit), ..) => format!("did not finish within {} s", limit.as_secs_f64()),
            _ if self.is_from_outside() => "was killed from outside, perhaps for lack of memory".into(),
            (_, Some(libc::SIGSEGV), _) => "crashed with a segmentation fault (SIGSEGV)".into(),
            (_, Some(libc::SIGILL), _) => "crashed on an illegal instruction (SIGILL)".into(),
            (_, Some(libc::SIGFPE), _) => "crashed on an arithmetic fault (SIGFPE)".into(),
            (_, Some(libc::SIGABRT), _) => "made the driver abort (SIGABRT)".into(),
            (_, Some(signal), _) => format!("crashed with signal {signal}"),
            (.., Some(code)) => format!("made the driver exit with status {code}"),
            _ => "crashed".into(),
        }
    }

    /// The driver's reason for aborting or exiting. Before any other end, the last line is the kernel's.
    pub fn last_words(&self) -> Option<String> {
        if self.timeout.is_some() || self.signal().is_some_and(|signal| signal != libc::SIGABRT) {
            return None;
        }
        // LLVM follows the reason with this plea and a stack dump.
        let before_dump = self.printed.split("PLEASE submit a bug report").next()?;
        let line = before_dump.lines().map(str::trim).rfind(|line| !line.is_empty())?;
        Some(line.chars().take(300).collect())
    }
}
