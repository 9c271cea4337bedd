//! Stand-alone host programs that repeat a run without clplay.
//!
//! [`host`] works out what the program has to do, and [`c`] and [`python`] spell it. Each of those
//! draws on a runtime file of helper functions, and copies in only the ones that it calls.

mod c;
mod data;
mod deferred;
mod formula;
mod host;
mod items;
mod loops;
mod python;
mod spelling;
mod steps;

use crate::diagnostic::Result;
use crate::results::{Outcome, VariantResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// C99 with the OpenCL headers, for GCC or Clang
    C,
    /// Python with PyOpenCL and NumPy
    #[value(name = "pyopencl", alias = "python")]
    Python,
}

/// Whether it ran to its end. One that did not would only crash or hang a program with no guards.
pub fn can_export(variant: &VariantResult) -> bool {
    variant.status.has_completed()
}

/// One program that runs every variant that can be exported.
pub fn program(outcome: &Outcome, language: Language) -> Result<String> {
    let host = host::Host::new(outcome, language)?;
    match language {
        Language::C => Ok(c::render(&host)),
        Language::Python => python::render(&host),
    }
}
