//! Initializers: from `random(0, 1)` or `file("a.npy")` to a buffer's values.
//!
//! The right side of `expect` is an initializer too, compared block by block instead of stored.

mod context;
mod fit;
mod given;
mod random;
mod recipe;
mod store;
mod text;
mod values;

pub use context::Context;
pub use fit::{check_fit, with_sign_of};
pub use given::{doubt_of_shape, flatten, given_shape};
pub use random::{Stream, below};
pub use recipe::{Part, Recipe};
pub use store::Store;
pub use values::Values;

#[cfg(test)]
mod tests;
