//! Looks further into a variant or a device than a run does: Oclgrind, generated code, and peaks.

pub mod check;
pub mod code;
pub mod debug;
mod doubts;
pub mod oclgrind;
mod peak;
pub mod profile;
pub mod replay;
mod rewrite;
mod trace;

pub use peak::Peaks;
pub use trace::choose_local_sizes;
