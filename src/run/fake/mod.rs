//! A device that is no more than some Rust closures, with exact times and faults on cue.
//!
//! It stands in for the worker process alone. Pools, leases and all of `run` are the real ones.

mod device;
mod examiner;
mod kernel;
mod rig;

pub use device::{Call, FakeDevice};
pub use kernel::{Item, Kernel, Macros};
pub use rig::Rig;
