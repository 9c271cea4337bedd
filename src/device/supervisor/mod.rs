//! Starts, times out and reaps workers, and finds the runtimes and devices that they serve.

mod advice;
mod blame;
mod catalog;
mod error;
mod mesa;
mod output;
mod process;
mod runtime;
mod worker;

pub use advice::{Package, install_command};
pub use catalog::{Catalog, Choice, Entry};
pub use error::{ExitCause, WorkerError, WorkerExit};
pub use process::WorkerProcess;
pub use runtime::Runtime;
pub use worker::{Answer, Limits, Worker};
