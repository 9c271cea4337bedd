//! Why a request failed while its worker lived on.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::Halt;
use crate::host::MachineFault;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DriverError {
    NoLoader(String),
    NoPlatform,
    /// The names of the platforms, none of which has a device.
    NoDevice(Vec<String>),
    /// An OpenCL call failed with the code of this name.
    Call {
        function: String,
        code: String,
        meaning: Meaning,
    },
    /// A program that was needed did not build.
    Build {
        code: String,
        log: String,
    },
    /// The steps of a job that is being timed have stopped early.
    Halted(Halt),
    /// The device has no pointer to this byte of the buffer, but only to multiples of `alignment`.
    Misaligned {
        buffer: usize,
        offset: usize,
        alignment: usize,
    },
    /// The operating system's words for it.
    OutOfMemory(String),
    System(String),
    /// It may have ended the worker.
    Machine(MachineFault),
}

/// What a failed call says about the user's run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    UnsupportedImage,
    OutOfMemory,
    LaunchRefused,
    KernelFaulted,
    Unknown,
}

impl From<io::Error> for DriverError {
    fn from(error: io::Error) -> Self {
        if let Some(fault) = MachineFault::behind(&error) {
            return Self::Machine(fault);
        }
        match error.kind() {
            io::ErrorKind::OutOfMemory => Self::OutOfMemory(error.to_string()),
            _ => Self::System(error.to_string()),
        }
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoLoader(_) | Self::NoPlatform | Self::NoDevice(_) => {
                f.write_str("OpenCL is no longer available")
            }
            Self::Call { function, code, .. } => write!(f, "{function} failed with {code}"),
            Self::Build { code, log } => write!(f, "the build failed ({code}): {log}"),
            Self::Halted(_) => f.write_str("the steps have stopped early"),
            Self::Misaligned { alignment, .. } => {
                write!(f, "a pointer is not a multiple of {alignment} bytes into its buffer")
            }
            Self::Machine(fault) => fault.fmt(f),
            Self::OutOfMemory(cause) | Self::System(cause) => f.write_str(cause),
        }
    }
}
