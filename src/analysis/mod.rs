//! Looks further into a variant or a device than a run does: Oclgrind, generated code, and peaks.

mod code;
pub mod oclgrind;
mod peak;
pub mod profile;
mod trace;

#[cfg(test)]
pub use code::ListingKind;
pub use code::{Listing, listing};
pub use peak::Peaks;
