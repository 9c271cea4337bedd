//! Mesa's two runtimes. Distributions install both, and as a rule neither has a device until it is told to.
//!
//! Mesa says that turning rusticl on for a GPU can make a system unstable (docs.mesa3d.org/rusticl.html).
//! So clplay leaves that to the user, and turns on only llvmpipe, which runs on the CPU.

use super::{Runtime, WorkerError};
use crate::device::protocol::DriverError;
use crate::diagnostic::Diagnostic;

pub const HOW_TO_ENABLE: &str = "Mesa uses a GPU only if RUSTICL_ENABLE names its driver: radeonsi for AMD, \
    iris for Intel, nouveau for NVIDIA, panfrost for Mali or asahi for Apple. llvmpipe is the CPU";

fn is_empty_platform(error: &WorkerError, name: &str) -> bool {
    matches!(error, WorkerError::Driver(DriverError::NoDevice(platforms), _) if platforms.iter().any(|own| own == name))
}

pub fn is_switched_off(error: &WorkerError) -> bool {
    is_empty_platform(error, "rusticl")
}

/// Nothing is wrong with such a runtime.
pub fn is_idle(error: &WorkerError) -> bool {
    is_switched_off(error) || is_empty_platform(error, "Clover")
}

pub fn switched_off_note() -> Diagnostic {
    Diagnostic::note("Mesa's rusticl offers no GPU").hint(HOW_TO_ENABLE)
}

/// The same runtime with llvmpipe turned on, unless the user has made a choice. It is a second try because
/// the variable replaces the drivers that a distribution has turned on.
pub fn on_the_cpu((runtime, error): &(Runtime, WorkerError)) -> Option<Runtime> {
    let Runtime::Driver(library) = runtime else { return None };
    let is_chosen = std::env::var_os(Runtime::RUSTICL_VARIABLE).is_some_and(|drivers| !drivers.is_empty());
    (is_switched_off(error) && !is_chosen).then(|| Runtime::Llvmpipe(library.clone()))
}
