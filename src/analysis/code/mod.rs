//! Generated code, tied to source lines: the driver's own, or clang's for a GPU that is not installed.

mod assembly;
mod clang;
mod classify;
mod driver;
mod function;
mod lines;
mod matching;
mod objdump;
mod pocl;
mod ptxas;
mod target;
#[cfg(all(test, target_arch = "x86_64", target_os = "linux"))]
mod tests;
mod tool;
mod units;

pub use clang::{CrossCompiler, Target};
pub use driver::driver_listing;
pub use target::target_listing;
pub use tool::ToolLimits;
