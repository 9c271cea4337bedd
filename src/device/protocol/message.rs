//! Requests and replies. Each request gets exactly one reply.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CANARY, Clock, DeviceInfo, DriverError, Halt, Job, Source};
use crate::data::{LaneSet, SharedName};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Names the worker's [`super::WorkerStatus`]; answered with the runtime's devices.
    Hello(SharedName),
    /// Picks a device by its position in that list.
    Open {
        position: usize,
        /// Where to keep compiled programs: in the first of these that can be written to.
        caches: Vec<PathBuf>,
    },
    Build(Source),
    /// Makes a program of each part of a built one: its kernels whose names end in the suffix.
    Split {
        whole: u64,
        parts: Vec<(u64, String)>,
    },
    /// Drops all programs but these.
    Keep(Vec<u64>),
    Execute(Box<Execution>),
    /// Prepares and warms up the jobs to be timed.
    PrepareTiming {
        jobs: Vec<Job>,
        cold: bool,
    },
    /// Times the prepared jobs, by position, in this order.
    Sample(Vec<usize>),
    /// The program's binary.
    Binary(u64),
    /// The device's clock. A worker checks it after its first launch, or when it is asked before that.
    Clock,
    /// Spares it that check, so that all workers of a device keep the same time.
    UseClock(Clock),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Devices(Vec<DeviceInfo>),
    Built(Built),
    Executed(Executed),
    Samples(Vec<Sample>),
    Binary(Binary),
    Clock(Clock),
    Failed(DriverError),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Built {
    /// `None` if it built; else the name of the error.
    pub failure: Option<String>,
    pub log: String,
    pub kernels: Vec<KernelInfo>,
    /// What the compile took, however long ago.
    pub ns: u64,
    pub is_from_cache: bool,
    /// The text that a log from the cache is about. Its comments and layout may have changed since.
    pub logged_text: Option<String>,
}

/// Words of the warnings that an edit to comments or layout alone can mend.
const LAYOUT_WORDS: [&str; 7] =
    ["comment", "empty body", "indentation", "newline", "whitespace", "trigraph", "as compound assignment"];

impl Built {
    /// If so, the log holds only for the very text that was compiled.
    pub fn warns_of_layout(&self) -> bool {
        let mut warnings = self.log.lines().filter(|line| line.contains("warning"));
        warnings.any(|line| LAYOUT_WORDS.iter().any(|words| line.contains(words)))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Binary {
    pub bytes: Vec<u8>,
    /// Where PoCL has the machine code, for as long as the program is loaded.
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelInfo {
    pub name: String,
    /// What the driver calls it, if its headers have renamed it.
    pub driver_name: Option<String>,
    pub params: Vec<ParamInfo>,
    /// From `reqd_work_group_size`.
    pub required_group: Option<[usize; 3]>,
    pub max_group: usize,
    pub local_memory: u64,
    pub private_memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParamInfo {
    pub name: String,
    /// As the driver spells it, typedefs unresolved: `real*`.
    pub type_name: String,
    pub space: Space,
    /// Points at `const`, or is a `read_only` image.
    pub is_read_only: bool,
    pub is_pipe: bool,
}

/// One run of a job from freshly filled buffers, looked at closely.
#[derive(Debug, Serialize, Deserialize)]
pub struct Execution {
    pub job: Job,
    /// `None` leaves the buffers without contents untouched: uninitialized to a simulator, or as the
    /// worker's last job has left them.
    pub marker: Option<u8>,
    /// Whether to compare with the results of an earlier launch instead of storing new ones.
    pub is_repeat: bool,
    /// One per buffer.
    pub inspections: Vec<Inspection>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspection {
    /// Where the result goes, or the earlier one is. `None` skips the buffer.
    pub result: Option<SharedName>,
    /// On a repeat, where the result goes if it differs from the earlier one.
    pub other_result: Option<SharedName>,
    /// The byte that surrounds the buffer.
    pub canary: u8,
    /// Moves the buffer up against the guard page after it, keeping this alignment.
    pub flush_alignment: Option<usize>,
    /// Looks instead at the buffer that ends up with the name of this one, which may differ from run to run.
    pub final_name: Option<usize>,
}

impl Inspection {
    /// With the usual canary, and the buffer where it usually lies.
    pub fn new(result: Option<SharedName>) -> Self {
        Self { result, other_result: None, canary: CANARY, flush_alignment: None, final_name: None }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Executed {
    pub events: Vec<Event>,
    pub effects: Vec<Effect>,
    pub overruns: Vec<Overrun>,
    /// If the steps have stopped early, the rest is of the buffers as they were then.
    pub halt: Option<Halt>,
}

/// What a launch did to one buffer.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Effect {
    /// The result was stored, because it is an output or was changed.
    pub is_stored: bool,
    /// Lanes that still hold the marker, and on a repeat held it the first time too.
    pub marked: LaneSet,
    /// On a repeat: how many other lanes differ from the first time, and the first of them.
    pub differing: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    Write,
    Read,
    /// The processor does not tell which.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overrun {
    pub buffer: usize,
    pub access: Access,
    /// Bytes from the buffer's start to the stray access nearest to it; negative before it.
    pub nearest: i64,
    /// The same for the highest one seen. The kernel may have gone further still.
    pub highest: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    Upload,
    Kernel,
    /// A `fill` or a `copy`.
    Transfer,
    ReadBack,
}

impl EventKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Kernel => "kernel",
            Self::Transfer => "transfer",
            Self::ReadBack => "read-back",
        }
    }
}

/// An OpenCL event's profile, in nanoseconds by the device's [`Clock`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub name: String,
    pub queued: u64,
    pub submit: u64,
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    /// From the first command's start to the last one's end, by the device's [`Clock`].
    pub ns: u64,
    /// The same by the host's clock, with the cost of enqueueing and waiting.
    pub host_ns: u64,
    /// Time in each stage, if there are several launches.
    pub stages: Vec<u64>,
}

pub fn send(out: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let len = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&len.to_le_bytes());
    out.write_all(&frame).and_then(|()| out.flush())
}

pub fn receive<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let mut len = [0; 4];
    input.read_exact(&mut len)?;
    let mut body = Vec::new();
    input.take(u32::from_le_bytes(len).into()).read_to_end(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
