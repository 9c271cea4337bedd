//! Which variants there are, and what each is compared with.
//!
//! A [`Workload`] has one [`Space`] for each kernel or `variant`, and each point of a space is a
//! [`Spec`]. A [`Proposer`] chooses the points to run.

mod baseline;
mod compare_names;
mod compared;
mod flags;
mod grid;
mod key;
mod name;
mod proposer;
mod space;
mod sweep;
mod workload;

pub use baseline::{Peers, pair_up};
pub use key::{Param, VariantKey};
pub use proposer::{Proposer, Score, Selection, StartProposer};
pub use space::{Space, Spec};
pub use sweep::is_too_large;
pub use workload::Workload;

/// The sources of variants. A run uses the first that starts, and the sweep always does.
pub const PROPOSERS: &[StartProposer] = &[sweep::start];
