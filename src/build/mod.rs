//! What goes to the device's compiler, what its answers mean, and a cache of them.

mod bundle;
mod cache;
mod consequences;
mod dialect;
mod doubt;
mod essence;
mod hints;
mod lack;
mod log;
mod predefined;
mod probe;
mod program;
mod separate;
mod standard;

pub use bundle::Bundle;
pub use cache::{Build, BuildCache, Compiles};
pub use dialect::needed_features;
pub use essence::essence;
pub use lack::{unsupported, vital as vital_lack};
pub use log::{Compiled, Registers, first_error};
use probe::Probe;
pub use probe::{Interface, Param, ParamKind, Signature};
#[cfg(test)]
pub use program::tests::program as test_program;
pub use program::{Flags, GuessedMacro, Program};
pub use separate::SeparatePrograms;
