//! What the main process and a worker say to each other. Both are the same binary, so nothing here
//! needs a version.

mod clock;
mod deferred;
mod device;
mod error;
mod job;
mod message;
mod source;
mod status;
mod steps;
mod values;
mod walk;

pub use clock::{Clock, Flaw};
pub use deferred::{Allowed, Halt, HaltCause, StepFormula, Target};
pub use device::{DeviceInfo, DeviceKind, Feature, Obstacle};
pub use error::{DriverError, Meaning};
pub use job::{Buffer, Channel, ImageFormat, ImageKind, Job, Memory};
pub use message::{
    Access, Binary, Built, Effect, Event, EventKind, Executed, Execution, Inspection, KernelInfo, Overrun,
    ParamInfo, Reply, Request, Sample, Space, receive, send,
};
pub use source::{Internal, Source, Text};
pub use status::{Phase, Position, WorkerStatus};
pub use steps::{
    Argument, Launch, Loop, Origin, Repeat, Sampler, Step, Swaps, Transfer, are_fixed, commands,
    for_each_command, outline, relaunch,
};
pub use values::Values;
pub use walk::{Machine, State, Stop, follow};

/// The first argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__worker";

/// Ends what a worker printed while it served one request.
pub const END_OF_OUTPUT: &[u8] = b"\0\x1eclplay\x1e\0";

/// Names an OpenCL library to load in place of the system's loader.
pub const LIBRARY_VARIABLE: &str = "CLPLAY_OPENCL_LIBRARY";

/// Names the folder of PoCL's own cache.
pub const POCL_CACHE_VARIABLE: &str = "POCL_CACHE_DIR";

/// What an output holds before the verified launch: -4.3e8 as a float, which no one expects.
pub const MARKER: u8 = 0xcd;
/// What it holds before the second: small as a float, so that `out[i] += x` cannot absorb `x`.
pub const OTHER_MARKER: u8 = 0x3b;

/// The bytes around a buffer, in the verified launch and in the second.
pub const CANARY: u8 = 0xa5;
pub const OTHER_CANARY: u8 = 0x5a;
