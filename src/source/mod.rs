//! The user's files at one moment, the single text that the compiler gets from them, and a rough
//! reading of that text.

mod code;
mod file;
pub mod scan;
mod unit;

pub use code::Code;
pub use file::{Origin, SourceFile, ends_in_comment};
pub use unit::Unit;
