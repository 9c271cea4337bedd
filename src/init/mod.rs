//! Initializers: from `random(0, 1)` or `file("a.npy")` to a buffer's values.
//!
//! The right side of `expect` is an initializer too, compared block by block instead of stored.

mod random;
mod recipe;
mod store;
mod values;

pub use random::{Stream, below};
pub use recipe::{Context, Part, Recipe, check_fit, given_shape};
pub use store::Store;
pub use values::Values;

#[cfg(test)]
mod tests;
