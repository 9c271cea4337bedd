//! Which variants there are, and what each is compared with.
//!
//! A [`Workload`] has one [`Space`] for each kernel or `variant`, and each point of a space is a
//! [`Spec`]. A [`Sweep`] lists them all; a tune searches among them.

mod baseline;
mod compare_names;
mod compared;
mod flags;
mod grid;
mod key;
mod name;
mod space;
mod sweep;
mod workload;

pub use baseline::{Peers, pair_up};
pub use key::{Param, VariantKey};
pub use name::VariantName;
pub use space::{Space, Spec};
pub use sweep::{Sweep, is_too_large};
pub use workload::Workload;
