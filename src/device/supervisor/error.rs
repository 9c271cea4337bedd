//! The ways in which a request to a worker can come to nothing.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use crate::device::protocol::{DriverError, Overrun, Phase, Position};

#[derive(Clone, Debug)]
pub enum WorkerError {
    /// Nobody wants the answer any more.
    Cancelled,
    /// The worker lives, but the request failed at this position.
    Driver(DriverError, Position),
    Died(Box<WorkerExit>),
}

impl WorkerError {
    pub fn position(&self) -> Position {
        match self {
            Self::Cancelled => Position::default(),
            Self::Driver(_, position) => *position,
            Self::Died(exit) => exit.position,
        }
    }
}

impl From<DriverError> for WorkerError {
    fn from(error: DriverError) -> Self {
        Self::Driver(error, Position::default())
    }
}

impl From<io::Error> for WorkerError {
    fn from(error: io::Error) -> Self {
        DriverError::from(error).into()
    }
}

/// How a worker's process ended, and what it was doing.
#[derive(Clone, Debug)]
pub struct WorkerExit {
    pub cause: ExitCause,
    pub phase: Phase,
    pub position: Position,
    pub stray: Option<Overrun>,
    pub printed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitCause {
    /// It was killed for passing this limit.
    Timeout(Duration),
    /// Someone else ended it, so the kernel may well be innocent.
    Killed,
    Aborted,
    Signal(i32),
    Status(i32),
    Unknown,
}

impl ExitCause {
    pub(super) fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return match signal {
                libc::SIGHUP | libc::SIGINT | libc::SIGKILL | libc::SIGTERM => Self::Killed,
                libc::SIGABRT => Self::Aborted,
                _ => Self::Signal(signal),
            };
        }
        status.code().map_or(Self::Unknown, Self::Status)
    }

    pub fn is_timeout(self) -> bool {
        matches!(self, Self::Timeout(_))
    }

    /// Completes "the kernel …".
    pub fn describe(self) -> String {
        match self {
            Self::Timeout(limit) => format!("did not finish within {} s", limit.as_secs_f64()),
            Self::Killed => "was killed from outside, perhaps for lack of memory".into(),
            Self::Aborted => "made the driver abort (SIGABRT)".into(),
            Self::Signal(libc::SIGSEGV) => "crashed with a segmentation fault (SIGSEGV)".into(),
            Self::Signal(libc::SIGILL) => "crashed on an illegal instruction (SIGILL)".into(),
            Self::Signal(libc::SIGFPE) => "crashed on an arithmetic fault (SIGFPE)".into(),
            Self::Signal(signal) => format!("crashed with signal {signal}"),
            Self::Status(code) => format!("made the driver exit with status {code}"),
            Self::Unknown => "crashed".into(),
        }
    }
}

impl WorkerExit {
    /// The driver's reason for aborting or exiting. Before any other end, the last line is the kernel's.
    pub fn driver_message(&self) -> Option<String> {
        if matches!(self.cause, ExitCause::Timeout(_) | ExitCause::Killed | ExitCause::Signal(_)) {
            return None;
        }
        // LLVM follows the reason with this plea and a stack dump.
        let before_dump = self.printed.split("PLEASE submit a bug report").next()?;
        let line = before_dump.lines().map(str::trim).rfind(|line| !line.is_empty())?;
        Some(line.chars().take(300).collect())
    }
}
