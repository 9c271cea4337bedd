//! What goes to the device's compiler, and what its answers mean. It never calls one itself.

mod bundle;
mod dialect;
mod hints;
mod log;
mod probe;
mod program;

pub use bundle::Bundle;
pub use dialect::{needed_features, unsupported};
pub use log::{Compiled, Registers};
pub use probe::{Param, ParamKind, Probe, Signature};
pub use program::{Code, Flags, Program};
