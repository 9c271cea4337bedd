//! clplay's own checker. It runs a guarded copy of a variant, and puts what that has seen into words.

mod bindings;
mod handoff;
mod omissions;
mod races;
mod report;
mod search;
mod verifier;
mod words;

pub use report::{Fault, Finding, Report, check};
pub use verifier::{CheckVerifier, Inspected, inspect};
