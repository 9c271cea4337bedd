//! All that the rest of clplay asks of a worker.

use std::time::Duration;

use super::WorkerError;
use crate::device::protocol::{Phase, Reply, Request};
use crate::host::Cancel;

/// Serves requests for one device, one at a time and in order.
pub trait Worker: Send {
    /// Sends a request whose reply nobody will wait for.
    fn post(&mut self, request: Request);

    /// Sends a request once the earlier ones are done, and waits for its reply.
    fn call(&mut self, request: Request, limits: Limits, cancel: &Cancel) -> Result<Answer, WorkerError>;

    /// Whether all requests are done, which it tells without waiting. An error means that the worker
    /// is of no more use.
    fn is_idle(&mut self, limits: Limits) -> Result<bool, WorkerError>;
}

/// How long a worker may stay in one phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub launch: Duration,
    /// For starting, compiling and moving data.
    pub other: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { launch: Duration::from_secs(10), other: Duration::from_secs(120) }
    }
}

impl Limits {
    pub(super) fn of(self, phase: Phase) -> Duration {
        match phase {
            Phase::Running(launches) => self.launch.saturating_mul(launches),
            Phase::Preparing | Phase::Starting => self.other,
        }
    }
}

pub struct Answer {
    pub reply: Reply,
    pub printed: String,
}
