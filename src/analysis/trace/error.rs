//! Why a variant has no trace.

use std::io;

use crate::build::first_error;
use crate::device::WorkerError;
use crate::device::protocol::DriverError;
use crate::diagnostic::{Diagnostic, Location};

#[derive(Debug)]
pub enum TraceError {
    /// clplay's parser has skipped a part of the kernel.
    Unreadable(Option<Location>),
    /// This jump crosses a barrier in a way that a guarded copy cannot keep in step.
    Tangled(Location),
    Worker(WorkerError),
    /// The traced run went outside its buffers.
    Strayed,
    /// It left this buffer other than the plain run did.
    Disagrees {
        buffer: String,
        is_unstable: bool,
    },
    TooLarge,
    /// The driver is known to get the copy wrong.
    Miscompiled,
}

impl From<WorkerError> for TraceError {
    fn from(error: WorkerError) -> Self {
        Self::Worker(error)
    }
}

impl From<io::Error> for TraceError {
    fn from(error: io::Error) -> Self {
        Self::Worker(error.into())
    }
}

const TRY_ELSEWHERE: &str = "try another device; the profile is the same on each";
const LOOK_FOR_RACES: &str = "look for a race or an uninitialized value with `clplay check`";

impl TraceError {
    pub fn into_warning(self) -> Diagnostic {
        let warning =
            |reason: String, hint: &str| Diagnostic::warning(format!("no profile, as {reason}")).hint(hint);
        match self {
            Self::Unreadable(at) => {
                warning("clplay cannot read all of the kernel".into(), "write this part in plain OpenCL C")
                    .at(at.as_ref())
            }
            Self::Tangled(at) => {
                warning("this jump crosses a barrier".into(), "use a loop or an `if`").at(&at)
            }
            Self::Worker(WorkerError::Driver(DriverError::Build { log, .. }, _)) => {
                warning("the instrumented copy does not build".into(), TRY_ELSEWHERE).aside(first_error(&log))
            }
            Self::Worker(WorkerError::Driver(DriverError::Machine(fault), _)) => {
                warning(fault.to_string(), &fault.fix())
            }
            Self::Worker(WorkerError::Driver(error, _)) => {
                warning(format!("the instrumented copy cannot run: {error}"), "use smaller buffers or groups")
            }
            Self::Worker(WorkerError::Died(exit)) => {
                let hint = if exit.cause.is_timeout() {
                    "use a smaller range, or raise --timeout"
                } else {
                    TRY_ELSEWHERE
                };
                warning(format!("the instrumented copy {}", exit.cause.describe()), hint)
            }
            Self::Worker(WorkerError::Cancelled) => warning("it was cancelled".into(), "run it again"),
            Self::Strayed => warning("the traced run went outside its buffers".into(), LOOK_FOR_RACES),
            Self::Disagrees { buffer, is_unstable: true } => warning(
                format!("`{buffer}` changes from one launch to the next"),
                "remove the race, or say `unordered` or `scratch` of a buffer that may differ",
            ),
            Self::Disagrees { buffer, .. } => warning(
                format!("the traced run left `{buffer}` other than the plain run did"),
                &format!(
                    "{LOOK_FOR_RACES}; if only rounding or order differs, state a `tolerance` or `unordered`; \
                     else the driver may be at fault, so try another device"
                ),
            ),
            Self::Miscompiled => {
                warning("this driver miscompiles the instrumented copy".into(), TRY_ELSEWHERE)
            }
            Self::TooLarge => {
                warning("the trace would take too much memory".into(), "use smaller groups or shorter loops")
            }
        }
    }
}
