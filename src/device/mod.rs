//! OpenCL devices, each reached through worker processes that may die at any time.
//!
//! `worker` is what runs inside such a process, `supervisor` starts and watches one, and
//! `protocol` is what the two say. The rest of clplay borrows a worker from a [`Pool`], which knows
//! it only as a [`Worker`], so tests can put a fake in its place.

mod cache;
mod lease;
mod pool;
pub mod protocol;
pub mod quiet;
mod quirks;
mod supervisor;
pub mod worker;

pub use cache::{Store as ProgramStore, Usage as StoreUsage};
pub use lease::WorkerLease;
pub use pool::{JointSource, Pool};
#[cfg(test)]
pub use supervisor::{Answer, Worker};
pub use supervisor::{
    Catalog, Choice, Entry, ExitCause, Limits, Package, Runtime, WorkerError, WorkerExit, WorkerProcess,
    install_command,
};
