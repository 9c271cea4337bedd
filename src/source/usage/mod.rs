//! What a kernel does with its ids and its parameters, as far as guesses and hints need to know.

mod arrays;
mod flow;
mod kernel_use;
mod loops;
mod param_use;
mod pointers;
mod reader;
#[cfg(test)]
mod tests;

pub use kernel_use::KernelUse;
pub use param_use::{Chain, ParamUse, PixelKind};
