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
#[cfg_attr(windows, allow(dead_code, reason = "it has no signals"))]
pub enum ExitCause {
    /// It was killed for passing this limit.
    Timeout(Duration),
    /// Someone else ended it, so the kernel may well be innocent.
    Killed,
    Aborted,
    Signal(i32),
    /// What Windows has in place of a signal.
    Exception(u32),
    Status(i32),
    Unknown,
}

/// The codes of Windows (ntstatus.h) for `abort` and other failed checks, and for a C++ exception
/// that nothing catches.
const FAIL_FAST: u32 = 0xC000_0409;
const UNCAUGHT: u32 = 0xE06D_7363;

fn describe_exception(code: u32) -> String {
    let what = match code {
        0xC000_0005 => "crashed with an access violation",
        0xC000_00FD => "crashed with a stack overflow",
        0xC000_0094 => "crashed on a division by zero",
        0xC000_008D..=0xC000_0093 | 0xC000_0095 => "crashed on an arithmetic fault",
        0xC000_001D | 0xC000_0096 => "crashed on an illegal instruction",
        0x8000_0002 => "crashed on a misaligned access",
        0x8000_0003 => "crashed on a trap",
        0xC000_0006 => "crashed on a page that could not be read in",
        0xC000_0374 => "crashed with a corrupted heap",
        FAIL_FAST => "made the driver abort or fail fast",
        UNCAUGHT => "made the driver throw an exception",
        _ => "crashed with an exception",
    };
    format!("{what} (0x{code:08X})")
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
        status.code().map_or(Self::Unknown, Self::of_code)
    }

    /// Only those of Windows go past 255.
    fn of_code(code: i32) -> Self {
        match code as u32 {
            // By Ctrl-C, by a shutdown, and twice for lack of memory.
            0xC000_013A | 0x4001_0004 | 0xC000_0017 | 0xC000_012D => Self::Killed,
            exception @ 0x8000_0000..0xF000_0000 => Self::Exception(exception),
            _ => Self::Status(code),
        }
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
            Self::Exception(code) => describe_exception(code),
            Self::Status(code) => format!("made the driver exit with status {code}"),
            Self::Unknown => "crashed".into(),
        }
    }
}

impl WorkerExit {
    /// The driver's reason for aborting or exiting. Before any other end, the last line is the kernel's.
    pub fn driver_message(&self) -> Option<String> {
        use ExitCause::{Aborted, Exception, Status, Unknown};
        if !matches!(self.cause, Aborted | Exception(FAIL_FAST | UNCAUGHT) | Status(_) | Unknown) {
            return None;
        }
        // LLVM follows the reason with this plea and a stack dump.
        let before_dump = self.printed.split("PLEASE submit a bug report").next()?;
        let line = before_dump.lines().map(str::trim).rfind(|line| !line.is_empty())?;
        Some(line.chars().take(300).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_of_windows_are_told_like_their_signals() {
        let told = |code: u32| {
            let exit = WorkerExit {
                cause: ExitCause::of_code(code as i32),
                phase: Phase::Running(1),
                position: Position::default(),
                stray: None,
                printed: "last words".into(),
            };
            (exit.cause.describe(), exit.driver_message().is_some())
        };
        for (code, words, has_reason) in [
            (0xC000_0005, "crashed with an access violation (0xC0000005)", false),
            (0xC000_00FD, "crashed with a stack overflow (0xC00000FD)", false),
            (0xC000_0094, "crashed on a division by zero (0xC0000094)", false),
            (0xC000_0409, "made the driver abort or fail fast (0xC0000409)", true),
            (0xC000_0008, "crashed with an exception (0xC0000008)", false),
            (0xC000_013A, "was killed from outside, perhaps for lack of memory", false),
            (u32::MAX, "made the driver exit with status -1", true),
        ] {
            assert_eq!(told(code), (words.to_owned(), has_reason));
        }
    }
}
