//! Compiled programs on disk, which outlast a worker and a start of clplay. `docs/cache.md` has the rules.
//!
//! Nothing here can fail a build. What cannot be read is compiled, and what cannot be written is left out.

mod key;
mod pocl;
mod store;

pub use key::Compiler;
pub use pocl::{PoclCache, ProgramFolder, has_library, salvage};
pub use store::{Entry, Store, Usage};
