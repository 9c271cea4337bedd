//! Starts, times out and reaps workers, and finds the runtimes and devices that they serve.

mod advice;
mod catalog;
mod fault;
mod output;
mod runtime;
mod scratch;
mod worker;

pub use advice::{Package, install_command};
pub use catalog::{Catalog, Choice, Entry};
pub use fault::{Death, Fault};
pub use runtime::Runtime;
pub use scratch::Scratch;
pub use worker::{Answer, Limits, Worker};
