//! The user's files at one moment, and the single text that the compiler gets from them.

mod file;
pub mod scan;
mod unit;

pub use file::{Origin, SourceFile};
pub use unit::{Unit, ends_in_comment};
